// What effects can read and write: streams, instances, volumes, shadow maps, several targets and storage.
#include <fmt/format.h>

#include "stage.hpp"

namespace wide {
namespace {

using namespace tessera;

constexpr DepthFormat kDepth = DepthFormat::Depth24;

constexpr const char* kSurfaceVertex = R"(#version 450
uniform mat4 world, worldViewProjection;
in vec4 position; in vec3 normal; in vec2 uv;
out vec3 place, facing; out vec2 at;
void main() {
    gl_Position = worldViewProjection * position;
    place = (world * position).xyz;
    facing = mat3(world) * normal;
    at = uv;
})";

ShaderEffect SurfaceEffect(GraphicsDevice& device, std::string_view rest, const char* vertex = kSurfaceVertex) {
    ShaderEffect effect(device, {vertex, fmt::format(R"(#version 450
        layout(binding = 1) uniform sampler2D pattern;
        in vec3 place, facing; in vec2 at;
        float Sun() {{ return max(dot(normalize(facing), vec3(0.48, 0.8, 0.36)), 0.0); }}
        {})",
                                                     rest)});
    effect.Set("pattern", MakePattern(device, 512, 1));
    return effect;
}

void Fill(GraphicsDevice& device, const Texture2D& texture, Effect* effect = nullptr) {
    const Viewport all = device.GetViewport();
    SpriteBatch batch(device);
    batch.Begin({.blend = BlendState::Opaque, .sampler = SamplerState::PointClamp, .effect = effect});
    batch.Draw(texture, {.size = Vector2(all.width, all.height)});
    batch.End();
}

DrawFrame Instanced(GraphicsDevice& device) {
    constexpr int kSide = 60;
    std::vector<Vector4> places;
    for (int z = -kSide / 2; z < kSide / 2; ++z)
        for (int x = -kSide / 2; x < kSide / 2; ++x) places.emplace_back(0.4f * float(x), 0, 0.4f * float(z), 0.19f);
    const VertexDeclaration layout{{0, VertexElementFormat::Vector4, VertexElementUsage::TextureCoordinate, 2}};
    ShaderEffect effect =
        SurfaceEffect(device, "out vec4 result; void main() { result = texture(pattern, at) * (0.3 + Sun()); }",
                      R"(#version 450
        uniform mat4 viewProjection;
        in vec3 position, normal; in vec2 uv; in vec4 uv2;
        out vec3 place, facing; out vec2 at;
        void main() { gl_Position = viewProjection * vec4(position * uv2.w + uv2.xyz, 1); facing = normal; at = uv; })");
    return [&device, effect, stage = Stage(device), ball = MakeBall(device, 6),
            instances = VertexBuffer(device, layout, places)](int frame) mutable {
        device.Clear(Color::CornflowerBlue);
        stage.Aim(effect, frame);
        effect.Apply();
        device.SetVertexBuffers({{ball.vertices}, {instances, 0, 1}});
        device.SetIndexBuffer(ball.indices);
        device.DrawInstancedPrimitives(PrimitiveType::TriangleList, 0, 0, ball.indices.IndexCount() / 3, kSide * kSide);
    };
}

DrawFrame Shown(GraphicsDevice& device, ShaderEffect effect) {
    return [&device, effect = std::move(effect), stage = Stage(device)](int frame) mutable {
        device.Clear(Color::CornflowerBlue);
        stage.Draw(frame, effect);
    };
}

DrawFrame Volume(GraphicsDevice& device) {
    constexpr int kSide = 32;
    Texture3D volume(device, {kSide, kSide, kSide});
    std::vector<Color> texels(std::size_t{kSide} * kSide * kSide);
    for (std::size_t i = 0; i < texels.size(); ++i)
        texels[i] = {std::uint8_t(i * 8), std::uint8_t(i / 4), std::uint8_t(i / 128)};
    volume.SetData(texels);
    ShaderEffect effect = SurfaceEffect(device, R"(uniform sampler3D volume; out vec4 result;
        void main() { result = texture(volume, place * 0.3 + 0.1) * texture(pattern, at) * (0.3 + Sun()); })");
    effect.Set("volume", volume);
    return Shown(device, effect);
}

