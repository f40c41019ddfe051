// What a Game shares with its GraphicsDeviceManager, which may outlive it.
#pragma once

#include <optional>

#include "tessera/game.hpp"
#include "tessera/graphics_device.hpp"

namespace tessera {

struct Game::State {
    std::optional<GraphicsDevice> device;
    GraphicsDeviceManager* manager = nullptr;
    InputState input;
    /// Requests that the loop has yet to act on.
    bool resetsTime = false, suppressesDraw = false;
    bool running = false, exiting = false, offScreen = false, changingDevice = false;
};

}  // namespace tessera
