// Resources and devices, made, moved and destroyed in every order; and XNA's profiles.
#include <thread>

#include "support/conformance.hpp"
#include "tessera/queries.hpp"

namespace tessera::test {
namespace {

constexpr Rect kAll{0, 0, 16, 16};

std::vector<std::string> LiveNames(const GraphicsDevice& device) {
    std::vector<std::string> names;
    for (const GraphicsResource& resource : device.GetLiveResources()) names.push_back(resource.Name());
    return names;
}

CONFORMANCE(Lifetime, WhatWasRecordedOutlivesItsResources) {
    Texture2D disposed = Texel(device, Color::Red);
    DrawTexture(device, disposed, {0, 0, 1, 1});
    disposed.Dispose();
    DrawTexture(device, Texel(device, Color::Lime), {1, 0, 1, 1});
    DrawTexture(device, Texel(device, Color::Blue), {2, 0, 1, 1});
    device.Flush();
    DrawTexture(device, Texture2D(device, {1, 1}), {3, 0, 1, 1});
    EXPECT_TRUE(LooksLike(device.ReadBackBuffer(Rect{0, 0, 5, 1}), {"RGB ."}));
}

CONFORMANCE(Lifetime, TheDeviceKnowsWhatIsAlive) {
    std::optional<Texture2D> first = Texel(device, Color::Red);
    Texture2D second = Texel(device, Color::Red);
    first->SetName("first");
    second.SetName("second");
    std::optional<Texture2D> copy = first;
    copy->Tag() = 7;
    EXPECT_EQ(std::any_cast<int>(first->Tag()), 7);
    first.reset();
    EXPECT_THAT(LiveNames(device), testing::UnorderedElementsAre("first", "second"));
    copy.reset();
    EXPECT_THAT(LiveNames(device), testing::ElementsAre("second"));
    second.Dispose();
    EXPECT_THAT(LiveNames(device), testing::IsEmpty());
}

CONFORMANCE(Lifetime, UseAfterDisposeIsNamed) {
    RenderTarget2D target(device, {2, 2});
    const RenderTarget2D copy = target;
    target.SetName("mini\nmap");
    device.SetRenderTarget(target);
    device.Clear(Color::Red);
    target.Dispose();
    target.Dispose();
    EXPECT_TRUE(copy.IsDisposed());
    EXPECT_EQ(copy.Width(), 2);
    const auto named = Throws<ObjectDisposedError>(R"(RenderTarget2D "mini\nmap")");
    EXPECT_THAT([&] { copy.GetData<Color>(); }, named);
    EXPECT_THAT([&] { device.Clear(Color::Blue); }, named);
    EXPECT_THAT([&] { FillRect(device, kAll, Color::Blue); }, named);
    EXPECT_THAT([&] { device.SetRenderTarget(copy); }, named);
    device.Finish();
    device.SetRenderTarget(nullptr);
    EXPECT_THAT([&] { device.SetTexture(0, copy); }, named);
    FillRect(device, kAll, Color::Lime);
    EXPECT_TRUE(IsAll(Picture(), Color::Lime));
}

CONFORMANCE(Lifetime, DisposingWhatIsBoundStopsTheNextDraw, Feature::ThreeDimensionalPipeline) {
    VertexBuffer vertices(device, Quad({0, 0, 4, 4}, Color::Red));
    device.SetVertexBuffer(vertices);
    ApplyPixelEffect(device);
    device.DrawPrimitives(PrimitiveType::TriangleList, 0, 2);
    vertices.Dispose();
    EXPECT_THROW(device.DrawPrimitives(PrimitiveType::TriangleList, 0, 2), ObjectDisposedError);
    EXPECT_TRUE(Covers(Picture(), {0, 0, 4, 4}, Color::Red));
}

CONFORMANCE(Lifetime, DisposingIsRaisedOnceWhileTheResourceStillWorks) {
    Texture2D texture = Texel(device, Color::Red);
    std::vector<Color> seen;
    const Subscription throws = texture.Disposing().Subscribe([] { throw std::logic_error("listener"); });
    const Subscription reads = texture.Disposing().Subscribe([&] {
        seen.push_back(texture.GetData<Color>()[0]);
        texture.Dispose();
    });
    EXPECT_THROW(texture.Dispose(), std::logic_error);
    EXPECT_TRUE(texture.IsDisposed());
    EXPECT_THAT(seen, testing::ElementsAre(Color::Red));

    int raised = 0;
    const Subscription byLastHandle = Texel(device, Color::Red).Disposing().Subscribe([&] { ++raised; });
    EXPECT_EQ(raised, 1);
}

CONFORMANCE(Lifetime, ResourcesOutliveTheirDevice) {
    Texture2D texture = Texel(device, Color::Red);
    SpriteBatch batch(device);
    BasicEffect effect(device);
    const Fence fence(device);
    std::string order;
    const Subscription ofTexture = texture.Disposing().Subscribe([&] { order += "texture "; });
    const Subscription ofDevice = device.Disposing().Subscribe([&] {
        order += "device ";
        device.Dispose();
    });
    batch.Begin();
    batch.Draw(texture, Vector2(0), Color::White);
    device.Dispose();

    EXPECT_EQ(order, "device texture ");
    EXPECT_TRUE(texture.IsDisposed());
    EXPECT_THROW(texture.SetData(std::array{Color::Red}), ObjectDisposedError);
    EXPECT_THROW(batch.End(), ObjectDisposedError);
    EXPECT_THROW(effect.Apply(), ObjectDisposedError);
    EXPECT_THROW(fence.Wait(), ObjectDisposedError);
    EXPECT_THROW(device.Clear(Color::Red), ObjectDisposedError);
    EXPECT_THROW(Texture2D(device, {1, 1}), ObjectDisposedError);
}

CONFORMANCE(Lifetime, ResourcesFollowAMovedDevice) {
    Texture2D texture = Texel(device, Color::Red);
    GraphicsDevice moved = std::move(device);
    const Texture2D movedTexture = std::move(texture);
    EXPECT_EQ(&movedTexture.GetDevice(), &moved);
    // NOLINTNEXTLINE(bugprone-use-after-move): that is what is tested
    EXPECT_THAT([&] { moved.SetTexture(0, texture); }, Throws<ObjectDisposedError>("moved"));
    DrawTexture(moved, movedTexture, kAll);
    EXPECT_TRUE(IsAll(moved.ReadBackBuffer(), Color::Red));
}

CONFORMANCE(Lifetime, AnotherDevicesResourcesAreRefused) {
    GraphicsDevice other(UnderTest());
    const RenderTarget2D foreign(other, {1, 1});
    const auto named = Throws<ArgumentError>("another GraphicsDevice");
    EXPECT_THAT([&] { device.SetTexture(0, foreign); }, named);
    EXPECT_THAT([&] { device.SetRenderTarget(foreign); }, named);
    EXPECT_THAT([&] { DrawTexture(device, foreign, kAll); }, named);
    other.Clear(Color::Blue);
    FillRect(device, kAll, Color::Red);
    EXPECT_TRUE(IsAll(other.ReadBackBuffer(), Color::Blue));
    EXPECT_TRUE(IsAll(Picture(), Color::Red));
}

CONFORMANCE(Lifetime, HandlesCanBeDroppedOnAnotherThread) {
    std::vector<Texture2D> textures;
    for (int x = 0; x < 64; ++x) DrawTexture(device, textures.emplace_back(Texel(device, Color::Red)), kAll);
    {
        const std::jthread dropper([handles = std::move(textures)]() mutable { handles.clear(); });
        for (int x = 0; x < 16; ++x) {
            FillRect(device, {x, 0, 1, 16}, Color::Lime);
            device.Flush();
        }
    }
    EXPECT_TRUE(IsAll(Picture(), Color::Lime));
    EXPECT_EQ(device.GetLiveResources().size(), 1) << "only the texture in slot 0";
}

TEST(Lifetime, EachThreadCanHaveItsOwnDevice) {
    std::vector<std::jthread> threads;
    for (const Color color : {Color::Red, Color::Lime, Color::Blue})
        threads.emplace_back([color] {
            GraphicsDevice device(UnderTest());
            for (int frame = 0; frame < 10; ++frame) {
                device.Clear(Color::Black);
                FillRect(device, {frame, 0, 2, 2}, color);
                EXPECT_TRUE(Covers(device.ReadBackBuffer(), {frame, 0, 2, 2}, color));
            }
        });
}

bool CanBe(const GraphicsDevice& device, GraphicsProfile profile) {
    return device.GetAdapter().IsProfileSupported(profile, UnderTest());
}

CONFORMANCE(Profiles, ReachEnforcesItsLimits) {
    if (!CanBe(device, GraphicsProfile::Reach)) {
        EXPECT_THROW(Restart({.profile = GraphicsProfile::Reach}), StartupError);
        return;
    }
    Restart({.width = 16, .height = 16, .profile = GraphicsProfile::Reach});
    const auto reach = Throws<NotSupportedError>("Reach");
    EXPECT_FALSE(device.Supports(Capability::MultipleRenderTargets));
    EXPECT_THAT([&] { device.SetRenderTargets({RenderTarget2D(device, {1, 1}), RenderTarget2D(device, {1, 1})}); },
                Throws<NotSupportedError>("MultipleRenderTargets"));
    EXPECT_NO_THROW(Texture2D(device, {2048, 1}));
    EXPECT_THAT([&] { Texture2D(device, {2049, 1}); }, reach);
    std::array<Color, 256> pixels;
    EXPECT_THAT([&] { device.GetBackBufferData(pixels); }, reach);
    const Texture2D odd = Texture2D(device, {3, 1});
    DrawTexture(device, odd, {0, 0, 3, 1});
    EXPECT_TRUE(Covers(Picture(), {0, 0, 3, 1}, Color::Transparent));
    if (!device.Supports(Capability::ThreeD)) return;

    EXPECT_THAT([&] { TextureCube(device, {1024}); }, reach);
    EXPECT_THAT([&] { TextureCube(device, {3}); }, reach);
    EXPECT_THAT([&] { Texture3D(device, {1, 1, 1}); }, reach);
    EXPECT_THAT([&] { Texture2D(device, {3, 4, true}); }, reach);
    EXPECT_THAT([&] { Texture2D(device, {12, 4, false, SurfaceFormat::Dxt1}); }, reach);
    EXPECT_THAT([&] { Texture2D(device, {1, 1, false, SurfaceFormat::Rgba1010102}); }, reach);
    EXPECT_THAT([&] { IndexBuffer(device, std::array{0U}); }, reach);
    EXPECT_THAT([&] { OcclusionQuery{device}; }, reach);
    EXPECT_THAT([&] { device.SetVertexTexture(0, odd); }, reach);
    EXPECT_THAT([&] { device.SetBlendState({.alphaSource = Blend::Zero}); }, reach);
    EXPECT_THAT([&] { VertexBuffer(device, {VertexDeclaration{{0, VertexElementFormat::HalfVector2}}, 1}); }, reach);
    EXPECT_THAT([&] { VertexBuffer(device, {VertexDeclaration({{0, VertexElementFormat::Vector3}}, 256), 1}); }, reach);

    BasicEffect effect(device);
    effect.texture = odd;
    effect.Apply();
    const std::vector<VertexPositionTexture> vertices(65538);
    device.SetSamplerState(0, SamplerState::PointWrap);
    EXPECT_THAT([&] { device.DrawUserPrimitives(PrimitiveType::TriangleStrip, vertices, 0, 1); }, reach);
    device.SetSamplerState(0, SamplerState::PointClamp);
    device.DrawUserPrimitives(PrimitiveType::TriangleStrip, vertices, 0, 65535);
    EXPECT_THAT([&] { device.DrawUserPrimitives(PrimitiveType::TriangleStrip, vertices); }, reach);
}

CONFORMANCE(Profiles, HiDefEnforcesItsLimits) {
    if (!CanBe(device, GraphicsProfile::HiDef)) {
        EXPECT_THROW(Restart({.profile = GraphicsProfile::HiDef}), StartupError);
        return;
    }
    Restart({.width = 16, .height = 16, .profile = GraphicsProfile::HiDef});
    const auto hiDef = Throws<NotSupportedError>("HiDef");
    EXPECT_NO_THROW(Texture2D(device, {4096, 3, true}));
    EXPECT_THAT([&] { Texture2D(device, {4097, 1}); }, hiDef);
    EXPECT_THAT([&] { Texture3D(device, {1, 1, 257}); }, hiDef);
    EXPECT_THAT([&] { device.SetVertexTexture(0, Texel(device, Color::Red)); }, hiDef);

    Texture2D floats(device, {1, 1, false, SurfaceFormat::HalfSingle});
    device.SetVertexTexture(3, floats);
    DrawTexture(device, floats, {0, 0, 1, 1});
    SpriteBatch batch(device);
    batch.Begin();
    batch.Draw(floats, kAll, Color::White);
    EXPECT_THAT([&] { batch.End(); }, hiDef);
    EXPECT_TRUE(Covers(Picture(), {0, 0, 1, 1}, Color::Cyan));
}

}  // namespace
}  // namespace tessera::test
