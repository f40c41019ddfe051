#include "toolkit/xna/texture_stages.hpp"

#include <algorithm>

#include "base/fail.hpp"

namespace tessera::xna {
namespace {

using enum StageInstruction::Use;

// A row of a matrix leaves its product in x, and the w of its coordinate in w.
constexpr std::string_view kRow = "vec4(vec3(dot({0}.xyz, {1}.xyz)), {0}.w)";
#define TESSERA_PRODUCT "vec3({4}.x, {3}.x, dot({0}.xyz, {1}.xyz))"
#define TESSERA_REFLECTED(eye) "vec4(-reflect(" eye ", normalize(" TESSERA_PRODUCT ")), 1.0)"

constexpr StageInstruction kInstructions[]{
    {64, 0, 0, Value, "vec4(clamp({0}.xyz, 0.0, 1.0), 1.0)"},                // texcoord
    {66, 0, 0, SampleFlat, "{0}"},                                           // tex
    {69, 1, 0, SampleFlat, "{1}.wxxx"},                                      // texreg2ar
    {70, 1, 0, SampleFlat, "{1}.yzzz"},                                      // texreg2gb
    {71, 1, 0, Value, kRow},                                                 // texm3x2pad
    {72, 1, 1, SampleFlat, "vec4({3}.x, dot({0}.xyz, {1}.xyz), 0.0, 1.0)"},  // texm3x2tex
    {73, 1, 0, Value, kRow},                                                 // texm3x3pad
    {74, 1, 2, SampleCube, "vec4(" TESSERA_PRODUCT ", 1.0)"},                // texm3x3tex
    {76, 2, 2, SampleCube, TESSERA_REFLECTED("{2}.xyz")},                    // texm3x3spec
    {77, 1, 2, SampleCube, TESSERA_REFLECTED("vec3({4}.w, {3}.w, {0}.w)")},  // texm3x3vspec
    {82, 1, 0, SampleFlat, "{1}"},                                           // texreg2rgb
    {83, 1, 0, SampleFlat, "vec4(dot({0}.xyz, {1}.xyz), 0.0, 0.0, 1.0)"},    // texdp3tex
    {84, 1, 1, Depth, "vec4({3}.x, dot({0}.xyz, {1}.xyz), 0.0, 0.0)"},       // texm3x2depth
    {85, 1, 0, Value, "vec4(dot({0}.xyz, {1}.xyz))"},                        // texdp3
    {86, 1, 2, Value, "vec4(" TESSERA_PRODUCT ", 1.0)"},                     // texm3x3
};

}  // namespace

std::optional<StageInstruction> FindStageInstruction(std::uint32_t opcode) {
    if (opcode == 67 || opcode == 68 || opcode == 89)
        Fail<LoadError>("a shader uses texbem, texbeml or bem, whose bump states XNA 4.0 lacks");
    const auto* found = std::ranges::find(kInstructions, opcode, &StageInstruction::opcode);
    return found == std::end(kInstructions) ? std::nullopt : std::optional(*found);
}

}  // namespace tessera::xna
