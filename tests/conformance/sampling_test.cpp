#include <random>

#include "support/conformance.hpp"
#include "support/reference_sampler.hpp"
#include "tessera/shader_effect.hpp"

namespace tessera::test {
namespace {

using reference::dvec3;

bool HasMips(const GraphicsDevice& device) {
    return device.GetCapabilities().Get(SurfaceFormat::Color).Has(FormatUsage::Mipmapped);
}

/// Fills every level with noise.
std::vector<reference::Level> Randomize(Texture2D& texture) {
    std::mt19937 random(5);
    std::vector<reference::Level> levels;
    for (int level = 0; level < texture.LevelCount(); ++level) {
        const glm::ivec3 size(std::max(1, texture.Width() >> level), std::max(1, texture.Height() >> level), 1);
        std::vector<Color> colors(std::size_t(size.x) * size.y);
        levels.push_back({size});
        for (Color& color : colors) {
            color = std::bit_cast<Color>(std::uint32_t(random()));
            levels.back().texels.push_back(color.ToVector());
        }
        texture.SetData(colors, level);
    }
    return levels;
}

/// Covers the target with coordinates that start at `from` and grow by `extent`.
void DrawScreen(GraphicsDevice& device, Vector2 from = {0, 0}, Vector2 extent = {1, 1}) {
    const auto corner = [&](float x, float y) {
        return VertexPositionTexture{{2 * x - 1, 1 - 2 * y, 0}, from + extent * Vector2(x, y)};
    };
    device.DrawUserPrimitives(PrimitiveType::TriangleStrip,
                              std::array{corner(0, 0), corner(1, 0), corner(0, 1), corner(1, 1)});
}

Image Sampled(GraphicsDevice& device, const Texture2D& texture, const SamplerState& state, Vector2 from,
              Vector2 extent) {
    BasicEffect effect(device);
    effect.texture = texture;
    effect.Apply();
    device.SetSamplerState(0, state);
    DrawScreen(device, from, extent);
    return device.ReadBackBuffer();
}

/// `scale` is in texels a pixel. The tolerance allows for a driver's 8-bit weights and its rough logarithm.
testing::AssertionResult MatchesDefinition(GraphicsDevice& device, const SamplerState& state, int side, float scale) {
    Texture2D texture(device, {side, side, HasMips(device)});
    const auto levels = Randomize(texture);
    const Vector2 from = Vector2(-2.3f, -4.7f) / float(side), extent(16 * scale / float(side));
    const Image picture = Sampled(device, texture, state, from, extent);
    for (int i = 0; i < 256; ++i) {
        const Vector2 at = from + extent * (Vector2(i % 16, i / 16) + 0.5f) / 16.0f;
        const Color expected = Color::FromVector(reference::Sample(levels, state, dvec3(at, 0.5), std::log2(scale)));
        auto near = IsNear(picture.At(i % 16, i / 16), expected, 3);
        if (!near) return near << " at pixel " << i << ", scale " << scale;
    }
    return testing::AssertionSuccess();
}

void ExpectAddressing(GraphicsDevice& device, SamplerState state) {
    for (const TextureFilter filter : {TextureFilter::Point, TextureFilter::Linear}) {
        state.filter = filter;
        for (const int side : {4, 5}) {
            EXPECT_TRUE(MatchesDefinition(device, state, side, 1));
            EXPECT_TRUE(MatchesDefinition(device, state, 2 * side, 2));
        }
    }
}

void ExpectFilters(GraphicsDevice& device, std::initializer_list<TextureFilter> filters) {
    for (const TextureFilter filter : filters) {
        for (const float scale : {0.25f, 2.0f, 4.0f})
            EXPECT_TRUE(MatchesDefinition(device, {filter}, 16, scale)) << "filter " << int(filter);
    }
}

/// Level n is 40 n bright.
Texture2D Ladder(GraphicsDevice& device) {
    Texture2D texture(device, {64, 64, true});
    for (int level = 0; level < 7; ++level)
        texture.SetData(std::vector(4096 >> 2 * level, Color{std::uint8_t(40 * level), 0, 0}), level);
    return texture;
}

double LevelSeen(GraphicsDevice& device, const SamplerState& state, Vector2 texelsPerPixel) {
    return Sampled(device, Ladder(device), state, {0, 0}, texelsPerPixel / 4.0f).At(7, 7).r / 40.0;
}

ShaderEffect ScreenEffect(GraphicsDevice& device, const std::string& sampler, const std::string& expression) {
    return {device,
            {.vertex = R"(#version 450
                layout(location = 0) in vec4 position;
                layout(location = 1) in vec2 uv;
                layout(location = 0) out vec2 at;
                void main() { gl_Position = position; at = uv; })",
             .fragment = "#version 450\nlayout(location = 0) in vec2 at; layout(location = 0) out vec4 result;\n"
                         "layout(binding = 0) uniform " +
                         sampler + " image;\nvoid main() { result = " + expression + "; }"}};
}

constexpr Feature k3D = Feature::ThreeDimensionalPipeline, kGlsl = Feature::ShaderEffectSourceExecution;
using enum TextureAddressMode;

CONFORMANCE(Sampling, Clamp, k3D) { ExpectAddressing(device, SamplerState::PointClamp); }

CONFORMANCE(Sampling, Wrap, k3D, Feature::WrapAddressing) {
    ExpectAddressing(device, SamplerState::PointWrap);
    ExpectAddressing(device, {.addressU = Clamp});
}

CONFORMANCE(Sampling, Mirror, k3D, Feature::MirrorAddressing) {
    ExpectAddressing(device, {.addressU = Mirror, .addressV = Mirror});
    ExpectAddressing(device, {.addressV = Mirror});
}

CONFORMANCE(Sampling, Border, k3D, Feature::BorderAddressing) {
    for (const BorderColor color : {BorderColor::Transparent, BorderColor::Black, BorderColor::White})
        ExpectAddressing(device, {.addressU = Border, .addressV = Border, .borderColor = color});
}

CONFORMANCE(Sampling, WrappingSeesWhatWasLastDrawnToATarget, k3D, Feature::WrapAddressing) {
    const RenderTarget2D target(device, {4, 4});
    device.SetRenderTarget(target);
    device.Clear(Color::Black);
    FillRect(device, {0, 0, 1, 1}, {200, 0, 0});
    device.SetRenderTarget(nullptr);
    EXPECT_TRUE(IsAll(Sampled(device, target, SamplerState::LinearWrap, {1, 1}, {0, 0}), {50, 0, 0}, 1));
}

CONFORMANCE(Sampling, FiltersThatMinifyAndMagnifyAlike, k3D) {
    using enum TextureFilter;
    ExpectFilters(device, {Linear, Point, LinearMipPoint, PointMipLinear});
}

CONFORMANCE(Sampling, FiltersThatMinifyAndMagnifyDifferently, k3D, Feature::MixedFilters) {
    using enum TextureFilter;
    ExpectFilters(device, {MinLinearMagPointMipLinear, MinLinearMagPointMipPoint, MinPointMagLinearMipLinear,
                           MinPointMagLinearMipPoint});
}

void ExpectMipsRefused(GraphicsDevice& device) {
    EXPECT_THAT([&] { LevelSeen(device, {}, {1, 1}); }, Throws<NotSupportedError>("Mipmapped"));
}

CONFORMANCE(Sampling, TheLongerSlopeChoosesTheLevel, k3D) {
    if (Has(k3D) && !HasMips(device)) return ExpectMipsRefused(device);
    EXPECT_NEAR(LevelSeen(device, {}, {1, 2.83f}), 1.5, 0.1);
    EXPECT_NEAR(LevelSeen(device, {TextureFilter::PointMipLinear}, {5.66f, 1}), 2.5, 0.1);
    EXPECT_EQ(LevelSeen(device, {TextureFilter::LinearMipPoint}, {2.4f, 1}), 1);
    EXPECT_EQ(LevelSeen(device, {TextureFilter::Point}, {3.4f, 1}), 2);
    EXPECT_EQ(LevelSeen(device, {}, {500, 1}), 6);
}

CONFORMANCE(Sampling, MaxMipLevelHidesTheLargerLevels, k3D) {
    if (Has(k3D) && !HasMips(device)) return ExpectMipsRefused(device);
    EXPECT_EQ(LevelSeen(device, {.maxMipLevel = 2}, {0.5f, 0.5f}), 2);
    EXPECT_NEAR(LevelSeen(device, {.maxMipLevel = 2}, {8, 8}), 3, 0.1);
    EXPECT_EQ(LevelSeen(device, {.maxMipLevel = 20}, {1, 1}), 6);
}

CONFORMANCE(Sampling, MipBiasMovesTheLevel, k3D, Feature::MipBias) {
    EXPECT_NEAR(LevelSeen(device, {.mipBias = 2}, {2, 2}), 3, 0.1);
    EXPECT_NEAR(LevelSeen(device, {.mipBias = -1.5f}, {4, 4}), 0.5, 0.1);
}

CONFORMANCE(Sampling, AnisotropyKeepsDetailAcrossASlantAndAveragesAlongIt, k3D, Feature::AnisotropicFiltering) {
    // Red changes from row to row, and green from column to column.
    std::vector<Color> stripes;
    stripes.reserve(64 * 64);
    for (int i = 0; i < 64 * 64; ++i)
        stripes.push_back({std::uint8_t(i / 128 % 2 * 255), std::uint8_t(i % 2 * 255), 0});
    Texture2D texture(device, {64, 64, true});
    texture.SetData(stripes);
    texture.GenerateMips();
    const auto contrast = [&](const SamplerState& state) {
        const Image picture = Sampled(device, texture, state, {0, 0}, {2, 0.25f});
        EXPECT_NEAR(picture.At(5, 4).g, 128, 24);
        return picture.At(5, 6).r - picture.At(5, 4).r;
    };
    EXPECT_NEAR(contrast(SamplerState::LinearWrap), 0, 2);
    EXPECT_GT(contrast({.filter = TextureFilter::Anisotropic, .maxAnisotropy = 16}), 100);
}

CONFORMANCE(Sampling, ACubeHasDirect3DsFacesAndOrientation, Feature::CubeTextures, kGlsl) {
    TextureCube cube(device, {2});
    const auto color = [](int face, int texel) { return Color{std::uint8_t(40 * face), std::uint8_t(60 * texel), 0}; };
    for (int face = 0; face < 6; ++face)
        cube.SetData(CubeMapFace(face), std::array{color(face, 0), color(face, 1), color(face, 2), color(face, 3)});
    ShaderEffect effect =
        ScreenEffect(device, "samplerCube", "texture(image, vec3(fract(at) * 8.0 - 4.0, floor(at.x)))");
    effect.Apply();
    device.SetTexture(0, cube);
    device.SetSamplerState(0, SamplerState::PointClamp);
    for (int i = 0; i < 24; ++i) {
        const Vector3 direction = 2.0 * reference::CubeDirection(i / 4, (i & 1) - 0.5, (i >> 1 & 1) - 0.5);
        DrawScreen(device, (Vector2(direction) + 4.0f) / 8.0f + Vector2(direction.z, 0), {0, 0});
        EXPECT_TRUE(IsAll(Picture(), color(i / 4, i % 4))) << i;
    }
}

CONFORMANCE(Sampling, AVolumeIsFilteredAndAddressedInDepth, Feature::Texture3DStorage, kGlsl) {
    const std::array<Color, 6> colors{Color::Red, Color::Lime, Color::Blue, Color::White, Color::Gray, Color::Black};
    Texture3D volume(device, {2, 1, 3});
    volume.SetData(colors);
    reference::Level level{{2, 1, 3}};
    for (const Color color : colors) level.texels.push_back(color.ToVector());
    ShaderEffect effect = ScreenEffect(device, "sampler3D", "texture(image, vec3(at.x, 0.5, at.y))");
    effect.Apply();
    device.SetTexture(0, volume);
    for (const TextureAddressMode mode : {Wrap, Clamp, Mirror}) {
        const SamplerState state{.addressU = Clamp, .addressW = mode};
        device.SetSamplerState(0, state);
        DrawScreen(device, {0, -1}, {1, 3});
        const Image picture = Picture();
        for (int y = 0; y < 16; ++y) {
            const dvec3 at((y + 0.5) / 16, 0.5, 3 * (y + 0.5) / 16 - 1);
            EXPECT_TRUE(IsNear(picture.At(y, y), Color::FromVector(FilterLevel(level, state, at, true)), 3)) << y;
        }
    }
}

CONFORMANCE(Sampling, AShadowSamplerFiltersItsComparisons, Feature::ShadowSampling, kGlsl) {
    const RenderTarget2D map(device, {.width = 2, .height = 1, .depth = DepthFormat::Depth24, .sampledDepth = true});
    device.SetRenderTarget(map);
    device.Clear(ClearOptions::All, Color::Black, 0.75f);
    DrawQuad(device, {0, 0, 1, 1}, Color::White, 0.25f);
    device.SetRenderTarget(nullptr);
    ShaderEffect effect =
        ScreenEffect(device, "sampler2DShadow", "vec4(texture(image, vec3(at.x, 0.5, at.y)), 0, 0, 1)");
    effect.Apply();
    device.SetTexture(0, map.DepthTexture());
    const auto lit = [&](SamplerState state, CompareFunction function, float u, float depth) {
        state.comparison = function;
        device.SetSamplerState(0, state);
        DrawScreen(device, {u, depth}, {0, 0});
        return Picture().At(3, 3).r;
    };
    using enum CompareFunction;
    EXPECT_EQ(lit(SamplerState::PointClamp, LessEqual, 0.4f, 0.5f), 0);
    EXPECT_EQ(lit(SamplerState::PointClamp, LessEqual, 0.6f, 0.5f), 255);
    EXPECT_EQ(lit(SamplerState::PointClamp, Greater, 0.4f, 0.5f), 255);
    EXPECT_EQ(lit(SamplerState::LinearClamp, Less, 0.4f, 0.1f), 255);
    EXPECT_NEAR(lit(SamplerState::LinearClamp, Less, 0.375f, 0.5f), 64, 2);
    EXPECT_NEAR(lit(SamplerState::LinearClamp, GreaterEqual, 0.375f, 0.5f), 191, 2);
}

/// What lies beyond a light's far plane is lit where the map is empty.
CONFORMANCE(Sampling, AShadowSamplerClampsItsReference, Feature::ShadowSampling, kGlsl) {
    const RenderTarget2D map(device, {.width = 1, .height = 1, .depth = DepthFormat::Depth16, .sampledDepth = true});
    device.SetRenderTarget(map);
    device.Clear(ClearOptions::All, Color::Black, 1);
    device.SetRenderTarget(nullptr);
    ShaderEffect effect = ScreenEffect(device, "sampler2DShadow", "vec4(texture(image, vec3(0.5, at)), 0, 0, 1)");
    effect.Apply();
    device.SetTexture(0, map.DepthTexture());
    SamplerState state = SamplerState::PointClamp;
    state.comparison = CompareFunction::LessEqual;
    device.SetSamplerState(0, state);
    DrawScreen(device, {0.5f, 1.5f}, {0, 0});
    EXPECT_EQ(Picture().At(3, 3).r, 255);
}

CONFORMANCE(Sampling, AVertexShaderReadsItsOwnSlots, Feature::VertexTextures, kGlsl) {
    Texture2D widths(device, {2, 1, false, SurfaceFormat::Single});
    widths.SetData(std::array{0.25f, 0.75f});
    ShaderEffect effect(device,
                        {.vertex = R"(#version 450
                                    layout(location = 0) in vec4 position;
                                    layout(location = 1) in vec2 uv;
                                    layout(binding = 17) uniform sampler2D edges;
                                    void main() {
                                        gl_Position = position;
                                        gl_Position.x = 2.0 * textureLod(edges, uv, 0.0).r - 1.0;
                                    })",
                         .fragment = "#version 450\nlayout(location = 0) out vec4 c; void main() { c = vec4(1); }"});
    effect.Apply();
    device.SetVertexTexture(1, widths);
    device.SetVertexSamplerState(1, SamplerState::PointClamp);
    DrawScreen(device);
    EXPECT_TRUE(Covers(Picture(), {4, 0, 8, 16}, Color::White));
}

}  // namespace
}  // namespace tessera::test
