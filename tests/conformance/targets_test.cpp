// Render targets, multisampling, copies and the back buffer.
#include "support/conformance.hpp"
#include "tessera/shader_effect.hpp"

namespace tessera::test {
namespace {

constexpr Rect kAll{0, 0, 16, 16};
constexpr std::array kFaceColors{Color::Red, Color::Lime, Color::Blue, Color::Yellow, Color::Cyan, Color::Magenta};

Image FaceOf(const TextureCube& cube, int face, int level = 0) {
    const int size = cube.Size() >> level;
    return {size, size, cube.GetData<Color>(CubeMapFace(face), level)};
}

/// Covers the target with red in output 0, green in 1, blue in 2 and white in 3.
void DrawFourOutputs(GraphicsDevice& device) {
    ShaderEffect(device, {.vertex = "#version 450\nlayout(location = 0) in vec3 position;"
                                    "void main() { gl_Position = vec4(position, 1); }",
                          .fragment = "#version 450\nlayout(location = 0) out vec4 a; layout(location = 1) out vec4 b;"
                                      "layout(location = 2) out vec4 c; layout(location = 3) out vec4 d;"
                                      "void main() { a = vec4(1, 0, 0, 1); b = a.grba; c = a.bgra; d = vec4(1); }"})
        .Apply();
    device.DrawUserPrimitives(PrimitiveType::TriangleList,
                              std::array<VertexPosition, 3>{{{{-1, -1, 0}}, {{-1, 3, 0}}, {{3, -1, 0}}}});
}

/// A white quad whose right edge runs through the middle of column 2.
void DrawToHalfOfColumnTwo(GraphicsDevice& device, Color color = Color::White, float depth = 0) {
    auto quad = Quad({-1, -1, 3, 40}, color, depth);
    for (VertexPositionColor& vertex : quad) vertex.position.x += 0.5F;
    ApplyPixelEffect(device);
    device.DrawUserPrimitives(PrimitiveType::TriangleList, quad);
}

CONFORMANCE(Targets, StayUprightThroughAnyNumberOfPasses) {
    const RenderTarget2D first(device, {4, 4}), second(device, {4, 4});
    device.SetRenderTarget(first);
    device.Clear(Color::Black);
    FillRect(device, {0, 0, 4, 1}, Color::Red);
    FillRect(device, {0, 3, 3, 1}, Color::Blue);
    device.SetRenderTarget(second);
    DrawTexture(device, first, {0, 0, 4, 4});
    device.SetRenderTarget(nullptr);
    DrawTexture(device, first, {0, 0, 4, 4});
    DrawTexture(device, second, {4, 0, 4, 4});
    for (const Image& image : {first.ToImage(), second.ToImage(), device.ReadBackBuffer(Rect{0, 0, 4, 4}),
                               device.ReadBackBuffer(Rect{4, 0, 4, 4})})
        EXPECT_TRUE(LooksLike(image, {"RRRR", "....", "....", "BBB."}));
}

CONFORMANCE(Targets, ReadsGiveExactlyTheSurfaceAskedFor) {
    const RenderTarget2D target(device, {16, 16});
    EXPECT_TRUE(IsAll(target.ToImage(), Color::Transparent));
    FillRect(device, {1, 2, 2, 1}, Color::Red);
    device.SetRenderTarget(target);
    FillRect(device, {5, 6, 1, 2}, Color::Lime);
    EXPECT_TRUE(LooksLike(device.ReadBackBuffer(Rect{0, 1, 4, 2}), {"....", ".RR."}));
    EXPECT_THAT(target.GetData<Color>(0, Rect{5, 5, 1, 3}),
                testing::ElementsAre(Color::Transparent, Color::Lime, Color::Lime));

    FillRect(device, {5, 5, 1, 1}, Color::Lime);
    EXPECT_TRUE(Covers(target.ToImage(), {5, 5, 1, 3}, Color::Lime));
    std::array<Color, 2> pixels;
    device.GetBackBufferData(pixels, Rect{2, 2, 2, 1});
    EXPECT_THAT(pixels, testing::ElementsAre(Color::Red, Color::Black));
    EXPECT_THROW(device.ReadBackBuffer(Rect{8, 8, 9, 1}), ArgumentError);
    EXPECT_THROW(device.ReadBackBuffer(Rect{0, 0, 0, 1}), ArgumentError);
    EXPECT_THROW(device.GetBackBufferData(pixels), ArgumentError);
}

CONFORMANCE(Targets, UsageDecidesWhatABindingKeeps) {
    using enum RenderTargetUsage;
    for (const RenderTargetUsage usage : {PreserveContents, PlatformContents, DiscardContents}) {
        const RenderTarget2D target(device, {.width = 4, .height = 4, .usage = usage});
        device.SetRenderTarget(target);
        device.Clear({10, 20, 30, 40});
        device.SetRenderTarget(nullptr);
        EXPECT_TRUE(IsAll(target.ToImage(), {10, 20, 30, 40}));
        device.SetRenderTarget(target);
        EXPECT_TRUE(IsAll(target.ToImage(), usage == DiscardContents ? Color::Black : Color{10, 20, 30, 40}));
        device.Clear(Color::Red);
        device.SetRenderTarget(target);
        EXPECT_TRUE(IsAll(target.ToImage(), usage == DiscardContents ? Color::Black : Color::Red));
    }
}

CONFORMANCE(Targets, UsageAppliesToDepthAndStencilToo, Feature::StencilBuffer) {
    for (const auto usage : {RenderTargetUsage::PreserveContents, RenderTargetUsage::DiscardContents}) {
        const RenderTarget2D target(device,
                                    {.width = 2, .height = 1, .depth = DepthFormat::Depth24Stencil8, .usage = usage});
        device.SetRenderTarget(target);
        device.SetDepthStencilState(
            {.stencilEnable = true, .stencil = {.pass = StencilOperation::Replace}, .referenceStencil = 7});
        DrawQuad(device, kAll, Color::Black, 0.25F);
        device.SetRenderTarget(nullptr);
        device.SetRenderTarget(target);
        device.SetDepthStencilState(DepthStencilState::Default);
        DrawQuad(device, {0, 0, 1, 1}, Color::White, 0.999F);
        device.SetDepthStencilState({.depthEnable = false, .stencilEnable = true, .stencil = {CompareFunction::Equal}});
        DrawQuad(device, {1, 0, 1, 1}, Color::White);
        EXPECT_TRUE(LooksLike(target.ToImage(), {usage == RenderTargetUsage::DiscardContents ? "WW" : ".."}));
    }
}

CONFORMANCE(Targets, TheBackBufferSurvivesAnotherTargetUnlessItDiscards) {
    for (const bool discard : {false, true}) {
        Restart({.width = 16, .height = 16, .discardContents = discard});
        device.Clear({10, 20, 30});
        device.SetRenderTarget(RenderTarget2D(device, {8, 8}));
        device.SetRenderTarget(nullptr);
        EXPECT_TRUE(IsAll(Picture(), discard ? Color::Black : Color{10, 20, 30}));
    }
}

CONFORMANCE(Targets, ABoundTargetCannotBeSampledOrPresented) {
    const RenderTarget2D target(device, {4, 4});
    device.SetTexture(3, target);
    device.SetRenderTarget(target);
    EXPECT_FALSE(device.GetTexture(3));
    device.Clear(Color::Blue);
    EXPECT_THAT([&] { device.SetTexture(0, target); }, Throws<InvalidOperationError>("bound as a render target"));
    EXPECT_THROW(DrawTexture(device, target, {0, 0, 2, 2}), InvalidOperationError);
    EXPECT_THROW(device.CopyToTexture(target), InvalidOperationError);
    EXPECT_THROW(device.Present(), InvalidOperationError);
    FillRect(device, {0, 0, 1, 4}, Color::Red);
    EXPECT_TRUE(Covers(target.ToImage(), {1, 0, 3, 4}, Color::Blue));
}

CONFORMANCE(Targets, BadSetsAreRefusedAndChangeNothing, Feature::MultipleRenderTargets, Feature::CubeTextures) {
    const auto make = [&](int size, int samples = 1) {
        return RenderTarget2D(device, {size, size, DepthFormat::None, samples});
    };
    const RenderTarget2D bound = make(4), a = make(4), b = make(4), c = make(4), d = make(4);
    RenderTarget2D disposed = make(4);
    disposed.Dispose();
    const RenderTargetCube cube(device, {4});
    device.SetRenderTarget(bound);
    device.SetViewport({1, 1, 2, 2});

    EXPECT_THAT([&] { device.SetRenderTargets({bound, a, b, c, d}); }, Throws<ArgumentError>("at most 4"));
    EXPECT_THROW(device.SetRenderTargets({a, disposed}), ObjectDisposedError);
    EXPECT_THAT([&] { device.SetRenderTarget(cube, CubeMapFace(6)); }, Throws<ArgumentError>("CubeMapFace"));
    EXPECT_THAT([&] { device.SetRenderTargets({a, make(8)}); }, Throws<ArgumentError>("one size"));
    EXPECT_THAT([&] { device.SetRenderTargets({a, b, a}); }, Throws<ArgumentError>("twice"));
    EXPECT_THROW(device.SetRenderTargets({{cube, CubeMapFace::NegativeY}, {cube, CubeMapFace::NegativeY}}),
                 ArgumentError);
    if (const int samples = device.BestSampleCount(SurfaceFormat::Color, 4); samples > 1) {
        EXPECT_THAT([&] { device.SetRenderTargets({a, make(4, samples)}); }, Throws<ArgumentError>("one sample count"));
    }
    EXPECT_THROW(make(0), ArgumentError);
    EXPECT_THROW(make(4, 3), ArgumentError);

    FillRect(device, kAll, Color::White);
    EXPECT_TRUE(Covers(bound.ToImage(), {1, 1, 2, 2}, Color::White));
    EXPECT_TRUE(IsAll(a.ToImage(), Color::Transparent));
}

CONFORMANCE(Targets, EachOfFourGetsItsOwnOutput, Feature::MultipleRenderTargets, Feature::ShaderEffects) {
    std::vector<RenderTarget2D> targets;
    targets.reserve(4);
    for (int index = 0; index < 4; ++index) targets.emplace_back(device, RenderTargetOptions{4, 4});
    device.SetScissorRect({0, 0, 1, 1});
    device.SetRenderTargets({targets[0], targets[1], targets[2], targets[3]});
    EXPECT_EQ(device.GetScissorRect(), (Rect{0, 0, 4, 4}));
    device.Clear(Color::Yellow);
    device.SetViewport({0, 0, 3, 4});
    DrawFourOutputs(device);
    for (int index = 0; const Color color : {Color::Red, Color::Lime, Color::Blue, Color::White}) {
        EXPECT_TRUE(Covers(targets[index].ToImage(), {0, 0, 3, 4}, color));
        EXPECT_TRUE(Covers(targets[index++].ToImage(), {3, 0, 1, 4}, Color::Yellow));
    }
}

CONFORMANCE(Targets, EachHasItsOwnWriteMask, Feature::MultipleRenderTargets, Feature::IndependentWriteMasks,
            Feature::ShaderEffects) {
    using enum ColorWriteChannels;
    const RenderTarget2D a(device, {2, 2}), b(device, {2, 2}), c(device, {2, 2});
    device.SetRenderTargets({a, b, c});
    device.Clear({9, 9, 9, 9});
    device.SetBlendState({.writeChannels = {Red, Green | Alpha, None}});
    DrawFourOutputs(device);
    EXPECT_TRUE(IsAll(a.ToImage(), {255, 9, 9, 9}));
    EXPECT_TRUE(IsAll(b.ToImage(), {9, 255, 9, 255}));
    EXPECT_TRUE(IsAll(c.ToImage(), {9, 9, 9, 9}));
}

CONFORMANCE(Targets, OneWithNoOutputIsLeftAlone, Feature::MultipleRenderTargets) {
    const RenderTarget2D a(device, {2, 1}), b(device, {2, 1});
    device.SetRenderTargets({a, b});
    device.Clear(Color::Blue);
    DrawQuad(device, {0, 0, 1, 1}, Color::Red);
    FillRect(device, {1, 0, 1, 1}, Color::Lime);
    EXPECT_TRUE(LooksLike(a.ToImage(), {"RG"}));
    EXPECT_TRUE(LooksLike(b.ToImage(), {"BB"}));
}

CONFORMANCE(Targets, CubeFacesAreSeparateAndUpright, Feature::CubeTextures) {
    for (const int wanted : {1, 4}) {
        const RenderTargetCube cube(device,
                                    {2, DepthFormat::Depth24, device.BestSampleCount(SurfaceFormat::Color, wanted)});
        for (int face = 0; face < 6; ++face) {
            device.SetViewport({0, 0, 1, 1});
            device.SetRenderTarget(cube, CubeMapFace(face));
            device.Clear(Color::Black);
            DrawQuad(device, {0, 0, 2, 1}, kFaceColors[face], 0.1F * float(face));
        }
        for (int face = 0; face < 6; ++face) EXPECT_TRUE(Covers(FaceOf(cube, face), {0, 0, 2, 1}, kFaceColors[face]));
    }
}

CONFORMANCE(Targets, TwoFacesOfOneCubeCanBeBoundTogether, Feature::CubeTextures, Feature::MultipleRenderTargets,
            Feature::ShaderEffects) {
    const RenderTargetCube cube(device, {2});
    device.SetRenderTargets({{cube, CubeMapFace::NegativeZ}, {cube, CubeMapFace::NegativeX}});
    DrawFourOutputs(device);
    EXPECT_TRUE(IsAll(FaceOf(cube, 5), Color::Red));
    EXPECT_TRUE(IsAll(FaceOf(cube, 1), Color::Lime));
    EXPECT_TRUE(IsAll(FaceOf(cube, 0), Color::Transparent));
}

CONFORMANCE(Targets, MipsFollowWhatWasDrawn, Feature::CubeTextures) {
    const RenderTarget2D target(device, {.width = 4, .height = 4, .mipmaps = true});
    device.SetRenderTarget(target);
    device.Clear(Color::Black);
    FillRect(device, {0, 0, 2, 4}, Color::White);
    EXPECT_TRUE(LooksLike(target.ToImage(1), {"W.", "W."}));
    FillRect(device, {2, 0, 2, 4}, Color::Red);
    device.SetRenderTarget(nullptr);
    DrawTexture(device, target, {0, 0, 1, 1});
    EXPECT_TRUE(IsNear(Picture().At(0, 0), {255, 128, 128}));

    const RenderTargetCube cube(device, {.size = 4, .mipmaps = true});
    for (int face = 0; face < 6; ++face) {
        device.SetRenderTarget(cube, CubeMapFace(face));
        device.Clear(kFaceColors[face]);
    }
    for (int face = 0; face < 6; ++face) EXPECT_TRUE(IsAll(FaceOf(cube, face, 2), kFaceColors[face]));
}

CONFORMANCE(Targets, DepthCanBeSampled, Feature::ShadowSampling) {
    const RenderTarget2D target(device, {.width = 2, .height = 1, .depth = DepthFormat::Depth24, .sampledDepth = true});
    device.SetRenderTarget(target);
    device.Clear(ClearOptions::All, Color::Black, 0.8F);
    DrawQuad(device, {0, 0, 1, 1}, Color::White, 0.2F);
    EXPECT_THROW(device.SetTexture(0, target.DepthTexture()), InvalidOperationError);
    device.SetRenderTarget(nullptr);
    DrawTexture(device, target.DepthTexture(), {0, 0, 2, 1});
    device.SetRenderTarget(target);
    device.Clear(ClearOptions::DepthBuffer, Color::Black, 0.4F);
    device.SetRenderTarget(nullptr);
    DrawTexture(device, target.DepthTexture(), {2, 0, 2, 1});

    for (int x = 0; const int depth : {51, 204, 102, 102})
        EXPECT_TRUE(IsNear(Picture().At(x++, 0), {std::uint8_t(depth), 255, 255}));
    EXPECT_THROW(target.DepthTexture().GetData<float>(), InvalidOperationError);
    EXPECT_THAT([&] { RenderTarget2D(device, {1, 1, DepthFormat::Depth24}).DepthTexture(); },
                Throws<InvalidOperationError>("sampledDepth"));
}

CONFORMANCE(Targets, EveryFormatAndSampleCountWorksOrIsRefusedByName) {
    for (int index = 0; index < kSurfaceFormatCount; ++index)
        for (const int samples : {1, 2, 4, 8}) {
            const auto format = SurfaceFormat(index);
            SCOPED_TRACE(testing::Message() << Describe(format).name << " with " << samples);
            const RenderTargetOptions options{4, 4, DepthFormat::None, samples, format};
            if (device.BestSampleCount(format, samples) != samples) {
                EXPECT_THAT([&] { RenderTarget2D(device, options); }, Throws<NotSupportedError>("needs"));
                continue;
            }
            const RenderTarget2D target(device, options);
            EXPECT_EQ(target.SampleCount(), samples);
            device.SetRenderTarget(target);
            device.Clear(Color::White);
            EXPECT_TRUE(IsAll(target.ToImage(), format == SurfaceFormat::Alpha8 ? Color::Black : Color::White));
        }
}

CONFORMANCE(Multisampling, ResolvesEdgesAndKeepsSamplesBetweenPasses, Feature::MultiSampleAntiAliasing) {
    for (const int samples : {2, 4, 8}) {
        if (samples != 4 && device.BestSampleCount(SurfaceFormat::Color, samples) != samples) continue;
        const RenderTarget2D target(device, {4, 1, DepthFormat::Depth24, samples});
        device.SetRenderTarget(target);
        device.Clear(Color::Black);
        DrawToHalfOfColumnTwo(device, Color::Red, 0.25F);
        EXPECT_TRUE(LooksLike(target.ToImage(), {"RR?."}));
        EXPECT_TRUE(IsNear(target.ToImage().At(2, 0), {128, 0, 0}));

        device.SetRenderTarget(nullptr);
        device.SetRenderTarget(target);
        DrawQuad(device, kAll, Color::Blue, 0.5F);
        device.SetRenderTarget(nullptr);
        DrawTexture(device, target, {0, 0, 4, 1});
        EXPECT_TRUE(IsNear(Picture().At(2, 0), {128, 0, 128}));
        EXPECT_THROW(RenderTarget2D(target).SetData(std::array<Color, 4>{}), InvalidOperationError);
    }
}

CONFORMANCE(Multisampling, SampleMaskChoosesSamples, Feature::MultiSampleAntiAliasing, Feature::SampleMask) {
    const RenderTarget2D target(device, {2, 1, DepthFormat::None, 4});
    device.SetRenderTarget(target);
    device.Clear(Color::Black);
    device.SetMultiSampleMask(0b0100);
    DrawQuad(device, {0, 0, 1, 1}, Color::Red);
    device.SetMultiSampleMask(0b1011);
    DrawQuad(device, {0, 0, 1, 1}, Color::Blue);
    FillRect(device, {1, 0, 1, 1}, Color::Lime);
    EXPECT_TRUE(IsNear(target.ToImage().At(0, 0), {64, 0, 191}));
    EXPECT_TRUE(IsNear(target.ToImage().At(1, 0), {0, 191, 0}));
}

CONFORMANCE(Multisampling, CanBeTurnedOffForADraw, Feature::MultiSampleAntiAliasing, Feature::AliasedRasterization) {
    const RenderTarget2D target(device, {4, 1, DepthFormat::None, 4});
    device.SetRenderTarget(target);
    device.Clear(Color::Black);
    device.SetRasterizerState({.multiSampleAntiAlias = false});
    DrawToHalfOfColumnTwo(device);
    EXPECT_TRUE(LooksLike(target.ToImage(), {"WW.."}));
}

CONFORMANCE(BackBuffer, PreferencesStepDownAndWhatIsReportedIsTrue) {
    Restart({.width = 4, .height = 1, .samples = 64, .format = SurfaceFormat::Dxt1});
    const PresentationParameters applied = device.GetPresentationParameters();
    EXPECT_EQ(applied.format, SurfaceFormat::Color);
    EXPECT_EQ(applied.samples, device.BestSampleCount(SurfaceFormat::Color, 64));
    EXPECT_EQ(applied.depth != DepthFormat::None, device.Supports(Capability::DepthStencilBuffer));
    EXPECT_EQ(device.DescribeTarget(), (TargetDescription{4, 1, applied.format, applied.depth, applied.samples}));
    if (applied.samples == 1) return;

    DrawToHalfOfColumnTwo(device);
    device.SetRenderTarget(RenderTarget2D(device, {1, 1}));
    EXPECT_TRUE(IsNear(Picture().At(2, 0), {128, 128, 128}));
}

CONFORMANCE(BackBuffer, OtherFormatsAreReadAsColors) {
    for (const auto format : {SurfaceFormat::ColorBgra, SurfaceFormat::Bgr565, SurfaceFormat::Bgra4444,
                              SurfaceFormat::Bgra5551, SurfaceFormat::Rgba1010102, SurfaceFormat::HalfVector4}) {
        Restart({.width = 3, .height = 1, .format = format});
        for (int x = 0; const Color color : {Color::Red, Color::Lime, Color::Blue})
            FillRect(device, {x++, 0, 1, 1}, color);
        EXPECT_TRUE(LooksLike(Picture(), {"RGB"})) << Describe(format).name;
    }
}

CONFORMANCE(Copies, HappenInDrawOrder) {
    Texture2D copy(device, {3, 2});
    FillRect(device, {4, 5, 1, 1}, Color::Red);
    device.CopyToTexture(copy, Rect{4, 5, 2, 2}, 1, 0);
    FillRect(device, {4, 5, 2, 2}, Color::Lime);
    DrawTexture(device, copy, {0, 0, 3, 2});
    device.CopyToTexture(copy, Rect{3, 4, 3, 2});
    EXPECT_TRUE(LooksLike(device.ReadBackBuffer(Rect{0, 0, 3, 2}), {" R.", " .."}));
    EXPECT_TRUE(LooksLike(copy.ToImage(), {"...", ".GG"}));

    EXPECT_THROW(device.CopyToTexture(copy), ArgumentError);
    EXPECT_THROW(device.CopyToTexture(copy, Rect{15, 0, 2, 2}), ArgumentError);
    EXPECT_THROW(device.CopyToTexture(copy, Rect{0, 0, 2, 2}, 2, 0), ArgumentError);
}

CONFORMANCE(Copies, TakeTheResolvedPixelsOfTheBoundFace, Feature::CubeTextures, Feature::MultiSampleAntiAliasing) {
    const RenderTargetCube cube(device, {4, DepthFormat::None, 4});
    const Texture2D copy(device, {4, 4});
    device.SetRenderTarget(cube, CubeMapFace::NegativeY);
    device.Clear(Color::Black);
    DrawToHalfOfColumnTwo(device);
    device.CopyToTexture(copy);
    device.Clear(Color::Red);
    EXPECT_TRUE(IsNear(copy.ToImage().At(2, 1), {128, 128, 128}));
    EXPECT_THAT([&] { device.CopyToTexture(Texture2D(device, {4, 4, false, SurfaceFormat::Alpha8})); },
                Throws<ArgumentError>("Alpha8"));
}

}  // namespace
}  // namespace tessera::test
