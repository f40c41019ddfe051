#include "shader/interpreter.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "shader/stretches.hpp"

namespace tessera::shader {
namespace {

constexpr int kGroupsInRow = kBatchLanes / kLaneGroup;
constexpr int kMaxScratchRows = 1 << 14;

int RowsFor(std::size_t groups) { return int((groups + kGroupsInRow - 1) / kGroupsInRow); }
RowOperand RowAt(RowBase base, std::size_t row) { return {std::uint32_t(row * sizeof(Row)), base, kGroupBytes}; }
RowOperand GroupAt(RowBase base, std::size_t group) { return {std::uint32_t(group * kGroupBytes), base, 0}; }

/// Only ever read through.
template <class T>
std::byte* BaseOf(const T* data) {
    return reinterpret_cast<std::byte*>(const_cast<T*>(data));
}

}  // namespace

/// Gives every value a place, and turns steps into code.
class Interpreter::Assembler {
public:
    Assembler(Interpreter& interpreter, Schedule schedule)
        : self_(interpreter), schedule_(std::move(schedule)), ir_(schedule_.ir), places_(ir_.instructions.size()) {
        const std::vector<Value> runReads = schedule_.AllReads(schedule_.run);
        std::vector<Value> reads;
        std::ranges::set_union(runReads, schedule_.AllReads(schedule_.prepare), std::back_inserter(reads));
        PlaceLiterals(reads);
        AssemblePrepare(reads);
        AssembleRun(runReads);
    }

private:
    RowOperand& PlaceOf(Value value) {
        std::optional<RowOperand>& place = places_[std::size_t(value)];
        return place ? *place : place.emplace();
    }

    void PlaceLiterals(std::span<const Value> reads) {
        std::vector<std::uint32_t> words;
        for (const Value value : reads) {
            if (ir_[value].op != Op::Literal) continue;
            PlaceOf(value) = GroupAt(kLiteralBase, words.size());
            words.push_back(ir_[value].immediate);
        }
        self_.literals_.resize(std::size_t(RowsFor(words.size())) + 1);
        self_.operations_.broadcast(BaseOf(words.data()), words.size(), self_.literals_[0].lanes);
    }

    void AssemblePrepare(std::span<const Value> reads) {
        std::size_t groups = 0;
        for (const Value value : reads)
            if (ir_[value].op == Op::Uniform) PlaceOf(value) = {ir_[value].immediate, kUniformBase, 0};
        for (const Value value : schedule_.AllReads(schedule_.prepare)) {
            if (ir_[value].op != Op::Uniform) continue;
            PlaceOf(value) = GroupAt(kScratchBase, groups++);
            AddCall(self_.prepare_, value, {value});
        }
        ForEachStep(schedule_.prepare, [&](const Step& step) {
            for (const Value value : schedule_.Writes(step)) PlaceOf(value) = GroupAt(kScratchBase, groups++);
        });
        self_.prepareRows_ = RowsFor(groups);
        Assemble(self_.prepare_, schedule_.prepare);
    }

    void AssembleRun(std::span<const Value> reads) {
        // The JIT works on each group of lanes apart, so even what is the same in all of them takes a row.
        const Rate leastInRows = self_.jit_ ? Rate::Batch : Rate::Lane;
        std::vector<bool> inMemory(places_.size(), true);
        if (self_.jit_)
            inMemory = CutIntoStretches(schedule_, [&](Value value) { return Jit::LeavesOut(schedule_, value); });

        // A value is computed in the first output row that it goes to.

        ForEachStep(schedule_.run, [&](const Step& step) {
            if (step.kind != Step::Kind::Compute || ir_[step.value].op != Op::Output) return;
            const Value value = ir_[step.value].operands[0];
            if (schedule_.RateOf(value) != Rate::Lane || IsLeaf(ir_[value].op) || !inMemory[std::size_t(value)]) return;
            inMemory[std::size_t(value)] = false;
            PlaceOf(value) = RowAt(kOutputBase, ir_[step.value].immediate);
        });
        const Places rows = AllocatePlaces(schedule_, [&](Value value) {
            return schedule_.RateOf(value) >= leastInRows && inMemory[std::size_t(value)];
        });
        const Places groups =
            AllocatePlaces(schedule_, [&](Value value) { return schedule_.RateOf(value) < leastInRows; });

        // The scratch rows hold the private memory, the valid lanes, the values of lanes, and then groups.
        const auto validRow = std::size_t(ir_.privateRows),
                   firstGroup = (validRow + 1 + std::size_t(rows.count)) * kGroupsInRow;
        for (std::size_t value = 0; value < places_.size(); ++value) {
            if (rows.of[value] >= 0) places_[value] = RowAt(kScratchBase, validRow + 1 + std::size_t(rows.of[value]));
            if (groups.of[value] >= 0)
                places_[value] = GroupAt(kScratchBase, firstGroup + std::size_t(groups.of[value]));
        }
        std::size_t nextGroup = firstGroup + std::size_t(groups.count);
        self_.imports_ = GroupAt(kScratchBase, nextGroup);
        for (const Value value : reads)
            if (schedule_.RateOf(value) == Rate::Draw)
                self_.exports_.push_back(std::exchange(PlaceOf(value), GroupAt(kScratchBase, nextGroup++)));
        for (const Value value : reads) {
            const Op op = ir_[value].op;
            if (op == Op::Input) PlaceOf(value) = RowAt(kInputBase, ir_[value].immediate);
            if (op != Op::ValidLanes && op != Op::UsesSlopes && op != Op::StorageFact) continue;
            PlaceOf(value) = op == Op::ValidLanes ? RowAt(kScratchBase, validRow) : GroupAt(kScratchBase, nextGroup++);
            AddCall(self_.run_, value, {value});
        }
        self_.scratchRows_ = RowsFor(nextGroup);
        if (self_.scratchRows_ > kMaxScratchRows)
            Fail<NotSupportedError>("the CPU cannot run a shader that keeps more than {} values at once",
                                    kMaxScratchRows);
        Assemble(self_.run_, schedule_.run);
    }

