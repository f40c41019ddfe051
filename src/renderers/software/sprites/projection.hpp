// Sprites under a perspective transform, which reach a renderer as two triangles each.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "renderers/software/bindings.hpp"
#include "renderers/software/sprites/scene.hpp"

namespace tessera::software::sprites {

/// Its corners are in the order of frame::SpriteQuad's.
struct ProjectedQuad {
    /// In clip space.
    std::array<Vector4, 4> positions;
    Vector2 uvFrom, uvTo;
    /// As in frame::SpriteVertex.
    Vector4 uvBounds;
    std::uint32_t tint;
};

/// The triangles of one draw of the stock sprite program, read in pairs.
class ProjectedQuads {
public:
    /// None unless the draw is a plain list of triangles, with vertices such as SpriteBatch makes.
    static std::optional<ProjectedQuads> Of(const FrameContext& context, const frame::MeshGeometry& mesh);

    std::uint32_t Count() const { return count_; }
    /// Whether every pair is a parallelogram of one tint with a rectangle of texels, and none needs clipping.
    bool AreSprites() const;
    /// Only for pairs that are sprites.
    ProjectedQuad operator[](std::size_t index) const;

private:
    /// The stock vertex shader's inputs, by location.
    enum Input { kPosition, kTint, kUv, kUvBounds, kInputCount };

    template <class T>
    T Read(Input input, std::size_t vertex) const;
    bool IsSprite(std::size_t index) const;

    /// Of the first vertex. The bounds are null if the shader does not read them.
    std::array<const std::byte*, kInputCount> inputs_{};
    std::size_t stride_ = 0;
    std::uint32_t count_ = 0;
};

/// Places sprites `first` up to `end` of a projected run, and returns the end of what it wrote.
Placed* PlaceProjected(const Scene& scene, const Run& run, std::size_t first, std::size_t end, Chunk& chunk,
                       Placed* next);

}  // namespace tessera::software::sprites
