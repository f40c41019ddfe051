// Where the back buffer lies in the window: the one answer, for presenting and for pointers.
#pragma once

#include "tessera/device_options.hpp"

namespace tessera::platform {

class PresentationTransform {
public:
    /// `pixels` and `points` are the window's size in each unit.
    PresentationTransform(Size backBuffer, PresentationMode mode, Size pixels, Size points);

    /// In the window's pixels. It may overhang, and is empty only if the window is.
    const Rect& Destination() const { return destination_; }
    /// Each back-buffer pixel covers a whole number of the window's.
    bool IsWholeScale() const;

    PointerPosition ToBackBuffer(Vector2 points) const;
    Vector2 ToWindow(Vector2 backBufferPixels) const;

private:
    Size backBuffer_, pixels_, points_;
    Rect destination_;
};

/// The size that `mode` gives a back buffer in a window of `pixels`. No side that it chooses exceeds `largest`.
Size FitBackBuffer(Size backBuffer, PresentationMode mode, Size pixels, int largest);

}  // namespace tessera::platform
