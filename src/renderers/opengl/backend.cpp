// The opengl and opengles renderers.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "base/fail.hpp"
#include "renderers/gpu/context_claim.hpp"
#include "renderers/gpu/profile.hpp"
#include "renderers/opengl/formats.hpp"
#include "renderers/opengl/passes.hpp"
#include "renderers/opengl/programs.hpp"
#include "renderers/renderers.hpp"

namespace tessera::opengl {
namespace {

Texture& Native(gpu::Texture& texture) { return static_cast<Texture&>(texture); }

class Backend final : public gpu::Backend {
public:
    Backend(const frame::RendererOptions& options, bool es) : gl_(options, es), hasWindow_(options.window != nullptr) {
        if (options.debug) gl_.WatchDebugOutput();
        traits_ = {.uniformAlignment = std::uint32_t(gl_.Integer(GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT)),
                   .maxInstanceFrequency = ~0U,
                   .baseVertex = gl_.DrawElementsInstancedBaseVertex != nullptr,
                   .restartsStrips = es,
                   .surfaceIsBottomUp = true,
                   .timestampBits = TimestampBits(),
                   .isLlvmpipe = gl_.Text(GL_RENDERER).starts_with("llvmpipe")};
        if (gl_.DispatchCompute) {
            traits_.writableBuffers = {std::size_t(gl_.Integer(GL_MAX_VERTEX_SHADER_STORAGE_BLOCKS)),
                                       std::size_t(gl_.Integer(GL_MAX_FRAGMENT_SHADER_STORAGE_BLOCKS)),
                                       std::size_t(gl_.Integer(GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS))};
        }
        gl_.Check();
    }

    frame::RendererInfo Describe() const override {
        const std::string name = gl_.Text(GL_RENDERER);
        frame::RendererInfo info{{name, gl_.Text(GL_VERSION), gpu::KindOfDriver(name)}};
        info.profile.formats = formats_;
        if (hasWindow_ && !textures_.CanSkipSrgbDecoding())
            info.profile.formats[int(SurfaceFormat::ColorSrgb)].Set(FormatUsage::RenderTarget, false);
        DescribeFeatures(info.profile);
        DescribeLimits(info.profile);
        return info;
    }

    gpu::Traits GetTraits() const override { return traits_; }
    void HoldContext(bool hold) override {
        claim_.Hold(hold);
        if (hold) gl_.context->MakeCurrent(true);
    }

    std::unique_ptr<gpu::Texture> CreateTexture(const frame::TextureDesc& desc) override {
        return Checked(textures_.Create(desc));
    }

    std::unique_ptr<gpu::Buffer> CreateBuffer(const frame::BufferDesc& desc) override {
        auto buffer = NewBuffer(desc);
        // Untouched pages of zeros cost nothing.
        const std::unique_ptr<void, decltype(&std::free)> zeros(std::calloc(std::max(desc.bytes, 1U), 1), &std::free);
        if (!zeros) throw std::bad_alloc();
        gl_.BufferData(GL_COPY_WRITE_BUFFER, desc.bytes, zeros.get(), UsageOf(desc));
        return Checked(std::move(buffer));
    }

    std::unique_ptr<gpu::Buffer> CreateTransientBlock(std::uint32_t bytes) override {
        auto buffer = NewBuffer({.bytes = bytes});
        if (gl_.BufferStorage) {
            constexpr GLbitfield kAccess = GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
            gl_.BufferStorage(GL_COPY_WRITE_BUFFER, bytes, nullptr, kAccess);
            buffer->memory = Map(GL_COPY_WRITE_BUFFER, 0, bytes, kAccess);
        } else {
            gl_.BufferData(GL_COPY_WRITE_BUFFER, bytes, nullptr, GL_STREAM_DRAW);
            buffer->staging.resize(bytes);
            buffer->memory = buffer->staging.data();
        }
        return Checked(std::move(buffer));
    }

    std::unique_ptr<gpu::Program> CreateProgram(const frame::ProgramDesc& desc) override {
        return Checked(std::make_unique<Program>(gl_, desc));
    }

    std::unique_ptr<gpu::Sampler> CreateSampler(const gpu::SamplerDesc& desc) override {
        return textures_.CreateSampler(desc);
    }

