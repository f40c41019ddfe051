// What each batch records into and waits on, and the barriers between its commands.
#pragma once

#include <array>
#include <vector>

#include "renderers/gpu/backend.hpp"
#include "renderers/vulkan/device.hpp"

namespace tessera::vulkan {

/// How commands touch an image or a buffer. Each remembers its last use, from which a barrier leads to the next.
struct Use {
    VkPipelineStageFlags stages = VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT;
    VkAccessFlags reads = 0, writes = 0;
    VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;

    bool operator==(const Use&) const = default;
};

inline constexpr VkPipelineStageFlags kShaderStages =
    VK_PIPELINE_STAGE_VERTEX_SHADER_BIT | VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;

inline constexpr Use kCopySource{VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT, 0,
                                 VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL};
inline constexpr Use kCopyDestination{VK_PIPELINE_STAGE_TRANSFER_BIT, 0, VK_ACCESS_TRANSFER_WRITE_BIT,
                                      VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL};

/// All of an image's levels and layers change layout together.
struct Image {
    VkImage handle{};
    VkImageAspectFlags aspects = VK_IMAGE_ASPECT_COLOR_BIT;
    Use last{};
};

struct TrackedBuffer {
    VkBuffer handle{};
    Use last{};
};

struct Query {
    VkQueryPool pool{};
    std::uint32_t index = 0;
};

class Commands {
public:
    explicit Commands(const Device& vk);

    /// The open batch's. Throws DeviceLostError once a submission has failed.
    VkCommandBuffer Buffer() const;
    /// Not inside a render pass.
    void Prepare(Image& image, const Use& use) const;
    void Prepare(TrackedBuffer& buffer, const Use& use) const;
    /// Takes some levels from the image's last use to another, and does not remember that.
    void Transition(const Image& image, const Use& use, std::uint32_t firstLevel, std::uint32_t levels) const;

    /// It lasts as long as the open batch.
    VkDescriptorSet AllocateSet(VkDescriptorSetLayout layout);
    /// Resets it for the open batch, so not inside a render pass.
    Query PrepareQuery(gpu::QueryKind kind, int number);
    std::uint64_t QueryResult(int batch, gpu::QueryKind kind, int number) const;
    /// For the swap chain to signal when the open batch may draw to its image.
    VkSemaphore AcquireSemaphore() const { return open_->acquired; }

    void Begin(int batch);
    /// With `drawn`, the batch waits for AcquireSemaphore() and signals `drawn`.
    void Submit(VkSemaphore drawn = {});
    bool Wait(int batch, std::chrono::nanoseconds timeout) const;
    /// Runs all that has been recorded, lets the CPU read what it copied, and goes on with the same batch.
    void Finish();

private:
    struct Batch {
        Owned<VkCommandPool> pool;
        VkCommandBuffer buffer{};
        Owned<VkFence> fence;
        Owned<VkSemaphore> acquired;
        std::vector<Owned<VkDescriptorPool>> descriptorPools;
        /// For each QueryKind.
        std::array<std::vector<Owned<VkQueryPool>>, 2> queryPools;
    };

    void StartRecording();

    const Device& vk_;
    std::array<Batch, gpu::kBatchCount> batches_;
    Batch* open_ = nullptr;
    bool recording_ = false;
    /// Of the open batch's descriptor pools, the one in use.
    std::size_t descriptorPool_ = 0;
};

}  // namespace tessera::vulkan