    void AddCall(std::vector<Code>& code, Value value, const std::vector<Value>& results) {
        const Instruction& in = ir_[value];
        Call call{in.op, in.immediate};
        if (in.op == Op::Sample) call.options = ir_.samples[in.immediate];
        else if (in.op == Op::UniformFour || in.op == Op::TableFour) call.lastOffset = ir_.LastOffset(in);
        for (std::size_t index = 0; index < call.operands.size(); ++index)
            call.operands[index] =
                in.operands[index] == kNoValue ? RowOperand{0, kNullBase} : PlaceOf(in.operands[index]);
        for (std::size_t index = 0; index < results.size(); ++index) call.results[index] = PlaceOf(results[index]);
        code.push_back({.action = Action::Call, .target = std::uint32_t(self_.calls_.size())});
        self_.calls_.push_back(call);
    }

    void AddLanes(std::vector<Code>& code, Op op, RowOperand result, const std::vector<Value>& operands) {
        Code lanes{self_.operations_.lanes[std::size_t(op)], {result}};
        for (std::size_t index = 0; index < operands.size(); ++index)
            lanes.arguments.operands[index] = PlaceOf(operands[index]);
        const RowOperand& first = lanes.arguments.operands[0];
        if (op != Op::Copy || first.base != result.base || first.offset != result.offset) code.push_back(lanes);
    }

    std::size_t AddTest(std::vector<Code>& code, Action action, Value condition, bool truth) {
        code.push_back({.arguments = {PlaceOf(condition)}, .action = action, .truth = truth});
        return code.size() - 1;
    }

    void AddInstruction(std::vector<Code>& code, const Step& step) {
        const Instruction& in = ir_[step.value];
        if (in.op == Op::Barrier) AddTest(code, Action::Barrier, in.operands[0], true);
        else if (in.op == Op::Output) AddLanes(code, Op::Copy, RowAt(kOutputBase, in.immediate), {in.operands[0]});
        else if (IsCall(in.op) || HasFourResults(in.op)) AddCall(code, step.value, schedule_.Writes(step));
        else AddLanes(code, IsLaneOperation(in.op) ? in.op : Op::Copy, PlaceOf(step.value), schedule_.Reads(step));
    }

    /// Gives the position of the jump that leaves the loop, if `steps` is the body of one.
    std::size_t Assemble(std::vector<Code>& code, const Steps& steps) {
        std::size_t leave = 0;
        for (const Step& step : steps) {
            const auto start = std::uint32_t(code.size());
            if (step.kind == Step::Kind::LeaveUnless) {
                leave = AddTest(code, Action::JumpUnless, step.value, true);
            } else if (step.kind == Step::Kind::If) {
                AddTest(code, Action::JumpUnless, step.value, step.truth);
                Assemble(code, step.body);
                code[start].target = std::uint32_t(code.size());
            } else if (step.kind == Step::Kind::Stretch) {
                code.push_back({self_.jit_->Compile(schedule_, step.body, places_)});
                self_.complete_ &= code.back().function != nullptr;
                if (HasLoop(step.body)) code.push_back({.action = Action::CheckTurns});
            } else if (step.kind == Step::Kind::Loop) {
                const std::size_t exit = Assemble(code, step.body);
                code.push_back({.action = Action::JumpBack, .target = start});
                code[exit].target = std::uint32_t(code.size());
            } else {
                AddInstruction(code, step);
            }
        }
        return leave;
    }

