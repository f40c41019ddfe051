// The shape of the frames that the device records, which pixels cannot show.
#include <numeric>
#include <string>
#include <utility>

#include "device/wrapped_device.hpp"
#include "support/allocation_count.hpp"
#include "support/conformance.hpp"
#include "support/scratch_folder.hpp"
#include "tessera/shader_effect.hpp"

namespace tessera::test {
namespace {

using enum PrimitiveType;
constexpr Rect kAll{0, 0, 16, 16};

class Recording : public testing::Test {
protected:
    /// Of what has been recorded since the last call.
    std::vector<frame::Pass> Passes() {
        device_.Flush();
        std::vector<frame::Pass> passes;
        ForEach<frame::Pass>(last_, [&](const frame::Pass& pass) { passes.push_back(pass); });
        return passes;
    }

    frame::Frame last_;
    int destroyed_ = 0;
    GraphicsDevice device_ = WrappedDevice({.frame = [this](frame::Frame& frame) { last_ = frame; },
                                            .destroyed = [this](const frame::ResourceId&) { ++destroyed_; }},
                                           {.width = 16, .height = 16, .renderers = {"headless"}});
};

TEST_F(Recording, ClearsBecomeOneLoadAction) {
    device_.Clear(Color::Red);
    device_.Clear(Color::White);
    DrawQuad(device_, kAll, Color::Red);
    const auto passes = Passes();
    ASSERT_EQ(passes.size(), 1);
    EXPECT_TRUE(passes[0].colors[0].clear && passes[0].depth.clearDepth && passes[0].depth.clearStencil);
    EXPECT_EQ(passes[0].clearColor, Vector4(1));
}

TEST_F(Recording, APassThatTestsNoDepthLeavesTheBufferOut) {
    device_.Clear(Color::Red);
    device_.SetDepthStencilState(DepthStencilState::None);
    FillRect(device_, kAll, Color::Red);
    EXPECT_FALSE(Passes().at(0).depth.texture);
}

TEST_F(Recording, DepthIsNotStoredWhenItsNextUseClearsIt) {
    for (const ClearOptions options : {ClearOptions::All, ClearOptions::DepthBuffer}) {
        DrawQuad(device_, kAll, Color::Red);
        device_.Clear(options, Color::Red);
    }
    device_.SetRenderTarget(RenderTarget2D(
        device_,
        {.width = 4, .height = 4, .depth = DepthFormat::Depth16, .usage = RenderTargetUsage::DiscardContents}));
    DrawQuad(device_, kAll, Color::Red);
    device_.SetRenderTarget(nullptr);
    const auto passes = Passes();
    ASSERT_EQ(passes.size(), 3);
    EXPECT_FALSE(passes[0].depth.store);
    EXPECT_TRUE(passes[1].depth.store) << "its stencil is still wanted";
    EXPECT_FALSE(passes[2].depth.store);
}

TEST_F(Recording, OnlyAPartialOverwriteOfSomethingUsedSplitsThePass) {
    Texture2D texture(device_, {2, 1});
    VertexBuffer vertices(device_, {DeclarationOf<VertexPositionColor>(), 12});
    device_.SetVertexBuffer(vertices);
    const auto drawBoth = [&] {
        DrawTexture(device_, texture, kAll);
        ApplyPixelEffect(device_);
        device_.DrawPrimitives(TriangleList, 0, 2);
    };
    for (int round = 0; round < 3; ++round) {
        texture.SetData(std::array<Color, 2>{});
        vertices.SetData(Quad(kAll, {}), 0, SetDataOptions::Discard);
        drawBoth();
        vertices.SetData(Quad(kAll, {}), 6, SetDataOptions::NoOverwrite);
        FillRect(device_, kAll, Color::Red);
    }
    EXPECT_EQ(Passes().size(), 1);
    EXPECT_EQ(last_.states.size(), 1);

    drawBoth();
    texture.SetData(std::array<Color, 1>{}, 0, Rect{0, 0, 1, 1});
    drawBoth();
    vertices.SetData(Quad(kAll, {}));
    drawBoth();
    EXPECT_EQ(Passes().size(), 3);
}

TEST_F(Recording, SamplesAreResolvedOnlyForAReader) {
    const RenderTarget2D target(device_, {4, 4, DepthFormat::None, 4});
    device_.SetRenderTarget(target);
    FillRect(device_, kAll, Color::Red);
    EXPECT_FALSE(Passes().at(0).colors[0].resolve);
    FillRect(device_, kAll, Color::Red);
    device_.SetRenderTarget(nullptr);
    DrawTexture(device_, target, kAll);
    const auto passes = Passes();
    ASSERT_EQ(passes.size(), 2);
    EXPECT_TRUE(passes[0].colors[0].resolve);
}

TEST_F(Recording, MemoryStaysBoundedWithNoPresent) {
    Texture2D texture(device_, {1024, 1024});
    const std::vector<std::uint32_t> texels(1024 * 1024);
    for (int round = 0; round < 20; ++round) texture.SetData(texels);
    EXPECT_EQ(device_.GetStatistics().submissions, 1);

    for (int round = 0; round < 100; ++round) RenderTarget2D(device_, {2048, 2048});
    EXPECT_GT(destroyed_, 90);
}

TEST(LargeUploads, GoInPiecesThatJoinUp) {
    GraphicsDevice device = WrappedDevice({});
    std::vector<std::uint32_t> texels(2050 * 2051);
    std::iota(texels.begin(), texels.end(), 0);
    Texture2D texture(device, {2050, 2051});
    texture.SetData(texels);
    EXPECT_TRUE(texture.GetData<std::uint32_t>() == texels);
    EXPECT_TRUE(IndexBuffer(device, texels).GetData<std::uint32_t>() == texels);
}

TEST(Reloading, NoticesASaveThatComesDuringTheCompilation) {
    const ScratchFolder folder;
    std::string text = "#version 450\nlayout(location = 0) out vec4 result;\nvoid main() { result = vec4(1); }";
    // Each is longer than the last, so a coarse clock does not matter.
    const auto save = [&] { return folder.Write("main.frag", text += '\n'); };
    bool savesAgain = false;
    GraphicsDevice device = WrappedDevice({.program = [&](frame::ProgramDesc&) {
        if (std::exchange(savesAgain, false)) save();
    }});
    if (!device.GetCapabilities().Has(Feature::ShaderEffects)) GTEST_SKIP() << "this build has no GLSL compiler";
    ShaderEffect effect = ShaderEffect::FromFiles(device, {.fragment = save()});
    save();
    savesAgain = true;
    EXPECT_TRUE(effect.ReloadIfChanged());
    EXPECT_TRUE(effect.ReloadIfChanged());
    EXPECT_FALSE(effect.ReloadIfChanged());
}

TEST(LostDevice, SaysSoOnceAndCanBeDisposedFromItsListener) {
    GraphicsDevice device = WrappedDevice({.frame = [](frame::Frame&) { throw DeviceLostError("unplugged"); }});
    int raised = 0;
    const Subscription counting = device.Lost().Subscribe([&] { ++raised; });
    for (int round = 0; round < 2; ++round) {
        device.Clear(Color::Red);
        EXPECT_THAT([&] { device.Finish(); }, Throws<DeviceLostError>("unplugged"));
    }
    EXPECT_EQ(raised, 1);

    device = WrappedDevice({.frame = [](frame::Frame&) { throw DeviceLostError("unplugged"); }});
    const Subscription disposing = device.Lost().Subscribe([&] { device.Dispose(); });
    device.Clear(Color::Red);
    EXPECT_THROW(device.ReadBackBuffer(), DeviceLostError);
    EXPECT_TRUE(device.IsDisposed());
}

TEST(SteadyFrames, AllocateNothing) {
    for (const char* renderer : {"headless", "software"}) {
        GraphicsDevice device(
            {.width = 16, .height = 16, .renderers = {renderer}, .threads = 1, .useEnvironment = false});
        const RenderTarget2D target(device, {8, 8, DepthFormat::Depth24});
        Texture2D texture(device, {1, 1});
        const auto quad = Quad(kAll, Color::Red);
        VertexBuffer vertices(device, quad);
        BasicEffect effect(device);
        SpriteBatch batch(device);
        const auto drawFrame = [&] {
            device.SetRenderTarget(target);
            device.Clear(Color::Black);
            device.SetDepthStencilState(DepthStencilState::Default);
            device.SetVertexBuffer(vertices);
            for (int round = 0; round < 3; ++round) {
                vertices.SetData(quad, 0, SetDataOptions::Discard);
                effect.Apply();
                device.DrawPrimitives(TriangleList, 0, 2);
                device.DrawUserPrimitives(TriangleList, quad);
            }
            device.SetRenderTarget(nullptr);
            for (const int count : {50, 3}) {
                texture.SetData(std::array{Color::Red});
                batch.Begin();
                for (int index = 0; index < count; ++index)
                    batch.Draw(index % 2 ? std::as_const(texture) : target, Vector2(index), Color::White);
                batch.End();
            }
            device.Present();
        };
        for (int frame = 0; frame < 6; ++frame) drawFrame();
        const std::size_t before = allocations;
        for (int frame = 0; frame < 6; ++frame) drawFrame();
        EXPECT_EQ(allocations - before, 0) << renderer;
    }
}

}  // namespace
}  // namespace tessera::test
