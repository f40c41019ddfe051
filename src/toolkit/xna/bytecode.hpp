// The tokens of Direct3D 9 shader bytecode.
#pragma once

#include <cstdint>
#include <string>

#include "base/fail.hpp"

namespace tessera::xna {

/// D3DSHADER_PARAM_REGISTER_TYPE.
enum class File {
    Temporary = 0,
    Input = 1,
    Constant = 2,
    AddressOrTexture = 3,
    Rasterizer = 4,
    VertexColor = 5,
    Output = 6,
    Integer = 7,
    Color = 8,
    Depth = 9,
    Sampler = 10,
    Boolean = 14,
    Loop = 15,
    Miscellaneous = 17,
    Predicate = 19,
};

/// D3DSHADER_INSTRUCTION_OPCODE_TYPE, for those that are more than a formula.
enum Opcode : std::uint32_t {
    kNop = 0,
    kMove = 1,
    kM4x4 = 20,
    kM3x2 = 24,
    kCall = 25,
    kCallIfNotZero = 26,
    kLoop = 27,
    kEndLoop = 29,
    kDeclare = 31,
    kRepeat = 38,
    kEndRepeat = 39,
    kIf = 40,
    kIfCompare = 41,
    kElse = 42,
    kEndIf = 43,
    kBreak = 44,
    kBreakCompare = 45,
    kDefineBoolean = 47,
    kDefineInteger = 48,
    kCoordinate = 64,
    kKill = 65,
    kSample = 66,
    kExpPartial = 78,
    kConditional = 80,
    kDefine = 81,
    kDepth = 87,
    kSlopeX = 91,
    kSlopeY = 92,
    kSampleGradient = 93,
    kSetPredicate = 94,
    kSampleLevel = 95,
    kBreakPredicate = 96,
    kPhase = 0xFFFD,
};

/// The token of an operand.
struct Register {
    std::uint32_t token;

    File Kind() const { return File((token >> 28 & 7) | (token >> 8 & 0x18)); }
    std::uint32_t Number() const { return token & 0x7FF; }
    bool IsIndexed() const { return (token >> 13 & 1) != 0; }

    std::string Swizzle() const {
        std::string letters;
        for (int c = 0; c < 4; ++c) letters += "xyzw"[token >> (16 + 2 * c) & 3];
        return letters;
    }
    std::string Mask() const {
        std::string letters;
        for (int c = 0; c < 4; ++c)
            if (token >> (16 + c) & 1) letters += "xyzw"[c];
        if (letters.empty()) Fail<LoadError>("a shader writes none of a register's components");
        return letters;
    }
};

}  // namespace tessera::xna
