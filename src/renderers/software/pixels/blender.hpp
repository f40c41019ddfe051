// Turns shader output into stored pixels.
#pragma once

#include <cstddef>

#include "shader/cpu_kernel.hpp"
#include "tessera/pixel_buffer.hpp"
#include "tessera/states.hpp"

namespace tessera::software {

/// One blend state, for one target's format and write mask. Cheap to make and to copy.
class Blender {
public:
    Blender(const BlendState& state, int target, SurfaceFormat format, simd::Level level);

    /// If not, Apply only writes, and whatever it covers is hidden.
    bool ReadsDestination() const;
    /// Blends lanes of the four rows at `rgba` into `count` adjacent pixels. It may read and write on to the next
    /// multiple of shader::kLaneGroup pixels.
    void Apply(const shader::Row* rgba, std::byte* pixels, int count) const;
};

/// A colour in one format, ready to fill with.
class Filler {
public:
    Filler(Vector4 color, SurfaceFormat format, simd::Level level);

    /// Writes exactly `area`.
    void Fill(const PixelBuffer& target, const Rect& area) const;
};

}  // namespace tessera::software
