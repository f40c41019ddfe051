// Listens to SDL's events for one window.
#pragma once

#include <array>
#include <atomic>

#include "platform/input_collector.hpp"
#include "platform/sdl.hpp"

namespace tessera::platform {

/// Watches events as they enter SDL's queue, so it sees them even if the program is the one that polls.
class SdlInput {
public:
    SdlInput(SDL_Window* window, InputCollector& collector);
    SdlInput(const SdlInput&) = delete;
    SdlInput& operator=(const SdlInput&) = delete;
    ~SdlInput();

    /// Opens gamepads that were plugged in, and closes those that were not. Call it after pumping events.
    void UpdateGamePads();
    /// True, once, after the window has lost what it showed.
    bool TakeExposure() { return exposed_.exchange(false); }

private:
    static bool SDLCALL Watch(void* self, SDL_Event* event);
    void OnWindowEvent(const SDL_Event& event);
    void OnGamePadEvent(const SDL_Event& event);

    SDL_Window* window_;
    InputCollector& collector_;
    bool hasGamePads_ = false;
    std::array<SDL_Gamepad*, kMaxGamePads> gamePads_{};
    std::array<std::atomic<SDL_JoystickID>, kMaxGamePads> gamePadIds_{};
    std::atomic<bool> exposed_ = true, gamePadsChanged_ = true;
};

}  // namespace tessera::platform
