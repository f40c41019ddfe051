#include "frame/sprite_lowering.hpp"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>

namespace tessera::frame {

void LowerSprites(std::span<const SpriteQuad> quads, const SpriteTransform& transform, const Viewport& viewport,
                  Vector2 textureSize, SpriteVertex* vertices) {
    const Vector2 toClip{2 / float(viewport.width), -2 / float(viewport.height)}, perTexel = 1.0f / textureSize;
    for (const SpriteQuad& quad : quads) {
        const Vector2 right = quad.origin + quad.xAxis;
        const std::array corners{quad.origin, right, quad.origin + quad.yAxis, right + quad.yAxis};
        const Vector2 from = quad.sourceFrom * perTexel, to = quad.sourceTo * perTexel;
        const Vector2 middle = 0.5f * (from + to);
        const Vector4 bounds{glm::min(glm::min(from, to) + 0.5f * perTexel, middle),
                             glm::max(glm::max(from, to) - 0.5f * perTexel, middle)};
        const float depth = quad.depth * transform.depthScale + transform.depthOffset;
        float sum = depth;
        for (int k = 0; k < 4; ++k) {
            const Vector2 position = transform.Apply(corners[k]) * toClip + Vector2{-1, 1};
            vertices[k] = {{position, depth}, quad.color, {k & 1 ? to.x : from.x, k & 2 ? to.y : from.y}, bounds};
            sum += position.x + position.y;
        }
        if (!std::isfinite(sum)) std::fill_n(vertices, 4, SpriteVertex{});
        vertices += 4;
    }
}

std::size_t SameTextureRun(std::span<const SpriteQuad> quads) {
    const auto differs = [&](const SpriteQuad& quad) { return quad.texture != quads.front().texture; };
    return std::size_t(std::ranges::find_if(quads, differs) - quads.begin());
}

}  // namespace tessera::frame
