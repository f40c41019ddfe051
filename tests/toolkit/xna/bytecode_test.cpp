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
    return words;
}

struct Assignment {
    std::uint32_t operation, value, index = 0;
};

/// An effect of one pass, with the three parameters above.
Words Build(const std::string& vertex, const std::string& pixel, const std::vector<Assignment>& assignments = {}) {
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
    Append(body, {add({1, 0, text("ready"), 0, 0, 1, 1}), add({1}), 0, 0});
    for (const auto& [operation, value, index] : assignments)
        Append(states, {operation, index, add({2, 0, 0, 0, 0, 1, 1}), add({value})});
    std::uint32_t shaders = 0;
    for (const std::string* source : {&vertex, &pixel}) {
        if (source->empty()) continue;
        const Words code = Assemble(*source);
        Append(resources, {0, 0, ~0U, std::uint32_t(states.size() / 4), 0, std::uint32_t(4 * code.size())});
        Append(resources, code);
        Append(states, {source == &vertex ? 146U : 147U, 0, add({source == &vertex ? 16U : 15U, 4, 0, 0, 0}),
                        add({++shaders})});
    }
    Append(body, {0, 0, 1, 0, 0, std::uint32_t(states.size() / 4)});
    Words file{0xFEFF0901, std::uint32_t(4 * data.size())};
    for (const Words& part : {data, body, states, {0, shaders}, resources}) Append(file, part);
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

CONFORMANCE(Bytecode, WhatXnaLacksIsRefusedByName, kCompiled) {
    // AlphaTestEnable, then FillMode as points.
    EXPECT_THAT([&] { Make(device, Build("", "", {{4, 1}})); }, Throws<LoadError>("state 4"));
    EXPECT_THAT([&] { Make(device, Build("", "", {{1, 1}})); }, Throws<LoadError>("state 1"));
    EXPECT_THAT([&] { Make(device, Build("", "ps_1_1; mov r0, c4")); }, Throws<LoadError>("model 1.1"));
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
