// The exact shape of a primitive of any size, in 64 bits.
#pragma once

#include <array>
#include <cstdint>

#include "renderers/software/mesh/chunk.hpp"

namespace tessera::software {

/// A point, in subpixels, is inside if `a * x + b * y + c >= 0`. The fill rule is already in `c`.
struct Edge {
    std::int32_t a = 0, b = 0;
    std::int64_t c = 0;

    std::int64_t AtPixel(int x, int y) const { return (std::int64_t{a} * x + std::int64_t{b} * y) * kSubpixels + c; }
};

/// Covers the samples that are inside all three edges and in a pixel of `pixels`.
struct Outline {
    std::array<Edge, 3> edges;
    Bounds pixels;
    /// How the weights of the second and third corners change from pixel to pixel.
    Vector2 secondWeight, thirdWeight;

    bool Touches(const Bounds& area, int sampleReach) const;
};

/// How far a sample can be from its pixel's centre, in subpixels.
constexpr int SampleReach(int samples) { return samples > 1 ? 7 * kSubpixels / 16 : 0; }

/// Twice the area, positive if clockwise.
std::int64_t SignedArea(const float* first, const float* second, const float* third);

/// The top-left rule, for a clockwise triangle with an area.
Outline OutlineTriangle(const float* first, const float* second, const float* third, int sampleReach);
/// Direct3D's diamond-exit rule.
Outline OutlineLine(const float* from, const float* to);

}  // namespace tessera::software
