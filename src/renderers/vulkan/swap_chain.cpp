#include "renderers/vulkan/swap_chain.hpp"

#include <algorithm>

#include "base/fail.hpp"

namespace tessera::vulkan {

frame::SurfaceDesc SwapChain::Configure(const frame::SurfaceDesc& surface) {
    mode_ = VK_PRESENT_MODE_FIFO_KHR;
    if (surface.swapInterval == 0) {
        const auto modes = Enumerate<VkPresentModeKHR>(vk_.GetPhysicalDeviceSurfacePresentModesKHR, vk_.physical,
                                                       VkSurfaceKHR(vk_.surface));
        for (const VkPresentModeKHR mode : {VK_PRESENT_MODE_MAILBOX_KHR, VK_PRESENT_MODE_IMMEDIATE_KHR})
            if (std::ranges::count(modes, mode) != 0) mode_ = mode;
    }
    surface_ = {surface.width, surface.height, mode_ == VK_PRESENT_MODE_FIFO_KHR ? 1 : 0};
    stale_ = true;
    // Now, so that a window that can have no swap chain fails the start and lets another renderer try.
    if (!acquired_) Rebuild();
    return surface_;
}

VkSurfaceFormatKHR SwapChain::ChooseFormat() const {
    const auto offered =
        Enumerate<VkSurfaceFormatKHR>(vk_.GetPhysicalDeviceSurfaceFormatsKHR, vk_.physical, VkSurfaceKHR(vk_.surface));
    // The back buffer's bytes are shown as they are, so no sRGB format will do.
    for (const VkFormat wanted :
         {VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_A2R10G10B10_UNORM_PACK32,
          VK_FORMAT_A2B10G10R10_UNORM_PACK32, VK_FORMAT_R5G6B5_UNORM_PACK16}) {
        for (const VkSurfaceFormatKHR& format : offered)
            if (format.format == wanted && format.colorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR) return format;
    }
    Fail<NotSupportedError>("the window has no plain colour format for Vulkan");
}

bool SwapChain::Rebuild() {
    if (surface_.width == 0 || surface_.height == 0) return false;
    VkSurfaceCapabilitiesKHR limits{};
    Check(vk_.GetPhysicalDeviceSurfaceCapabilitiesKHR(vk_.physical, vk_.surface, &limits), "examine the window");
    VkExtent2D size = limits.currentExtent;
    if (size.width == UINT32_MAX) {
        size = {std::clamp(std::uint32_t(surface_.width), limits.minImageExtent.width, limits.maxImageExtent.width),
                std::clamp(std::uint32_t(surface_.height), limits.minImageExtent.height, limits.maxImageExtent.height)};
    }
    if (size.width == 0 || size.height == 0) return false;

    const VkSurfaceFormatKHR format = ChooseFormat();
    const std::array families{vk_.graphicsFamily, vk_.presentFamily};
    const bool upright = limits.supportedTransforms & VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR;
    Check(vk_.DeviceWaitIdle(vk_.handle), "wait for the GPU");
    slots_.clear();
    // Passing it on retires it, even if no new one can be made.
    const Owned<VkSwapchainKHR> old = std::move(handle_);
    const VkSwapchainCreateInfoKHR info{
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = vk_.surface,
        .minImageCount =
            std::min(limits.minImageCount + 1, limits.maxImageCount == 0 ? UINT32_MAX : limits.maxImageCount),
        .imageFormat = format.format,
        .imageColorSpace = format.colorSpace,
        .imageExtent = size,
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
        .imageSharingMode = families[0] == families[1] ? VK_SHARING_MODE_EXCLUSIVE : VK_SHARING_MODE_CONCURRENT,
        .queueFamilyIndexCount = families.size(),
        .pQueueFamilyIndices = families.data(),
        .preTransform = upright ? VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR : limits.currentTransform,
        // The lowest mode that there is, which is the opaque one if there is that.
        .compositeAlpha = VkCompositeAlphaFlagBitsKHR(limits.supportedCompositeAlpha & -limits.supportedCompositeAlpha),
        .presentMode = mode_,
        .clipped = VK_TRUE,
        .oldSwapchain = old};
    VkSwapchainKHR made{};
    const VkResult result = vk_.CreateSwapchainKHR(vk_.handle, &info, nullptr, &made);
    if (result == VK_ERROR_OUT_OF_DATE_KHR) return false;
    Check(result, "make a swap chain");
    handle_ = {vk_.handle, made, vk_.DestroySwapchainKHR};

    for (VkImage image : Enumerate<VkImage>(vk_.GetSwapchainImagesKHR, VkDevice(vk_.handle), made)) {
        auto texture = std::make_unique<Texture>(vk_, framebuffers_);
        texture->desc = {.width = int(size.width), .height = int(size.height), .renderTarget = true};
        texture->format = format.format;
        texture->texels.handle = image;
        slots_.push_back(
            {std::move(texture), TESSERA_VK_MAKE(vk_, Semaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO})});
    }
    stale_ = false;
    return true;
}

Texture* SwapChain::Acquire() {
    // A window that is being dragged to a new size can outdate one swap chain after another; its frame is skipped.
    constexpr int kAttempts = 2;
    // A compositor may hold every image of a window that it does not show.
    constexpr std::uint64_t kTimeoutNanoseconds = 1'000'000'000;
    for (int attempt = 0; attempt < kAttempts && !acquired_; ++attempt) {
        if (stale_ && !Rebuild()) return nullptr;
        std::uint32_t index = 0;
        const VkResult result =
            vk_.AcquireNextImageKHR(vk_.handle, handle_, kTimeoutNanoseconds, commands_.AcquireSemaphore(), {}, &index);
        if (result == VK_TIMEOUT || result == VK_NOT_READY) return nullptr;
        stale_ = result == VK_ERROR_OUT_OF_DATE_KHR || result == VK_SUBOPTIMAL_KHR;
        if (result == VK_ERROR_OUT_OF_DATE_KHR) continue;
        Check(result, "take an image of the window");
        acquired_ = index;
        // The stage at which the batch waits for the semaphore.
        slots_[index].texture->texels.last = {VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT};
    }
    return acquired_ ? slots_[*acquired_].texture.get() : nullptr;
}

void SwapChain::SubmitAndPresent() {
    const std::uint32_t index = *std::exchange(acquired_, std::nullopt);
    const Slot& slot = slots_[index];
    commands_.Prepare(slot.texture->texels,
                      {VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, 0, 0, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR});
    commands_.Submit(slot.drawn);
    const VkPresentInfoKHR info{
        VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, nullptr, 1, slot.drawn.Address(), 1, handle_.Address(), &index};
    const VkResult result = vk_.QueuePresentKHR(vk_.presentQueue, &info);
    if (result == VK_ERROR_OUT_OF_DATE_KHR || result == VK_SUBOPTIMAL_KHR) stale_ = true;
    else Check(result, "present");
}

}  // namespace tessera::vulkan
