// One context's functions and abilities. Nothing is global, so devices on different drivers can share a process.
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

#include <array>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "frame/renderer.hpp"
#include "platform/window.hpp"
#include "renderers/gpu/debug_log.hpp"

namespace tessera::opengl {

/// In both OpenGL 3.3 and OpenGL ES 3.0.
// clang-format off
#define TESSERA_GL_FUNCTIONS(X) \
    X(ActiveTexture) X(AttachShader) X(BeginQuery) X(BindBuffer) X(BindBufferRange) X(BindFramebuffer) \
    X(BindRenderbuffer) X(BindSampler) X(BindTexture) X(BindVertexArray) X(BlendColor) X(BlendEquationSeparate) \
    X(BlendFuncSeparate) X(BlitFramebuffer) X(BufferData) X(BufferSubData) X(CheckFramebufferStatus) X(ClearBufferfi) \
    X(ClearBufferfv) X(ClearBufferiv) X(ClientWaitSync) X(ColorMask) X(CompileShader) X(CompressedTexSubImage2D) \
    X(CreateProgram) X(CreateShader) X(CullFace) X(DeleteBuffers) X(DeleteFramebuffers) X(DeleteProgram) \
    X(DeleteQueries) X(DeleteRenderbuffers) X(DeleteSamplers) X(DeleteShader) X(DeleteSync) X(DeleteTextures) \
    X(DeleteVertexArrays) X(DepthFunc) X(DepthMask) X(Disable) X(DisableVertexAttribArray) X(DrawArraysInstanced) \
    X(DrawBuffers) X(DrawElementsInstanced) X(Enable) X(EnableVertexAttribArray) X(EndQuery) X(FenceSync) X(Finish) \
    X(Flush) X(FramebufferRenderbuffer) X(FramebufferTexture2D) X(FramebufferTextureLayer) X(GenBuffers) \
    X(GenFramebuffers) X(GenQueries) X(GenRenderbuffers) X(GenSamplers) X(GenTextures) X(GenVertexArrays) \
    X(GenerateMipmap) X(GetError) X(GetInteger64v) X(GetIntegeri_v) X(GetProgramInfoLog) X(GetProgramiv) \
    X(GetQueryObjectuiv) X(GetRenderbufferParameteriv) X(GetShaderInfoLog) X(GetShaderiv) X(GetString) X(GetStringi) \
    X(GetUniformBlockIndex) X(GetUniformLocation) X(LinkProgram) X(MapBufferRange) X(PixelStorei) X(PolygonOffset) \
    X(ReadPixels) X(RenderbufferStorageMultisample) X(SamplerParameterf) X(SamplerParameterfv) X(SamplerParameteri) \
    X(Scissor) X(ShaderSource) X(StencilFuncSeparate) X(StencilMask) X(StencilOpSeparate) X(TexParameteri) \
    X(TexSubImage2D) X(TexSubImage3D) X(Uniform1i) X(Uniform2f) X(UniformBlockBinding) X(UnmapBuffer) X(UseProgram) \
    X(ReadBuffer) X(Uniform4fv) X(VertexAttribDivisor) X(VertexAttribPointer) X(Viewport)
// clang-format on

/// Where an ability comes from: the first versions that have it, as 10 * major + minor, or any of the extensions.
struct Origin {
    static constexpr int kNever = 999;

    int desktop = kNever, es = kNever;
    std::array<std::string_view, 2> extensions{};
};

class Driver {
public:
    /// Makes a context of the newest version that there is, on the window or else on no surface.
    Driver(const frame::RendererOptions& options, bool es);

    bool Has(const Origin& origin) const { return SuffixOf(origin).has_value(); }
    std::int64_t Integer(GLenum name) const;
    std::string Text(GLenum name) const;
    void SetEnabled(GLenum capability, bool on) const { on ? Enable(capability) : Disable(capability); }

