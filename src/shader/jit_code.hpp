// AVX2 code between the JIT's passes: it is written with as many registers as it likes, put in order, and assembled.
#pragma once

#include <asmjit/x86.h>

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "shader/row_operations.hpp"

namespace tessera::shader::jit {

namespace x86 = asmjit::x86;

inline constexpr int kVectorBytes = 32;

/// A virtual register, a vector in memory, or nothing. Two that are not equal do not overlap.
struct Vector {
    enum class Kind : std::uint8_t { None, Register, Constant, Row, Group };

    Kind kind = Kind::None;
    /// Of a Row, which moves on with each group of lanes. A Group stays where it is, in the scratch memory.
    RowBase base = kScratchBase;
    /// The register's number, the bits of each lane, or an offset in bytes.
    std::uint32_t id = 0;

    bool IsRegister() const { return kind == Kind::Register; }
    auto operator<=>(const Vector&) const = default;
};

struct Instruction {
    enum class Kind : std::uint8_t {
        /// `id` gives a register from the sources and the immediate.
        Compute,
        /// The only one whose result may be in memory, or be a register that is written twice.
        Copy,
        /// Broadcasts the word `immediate` bytes past the source's first lane, from the start of `array`.
        Lookup,
        /// Skips to its EndIf if the signs of the source are `immediate`. What is skipped then holds anything.
        If,
        EndIf,
        Loop,
        /// Goes past the Repeat if the signs of the source are `immediate`, and else uses up a turn.
        Leave,
        Repeat,
    };

    Kind kind = Kind::Compute;
    x86::Inst::Id id = x86::Inst::kIdNone;
    Vector result{};
    std::array<Vector, 3> sources{};
    std::optional<std::uint32_t> immediate{};
    bool commutes = false;
    RowBase array = kUniformBase;

    bool IsControl() const { return kind >= Kind::If; }
};

/// What one group of lanes goes through.
struct Code {
    std::vector<Instruction> instructions;
    std::uint32_t registers = 0;

    Vector NewRegister() { return {.kind = Vector::Kind::Register, .id = registers++}; }
};

/// Interleaves independent chains of instructions. A CPU does that too, but looks only a few dozen ahead.
void Reorder(Code& code);

/// Writes a RowFunction that takes each group of lanes through the code.
void Assemble(const Code& code, x86::Assembler& assembler);

}  // namespace tessera::shader::jit
