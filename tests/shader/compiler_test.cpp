#include "shader/compiler.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <spirv-tools/optimizer.hpp>

#include "base/files.hpp"
#include "shader/embedded.hpp"
#include "shader/loop_bounds.hpp"
#include "support/random_shader.hpp"
#include "support/scratch_folder.hpp"

namespace tessera::shader {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr const char* kPlainVertex = "void main() { gl_Position = vec4(0); }";

Program Build(const std::string& vertex, const std::string& fragment) {
    Program program = Link(CompileGlsl({{"#version 450\n" + vertex}, {"#version 450\n" + fragment}}).Stages());
    ValidateSpirv(program.vertex);
    ValidateSpirv(program.fragment);
    return program;
}

TEST(Compiler, NumbersWhatHasNoLocationOrBinding) {
    const Reflection reflection = Build(R"(
        in vec3 aPosition; layout(location = 0) in vec2 in_texCoord1; in mat2 uv4; in float other;
        out vec2 second; out vec3 first; uniform sampler2D both;
        void main() { gl_Position = texture(both, uv4 * in_texCoord1); first = aPosition * other; })",
                                        R"(
        in vec3 first; in vec2 second; out vec4 a, b;
        uniform samplerCube late; layout(binding = 1) uniform sampler3D fixedSlot; uniform sampler2D both;
        void main() { b = texture(both, second) + texture(late, first); })")
                                      .reflection;
    using enum VertexElementUsage;
    EXPECT_THAT(
        reflection.inputs,
        ElementsAre(FieldsAre("in_texCoord1", 0, Semantic{TextureCoordinate, 1}),
                    FieldsAre("aPosition", 1, Semantic{Position}), FieldsAre("uv4", 2, Semantic{TextureCoordinate, 4}),
                    FieldsAre("uv4", 3, Semantic{TextureCoordinate, 5}), FieldsAre("other", 4, std::nullopt)));
    EXPECT_THAT(reflection.samplers,
                ElementsAre(FieldsAre("both", 0, SamplerShape::Flat), FieldsAre("fixedSlot", 1, SamplerShape::Volume),
                            FieldsAre("late", 2, SamplerShape::Cube)));
    EXPECT_EQ(reflection.colorOutputs, 2u);
}

TEST(Compiler, MergesTheUniformsOfBothStages) {
    const Reflection reflection = Build(
                                      "uniform float a; uniform vec4 both; layout(binding = 0) uniform V { vec4 v; }; "
                                      "void main() { gl_Position = both * a + v; }",
                                      "struct S { vec3 c; mat2 m; }; uniform vec4 both; uniform int b[2]; "
                                      "layout(binding = 1) uniform F { S s[2]; } f;"
                                      "out vec4 r; void main() { r = both * b[1] * f.s[1].c.x; }")
                                      .reflection;
    std::map<std::string, std::uint32_t> offsets;
    for (const Uniform& uniform : reflection.uniforms)
        EXPECT_TRUE(offsets.emplace(uniform.name, uniform.offset).second);
    EXPECT_EQ(offsets.size(), 8u);
    EXPECT_EQ(offsets.at("s[1].m") - offsets.at("s[0].c"), 64u);
    EXPECT_EQ(reflection.blocks.size(), 3u);
    EXPECT_EQ(reflection.uniformBytes, 64u + 16 + 96);
}

TEST(Compiler, TakesFilesAsUsersSaveThemAndNamesTheLineOfAnError) {
    const test::ScratchFolder folder;
    const std::filesystem::path library = folder / "l\xc3\xa9 b", main = folder / "main.frag";
    std::filesystem::create_directory(library);
    const GlslStages source{
        .fragment =
            {"\xef\xbb\xbf#version 450\r\n#include \"one.glsl\"\r\nout vec4 r;\r\nvoid main() { r = vec4(ONE); }",
             main},
        .includeFolders = {library},
        .defines = {"BASE=1.0"}};
    const auto compile = [&] { CompileGlsl(source); };
    EXPECT_THAT(compile, ThrowsMessage<LoadError>(testing::AllOf(HasSubstr("main.frag:2: "), HasSubstr("one.glsl"))));

    WriteFile(library / "one.glsl", "\xef\xbb\xbf#include \"two.glsl\"");
    WriteFile(library / "two.glsl", "#define ONE \\\r\n BASE\r\n");
    std::vector<std::filesystem::path> included;
    EXPECT_FALSE(CompileGlsl(source, &included).fragment.empty());
    EXPECT_THAT(included, ElementsAre(library / "one.glsl", library / "two.glsl"));

    WriteFile(library / "two.glsl", "\r\n\r\nfloat x = missing;");
    EXPECT_THAT(compile,
                ThrowsMessage<LoadError>(HasSubstr("\xc3\xa9 b/two.glsl:3: 'missing' : undeclared identifier")));
    WriteFile(library / "two.glsl", "#include \"one.glsl\"");
    EXPECT_THAT(compile, ThrowsMessage<LoadError>(HasSubstr("nested too deeply")));
}

