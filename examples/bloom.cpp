// Neon rings, drawn brighter than white into a float target, and blurred through a pyramid of smaller ones.
// Usage: bloom [OUT.png]
#include "showcase.hpp"

using namespace showcase;

namespace {

constexpr const char* kSurface = R"(#version 450
uniform vec3 glow;
in vec3 place, facing;
out vec4 result;

void main() {
    vec3 normal = normalize(facing);
    float rim = pow(1.0 - abs(normal.z), 3.0);
    vec3 shell = vec3(0.004, 0.005, 0.012) + rim * mix(vec3(0.5, 0.05, 0.4), vec3(0.05, 0.4, 0.7), normal.y * 0.5 + 0.5);
    result = vec4(shell + glow, 1.0);
})";

// Four linear taps make a tent. Going down the pyramid and up again spreads it into a wide, smooth glow.
constexpr const char* kBlur = R"(#version 450
uniform sampler2D source;
uniform vec2 reach;
uniform float threshold;
in vec2 uv;
out vec4 result;

void main() {
    vec2 across = vec2(reach.x, -reach.y);
    vec4 sum = texture(source, uv + reach) + texture(source, uv - reach) + texture(source, uv + across) +
               texture(source, uv - across);
    result = vec4(max(sum.rgb / 4.0 - threshold, 0.0), 1.0);
})";

constexpr const char* kDevelop = R"(#version 450
uniform sampler2D scene, bloom;
in vec2 uv;
out vec4 result;

void main() {
    vec3 light = texture(scene, uv).rgb + 0.22 * texture(bloom, uv).rgb;
    result = vec4(pow(1.0 - exp(-light), vec3(1.0 / 2.2)), 1.0);
})";

class Bloom {
public:
    explicit Bloom(GraphicsDevice& device)
        : device_(device),
          ball_(Shape::Rounded(device, 2)),
          ring_(Shape::Ring(device, 0.012f)),
          surface_(device, {kSurfaceVertex, kSurface}),
          blur_(device, {.fragment = kBlur}),
          develop_(device, {.fragment = kDevelop}) {
        for (int level = 0; level < 7; ++level)
            levels_.emplace_back(device, RenderTargetOptions{.width = kWidth >> level,
                                                             .height = kHeight >> level,
                                                             .depth = level ? DepthFormat::None : DepthFormat::Depth24,
                                                             .format = SurfaceFormat::HalfVector4});
        develop_.Set("bloom", levels_[1]);
        device.SetSamplerState(1, SamplerState::LinearClamp);
    }

    void Draw(float seconds) {
        DrawRings(seconds);
        for (std::size_t level = 1; level < levels_.size(); ++level) Blur(level - 1, level, BlendState::Opaque);
        for (std::size_t level = levels_.size() - 1; level > 1; --level) Blur(level, level - 1, BlendState::Additive);
        device_.SetRenderTarget(nullptr);
        Fill(levels_[0], develop_);
    }

private:
    void DrawRings(float seconds) {
        device_.SetRenderTarget(levels_[0]);
        device_.Clear(ClearOptions::All, Vector4(0.001f, 0.001f, 0.004f, 1));
        Aim(surface_, {0, 0, 10}, Vector3(0));
        surface_.Set("glow", Vector3(0));
        ball_.Draw(surface_, CreateScale(Vector3(1.4f)));
        for (int index = 0; index < 5; ++index) {
            const float step = float(index), radius = 1.9f + 0.55f * step;
            const Matrix orbit = CreateRotationZ(0.5f * std::sin(2.2f * step + 0.3f * seconds)) *
                                 CreateRotationX(0.45f + 0.2f * std::cos(1.3f * step + 0.4f * seconds)) *
                                 CreateScale(Vector3(radius));
            const Vector3 color = Rainbow(0.45f + 0.14f * step) + 0.03f;
            surface_.Set("glow", 5.f * color);
            ring_.Draw(surface_, orbit);
            surface_.Set("glow", 25.f * color);
            ball_.Draw(surface_, orbit * CreateRotationY(2.4f * step + 3 * seconds / radius) *
                                     CreateTranslation({1, 0, 0}) * CreateScale(Vector3(0.11f / radius)));
        }
    }

    void Blur(std::size_t from, std::size_t to, const BlendState& blend) {
        device_.SetRenderTarget(levels_[to]);
        blur_.Set("reach", 1.f / Vector2(levels_[from].Width(), levels_[from].Height()));
        blur_.Set("threshold", from == 0 ? 0.3f : 0.f);
        Fill(levels_[from], blur_, blend);
    }

    GraphicsDevice& device_;
    Shape ball_, ring_;
    ShaderEffect surface_, blur_, develop_;
    std::vector<RenderTarget2D> levels_;
};

}  // namespace

int main(int argc, char** argv) { return Show<Bloom>(argc, argv); }
