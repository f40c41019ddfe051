#include "shader/builder.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "shader/row_operations.hpp"

namespace tessera::shader {
namespace {

constexpr Value kMaxInstructions = 1 << 18;
constexpr std::uint32_t kOne = 0x3f800000, kMantissaBits = 0x7fffff;

bool Commutes(Op op) {
    using enum Op;
    constexpr Op kOps[]{Add, Mul, Equal, IAdd, IMul, UMulHigh, IMin, IMax, UMin, UMax, IEqual, And, Or, Xor};
    return std::ranges::count(kOps, op) != 0;
}

/// A power of two whose reciprocal is a normal float too.
bool HasExactReciprocal(std::uint32_t bits) {
    const std::uint32_t exponent = bits >> 23 & 0xff;
    return (bits & kMantissaBits) == 0 && exponent >= 1 && exponent <= 253;
}

/// Granlund and Montgomery, "Division by Invariant Integers using Multiplication", theorem 4.2 and figure 4.1.
Term DivideByConstant(Term dividend, std::uint32_t divisor) {
    const auto bits = std::uint32_t(std::bit_width(divisor - 1));
    if (std::has_single_bit(divisor)) return dividend >> bits;
    const std::uint64_t power = std::uint64_t{1} << (31 + bits), roundedUp = power / divisor + 1;
    if (roundedUp * divisor - power <= power >> 32)
        return Apply(Op::UMulHigh, dividend, std::uint32_t(roundedUp)) >> (bits - 1);
    const auto factor = std::uint32_t((((std::uint64_t{1} << bits) - divisor) << 32) / divisor + 1);
    const Term high = Apply(Op::UMulHigh, dividend, factor);
    return IAdd(high, ISub(dividend, high) >> 1u) >> (bits - 1);
}

}  // namespace

std::optional<std::uint32_t> Term::Known() const {
    if (!builder || builder->ir[value].op != Op::Literal) return std::nullopt;
    return builder->ir[value].immediate;
}

Instruction MakeInstruction(Op op, std::uint32_t immediate, std::initializer_list<Term> operands) {
    Instruction instruction{op, immediate};
    std::ranges::transform(operands, instruction.operands.begin(), &Term::value);
    return instruction;
}

Term Apply(Op op, Operand a, Operand b, Operand c) {
    Builder& builder = *(a.term ? a.term : b.term ? b.term : c.term).builder;
    // In a fixed order, so that every compiler numbers the values alike.
    const Term first = builder.Constant(a), second = builder.Constant(b), third = builder.Constant(c);
    return builder.Apply(op, first, second, third);
}

std::size_t Builder::Hash::operator()(const Instruction& instruction) const {
    std::uint64_t hash = std::uint64_t(instruction.op) << 32 | instruction.immediate;
    for (const Value operand : std::span(instruction.operands).first<4>())
        hash = hash * 0x9e3779b97f4a7c15 + std::uint32_t(operand);
    return hash;
}

Term Builder::Append(const Instruction& instruction) {
    if (ir.Size() == kMaxInstructions)
        Fail<NotSupportedError>("the shader has more than {} operations once its calls are inlined", kMaxInstructions);
    const Op op = instruction.op;
    const bool pure = IsLaneOperation(op) || (op >= Op::Literal && op <= Op::Uniform) || op == Op::UniformFour ||
                      op == Op::TableFour || op == Op::Result;
    invariant_.push_back(pure && std::ranges::all_of(instruction.operands, [&](Value operand) {
                             return operand == kNoValue || invariant_[std::size_t(operand)];
                         }));
    ir.instructions.push_back(instruction);
    return {this, ir.Size() - 1};
}

Term Builder::Share(const Instruction& instruction) {
    const auto [entry, added] = shared_.try_emplace(instruction, ir.Size());
    return added ? Append(instruction) : Term{this, entry->second};
}

std::array<Term, 4> Builder::FourResults(Term source) {
    std::array<Term, 4> results;
    for (std::uint32_t index = 0; index < 4; ++index)
        results[index] = Share(MakeInstruction(Op::Result, index, {source}));
    return results;
}

void Builder::Forget(Value value) {
    if (const auto entry = shared_.find(ir[value]); entry != shared_.end() && entry->second == value)
        shared_.erase(entry);
}

void Builder::Undo(Value first) {
    for (Value value = first; value < ir.Size(); ++value) Forget(value);
    ir.instructions.resize(std::size_t(first));
    invariant_.resize(std::size_t(first));
}

void Builder::Hide(Value first) {
    for (Value value = first; value < ir.Size(); ++value)
        if (!invariant_[std::size_t(value)] && !IsLeaf(ir[value].op)) Forget(value);
}

Term Builder::Apply(Op op, Term a, Term b, Term c) {
    if (a.Known() && (!b || b.Known()) && (!c || c.Known()))
        return Constant(Evaluate(op, {*a.Known(), b.Known().value_or(0), c.Known().value_or(0)}));
    if (Commutes(op) && (a.Known() || (!b.Known() && a.value > b.value))) std::swap(a, b);
    if (const Term simpler = Simplify(op, a, b, c)) return simpler;
    return Share(MakeInstruction(op, 0, {a, b, c}));
}

Term Builder::SimplifySelect(Term condition, Term a, Term b) {
    if (const auto known = condition.Known()) return *known ? a : b;
    if (a == b) return a;
    if (ir[condition.value].op == Op::Not) return Select({this, ir[condition.value].operands[0]}, b, a);
    if (a.Known() == kTrue && b.Known() == kFalse) return condition;
    if (a.Known() == kFalse && b.Known() == kTrue) return ~condition;
    return {};
}

/// A constant operand of an operation that commutes is `b`.
Term Builder::Simplify(Op op, Term a, Term b, Term c) {
    const std::optional<std::uint32_t> known = b.Known();
    const Instruction inner = ir[a.value];
    const auto keepIf = [&](bool unchanged) { return unchanged ? a : Term{}; };
    switch (op) {
        case Op::Select: return SimplifySelect(a, b, c);
        case Op::Add: return keepIf(known == kSignBit || (foldsZeros && known == 0u));
        case Op::Mul: return foldsZeros && known == 0u ? b : keepIf(known == kOne);
        case Op::Div: return known && HasExactReciprocal(*known) ? a * (1.f / b) : Term{};
        case Op::Not: return inner.op == Op::Not ? Term{this, inner.operands[0]} : Term{};
        case Op::Sub:
        case Op::IAdd:
        case Op::ISub:
        case Op::Xor:
        case Op::Shl:
        case Op::Shr:
        case Op::Sar: return keepIf(known == 0u);
        case Op::IMul: return known == 0u ? b : keepIf(known == 1u);
        case Op::UDiv: return known.value_or(0) != 0 ? DivideByConstant(a, *known) : Term{};
        case Op::Or: return known == kTrue ? b : keepIf(known == kFalse || a == b);
        case Op::Both:
            if (const auto first = a.Known()) return *first ? b : a;
            [[fallthrough]];
        case Op::And: return known == kFalse ? b : keepIf(known == kTrue || a == b);
        default: return {};
    }
}

}  // namespace tessera::shader
