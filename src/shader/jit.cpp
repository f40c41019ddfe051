#include "shader/jit.hpp"

#include <asmjit/x86.h>
#include <hwy/base.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <unordered_map>

#include "shader/stretches.hpp"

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

constexpr int kVectorBytes = 32;

/// The primitives of operations-inl.hpp, as functions that write the instructions instead of running them.
namespace ops {

/// The one that is writing. The formulas have no parameter to carry it in.
thread_local x86::Compiler* compiler = nullptr;

/// A group of lanes, as two registers or places in memory. They are the same one if all the lanes are equal.
struct V {
    asmjit::Operand low, high;
};

x86::Ymm Emit(Id id, const auto&... operands) {
    const x86::Ymm result = compiler->newYmmPs();
    compiler->emit(id, result, operands...);
    return result;
}

x86::Ymm InRegister(const asmjit::Operand& operand) {
    return operand.isReg() ? operand.as<x86::Ymm>() : Emit(x86::Inst::kIdVmovaps, operand);
}

V Each(auto write, const auto&... values) {
    const x86::Ymm low = write(values.low...);
    return {low, (... && (values.low == values.high)) ? low : write(values.high...)};
}

V Unary(Id id, V a, auto... immediate) {
    return Each([&](const auto& x) { return Emit(id, InRegister(x), asmjit::Imm(immediate)...); }, a);
}

V Binary(Id id, V a, V b, auto... immediate) {
    return Each([&](const auto& x, const auto& y) { return Emit(id, InRegister(x), y, asmjit::Imm(immediate)...); }, a,
                b);
}

/// Only the second operand can be read straight from memory.
V Commuting(Id id, V a, V b) { return a.low.isMem() ? Binary(id, b, a) : Binary(id, a, b); }

V Bits(std::uint32_t bits) {
    std::array<std::uint32_t, kVectorBytes / 4> lanes{};
    lanes.fill(bits);
    const x86::Mem constant = compiler->newConst(asmjit::ConstPoolScope::kLocal, lanes.data(), kVectorBytes);
    return {constant, constant};
}
V Real(float value) { return Bits(std::bit_cast<std::uint32_t>(value)); }

V And(V a, V b) { return Commuting(x86::Inst::kIdVandps, a, b); }
V Or(V a, V b) { return Commuting(x86::Inst::kIdVorps, a, b); }
V Xor(V a, V b) { return Commuting(x86::Inst::kIdVxorps, a, b); }
V Select(V condition, V a, V b) {
    const auto blend = [](const auto& mask, const auto& x, const auto& y) {
        return Emit(x86::Inst::kIdVblendvps, InRegister(y), x, InRegister(mask));
    };
    return Each(blend, condition, a, b);
}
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

/// Writes a RowFunction that takes each group of lanes through all the steps of a stretch.
class StretchWriter {
public:
    StretchWriter(x86::Compiler& compiler, const Schedule& schedule, std::span<const std::optional<RowOperand>> places)
        : cc_(compiler), schedule_(schedule), ir_(schedule.ir), places_(places) {
        ops::compiler = &compiler;
    }

