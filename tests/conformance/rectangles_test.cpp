// The viewport, the scissor rectangle, and where pixels are sampled.
#include <climits>

#include "support/conformance.hpp"

namespace tessera::test {
namespace {

constexpr Rect kAll{0, 0, 16, 16};
constexpr RasterizerState kScissored{.scissorTestEnable = true};

CONFORMANCE(Rectangles, StartAtTheFullSize) {
    Restart({.width = 13, .height = 7});
    EXPECT_EQ(device.GetViewport(), (Viewport{0, 0, 13, 7, 0, 1}));
    EXPECT_EQ(device.GetScissorRect(), (Rect{0, 0, 13, 7}));
    device.SetRasterizerState(kScissored);
    FillRect(device, kAll, Color::White);
    EXPECT_TRUE(IsAll(Picture(), Color::White));
}

CONFORMANCE(Rectangles, ViewportMovesAndClipsSprites) {
    device.SetViewport({3, 2, 6, 5});
    FillRect(device, {1, 1, 100, 100}, Color::White);
    EXPECT_TRUE(Covers(Picture(), {4, 3, 5, 4}, Color::White));
}

CONFORMANCE(Rectangles, ViewportMapsClipSpace, Feature::ThreeDimensionalPipeline) {
    device.SetViewport({2, 4, 8, 6});
    BasicEffect(device).Apply();
    device.DrawUserPrimitives(PrimitiveType::TriangleStrip,
                              std::array<VertexPosition, 4>{{{{0, 5, 0}}, {{5, 5, 0}}, {{0, 0, 0}}, {{5, 0, 0}}}});
    EXPECT_TRUE(Covers(Picture(), {6, 4, 4, 3}, Color::White));
}

CONFORMANCE(Rectangles, OverhangingViewportIsClipped) {
    device.SetViewport({-4, 10, 24, 12});
    FillRect(device, {2, 2, 6, 20}, Color::White);
    EXPECT_TRUE(Covers(Picture(), {0, 12, 4, 4}, Color::White));
}

CONFORMANCE(Rectangles, OverhangingViewportKeepsItsScale, Feature::ThreeDimensionalPipeline) {
    device.SetViewport({-4, -6, 32, 30});
    DrawQuad(device, {6, 9, 5, 30}, Color::White);
    EXPECT_TRUE(Covers(Picture(), {2, 3, 5, 13}, Color::White));
}

CONFORMANCE(Rectangles, EmptyInvertedAndDistantViewportsShowNothing) {
    for (const Viewport& viewport :
         {Viewport{2, 2, 0, 4}, Viewport{8, 8, -4, -4}, Viewport{16, 0, 4, 4}, Viewport{INT_MAX, INT_MIN, 9, 9}}) {
        device.SetViewport(viewport);
        EXPECT_EQ(device.GetViewport(), viewport);
        FillRect(device, {-20, -20, 60, 60}, Color::White);
    }
    EXPECT_TRUE(IsAll(Picture(), Color::Black));
}

CONFORMANCE(Rectangles, DepthRangeScalesDepth, Feature::ThreeDimensionalPipeline) {
    device.Clear(ClearOptions::All, Color::Black, 0.5F);
    device.SetViewport({0, 0, 16, 16, 0.4F, 0.8F});
    DrawQuad(device, {0, 0, 1, 1}, Color::Lime, 0.24F);
    DrawQuad(device, {1, 0, 1, 1}, Color::Red, 0.26F);
    FillRect(device, {2, 0, 1, 1}, Color::Lime, 0.24F);
    FillRect(device, {3, 0, 1, 1}, Color::Red, 0.26F);
    EXPECT_TRUE(LooksLike(device.ReadBackBuffer(Rect{0, 0, 4, 1}), {"G.G."}));

    EXPECT_THROW(device.SetViewport({0, 0, 1, 1, -0.1F, 1}), ArgumentError);
    EXPECT_THROW(device.SetViewport({0, 0, 1, 1, 0, 1.1F}), ArgumentError);
    EXPECT_THROW(device.SetViewport({0, 0, 1, 1, 0.6F, 0.5F}), ArgumentError);
    EXPECT_EQ(device.GetViewport(), (Viewport{0, 0, 16, 16, 0.4F, 0.8F}));
}

CONFORMANCE(Rectangles, ScissorActsOnlyWhenEnabled) {
    device.SetScissorRect({2, 3, 4, 5});
    FillRect(device, kAll, Color::Blue);
    device.SetRasterizerState(kScissored);
    FillRect(device, kAll, Color::White);
    EXPECT_TRUE(Covers(Picture(), {2, 3, 4, 5}, Color::White));
    EXPECT_EQ(Count(Picture(), Color::Blue), 256 - 20);
}

CONFORMANCE(Rectangles, ScissorIsInTheTargetsPixelsAndCutsTheViewport, Feature::ThreeDimensionalPipeline) {
    device.SetViewport({4, 4, 8, 8});
    device.SetScissorRect({1, 6, 6, 10});
    device.SetRasterizerState(kScissored);
    DrawQuad(device, {-9, -9, 40, 40}, Color::White);
    EXPECT_TRUE(Covers(Picture(), {4, 6, 3, 6}, Color::White));
}

CONFORMANCE(Rectangles, ScissorIsClippedAndNeverAnError) {
    const std::pair<Rect, Rect> cases[] = {{{-3, -4, 5, 7}, {0, 0, 2, 3}},
                                           {{12, 13, 99, 99}, {12, 13, 4, 3}},
                                           {{5, 5, INT_MAX, INT_MAX}, {5, 5, 11, 11}},
                                           {{4, 4, 0, 3}, {}},
                                           {{9, 9, -4, -4}, {}},
                                           {{INT_MIN, INT_MIN, -5, -5}, {}},
                                           {{16, 0, 4, 4}, {}}};
    device.SetRasterizerState(kScissored);
    for (const auto& [scissor, drawn] : cases) {
        device.Clear(Color::Black);
        device.SetScissorRect(scissor);
        FillRect(device, kAll, Color::White);
        EXPECT_EQ(device.GetScissorRect(), scissor);
        EXPECT_TRUE(Covers(Picture(), drawn, Color::White));
    }
}

CONFORMANCE(Rectangles, PresentKeepsBoth) {
    device.SetViewport({2, 2, 8, 8});
    device.SetScissorRect({4, 0, 12, 6});
    device.SetRasterizerState(kScissored);
    device.Present();
    FillRect(device, kAll, Color::White);
    EXPECT_TRUE(Covers(Picture(), {4, 2, 6, 4}, Color::White));
}

CONFORMANCE(Rectangles, OnlyARealChangeOfSizeResetsBoth) {
    Restart({.width = 32, .height = 32});
    device.SetRasterizerState(kScissored);
    device.SetViewport({1, 1, 9, 9});
    device.SetScissorRect({2, 2, 4, 4});
    PresentationParameters parameters = device.GetPresentationParameters();
    device.Reset(parameters);
    FillRect(device, {0, 0, 99, 99}, Color::White);
    EXPECT_TRUE(Covers(Picture(), {2, 2, 4, 4}, Color::White));

    parameters.width = 64;
    parameters.height = 48;
    device.Reset(parameters);
    FillRect(device, {0, 0, 99, 99}, Color::White);
    EXPECT_EQ(device.GetViewport(), (Viewport{0, 0, 64, 48}));
    EXPECT_EQ(device.GetScissorRect(), (Rect{0, 0, 64, 48}));
    EXPECT_EQ(Count(Picture(), Color::White), 3072);
}

CONFORMANCE(Rectangles, EveryBindingResetsBoth) {
    const RenderTarget2D target(device, {128, 128});
    device.SetRasterizerState(kScissored);
    const auto fillAfter = [&](const auto& binding, Color color) {
        device.SetViewport({1, 1, 3, 3, 0.25F, 0.5F});
        device.SetScissorRect({2, 2, 4, 4});
        device.SetRenderTarget(binding);
        FillRect(device, {0, 0, 128, 128}, color);
    };
    for (const Color color : {Color::White, Color::Red}) {
        fillAfter(target, color);
        EXPECT_EQ(device.GetViewport(), (Viewport{0, 0, 128, 128}));
        EXPECT_EQ(device.GetScissorRect(), (Rect{0, 0, 128, 128}));
        EXPECT_EQ(Count(target.ToImage(), color), 16384);
    }
    for (const Color color : {Color::White, Color::Red}) {
        fillAfter(nullptr, color);
        EXPECT_TRUE(IsAll(Picture(), color));
    }
}

CONFORMANCE(Rectangles, StatesCanBeSavedAndRestored) {
    EXPECT_EQ(device.GetBlendState(), BlendState::Opaque);
    EXPECT_EQ(device.GetDepthStencilState(), DepthStencilState::Default);
    EXPECT_EQ(device.GetRasterizerState(), RasterizerState::CullCounterClockwise);
    EXPECT_EQ(device.GetSamplerState(15), SamplerState::LinearWrap);

    const RenderTarget2D target(device, {8, 8});
    device.SetRenderTarget(target);
    device.Clear(Color::Blue);
    device.SetBlendState(BlendState::AlphaBlend);
    device.SetRasterizerState(kScissored);
    device.SetScissorRect({1, 2, 3, 4});
    const auto targets = device.GetRenderTargets();
    const BlendState blend = device.GetBlendState();
    const RasterizerState rasterizer = device.GetRasterizerState();
    const Rect scissor = device.GetScissorRect();

    device.SetRenderTarget(nullptr);
    device.SetBlendState({});
    device.SetRasterizerState({});
    EXPECT_TRUE(device.GetRenderTargets().empty());

    device.SetRenderTargets(targets);
    device.SetBlendState(blend);
    device.SetRasterizerState(rasterizer);
    device.SetScissorRect(scissor);
    FillRect(device, kAll, {255, 0, 0, 0});
    EXPECT_TRUE(Covers(target.ToImage(), {1, 2, 3, 4}, Color::Magenta));
}

CONFORMANCE(PixelCenter, IntegerMovesMeshesByHalfAPixelAndLeavesSprites, Feature::ThreeDimensionalPipeline) {
    for (const PixelCenter center : {PixelCenter::Half, PixelCenter::Integer}) {
        Restart({.width = 16, .height = 16, .pixelCenter = center});
        auto quad = Quad({2, 2, 4, 4}, Color::Red);
        for (VertexPositionColor& vertex : quad) vertex.position += Vector3(0.25F, 0.25F, 0);
        ApplyPixelEffect(device);
        device.DrawUserPrimitives(PrimitiveType::TriangleList, quad);
        FillRect(device, {9, 9, 3, 3}, Color::Lime);
        const int start = center == PixelCenter::Half ? 2 : 3;
        EXPECT_TRUE(Covers(Picture(), {start, start, 4, 4}, Color::Red));
        EXPECT_TRUE(Covers(Picture(), {9, 9, 3, 3}, Color::Lime));
    }
}

CONFORMANCE(PixelCenter, SpritesAndMeshesSampleAlike, Feature::ThreeDimensionalPipeline) {
    std::vector<Color> texels(64);
    for (int index = 0; index < 64; ++index) texels[index] = (index + index / 8) % 2 ? Color::White : Color::Black;
    Texture2D checker(device, {8, 8});
    checker.SetData(texels);
    SpriteBatch batch(device);
    batch.Begin();
    batch.Draw(checker, Vector2(4, 4), Color::White);
    batch.End();
    const Image asSprite = Picture();
    EXPECT_EQ(Count(asSprite, Color::White), 32);
    EXPECT_EQ(Count(asSprite, Color::Black), 256 - 32);

    device.Clear(Color::Black);
    BasicEffect effect(device);
    effect.texture = checker;
    effect.projection = CreateOrthographicOffCenter(0, 16, 16, 0, 0, 1);
    effect.Apply();
    device.DrawUserPrimitives(
        PrimitiveType::TriangleStrip,
        std::array<VertexPositionTexture, 4>{
            {{{4, 4, 0}, {0, 0}}, {{12, 4, 0}, {1, 0}}, {{4, 12, 0}, {0, 1}}, {{12, 12, 0}, {1, 1}}}});
    EXPECT_TRUE(IsSame(Picture(), asSprite));
}

}  // namespace
}  // namespace tessera::test
