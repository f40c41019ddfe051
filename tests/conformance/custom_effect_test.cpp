#include <fmt/format.h>

#include "effect_drawing.hpp"
#include "support/scratch_folder.hpp"
#include "tessera/cpp_effect.hpp"
#include "tessera/shader_effect.hpp"

namespace tessera::test {
namespace {

constexpr const char* kClipSpaceVertex = "#version 450\nin vec4 position; void main() { gl_Position = position; }";
constexpr std::array<VertexPosition, 3> kWholeTarget{{{{-1, -1, 0.5}}, {{-1, 3, 0.5}}, {{3, -1, 0.5}}}};

std::string Fragment(std::string_view declarations, std::string_view body) {
    return fmt::format("#version 450\nin vec2 uv; in vec4 color; out vec4 result;\n{}\nvoid main() {{ {} }}",
                       declarations, body);
}

Image Drawn(GraphicsDevice& device, Effect& effect) {
    Cover(device, effect, Texel(device, Color::White));
    return device.ReadBackBuffer();
}

CONFORMANCE(ShaderEffect, ShadesSpritesWithTheValuesAtEachBatch, Feature::ShaderEffects) {
    ShaderEffect effect(
        device, {.fragment = Fragment(
                     "uniform sampler2D sprite, mask; uniform float edge;",
                     "if (uv.x > edge) discard; result = texture(sprite, uv).bgra * texture(mask, uv) * color;")});
    SpriteBatch batch(device);
    effect.Set("mask", Texel(device, Color::Cyan));
    for (int row = 0; row < 2; ++row) {
        effect.Set("edge", row ? 0.75 : 0.25);
        batch.Begin({.effect = &effect});
        batch.Draw(Texel(device, Color::Yellow),
                   {.position = {0, row}, .size = Vector2(4, 1), .color = row ? Color::Blue : Color::White});
        batch.End();
    }
    EXPECT_TRUE(LooksLike(device.ReadBackBuffer(Rect{0, 0, 5, 2}), {"C....", "BBB.."}));
}

CONFORMANCE(ShaderEffect, UniformsFollowTheirLayout, Feature::ShaderEffects) {
    ShaderEffect effect(device, {.fragment = Fragment(R"(
        struct Light { bool on; vec3 tint; };
        uniform Light lights[2];
        uniform float levels[4];
        layout(row_major) uniform Turn { mat2x3 turn; };
        uniform Block { ivec2 pick; float alpha; } block;)",
                                                      R"(
        result = vec4(levels[block.pick.y], (turn * vec2(0, 1)).z, lights[1].on ? lights[1].tint.b : 0.0, block.alpha);)")});
    effect.Set("lights[1].on", true);
    effect.Set("lights[1].tint", Vector3(0, 0, 0.6));
    effect.Set("levels[1]", std::vector{1.f, 0.2f});
    effect.Set("Turn.turn", glm::mat2x3(0, 0, 0, 0, 0, 0.4));
    effect.SetBlock("Block", std::array{0, 2, std::bit_cast<int>(0.8f)});
    ShaderEffect copy = effect;
    copy.Set("alpha", 1.f);
    EXPECT_TRUE(IsAll(Drawn(device, effect), {51, 102, 153, 204}));
    EXPECT_TRUE(IsAll(Drawn(device, copy), {51, 102, 153, 255}));

    EXPECT_THAT([&] { effect.Set("level", 1.f); }, Throws<ArgumentError>("\"levels\""));
    EXPECT_THAT([&] { effect.Set("alpha", 1); }, Throws<ArgumentError>("type float, not int"));
    EXPECT_THAT([&] { effect.Set("turn", Matrix(1)); }, Throws<ArgumentError>("mat2x3, not mat4"));
    EXPECT_THAT([&] { effect.Set("levels[2]", std::vector(3, 0.f)); }, Throws<ArgumentError>("holds 4"));
    EXPECT_THAT([&] { effect.SetBlock("Block", std::array{0, 0}); }, Throws<ArgumentError>("16 bytes"));
    EXPECT_THAT([&] { effect.SetBlock("Brick", std::array{0}); }, Throws<ArgumentError>("\"Turn\""));
    EXPECT_TRUE(IsAll(Drawn(device, effect), {51, 102, 153, 204}));
}

CONFORMANCE(ShaderEffect, TakesTheMatricesAndMatchesInputsByName, Feature::ShaderEffects,
            Feature::ThreeDimensionalPipeline) {
    ShaderEffect effect(device, {.vertex = R"(#version 450
        in vec4 aColor; in vec3 aPosition;
        uniform mat4 world, viewProjection;
        out Varyings { flat vec4 tint; flat int instance; } varyings;
        void main() {
            gl_Position = viewProjection * world * vec4(aPosition, 1);
            varyings.tint = aColor;
            varyings.instance = gl_InstanceIndex;
        })",
                                 .fragment = R"(#version 450
        in Varyings { flat vec4 tint; flat int instance; };
        out vec4 result;
        void main() { result = gl_FrontFacing && instance == 0 ? tint : vec4(1); })"});
    effect.Matrices()->world = CreateScale({2, 1, 1});
    effect.view = CreateTranslation({3, 4, 0});
    effect.projection = CreateOrthographicOffCenter(0, 16, 16, 0, -1, 1);
    const auto draw = [&](Color color) {
        effect.Apply();
        device.DrawUserPrimitives(PrimitiveType::TriangleList, Quad({0, 0, 2, 3}, color));
    };
    draw(Color::Red);
    effect.Set("world", CreateTranslation({8, 0, 0}));
    draw(Color::Lime);
    EXPECT_TRUE(Covers(Picture(), {3, 4, 4, 3}, Color::Red));
    EXPECT_TRUE(Covers(Picture(), {11, 4, 2, 3}, Color::Lime));
}

CONFORMANCE(ShaderEffect, WritesDepthAndSeveralTargets, Feature::ShaderEffects, Feature::MultipleRenderTargets) {
    ShaderEffect effect(device, {kClipSpaceVertex, R"(#version 450
        layout(location = 0) out vec4 first;
        layout(location = 1) out vec4 second;
        void main() { first = vec4(1, 0, 0, 1); second = vec4(0, 0, 1, 1); gl_FragDepth = gl_FragCoord.x / 16; })"});
    const RenderTarget2D first(device, {16, 1, DepthFormat::Depth24}), second(device, {16, 1});
    device.SetRenderTargets({first, second});
    device.Clear(ClearOptions::All, Color::Black, 0.25F);
    effect.Apply();
    device.DrawUserPrimitives(PrimitiveType::TriangleList, kWholeTarget);
    device.SetRenderTarget(nullptr);
    DrawTexture(device, first, {0, 0, 16, 1});
    DrawTexture(device, second, {0, 1, 16, 1});
    EXPECT_TRUE(LooksLike(device.ReadBackBuffer(Rect{0, 0, 6, 2}), {"RRRR..", "BBBB.."}));
}

CONFORMANCE(ShaderEffect, ReloadsAndSurvivesAMistake, Feature::ShaderEffects) {
    const ScratchFolder folder;
    folder.Write("mix.glsl", "#define MIX tint");
    const std::string main = Fragment("#include \"mix.glsl\"\nuniform vec4 tint;", "result = MIX;");
    ShaderEffect effect = ShaderEffect::FromFiles(device, {.fragment = folder.Write("main.frag", main)});
    effect.Set("tint", Color::Red);
    EXPECT_FALSE(effect.ReloadIfChanged());

    folder.Write("mix.glsl", "\n#include \"later.glsl\"");
    EXPECT_THAT([&] { effect.ReloadIfChanged(); }, Throws<LoadError>("mix.glsl:2: "));
    EXPECT_FALSE(effect.ReloadIfChanged());
    EXPECT_TRUE(IsAll(Drawn(device, effect), Color::Red));

    folder.Write("later.glsl", "uniform vec4 added;\n#define MIX tint.bgra + added");
    EXPECT_TRUE(effect.ReloadIfChanged());
    EXPECT_TRUE(IsAll(Drawn(device, effect), Color::Blue));

    EXPECT_THAT([&] { effect.Reload({.fragment = Fragment("", "oops;")}); },
                Throws<LoadError>("fragment shader:4: 'oops'"));
    EXPECT_TRUE(effect.Has("added"));
    EXPECT_THAT([&] { ShaderEffect::FromFiles(device, {.fragment = folder / "none.frag"}); },
                Throws<LoadError>("none.frag"));
}

CONFORMANCE(ShaderEffect, RunsSpirv, Feature::SpirvEffects, Feature::ShaderEffects) {
    // layout(location = 0) out vec4 result; void main() { result = vec4(1); }
    const std::vector<std::uint32_t> white{
        0x07230203, 0x10000, 0,          11,      0,       0x20011, 1,       0x3000e, 0,       1,       0x6000f,
        4,          1,       0x6e69616d, 0,       2,       0x30010, 1,       7,       0x40047, 2,       30,
        0,          0x20013, 3,          0x30021, 4,       3,       0x30016, 5,       32,      0x40017, 6,
        5,          4,       0x40020,    7,       3,       6,       0x4003b, 7,       2,       3,       0x4002b,
        5,          8,       0x3f800000, 0x7002c, 6,       9,       8,       8,       8,       8,       0x50036,
        3,          1,       0,          4,       0x200f8, 10,      0x3003e, 2,       9,       0x100fd, 0x10038};
    const ScratchFolder folder;
    for (ShaderEffect effect :
         {ShaderEffect::FromSpirv(device, {.fragment = white}),
          ShaderEffect::FromFiles(device, {.fragment = folder.Write("white.spv", std::as_bytes(std::span(white)))})}) {
        device.Clear(Color::Black);
        EXPECT_TRUE(IsAll(Drawn(device, effect), Color::White));
    }
    EXPECT_THAT([&] { ShaderEffect::FromSpirv(device, {white, white}); },
                Throws<LoadError>("vertex shader is not one"));
    EXPECT_THAT([&] { ShaderEffect::FromSpirv(device, {.fragment = std::span(white).first(40)}); },
                Throws<LoadError>("not valid"));
}

CONFORMANCE(ShaderEffect, AnEndlessLoopEndsInAnError, Feature::ShaderEffects) {
    const std::string spin =
        "uniform float stride; float Spin() { float x = 0.0; while (x < 1.0) x += stride; return x; }";
    ShaderEffect fragment(device, {.fragment = Fragment(spin, "result = color * Spin();")});
    ShaderEffect vertex(device, {spin + "in vec4 position; void main() { gl_Position = position * Spin(); }",
                                 "out vec4 result; void main() { result = vec4(1); }"});
    const auto draw = [&](ShaderEffect& effect, float stride) {
        device.Clear(Color::Black);
        effect.Set("stride", stride);
        if (&effect == &fragment) return Drawn(device, effect);
        effect.Apply();
        device.DrawUserPrimitives(PrimitiveType::TriangleList, kWholeTarget);
        return Picture();
    };
    for (ShaderEffect* effect : {&fragment, &vertex}) {
        try {
            draw(*effect, 0);
            // The loop has ended, but a stage that cannot store to a buffer cannot say so.
            EXPECT_NE(device.RendererName(), "software");
            EXPECT_TRUE(effect == &vertex || !Has(Feature::ComputeShaders));
        } catch (const InvalidOperationError& error) {
            EXPECT_THAT(error.what(), testing::HasSubstr("loop"));
        }
        EXPECT_TRUE(IsAll(draw(*effect, 1.0f / 4096), Color::White));
    }
}

CONFORMANCE(CppEffect, ShadesWithTexturesAndUniforms, Feature::CppEffects) {
    const auto shade = [](PixelBatch& pixels) {
        PixelBatch::Values mirrored;
        for (int index = 0; index < pixels.count; ++index) mirrored[index] = 1 - pixels.u[index];
        const PixelBatch::Colors sprite = pixels.Sample(0, mirrored, pixels.v), other = pixels.Sample(1);
        const auto edge = pixels.Uniforms<float>();
        for (int channel = 0; channel < 4; ++channel)
            for (int index = 0; index < pixels.count; ++index)
                pixels.result[channel][index] =
                    (pixels.y[index] < edge ? sprite : other)[channel][index] * pixels.tint[channel][index];
    };
    CppEffect effect(device, {.shade = shade, .textureCount = 2, .uniformBytes = sizeof(float)});
    Texture2D halves(device, {2, 1});
    halves.SetData(std::array{Color::Red, Color::Blue});
    effect.SetTexture(1, Texel(device, Color::Yellow));
    effect.SetUniforms(5.f);
    Cover(device, effect, halves);
    EXPECT_TRUE(Covers(Picture(), {0, 0, 8, 5}, Color::Blue));
    EXPECT_TRUE(Covers(Picture(), {0, 5, 16, 11}, Color::Yellow));

    EXPECT_THAT([&] { effect.SetUniforms(5.0); }, Throws<ArgumentError>("4 uniform bytes"));
    CppEffect greedy(device, {.shade = [](PixelBatch& pixels) { pixels.Sample(1); }});
    EXPECT_THAT([&] { Drawn(device, greedy); }, Throws<ArgumentError>("no slot 1"));
}

}  // namespace
}  // namespace tessera::test
