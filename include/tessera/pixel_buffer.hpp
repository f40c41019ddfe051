// Pixels in memory that someone else owns.
#pragma once

#include <cstddef>

#include "tessera/formats.hpp"

namespace tessera {

/// A view, top row first.
struct PixelBuffer {
    std::byte* pixels = nullptr;
    int width = 0, height = 0;
    /// Bytes from one row to the next.
    std::ptrdiff_t stride = 0;
    SurfaceFormat format = SurfaceFormat::Color;

    std::byte* Row(int y) const { return pixels + y * stride; }
};

}  // namespace tessera
