#include "shader/schedule.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <queue>
#include <utility>

namespace tessera::shader {
namespace {

constexpr std::size_t kMaxConditions = 6;
/// The least work that is worth a test, in the units of LaneOperationInfo::cost.
constexpr int kWorthUniformTest = 3, kWorthLaneTest = 14, kCallCost = 100;

/// Some lane has `value` equal to `truth`.
struct Condition {
    Value value;
    bool truth;

    auto operator<=>(const Condition&) const = default;
};
/// Sorted.
using Conditions = std::vector<Condition>;

void Insert(Conditions& conditions, Condition condition) {
    const auto at = std::ranges::lower_bound(conditions, condition);
    if (conditions.size() < kMaxConditions && (at == conditions.end() || *at != condition))
        conditions.insert(at, condition);
}

class Scheduler {
public:
    Scheduler(const Ir& ir, const Liveness& liveness, Driver driver)
        : liveness_(liveness), driver_(driver), result_{.ir = ir}, ir_(result_.ir), facts_(ir.instructions.size()) {
        FindLoops();
        ResolveVariantSelects();
        FindRates();
        DropNeedlessSpreads();
        NarrowSamples();
        if (driver == Driver::Interpreter) Fuse();
        FindNeeds();
        std::vector<Value> once;
        for (Value value = 0; value < ir_.Size(); ++value)
            if (IsStep(value) && result_.RateOf(value) <= Rate::Draw) once.push_back(value);
        std::span<const Value> rest = once;
        result_.prepare = Nest(rest, liveness.All());
        const std::vector<Value> order = OrderOfRun();
        result_.run = Nest(rest = order, liveness.All());
        Prune(result_.prepare);
        Prune(result_.run);
    }

    Schedule Take() { return std::move(result_); }

private:
    struct Facts {
        bool live = false;
        /// The innermost Loop around it. A Loop is outside itself, and its Repeat inside.
        Value loop = kNoValue;
        /// What holds whenever it is needed. Nothing until a use is seen.
        std::optional<Conditions> need{};
    };

    struct LoopFacts {
        Value repeat = kNoValue;
        std::vector<Value> phis{};
        Conditions entered{};
    };

    Facts& Of(Value value) { return facts_[std::size_t(value)]; }
    bool IsLive(Value value) const { return facts_[std::size_t(value)].live; }
    /// Whether it can be read at any point of a batch's work.
    bool IsAlwaysThere(Value value) const { return IsLeaf(ir_[value].op) || result_.RateOf(value) <= Rate::Draw; }
    bool IsStep(Value value) const {
        const Op op = ir_[value].op;
        return IsLive(value) && !IsLeaf(op) && op != Op::Result && op != Op::Phi;
    }

    void FindLoops() {
        Value loop = kNoValue;
        for (Value value = 0; value < ir_.Size(); ++value) {
            Of(value) = {liveness_.Live(value).any(), loop};
            if (ir_[value].op == Op::Loop) loop = value;
            if (ir_[value].op == Op::Phi && IsLive(value)) loops_[loop].phis.push_back(value);
            if (ir_[value].op == Op::Repeat) {
                loops_[loop].repeat = value;
                loop = Of(loop).loop;
            }
        }
    }

    /// Drops each value for which `replacement` gives another, and makes its users read that.
    template <class Replacement>
    void Replace(Replacement replacement) {
        std::vector<Value> forward(facts_.size());
        for (Value value = 0; value < ir_.Size(); ++value) {
            const Value other = IsLive(value) ? replacement(value, forward) : kNoValue;
            forward[std::size_t(value)] = other == kNoValue ? value : other;
            if (other != kNoValue) Of(value).live = false;
        }
        for (Instruction& in : ir_.instructions)
            for (Value& operand : in.operands)
                if (operand != kNoValue) operand = forward[std::size_t(operand)];
    }

    Value ChoiceOf(const VariantSet& variants) {
        std::vector<VariantSet>& choices = result_.choices;
        const auto index = Value(std::ranges::find(choices, variants) - choices.begin());
        if (index == std::ssize(choices)) choices.push_back(variants);
        return index;
    }

