#include "shader/loop_bounds.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

#include "base/fail.hpp"
#include "shader/spirv_editor.hpp"

namespace tessera::shader {
namespace {

using Code = std::span<const SpirvInstruction>;

/// Loops that take no more turns than this, nested ones included, are left for the driver to unroll.
constexpr double kMostUncountedTurns = 1024;
constexpr double kUnknown = INFINITY;

struct Loop {
    const SpirvInstruction *function, *label, *merge;
};

/// Finds the loops that are not known to be short.
class LoopFinder {
public:
    explicit LoopFinder(const SpirvModule& module) : module_(module) {
        for (const SpirvInstruction& in : module.Instructions()) {
            if (in.op == spv::OpLoad) continue;
            for (const spv::Id pointer : PointerOperands(in)) writers_[pointer].push_back(&in);
        }
        TurnsOfFunction(module.EntryPoint()[1]);
    }

    std::vector<Loop> unbounded;

private:
    double TurnsOfFunction(spv::Id id) {
        if (const auto known = functions_.find(id); known != functions_.end()) return known->second;
        const SpirvInstruction *function = &module_[id], *end = function;
        while (end->op != spv::OpFunctionEnd) ++end;
        return functions_[id] = TurnsOf(function, {function, end});
    }

    double TurnsOf(const SpirvInstruction* function, Code code) {
        double turns = 0;
        const SpirvInstruction* label = nullptr;
        for (std::size_t index = 0; index < code.size(); ++index) {
            const SpirvInstruction& in = code[index];
            if (in.op == spv::OpLabel) label = &in;
            if (in.op == spv::OpFunctionCall) turns += TurnsOfFunction(in[0]);
            if (in.op != spv::OpLoopMerge) continue;
            // Where the blocks are in an unusual order, the body is taken to be empty, and the loop is then counted.
            const SpirvInstruction* after = &module_[in[0]];
            const Code body(&in + 1, after > &in && after < code.data() + code.size() ? after : &in + 1);
            const double all = (1 + TurnsOf(function, body)) * OwnTurns(*label, in, body);
            if (!(all <= kMostUncountedTurns)) unbounded.push_back({function, label, &in});
            turns += all;
            index += body.size();
        }
        return turns;
    }

    /// NaN unless `id` is a constant small enough for steps from it to be exact.
    double Number(spv::Id id) const {
        const SpirvInstruction& constant = module_[id];
        if (constant.op != spv::OpConstant || constant.operands.size() != 1) return NAN;
        const ScalarType type = module_.ScalarTypeOf(constant.type);
        const double value = type == ScalarType::Float ? double(std::bit_cast<float>(constant[0]))
                             : type == ScalarType::Int ? double(std::int32_t(constant[0]))
                                                       : double(constant[0]);
        return std::abs(value) <= kMostUncountedTurns ? value : NAN;
    }

    /// Knows `for (i = a; i < b; i += c)` as glslang writes it, where nothing else changes `i`.
    double OwnTurns(const SpirvInstruction& label, const SpirvInstruction& merge, Code body) {
        if (body.size() < 5 || body[0].op != spv::OpBranch || body[0][0] != body[1].result) return kUnknown;
        const SpirvInstruction &load = body[2], &test = body[3], &branch = body[4];
        constexpr spv::Op kRising[]{spv::OpSLessThan,      spv::OpULessThan,      spv::OpFOrdLessThan,
                                    spv::OpSLessThanEqual, spv::OpULessThanEqual, spv::OpFOrdLessThanEqual};
        if (load.op != spv::OpLoad || std::ranges::count(kRising, test.op) == 0 || test[0] != load.result ||
            branch.op != spv::OpBranchConditional || branch[0] != test.result || branch[2] != merge[0] ||
            module_[load[0]].op != spv::OpVariable || module_[load[0]][0] != spv::StorageClassFunction)
            return kUnknown;

        // The block before the loop ends in the first store, and the continue block is the second.
        const std::vector<const SpirvInstruction*>& writers = writers_[load[0]];
        const SpirvInstruction* next = &module_[merge[1]];
        if (writers.size() != 2 || writers[0] != &label - 2 || writers[0]->op != spv::OpStore ||
            writers[1] != next + 3 || next[3].op != spv::OpStore || next[1].op != spv::OpLoad ||
            next[1][0] != load[0] || (next[2].op != spv::OpIAdd && next[2].op != spv::OpFAdd) ||
            next[2][0] != next[1].result || next[3][1] != next[2].result)
            return kUnknown;
        const double step = Number(next[2][1]), reach = Number(test[1]) - Number((*writers[0])[1]);
        return step >= 1 / kMostUncountedTurns && !std::isnan(reach) ? std::max(reach / step, 0.0) + 1 : kUnknown;
    }

