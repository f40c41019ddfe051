// The ways in which games really submit 3D, tidy or not.
#include <cmath>
#include <random>

#include "stage.hpp"

namespace wide {
namespace {

using namespace tessera;
using Vertices = std::vector<VertexPositionColorTexture>;

class Dice {
public:
    float Between(float low, float high) { return low + (high - low) * float(random_() % 4096) / 4096; }
    Vector3 Within(Vector3 reach) { return Vector3{Between(-1, 1), Between(-1, 1), Between(-1, 1)} * reach; }

private:
    std::mt19937 random_;
};

void AddQuad(Vertices& vertices, Vector3 centre, Vector3 right, Vector3 down, Color color = Color::White) {
    for (const Vector2 uv : {Vector2(0, 0), Vector2(1, 0), Vector2(0, 1), Vector2(1, 0), Vector2(1, 1), Vector2(0, 1)})
        vertices.push_back({centre + (2 * uv.x - 1) * right + (2 * uv.y - 1) * down, color, uv});
}

/// Looks along -z from the origin.
BasicEffect Camera(GraphicsDevice& device, const Texture2D& texture) {
    BasicEffect effect(device);
    effect.projection = CreatePerspectiveFieldOfView(1, 16.0f / 9, 0.5f, 400);
    effect.texture = texture;
    return effect;
}

using BeforeDraw = std::function<void(BasicEffect& effect, int index)>;

/// Small balls, each a draw.
Prepare Props(int count, Vector3 reach, BeforeDraw (*make)(GraphicsDevice&)) {
    return [=](GraphicsDevice& device) -> DrawFrame {
        BasicEffect effect = Camera(device, MakePattern(device, 64, 1));
        effect.EnableDefaultLighting();
        return [=, &device, ball = MakeBall(device, 5), before = make(device)](int frame) mutable {
            device.Clear(Color::CornflowerBlue);
            Dice dice;
            for (int index = 0; index < count; ++index) {
                before(effect, index);
                effect.world = CreateTranslation(dice.Within(reach) - Vector3{0.01f * float(frame), 0, 70});
                effect.Apply();
                ball.Draw(device);
            }
        };
    };
}

constexpr Vector3 kInView{60, 34, 10};

BeforeDraw Unchanged(GraphicsDevice&) {
    return [](BasicEffect&, int) {};
}

BeforeDraw Materials(GraphicsDevice& device) {
    constexpr int kTextures = 32;
    std::vector<Texture2D> textures;
    textures.reserve(kTextures);
    for (int seed = 0; seed < kTextures; ++seed) textures.push_back(MakePattern(device, 64, seed));
    return [&device, textures](BasicEffect& effect, int index) {
        effect.texture = textures[index % textures.size()];
        effect.diffuseColor.x = float(index % 7) / 7;
        effect.fogEnabled = index % 5 == 0;
        effect.fogEnd = 300;
        device.SetRasterizerState(index % 3 ? RasterizerState::CullCounterClockwise : RasterizerState::CullNone);
    };
}

/// A health bar between one model and the next.
BeforeDraw Labels(GraphicsDevice& device) {
    return [&device, bar = MakePattern(device, 16, 2), batch = std::make_shared<SpriteBatch>(device)](BasicEffect&,
                                                                                                      int index) {
        batch->Begin();
        batch->Draw(bar, Rect{index * 97 % 1880, index * 61 % 1060, 40, 6}, Color::Lime);
        batch->End();
        device.SetBlendState(BlendState::Opaque);
        device.SetDepthStencilState(DepthStencilState::Default);
    };
}

/// One user draw of quads that `fill` makes.
Prepare Quads(BlendState blend, DepthStencilState depth, void (*fill)(Vertices&), SamplerState sampler) {
    return [=](GraphicsDevice& device) -> DrawFrame {
        BasicEffect effect = Camera(device, MakePattern(device, 128, 1, blend != BlendState::Opaque));
        effect.vertexColorEnabled = true;
        Vertices vertices;
        fill(vertices);
        device.SetBlendState(blend);
        device.SetDepthStencilState(depth);
        device.SetSamplerState(0, sampler);
        return [=, &device](int frame) mutable {
            device.Clear(Color::Black);
            effect.view = CreateTranslation({0.01f * float(frame), 0, 0});
            effect.Apply();
            device.DrawUserPrimitives(PrimitiveType::TriangleList, vertices);
        };
    };
}

void Smoke(Vertices& vertices) {
    Dice dice;
    for (int i = 0; i < 4000; ++i)
        AddQuad(vertices, dice.Within({20, 12, 8}) - Vector3{0, 0, 30}, {0.6f, 0.2f, 0}, {0.2f, -0.6f, 0},
                {60, 40, 20, 60});
}

void Rain(Vertices& vertices) {
    Dice dice;
    for (int i = 0; i < 6000; ++i)
        AddQuad(vertices, dice.Within({28, 16, 8}) - Vector3{0, 0, 30}, {0.03f, 0, 0}, {0.8f, -2, 0});
}

/// The tops and the near sides of columns of blocks, from far to near.
void Blocks(Vertices& vertices) {
    for (int z = -150; z < 2; ++z) {
        for (int x = -80; x < 80; ++x) {
            const Vector3 top{x, std::floor(2 * std::sin(0.2f * float(x)) + 2 * std::cos(0.17f * float(z))) - 9, z};
            AddQuad(vertices, top, {0.5f, 0, 0}, {0, 0, 0.5f});
            AddQuad(vertices, top + Vector3{0, -0.5f, 0.5f}, {0.5f, 0, 0}, {0, -0.5f, 0}, {160, 160, 160});
        }
    }
}

void Veils(Vertices& vertices) {
    for (int i = 0; i < 3; ++i) AddQuad(vertices, {0, 0, -10 + i}, {12, 0, 0}, {0, -7, 0}, {90, 90, 90, 90});
}

/// Depth first, then colour where it is equal.
DrawFrame DepthFirst(GraphicsDevice& device) {
    BasicEffect effect = Camera(device, MakePattern(device, 512, 1));
    effect.EnableDefaultLighting();
    return [&device, effect, stage = Stage(device)](int frame) mutable {
        device.Clear(Color::CornflowerBlue);
        device.SetBlendState({.writeChannels = {ColorWriteChannels::None}});
        device.SetDepthStencilState(DepthStencilState::Default);
        stage.Draw(frame, effect);
        device.SetBlendState(BlendState::Opaque);
        device.SetDepthStencilState(DepthStencilState::DepthRead);
        stage.Draw(frame, effect);
    };
}

/// An inventory: each item has its own viewport, and clears depth.
DrawFrame Icons(GraphicsDevice& device) {
    BasicEffect effect = Camera(device, MakePattern(device, 64, 1));
    effect.EnableDefaultLighting();
    return [&device, effect, ball = MakeBall(device, 10)](int frame) mutable {
        device.Clear(Color::Black);
        for (int index = 0; index < 100; ++index) {
            device.SetViewport({index % 10 * 160, index / 10 * 90, 160, 90});
            device.Clear(ClearOptions::DepthBuffer, Color::Black, 1, 0);
            effect.world = CreateTranslation({0, 0, -2.5f}) * CreateRotationY(0.1f * float(index + frame));
            effect.Apply();
            ball.Draw(device);
        }
    };
}

Workload Habit(std::string name, Prepare prepare, double target = kMeshTarget) {
    return {.name = std::move(name), .target = target, .prepare = std::move(prepare), .depth = DepthFormat::Depth24};
}

const Registration kHabits{
    Habit("game-materials", Props(3000, kInView, Materials)),
    Habit("game-mostly-unseen", Props(10'000, {400, 100, 200}, Unchanged)),
    Habit("game-labels", Props(500, kInView, Labels)),
    Habit("game-blocks", Quads(BlendState::Opaque, DepthStencilState::Default, Blocks, SamplerState::PointClamp)),
    Habit("game-smoke", Quads(BlendState::AlphaBlend, DepthStencilState::DepthRead, Smoke, SamplerState::LinearClamp),
          kFeatureTarget),
    Habit("game-rain", Quads(BlendState::Additive, DepthStencilState::DepthRead, Rain, SamplerState::LinearClamp),
          kFeatureTarget),
    Habit("game-veils", Quads(BlendState::AlphaBlend, DepthStencilState::None, Veils, SamplerState::LinearClamp),
          kFeatureTarget),
    Habit("game-depth-first", DepthFirst),
    Habit("game-icons", Icons),
};

}  // namespace
}  // namespace wide