    void Write(const Steps& stretch) {
        ForEachStep(stretch, [&](const Step& step) {
            for (const Value value : schedule_.Reads(step)) ++readsLeft_[value];
        });
        asmjit::FuncNode* function = cc_.addFunc(asmjit::FuncSignatureT<void, const void*, const void*>());
        function->frame().setAvxEnabled();
        function->frame().setAvxCleanup();
        frame_ = cc_.newIntPtr();
        function->setArg(1, frame_);
        const x86::Gp bytesLeft = FromFrame(offsetof(RowFrame, bytes));
        for (const RowBase base : {kScratchBase, kInputBase, kOutputBase}) rows_[base] = Base(base);
        for (const RowBase base : {kScratchBase, kLiteralBase}) groups_[base] = Base(base);

        // The batch is charged for the group that takes the most turns.
        const bool loops = HasLoop(stretch);
        const x86::Gp counter = loops ? FromFrame(offsetof(RowFrame, turnsLeft)) : x86::Gp(), allowed = cc_.newUInt32();
        const asmjit::Label nextGroup = cc_.newLabel(), done = cc_.newLabel();
        turnsLeft_ = cc_.newUInt32();
        outOfTurns_ = cc_.newLabel();
        if (loops) cc_.mov(allowed, x86::dword_ptr(counter));

        cc_.align(asmjit::AlignMode::kCode, 16);
        cc_.bind(nextGroup);
        if (loops) cc_.mov(turnsLeft_, allowed);
        WriteSteps(stretch);
        if (loops) {
            cc_.cmp(turnsLeft_, x86::dword_ptr(counter));
            cc_.cmova(turnsLeft_, x86::dword_ptr(counter));
            cc_.mov(x86::dword_ptr(counter), turnsLeft_);
        }
        for (const auto& [base, pointer] : rows_) cc_.add(pointer, kGroupBytes);
        cc_.sub(bytesLeft, kGroupBytes);
        cc_.jnz(nextGroup);
        if (loops) {
            cc_.jmp(done);
            cc_.bind(outOfTurns_);
            cc_.mov(x86::dword_ptr(counter), 0);
        }
        cc_.bind(done);
        cc_.endFunc();
    }

private:
    x86::Gp FromFrame(std::size_t offset) {
        const x86::Gp pointer = cc_.newIntPtr();
        cc_.mov(pointer, x86::ptr(frame_, int(offset)));
        return pointer;
    }

    x86::Gp Base(RowBase base) { return FromFrame(offsetof(RowFrame, bases) + base * sizeof(void*)); }
    bool Varies(Value value) const { return schedule_.RateOf(value) == Rate::Lane; }

    V At(const RowOperand& place, bool varies) {
        const x86::Mem low = x86::ymmword_ptr((place.step ? rows_ : groups_).at(place.base), int(place.offset));
        return {low, varies ? low.cloneAdjusted(kVectorBytes) : low};
    }

    V Read(Value value) {
        --readsLeft_[value];
        if (const auto found = registers_.find(value); found != registers_.end()) return found->second;
        return At(*places_[std::size_t(value)], Varies(value));
    }

    void Store(const RowOperand& place, V value) {
        const V from = ops::Each(ops::InRegister, value), to = At(place, true);
        cc_.emit(x86::Inst::kIdVmovaps, to.low, from.low);
        cc_.emit(x86::Inst::kIdVmovaps, to.high, from.high);
    }

    /// Gives a value registers that several instructions write to.
    const V& Pin(Value value) {
        const x86::Ymm low = cc_.newYmmPs();
        return registers_.try_emplace(value, V{low, Varies(value) ? cc_.newYmmPs() : low}).first->second;
    }

    void Define(Value value, V result, bool copied) {
        if (const std::optional<RowOperand>& place = places_[std::size_t(value)]) {
            result = ops::Each(ops::InRegister, result);
            Store(*place, result);
            // Within a branch or for a phi, the row is the one place that is always right.
            if (!copied && depth_ == 0) registers_[value] = result;
        } else if (copied || registers_.contains(value)) {
            const V& pinned = Pin(value);
            cc_.emit(x86::Inst::kIdVmovaps, pinned.low, result.low);
            if (pinned.high != pinned.low) cc_.emit(x86::Inst::kIdVmovaps, pinned.high, result.high);
        } else {
            registers_[value] = result;
        }
    }

    void WriteBroadcastFour(const Step& step, V offset) {
        const Instruction& in = ir_[step.value];
        const x86::Gp array = Base(in.op == Op::UniformFour ? kUniformBase : kTableBase), index = cc_.newUInt64();
        const V limited = ops::UMin(offset, ops::Bits(ir_.LastOffset(in)));
        cc_.vmovd(index.r32(), limited.low.as<x86::Ymm>().xmm());
        for (int at = int(in.immediate); const Value result : schedule_.Writes(step)) {
            if (readsLeft_[result] > 0 || places_[std::size_t(result)]) {
                const x86::Ymm word = ops::Emit(x86::Inst::kIdVbroadcastss, x86::dword_ptr(array, index, 0, at));
                Define(result, {word, word}, false);
            }
            at += 4;
        }
    }