    const SpirvModule& module_;
    std::unordered_map<spv::Id, std::vector<const SpirvInstruction*>> writers_;
    std::unordered_map<spv::Id, double> functions_;
};

class Bounder {
public:
    Bounder(const SpirvModule& module, std::uint32_t turns, std::optional<std::uint32_t> flagBinding)
        : module_(module),
          editor_(module),
          uint_(editor_.UintType()),
          bool_(editor_.Declare(spv::OpTypeBool, 0, {})),
          turnsLeft_(editor_.NewId()) {
        editor_.Add(spv::OpVariable, {editor_.PointerType(spv::StorageClassPrivate, uint_), turnsLeft_,
                                      spv::StorageClassPrivate, editor_.Uint(turns)});
        if (flagBinding) AddFlag(*flagBinding, turns);
    }

    /// Returning leaves every value with the dominators that it had, which a break would not.
    void Bound(const Loop& loop) {
        const SpirvInstruction &merge = *loop.merge, &branch = loop.merge[1];
        const spv::Id header = loop.label->result, check = editor_.NewId(), leave = editor_.NewId(),
                      rest = editor_.NewId();
        const auto isExit = [&](spv::Id target) { return target == merge[0] || target == merge[1]; };
        if (branch.op == spv::OpBranchConditional && !isExit(branch[1]) && !isExit(branch[2]))
            Fail<NotSupportedError>("a loop's first block has two ways into its body, so it cannot be bounded");
        if (merge[1] == header) editor_.CodeOf(merge)[2] = rest;
        lastBlockOf_[header] = rest;

        Words code;
        Write(code, spv::OpBranch, {check});
        Write(code, spv::OpLabel, {check});
        const spv::Id left = Compute(code, spv::OpLoad, uint_, {turnsLeft_});
        const spv::Id none = Compute(code, spv::OpIEqual, bool_, {left, editor_.Uint(0)});
        Write(code, spv::OpSelectionMerge, {rest, spv::SelectionControlMaskNone});
        Write(code, spv::OpBranchConditional, {none, leave, rest});
        Write(code, spv::OpLabel, {leave});
        if (flag_) Write(code, spv::OpStore, {FlagPointer(code), editor_.Uint(1)});
        const spv::Id type = loop.function->type;
        if (module_[type].op == spv::OpTypeVoid) Write(code, spv::OpReturn, {});
        else Write(code, spv::OpReturnValue, {editor_.Declare(spv::OpConstantNull, type, {})});
        Write(code, spv::OpLabel, {rest});
        Write(code, spv::OpStore, {turnsLeft_, Compute(code, spv::OpISub, uint_, {left, editor_.Uint(1)})});
        Prepend(branch, code);
    }

    Words Finish() {
        for (const SpirvInstruction& in : module_.Instructions()) {
            for (std::size_t at = 1; in.op == spv::OpPhi && at < in.operands.size(); at += 2)
                if (const auto moved = lastBlockOf_.find(in[at]); moved != lastBlockOf_.end())
                    editor_.CodeOf(in)[3 + at] = moved->second;
        }
        return editor_.Finish();
    }

private:
    spv::Id Compute(Words& code, spv::Op op, spv::Id type, Words operands) {
        const spv::Id result = editor_.NewId();
        operands.insert(operands.begin(), {type, result});
        Write(code, op, operands);
        return result;
    }