TEST(Compiler, RefusesWhatWouldOtherwiseBeDropped) {
    const auto fragment = [](const char* source) { return [=] { Build(kPlainVertex, source); }; };
    EXPECT_THAT(fragment("in vec2 lost; out vec4 r; void main() { r = lost.xyxy; }"),
                ThrowsMessage<LoadError>(HasSubstr("lost")));
    EXPECT_THAT(fragment("layout(binding = 20) uniform sampler2D far; void main() {}"),
                ThrowsMessage<LoadError>(HasSubstr("far")));
    for (const char* source :
         {"uniform sampler2DArray odd; void main() {}", "uniform sampler2D odd[21]; void main() {}",
          "uniform A { float x; } odd[2]; void main() {}", "buffer odd { float x; }; void main() {}",
          "out ivec4 odd; void main() {}"})
        EXPECT_THAT(fragment(source), ThrowsMessage<NotSupportedError>(HasSubstr("odd")));
}

TEST(Compiler, RefusesWhatIsPastALimit) {
    const auto repeated = [](std::string_view text, int times) {
        std::string all;
        while (times-- > 0) all += text;
        return all;
    };
    const auto main = [](const std::string& body) {
        return [=] { Build(kPlainVertex, "in vec4 v; out vec4 r; void main() { " + body + " }"); };
    };
    EXPECT_THAT(main(repeated("{", 300) + repeated("}", 300)), ThrowsMessage<LoadError>(HasSubstr(":2: brackets")));
    EXPECT_THAT(main("r = v" + repeated(" + v", 100'000) + ";"), ThrowsMessage<LoadError>(HasSubstr("operators")));
    EXPECT_THAT(main(repeated("if (v.x > 0.0) r = v; else ", 300) + "r = -v;"),
                ThrowsMessage<NotSupportedError>(HasSubstr("nested")));
    EXPECT_THAT(main(repeated("if (v.x > 0.0) r = v; else ", 5000) + "r = -v;"),
                ThrowsMessage<LoadError>(HasSubstr("else")));
}

TEST(LoopBounds, LeaveShortCountedLoopsAlone) {
    const auto isBounded = [](const std::string& body) {
        const Program program = Build(kPlainVertex,
                                      "uniform int n; out vec4 r; void Add(inout int i) { ++i; }"
                                      "void Many() { for (int j = 0; j < 64; ++j) r += 1.0; }"
                                      "void main() { r = vec4(0); " +
                                          body + " }");
        return BoundLoops(program, {}).has_value();
    };
    EXPECT_FALSE(isBounded("for (int y = -2; y <= 2; y++) for (float x = 0.0; x < 1.0; x += 0.25) r += x;"));
    EXPECT_FALSE(isBounded("for (uint i = 0u; i < 4u; ++i) Many();"));
    for (const char* body : {"for (int i = 0; i < 64; ++i) Many();", "for (int i = 0; i < n; ++i) r += 1.0;",
                             "for (int i = 0; i < 4; ++i) i -= n;", "for (int i = 0; i < 4; ++i) Add(i);",
                             "for (int i = 0; i < 4; i += 0) r += 1.0;", "for (int i = 0; i < 4; --i) r += 1.0;"})
        EXPECT_TRUE(isBounded(body)) << body;
}

TEST(LoopBounds, GiveValidSpirvWhateverShapeTheLoopsHave) {
    int bounded = 0;
    for (unsigned seed = 0; seed < 8; ++seed) {
        std::vector<std::uint32_t> words = CompileGlsl({.fragment = {test::RandomShader(seed).Text()}}).fragment;
        if (seed % 2) {
            spvtools::Optimizer optimiser(SPV_ENV_VULKAN_1_0);
            ASSERT_TRUE(optimiser.RegisterPerformancePasses().Run(words.data(), words.size(), &words));
        }
        const std::optional<Program> program = BoundLoops(LinkForSprites(words), {.reports = {true, true, true}});
        if (!program) continue;
        ++bounded;
        EXPECT_NO_THROW(ValidateSpirv(program->fragment)) << seed;
        EXPECT_EQ(program->reflection.storage.size(), 1u);
    }
    EXPECT_GT(bounded, 3);
}

TEST(Compiler, DamagedSpirvIsRefusedOrLowered) {
    const std::vector<std::uint32_t> good = CompileGlsl({.fragment = {test::RandomShader(4).Text()}}).fragment;
    EXPECT_THROW(ValidateSpirv({}), LoadError);
    EXPECT_THROW(ValidateSpirv(std::span(good).first(good.size() / 2)), LoadError);
    std::mt19937 random(5);
    int accepted = 0;
    for (int trial = 0; trial < 200; ++trial) {
        std::vector<std::uint32_t> words = good;
        words[random() % words.size()] ^= 1u << random() % (trial % 2 ? 32 : 6);
        try {
            ValidateSpirv(words);
            accepted += MakeCpuKernel(LinkForSprites(words), Stage::Fragment, 0, simd::ChooseLevel()) != nullptr;
        } catch (const Error& error) {
            EXPECT_STRNE(error.what(), "");
        }
    }
    EXPECT_GT(accepted, 0);
}

}  // namespace
}  // namespace tessera::shader
