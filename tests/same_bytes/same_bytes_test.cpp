// Sprites and shaders give the same bytes everywhere. The triangle pipeline has its own such test.
#include "support/same_bytes.hpp"

#include <algorithm>
#include <random>
#include <tessera/tessera.hpp>

#include "functions.hpp"

namespace tessera::test {
namespace {

/// Random numbers are drawn only where the language fixes the order, and through no distribution.
class Scene {
public:
    explicit Scene(std::uint32_t seed)
        : random_(seed), device_({.width = 150, .height = 97, .renderers = {"software"}}) {
        device_.Clear(AnyColor());
    }

    std::uint64_t Sprites() {
        const std::array blends{
            BlendState::AlphaBlend, BlendState::Opaque, BlendState::Additive, BlendState::NonPremultiplied,
            BlendState{.colorSource = Blend::DestinationColor, .colorDestination = Blend::SourceColor}};
        SpriteBatch batch(device_);
        for (int round = 0; round < 10; ++round) {
            const Texture2D texture = AnyTexture(false);
            const TextureFilter filter = OneIn(2) ? TextureFilter::Point : TextureFilter::Linear;
            batch.Begin({.blend = blends[random_() % blends.size()],
                         .sampler = SamplerState::Of(filter, TextureAddressMode(random_() % 3)),
                         .clampToSource = OneIn(4)});
            for (int i = 0; i < 6; ++i) {
                const Vector2 position = Vector2{Unit(), Unit()} * Vector2(170, 110) - 20.0f;
                batch.Draw(texture, {.position = OneIn(2) ? position : glm::floor(position),
                                     .source = OneIn(2) ? std::optional<Rect>() : Rect{-3, 2, 30, 9},
                                     .color = OneIn(2) ? Color::White : AnyColor(),
                                     .rotation = OneIn(3) ? 7 * Unit() : 0,
                                     .scale = OneIn(2) ? Vector2(1) : 3.0f * Vector2{Unit(), Unit()},
                                     .flip = SpriteEffects(random_() % 4)});
            }
            batch.End();
        }
        return HashOf(device_.ReadBackBuffer());
    }

    std::uint64_t Shader() {
        ShaderEffect effect(device_, generated::functions);
        const Texture2D texture = AnyTexture(true);
        SpriteBatch batch(device_);
        batch.Begin({.blend = BlendState::Opaque, .sampler = SamplerState::LinearWrap, .effect = &effect});
        batch.Draw(texture, Rect{0, 0, 150, 97}, AnyColor());
        batch.End();
        return HashOf(device_.ReadBackBuffer());
    }

    std::uint64_t PhysicallyBased() {
        PbrEffect effect(device_);
        effect.EnableDefaultLighting();
        effect.projection = CreatePerspectiveFieldOfView(1, 1.5f, 0.5f, 20);
        effect.view = CreateLookAt({Unit(), 0, 2.5f}, Vector3(0), {0, 1, 0});
        effect.metallic = Unit();
        for (PbrMap* map : {&effect.baseColorMap, &effect.metallicRoughnessMap, &effect.normalMap})
            map->texture = AnyTexture(true);
        std::vector<VertexPositionNormalTexture> vertices;
        vertices.reserve(30);
        for (int i = 0; i < 30; ++i) vertices.push_back({AnyVector(), AnyVector(), {Unit(), Unit()}});
        device_.SetRasterizerState(RasterizerState::CullNone);
        effect.Apply();
        device_.DrawUserPrimitives(PrimitiveType::TriangleList, vertices);
        return HashOf(device_.ReadBackBuffer());
    }

private:
    bool OneIn(unsigned count) { return random_() % count == 0; }
    float Unit() { return float(random_() % 4096) / 4096; }
    Vector3 AnyVector() { return 2.0f * Vector3{Unit(), Unit(), Unit()} - 1.0f; }
    Color AnyColor() { return std::bit_cast<Color>(std::uint32_t(random_())); }

    Texture2D AnyTexture(bool mipmaps) {
        Texture2D texture(device_, {.width = 23, .height = 16, .mipmaps = mipmaps});
        std::vector<Color> texels(std::size_t{23} * 16);
        std::ranges::generate(texels, [&] { return AnyColor(); });
        texture.SetData(texels);
        if (mipmaps) texture.GenerateMips();
        return texture;
    }

    std::mt19937 random_;
    GraphicsDevice device_;
};

TEST(SameBytes, FromSprites) {
    ExpectSameBytes(12, 10247084023806171781U, [](std::uint32_t seed) { return Scene(seed).Sprites(); });
}

TEST(SameBytes, FromAShadersFunctions) {
    ExpectSameBytes(2, 17347150877622079654U, [](std::uint32_t seed) { return Scene(seed).Shader(); });
}

TEST(SameBytes, FromPhysicallyBasedShading) {
    ExpectSameBytes(2, 5664873152303343167U, [](std::uint32_t seed) { return Scene(seed).PhysicallyBased(); });
}

}  // namespace
}  // namespace tessera::test
