// A square to test effects on, with every input that a stock effect can read.
#pragma once

#include <array>

#include "tessera/effect.hpp"
#include "tessera/graphics_device.hpp"

namespace tessera::test {

struct RichVertex {
    Vector3 position{0}, normal{0, 0, 1};
    Color color = Color::White;
    Vector2 uv{0}, uv1{0};
    Vector4 weights{1, 0, 0, 0}, tangent{1, 0, 0, 1};
    std::array<std::uint8_t, 4> bones{};

    static VertexDeclaration Declaration() {
        using Format = VertexElementFormat;
        using Usage = VertexElementUsage;
        return {{offsetof(RichVertex, position), Format::Vector3, Usage::Position},
                {offsetof(RichVertex, normal), Format::Vector3, Usage::Normal},
                {offsetof(RichVertex, color), Format::Color, Usage::Color},
                {offsetof(RichVertex, uv), Format::Vector2, Usage::TextureCoordinate},
                {offsetof(RichVertex, uv1), Format::Vector2, Usage::TextureCoordinate, 1},
                {offsetof(RichVertex, weights), Format::Vector4, Usage::BlendWeight},
                {offsetof(RichVertex, tangent), Format::Vector4, Usage::Tangent},
                {offsetof(RichVertex, bones), Format::Byte4, Usage::BlendIndices}};
    }
};

/// A clockwise strip from -1 to 1 in x and y. Its uv grows to the right and down, and its uv1 the other way.
inline std::array<RichVertex, 4> RichQuad(const RichVertex& like = {}) {
    std::array<RichVertex, 4> corners{like, like, like, like};
    for (int i = 0; i < 4; ++i) {
        corners[i].uv = Vector2(i & 1, i >> 1);
        corners[i].uv1 = 1.0f - corners[i].uv;
        corners[i].position += Vector3(2 * (i & 1) - 1, 1 - 2 * (i >> 1), 0);
    }
    return corners;
}

/// Clears to black, applies the effect, draws, and reads back.
inline Image Shaded(Effect& effect, const std::array<RichVertex, 4>& quad = RichQuad()) {
    GraphicsDevice& device = effect.GetDevice();
    device.Clear(Color::Black);
    effect.Apply();
    device.DrawUserPrimitives(PrimitiveType::TriangleStrip, quad);
    return device.ReadBackBuffer();
}

}  // namespace tessera::test
