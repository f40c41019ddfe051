// What the examples of custom effects share: a few shapes, a vertex shader for them, and a main function.
#pragma once

#include <cmath>
#include <cstdio>
#include <glm/geometric.hpp>
#include <numbers>
#include <tessera/tessera.hpp>

namespace showcase {

using namespace tessera;

inline constexpr int kWidth = 1280, kHeight = 720;
inline constexpr float kTurn = 2 * std::numbers::pi_v<float>;

/// The uniforms follow the effect's `world`, `view` and `projection`, and the inputs are matched by their names.
inline constexpr const char* kSurfaceVertex = R"(#version 450
uniform mat4 world, worldViewProjection;
uniform mat3 worldInverseTranspose;
in vec4 position;
in vec3 normal;
out vec3 place, facing;

void main() {
    gl_Position = worldViewProjection * position;
    place = (world * position).xyz;
    facing = worldInverseTranspose * normal;
})";

/// A bright colour; `hue` goes once round the wheel from 0 to 1.
inline Vector3 Rainbow(float hue) {
    const auto channel = [&](float phase) { return std::pow(0.5f + 0.5f * std::cos(kTurn * (hue + phase)), 2.f); };
    return {channel(0), channel(0.67f), channel(0.33f)};
}

class Shape {
public:
    /// Of radius 1. At a `squareness` of 2 it is a ball, and above that more and more a cube.
    static Shape Rounded(GraphicsDevice& device, float squareness) {
        return {device, [=](float around, float down) {
                    const Vector3 ray = Direction(around, down / 2),
                                  power = glm::pow(glm::abs(ray), Vector3(squareness - 1));
                    const float length = std::pow(glm::dot(power, glm::abs(ray)), 1 / squareness);
                    return VertexPositionNormalTexture{ray / length, glm::normalize(power * glm::sign(ray)), {}};
                }};
    }

    /// Of radius 1, lying flat.
    static Shape Ring(GraphicsDevice& device, float thickness) {
        return {device, [=](float around, float down) {
                    const Vector3 normal = Direction(around, down);
                    return VertexPositionNormalTexture{Direction(around, kTurn / 4) + thickness * normal, normal, {}};
                }};
    }

    /// A disc of radius 1, facing up.
    static Shape Floor(GraphicsDevice& device) {
        return {device, [](float around, float down) {
                    return VertexPositionNormalTexture{Direction(around, kTurn / 4) * (down / kTurn), {0, 1, 0}, {}};
                }};
    }

    void Draw(ShaderEffect& effect, const Matrix& world) const {
        GraphicsDevice& device = effect.GetDevice();
        effect.world = world;
        effect.Apply();
        device.SetVertexBuffer(vertices_);
        device.SetIndexBuffer(indices_);
        device.DrawIndexedPrimitives(PrimitiveType::TriangleList, 0, 0, indices_.IndexCount() / 3);
    }

private:
    static constexpr int kAround = 48, kDown = 24;

    static Vector3 Direction(float around, float down) {
        return {std::sin(down) * std::sin(around), std::cos(down), std::sin(down) * std::cos(around)};
    }

    /// `vertex` takes two angles, each of up to a whole turn.
    Shape(GraphicsDevice& device, const auto& vertex)
        : vertices_(device, Vertices(vertex)), indices_(device, Indices()) {}

    static std::vector<VertexPositionNormalTexture> Vertices(const auto& vertex) {
        std::vector<VertexPositionNormalTexture> vertices;
        for (int down = 0; down <= kDown; ++down)
            for (int around = 0; around < kAround; ++around)
                vertices.push_back(vertex(kTurn * float(around) / kAround, kTurn * float(down) / kDown));
        return vertices;
    }

    static std::vector<int> Indices() {
        std::vector<int> indices;
        for (int left = 0; left < kAround * kDown; ++left) {
            const int right = left - left % kAround + (left + 1) % kAround;
            indices.insert(indices.end(), {left, right, left + kAround, right, right + kAround, left + kAround});
        }
        return indices;
    }

    VertexBuffer vertices_;
    IndexBuffer indices_;
};

inline void Aim(EffectMatrices& matrices, Vector3 eye, Vector3 target) {
    matrices.view = CreateLookAt(eye, target, {0, 1, 0});
    matrices.projection = CreatePerspectiveFieldOfView(0.7f, float(kWidth) / kHeight, 0.5f, 200);
}

/// Stretches a texture over the whole target, through an effect.
inline void Fill(const Texture2D& texture, Effect& effect, const BlendState& blend = BlendState::Opaque) {
    GraphicsDevice& device = effect.GetDevice();
    SpriteBatch batch(device);
    batch.Begin({.blend = blend, .effect = &effect});
    batch.Draw(texture, {.size = Vector2(device.GetViewport().width, device.GetViewport().height)});
    batch.End();
    device.SetBlendState(BlendState::Opaque);
    device.SetDepthStencilState(DepthStencilState::Default);
}

/// Shows a Scene, which is made from a device and has `Draw(float seconds)`. Given the name of a picture, it draws
/// `frames` frames off screen and saves the last.
template <class Scene>
int Show(int argc, char** argv, int frames = 1) try {
    struct Player : Game {
        void LoadContent() override { scene.emplace(GetDevice()); }
        void Draw(const GameTime& time) override { scene->Draw(time.TotalSeconds()); }

        GraphicsDeviceManager graphics{*this};
        std::optional<Scene> scene;
    } player;
    player.graphics.preferred.width = kWidth;
    player.graphics.preferred.height = kHeight;
    player.Run(argc > 1 ? RunOptions{.frames = frames, .offScreen = true} : RunOptions{});
    if (argc > 1) player.GetDevice().ReadBackBuffer().Save(argv[1]);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}

}  // namespace showcase
