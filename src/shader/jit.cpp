#include "shader/jit.hpp"

#include <asmjit/x86.h>
#include <hwy/base.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <unordered_map>

#include "shader/jit_code.hpp"

// Debian's asmjit is a static library. The one file of it that defines these names `stderr` in a way that a shared
// library cannot link, so they are defined here instead.
ASMJIT_BEGIN_NAMESPACE
const char* DebugUtils::errorAsString(Error) noexcept { return "asmjit failed"; }
void DebugUtils::debugOutput(const char* text) noexcept { std::fputs(text, stderr); }
void DebugUtils::assertionFailed(const char* file, int line, const char* message) noexcept {
    std::fprintf(stderr, "%s:%d: %s\n", file, line, message);
    std::abort();
}
ASMJIT_END_NAMESPACE

namespace tessera::shader {
namespace {

namespace x86 = asmjit::x86;
using Id = x86::Inst::Id;
using jit::Vector;
using Kind = jit::Instruction::Kind;

/// The primitives of operations-inl.hpp, as functions that write the instructions instead of running them.
namespace ops {

/// What is being written. The formulas have no parameter to carry it in.
thread_local jit::Code* code = nullptr;

/// A group of lanes, as two vectors. They are the same one if all the lanes are equal.
struct V {
    Vector low, high;
};

Vector Emit(jit::Instruction instruction) {
    instruction.result = code->NewRegister();
    return code->instructions.emplace_back(instruction).result;
}

V Each(const jit::Instruction& pattern, const auto&... values) {
    const auto emit = [&](auto... sources) {
        jit::Instruction instruction = pattern;
        instruction.sources = {sources...};
        return Emit(instruction);
    };
    const Vector low = emit(values.low...);
    return {low, (... && (values.low == values.high)) ? low : emit(values.high...)};
}

V Unary(Id id, V a) { return Each({.id = id}, a); }
V Unary(Id id, V a, auto immediate) { return Each({.id = id, .immediate = std::uint32_t(immediate)}, a); }
V Binary(Id id, V a, V b) { return Each({.id = id}, a, b); }
V Binary(Id id, V a, V b, auto immediate) { return Each({.id = id, .immediate = std::uint32_t(immediate)}, a, b); }
V Commuting(Id id, V a, V b) { return Each({.id = id, .commutes = true}, a, b); }

V Bits(std::uint32_t bits) {
    const Vector constant{.kind = Vector::Kind::Constant, .id = bits};
    return {constant, constant};
}
V Real(float value) { return Bits(std::bit_cast<std::uint32_t>(value)); }

V And(V a, V b) { return Commuting(x86::Inst::kIdVandps, a, b); }
V Or(V a, V b) { return Commuting(x86::Inst::kIdVorps, a, b); }
V Xor(V a, V b) { return Commuting(x86::Inst::kIdVxorps, a, b); }
V Select(V condition, V a, V b) { return Each({.id = x86::Inst::kIdVblendvps}, b, a, condition); }
V Less(V a, V b) { return Binary(x86::Inst::kIdVcmpps, a, b, x86::VCmpImm::kLT_OQ); }
V LessEqual(V a, V b) { return Binary(x86::Inst::kIdVcmpps, a, b, x86::VCmpImm::kLE_OQ); }
V Equal(V a, V b) { return Binary(x86::Inst::kIdVcmpps, a, b, x86::VCmpImm::kEQ_OQ); }

V IAdd(V a, V b) { return Commuting(x86::Inst::kIdVpaddd, a, b); }
V ISub(V a, V b) { return Binary(x86::Inst::kIdVpsubd, a, b); }
V IMul(V a, V b) { return Commuting(x86::Inst::kIdVpmulld, a, b); }
V IMin(V a, V b) { return Commuting(x86::Inst::kIdVpminsd, a, b); }
V IMax(V a, V b) { return Commuting(x86::Inst::kIdVpmaxsd, a, b); }
V UMin(V a, V b) { return Commuting(x86::Inst::kIdVpminud, a, b); }
V UMax(V a, V b) { return Commuting(x86::Inst::kIdVpmaxud, a, b); }
V ILess(V a, V b) { return Binary(x86::Inst::kIdVpcmpgtd, b, a); }
V IEqual(V a, V b) { return Commuting(x86::Inst::kIdVpcmpeqd, a, b); }
V Shl(V a, V count) { return Binary(x86::Inst::kIdVpsllvd, a, And(count, Bits(31))); }
V Shr(V a, V count) { return Binary(x86::Inst::kIdVpsrlvd, a, And(count, Bits(31))); }
V Sar(V a, V count) { return Binary(x86::Inst::kIdVpsravd, a, And(count, Bits(31))); }
V ToExponent(V a) { return Unary(x86::Inst::kIdVpslld, a, 23); }
V FromExponent(V a) { return Unary(x86::Inst::kIdVpsrad, a, 23); }
V ToSign(V a) { return Unary(x86::Inst::kIdVpslld, a, 31); }
V ToInt(V a) { return Xor(Unary(x86::Inst::kIdVcvttps2dq, And(a, Equal(a, a))), LessEqual(Real(0x1p31f), a)); }
V ToFloat(V a) { return Unary(x86::Inst::kIdVcvtdq2ps, a); }

V Add(V a, V b) { return Commuting(x86::Inst::kIdVaddps, a, b); }
V Sub(V a, V b) { return Binary(x86::Inst::kIdVsubps, a, b); }
V Mul(V a, V b) { return Commuting(x86::Inst::kIdVmulps, a, b); }
V Div(V a, V b) { return Binary(x86::Inst::kIdVdivps, a, b); }
V Min(V a, V b) { return Binary(x86::Inst::kIdVminps, a, b); }
V Max(V a, V b) { return Binary(x86::Inst::kIdVmaxps, a, b); }
V Sqrt(V a) { return Unary(x86::Inst::kIdVsqrtps, a); }
V Rounded(V a, x86::RoundImm mode) { return Unary(x86::Inst::kIdVroundps, a, mode | x86::RoundImm::kSuppress); }
V Floor(V a) { return Rounded(a, x86::RoundImm::kDown); }
V Ceil(V a) { return Rounded(a, x86::RoundImm::kUp); }
V Trunc(V a) { return Rounded(a, x86::RoundImm::kTrunc); }
V Round(V a) { return Rounded(a, x86::RoundImm::kNearest); }

V InQuad(V a, int first, int second, int third, int fourth) {
    if (a.low.kind == Vector::Kind::Constant) return a;
    return Unary(x86::Inst::kIdVpermilps, a, first | second << 2 | third << 4 | fourth << 6);
}
V AcrossX(V a) { return Sub(InQuad(a, 1, 1, 3, 3), InQuad(a, 0, 0, 2, 2)); }
V AcrossY(V a) { return Sub(InQuad(a, 2, 3, 2, 3), InQuad(a, 0, 1, 0, 1)); }
V QuadFirst(V a) { return InQuad(a, 0, 0, 0, 0); }

V UMulHigh(V a, V b) {
    const auto odd = [](V x) { return InQuad(x, 1, 1, 3, 3); };
    return Binary(x86::Inst::kIdVblendps, odd(Binary(x86::Inst::kIdVpmuludq, a, b)),
                  Binary(x86::Inst::kIdVpmuludq, odd(a), odd(b)), 0b10101010);
}

V operator+(V a, V b) { return Add(a, b); }
V operator-(V a, V b) { return Sub(a, b); }
V operator*(V a, V b) { return Mul(a, b); }
V operator/(V a, V b) { return Div(a, b); }

#include "shader/formulas-inl.hpp"

/// Jit::LeavesOut keeps it from the stretches.
V UDiv(V, V) { throw std::logic_error("the JIT has no integer division"); }

template <class... Values>
V Call(V (*operation)(Values...), std::span<const V> operands) {
    return [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
        return operation(operands[kIndex]...);
    }(std::index_sequence_for<Values...>());
}

V Apply(Op op, std::span<const V> operands) {
    switch (op) {
#define TESSERA_CASE(name, count, cost) \
    case Op::name: return Call(name, operands);
        TESSERA_LANE_OPERATIONS(TESSERA_CASE)
#undef TESSERA_CASE
        default: return operands[0];
    }
}

}  // namespace ops

using ops::V;

/// Turns the steps of a stretch into code for one group of lanes.
class StretchWriter {
public:
    StretchWriter(jit::Code& code, const Schedule& schedule, std::span<const std::optional<RowOperand>> places)
        : code_(code), schedule_(schedule), ir_(schedule.ir), places_(places) {
        ops::code = &code;
    }

