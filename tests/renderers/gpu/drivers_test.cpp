// What every renderer on a driver must do, beyond drawing the right pixels.
#include <future>
#include <optional>
#include <thread>

#include "renderers/gpu/helpers.hpp"
#include "support/allocation_count.hpp"

namespace tessera::test {
namespace {

class Drivers : public testing::TestWithParam<std::string> {};

TEST_P(Drivers, NamesItsDriverAndLeavesNoAnswerUnknown) {
    const GraphicsDevice device(OptionsFor(GetParam()));
    EXPECT_NE(device.GetDriver().name, "");
    EXPECT_NE(device.GetDriver().kind, DriverKind::BuiltIn);
    const CapabilityProfile& profile = device.GetCapabilities();
    for (const FeatureAnswer& answer : profile.features) EXPECT_NE(answer.support, Support::Unknown);
    for (const FormatSupport& format : profile.formats)
        EXPECT_THAT(format.usages, testing::Not(testing::Contains(Support::Unknown)));
}

TEST_P(Drivers, RefusesAGpuThatIsNotThere) {
    DeviceOptions options = OptionsFor(GetParam());
    options.gpuIndex = 99;
    EXPECT_THAT([&] { GraphicsDevice device(options); },
                testing::ThrowsMessage<StartupError>(testing::HasSubstr("index")));
    options.gpuIndex = 0;
    GraphicsDevice device(options);
    EXPECT_TRUE(DrawsCorrectly(device));
}

TEST_P(Drivers, TakesTurnsWithEveryOtherOnOneThread) {
    GraphicsDevice device(OptionsFor(GetParam()));
    for (const std::string& name : DriverRenderers()) {
        GraphicsDevice other(OptionsFor(name));
        EXPECT_TRUE(DrawsCorrectly(device)) << name;
        EXPECT_TRUE(DrawsCorrectly(other)) << name;
        EXPECT_TRUE(DrawsCorrectly(device)) << name;
    }
    EXPECT_TRUE(DrawsCorrectly(device));
}

/// SDL's off-screen driver takes EGL's first device too, and terminates its display.
TEST_P(Drivers, OutlivesEveryOtherOnTheFirstGpu) {
    const auto onFirstGpu = [](const std::string& name) {
        DeviceOptions options = OptionsFor(name);
        options.gpuIndex = 0;
        return options;
    };
    GraphicsDevice device(onFirstGpu(GetParam()));
    for (const std::string& name : DriverRenderers()) {
        GraphicsDevice(onFirstGpu(name)).Dispose();
        EXPECT_TRUE(DrawsCorrectly(device)) << name;
    }
}

TEST_P(Drivers, CanBeTakenOverFromAThreadThatHasEnded) {
    std::optional<GraphicsDevice> device;
    std::thread([&] { EXPECT_TRUE(DrawsCorrectly(device.emplace(OptionsFor(GetParam())))); }).join();
    EXPECT_TRUE(DrawsCorrectly(*device));
}

TEST_P(Drivers, AContextThatAnotherThreadHoldsIsRefused) {
    GraphicsDevice device(OptionsFor(GetParam()));
    ASSERT_TRUE(DrawsCorrectly(device));
    auto elsewhere = std::async(std::launch::async, [&] { Texture2D(device, {.width = 1, .height = 1}).Dispose(); });
    if (GetParam() == "vulkan") EXPECT_NO_THROW(elsewhere.get());
    else EXPECT_THAT([&] { elsewhere.get(); }, testing::ThrowsMessage<Error>(testing::HasSubstr("OpenGL context")));
    EXPECT_TRUE(DrawsCorrectly(device));
}

TEST_P(Drivers, EachThreadCanHaveItsOwn) {
    const auto draw = [name = GetParam()] {
        GraphicsDevice device(OptionsFor(name));
        return DrawsCorrectly(device);
    };
    auto first = std::async(std::launch::async, draw), second = std::async(std::launch::async, draw);
    EXPECT_TRUE(first.get());
    EXPECT_TRUE(second.get());
}

/// More than one run of sprites, one block of transient memory, one pool of descriptors and one turn of the batches.
TEST_P(Drivers, LongFramesKeepEverySprite) {
    constexpr int kSide = 128;
    GraphicsDevice device(OptionsFor(GetParam(), kSide));
    std::vector<Texture2D> textures;
    for (const Color color : {Color::Red, Color::Blue})
        textures.emplace_back(device, TextureOptions{.width = 1, .height = 1}).SetData(std::array{color});
    SpriteBatch batch(device);
    const auto choice = [](int pixel, int frame) { return (pixel / 13 + frame) % 2; };
    constexpr int kFrames = 7;
    for (int frame = 0; frame < kFrames; ++frame) {
        batch.Begin();
        for (int i = 0; i < kSide * kSide; ++i)
            batch.Draw(textures[choice(i, frame)], Vector2(glm::ivec2(i % kSide, i / kSide)), Color::White);
        batch.End();
        device.Flush();
    }
    const Image picture = device.ReadBackBuffer();
    for (int i = 0; i < kSide * kSide; ++i)
        ASSERT_EQ(picture.Pixels()[i], choice(i, kFrames - 1) == 0 ? Color::Red : Color::Blue) << i;
}

/// Drivers are written in C, or allocate on their own threads, so this counts only Tessera's.
TEST_P(Drivers, ASteadyFrameAllocatesNothing) {
    DeviceOptions options = OptionsFor(GetParam());
    options.debug = false;
    GraphicsDevice device(options);
    Texture2D texture(device, {.width = 1, .height = 1});
    const RenderTarget2D target(device, {.width = 8, .height = 8});
    SpriteBatch batch(device);
    std::optional<BasicEffect> effect;
    if (device.Supports(Capability::ThreeD)) effect.emplace(device);
    const auto drawFrames = [&] {
        for (int frame = 0; frame < 12; ++frame) {
            texture.SetData(std::array{Color::Red});
            device.SetRenderTarget(target);
            device.Clear(Color::Black);
            if (effect) {
                effect->Apply();
                device.DrawUserIndexedPrimitives(PrimitiveType::TriangleList, std::array<VertexPosition, 3>{},
                                                 std::array<std::uint16_t, 3>{0, 1, 2});
            }
            device.SetRenderTarget(nullptr);
            batch.Begin();
            for (int i = 0; i < 100; ++i)
                batch.Draw(i % 2 ? texture : static_cast<const Texture2D&>(target), Vector2(0), Color::White);
            batch.End();
            device.Finish();
        }
    };
    drawFrames();
    const std::size_t before = allocations;
    drawFrames();
    EXPECT_EQ(allocations - before, 0U);
}

INSTANTIATE_TEST_SUITE_P(, Drivers, testing::ValuesIn(DriverRenderers()), [](const auto& test) { return test.param; });
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Drivers);

}  // namespace
}  // namespace tessera::test
