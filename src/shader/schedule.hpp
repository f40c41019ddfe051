// Decides when each live instruction runs: once for a draw or for every batch, and under which conditions.
//
// An instruction is skipped if all of its uses go through one side of a Select that no lane takes. What is skipped
// holds anything, which is safe: no operation can fault, and every write to memory has a mask that is always computed.
#pragma once

#include <functional>

#include "shader/liveness.hpp"

namespace tessera::shader {

/// How often a value changes.
enum class Rate : std::uint8_t { Never, Draw, Batch, Lane };

struct Step {
    enum class Kind : std::uint8_t {
        /// Runs instruction `value`, which also defines its Results.
        Compute,
        /// Assigns `source` to the Phi `value`.
        Move,
        /// Runs the body if `value` is `truth` in any lane.
        If,
        /// Runs the body in the variants of Schedule::choices[`value`].
        IfVariant,
        /// Repeats the body, which has one LeaveUnless.
        Loop,
        /// Ends the loop unless `value` is true in some lane.
        LeaveUnless,
        /// See stretches.hpp.
        Stretch,
    };

    Kind kind = Kind::Compute;
    Value value = kNoValue, source = kNoValue;
    bool truth = true;
    std::vector<Step> body{};
};
using Steps = std::vector<Step>;

enum class Driver { Interpreter, Compiler };

struct Schedule {
    /// A Select with no condition takes its first value in the variants of `choices[immediate]`.
    Ir ir;
    std::vector<Rate> rates;
    /// No step computes a leaf.
    Steps prepare, run;
    std::vector<VariantSet> choices;

    Rate RateOf(Value value) const { return rates[std::size_t(value)]; }
    /// What a step reads and writes, not counting its body.
    std::vector<Value> Reads(const Step& step) const;
    std::vector<Value> Writes(const Step& step) const;
    /// All that `steps` read, in rising order.
    std::vector<Value> AllReads(const Steps& steps) const;
};

Schedule MakeSchedule(const Ir& ir, const Liveness& liveness, Driver driver);

/// Calls `visit` with each step, and then with those of its body.
void ForEachStep(const Steps& steps, const std::function<void(const Step&)>& visit);

struct Places {
    /// -1 for a value that has none.
    std::vector<int> of;
    int count = 0;
};

/// Numbers the values of `schedule.run` that `wanted` picks, reusing the places of those no longer needed.
Places AllocatePlaces(const Schedule& schedule, const std::function<bool(Value)>& wanted);

}  // namespace tessera::shader