    void Write(const Steps& stretch) {
        reads_ = schedule_.AllReads(stretch);
        WriteSteps(stretch);
    }

private:
    bool Varies(Value value) const { return schedule_.RateOf(value) == Rate::Lane; }

    static V At(const RowOperand& place, bool varies) {
        const Vector low{place.step ? Vector::Kind::Row : Vector::Kind::Group, place.base, place.offset};
        return {low, {low.kind, low.base, low.id + (varies ? jit::kVectorBytes : 0)}};
    }

    V Read(Value value) const {
        if (ir_[value].op == Op::Literal) return ops::Bits(ir_[value].immediate);
        if (const auto found = registers_.find(value); found != registers_.end()) return found->second;
        return At(*places_[std::size_t(value)], Varies(value));
    }

    void Copy(V to, V from) {
        if (to.low == from.low) return;
        code_.instructions.push_back({.kind = Kind::Copy, .result = to.low, .sources = {from.low}});
        if (to.high != to.low)
            code_.instructions.push_back({.kind = Kind::Copy, .result = to.high, .sources = {from.high}});
    }

    /// A `copied` result is another value's, which may change.
    void Define(Value value, V result, bool copied) {
        if (const std::optional<RowOperand>& place = places_[std::size_t(value)]) {
            Copy(At(*place, true), result);
            // Within a branch or for a phi, the row is the one place that is always right.
            if (!copied && depth_ == 0) registers_[value] = result;
        } else if (copied) {
            const Vector low = code_.NewRegister();
            Copy(registers_.try_emplace(value, V{low, Varies(value) ? code_.NewRegister() : low}).first->second,
                 result);
        } else {
            registers_[value] = result;
        }
    }

