#include "renderers/vulkan/commands.hpp"

#include "base/fail.hpp"

namespace tessera::vulkan {
namespace {

constexpr int kQueriesPerPool = 64;

Owned<VkDescriptorPool> MakeDescriptorPool(const Device& vk) {
    constexpr std::uint32_t kSets = 512;
    constexpr std::array<VkDescriptorPoolSize, 4> kSizes{{{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, kSets},
                                                          {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 2 * kSets},
                                                          {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, kSets / 4},
                                                          {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, kSets / 4}}};
    return TESSERA_VK_MAKE(
        vk, DescriptorPool,
        {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, kSets, kSizes.size(), kSizes.data()});
}

}  // namespace

Commands::Commands(const Device& vk) : vk_(vk) {
    for (Batch& batch : batches_) {
        batch.pool = TESSERA_VK_MAKE(vk, CommandPool,
                                     {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                      VK_COMMAND_POOL_CREATE_TRANSIENT_BIT, vk.graphicsFamily});
        const VkCommandBufferAllocateInfo buffer{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, batch.pool,
                                                 VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
        Check(vk.AllocateCommandBuffers(vk.handle, &buffer, &batch.buffer), "make a command buffer");
        batch.fence = TESSERA_VK_MAKE(vk, Fence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
        batch.acquired = TESSERA_VK_MAKE(vk, Semaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO});
    }
}

VkCommandBuffer Commands::Buffer() const {
    if (!recording_) Fail<DeviceLostError>("the Vulkan device was lost");
    return open_->buffer;
}

void Commands::Prepare(Image& image, const Use& use) const {
    if (use.writes == 0 && use == image.last) return;
    Transition(image, use, 0, VK_REMAINING_MIP_LEVELS);
    image.last = use;
}

void Commands::Transition(const Image& image, const Use& use, std::uint32_t firstLevel, std::uint32_t levels) const {
    const VkImageMemoryBarrier barrier{
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = image.last.writes,
        .dstAccessMask = use.reads | use.writes,
        .oldLayout = image.last.layout,
        .newLayout = use.layout,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = image.handle,
        .subresourceRange = {image.aspects, firstLevel, levels, 0, VK_REMAINING_ARRAY_LAYERS}};
    vk_.CmdPipelineBarrier(Buffer(), image.last.stages, use.stages, 0, 0, nullptr, 0, nullptr, 1, &barrier);
}

void Commands::Prepare(TrackedBuffer& buffer, const Use& use) const {
    if (use.writes == 0 && use == buffer.last) return;
    const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, buffer.last.writes,
                                  use.reads | use.writes};
    vk_.CmdPipelineBarrier(Buffer(), buffer.last.stages, use.stages, 0, 1, &barrier, 0, nullptr, 0, nullptr);
    buffer.last = use;
}

VkDescriptorSet Commands::AllocateSet(VkDescriptorSetLayout layout) {
    for (auto& pools = open_->descriptorPools;; ++descriptorPool_) {
        const bool fresh = descriptorPool_ == pools.size();
        if (fresh) pools.push_back(MakeDescriptorPool(vk_));
        const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                               pools[descriptorPool_], 1, &layout};
        VkDescriptorSet set{};
        const VkResult result = vk_.AllocateDescriptorSets(vk_.handle, &info, &set);
        if (!fresh && (result == VK_ERROR_OUT_OF_POOL_MEMORY || result == VK_ERROR_FRAGMENTED_POOL)) continue;
        Check(result, "bind an effect's resources");
        return set;
    }
}

Query Commands::PrepareQuery(gpu::QueryKind kind, int number) {
    auto& pools = open_->queryPools[std::size_t(kind)];
    const VkQueryType type = kind == gpu::QueryKind::Occlusion ? VK_QUERY_TYPE_OCCLUSION : VK_QUERY_TYPE_TIMESTAMP;
    while (int(pools.size()) <= number / kQueriesPerPool) {
        pools.push_back(TESSERA_VK_MAKE(vk_, QueryPool,
                                        {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, type, kQueriesPerPool}));
    }
    const Query query{pools[number / kQueriesPerPool], std::uint32_t(number % kQueriesPerPool)};
    vk_.CmdResetQueryPool(Buffer(), query.pool, query.index, 1);
    return query;
}

std::uint64_t Commands::QueryResult(int batch, gpu::QueryKind kind, int number) const {
    std::uint64_t value = 0;
    Check(vk_.GetQueryPoolResults(vk_.handle, batches_[batch].queryPools[std::size_t(kind)][number / kQueriesPerPool],
                                  std::uint32_t(number % kQueriesPerPool), 1, sizeof value, &value, sizeof value,
                                  VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
          "read a query");
    return value;
}

void Commands::Begin(int batch) {
    open_ = &batches_[batch];
    for (VkDescriptorPool pool : open_->descriptorPools) vk_.ResetDescriptorPool(vk_.handle, pool, 0);
    descriptorPool_ = 0;
    StartRecording();
}

void Commands::StartRecording() {
    Check(vk_.ResetCommandPool(vk_.handle, open_->pool, 0), "reuse a command buffer");
    const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                        VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    Check(vk_.BeginCommandBuffer(open_->buffer, &info), "record commands");
    recording_ = true;
}

void Commands::Submit(VkSemaphore drawn) {
    VkCommandBuffer buffer = Buffer();
    recording_ = false;
    Check(vk_.EndCommandBuffer(buffer), "record commands");
    constexpr VkPipelineStageFlags kWaitStage = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
    const std::uint32_t semaphores = drawn ? 1 : 0;
    const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .waitSemaphoreCount = semaphores,
                            .pWaitSemaphores = open_->acquired.Address(),
                            .pWaitDstStageMask = &kWaitStage,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &buffer,
                            .signalSemaphoreCount = semaphores,
                            .pSignalSemaphores = &drawn};
    Check(vk_.ResetFences(vk_.handle, 1, open_->fence.Address()), "reuse a fence");
    Check(vk_.QueueSubmit(vk_.graphicsQueue, 1, &info, open_->fence), "submit commands");
}

bool Commands::Wait(int batch, std::chrono::nanoseconds timeout) const {
    const std::uint64_t nanoseconds = timeout == gpu::kForever ? UINT64_MAX : std::uint64_t(timeout.count());
    const VkResult result = vk_.WaitForFences(vk_.handle, 1, batches_[batch].fence.Address(), VK_TRUE, nanoseconds);
    Check(result, "wait for the GPU");
    return result == VK_SUCCESS;
}

void Commands::Finish() {
    const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_TRANSFER_WRITE_BIT,
                                  VK_ACCESS_HOST_READ_BIT};
    vk_.CmdPipelineBarrier(Buffer(), VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                           nullptr, 0, nullptr);
    Submit();
    try {
        Wait(int(open_ - batches_.data()), gpu::kForever);
    } catch (...) {
        // The caller is about to free what the GPU is copying to.
        vk_.Drain();
        throw;
    }
    StartRecording();
}

}  // namespace tessera::vulkan
