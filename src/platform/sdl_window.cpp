#include <SDL3/SDL_vulkan.h>

#include <bit>
#include <optional>
#include <thread>
#include <utility>

#include "base/fail.hpp"
#include "platform/driver_lock.hpp"
#include "platform/sdl_input.hpp"
#include "platform/sdl_video.hpp"
#include "platform/window.hpp"
#include "platform/x11_error_guard.hpp"

namespace tessera::platform {
namespace {

using namespace std::chrono_literals;

class SdlGlContext final : public GlContext {
public:
    SdlGlContext(SDL_Window* window, SDL_GLContext context) : window_(window), context_(context) {}
    ~SdlGlContext() override { TESSERA_SDL(GL_DestroyContext)(context_); }

    void MakeCurrent(bool current) override {
        if (current == (TESSERA_SDL(GL_GetCurrentContext)() == context_)) return;
        CheckSdl(TESSERA_SDL(GL_MakeCurrent)(window_, current ? context_ : nullptr), "binding the OpenGL context");
    }
    void* GetProcAddress(const char* name) override {
        return reinterpret_cast<void*>(TESSERA_SDL(GL_GetProcAddress)(name));
    }
    int SetSwapInterval(int interval) override {
        if (!TESSERA_SDL(GL_SetSwapInterval)(interval) && interval > 1) TESSERA_SDL(GL_SetSwapInterval)(1);
        return TESSERA_SDL(GL_GetSwapInterval)(&interval) ? std::abs(interval) : 0;
    }
    void Swap() override { CheckSdl(TESSERA_SDL(GL_SwapWindow)(window_), "swapping buffers"); }

private:
    SDL_Window* window_;
    SDL_GLContext context_;
};

void SetGlAttributes(const GlVersion& version, bool robust) {
    TESSERA_SDL(GL_ResetAttributes)();
    const std::pair<SDL_GLAttr, int> attributes[] = {
        {SDL_GL_RED_SIZE, 8},
        {SDL_GL_GREEN_SIZE, 8},
        {SDL_GL_BLUE_SIZE, 8},
        {SDL_GL_ALPHA_SIZE, 0},
        {SDL_GL_DEPTH_SIZE, 0},
        {SDL_GL_CONTEXT_PROFILE_MASK, version.es ? SDL_GL_CONTEXT_PROFILE_ES : SDL_GL_CONTEXT_PROFILE_CORE},
        {SDL_GL_CONTEXT_MAJOR_VERSION, version.major},
        {SDL_GL_CONTEXT_MINOR_VERSION, version.minor},
        {SDL_GL_CONTEXT_FLAGS,
         (version.debug ? SDL_GL_CONTEXT_DEBUG_FLAG : 0) | (robust ? SDL_GL_CONTEXT_ROBUST_ACCESS_FLAG : 0)},
        {SDL_GL_CONTEXT_RESET_NOTIFICATION,
         robust ? SDL_GL_CONTEXT_RESET_LOSE_CONTEXT : SDL_GL_CONTEXT_RESET_NO_NOTIFICATION},
    };
    for (const auto& [attribute, value] : attributes) TESSERA_SDL(GL_SetAttribute)(attribute, value);
}

SDL_WindowFlags FlagFor(WindowApi api) {
    if (api == WindowApi::OpenGl || api == WindowApi::OpenGlEs) return SDL_WINDOW_OPENGL;
    return api == WindowApi::Vulkan ? SDL_WINDOW_VULKAN : 0;
}

/// Destroying one that wraps a native handle leaves the native window alone.
struct DestroyWindow {
    void operator()(SDL_Window* window) const { TESSERA_SDL(DestroyWindow)(window); }
};
using OwnedWindow = std::unique_ptr<SDL_Window, DestroyWindow>;

OwnedWindow MakeWindow(const WindowDesc& desc, const SdlVideo& video) {
    const WindowOptions& options = desc.options;
    const SDL_WindowFlags apiFlag = FlagFor(desc.api);
    if (options.sdlWindow) {
        if ((TESSERA_SDL(GetWindowFlags)(options.sdlWindow) & apiFlag) != apiFlag)
            Fail<NotSupportedError>("the borrowed window was made without {}",
                                    desc.api == WindowApi::Vulkan ? "SDL_WINDOW_VULKAN" : "SDL_WINDOW_OPENGL");
        return nullptr;
    }
    if (apiFlag == SDL_WINDOW_OPENGL) SetGlAttributes({.es = desc.api == WindowApi::OpenGlEs, .minor = 0}, false);

    const int centre = int(SDL_WINDOWPOS_CENTERED_DISPLAY(video.FindDisplay(desc.display)));
    const SDL_WindowFlags flags = apiFlag | SDL_WINDOW_HIDDEN | (options.resizable ? SDL_WINDOW_RESIZABLE : 0) |
                                  (options.highDpi ? SDL_WINDOW_HIGH_PIXEL_DENSITY : 0);
    const std::pair<const char*, Sint64> numbers[] = {
        {SDL_PROP_WINDOW_CREATE_X_NUMBER, centre},
        {SDL_PROP_WINDOW_CREATE_Y_NUMBER, centre},
        {SDL_PROP_WINDOW_CREATE_WIDTH_NUMBER, options.width},
        {SDL_PROP_WINDOW_CREATE_HEIGHT_NUMBER, options.height},
        {SDL_PROP_WINDOW_CREATE_FLAGS_NUMBER, Sint64(flags)},
        {SDL_PROP_WINDOW_CREATE_X11_WINDOW_NUMBER, Sint64(options.nativeHandle)},
    };
    const SDL_PropertiesID properties = TESSERA_SDL(CreateProperties)();
    for (const auto& [name, number] : numbers) TESSERA_SDL(SetNumberProperty)(properties, name, number);
    if (!options.nativeHandle)
        TESSERA_SDL(SetStringProperty)(properties, SDL_PROP_WINDOW_CREATE_TITLE_STRING, options.title.c_str());
    OwnedWindow window(TESSERA_SDL(CreateWindowWithProperties)(properties));
    TESSERA_SDL(DestroyProperties)(properties);
    CheckSdl(window != nullptr, "opening the window");
    return window;
}

/// LockDrivers keeps a render thread's use of the surface, or of an SDL_Renderer, apart from the events that change it.
class SdlPlatformWindow final : public Window {
public:
    explicit SdlPlatformWindow(const WindowDesc& desc)
        : video_(desc.api == WindowApi::Pixels || desc.options.nativeHandle),
          owned_(MakeWindow(desc, video_)),
          window_(owned_ ? owned_.get() : desc.options.sdlWindow),
          borrowed_(desc.options.sdlWindow || desc.options.nativeHandle),
          events_(window_, input_) {
        errors_.Cover(window_);
    }

