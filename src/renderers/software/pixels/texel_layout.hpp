// Where a texture's texels lie in memory.
//
// Every level of every layer has the same pitch, so a sampler finds a texel of any level from one 32-bit index. The
// smaller levels lie side by side under level 0. A ring of guard texels surrounds each level, so the four texels of a
// bilinear footprint are always at index, index + 1, index + pitch and index + pitch + 1. The right and bottom guards
// of a flat or volume texture repeat the opposite edge; all four of a cube's face repeat the neighbouring faces.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tessera/formats.hpp"

namespace tessera::software {

/// Distances are in texels.
struct TexelLayout {
    /// Between the starts of two neighbouring small levels, beyond the width of the first.
    static constexpr int kLevelGap = 4;

    std::byte* memory = nullptr;
    SurfaceFormat format = SurfaceFormat::Color;
    int texelBytes = 4;
    int width = 1, height = 1, layers = 1, levels = 1;
    std::uint32_t pitch = 0, layerPitch = 0;
    std::uint32_t baseOrigin = 0, mipOrigin = 0;

    /// The index of a level's first texel, in layer 0.
    std::uint32_t Origin(int level) const {
        return level == 0 ? baseOrigin : mipOrigin + kLevelGap * level - (2 * width >> level);
    }
    std::ptrdiff_t Stride() const { return std::ptrdiff_t(pitch) * texelBytes; }
};

}  // namespace tessera::software