    /// From now on, debug output is an error.
    void WatchDebugOutput();
    /// Clears every error flag, of which a driver may have several, and returns the gravest.
    GLenum TakeError() const;
    /// Throws what has gone wrong since the last call.
    void Check();

    gpu::DebugLog log;
    std::unique_ptr<platform::GlContext> context;
    bool es = false;
    int version = 0;
    /// Reads past the end of a buffer are safe.
    bool robust = false;
    /// Objects are left for the context to free, since it may no longer be current.
    bool closing = false;

// The prototypes are only named, for their types.
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member
#define TESSERA_GL_MEMBER(name) decltype(&::gl##name) name = nullptr;
    TESSERA_GL_FUNCTIONS(TESSERA_GL_MEMBER)
    TESSERA_GL_MEMBER(TexStorage2D)
    TESSERA_GL_MEMBER(TexStorage3D)
    // Each of the rest is null if the context lacks it.
    TESSERA_GL_MEMBER(BindImageTexture)
    TESSERA_GL_MEMBER(BufferStorage)
    TESSERA_GL_MEMBER(ClipControl)
    TESSERA_GL_MEMBER(ColorMaski)
    TESSERA_GL_MEMBER(DepthRange)
    TESSERA_GL_MEMBER(DepthRangef)
    TESSERA_GL_MEMBER(DispatchCompute)
    TESSERA_GL_MEMBER(DrawArraysIndirect)
    TESSERA_GL_MEMBER(DrawElementsIndirect)
    TESSERA_GL_MEMBER(DrawElementsInstancedBaseVertex)
    TESSERA_GL_MEMBER(GetCompressedTexImage)
    TESSERA_GL_MEMBER(GetGraphicsResetStatus)
    TESSERA_GL_MEMBER(GetQueryObjectui64v)
    TESSERA_GL_MEMBER(GetQueryiv)
    TESSERA_GL_MEMBER(GetTexImage)
    TESSERA_GL_MEMBER(PolygonMode)
    TESSERA_GL_MEMBER(ProvokingVertex)
    TESSERA_GL_MEMBER(QueryCounter)
    TESSERA_GL_MEMBER(SampleMaski)
#undef TESSERA_GL_MEMBER
    /// Windows has a macro with this function's own name.
    PFNGLMEMORYBARRIERPROC Barrier = nullptr;

private:
    /// What the names of its functions end in.
    std::optional<std::string_view> SuffixOf(const Origin& origin) const;
    template <class Function>
    void Load(Function& function, const char* name, const Origin& origin);
    void LoadOptionalFunctions();

    std::set<std::string, std::less<>> extensions_;
};

/// Owns the name of a texture, a buffer or the like.
class Object {
public:
    using Generate = PFNGLGENBUFFERSPROC;
    using Delete = PFNGLDELETEBUFFERSPROC;

    Object() = default;
    Object(const Driver& gl, Generate generate, Delete remove) : gl_(&gl), delete_(remove) { generate(1, &name_); }
    Object(Object&& other) noexcept { *this = std::move(other); }
    Object& operator=(Object&& other) noexcept {
        std::swap(gl_, other.gl_), std::swap(delete_, other.delete_), std::swap(name_, other.name_);
        return *this;
    }
    ~Object() {
        if (name_ != 0 && !gl_->closing) delete_(1, &name_);
    }

    operator GLuint() const { return name_; }

private:
    const Driver* gl_ = nullptr;
    Delete delete_ = nullptr;
    GLuint name_ = 0;
};

/// The first of `versions` that the window can give, current on this thread.
std::unique_ptr<platform::GlContext> CreateWindowContext(platform::Window& window,
                                                         std::span<const platform::GlVersion> versions,
                                                         std::optional<int> deviceIndex);
/// A context with no surface, current on this thread. With no index it is on the system's preferred device.
std::unique_ptr<platform::GlContext> CreateOffScreenContext(std::span<const platform::GlVersion> versions,
                                                            std::optional<int> deviceIndex);

}  // namespace tessera::opengl
