// GLSL as it was written for older OpenGL and for WebGL, and the declarations that Vulkan's GLSL lacks.
#include <fmt/format.h>

#include "effect_drawing.hpp"
#include "support/lit_quad.hpp"
#include "tessera/shader_effect.hpp"

namespace tessera::test {
namespace {

constexpr Feature kGlsl = Feature::ShaderEffects;

Image Drawn(GraphicsDevice& device, Effect& effect, Color sprite = Color::Orange) {
    Cover(device, effect, Texel(device, sprite));
    return device.ReadBackBuffer();
}

CONFORMANCE(GlslDialect, SpriteShadersOfEveryAge, kGlsl) {
    for (const char* source : {
             R"(uniform sampler2D texture;
                void main() { gl_FragColor = gl_Color * texture2D(texture, gl_TexCoord[0].xy); })",
             R"(#ifdef GL_ES
                precision mediump float;
                #define LOWP lowp
                #else
                #define LOWP
                #endif
                varying LOWP vec4 v_color; varying vec2 v_texCoords; uniform sampler2D u_texture;
                void main() { gl_FragData[0] = v_color * texture2D(u_texture, v_texCoords); })",
             R"(#version 100
                #extension GL_OES_standard_derivatives : enable
                precision highp float;
                varying vec2 at; uniform sampler2D sampler;
                float round(float x) { return floor(x + 0.5); }
                void main() { vec4 sample = texture2D(sampler, at); gl_FragColor = sample * round(0.6 + dFdx(at.x)); })",
             R"(#version 120
                varying vec2 at; uniform sampler2D image;
                mat2 inverse(mat2 m) { return m; }
                vec4 filter(vec2 flat) { return texture2DProj(image, vec3(inverse(mat2(1.0)) * flat, 1.0)); }
                void main() { gl_FragColor = filter(at); })",
             R"(
                #version 300 es
                precision mediump float;
                in vec2 at; out vec4 result; uniform sampler2D image;
                void main() { result = texture(image, at); })",
             R"(#version 330 core
                #if __VERSION__ >= 130
                #define varying in
                #define texture2D texture
                out vec4 FragColor;
                #else
                #define FragColor gl_FragColor
                #endif
                varying vec2 at; layout(binding = 0) uniform sampler2D image;
                void main() { FragColor = texture2D(image, at); })",
             R"(#version 150 compatibility
                in vec2 at; out vec4 result; uniform sampler2D image;
                vec4 texture2D(sampler2D from, vec2 place) { return texture(from, place); }
                void main() { result = texture2D(image, at); })",
         }) {
        device.Clear(Color::Black);
        ShaderEffect effect(device, {.fragment = source});
        EXPECT_TRUE(IsAll(Drawn(device, effect), Color::Orange, 1)) << source;
    }
}

CONFORMANCE(GlslDialect, OldSourceKeepsItsNamesAndLines, kGlsl, Feature::ThreeDimensionalPipeline) {
    ShaderEffect effect(device, {R"(#version 110
        attribute vec3 a_position; attribute vec2 a_texCoord0; varying vec2 at;
        void main() { at = a_texCoord0; gl_Position = vec4(a_position, 1.0); })",
                                 R"(#version 110
        varying vec2 at; uniform sampler2D texture; uniform float smooth;
        void main() { gl_FragColor = texture2D(texture, at) * smooth; })"});
    effect.Set("texture", Texel(device, Color::Cyan));
    effect.Set("smooth", 1.0f);
    EXPECT_TRUE(IsAll(Shaded(effect), Color::Cyan));
    EXPECT_THAT(
        [&] {
            effect.Reload({.fragment = "float sample;\nvoid main() { gl_FragColor = vec4(1);\nint sample, sample; }"});
        },
        Throws<LoadError>("fragment shader:3: 'sample' : redefinition"));
}

