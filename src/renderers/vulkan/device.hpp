// The instance, the chosen GPU and its queues. Nothing is global, so each thread can have a device of its own.
#pragma once

#include <vulkan/vulkan_core.h>

#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "frame/renderer.hpp"
#include "renderers/gpu/debug_log.hpp"

namespace tessera::vulkan {

// clang-format off
#define TESSERA_VK_INSTANCE_FUNCTIONS(X) \
    X(CreateDebugUtilsMessengerEXT) X(CreateDevice) X(DestroyDebugUtilsMessengerEXT) X(DestroyDevice) \
    X(DestroyInstance) X(DestroySurfaceKHR) X(EnumerateDeviceExtensionProperties) X(EnumeratePhysicalDevices) \
    X(GetDeviceProcAddr) X(GetPhysicalDeviceFeatures2) X(GetPhysicalDeviceFormatProperties) \
    X(GetPhysicalDeviceImageFormatProperties) X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2) \
    X(GetPhysicalDeviceQueueFamilyProperties) X(GetPhysicalDeviceSurfaceCapabilitiesKHR) \
    X(GetPhysicalDeviceSurfaceFormatsKHR) X(GetPhysicalDeviceSurfacePresentModesKHR) \
    X(GetPhysicalDeviceSurfaceSupportKHR)

#define TESSERA_VK_DEVICE_FUNCTIONS(X) \
    X(AcquireNextImageKHR) X(AllocateCommandBuffers) X(AllocateDescriptorSets) X(BeginCommandBuffer) X(CmdBeginQuery) \
    X(CmdBeginRenderPass) X(CmdBindDescriptorSets) X(CmdBindIndexBuffer) X(CmdBindPipeline) X(CmdBindVertexBuffers) \
    X(CmdBlitImage) X(CmdClearColorImage) X(CmdClearDepthStencilImage) X(CmdCopyBuffer) X(CmdCopyBufferToImage) \
    X(CmdCopyImage) X(CmdCopyImageToBuffer) X(CmdDispatch) X(CmdDraw) X(CmdDrawIndexed) X(CmdDrawIndexedIndirect) \
    X(CmdDrawIndirect) X(CmdEndQuery) X(CmdEndRenderPass) X(CmdFillBuffer) X(CmdPipelineBarrier) X(CmdResetQueryPool) \
    X(CmdResolveImage) X(CmdSetBlendConstants) X(CmdSetDepthBias) X(CmdSetScissor) X(CmdSetStencilReference) \
    X(CmdSetViewport) X(CmdWriteTimestamp) X(CreateCommandPool) X(CreateComputePipelines) X(CreateDescriptorPool) \
    X(CreateDescriptorSetLayout) X(CreateFence) X(CreateFramebuffer) X(CreateGraphicsPipelines) X(CreateImageView) \
    X(CreatePipelineCache) X(CreatePipelineLayout) X(CreateQueryPool) X(CreateRenderPass) X(CreateSampler) \
    X(CreateSemaphore) X(CreateShaderModule) X(CreateSwapchainKHR) X(DestroyCommandPool) X(DestroyDescriptorPool) \
    X(DestroyDescriptorSetLayout) X(DestroyFence) X(DestroyFramebuffer) X(DestroyImageView) X(DestroyPipeline) \
    X(DestroyPipelineCache) X(DestroyPipelineLayout) X(DestroyQueryPool) X(DestroyRenderPass) X(DestroySampler) \
    X(DestroySemaphore) X(DestroyShaderModule) X(DestroySwapchainKHR) X(DeviceWaitIdle) X(EndCommandBuffer) \
    X(GetDeviceQueue) X(GetPipelineCacheData) X(GetQueryPoolResults) X(GetSwapchainImagesKHR) X(QueuePresentKHR) \
    X(QueueSubmit) X(ResetCommandPool) X(ResetDescriptorPool) X(ResetFences) X(UpdateDescriptorSets) X(WaitForFences)
// clang-format on

/// Throws DeviceLostError, or an Error that says what could not be done, if `result` is a failure.
void Check(VkResult result, std::string_view action);