    void Publish(const gpu::Slice& written) override {
        if (gl_.BufferStorage) return;
        Bind(GL_COPY_WRITE_BUFFER, *written.buffer);
        constexpr GLbitfield kAccess = GL_MAP_WRITE_BIT | GL_MAP_UNSYNCHRONIZED_BIT | GL_MAP_INVALIDATE_RANGE_BIT;
        std::memcpy(Map(GL_COPY_WRITE_BUFFER, written.offset, written.bytes, kAccess),
                    written.buffer->memory + written.offset, written.bytes);
        gl_.UnmapBuffer(GL_COPY_WRITE_BUFFER);
    }

    void Draw(const frame::Pass& pass, const gpu::Targets& targets, const gpu::WorkList& work) override {
        passes_.Draw(pass, targets, work, open_->queries[int(gpu::QueryKind::Occlusion)]);
    }

    void Resolve(gpu::Texture& texture, int layer) override { textures_.Resolve(Native(texture), layer); }

    void Dispatch(const gpu::Bindings& bindings, const gpu::WorkList& work,
                  std::array<std::uint32_t, 3> groups) override {
        passes_.Dispatch(bindings, work, groups);
    }

    void Upload(gpu::Texture& texture, const frame::TextureRegion& region, std::span<const std::byte> bytes,
                gpu::TransientPool& /*staging*/) override {
        textures_.Upload(Native(texture), region, bytes);
    }

    void Upload(gpu::Buffer& buffer, std::uint32_t offset, std::span<const std::byte> bytes,
                gpu::TransientPool& /*staging*/) override {
        Bind(GL_COPY_WRITE_BUFFER, buffer);
        const auto size = GLsizeiptr(bytes.size());
        // New storage need not wait for the draws that read the old.
        if (bytes.size() == buffer.desc.bytes)
            gl_.BufferData(GL_COPY_WRITE_BUFFER, size, bytes.data(), UsageOf(buffer.desc));
        else gl_.BufferSubData(GL_COPY_WRITE_BUFFER, offset, size, bytes.data());
    }

    void Copy(gpu::Texture& source, gpu::Texture& destination, const frame::TextureCopy& regions) override {
        textures_.Copy(Native(source), Native(destination), regions);
    }

    void GenerateMips(gpu::Texture& texture) override { textures_.GenerateMips(Native(texture)); }

    void WriteTimestamp(int query) override {
        gl_.QueryCounter(open_->queries[int(gpu::QueryKind::Timestamp)].At(gl_, query), GL_TIMESTAMP);
    }

    void Read(gpu::Texture& texture, const frame::TextureRegion& region, std::span<std::byte> bytes) override {
        textures_.Read(Native(texture), region, bytes);
        gl_.Check();
    }

    void Read(gpu::Buffer& buffer, std::uint32_t offset, std::span<std::byte> bytes) override {
        // Draws are not followed by a barrier, though they may store to the flag of gpu::LoopGuard.
        if (gl_.Barrier) gl_.Barrier(GL_BUFFER_UPDATE_BARRIER_BIT);
        Bind(GL_COPY_READ_BUFFER, buffer);
        std::memcpy(bytes.data(), Map(GL_COPY_READ_BUFFER, offset, bytes.size(), GL_MAP_READ_BIT), bytes.size());
        gl_.UnmapBuffer(GL_COPY_READ_BUFFER);
        gl_.Check();
    }

    void BeginBatch(int batch) override {
        open_ = &batches_[batch];
        gl_.Check();
    }

    void SubmitBatch() override {
        gl_.DeleteSync(open_->fence);
        open_->fence = gl_.FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
        if (std::exchange(surfaceAcquired_, false)) gl_.context->Swap();
        else gl_.Flush();
    }

    bool WaitForBatch(int batch, std::chrono::nanoseconds timeout) override {
        for (;;) {
            const GLenum status =
                gl_.ClientWaitSync(batches_[batch].fence, GL_SYNC_FLUSH_COMMANDS_BIT, GLuint64(timeout.count()));
            gl_.Check();
            if (status != GL_TIMEOUT_EXPIRED) return true;
            // A driver may cut any wait short.
            if (timeout != gpu::kForever) return false;
        }
    }

