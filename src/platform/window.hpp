// What a window system gives to start-up and to the renderers.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "platform/input_collector.hpp"
#include "platform/presentation_transform.hpp"
#include "tessera/adapter.hpp"
#include "tessera/pixel_buffer.hpp"
#include "tessera/window.hpp"

namespace tessera::platform {

/// What will draw in a window. It is fixed when the window is made.
enum class WindowApi { None, Pixels, Vulkan, OpenGl, OpenGlEs, SdlRenderer };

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
    const InputState& PollInput(std::chrono::milliseconds wait = {}) final;

    // ---- For start-up and the device.

    /// Says what the window shows, for Transform.
    void SetContent(Size backBuffer, PresentationMode mode);
    /// For the window's size at this moment.
    PresentationTransform Transform() const;
    /// Hands the system's events to `input_`, and brings the window's size up to date. If `input_` has no news, it
    /// waits for some for at most `wait`.
    virtual void Pump(std::chrono::milliseconds wait) = 0;

    /// A window of our own stays hidden until a renderer has started in it.
    virtual void Show() = 0;
    virtual bool IsBorrowed() const = 0;
    virtual bool IsFullScreen() const = 0;
    /// The desktop may decline.
    virtual void SetFullScreen(bool on) = 0;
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

protected:
    InputCollector input_;

private:
    Size content_{1, 1};
    PresentationMode mode_ = PresentationMode::Letterbox;
};

struct WindowDesc {
    /// With its size filled in.
    WindowOptions options{};
    WindowApi api = WindowApi::Pixels;
    /// An Adapter's id, or 0 for the default.
    std::uint32_t display = 0;
};

// Each window system defines these two. It is started for its first window, and stopped after its last.

/// Opens a hidden window, or borrows the one that the options name.
std::unique_ptr<Window> OpenWindow(const WindowDesc& desc);
/// The default first. Empty if there is no window system.
std::vector<Adapter> ListDisplays();

}  // namespace tessera::platform