/// Runs one of the functions that are called once for a count and again for the items.
template <class Item, class Function, class... Arguments>
std::vector<Item> Enumerate(Function function, Arguments... arguments) {
    std::uint32_t count = 0;
    std::vector<Item> items;
    const auto call = [&](Item* out) {
        if constexpr (std::is_void_v<decltype(function(arguments..., &count, out))>)
            function(arguments..., &count, out);
        else Check(function(arguments..., &count, out), "list what the driver has");
        items.resize(count);
    };
    call(nullptr);
    if (count != 0) call(items.data());
    return items;
}

/// Owns an object of an instance or a device. With no parent, the object is the instance or the device itself.
template <class Handle, class... Parent>
class Owner {
public:
    using Destroy = void(VKAPI_PTR*)(Parent..., Handle, const VkAllocationCallbacks*);

    Owner() = default;
    Owner(Parent... parent, Handle handle, Destroy destroy) : parent_(parent...), handle_(handle), destroy_(destroy) {}
    Owner(Owner&& other) noexcept { *this = std::move(other); }
    Owner& operator=(Owner&& other) noexcept {
        std::swap(parent_, other.parent_), std::swap(handle_, other.handle_), std::swap(destroy_, other.destroy_);
        return *this;
    }
    ~Owner() {
        if (handle_) std::apply([&](Parent... parent) { destroy_(parent..., handle_, nullptr); }, parent_);
    }

    operator Handle() const { return handle_; }
    const Handle* Address() const { return &handle_; }

private:
    std::tuple<Parent...> parent_{};
    Handle handle_{};
    Destroy destroy_ = nullptr;
};

template <class Handle>
using Owned = Owner<Handle, VkDevice>;

/// The loader's entry point. Throws StartupError if there is no loader.
PFN_vkGetInstanceProcAddr SystemLoader();

class Device {
public:
    Device(const frame::RendererOptions& options, PFN_vkGetInstanceProcAddr loader);

    template <class Info, class Handle>
    Owned<Handle> Make(VkResult(VKAPI_PTR* create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                       typename Owned<Handle>::Destroy destroy, const std::type_identity_t<Info>& info,
                       std::string_view action) const {
        Handle made{};
        Check(create(handle, &info, nullptr, &made), action);
        return {handle, made, destroy};
    }

    /// Returns once the GPU uses nothing, as is also so if the device is lost.
    void Drain() const noexcept;

    gpu::DebugLog log;
    PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
// Those of an extension that is not on are null.
#define TESSERA_VK_MEMBER(name) PFN_vk##name name = nullptr;
    TESSERA_VK_INSTANCE_FUNCTIONS(TESSERA_VK_MEMBER)
    TESSERA_VK_DEVICE_FUNCTIONS(TESSERA_VK_MEMBER)
#undef TESSERA_VK_MEMBER

    Owner<VkInstance> instance;
    Owner<VkDebugUtilsMessengerEXT, VkInstance> messenger;
    /// None off screen.
    Owner<VkSurfaceKHR, VkInstance> surface;
    VkPhysicalDevice physical{};
    Owner<VkDevice> handle;

    /// A family that draws also copies, so uploads keep their place in its order with no semaphores.
    std::uint32_t graphicsFamily = 0, presentFamily = 0;
    VkQueue graphicsQueue{}, presentQueue{};

    VkPhysicalDeviceProperties properties{};
    std::string driverVersion;
    /// Those that are on.
    VkPhysicalDeviceFeatures features{};
    bool hasBresenhamLines = false, hasArgb4444 = false, readsZerosPastBuffers = false;
    std::uint32_t maxInstanceFrequency = 1;
    /// 0 if there are no timestamps.
    int timestampBits = 0;

private:
    void CreateInstance(const frame::RendererOptions& options);
    void ChooseGpu(std::optional<int> index);
    /// Sets the two families. Returns why the GPU cannot be used, or nothing.
    std::string_view FindQueues(VkPhysicalDevice gpu);
    void CreateLogicalDevice();
};

/// `TESSERA_VK_MAKE(vk, Fence, info)` makes an Owned<VkFence>.
#define TESSERA_VK_MAKE(vk, Type, ...) (vk).Make((vk).Create##Type, (vk).Destroy##Type, __VA_ARGS__, "make a " #Type)

}  // namespace tessera::vulkan
