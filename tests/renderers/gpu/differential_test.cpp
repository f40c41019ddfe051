// Draws seeded random frames on each driver, and compares them with the software renderer's.
#include <fmt/format.h>

#include <random>

#include "renderers/gpu/helpers.hpp"

namespace tessera::test {
namespace {

constexpr int kSide = 96;
constexpr unsigned kFrames = 24;

/// The standard's distributions differ between libraries, so these use only the engine.
class Random {
public:
    explicit Random(unsigned seed) : engine_(seed) {}

    int Below(int end) { return int(engine_() % unsigned(end)); }
    bool Coin() { return Below(2) == 0; }
    float Between(float least, float most) { return least + (most - least) * float(Below(1 << 16)) / (1 << 16); }
    Vector2 Point(float least, float most) { return {Between(least, most), Between(least, most)}; }
    Vector3 Point3(float least, float most) { return {Point(least, most), Between(least, most)}; }
    Color AnyColor() { return Color::FromVector({Point3(0, 1), Between(0, 1)}); }
    Rect Inside(int side, int least) {
        const int x = Below(side - least), y = Below(side - least);
        return {x, y, least + Below(side - least - x + 1), least + Below(side - least - y + 1)};
    }
    template <class T>
    T OneOf(std::initializer_list<T> choices) {
        return choices.begin()[Below(int(choices.size()))];
    }
    /// One of the first `count` members.
    template <class Enum>
    Enum Member(int count) {
        return Enum(Below(count));
    }

private:
    std::mt19937 engine_;
};

/// Noise: the hardest picture to filter alike.
Texture2D RandomTexture(GraphicsDevice& device, Random& random, int side, bool mipmaps = false) {
    Texture2D texture(device, {.width = side, .height = side, .mipmaps = mipmaps});
    std::vector<Color> texels(side * side);
    std::ranges::generate(texels, [&] { return Color::FromNonPremultiplied(random.AnyColor()); });
    texture.SetData(texels);
    if (mipmaps) texture.GenerateMips();
    return texture;
}

SamplerState RandomSampler(Random& random) {
    return SamplerState::Of(random.OneOf({TextureFilter::Point, TextureFilter::Linear}),
                            random.OneOf({TextureAddressMode::Clamp, TextureAddressMode::Wrap}));
}

void DrawSpriteBatch(GraphicsDevice& device, Random& random, const Texture2D& texture, const BlendState& blend) {
    const Rect area = random.Inside(kSide, kSide / 2);
    device.SetViewport({area.x, area.y, area.width, area.height});
    device.SetScissorRect(random.Inside(kSide, kSide / 2));
    SpriteBatch batch(device);
    batch.Begin({.sort = random.OneOf({SpriteSortMode::Deferred, SpriteSortMode::BackToFront}),
                 .blend = blend,
                 .sampler = RandomSampler(random),
                 .rasterizer = {.cullMode = random.OneOf({CullMode::None, CullMode::CullCounterClockwiseFace}),
                                .scissorTestEnable = random.Coin()},
                 .transform = CreateTranslation({random.Point(-4, 4), 0})});
    for (int i = 0; i < 8; ++i) {
        batch.Draw(texture, {.position = random.Point(-8, kSide / 2.0f),
                             .size = random.Point(-8, 48),
                             .source = Rect{random.Below(8) - 2, random.Below(8) - 2, 1 + random.Below(12),
                                            1 + random.Below(12)},
                             .color = random.AnyColor(),
                             .rotation = random.Coin() ? 0 : random.Between(-3, 3),
                             .flip = random.Member<SpriteEffects>(4),
                             .depth = random.Between(-0.1f, 1.1f)});
    }
    batch.End();
}

void DrawSprites(GraphicsDevice& device, Random& random) {
    const auto preset = [&] {
        return random.OneOf(
            {BlendState::Opaque, BlendState::AlphaBlend, BlendState::Additive, BlendState::NonPremultiplied});
    };
    const Texture2D texture = RandomTexture(device, random, 12);
    const RenderTarget2D target(device, {.width = kSide, .height = kSide});
    device.SetRenderTarget(target);
    DrawSpriteBatch(device, random, texture, preset());
    device.SetRenderTarget(nullptr);
    SpriteBatch batch(device);
    batch.Begin();
    batch.Draw(target, Vector2(0), Color::White);
    batch.End();
    for (int i = 0; i < 3; ++i) DrawSpriteBatch(device, random, texture, preset());
}

void DrawBlends(GraphicsDevice& device, Random& random) {
    const auto factor = [&] { return random.Member<Blend>(int(Blend::BlendFactor)); };
    const auto function = [&] { return random.Member<BlendFunction>(int(BlendFunction::Min)); };
    const Texture2D texture = RandomTexture(device, random, 12);
    DrawSpriteBatch(device, random, texture, {factor(), factor(), function(), factor(), factor(), function()});
}

struct Vertex {
    Vector3 position, normal;
    Color color;
    Vector2 uv;

