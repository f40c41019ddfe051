#include "startup/render_thread.hpp"

#include <atomic>
#include <future>
#include <random>

#include "support/fake_output.hpp"

namespace tessera::test {
namespace {

using namespace std::chrono_literals;

struct Log {
    std::vector<std::string> calls;
    /// Each Submit waits for one. GCC 12's semaphores can lose a wake-up.
    std::atomic<int> permits = 1000;
};

/// Notes each call, and whether it came on the thread that made the renderer.
class Witness final : public frame::ForwardingRenderer {
public:
    explicit Witness(Log& log) : ForwardingRenderer(CreateHeadlessRenderer({})), log_(log) {}
    ~Witness() override { Note("destroyed"); }

    void HoldContext(bool hold) override { Note(hold ? "take" : "release"); }
    void Destroy(frame::ResourceId /*id*/) override { Note("destroy"); }
    void Submit(const frame::Frame& frame) override {
        EXPECT_TRUE(Eventually([&] { return log_.permits > 0; }));
        --log_.permits;
        if (frame.data.size() == 1) throw DeviceLostError("gone");
        Note("frame " + std::to_string(frame.serial));
    }

private:
    void Note(const std::string& call) {
        log_.calls.push_back(call + (std::this_thread::get_id() == maker_ ? " here" : " there"));
    }

    Log& log_;
    std::thread::id maker_ = std::this_thread::get_id();
};

TEST(RenderThread, TakesTheContextFinishesItsQueueAndHandsItBack) {
    Log log;
    auto renderer = startup::OnRenderThread(std::make_unique<Witness>(log), 2);
    EXPECT_THAT(log.calls, testing::ElementsAre("release here", "take there"));
    log.calls.clear();
    renderer->Submit({.serial = 1});
    renderer->Destroy(frame::TextureId{0, 1});
    renderer->Submit({.serial = 2});
    renderer.reset();
    EXPECT_THAT(log.calls, testing::ElementsAre("frame 1 there", "destroy there", "frame 2 there", "release there",
                                                "take here", "destroyed here"));
}

TEST(RenderThread, HoldsAsManyFramesAsItWasTold) {
    for (const std::uint64_t inFlight : {1, 2}) {
        Log log{.permits = 0};
        const auto renderer = startup::OnRenderThread(std::make_unique<Witness>(log), int(inFlight));
        for (std::uint64_t serial = 1; serial <= inFlight; ++serial) renderer->Submit({.serial = serial});
        EXPECT_FALSE(renderer->Wait(1, 0ns));
        EXPECT_FALSE(renderer->Wait(1, 1ms));

        auto oneMore = std::async(std::launch::async, [&] { renderer->Submit({.serial = inFlight + 1}); });
        EXPECT_EQ(oneMore.wait_for(30ms), std::future_status::timeout);
        ++log.permits;
        oneMore.get();
        EXPECT_TRUE(renderer->Wait(1, 0ns)) << "a poll is answered while the thread is busy";
        log.permits += 2;
        EXPECT_TRUE(renderer->Wait(inFlight + 1, std::chrono::nanoseconds::max()));
    }
}

TEST(RenderThread, AnErrorReachesTheCallerOnceWithItsType) {
    Log log;
    const auto renderer = startup::OnRenderThread(std::make_unique<Witness>(log), 1);
    renderer->Submit({.serial = 1, .data = {std::byte{}}});
    EXPECT_THROW(renderer->CreateBuffer({0, 1}, {}), DeviceLostError);
    EXPECT_NO_THROW(renderer->CreateBuffer({0, 1}, {}));
    EXPECT_THROW(renderer->ReadQuery({0, 1}), NotSupportedError);
}

TEST(RenderThread, GivesTheSameBytes) {
    const auto draw = [](bool renderThread) {
        Faults faults;
        DeviceOptions options = Windowed(48, 40);
        options.renderThread = renderThread;
        GraphicsDevice device(options, FakeEnvironment(faults));
        std::mt19937 random(7);
        const auto next = [&](int limit) { return std::uint8_t(random() % limit); };
        for (int frame = 0; frame < 50; ++frame) {
            Fill(device, {next(48), next(40), next(20), next(20)}, {next(256), next(256), next(256)});
            device.Present();
        }
        return std::pair{device.ReadBackBuffer(), FakeWindowOf(device).screen};
    };
    EXPECT_TRUE(draw(false) == draw(true));
}

}  // namespace
}  // namespace tessera::test