    ~SdlPlatformWindow() override {
        closing_ = LockDrivers();
        // While it has a surface, the program could not give its window a renderer of its own.
        if (madeSurface_) TESSERA_SDL(DestroyWindowSurface)(window_);
    }

    Size GetSize() const override {
        Size size;
        TESSERA_SDL(GetWindowSize)(window_, &size.width, &size.height);
        return size;
    }
    Size GetPixelSize() const override {
        Size size;
        if (!IsMinimized()) TESSERA_SDL(GetWindowSizeInPixels)(window_, &size.width, &size.height);
        return size;
    }
    void SetSize(Size size) override {
        if (size.IsEmpty()) Fail<ArgumentError>("a window must be at least 1x1, not {}x{}", size.width, size.height);
        Change("resizing the window", [&] { return TESSERA_SDL(SetWindowSize)(window_, size.width, size.height); });
    }
    float GetDisplayScale() const override { return TESSERA_SDL(GetWindowDisplayScale)(window_); }
    bool HasFocus() const override { return Has(SDL_WINDOW_INPUT_FOCUS); }
    bool IsMinimized() const override { return Has(SDL_WINDOW_MINIMIZED); }
    void SetMinimized(bool minimized) override {
        if (minimized == IsMinimized()) return;
        Change("minimising or restoring the window",
               [&] { return minimized ? TESSERA_SDL(MinimizeWindow)(window_) : TESSERA_SDL(RestoreWindow)(window_); });
    }
    std::string GetTitle() const override { return TESSERA_SDL(GetWindowTitle)(window_); }
    void SetTitle(const std::string& title) override {
        CheckSdl(TESSERA_SDL(SetWindowTitle)(window_, title.c_str()), "setting the title");
    }
    void SetMouseVisible(bool visible) override {
        CheckSdl(visible ? TESSERA_SDL(ShowCursor)() : TESSERA_SDL(HideCursor)(), "showing or hiding the mouse");
    }
    void SetTextInput(bool on) override {
        CheckSdl(on ? TESSERA_SDL(StartTextInput)(window_) : TESSERA_SDL(StopTextInput)(window_),
                 "switching text input");
    }
    std::string GetClipboardText() const override { return SdlMemory<char>(TESSERA_SDL(GetClipboardText)()).get(); }
    void SetClipboardText(const std::string& text) override {
        CheckSdl(TESSERA_SDL(SetClipboardText)(text.c_str()), "setting the clipboard");
    }

