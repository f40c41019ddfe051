// Shows pixels from the CPU's memory in a window.
#pragma once

#include <memory>

#include "frame/renderer.hpp"
#include "tessera/pixel_buffer.hpp"

namespace tessera::platform {

/// Finds what differs from the last picture, and scales, converts and sends only that.
class PixelPresenter {
public:
    explicit PixelPresenter(Window& window);
    ~PixelPresenter();

    /// For Renderer::ConfigureSurface. The swap interval is kept by the clock.
    frame::SurfaceDesc Configure(const frame::SurfaceDesc& surface);
    /// For Renderer::Present. `source` is Color, ColorSrgb or ColorBgra: all that a window's back buffer can be.
    void Present(const PixelBuffer& source, const frame::Presentation& presentation);

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace tessera::platform
