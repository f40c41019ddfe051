// The depth and stencil tests, and the queries that count or time what is drawn.
#include "support/conformance.hpp"
#include "tessera/queries.hpp"

namespace tessera::test {
namespace {

using namespace std::chrono_literals;
constexpr Feature k3D = Feature::ThreeDimensionalPipeline;
constexpr Rect kAll{0, 0, 16, 16};

/// For each CompareFunction, where an incoming value that is less, equal and greater passes.
constexpr std::array kPasses{"WWW", "...", "W..", "WW.", ".W.", ".WW", "..W", "W.W"};

/// Finds the stencil value of pixel (x, 0), one bit at a time.
int StencilAt(GraphicsDevice& device, int x) {
    device.Clear(ClearOptions::Target, Color::Black);
    device.SetBlendState(BlendState::Additive);
    for (int bit = 1; bit < 256; bit *= 2) {
        device.SetDepthStencilState(
            {.depthEnable = false, .stencilEnable = true, .stencil = {CompareFunction::NotEqual}, .stencilMask = bit});
        DrawQuad(device, {x, 0, 1, 1}, {std::uint8_t(bit), 0, 0});
    }
    device.SetBlendState(BlendState::Opaque);
    return device.ReadBackBuffer().At(x, 0).r;
}

CONFORMANCE(Depth, EveryFunctionInEveryFormat, Feature::DepthStencilBuffer) {
    for (const DepthFormat format : {DepthFormat::Depth16, DepthFormat::Depth24, DepthFormat::Depth24Stencil8}) {
        if (format == DepthFormat::Depth24Stencil8 && !Has(Feature::StencilBuffer)) continue;
        const RenderTarget2D target(device, {3, 1, format});
        device.SetRenderTarget(target);
        for (int function = 0; function < 8; ++function)
            for (const auto draw : {DrawQuad, FillRect}) {
                device.Clear(Color::Black);
                device.SetDepthStencilState(DepthStencilState::Default);
                draw(device, kAll, Color::Black, 0.5F);
                device.SetDepthStencilState({.depthFunction = CompareFunction(function)});
                for (int x = 0; const float depth : {0.499F, 0.5F, 0.501F})
                    draw(device, {x++, 0, 1, 1}, Color::White, depth);
                EXPECT_TRUE(LooksLike(target.ToImage(), {kPasses[function]})) << int(format) << ", " << function;
            }
    }
}

CONFORMANCE(Depth, IsWrittenOnlyByAStateThatTestsAndWrites, k3D) {
    for (int x = 0;
         const DepthStencilState& state : {DepthStencilState::Default, DepthStencilState::DepthRead,
                                           DepthStencilState::None, DepthStencilState{.depthEnable = false}}) {
        device.SetDepthStencilState(state);
        DrawQuad(device, {x++, 0, 1, 1}, Color::Red, 0.2F);
    }
    device.SetDepthStencilState(DepthStencilState::Default);
    DrawQuad(device, kAll, Color::Lime, 0.6F);
    EXPECT_TRUE(LooksLike(device.ReadBackBuffer(Rect{0, 0, 4, 1}), {"RGGG"}));
}

CONFORMANCE(Depth, CrossingSurfacesMeetWhereTheyShould, k3D) {
    auto slope = Quad(kAll, Color::Red);
    for (VertexPositionColor& vertex : slope) vertex.position.z = vertex.position.y / 16;
    DrawQuad(device, kAll, Color::Lime, 0.25F);
    device.Flush();
    device.DrawUserPrimitives(PrimitiveType::TriangleList, slope);
    EXPECT_TRUE(Covers(Picture(), {0, 0, 16, 4}, Color::Red));
}

CONFORMANCE(Depth, BiasIsAddedToTheDepth, k3D) {
    for (const DepthFormat format : {DepthFormat::Depth16, DepthFormat::Depth24Stencil8}) {
        Restart({.width = 2, .height = 1, .depth = format});
        device.Clear(ClearOptions::All, Color::Black, 0.5F);
        device.SetRasterizerState({.depthBias = -0.01F});
        DrawQuad(device, {0, 0, 1, 1}, Color::Lime, 0.509F);
        DrawQuad(device, {1, 0, 1, 1}, Color::Red, 0.511F);
        EXPECT_TRUE(LooksLike(Picture(), {"G."})) << int(format);
    }
}

CONFORMANCE(Depth, SlopeBiasScalesWithTheSlope, k3D) {
    auto slope = Quad(kAll, Color::Red);
    for (VertexPositionColor& vertex : slope) vertex.position.z = vertex.position.x / 32;
    device.Clear(ClearOptions::All, Color::Black, 0.25F);
    device.SetRasterizerState({.slopeScaleDepthBias = 3});
    ApplyPixelEffect(device);
    device.DrawUserPrimitives(PrimitiveType::TriangleList, slope);
    EXPECT_TRUE(Covers(Picture(), {0, 0, 5, 16}, Color::Red));
}

CONFORMANCE(Stencil, EveryFunctionComparesTheMaskedReference, Feature::StencilBuffer) {
    for (int function = 0; function < 8; ++function)
        for (const auto draw : {DrawQuad, FillRect}) {
            device.Clear(ClearOptions::All, Color::Black, 1, 0xA5);
            device.SetDepthStencilState(
                {.stencilEnable = true, .stencil = {CompareFunction(function)}, .stencilMask = 0x0F});
            for (int x = 0; x < 3; ++x) {
                device.SetReferenceStencil(0x134 + x);
                draw(device, {x, 0, 1, 1}, Color::White, 0);
            }
            EXPECT_TRUE(LooksLike(device.ReadBackBuffer(Rect{0, 0, 3, 1}), {kPasses[function]})) << function;
        }
}

CONFORMANCE(Stencil, EveryOperation, Feature::StencilBuffer) {
    // From 0, 7 and 255, with a reference of 42.
    constexpr int kResults[8][3] = {{0, 7, 255},   {0, 0, 0},   {42, 42, 42}, {1, 8, 0},
                                    {255, 6, 254}, {1, 8, 255}, {0, 6, 254},  {255, 248, 0}};
    for (int operation = 0; operation < 8; ++operation)
        for (int column = 0; const int start : {0, 7, 255}) {
            device.Clear(ClearOptions::All, Color::Black, 1, start);
            device.SetDepthStencilState(
                {.stencilEnable = true, .stencil = {.pass = StencilOperation(operation)}, .referenceStencil = 42});
            DrawQuad(device, kAll, Color::White);
            EXPECT_EQ(StencilAt(device, 0), kResults[operation][column++]) << operation << " from " << start;
        }
}

CONFORMANCE(Stencil, EachOutcomeHasItsOperationUnderTheWriteMask, Feature::StencilBuffer) {
    using enum StencilOperation;
    device.Clear(ClearOptions::All, Color::Black, 0.5F, 0x55);
    device.SetDepthStencilState({.stencilEnable = true,
                                 .stencil = {CompareFunction::Equal, Increment, Zero, Invert},
                                 .referenceStencil = 0x55,
                                 .stencilWriteMask = 0x0F});
    DrawQuad(device, {0, 0, 1, 1}, Color::White, 0.25F);
    DrawQuad(device, {1, 0, 1, 1}, Color::White, 0.75F);
    device.SetReferenceStencil(1);
    DrawQuad(device, {2, 0, 1, 1}, Color::White, 0.25F);
    EXPECT_TRUE(Covers(Picture(), {0, 0, 1, 1}, Color::White));
    for (int x = 0; const int value : {0x56, 0x5A, 0x50, 0x55}) EXPECT_EQ(StencilAt(device, x++), value);
}

CONFORMANCE(Stencil, CounterClockwiseFacesHaveTheirOwnOnlyIfTwoSided, Feature::StencilBuffer) {
    device.SetRasterizerState(RasterizerState::CullNone);
    for (const bool twoSided : {false, true}) {
        device.Clear(ClearOptions::All, Color::Black, 1, 10);
        device.SetDepthStencilState({.stencilEnable = true,
                                     .stencil = {.pass = StencilOperation::Increment},
                                     .twoSidedStencil = twoSided,
                                     .counterClockwiseStencil = {.pass = StencilOperation::Decrement}});
        DrawQuad(device, {0, 0, 1, 1}, Color::White);
        DrawQuad(device, {2, 0, -1, 1}, Color::White);
        EXPECT_EQ(StencilAt(device, 0), 11);
        EXPECT_EQ(StencilAt(device, 1), twoSided ? 9 : 11);
    }
}

CONFORMANCE(Occlusion, CountsWhatPassesAcrossPassesAndFrames, Feature::OcclusionQueries) {
    const bool exact = Has(Feature::ExactOcclusionCounts);
    OcclusionQuery query(device), hidden(device);
    DrawQuad(device, {0, 0, 8, 16}, Color::Blue, 0.2F);
    query.Begin();
    DrawQuad(device, {4, 0, 10, 3}, Color::Red, 0.5F);
    device.Present();
    device.SetRenderTarget(RenderTarget2D(device, {4, 4}));
    device.Clear(Color::White);
    FillRect(device, kAll, Color::Red);
    FillRect(device, kAll, Color::Lime);
    query.End();
    device.SetRenderTarget(nullptr);
    DrawQuad(device, {8, 8, 8, 8}, Color::Lime);
    hidden.Begin();
    DrawQuad(device, {0, 0, 8, 8}, Color::Red, 0.5F);
    hidden.End();

    EXPECT_EQ(hidden.PixelCount(), 0);
    EXPECT_TRUE(query.IsComplete());
    EXPECT_TRUE(exact ? query.PixelCount() == 18 + 32 : query.PixelCount() > 0) << query.PixelCount();
    query.Begin();
    query.End();
    EXPECT_EQ(query.PixelCount(), 0);
}

CONFORMANCE(Occlusion, CountsSamplesAndNotDiscardedPixels, Feature::OcclusionQueries,
            Feature::MultiSampleAntiAliasing) {
    OcclusionQuery query(device);
    device.SetRenderTarget(RenderTarget2D(device, {4, 4, DepthFormat::None, 4}));
    Texture2D half(device, {2, 1});
    half.SetData(std::array{Color::Transparent, Color::White});
    AlphaTestEffect effect(device);
    effect.texture = half;
    effect.Apply();
    device.SetSamplerState(0, SamplerState::PointClamp);
    query.Begin();
    device.DrawUserPrimitives(
        PrimitiveType::TriangleStrip,
        std::array<VertexPositionTexture, 4>{
            {{{-1, 1, 0}, {0, 0}}, {{1, 1, 0}, {1, 0}}, {{-1, -1, 0}, {0, 1}}, {{1, -1, 0}, {1, 1}}}});
    query.End();
    EXPECT_TRUE(Has(Feature::ExactOcclusionCounts) ? query.PixelCount() == 32 : query.PixelCount() > 0)
        << query.PixelCount();
}

CONFORMANCE(Occlusion, MisuseIsRefused, Feature::OcclusionQueries) {
    OcclusionQuery query(device), other(device);
    EXPECT_FALSE(query.IsComplete());
    EXPECT_THROW(query.End(), InvalidOperationError);
    EXPECT_THROW(query.PixelCount(), InvalidOperationError);
    query.Begin();
    EXPECT_THROW(query.Begin(), InvalidOperationError);
    EXPECT_THROW(other.Begin(), InvalidOperationError);
    EXPECT_THROW(query.PixelCount(), InvalidOperationError);
    DrawQuad(device, kAll, Color::Red);

    query.Dispose();
    device.Flush();
    DrawQuad(device, kAll, Color::Red);
    other.Begin();
    DrawQuad(device, {0, 0, 1, 1}, Color::Red);
    other.End();
    EXPECT_EQ(other.PixelCount(), 1);
}

CONFORMANCE(Fences, CompleteInOrder) {
    EXPECT_TRUE(Fence(device).Wait());
    FillRect(device, kAll, Color::Red);
    const Fence first(device);
    FillRect(device, kAll, Color::Lime);
    const Fence second(device);
    EXPECT_TRUE(second.Wait(1h));
    EXPECT_TRUE(first.IsComplete());
    EXPECT_TRUE(second.Wait(-1s));
    EXPECT_TRUE(IsAll(Picture(), Color::Lime));
}

CONFORMANCE(Timers, MeasureNoMoreThanTheWallClock, Feature::GpuTimers) {
    GpuTimer timer(device);
    EXPECT_THROW(timer.Elapsed(), InvalidOperationError);
    const auto start = std::chrono::steady_clock::now();
    timer.Begin();
    DrawQuad(device, kAll, Color::Red);
    timer.End();
    EXPECT_GT(timer.Elapsed(), 0ns);
    EXPECT_LE(timer.Elapsed(), std::chrono::steady_clock::now() - start);
    EXPECT_TRUE(timer.IsComplete());
}

}  // namespace
}  // namespace tessera::test
