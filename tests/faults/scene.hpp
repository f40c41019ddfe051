// A small frame that makes, uses and drops every kind of resource.
#pragma once

#include <array>
#include <cstdint>

#include "tessera/tessera.hpp"

namespace tessera::test {

/// It sets all the state that it relies on, so the picture depends only on `number` and on the back buffer's size.
inline void DrawScene(GraphicsDevice& device, int number = 0) {
    const int side = 4 + number % 5;
    Texture2D texture(device, {.width = side, .height = side, .mipmaps = true});
    texture.SetData(std::vector(side * side, Color::Yellow));
    texture.GenerateMips();
    const RenderTarget2D target(
        device, {.width = 20 * side, .height = 8, .depth = DepthFormat::Depth24, .samples = number % 2 ? 1 : 4});
    std::array<VertexPositionColor, 3> corners{
        {{{0, 1, 0}, Color::Red}, {{1, -1, 0}, Color::Green}, {{-1, -1, 0}, Color::Blue}}};
    VertexBuffer vertices(device, corners);
    BasicEffect effect(device);
    effect.vertexColorEnabled = true;
    OcclusionQuery query(device);

    device.SetRenderTarget(target);
    device.Clear(Color::CornflowerBlue);
    device.SetDepthStencilState(DepthStencilState::Default);
    effect.Apply();
    device.SetVertexBuffer(vertices);
    device.SetIndexBuffer(IndexBuffer(device, std::array<std::uint16_t, 3>{0, 1, 2}));
    query.Begin();
    device.DrawIndexedPrimitives(PrimitiveType::TriangleList, 0, 0, 1);
    query.End();
    corners[0].position.x = 1;
    vertices.SetData(corners);
    device.DrawPrimitives(PrimitiveType::TriangleList, 0, 1);

    device.SetRenderTarget(nullptr);
    device.Clear(Color::Black);
    SpriteBatch batch(device);
    batch.Begin({.sort = SpriteSortMode::Texture});
    batch.Draw(target, {.position = {1, 1}});
    batch.Draw(texture, {.position = {10, 2}, .size = Vector2(70, 5), .rotation = 0.1F});
    batch.End();
    device.Present();
}

}  // namespace tessera::test
