#include "shader/lower_flow.hpp"

#include <algorithm>
#include <ranges>

#include "base/fail.hpp"

namespace tessera::shader {
namespace {

constexpr std::size_t kMaxBlocks = 1 << 13, kMaxWork = 1 << 27;
/// The work of lowering one instruction, in units of copying one slot.
constexpr std::size_t kInstructionWork = 32;
constexpr int kMaxDepth = 64, kMaxUnrolledTurns = 128;
/// Instructions. A loop that lanes can leave early is better left as one.
constexpr Value kUnrollingBudget = 2500, kUnrollingBudgetWithExits = 400;

std::vector<spv::Id> SuccessorsOf(const SpirvInstruction& last) {
    if (last.op == spv::OpBranch) return {last[0]};
    if (last.op == spv::OpBranchConditional) return {last[2], last[1]};
    std::vector<spv::Id> targets;
    for (std::size_t index = 1; last.op == spv::OpSwitch && index < last.operands.size(); index += 2)
        targets.push_back(last[index]);
    return targets;
}

const SpirvInstruction* MergeOf(std::span<const SpirvInstruction> block) {
    const SpirvInstruction& merge = block[block.size() - 2];
    return merge.op == spv::OpSelectionMerge || merge.op == spv::OpLoopMerge ? &merge : nullptr;
}

bool IsSampling(spv::Op op) {
    return (op >= spv::OpImageSampleImplicitLod && op <= spv::OpImageDrefGather) || op == spv::OpImageQuerySizeLod ||
           op == spv::OpImageQueryLod || op == spv::OpImageQueryLevels;
}

}  // namespace

// ---- Reading the functions

Flow::Flow(Scope& scope, const Reflection& reflection)
    : scope_(scope),
      builder_(scope.builder),
      memory_(scope, reflection, here_.slots, [this] { return Lanes(); }),
      loopLanes_(builder_.Leaf(Op::ValidLanes)),
      discarded_(builder_.Constant(kFalse)) {
    const std::span<const SpirvInstruction> code = scope.module.Instructions();
    const auto firstFunction = std::ranges::find(code, spv::OpFunction, &SpirvInstruction::op);
    const std::span globals(code.begin(), firstFunction);
    for (const SpirvInstruction& in : globals)
        if (in.op == spv::OpVariable) memory_.Declare(in);
    for (auto start = firstFunction, at = start; at != code.end(); ++at) {
        if (at->op == spv::OpFunction) start = at;
        if (at->op == spv::OpFunctionEnd) ReadFunction({start, at});
    }
    for (const SpirvInstruction& in : globals)
        if (in.op == spv::OpVariable) memory_.Initialise(in);
}

void Flow::ReadFunction(std::span<const SpirvInstruction> code) {
    Function& function = functions_[code[0].result];
    function.firstSlot = memory_.AddSlots(code[0].type);
    for (const SpirvInstruction& in : code) {
        if (in.op == spv::OpFunctionParameter) function.parameters.push_back(in.result);
        if (in.op == spv::OpVariable) memory_.Declare(in);
        if (in.op == spv::OpPhi) phiSlots_[in.result] = memory_.AddSlots(in.type);
    }
    OrderBlocks(function, code);
    KeepEscapingValues(function);
    function.endSlot = here_.slots.size();
}

void Flow::OrderBlocks(Function& function, std::span<const SpirvInstruction> code) const {
    std::unordered_map<spv::Id, std::span<const SpirvInstruction>> unvisited;
    const auto entry = std::ranges::find(code, spv::OpLabel, &SpirvInstruction::op);
    for (auto start = entry; start != code.end();) {
        const auto end = std::ranges::find(start + 1, code.end(), spv::OpLabel, &SpirvInstruction::op);
        auto last = end;
        while (last[-1].op == spv::OpLine || last[-1].op == spv::OpNoLine) --last;
        unvisited[start->result] = {start, last};
        start = end;
    }
    if (unvisited.empty() || unvisited.size() > kMaxBlocks)
        Fail<NotSupportedError>("the CPU cannot run a function with no blocks, or more than {}", kMaxBlocks);

    // Reverse postorder. Visiting a construct's merge and continue blocks first puts them last.
    const auto visit = [&](const auto& self, spv::Id label) -> void {
        const auto node = unvisited.extract(label);
        if (!node) return;
        if (const SpirvInstruction* merge = MergeOf(node.mapped())) {
            self(self, (*merge)[0]);
            if (merge->op == spv::OpLoopMerge) self(self, (*merge)[1]);
        }
        for (const spv::Id successor : SuccessorsOf(node.mapped().back())) self(self, successor);
        function.blocks.push_back({node.mapped()});
    };
    visit(visit, entry->result);
    std::ranges::reverse(function.blocks);
    for (std::size_t index = 0; index < function.blocks.size(); ++index)
        function.indexOfLabel[function.blocks[index].code[0].result] = index;
    for (Block& block : function.blocks) {
        if (const SpirvInstruction* merge = MergeOf(block.code)) {
            block.merge = function.indexOfLabel.at((*merge)[0]);
            block.startsLoop = merge->op == spv::OpLoopMerge;
        }
    }
}

/// Lanes leave a loop on different turns, so a value that is used after it must travel in slots, as variables do.
void Flow::KeepEscapingValues(Function& function) {
    std::vector<Block>& blocks = function.blocks;
    if (std::ranges::none_of(blocks, &Block::startsLoop)) return;
    // A literal that happens to equal an id costs a few slots, and does no harm.
    std::unordered_map<spv::Id, std::size_t> lastUse;
    const SpirvModule& module = scope_.module;
    for (std::size_t index = blocks.size(); index-- > 0;) {
        for (const SpirvInstruction& in : std::ranges::reverse_view(blocks[index].code)) {
            // A pointer is worked out again after the loop, so its indices must get there too.
            const std::size_t use = module.IsPointer(in.result) ? std::max(index, lastUse[in.result]) : index;
            // A phi reads at the end of the block that it names.
            for (std::size_t at = 0; in.op == spv::OpPhi && at < in.operands.size(); at += 2)
                if (const auto from = function.indexOfLabel.find(in[at + 1]); from != function.indexOfLabel.end())
                    lastUse[in[at]] = std::max(lastUse[in[at]], from->second);
            for (const std::uint32_t word : in.operands)
                if (!module.IsPointer(word) || std::ranges::count(PointerOperands(in), word))
                    lastUse[word] = std::max(lastUse[word], use);
        }
    }
    for (std::size_t header = 0; header < blocks.size(); ++header) {
        const std::size_t merge = blocks[header].merge;
        for (std::size_t index = header; blocks[header].startsLoop && index < merge; ++index) {
            for (const SpirvInstruction& in : blocks[index].code) {
                if (!in.type || lastUse[in.result] < merge) continue;
                blocks[merge].escaping.push_back(in.result);
                if (!module.IsPointer(in.result) && !escapeSlots_.contains(in.result))
                    escapeSlots_[in.result] = memory_.AddSlots(in.type);
            }
        }
    }
}

// ---- Straight code and branches

Term Flow::Conjunction(std::span<const Term> conditions) const {
    Term all = builder_.Constant(kTrue);
    for (const Term condition : conditions) all = Both(all, condition);
    return all;
}

Terms Flow::ReadSlots(std::size_t first, spv::Id type) const {
    const auto start = here_.slots.begin() + std::ptrdiff_t(first);
    return {start, start + scope_.module.ScalarCount(type)};
}

std::size_t Flow::Elsewhere(const Frame& frame) const {
    std::size_t count = discards_;
    for (const auto& [block, edges] : frame.waiting) count += edges.size();
    return count;
}

Terms Flow::Call(spv::Id id) {
    const Function& function = functions_.at(id);
    const std::size_t caller = function.blocks.size();
    Frame frame{function};
    Depart(frame, caller);
    Edge entry = here_;
    frame.waiting[0].push_back(entry);
    RunBlocks(frame, 0, caller);
    if (!Arrive(frame, caller)) here_ = {{builder_.Constant(kFalse)}, std::move(entry.slots)};
    Terms result = ReadSlots(function.firstSlot, scope_.module[id].type);
    std::fill(here_.slots.begin() + std::ptrdiff_t(function.firstSlot),
              here_.slots.begin() + std::ptrdiff_t(function.endSlot), builder_.Constant(0u));
    return result;
}

void Flow::RunBlocks(Frame& frame, std::size_t first, std::size_t end) {
    if (++depth_ > kMaxDepth)
        Fail<NotSupportedError>("the CPU cannot run calls and loops that are nested more than {} deep", kMaxDepth);
    for (std::size_t index = first; index < end; ++index) {
        if (!Arrive(frame, index)) continue;
        const Block& block = frame.function.blocks[index];
        if (!block.startsLoop) {
            RunBlock(frame, index);
            continue;
        }
        Depart(frame, block.merge);
        if (rolled_.contains(&block) || !TryUnrolling(frame, index))
            while (!TryLooping(frame, index)) continue;
    }
    --depth_;
}

void Flow::RunBlock(Frame& frame, std::size_t index) {
    const Block& block = frame.function.blocks[index];
    work_ += here_.slots.size() + kInstructionWork * block.code.size();
    if (work_ > kMaxWork) Fail<NotSupportedError>("the shader is too large for the CPU once its calls are inlined");
    for (const SpirvInstruction& in : block.code.first(block.code.size() - 1)) {
        Execute(in);
        if (const auto slot = escapeSlots_.find(in.result); slot != escapeSlots_.end())
            std::ranges::copy(scope_[in.result], here_.slots.begin() + std::ptrdiff_t(slot->second));
    }
    if (block.merge && !block.startsLoop) Depart(frame, block.merge);
    Terminate(frame, index);
}

void Flow::Execute(const SpirvInstruction& in) {
    switch (in.op) {
        case spv::OpLabel:
        case spv::OpNop:
        case spv::OpLine:
        case spv::OpNoLine:
        case spv::OpSelectionMerge:
        case spv::OpLoopMerge:
        // A group runs on one thread, and atomics are sequentially consistent.
        case spv::OpMemoryBarrier: break;
        case spv::OpControlBarrier: builder_.Append(MakeInstruction(Op::Barrier, 0, {Lanes()})); break;
        case spv::OpPhi: scope_.values[in.result] = ReadSlots(phiSlots_.at(in.result), in.type); break;
        case spv::OpFunctionCall: {
            const std::vector<spv::Id>& parameters = functions_.at(in[0]).parameters;
            for (std::size_t index = 0; index < parameters.size(); ++index)
                if (!memory_.Alias(parameters[index], in[index + 1]))
                    scope_.values[parameters[index]] = scope_[in[index + 1]];
            scope_.values[in.result] = Call(in[0]);
            break;
        }
        default:
            if (!memory_.Execute(in))
                scope_.values[in.result] = IsSampling(in.op) ? LowerSampling(scope_, in) : LowerValue(scope_, in);
    }
}

void Flow::Terminate(Frame& frame, std::size_t index) {
    const Function& function = frame.function;
    const SpirvInstruction& in = function.blocks[index].code.back();
    const spv::Id label = function.blocks[index].code[0].result;
    const Term always = builder_.Constant(kTrue);
    std::map<spv::Id, Term> conditions;
    const auto add = [&](spv::Id target, Term condition) {
        Term& sum = conditions[target];
        sum = sum ? sum | condition : condition;
    };
    switch (in.op) {
        case spv::OpBranch: add(in[0], always); break;
        case spv::OpBranchConditional:
            add(in[1], scope_[in[0]][0]);
            add(in[2], ~scope_[in[0]][0]);
            break;
        case spv::OpSwitch: {
            Term matched = ~always;
            for (std::size_t at = 2; at < in.operands.size(); at += 2) {
                add(in[at + 1], IEqual(scope_[in[0]][0], in[at]));
                matched = matched | IEqual(scope_[in[0]][0], in[at]);
            }
            add(in[1], ~matched);
            break;
        }
        case spv::OpReturnValue:
            std::ranges::copy(scope_[in[0]], here_.slots.begin() + std::ptrdiff_t(function.firstSlot));
            [[fallthrough]];
        case spv::OpReturn: frame.waiting[function.blocks.size()].push_back(std::move(here_)); break;
        case spv::OpKill:
        case spv::OpTerminateInvocation:
            discarded_ = discarded_ | Conjunction(here_.path);
            ++discards_;
            break;
        default: break;
    }
    for (const auto& [target, condition] : conditions) Follow(frame, label, target, condition);
}

void Flow::Follow(Frame& frame, spv::Id from, spv::Id to, Term condition) {
    const std::size_t index = frame.function.indexOfLabel.at(to);
    if (condition.Known() == kFalse) return;
    Edge& edge = frame.waiting[index].emplace_back(here_);
    if (!condition.Known()) edge.path.push_back(condition);
    for (const SpirvInstruction& in : frame.function.blocks[index].code)
        for (std::size_t at = 0; in.op == spv::OpPhi && at < in.operands.size(); at += 2)
            if (in[at + 1] == from)
                std::ranges::copy(scope_[in[at]], edge.slots.begin() + std::ptrdiff_t(phiSlots_.at(in.result)));
}

void Flow::Depart(Frame& frame, std::size_t merge) const { frame.departures[merge] = {here_.path, Elsewhere(frame)}; }

/// Gathers the lanes that wait for a block. False if there are none.
bool Flow::Arrive(Frame& frame, std::size_t index) {
    auto edges = frame.waiting.extract(index);
    auto departure = frame.departures.extract(index);
    if (!edges) return false;
    here_ = Merge(std::move(edges.mapped()));
    if (departure && departure.mapped().elsewhere == Elsewhere(frame)) here_.path = std::move(departure.mapped().path);
    if (index == frame.function.blocks.size()) return true;
    for (const spv::Id id : frame.function.blocks[index].escaping) {
        if (scope_.module.IsPointer(id)) Execute(scope_.module[id]);
        else scope_.values[id] = ReadSlots(escapeSlots_.at(id), scope_.module[id].type);
    }
    return true;
}

/// Joins the edges that parted last first, so that each Select tests only what tells two of them apart.
Flow::Edge Flow::Merge(std::vector<Edge> edges) const {
    std::ranges::stable_sort(edges, [](const Edge& a, const Edge& b) {
        return std::ranges::lexicographical_compare(a.path, b.path, {}, &Term::value, &Term::value);
    });
    const auto common = [&](std::size_t index) {
        return std::size_t(std::ranges::mismatch(edges[index].path, edges[index + 1].path).in1 -
                           edges[index].path.begin());
    };
    while (edges.size() > 1) {
        std::size_t best = 0;
        for (std::size_t index = 1; index + 1 < edges.size(); ++index)
            if (common(index) > common(best)) best = index;
        const std::size_t shared = common(best);
        Edge &kept = edges[best], &other = edges[best + 1];
        if (other.path.size() < kept.path.size()) std::swap(kept, other);
        const Term mine = Conjunction(std::span(kept.path).subspan(shared));
        const Term theirs = Conjunction(std::span(other.path).subspan(shared));
        for (std::size_t slot = 0; slot < kept.slots.size(); ++slot)
            if (kept.slots[slot] != other.slots[slot])
                kept.slots[slot] = Select(mine, kept.slots[slot], other.slots[slot]);
        kept.path.resize(shared);
        if (mine != ~theirs) kept.path.push_back(mine | theirs);
        edges.erase(edges.begin() + std::ptrdiff_t(best) + 1);
    }
    return std::move(edges[0]);
}

// ---- Loops

void Flow::RunTurn(Frame& loop, std::size_t header) {
    RunBlock(loop, header);
    RunBlocks(loop, header + 1, loop.function.blocks[header].merge);
}

void Flow::Rewind(const Mark& mark, Edge entry) {
    builder_.Undo(mark.size);
    discarded_ = mark.discarded;
    discards_ = mark.discards;
    here_ = std::move(entry);
}

bool Flow::TryUnrolling(Frame& frame, std::size_t header) {
    const Mark mark{builder_.ir.Size(), discarded_, discards_};
    Edge entry = here_;
    Frame loop{frame.function};
    for (int turn = 0; turn < kMaxUnrolledTurns; ++turn) {
        RunTurn(loop, header);
        if (!Arrive(loop, header)) {
            for (auto& [target, edges] : loop.waiting)
                std::ranges::move(edges, std::back_inserter(frame.waiting[target]));
            return true;
        }
        const Value budget = loop.waiting.empty() ? kUnrollingBudget : kUnrollingBudgetWithExits;
        if (builder_.ir.Size() - mark.size > budget) break;
    }
    rolled_.insert(&frame.function.blocks[header]);
    Rewind(mark, std::move(entry));
    return false;
}

/// In each lane, `value` as it was on the turn when `taken` held, or else 0.
Term Flow::Accumulate(Term taken, Term value) {
    const Term before = builder_.Append(MakeInstruction(Op::Phi, 0, {builder_.Constant(0u)}));
    const Term after = Select(taken, value, before);
    builder_.ir[before.value].operands[1] = after.value;
    return after;
}

/// False if the loop turned out to change slots that it was not known to, in which case it must be tried again.
bool Flow::TryLooping(Frame& frame, std::size_t header) {
    const Mark mark{builder_.ir.Size(), discarded_, discards_};
    Edge entry = here_;
    const Term outerLanes = loopLanes_, entering = Lanes(), always = builder_.Constant(kTrue);
    std::set<std::size_t>& carried = carriedSlots_[&frame.function.blocks[header]];

    const Value start = builder_.Append(MakeInstruction(Op::Loop, 0, {entering})).value;
    // This leaves out which lanes entered, so that a loop with uniform conditions has uniform variables.
    const Term running = builder_.Append(MakeInstruction(Op::Phi, 0, {always}));
    for (const std::size_t slot : carried)
        here_.slots[slot] = builder_.Append(MakeInstruction(Op::Phi, 0, {entry.slots[slot]}));
    const Terms before = here_.slots;
    here_.path.clear();
    loopLanes_ = Both(entering, running);
    discarded_ = ~always;
    Frame loop{frame.function};
    RunTurn(loop, header);
    loopLanes_ = outerLanes;

    if (!Arrive(loop, header)) here_ = {{~always}, before};
    const std::size_t known = carried.size();
    for (std::size_t slot = 0; slot < before.size(); ++slot)
        if (here_.slots[slot] != before[slot]) carried.insert(slot);
    if (carried.size() != known) {
        Rewind(mark, std::move(entry));
        return false;
    }

    const Term again = Both(running, Conjunction(here_.path));
    const auto carry = [&](Term phi, Term next) {
        // The phis are assigned one after another, so none may read another.
        if (builder_.ir[next.value].op == Op::Phi) next = builder_.Append(MakeInstruction(Op::Copy, 0, {next}));
        builder_.ir[phi.value].operands[1] = next.value;
    };
    carry(running, again);
    for (const std::size_t slot : carried) carry(before[slot], here_.slots[slot]);

    for (auto& [target, edges] : loop.waiting) {
        Edge exit = Merge(std::move(edges));
        const Term taken = Both(running, Conjunction(exit.path));
        for (std::size_t slot = 0; slot < before.size(); ++slot)
            if (exit.slots[slot] != entry.slots[slot] && !builder_.IsInvariant(exit.slots[slot]))
                exit.slots[slot] = Accumulate(taken, exit.slots[slot]);
        exit.path = entry.path;
        exit.path.push_back(Accumulate(taken, always));
        frame.waiting[target].push_back(std::move(exit));
    }
    const Term discarded = discards_ == mark.discards ? ~always : Accumulate(Both(running, discarded_), always);
    builder_.Append(MakeInstruction(Op::Repeat, 0, {Both(entering, again), again}));
    builder_.Hide(start);
    discarded_ = mark.discarded | Both(Conjunction(entry.path), discarded);
    return true;
}

}  // namespace tessera::shader
