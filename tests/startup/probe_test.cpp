// Drivers that crash, hang or draw black. The probe process is this program again, so it has the same mock drivers.
#include <csignal>
#include <fstream>

#include "platform/probe_process.hpp"
#include "platform/system.hpp"
#include "startup/driver_trial.hpp"
#include "support/children.hpp"
#include "support/fake_output.hpp"
#include "support/scoped_variable.hpp"
#include "support/scratch_folder.hpp"

namespace tessera::test {
namespace {

using namespace std::chrono_literals;
using platform::EnvironmentVariable;
using testing::HasSubstr;

/// Behaves as MOCK_DRIVER says, and adds `p` to MOCK_LOG when it starts in a probe, or `m` when in the program.
class MockDriver final : public frame::ForwardingRenderer {
public:
    MockDriver(const frame::RendererOptions& options, bool inProbe)
        : ForwardingRenderer(CreateSoftwareRenderer(options)) {
        std::ofstream(EnvironmentVariable("MOCK_LOG"), std::ios::app) << (inProbe ? 'p' : 'm');
        if (behaviour_ == "aborts") std::abort();
        if (behaviour_ == "is killed") std::raise(SIGKILL);
        if (behaviour_ == "exits") std::_Exit(3);
        if (behaviour_ == "hangs") std::this_thread::sleep_for(1h);
        if (behaviour_ == "declines") throw Error("no such GPU");
        info_.driver = {"Mock", EnvironmentVariable("MOCK_VERSION"),
                        behaviour_ == "emulates" ? DriverKind::CpuEmulator : DriverKind::Hardware};
    }

    const frame::RendererInfo& Info() const override { return info_; }
    void Submit(const frame::Frame& frame) override {
        frame::Frame drawn = frame;
        if (behaviour_ == "black") drawn.commands.clear();
        if (behaviour_ == "only clears")
            for (frame::SpriteQuad& sprite : drawn.sprites) sprite.xAxis = {};
        inner_->Submit(drawn);
    }

private:
    std::string behaviour_ = EnvironmentVariable("MOCK_DRIVER");
    frame::RendererInfo info_ = inner_->Info();
};

startup::Environment MockEnvironment(bool inProbe) {
    static Faults faults;
    startup::Environment environment = FakeEnvironment(faults);
    // A slow machine must not make any driver look as if it hung.
    environment.probeTimeLimit = 1h;
    const auto create = [=](const frame::RendererOptions& options) {
        return std::make_unique<MockDriver>(options, inProbe);
    };
    for (const char* name : {"third", "second", "mock"})
        environment.renderers.insert(
            environment.renderers.begin(),
            {.name = name, .create = create, .hasDriver = true, .automatic = name == std::string("mock")});
    return environment;
}

const bool kServed = (startup::ServeProbe(MockEnvironment(true)), true);

class Probe : public testing::Test {
protected:
    /// Returns the report, having checked that the window got its picture.
    std::string Start() const {
        GraphicsDevice device(options_, environment_);
        device.Clear(kGreen);
        device.Present();
        EXPECT_EQ(CountPixels(FakeWindowOf(device).screen, kGreen), 64);
        return device.GetStartupReport().ToString();
    }
    /// Where the driver has started since the last call.
    std::string Starts() const {
        std::string log;
        std::ifstream(folder_ / "log") >> log;
        std::filesystem::remove(folder_ / "log");
        return log;
    }

    ScratchFolder folder_;
    ScopedVariable cache_{"TESSERA_CACHE_DIR", folder_ / "cache"}, log_{"MOCK_LOG", folder_ / "log"};
    ScopedVariable driver_{"MOCK_DRIVER", "works"}, version_{"MOCK_VERSION", "1"}, mode_{"TESSERA_PROBE", {}};
    DeviceOptions options_ = Windowed(8, 8);
    startup::Environment environment_ = MockEnvironment(false);
};

TEST_F(Probe, AGoodDriverIsProbedOncePerVersion) {
    EXPECT_EQ(Start(), "mock: started: Mock, 1\n");
    EXPECT_EQ(Starts(), "pm");
    Start();
    EXPECT_EQ(Starts(), "m");

    version_.Set("2");
    driver_.Set("black");
    EXPECT_THAT(Start(), HasSubstr("draws only black"));
    EXPECT_EQ(Starts(), "mp");
}

TEST_F(Probe, ABadDriverNeverRunsInTheProgramAndIsRemembered) {
    const std::pair<const char*, const char*> cases[] = {{"aborts", "crashed while starting (Aborted)"},
                                                         {"exits", "exit status 3"},
                                                         {"black", "draws only black"},
                                                         {"only clears", "draws a test picture wrongly"},
                                                         {"emulates", "emulates a GPU"}};
    for (const auto& [behaviour, reason] : cases) {
        SCOPED_TRACE(behaviour);
        driver_.Set(behaviour);
        // As installing another driver would.
        const ScopedVariable manifest("VK_DRIVER_FILES", folder_.Write("icd.json", std::string_view(reason)));
        EXPECT_THAT(Start(), HasSubstr(reason));
        EXPECT_THAT(Start(), HasSubstr(reason));
        EXPECT_EQ(Starts(), "p");
    }
}

/// Never ends, and lets the test's own clock run on to each deadline.
class SilentProbe final : public platform::ProbeProcess {
public:
    explicit SilentProbe(std::chrono::steady_clock::time_point& now, std::string reply = {})
        : now_(now), reply_(std::move(reply)) {}

