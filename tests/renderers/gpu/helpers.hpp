// What the tests of the GPU renderers share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "tessera/tessera.hpp"

namespace tessera::test {

/// Those of this build that run on a driver.
inline std::vector<std::string> DriverRenderers() {
    std::vector<std::string> names = RendererNames();
    std::erase_if(names, [](const std::string& name) {
        return name != "vulkan" && name != "opengl" && name != "opengles" && name != "sdl";
    });
    return names;
}

inline DeviceOptions OptionsFor(const std::string& renderer, int side = 16) {
    return {.width = side, .height = side, .renderers = {renderer}, .debug = true, .useEnvironment = false};
}

/// Draws a white 2 x 2 sprite over red, and says whether that is what the back buffer then holds.
inline bool DrawsCorrectly(GraphicsDevice& device) {
    Texture2D white(device, {.width = 1, .height = 1});
    white.SetData(std::array{Color::White});
    device.Clear(Color::Red);
    SpriteBatch batch(device);
    batch.Begin();
    batch.Draw(white, Rect{1, 1, 2, 2}, Color::White);
    batch.End();
    const Image picture = device.ReadBackBuffer();
    return picture.At(0, 0) == Color::Red && picture.At(2, 2) == Color::White &&
           std::ranges::count(picture.Pixels(), Color::White) == 4;
}

}  // namespace tessera::test