    std::uint64_t QueryResult(int batch, gpu::QueryKind kind, int query) override {
        const GLuint name = batches_[batch].queries[int(kind)].At(gl_, query);
        if (gl_.es && kind == gpu::QueryKind::Occlusion) {
            GLuint any = 0;
            gl_.GetQueryObjectuiv(name, GL_QUERY_RESULT, &any);
            return any;
        }
        GLuint64 value = 0;
        gl_.GetQueryObjectui64v(name, GL_QUERY_RESULT, &value);
        return value;
    }

    void Drain() noexcept override {
        gl_.closing = true;
        try {
            HoldContext(true);
            gl_.Finish();
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): destroying the context waits for it too
        }
    }

    frame::SurfaceDesc ConfigureSurface(const frame::SurfaceDesc& surface) override {
        surface_.desc = {.width = surface.width, .height = surface.height};
        return {surface.width, surface.height, gl_.context->SetSwapInterval(surface.swapInterval)};
    }

    gpu::Texture* AcquireSurface() override {
        surfaceAcquired_ = surface_.desc.width > 0 && surface_.desc.height > 0;
        return surfaceAcquired_ ? &surface_ : nullptr;
    }

private:
    struct Batch {
        /// The context frees the last one.
        GLsync fence = nullptr;
        /// For each QueryKind.
        std::array<Queries, 2> queries;
    };

    static GLenum UsageOf(const frame::BufferDesc& desc) {
        if (desc.kind == frame::BufferKind::Storage) return GL_DYNAMIC_COPY;
        return desc.dynamic ? GL_DYNAMIC_DRAW : GL_STATIC_DRAW;
    }

    template <class T>
    std::unique_ptr<T> Checked(std::unique_ptr<T> object) {
        gl_.Check();
        return object;
    }

    void Bind(GLenum target, const gpu::Buffer& buffer) const {
        gl_.BindBuffer(target, static_cast<const Buffer&>(buffer).name);
    }

    /// Leaves it bound for writing, with no storage yet.
    std::unique_ptr<Buffer> NewBuffer(const frame::BufferDesc& desc) const {
        auto buffer = std::make_unique<Buffer>();
        buffer->desc = desc;
        buffer->name = Object(gl_, gl_.GenBuffers, gl_.DeleteBuffers);
        Bind(GL_COPY_WRITE_BUFFER, *buffer);
        return buffer;
    }

    std::byte* Map(GLenum target, std::size_t offset, std::size_t bytes, GLbitfield access) {
        void* memory = gl_.MapBufferRange(target, GLintptr(offset), GLsizeiptr(bytes), access);
        if (memory) return static_cast<std::byte*>(memory);
        gl_.Check();
        Fail<Error>("the OpenGL driver cannot map {} bytes of a buffer", bytes);
    }

    /// A driver may have the functions, and a counter of no bits.
    int TimestampBits() const {
        GLint bits = 0;
        if (gl_.QueryCounter) gl_.GetQueryiv(GL_TIMESTAMP, GL_QUERY_COUNTER_BITS, &bits);
        return bits;
    }

    void DescribeFeatures(CapabilityProfile& profile) const {
        using enum Feature;
        profile.Set(WireFrameRasterization, gl_.PolygonMode != nullptr);
        profile.Set(IndependentWriteMasks, gl_.ColorMaski != nullptr);
        profile.Set(SampleMask, gl_.SampleMaski != nullptr);
        profile.Set(GpuTimers, traits_.timestampBits != 0);
        profile.Set(BorderAddressing, textures_.HasBorders());
        for (const Feature feature : {ExactOcclusionCounts, AliasedRasterization, MipBias})
            profile.Set(feature, !gl_.es, gl_.es ? "it is only in desktop OpenGL" : "");
        std::string effects = gl_.Has({.desktop = 45})
                                  ? ""
                                  : "an effect that needs more than the driver's GLSL has is refused when it is made";
        if (!gl_.ProvokingVertex) effects += ", and a flat input comes from a primitive's last vertex, not its first";
        profile.Set(ShaderEffects, true, effects);
        const bool compute = gl_.DispatchCompute != nullptr;
        constexpr const char* kNoCompute = "it needs OpenGL 4.3 or ES 3.1, with robust buffer access";
        profile.Set(ComputeShaders, compute, compute ? "" : kNoCompute);
        profile.Set(IndirectDrawing, compute, compute ? gpu::kUncheckedCounts : kNoCompute);
        profile.Set(ComputeImageBinding, compute,
                    compute && gl_.es ? "an image must be readonly or writeonly unless it is r32f, r32i or r32ui" : "");
    }

