// Calls take effect in the order in which they were made, however the device batches them.
#include <algorithm>
#include <functional>
#include <random>

#include "support/conformance.hpp"

namespace tessera::test {
namespace {

using enum PrimitiveType;
constexpr Feature k3D = Feature::ThreeDimensionalPipeline;

VertexBuffer DynamicVertices(GraphicsDevice& device, int count) {
    return {device, {DeclarationOf<VertexPositionColor>(), count, BufferUsage::None, true}};
}

CONFORMANCE(Ordering, AnUploadNeverChangesAnEarlierDraw, k3D) {
    Restart({.width = 8, .height = 4});
    ApplyPixelEffect(device);
    for (const SetDataOptions options : {SetDataOptions::None, SetDataOptions::Discard, SetDataOptions::NoOverwrite})
        for (const int count : {6, 60}) {
            VertexBuffer vertices = DynamicVertices(device, count);
            device.Clear(Color::Black);
            device.SetVertexBuffer(vertices);
            vertices.SetData(Quad({0, 0, 4, 4}, Color::Red), 0, options);
            device.DrawPrimitives(TriangleList, 0, 2);
            vertices.SetData(Quad({4, 0, 4, 4}, Color::Lime), 0, options);
            device.DrawPrimitives(TriangleList, 0, 2);
            EXPECT_TRUE(Covers(Picture(), {0, 0, 4, 4}, Color::Red));
            EXPECT_TRUE(Covers(Picture(), {4, 0, 4, 4}, Color::Lime));
        }
}

CONFORMANCE(Ordering, ALargeUploadKeepsTheClearBeforeIt) {
    Restart({.width = 8, .height = 4});
    constexpr int kWidth = 1000, kHeight = 701;
    Image noise(kWidth, kHeight);
    std::mt19937 random;
    for (Color& pixel : noise.Pixels()) pixel = {std::uint8_t(random()), std::uint8_t(random()), 0, 255};
    Texture2D texture(device, {kWidth, kHeight});
    device.Clear(Color::Blue);
    texture.SetData(noise.Pixels());
    SpriteBatch batch(device);
    batch.Begin({.sampler = SamplerState::PointClamp});
    batch.Draw(texture, {.source = Rect{kWidth - 1, kHeight - 1, 1, 1}});
    batch.End();
    const Image picture = Picture();
    EXPECT_EQ(picture.At(0, 0), noise.At(kWidth - 1, kHeight - 1));
    EXPECT_EQ(std::ranges::count(picture.Pixels(), Color::Blue), 8 * 4 - 1);
}

CONFORMANCE(Ordering, NoOverwriteLandsBesideWhatWasDiscardedTo, k3D) {
    Restart({.width = 8, .height = 4});
    VertexBuffer vertices = DynamicVertices(device, 12);
    device.SetVertexBuffer(vertices);
    ApplyPixelEffect(device);
    for (int frame = 0; frame < 100; ++frame) {
        const Color left{255, std::uint8_t(frame), 0}, right{0, 255, std::uint8_t(frame)};
        device.DrawPrimitives(TriangleList, 0, 2);
        vertices.SetData(Quad({0, 0, 4, 4}, left), 0, SetDataOptions::Discard);
        device.DrawPrimitives(TriangleList, 0, 2);
        vertices.SetData(Quad({4, 0, 4, 4}, right), 6, SetDataOptions::NoOverwrite);
        device.Clear(Color::Black);
        device.DrawPrimitives(TriangleList, 0, 4);
        const Image picture = Picture();
        ASSERT_TRUE(Covers(picture, {0, 0, 4, 4}, left));
        ASSERT_TRUE(Covers(picture, {4, 0, 4, 4}, right));
        device.Present();
    }
}

CONFORMANCE(Ordering, OneTextureCanBeRewrittenBetweenHundredsOfDraws) {
    Restart({.width = 24, .height = 24});
    Texture2D texture(device, {1, 1});
    Image expected(24, 24);
    for (int index = 0; index < 24 * 24; ++index) {
        expected.Pixels()[index] = {std::uint8_t(index), std::uint8_t(index / 256), 9};
        texture.SetData(expected.Pixels().subspan(index, 1));
        DrawTexture(device, texture, {index % 24, index / 24, 1, 1});
    }
    EXPECT_TRUE(IsSame(Picture(), expected));
    EXPECT_EQ(texture.GetData<Color>()[0], expected.At(23, 23));
}

CONFORMANCE(Ordering, APartialUploadKeepsTheRest) {
    Texture2D texture(device, {2, 1});
    texture.SetData(std::array{Color::Red, Color::Lime});
    DrawTexture(device, texture, {0, 0, 2, 1});
    texture.SetData(std::array{Color::Cyan, Color::Yellow});
    DrawTexture(device, texture, {2, 0, 2, 1});
    texture.SetData(std::array{Color::Blue}, 0, Rect{1, 0, 1, 1});
    DrawTexture(device, texture, {4, 0, 2, 1});
    EXPECT_TRUE(LooksLike(device.ReadBackBuffer(Rect{0, 0, 6, 1}), {"RGCYCB"}));
}

CONFORMANCE(Ordering, AnUploadToTheBoundTargetTakesItsTurn) {
    RenderTarget2D target(device, {3, 1});
    device.SetRenderTarget(target);
    device.Clear(Color::Red);
    target.SetData(std::array{Color::Lime, Color::Lime}, 0, Rect{1, 0, 2, 1});
    FillRect(device, {2, 0, 1, 1}, Color::Blue);
    EXPECT_TRUE(LooksLike(target.ToImage(), {"RGB"}));
}

CONFORMANCE(Ordering, AnEffectKeepsTheValuesItWasAppliedWith, k3D) {
    BasicEffect effect(device);
    effect.projection = CreateOrthographicOffCenter(0, 16, 16, 0, 0, 1);
    effect.diffuseColor = {1, 0, 0};
    effect.Apply();
    effect.diffuseColor = {0, 0, 1};
    device.DrawUserPrimitives(TriangleList, Quad({0, 0, 1, 1}, {}));
    device.Present();
    device.DrawUserPrimitives(TriangleList, Quad({1, 0, 1, 1}, {}));
    effect.Apply();
    device.DrawUserPrimitives(TriangleList, Quad({2, 0, 1, 1}, {}));
    EXPECT_TRUE(LooksLike(device.ReadBackBuffer(Rect{0, 0, 4, 1}), {"RRB."}));
}

/// Seeded calls of every kind, on whatever the device can do.
class RandomProgram {
public:
    RandomProgram(const DeviceOptions& options, unsigned seed)
        : device_(options), random_(seed), is3D_(device_.Supports(Capability::ThreeD)), texture_(device_, {2, 2}) {
        const DepthFormat depth = device_.GetPresentationParameters().depth;
        targets_.emplace_back(device_,
                              RenderTargetOptions{16, 16, depth, device_.BestSampleCount(SurfaceFormat::Color, 4)});
        targets_.emplace_back(
            device_, RenderTargetOptions{
                         .width = 16,
                         .height = 16,
                         .depth = depth,
                         .mipmaps = device_.GetCapabilities().Get(SurfaceFormat::Color).Has(FormatUsage::Mipmapped),
                         .usage = RenderTargetUsage::DiscardContents});
        if (is3D_) device_.SetVertexBuffer(vertices_.emplace(DynamicVertices(device_, 12)));
    }

