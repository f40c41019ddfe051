// Adds instructions to an Ir, folding constants and sharing repeated work.
#pragma once

#include <bit>
#include <optional>
#include <unordered_map>
#include <vector>

#include "shader/ir.hpp"

namespace tessera::shader {

class Builder;

/// A value that knows its builder, so that arithmetic on it can be written as formulas.
struct Term {
    Builder* builder = nullptr;
    Value value = kNoValue;

    explicit operator bool() const { return builder != nullptr; }
    bool operator==(const Term&) const = default;
    /// Its bits, if it is a literal.
    std::optional<std::uint32_t> Known() const;
};
using Terms = std::vector<Term>;

/// A term or a number.
struct Operand {
    Operand() = default;
    Operand(Term value) : term(value) {}
    Operand(float number) : bits(std::bit_cast<std::uint32_t>(number)) {}
    Operand(std::uint32_t number) : bits(number) {}

    Term term{};
    std::optional<std::uint32_t> bits{};
};

inline constexpr std::uint32_t kTrue = ~0u, kFalse = 0, kSignBit = 1u << 31;

class Builder {
public:
    Ir ir;
    /// Allows x + 0 = x and x * 0 = 0, as GLSL does. No other rewrite changes a result's bits.
    bool foldsZeros = true;

    Term Constant(Operand operand) { return operand.bits ? Leaf(Op::Literal, *operand.bits) : operand.term; }
    Term Leaf(Op op, std::uint32_t immediate = 0) { return Share({op, immediate}); }
    Term Apply(Op op, Term a, Term b = {}, Term c = {});
    /// Gives an equal instruction that is in reach, or else appends this one.
    Term Share(const Instruction& instruction);
    Term Append(const Instruction& instruction);
    /// Of the instruction that was just shared or appended.
    std::array<Term, 4> FourResults(Term source);
    std::array<Term, 4> ShareFour(const Instruction& instruction) { return FourResults(Share(instruction)); }

    /// Whether the value follows from the uniforms alone.
    bool IsInvariant(Term term) const { return invariant_[std::size_t(term.value)]; }
    /// Takes back everything from `first` on.
    void Undo(Value first);
    /// Keeps later instructions from sharing those of a loop, which may not run.
    void Hide(Value first);

private:
    struct Hash {
        std::size_t operator()(const Instruction& instruction) const;
    };

    Term Simplify(Op op, Term a, Term b, Term c);
    Term SimplifySelect(Term condition, Term a, Term b);
    void Forget(Value value);

    std::unordered_map<Instruction, Value, Hash> shared_;
    std::vector<bool> invariant_;
};

Instruction MakeInstruction(Op op, std::uint32_t immediate, std::initializer_list<Term> operands);

/// At least one operand must be a term.
Term Apply(Op op, Operand a, Operand b = {}, Operand c = {});

// Arithmetic operators are for floats, and the others for bits.
inline Term operator+(Operand a, Operand b) { return Apply(Op::Add, a, b); }
inline Term operator-(Operand a, Operand b) { return Apply(Op::Sub, a, b); }
inline Term operator*(Operand a, Operand b) { return Apply(Op::Mul, a, b); }
inline Term operator/(Operand a, Operand b) { return Apply(Op::Div, a, b); }
inline Term operator&(Operand a, Operand b) { return Apply(Op::And, a, b); }
inline Term operator|(Operand a, Operand b) { return Apply(Op::Or, a, b); }
inline Term operator^(Operand a, Operand b) { return Apply(Op::Xor, a, b); }
inline Term operator<<(Operand a, Operand b) { return Apply(Op::Shl, a, b); }
inline Term operator>>(Operand a, Operand b) { return Apply(Op::Shr, a, b); }
inline Term operator~(Term a) { return Apply(Op::Not, a); }
inline Term operator-(Term a) { return a ^ kSignBit; }

inline Term Select(Term condition, Operand a, Operand b) { return Apply(Op::Select, condition, a, b); }
inline Term Both(Term a, Term b) { return Apply(Op::Both, a, b); }
inline Term Less(Operand a, Operand b) { return Apply(Op::Less, a, b); }
inline Term Min(Operand a, Operand b) { return Apply(Op::Min, a, b); }
inline Term Max(Operand a, Operand b) { return Apply(Op::Max, a, b); }
inline Term Clamp(Term x, Operand least, Operand greatest) { return Min(Max(x, least), greatest); }
inline Term Abs(Term a) { return a & ~kSignBit; }
inline Term Sqrt(Term a) { return Apply(Op::Sqrt, a); }
inline Term IAdd(Operand a, Operand b) { return Apply(Op::IAdd, a, b); }
inline Term ISub(Operand a, Operand b) { return Apply(Op::ISub, a, b); }
inline Term IMul(Operand a, Operand b) { return Apply(Op::IMul, a, b); }
inline Term ILess(Operand a, Operand b) { return Apply(Op::ILess, a, b); }
inline Term IEqual(Operand a, Operand b) { return Apply(Op::IEqual, a, b); }
inline Term ULess(Term a, Operand b) { return ILess(a ^ kSignBit, a.builder->Constant(b) ^ kSignBit); }
inline Term ToInt(Term a) { return Apply(Op::ToInt, a); }
inline Term ToFloat(Term a) { return Apply(Op::ToFloat, a); }

}  // namespace tessera::shader
