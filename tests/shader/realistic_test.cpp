// Shaders as people write them, from bench/shaders, against a driver's compiler.
#include <filesystem>

#include "support/conformance.hpp"
#include "tessera/shader_effect.hpp"

namespace tessera::test {
namespace {

constexpr int kSide = 64;

Image Draw(GraphicsDevice& device, const std::filesystem::path& shader) {
    ShaderEffect effect(device, {.fragment = "#include \"" + shader.filename().string() + R"("
        uniform sampler2D sprite; in vec2 uv; out vec4 result;
        void main() { result = shade(sprite, uv); })",
                                 .options = {.includeFolders = {shader.parent_path()}}});
    std::vector<Color> texels(256);
    for (int index = 0; index < 256; ++index)
        texels[index] = {std::uint8_t(index * 16), std::uint8_t(index), std::uint8_t(index % 3 * 100), 255};
    Texture2D texture(device, {16, 16});
    texture.SetData(texels);
    device.Clear(Color::Black);
    SpriteBatch batch(device);
    batch.Begin({.blend = BlendState::Opaque, .effect = &effect});
    batch.Draw(texture, {.size = Vector2(kSide)});
    batch.End();
    return device.ReadBackBuffer();
}

TEST(RealisticShaders, DrawWhatADriverDraws) {
    GraphicsDevice ours({.width = kSide, .height = kSide, .renderers = {"software"}, .threads = 1});
    GraphicsDevice driver(UnderTest({.width = kSide, .height = kSide}));
    int shaders = 0;
    for (const auto& file : std::filesystem::directory_iterator(SHADER_FOLDER)) {
        const Image first = Draw(ours, file), second = Draw(driver, file);
        int different = 0;
        for (int y = 0; y < kSide; ++y)
            for (int x = 0; x < kSide; ++x) different += IsNear(first.At(x, y), second.At(x, y), 6) ? 0 : 1;
        // Where a shader compares with a threshold, the last bit decides a pixel.
        EXPECT_LE(different, kSide * kSide / 20) << file;
        ++shaders;
    }
    EXPECT_GT(shaders, 20);
}

}  // namespace
}  // namespace tessera::test
