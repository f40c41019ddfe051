// Choosing a renderer, and leaving nothing behind.
#include <set>

#include "support/fake_output.hpp"

namespace tessera::test {
namespace {

using testing::HasSubstr;

class Fallback : public testing::Test {
protected:
    /// Goes before those that were added earlier.
    void Add(const std::string& name, const std::function<void(FaultyRenderer&)>& alter) {
        const auto create = [this, alter](const frame::RendererOptions& options) {
            auto renderer = std::make_unique<FaultyRenderer>(options, faults_);
            alter(*renderer);
            return renderer;
        };
        environment_.renderers.insert(environment_.renderers.begin(),
                                      {.name = name, .create = create, .automatic = true});
    }
    GraphicsDevice Start() const { return {options_, environment_}; }

    Faults faults_;
    startup::Environment environment_ = FakeEnvironment(faults_);
    DeviceOptions options_ = Windowed(16, 16);
};

TEST_F(Fallback, TwoFailuresEndInOneWindowWithAPicture) {
    Add("b", [&](FaultyRenderer&) { faults_.stepsLeft = 0; });
    Add("a", [&](FaultyRenderer&) {
        EXPECT_EQ(faults_.windows, 1);
        throw Error("no device");
    });
    GraphicsDevice device = Start();
    device.Clear(kRed);
    device.Present();

    EXPECT_EQ(CountPixels(FakeWindowOf(device).screen, kRed), 256);
    EXPECT_EQ(faults_.windows, 1);
    EXPECT_EQ(faults_.renderers, 1);
    EXPECT_THAT(device.GetStartupReport().ToString(),
                testing::StartsWith("a: not used: no device\nb: not used: injected at surface\nsoftware: started: "));
}

TEST_F(Fallback, AListIsFollowedExactlyAndItsErrorHasEveryReason) {
    Add("a", [](FaultyRenderer&) { throw Error("first"); });
    Add("b", [](FaultyRenderer&) { throw std::bad_alloc(); });
    options_.renderers = {"a", "b"};
    EXPECT_THAT([&] { Start(); }, Refuses<StartupError>("a: not used: first\nb: not used: out of memory"));
    EXPECT_EQ(faults_.windows + faults_.renderers, 0);
}

TEST_F(Fallback, OffScreenTheDefaultIsSoftwareAndNoWindowIsOpened) {
    Add("gpu", [](FaultyRenderer&) {});
    EXPECT_EQ(Start().RendererName(), "gpu");
    options_.window.reset();
    const GraphicsDevice device = Start();
    EXPECT_EQ(device.RendererName(), "software");
    EXPECT_EQ(device.GetWindow(), nullptr);
    EXPECT_EQ(faults_.windows, 0);
}

TEST_F(Fallback, OnlyTheAutomaticChoicePassesOverEmulators) {
    Add("slow", [](FaultyRenderer& renderer) { renderer.info.driver = {"pipe", "1", DriverKind::CpuEmulator}; });
    EXPECT_THAT(Start().GetStartupReport().ToString(), HasSubstr("slow: not used: pipe emulates a GPU"));
    options_.renderers = {"slow", "software"};
    EXPECT_EQ(Start().RendererName(), "slow");
}

TEST_F(Fallback, RequirementsAndSizesRuleRenderersOut) {
    Add("small", [](FaultyRenderer& renderer) { renderer.info.profile.Set(Limit::MaxTextureDimension, 8); });
    Add("plain", [](FaultyRenderer& renderer) { renderer.info.profile.Set(Feature::ComputeShaders, false); });
    options_.required = {Capability::ThreeD, Capability::ComputeShaders};
    const StartupReport report = Start().GetStartupReport();
    ASSERT_EQ(report.attempts.size(), 3);
    EXPECT_THAT(report.attempts[0].reason, HasSubstr("lacks ComputeShaders"));
    EXPECT_THAT(report.attempts[1].reason, HasSubstr("MaxTextureDimension"));
}

TEST_F(Fallback, AProfileStepsDownOnlyIfAllowed) {
    Add("old", [](FaultyRenderer& renderer) { renderer.info.profile.Set(Limit::MaxRenderTargets, 1); });
    options_.profile = GraphicsProfile::HiDef;
    EXPECT_EQ(Start().RendererName(), "software");
    EXPECT_EQ(Start().GetProfile(), GraphicsProfile::HiDef);

    options_.allowLowerProfile = true;
    const GraphicsDevice device = Start();
    EXPECT_EQ(device.GetProfile(), GraphicsProfile::Reach);
    EXPECT_THAT(device.GetStartupReport().ToString(),
                HasSubstr("stepped down to Reach, since the HiDef profile needs a MaxRenderTargets of 4"));
}

TEST_F(Fallback, AFailureAtAnyStepIsReportedAndLeavesNothing) {
    const auto threads = CountLastingThreads(), files = CountOwn("fd");
    std::set<std::string> steps;
    options_.fullScreen = true;
    options_.threads = 2;
    for (const bool renderThread : {false, true}) {
        options_.renderThread = renderThread;
        for (int step = 0; faults_.stepsLeft < 0; ++step) {
            faults_.failed.clear();
            faults_.stepsLeft = step;
            std::string error;
            bool finished = false;
            try {
                GraphicsDevice device = Start();
                Fill(device, {0, 0, 16, 16}, kRed);
                device.Present();
                device.Finish();
                finished = faults_.failed.empty();
                device.Clear(kBlue);
            } catch (const Error& caught) {
                error = caught.what();
            }
            SCOPED_TRACE(faults_.failed);
            if (!finished) {
                EXPECT_THAT(error, HasSubstr("injected at " + faults_.failed));
            }
            EXPECT_EQ(faults_.windows + faults_.renderers, 0);
            ASSERT_TRUE(ThreadsFallTo(threads));
            steps.insert(faults_.failed);
        }
        faults_.stepsLeft = -1;
    }
    EXPECT_THAT(steps, testing::IsSupersetOf({"window", "renderer", "context", "surface", "show", "full screen",
                                              "texture", "program", "submit", "present", "wait"}));
    EXPECT_EQ(CountOwn("fd"), files);
}

TEST(Shutdown, QueuedSpritesAreNoObstacle) {
    const auto threads = CountLastingThreads();
    for (int round = 0; round < 200; ++round) {
        GraphicsDevice device(
            {.width = 32, .height = 32, .threads = 2, .renderThread = round % 2 == 1, .useEnvironment = false});
        const Texture2D texture(device, {.width = 1, .height = 1});
        SpriteBatch batch(device);
        batch.Begin();
        for (int i = 0; i < 10000; ++i) batch.Draw(texture, Vector2(1), Color::White);
        batch.End();
        if (round % 4 >= 2) device.Flush();
    }
    EXPECT_TRUE(ThreadsFallTo(threads));
}

TEST(ShutdownDeathTest, AStaticTextureOutlivesItsDevice) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const auto run = [] {
        static std::optional<Texture2D> texture;
        {
            GraphicsDevice device({.width = 4, .height = 4, .renderThread = true, .useEnvironment = false});
            texture.emplace(device, TextureOptions{.width = 4, .height = 4});
        }
        std::exit(0);
    };
    EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

TEST(Headless, TracesCallsAndRefusesToRead) {
    GraphicsDevice device({.width = 32,
                           .height = 16,
                           .window = WindowOptions{"Title"},
                           .arguments = {"--headless"},
                           .useEnvironment = false});
    device.Clear(kRed);
    Fill(device, {0, 0, 4, 4}, kGreen);
    EXPECT_THROW(device.DrawPrimitives(PrimitiveType::TriangleList, 0, 1), InvalidOperationError);
    device.Present();
    EXPECT_THAT([&] { device.ReadBackBuffer(); }, Refuses<NotSupportedError>("draws nothing"));
    EXPECT_EQ(device.GetWindow()->GetTitle(), "Title");
    EXPECT_THAT([&] { device.GetWindow()->SetSize({-1, 5}); }, Refuses<ArgumentError>("at least 1x1"));
    for (const char* line : {"create texture 0: 32x16x1 Color", "Sprite effect", "pass to texture 0, cleared",
                             "draw sprites: count 1", "present texture 0"})
        EXPECT_THAT(device.GetTrace(), HasSubstr(line));

    for (int frame = 0; frame < 20000; ++frame) device.Present();
    EXPECT_THAT(device.GetTrace(), testing::ContainsRegex("^\\([0-9]+ earlier lines\\)"));
    EXPECT_THROW(GraphicsDevice({.useEnvironment = false}).GetTrace(), NotSupportedError);
}

}  // namespace
}  // namespace tessera::test
