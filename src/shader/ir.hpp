// The form in which the CPU runs a shader: a list of operations on 32-bit scalars, each defined once.
//
// There are no branches. Both sides of an `if` are in the list and a Select picks the result; schedule.hpp then finds
// what can be skipped. Only loops that cannot be unrolled remain, and they run until no lane wants another turn.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "shader/lane_operations.hpp"
#include "shader/native_code.hpp"

namespace tessera::shader {

/// The position of the instruction that defines it.
using Value = std::int32_t;
inline constexpr Value kNoValue = -1;

enum class Op : std::uint8_t {
#define TESSERA_ENUMERATE(name, operands, cost) name,
    TESSERA_LANE_OPERATIONS(TESSERA_ENUMERATE)
#undef TESSERA_ENUMERATE

    // These have no operands, and can be read anywhere.
    Literal,      ///< `immediate` is the bits
    Variant,      ///< which variant is running
    Uniform,      ///< the word at byte `immediate` of the uniforms
    Input,        ///< input row `immediate`
    ValidLanes,   ///< true in the lanes that the batch really has
    UsesSlopes,   ///< of bound sampler `immediate`
    StorageFact,  ///< see StorageFact()

    // These give four values, in the four Result instructions that follow them.
    UniformFour,  ///< (offset): four words of the uniforms, from byte `immediate + offset`
    TableFour,    ///< the same, from Ir::table
    Sample,       ///< operands as in CallOperand; `immediate` is an index in Ir::samples
    Load,         ///< likewise; `immediate` is a packed MemoryAccess
    Result,       ///< (source): its value number `immediate`

    Spread,  ///< (value): the same, but in every lane of a row

    // These have the operands and the `immediate` of a Load.
    Store,
    Atomic,

    Output,   ///< (value): to output row `immediate`
    Barrier,  ///< (lanes)
    Loop,     ///< (lanes that enter)
    Phi,      ///< (first value, next value) of the loop around it
    Repeat,   ///< (lanes that go round again, the same but ignoring which entered): ends a loop
};

inline constexpr int kLaneOperationCount = int(Op::Literal);

inline bool IsLaneOperation(Op op) { return op < Op::Literal; }
inline bool IsLeaf(Op op) { return op >= Op::Literal && op <= Op::StorageFact; }
inline bool HasFourResults(Op op) { return op >= Op::UniformFour && op <= Op::Load; }
/// A call works on whole rows, outside the library of operations.
inline bool IsCall(Op op) { return op == Op::Sample || op == Op::Load || op == Op::Store || op == Op::Atomic; }

struct LaneOperationInfo {
    std::string_view name;
    int operands, cost;
};

inline constexpr LaneOperationInfo kLaneOperations[]{
#define TESSERA_DESCRIBE(name, operands, cost) {#name, operands, cost},
    TESSERA_LANE_OPERATIONS(TESSERA_DESCRIBE)
#undef TESSERA_DESCRIBE
};

/// After a Sample's rows comes the UsesSlopes of its sampler, if it has slopes.
inline constexpr int kUsesSlopesOperand = kCallOperands;
/// The `immediate` of a derivative that the shader asks for itself, not for choosing a mip level.
inline constexpr std::uint32_t kExplicitDerivative = 1;

struct Instruction {
    using Operands = std::array<Value, kCallOperands + 1>;
    static constexpr Operands kNoOperands{-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};

    Op op = Op::Literal;
    std::uint32_t immediate = 0;
    Operands operands = kNoOperands;

    bool operator==(const Instruction&) const = default;
};

struct Ir {
    Stage stage = Stage::Vertex;
    std::vector<Instruction> instructions;
    std::vector<SampleOptions> samples;
    /// Constant arrays with computed indices. Three spare words follow each.
    std::vector<std::uint32_t> table;
    std::uint32_t uniformBytes = 0;
    std::uint64_t flatInputs = 0, screenLinearInputs = 0;
    /// Large local arrays live in this many scratch rows, the first ones.
    int privateRows = 0;

    Value Size() const { return Value(instructions.size()); }
    const Instruction& operator[](Value value) const { return instructions[std::size_t(value)]; }
    Instruction& operator[](Value value) { return instructions[std::size_t(value)]; }

    /// The greatest offset that a UniformFour or a TableFour may add.
    std::uint32_t LastOffset(const Instruction& load) const {
        return (load.op == Op::UniformFour ? uniformBytes : std::uint32_t(4 * table.size())) - 16 - load.immediate;
    }
};

}  // namespace tessera::shader
