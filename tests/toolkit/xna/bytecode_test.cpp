#include <mojoshader.h>

#include <bit>
#include <cstring>
#include <fstream>
#include <random>

#include "support/conformance.hpp"
#include "support/lit_quad.hpp"
#include "support/test_data.hpp"
#include "tessera/compiled_effect.hpp"

namespace tessera::test {
namespace {

using Words = std::vector<std::uint32_t>;
constexpr Feature kCompiled = Feature::CompiledXnaEffects;

void Append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

/// Every shader has `float4 table[4]` in c4, `int count` in i0 and `bool ready` in b1.
Words Assemble(std::string source) {
    std::ranges::replace(source, ';', '\n');
    const MOJOSHADER_symbol symbols[] = {
        {"table", MOJOSHADER_SYMREGSET_FLOAT4, 4, 4, {MOJOSHADER_SYMCLASS_VECTOR, MOJOSHADER_SYMTYPE_FLOAT, 1, 4, 4}},
        {"count", MOJOSHADER_SYMREGSET_INT4, 0, 1, {MOJOSHADER_SYMCLASS_SCALAR, MOJOSHADER_SYMTYPE_INT, 1, 1, 1}},
        {"ready", MOJOSHADER_SYMREGSET_BOOL, 1, 1, {MOJOSHADER_SYMCLASS_SCALAR, MOJOSHADER_SYMTYPE_BOOL, 1, 1, 1}}};
    const MOJOSHADER_parseData* result =
        MOJOSHADER_assemble("test", source.data(), source.size(), nullptr, 0, symbols, 3, nullptr, 0, nullptr, nullptr,
                            nullptr, nullptr, nullptr);
    for (int i = 0; i < result->error_count; ++i) ADD_FAILURE() << result->errors[i].error << " in\n" << source;
    Words words(result->output_len / 4);
    std::copy_n(result->output, result->output_len, reinterpret_cast<char*>(words.data()));
    MOJOSHADER_freeParseData(result);
    // The assembler leaves the usage out of a pixel shader's declarations. These are the two that the tests have.
    for (std::size_t i = 0; source.starts_with("ps_3_0") && i + 2 < words.size(); ++i) {
        if (words[i] == 0x0200001F && words[i + 2] == 0x900F0000) words[i + 1] |= MOJOSHADER_USAGE_TEXCOORD;
        if (words[i] == 0x0200001F && words[i + 2] == 0x900F0004) words[i + 1] |= MOJOSHADER_USAGE_COLOR | 1 << 16;
    }
    // Nor does it know predicates, so `sub r0, p0, c4` stands for `(p0) mov r0, c4`, which has the same operands.
    for (std::size_t i = 0; i + 2 < words.size(); ++i)
        if (words[i] == 0x03000003 && (words[i + 2] & 0xF000FFFF) == 0xB0001000) words[i] = 0x13000001;
    // It indexes only as model 2 does, so in model 1 `c99` stands for `c4[a0.x]`.
    std::ranges::replace(words, 0xA0E40063U, 0xA0E42004U);
    // Its p0 takes no swizzle, so `texkill r9` stands for `breakp p0.x`.
    if (const auto found = std::ranges::search(words, Words{0x01000041, 0x800F0009}))
        std::ranges::copy(Words{0x01000060, 0xB0001000}, found.begin());
    // Likewise `sub o0, r9, c4[aL]` stands for `mov o0[aL], c4[aL]`.
    for (std::size_t i = 0; i + 4 < words.size(); ++i) {
        if (words[i] != 0x04000003 || words[i + 2] != 0x80E40009) continue;
        words[i] = 0x04000001;
        words[i + 1] |= 1 << 13;
        words[i + 2] = words[i + 4];
    }
    return words;
}

struct Assignment {
    std::uint32_t operation, value, index = 0;
};

/// An effect of one pass, with the three parameters above. `ready` has the annotation `string label = "Ready?"`.
Words Build(const std::string& vertex, const std::string& pixel, const std::vector<Assignment>& assignments = {},
            const Words& pixelComment = {}) {
    Words data{0}, body{3, 1, 0, 0}, states, resources;
    const auto add = [&](const Words& words) {
        Append(data, words);
        return std::uint32_t(4 * (data.size() - words.size()));
    };
    const auto text = [&](const char(&letters)[6]) {
        Words words{6, 0, 0};
        std::memcpy(&words[1], letters, 6);
        return add(words);
    };
    Append(body, {add({3, 1, text("table"), 0, 4, 4, 1}), add(Words(16)), 0, 0});
    Append(body, {add({2, 0, text("count"), 0, 0, 1, 1}), add({3}), 0, 0});
    Append(body, {add({1, 0, text("ready"), 0, 0, 1, 1}), add({1}), 0, 1, add({4, 4, text("label"), 0, 0}), add({9})});
    for (const auto& [operation, value, index] : assignments)
        Append(states, {operation, index, add({2, 0, 0, 0, 0, 1, 1}), add({value})});
    std::uint32_t shaders = 0;
    for (const std::string* source : {&vertex, &pixel}) {
        if (source->empty()) continue;
        Words code = Assemble(*source);
        if (source == &pixel) code.insert(code.begin() + 1, pixelComment.begin(), pixelComment.end());
        Append(resources, {0, 0, ~0U, std::uint32_t(states.size() / 4), 0, std::uint32_t(4 * code.size())});
        Append(resources, code);
        Append(states, {source == &vertex ? 146U : 147U, 0, add({source == &vertex ? 16U : 15U, 4, 0, 0, 0}),
                        add({++shaders})});
    }
    Append(body, {0, 0, 1, 0, 0, std::uint32_t(states.size() / 4)});
    Words file{0xFEFF0901, std::uint32_t(4 * data.size())};
    for (const Words& part : {data, body, states, {1, shaders, 9, 7, 0x64616552, 0x3F79}, resources})
        Append(file, part);
    return file;
}

const std::string kPlainVertex =
    "vs_3_0; dcl_position v0; dcl_texcoord v1; dcl_position o0; dcl_texcoord o1; mov o0, v0; mov o1, v1";
constexpr std::array<Vector4, 4> kTable{
    {{0.2f, 0.4f, 0.6f, 0.8f}, {0.5f, -0.25f, 2, 4}, {0.1f, 0.1f, 0.3f, 0}, {0, 0, 0, 0}}};

CompiledEffect Make(GraphicsDevice& device, const Words& file) {
    CompiledEffect effect(device, std::as_bytes(std::span(file)));
    effect.Set("table", kTable);
    return effect;
}

/// What the instructions leave in r0, which starts as zeros.
Image RunPixel(GraphicsDevice& device, const std::string& declarations, const std::string& instructions) {
    CompiledEffect effect = Make(device, Build(kPlainVertex, "ps_3_0; dcl_texcoord v0;" + declarations +
                                                                 "; mov r0, c7;" + instructions + "; mov oC0, r0"));
    return Shaded(effect);
}

CONFORMANCE(Bytecode, Arithmetic, kCompiled) {
    const std::pair<const char*, Vector4> cases[] = {
        {"sub r0, c4.wzyx, c6", {0.7f, 0.5f, 0.1f, 0.2f}},
        {"mov r0.yw, -c5; abs r0.w, r0.y", {0, 0.25f, 0, 0.25f}},
        {"mov_sat r1, c5; mul r0, r1, c4", {0.1f, 0, 0.6f, 0.8f}},
        {"rcp r0.x, c5.w; rsq r0.y, c5.w; exp r0.z, -c5.z; log r1, c5.y; mul r0.w, -r1.x, c4.x",
         {0.25f, 0.5f, 0.25f, 0.4f}},
        {"rcp r1, c7.x; mad r0, r1, c7, c4", kTable[0]},
        {"mov r1, c4; min r0.xy, r1, c5; max r0.zw, r1, c6", {0.2f, 0, 0.6f, 0.8f}},
        {"mov r1, c4; dp3 r0.x, r1, c6; dp4 r0.y, r1, r1.x; dp2add r0.z, r1, c6, r1.y", {0.24f, 0.4f, 0.46f, 0}},
        {"mov r1, c4; lrp r0, r1, r1.w, c6", {0.24f, 0.38f, 0.6f, 0.64f}},
        {"frc r0, c5", {0.5f, 0.75f, 0, 0}},
        {"mov r1, c4; cmp r0, c5, r1, r1.wzyx", {0.2f, 0.6f, 0.6f, 0.8f}},
        {"mov r1, c5; pow r0.x, r1.y, c4.y; mov r2, c7; pow r0.y, r2.x, c7.x", {0.574f, 1, 0, 0}},
        {"mov r1, c4; crs r0.xyz, r1, c6", {0.06f, 0, 0, 0}},
        {"mov r1, c6; nrm r0.xyz, r1", {0.3015f, 0.3015f, 0.9045f, 0}},
        {"sincos r0.xy, c5.x", {0.8776f, 0.4794f, 0, 0}},
        {"mov r1, c6; m3x2 r0.xy, r1, c4", {0.24f, 0.625f, 0, 0}},
        {"mov r1, c4.x; m4x3 r0.xyz, r1, c4", {0.4f, 1, 0.1f, 0}},
        {"dsx r0.x, v0.x; dsy r0.y, v0.y; dsx r0.z, v0.y", {0.0625f, 0.0625f, 0, 0}},
    };
    for (const auto& [instructions, expected] : cases)
        EXPECT_TRUE(IsAll(RunPixel(device, "", instructions), Color::FromVector(expected), 1)) << instructions;
}

CONFORMANCE(Bytecode, BranchesAndLoops, kCompiled) {
    const std::pair<const char*, Vector4> cases[] = {
        {"rep i0; add r0, r0, c6; endrep", {0.3f, 0.3f, 0.9f, 0}},
        {"rep i2; rep i0; add r0.x, r0.x, c6.x; endrep; endrep", {0.6f, 0, 0, 0}},
        {"rep i0; add r0, r0, c6; break_gt r0.z, c4.y; endrep", {0.2f, 0.2f, 0.6f, 0}},
        {"if b1; mov r0.x, c4; else; mov r0.y, c4; endif; if b2; mov r0.z, c4; else; mov r0.w, c4; endif",
         {0.2f, 0, 0, 0.8f}},
        {"mov r1, c4; if_lt r1.x, c5.x; mov r0.x, r1; endif; if_ge r1.x, c5.x; mov r0.y, r1; endif", {0.2f, 0, 0, 0}},
    };
    for (const auto& [instructions, expected] : cases)
        EXPECT_TRUE(IsAll(RunPixel(device, "defi i2, 2, 0, 0, 0; defb b2, false", instructions),
                          Color::FromVector(expected), 1))
            << instructions;
}

CONFORMANCE(Bytecode, PixelPositionsAreWholeAndKillsDiscard, kCompiled) {
    const Image picture = RunPixel(device, "dcl vPos.xy; dcl vFace; def c0, 3, 5, 0, 1",
                                   "mov r1, c0; sub r1.xy, vPos, r1; texkill r1; cmp r0, vFace, c0.w, c0.z");
    EXPECT_TRUE(Covers(picture, {3, 5, 13, 11}, Color::White));
}

CONFORMANCE(Bytecode, EveryWayOfSampling, kCompiled) {
    Texture2D texture(device, {2, 2, true});
    texture.SetData(std::array{Color::Red, Color::Lime, Color::Blue, Color::White});
    texture.SetData(std::array{Color::Yellow}, 1);
    device.SetTexture(3, texture);
    device.SetSamplerState(3, SamplerState::PointWrap);
    const std::pair<const char*, Color> cases[] = {
        {"texld r0, r1, s3", Color::Lime},
        {"texld r0, r1, s3.yxzw", Color::Red},
        {"texldp r0, r1, s3", Color::Red},
        {"texldl r0, r1, s3", Color::Yellow},
        {"texldd r0, r1, s3, r1.w, r1.w", Color::Yellow},
        {"mov r1.xy, v0; mov r1.w, c0.z; texldb r0, r1, s3", Color::Yellow},
    };
    for (const auto& [instructions, expected] : cases)
        EXPECT_TRUE(
            IsAll(RunPixel(device, "dcl_2d s3; def c0, 0.75, 0.25, 9, 2", std::string("mov r1, c0;") + instructions),
                  expected))
            << instructions;
}

CONFORMANCE(Bytecode, IndicesReachParametersAndDefinedConstantsAndZerosBeyond, kCompiled) {
    const auto color = [&](const std::string& instructions) {
        CompiledEffect effect = Make(
            device, Build("vs_2_0; dcl_position v0; def c8, 0, 0, 1, 0; def c0, 1.6, 4, 99, -9; defi i1, 2, 0, 2, 0;"
                          "mov oPos, v0; mov r0, c7;" +
                              instructions + "; mov oT2, r0",
                          "ps_2_0; dcl t2; mov oC0, t2"));
        return Shaded(effect).At(5, 5);
    };
    EXPECT_TRUE(IsNear(color("mova a0, c0; mov r0, c4[a0.x]"), Color::FromVector(kTable[2])));
    EXPECT_EQ(color("mova a0, c0; mov r0, c4[a0.y]"), (Color{0, 0, 255, 0}));
    EXPECT_EQ(color("mova a0, c0; mov r0, c4[a0.z]; add r0, r0, c4[a0.w]"), Color::Transparent);
    EXPECT_TRUE(IsNear(color("loop aL, i1; add r0, r0, c4[aL]; endloop"), Color::FromVector(kTable[0] + kTable[2])));
    EXPECT_TRUE(IsNear(color("mov r1, c4; slt r0.xy, r1, c5; sge r0.z, r1, c6; lit r2, r1; mov r0.w, r2.z"),
                       {255, 0, 255, 123}));
}

CONFORMANCE(Bytecode, ALoopIndexesInputs, kCompiled) {
    CompiledEffect effect =
        Make(device, Build("vs_3_0; dcl_position v0; dcl_color v1; dcl_position o0; dcl_texcoord o1;"
                           "defi i1, 2, 0, 1, 0; loop aL, i1; mov o1, v0[aL]; endloop; mov o0, v0",
                           "ps_3_0; dcl_texcoord v0; mov oC0, v0"));
    EXPECT_TRUE(IsAll(Shaded(effect, RichQuad({.color = Color::Orange})), Color::Orange));
}

CONFORMANCE(Bytecode, OnlyModelTwoClampsColorsBetweenTheStages, kCompiled) {
    CompiledEffect two = Make(device, Build("vs_2_0; dcl_position v0; mov oPos, v0; mov oD1, c5.w",
                                            "ps_2_0; dcl v1; mul r0, v1, c4; mov oC0, r0"));
    CompiledEffect three =
        Make(device, Build("vs_3_0; dcl_position v0; dcl_position o3; dcl_color1 o0; mov o3, v0; mov o0, c5.w",
                           "ps_3_0; dcl_color1 v4; mul oC0, v4, c4"));
    EXPECT_TRUE(IsAll(Shaded(two), Color::FromVector(kTable[0]), 1));
    EXPECT_TRUE(IsAll(Shaded(three), {204, 255, 255, 255}, 1));
}

CONFORMANCE(Bytecode, APixelShaderWritesDepthAndSeveralTargets, kCompiled, Feature::MultipleRenderTargets) {
    const RenderTarget2D first(device, {4, 1, DepthFormat::Depth24}), second(device, {4, 1});
    CompiledEffect effect = Make(
        device, Build(kPlainVertex, "ps_3_0; dcl_texcoord v0; mov oC0, c5.zyyz; mov oC1, c5.yzyz; mov oDepth, v0.x"));
    device.SetRenderTargets({first, second});
    device.Clear(ClearOptions::All, Color::Black, 0.5f);
    effect.Apply();
    device.DrawUserPrimitives(PrimitiveType::TriangleStrip, RichQuad());
    EXPECT_TRUE(LooksLike(first.ToImage(), {"RR.."}));
    EXPECT_TRUE(LooksLike(second.ToImage(), {"GG.."}));
}

CONFORMANCE(Bytecode, PredicatesMaskWritesBranchesAndBreaks, kCompiled) {
    const std::pair<const char*, Vector4> cases[] = {
        {"sub r0, p0, c4", {0.2f, 0, 0.6f, 0.8f}},
        {"sub r0, !p0, c4", {0, 0.4f, 0, 0}},
        {"sub r0.xy, p0, c4", {0.2f, 0, 0, 0}},
        {"if p0; mov r0.x, c4; else; mov r0.y, c4; endif", {0.2f, 0, 0, 0}},
        {"mov r9, c7; rep i0; add r0, r0, c6; texkill r9; endrep", {0.1f, 0.1f, 0.3f, 0}},
    };
    for (const auto& [instructions, expected] : cases)
        EXPECT_TRUE(IsAll(RunPixel(device, "", std::string("mov r1, c4; setp_lt p0, r1, c5;") + instructions),
                          Color::FromVector(expected), 1))
            << instructions;
}

CONFORMANCE(Bytecode, ALoopIndexesOutputs, kCompiled) {
    CompiledEffect effect =
        Make(device, Build("vs_3_0; dcl_position v0; dcl_position o0; dcl_color1 o1; dcl_texcoord o2;"
                           "defi i1, 2, 1, 1, 0; loop aL, i1; mov r9, c4; sub o0, r9, c4[aL]; endloop; mov o0, v0",
                           "ps_3_0; dcl_texcoord v0; dcl_color1 v4; mov r0, v0; mov r0.w, v4.x; mov oC0, r0"));
    EXPECT_TRUE(IsAll(Shaded(effect), Color::FromVector({0.1f, 0.1f, 0.3f, 0.5f}), 1));
}

CONFORMANCE(Bytecode, VolumeAndVertexSamplers, kCompiled, Feature::Texture3DStorage, Feature::VertexTextures) {
    Texture3D volume(device, {1, 1, 2});
    volume.SetData(std::array{Color::Red, Color::Blue});
    device.SetTexture(2, volume);
    device.SetSamplerState(2, SamplerState::PointClamp);
    device.SetVertexTexture(1, Texel(device, {0, 0, 200, 255}));
    CompiledEffect effect =
        Make(device, Build("vs_3_0; dcl_position v0; dcl_2d s1; dcl_position o0; dcl_texcoord o1;"
                           "mov o0, v0; mov r1, c7; texldl r0, r1, s1; mov o1, r0",
                           "ps_3_0; dcl_texcoord v0; dcl_volume s2; texld r0, v0, s2; mov oC0, r0"));
    EXPECT_TRUE(IsAll(Shaded(effect), Color::Blue));
}

CONFORMANCE(Bytecode, VertexModelOne, kCompiled) {
    const auto color = [&](const std::string& instructions) {
        CompiledEffect effect =
            Make(device, Build("vs_1_1; dcl_position v0; def c0, 2.6, -1.25, 0, 1; mov oPos, v0;" + instructions,
                               "ps_1_1; mov r0, v0"));
        return Shaded(effect).At(5, 5);
    };
    EXPECT_TRUE(IsNear(color("mov a0.x, c0.x; mov oD0, c99"), Color::FromVector(kTable[2])));
    EXPECT_TRUE(IsNear(color("expp r0, c0.y; mov oD0, r0"), Color::FromVector({0.25f, 0.75f, 0.42f, 1})));
    EXPECT_TRUE(IsNear(color("mov r1, c4.x; m4x4 r0, r1, c4; mov oD0, r0"), Color::FromVector({0.4f, 1, 0.1f, 0})));
}

CONFORMANCE(Bytecode, PixelModelOne, kCompiled) {
    Texture2D texture(device, {2, 2});
    texture.SetData(std::array{Color::Red, Color::Lime, Color::Blue, Color::White});
    for (int slot = 0; slot < 3; ++slot) {
        device.SetTexture(slot, texture);
        device.SetSamplerState(slot, SamplerState::PointClamp);
    }
    // The texture coordinates are c4, c4.wxzy and c5.
    const std::pair<const char*, Vector4> cases[] = {
        {"ps_1_1; mov r0, c5", {0.5f, 0, 1, 1}},
        {"ps_1_1; mov r1, c4; mul_d2 r0, c5, r1", {0.05f, 0, 0.3f, 0.4f}},
        {"ps_1_1; mov r1, c4; add_x2_sat r0, r1_bias, c6", {0, 0, 0.8f, 0.6f}},
        {"ps_1_1; mov r1, c4; mul r0, r1_bx2, 1-r1", {0, 0, 0.08f, 0.12f}},
        {"ps_1_1; mov r0, c4; mov r0.rgb, r0.a; +mov r0.a, r0.b", {0.8f, 0.8f, 0.8f, 0.6f}},
        {"ps_1_1; mov r0, c4; cnd r0, r0.a, c6, r0", {0.1f, 0.1f, 0.3f, 0}},
        {"ps_1_1; tex t0; tex t1; add r0, t0, t1", {1, 1, 0, 1}},
        {"ps_1_1; texcrd t2; mov_d2 r0, t2", {0.25f, 0, 0.5f, 0.5f}},
        {"ps_1_1; tex t0; texreg2ar t1, t0; mov r0, t1", {1, 1, 1, 1}},
        {"ps_1_1; tex t0; texm3x2pad t1, t0; texm3x2tex t2, t0_bx2; mov r0, t2", {0, 1, 0, 1}},
        {"ps_1_1; texkill t2; mov r0, c4", {0, 0, 0, 1}},
        {"ps_1_2; tex t0; texdp3 t1, t0; mov r0, t1", Vector4(0.8f)},
        {"ps_1_4; texcrd r1.rgb, t1; texld r2, t0; mov r1.a, c4; mad r0, r2, c6, r1", {0.9f, 0.2f, 0.6f, 0.8f}},
        {"ps_1_4; texcrd r1.rgb, t0; add r1.rgb, r1, r1; phase; texld r0, r1", {0, 0, 1, 1}},
    };
    for (const auto& [pixel, expected] : cases) {
        CompiledEffect effect = Make(
            device, Build("vs_1_1; dcl_position v0; mov oPos, v0; mov oT0, c4; mov oT1, c4.wxzy; mov oT2, c5", pixel));
        EXPECT_TRUE(IsAll(Shaded(effect), Color::FromVector(expected), 1)) << pixel;
    }
}

Words Comment(const char (&name)[5], const Words& content) {
    Words words{0xFFFE | std::uint32_t(content.size() + 1) << 16, 0};
    std::memcpy(&words[1], name, 4);
    Append(words, content);
    return words;
}

CONFORMANCE(Bytecode, EveryOperationOfAPreshader, kCompiled) {
    const struct {
        std::uint32_t opcode;
        std::vector<double> operands;
        float expected;
    } cases[] = {
        {0x100, {0.3}, 0.3f},          {0x101, {-0.3}, 0.3f},         {0x103, {4}, 0.25f},      {0x104, {-1.25}, 0.75f},
        {0x105, {-1.5}, 0.3536f},      {0x106, {-1.5}, 0.585f},       {0x107, {-4}, 0.5f},      {0x108, {7}, 0.657f},
        {0x109, {7}, 0.7539f},         {0x10A, {0.6}, 0.6435f},       {0x10B, {0.6}, 0.9273f},  {0x10C, {0.6}, 0.5404f},
        {0x200, {0.6, 0.2}, 0.2f},     {0x201, {0.6, 0.2}, 0.6f},     {0x202, {0.2, 0.6}, 1},   {0x203, {0.2, 0.2}, 1},
        {0x204, {0.6, 0.2}, 0.8f},     {0x205, {0.6, 0.5}, 0.3f},     {0x206, {1, 3}, 0.3218f}, {0x208, {1, 5}, 0.2f},
        {0x300, {-1, 0.2, 0.4}, 0.4f}, {0x301, {-1, 0.2, 0.4}, 0.2f}, {0x500, {0.5, 0.6}, 0.3f}};
    constexpr std::uint32_t kLiteral = 1, kConstant = 4;
    for (const auto& [opcode, operands, expected] : cases) {
        const auto count = std::uint32_t(operands.size());
        Words literals{count}, code{1, opcode << 20 | 1, count}, preshader{0x46580201};
        for (std::uint32_t index = 0; index < count; ++index) {
            const auto bits = std::bit_cast<std::uint64_t>(operands[index]);
            Append(literals, {std::uint32_t(bits), std::uint32_t(bits >> 32)});
            Append(code, {0, kLiteral, index});
        }
        Append(code, {0, kConstant, 0});
        for (const Words& part : {Comment("CLIT", literals), Comment("FXLC", code), {0xFFFF}}) Append(preshader, part);
        CompiledEffect effect =
            Make(device, Build(kPlainVertex, "ps_3_0; mov oC0, c0.x", {}, Comment("PRES", preshader)));
        EXPECT_TRUE(IsAll(Shaded(effect), Color::FromVector(Vector4(expected)), 1)) << std::hex << opcode;
    }
}

CONFORMANCE(Bytecode, AnAnnotationHoldsAString, kCompiled) {
    const CompiledEffect effect = Make(device, Build("", ""));
    const std::vector<EffectAnnotation>& annotations = effect.FindParameter("ready")->annotations;
    ASSERT_EQ(annotations.size(), 1u);
    EXPECT_EQ(annotations[0].name, "label");
    EXPECT_EQ(annotations[0].type, EffectValueType::String);
    EXPECT_EQ(annotations[0].text, "Ready?");
}

CONFORMANCE(Bytecode, APassSetsOnlyTheStatesThatItNames, kCompiled) {
    device.SetBlendState(BlendState::Additive);
    // DestBlendAlpha, SeparateAlphaBlendEnable, BlendFactor, ColorWriteEnable, StencilEnable, StencilPass, StencilRef,
    // CCW_StencilFunc, ZFunc, CullMode, and AddressV of slot 2.
    Make(device, Build("", "",
                       {{101, 1},
                        {99, 1},
                        {96, 0x80102030},
                        {73, 5},
                        {22, 1},
                        {25, 4},
                        {27, 9},
                        {92, 3},
                        {9, 5},
                        {8, 2},
                        {166, 3, 2}}))
        .Apply();
    BlendState blend = BlendState::Additive;
    blend.alphaDestination = Blend::Zero;
    blend.blendFactor = {0x10, 0x20, 0x30, 0x80};
    blend.writeChannels[0] = ColorWriteChannels::Red | ColorWriteChannels::Blue;
    EXPECT_EQ(device.GetBlendState(), blend);
    EXPECT_EQ(device.GetDepthStencilState(),
              (DepthStencilState{.depthFunction = CompareFunction::Greater,
                                 .stencilEnable = true,
                                 .stencil = {.pass = StencilOperation::IncrementSaturation},
                                 .counterClockwiseStencil = {CompareFunction::Equal},
                                 .referenceStencil = 9}));
    EXPECT_EQ(device.GetRasterizerState(), RasterizerState::CullClockwise);
    EXPECT_EQ(device.GetSamplerState(2), SamplerState{.addressV = TextureAddressMode::Clamp});
}

TEST(CompiledPass, ThatTheDeviceRefusesChangesNothing) {
    GraphicsDevice device({.width = 1, .height = 1, .renderers = {"software"}, .profile = GraphicsProfile::Reach});
    // DestBlendAlpha, SeparateAlphaBlendEnable, and AddressV of slot 2.
    CompiledEffect effect = Make(device, Build("", "", {{101, 2}, {99, 1}, {166, 3, 2}}));
    EXPECT_THAT([&] { effect.Apply(); }, Throws<NotSupportedError>("separate alpha"));
    EXPECT_EQ(device.GetSamplerState(2), SamplerState::LinearWrap);
    EXPECT_THAT([&] { device.DrawUserPrimitives(PrimitiveType::TriangleList, Quad({0, 0, 1, 1}, Color::Red)); },
                Throws<InvalidOperationError>("needs an effect"));
}

CONFORMANCE(Bytecode, WhatXnaLacksIsRefusedByName, kCompiled) {
    // AlphaTestEnable, then FillMode as points.
    EXPECT_THAT([&] { Make(device, Build("", "", {{4, 1}})); }, Throws<LoadError>("state 4"));
    EXPECT_THAT([&] { Make(device, Build("", "", {{1, 1}})); }, Throws<LoadError>("state 1"));
    EXPECT_THAT([&] { Make(device, Build("", "ps_1_1; tex t0; texbem t1, t0; mov r0, t1")); },
                Throws<LoadError>("texbem"));
    EXPECT_THAT([&] { Make(device, Build("ps_2_0; mov oC0, c4", "")); }, Throws<LoadError>("wrong stage"));
}

/// Some of the mutants that load are also drawn with, which takes far longer.
void Mutate(GraphicsDevice& device, std::span<const std::byte> original, int mutants) {
    std::mt19937 random(11);
    const char* scale = std::getenv("TESSERA_TEST_LONG");
    int refused = 0;
    for (int i = 0; i < mutants * (scale ? 30 : 1); ++i) {
        std::vector<std::byte> file(original.begin(), original.end());
        if (i % 8 == 0) file.resize(random() % file.size());
        for (int edits = 1 + i % 3; edits > 0 && !file.empty(); --edits)
            file[random() % file.size()] ^= std::byte(i % 2 ? random() : 1 << random() % 8);
        std::optional<CompiledEffect> effect;
        try {
            effect.emplace(device, file);
        } catch (const LoadError&) {
            ++refused;
        }
        if (!effect || i % 7 != 1 || effect->PassCount() == 0) continue;
        try {
            Shaded(*effect);
        } catch (const ArgumentError&) {
            // It may now choose a shader that it lacks, or read an element that the quad lacks.
            ++refused;
        } catch (const InvalidOperationError&) {
            ++refused;
        }
    }
    EXPECT_GT(refused, mutants / 8);
}

CONFORMANCE(Damage, ToAnAssembledEffectIsALoadErrorOrHarmless, kCompiled) {
    const Words file = Build(kPlainVertex,
                             "ps_3_0; dcl_texcoord v0; dcl_2d s0; texld r0, v0, s0; rep i0; if_lt r0.x, c5.x;"
                             "mad r0, r0, c4, r0; else; break; endif; endrep; mov oC0, r0",
                             {{9, 5}, {166, 3, 2}});
    Mutate(device, std::as_bytes(std::span(file)), 1000);
    const Words old = Build("vs_1_1; dcl_position v0; mov a0.x, c4; mov oPos, v0; mov oT0, c99",
                            "ps_1_1; tex t0; texm3x2pad t1, t0; texm3x2tex t2, t0; mul r0.rgb, t2, v0; +mov r0.a, c4");
    Mutate(device, std::as_bytes(std::span(old)), 500);
}

CONFORMANCE(Damage, ToAPublicEffectIsALoadErrorOrHarmless, kCompiled) {
    TESSERA_NEEDS_TEST_DATA();
    for (const char* name : {"CnaConformanceEffect.fxb", "DualTextureEffect.fxb"}) {
        std::ifstream stream(TestDataFolder() / "xna-content/fxb" / name, std::ios::binary);
        const std::vector<char> file(std::istreambuf_iterator<char>(stream), {});
        Mutate(device, std::as_bytes(std::span(file)), 600);
    }
}

CONFORMANCE(Damage, AFileThatDescribesFarMoreThanItHoldsIsRefused, kCompiled) {
    // One parameter: 65,536 structures, each of 65,536 empty ones.
    const Words file{0xFEFF0901, 52, 0, 0, 5, 0, 0, 1 << 16, 1, 0, 5, 0, 0, 1 << 16, 0, 1, 1, 0, 0, 4, 0, 0, 0};
    EXPECT_THAT([&] { Make(device, file); }, Throws<LoadError>("far more"));
}

}  // namespace
}  // namespace tessera::test
