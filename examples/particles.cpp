// Fireworks. A compute effect moves the sparks and lists the live ones, and an indirect draw takes their number from
// the list, so the program never learns it.
// Usage: particles [OUT.png]
#include "showcase.hpp"

using namespace showcase;

namespace {

constexpr int kShells = 12, kSparksInShell = 4096, kSparks = kShells * kSparksInShell;

constexpr const char* kMove = R"(#version 450
layout(local_size_x = 256) in;
struct Spark { vec2 place, speed; };
struct Glint { vec4 place, color; };
layout(std430, binding = 0) buffer Sparks { Spark sparks[]; };
layout(std430, binding = 1) writeonly buffer Glints { Glint glints[]; };
layout(std430, binding = 2) buffer Arguments { uint vertexCount, instanceCount; };
uniform float seconds, elapsed;

float Random(inout uint seed) {
    seed = seed * 747796405u + 2891336453u;
    uint word = ((seed >> ((seed >> 28u) + 4u)) ^ seed) * 277803737u;
    return float(((word >> 22u) ^ word) >> 8u) / 16777216.0;
}

void main() {
    const float period = 3.0;
    uint me = gl_GlobalInvocationID.x, shell = me / SPARKS_IN_SHELL;
    float clock = seconds - float(shell) * period / float(SHELLS), age = mod(clock, period);
    if (clock < 0.0) return;
    // The sparks of a shell share one seed, those of a streak another, and each has a third.
    uint shellSeed = shell + 977u * uint(clock / period), streakSeed = me / 16u + 7919u * shellSeed, seed = me;
    vec2 centre = vec2(2.8 * fract(0.618 * float(shellSeed)) - 1.4, Random(shellSeed) - 0.3);
    float hue = Random(shellSeed), lead = float(me % 16u) / 15.0;

    Spark spark = sparks[me];
    if (age <= elapsed) {
        float turn = 6.2832 * Random(streakSeed), height = 2.0 * Random(streakSeed) - 1.0;
        vec2 way = vec2(cos(turn), sin(turn)) * sqrt(1.0 - height * height);
        spark = Spark(centre, way * (0.7 + 0.5 * Random(shellSeed)) * mix(0.65, 1.0, lead));
    }
    spark.speed += (vec2(0.0, -0.3 * lead - 0.1) - 1.8 * spark.speed) * elapsed;
    spark.place += spark.speed * elapsed;
    sparks[me] = spark;

    float life = 1.0 - age / mix(1.6, 2.9, Random(seed));
    if (life <= 0.0) return;
    vec3 color = 0.55 + 0.45 * cos(6.2832 * (hue + 0.15 * lead + vec3(0.0, 0.67, 0.33)));
    glints[atomicAdd(instanceCount, 1u)] =
        Glint(vec4(spark.place, mix(0.005, 0.013, lead * lead), 0.0), vec4(color * life * mix(0.25, 0.9, lead), 1.0));
})";

constexpr const char* kGlintVertex = R"(#version 450
in vec2 position;
in vec4 position1, color;
out vec2 offset;
out vec3 tint;

void main() {
    gl_Position = vec4((position1.xy + position * position1.z) * vec2(9.0 / 16.0, 1.0), 0.0, 1.0);
    offset = position;
    tint = color.rgb;
})";

constexpr const char* kGlintFragment = R"(#version 450
in vec2 offset;
in vec3 tint;
out vec4 result;

void main() { result = vec4(tint * pow(max(1.0 - dot(offset, offset), 0.0), 3.0), 1.0); })";

class Fireworks {
public:
    explicit Fireworks(GraphicsDevice& device)
        : device_(device),
          move_(
              device, kMove,
              {.defines = {"SHELLS=" + std::to_string(kShells), "SPARKS_IN_SHELL=" + std::to_string(kSparksInShell)}}),
          glint_(device, {kGlintVertex, kGlintFragment}),
          arguments_(device, sizeof(DrawArguments)) {
        const StorageBuffer glints(device, sizeof(Vector4) * 2 * kSparks);
        device.SetStorageBuffer(0, StorageBuffer(device, sizeof(Vector4) * kSparks));
        device.SetStorageBuffer(1, glints);
        device.SetStorageBuffer(2, arguments_);

        const std::array<VertexPosition, 4> corners{{{{-1, 1, 0}}, {{1, 1, 0}}, {{-1, -1, 0}}, {{1, -1, 0}}}};
        const VertexDeclaration glint{{0, VertexElementFormat::Vector4, VertexElementUsage::Position, 1},
                                      {16, VertexElementFormat::Vector4, VertexElementUsage::Color}};
        device.SetVertexBuffers({{VertexBuffer(device, corners)}, {VertexBuffer(glints, glint), 0, 1}});
        device.SetBlendState(BlendState::Additive);
        device.SetDepthStencilState(DepthStencilState::None);
    }

    void Draw(float seconds) {
        arguments_.SetData(std::array{DrawArguments{.vertexCount = 4, .instanceCount = 0}});
        move_.Set("seconds", seconds);
        move_.Set("elapsed", seconds - before_);
        before_ = seconds;
        move_.Dispatch(kSparks / move_.GroupSize()[0]);

        device_.Clear({4, 5, 16});
        glint_.Apply();
        device_.DrawPrimitivesIndirect(PrimitiveType::TriangleStrip, arguments_);
    }

private:
    GraphicsDevice& device_;
    ComputeEffect move_;
    ShaderEffect glint_;
    StorageBuffer arguments_;
    float before_ = 0;
};

}  // namespace

int main(int argc, char** argv) { return Show<Fireworks>(argc, argv, 130); }
