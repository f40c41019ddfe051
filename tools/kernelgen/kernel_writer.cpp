#include "kernel_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "shader/stretches.hpp"

namespace tessera::kernelgen {
namespace {

using namespace shader;
using Kind = Step::Kind;

/// The choices start with the number of the variant, in this many bits.
constexpr std::size_t kVariantBits = 16;

class Writer {
public:
    Writer(const Schedule& schedule, std::string_view table) : schedule_(schedule), ir_(schedule_.ir), table_(table) {
        for (const Value value : schedule.AllReads(schedule.run))
            if (schedule.RateOf(value) == Rate::Draw && ir_[value].op != Op::Uniform && ir_[value].op != Op::Variant)
                constants_.emplace(value, constants_.size());
        const std::vector<bool> inMemory = CutIntoStretches(schedule_);
        rows_ = AllocatePlaces(schedule_, [&](Value value) { return inMemory[std::size_t(value)]; });
    }

    KernelSource Write(std::string_view name) {
        Line("void Prepare{}(const std::uint64_t* choices, const std::byte* uniforms, std::byte* constants) {{", name);
        WriteChoices();
        preparing_ = true;
        WriteRegisters(schedule_.prepare);
        WriteVectorSteps(schedule_.prepare);
        preparing_ = false;
        Line("}}\n");

        Line("void Run{}(const std::uint64_t* choices, Invocation& invocation) {{", name);
        WriteChoices();
        Line("const std::byte* const uniforms = invocation.bindings.uniforms;");
        Line("const std::byte* const constants = invocation.bindings.constants;");
        Line("const Row* const inputs = invocation.batch.inputs;");
        Line("Row* const outputs = invocation.batch.outputs;");
        Line("Row* const scratch = invocation.batch.scratch;");
        Line("const int count = invocation.batch.count;");
        ForEachStep(schedule_.run, [&](const Step& step) {
            if (Is(step, Op::Barrier)) Line("if (invocation.resumeAt == {0}) goto after{0};", step.value);
        });
        WriteBatchSteps(schedule_.run);
        if (ir_.stage == Stage::Compute) Line("invocation.resumeAt = 0;");
        Line("}}\n");
        return {std::move(text_), ir_.privateRows + rows_.count, (constants_.size() + 3) / 4 * 16};
    }

private:
    template <class... Arguments>
    void Line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        const std::string line = fmt::format(format, std::forward<Arguments>(arguments)...);
        if (line.starts_with('}')) --indent_;
        text_ += std::string(std::size_t(4 * indent_), ' ') + line + '\n';
        if (line.ends_with('{')) ++indent_;
    }

    bool Is(const Step& step, Op op) const { return step.kind == Kind::Compute && ir_[step.value].op == op; }

    // ---- Expressions

    bool HasRow(Value value) const { return !preparing_ && rows_.of[std::size_t(value)] >= 0; }

    std::string RowOf(Value value) const {
        if (value == kNoValue) return "nullptr";
        if (ir_[value].op == Op::Input) return fmt::format("inputs[{}].lanes", ir_[value].immediate);
        return fmt::format("scratch[{}].lanes", ir_.privateRows + rows_.of[std::size_t(value)]);
    }

    /// The bits of a value that is known before the batch starts; empty for any other.
    std::string WordOf(Value value) const {
        const std::uint32_t immediate = ir_[value].immediate;
        switch (ir_[value].op) {
            case Op::Literal: return fmt::format("{:#x}u", immediate);
            case Op::Variant: return fmt::format("std::uint32_t(choices0 & {:#x})", (1 << kVariantBits) - 1);
            case Op::Uniform: return fmt::format("ops::WordAt(uniforms + {})", immediate);
            case Op::UsesSlopes:
                return fmt::format("(invocation.bindings.samplers[{}]->usesSlopes ? ~0u : 0u)", immediate);
            case Op::StorageFact: return fmt::format("StorageFact(invocation.bindings, {})", immediate);
            default: break;
        }
        if (preparing_ || !constants_.contains(value)) return {};
        return fmt::format("ops::WordAt(constants + {})", 4 * constants_.at(value));
    }

