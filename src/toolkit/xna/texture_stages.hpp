// The texture instructions of pixel shader models 1.1 to 1.3, each of which fills the register of one texture stage.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tessera::xna {

/// In GLSL. {0} is the stage's coordinate, {1} and {2} are the sources, and {3} and {4} the two stages before it.
struct StageInstruction {
    enum class Use : std::uint8_t { Value, SampleFlat, SampleCube, Depth };

    std::uint32_t opcode;
    int sources;
    /// How many of the earlier stages it reads.
    int earlier;
    /// What becomes of the vec4. A sampler has that shape unless the shader's table says otherwise.
    Use use;
    std::string_view glsl;
};

/// Nothing if the opcode is some other instruction. Throws LoadError for bump mapping, whose states XNA 4.0 lacks.
std::optional<StageInstruction> FindStageInstruction(std::uint32_t opcode);

}  // namespace tessera::xna