    void Step() {
        const Color color = AnyColor();
        const Rect rect = AnyRect();
        const float depth = float(Below(8)) / 8;
        const int choice = Below(4);
        const RenderTarget2D& target = targets_[choice % 2];
        switch (Below(is3D_ ? 15 : 11)) {
            case 0: return device_.Clear(ClearOptions(Below(8)), color, depth, choice);
            case 1: return choice < 2 ? device_.SetRenderTarget(target) : device_.SetRenderTarget(nullptr);
            case 2: return device_.SetBlendState(choice < 2 ? BlendState::Opaque : BlendState::AlphaBlend);
            case 3:
                return device_.SetDepthStencilState(
                    {.depthEnable = Below(2) == 0,
                     .stencilEnable = Below(2) == 0 && device_.Supports(Capability::StencilBuffer),
                     .stencil = {CompareFunction::GreaterEqual, StencilOperation::Increment},
                     .referenceStencil = choice});
            case 4: device_.SetScissorRect(rect); return device_.SetRasterizerState({.scissorTestEnable = choice == 0});
            case 5: return FillRect(device_, rect, color, depth);
            case 6: return DrawTexture(device_, texture_, rect);
            case 7: return texture_.SetData(std::array{color, AnyColor(), AnyColor(), AnyColor()});
            case 8: return texture_.SetData(std::array{color}, 0, Rect{choice % 2, choice / 2, 1, 1});
            case 9: return device_.CopyToTexture(texture_, Rect{Below(14), Below(14), 2, 2});
            case 10:
                if (!IsBound(target)) DrawTexture(device_, target, rect);
                return;
            case 11: return DrawQuad(device_, rect, color, depth);
            case 12: return vertices_->SetData(Quad(rect, color, depth), choice % 2 * 6);
            case 13: {
                const std::array quads{Quad(rect, color, depth), Quad(AnyRect(), color)};
                return vertices_->SetData(quads, 0, SetDataOptions::Discard);
            }
            default: ApplyPixelEffect(device_); return device_.DrawPrimitives(TriangleList, 0, 4);
        }
    }

