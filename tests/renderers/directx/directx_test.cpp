// The DirectDraw renderers beside the software one, and what they refuse.
#include <gmock/gmock.h>

#include <algorithm>
#include <functional>
#include <random>
#include <tessera/tessera.hpp>
#include <thread>

#include "support/lit_quad.hpp"
#ifndef _WIN32
#include "support/fake_output.hpp"
#endif

namespace tessera {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

#ifdef _WIN32
constexpr const char* kSpriteRenderer = "directx1";
#else
constexpr const char* kSpriteRenderer = "freedirect";
#endif

GraphicsDevice Start(const std::string& renderer) {
    return GraphicsDevice({.width = 64, .height = 48, .renderers = {renderer}, .useEnvironment = false});
}

Texture2D Noise(GraphicsDevice& device, std::uint32_t bitsSet) {
    std::mt19937 random(3);
    std::array<Color, 15> texels;
    std::ranges::generate(texels, [&] { return std::bit_cast<Color>(std::uint32_t(random()) | bitsSet); });
    Texture2D texture(device, {5, 3});
    texture.SetData(texels);
    return texture;
}

/// The pixels that differ by more than `tolerance` in some channel.
int CountDifferent(const Image& a, const Image& b, int tolerance) {
    int count = 0;
    for (std::size_t i = 0; i < a.Pixels().size(); ++i) {
        const Vector4 difference = glm::abs(a.Pixels()[i].ToVector() - b.Pixels()[i].ToVector()) * 255.0f;
        count += std::max({difference.x, difference.y, difference.z, difference.w}) > float(tolerance) + 0.5f;
    }
    return count;
}

Image SpritesThroughATarget(const std::string& renderer) {
    GraphicsDevice device = Start(renderer);
    const Texture2D noise = Noise(device, 0);
    const RenderTarget2D target(device, {20, 20});
    SpriteBatch batch(device);
    device.SetRenderTarget(target);
    for (const Texture2D& texture : {noise, Texture2D(target)}) {
        device.Clear(Color{10, 20, 30, 40});
        batch.Begin({.blend = BlendState::NonPremultiplied, .sampler = SamplerState::LinearWrap});
        batch.Draw(texture,
                   {.position = {6, -2}, .source = Rect{-4, 0, 30, 9}, .color = Color::Orange, .rotation = 0.4f});
        batch.Draw(texture, Vector2(1, 12), Color::White);
        batch.End();
        device.SetRenderTargets({});
    }
    return device.ReadBackBuffer();
}

TEST(DirectDrawRenderer, GivesTheSoftwareRenderersBytes) {
    EXPECT_EQ(CountDifferent(SpritesThroughATarget(kSpriteRenderer), SpritesThroughATarget("software"), 0), 0);
}

TEST(DirectDrawRenderer, RefusesByName) {
    GraphicsDevice device = Start(kSpriteRenderer);
    EXPECT_EQ(device.GetPresentationParameters().depth, DepthFormat::None);
    EXPECT_THAT([&] { BasicEffect(device).Apply(); }, ThrowsMessage<NotSupportedError>(HasSubstr("ThreeD")));
    EXPECT_THAT([&] { Texture2D(device, {4, 4, true}); }, ThrowsMessage<NotSupportedError>(HasSubstr("Mipmapped")));
    EXPECT_THAT([&] { RenderTarget2D(device, {8193, 1}); }, ThrowsMessage<NotSupportedError>(HasSubstr("8192")));
    EXPECT_NO_THROW(RenderTarget2D(device, {8192, 1}));
}

#ifndef _WIN32
Image Presented(const std::string& renderer, PresentationMode mode, bool smooth) {
    test::Faults faults;
    startup::Environment environment;
    environment.openWindow = test::FakeEnvironment(faults).openWindow;
    DeviceOptions options = test::Windowed(5, 3);
    options.renderers = {renderer};
    options.window = WindowOptions{.width = 37, .height = 29};
    options.mode = mode;
    options.smooth = smooth;
    GraphicsDevice device(options, environment);
    SpriteBatch batch(device);
    for (const Color tint : {Color::Red, Color::White}) {
        device.Clear(Color::Black);
        batch.Begin();
        batch.Draw(Noise(device, 0xFF000000), Vector2(0), tint);
        batch.End();
        device.Present();
    }
    return test::FakeWindowOf(device).screen;
}

TEST(DirectDrawRenderer, PresentsAsTheSoftwareRendererDoes) {
    using enum PresentationMode;
    for (const PresentationMode mode : {Letterbox, Overscan, Stretch, Native, Integer, FixedHeight, MatchWindow})
        for (const bool smooth : {false, true})
            EXPECT_EQ(CountDifferent(Presented(kSpriteRenderer, mode, smooth), Presented("software", mode, smooth), 0),
                      0)
                << "mode " << int(mode) << ", smooth " << smooth;
    EXPECT_GT(CountDifferent(Presented(kSpriteRenderer, Stretch, true), Presented(kSpriteRenderer, Stretch, false), 0),
              0);
}
#else
TEST(DirectDrawRenderer, StartsAgainAfterTheLastDevicesThreadHasEnded) {
    const Image expected = SpritesThroughATarget("software");
    const auto draw = [&] {
        for (const char* renderer : {"directx1", "directx2", "directx2", "directx3"})
            EXPECT_LE(CountDifferent(SpritesThroughATarget(renderer), expected, 4), 8) << renderer;
    };
    std::thread(draw).join();
    draw();
}

class FixedFunction : public testing::TestWithParam<std::string> {
protected:
    /// A floor that passes behind the eye, and a wall that cuts through it.
    static Image DrawRoom(const std::string& renderer, const std::function<void(BasicEffect&, GraphicsDevice&)>& edit) {
        GraphicsDevice device = Start(renderer);
        BasicEffect effect(device);
        effect.projection = CreatePerspectiveFieldOfView(1, 1.3f, 0.5f, 12);
        effect.texture = Noise(device, 0xFF000000);
        effect.EnableDefaultLighting();
        effect.fogEnabled = true;
        effect.fogColor = {0.2f, 0.5f, 0.9f};
        effect.fogEnd = 14;
        edit(effect, device);
        const std::vector<VertexPositionNormalTexture> vertices{
            {{-9, -1, 2}, {0, 1, 0}, {0, 0}},         {{0, -1, -30}, {0, 0.6f, 0.8f}, {1, 2}},
            {{9, -1, 2}, {0, 1, 0}, {2, 0}},          {{-2, -2, -3}, {0, 0, 1}, {0, 1}},
            {{0, 2, -4}, {0.6f, 0, 0.8f}, {0.5f, 0}}, {{2, -2, -5}, {0, 0.6f, 0.8f}, {1, 1}}};
        device.Clear(Color::Gray);
        effect.Apply();
        device.DrawUserPrimitives(PrimitiveType::TriangleList, vertices);
        return device.ReadBackBuffer();
    }
};

TEST_P(FixedFunction, DrawsTextureLightsAndFogAsTheShadersDo) {
    const auto plain = [](BasicEffect&, GraphicsDevice&) {};
    const auto translucent = [](BasicEffect& effect, GraphicsDevice& device) {
        effect.alpha = 0.6f;
        device.SetBlendState(BlendState::AlphaBlend);
    };
    const auto unfogged = [](BasicEffect& effect, GraphicsDevice&) { effect.fogEnabled = false; };
    // A few pixels on edges may go to the other side.
    EXPECT_LE(CountDifferent(DrawRoom(GetParam(), plain), DrawRoom("software", plain), 4), 8);
    EXPECT_LE(CountDifferent(DrawRoom(GetParam(), translucent), DrawRoom("software", translucent), 4), 8);
    EXPECT_GT(CountDifferent(DrawRoom(GetParam(), unfogged), DrawRoom("software", plain), 4), 500);
}

/// Draws a square with the effect that `make` returns, here and with shaders. If `refusal` is not empty, the call must
/// fail with those words instead, and change nothing.
class BesideShaders {
public:
    explicit BesideShaders(const std::string& renderer) : fixed_(Start(renderer)) {}

