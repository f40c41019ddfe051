// The sprite renderer against the mesh renderer, which draws the sprites that an occlusion query counts.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <tessera/tessera.hpp>
#include <vector>

namespace tessera {
namespace {

constexpr int kWidth = 290, kHeight = 75, kSide = 16;

/// Between the two paths, texture coordinates differ in their last bits, so the picture is smooth and the tints are
/// not: a wrongly covered sample shows.
class RandomSprites {
public:
    RandomSprites(unsigned seed, const std::string& shader)
        : random_(seed),
          device_({.width = kWidth,
                   .height = kHeight,
                   .renderers = {"software"},
                   .depth = DepthFormat::Depth24Stencil8,
                   .samples = seed % 2 ? 1 : 2 << seed / 2 % 3,
                   .threads = int(seed % 3) + 1}),
          texture_(device_, {kSide, kSide}),
          tested_(seed % 2 != 0) {
        std::vector<Color> texels(std::size_t{kSide} * kSide);
        for (int i = 0; i < kSide * kSide; ++i)
            texels[i] = {std::uint8_t(120 + i % kSide * 4), std::uint8_t(120 + i / kSide * 4), 180, 200};
        texture_.SetData(texels);
        if (!shader.empty())
            effect_.emplace(device_, ShaderSource{.fragment = R"(#version 450
            layout(binding = 0) uniform sampler2D sprite;
            layout(location = 0) in vec2 uv;
            layout(location = 1) in vec4 color;
            layout(location = 0) out vec4 result;
            void main() { result = texture(sprite, uv) * color; )" +
                                                              shader + "}"});
    }

    /// With `onlyOdd`, the paths take turns, and each must understand what the other left.
    Image Draw(bool asTriangles, bool onlyOdd = false) {
        device_.Clear(Color::Gray);
        SpriteBatch batch(device_);
        OcclusionQuery query(device_);
        for (int i = 0; i < 6; ++i) {
            const bool counted = asTriangles && (!onlyOdd || i % 2 != 0);
            if (counted) query.Begin();
            batch.Begin({.blend = Below(3) ? BlendState::AlphaBlend : BlendState::Opaque,
                         .depthStencil = tested_ ? AnyTests() : DepthStencilState::None,
                         .rasterizer = RasterizerState::CullNone,
                         .effect = effect_ ? &*effect_ : nullptr});
            for (int sprite = 0; sprite < 5; ++sprite) DrawOne(batch);
            batch.End();
            if (counted) query.End();
        }
        return device_.ReadBackBuffer();
    }

private:
    int Below(int end) { return int(random_() % unsigned(end)); }

    DepthStencilState AnyTests() {
        const auto operation = [&] { return StencilOperation(Below(8)); };
        const auto face = [&] { return StencilFace{CompareFunction(Below(8)), operation(), operation(), operation()}; };
        return {Below(2) == 0, Below(2) == 0, CompareFunction(Below(8)), Below(3) != 0,   face(), Below(2) == 0,
                face(),        Below(3),      0xFF >> Below(8),          0xFF >> Below(8)};
    }

    /// On sixteenths of a pixel, so that edges pass through samples.
    void DrawOne(SpriteBatch& batch) {
        const int step = Below(3) ? 1 : 16;
        const auto any = [&](int low, int high) {
            return float(low) + float(Below((high - low) * 16 / step) * step) / 16;
        };
        const auto tint = [&] { return std::uint8_t(Below(2) * 255); };
        batch.Draw(texture_, {.position = {any(-10, kWidth), any(-10, kHeight)},
                              .size = Vector2{any(8, 120) * (Below(4) ? 1.0f : -1.0f), any(8, 50)},
                              .color = {tint(), tint(), tint(), 255},
                              .rotation = Below(2) ? 0 : any(1, 6),
                              .depth = float(Below(3)) / 4});
    }

