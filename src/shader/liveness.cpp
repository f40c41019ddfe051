#include "shader/liveness.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "shader/row_operations.hpp"

namespace tessera::shader {

Liveness::Liveness(const Ir& ir, const VariantSet& variants, std::span<const std::uint64_t> rowsRead)
    : ir_(ir), all_(variants), live_(ir.instructions.size()), true_(live_.size()), false_(live_.size()) {
    FindTruths();
    MarkEffects(rowsRead);
    while (Propagate()) continue;
}

void Liveness::FindTruths() {
    // The values that follow from the variant alone, in each variant.
    std::unordered_map<Value, std::array<std::uint32_t, kMaxVariants>> tables;
    for (Value value = 0; value < ir_.Size(); ++value) {
        const Instruction& in = ir_[value];
        const Value a = in.operands[0], b = in.operands[1], c = in.operands[2];
        VariantSet &yes = true_[std::size_t(value)], &no = false_[std::size_t(value)];
        const auto tabulated = [&](Value operand) {
            return operand == kNoValue || ir_[operand].op == Op::Literal || tables.contains(operand);
        };
        if (in.op == Op::Variant ||
            (IsLaneOperation(in.op) && !tables.empty() && std::ranges::all_of(in.operands, tabulated))) {
            auto& table = tables[value];
            for (std::uint32_t variant = 0; variant < kMaxVariants; ++variant) {
                if (!all_[variant]) continue;
                const auto bits = [&](Value operand) {
                    if (operand == kNoValue) return 0u;
                    return ir_[operand].op == Op::Literal ? ir_[operand].immediate : tables.at(operand)[variant];
                };
                table[variant] = in.op == Op::Variant ? variant : Evaluate(in.op, {bits(a), bits(b), bits(c)});
                yes[variant] = table[variant] == ~0u;
                no[variant] = table[variant] == 0;
            }
        } else if (in.op == Op::Literal) {
            if (in.immediate == ~0u) yes = all_;
            if (in.immediate == 0) no = all_;
        } else if (in.op == Op::Spread || in.op == Op::Not) {
            yes = True(a), no = False(a);
            if (in.op == Op::Not) std::swap(yes, no);
        } else if (in.op == Op::Both || in.op == Op::And) {
            yes = True(a) & True(b), no = False(a) | False(b);
        } else if (in.op == Op::Or) {
            yes = True(a) | True(b), no = False(a) & False(b);
        } else if (in.op == Op::Select) {
            yes = (True(a) & True(b)) | (False(a) & True(c)), no = (True(a) & False(b)) | (False(a) & False(c));
        }
    }
}

void Liveness::MarkEffects(std::span<const std::uint64_t> rowsRead) {
    std::vector<VariantSet> running{all_};
    for (Value value = 0; value < ir_.Size(); ++value) {
        const Instruction& in = ir_[value];
        VariantSet& live = live_[std::size_t(value)];
        if (in.op == Op::Store || in.op == Op::Atomic) {
            live = running.back() & ~False(in.operands[kWritingLanes]);
        } else if (in.op == Op::Barrier || in.op == Op::Loop) {
            live = running.back() & ~False(in.operands[0]);
            if (in.op == Op::Loop) running.push_back(live);
        } else if (in.op == Op::Repeat) {
            live = running.back();
            running.pop_back();
        } else if (in.op == Op::Output) {
            live = all_;
            if (ir_.stage == Stage::Fragment && in.immediate == kDiscardRow) live &= ~False(in.operands[0]);
            for (std::size_t variant = 0; in.immediate < kLocationRows && variant < rowsRead.size(); ++variant)
                if (!(rowsRead[variant] >> in.immediate & 1)) live.reset(variant);
        }
    }
}

/// True if something changed that this pass had already gone by.
bool Liveness::Propagate() {
    bool again = false;
    for (Value value = ir_.Size() - 1; value >= 0; --value) {
        const Instruction& in = ir_[value];
        const VariantSet live = Live(value);
        if (live.none()) continue;
        for (std::size_t index = 0; index < in.operands.size(); ++index) {
            const Value operand = in.operands[index];
            if (operand == kNoValue) continue;
            VariantSet needed = live;
            if (in.op == Op::Select && index == 0 && IsDecided(operand, live)) continue;
            if ((in.op == Op::Select || in.op == Op::Both) && index == 1) needed &= ~False(in.operands[0]);
            if (in.op == Op::Select && index == 2) needed &= ~True(in.operands[0]);
            again |= operand > value && (needed & ~Live(operand)).any();
            live_[std::size_t(operand)] |= needed;
        }
    }
    return again;
}

SlopeNeeds Liveness::SlopesOf(const Instruction& sample, std::size_t variant) const {
    SlopeNeeds needs{.quads = ir_.samples[sample.immediate].slopesFromQuads};
    std::vector<Value> waiting(sample.operands.begin() + kSlopesX, sample.operands.begin() + kLod);
    std::set<Value> seen;
    while (!waiting.empty()) {
        const Value value = waiting.back();
        waiting.pop_back();
        if (value == kNoValue || !Live(value)[variant] || !seen.insert(value).second) continue;
        const Instruction& in = ir_[value];
        if (in.op == Op::AcrossX || in.op == Op::AcrossY) needs.quads = true;
        else if (in.op == Op::Input && in.immediate >= kSlopeXRow)
            needs.varyings |= std::uint64_t{1} << (in.immediate - kSlopeXRow) % kLocationRows;
        else if (IsLaneOperation(in.op) || in.op == Op::Spread)
            waiting.insert(waiting.end(), in.operands.begin(), in.operands.begin() + 3);
    }
    return needs;
}

/// Groups may run in any order if nothing reads what their atomics give or change, and each word sees one operation.
bool Liveness::OrdersGroups(std::size_t variant) const {
    const auto accessOf = [&](Value value) { return std::bit_cast<MemoryAccess>(ir_[value].immediate); };
    const auto isOnStorage = [&](Value value) {
        return IsCall(ir_[value].op) && ir_[value].op != Op::Sample && accessOf(value).space == MemorySpace::Storage;
    };
    // For each resource and action, the addresses. Nothing stands for a computed one.
    std::map<int, std::map<MemoryAction, std::set<std::optional<std::uint32_t>>>> resources;
    for (Value value = 0; value < ir_.Size(); ++value) {
        if (!Live(value)[variant]) continue;
        for (const Value operand : ir_[value].operands)
            if (operand != kNoValue && ir_[operand].op == Op::Atomic && isOnStorage(operand)) return true;
        if (!isOnStorage(value)) continue;
        const Instruction& address = ir_[ir_[ir_[value].operands[kAddress]].operands[0]];
        resources[accessOf(value).resource][accessOf(value).action].insert(
            address.op == Op::Literal ? std::optional(address.immediate) : std::nullopt);
    }
    for (const auto& [resource, actions] : resources) {
        if (actions.rbegin()->first <= MemoryAction::Store) continue;
        if (actions.begin()->first <= MemoryAction::CompareExchange) return true;
        std::set<std::optional<std::uint32_t>> taken;
        for (const auto& [action, addresses] : actions)
            for (const std::optional<std::uint32_t> address : addresses)
                if (actions.size() > 1 && (!address || !taken.insert(address).second)) return true;
    }
    return false;
}

KernelInfo Liveness::Describe(std::size_t variant) const {
    KernelInfo info{.uniformRegisters = 0};
    const bool fragment = ir_.stage == Stage::Fragment;
    for (Value value = 0; value < ir_.Size(); ++value) {
        if (!Live(value)[variant]) continue;
        const Instruction& in = ir_[value];
        const std::uint32_t row = in.immediate;
        if (in.op == Op::Input) {
            if (row < kLocationRows) info.inputs |= std::uint64_t{1} << row;
            info.readsVertexIndex |= !fragment && row == kVertexIndexRow;
            info.readsInstanceIndex |= !fragment && row == kInstanceIndexRow;
            info.readsFragCoord |= fragment && row >= kFragCoordRow && row < kFrontFacingRow;
            info.readsFrontFacing |= fragment && row == kFrontFacingRow;
        } else if (in.op == Op::Output) {
            if (row < kLocationRows) info.outputs |= std::uint64_t{1} << row;
            info.writesDepth |= fragment && row == kFragDepthRow;
            info.discards |= fragment && row == kDiscardRow;
        } else if (in.op == Op::Uniform || in.op == Op::UniformFour) {
            info.uniformRegisters |= std::uint64_t{1} << (in.op == Op::Uniform ? std::min(in.immediate / 16, 63U) : 63);
        } else if (in.op == Op::AcrossX || in.op == Op::AcrossY) {
            info.needsQuads |= in.immediate == kExplicitDerivative;
        } else if (in.op == Op::Atomic) {
            info.hasStorageAtomics |= std::bit_cast<MemoryAccess>(in.immediate).space == MemorySpace::Storage;
        } else if (in.op == Op::Sample) {
            const SlopeNeeds needs = SlopesOf(in, variant);
            SlopeNeeds& sum = info.slopes.at(std::size_t(ir_.samples[in.immediate].sampler));
            sum = {sum.varyings | needs.varyings, sum.quads || needs.quads};
        }
    }
    info.ordersGroups = info.hasStorageAtomics && OrdersGroups(variant);
    info.flatInputs = ir_.flatInputs & info.inputs;
    info.screenLinearInputs = ir_.screenLinearInputs & info.inputs;
    return info;
}

}  // namespace tessera::shader