    Interpreter& self_;
    Schedule schedule_;
    const Ir& ir_;
    std::vector<std::optional<RowOperand>> places_;
};

Interpreter::Interpreter(const Ir& ir, const Liveness& liveness, simd::Level level, std::unique_ptr<Jit> jit)
    : operations_(RowOperationsFor(level)), jit_(std::move(jit)), table_(ir.table) {
    const Assembler assembler(*this, MakeSchedule(ir, liveness, jit_ ? Driver::Compiler : Driver::Interpreter));
}

void Interpreter::Execute(const Call& call, const RowFrame& frame, Invocation* invocation) const {
    const std::array<float*, 4> results = call.Results(frame);
    const auto rows =
        std::apply([&](const auto&... operands) { return CallRows{frame.Find(operands)...}; }, call.operands);
    const auto broadcast = [&](std::uint32_t word) { operations_.broadcast(BaseOf(&word), 1, results[0]); };
    switch (call.op) {
        case Op::Sample: return CallSampler(*invocation, call.options, rows, results);
        case Op::Uniform: return operations_.broadcast(frame.bases[kUniformBase] + call.immediate, 1, results[0]);
        case Op::ValidLanes: return operations_.validLanes(results[0], invocation->batch.count);
        case Op::UsesSlopes: return broadcast(invocation->bindings.samplers[call.immediate]->usesSlopes ? ~0u : 0);
        case Op::StorageFact: return broadcast(StorageFact(invocation->bindings, call.immediate));
        case Op::UniformFour:
        case Op::TableFour: {
            const std::byte* array = frame.bases[call.op == Op::TableFour ? kTableBase : kUniformBase];
            const int count = call.results[0].step ? int(frame.bytes / sizeof(float)) : kLaneGroup;
            return operations_.loadFour(array + call.immediate, call.lastOffset, rows[0], results, count);
        }
        default: return CallMemory(*invocation, std::bit_cast<MemoryAccess>(call.immediate), rows, results);
    }
}

std::uint32_t Interpreter::Execute(std::span<const Code> code, std::uint32_t at, const RowFrame& frame,
                                   Invocation* invocation) const {
    while (at < code.size()) {
        const Code& next = code[at++];
        if (next.function) {
            next.function(next.arguments, frame);
        } else if (next.action == Action::Call) {
            const Call& call = calls_[next.target];
            const auto row = [&](int operand) { return frame.Find(call.operands[std::size_t(operand)]); };
            const CpuSampler* sampler =
                call.op == Op::Sample ? invocation->bindings.samplers[call.options.sampler] : nullptr;
            if (sampler && IsPlain(*sampler, call.options, row(kReference)))
                sampler->samplePlain(*sampler, row(kCoordinates), row(kCoordinates + 1), call.options.offset,
                                     invocation->batch.count, call.options.channels, call.Results(frame));
            else Execute(call, frame, invocation);
        } else if (next.action == Action::JumpBack) {
            CheckTurns(--invocation->turnsLeft);
            at = next.target;
        } else if (next.action == Action::CheckTurns) {
            CheckTurns(invocation->turnsLeft);
        } else {
            const RowOperand& condition = next.arguments.result;
            const bool any =
                operations_.any(frame.Find(condition), condition.step ? invocation->batch.count : 1, next.truth);
            if (next.action == Action::Barrier && any) return at;
            if (next.action == Action::JumpUnless && !any) at = next.target;
        }
    }
    return 0;
}

void Interpreter::Prepare(const std::byte* uniforms, std::byte* constants) const {
    constexpr int kFewRows = 32;
    std::array<Row, kFewRows> few;
    std::vector<Row> many(prepareRows_ > kFewRows ? std::size_t(prepareRows_) : 0);
    const Row* scratch = many.empty() ? few.data() : many.data();
    const RowFrame frame{
        {BaseOf(scratch), nullptr, nullptr, BaseOf(literals_.data()), BaseOf(uniforms), BaseOf(table_.data())}};
    Execute(prepare_, 0, frame, nullptr);
    for (std::size_t index = 0; index < exports_.size(); ++index)
        std::memcpy(constants + 4 * index, frame.Find(exports_[index]), 4);
}

void Interpreter::Run(Invocation& invocation) const {
    const Batch& batch = invocation.batch;
    const RowFrame frame{{BaseOf(batch.scratch), BaseOf(batch.inputs), BaseOf(batch.outputs), BaseOf(literals_.data()),
                          BaseOf(invocation.bindings.uniforms), BaseOf(table_.data())},
                         std::size_t(batch.count + kLaneGroup - 1) / kLaneGroup * kGroupBytes,
                         &invocation.turnsLeft};
    if (invocation.resumeAt == 0)
        operations_.broadcast(invocation.bindings.constants, exports_.size(), frame.Find(imports_));
    invocation.resumeAt = Execute(run_, invocation.resumeAt, frame, &invocation);
}

}  // namespace tessera::shader