    std::string Read(Value value) const {
        const Instruction& in = ir_[value];
        if (in.op == Op::Uniform) return fmt::format("ops::Broadcast(uniforms + {})", in.immediate);
        if (!preparing_ && constants_.contains(value))
            return fmt::format("ops::Broadcast(constants + {})", 4 * constants_.at(value));
        if (const std::string word = WordOf(value); !word.empty()) return fmt::format("ops::Bits({})", word);
        if (in.op == Op::ValidLanes) return "ops::ValidLanes(lane, count)";
        if (registers_.contains(value) && !(in.op == Op::Phi && HasRow(value))) return fmt::format("v{}", value);
        return in.op == Op::Input || HasRow(value) ? fmt::format("ops::Load({} + lane)", RowOf(value)) : "V{}";
    }

    static std::string Choice(std::size_t index) {
        return fmt::format("choices{} >> {} & 1", (index + kVariantBits) / 64, (index + kVariantBits) % 64);
    }

    std::string Test(Value value, bool truth, bool wholeBatch) const {
        if (const std::string word = WordOf(value); !word.empty())
            return fmt::format("{} {} 0", word, truth ? "!=" : "==");
        if (ir_[value].op == Op::ValidLanes) return "true";
        if (wholeBatch) return fmt::format("ops::AnyInRow({}, count, {})", RowOf(value), truth);
        return fmt::format(fmt::runtime(truth ? "ops::Any({})" : "ops::Any(ops::Not({}))"), Read(value));
    }

    std::string Expression(const Step& step) const {
        const Instruction& in = ir_[step.value];
        std::vector<std::string> operands;
        for (const Value value : schedule_.Reads(step)) operands.push_back(Read(value));
        if (!IsLaneOperation(in.op)) return operands[0];
        if (in.op == Op::Select && in.operands[0] == kNoValue)
            return fmt::format("{} ? {} : {}", Choice(in.immediate), operands[0], operands[1]);
        if (in.op == Op::Select && !WordOf(in.operands[0]).empty())
            return fmt::format("{} ? {} : {}", Test(in.operands[0], true, false), operands[1], operands[2]);
        return fmt::format("ops::{}({})", kLaneOperations[std::size_t(in.op)].name, fmt::join(operands, ", "));
    }

    // ---- Statements

    void WriteChoices() {
        for (std::size_t word = 0; word < ChoicesOf(schedule_, 0).size(); ++word)
            Line("const std::uint64_t choices{0} = choices[{0}];", word);
    }

    void WriteRegisters(const Steps& stretch) {
        registers_.clear();
        ForEachStep(stretch, [&](const Step& step) {
            for (const Value value : schedule_.Writes(step)) registers_.insert(value);
        });
        if (!registers_.empty()) Line("V v{}{{}};", fmt::join(registers_, "{}, v"));
    }

    void WriteInstruction(const Step& step) {
        const Instruction& in = ir_[step.value];
        if (in.op == Op::Output) {
            Line("ops::Store({}, outputs[{}].lanes + lane);", Expression(step), in.immediate);
        } else if (HasFourResults(in.op)) {
            Line("ops::{}Four({} + {}, {}, {}, v{});",
                 schedule_.RateOf(step.value) == Rate::Lane ? "Load" : "Broadcast",
                 in.op == Op::UniformFour ? "uniforms" : fmt::format("reinterpret_cast<const std::byte*>({})", table_),
                 in.immediate, ir_.LastOffset(in), Expression(step), fmt::join(schedule_.Writes(step), ", v"));
        } else {
            Line("v{} = {};", step.value, Expression(step));
        }
        for (const Value value : schedule_.Writes(step)) {
            if (HasRow(value)) Line("ops::Store(v{}, {} + lane);", value, RowOf(value));
            if (constants_.contains(value))
                Line("ops::StoreFirstLane(v{}, constants + {});", value, 4 * constants_.at(value));
        }
    }

