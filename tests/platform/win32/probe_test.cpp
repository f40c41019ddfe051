// A driver that crashes or hangs takes only the probe with it, which is this program again.
#include <gmock/gmock.h>

#include <thread>

#include "platform/probe_process.hpp"
#include "platform/win32/win32.hpp"
#include "startup/driver_trial.hpp"
#include "support/scoped_variable.hpp"
#include "support/scratch_folder.hpp"
#include "tessera/graphics_device.hpp"

namespace tessera::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

startup::Environment WithBadDriver() {
    const auto create = [](const frame::RendererOptions&) -> std::unique_ptr<frame::Renderer> {
        const std::string fault = platform::EnvironmentVariable("BAD_DRIVER");
        if (fault == "crashes") RaiseException(EXCEPTION_ACCESS_VIOLATION, 0, 0, nullptr);
        if (fault == "hangs") std::this_thread::sleep_for(1h);
        std::abort();
    };
    startup::Environment environment;
    // A slow machine must not make a crash look like a hang.
    environment.probeTimeLimit = platform::EnvironmentVariable("BAD_DRIVER") == "hangs" ? 100ms : 1h;
    environment.renderers.push_back({.name = "bad", .create = create, .hasDriver = true});
    return environment;
}

const bool kServed = (startup::ServeProbe(WithBadDriver()), true);

TEST(Win32Probe, SoftwareFollowsABadDriver) {
    for (const auto& [fault, reason] :
         {std::pair{"crashes", "Access violation"}, {"aborts", "crashed"}, {"hangs", "hung"}}) {
        const ScratchFolder folder;
        const ScopedVariable cache("TESSERA_CACHE_DIR", PathToText(folder.Path())), driver("BAD_DRIVER", fault);
        for (const char* expected : {reason, "remembered"}) {
            const GraphicsDevice device({.renderers = {"bad", "software"}}, WithBadDriver());
            const auto& attempts = device.GetStartupReport().attempts;
            ASSERT_EQ(attempts.size(), 2U);
            EXPECT_THAT(attempts[0].reason, HasSubstr(expected));
        }
    }
}

TEST(Win32Probe, AMarkIsAbandonedOnlyIfNobodyHoldsIt) {
    const ScratchFolder folder;
    {
        const platform::ProgressMark mark(folder / "held");
        EXPECT_FALSE(platform::ProgressMark::TakeAbandoned(folder / "held"));
    }
    EXPECT_FALSE(platform::ProgressMark::TakeAbandoned(folder / "held"));
    const std::filesystem::path left = folder.Write("left", "x");
    EXPECT_TRUE(platform::ProgressMark::TakeAbandoned(left));
    EXPECT_FALSE(platform::ProgressMark::TakeAbandoned(left));
}

}  // namespace
}  // namespace tessera::test