    void ResolveVariantSelects() {
        Replace([&](Value value, const std::vector<Value>& forward) {
            Instruction& in = ir_[value];
            if (in.op != Op::Select) return kNoValue;
            const VariantSet &live = liveness_.Live(value), &first = liveness_.True(in.operands[0]);
            if (!liveness_.IsDecided(in.operands[0], live)) return kNoValue;
            in.operands[0] = kNoValue;
            if ((live & first).any() && (live & ~first).any()) {
                in.immediate = std::uint32_t(ChoiceOf(first));
                return kNoValue;
            }
            const Value taken = forward[std::size_t(in.operands[(live & first).any() ? 1 : 2])];
            if (ir_[taken].op != Op::Phi) return taken;
            // No Phi may be the next value of another.
            in = {Op::Copy};
            in.operands[0] = taken;
            return kNoValue;
        });
    }

    static Rate LeastRate(Op op) {
        if (op == Op::Literal) return Rate::Never;
        if (op == Op::UsesSlopes || op == Op::StorageFact || op == Op::Phi) return Rate::Batch;
        if (op == Op::Input || op == Op::ValidLanes || IsCall(op) || op >= Op::Spread) return Rate::Lane;
        return Rate::Draw;
    }

    void FindRates() {
        result_.rates.resize(facts_.size());
        for (bool changed = true; std::exchange(changed, false);) {
            for (Value value = 0; value < ir_.Size(); ++value) {
                Rate rate = LeastRate(ir_[value].op);
                for (const Value operand : ir_[value].operands)
                    if (operand != kNoValue) rate = std::max(rate, result_.RateOf(operand));
                changed |= std::exchange(result_.rates[std::size_t(value)], rate) != rate;
            }
        }
    }

    void DropNeedlessSpreads() {
        Replace([&](Value value, const std::vector<Value>&) {
            const Instruction& in = ir_[value];
            if (in.op != Op::Spread) return kNoValue;
            // Generated code has no row for the valid lanes.
            const bool hasRow =
                result_.RateOf(in.operands[0]) == Rate::Lane && ir_[in.operands[0]].op != Op::ValidLanes;
            return hasRow ? in.operands[0] : kNoValue;
        });
    }

    /// Makes each Sample ask for just the channels that are read.
    void NarrowSamples() {
        for (Value value = 0; value < ir_.Size(); ++value) {
            if (!IsLive(value) || ir_[value].op != Op::Sample) continue;
            SampleOptions options = ir_.samples[ir_[value].immediate];
            options.channels = 0;
            for (int channel = 0; channel < 4; ++channel)
                options.channels |= unsigned(IsLive(value + 1 + channel)) << channel;
            ir_[value].immediate = std::uint32_t(ir_.samples.size());
            ir_.samples.push_back(options);
        }
    }

    /// Folds an operation into its only user.
    void Fuse() {
        std::vector<int> uses(facts_.size());
        for (Value value = 0; value < ir_.Size(); ++value)
            for (const Value operand : ir_[value].operands)
                if (IsLive(value) && operand != kNoValue) ++uses[std::size_t(operand)];
        static constexpr struct {
            Op outer;
            /// Which operand the inner operation gives. Its own operands come first in the fused one.
            std::size_t at;
            Op inner, fused;
        } kRules[]{{Op::Add, 0, Op::Mul, Op::MulAdd},       {Op::Add, 1, Op::Mul, Op::MulAdd},
                   {Op::Sub, 0, Op::Mul, Op::MulSub},       {Op::Sub, 1, Op::Mul, Op::NegMulAdd},
                   {Op::Mul, 0, Op::Add, Op::AddMul},       {Op::Mul, 1, Op::Add, Op::AddMul},
                   {Op::Mul, 0, Op::Sub, Op::SubMul},       {Op::Mul, 1, Op::Sub, Op::SubMul},
                   {Op::Mul, 0, Op::Mul, Op::MulMul},       {Op::Mul, 1, Op::Mul, Op::MulMul},
                   {Op::Min, 0, Op::Max, Op::Clamp},        {Op::Exp2, 0, Op::Mul, Op::MulExp2},
                   {Op::MulAdd, 0, Op::Add, Op::AddMulAdd}, {Op::MulAdd, 1, Op::Add, Op::AddMulAdd},
                   {Op::MulAdd, 0, Op::Sub, Op::SubMulAdd}, {Op::MulAdd, 1, Op::Sub, Op::SubMulAdd},
                   {Op::MulAdd, 2, Op::Mul, Op::Dot2}};
        for (Value value = ir_.Size() - 1; value >= 0; --value) {
            for (const auto& rule : kRules) {
                Instruction& in = ir_[value];
                if (!IsLive(value) || in.op != rule.outer) continue;
                const Value inner = in.operands[rule.at];
                if (ir_[inner].op != rule.inner || uses[std::size_t(inner)] != 1 ||
                    result_.RateOf(inner) != result_.RateOf(value) || Of(inner).loop != Of(value).loop)
                    continue;
                Instruction fused{rule.fused, 0, ir_[inner].operands};
                for (std::size_t from = 0, to = 2; from < 3; ++from)
                    if (from != rule.at) fused.operands[to++] = in.operands[from];
                in = fused;
                Of(inner).live = false;
            }
        }
    }

