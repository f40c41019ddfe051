// A circle of stones under a low sun, with soft shadows from a depth map.
// Usage: shadows [OUT.png]
#include "showcase.hpp"

using namespace showcase;

namespace {

constexpr int kMapSide = 2048;
constexpr Vector3 kHaze{0.95f, 0.8f, 0.68f};

constexpr const char* kLit = R"(#version 450
uniform sampler2DShadow shadowMap;
uniform mat4 seenFromSun;
uniform vec3 toSun, paint, haze;
in vec3 place, facing;
out vec4 result;

void main() {
    vec3 normal = normalize(facing);
    // Stepping off the surface keeps it from shadowing itself. Clip space has y up, and textures have it down.
    vec3 at = (seenFromSun * vec4(place + 0.05 * normal, 1.0)).xyz * vec3(0.5, -0.5, 1.0) + vec3(0.5, 0.5, -0.001);
    float open = 0.0;
    for (int y = -1; y <= 1; ++y)
        for (int x = -1; x <= 1; ++x) open += texture(shadowMap, at + vec3(x, y, 0) * 0.0007) / 9.0;
    if (any(greaterThan(abs(at - 0.5), vec3(0.49)))) open = 1.0;

    vec3 sky = mix(vec3(0.2, 0.13, 0.1), vec3(0.16, 0.22, 0.38), normal.y * 0.5 + 0.5);
    vec3 light = sky + vec3(1.7, 1.2, 0.75) * open * max(dot(normal, toSun), 0.0);
    result = vec4(mix(pow(paint * light, vec3(1.0 / 2.2)), haze, smoothstep(9.0, 34.0, length(place))), 1.0);
})";

class Shadows {
public:
    explicit Shadows(GraphicsDevice& device)
        : device_(device),
          floor_(Shape::Floor(device)),
          block_(Shape::Rounded(device, 10)),
          ball_(Shape::Rounded(device, 2)),
          ring_(Shape::Ring(device, 0.1f)),
          map_(device, {.width = kMapSide, .height = kMapSide, .depth = DepthFormat::Depth24, .sampledDepth = true}),
          caster_(device, {kSurfaceVertex, "#version 450\nvoid main() {}"}),
          lit_(device, {kSurfaceVertex, kLit}) {
        lit_.Set("shadowMap", map_.DepthTexture());
        lit_.Set("haze", kHaze);
        device.SetSamplerState(0, SamplerState::LinearClamp);
    }

    void Draw(float seconds) {
        const float hour = 0.1f * seconds - 1.25f;
        const Vector3 toSun = glm::normalize(Vector3(std::sin(hour), 0.5f, std::cos(hour)));
        caster_.view = CreateLookAt(25.f * toSun, Vector3(0), {0, 1, 0});
        caster_.projection = CreateOrthographicOffCenter(-10, 10, -10, 10, 1, 50);
        device_.SetRenderTarget(map_);
        device_.Clear(ClearOptions::DepthBuffer, Color::White);
        DrawStones(caster_, seconds);

        device_.SetRenderTarget(nullptr);
        device_.Clear(Color::FromVector({kHaze, 1}));
        Aim(lit_, {2, 8, 16}, {1, 0.6f, 0});
        lit_.Set("toSun", toSun);
        lit_.Set("seenFromSun", caster_.projection * caster_.view);
        DrawStones(lit_, seconds);
        lit_.Set("paint", Vector3(0.75f, 0.62f, 0.48f));
        floor_.Draw(lit_, CreateScale(Vector3(40)));
    }

private:
    void DrawStones(ShaderEffect& effect, float seconds) const {
        const auto paint = [&](Vector3 color) {
            if (effect.Has("paint")) effect.Set("paint", color);
        };
        for (int index = 0; index < 12; ++index) {
            const Matrix place = CreateRotationY(kTurn * float(index) / 12) * CreateTranslation({0, 0, 6});
            const float height = 0.9f + 0.45f * std::sin(2.1f * float(index));
            paint({0.7f, 0.66f, 0.62f});
            block_.Draw(effect, place * CreateTranslation({0, height - 0.1f, 0}) * CreateScale({0.5f, height, 0.35f}));
            paint(0.08f + 0.6f * Rainbow(float(index) / 12));
            ball_.Draw(effect,
                       place * CreateTranslation({0, 2 * height + 0.5f + 0.2f * std::sin(seconds + float(index)), 0}) *
                           CreateScale(Vector3(0.35f)));
        }
        paint({0.75f, 0.16f, 0.08f});
        Matrix gimbal = CreateTranslation({0, 2.6f, 0}) * CreateScale(Vector3(2.2f));
        for (int index = 0; index < 3; ++index) {
            gimbal *= CreateRotationX(1 + 0.3f * seconds) * CreateRotationZ(0.7f);
            ring_.Draw(effect, gimbal);
            gimbal *= CreateScale(Vector3(0.75f));
        }
    }

    GraphicsDevice& device_;
    Shape floor_, block_, ball_, ring_;
    RenderTarget2D map_;
    ShaderEffect caster_, lit_;
};

}  // namespace

int main(int argc, char** argv) { return Show<Shadows>(argc, argv); }
