#include "tessera/game.hpp"

#include <thread>
#include <utility>

#include "base/fail.hpp"
#include "base/scoped_flag.hpp"
#include "game/game_clock.hpp"
#include "game/game_state.hpp"

namespace tessera {
namespace {

using Clock = std::chrono::steady_clock;
using game::Duration;

}  // namespace

Game::Game() : state_(std::make_shared<State>()) {}

Game::~Game() {
    try {
        Dispose();
    } catch (...) {
        return;  // A listener threw, and there is nobody to tell.
    }
}

void Game::Dispose() {
    if (state_->running) Fail<InvalidOperationError>("Dispose cannot be called during Run; call Exit");
    if (state_->changingDevice)
        Fail<InvalidOperationError>("Dispose cannot be called while the device is being changed");
    const ScopedFlag changing(state_->changingDevice);
    std::exception_ptr error;
    try {
        if (state_->manager) state_->manager->Detach();
    } catch (...) {
        error = std::current_exception();
    }
    state_->device.reset();
    if (error) std::rethrow_exception(error);
}

bool Game::HasDevice() const { return state_->device.has_value(); }

GraphicsDevice& Game::GetDevice() const {
    if (!HasDevice()) Fail<InvalidOperationError>("the game has no device yet: it is made by Run, before Initialize");
    return *state_->device;
}

Window* Game::GetWindow() const { return HasDevice() ? state_->device->GetWindow() : nullptr; }

const InputState& Game::GetInput() const { return state_->input; }

void Game::Exit() { state_->exiting = true; }

void Game::ResetElapsedTime() { state_->resetsTime = true; }

void Game::SuppressDraw() { state_->suppressesDraw = true; }

void Game::Run(const RunOptions& options) {
    if (state_->running) Fail<InvalidOperationError>("the game is already running");
    if (options.frames.value_or(0) < 0) Fail<ArgumentError>("frames cannot be negative, and is {}", *options.frames);
    if (options.offScreen && GetWindow())
        Fail<InvalidOperationError>("the game cannot run off screen: its device has a window already");
    const ScopedFlag running(state_->running);
    state_->exiting = state_->suppressesDraw = false;
    state_->offScreen = options.offScreen;
    state_->input = {};

    std::exception_ptr firstError;
    const auto attempt = [&](const auto& step) {
        try {
            step();
        } catch (...) {
            if (!firstError) firstError = std::current_exception();
        }
    };
    bool loading = false;
    attempt([&] {
        if (!HasDevice() && state_->manager) state_->manager->ApplyChanges();
        if (!HasDevice()) GraphicsDeviceManager(*this).ApplyChanges();
        Initialize();
        loading = true;
        LoadContent();
        Loop(options);
    });
    if (loading) attempt([&] { UnloadContent(); });
    state_->offScreen = false;
    if (firstError) std::rethrow_exception(firstError);
}

void Game::Loop(const RunOptions& options) {
    GraphicsDevice& device = GetDevice();
    Window* const window = GetWindow();
    InputState& input = state_->input;
    game::FixedStepClock stepper;
    GameTime time;
    Duration lastDraw{0};
    std::int64_t updates = 0;
    Clock::time_point last;
    ResetElapsedTime();

    for (std::int64_t frames = 0; !state_->exiting && (!options.frames || frames < *options.frames);) {
        if (targetElapsedTime <= Duration(0)) Fail<ArgumentError>("targetElapsedTime must be positive");
        const Clock::time_point now = Clock::now();
        if (std::exchange(state_->resetsTime, false)) {
            // One Update is due at once.
            stepper = {};
            last = now - targetElapsedTime;
        }
        const Duration passed = now - std::exchange(last, now);
        std::int64_t steps = 1;
        time.elapsed = targetElapsedTime;
        if (!options.offScreen && isFixedTimeStep) steps = stepper.Advance(passed, targetElapsedTime, maxElapsedTime);
        else if (!options.offScreen) time.elapsed = std::max(std::min(passed, maxElapsedTime), Duration(0));
        if (steps == 0) {
            std::this_thread::sleep_for(stepper.UntilNextStep(targetElapsedTime));
            continue;
        }

        time.isRunningSlowly = steps > 1;
        for (; steps > 0 && !state_->exiting && !state_->resetsTime; --steps) {
            if (window) input = window->PollInput();
            else input.ForgetChanges();
            if (options.script) options.script(updates++, input);
            if (window) device.FitToWindow();
            time.total += time.elapsed;
            if (input.closeRequested) Exit();
            Update(time);
        }
        if (state_->exiting) return;

        if (std::exchange(state_->suppressesDraw, false) || (window && window->GetPixelSize().IsEmpty())) {
            // With no Present to wait for, nothing else would slow the loop.
            if (!isFixedTimeStep && !options.offScreen) std::this_thread::sleep_for(targetElapsedTime);
            continue;
        }
        Draw({time.total, time.total - std::exchange(lastDraw, time.total), time.isRunningSlowly});
        device.Present();
        ++frames;
    }
}

}  // namespace tessera
