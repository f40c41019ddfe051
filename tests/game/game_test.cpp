#include "game/game_clock.hpp"
#include "support/fake_output.hpp"
#include "support/scoped_variable.hpp"

namespace tessera::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

class LoggingGame : public Game {
public:
    LoggingGame() {
        graphics->preferred = Windowed(8, 8);
        graphics->preferred.renderers = {"headless"};
        Listen(graphics->deviceCreated, "created");
        Listen(graphics->deviceResetting, "resetting");
        Listen(graphics->deviceReset, "reset");
        Listen(graphics->deviceDisposing, "disposing");
    }

    std::vector<std::string> TakeLog() { return std::exchange(log, {}); }
    const PresentationParameters& Parameters() const { return GetDevice().GetPresentationParameters(); }

    std::vector<std::string> log;
    std::vector<Subscription> subscriptions;
    std::optional<GraphicsDeviceManager> graphics{*this};
    std::function<void(const GameTime&)> update = [](const GameTime&) {}, draw = update;

private:
    void Listen(Event<>& event, const char* name) {
        subscriptions.push_back(event.Subscribe([this, name] { log.emplace_back(name); }));
    }
    void Initialize() override { log.emplace_back("initialize"); }
    void LoadContent() override { log.emplace_back("load"); }
    void UnloadContent() override { log.emplace_back("unload"); }
    void Update(const GameTime& time) override {
        log.emplace_back("update");
        update(time);
    }
    void Draw(const GameTime& time) override {
        log.emplace_back("draw");
        draw(time);
    }
};

TEST(Game, RunsFixedFramesOffScreenWithAFixedClock) {
    LoggingGame game;
    game.graphics->preferred.renderers = {};
    game.targetElapsedTime = 1h;
    game.draw = [&](const GameTime& time) {
        EXPECT_EQ(time.elapsed, 1h);
        game.GetDevice().Clear(time.total == 2h ? kGreen : kRed);
    };
    EXPECT_THROW(game.GetDevice(), InvalidOperationError);
    game.Run({.frames = 2, .offScreen = true});
    EXPECT_EQ(game.GetWindow(), nullptr);
    EXPECT_EQ(CountPixels(game.GetDevice().ReadBackBuffer(), kGreen), 64);
    game.Dispose();
    game.graphics.reset();
    EXPECT_THAT(game.log, ElementsAre("created", "initialize", "load", "update", "draw", "update", "draw", "unload",
                                      "disposing"));
}

TEST(Game, NeedsNoManager) {
    Game game;
    game.Run({.frames = 1, .offScreen = true});
    EXPECT_EQ(game.GetDevice().GetViewport(), (Viewport{0, 0, 800, 480}));
    EXPECT_EQ(game.services.Get<GraphicsDeviceManager>(), nullptr);
}

TEST(Game, UnloadsAfterAnExceptionAndCanRunAgain) {
    LoggingGame game;
    game.update = [&](const GameTime&) { game.Run(); };
    EXPECT_THAT([&] { game.Run(); }, Refuses<InvalidOperationError>("already running"));
    EXPECT_EQ(game.TakeLog().back(), "unload");
    game.update = [&](const GameTime&) { game.Exit(); };
    game.Run();
    EXPECT_THAT(game.log, ElementsAre("initialize", "load", "update", "unload"));
}

TEST(Game, AScriptHoldsKeysAndCloses) {
    LoggingGame game;
    std::vector<int> seen;
    game.update = [&](const GameTime&) {
        seen.push_back(game.GetInput().keyboard.IsDown(Keys::A) + game.GetInput().keyboard.WasPressed(Keys::A));
    };
    game.Run({.offScreen = true, .script = [](std::int64_t update, InputState& input) {
                  if (update == 1) input.keyboard.Set(Keys::A, true);
                  input.closeRequested = update == 2;
              }});
    EXPECT_THAT(seen, ElementsAre(0, 2, 1));
}