    std::mt19937 random_;
    GraphicsDevice device_;
    Texture2D texture_;
    std::optional<ShaderEffect> effect_;
    bool tested_;
};

int DifferingPixels(const Image& a, const Image& b) {
    int count = 0;
    for (std::size_t i = 0; i < a.Pixels().size(); ++i) {
        const Color p = a.Pixels()[i], q = b.Pixels()[i];
        count += std::max({std::abs(p.r - q.r), std::abs(p.g - q.g), std::abs(p.b - q.b), std::abs(p.a - q.a)}) > 3;
    }
    return count;
}

void ExpectSamePictures(unsigned seeds, const std::string& shader) {
    // A turned corner can snap to the next subpixel on its way through clip space.
    constexpr int kStrayPixels = 2;
    for (unsigned seed = 0; seed < seeds; ++seed) {
        const Image expected = RandomSprites(seed, shader).Draw(true);
        ASSERT_LE(DifferingPixels(RandomSprites(seed, shader).Draw(seed % 4 < 2, true), expected), kStrayPixels)
            << "seed " << seed << ": " << shader;
    }
}

TEST(SpritesAsTriangles, CoverTheSameSamplesAndPassTheSameTests) { ExpectSamePictures(60, ""); }

TEST(SpritesAsTriangles, RunEffectsAlike) {
    ExpectSamePictures(8, "if (int(gl_FragCoord.x + 2 * gl_FragCoord.y) % 3 == 0) discard;");
    ExpectSamePictures(8, "result.rg = 0.5 + 2 * vec2(dFdx(uv.x * uv.y), dFdy(uv.x)); result.b = gl_FragCoord.z;");
    ExpectSamePictures(4,
                       "result.r = dFdx(mod(gl_FragCoord.x, 2)) * dFdy(mod(gl_FragCoord.y, 2));"
                       "if (!gl_FrontFacing && int(gl_FragCoord.y) % 3 == 0) discard;");
}

/// Sprites under a perspective transform, which sometimes takes one behind the eye.
Image DrawProjected(unsigned seed, SurfaceFormat format, bool asTriangles) {
    std::mt19937 random(seed);
    const auto below = [&](int end) { return int(random() % unsigned(end)); };
    const auto any = [&](float low, float high) { return low + (high - low) * float(below(4096)) / 4096; };
    GraphicsDevice device({.width = kWidth, .height = kHeight, .renderers = {"software"}, .threads = below(3) + 1});
    Texture2D texture(device, {.width = kSide - 1, .height = kSide, .format = format});
    std::vector<Color> texels;
    for (int y = 0; y < kSide; ++y) {
        for (int x = 0; x < kSide - 1; ++x) {
            // Smooth where it wraps too, and the same with red and blue exchanged.
            const auto ramp = [](int texel) { return std::uint8_t(150 + std::abs(2 * texel + 1 - kSide)); };
            texels.push_back({ramp(x), ramp(y), ramp(x), std::uint8_t(seed % 2 ? 200 : 255)});
        }
    }
    texture.SetData(texels);

    SpriteBatch batch(device);
    OcclusionQuery query(device);
    for (int i = 0; i < 6; ++i) {
        // By the later frames, the texture has been surveyed.
        if (i < 3) device.Clear(Color::Gray), device.Finish();
        device.SetViewport(below(3) ? Viewport{0, 0, kWidth, kHeight} : Viewport{7, 3, kWidth - 20, kHeight - 9});
        Matrix transform(1);
        transform[0][3] = any(-0.003f, 0.004f);
        transform[1][3] = any(-0.004f, 0.01f);
        if (asTriangles) query.Begin();
        const auto filter = below(2) ? TextureFilter::Linear : TextureFilter::Point;
        batch.Begin({.blend = below(3) ? BlendState::AlphaBlend : BlendState::Opaque,
                     .sampler = SamplerState::Of(filter, TextureAddressMode(below(3))),
                     .rasterizer = {.cullMode = CullMode(below(3))},
                     .transform = transform,
                     .clampToSource = below(2) == 0});
        for (int sprite = 0; sprite < 6; ++sprite) {
            const auto tint = [&] { return std::uint8_t(below(2) * 255); };
            batch.Draw(texture, {.position = {any(-20, kWidth), any(-20, kHeight)},
                                 .size = {{any(-60, 160), any(8, 70)}},
                                 .source = {{below(9) - 4, below(9) - 4, 1 + below(40), 1 + below(40)}},
                                 .color = {tint(), tint(), tint(), 255},
                                 .rotation = below(2) ? 0 : any(1, 6),
                                 .flip = SpriteEffects(below(4)),
                                 .depth = below(12) ? 0.0f : 3.0f});
        }
        batch.End();
        if (asTriangles) query.End();
    }
    return device.ReadBackBuffer();
}

TEST(SpritesAsTriangles, LookAlikeUnderPerspective) {
    for (unsigned seed = 0; seed < 40; ++seed) {
        const Image fused = DrawProjected(seed, SurfaceFormat::Color, false);
        ASSERT_EQ(DifferingPixels(fused, DrawProjected(seed, SurfaceFormat::Color, true)), 0) << "seed " << seed;
        // This format takes the general path.
        ASSERT_TRUE(std::ranges::equal(fused.Pixels(), DrawProjected(seed, SurfaceFormat::ColorBgra, false).Pixels()))
            << "seed " << seed;
    }
}

TEST(SpriteTextureCopy, OfSrgbHasTheBytesThatAShaderGives) {
    constexpr int kValues = 259;
    GraphicsDevice device({.width = kValues, .height = 1, .renderers = {"software"}});
    Texture2D texture(device, {.width = kValues, .height = 1, .format = SurfaceFormat::ColorSrgb});
    std::vector<Color> texels(kValues);
    for (int i = 0; i < kValues; ++i)
        texels[i] = {std::uint8_t(i), std::uint8_t(i + 85), std::uint8_t(~i), std::uint8_t(3 * i)};
    texture.SetData(texels);
    SpriteBatch batch(device);
    const auto draw = [&] {
        batch.Begin({.blend = BlendState::Opaque, .sampler = SamplerState::PointClamp});
        batch.Draw(texture, Vector2{0}, Color::White);
        batch.End();
    };
    draw();
    const Image copied = device.ReadBackBuffer();
    OcclusionQuery query(device);
    query.Begin();
    draw();
    query.End();
    EXPECT_TRUE(std::ranges::equal(copied.Pixels(), device.ReadBackBuffer().Pixels()));
}

TEST(SpriteTextureCopy, FollowsEveryUpload) {
    GraphicsDevice device({.width = kSide, .height = kSide, .renderers = {"software"}});
    Texture2D texture(device, {.width = kSide, .height = kSide, .format = SurfaceFormat::Alpha8});
    std::vector<Color> expected(std::size_t{kSide} * kSide, Color::Transparent);
    SpriteBatch batch(device);
    std::mt19937 random(1);
    for (const int uploads : {0, 1, 3, 16, 17, 40, 2}) {
        for (int i = 0; i < uploads; ++i) {
            const int x = int(random() % (kSide - 1)), y = int(random() % kSide);
            const std::array alphas{std::uint8_t(random()), std::uint8_t(random())};
            texture.SetData(alphas, 0, Rect{x, y, 2, 1});
            for (int k = 0; k < 2; ++k) expected[y * kSide + x + k].a = alphas[k];
        }
        batch.Begin({.blend = BlendState::Opaque});
        batch.Draw(texture, Vector2{0}, Color::White);
        batch.End();
        ASSERT_TRUE(std::ranges::equal(device.ReadBackBuffer().Pixels(), expected)) << uploads << " uploads";
    }
}

}  // namespace
}  // namespace tessera
