// Draws with an effect that tessera_add_effect compiled, and fails unless red came out blue.
#include <tessera/tessera.hpp>

#include "swap.hpp"

using namespace tessera;

int main() {
    GraphicsDevice device({.width = 4, .height = 4, .renderers = {"software"}});
    ShaderEffect effect(device, generated::swap);
    SpriteBatch batch(device);
    batch.Begin({.effect = &effect});
    batch.Draw(Texture2D::FromImage(device, Image(1, 1, Color::Red)), Rect{0, 0, 4, 4}, Color::White);
    batch.End();
    return device.ReadBackBuffer().At(2, 2) == Color::Blue ? 0 : 1;
}