DrawFrame Displaced(GraphicsDevice& device) {
    ShaderEffect effect =
        SurfaceEffect(device, "out vec4 result; void main() { result = texture(pattern, at) * (0.3 + Sun()); }",
                      R"(#version 450
        layout(binding = 16) uniform sampler2D heights;
        uniform mat4 worldViewProjection;
        in vec3 position, normal; in vec2 uv;
        out vec3 place, facing; out vec2 at;
        void main() {
            gl_Position = worldViewProjection * vec4(position * (0.8 + 0.3 * textureLod(heights, uv, 0).r), 1);
            facing = normal;
            at = uv;
        })");
    effect.Set("heights", MakePattern(device, 64, 2));
    return Shown(device, effect);
}

/// One stream for each attribute, and a fence in place of Finish.
DrawFrame Streams(GraphicsDevice& device) {
    const Mesh ball = MakeBall(device, 200);
    const std::vector vertices = ball.vertices.GetData<StageVertex>();
    const auto stream = [&](auto member, VertexElementFormat format, VertexElementUsage usage) {
        std::vector<std::remove_cvref_t<decltype(vertices[0].*member)>> values(vertices.size());
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = vertices[i].*member;
        return VertexBufferBinding{VertexBuffer(device, VertexDeclaration{{0, format, usage}}, values)};
    };
    device.SetVertexBuffers({stream(&StageVertex::position, VertexElementFormat::Vector3, VertexElementUsage::Position),
                             stream(&StageVertex::normal, VertexElementFormat::Vector3, VertexElementUsage::Normal),
                             stream(&StageVertex::color, VertexElementFormat::Color, VertexElementUsage::Color)});
    device.SetIndexBuffer(ball.indices);
    BasicEffect effect(device);
    effect.EnableDefaultLighting();
    effect.vertexColorEnabled = true;
    return [&device, effect, ball, stage = Stage(device)](int frame) mutable {
        device.Clear(Color::CornflowerBlue);
        stage.Aim(effect, frame);
        effect.world = CreateScale(Vector3{5});
        effect.Apply();
        device.DrawIndexedPrimitives(PrimitiveType::TriangleList, 0, 0, ball.indices.IndexCount() / 3);
        Fence(device).Wait();
    };
}

DrawFrame Deferred(GraphicsDevice& device) {
    const Viewport size = device.GetViewport();
    const RenderTarget2D colors(device, {size.width, size.height, kDepth}), normals(device, {size.width, size.height}),
        places(device, {.width = size.width, .height = size.height, .format = SurfaceFormat::HalfVector4});
    ShaderEffect surface = SurfaceEffect(device, R"(out vec4 color, normal, position;
        void main() { color = texture(pattern, at); normal = vec4(normalize(facing) * 0.5 + 0.5, 1); position = vec4(place, 1); })");
    ShaderEffect lights(device, {.fragment = R"(#version 450
        uniform sampler2D colors, normals, places;
        uniform vec3 lamps[8];
        uniform int count;
        in vec2 uv; out vec4 result;
        void main() {
            vec3 normal = texture(normals, uv).xyz * 2 - 1, place = texture(places, uv).xyz;
            float light = 0.2;
            for (int i = 0; i < count; ++i) {
                vec3 to = lamps[i] - place;
                light += 3 * max(dot(normal, normalize(to)), 0.0) / (1 + dot(to, to));
            }
            result = vec4(texture(colors, uv).rgb * light, 1);
        })"});
    lights.Set("normals", normals);
    lights.Set("places", places);
    lights.Set("count", 8);
    for (int lamp = 0; lamp < 8; ++lamp)
        lights.Set(fmt::format("lamps[{}]", lamp), Vector3(2 * lamp - 7, 3, lamp % 3 * 4 - 2));
    return [=, &device, stage = Stage(device)](int frame) mutable {
        device.SetRenderTargets({colors, normals, places});
        device.Clear(Color::Black);
        device.SetDepthStencilState(DepthStencilState::Default);
        device.SetSamplerState(1, SamplerState::LinearWrap);
        stage.Draw(frame, surface);
        device.SetRenderTarget(nullptr);
        for (const int slot : {1, 2}) device.SetSamplerState(slot, SamplerState::PointClamp);
        Fill(device, colors, &lights);
    };
}

DrawFrame Shadows(GraphicsDevice& device) {
    const RenderTarget2D map(device, {.width = 2048, .height = 2048, .depth = kDepth, .sampledDepth = true});
    ShaderEffect caster(device, {kSurfaceVertex, "#version 450\nvoid main() {}"});
    caster.view = CreateLookAt({12, 20, 9}, Vector3(0), {0, 1, 0});
    caster.projection = CreateOrthographicOffCenter(-16, 16, -16, 16, 1, 60);
    ShaderEffect lit = SurfaceEffect(device, R"(
        layout(binding = 2) uniform sampler2DShadow shadows;
        uniform mat4 sun;
        out vec4 result;
        void main() {
            vec3 seen = (sun * vec4(place, 1)).xyz * vec3(0.5, -0.5, 1) + vec3(0.5, 0.5, -0.003);
            float open = 0;
            for (int i = 0; i < 4; ++i) open += texture(shadows, seen + vec3(i % 2 - 0.5, i / 2 - 0.5, 0) / 2048) / 4;
            result = vec4(texture(pattern, at).rgb * (0.3 + open * Sun()), 1);
        })");
    lit.Set("sun", caster.projection * caster.view);
    lit.Set("shadows", map.DepthTexture());
    device.SetSamplerState(2, SamplerState::LinearClamp);
    return [=, &device, stage = Stage(device)](int frame) mutable {
        device.SetRenderTarget(map);
        device.Clear(ClearOptions::DepthBuffer, Color::White);
        stage.Draw(frame, [&](const Matrix& world) {
            caster.world = world;
            caster.Apply();
        });
        device.SetRenderTarget(nullptr);
        device.Clear(Color::CornflowerBlue);
        stage.Draw(frame, lit);
    };
}

/// Runs a shader over `groups`, with a buffer in slot 0 and an image of the screen's size, which is then shown.
Prepare Computed(const char* source, glm::ivec2 groups) {
    return [=](GraphicsDevice& device) -> DrawFrame {
        const Viewport size = device.GetViewport();
        const Texture2D image(device, {.width = size.width, .height = size.height, .storage = true});
        ComputeEffect effect(device, fmt::format(R"(#version 450
            layout(binding = 0, rgba8) writeonly uniform image2D picture;
            struct Body {{ vec4 place, speed; }};
            layout(binding = 0, std430) buffer Bodies {{ Body bodies[]; }};
            uniform sampler2D pattern;
            {})",
                                                 source));
        effect.Set("pattern", MakePattern(device, 512, 1));
        device.SetStorageBuffer(0, StorageBuffer(device, std::size_t{32} << 20));
        device.SetStorageImage(0, image);
        return [=, &device](int) mutable {
            effect.Dispatch(groups.x, groups.y);
            Fill(device, image);
        };
    };
}

