// Pins the software renderer's bytes, on every instruction set and machine. A change of one of these hashes changes
// users' golden images, and belongs in the changelog.
#include <gtest/gtest.h>

#include <random>

#include "simd/level.hpp"
#include "support/scoped_variable.hpp"
#include "tessera/tessera.hpp"

namespace tessera::test {
namespace {

void ExpectHash(std::uint64_t expected, int samples, void (*draw)(GraphicsDevice&)) {
    for (const simd::Level level : simd::AvailableLevels()) {
        const ScopedVariable cap("TESSERA_SIMD", std::string(simd::NameOf(level)));
        for (const int threads : {1, 3}) {
            GraphicsDevice device({.width = 150,
                                   .height = 90,
                                   .renderers = {"software"},
                                   .samples = samples,
                                   .threads = threads,
                                   .useEnvironment = false});
            device.Clear(Color::CornflowerBlue);
            draw(device);
            const Image image = device.ReadBackBuffer();
            std::uint64_t hash = 0xCBF29CE484222325;  // FNV-1a
            for (const std::byte byte : std::as_bytes(image.Pixels()))
                hash = (hash ^ std::uint64_t(byte)) * 0x100000001B3;
            EXPECT_EQ(hash, expected) << simd::NameOf(level) << ", " << threads << " threads";
        }
    }
}

Texture2D Noise(GraphicsDevice& device) {
    std::mt19937 random(3);
    Image image(19, 16);
    for (Color& texel : image.Pixels()) texel = std::bit_cast<Color>(std::uint32_t(random()));
    return Texture2D::FromImage(device, image, {.mipmaps = true});
}

void DrawSprites(GraphicsDevice& device, Effect* effect) {
    const Texture2D texture = Noise(device);
    SpriteBatch batch(device);
    int n = 0;
    for (const BlendState& blend :
         {BlendState::Opaque, BlendState::AlphaBlend, BlendState::NonPremultiplied, BlendState::Additive}) {
        for (const SamplerState& sampler : {SamplerState::PointClamp, SamplerState::LinearWrap}) {
            batch.Begin({.blend = blend, .sampler = sampler, .effect = effect});
            for (int kind = 0; kind < 6; ++kind, ++n) {
                batch.Draw(texture, {.position = Vector2(n * 37 % 140, n * 23 % 80) + (kind > 0 ? 0.3f : 0),
                                     .color = n % 2 ? Color::White : Color{200, 150, 100, 220},
                                     .rotation = kind > 3 ? float(n) : 0,
                                     .scale = Vector2(kind < 2   ? 1
                                                      : kind % 2 ? 0.6f
                                                                 : 1.7f)});
            }
            batch.End();
        }
    }
}

TEST(PixelPromise, Sprites) {
    ExpectHash(5634882741073806346U, 1, [](GraphicsDevice& device) { DrawSprites(device, nullptr); });
}

TEST(PixelPromise, ShadersGivenAtRunTime) {
    if (!GraphicsDevice({.renderers = {"software"}}).Supports(Capability::CustomEffects))
        GTEST_SKIP() << "no GLSL compiler";
    ExpectHash(2385511433703230511U, 1, [](GraphicsDevice& device) {
        ShaderEffect effect(device, {.fragment = R"(#version 450
            layout(binding = 0) uniform sampler2D image;
            layout(location = 0) in vec2 uv;
            layout(location = 1) in vec4 color;
            layout(location = 0) out vec4 result;
            void main() {
                vec4 texel = texture(image, uv + 0.1 * sin(uv.yx * 9));
                result = pow(texel, vec4(0.45)) * color * exp(-length(uv - 0.5)) + 0.1 * atan(uv.y, uv.x + 1);
            })"});
        DrawSprites(device, &effect);
    });
}

TEST(PixelPromise, LitAndAnimatedModels) {
    ExpectHash(13371236309753060893U, 4, [](GraphicsDevice& device) {
        Model model = Model::FromFile(device, MODEL_FILE);
        auto& material = dynamic_cast<PbrEffect&>(*model.Effects().at(0));
        for (int i = 0; i < 8; ++i) {
            model.Animate(0, float(i) / 7);
            material.roughness = float(i + 1) / 8;
            material.metallic = float(i % 2);
            model.Draw(CreateRotationY(float(i) * 0.9f) * CreateRotationX(float(i) * 0.3f),
                       CreateLookAt({0, 1, 3}, {0, 0, 0}, {0, 1, 0}),
                       CreatePerspectiveFieldOfView(0.9f, 1.7f, 0.5f, 9));
        }
    });
}

}  // namespace
}  // namespace tessera::test
