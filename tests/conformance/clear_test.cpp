#include <limits>

#include "support/conformance.hpp"

namespace tessera::test {
namespace {

constexpr Rect kAll{0, 0, 16, 16};

DepthStencilState StencilEquals(int reference) {
    return {.depthEnable = false,
            .stencilEnable = true,
            .stencil = {CompareFunction::Equal},
            .referenceStencil = reference};
}

CONFORMANCE(Clear, WritesAllFourChannelsWhateverTheState) {
    device.SetViewport({2, 2, 4, 4});
    device.SetRasterizerState({.scissorTestEnable = true});
    device.SetScissorRect({3, 3, 1, 1});
    if (Has(Feature::ColorWriteMasks)) device.SetBlendState({.writeChannels = {ColorWriteChannels::Red}});
    FillRect(device, kAll, Color::White);
    device.Clear({10, 20, 30, 40});
    EXPECT_TRUE(IsAll(Picture(), {10, 20, 30, 40}));
}

CONFORMANCE(Clear, EveryCombinationOfAspects, Feature::StencilBuffer, Feature::ThreeDimensionalPipeline) {
    for (int bits = 0; bits < 8; ++bits) {
        SCOPED_TRACE(bits);
        device.Clear(ClearOptions::All, Color::Blue, 0.25F, 1);
        device.SetDepthStencilState(DepthStencilState::DepthRead);
        DrawQuad(device, {15, 15, 1, 1}, Color::White);
        device.Clear(ClearOptions(bits), Color::Red, 0.75F, 2);
        DrawQuad(device, {0, 0, 1, 1}, Color::Lime, 0.5F);
        device.SetDepthStencilState(StencilEquals(2));
        DrawQuad(device, {1, 0, 1, 1}, Color::Lime);

        const Image picture = Picture();
        const Color ground = bits & 1 ? Color::Red : Color::Blue;
        EXPECT_EQ(picture.At(2, 0), ground);
        EXPECT_EQ(picture.At(0, 0), bits & 2 ? Color::Lime : ground);
        EXPECT_EQ(picture.At(1, 0), bits & 4 ? Color::Lime : ground);
    }
}

CONFORMANCE(Clear, ColorAloneAlsoSetsDepthToTheViewportsFarEndAndStencilToZero, Feature::ThreeDimensionalPipeline) {
    device.Clear(ClearOptions::Stencil, Color::Black, 1, 9);
    device.SetViewport({0, 0, 16, 16, 0, 0.5F});
    device.Clear(Color::Black);
    device.SetViewport({0, 0, 16, 16});
    DrawQuad(device, {0, 0, 1, 1}, Color::Lime, 0.49F);
    DrawQuad(device, {1, 0, 1, 1}, Color::Red, 0.51F);
    device.SetDepthStencilState(StencilEquals(0));
    DrawQuad(device, {2, 0, 1, 1}, Color::Blue);
    EXPECT_TRUE(LooksLike(device.ReadBackBuffer(Rect{0, 0, 4, 1}), {"G.B."}));
}

CONFORMANCE(Clear, RefusesDepthOutsideZeroToOne) {
    for (const float depth : {-0.01F, 1.01F, std::numeric_limits<float>::quiet_NaN()})
        EXPECT_THAT([&] { device.Clear(ClearOptions::All, Color::Red, depth); }, Throws<ArgumentError>("depth"));
    EXPECT_THROW(device.Clear(ClearOptions(8), Color::Red), ArgumentError);
    EXPECT_TRUE(IsAll(Picture(), Color::Black));
}

CONFORMANCE(Clear, PassesOverAspectsThatTheTargetLacks) {
    const RenderTarget2D target(device, {4, 4});
    device.SetRenderTarget(target);
    device.Clear(ClearOptions::All, Color::Blue, 0, 5);
    device.Clear(ClearOptions::DepthBuffer | ClearOptions::Stencil, Color::Red, 0, 5);
    device.SetDepthStencilState({.stencilEnable = true, .stencil = {CompareFunction::Never}});
    FillRect(device, {0, 0, 2, 4}, Color::Lime, 0.5F);
    EXPECT_TRUE(Covers(target.ToImage(), {0, 0, 2, 4}, Color::Lime));
    EXPECT_TRUE(Covers(target.ToImage(), {2, 0, 2, 4}, Color::Blue));
}

CONFORMANCE(Clear, Depth24HasDepthButNoStencil, Feature::DepthStencilBuffer) {
    const RenderTarget2D target(device, {2, 1, DepthFormat::Depth24});
    device.SetRenderTarget(target);
    device.Clear(ClearOptions::All, Color::Black, 0.5F, 5);
    device.SetDepthStencilState({.stencilEnable = true, .stencil = {CompareFunction::Never}});
    DrawQuad(device, {0, 0, 1, 1}, Color::Lime, 0.4F);
    DrawQuad(device, {1, 0, 1, 1}, Color::Red, 0.6F);
    EXPECT_TRUE(LooksLike(target.ToImage(), {"G."}));
}

CONFORMANCE(Clear, OfDepthOutlastsFramesThatNeverTestIt, Feature::ThreeDimensionalPipeline) {
    DrawQuad(device, kAll, Color::Blue, 0.1F);
    device.Clear(ClearOptions::DepthBuffer, Color::Black, 0.5F);
    device.SetDepthStencilState(DepthStencilState::None);
    FillRect(device, kAll, Color::Black);
    device.Present();
    device.SetDepthStencilState(DepthStencilState::Default);
    DrawQuad(device, {0, 0, 8, 16}, Color::Lime, 0.4F);
    DrawQuad(device, kAll, Color::Red, 0.6F);
    EXPECT_TRUE(Covers(Picture(), {0, 0, 8, 16}, Color::Lime));
    EXPECT_EQ(Count(Picture(), Color::Red), 0);
}

}  // namespace
}  // namespace tessera::test