constexpr const char* kParticles = R"(
layout(local_size_x = 256) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    Body body = bodies[me];
    vec3 to = vec3(me & 1023u, me >> 10u, 9) - body.place.xyz;
    body.speed.xyz = body.speed.xyz * 0.99 + normalize(to) * 0.01;
    body.place.xyz += body.speed.xyz;
    bodies[me] = body;
})";

constexpr const char* kTiledBlur = R"(
layout(local_size_x = 128) in;
shared vec3 tile[136];
void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    int me = int(gl_LocalInvocationID.x);
    tile[me] = texelFetch(pattern, (at - ivec2(4, 0)) & 511, 0).rgb;
    if (me < 8) tile[me + 128] = texelFetch(pattern, (at + ivec2(124, 0)) & 511, 0).rgb;
    barrier();
    vec3 sum = vec3(0);
    for (int i = 0; i < 9; ++i) sum += tile[me + i];
    imageStore(picture, at, vec4(sum / 9, 1));
})";

constexpr const char* kFractal = R"(
layout(local_size_x = 8, local_size_y = 8) in;
void main() {
    vec2 c = (vec2(gl_GlobalInvocationID.xy) - vec2(1200, 540)) / 450, z = c;
    int turns = 0;
    for (; turns < 64 && dot(z, z) < 4; ++turns) z = vec2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    imageStore(picture, ivec2(gl_GlobalInvocationID.xy), vec4(vec3(turns) / vec3(64, 32, 16), 1));
})";

const Registration kEffects{
    {.name = "effect-instancing", .prepare = Instanced, .depth = kDepth},
    {.name = "effect-volume-texture", .prepare = Volume, .depth = kDepth},
    {.name = "effect-vertex-texture", .prepare = Displaced, .depth = kDepth},
    {.name = "effect-streams-and-fence", .prepare = Streams, .depth = kDepth},
    {.name = "effect-several-targets", .prepare = Deferred},
    {.name = "effect-shadow-map", .prepare = Shadows, .depth = kDepth},
    {"compute-particles", kFeatureTarget, Computed(kParticles, {4096, 1}), 256, 256},
    {"compute-shared-blur", kFeatureTarget, Computed(kTiledBlur, {15, 1080})},
    {"compute-fractal", kFeatureTarget, Computed(kFractal, {240, 135})},
};

}  // namespace
}  // namespace wide
