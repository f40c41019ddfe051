// The language itself, against values worked out from the GLSL specification.
#include <glm/gtc/constants.hpp>

#include "effect_drawing.hpp"
#include "support/lit_quad.hpp"
#include "support/random_shader.hpp"
#include "tessera/shader_effect.hpp"

namespace tessera::test {
namespace {

constexpr float kPi = glm::pi<float>();

struct Case {
    /// Statements that return a vec4. They have `x`, which is 0.5, and `n`, which is 3, and both vary by pixel.
    const char* body;
    Vector4 expected;
};

/// Texel (x, y) of level l of the 4 x 4 texture is (x, y, l, 1) fifths.
Texture2D Numbered(GraphicsDevice& device) {
    Texture2D texture(device, {.width = 4, .height = 4, .mipmaps = true});
    for (int level = 0, side = 4; side > 0; ++level, side /= 2) {
        std::vector<Color> texels;
        texels.reserve(side * side);
        for (int index = 0; index < side * side; ++index)
            texels.push_back(
                Color::FromVector(Vector4(index % side, glm::floor(float(index) / float(side)), level, 1) / 5.f));
        texture.SetData(texels, level);
    }
    return texture;
}

/// OpenGL ES and older OpenGL lack some of GLSL's functions. They say so, and refuse an effect that uses one.
std::optional<ShaderEffect> EffectUnlessRefused(GraphicsDevice& device, const std::string& fragment) {
    try {
        return ShaderEffect(device, {.fragment = fragment});
    } catch (const NotSupportedError&) {
        if (device.GetCapabilities().features[int(Feature::ShaderEffects)].support != Support::Restricted) throw;
        return std::nullopt;
    }
}

/// One shader has all the cases, and a uniform picks one. Each is read at the top left pixel of 4 x 4.
void Check(GraphicsDevice& device, std::string_view declarations, std::initializer_list<Case> cases) {
    std::string source = fmt::format("#version 450\nuniform int which;\nout vec4 result;\n{}\n", declarations), calls;
    for (int index = 0; const Case& each : cases) {
        source += fmt::format("vec4 case{}(float x, int n) {{ {} }}\n", index, each.body);
        calls += fmt::format("if (which == {0}) result = case{0}(gl_FragCoord.x, int(gl_FragCoord.x) + 3);\n", index++);
    }
    auto effect = EffectUnlessRefused(device, source + "void main() {\n" + calls + "}");
    if (!effect) {
        if (cases.size() > 1)
            for (const Case& each : cases) Check(device, declarations, {each});
        return;
    }
    const RenderTarget2D target(device, {.width = 4, .height = 4, .format = SurfaceFormat::Vector4});
    const Texture2D texture = Numbered(device);
    for (int index = 0; const Case& each : cases) {
        device.SetRenderTarget(target);
        effect->Set("which", index++);
        Cover(device, *effect, texture);
        device.SetRenderTarget(nullptr);
        const Vector4 actual = target.GetData<Vector4>()[0];
        for (int part = 0; part < 4; ++part)
            EXPECT_NEAR(actual[part], each.expected[part], 1e-3) << each.body << " [" << part << "]";
    }
}

CONFORMANCE(Glsl, FunctionsOfFloats, Feature::ShaderEffects, Feature::Float32RenderTargets) {
    Check(
        device, "",
        {
            {"return vec4(floor(-x), ceil(x), trunc(-x - 1), roundEven(x + 2));", {-1, 1, -1, 2}},
            {"return vec4(fract(-x / 2), mod(-x, 2.0), sign(-x), abs(-x));", {0.75, 1.5, -1, 0.5}},
            {"return vec4(step(x, 0.5), step(0.6, x), smoothstep(0.0, 2.0, x), mix(2.0, 4.0, x));", {1, 0, 0.15625, 3}},
            {"return vec4(pow(x, 2.5), pow(x * 0, 2.2), exp(x), log(x));", {0.176777, 0, 1.648721, -0.693147}},
            {"return vec4(exp2(n), log2(x), sqrt(x), inversesqrt(x));", {8, -1, 0.707107, 1.414214}},
            {"return vec4(sin(x), cos(x + 100), tan(x), radians(180 * x));", {0.479426, 0.999521, 0.546302, kPi / 2}},
            {"return vec4(asin(x), acos(-x), atan(x * 4), atan(-x, -x));",
             {kPi / 6, kPi * 2 / 3, 1.107149, -kPi * 3 / 4}},
            {"return vec4(sinh(x), cosh(x), tanh(-x), fma(x, 4.0, 1.0));", {0.521095, 1.127626, -0.462117, 3}},
            {"return vec4(asinh(-x), acosh(x + 1), atanh(x), ldexp(x, n));", {-0.481212, 0.962424, 0.549306, 4}},
            {"float w; int e; float f = modf(-5 * x, w), m = frexp(20 * x, e); return vec4(f, w, m, e);",
             {-0.5, -2, 0.625, 4}},
            {"float zero = x - 0.5; return vec4(isinf(1 / zero), isinf(x), isnan(uintBitsToFloat(~uint(n))), "
             "isnan(x));",
             {1, 0, 1, 0}},
            {"return mix(vec4(1), vec4(2), lessThan(vec4(0, 1, 0, 1), vec4(x)));", {2, 1, 2, 1}},
        });
}

CONFORMANCE(Glsl, VectorsAndMatrices, Feature::ShaderEffects, Feature::Float32RenderTargets) {
    Check(
        device, "",
        {
            {"return vec4(cross(vec3(1, x, 0), vec3(0, 2, n)), distance(vec2(n, 0), vec2(0, 4)));", {1.5, -3, 2, 5}},
            {"return vec4(normalize(vec2(n, 4)), reflect(vec2(x, -1), vec2(0, 1)));", {0.6, 0.8, 0.5, 1}},
            {"return vec4(refract(vec2(0.6, -0.8), vec2(0, 1), x), refract(vec2(0.6, -0.8), vec2(0, 1), float(n)));",
             {0.3, -0.953939, 0, 0}},
            {"return vec4(faceforward(vec2(1, 2), vec2(x), vec2(1)), vec4(1, 2, 3, 4).wzyx[n], length(-x));",
             {-1, -2, 1, 0.5}},
            {"mat2x3 m = mat2x3(1, 2, 3, 4, 5, x); return vec4((m * vec2(1, 2)).xz, vec3(1, 0, 2) * m);", {9, 4, 7, 5}},
            {"return vec4(mat3x2(1, 2, 3, 4, 5, 6) * mat2x3(1, 0, x, 0, 1, 0));", {3.5, 5, 3, 4}},
            {"return vec4(transpose(mat2x3(1, 2, 3, 4, 5, x))[2], outerProduct(vec2(1, x), vec3(2, 4, 6))[1]);",
             {3, 0.5, 4, 2}},
            {"mat2 m = mat2(n, 1, 2, 1); return vec4(inverse(m)) * determinant(m * 2.0);", {4, -4, -8, 12}},
            {"mat4 m = mat4(1, 2, 0, x, 0, 1, 3, 0, 4, 0, 1, 0, 0, n, 0, 1); return inverse(m) * (m * vec4(1, 2, 3, "
             "4));",
             {1, 2, 3, 4}},
            {"mat2 m = mat2(1, 2, 3, 4); m[n - 2][n - 3] = 9; return vec4(matrixCompMult(m, mat2(2, 1, 1, x)));",
             {2, 2, 9, 2}},
        });
}

CONFORMANCE(Glsl, IntegersAndBits, Feature::ShaderEffects, Feature::Float32RenderTargets) {
    Check(
        device, "",
        {
            {"return vec4(-7 / n, 7 % n, uint(-n) / 0x7fffffffu, -n >> 1);", {-2, 1, 1, -2}},
            {"return vec4(int(-5 * x), uint(x * 6e9) / 1000000u, float(uint(-n)) / 4294967296.0, sign(-n) * abs(-n));",
             {-2, 3000, 1, -3}},
            {"return vec4(-22 * n / 7, n * 1000 % 641, uint(-n) / 7u - 613566700u, uint(-n) % 0xfffffffbu);",
             {-9, 436, 56, 2}},
            {"return vec4(findLSB(n * 8), findMSB(n * 8), findMSB(-n), findLSB(n - 3));", {3, 4, 1, -1}},
            {"return vec4(bitCount(-n), bitfieldReverse(uint(n)) >> 28, bitfieldExtract(n * 4, 2, 2), "
             "bitfieldInsert(0xff, 0, n, 2));",
             {31, 12, -1, 0xe7}},
            {"uint c, b, s = uaddCarry(~0u, uint(n), c), d = usubBorrow(1u, uint(n), b); return vec4(s, c, ~d, b);",
             {2, 1, 1, 1}},
            {"return vec4(packUnorm4x8(vec4(1, x / 2, -1, 0)), packSnorm2x16(vec2(-x * 2, 0)), packHalf2x16(vec2(-n, "
             "0)), packHalf2x16(vec2(x / 65536, 0)));",
             {0x40ff, 0x8001, 0xc200, 0x80}},
            {"return vec4(unpackHalf2x16(0x7bff3bfdu + uint(n)), unpackSnorm4x8(0x7f7du + uint(n)).xy);",
             {1, 65504, -1, 1}},
            {"return vec4(any(bvec2(n > 3, n > 2)), all(bvec2(n > 3, n > 2)), uint(-n) > 5u, ivec2(n) == ivec2(3));",
             {1, 0, 1, 1}},
        });
    // Mesa 22's OpenGL compiler gets the high words wrong, from the same source that NVIDIA's gets right.
    if (device.RendererName().starts_with("opengl") && device.GetDriver().version.find("Mesa 22.") != std::string::npos)
        return;
    Check(device, "",
          {{"uint h, l; int i, j; umulExtended(~0u, uint(n), h, l); imulExtended(-1 << 30, n * 4, i, j); return "
            "vec4(h, ~l, i, j);",
            {2, 2, -3, 0}}});
}

CONFORMANCE(Glsl, ControlFlowAndAggregates, Feature::ShaderEffects, Feature::Float32RenderTargets) {
    constexpr const char* kHelpers = R"(
        struct Item { vec2 at; int counts[3]; };
        const vec2 corners[4] = vec2[](vec2(1, 2), vec2(3, 4), vec2(5, 6), vec2(7, 8));
        int calls = 0;
        bool Count(bool answer) { ++calls; return answer; }
        void Bump(inout Item item, int n, out float old) { old = item.counts[n]; item.counts[n] += 10; }
        int Steps(int n) { for (int i = 0;; ++i) { if (n == 1) return i; n = n % 2 == 0 ? n / 2 : 3 * n + 1; } })";
    Check(
        device, kHelpers,
        {
            {"return vec4(Steps(n), Steps(n * 9), corners[n]);", {7, 111, 7, 8}},
            {"Item items[2] = Item[](Item(vec2(x), int[](1, 2, 3)), Item(vec2(1), int[](4, 5, 6))); float old;"
             "Bump(items[n - 2], n - 1, old); return vec4(old, items[1].counts[2], items[0].counts[2], items[0].at.y);",
             {6, 16, 3, 0.5}},
            {"bool a = Count(n > 5) && Count(true), b = Count(n > 1) || Count(true); return vec4(a, b, calls, 0);",
             {0, 1, 2, 0}},
            {"vec4 v = vec4(0); switch (n) { case 2: v.x = 1; case 3: v.y = 1; case 4: v.z = 1; break; default: v.w = "
             "1; } return v;",
             {0, 1, 1, 0}},
            {"int sieve[200]; for (int i = 0; i < 200; ++i) sieve[i] = 0; int primes = 0;"
             "for (int i = n - 1; i < 200; ++i) { if (sieve[i] != 0) continue; ++primes; for (int j = i; j < 200; j += "
             "i) sieve[j] = i; }"
             "return vec4(primes, sieve[198], sieve[199], sieve.length());",
             {46, 11, 199, 200}},
            {"float y = gl_FragCoord.y, v = x * x + 3 * y; return vec4(dFdx(v), dFdy(v), fwidth(-v), dFdyFine(x * y));",
             {2, 3, 5, 0.5}},
        });
}

CONFORMANCE(Glsl, SamplingFunctions, Feature::ShaderEffects, Feature::Float32RenderTargets) {
    Check(
        device, "uniform sampler2D t; in vec2 uv; vec4 Read(sampler2D s, vec2 at) { return 5 * texture(s, at); }",
        {
            {"return Read(t, uv + 0.5);", {2, 2, 0, 1}},
            {"return Read(t, uv * 2 + 0.5);", {1, 1, 1, 1}},
            {"return Read(t, abs(uv * 4));", {0, 0, 2, 1}},
            {"return 5 * texture(t, uv, 1.0);", {0, 0, 1, 1}},
            {"return 5 * textureLod(t, vec2(0.9, 0.1), x * 2);", {1, 0, 1, 1}},
            {"return 5 * textureGrad(t, uv, vec2(2 * x, 0), vec2(0));", {0, 0, 2, 1}},
            {"return 5 * textureOffset(t, uv, ivec2(3, 1));", {3, 1, 0, 1}},
            {"return 5 * textureProjLod(t, vec3(1.3, 0.7, 4 * x), 0.0);", {2, 1, 0, 1}},
            {"return 5 * texelFetchOffset(t, ivec2(n, 0), 0, ivec2(-1, 1));", {2, 1, 0, 1}},
            {"return 5 * textureGather(t, vec2(x, 0.25), 1);", {1, 1, 0, 0}},
            {"return 5 * textureGatherOffset(t, vec2(x), ivec2(n - 2, 0));", {2, 3, 3, 2}},
            {"return 5 * textureGatherOffsets(t, vec2(x), ivec2[](ivec2(2, 0), ivec2(1, 0), ivec2(0), ivec2(-1, 0)));",
             {3, 2, 1, 0}},
            {"return vec4(textureSize(t, n - 2), textureQueryLevels(t), textureQueryLod(t, uv * 2).y);", {2, 2, 3, 1}},
        });
}

CONFORMANCE(Glsl, SamplingCubes, Feature::ShaderEffects, Feature::Float32RenderTargets, Feature::CubeTextures) {
    // Texel (x, y) of a face's level l is (x, y, l, face) fifths.
    TextureCube cube(device, {.size = 2, .mipmaps = true});
    for (int face = 0; face < 6; ++face) {
        const auto texel = [&](int x, int y, int level) { return Color::FromVector(Vector4(x, y, level, face) / 5.f); };
        cube.SetData(CubeMapFace(face), std::array{texel(0, 0, 0), texel(1, 0, 0), texel(0, 1, 0), texel(1, 1, 0)});
        cube.SetData(CubeMapFace(face), std::array{texel(0, 0, 1)}, 1);
    }
    device.SetTexture(1, cube);
    device.SetSamplerState(1, SamplerState::PointClamp);
    Check(device, "layout(binding = 1) uniform samplerCube t; in vec2 uv;",
          {
              {"return 5 * texture(t, vec3(4, x, -x));", {1, 0, 0, 0}},
              {"return 5 * texture(t, vec3(x, -4, x));", {1, 0, 0, 3}},
              {"return 5 * texture(t, vec3(x, -x, -n));", {0, 1, 0, 5}},
              {"return 5 * texture(t, vec3(uv * 8 - 1.5, 1));", {0, 0, 1, 4}},
              {"return 5 * textureLod(t, vec3(-1, 0, 0), 2 * x);", {0, 0, 1, 1}},
              {"return 5 * textureGrad(t, vec3(0, 1, 0), vec3(4 * x, 0, 0), vec3(0, 0, 2));", {0, 0, 1, 2}},
              {"return 5 * textureGather(t, vec3(0, 0, x), 0);", {0, 1, 1, 0}},
              {"return vec4(textureSize(t, n - 3), textureQueryLevels(t), 0);", {2, 2, 2, 0}},
              {"return round(textureQueryLod(t, vec3(-20, (uv - 0.125) * 320))).xyxy;", {1, 2, 1, 2}},
          });
}

CONFORMANCE(Glsl, SamplingVolumes, Feature::ShaderEffects, Feature::Float32RenderTargets, Feature::Texture3DStorage) {
    // Texel (x, y, z) of level l is (x, y, z, l) fifths.
    Texture3D volume(device, {.width = 2, .height = 2, .depth = 2, .mipmaps = true});
    std::array<Color, 8> texels;
    for (int i = 0; i < 8; ++i) texels[i] = Color::FromVector(Vector4(i & 1, i >> 1 & 1, i >> 2, 0) / 5.f);
    volume.SetData(texels);
    volume.SetData(std::array{Color{0, 0, 0, 51}}, 1);
    device.SetTexture(1, volume);
    device.SetSamplerState(1, SamplerState::PointClamp);
    Check(device, "layout(binding = 1) uniform sampler3D t; in vec2 uv;",
          {
              {"return 5 * texture(t, vec3(0.7, uv.y, 0.8));", {1, 0, 1, 0}},
              {"return 5 * texture(t, vec3(0, 0, uv.x * 4));", {0, 0, 0, 1}},
              {"return 5 * textureLod(t, vec3(x), 2 * x);", {0, 0, 0, 1}},
              {"return 5 * textureProj(t, vec4(0.5, 1.5, 1.5, 2));", {0, 1, 1, 0}},
              {"return 5 * textureOffset(t, vec3(uv, 0.1), ivec3(0, 0, 1));", {0, 0, 1, 0}},
              {"return 5 * texelFetch(t, ivec3(1, n - 2, 0), 0);", {1, 1, 0, 0}},
              {"return vec4(textureSize(t, n - 2), textureQueryLevels(t));", {1, 1, 1, 2}},
          });
}

CONFORMANCE(Glsl, SamplingShadows, Feature::ShaderEffects, Feature::Float32RenderTargets, Feature::ShadowSampling) {
    const RenderTarget2D map(device, {.width = 2, .height = 2, .depth = DepthFormat::Depth24, .sampledDepth = true});
    device.SetRenderTarget(map);
    device.Clear(ClearOptions::All, Color::Black, 0.75f);
    DrawQuad(device, {0, 0, 1, 1}, Color::White, 0.25f);
    device.SetRenderTarget(nullptr);
    device.SetTexture(1, map.DepthTexture());
    device.SetSamplerState(1, SamplerState::PointClamp);
    Check(device, "layout(binding = 1) uniform sampler2DShadow t; in vec2 uv;",
          {
              {"return vec4(texture(t, vec3(uv, x)), texture(t, vec3(uv, 0.2)), textureLod(t, vec3(1 - uv, x), 0.0),"
               "textureGrad(t, vec3(1 - uv, 0.8), vec2(0), vec2(0)));",
               {0, 1, 1, 0}},
              {"return vec4(textureProj(t, vec4(uv, 0.4, 2)), textureOffset(t, vec3(uv, x), ivec2(1, 0)), "
               "textureSize(t, 0));",
               {1, 1, 2, 2}},
              {"return textureGather(t, vec2(x), x);", {1, 1, 1, 0}},
          });
}

CONFORMANCE(Glsl, SamplingInTheVertexStage, Feature::ShaderEffects, Feature::VertexTextures) {
    ShaderEffect effect(device, {R"(#version 450
        layout(binding = 17) uniform sampler2D t;
        in vec4 position; out vec4 tint;
        void main() {
            gl_Position = position;
            tint = vec4(texture(t, vec2(0.9)).x, textureLod(t, vec2(0), 2.0).z, texelFetch(t, ivec2(0, 1), 1).y,
                        textureSize(t, 0).x / 5.0);
        })",
                                 "in vec4 tint; out vec4 result; void main() { result = tint; }"});
    effect.Set("t", Numbered(device));
    device.SetVertexSamplerState(1, SamplerState::PointClamp);
    EXPECT_TRUE(IsAll(Shaded(effect), {153, 102, 51, 204}, 1));
}

CONFORMANCE(Glsl, RandomShadersAgreeWithTheSoftwareRenderer, Feature::ShaderEffects) {
    GraphicsDevice reference({.width = 16, .height = 16, .renderers = {"software"}, .threads = 1});
    const char* asked = std::getenv("TESSERA_RANDOM_SHADERS");
    for (unsigned seed = 0; seed < (asked ? std::stoul(asked) : 12) && !testing::Test::HasFailure(); ++seed) {
        const RandomShader shader(seed);
        std::mt19937 random(seed);
        std::array<glm::uvec4, 4> numbers{};
        for (int index = 0; index < 16; ++index) numbers[index / 4][index % 4] = random() >> index;
        const auto draw = [&](GraphicsDevice& each) {
            auto effect = EffectUnlessRefused(each, shader.Text());
            if (!effect) return false;
            effect->Set("numbers", numbers);
            each.Clear(Color::Blue);
            Cover(each, *effect, Texel(each, Color::White));
            return true;
        };
        if (!draw(device) || !draw(reference)) continue;
        EXPECT_TRUE(IsSame(Picture(), reference.ReadBackBuffer())) << "seed " << seed << "\n" << shader.Text();
    }
}

}  // namespace
}  // namespace tessera::test
