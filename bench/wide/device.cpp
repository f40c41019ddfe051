// Frames whose cost lies in targets, copies, uploads and queries.
#include <algorithm>
#include <random>

#include "stage.hpp"

namespace wide {
namespace {

using namespace tessera;

constexpr DepthFormat kDepth = DepthFormat::Depth24Stencil8;

BasicEffect LitEffect(GraphicsDevice& device) {
    BasicEffect effect(device);
    effect.texture = MakePattern(device, 512, 1);
    effect.EnableDefaultLighting();
    return effect;
}

void DrawStage(GraphicsDevice& device, const Stage& stage, Effect& effect, int frame) {
    device.SetDepthStencilState(DepthStencilState::Default);
    device.SetSamplerState(0, SamplerState::LinearWrap);
    device.Clear(Color::CornflowerBlue);
    stage.Draw(frame, effect);
}

void Show(SpriteBatch& batch, const Texture2D& texture, const Rect& area) {
    batch.Begin({.blend = BlendState::Opaque});
    batch.Draw(texture, area, Color::White);
    batch.End();
}

/// The stage goes into a target, which is then shown at half its size.
Prepare Through(RenderTargetOptions options) {
    return [=](GraphicsDevice& device) -> DrawFrame {
        return [&device, target = RenderTarget2D(device, options), stage = Stage(device), effect = LitEffect(device),
                batch = SpriteBatch(device)](int frame) mutable {
            device.SetRenderTarget(target);
            DrawStage(device, stage, effect, frame);
            device.SetRenderTarget(nullptr);
            device.Clear(Color::Black);
            Show(batch, target, {0, 0, target.Width() / 2, target.Height() / 2});
        };
    };
}

DrawFrame CubeTarget(GraphicsDevice& device) {
    EnvironmentMapEffect mirror(device);
    mirror.texture = MakePattern(device, 512, 2);
    mirror.EnableDefaultLighting();
    return [&device, mirror, cube = RenderTargetCube(device, {256, kDepth}), stage = Stage(device),
            effect = LitEffect(device)](int frame) mutable {
        for (int face = 0; face < 6; ++face) {
            device.SetRenderTarget(cube, CubeMapFace(face));
            DrawStage(device, stage, effect, frame + 40 * face);
        }
        device.SetRenderTarget(nullptr);
        mirror.environmentMap = cube;
        DrawStage(device, stage, mirror, frame);
    };
}

/// Panes that each show what lies behind them, enlarged.
DrawFrame Copies(GraphicsDevice& device) {
    return [&device, ground = MakePattern(device, 512, 1), pane = Texture2D(device, {128, 128}),
            batch = SpriteBatch(device)](int frame) mutable {
        Show(batch, ground, device.GetViewport().Bounds());
        for (int index = 0; index < 32; ++index) {
            const int x = index % 8 * 220 + frame % 64, y = index / 8 * 240;
            device.CopyToTexture(pane, Rect{x, y, pane.Width(), pane.Height()});
            Show(batch, pane, {x, y, 2 * pane.Width(), 2 * pane.Height()});
        }
    };
}

/// As a video player does.
DrawFrame Uploads(GraphicsDevice& device) {
    const Rect screen = device.GetViewport().Bounds();
    std::vector<std::uint32_t> texels(std::size_t(screen.width) * screen.height);
    std::ranges::generate(texels, std::mt19937());
    return [=, texture = Texture2D(device, {screen.width, screen.height}), batch = SpriteBatch(device)](int) mutable {
        texture.SetData(texels);
        Show(batch, texture, screen);
    };
}

/// One small buffer is refilled for each of many draws.
DrawFrame DynamicBuffer(GraphicsDevice& device) {
    constexpr int kDraws = 500, kVertices = 60;
    std::mt19937 random;
    const auto spread = [&](float width) { return (float(random() % 1000) / 1000 - 0.5F) * width; };
    std::vector<VertexPositionColor> vertices;
    for (int triangle = 0; triangle < kDraws * kVertices / 3; ++triangle) {
        const Vector3 at{spread(2), spread(2), 0};
        const Color color{std::uint8_t(random()), std::uint8_t(random()), 200};
        for (const Vector3 corner : {Vector3(0), Vector3(0, 0.04F, 0), Vector3(0.02F, 0, 0)})
            vertices.push_back({at + corner, color});
    }
    VertexBuffer buffer(device, {DeclarationOf<VertexPositionColor>(), kVertices, BufferUsage::WriteOnly, true});
    device.SetVertexBuffer(buffer);
    BasicEffect effect(device);
    effect.vertexColorEnabled = true;
    effect.Apply();
    return [=, &device](int) mutable {
        device.Clear(Color::Black);
        for (int draw = 0; draw < kDraws; ++draw) {
            buffer.SetData(std::span(vertices).subspan(draw * kVertices, kVertices), 0, SetDataOptions::Discard);
            device.DrawPrimitives(PrimitiveType::TriangleList, 0, kVertices / 3);
        }
    };
}

DrawFrame Occlusion(GraphicsDevice& device) {
    return [&device, query = OcclusionQuery(device), stage = Stage(device),
            effect = LitEffect(device)](int frame) mutable {
        query.Begin();
        DrawStage(device, stage, effect, frame);
        query.End();
        if (query.PixelCount() == 0) throw Error("the stage was not drawn");
    };
}

DrawFrame SplitScreen(GraphicsDevice& device) {
    return
        [&device, stage = Stage(device), effect = LitEffect(device), screen = device.GetViewport()](int frame) mutable {
            const int width = screen.width / 2, height = screen.height / 2;
            device.Clear(Color::CornflowerBlue);
            device.SetRasterizerState({.scissorTestEnable = true});
            for (int player = 0; player < 4; ++player) {
                const int x = player % 2 * width, y = player / 2 * height;
                device.SetViewport({x, y, width, height});
                device.SetScissorRect({x + 8, y + 8, width - 16, height - 16});
                stage.Draw(frame + 60 * player, effect);
            }
        };
}

DrawFrame ReadBack(GraphicsDevice& device) {
    return [&device](int frame) {
        device.Clear(Color{std::uint8_t(frame), 0, 0});
        if (device.ReadBackBuffer().At(0, 0).r != std::uint8_t(frame)) throw Error("the clear was not read back");
    };
}

const Registration kDevice{
    {.name = "device-read-back", .prepare = ReadBack},
    {.name = "device-read-back-thumbnail", .prepare = ReadBack, .width = 128, .height = 128},
    {"device-target-mips", kFeatureTarget, Through({.width = 1024, .height = 1024, .depth = kDepth, .mipmaps = true})},
    {"device-target-resolve", kFeatureTarget, Through({.width = 1280, .height = 720, .depth = kDepth, .samples = 4})},
    {.name = "device-cube-target", .prepare = CubeTarget, .depth = kDepth},
    {.name = "device-copies", .prepare = Copies},
    {.name = "device-uploads", .prepare = Uploads},
    {.name = "device-dynamic-buffer", .prepare = DynamicBuffer},
    {.name = "device-occlusion", .prepare = Occlusion, .depth = kDepth},
    {.name = "device-split-screen", .prepare = SplitScreen, .depth = kDepth},
};

}  // namespace
}  // namespace wide
