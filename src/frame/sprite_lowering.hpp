// Sprites as triangles, for whatever does not draw them as primitives.
#pragma once

#include <array>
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

/// Writes four vertices for each quad, in clip space: the stock sprite vertex shader passes positions through. All the
/// quads have one texture, of `textureSize` texels. A quad that is not finite becomes one with no area.
void LowerSprites(std::span<const SpriteQuad> quads, const SpriteTransform& transform, const Viewport& viewport,
                  Vector2 textureSize, SpriteVertex* vertices);

/// How many quads, from the first on, have the first one's texture.
std::size_t SameTextureRun(std::span<const SpriteQuad> quads);

}  // namespace tessera::frame
