// The geometry of a sprite that may be turned or sheared.
#pragma once

#include <array>
#include <cmath>

#include "renderers/software/sprites/scene.hpp"
#include "renderers/software/sprites/silhouette.hpp"

namespace tessera::software::sprites {

/// Whole subpixels from the centre of the anchor, in the order of frame::SpriteQuad.
struct Corners {
    std::array<double, 4> x, y;

    /// Positive if they run clockwise.
    double Area() const { return (x[1] - x[0]) * (y[2] - y[0]) - (y[1] - y[0]) * (x[2] - x[0]); }
    bool IsUpright() const { return y[0] == y[1] && x[0] == x[2] && x[1] == x[3] && y[2] == y[3]; }
    /// As nearly as snapping allows.
    bool IsParallelogram() const {
        return std::abs(x[0] + x[3] - x[1] - x[2]) <= 2 && std::abs(y[0] + y[3] - y[1] - y[2]) <= 2;
    }
};

/// Sets the mapping's coordinates and facing, from the first three corners.
inline void MapCorners(const Corners& at, const frame::SpriteQuad& quad, const PixelBuffer& texels, Mapping& mapping) {
    const double area = at.Area(), perWidth = 1.0 / texels.width, perHeight = 1.0 / texels.height;
    const double u = (double(quad.sourceTo.x) - quad.sourceFrom.x) / area * perWidth;
    const double v = (double(quad.sourceTo.y) - quad.sourceFrom.y) / area * perHeight;
    const double acrossX = at.x[1] - at.x[0], acrossY = at.y[1] - at.y[0];
    const double downX = at.x[2] - at.x[0], downY = at.y[2] - at.y[0];
    mapping.origin = {quad.sourceFrom.x * perWidth + u * (downX * at.y[0] - downY * at.x[0]),
                      quad.sourceFrom.y * perHeight + v * (acrossY * at.x[0] - acrossX * at.y[0])};
    mapping.perX = {u * downY * kSubpixels, -v * acrossY * kSubpixels};
    mapping.perY = {-u * downX * kSubpixels, v * acrossX * kSubpixels};
    mapping.clockwise = area > 0;
}

/// `silhouette` may be null. A `soft` sprite is covered by sample, but its texels are still read at pixel centres.
void TraceOutline(const Corners& at, const Mapping& mapping, const Material& material, const Silhouette* silhouette,
                  Area box, bool soft, Outline& outline);

}  // namespace tessera::software::sprites