    /// Makes one call that must throw.
    void Blunder(unsigned which) {
        GraphicsDevice& d = device_;
        Texture2D disposed(d, {1, 1});
        disposed.Dispose();
        const std::function<void()> blunders[] = {
            [&] { d.Clear(ClearOptions::All, Color::Red, 2); },
            [&] { d.SetViewport({1, 1, 2, 2, 0, 2}); },
            [&] { d.SetBlendState({.colorSource = Blend::Zero, .alphaFunction = BlendFunction(9)}); },
            [&] { d.SetDepthStencilState({.depthFunction = CompareFunction::Never, .stencil = {CompareFunction(9)}}); },
            [&] { d.SetRasterizerState({CullMode::CullClockwiseFace, true, FillMode(9)}); },
            [&] { d.SetSamplerState(0, {.maxAnisotropy = 0}); },
            [&] { d.SetTexture(0, disposed); },
            [&] { d.SetRenderTargets({targets_[1], targets_[1]}); },
            [&] { d.CopyToTexture(texture_, Rect{0, 0, 3, 3}); },
            [&] { texture_.SetData(std::array<Color, 3>{}); },
            [&] { d.DrawPrimitives(TriangleList, 0, 5); },
            [&] { d.DrawUserPrimitives(TriangleList, Quad({0, 0, 9, 9}, Color::Red), 1); },
            [&] {
                SpriteBatch(d).Begin({SpriteSortMode::Immediate, BlendState::NonPremultiplied, {.maxMipLevel = -1}});
            },
            [&] {
                BasicEffect effect(d);
                effect.texture = disposed;
                effect.Apply();
            },
        };
        EXPECT_THROW(blunders[which % std::size(blunders)](), Error) << which % std::size(blunders);
    }

    std::array<Image, 4> Pictures() {
        return {device_.ReadBackBuffer(), targets_[0].ToImage(), targets_[1].ToImage(), texture_.ToImage()};
    }

private:
    int Below(int limit) { return int(random_() % limit); }
    Rect AnyRect() { return {Below(16) - 4, Below(16) - 4, Below(14) + 1, Below(14) + 1}; }
    Color AnyColor() {
        const auto byte = [&] { return std::uint8_t(random_()); };
        return Color::FromNonPremultiplied({byte(), byte(), byte(), Below(2) ? std::uint8_t{255} : byte()});
    }
    bool IsBound(const RenderTarget2D& target) const {
        const auto bound = device_.GetRenderTargets();
        return !bound.empty() && bound[0].Target() == target;
    }

    GraphicsDevice device_;
    std::mt19937 random_;
    bool is3D_;
    Texture2D texture_;
    std::vector<RenderTarget2D> targets_;
    std::optional<VertexBuffer> vertices_;
};

/// Runs one program on two devices, where `between` follows each step on the second.
void ExpectSamePictures(const DeviceOptions& other, const std::function<void(RandomProgram&, unsigned)>& between) {
    DeviceOptions batched = UnderTest();
    batched.flushEveryCommand = false;
    RandomProgram first(batched, 1), second(other, 1);
    for (unsigned step = 1; step <= 1500; ++step) {
        first.Step();
        second.Step();
        between(second, step);
        if (step % 50 != 0) continue;
        const auto expected = first.Pictures(), actual = second.Pictures();
        for (std::size_t index = 0; index < expected.size(); ++index)
            ASSERT_TRUE(IsSame(actual[index], expected[index])) << "picture " << index << " after step " << step;
    }
}

TEST(Ordering, FlushingAfterEveryCommandChangesNothing) {
    ExpectSamePictures(UnderTest({.width = 16, .height = 16, .flushEveryCommand = true}),
                       [](RandomProgram&, unsigned) {});
}

TEST(Ordering, ACallThatThrowsChangesNothing) {
    ExpectSamePictures(UnderTest(), [](RandomProgram& program, unsigned step) { program.Blunder(step); });
}

}  // namespace
}  // namespace tessera::test
