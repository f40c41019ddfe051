// Sprites as triangles, for whatever does not draw them as primitives.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <span>

#include "frame/frame.hpp"

namespace tessera::frame {

/// What the stock sprite vertex shader reads.
struct SpriteVertex {
    Vector3 position;
    Color color;
    Vector2 uv;
    /// The least and greatest coordinates to sample at: the centres of the source's outermost texels.
    Vector4 uvBounds;
};

inline constexpr std::array<VertexAttribute, 4> kSpriteAttributes{{
    {0, 0, offsetof(SpriteVertex, position), VertexElementFormat::Vector3},
    {1, 0, offsetof(SpriteVertex, color), VertexElementFormat::Color},
    {2, 0, offsetof(SpriteVertex, uv), VertexElementFormat::Vector2},
    {3, 0, offsetof(SpriteVertex, uvBounds), VertexElementFormat::Vector4},
}};

inline constexpr std::array<std::uint16_t, 6> kSpriteIndices{0, 1, 2, 3, 2, 1};

/// A sprite after its transform.
struct PlacedSprite {
    /// In pixels from the viewport's top left.
    std::array<Vector2, 4> corners;
    Vector2 sourceFrom, sourceTo;
    float depth;

    /// In texels.
    Vector2 SourceAt(int corner) const {
        return {(corner & 1 ? sourceTo : sourceFrom).x, (corner & 2 ? sourceTo : sourceFrom).y};
    }
    bool IsFinite() const {
        const Vector2 sum = corners[0] + corners[1] + corners[2] + corners[3];
        return std::isfinite(sum.x + sum.y + depth);
    }
};

inline PlacedSprite Place(const SpriteQuad& quad, const SpriteTransform& transform) {
    const Vector2 right = quad.origin + quad.xAxis;
    return {{transform.Apply(quad.origin), transform.Apply(right), transform.Apply(quad.origin + quad.yAxis),
             transform.Apply(right + quad.yAxis)},
            quad.sourceFrom,
            quad.sourceTo,
            quad.depth * transform.depthScale + transform.depthOffset};
}

/// For point filtering with no shader to clamp. A pixel's centre on the sprite's very edge samples the edge of the
/// source, where rounding can pick the texel outside. This covers the same pixels, and keeps their samples clear of it.
void KeepPointSamplesInside(PlacedSprite& sprite);

/// Writes four vertices for each quad, in clip space: the stock sprite vertex shader passes positions through. All the
/// quads have one texture, of `textureSize` texels. A quad that is not finite becomes one with no area.
void LowerSprites(std::span<const SpriteQuad> quads, const SpriteTransform& transform, const Viewport& viewport,
                  Vector2 textureSize, SpriteVertex* vertices);

/// How many quads, from the first on, have the first one's texture.
std::size_t SameTextureRun(std::span<const SpriteQuad> quads);

}  // namespace tessera::frame