    template <class Make>
    void Check(const Make& make, const std::string& refusal) {
        auto quad = test::RichQuad({.normal = {0.3f, 0.2f, 1.4f}, .color = {255, 200, 150, 230}});
        quad[1].normal = {-0.5f, 0.1f, 0.8f};
        quad[2].color.g = 20;
        auto ours = make(fixed_), theirs = make(software_);
        if (refusal.empty()) {
            EXPECT_EQ(CountDifferent(test::Shaded(ours, quad), test::Shaded(theirs, quad), 3), 0);
            return;
        }
        fixed_.Clear(Color::Lime);
        const auto draw = [&] {
            ours.Apply();
            fixed_.DrawUserPrimitives(PrimitiveType::TriangleStrip, quad);
        };
        EXPECT_THAT(draw, ThrowsMessage<NotSupportedError>(HasSubstr(refusal)));
        EXPECT_EQ(CountDifferent(fixed_.ReadBackBuffer(), Image(64, 48, Color::Lime), 0), 0);
    }

private:
    GraphicsDevice fixed_, software_ = Start("software");
};

enum class Surface { Plain, Opaque, Translucent };

void Stage(ClassicEffect& effect, Surface surface, bool fog) {
    effect.view = CreateTranslation({0, 0, -4});
    effect.projection = CreateOrthographicOffCenter(-1, 1, -1, 1, 1, 9);
    effect.diffuseColor = {0.7f, 0.5f, 0.6f};
    effect.alpha = 0.9f;
    effect.fogEnabled = fog;
    effect.fogEnd = 10;
    effect.fogColor = {0.1f, 0.9f, 0.4f};
    if (surface != Surface::Plain)
        effect.texture = Noise(effect.GetDevice(), surface == Surface::Opaque ? 0xFF000000 : 0);
}

TEST_P(FixedFunction, DrawsOrRefusesEachOptionOfTheLitEffects) {
    BesideShaders beside(GetParam());
    for (int options = 0; options < 48; ++options) {
        SCOPED_TRACE(options);
        const bool fog = options & 1, tinted = options & 2;
        const auto surface = Surface(options / 4 % 3);
        // Off, matt, shiny, and per pixel.
        const int lights = options / 12;
        const auto light = [&](auto effect) {
            Stage(effect, surface, fog);
            if (lights > 0) effect.EnableDefaultLighting();
            effect.specularColor = lights > 1 ? Vector3(0.5f, 0.8f, 0.3f) : Vector3(0);
            effect.specularPower = 3;
            effect.preferPerPixelLighting = lights == 3;
            return effect;
        };
        const bool needsOpaque = surface == Surface::Translucent && (fog || lights == 2);
        const std::string refusal = lights == 3 ? "per pixel" : needsOpaque ? "opaque texture" : "";
        beside.Check(
            [&](GraphicsDevice& device) {
                BasicEffect effect = light(BasicEffect(device));
                effect.vertexColorEnabled = tinted;
                return effect;
            },
            refusal);
        if (!tinted) beside.Check([&](GraphicsDevice& device) { return light(SkinnedEffect(device)); }, refusal);
    }
}

TEST_P(FixedFunction, DrawsOrRefusesEachAlphaTest) {
    BesideShaders beside(GetParam());
    for (int index = 0; index < 8; ++index) {
        SCOPED_TRACE(index);
        const auto function = CompareFunction(index);
        const auto make = [&](GraphicsDevice& device) {
            AlphaTestEffect effect(device);
            effect.texture = Texture2D(device, {4, 1});
            effect.texture->SetData(
                std::array<Color, 4>{{{255, 0, 0, 99}, {0, 255, 0, 100}, {0, 0, 255, 101}, {9, 9, 9, 0}}});
            effect.alphaFunction = function;
            effect.referenceAlpha = 100;
            device.SetSamplerState(0, SamplerState::PointClamp);
            return effect;
        };
        beside.Check(make,
                     function == CompareFunction::Equal || function == CompareFunction::NotEqual ? "equality" : "");
    }
}

TEST_P(FixedFunction, RefusesTheOtherEffectsAndARenderThread) {
    BesideShaders beside(GetParam());
    beside.Check([](GraphicsDevice& device) { return DualTextureEffect(device); }, "DualTextureEffect");
    beside.Check([](GraphicsDevice& device) { return PbrEffect(device); }, "PbrEffect");
    EXPECT_THAT([&] { GraphicsDevice({.renderers = {GetParam()}, .renderThread = true}); },
                ThrowsMessage<StartupError>(HasSubstr("render thread")));
}

TEST_P(FixedFunction, ARefusedDrawLeavesTheRestOfTheFrame) {
    GraphicsDevice device = Start(GetParam());
    BasicEffect effect(device);
    effect.vertexColorEnabled = effect.fogEnabled = true;
    effect.Apply();
    const auto strip = [](float left, Color color, int corners) {
        std::vector<VertexPositionColor> vertices(corners, {{left + 1, -1, 0}, color});
        for (int i = 0; i < 3; ++i) vertices[i].position = {left + float(i & 1), 1 - (i & 2), 0};
        return vertices;
    };
    // The odd vertex is far enough on to be shaded in a later batch.
    auto uneven = strip(-0.5f, Color::Red, 5000);
    uneven.back().color.a = 7;

    device.Clear(Color::Black);
    device.DrawUserPrimitives(PrimitiveType::TriangleStrip, strip(-1.75f, Color::Lime, 4));
    EXPECT_THAT([&] { device.DrawUserPrimitives(PrimitiveType::TriangleStrip, uneven); },
                ThrowsMessage<NotSupportedError>(HasSubstr("one alpha")));
    device.DrawUserPrimitives(PrimitiveType::TriangleStrip, strip(0.75f, Color::Blue, 4));
    const Image picture = device.ReadBackBuffer();
    EXPECT_THAT((std::array{picture.At(2, 24), picture.At(32, 24), picture.At(61, 24)}),
                testing::ElementsAre(Color::Lime, Color::Black, Color::Blue));
}

INSTANTIATE_TEST_SUITE_P(DirectX, FixedFunction, testing::Values("directx2", "directx3"));
#endif

}  // namespace
}  // namespace tessera