CONFORMANCE(GlslDialect, UniformsStartWithTheirInitialValues, kGlsl) {
    const auto source = [](float green) {
        return fmt::format(R"(#version 330
            struct Pair {{ int index; bool on; }};
            const float kHalf = 0.5;
            uniform float none, red = kHalf * 0.4, greens[2] = float[](0.0, {:.1f});
            uniform Pair pair = Pair(1, true);
            uniform mat2 turn = mat2(0.0, 0.6, 1.0, 0.0);
            out vec4 result;
            void main() {{ result = vec4(red + none, greens[pair.index], turn[0].y, pair.on); }})",
                           green);
    };
    ShaderEffect effect(device, {.fragment = source(0.4f)});
    EXPECT_TRUE(IsAll(Drawn(device, effect), {51, 102, 153, 255}));
    effect.Set("red", 1.0f);
    effect.Reload({.fragment = source(0.8f)});
    EXPECT_TRUE(IsAll(Drawn(device, effect), {255, 204, 153, 255}));
    EXPECT_THAT([&] { effect.Reload({.fragment = "uniform float a; uniform float b = a; void main() {}"}); },
                Throws<LoadError>("constant"));
}

CONFORMANCE(GlslDialect, ArraysOfSamplersTakeAnyIndex, kGlsl) {
    ShaderEffect effect(device, {.fragment = R"(#version 450
        uniform sampler2D layers[3], last;
        uniform int which;
        in vec2 uv; out vec4 result;
        vec4 Read(sampler2D from) { if (uv.y < 0.0) return vec4(0); return texture(from, uv); }
        void main() {
            if (uv.y < 0.0) discard;
            result = vec4(0);
            if (which < 3) result = Read(layers[which]);
            else if (which == 3) for (int i = 1; i < layers.length(); ++i) result += texture(layers[i], uv);
            else if (which == 4) result = texelFetch(layers[int(uv.x * 3.0)], ivec2(0), 0);
            else result = texture(last, uv) * textureSize(layers[2], 0).x;
        })"});
    effect.Set("layers[1]", Texel(device, Color::Lime));
    device.SetTexture(2, Texel(device, Color::Blue));
    device.SetTexture(3, Texel(device, Color::Yellow));
    device.SetViewport({0, 0, 3, 1});
    for (int which = 0; const char* expected : {"RRR", "GGG", "BBB", "CCC", "RGB", "YYY"}) {
        effect.Set("which", which++);
        Cover(device, effect, Texel(device, Color::Red));
        EXPECT_TRUE(LooksLike(device.ReadBackBuffer(Rect{0, 0, 3, 1}), {expected}));
    }
}

CONFORMANCE(GlslDialect, AStructureHoldsSamplers, kGlsl) {
    ShaderEffect effect(device, {.fragment = R"(#version 330 core
        struct Material { sampler2D diffuse; sampler2D glow; float strength; };
        uniform Material material;
        in vec2 uv; out vec4 result;
        void main() { result = texture(material.diffuse, uv) + texture(material.glow, uv) * material.strength; })"});
    effect.Set("material.glow", Texel(device, Color::Blue));
    effect.Set("material.strength", 1.0f);
    EXPECT_TRUE(IsAll(Drawn(device, effect, Color::Red), Color::Magenta));
}

CONFORMANCE(GlslDialect, VertexInputsCanBeIntegers, kGlsl, Feature::ThreeDimensionalPipeline) {
    for (const char* type : {"ivec4", "uvec4"}) {
        ShaderEffect effect(device, {fmt::format(R"(#version 450
            in vec4 position; in {0} blendIndices; flat out {0} passed;
            void main() {{ gl_Position = position; passed = blendIndices; passed.x = blendIndices.y ^ 1; }})",
                                                 type),
                                     fmt::format(R"(#version 450
            flat in {} passed; out vec4 result;
            void main() {{ result = vec4(passed) / 255.0; }})",
                                                 type)});
        EXPECT_TRUE(IsAll(Shaded(effect, RichQuad({.bones = {9, 2, 200, 255}})), {3, 2, 200, 255}));
    }
}

}  // namespace
}  // namespace tessera::test
