// The arithmetic on parameters alone that the effect compiler moves out of shaders and states.
#pragma once

#include <array>
#include <span>

#include "toolkit/xna/constants.hpp"

namespace tessera::xna {

/// Laid out as constants.hpp says, with room for one more register.
using Constants = std::array<float, kConstantFloats + 4>;

class Preshader {
public:
    /// `code` starts with its version.
    Preshader(Bytes code, const Scope& scope);
    /// One that copies `count` of the effect's numbers.
    Preshader(std::uint32_t offset, int count);

    /// Past the last constant that it writes.
    std::uint32_t End() const { return end_; }
    /// The memory that it holds.
    std::size_t Size() const;

    void Run(std::span<const float> numbers, Constants& constants) const;
    /// The first float register.
    std::array<float, 4> Evaluate(std::span<const float> numbers) const;

    enum class Table : std::uint32_t { Literal = 1, Input = 2, Float = 4, Bool = 5, Int = 6, Temporary = 7 };
    struct Cell {
        Table table = Table::Literal;
        std::uint32_t offset = 0;
    };
    struct Operand {
        Cell cell;
        /// Holds a number of registers to add.
        std::optional<Cell> index;
    };
    struct Instruction {
        std::uint32_t opcode = 0, width = 1;
        bool firstIsScalar = false;
        std::vector<Operand> sources{};
        Cell result{};
    };

private:
    void ReadInstructions(Bytes code);

    ConstantTable inputs_;
    std::vector<double> literals_;
    std::vector<Instruction> instructions_;
    std::uint32_t temporaries_ = 0, end_ = kFloats;
};

}  // namespace tessera::xna