    void Pump(std::chrono::milliseconds wait) override {
        const auto deadline = std::chrono::steady_clock::now() + std::min<std::chrono::milliseconds>(wait, 24h);
        for (;;) {
            PumpOnce();
            const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
            if (left <= 0ms || input_.HasNews()) return;
            // SDL does not wait while the program's events are in the queue, nor wake for those that a render thread
            // has read from the connection. Its wait also handles events, which an SDL_Renderer needs the lock for.
            if (TESSERA_SDL(HasEvents)(SDL_EVENT_FIRST, SDL_EVENT_LAST) || TESSERA_SDL(GetRenderer)(window_))
                std::this_thread::sleep_for(std::min(left, 8ms));
            else TESSERA_SDL(WaitEventTimeout)(nullptr, Sint32(std::min(left, 100ms).count()));
        }
    }
    void Show() override {
        if (!borrowed_) Change("showing the window", [&] { return TESSERA_SDL(ShowWindow)(window_); });
    }
    bool IsBorrowed() const override { return borrowed_; }
    bool IsFullScreen() const override { return Has(SDL_WINDOW_FULLSCREEN); }
    void SetFullScreen(bool on) override {
        Change("switching full screen", [&] { return TESSERA_SDL(SetWindowFullscreen)(window_, on); });
        // SDL waits only a tenth of a second, and a busy desktop takes longer.
        const auto deadline = std::chrono::steady_clock::now() + 1s;
        while (IsFullScreen() != on && std::chrono::steady_clock::now() < deadline) {
            std::this_thread::sleep_for(5ms);
            PumpOnce();
        }
    }
    std::uint32_t GetDisplay() const override {
        const auto lock = LockDrivers();
        const SDL_DisplayID current = TESSERA_SDL(GetDisplayForWindow)(window_);
        for (const auto& display : video_.Displays())
            if (display.sdlId == current) return display.adapter.id;
        return 0;
    }
    void MoveToDisplay(std::uint32_t display) override {
        const SDL_DisplayID target = video_.FindDisplay(display);
        if (target == TESSERA_SDL(GetDisplayForWindow)(window_)) return;
        const int centre = int(SDL_WINDOWPOS_CENTERED_DISPLAY(target));
        Change("moving the window", [&] { return TESSERA_SDL(SetWindowPosition)(window_, centre, centre); });
    }

    std::vector<const char*> VulkanExtensions() override {
        Uint32 count = 0;
        const char* const* names = TESSERA_SDL(Vulkan_GetInstanceExtensions)(&count);
        CheckSdl(names != nullptr, "listing Vulkan's surface extensions");
        return {names, names + count};
    }
    std::uint64_t CreateVulkanSurface(void* instance) override {
        VkSurfaceKHR surface{};
        CheckSdl(TESSERA_SDL(Vulkan_CreateSurface)(window_, static_cast<VkInstance>(instance), nullptr, &surface),
                 "making a Vulkan surface");
        return std::bit_cast<std::uint64_t>(surface);
    }

    std::unique_ptr<GlContext> CreateGlContext(const GlVersion& version) override {
        SDL_GLContext context = nullptr;
        for (const bool robust : {true, false}) {
            SetGlAttributes(version, robust);
            context = TESSERA_SDL(GL_CreateContext)(window_);
            if (context) break;
        }
        CheckSdl(context != nullptr, "making an OpenGL context");
        return std::make_unique<SdlGlContext>(window_, context);
    }

    SDL_Window* SdlWindow() override { return window_; }

