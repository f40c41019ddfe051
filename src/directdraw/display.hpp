// What a DirectDraw object shares with the surfaces and palettes that it made, which may outlive it.
#pragma once

#include <memory>
#include <vector>

#include "directdraw/screen.hpp"

namespace tessera::directdraw {

class Surface;

struct Display {
    /// Until the program names a window.
    static constexpr Size kDesktop{1024, 768};

    /// Null once it is released.
    IDirectDraw* owner = nullptr;
    std::shared_ptr<Screen> screen = std::make_shared<Screen>(kDesktop);
    Blitter blitter{simd::ChooseLevel()};
    Surface* primary = nullptr;
    /// The one of its flip chain that now holds the memory that was in front at first.
    Surface* gdiSurface = nullptr;
    std::vector<Surface*> surfaces;

    bool IsExclusive() const { return screen->IsExclusive(this); }
};

/// A new DirectDraw object, with one reference.
IDirectDraw* MakeDirectDraw();

}  // namespace tessera::directdraw
