// What a window system gives to start-up and to the renderers.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "tessera/pixel_buffer.hpp"
#include "tessera/window.hpp"

namespace tessera::platform {

/// What will draw in a window. It is fixed when the window is made.
enum class WindowApi { Pixels, Vulkan, OpenGl, OpenGlEs, SdlRenderer };

struct GlVersion {
    /// OpenGL ES, not desktop core.
    bool es = false;
    int major = 3, minor = 3;
    bool debug = false;
};

/// Its default framebuffer is the window: 8-bit colour, double buffered, no depth, not sRGB.
class GlContext {
public:
    GlContext() = default;
    GlContext(const GlContext&) = delete;
    GlContext& operator=(const GlContext&) = delete;
    virtual ~GlContext() = default;

    /// Binds it to the calling thread, or unbinds it. It is cheap if nothing changes.
    virtual void MakeCurrent(bool current) = 0;
    virtual void* GetProcAddress(const char* name) = 0;
    /// Returns the interval that is really in force.
    virtual int SetSwapInterval(int interval) = 0;
    virtual void Swap() = 0;
};

/// A failure throws an Error with the system's reason.
class Window : public tessera::Window {
public:
    // ---- For start-up and the device.

    /// A window of our own stays hidden until a renderer has started in it.
    virtual void Show() = 0;
    virtual bool IsBorrowed() const = 0;
    /// Returns whether the window is full screen now.
    virtual bool SetFullScreen(bool on) = 0;
    /// An Adapter's id.
    virtual std::uint32_t GetDisplay() const = 0;
    virtual void MoveToDisplay(std::uint32_t display) = 0;

    // ---- For WindowApi::Vulkan.

    /// The instance extensions that a surface needs.
    virtual std::vector<const char*> VulkanExtensions() = 0;
    /// Takes a VkInstance and returns a VkSurfaceKHR, which the caller destroys.
    virtual std::uint64_t CreateVulkanSurface(void* instance) = 0;

    // ---- For WindowApi::OpenGl and OpenGlEs.

    /// At least that version, and current on this thread. After a failure another version may be tried.
    virtual std::unique_ptr<GlContext> CreateGlContext(const GlVersion& version) = 0;

    // ---- For WindowApi::SdlRenderer.

    /// Null if the window is not SDL's.
    virtual SDL_Window* SdlWindow() = 0;

    // ---- For WindowApi::Pixels; see PixelPresenter.

    struct Pixels {
        /// Color or ColorBgra, with alpha ignored. No pixels if the window has no area.
        PixelBuffer buffer{};
        /// What was shown before is gone: all of it must be written and shown.
        bool lost = false;
    };
    /// Memory that the window system can show without a GPU driver. Valid until the next call.
    virtual Pixels MapPixels() = 0;
    virtual void ShowPixels(std::span<const Rect> changed) = 0;
    /// In hertz; 0 if not known.
    virtual float RefreshRate() const = 0;
};

}  // namespace tessera::platform
