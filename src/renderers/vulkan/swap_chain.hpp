// The window's images. They are made again whenever the window, or the driver, says that they no longer fit.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "renderers/vulkan/resources.hpp"

namespace tessera::vulkan {

class SwapChain {
public:
    SwapChain(const Device& vk, Commands& commands, Framebuffers& framebuffers)
        : vk_(vk), commands_(commands), framebuffers_(framebuffers) {}

    frame::SurfaceDesc Configure(const frame::SurfaceDesc& surface);
    /// Null if the window has no area, or no image to spare for now.
    Texture* Acquire();
    bool HasAcquired() const { return acquired_.has_value(); }
    /// Submits the open batch, and shows the acquired image after it.
    void SubmitAndPresent();

private:
    struct Slot {
        std::unique_ptr<Texture> texture;
        /// One for each image, since only acquiring it again shows that its presentation has stopped waiting.
        Owned<VkSemaphore> drawn;
    };

    /// False if the window has no area.
    bool Rebuild();
    VkSurfaceFormatKHR ChooseFormat() const;

    const Device& vk_;
    Commands& commands_;
    Framebuffers& framebuffers_;
    frame::SurfaceDesc surface_{};
    VkPresentModeKHR mode_ = VK_PRESENT_MODE_FIFO_KHR;
    bool stale_ = true;
    Owned<VkSwapchainKHR> handle_;
    std::vector<Slot> slots_;
    std::optional<std::uint32_t> acquired_;
};

}  // namespace tessera::vulkan