    /// Adds what follows from `value` being `truth` in some lane.
    void Assume(Conditions& conditions, Value value, bool truth, std::size_t depth = 0) const {
        const Instruction& in = ir_[value];
        if (depth > 2 * kMaxConditions || in.op == Op::ValidLanes || !IsLive(value) ||
            liveness_.IsDecided(value, liveness_.All()))
            return;
        if (in.op == Op::Not || in.op == Op::Spread) {
            Assume(conditions, in.operands[0], in.op == Op::Not ? !truth : truth, depth + 1);
        } else if (in.op == (truth ? Op::Both : Op::Or)) {
            Assume(conditions, in.operands[1], truth, depth + 1);
            Assume(conditions, in.operands[0], truth, depth + 1);
        } else {
            Insert(conditions, {value, truth});
        }
    }

    bool IsInside(Value value, Value loop) {
        return loop == kNoValue || (value > loop && value <= loops_[loop].repeat);
    }

    void Use(Value user, Value operand, Conditions conditions) {
        if (IsAlwaysThere(operand)) return;
        // What is read after a loop comes from its last turn, and no turn knows that it is the last.
        if (!IsInside(user, Of(operand).loop)) conditions.clear();
        else if (!IsInside(operand, Of(user).loop))
            for (const Condition condition : loops_[Of(user).loop].entered) Insert(conditions, condition);
        std::erase_if(conditions, [&](Condition test) { return test.value >= operand && !IsAlwaysThere(test.value); });
        std::optional<Conditions>& need = Of(operand).need;
        if (need) std::erase_if(*need, [&](Condition test) { return !std::ranges::binary_search(conditions, test); });
        else need = std::move(conditions);
    }

    void FindNeeds() {
        for (auto& [loop, facts] : loops_) Assume(facts.entered, ir_[loop].operands[0], true);
        for (Value value = ir_.Size() - 1; value >= 0; --value) {
            if (!IsLive(value) || IsAlwaysThere(value)) continue;
            const Instruction& in = ir_[value];
            if (in.op == Op::Phi) {
                Use(value, in.operands[0], {});
                continue;
            }
            // The position of the operand that says which lanes an effect is for.
            const int mask = in.op == Op::Store || in.op == Op::Atomic   ? int(kWritingLanes)
                             : in.op == Op::Loop || in.op == Op::Barrier ? 0
                                                                         : -1;
            if (mask >= 0 || !Of(value).need) Of(value).need.emplace();
            Conditions& need = *Of(value).need;
            if (mask >= 0) Assume(need, in.operands[std::size_t(mask)], true);
            if (const Value loop = Of(value).loop; loop != kNoValue)
                std::erase_if(need, [&](Condition test) { return std::ranges::count(loops_[loop].entered, test); });

            for (int index = 0; index < std::ssize(in.operands); ++index) {
                if (in.operands[std::size_t(index)] == kNoValue) continue;
                Conditions conditions = index == mask ? Conditions() : need;
                if ((in.op == Op::Select || in.op == Op::Both) && index > 0 && in.operands[0] != kNoValue)
                    Assume(conditions, in.operands[0], index == 1);
                if (in.op == Op::Sample && index >= kSlopesX && index < kLod)
                    Assume(conditions, in.operands[kUsesSlopesOperand], true);
                Use(value, in.operands[std::size_t(index)], std::move(conditions));
            }
            if (in.op == Op::Repeat) {
                Conditions again;
                Assume(again, in.operands[1], true);
                for (const Value phi : loops_[Of(value).loop].phis) Use(value, ir_[phi].operands[1], again);
            }
        }
    }