    bool WaitUntil(std::chrono::steady_clock::time_point deadline) override {
        now_ = std::max(now_, deadline);
        return false;
    }
    const std::string& Reply() const override { return reply_; }
    Ending HowItEnded() override { return {}; }

private:
    std::chrono::steady_clock::time_point& now_;
    std::string reply_;
};

TEST_F(Probe, ThreeHangingDriversShareTheFiveSeconds) {
    std::chrono::steady_clock::time_point now{};
    std::vector<std::chrono::nanoseconds> launches;
    environment_.probeTimeLimit = startup::Environment().probeTimeLimit;
    environment_.now = [&] { return now; };
    environment_.startProbe = [&](const std::string& /*request*/) {
        launches.push_back(now.time_since_epoch());
        return std::make_unique<SilentProbe>(now);
    };
    options_.renderers = {"mock", "second", "third", "software"};
    EXPECT_THAT(Start(), HasSubstr("third: not used: the driver hung"));
    EXPECT_THAT(Start(), HasSubstr("third: not used: the driver hung")) << "the second time, with no wait";
    EXPECT_THAT(launches, testing::ElementsAre(0ms, 500ms, 500ms));
    EXPECT_EQ(now.time_since_epoch(), 4s);
    EXPECT_EQ(Starts(), "");
}

TEST_F(Probe, AWholeAnswerStandsThoughTheProbeLingers) {
    std::chrono::steady_clock::time_point now{};
    const startup::Verdict works{startup::Verdict::Kind::Works, "Mock, 1"};
    environment_.startProbe = [&](const std::string& /*request*/) {
        return std::make_unique<SilentProbe>(now, std::string(startup::kProbeGreeting) + works.ToText());
    };
    EXPECT_EQ(Start(), "mock: started: Mock, 1\n");
}

TEST_F(Probe, AProbeThatIsKilledFromOutsideIsNotHeldAgainstTheDriver) {
    driver_.Set("is killed");
    EXPECT_THAT(Start(), HasSubstr("mock: not used: the driver's trial was stopped (Killed)"));
    driver_.Set("works");
    EXPECT_EQ(Start(), "mock: started: Mock, 1\n");
}

TEST_F(Probe, AHangingProbeIsKilledAndRemembered) {
    driver_.Set("hangs");
    environment_.probeTimeLimit = 100ms;
    const auto files = CountOwn("fd");
    EXPECT_THAT(Start(), HasSubstr("mock: not used: the driver hung"));
    EXPECT_TRUE(NoChildIsLeft());
    EXPECT_EQ(CountOwn("fd"), files);
    EXPECT_THAT(Starts(), testing::Not(HasSubstr("m")));

    environment_.probeTimeLimit = 1h;
    driver_.Set("works");
    EXPECT_THAT(Start(), HasSubstr("remembered"));
    EXPECT_EQ(Starts(), "");
    options_.renderers = {"mock"};
    EXPECT_EQ(Start(), "mock: started: Mock, 1\n") << "with nothing to fall back on, it gets another chance";
}

TEST_F(Probe, ADriverThatDeclinedIsCheckedOnceItStarts) {
    driver_.Set("declines");
    EXPECT_THAT(Start(), HasSubstr("mock: not used: no such GPU"));
    EXPECT_THAT(Start(), HasSubstr("mock: not used: no such GPU"));
    EXPECT_EQ(Starts(), "pm");
    driver_.Set("black");
    EXPECT_THAT(Start(), HasSubstr("draws only black"));
}

TEST_F(Probe, TheUserCanAskForAnotherTry) {
    driver_.Set("aborts");
    Start();
    driver_.Set("works");
    EXPECT_THAT(Start(), HasSubstr("TESSERA_PROBE=again"));
    mode_.Set("again");
    EXPECT_THAT(Start(), HasSubstr("mock: started"));
    mode_.Set({});
    EXPECT_THAT(Start(), HasSubstr("mock: started"));
}

TEST_F(Probe, ADamagedOrMissingCacheOnlyCostsAProbe) {
    Start();
    for (const auto& entry : std::filesystem::directory_iterator(folder_ / "cache")) WriteFile(entry.path(), "B");
    EXPECT_THAT(Start(), HasSubstr("mock: started"));
    cache_.Set(folder_.Write("a file", std::string_view()) / "cache");
    EXPECT_THAT(Start(), HasSubstr("mock: started"));
    EXPECT_EQ(Starts(), "pmpmpm");
}

TEST_F(Probe, WithNoSecondProcessACrashIsAvoidedNextTime) {
    GTEST_FLAG_SET(death_test_style, "fast");
    mode_.Set("off");
    driver_.Set("exits");
    EXPECT_EXIT(Start(), testing::ExitedWithCode(3), "");
    EXPECT_THAT(Start(), HasSubstr("a program died while this driver was starting"));
    EXPECT_THAT(Start(), HasSubstr("a program died while this driver was starting"));
    EXPECT_EQ(Starts(), "m");
}

TEST_F(Probe, WithNoSecondProcessThePixelsAreStillChecked) {
    mode_.Set("off");
    driver_.Set("black");
    EXPECT_THAT(Start(), HasSubstr("draws only black"));
    EXPECT_EQ(Starts(), "m");
}

TEST_F(Probe, AMarkThatIsStillHeldIsNotACrash) {
    const platform::ProgressMark mark(folder_ / "mark");
    EXPECT_FALSE(platform::ProgressMark::TakeAbandoned(folder_ / "mark"));
}

TEST_F(Probe, AnOffScreenSoftwareDeviceTouchesNoCache) {
    const GraphicsDevice device({.useEnvironment = false});
    EXPECT_FALSE(std::filesystem::exists(folder_ / "cache"));
}

}  // namespace
}  // namespace tessera::test
