// A sea of tiles at dusk, in 2D and 3D, with every asset made by this file.
// In a window if there is a display. Otherwise, or given a name ending in .png, it writes a picture.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <glm/geometric.hpp>
#include <numbers>
#include <tessera/tessera.hpp>

using namespace tessera;

namespace {

constexpr int kWidth = 1280, kHeight = 720;
constexpr float kTurn = 2 * std::numbers::pi_v<float>;
constexpr Vector3 kHaze{0.93f, 0.52f, 0.42f};

/// From 0 to 1, and always the same for the same numbers.
float Noise(unsigned a, unsigned b) {
    unsigned bits = a * 0x9E3779B1U + b * 0x85EBCA77U;
    bits = (bits ^ bits >> 15) * 0x2C1B3C6DU;
    return float((bits ^ bits >> 12) & 0xFFFF) / 0xFFFF;
}

Color Opaque(Vector3 color) { return Color::FromVector({color, 1}); }

/// `height` runs from 0 at the horizon to 1.
Vector3 SkyColor(float height) {
    const Vector3 low = glm::mix(kHaze, Vector3(0.42f, 0.22f, 0.45f), glm::smoothstep(0.0f, 0.5f, height));
    return glm::mix(low, Vector3(0.05f, 0.06f, 0.2f), glm::smoothstep(0.2f, 1.0f, height));
}

/// `paint` takes a place from 0 to 1, and gives a premultiplied colour.
Texture2D Paint(GraphicsDevice& device, int width, int height, auto paint) {
    std::vector<Color> texels;
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x)
            texels.push_back(Color::FromVector(paint((Vector2(x, y) + 0.5f) / Vector2(width, height))));
    }
    return Texture2D::FromImage(device, {width, height, std::move(texels), AlphaMode::Premultiplied});
}

/// A closed surface: `vertex` takes two angles.
class Shape {
public:
    Shape(GraphicsDevice& device, int rings, int sides, auto vertex)
        : vertices_(device, Vertices(rings, sides, vertex)), indices_(device, Indices(rings, sides)) {}

    void Draw(GraphicsDevice& device) const {
        device.SetVertexBuffer(vertices_);
        device.SetIndexBuffer(indices_);
        device.DrawIndexedPrimitives(PrimitiveType::TriangleList, 0, 0, indices_.IndexCount() / 3);
    }

private:
    static std::vector<VertexPositionNormalTexture> Vertices(int rings, int sides, auto vertex) {
        std::vector<VertexPositionNormalTexture> all;
        for (int ring = 0; ring <= rings; ++ring) {
            for (int side = 0; side <= sides; ++side) all.push_back(vertex(kTurn * ring / rings, kTurn * side / sides));
        }
        return all;
    }

    static std::vector<int> Indices(int rings, int sides) {
        std::vector<int> all;
        for (int i = 0; i < rings * (sides + 1); ++i) {
            if (i % (sides + 1) < sides)
                all.insert(all.end(), {i, i + sides + 1, i + 1, i + 1, i + sides + 1, i + sides + 2});
        }
        return all;
    }

    VertexBuffer vertices_;
    IndexBuffer indices_;
};

VertexPositionNormalTexture KnotVertex(float along, float around) {
    const auto curve = [](float t) {
        return Vector3(Vector2(std::cos(2 * t), std::sin(2 * t)) * (2 + std::cos(3 * t)), 1.2f * std::sin(3 * t)) *
               0.8f;
    };
    const Vector3 centre = curve(along), forward = glm::normalize(curve(along + 0.01f) - centre);
    const Vector3 side = glm::normalize(glm::cross(forward, centre));
    const Vector3 normal = side * std::cos(around) + glm::cross(forward, side) * std::sin(around);
    return {centre + normal * 0.42f, normal, {}};
}

VertexPositionNormalTexture SphereVertex(float down, float around) {
    const float radius = std::sin(down / 2);
    const Vector3 normal(radius * std::cos(around), std::cos(down / 2), radius * std::sin(around));
    return {normal, normal, {}};
}

class Scene {
public:
    explicit Scene(GraphicsDevice& device) : device_(device) {
        tileEffect_.vertexColorEnabled = true;
        *tileEffect_.Fog() = {.fogEnabled = true, .fogStart = 11, .fogEnd = 36, .fogColor = kHaze};
        material_.lights[0] = {.enabled = true, .direction = {0.5f, -0.6f, -0.62f}, .diffuseColor = {0.9f, 0.8f, 0.7f}};
        material_.environment.emplace(device, [](Vector3 to) {
            const Vector3 color =
                to.y > 0 ? SkyColor(to.y) * 1.5f : glm::mix(kHaze, Vector3(0.1f, 0.5f, 0.6f), std::sqrt(-to.y));
            return color * color;
        });
    }