    /// The order of the source, but outputs leave as soon as they are ready. Generated code also samples as early as
    /// it can, which leaves the longest stretches of work in registers.
    std::vector<Value> OrderOfRun() {
        std::multimap<Value, Value> byPosition;
        std::vector<Value> positions(facts_.size(), kNoValue);
        for (Value value = 0; value < ir_.Size(); ++value) {
            if (!IsLive(value) || IsAlwaysThere(value)) continue;
            const Instruction& in = ir_[value];
            Value& position = positions[std::size_t(value)];
            const auto after = [&](Value other) {
                if (other == kNoValue || IsAlwaysThere(other)) return;
                position = std::max(position, positions[std::size_t(other)]);
                for (Value loop = Of(other).loop; loop != kNoValue; loop = Of(loop).loop)
                    position = std::max(position, loops_[loop].repeat);
            };
            const bool early = in.op == Op::Result || (in.op == Op::Sample && driver_ == Driver::Compiler) ||
                               (in.op == Op::Output && !IsAlwaysThere(in.operands[0]));
            if (early && Of(value).loop == kNoValue) {
                std::ranges::for_each(in.operands, after);
                for (const Condition condition : *Of(value).need) after(condition.value);
            } else {
                position = value;
            }
            if (IsStep(value)) byPosition.emplace(position, value);
        }
        std::vector<Value> order;
        for (const auto& [position, value] : byPosition) order.push_back(value);
        return order;
    }

    /// Takes instructions from `rest` for as long as they belong under the tests in `open` and in `variants`.
    Steps Nest(std::span<const Value>& rest, const VariantSet& variants, const Conditions& open = {}) {
        Steps steps;
        while (!rest.empty() && ir_[rest[0]].op != Op::Repeat) {
            const Value value = rest[0];
            const Conditions need = Of(value).need.value_or(Conditions());
            VariantSet live = liveness_.Live(value);
            if (Of(value).loop != kNoValue && !IsAlwaysThere(value)) live &= liveness_.Live(Of(value).loop);
            if (live.none()) {
                rest = rest.subspan(1);
                continue;
            }
            if ((live & ~variants).any() || !std::ranges::includes(need, open)) break;

            const auto untested =
                std::ranges::find_if(need, [&](Condition test) { return !std::ranges::count(open, test); });
            if (live != variants) {
                steps.push_back(
                    {.kind = Step::Kind::IfVariant, .value = ChoiceOf(live), .body = Nest(rest, live, open)});
            } else if (untested != need.end()) {
                Conditions inner = open;
                Insert(inner, *untested);
                steps.push_back(
                    {Step::Kind::If, untested->value, kNoValue, untested->truth, Nest(rest, variants, inner)});
            } else {
                rest = rest.subspan(1);
                if (ir_[value].op == Op::Loop) AddLoop(steps, value, rest);
                else steps.push_back({.value = value});
            }
        }
        return steps;
    }

    void AddLoop(Steps& steps, Value loop, std::span<const Value>& rest) {
        Steps body = Nest(rest, liveness_.Live(loop));
        body.push_back({Step::Kind::LeaveUnless, ir_[rest[0]].operands[0]});
        rest = rest.subspan(1);
        for (const Value phi : loops_[loop].phis) {
            steps.push_back({Step::Kind::Move, phi, ir_[phi].operands[0]});
            body.push_back({Step::Kind::Move, phi, ir_[phi].operands[1]});
        }
        steps.push_back({.kind = Step::Kind::Loop, .body = std::move(body)});
    }

