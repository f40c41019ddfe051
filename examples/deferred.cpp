// Coloured lamps among pillars. One pass writes colours, normals and positions to three targets, and another lights
// them. Usage: deferred [OUT.png]
#include "showcase.hpp"

using namespace showcase;

namespace {

constexpr int kLamps = 32;

constexpr const char* kSurface = R"(#version 450
uniform vec4 paint;  // with how much it glows
in vec3 place, facing;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 normal;
layout(location = 2) out vec4 position;

void main() {
    color = paint;
    normal = vec4(normalize(facing), 0.0);
    position = vec4(place, 1.0);
})";

constexpr const char* kLighting = R"(#version 450
uniform sampler2D colors, normals, positions;
uniform vec3 lampPlaces[LAMPS], lampColors[LAMPS], eye;
in vec2 uv;
out vec4 result;

const float reach = 4.5;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 paint = texelFetch(colors, pixel, 0);
    vec3 normal = texelFetch(normals, pixel, 0).xyz, place = texelFetch(positions, pixel, 0).xyz;
    vec3 mirrored = reflect(normalize(place - eye), normal);
    vec3 light = paint.rgb * (vec3(0.004, 0.005, 0.012) + 6.0 * paint.a);
    for (int i = 0; i < LAMPS; ++i) {
        vec3 to = lampPlaces[i] - place;
        float square = dot(to, to);
        if (square > reach * reach) continue;
        to *= inversesqrt(square);
        float edge = 1.0 - square / (reach * reach);
        float shine = pow(max(dot(mirrored, to), 0.0), 24.0);
        light += lampColors[i] * (paint.rgb + shine) * max(dot(normal, to), 0.0) * edge * edge * 2.0 / (0.4 + square);
    }
    result = vec4(pow(1.0 - exp(-light), vec3(1.0 / 2.2)), 1.0);
})";

class Deferred {
public:
    explicit Deferred(GraphicsDevice& device)
        : device_(device),
          floor_(Shape::Floor(device)),
          block_(Shape::Rounded(device, 6)),
          ball_(Shape::Rounded(device, 2)),
          colors_(device, {kWidth, kHeight, DepthFormat::Depth24}),
          normals_(device, {.width = kWidth, .height = kHeight, .format = SurfaceFormat::HalfVector4}),
          positions_(device, {.width = kWidth, .height = kHeight, .format = SurfaceFormat::HalfVector4}),
          surface_(device, {kSurfaceVertex, kSurface}),
          lighting_(device, {.fragment = kLighting, .options = {.defines = {"LAMPS=" + std::to_string(kLamps)}}}) {
        lighting_.Set("normals", normals_);
        lighting_.Set("positions", positions_);
    }

    void Draw(float seconds) {
        const Vector3 eye(15 * std::sin(0.5f + 0.05f * seconds), 9, 15 * std::cos(0.5f + 0.05f * seconds));
        Aim(surface_, eye, {0, -1, 0});
        device_.SetRenderTargets({colors_, normals_, positions_});
        device_.Clear(Color::Transparent);
        surface_.Set("paint", Vector4(0.7f, 0.7f, 0.7f, 0));
        floor_.Draw(surface_, CreateScale(Vector3(60)));
        for (int z = -3; z <= 3; ++z) {
            for (int x = -3; x <= 3; ++x) {
                const Shape& shape = (x + z) % 2 ? ball_ : block_;
                const float height = (x + z) % 2 ? 0.6f : 0.9f + 0.4f * std::sin(float(3 * x + 5 * z));
                shape.Draw(surface_, CreateTranslation({3 * x, height, 3 * z}) * CreateScale({0.6f, height, 0.6f}));
            }
        }

        std::array<Vector3, kLamps> places, colors;
        for (int lamp = 0; lamp < kLamps; ++lamp) {
            // Each patrols one of the aisles.
            const float aisle = 3 * float(lamp / 2 % 8) - 10.5f,
                        along = 10 * std::sin(2.4f * float(lamp) + 0.2f * seconds);
            places[lamp] = lamp % 2 ? Vector3(aisle, 1.1f, along) : Vector3(along, 1.1f, aisle);
            colors[lamp] = Rainbow(0.382f * float(lamp)) + 0.02f;
            surface_.Set("paint", Vector4(colors[lamp], 1));
            ball_.Draw(surface_, CreateTranslation(places[lamp]) * CreateScale(Vector3(0.09f)));
        }

        device_.SetRenderTarget(nullptr);
        lighting_.Set("lampPlaces", places);
        lighting_.Set("lampColors", colors);
        lighting_.Set("eye", eye);
        Fill(colors_, lighting_);
    }

private:
    GraphicsDevice& device_;
    Shape floor_, block_, ball_;
    RenderTarget2D colors_, normals_, positions_;
    ShaderEffect surface_, lighting_;
};

}  // namespace

int main(int argc, char** argv) { return Show<Deferred>(argc, argv); }