    Pixels MapPixels() override {
        const auto lock = LockDrivers();
        if (GetPixelSize().IsEmpty()) return {};
        const bool fresh = !madeSurface_ || std::exchange(showFailed_, false);
        std::optional<ScopedSdlHint> noGpu;
        if (!madeSurface_ && std::string_view(TESSERA_SDL(GetCurrentVideoDriver)()) == "x11")
            noGpu.emplace(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
        SDL_Surface* surface = TESSERA_SDL(GetWindowSurface)(window_);
        CheckSdl(surface != nullptr, "getting the window's pixels");
        madeSurface_ = true;

        PixelBuffer buffer{static_cast<std::byte*>(surface->pixels), surface->w, surface->h, surface->pitch};
        foreignSurface_ = nullptr;
        if (surface->format == SDL_PIXELFORMAT_BGRX32 || surface->format == SDL_PIXELFORMAT_BGRA32) {
            buffer.format = SurfaceFormat::ColorBgra;
        } else if (surface->format != SDL_PIXELFORMAT_RGBX32 && surface->format != SDL_PIXELFORMAT_RGBA32) {
            // Remote desktops often have 16 bits a pixel.
            foreignSurface_ = surface;
            staging_.resize(std::size_t(surface->w) * surface->h);
            buffer = {reinterpret_cast<std::byte*>(staging_.data()), surface->w, surface->h, surface->w * 4};
        }
        return {buffer, events_.TakeExposure() || fresh};
    }
    void ShowPixels(std::span<const Rect> changed) override {
        const auto lock = LockDrivers();
        rects_.clear();
        for (const Rect& rect : changed) {
            rects_.push_back({rect.x, rect.y, rect.width, rect.height});
            if (foreignSurface_) ConvertStaging(rect);
        }
        // It fails if the window was resized since it was mapped, and then the next frame is shown in full.
        showFailed_ = !TESSERA_SDL(UpdateWindowSurfaceRects)(window_, rects_.data(), int(rects_.size()));
    }
    float RefreshRate() const override {
        const auto lock = LockDrivers();
        const auto* mode = TESSERA_SDL(GetCurrentDisplayMode)(TESSERA_SDL(GetDisplayForWindow)(window_));
        return mode ? mode->refresh_rate : 0;
    }

private:
    bool Has(SDL_WindowFlags flag) const { return (TESSERA_SDL(GetWindowFlags)(window_) & flag) != 0; }

    /// The desktop carries requests out in its own time; this waits for it.
    template <class Request>
    void Change(std::string_view what, Request request) {
        const auto lock = LockDrivers();
        CheckSdl(request(), what);
        TESSERA_SDL(SyncWindow)(window_);
    }

    void PumpOnce() {
        const auto lock = LockDrivers();
        TESSERA_SDL(PumpEvents)();
        events_.UpdateGamePads();
        if (!video_.IsShared()) TESSERA_SDL(FlushEvents)(SDL_EVENT_FIRST, SDL_EVENT_USER - 1);
    }

    void ConvertStaging(const Rect& rect) {
        const SDL_Surface& to = *foreignSurface_;
        auto* first = static_cast<std::byte*>(to.pixels) + rect.y * to.pitch + rect.x * SDL_BYTESPERPIXEL(to.format);
        CheckSdl(TESSERA_SDL(ConvertPixels)(rect.width, rect.height, SDL_PIXELFORMAT_RGBX32,
                                            &staging_[rect.y * to.w + rect.x], to.w * 4, to.format, first, to.pitch),
                 "converting to the display's format");
    }

    DriverLock closing_;
    SdlVideo video_;
    X11ErrorGuard errors_;
    OwnedWindow owned_;
    SDL_Window* window_;
    bool borrowed_;
    SdlInput events_;
    bool madeSurface_ = false, showFailed_ = false;
    /// The window's surface, if its format is none of ours. Pixels are then drawn in `staging_`.
    SDL_Surface* foreignSurface_ = nullptr;
    std::vector<std::uint32_t> staging_;
    std::vector<SDL_Rect> rects_;
};

}  // namespace

std::unique_ptr<Window> OpenWindow(const WindowDesc& desc) {
    const auto lock = LockDrivers();
    return std::make_unique<SdlPlatformWindow>(desc);
}

}  // namespace tessera::platform