    void WriteInstruction(const Step& step) {
        const Instruction& in = ir_[step.value];
        std::vector<V> operands;
        for (const Value value : schedule_.Reads(step)) operands.push_back(Read(value));
        if (in.op == Op::Output) {
            const RowOperand row{in.immediate * std::uint32_t(sizeof(Row)), kOutputBase, kGroupBytes};
            if (places_[std::size_t(in.operands[0])] != row) Store(row, operands[0]);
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

    void JumpUnless(Value condition, bool truth, const asmjit::Label& target) {
        V lanes = Read(condition);
        if (lanes.low != lanes.high) {
            const V low{lanes.low, lanes.low}, high{lanes.high, lanes.high};
            lanes = truth ? ops::Or(low, high) : ops::And(low, high);
        }
        const x86::Gp signs = cc_.newUInt32();
        cc_.vmovmskps(signs, ops::InRegister(lanes.low));
        cc_.cmp(signs, truth ? 0 : 0xff);
        cc_.je(target);
    }

    void WriteIf(const Step& step) {
        // What is read after the branch needs a value on the way round it too.
        std::unordered_map<Value, int> readsInside;
        ForEachStep(step.body, [&](const Step& inner) {
            for (const Value value : schedule_.Reads(inner)) ++readsInside[value];
        });
        ForEachStep(step.body, [&](const Step& inner) {
            for (const Value value : schedule_.Writes(inner))
                if (readsLeft_[value] > readsInside[value] && !places_[std::size_t(value)] &&
                    !registers_.contains(value))
                    Define(value, ops::Bits(0), true);
        });
        const asmjit::Label end = cc_.newLabel();
        JumpUnless(step.value, step.truth, end);
        ++depth_;
        WriteSteps(step.body);
        --depth_;
        cc_.bind(end);
    }

    /// `leave` is the end of the loop, if `steps` is the body of one.
    void WriteSteps(const Steps& steps, const asmjit::Label& leave = {}) {
        for (const Step& step : steps) {
            if (step.kind == Step::Kind::If) {
                WriteIf(step);
            } else if (step.kind == Step::Kind::LeaveUnless) {
                JumpUnless(step.value, true, leave);
                cc_.dec(turnsLeft_);
                cc_.jz(outOfTurns_);
            } else if (step.kind == Step::Kind::Loop) {
                const asmjit::Label start = cc_.newLabel(), end = cc_.newLabel();
                cc_.bind(start);
                WriteSteps(step.body, end);
                cc_.jmp(start);
                cc_.bind(end);
            } else {
                WriteInstruction(step);
            }
        }
    }

    x86::Compiler& cc_;
    const Schedule& schedule_;
    const Ir& ir_;
    std::span<const std::optional<RowOperand>> places_;
    x86::Gp frame_, turnsLeft_;
    asmjit::Label outOfTurns_;
    /// The first move on from group to group.
    std::map<RowBase, x86::Gp> rows_, groups_;
    std::unordered_map<Value, V> registers_;
    std::unordered_map<Value, int> readsLeft_;
    int depth_ = 0;
};

class Avx2Jit final : public Jit, asmjit::ErrorHandler {
public:
    ~Avx2Jit() override {
        for (const RowFunction function : functions_) runtime_->release(function);
    }

    RowFunction Compile(const Schedule& schedule, const Steps& stretch,
                        std::span<const std::optional<RowOperand>> places) override {
        asmjit::CodeHolder code;
        code.init(runtime_->environment());
        code.setErrorHandler(this);
        x86::Compiler compiler(&code);
        StretchWriter(compiler, schedule, places).Write(stretch);
        compiler.finalize();
        RowFunction function = nullptr;
        if (failed_ || runtime_->add(&function, &code) != asmjit::kErrorOk) return nullptr;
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
