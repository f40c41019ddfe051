#include "renderers/opengl/driver.hpp"

#include <cstdio>
#include <vector>

#include "base/fail.hpp"

namespace tessera::opengl {
namespace {

std::unique_ptr<platform::GlContext> CreateContext(const frame::RendererOptions& options, bool es) {
    // Some drivers give exactly the version that is asked for.
    std::vector<platform::GlVersion> versions;
    for (const int version : es ? std::vector{32, 31, 30} : std::vector{46, 45, 43, 41, 33})
        versions.push_back({es, version / 10, version % 10, options.debug});
    return options.window ? CreateWindowContext(*options.window, versions, options.gpuIndex)
                          : CreateOffScreenContext(versions, options.gpuIndex);
}

void APIENTRY OnDebugOutput(GLenum source, GLenum type, GLuint /*id*/, GLenum severity, GLsizei /*length*/,
                            const GLchar* message, const void* log) {
    // Compile errors are thrown with their own log, and the rest are hints and statistics.
    if (source == GL_DEBUG_SOURCE_SHADER_COMPILER || severity == GL_DEBUG_SEVERITY_NOTIFICATION ||
        type == GL_DEBUG_TYPE_PERFORMANCE || type == GL_DEBUG_TYPE_OTHER)
        return;
    static_cast<gpu::DebugLog*>(const_cast<void*>(log))->Add(message);
}

}  // namespace

std::unique_ptr<platform::GlContext> CreateWindowContext(platform::Window& window,
                                                         std::span<const platform::GlVersion> versions,
                                                         std::optional<int> deviceIndex) {
    if (deviceIndex.value_or(0) != 0)
        Fail<StartupError>("in a window OpenGL cannot choose a GPU, so the GPU index must be 0");
    for (const platform::GlVersion& version : versions) {
        try {
            if (auto context = window.CreateGlContext(version)) return context;
        } catch (const Error&) {
            if (&version == &versions.back()) throw;
        }
    }
    Fail<StartupError>("the window has no OpenGL context to give");
}

Driver::Driver(const frame::RendererOptions& options, bool wantEs)
    : context(CreateContext(options, wantEs)), es(wantEs) {
#define TESSERA_GL_LOAD(name) Load(name, "gl" #name, {0, 0});
    TESSERA_GL_FUNCTIONS(TESSERA_GL_LOAD)
#undef TESSERA_GL_LOAD
    version = int(10 * Integer(GL_MAJOR_VERSION) + Integer(GL_MINOR_VERSION));
    if (!Has({33, 30})) Fail<StartupError>("the driver's OpenGL is only version {:?}", Text(GL_VERSION));
    for (auto i = GLuint(Integer(GL_NUM_EXTENSIONS)); i-- > 0;)
        extensions_.emplace(reinterpret_cast<const char*>(GetStringi(GL_EXTENSIONS, i)));

    if (!es) robust = (Integer(GL_CONTEXT_FLAGS) & GL_CONTEXT_FLAG_ROBUST_ACCESS_BIT) != 0;
    else if (Has({.es = 32, .extensions = {"GL_KHR_robustness", "GL_EXT_robustness"}}))
        robust = Integer(GL_CONTEXT_ROBUST_ACCESS) != 0;
    LoadOptionalFunctions();
    if (!TexStorage2D) Fail<StartupError>("the OpenGL driver lacks GL_ARB_texture_storage");
    // What the window system left would be blamed on the first format that is tried.
    TakeError();
}

void Driver::LoadOptionalFunctions() {
    constexpr int kNever = Origin::kNever;
    const Origin storage{42, 30, {"GL_ARB_texture_storage"}};
    Load(TexStorage2D, "glTexStorage2D", storage);
    Load(TexStorage3D, "glTexStorage3D", storage);
    Load(BufferStorage, "glBufferStorage", {44, kNever, {"GL_ARB_buffer_storage", "GL_EXT_buffer_storage"}});
    Load(ClipControl, "glClipControl", {45, kNever, {"GL_ARB_clip_control", "GL_EXT_clip_control"}});
    Load(ColorMaski, "glColorMaski", {33, 32, {"GL_OES_draw_buffers_indexed", "GL_EXT_draw_buffers_indexed"}});
    Load(DepthRange, "glDepthRange", {.desktop = 33});
    Load(DepthRangef, "glDepthRangef", {.es = 30});
    Load(DrawElementsInstancedBaseVertex, "glDrawElementsInstancedBaseVertex",
         {33, 32, {"GL_OES_draw_elements_base_vertex", "GL_EXT_draw_elements_base_vertex"}});
    Load(GetCompressedTexImage, "glGetCompressedTexImage", {.desktop = 33});
    Load(GetTexImage, "glGetTexImage", {.desktop = 33});
    Load(GetGraphicsResetStatus, "glGetGraphicsResetStatus", {45, 32, {"GL_KHR_robustness", "GL_EXT_robustness"}});
    Load(PolygonMode, "glPolygonMode", {33, kNever, {"GL_NV_polygon_mode"}});
    Load(ProvokingVertex, "glProvokingVertex", {33, kNever, {"GL_ANGLE_provoking_vertex"}});
    Load(SampleMaski, "glSampleMaski", {33, 31});
    const Origin timers{33, kNever, {"GL_EXT_disjoint_timer_query"}};
    Load(QueryCounter, "glQueryCounter", timers);
    Load(GetQueryiv, "glGetQueryiv", timers);
    Load(GetQueryObjectui64v, "glGetQueryObjectui64v", timers);

    // What a compute shader writes, nothing can check before it is used as an index or a count.
    if (!robust) return;
    const Origin compute{43, 31};
    Load(Barrier, "glMemoryBarrier", compute);
    Load(BindImageTexture, "glBindImageTexture", compute);
    Load(DispatchCompute, "glDispatchCompute", compute);
    Load(DrawArraysIndirect, "glDrawArraysIndirect", compute);
    Load(DrawElementsIndirect, "glDrawElementsIndirect", compute);
}

std::optional<std::string_view> Driver::SuffixOf(const Origin& origin) const {
    if (version >= (es ? origin.es : origin.desktop)) return "";
    for (const std::string_view extension : origin.extensions) {
        if (!extensions_.contains(extension)) continue;
        const std::string_view vendor = extension.substr(3, extension.find('_', 3) - 3);
        return vendor == "ARB" || (vendor == "KHR" && !es) ? "" : vendor;
    }
    return std::nullopt;
}

template <class Function>
void Driver::Load(Function& function, const char* name, const Origin& origin) {
    // A loader may return an address for any name at all, so that proves nothing.
    const std::optional<std::string_view> suffix = SuffixOf(origin);
    if (!suffix) return;
    function = reinterpret_cast<Function>(context->GetProcAddress((name + std::string(*suffix)).c_str()));
    if (!function) Fail<StartupError>("the OpenGL driver lacks {}{}", name, *suffix);
}

std::int64_t Driver::Integer(GLenum name) const {
    GLint64 value = 0;
    GetInteger64v(name, &value);
    return value;
}

std::string Driver::Text(GLenum name) const {
    const GLubyte* text = GetString(name);
    return text ? reinterpret_cast<const char*>(text) : "";
}

void Driver::WatchDebugOutput() {
    PFNGLDEBUGMESSAGECALLBACKPROC setCallback = nullptr;
    Load(setCallback, "glDebugMessageCallback", {43, 32, {"GL_KHR_debug"}});
    if (!setCallback) return;
    setCallback(OnDebugOutput, &log);
    Enable(GL_DEBUG_OUTPUT);
    Enable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
}

GLenum Driver::TakeError() const {
    // A broken context may never run out of errors.
    constexpr int kMostFlags = 16;
    GLenum gravest = GL_NO_ERROR;
    for (int flag = 0; flag < kMostFlags && gravest != GL_CONTEXT_LOST; ++flag) {
        const GLenum error = GetError();
        if (error == GL_NO_ERROR) break;
        if (gravest == GL_NO_ERROR || error == GL_OUT_OF_MEMORY || error == GL_CONTEXT_LOST) gravest = error;
    }
    return gravest;
}

void Driver::Check() {
    const GLenum error = TakeError();
    if (error == GL_CONTEXT_LOST || (GetGraphicsResetStatus && GetGraphicsResetStatus() != GL_NO_ERROR))
        Fail<DeviceLostError>("the OpenGL context was lost");
    log.ThrowIfAny();
    if (error == GL_OUT_OF_MEMORY) Fail<Error>("the OpenGL driver is out of memory");
    if (error != GL_NO_ERROR) Fail<Error>("the OpenGL driver reports error {:#06x}", error);
}

}  // namespace tessera::opengl