    void WriteBroadcastFour(const Step& step, V offset) {
        const Instruction& in = ir_[step.value];
        const V limited = ops::UMin({offset.low, offset.low}, ops::Bits(ir_.LastOffset(in)));
        const RowBase array = in.op == Op::UniformFour ? kUniformBase : kTableBase;
        for (std::uint32_t at = in.immediate; const Value result : schedule_.Writes(step)) {
            if (std::ranges::binary_search(reads_, result) || places_[std::size_t(result)])
                Define(result, ops::Each({.kind = Kind::Lookup, .immediate = at, .array = array}, limited), false);
            at += 4;
        }
    }

    void WriteInstruction(const Step& step) {
        const Instruction& in = ir_[step.value];
        std::vector<V> operands;
        for (const Value value : schedule_.Reads(step)) operands.push_back(Read(value));
        if (in.op == Op::Output) {
            const RowOperand row{in.immediate * std::uint32_t(sizeof(Row)), kOutputBase, kGroupBytes};
            if (places_[std::size_t(in.operands[0])] != row) Copy(At(row, true), operands[0]);
        } else if (HasFourResults(in.op)) {
            WriteBroadcastFour(step, operands[0]);
        } else if ((in.op == Op::Shl || in.op == Op::Shr || in.op == Op::Sar) &&
                   ir_[in.operands[1]].op == Op::Literal) {
            const Id shift = in.op == Op::Shl   ? x86::Inst::kIdVpslld
                             : in.op == Op::Shr ? x86::Inst::kIdVpsrld
                                                : x86::Inst::kIdVpsrad;
            Define(step.value, ops::Unary(shift, operands[0], ir_[in.operands[1]].immediate & 31), false);
        } else {
            Define(step.value, ops::Apply(in.op, operands), in.op == Op::Copy || !IsLaneOperation(in.op));
        }
    }

    /// Jumps unless `condition` is `truth` in some lane.
    void WriteTest(Kind kind, Value condition, bool truth) {
        V lanes = Read(condition);
        if (lanes.low != lanes.high) {
            const V low{lanes.low, lanes.low}, high{lanes.high, lanes.high};
            lanes = truth ? ops::Or(low, high) : ops::And(low, high);
        }
        code_.instructions.push_back({.kind = kind, .sources = {lanes.low}, .immediate = truth ? 0 : 0xff});
    }

    void WriteSteps(const Steps& steps) {
        for (const Step& step : steps) {
            if (step.kind == Step::Kind::If) {
                WriteTest(Kind::If, step.value, step.truth);
                ++depth_;
                WriteSteps(step.body);
                --depth_;
                code_.instructions.push_back({Kind::EndIf});
            } else if (step.kind == Step::Kind::LeaveUnless) {
                WriteTest(Kind::Leave, step.value, true);
            } else if (step.kind == Step::Kind::Loop) {
                code_.instructions.push_back({Kind::Loop});
                WriteSteps(step.body);
                code_.instructions.push_back({Kind::Repeat});
            } else {
                WriteInstruction(step);
            }
        }
    }

    jit::Code& code_;
    const Schedule& schedule_;
    const Ir& ir_;
    std::span<const std::optional<RowOperand>> places_;
    std::vector<Value> reads_;
    std::unordered_map<Value, V> registers_;
    int depth_ = 0;
};

class Avx2Jit final : public Jit, asmjit::ErrorHandler {
public:
    ~Avx2Jit() override {
        for (const RowFunction function : functions_) runtime_->release(function);
    }

    RowFunction Compile(const Schedule& schedule, const Steps& stretch,
                        std::span<const std::optional<RowOperand>> places) override {
        jit::Code code;
        StretchWriter(code, schedule, places).Write(stretch);
        jit::Reorder(code);

        asmjit::CodeHolder holder;
        holder.init(runtime_->environment());
        holder.setErrorHandler(this);
        x86::Assembler assembler(&holder);
        jit::Assemble(code, assembler);
        RowFunction function = nullptr;
        if (failed_ || runtime_->add(&function, &holder) != asmjit::kErrorOk) return nullptr;
        return functions_.emplace_back(function);
    }

private:
    static std::shared_ptr<asmjit::JitRuntime> SharedRuntime() {
        static const auto runtime = std::make_shared<asmjit::JitRuntime>();
        return runtime;
    }

    void handleError(asmjit::Error, const char*, asmjit::BaseEmitter*) override { failed_ = true; }

    std::shared_ptr<asmjit::JitRuntime> runtime_ = SharedRuntime();
    std::vector<RowFunction> functions_;
    bool failed_ = false;
};

}  // namespace

std::unique_ptr<Jit> Jit::Make(simd::Level level) {
    if (level != simd::Level::Avx2 && level != simd::Level::Avx512) return nullptr;
    return std::make_unique<Avx2Jit>();
}

}  // namespace tessera::shader
