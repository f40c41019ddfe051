// What 3D calls do on a 2D renderer.
#include "device/wrapped_device.hpp"
#include "support/conformance.hpp"
#include "tessera/queries.hpp"
#include "tessera/shader_effect.hpp"

namespace tessera::test {
namespace {

using enum PrimitiveType;

class Policy : public testing::Test {
protected:
    void Stub() { device_.SetUnsupported3DPolicy(Unsupported3DPolicy::WarnAndStub); }

    Meddling meddling_{.profile = Only2D, .frame = [this](frame::Frame&) {
                           if (driverFails_) throw Error("the driver failed");
                       }};
    bool driverFails_ = false;
    GraphicsDevice device_ = WrappedDevice(meddling_);
    std::vector<std::string> warnings_;
    Subscription listening_ =
        device_.Warning().Subscribe([this](std::string_view text) { warnings_.emplace_back(text); });
    std::array<VertexPositionColor, 6> quad_ = Quad({0, 0, 16, 16}, Color::Red);
};

TEST_F(Policy, ThrowsByDefault) {
    const auto named = Throws<NotSupportedError>("Capability::ThreeD");
    EXPECT_THAT([&] { VertexBuffer(device_, quad_); }, named);
    EXPECT_THAT([&] { BasicEffect(device_).Apply(); }, named);
    EXPECT_THAT([&] { device_.DrawUserPrimitives(TriangleList, quad_); }, named);
    EXPECT_THAT([&] { RenderTarget2D(device_, {4, 4, DepthFormat::Depth16}); },
                Throws<NotSupportedError>("DepthStencilBuffer"));
    EXPECT_TRUE(warnings_.empty());
}

TEST_F(Policy, StubsKeepTheirSizesAndDrawNothing) {
    const std::string answers = device_.GetCapabilities().ToText();
    Stub();
    device_.Clear(Color::Blue);
    const VertexBuffer vertices(device_, quad_);
    const IndexBuffer indices(device_, std::array<std::uint16_t, 3>{0, 1, 2});
    Texture3D volume(device_, {4, 2, 8, true});
    volume.SetData(std::vector<Color>(64));
    EXPECT_EQ(vertices.VertexCount(), 6);
    EXPECT_EQ(indices.IndexCount(), 3);
    EXPECT_EQ(volume.Depth(), 8);
    EXPECT_EQ(volume.LevelCount(), 4);

    OcclusionQuery query(device_);
    query.Begin();
    device_.SetVertexBuffer(vertices);
    device_.SetIndexBuffer(indices);
    device_.SetRasterizerState({.fillMode = FillMode::WireFrame});
    ApplyPixelEffect(device_);
    device_.DrawIndexedPrimitives(TriangleList, 0, 0, 1);
    ShaderEffect custom(device_,
                        {.fragment = "#version 450\nlayout(location = 0) out vec4 c; void main() { c = vec4(1); }"});
    custom.Apply();
    device_.DrawUserPrimitives(TriangleList, quad_);
    query.End();
    EXPECT_EQ(query.PixelCount(), 0);

    device_.SetRenderTarget(RenderTargetCube(device_, {4}), CubeMapFace::PositiveY);
    device_.Clear(Color::Red);
    FillRect(device_, {0, 0, 4, 4}, Color::Red);
    const RenderTarget2D withDepth(device_, {2, 2, DepthFormat::Depth24});
    device_.SetRenderTarget(withDepth);
    device_.Clear(Color::Lime);
    device_.SetRenderTarget(nullptr);
    DrawTexture(device_, withDepth, {0, 0, 2, 2});

    EXPECT_TRUE(Covers(device_.ReadBackBuffer(), {0, 0, 2, 2}, Color::Lime));
    EXPECT_EQ(Count(device_.ReadBackBuffer(), Color::Blue), 252);
    EXPECT_EQ(device_.GetCapabilities().ToText(), answers);
}

TEST_F(Policy, WarnsOnceForEachCallUntilThePolicyIsSetAgain) {
    Stub();
    for (int round = 0; round < 3; ++round) {
        ApplyPixelEffect(device_);
        device_.DrawUserPrimitives(TriangleList, quad_);
    }
    EXPECT_THAT(warnings_,
                testing::ElementsAre(testing::HasSubstr("Effect::Apply"), testing::HasSubstr("DrawUserPrimitives")));
    device_.SetUnsupported3DPolicy(Unsupported3DPolicy::Throw);
    EXPECT_THROW(device_.DrawUserPrimitives(TriangleList, quad_), NotSupportedError);
    EXPECT_THROW(ApplyPixelEffect(device_), NotSupportedError);
    Stub();
    device_.DrawUserPrimitives(TriangleList, quad_);
    EXPECT_EQ(warnings_.size(), 3);
}

TEST_F(Policy, HidesNoOtherError) {
    Stub();
    VertexBuffer vertices(device_, quad_);
    device_.SetVertexBuffer(vertices);
    EXPECT_THROW(device_.DrawPrimitives(TriangleList, 0, 1), InvalidOperationError);
    ApplyPixelEffect(device_);
    EXPECT_THROW(device_.DrawPrimitives(TriangleList, 0, 3), ArgumentError);
    EXPECT_THROW(vertices.SetData(quad_, 1), ArgumentError);
    EXPECT_THROW(TextureCube(device_, {0}), ArgumentError);
    EXPECT_THROW(device_.SetBlendState({.colorFunction = BlendFunction::Max}), NotSupportedError);
    vertices.Dispose();
    EXPECT_THROW(device_.DrawPrimitives(TriangleList, 0, 1), ObjectDisposedError);
    driverFails_ = true;
    device_.Clear(Color::Red);
    EXPECT_THAT([&] { device_.Finish(); }, Throws<Error>("the driver failed"));
}

TEST_F(Policy, StubsNothingOnA3DRenderer) {
    GraphicsDevice reach = WrappedDevice({}, {.profile = GraphicsProfile::Reach});
    reach.SetUnsupported3DPolicy(Unsupported3DPolicy::WarnAndStub);
    EXPECT_THROW(Texture3D(reach, {1, 1, 1}), NotSupportedError);
}

}  // namespace
}  // namespace tessera::test
