// Records passes and dispatches.
#pragma once

#include <map>
#include <vector>

#include "renderers/vulkan/pipelines.hpp"
#include "renderers/vulkan/resources.hpp"

namespace tessera::vulkan {

class Passes {
public:
    Passes(const Device& vk, Commands& commands, Framebuffers& framebuffers)
        : vk_(vk), commands_(commands), framebuffers_(framebuffers) {}

    void Draw(const frame::Pass& pass, const gpu::Targets& targets, const gpu::WorkList& work);
    void Dispatch(const gpu::Bindings& bindings, const gpu::WorkList& work, std::array<std::uint32_t, 3> groups);

private:
    struct Attachment {
        VkFormat format{};
        VkSampleCountFlagBits samples{};
        bool clear = false, clearStencil = false, store = true;

        auto operator<=>(const Attachment&) const = default;
    };
    /// The colour targets, then depth, then some with no format.
    using Attachments = std::array<Attachment, kMaxRenderTargets + 1>;

    /// All of a call that can fail or needs a barrier, which is done before its render pass begins.
    struct Prepared {
        gpu::Bindings bindings{};
        VkPipeline pipeline{};
        std::array<VkDescriptorSet, Program::kSetCount> sets{};
        Query query{};
    };

    VkRenderPass RenderPassFor(const Attachments& attachments);
    VkFramebuffer FramebufferFor(const frame::Pass& pass, const gpu::Targets& targets, VkRenderPass renderPass);
    void PrepareDraws(VkRenderPass renderPass, const gpu::Targets& targets, const gpu::WorkList& work);
    void PrepareBuffer(const gpu::Slice& slice, const Use& use) const;
    /// Changes `prepared` from what the last call needed to what this one does.
    void PrepareBindings(const gpu::Bindings& bindings, const gpu::WorkList& work, Prepared& prepared);
    VkDescriptorSet UniformSet(const Program& program, std::span<const gpu::Slice> blocks);
    VkDescriptorSet TextureSet(const Program& program, std::span<const gpu::TextureUse> textures);
    VkDescriptorSet StorageSet(const Program& program, std::span<const gpu::StorageUse> resources);
    void Write(VkDescriptorSet set, std::size_t binding, VkDescriptorType type, const VkDescriptorImageInfo* image,
               const VkDescriptorBufferInfo* buffer) const;

    void RecordDraws(const gpu::Targets& targets, const gpu::WorkList& work) const;
    void Bind(VkPipelineBindPoint point, const Prepared& prepared, const Prepared& last,
              const gpu::WorkList& work) const;
    void SetDynamicState(const gpu::DrawCall& call, float depthBiasUnits) const;
    void BindGeometry(const gpu::DrawCall& call, const gpu::DrawCall& last, const gpu::WorkList& work) const;
    void Issue(const gpu::DrawCall& call) const;

    const Device& vk_;
    Commands& commands_;
    Framebuffers& framebuffers_;
    std::map<Attachments, Owned<VkRenderPass>> renderPasses_;
    /// One for each of the pass's draws.
    std::vector<Prepared> prepared_;
};

}  // namespace tessera::vulkan
