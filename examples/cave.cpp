// A lit cave with water, on a split screen. `cave picture.png` saves a frame instead of opening a window.
#include "showcase.hpp"

namespace {

using namespace showcase;

constexpr int kCaveWidth = 2048, kCaveHeight = 900;
constexpr float kWaterLevel = 545;

float Floor(float x) { return 560 + 85 * std::sin(x / 170) + 30 * std::sin(x / 61 + 1) + 5 * std::sin(x / 13); }

float Ceiling(float x) {
    const float spike = std::pow(std::abs(std::sin(x / 27 + 2 * std::sin(x / 90))), 14.f);
    return 255 + 45 * std::sin(x / 210 + 2) + 14 * std::sin(x / 43) + spike * (42 + 34 * std::sin(x / 37));
}

/// A repeatable number from 0 to 1.
float Chance(int x, int y) {
    const unsigned mixed = (unsigned(x) * 0x9E3779B1 ^ unsigned(y) * 0x85EBCA77) * 0xC2B2AE3D;
    return float((mixed ^ mixed >> 15) * 0x27D4EB2F >> 16) / 65535;
}

/// Rounded stones of about `size`, each with its own shade, lit from above and dark in the cracks.
float Stones(Vector2 point, Vector2 size) {
    const Vector2 at = point / size;
    float nearest = 9, second = 9, shade = 0;
    for (int i = 0; i < 9; ++i) {
        const int x = int(at.x) + i % 3 - 1, y = int(at.y) + i / 3 - 1;
        const Vector2 toCenter = Vector2(float(x) + Chance(x, y), float(y) + Chance(y, x + 99)) - at;
        const float distance = glm::length(toCenter);
        second = std::min(second, std::max(nearest, distance));
        if (distance < nearest) nearest = distance, shade = 0.7f + 0.3f * Chance(x + 7, y) + 0.25f * toCenter.y;
    }
    return shade * std::min(1.f, 0.45f + 5 * (second - nearest));
}

Texture2D PaintCave(GraphicsDevice& device) {
    std::vector<Color> texels(kCaveWidth * kCaveHeight);
    for (int x = 0; x < kCaveWidth; ++x) {
        const float floor = Floor(float(x)), ceiling = Ceiling(float(x)), moss = 7 + 9 * Chance(x / 3, 0);
        for (int y = 0; y < kCaveHeight; ++y) {
            const float down = float(y), intoRock = std::max(down - floor, ceiling - down);
            Vector3 color =
                Vector3(0.3f, 0.27f, 0.36f) * Stones({x, y}, {74, 52}) * std::min(1.f, 0.5f - intoRock / 90);
            if (intoRock > 0)
                color = Vector3(0.8f, 0.58f, 0.42f) * Stones({x, y}, {34, 22}) * (0.3f + 25 / (35 + intoRock));
            if (down > floor && intoRock < moss) color = Vector3(0.35f, 0.7f, 0.25f) * (1 - intoRock / 30);
            texels[y * kCaveWidth + x] = Color::FromVector({color * (0.95f + 0.1f * Chance(x, y)), 1});
        }
    }
    Texture2D texture(device, {kCaveWidth, kCaveHeight});
    texture.SetData(texels);
    return texture;
}

/// A diamond with two facets. Tinted and stretched, it is every crystal, flame and firefly.
Texture2D PaintGem(GraphicsDevice& device) {
    std::vector<Color> texels;
    for (int i = 0; i < 32 * 32; ++i) {
        const Vector2 at = Vector2(i % 32, i / 32) - 15.5f;
        const float cover = glm::clamp(15.5f - std::abs(at.x) - std::abs(at.y), 0.f, 1.f);
        texels.push_back(Color::FromVector(Vector4(Vector3(at.x < 0 ? 1 : 0.7f), 1) * cover));
    }
    Texture2D texture(device, {32, 32});
    texture.SetData(texels);
    return texture;
}

class Cave {
public:
    explicit Cave(GraphicsDevice& device)
        : device_(device),
          batch_(device),
          lighting_(device),
          font_(SpriteFont::Default(device, 20)),
          cave_(PaintCave(device)),
          gem_(PaintGem(device)) {}

    void Draw(float seconds) {
        const std::array lanterns{Lantern(700 + 260 * std::sin(0.25f * seconds)),
                                  Lantern(1480 - 200 * std::sin(0.3f * seconds))};
        Populate(lanterns, seconds);
        device_.Clear(Color::Black);
        for (int player = 0; player < 2; ++player) {
            const Viewport view{player * (kWidth / 2 + 2), 0, kWidth / 2 - 2, kHeight};
            const Vector2 camera = glm::round(Vector2(lanterns[player].x, 340 + lanterns[player].y / 4));
            device_.SetViewport(view);

            batch_.Begin({.transform = CreateTranslation({Vector2(view.width, view.height) / 2.f - camera, 0})});
            batch_.Draw(cave_, {});
            for (const Sprite& gem : gems_) batch_.Draw(gem_, gem);
            batch_.End();

            lighting_.Apply({.camera = camera,
                             .ambientColor = {0.01f, 0.01f, 0.04f},
                             .ambientLevel = 0.22f,
                             .lights = lights_,
                             .water = Water2D{kWaterLevel, seconds, {0.15f, 0.55f, 0.8f}}});

            // Drawn afterwards, so it is not lit.
            batch_.Begin();
            batch_.DrawString(font_, player == 0 ? "Player 1" : "Player 2", {16, 12}, Color::White);
            batch_.End();
        }
    }

private:
    static Vector2 Lantern(float x) { return {x, 430 + 25 * std::sin(x / 170)}; }

    void AddGem(Vector2 position, Vector2 size, Color color, float rotation = 0) {
        gems_.push_back({.position = position, .size = size, .color = color, .rotation = rotation, .origin = {16, 16}});
    }

    void Populate(std::span<const Vector2> lanterns, float seconds) {
        gems_.clear();
        lights_.clear();
        for (const Vector2 lantern : lanterns) {
            AddGem(lantern, {20, 30}, {255, 215, 120});
            lights_.push_back({lantern, 30, 420 + 10 * std::sin(9 * seconds), 1, 0.55f});
        }
        for (int i = 0; i < 15; ++i) {
            const float x = 140 * (float(i) + 0.6f * Chance(i, 1));
            const Vector2 root(x, Floor(x));
            for (const float lean : {-0.6f, 0.5f, -0.05f})
                AddGem(root + Vector2(22 * lean, -12), Vector2(17, 62) * (1 - 0.6f * std::abs(lean)),
                       i % 2 ? Color{110, 235, 255} : Color{240, 130, 255}, lean);
            lights_.push_back({root - Vector2(0, 14), 12, 150, 0.9f, 0.5f + 0.15f * std::sin(2 * seconds + x)});
        }
        for (int i = 0; i < 60; ++i) {
            const float phase = kTurn * Chance(i, 2) + seconds;
            const Vector2 fly(kCaveWidth * Chance(i, 3) + 25 * std::cos(0.7f * phase),
                              330 + 130 * Chance(i, 4) + 14 * std::sin(phase));
            AddGem(fly, {5, 5}, {210, 255, 130});
            lights_.push_back({fly, 3, 34, 0.8f, 0.5f + 0.3f * std::sin(3 * phase)});
        }
    }

    GraphicsDevice& device_;
    SpriteBatch batch_;
    Lighting2D lighting_;
    SpriteFont font_;
    Texture2D cave_, gem_;
    std::vector<Sprite> gems_;
    std::vector<Light2D> lights_;
};

}  // namespace

int main(int argc, char** argv) { return Show<Cave>(argc, argv); }