    /// False if the step is an instruction or a move.
    bool WriteControl(const Step& step, bool wholeBatch) {
        if (step.kind == Kind::LeaveUnless) {
            Line("if (!({})) break;", Test(step.value, true, wholeBatch));
            Line("CheckTurns(--{});", wholeBatch ? "invocation.turnsLeft" : "turnsLeft");
            return true;
        }
        if (step.kind == Kind::If) Line("if ({}) {{", Test(step.value, step.truth, wholeBatch));
        else if (step.kind == Kind::IfVariant) Line("if ({}) {{", Choice(std::size_t(step.value)));
        else if (step.kind == Kind::Loop) Line("for (;;) {{");
        else return false;
        if (wholeBatch) WriteBatchSteps(step.body);
        else WriteVectorSteps(step.body);
        Line("}}");
        return true;
    }

    void WriteVectorSteps(const Steps& steps) {
        for (const Step& step : steps)
            if (!WriteControl(step, false)) WriteInstruction(step);
    }

    void WriteStretch(const Steps& stretch) {
        const bool loops = HasLoop(stretch);
        if (loops) {
            // The batch is charged for the vector that takes the most turns.
            Line("{{");
            Line("const std::uint32_t allowed = invocation.turnsLeft;");
        }
        Line("for (int lane = 0; lane < count; lane += ops::kLanes) {{");
        if (loops) Line("std::uint32_t turnsLeft = allowed;");
        WriteRegisters(stretch);
        WriteVectorSteps(stretch);
        if (loops) Line("invocation.turnsLeft = HWY_MIN(invocation.turnsLeft, turnsLeft);");
        Line("}}");
        if (loops) Line("}}");
    }

    void WriteCall(const Step& step) {
        const Instruction& in = ir_[step.value];
        std::vector<std::string> operands, results;
        for (const Value value : std::span(in.operands).first<kCallOperands>()) operands.push_back(RowOf(value));
        for (const Value value : schedule_.Writes(step)) results.push_back(RowOf(value));
        if (in.op == Op::Barrier) {
            Line("invocation.resumeAt = {};", step.value);
            Line("if ({}) return;", Test(in.operands[0], true, true));
            Line("after{}:;", step.value);
        } else if (in.op == Op::Sample) {
            const SampleOptions& options = ir_.samples[in.immediate];
            Line("CallSampler(invocation, {{{}, SampleKind({}), {{{}}}, {}, {}, {}}}, {{{}}}, {{{}}});",
                 options.sampler, int(options.kind), fmt::join(options.offset, ", "), options.gatherChannel,
                 options.slopesFromQuads, options.channels, fmt::join(operands, ", "), fmt::join(results, ", "));
        } else {
            const auto access = std::bit_cast<MemoryAccess>(in.immediate);
            Line("CallMemory(invocation, {{MemoryAction({}), MemorySpace({}), {}, {}}}, {{{}}}, {{{}}});",
                 int(access.action), int(access.space), int(access.moreWords), int(access.resource),
                 fmt::join(operands, ", "), fmt::join(results, ", "));
        }
    }

    void WriteBatchSteps(const Steps& steps) {
        for (const Step& step : steps) {
            if (step.kind == Kind::Stretch) WriteStretch(step.body);
            else if (!WriteControl(step, true)) WriteCall(step);
        }
    }

    Schedule schedule_;
    const Ir& ir_;
    std::string_view table_;
    std::map<Value, std::size_t> constants_;
    Places rows_;
    /// What the stretch being written computes.
    std::set<Value> registers_;
    bool preparing_ = false;
    std::string text_;
    int indent_ = 0;
};

}  // namespace

KernelSource WriteKernel(const Schedule& schedule, std::string_view name, std::string_view table) {
    return Writer(schedule, table).Write(name);
}

std::vector<std::uint64_t> ChoicesOf(const Schedule& schedule, std::size_t variant) {
    std::vector<std::uint64_t> words((kVariantBits + schedule.choices.size() + 63) / 64);
    words[0] = variant;
    for (std::size_t bit = kVariantBits; const VariantSet& choice : schedule.choices) {
        words[bit / 64] |= std::uint64_t(choice[variant]) << bit % 64;
        ++bit;
    }
    return words;
}

}  // namespace tessera::kernelgen
