// An SDL_Renderer, on the device's window or on a hidden one.
#pragma once

#include "frame/renderer.hpp"
#include "platform/driver_lock.hpp"
#include "platform/sdl_video.hpp"
#include "renderers/gpu/context_claim.hpp"

namespace tessera::sdl {

/// It is made and used under platform::LockDrivers, since the window's events change an SDL_Renderer too.
class Canvas {
public:
    explicit Canvas(const frame::RendererOptions& options);
    Canvas(const Canvas&) = delete;
    Canvas& operator=(const Canvas&) = delete;
    ~Canvas();

    operator SDL_Renderer*() const { return renderer_; }
    void HoldContext(bool hold);
    frame::RendererInfo Describe() const;
    /// The canvas frees it in the end, if nobody has.
    SDL_Texture* CreateTarget(const frame::TextureDesc& desc) const;

private:
    void OpenHiddenWindow();
    void CreateRenderer();
    void Close() noexcept;

    platform::DriverLock closing_;
    gpu::ContextClaim claim_;
    std::optional<platform::SdlVideo> video_;
    bool ownsWindow_ = false;
    SDL_Window* window_ = nullptr;
    SDL_Renderer* renderer_ = nullptr;
    /// Null unless SDL draws with OpenGL.
    SDL_GLContext context_ = nullptr;
};

/// For the blend states that Describe() allows.
SDL_BlendMode BlendModeOf(const BlendState& blend);
/// SDL_PIXELFORMAT_UNKNOWN if SDL does not have it.
SDL_PixelFormat PixelFormatOf(SurfaceFormat format);

}  // namespace tessera::sdl