    static VertexDeclaration Declaration() {
        return {{offsetof(Vertex, position), VertexElementFormat::Vector3, VertexElementUsage::Position},
                {offsetof(Vertex, normal), VertexElementFormat::Vector3, VertexElementUsage::Normal},
                {offsetof(Vertex, color), VertexElementFormat::Color, VertexElementUsage::Color},
                {offsetof(Vertex, uv), VertexElementFormat::Vector2, VertexElementUsage::TextureCoordinate}};
    }
};

/// Twelve vertices in perspective, some of them behind the near plane.
void DrawMesh(GraphicsDevice& device, Random& random, BasicEffect& effect, PrimitiveType type) {
    effect.world = CreateRotationY(random.Between(-3, 3));
    effect.view = CreateLookAt({0, 0, 3}, {0, 0, 0}, {0, 1, 0});
    effect.projection = CreatePerspectiveFieldOfView(1, 1, 1.5f, 8);
    effect.vertexColorEnabled = true;
    effect.Apply();
    std::vector<Vertex> vertices(12);
    for (Vertex& vertex : vertices)
        vertex = {random.Point3(-2, 2), random.Point3(0.1f, 1), random.AnyColor(), random.Point(-1, 2)};
    device.DrawUserPrimitives(type, vertices);
}

void DrawMeshes(GraphicsDevice& device, Random& random) {
    for (int i = 0; i < 4; ++i) {
        BasicEffect effect(device);
        if (random.Coin()) effect.texture = RandomTexture(device, random, 4);
        if (random.Coin()) effect.EnableDefaultLighting();
        effect.fogEnabled = true;
        effect.fogEnd = random.Between(4, 20);
        effect.fogColor = random.Point3(0, 1);
        device.SetSamplerState(0, RandomSampler(random));
        device.SetBlendState(random.OneOf({BlendState::Opaque, BlendState::AlphaBlend}));
        device.SetRasterizerState({.cullMode = random.Member<CullMode>(3)});
        const auto face = [&] {
            return StencilFace{
                random.OneOf({CompareFunction::Always, CompareFunction::GreaterEqual, CompareFunction::NotEqual}),
                random.Member<StencilOperation>(8), random.Member<StencilOperation>(8),
                random.Member<StencilOperation>(8)};
        };
        device.SetDepthStencilState(i % 2 ? DepthStencilState::Default
                                          : DepthStencilState{.stencilEnable = true,
                                                              .stencil = face(),
                                                              .twoSidedStencil = true,
                                                              .counterClockwiseStencil = face(),
                                                              .referenceStencil = 1});
        DrawMesh(device, random, effect, random.OneOf({PrimitiveType::TriangleList, PrimitiveType::TriangleStrip}));
    }
}

void DrawMipmapped(GraphicsDevice& device, Random& random) {
    BasicEffect effect(device);
    effect.texture = RandomTexture(device, random, 64, true);
    device.SetRasterizerState(RasterizerState::CullNone);
    DrawMesh(device, random, effect, PrimitiveType::TriangleList);
}

void DrawLines(GraphicsDevice& device, Random& random) {
    BasicEffect effect(device);
    device.SetDepthStencilState(DepthStencilState::None);
    DrawMesh(device, random, effect, random.OneOf({PrimitiveType::LineList, PrimitiveType::LineStrip}));
}

void DrawMultisampled(GraphicsDevice& device, Random& random) {
    const RenderTarget2D target(device, {.width = kSide, .height = kSide, .depth = DepthFormat::Depth24, .samples = 4});
    device.SetRenderTarget(target);
    BasicEffect effect(device);
    device.SetRasterizerState(RasterizerState::CullNone);
    DrawMesh(device, random, effect, PrimitiveType::TriangleList);
    device.SetRenderTarget(nullptr);
    SpriteBatch batch(device);
    batch.Begin();
    batch.Draw(target, Vector2(0), Color::White);
    batch.End();
}

/// In each frame, at most `share` of the pixels have a channel that differs by more than `step`.
struct Family {
    const char* name;
    void (*draw)(GraphicsDevice&, Random&);
    Feature needs;
    int step;
    double share;
};

constexpr std::array<Family, 6> kFamilies{{
    {"Sprites", DrawSprites, Feature::ReadBack, 3, 0.01},
    {"Blends", DrawBlends, Feature::CustomBlending, 3, 0.01},
    {"Meshes", DrawMeshes, Feature::ThreeDimensionalPipeline, 3, 0.01},
    // A driver may approximate the level of detail, and noise shows every bit of that.
    {"Mipmaps", DrawMipmapped, Feature::ThreeDimensionalPipeline, 8, 0.05},
    {"Lines", DrawLines, Feature::ThreeDimensionalPipeline, 3, 0.01},
    {"Multisampling", DrawMultisampled, Feature::MultiSampleAntiAliasing, 3, 0.01},
}};

Image DrawFrame(GraphicsDevice& device, const Family& family, unsigned seed) {
    Random random(seed);
    device.SetRenderTarget(nullptr);
    device.SetBlendState(BlendState::Opaque);
    device.SetDepthStencilState(DepthStencilState::Default);
    device.SetSamplerState(0, SamplerState::LinearWrap);
    device.Clear(random.AnyColor());
    family.draw(device, random);
    return device.ReadBackBuffer();
}

struct Difference {
    double mean = 0, share = 0;
};

Difference Compare(const Image& a, const Image& b, int step) {
    Difference difference;
    for (std::size_t i = 0; i < a.Pixels().size(); ++i) {
        const Color x = a.Pixels()[i], y = b.Pixels()[i];
        const std::array channels{std::abs(x.r - y.r), std::abs(x.g - y.g), std::abs(x.b - y.b), std::abs(x.a - y.a)};
        difference.mean += (channels[0] + channels[1] + channels[2] + channels[3]) / (4.0 * kSide * kSide);
        difference.share += (std::ranges::max(channels) > step) / double(kSide * kSide);
    }
    return difference;
}

class Differential : public testing::TestWithParam<std::string> {};

TEST_P(Differential, RandomFramesMatchTheSoftwareRenderer) {
    GraphicsDevice reference(OptionsFor("software", kSide)), device(OptionsFor(GetParam(), kSide));
    for (const Family& family : kFamilies) {
        if (!device.GetCapabilities().Has(family.needs)) {
            EXPECT_THROW(DrawFrame(device, family, 1), NotSupportedError) << family.name;
            continue;
        }
        Difference worst;
        for (unsigned seed = 1; seed <= kFrames; ++seed) {
            const Image expected = DrawFrame(reference, family, seed), actual = DrawFrame(device, family, seed);
            const Difference difference = Compare(expected, actual, family.step);
            EXPECT_LE(difference.share, family.share) << family.name << ", seed " << seed;
            worst = {std::max(worst.mean, difference.mean), std::max(worst.share, difference.share)};
        }
        fmt::print("{:9} {:14} worst frame: mean difference {:.2f}, {:.2f}% of pixels beyond {}\n", GetParam(),
                   family.name, worst.mean, 100 * worst.share, family.step);
    }
}

INSTANTIATE_TEST_SUITE_P(, Differential, testing::ValuesIn(DriverRenderers()),
                         [](const auto& test) { return test.param; });
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Differential);

}  // namespace
}  // namespace tessera::test
