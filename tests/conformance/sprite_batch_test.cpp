#include <algorithm>
#include <functional>
#include <limits>
#include <numbers>
#include <random>

#include "support/conformance.hpp"
#include "tessera/shader_effect.hpp"

namespace tessera::test {
namespace {

constexpr Color kR = Color::Red, kG = Color::Lime, kB = Color::Blue, kY = Color::Yellow, kM = Color::Magenta;
constexpr Color kWhite = Color::White;
constexpr float kQuarterTurn = std::numbers::pi_v<float> / 2;
const BatchOptions kCrisp{.sampler = SamplerState::PointClamp};

Texture2D TextureOf(GraphicsDevice& device, int width, const std::vector<Color>& texels) {
    Texture2D texture(device, {width, int(texels.size()) / width});
    texture.SetData(texels);
    return texture;
}

/// RG over BY.
Texture2D Corners(GraphicsDevice& device) { return TextureOf(device, 2, {kR, kG, kB, kY}); }

/// The top left of a black target, after one sprite.
Image Drawn(GraphicsDevice& device, int width, int height, const Sprite& sprite, const BatchOptions& options = kCrisp) {
    device.Clear(Color::Black);
    SpriteBatch batch(device);
    batch.Begin(options);
    batch.Draw(Corners(device), sprite);
    batch.End();
    return device.ReadBackBuffer(Rect{0, 0, width, height});
}

CONFORMANCE(SpriteBatch, EveryOverloadPlacesItsSource) {
    const Texture2D corners = Corners(device);
    SpriteBatch batch(device);
    batch.Begin(kCrisp);
    batch.Draw(corners, Vector2{0, 0}, kWhite);
    batch.Draw(corners, Vector2{3, 0}, Rect{1, 0, 1, 2}, kWhite);
    batch.Draw(corners, Rect{5, 0, 4, 2}, kWhite);
    batch.Draw(corners, Rect{10, 0, 2, 1}, Rect{1, 1, 1, 1}, Color::Cyan);
    batch.End();
    EXPECT_TRUE(
        LooksLike(device.ReadBackBuffer(Rect{0, 0, 13, 3}), {"RG.G.RRGG.GG.", "BY.Y.BBYY....", "............."}));
}

CONFORMANCE(SpriteBatch, TheOriginIsInTexelsAndTurnsAreClockwise) {
    EXPECT_TRUE(
        LooksLike(Drawn(device, 5, 2, {.position = {3, 0}, .origin = {1, 0}, .scale = {2, 1}}), {".RRGG", ".BBYY"}));
    EXPECT_TRUE(
        LooksLike(Drawn(device, 5, 2, {.position = {3, 0}, .size = {{4, 2}}, .origin = {1, 0}, .scale = {9, 9}}),
                  {".RRGG", ".BBYY"}));
    EXPECT_TRUE(LooksLike(Drawn(device, 3, 3, {.position = {2, 1}, .rotation = kQuarterTurn}), {"...", "BR.", "YG."}));
    EXPECT_TRUE(LooksLike(Drawn(device, 3, 2, {.position = {1, 1}, .rotation = 2 * kQuarterTurn, .origin = {1, 1}}),
                          {"YB.", "GR."}));
}

CONFORMANCE(SpriteBatch, FlipsLeaveTheRectangleWhereItIs) {
    using enum SpriteEffects;
    EXPECT_TRUE(LooksLike(Drawn(device, 3, 2, {.flip = FlipHorizontally}), {"GR.", "YB."}));
    EXPECT_TRUE(LooksLike(Drawn(device, 3, 2, {.flip = FlipVertically}), {"BY.", "RG."}));
    EXPECT_TRUE(LooksLike(Drawn(device, 3, 2, {.flip = FlipHorizontally | FlipVertically}), {"YB.", "GR."}));
}

CONFORMANCE(SpriteBatch, OneNegativeScaleShowsTheBack) {
    const Sprite mirrored{.position = {2, 0}, .scale = {-1, 1}};
    EXPECT_TRUE(IsAll(Drawn(device, 4, 4, mirrored), Color::Black));
    BatchOptions options = kCrisp;
    options.rasterizer = RasterizerState::CullNone;
    EXPECT_TRUE(LooksLike(Drawn(device, 3, 2, mirrored, options), {"GR.", "YB."}));
    EXPECT_TRUE(LooksLike(Drawn(device, 3, 2, {.position = {2, 2}, .scale = {-1, -1}}), {"YB.", "GR."}));
}

CONFORMANCE(SpriteBatch, DepthOutsideZeroToOneAndEmptySourcesDrawNothing) {
    for (const Sprite& sprite : {Sprite{.depth = -0.1f}, Sprite{.depth = 1.1f}, Sprite{.source = Rect{}}})
        EXPECT_TRUE(IsAll(Drawn(device, 4, 4, sprite), Color::Black));
    EXPECT_TRUE(LooksLike(Drawn(device, 2, 1, {.depth = 1}), {"RG"}));
}

CONFORMANCE(SpriteBatch, AnOverhangingSourceIsAddressed) {
    const Sprite sprite{.source = Rect{-1, 0, 5, 1}};
    EXPECT_TRUE(LooksLike(Drawn(device, 6, 1, sprite), {"RRGGG."}));
    EXPECT_TRUE(LooksLike(Drawn(device, 6, 1, sprite, {.sampler = SamplerState::PointWrap}), {"GRGRG."}));
}

CONFORMANCE(SpriteBatch, TheTransformMovesEverySprite) {
    BatchOptions options = kCrisp;
    options.transform = CreateTranslation({1, 0, 0}) * CreateScale({2, 1, 1});
    EXPECT_TRUE(LooksLike(Drawn(device, 8, 2, {.position = {1, 0}}, options), {"...RRGG.", "...BBYY."}));
}

CONFORMANCE(SpriteBatch, TheTransformMayHavePerspective, Feature::ThreeDimensionalPipeline) {
    BatchOptions options = kCrisp;
    options.transform[3].w = 2;
    EXPECT_TRUE(LooksLike(Drawn(device, 3, 3, {.scale = {2, 2}}, options), {"RG.", "BY.", "..."}));
}

CONFORMANCE(SpriteBatch, EverySortIsStable) {
    const std::array textures{Texel(device, kWhite), Texel(device, kWhite)};
    SpriteBatch batch(device);
    // Few enough to be compared, and enough for the radix sort.
    for (const int count : {100, 2000}) {
        for (int mode = 0; mode <= int(SpriteSortMode::FrontToBack); ++mode) {
            const auto sort = SpriteSortMode(mode);
            std::mt19937 random(1);
            std::array<float, 16> topKey;
            topKey.fill(-9);
            std::array<Color, 16> top{};
            batch.Begin({.sort = sort});
            for (int i = 0; i < count; ++i) {
                const int x = i % 16, texture = i == 0 ? 0 : int(random() % 2);
                const float depths[] = {-0.0f, 0.0f, 1e-30f, 0.25f, 0.250001f, 0.25f}, depth = depths[random() % 6];
                const Color color{std::uint8_t(i), std::uint8_t(i >> 8), 0};
                batch.Draw(textures[texture], {.position = {x, 0}, .color = color, .depth = depth});
                const float keys[] = {0, 0, float(texture), -depth, depth};
                if (keys[mode] >= topKey[x]) topKey[x] = keys[mode], top[x] = color;
            }
            batch.End();
            EXPECT_THAT(device.ReadBackBuffer(Rect{0, 0, 16, 1}).Pixels(), testing::ElementsAreArray(top)) << mode;
        }
    }
}

CONFORMANCE(SpriteBatch, SpritesTestAndWriteDepthAsMeshesDo, Feature::ThreeDimensionalPipeline) {
    Restart({.width = 300, .height = 70});
    const Texture2D white = Texel(device, kWhite);
    SpriteBatch batch(device);
    const auto draw = [&](unsigned seed, bool sprites) {
        std::mt19937 random(seed);
        const auto below = [&](int end) { return int(random() % end); };
        device.Clear(ClearOptions::All, Color::Black, 0.5f);
        for (int i = 0; i < 40; ++i) {
            const Rect rect{below(300) - 20, below(70) - 20, below(90) + 1, below(60) + 1};
            const Color color = below(5) == 0 ? Color::Transparent : Color{std::uint8_t(6 * i), 255, 0};
            const float depth = float(below(5)) / 4;
            const DepthStencilState test{below(8) > 0, below(3) > 0, CompareFunction(below(8))};
            if (below(4) > 0 && sprites) {
                batch.Begin({.depthStencil = test});
                batch.Draw(white, {.position = {rect.x, rect.y},
                                   .size = {{rect.width, rect.height}},
                                   .color = color,
                                   .depth = depth});
                batch.End();
            } else {
                device.SetBlendState(BlendState::AlphaBlend);
                device.SetDepthStencilState(test);
                DrawQuad(device, rect, color, depth);
            }
        }
        return Picture();
    };
    for (unsigned seed = 0; seed < 8; ++seed) EXPECT_TRUE(IsSame(draw(seed, true), draw(seed, false))) << seed;
}

CONFORMANCE(SpriteBatch, HasNoLimitOnItsSize) {
    const Texture2D white = Texel(device, kWhite);
    SpriteBatch batch(device);
    batch.Begin();
    batch.Draw(white, Vector2{0, 0}, kG);
    for (int i = 0; i < 270'000; ++i) batch.Draw(white, Vector2{i % 1000 + 1, 0}, kR);
    batch.Draw(white, Vector2{1, 0}, kB);
    batch.End();
    EXPECT_TRUE(LooksLike(device.ReadBackBuffer(Rect{0, 0, 3, 1}), {"GBR"}));
}

CONFORMANCE(SpriteBatch, StatesAreSetAtBeginOnlyInImmediateModeAndStaySet) {
    SpriteBatch batch(device);
    batch.Begin({.blend = BlendState::NonPremultiplied});
    EXPECT_EQ(device.GetBlendState(), BlendState::Opaque);
    batch.End();
    EXPECT_EQ(device.GetBlendState(), BlendState::NonPremultiplied);
    EXPECT_EQ(device.GetSamplerState(0), SamplerState::LinearClamp);
    EXPECT_EQ(device.GetDepthStencilState(), DepthStencilState::None);

    const Texture2D white = Texel(device, kWhite);
    batch.Begin({.sort = SpriteSortMode::Immediate});
    EXPECT_EQ(device.GetBlendState(), BlendState::AlphaBlend);
    batch.Draw(white, Vector2{0, 0}, Color::Transparent);
    device.SetBlendState(BlendState::Opaque);
    batch.Draw(white, Vector2{1, 0}, Color::Transparent);
    EXPECT_TRUE(LooksLike(device.ReadBackBuffer(Rect{0, 0, 3, 1}), {". ."}));
    batch.End();
    EXPECT_EQ(device.GetBlendState(), BlendState::Opaque);
}

CONFORMANCE(SpriteBatch, TheViewportsSizeIsTakenAtBeginInImmediateModeAndOtherwiseAtEnd) {
    SpriteBatch batch(device);
    for (const auto& [sort, side] : {std::pair{SpriteSortMode::Immediate, 2}, {SpriteSortMode::Deferred, 4}}) {
        device.SetViewport({0, 0, 16, 16});
        device.Clear(Color::Black);
        batch.Begin({.sort = sort});
        device.SetViewport({1, 1, 8, 8});
        batch.Draw(Texel(device, kWhite), Rect{0, 0, 4, 4}, kWhite);
        batch.End();
        EXPECT_TRUE(Covers(Picture(), {1, 1, side, side}, kWhite));
    }
}

CONFORMANCE(SpriteBatch, AnEndThatThrowsHasChangedNothing) {
    const RenderTarget2D red(device, {1, 1});
    const Texture2D green = Texel(device, kG);
    SpriteBatch batch(device);
    device.SetRenderTarget(red);
    device.Clear(kR);
    device.SetBlendState(BlendState::Additive);
    device.SetSamplerState(0, SamplerState::PointWrap);

    batch.Begin();
    batch.Draw(green, Vector2{0}, kWhite);
    batch.Draw(red, Vector2{1, 0}, kWhite);
    EXPECT_THAT([&] { batch.End(); }, Throws<InvalidOperationError>("render target"));
    EXPECT_EQ(device.GetBlendState(), BlendState::Additive);
    EXPECT_EQ(device.GetSamplerState(0), SamplerState::PointWrap);

    device.SetRenderTarget(nullptr);
    batch.End();
    const Image picture = device.ReadBackBuffer();
    EXPECT_EQ(picture.Pixels()[0], kG);
    EXPECT_EQ(picture.Pixels()[1], kR);
}

/// A BasicEffect that is only a camera is drawn as stock sprites. One that is faded by a trifle is not.
CONFORMANCE(SpriteBatch, ABasicEffectAsACameraDrawsAsAnyOtherDoes, Feature::ThreeDimensionalPipeline) {
    const Texture2D texture = Corners(device);
    BasicEffect effect(device);
    effect.texture = texture;
    effect.vertexColorEnabled = true;
    effect.view = CreateTranslation({-3, -2, 0});
    effect.projection = CreateOrthographicOffCenter(0, 16, 16, 0, 0, -1);
    SpriteBatch batch(device);
    const auto draw = [&](float alpha) {
        effect.alpha = alpha;
        device.Clear(Color::Black);
        device.SetViewport({2, 1, 32, 16});
        batch.Begin({.sampler = SamplerState::PointClamp, .effect = &effect, .transform = CreateScale({9, 9, 1})});
        batch.Draw(texture, {.position = {4.125f, 3.75f}, .size = Vector2{6, 8}, .color = kY, .depth = 0.5f});
        batch.Draw(texture, {.position = {12.375f, 5.25f}, .size = Vector2{4}, .flip = SpriteEffects::FlipBoth});
        batch.Draw(texture, {.position = {4, 14}, .size = Vector2{2}, .depth = 1.5f});
        batch.End();
        return device.ReadBackBuffer();
    };
    const Image asSprites = draw(1), asMeshes = draw(0.99999f);
    EXPECT_EQ(asSprites.Pixels()[4 * asSprites.Width() + 6], kR);
    EXPECT_TRUE(std::ranges::equal(asSprites.Pixels(), asMeshes.Pixels()));
}

/// Calls `work` in each pass, and leaves the stock sprite program in place.
class FailsOnSecondPass : public Effect {
public:
    FailsOnSecondPass(GraphicsDevice& device, std::function<void()> work) : Effect(device), work_(std::move(work)) {}
    int PassCount() const override { return 2; }

private:
    void OnApply(int pass) override {
        work_();
        if (pass == 1) throw ArgumentError("no second pass");
        GetDevice().SetSamplerState(1, SamplerState::PointClamp);
    }

    std::function<void()> work_;
};

CONFORMANCE(SpriteBatch, AnEffectThatThrowsTakesItsEarlierPassesBack) {
    Texture2D green = Texel(device, kG), large(device, {512, 256});
    const std::vector<Color> texels(512 * 256);
    const std::function<void()> works[] = {
        [] {},
        [&] { large.SetData(texels); },
        [&] { green.SetData(std::array{kG}); },
        [&] { Texture2D(device, {1, 1}).Dispose(); },
        [&] { device.SetRenderTarget(nullptr); },
    };
    SpriteBatch batch(device);
    for (const std::function<void()>& work : works) {
        SCOPED_TRACE(&work - works);
        FailsOnSecondPass effect(device, work);
        device.Clear(kR);
        const SamplerState before = device.GetSamplerState(1);
        const std::uint64_t draws = device.GetStatistics().draws;
        batch.Begin({.effect = &effect});
        batch.Draw(green, Vector2{0}, kWhite);
        EXPECT_THROW(batch.End(), ArgumentError);
        batch.Begin({.sort = SpriteSortMode::Immediate, .effect = &effect});
        EXPECT_THROW(batch.Draw(green, Vector2{0}, kWhite), ArgumentError);
        batch.End();
        EXPECT_EQ(device.GetSamplerState(1), before);
        EXPECT_EQ(device.GetStatistics().draws, draws);
        EXPECT_EQ(device.ReadBackBuffer().Pixels()[0], kR);
    }
}

CONFORMANCE(SpriteBatch, SortsByTextureWhileAnotherBatchUsesTheSameOnes) {
    const Texture2D red = Texel(device, kR), green = Texel(device, kG);
    SpriteBatch sorted(device), other(device);
    sorted.Begin({.sort = SpriteSortMode::Texture});
    other.Begin();
    sorted.Draw(red, Vector2{1, 0}, kWhite);
    sorted.Draw(green, Vector2{0}, kWhite);
    other.Draw(green, Vector2{0, 1}, kWhite);
    other.Draw(red, Vector2{1, 1}, kWhite);
    sorted.Draw(red, Vector2{0}, kWhite);
    sorted.End();
    other.End();
    EXPECT_TRUE(LooksLike(device.ReadBackBuffer(Rect{0, 0, 2, 2}), {"GR", "GR"}));
}

CONFORMANCE(SpriteBatch, MisuseIsNamedAndLeavesItUsable) {
    Texture2D doomed = Texel(device, kR);
    const Texture2D green = Texel(device, kG);
    SpriteBatch batch(device);
    EXPECT_THAT([&] { batch.End(); }, Throws<InvalidOperationError>("Begin"));
    EXPECT_THAT([&] { batch.Draw(green, Vector2{0}, kWhite); }, Throws<InvalidOperationError>("Begin"));
    EXPECT_THAT([&] { batch.Begin({.sort = SpriteSortMode(9)}); }, Throws<ArgumentError>("SpriteSortMode"));

    batch.Begin();
    batch.Draw(doomed, Vector2{1, 0}, kWhite);
    doomed.Dispose();
    EXPECT_THROW(batch.End(), ObjectDisposedError);

    batch.Begin();
    EXPECT_THAT([&] { batch.Begin(); }, Throws<InvalidOperationError>("twice"));
    EXPECT_THROW(batch.Draw(doomed, Vector2{1, 0}, kWhite), ObjectDisposedError);
    GraphicsDevice other({.width = 1, .height = 1, .renderers = {"software"}});
    EXPECT_THROW(batch.Draw(Texel(other, kR), Vector2{1, 0}, kWhite), ArgumentError);
    batch.Draw(green, Vector2{0}, kWhite);
    batch.End();
    EXPECT_TRUE(LooksLike(device.ReadBackBuffer(Rect{0, 0, 2, 1}), {"G."}));
}

/// Adds red in its first pass and green in its second.
class TwoPasses final : public Effect {
public:
    explicit TwoPasses(GraphicsDevice& device)
        : Effect(device), shader_(device, ShaderSource{.fragment = R"(#version 450
        layout(binding = 0) uniform Values { vec4 paint; };
        layout(location = 0) out vec4 result;
        void main() { result = paint; })"}) {}

    int PassCount() const override { return 2; }

private:
    void OnApply(int pass) override {
        shader_.Set("paint", Vector4(pass == 0, pass == 1, 0, 0));
        shader_.Apply();
    }

    ShaderEffect shader_;
};

CONFORMANCE(SpriteBatch, DrawsOnceForEachPassOfItsEffect, Feature::ShaderEffects) {
    TwoPasses effect(device);
    for (const SpriteSortMode sort : {SpriteSortMode::Deferred, SpriteSortMode::Immediate})
        EXPECT_TRUE(LooksLike(Drawn(device, 3, 1, {}, {.sort = sort, .effect = &effect}), {"YY."}));
}

CONFORMANCE(SpriteBatch, AnEffectsOwnVertexShaderPlacesTheSprites, Feature::ThreeDimensionalPipeline) {
    BasicEffect effect(device);
    effect.projection = CreateOrthographicOffCenter(-1, 15, 16, 0, 0, 1);
    effect.texture = Texel(device, kM);
    BatchOptions options = kCrisp;
    options.effect = &effect;
    EXPECT_TRUE(LooksLike(Drawn(device, 4, 2, {}, options), {".RG.", ".BY."}));
}

CONFORMANCE(SpriteBatch, APaletteColoursIndexedTextures) {
    if (!Has(SurfaceFormat::Indexed8, FormatUsage::TextureStorage)) {
        EXPECT_THROW(Texture2D(device, {.width = 1, .height = 1, .format = SurfaceFormat::Indexed8}),
                     NotSupportedError);
        return;
    }
    Texture2D indexed(device, {.width = 3, .height = 1, .format = SurfaceFormat::Indexed8});
    indexed.SetData(std::array<std::uint8_t, 3>{255, 0, 7});
    std::vector<Color> colors(256, Color::Transparent);
    colors[255] = kY;
    BatchOptions options = kCrisp;
    options.palette = TextureOf(device, 256, colors);
    SpriteBatch batch(device);
    for (const auto& [row, seventh] : {std::pair{0, kR}, {1, kB}}) {
        colors[7] = seventh;
        options.palette->SetData(colors);
        batch.Begin(options);
        batch.Draw(indexed, Vector2{0, row}, kWhite);
        batch.Draw(indexed, Rect{3, row, 6, 1}, kM);
        batch.End();
    }
    EXPECT_TRUE(LooksLike(device.ReadBackBuffer(Rect{0, 0, 9, 2}), {"Y.RRR..RR", "Y.BRR..BB"}));
    options.sampler = SamplerState::LinearClamp;
    EXPECT_THAT([&] { batch.Begin(options); }, Throws<ArgumentError>("Point"));
}

CONFORMANCE(SpriteBatch, PointFilteredTilesShowNoNeighbourAndNoGapUnderAnyCamera) {
    Restart({.width = 48, .height = 48});
    std::vector<Color> texels(48 * 16);
    for (int i = 0; i < 48 * 16; ++i) texels[i] = i % 48 / 16 == 1 ? kG : kM;
    const Texture2D atlas = TextureOf(device, 48, texels);
    SpriteBatch batch(device);
    for (const float zoom : {1.0f, 1.075f, 3.0f}) {
        for (int k = 0; k < 64; ++k) {
            device.Clear(Color::Black);
            batch.Begin({.sampler = SamplerState::PointClamp,
                         .transform = CreateScale({zoom, zoom, 1}) * CreateTranslation(Vector3(-k, -k, 0) / 64.0f)});
            for (int i = 0; i < 16; ++i) batch.Draw(atlas, Vector2(i % 4, i / 4) * 16.0f, Rect{16, 0, 16, 16}, kWhite);
            batch.End();
            ASSERT_EQ(Count(Picture(), kG), 48 * 48) << "zoom " << zoom << ", shift " << k << "/64";
        }
    }
}

/// How many pixels are green when a green texel among magenta ones is stretched over 100 x 100.
int GreenOfStretchedTexel(GraphicsDevice& device, const BatchOptions& options) {
    SpriteBatch batch(device);
    batch.Begin(options);
    batch.Draw(TextureOf(device, 3, {kM, kM, kM, kM, kG, kM, kM, kM, kM}), Rect{0, 0, 100, 100}, Rect{1, 1, 1, 1},
               kWhite);
    batch.End();
    return Count(device.ReadBackBuffer(), kG);
}

CONFORMANCE(SpriteBatch, AStretchedTexelShowsItsNeighboursOnlyUnderALinearFilter) {
    Restart({.width = 100, .height = 100});
    EXPECT_EQ(GreenOfStretchedTexel(device, kCrisp), 10'000);
    EXPECT_LT(GreenOfStretchedTexel(device, {}), 100);
}

CONFORMANCE(SpriteBatch, ClampToSourceKeepsALinearFilterInside, Feature::SpriteSourceClamp) {
    Restart({.width = 100, .height = 100});
    EXPECT_EQ(GreenOfStretchedTexel(device, {.clampToSource = true}), 10'000);
}

CONFORMANCE(SpriteBatch, FarOffAndUndefinedSpritesLeaveNoMark) {
    using Limits = std::numeric_limits<float>;
    const Texture2D white = TextureOf(device, 2, std::vector(4, kWhite));
    SpriteBatch batch(device);
    batch.Begin();
    for (const float x : {Limits::quiet_NaN(), Limits::infinity(), 1e30f, -1e30f})
        batch.Draw(white, Vector2{x, 5}, kWhite);
    batch.Draw(white, {.position = {5, 5}, .rotation = Limits::quiet_NaN()});
    batch.Draw(white, {.position = {5, 5}, .scale = {Limits::infinity(), 1}});
    batch.Draw(white, Vector2{0, 0}, kWhite);
    batch.End();
    EXPECT_TRUE(Covers(Picture(), {0, 0, 2, 2}, kWhite));
    EXPECT_EQ(Count(Picture(), Color::Black), 16 * 16 - 4);
}

}  // namespace
}  // namespace tessera::test
