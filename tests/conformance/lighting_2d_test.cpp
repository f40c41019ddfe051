#include "tessera/lighting_2d.hpp"

#include <glm/common.hpp>
#include <random>

#include "support/conformance.hpp"

namespace tessera::test {
namespace {

using glm::dvec2;
using glm::dvec3;
using glm::dvec4;

constexpr Feature kShaders = Feature::SpirvEffects;
constexpr int kWidth = 150, kHeight = 45;

/// Fills the back buffer with noise.
Image DrawNoise(GraphicsDevice& device) {
    std::mt19937 random(1);
    std::vector<std::uint32_t> noise(kWidth * kHeight);
    for (std::uint32_t& pixel : noise) pixel = random();
    Texture2D texture(device, {kWidth, kHeight});
    texture.SetData(noise);
    device.SetBlendState(BlendState::Opaque);
    DrawTexture(device, texture, texture.Bounds());
    return device.ReadBackBuffer();
}

/// `row` counts up from the bottom.
dvec2 MapAt(const LightingScene& scene, const Rect& view, int column, int row) {
    if (scene.lightmap) {
        const auto& [texels, width, height] = *scene.lightmap;
        return texels[std::max(height - 1 - row, 0) * width + std::min(column, width - 1)];
    }
    dvec2 sum(scene.ambientLevel, 0);
    for (const Light2D& light : scene.lights) {
        const double u = (light.position.x - scene.camera.x + view.width / 2.0) / scene.downscale;
        const double v = (scene.camera.y - light.position.y + view.height / 2.0) / scene.downscale;
        const double d = std::hypot(column - u, row - v) * scene.downscale / light.farRadius;
        const double n = light.nearRadius / light.farRadius, t = n >= 1 ? 1 : std::min((1 - d) / (1 - n), 1.0);
        if (d <= 1 && light.farRadius >= 0.5 * scene.downscale)
            sum += t * t * t * glm::max(dvec2(light.intensity, light.brightness), 0.0);
    }
    return sum;
}

dvec4 Veiled(dvec4 bytes, dvec3 color, double alpha) {
    const double a = std::clamp(std::round(255 * alpha), 1.0, 254.0);
    return glm::floor((glm::round(255.0 * dvec4(color, 1)) * a + bytes * (255 - a)) / 256.0);
}

/// A pixel of the viewport, straight from the formulas.
Color Expected(const Image& before, const LightingScene& scene, const Rect& view, int x, int fromTop) {
    const double height = view.height, y = height - 1 - fromTop;
    const double line = scene.water ? scene.water->level - scene.camera.y + height / 2 : height,
                 depth = height - line - y;
    const auto bytesAt = [&](int column) {
        return glm::round(dvec4(before.At(view.x + column, view.y + fromTop).ToVector()) * 255.0);
    };
    dvec4 bytes = bytesAt(x);
    const bool wet = line < height && depth > 0;
    if (wet) {
        const double wave =
            std::sin(16 * 0.0018 * 60 * scene.water->time + 20 * (scene.camera.y + height - y) / height);
        const double e = 0.2 * std::pow(std::max(1 - depth / height, 0.0), 2) + (depth < 1 ? 0.2 : 0),
                     a = 0.4 + 0.6 * e;
        bytes = bytesAt(std::clamp(x + int(std::round(0.008 * view.width * wave)), 0, view.width - 1));
        bytes = Veiled(bytes, (0.4 * (1 - e) * dvec3(scene.water->color) + e) / a, a);
    }
    const dvec2 light = glm::clamp(MapAt(scene, view, x / scene.downscale, int(y) / scene.downscale), 0.0, 1.0);
    const dvec3 lit = dvec3(bytes) / 255.0 * (1 + light.g) + std::max(light.g - 0.7, 0.0);
    bytes = {glm::round(255.0 * glm::clamp(lit + (dvec3(scene.ambientColor) - lit) * (1 - light.r), 0.0, 1.0)),
             bytes.a};
    if (!wet && line / height < 0.4) bytes = Veiled(bytes, scene.ambientColor, 0.4 - line / height);
    return Color::FromVector(bytes / 255.0);
}

/// Applies the scenes in turn, and checks every pixel of the back buffer.
testing::AssertionResult FollowTheFormulas(GraphicsDevice& device, std::initializer_list<LightingScene> scenes) {
    const Image before = DrawNoise(device);
    Lighting2D lighting(device);
    for (const LightingScene& scene : scenes) lighting.Apply(scene);
    const Image after = device.ReadBackBuffer();
    for (int i = 0; i < kWidth * kHeight; ++i) {
        const int x = i % kWidth, y = i / kWidth;
        Color expected = before.At(x, y);
        int tolerance = 0;
        for (const LightingScene& scene : scenes) {
            const Rect view = scene.viewport.value_or(Rect{0, 0, kWidth, kHeight});
            if (Intersect(view, {x, y, 1, 1}).IsEmpty()) continue;
            expected = Expected(before, scene, view, x - view.x, y - view.y);
            tolerance = scene.lights.empty() ? 1 : 2;
        }
        auto near = IsNear(after.At(x, y), expected, tolerance);
        if (!near) return near << " at " << x << ", " << y;
    }
    return testing::AssertionSuccess();
}

const std::array<Light2D, 6> kLights{{{{80, 195}, 4, 30, 0.9f, 0.2f},
                                      {{110.5f, 210}, 0, 18, 0.6f, 1.1f},
                                      {{140.3f, 190}, 9, 7.7f, 0.3f, 0},
                                      {{60, 200}, 0, 25, -1, 0.5f},
                                      {{100, 200}, 0, 0.4f, 1, 1},
                                      {{-900, 200}, 0, 50, 1, 1}}};
const LightingScene kCave{
    .camera = {100, 200}, .ambientColor = {0.1f, 0, 0.3f}, .ambientLevel = 0.2f, .lights = kLights};

LightingScene CaveIn(std::optional<Rect> viewport, int downscale, std::optional<Water2D> water = {}) {
    LightingScene scene = kCave;
    scene.viewport = viewport;
    scene.downscale = downscale;
    scene.water = water;
    return scene;
}

CONFORMANCE(Lighting, LightsAtEveryDownscale, kShaders) {
    Restart(UnderTest({.width = kWidth, .height = kHeight}));
    for (const int downscale : {1, 2, 4, 7})
        EXPECT_TRUE(FollowTheFormulas(device, {CaveIn({}, downscale)})) << downscale;
}

CONFORMANCE(Lighting, WaterAloneStaysWithTheWorld, kShaders) {
    Restart(UnderTest({.width = kWidth, .height = kHeight}));
    // Below the view, across it, high enough to dim the air, and above it.
    for (const float cameraY : {150.0f, 195.3f, 214.0f, 260.0f})
        EXPECT_TRUE(FollowTheFormulas(
            device, {{.camera = {7, cameraY}, .ambientColor = {0, 0.2f, 0}, .water = Water2D{200, 1.3f}}}))
            << cameraY;
}

CONFORMANCE(Lighting, TheCallersLightmapIsCopiedAndClamped, kShaders) {
    Restart(UnderTest({.width = kWidth, .height = kHeight}));
    const std::array<Vector2, 6> texels{{{0, 0}, {0.5f, 0}, {1, 0}, {3, 0.5f}, {-1, 9}, {0.8f, 0.9f}}};
    EXPECT_TRUE(
        FollowTheFormulas(device, {{.ambientColor = {1, 0, 0}, .lightmap = Lightmap{texels, 3, 2}, .downscale = 16}}));
}

CONFORMANCE(Lighting, EachViewportHasItsOwnMapAndWater, kShaders) {
    Restart(UnderTest({.width = kWidth, .height = kHeight}));
    EXPECT_TRUE(
        FollowTheFormulas(device, {CaveIn(Rect{1, 2, 131, 20}, 2, Water2D{196, 0.4f}), CaveIn(Rect{500, 0, 90, 90}, 1),
                                   CaveIn(Rect{0, 0, 0, 9}, 1), CaveIn(Rect{70, 23, 67, 21}, 4, Water2D{203, 2}),
                                   CaveIn(Rect{-33, 25, 90, 40}, 2), CaveIn(Rect{140, -11, 30, 33}, 3)}));
}

CONFORMANCE(Lighting, KeepsTheDevicesStateAndADiscardingTargetsContents, kShaders) {
    Lighting2D lighting(device);
    const RenderTarget2D target(
        device, {.width = 4, .height = 1, .depth = DepthFormat::Depth24, .usage = RenderTargetUsage::DiscardContents});
    device.SetRenderTarget(target);
    device.Clear(ClearOptions::All, Color::White, 0.5f);
    const Texture2D texture = Texel(device, Color::Red);
    device.SetTexture(1, texture);
    device.SetViewport({0, 0, 2, 1});
    const std::uint64_t submissions = device.GetStatistics().submissions;
    lighting.Apply({.ambientColor = {0, 0, 1}, .ambientLevel = 0});
    if (!UnderTest().flushEveryCommand) {
        EXPECT_EQ(device.GetStatistics().submissions, submissions);
    }

    EXPECT_EQ(device.GetViewport(), (Viewport{0, 0, 2, 1}));
    EXPECT_EQ(device.GetTexture(1), texture);
    EXPECT_EQ(device.GetTexture(0), std::nullopt);
    EXPECT_EQ(device.GetSamplerState(1), SamplerState::LinearWrap);
    DrawQuad(device, {0, 0, 1, 1}, Color::Lime, 0.4f);
    DrawQuad(device, {1, 0, 1, 1}, Color::Red, 0.6f);
    EXPECT_TRUE(LooksLike(target.ToImage(), {"GBWW"}));
    device.SetRenderTarget(target);
    EXPECT_TRUE(IsAll(target.ToImage(), Color::Black));
}

CONFORMANCE(Lighting, RefusesWhatMakesNoSense, kShaders) {
    Lighting2D lighting(device);
    const std::array<Vector2, 1> texel{};
    const std::array<Light2D, 1> lost{{{.position = {NAN, 0}}}};
    EXPECT_THAT([&] { lighting.Apply({.downscale = 0}); }, Throws<ArgumentError>("downscale"));
    EXPECT_THAT([&] { lighting.Apply({.lights = lost}); }, Throws<ArgumentError>("light"));
    EXPECT_THAT([&] { lighting.Apply({.lightmap = Lightmap{texel, 2, 1}}); }, Throws<ArgumentError>("2 x 1"));
    EXPECT_THAT([&] { lighting.Apply({.lights = kLights, .lightmap = Lightmap{texel, 1, 1}}); },
                Throws<ArgumentError>("not both"));
    lighting.Dispose();
    EXPECT_THROW(lighting.Apply({}), ObjectDisposedError);
}

}  // namespace
}  // namespace tessera::test
