#include "stage.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace wide {
namespace {

using namespace tessera;

constexpr float kPi = std::numbers::pi_v<float>;

/// Seen from the front, s runs right and t runs down.
Mesh MakePatch(GraphicsDevice& device, int divisions, const std::function<StageVertex(float s, float t)>& surface) {
    std::vector<StageVertex> vertices;
    std::vector<std::uint32_t> indices;
    const auto stride = std::uint32_t(divisions + 1);
    for (int t = 0; t <= divisions; ++t) {
        for (int s = 0; s <= divisions; ++s) {
            const auto top = std::uint32_t(vertices.size()), bottom = top + stride;
            vertices.push_back(surface(float(s) / float(divisions), float(t) / float(divisions)));
            if (s < divisions && t < divisions)
                indices.insert(indices.end(), {top, top + 1, bottom, top + 1, bottom + 1, bottom});
        }
    }
    return {VertexBuffer(device, vertices), IndexBuffer(device, indices)};
}

Color Wave(float x, float y, int seed) {
    const auto channel = [&](float rate) {
        return 0.55f + 0.4f * std::sin(2 * kPi * rate * x + float(seed) * rate) * std::cos(2 * kPi * (7 - rate) * y);
    };
    return Color::FromVector({channel(2), channel(3), channel(5), 1});
}

std::vector<Color> Paint(int side, int seed, bool holes) {
    std::vector<Color> pixels;
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) {
            const float u = float(x) / float(side), v = float(y) / float(side);
            const float opacity = holes ? 0.5f + 4 * std::sin(8 * kPi * u) * std::sin(8 * kPi * v) : 1;
            pixels.push_back(Wave(u, v, seed) * std::clamp(opacity, 0.0f, 1.0f));
        }
    }
    return pixels;
}

}  // namespace

VertexDeclaration StageVertex::Declaration() {
    using Format = VertexElementFormat;
    using Usage = VertexElementUsage;
    return {{offsetof(StageVertex, position), Format::Vector3, Usage::Position},
            {offsetof(StageVertex, normal), Format::Vector3, Usage::Normal},
            {offsetof(StageVertex, uv), Format::Vector2, Usage::TextureCoordinate},
            {offsetof(StageVertex, uv1), Format::Vector2, Usage::TextureCoordinate, 1},
            {offsetof(StageVertex, color), Format::Color, Usage::Color},
            {offsetof(StageVertex, blendWeight), Format::Vector4, Usage::BlendWeight},
            {offsetof(StageVertex, blendIndices), Format::Byte4, Usage::BlendIndices}};
}

void Mesh::Draw(GraphicsDevice& device) const {
    device.SetVertexBuffer(vertices);
    device.SetIndexBuffer(indices);
    device.DrawIndexedPrimitives(PrimitiveType::TriangleList, 0, 0, indices.IndexCount() / 3);
}

Mesh MakeBall(GraphicsDevice& device, int divisions) {
    return MakePatch(device, divisions, [](float s, float t) {
        const float around = 2 * kPi * s, down = kPi * t;
        const Vector3 normal{std::sin(down) * std::sin(around), std::cos(down), std::sin(down) * std::cos(around)};
        const auto bone = [&](int step) { return std::uint8_t(int(t * 12) + step); };
        return StageVertex{normal * (1 + 0.1f * std::sin(3 * around) * std::sin(4 * down)),
                           normal,
                           {2 * s, t},
                           {s, t},
                           Wave(s, t, 0),
                           {0.4f, 0.3f, 0.2f, 0.1f},
                           {bone(0), bone(1), bone(2), bone(3)}};
    });
}

Mesh MakeFloor(GraphicsDevice& device, float repeats) {
    return MakePatch(device, 4, [=](float s, float t) {
        return StageVertex{
            {2 * s - 1, 0, 2 * t - 1}, {0, 1, 0}, Vector2{s, t} * repeats, {s, t}, Wave(s, t, 1), {1, 0, 0, 0}, {}};
    });
}

Texture2D MakePattern(GraphicsDevice& device, int side, int seed, bool holes) {
    Texture2D texture(device, {.width = side, .height = side, .mipmaps = true});
    texture.SetData(Paint(side, seed, holes));
    texture.GenerateMips();
    return texture;
}

TextureCube MakeSky(GraphicsDevice& device) {
    constexpr int kSide = 128;
    TextureCube sky(device, {.size = kSide, .mipmaps = true});
    for (int face = 0; face < 6; ++face) sky.SetData(CubeMapFace(face), Paint(kSide, 0, false));
    sky.GenerateMips();
    return sky;
}

Stage::Stage(GraphicsDevice& device, int ballDivisions)
    : device_(&device), ball_(MakeBall(device, ballDivisions)), floor_(MakeFloor(device, 12)) {}

void Stage::Aim(EffectMatrices& matrices, int frame) const {
    const Viewport viewport = device_->GetViewport();
    matrices.view = CreateLookAt({2 * std::sin(0.02f * float(frame)), 4, 13}, {0, 0.5f, 0}, {0, 1, 0});
    matrices.projection = CreatePerspectiveFieldOfView(0.9f, float(viewport.width) / float(viewport.height), 0.5f, 100);
}

void Stage::Draw(int frame, const std::function<void(const Matrix& world)>& apply) const {
    constexpr int kSide = 7, kBalls = kSide * kSide;
    for (const Matrix& world : {CreateScale(Vector3{30}),
                                CreateTranslation({0, 0, -14}) * CreateRotationX(kPi / 2) * CreateScale(Vector3{30})}) {
        apply(world);
        floor_.Draw(*device_);
    }
    for (int i = 0; i < kBalls; ++i) {
        // In no useful order, as in a game that does not sort.
        const int place = i * 20 % kBalls, column = place % kSide - kSide / 2, row = place / kSide - kSide / 2;
        apply(CreateTranslation({2.6f * float(column), 1.1f, 2.6f * float(row)}) *
              CreateRotationY(float(i) + 0.03f * float(frame)));
        ball_.Draw(*device_);
    }
}

void Stage::Draw(int frame, Effect& effect) const {
    Aim(*effect.Matrices(), frame);
    Draw(frame, [&](const Matrix& world) {
        effect.Matrices()->world = world;
        effect.Apply();
    });
}

}  // namespace wide
