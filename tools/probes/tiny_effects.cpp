#include "probes/tiny_effects.hpp"

#include <bit>

namespace tessera::probes {
namespace {

using Word = std::uint32_t;
using Words = std::vector<Word>;
constexpr Word kOne = std::bit_cast<Word>(1.0F);

Words Join(std::initializer_list<Words> parts) {
    Words words;
    for (const Words& part : parts) words.insert(words.end(), part.begin(), part.end());
    return words;
}

/// Shader model 2 bytecode, one line of assembly at a time.
Words PixelShader() {
    enum Opcode : Word { kMov = 1, kMul = 5, kDcl = 31, kDef = 81 };
    enum Register : Word { r0 = 0x80000000, v0 = 0x90000000, c0 = 0xA0000000, oC0 = 0x80000800 };
    constexpr Word kVersion = 0xFFFF0200, kNoUsage = 0x80000000, kEnd = 0xFFFF;
    const auto to = [](Register target) { return target | 0xF0000; };
    const auto from = [](Register source) { return source | 0xE40000; };
    const auto line = [](Opcode opcode, const Words& operands) {
        return Join({{opcode | Word(operands.size()) << 24}, operands});
    };
    return Join({{kVersion},
                 line(kDef, {to(c0), kOne, kOne, 0, kOne}),
                 line(kDcl, {kNoUsage, to(v0)}),
                 line(kMul, {to(r0), from(v0), from(c0)}),
                 line(kMov, {to(oC0), from(r0)}),
                 {kEnd}});
}

}  // namespace

Words BlueRemovingXnaEffect() {
    constexpr Word kMagic = 0xFEFF0901, kPixelShaderType = 15, kObjectClass = 4, kPixelShaderState = 147;
    // Names and values come first, and the rest refers to them by their offsets in bytes.
    enum Offset : Word { kNoName = 0, kName = 4, kType = 12, kValue = 32 };
    const Words values = Join({{0}, {2, 'P'}, {kPixelShaderType, kObjectClass, kNoName, kNoName, 0}, {1}});
    const Words shader = PixelShader();
    const Words counts{0, 1, 1, 2};  // parameters, techniques, shaders, objects
    const Words technique{kName, 0, 1}, pass{kName, 0, 1}, state{kPixelShaderState, 0, kType, kValue};
    const Words objectCounts{0, 1};
    // Technique, pass, element, state, kind and length.
    const Words object{0, 0, ~Word{0}, 0, 0, Word(shader.size() * 4)};
    return Join(
        {{kMagic, Word(values.size() * 4)}, values, counts, technique, pass, state, objectCounts, object, shader});
}

Words LimeSpirv() {
    enum Id : Word {
        kMain = 1,
        kResult,
        kVoid,
        kFunction,
        kFloat,
        kVec4,
        kPointer,
        kZeroId,
        kOneId,
        kLime,
        kLabel,
        kBound
    };
    constexpr Word kMainName = 0x6E69616D;
    const auto op = [](Word opcode, const Words& operands) {
        return Join({{Word(operands.size() + 1) << 16 | opcode}, operands});
    };
    return Join({{0x07230203, 0x10000, 0, kBound, 0},
                 op(17, {1}),                                               // Capability Shader
                 op(14, {0, 1}),                                            // MemoryModel Logical GLSL450
                 op(15, {4, kMain, kMainName, 0, kResult}),                 // EntryPoint Fragment
                 op(16, {kMain, 7}),                                        // ExecutionMode OriginUpperLeft
                 op(71, {kResult, 30, 0}),                                  // Decorate Location
                 op(19, {kVoid}),                                           // TypeVoid
                 op(33, {kFunction, kVoid}),                                // TypeFunction
                 op(22, {kFloat, 32}),                                      // TypeFloat
                 op(23, {kVec4, kFloat, 4}),                                // TypeVector
                 op(32, {kPointer, 3, kVec4}),                              // TypePointer Output
                 op(59, {kPointer, kResult, 3}),                            // Variable Output
                 op(43, {kFloat, kZeroId, 0}),                              // Constant
                 op(43, {kFloat, kOneId, kOne}),                            // Constant
                 op(44, {kVec4, kLime, kZeroId, kOneId, kZeroId, kOneId}),  // ConstantComposite
                 op(54, {kVoid, kMain, 0, kFunction}),                      // Function
                 op(248, {kLabel}),                                         // Label
                 op(62, {kResult, kLime}),                                  // Store
                 op(253, {}),                                               // Return
                 op(56, {})});                                              // FunctionEnd
}

}  // namespace tessera::probes
