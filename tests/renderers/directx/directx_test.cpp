// The DirectDraw renderers beside the software one, and what they refuse.
#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <tessera/tessera.hpp>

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

#ifdef _WIN32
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

TEST_P(FixedFunction, RefusesWhatItCannotExpress) {
    const auto perPixel = [](BasicEffect& effect, GraphicsDevice&) { effect.preferPerPixelLighting = true; };
    const auto seeThrough = [](BasicEffect& effect, GraphicsDevice& device) { effect.texture = Noise(device, 0); };
    EXPECT_THAT([&] { DrawRoom(GetParam(), perPixel); }, ThrowsMessage<NotSupportedError>(HasSubstr("per pixel")));
    EXPECT_THAT([&] { DrawRoom(GetParam(), seeThrough); },
                ThrowsMessage<NotSupportedError>(HasSubstr("opaque texture")));
}

INSTANTIATE_TEST_SUITE_P(DirectX, FixedFunction, testing::Values("directx2", "directx3"));
#endif

}  // namespace
}  // namespace tessera
