#include "renderers/software/sprites/outline.hpp"

namespace tessera::software::sprites {
namespace {

/// A trimming line that is flatter than this, in texels per pixel along a row, is given this slope. Over the widest box
/// that is trimmed, that moves it by less than half of kTrimSlack.
constexpr float kLeastGradient = 1e-4f;
constexpr int kWidestTrimmed = 512;

void TraceEdges(const Corners& at, bool clockwise, Outline& outline) {
    constexpr int kAround[] = {0, 1, 3, 2, 0};
    int leftEnd = 0, rightBegin = 4;
#pragma GCC unroll 4
    for (int side = 0; side < 4; ++side) {
        const double x = at.x[kAround[side]], y = at.y[kAround[side]];
        const double alongX = at.x[kAround[side + 1]] - x, alongY = at.y[kAround[side + 1]] - y;
        if (alongY == 0) continue;
        // A crossing is a whole multiple of 1 / alongY subpixels. Taking off half of that makes floor + 1 its exact
        // ceiling in spite of rounding, so that sprites which share the edge agree with each other and with triangles.
        const double perHeight = 1 / alongY, crossing = x * alongY - y * alongX - std::copysign(0.5, alongY);
        const int isRight = (alongY > 0) == clockwise;
        rightBegin -= isRight;
        outline.edges[leftEnd + isRight * (rightBegin - leftEnd)] = {crossing * perHeight / kSubpixels + 1,
                                                                     alongX * perHeight};
        leftEnd += 1 - isRight;
    }
    outline.leftEnd = leftEnd;
    outline.rightBegin = rightBegin;
}

void TraceTrim(const Mapping& mapping, const Material& material, const Silhouette& shape, Outline& outline) {
    // The silhouette's four measures: column, row, their sum and their difference.
    const auto measures = [](Vector2 texel) { return Vector4{texel.x, texel.y, texel.x + texel.y, texel.x - texel.y}; };
    const Vector2 size(material.texels.width, material.texels.height), corner(shape.surveyed.left, shape.surveyed.top);
    const Vector4 origin = measures(mapping.origin * size - corner - (mapping.linear ? 0.5f : 0));
    const Vector4 perX = measures(mapping.perX * size), perY = measures(mapping.perY * size);
    // Clamping brings in positions from half a texel outside what was surveyed.
    const float slack = kTrimSlack + (mapping.linear && material.clampsToSource ? 0.5f : 0);
    const Vector4 margin{slack, slack, 2 * slack, 2 * slack};
    const Vector4 low = Vector4(shape.visible.left - corner.x, shape.visible.top - corner.y, shape.leastSum,
                                shape.leastDifference - 1) -
                        margin;
    const Vector4 high = Vector4(shape.visible.right - corner.x, shape.visible.bottom - corner.y, shape.mostSum + 2,
                                 shape.mostDifference + 1) +
                         margin;
    for (int i = 0; i < 4; ++i) {
        const float pixels = 1 / std::copysign(std::max(std::abs(perX[i]), kLeastGradient), perX[i]);
        const float from = (low[i] - origin[i]) * pixels + 1, to = (high[i] - origin[i]) * pixels + 1;
        outline.trimLeft[i] = std::min(from, to);
        outline.trimRight[i] = std::max(from, to);
        outline.trimSlope[i] = -perY[i] * pixels;
    }
}

}  // namespace

void TraceOutline(const Corners& at, const Mapping& mapping, const Material& material, const Silhouette* silhouette,
                  Area box, bool soft, Outline& outline) {
    outline.trimmed = silhouette && !silhouette->opaque && box.Width() <= kWidestTrimmed;
    if (outline.trimmed) {
        const Area &visible = silhouette->visible, &surveyed = silhouette->surveyed;
        const int gap = std::min({visible.left - surveyed.left, visible.top - surveyed.top,
                                  surveyed.right - visible.right, surveyed.bottom - visible.bottom});
        // Without a clear rim, a centre outside a soft sprite may be clamped to a visible texel.
        if (soft && gap <= 0) outline.trimmed = false;
        else TraceTrim(mapping, material, *silhouette, outline);
        // With one, the sprite's own sides cut no centre off.
        if (gap > 0 && !soft) {
            outline.leftEnd = 0;
            outline.rightBegin = 4;
            return;
        }
    }
    TraceEdges(at, mapping.clockwise, outline);
}

}  // namespace tessera::software::sprites