    void Draw(float time, const std::string& status) {
        const Matrix view = CreateLookAt({0, 4.2f, 13}, {0, 3.3f, 0}, {0, 1, 0});
        const Matrix projection = CreatePerspectiveFieldOfView(0.75f, float(kWidth) / kHeight, 1, 100);
        *tileEffect_.Matrices() = *material_.Matrices() = {CreateRotationY(0.5f + time * 0.04f), view, projection};

        device_.Clear(Opaque(kHaze));
        DrawSky(time);
        device_.SetBlendState(BlendState::Opaque);
        device_.SetDepthStencilState(DepthStencilState::Default);
        DrawTiles(time);
        DrawSculpture(time);
        DrawFireflies(time, projection * view);

        batch_.Begin();
        batch_.DrawString(title_, "Tessera", {40, 24}, Color::White);
        batch_.DrawString(caption_, status, {42, 96}, Color::White * 0.8f);
        batch_.End();
    }

private:
    static constexpr int kHorizon = 345;

    void DrawGlow(Vector2 place, float size, Color color, float depth = 0) {
        batch_.Draw(glow_, {.position = place - size / 2, .size = Vector2(size), .color = color, .depth = depth});
    }

    void DrawSky(float time) {
        batch_.Begin();
        batch_.Draw(sky_, Rect{0, 0, kWidth, kHorizon}, Color::White);
        for (unsigned star = 0; star < 220; ++star) {
            const float down = Noise(star, 1), twinkle = 0.7f + 0.3f * std::sin(time * 3 + float(star));
            DrawGlow({Noise(star, 0) * kWidth, down * 220}, 5 + 8 * Noise(star, 2),
                     Color::White * (twinkle * (1 - down)));
        }
        DrawGlow({1040, 262}, 620, {255, 170, 90, 0});
        batch_.End();

        batch_.Begin({.sampler = {.addressV = TextureAddressMode::Clamp}});
        for (int range = 0; range < 3; ++range) {
            const int height = 130 - 28 * range, scroll = 700 * range;
            const float drift = std::fmod(time * 5 * float(range + 1), float(hills_.Width()));
            batch_.Draw(
                hills_,
                {.position = {-drift, kHorizon - height},
                 .size = Vector2(2 * hills_.Width(), height),
                 .source = Rect{scroll, 0, 2 * hills_.Width(), hills_.Height()},
                 .color = Opaque(glm::mix(Vector3(0.6f, 0.3f, 0.46f), Vector3(0.3f, 0.17f, 0.38f), float(range) / 2))});
        }
        batch_.End();
    }

    void DrawTiles(float time) {
        constexpr int kReach = 30;
        tiles_.clear();
        for (int row = -kReach; row <= kReach; ++row) {
            for (int column = -kReach; column <= kReach; ++column) {
                const float distance = glm::length(Vector2(column, row)), own = Noise(column + kReach, row + kReach);
                if (distance > kReach) continue;
                const float wave = std::sin(distance * 0.75f - time * 1.8f);
                const Vector3 color = glm::mix(Vector3(0.05f, 0.2f, 0.42f), Vector3(0.15f, 0.72f, 0.72f),
                                               0.4f + 0.35f * wave + 0.25f * own);
                AddTile({column * 0.9f, wave * 0.3f + own * 0.1f - 0.4f, row * 0.9f},
                        own > 0.97f ? Vector3(1, 0.78f, 0.35f) : color);
            }
        }
        tileEffect_.Apply();
        device_.DrawUserPrimitives(PrimitiveType::TriangleList, tiles_);
    }

    void AddTile(Vector3 top, Vector3 color) {
        constexpr float kHalf = 0.42f;
        constexpr Vector3 kCorners[] = {{-kHalf, 0, -kHalf}, {kHalf, 0, -kHalf}, {kHalf, 0, kHalf}, {-kHalf, 0, kHalf}};
        const auto quad = [&](VertexPositionColor a, VertexPositionColor b, VertexPositionColor c,
                              VertexPositionColor d) { tiles_.insert(tiles_.end(), {a, b, c, a, c, d}); };
        const Color lit = Opaque(color), sheen = Opaque(color * 1.1f + kHaze * 0.12f), deep = Opaque(color * 0.1f);
        quad({top + kCorners[0], sheen}, {top + kCorners[1], sheen}, {top + kCorners[2], lit},
             {top + kCorners[3], lit});
        for (int i = 0; i < 4; ++i) {
            // The feet touch, so that no sky shows between tiles.
            const Vector3 a = kCorners[i], b = kCorners[(i + 1) % 4], foot(top.x, -1.2f, top.z);
            const Color shade = Opaque(color * (i % 2 ? 0.45f : 0.65f));
            quad({top + b, shade}, {top + a, shade}, {foot + a * 1.08f, deep}, {foot + b * 1.08f, deep});
        }
    }

