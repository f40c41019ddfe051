#include "renderers/vulkan/backend.hpp"

#include "renderers/gpu/transient_pool.hpp"
#include "renderers/renderers.hpp"
#include "renderers/vulkan/formats.hpp"
#include "renderers/vulkan/passes.hpp"
#include "renderers/vulkan/swap_chain.hpp"

namespace tessera::vulkan {
namespace {

/// Enough for the largest texel or block.
constexpr std::uint32_t kStagingAlignment = 16;

class Backend final : public gpu::Backend {
public:
    Backend(const frame::RendererOptions& options, PFN_vkGetInstanceProcAddr loader) : vk_(options, loader) {
        vk_.log.ThrowIfAny();
    }

    frame::RendererInfo Describe() const override { return DescribeDevice(vk_); }

    gpu::Traits GetTraits() const override {
        const std::size_t buffers = vk_.properties.limits.maxPerStageDescriptorStorageBuffers;
        return {.uniformAlignment = std::uint32_t(vk_.properties.limits.minUniformBufferOffsetAlignment),
                .storageAlignment = std::uint32_t(vk_.properties.limits.minStorageBufferOffsetAlignment),
                .maxInstanceFrequency = vk_.maxInstanceFrequency,
                // The validation layer finds each call's device in a table that it changes with no lock.
                .needsDriverLock = vk_.messenger != VK_NULL_HANDLE,
                .timestampBits = vk_.timestampBits,
                .nanosecondsPerTick = vk_.properties.limits.timestampPeriod,
                .writableBuffers = {vk_.features.vertexPipelineStoresAndAtomics ? buffers : 0,
                                    vk_.features.fragmentStoresAndAtomics ? buffers : 0, buffers},
                .isLlvmpipe = std::string_view(vk_.properties.deviceName).starts_with("llvmpipe")};
    }

    /// Vulkan ties nothing to a thread.
    void HoldContext(bool /*hold*/) override {}

    std::unique_ptr<gpu::Texture> CreateTexture(const frame::TextureDesc& desc) override {
        return resources_.CreateTexture(desc);
    }
    std::unique_ptr<gpu::Buffer> CreateBuffer(const frame::BufferDesc& desc) override {
        return resources_.CreateBuffer(desc);
    }
    std::unique_ptr<gpu::Buffer> CreateTransientBlock(std::uint32_t bytes) override {
        return resources_.CreateTransientBlock(bytes);
    }
    std::unique_ptr<gpu::Program> CreateProgram(const frame::ProgramDesc& desc) override {
        auto program = std::make_unique<Program>(vk_, pipelineCache_, desc);
        vk_.log.ThrowIfAny();
        return program;
    }
    std::unique_ptr<gpu::Sampler> CreateSampler(const gpu::SamplerDesc& desc) override {
        return resources_.CreateSampler(desc);
    }

    /// Transient memory is coherent.
    void Publish(const gpu::Slice& /*written*/) override {}

    void Draw(const frame::Pass& pass, const gpu::Targets& targets, const gpu::WorkList& work) override {
        passes_.Draw(pass, targets, work);
    }
    void Resolve(gpu::Texture& texture, int layer) override { resources_.Resolve(Native(texture), layer); }
    void Dispatch(const gpu::Bindings& bindings, const gpu::WorkList& work,
                  std::array<std::uint32_t, 3> groups) override {
        passes_.Dispatch(bindings, work, groups);
    }
    void Upload(gpu::Texture& texture, const frame::TextureRegion& region, std::span<const std::byte> bytes,
                gpu::TransientPool& staging) override {
        resources_.Upload(Native(texture), region, staging.Copy(bytes, kStagingAlignment));
    }
    void Upload(gpu::Buffer& buffer, std::uint32_t offset, std::span<const std::byte> bytes,
                gpu::TransientPool& staging) override {
        resources_.Upload(Native(buffer), offset, staging.Copy(bytes, kStagingAlignment));
    }
    void Copy(gpu::Texture& source, gpu::Texture& destination, const frame::TextureCopy& regions) override {
        resources_.Copy(Native(source), Native(destination), regions);
    }
    void GenerateMips(gpu::Texture& texture) override { resources_.GenerateMips(Native(texture)); }

    void WriteTimestamp(int number) override {
        const Query query = commands_.PrepareQuery(gpu::QueryKind::Timestamp, number);
        vk_.CmdWriteTimestamp(commands_.Buffer(), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, query.pool, query.index);
    }

    void Read(gpu::Texture& texture, const frame::TextureRegion& region, std::span<std::byte> bytes) override {
        resources_.Read(Native(texture), region, bytes);
        vk_.log.ThrowIfAny();
    }
    void Read(gpu::Buffer& buffer, std::uint32_t offset, std::span<std::byte> bytes) override {
        resources_.Read(Native(buffer), offset, bytes);
        vk_.log.ThrowIfAny();
    }

    void BeginBatch(int batch) override {
        commands_.Begin(batch);
        vk_.log.ThrowIfAny();
    }
    void SubmitBatch() override { swapChain_.HasAcquired() ? swapChain_.SubmitAndPresent() : commands_.Submit(); }
    bool WaitForBatch(int batch, std::chrono::nanoseconds timeout) override { return commands_.Wait(batch, timeout); }
    std::uint64_t QueryResult(int batch, gpu::QueryKind kind, int query) override {
        return commands_.QueryResult(batch, kind, query);
    }
    void Drain() noexcept override { vk_.Drain(); }

    frame::SurfaceDesc ConfigureSurface(const frame::SurfaceDesc& surface) override {
        return swapChain_.Configure(surface);
    }
    gpu::Texture* AcquireSurface() override { return swapChain_.Acquire(); }

private:
    Device vk_;
    PipelineCache pipelineCache_{vk_};
    Commands commands_{vk_};
    Framebuffers framebuffers_;
    Resources resources_{vk_, commands_, framebuffers_};
    Passes passes_{vk_, commands_, framebuffers_};
    SwapChain swapChain_{vk_, commands_, framebuffers_};
};

}  // namespace

std::unique_ptr<gpu::Backend> CreateBackend(const frame::RendererOptions& options, PFN_vkGetInstanceProcAddr loader) {
    return std::make_unique<Backend>(options, loader);
}

}  // namespace tessera::vulkan

std::unique_ptr<tessera::frame::Renderer> tessera::CreateVulkanRenderer(const frame::RendererOptions& options) {
    return gpu::CreateRenderer([&] { return vulkan::CreateBackend(options, vulkan::SystemLoader()); });
}
