// Sprites as SDL's triangles. SDL has no viewport depth, culling or shaders, so those are applied here.
#pragma once

#include <span>
#include <vector>

#include "frame/frame.hpp"
#include "platform/sdl.hpp"

namespace tessera::sdl {

struct Triangles {
    std::vector<SDL_Vertex> vertices;
    std::vector<int> indices;

    /// Replaces them with those of the sprites that can be seen, in the target's pixels. All have one texture.
    void Build(std::span<const frame::SpriteQuad> quads, const frame::SpriteTransform& transform,
               const frame::RenderState& state, Vector2 textureSize, bool pointFiltered);
};

}  // namespace tessera::sdl