    void DrawSculpture(float time) {
        const auto draw = [&](const Shape& shape, const Matrix& world, Vector3 color, float metallic) {
            material_.world = CreateTranslation({0, 3.7f, 0}) * world;
            material_.baseColor = {color, 1};
            material_.metallic = metallic;
            material_.roughness = 0.3f;
            material_.Apply();
            shape.Draw(device_);
        };
        draw(knot_, CreateRotationY(time * 0.5f) * CreateRotationZ(time * 0.2f), {1, 0.76f, 0.36f}, 1);
        constexpr Vector3 kColors[] = {{0.8f, 0.05f, 0.1f}, {0.9f, 0.9f, 0.95f}, {0.05f, 0.3f, 0.9f}};
        for (int moon = 0; moon < 6; ++moon) {
            const Matrix orbit = CreateRotationZ(0.22f) * CreateRotationX(0.25f) *
                                 CreateRotationY(kTurn * float(moon) / 6 - time * 0.4f);
            draw(sphere_, orbit * CreateTranslation({4.8f, 0, 0}) * CreateScale(Vector3(0.45f)), kColors[moon % 3],
                 moon % 3 == 1);
        }
    }

    /// Sprites that the 3D scene can hide.
    void DrawFireflies(float time, const Matrix& toClip) {
        batch_.Begin({.depthStencil = DepthStencilState::DepthRead});
        for (unsigned fly = 0; fly < 300; ++fly) {
            const float life = std::fmod(Noise(fly, 3) + time * 0.07f, 1.0f), angle = Noise(fly, 4) * kTurn + life * 2;
            const float radius = 2 + 7 * Noise(fly, 5);
            const Vector4 clip = toClip * Vector4(radius * std::cos(angle), life * 6, radius * std::sin(angle), 1);
            const Vector2 place = (Vector2(clip.x, -clip.y) / clip.w + 1.0f) * Vector2(kWidth, kHeight) / 2.0f;
            DrawGlow(place, 260 / clip.w, Color{255, 200, 110, 0} * std::sin(life * kTurn / 2), clip.z / clip.w);
        }
        batch_.End();
    }

    static Vector4 GlowTexel(Vector2 place) {
        return Vector4(1.5f * std::pow(std::max(0.0f, 1 - 2 * glm::length(place - 0.5f)), 3.0f));
    }

    static Vector4 HillTexel(Vector2 place) {
        float ridge = 0.42f;
        for (const int waves : {2, 5, 11, 23, 47})
            ridge += 0.42f / float(waves) * std::sin(kTurn * (place.x * float(waves) + Noise(waves, 6)));
        // Their feet fade into the haze.
        return Vector4(std::clamp((place.y - ridge) * 96, 0.0f, 1.0f) * glm::smoothstep(1.0f, 0.3f, place.y));
    }

    GraphicsDevice& device_;
    SpriteBatch batch_{device_};
    SpriteFont title_ = SpriteFont::Default(device_, 56), caption_ = SpriteFont::Default(device_, 18);
    Texture2D sky_ = Paint(device_, 1, kHorizon, [](Vector2 place) { return Vector4(SkyColor(1 - place.y), 1); });
    Texture2D glow_ = Paint(device_, 128, 128, GlowTexel), hills_ = Paint(device_, 2048, 128, HillTexel);
    Shape knot_{device_, 220, 20, KnotVertex}, sphere_{device_, 20, 32, SphereVertex};
    BasicEffect tileEffect_{device_};
    PbrEffect material_{device_};
    std::vector<VertexPositionColor> tiles_;
};

class Demo : public Game {
public:
    explicit Demo(const std::vector<std::string>& arguments) {
        graphics_.preferred = {.width = kWidth,
                               .height = kHeight,
                               .window = WindowOptions{.title = "Tessera"},
                               .depth = DepthFormat::Depth24,
                               .samples = 4,
                               .arguments = arguments};
    }

    std::string Status() const {
        char milliseconds[32];
        std::snprintf(milliseconds, sizeof milliseconds, "%.1f", milliseconds_);
        return std::string(GetDevice().RendererName()) + " renderer, " + milliseconds + " ms a frame";
    }

private:
    void LoadContent() override { scene_.emplace(GetDevice()); }

    void Update(const GameTime&) override {
        if (GetInput().keyboard.WasPressed(Keys::Escape)) Exit();
    }

    void Draw(const GameTime& time) override {
        const auto start = std::chrono::steady_clock::now();
        scene_->Draw(time.TotalSeconds(), Status());
        GetDevice().Finish();
        const float taken = std::chrono::duration<float, std::milli>(std::chrono::steady_clock::now() - start).count();
        milliseconds_ += (taken - milliseconds_) * 0.2f;
    }

    GraphicsDeviceManager graphics_{*this};
    std::optional<Scene> scene_;
    float milliseconds_ = 0;
};

}  // namespace

int main(int argc, char** argv) try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    const auto named = std::ranges::find_if(arguments, [](const std::string& word) { return word.ends_with(".png"); });
    Demo demo(arguments);
    if (named == arguments.end()) {
        try {
            demo.Run();
            return 0;
        } catch (const StartupError& error) {
            const std::string reasons = error.what();
            std::printf("Drawing off screen (%s)\n", reasons.substr(reasons.rfind('\n') + 1).c_str());
        }
    }
    demo.Run({.frames = 30, .offScreen = true});
    const std::filesystem::path path = std::filesystem::absolute(named == arguments.end() ? "demo.png" : *named);
    demo.GetDevice().ReadBackBuffer().Save(path);
    std::printf("Wrote %s: %s\n", path.string().c_str(), demo.Status().c_str());
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
