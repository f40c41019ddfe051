#include "frame/sprite_lowering.hpp"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace tessera::frame {
namespace {

/// GPUs place vertices, and samples within a texel, in steps of this size.
constexpr float kStep = 1.0f / 256;

/// Moves two edges to the borders of the pixels between them. A sample between two texels takes the higher one.
void AlignAxis(float& start, float& end, float& from, float& to) {
    if (start > end) return AlignAxis(end, start, to, from);
    const auto firstPixelFrom = [](float edge) { return std::ceil(std::nearbyint(edge / kStep) * kStep - 0.5f); };
    const float first = firstPixelFrom(start), last = firstPixelFrom(end);
    const float least = std::min(from, to) + kStep, greatest = std::max(from, to) - kStep;
    if (first < last && least <= greatest) {
        const float slope = (to - from) / (end - start);
        const auto sampleAt = [&](float x) { return std::clamp(from + (x - start) * slope + kStep, least, greatest); };
        const float firstSample = sampleAt(first + 0.5f), lastSample = sampleAt(last - 0.5f);
        const float halfPixel = 0.5f * (last - first > 1 ? (lastSample - firstSample) / (last - first - 1) : slope);
        from = firstSample - halfPixel, to = lastSample + halfPixel;
    }
    start = first, end = last;
}

}  // namespace

void KeepPointSamplesInside(PlacedSprite& sprite) {
    auto& [topLeft, topRight, bottomLeft, bottomRight] = sprite.corners;
    if (topLeft.y == topRight.y && topLeft.x == bottomLeft.x) {
        AlignAxis(topLeft.x, bottomRight.x, sprite.sourceFrom.x, sprite.sourceTo.x);
        AlignAxis(topLeft.y, bottomRight.y, sprite.sourceFrom.y, sprite.sourceTo.y);
        topRight = {bottomRight.x, topLeft.y}, bottomLeft = {topLeft.x, bottomRight.y};
        return;
    }
    // Snapping moves an edge by less than a step, and so a sample by less than this.
    const Vector2 source = sprite.sourceTo - sprite.sourceFrom;
    const Vector2 pixels{glm::distance(topLeft, topRight), glm::distance(topLeft, bottomLeft)};
    const Vector2 inset = kStep * (glm::sign(source) + source / glm::max(pixels, 1.0f));
    sprite.sourceFrom += inset, sprite.sourceTo -= inset;
}

void LowerSprites(std::span<const SpriteQuad> quads, const SpriteTransform& transform, const Viewport& viewport,
                  Vector2 textureSize, SpriteVertex* vertices) {
    const Vector2 toClip{2 / float(viewport.width), -2 / float(viewport.height)}, perTexel = 1.0f / textureSize;
    for (const SpriteQuad& quad : quads) {
        const PlacedSprite sprite = Place(quad, transform);
        const Vector2 from = quad.sourceFrom * perTexel, to = quad.sourceTo * perTexel;
        const Vector2 middle = 0.5f * (from + to);
        const Vector4 bounds{glm::min(glm::min(from, to) + 0.5f * perTexel, middle),
                             glm::max(glm::max(from, to) - 0.5f * perTexel, middle)};
        for (int k = 0; k < 4; ++k) {
            const Vector2 position = sprite.corners[k] * toClip + Vector2{-1, 1};
            vertices[k] = {
                {position, sprite.depth}, quad.color, {k & 1 ? to.x : from.x, k & 2 ? to.y : from.y}, bounds};
        }
        if (!sprite.IsFinite()) std::fill_n(vertices, 4, SpriteVertex{});
        vertices += 4;
    }
}

std::size_t SameTextureRun(std::span<const SpriteQuad> quads) {
    const auto differs = [&](const SpriteQuad& quad) { return quad.texture != quads.front().texture; };
    return std::size_t(std::ranges::find_if(quads, differs) - quads.begin());
}

}  // namespace tessera::frame
