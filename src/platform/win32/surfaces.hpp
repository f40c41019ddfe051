// The three ways to draw in a Win32 window: GDI, OpenGL and Vulkan.
#pragma once

#include <mutex>

#include "platform/win32/win32.hpp"
#include "platform/window.hpp"

namespace tessera::platform {

/// Pixels that GDI can show with no driver. A render thread may use it while the window's thread paints.
class GdiSurface {
public:
    explicit GdiSurface(HWND window) : window_(window) {}
    GdiSurface(const GdiSurface&) = delete;
    GdiSurface& operator=(const GdiSurface&) = delete;
    ~GdiSurface();

    Window::Pixels Map(Size size);
    /// Does nothing before the first Map.
    void Show(std::span<const Rect> changed);

private:
    HWND window_;
    std::mutex mutex_;
    HDC memory_ = nullptr;
    HBITMAP bitmap_ = nullptr;
    PixelBuffer pixels_{};
};

std::unique_ptr<GlContext> CreateWglContext(HWND window, const GlVersion& version);

std::uint64_t CreateWin32VulkanSurface(HWND window, void* instance);

}  // namespace tessera::platform
