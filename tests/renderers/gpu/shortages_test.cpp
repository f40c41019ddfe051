// Memory runs out at every point in turn, in start-up and in each renderer on a driver.
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "renderers/gpu/busy_scene.hpp"
#include "renderers/gpu/helpers.hpp"
#include "renderers/gpu/own_memory.hpp"
#include "startup/driver_trial.hpp"
#include "startup/output.hpp"
#include "support/children.hpp"
#include "support/fake_output.hpp"
#include "support/scoped_variable.hpp"
#include "support/scratch_folder.hpp"
#include "support/sweep.hpp"

namespace tessera::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using enum Sweep::Failing;

/// Sweeps work that should leave nothing behind. `check` follows each try.
void SweepWhole(Sweep::Failing failing, const std::function<void()>& work, const std::function<void()>& check) {
    // What is made once for the whole process is not a leak.
    work();
    check();
    const std::size_t blocks = OwnBlocks();
    Sweep sweep(failing);
    do {
        const std::optional<std::string> error = sweep.Try(work);
        SCOPED_TRACE(sweep.Points());
        if (error) {
            EXPECT_TRUE(sweep.Struck());
            EXPECT_THAT(*error, HasSubstr("out of memory"));
        }
        EXPECT_EQ(OwnBlocks(), blocks);
        check();
    } while (sweep.Struck() && !testing::Test::HasFailure());
    Report(sweep);
}

/// A probe that is slow to go is left to a thread. Whether that happens is luck, so it is no part of a sweep.
class SparedEnding final : public platform::ProbeProcess {
public:
    ~SparedEnding() override {
        const Sweep::Run paused(nullptr);
        real.reset();
    }

    bool WaitUntil(std::chrono::steady_clock::time_point deadline) override { return real->WaitUntil(deadline); }
    const std::string& Reply() const override { return real->Reply(); }
    Ending HowItEnded() override { return real->HowItEnded(); }

    std::unique_ptr<ProbeProcess> real;
};

/// Its "mock" is the software renderer, probed as a driver is.
startup::Environment WithMockDriver(Faults& faults) {
    startup::Environment environment = FakeEnvironment(faults);
    environment.probeTimeLimit = 1h;
    environment.startProbe = [](const std::string& request) {
        auto probe = std::make_unique<SparedEnding>();
        probe->real = platform::ProbeProcess::Start(request);
        return probe->real ? std::move(probe) : nullptr;
    };
    environment.renderers.push_back({.name = "mock", .create = environment.renderers[0].create, .hasDriver = true});
    return environment;
}

Faults faultsInProbe;
const bool kServed = (startup::ServeProbe(WithMockDriver(faultsInProbe)), true);

TEST(StartUp, LeavesNoBlockFileOrProcessAndBlamesNoDriver) {
    const ScratchFolder folder;
    const ScopedVariable cache("TESSERA_CACHE_DIR", folder / "cache"), probe("TESSERA_PROBE", "again"),
        renderer("TESSERA_RENDERER", "mock");
    Faults faults;
    const startup::Environment environment = WithMockDriver(faults);
    DeviceOptions options = Windowed(8, 8);
    options.useEnvironment = true;
    options.required = {Capability::ThreeD};
    options.arguments = {"--render-thread", "--profile=hidef"};
    options.settingsFile = folder.Write("settings.toml", std::string_view("threads = 1\n[linux]\nfull-screen = true"));
    const auto start = [&] { const startup::Output output(options, environment); };

    const auto files = CountOwn("fd");
    SweepWhole(Once, start, [&] {
        EXPECT_EQ(faults.windows + faults.renderers, 0);
        EXPECT_EQ(CountOwn("fd"), files);
        EXPECT_TRUE(NoChildIsLeft());
        const ScopedVariable remembering("TESSERA_PROBE", {});
        EXPECT_NO_THROW(start());
    });
}

class Shortages : public testing::TestWithParam<std::string> {
protected:
    Shortages() {
        for (startup::RendererEntry& entry : unprobed_.renderers) entry.hasDriver = false;
    }
    GraphicsDevice Start() const { return {OptionsFor(GetParam()), unprobed_}; }

    startup::Environment unprobed_;
};

TEST_P(Shortages, AStartThatFailsLeavesNothing) {
    // It keeps the driver loaded, which makes each start quicker, and must come to no harm.
    GraphicsDevice bystander = Start();
    const DeviceOptions options = OptionsFor(GetParam());
    SweepWhole(Once, [&] { const startup::Output output(options, unprobed_); }, [&] { bystander.Finish(); });
    EXPECT_TRUE(DrawsCorrectly(bystander));
}

TEST_P(Shortages, ADeviceGoesOnAndShutsDownWithNoMemory) {
    GraphicsDevice reference = Start();
    const Image expected = BusyScene(reference).Draw();
    for (const Sweep::Failing failing : {Once, FromThenOn}) {
        const std::size_t blocks = OwnBlocks();
        {
            GraphicsDevice device = Start();
            BusyScene scene(device);
            Sweep sweep(failing);
            do {
                Image seen;
                const std::optional<std::string> error = sweep.Try([&] { seen = scene.Draw(); });
                if (error) ASSERT_TRUE(sweep.Struck() && *error == "out of memory") << *error;
                else ASSERT_TRUE(seen == expected) << "after point " << sweep.Points();
            } while (sweep.Struck());
            Report(sweep);
            EXPECT_EQ(Sweep(FromThenOn).Try([&] { device.Dispose(); }), std::nullopt);
        }
        EXPECT_EQ(OwnBlocks(), blocks);
    }
}

/// While it lives, the process cannot grow by more than `bytes`.
class AddressLimit {
public:
    explicit AddressLimit(rlim_t bytes) {
        rlim_t pages = 0;
        std::ifstream("/proc/self/statm") >> pages;
        getrlimit(RLIMIT_AS, &before_);
        const rlimit limit{pages * getpagesize() + bytes, before_.rlim_max};
        setrlimit(RLIMIT_AS, &limit);
    }
    AddressLimit(const AddressLimit&) = delete;
    ~AddressLimit() { setrlimit(RLIMIT_AS, &before_); }

private:
    rlimit before_{};
};

TEST_P(Shortages, ATextureThatTheDriverHasNoRoomForIsAnError) {
    DeviceOptions options = OptionsFor(GetParam());
    options.debug = false;
    GraphicsDevice device(options, unprobed_);
    if (device.GetDriver().kind != DriverKind::CpuEmulator) GTEST_SKIP() << "its textures are not in this process";
    ASSERT_TRUE(DrawsCorrectly(device));
    const auto make = [&] {
        const AddressLimit limit(512 << 20);
        const Texture2D gibibyte(device, {.width = 16384, .height = 16384});
    };
    EXPECT_THAT(make, testing::ThrowsMessage<Error>(testing::ContainsRegex("out of (video )?memory")));
    EXPECT_TRUE(DrawsCorrectly(device));
}

INSTANTIATE_TEST_SUITE_P(, Shortages, testing::ValuesIn(DriverRenderers()),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace tessera::test
