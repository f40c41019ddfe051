// Compiles the stretches of an interpreted shader to AVX2 machine code, which gives the same bytes in less time.
#pragma once

#include <memory>
#include <optional>

#include "shader/row_operations.hpp"
#include "shader/schedule.hpp"

namespace tessera::shader {

/// Owns the code that it makes.
class Jit {
public:
    /// Null if this build, or `level`, has no JIT.
    static std::unique_ptr<Jit> Make(simd::Level level);

    Jit() = default;
    Jit(const Jit&) = delete;
    Jit& operator=(const Jit&) = delete;
    virtual ~Jit() = default;

    /// Whether an instruction is left to the interpreter, which has loops over the lanes for it.
    static bool LeavesOut(const Schedule& schedule, Value value) {
        const Op op = schedule.ir[value].op;
        return op == Op::UDiv || (HasFourResults(op) && schedule.RateOf(value) == Rate::Lane);
    }

    /// `places` has those of the leaves, of the constants and of the values that are in memory. The function ignores
    /// its arguments, and stops early if the frame's turns run out. Null if the system gives no executable memory.
    virtual RowFunction Compile(const Schedule& schedule, const Steps& stretch,
                                std::span<const std::optional<RowOperand>> places) = 0;
};

}  // namespace tessera::shader
