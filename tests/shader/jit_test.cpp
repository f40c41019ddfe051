// The JIT against the plain interpreter, on shaders that keep more values than there are registers.
#include <fmt/format.h>

#include "kernel_rig.hpp"
#include "shader/compiler.hpp"
#include "shader/embedded.hpp"

namespace tessera::shader {
namespace {

/// Random arithmetic on `count` variables, in branches and loops that differ from lane to lane.
class CrowdedShader {
public:
    CrowdedShader(unsigned seed, int count) : random_(seed), count_(count) {
        text_ = "#version 450\nin vec2 uv; out vec4 result; uniform sampler2D t; uniform vec4 u[4];\nvoid main() {\n";
        for (int i = 0; i < count; ++i) text_ += fmt::format("float v{0} = fract(uv.x * {0}.7 + uv.y);\n", i);
        AddBlock(3);
        text_ += "result = vec4(0.0);\n";
        for (int i = 0; i < count; ++i)
            if (Below(4) != 0) text_ += fmt::format("result[{}] += v{};\n", i % 4, i);
        text_ += "}\n";
    }

    const std::string& Text() const { return text_; }

private:
    int Below(int end) { return int(random_() % unsigned(end)); }

    /// Each $ is any variable.
    void Add(std::string_view pattern) {
        for (const char letter : pattern)
            text_ += letter == '$' ? fmt::format("v{}", Below(count_)) : std::string{letter};
    }

    void AddBlock(int depth) {
        constexpr std::array kStatements{"$ = fract($ * 3.1 + $);",           "$ = $ < $ ? $ : 0.3;",
                                         "$ = sin($ - $) / (2.0 + $ * $);",   "$ = max($, u[1].y) - 0.5;",
                                         "$ = float(int($ * 9.0) >> 1 & 3);", "$ = $;"};
        constexpr std::array kOpenings{"if ($ < $)", "if ($ > 0.97)", "if (u[0].x > 0.0)",
                                       "for (int i = 0, n = int($ * 4.0) & 3; i < n; ++i)"};
        text_ += "{\n";
        for (int left = 2 + Below(6); left > 0; --left) {
            const int kind = Below(depth > 0 ? 14 : 9);
            if (kind < 7) {
                Add(kStatements[random_() % kStatements.size()]);
            } else if (kind == 7) {
                const int first = Below(count_), second = Below(count_);
                text_ += fmt::format("{{ float kept = v{0}; v{0} = v{1}; v{1} = kept; }}", first, second);
            } else if (kind == 8) {
                Add(Below(6) == 0 ? "$ = textureLod(t, vec2($, $), 0.0).g;"
                                  : "for (int k = 0; k < (int(u[2].x * 9.0) & 3); ++k) $ = fract($ + u[k].z);");
            } else {
                Add(kOpenings[random_() % kOpenings.size()]);
                AddBlock(depth - 1);
            }
            text_ += "\n";
        }
        text_ += "}\n";
    }

    std::mt19937 random_;
    int count_;
    std::string text_;
};

TEST(Jit, GivesTheBytesOfTheInterpreterWhenRegistersRunOut) {
    KernelRig rig;
    for (unsigned seed = 0; seed < 60; ++seed) {
        const CrowdedShader source(seed, 2 + int(seed % 20));
        const Program program = LinkForSprites(CompileGlsl({.fragment = {source.Text()}}).fragment);
        std::mt19937 random(seed);
        rig.Randomise(random);
        const auto written = [&](bool jit) {
            const auto kernel = MakeInterpretedKernel(program, Stage::Fragment, 0, simd::ChooseLevel(), jit);
            rig.Run(*kernel, kBatchLanes);
            return rig.Written(kernel->Info(), Stage::Fragment, kBatchLanes);
        };
        ASSERT_EQ(written(true), written(false)) << source.Text();
    }
}

}  // namespace
}  // namespace tessera::shader