TEST(Game, AFixedStepKeepsToTheClockAndCatchesUp) {
    LoggingGame game;
    game.targetElapsedTime = 5ms;
    GameTime last;
    bool ranSlowly = false;
    game.update = [&](const GameTime& time) {
        EXPECT_EQ(time.elapsed, 5ms);
        ranSlowly |= (last = time).isRunningSlowly;
        if (time.total == 10ms) std::this_thread::sleep_for(20ms);
    };
    const auto begin = std::chrono::steady_clock::now();
    game.Run({.frames = 8});
    EXPECT_TRUE(ranSlowly);
    EXPECT_GE(std::chrono::steady_clock::now() - begin, last.total - 6ms);
}

TEST(Game, AVariableStepGetsRealTimeUpToALimit) {
    LoggingGame game;
    game.isFixedTimeStep = false;
    game.maxElapsedTime = 3ms;
    game.update = [&](const GameTime& time) { EXPECT_EQ(time.elapsed, 3ms); };
    game.draw = [](const GameTime&) { std::this_thread::sleep_for(4ms); };
    game.Run({.frames = 3});
    EXPECT_EQ(std::ranges::count(game.log, "update"), 3);
}

TEST(Game, DoesNotDrawWhileMinimised) {
    LoggingGame game;
    game.isFixedTimeStep = false;
    game.Run(
        {.frames = 1, .script = [&](std::int64_t update, InputState&) { game.GetWindow()->SetMinimized(update < 2); }});
    EXPECT_THAT(game.log, ElementsAre("created", "initialize", "load", "update", "update", "update", "draw", "unload"));
}

TEST(Game, CanForgetALongLoad) {
    LoggingGame game;
    game.targetElapsedTime = 1ms;
    game.update = [&](const GameTime& time) {
        EXPECT_FALSE(time.isRunningSlowly);
        std::this_thread::sleep_for(5ms);
        game.ResetElapsedTime();
    };
    game.Run({.frames = 3});
    EXPECT_EQ(std::ranges::count(game.log, "update"), 3);
}

TEST(Game, CanLeaveOutADraw) {
    LoggingGame game;
    game.Run({.frames = 2, .offScreen = true, .script = [&](std::int64_t update, InputState&) {
                  if (update == 0) game.SuppressDraw();
              }});
    EXPECT_THAT(game.log,
                ElementsAre("created", "initialize", "load", "update", "update", "draw", "update", "draw", "unload"));
}

TEST(FixedStepClock, SharesOutTime) {
    game::FixedStepClock clock;
    EXPECT_EQ(clock.Advance(4ms, 10ms, 100ms), 0);
    EXPECT_EQ(clock.UntilNextStep(10ms), 6ms);
    EXPECT_EQ(clock.Advance(27ms, 10ms, 100ms), 3);
    EXPECT_EQ(clock.Advance(1h, 10ms, 100ms), 10);
    for (int frame = 0; frame < 1000; ++frame) ASSERT_EQ(clock.Advance(16683us, 16667us, 100ms), 1) << "at 59.94 Hz";
}

TEST(Manager, IsAServiceAndDoesNotOwnTheDevice) {
    LoggingGame game;
    EXPECT_EQ(game.services.Get<GraphicsDeviceManager>(), &*game.graphics);
    EXPECT_THROW(GraphicsDeviceManager{game}, ArgumentError);
    game.graphics->ApplyChanges();
    game.graphics.reset();
    EXPECT_EQ(game.services.Get<GraphicsDeviceManager>(), nullptr);
    game.GetDevice().Reset({.width = 4, .height = 4});
    game.Dispose();
    EXPECT_THAT(game.log, ElementsAre("created", "disposing"));
}

TEST(Manager, MayOutliveItsGame) {
    auto game = std::make_unique<Game>();
    GraphicsDeviceManager graphics(*game);
    int disposals = 0;
    const Subscription listener = graphics.deviceDisposing.Subscribe([&] { ++disposals; });
    game->Run({.frames = 0, .offScreen = true});
    game.reset();
    EXPECT_EQ(disposals, 1);
    EXPECT_THROW(graphics.ApplyChanges(), ObjectDisposedError);
}

