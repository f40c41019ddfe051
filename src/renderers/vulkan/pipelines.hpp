// Programs, the pipelines that are made of them for each state, and the driver's cache of those on disk.
#pragma once

#include <filesystem>
#include <unordered_map>

#include "renderers/gpu/backend.hpp"
#include "renderers/vulkan/device.hpp"

namespace tessera::vulkan {

/// Loads and saves itself. A file that is missing, damaged or cannot be written costs only time.
class PipelineCache {
public:
    explicit PipelineCache(const Device& vk);
    ~PipelineCache();

    operator VkPipelineCache() const { return handle_; }

private:
    const Device& vk_;
    std::filesystem::path path_;
    std::size_t loadedBytes_ = 0;
    Owned<VkPipelineCache> handle_;
};

/// All that a graphics pipeline fixes, besides its program.
struct PipelineKey {
    struct Stream {
        std::uint32_t stride = 0, frequency = 0;

        bool operator==(const Stream&) const = default;
    };

    PipelineKey(VkRenderPass pass, const gpu::Targets& targets, const gpu::DrawCall& call, const gpu::WorkList& work);
    bool operator==(const PipelineKey&) const = default;

    VkRenderPass renderPass;
    int colorCount, samples;
    /// Without the values that are set while drawing.
    BlendState blend;
    DepthStencilState depthStencil;
    CullMode cullMode;
    FillMode fillMode;
    bool biased;
    PrimitiveType type;
    std::size_t attributeCount, streamCount;
    std::array<frame::VertexAttribute, frame::kMaxVertexAttributes> attributes{};
    std::array<Stream, frame::kMaxVertexStreams> streams{};
};

class Program final : public gpu::Program {
public:
    static constexpr std::size_t kSetCount = 3;
    /// The least that Vulkan allows of blocks with dynamic offsets.
    static constexpr std::size_t kMaxUniformBlocks = 8;

    Program(const Device& vk, const PipelineCache& cache, const frame::ProgramDesc& source);

    VkDescriptorSetLayout SetLayout(std::uint32_t set) const { return setLayouts_[set]; }
    VkPipelineLayout Layout() const { return layout_; }
    VkPipeline ComputePipeline() const { return compute_; }
    VkPipeline GraphicsPipeline(const PipelineKey& key);

private:
    struct KeyHash {
        std::size_t operator()(const PipelineKey& key) const;
    };

    void AddStage(VkShaderStageFlagBits stage, const std::vector<std::uint32_t>& spirv);
    void MakeLayouts();
    Owned<VkPipeline> MakeGraphicsPipeline(const PipelineKey& key) const;

    const Device& vk_;
    VkPipelineCache cache_;
    VkSpecializationInfo variant_{};
    std::vector<Owned<VkShaderModule>> modules_;
    std::vector<VkPipelineShaderStageCreateInfo> stages_;
    std::array<Owned<VkDescriptorSetLayout>, kSetCount> setLayouts_;
    Owned<VkPipelineLayout> layout_;
    Owned<VkPipeline> compute_;
    std::unordered_map<PipelineKey, Owned<VkPipeline>, KeyHash> graphics_;
};

}  // namespace tessera::vulkan