    /// Removes the tests that cost more than they can save, and gives the cost of the steps.
    int Prune(Steps& steps) const {
        int total = 0;
        Steps kept;
        for (Step& step : steps) {
            int cost = Prune(step.body);
            if (step.kind == Step::Kind::Loop) cost += kCallCost;
            if (step.kind == Step::Kind::Compute) {
                const Op op = ir_[step.value].op;
                cost = IsLaneOperation(op)                    ? kLaneOperations[std::size_t(op)].cost
                       : op == Op::Output || op == Op::Spread ? 1
                                                              : kCallCost;
            }
            total += cost;
            const bool test = step.kind == Step::Kind::If || step.kind == Step::Kind::IfVariant;
            const bool byLane = step.kind == Step::Kind::If && result_.RateOf(step.value) == Rate::Lane;
            if (test && cost < (byLane ? kWorthLaneTest : kWorthUniformTest))
                std::ranges::move(step.body, std::back_inserter(kept));
            else kept.push_back(std::move(step));
        }
        steps = std::move(kept);
        return total;
    }

    const Liveness& liveness_;
    Driver driver_;
    Schedule result_;
    Ir& ir_;
    std::vector<Facts> facts_;
    std::map<Value, LoopFacts> loops_;
};

}  // namespace

Schedule MakeSchedule(const Ir& ir, const Liveness& liveness, Driver driver) {
    return Scheduler(ir, liveness, driver).Take();
}

void ForEachStep(const Steps& steps, const std::function<void(const Step&)>& visit) {
    for (const Step& step : steps) {
        visit(step);
        ForEachStep(step.body, visit);
    }
}

std::vector<Value> Schedule::Reads(const Step& step) const {
    if (step.kind == Step::Kind::If || step.kind == Step::Kind::LeaveUnless) return {step.value};
    if (step.kind == Step::Kind::Move) return {step.source};
    std::vector<Value> reads;
    if (step.kind == Step::Kind::Compute)
        std::ranges::remove_copy(std::span(ir[step.value].operands).first<kCallOperands>(), std::back_inserter(reads),
                                 kNoValue);
    return reads;
}

std::vector<Value> Schedule::Writes(const Step& step) const {
    if (step.kind != Step::Kind::Compute && step.kind != Step::Kind::Move) return {};
    const Op op = ir[step.value].op;
    if (HasFourResults(op)) return {step.value + 1, step.value + 2, step.value + 3, step.value + 4};
    if (op == Op::Store || op == Op::Output || op == Op::Barrier) return {};
    return {step.value};
}

std::vector<Value> Schedule::AllReads(const Steps& steps) const {
    std::vector<Value> reads;
    ForEachStep(steps, [&](const Step& step) { std::ranges::copy(Reads(step), std::back_inserter(reads)); });
    std::ranges::sort(reads);
    reads.erase(std::unique(reads.begin(), reads.end()), reads.end());
    return reads;
}

Places AllocatePlaces(const Schedule& schedule, const std::function<bool(Value)>& wanted) {
    // A step reads at an even time, and writes at the next. A call writes while it is still reading.
    std::vector<int> first(schedule.rates.size(), -1), last(first.size());
    std::vector<Value> values;
    int time = 0;
    const auto walk = [&](const auto& self, const Steps& steps) -> void {
        for (const Step& step : steps) {
            const int start = time += 2;
            for (const Value value : schedule.Reads(step)) last[std::size_t(value)] = time;
            for (const Value value : schedule.Writes(step)) {
                last[std::size_t(value)] = time + 1;
                if (first[std::size_t(value)] >= 0 || !wanted(value)) continue;
                first[std::size_t(value)] = time + int(IsLaneOperation(schedule.ir[step.value].op));
                values.push_back(value);
            }
            self(self, step.body);
            if (step.kind != Step::Kind::Loop) continue;
            for (const Value value : values)
                if (first[std::size_t(value)] < start && last[std::size_t(value)] > start)
                    last[std::size_t(value)] = time + 1;
        }
    };
    walk(walk, schedule.run);

    Places places{std::vector<int>(first.size(), -1)};
    std::priority_queue<std::pair<int, int>, std::vector<std::pair<int, int>>, std::greater<>> busyUntil;
    std::vector<int> free;
    for (const Value value : values) {
        for (; !busyUntil.empty() && busyUntil.top().first < first[std::size_t(value)]; busyUntil.pop())
            free.push_back(busyUntil.top().second);
        if (free.empty()) free.push_back(places.count++);
        places.of[std::size_t(value)] = free.back();
        busyUntil.emplace(last[std::size_t(value)], free.back());
        free.pop_back();
    }
    return places;
}

}  // namespace tessera::shader