TEST(Manager, SettlingRaisesNoResetAndEachChangeRaisesOnePair) {
    LoggingGame game;
    game.graphics->preferred.window->width = 32;
    game.graphics->preferred.mode = PresentationMode::FixedHeight;
    game.graphics->ApplyChanges();
    EXPECT_EQ(game.Parameters().width, 32);
    game.graphics->ApplyChanges();
    EXPECT_THAT(game.TakeLog(), ElementsAre("created"));

    game.graphics->ToggleFullScreen();
    EXPECT_TRUE(game.Parameters().fullScreen);
    EXPECT_THAT(game.TakeLog(), ElementsAre("resetting", "reset"));
    game.graphics->preferred.renderThread = true;
    EXPECT_THAT([&] { game.graphics->ApplyChanges(); }, Refuses<InvalidOperationError>("renderThread"));
}

TEST(Manager, AChangeToTheWindowIsAppliedOrRefused) {
    LoggingGame game;
    game.graphics->ApplyChanges();
    game.graphics->preferred.window->title = "Level 2";
    game.graphics->ApplyChanges();
    EXPECT_EQ(game.GetWindow()->GetTitle(), "Level 2");
    game.GetWindow()->SetTitle("Paused");
    game.graphics->ApplyChanges();
    EXPECT_EQ(game.GetWindow()->GetTitle(), "Paused");
    game.graphics->preferred.window->resizable = false;
    EXPECT_THAT([&] { game.graphics->ApplyChanges(); }, Refuses<InvalidOperationError>("window->resizable"));
}

TEST(Manager, EditsWhilePreparingLastOneAttempt) {
    LoggingGame game;
    Subscription editor =
        game.graphics->preparingDeviceSettings.Subscribe([](DeviceOptions& options) { options.width = 20; });
    game.graphics->ApplyChanges();
    EXPECT_EQ(game.Parameters().width, 20);
    EXPECT_EQ(game.graphics->preferred.width, 8);
    editor.Cancel();
    game.graphics->ApplyChanges();
    EXPECT_EQ(game.Parameters().width, 8);
}

TEST(Manager, TheUsersSettingsHoldUntilTheGameChangesThem) {
    const ScopedVariable full("TESSERA_FULL_SCREEN", "1"), renderer("TESSERA_RENDERER", {});
    LoggingGame game;
    game.graphics->preferred.useEnvironment = true;
    game.graphics->ApplyChanges();
    game.graphics->preferred.width = 16;
    game.graphics->ApplyChanges();
    EXPECT_TRUE(game.Parameters().fullScreen);
    game.graphics->ToggleFullScreen();
    EXPECT_FALSE(game.Parameters().fullScreen);
}

TEST(Manager, AListenerThatThrowsOrReentersLeavesTheDeviceAsItWas) {
    LoggingGame game;
    game.graphics->ApplyChanges();
    game.graphics->preferred.width = 16;
    for (Event<>* event : {&game.graphics->deviceResetting, &game.graphics->deviceReset}) {
        for (const std::function<void()>& misbehave :
             std::vector<std::function<void()>>{[] { throw InvalidOperationError("no"); },
                                                [&] { game.graphics->ApplyChanges(); }, [&] { game.Dispose(); }}) {
            const Subscription listener = event->Subscribe(misbehave);
            EXPECT_THROW(game.graphics->ApplyChanges(), InvalidOperationError);
            EXPECT_EQ(game.Parameters().width, 8);
            EXPECT_EQ(game.GetWindow()->GetSize().width, 8);
        }
    }
    game.graphics->ApplyChanges();
    EXPECT_EQ(game.GetDevice().GetViewport().width, 16);
}

}  // namespace
}  // namespace tessera::test
