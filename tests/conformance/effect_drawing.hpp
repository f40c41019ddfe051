// What the tests of custom effects share.
#pragma once

#include "support/conformance.hpp"

namespace tessera::test {

/// Draws the texture over the whole viewport, through the effect.
inline void Cover(GraphicsDevice& device, Effect& effect, const Texture2D& texture) {
    const Viewport all = device.GetViewport();
    SpriteBatch batch(device);
    batch.Begin({.blend = BlendState::Opaque, .sampler = SamplerState::PointClamp, .effect = &effect});
    batch.Draw(texture, {.size = Vector2(all.width, all.height)});
    batch.End();
}

}  // namespace tessera::test