    void DescribeLimits(CapabilityProfile& profile) const {
        using enum Limit;
        const auto set = [&](Limit limit, std::initializer_list<GLenum> names) {
            std::int64_t least = INT64_MAX;
            for (const GLenum name : names) least = std::min(least, gl_.Integer(name));
            profile.Set(limit, least);
        };
        set(MaxTextureDimension, {GL_MAX_TEXTURE_SIZE, GL_MAX_RENDERBUFFER_SIZE});
        set(MaxCubeDimension, {GL_MAX_CUBE_MAP_TEXTURE_SIZE, GL_MAX_RENDERBUFFER_SIZE});
        set(MaxVolumeDimension, {GL_MAX_3D_TEXTURE_SIZE});
        set(MaxRenderTargets, {GL_MAX_DRAW_BUFFERS, GL_MAX_COLOR_ATTACHMENTS});
        set(MaxVertexStreams, {GL_MAX_VERTEX_ATTRIBS});
        set(MaxVertexAttributes, {GL_MAX_VERTEX_ATTRIBS});
        set(MaxTextureSlots, {GL_MAX_TEXTURE_IMAGE_UNITS});
        set(MaxVertexTextureSlots, {GL_MAX_VERTEX_TEXTURE_IMAGE_UNITS});
        set(MaxUniformBlockBytes, {GL_MAX_UNIFORM_BLOCK_SIZE});
        // Older versions have no limit, so they get the least that newer ones allow.
        profile.Set(MaxVertexStride, gl_.Has({44, 31}) ? gl_.Integer(GL_MAX_VERTEX_ATTRIB_STRIDE) : 2048);
        profile.Set(MaxAnisotropy, textures_.MaxAnisotropy());
        profile.Set(MaxBufferBytes, INT32_MAX);
        if (!gl_.DispatchCompute) return;

        // A shader would see only the start of a larger one.
        set(MaxBufferBytes, {GL_MAX_SHADER_STORAGE_BLOCK_SIZE});
        set(MaxComputeWorkGroupInvocations, {GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS});
        set(MaxComputeSharedBytes, {GL_MAX_COMPUTE_SHARED_MEMORY_SIZE});
        for (int axis = 0; axis < 3; ++axis) {
            GLint count = 0, size = 0;
            gl_.GetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_COUNT, GLuint(axis), &count);
            gl_.GetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_SIZE, GLuint(axis), &size);
            profile.Set(Limit(int(MaxComputeWorkGroupCountX) + axis), count);
            profile.Set(Limit(int(MaxComputeWorkGroupSizeX) + axis), size);
        }
    }

    gpu::ContextClaim claim_{[this] { gl_.context->MakeCurrent(false); }};
    Driver gl_;
    bool hasWindow_;
    gpu::Traits traits_;
    std::array<FormatSupport, kSurfaceFormatCount> formats_ = ProbeFormats(gl_);
    Framebuffers framebuffers_;
    Textures textures_{gl_, framebuffers_, formats_};
    Passes passes_{gl_, framebuffers_};
    Texture surface_{framebuffers_};
    bool surfaceAcquired_ = false;
    std::array<Batch, gpu::kBatchCount> batches_;
    Batch* open_ = nullptr;
};

}  // namespace
}  // namespace tessera::opengl

namespace tessera {

std::unique_ptr<frame::Renderer> CreateOpenGlRenderer(const frame::RendererOptions& options) {
    return gpu::CreateRenderer([&] { return std::make_unique<opengl::Backend>(options, false); });
}

std::unique_ptr<frame::Renderer> CreateOpenGlEsRenderer(const frame::RendererOptions& options) {
    return gpu::CreateRenderer([&] { return std::make_unique<opengl::Backend>(options, true); });
}

}  // namespace tessera