    void Prepend(const SpirvInstruction& instruction, const Words& code) {
        Words& place = editor_.CodeOf(instruction);
        place.insert(place.begin(), code.begin(), code.end());
    }

    spv::Id FlagPointer(Words& code) {
        return Compute(code, spv::OpAccessChain, editor_.PointerType(spv::StorageClassUniform, uint_),
                       {flag_, editor_.Uint(0)});
    }

    void AddFlag(std::uint32_t binding, std::uint32_t turns) {
        const spv::Id block = editor_.Declare(spv::OpTypeStruct, 0, {uint_});
        flag_ = editor_.NewId();
        editor_.Add(spv::OpVariable,
                    {editor_.PointerType(spv::StorageClassUniform, block), flag_, spv::StorageClassUniform});
        editor_.Add(spv::OpDecorate, {block, spv::DecorationBufferBlock});
        editor_.Add(spv::OpMemberDecorate, {block, 0, spv::DecorationOffset, 0});
        editor_.Add(spv::OpMemberDecorate, {block, 0, spv::DecorationCoherent});
        editor_.Add(spv::OpDecorate, {flag_, spv::DecorationDescriptorSet, kStorageSet});
        editor_.Add(spv::OpDecorate, {flag_, spv::DecorationBinding, binding});

        Words code;
        const spv::Id flag = Compute(code, spv::OpLoad, uint_, {FlagPointer(code)});
        const spv::Id clear = Compute(code, spv::OpIEqual, bool_, {flag, editor_.Uint(0)});
        Write(code, spv::OpStore,
              {turnsLeft_, Compute(code, spv::OpSelect, uint_, {clear, editor_.Uint(turns), editor_.Uint(0)})});
        const spv::Id main = module_.EntryPoint()[1];
        const SpirvInstruction* first = &module_[main] + 1;
        while (first->op == spv::OpLabel || first->op == spv::OpVariable || first->op == spv::OpLine ||
               first->op == spv::OpNoLine)
            ++first;
        Prepend(*first, code);

        // A store would otherwise make the driver shade hidden pixels too.
        const auto needsLateTests = [](const SpirvInstruction& in) {
            return in.op == spv::OpKill || in.op == spv::OpTerminateInvocation ||
                   (in.op == spv::OpDecorate && in[1] == spv::DecorationBuiltIn && in[2] == spv::BuiltInSampleMask) ||
                   (in.op == spv::OpExecutionMode &&
                    (in[1] == spv::ExecutionModeDepthReplacing || in[1] == spv::ExecutionModeEarlyFragmentTests));
        };
        if (module_.EntryPoint()[0] == spv::ExecutionModelFragment &&
            std::ranges::none_of(module_.Instructions(), needsLateTests))
            editor_.Add(spv::OpExecutionMode, {main, spv::ExecutionModeEarlyFragmentTests});
    }

    const SpirvModule& module_;
    SpirvEditor editor_;
    spv::Id uint_, bool_, turnsLeft_, flag_ = 0;
    /// For each header, the block that its branch has moved to.
    std::unordered_map<spv::Id, spv::Id> lastBlockOf_;
};

}  // namespace

std::optional<Program> BoundLoops(const Program& program, const LoopBound& bound) {
    if (program.stock != StockEffect::None) return std::nullopt;
    std::optional<Program> bounded;
    const std::size_t flagBinding = program.reflection.storage.size();
    for (std::size_t stage = 0; const auto words : {&Program::vertex, &Program::fragment, &Program::compute}) {
        const bool reports = bound.reports[stage++];
        if ((program.*words).empty()) continue;
        const SpirvModule module(program.*words);
        const std::vector<Loop> loops = LoopFinder(module).unbounded;
        if (loops.empty()) continue;
        Bounder bounder(module, bound.turns, reports ? std::optional(std::uint32_t(flagBinding)) : std::nullopt);
        for (const Loop& loop : loops) bounder.Bound(loop);
        if (!bounded) bounded = program;
        (*bounded).*words = bounder.Finish();
        if (reports) bounded->reflection.storage.resize(flagBinding + 1, {.name = "the flag for endless loops"});
    }
    return bounded;
}

}  // namespace tessera::shader
