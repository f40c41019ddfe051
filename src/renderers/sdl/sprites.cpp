#include "renderers/sdl/sprites.hpp"

#include "frame/sprite_lowering.hpp"

namespace tessera::sdl {

void Triangles::Build(std::span<const frame::SpriteQuad> quads, const frame::SpriteTransform& transform,
                      const frame::RenderState& state, Vector2 textureSize, bool pointFiltered) {
    vertices.clear();
    indices.clear();
    const Vector2 origin(state.viewport.x, state.viewport.y);
    const CullMode cull = state.rasterizer.cullMode;
    for (const frame::SpriteQuad& quad : quads) {
        frame::PlacedSprite sprite = frame::Place(quad, transform);
        const Vector2 x = sprite.corners[1] - sprite.corners[0], y = sprite.corners[2] - sprite.corners[0];
        const bool clockwise = x.x * y.y > x.y * y.x;
        const bool culled = cull == (clockwise ? CullMode::CullClockwiseFace : CullMode::CullCounterClockwiseFace);
        if (!sprite.IsFinite() || culled || sprite.depth < 0 || sprite.depth > 1) continue;
        if (pointFiltered) frame::KeepPointSamplesInside(sprite);

        for (const int corner : frame::kSpriteIndices) indices.push_back(int(vertices.size()) + corner);
        const Vector4 color = quad.color.ToVector();
        for (int k = 0; k < 4; ++k) {
            const Vector2 position = sprite.corners[k] + origin, uv = sprite.SourceAt(k) / textureSize;
            vertices.push_back({{position.x, position.y}, {color.x, color.y, color.z, color.w}, {uv.x, uv.y}});
        }
    }
}

}  // namespace tessera::sdl
