// Runs a shader that arrived at run time, one operation after another over all the lanes of a batch.
#pragma once

#include <memory>

#include "shader/jit.hpp"
#include "shader/schedule.hpp"

namespace tessera::shader {

class Interpreter {
public:
    /// The IR must be that of a single variant. With a `jit`, the stretches between calls become single operations.
    Interpreter(const Ir& ir, const Liveness& liveness, simd::Level level, std::unique_ptr<Jit> jit);

    /// False if the JIT could not do its part. The interpreter is then of no use.
    bool IsComplete() const { return complete_; }

    /// Counting the private rows.
    int ScratchRows() const { return scratchRows_; }
    std::size_t ConstantBytes() const { return (exports_.size() + 3) / 4 * 16; }

    void Prepare(const std::byte* uniforms, std::byte* constants) const;
    void Run(Invocation& invocation) const;

private:
    enum class Action : std::uint8_t { Lanes, JumpUnless, JumpBack, CheckTurns, Barrier, Call };

    struct Code {
        /// Set just for Action::Lanes.
        RowFunction function = nullptr;
        RowArguments arguments{};
        Action action = Action::Lanes;
        bool truth = true;
        /// Where a jump goes, or else an index in `calls_`.
        std::uint32_t target = 0;
    };

    /// An instruction that is not a lane operation.
    struct Call {
        Op op;
        std::uint32_t immediate, lastOffset = 0;
        SampleOptions options{};
        std::array<RowOperand, kCallOperands> operands{};
        std::array<RowOperand, 4> results{};

        std::array<float*, 4> Results(const RowFrame& frame) const {
            return {frame.Find(results[0]), frame.Find(results[1]), frame.Find(results[2]), frame.Find(results[3])};
        }
    };

    class Assembler;

    /// Gives where to go on from, or 0 at the end. Prepare has no invocation, and needs none.
    std::uint32_t Execute(std::span<const Code> code, std::uint32_t at, const RowFrame& frame,
                          Invocation* invocation) const;
    void Execute(const Call& call, const RowFrame& frame, Invocation* invocation) const;

    const RowOperations& operations_;
    std::unique_ptr<Jit> jit_;
    bool complete_ = true;
    std::vector<Code> prepare_, run_;
    std::vector<Call> calls_;
    std::vector<Row> literals_;
    std::vector<std::uint32_t> table_;
    /// Where Prepare finds each constant.
    std::vector<RowOperand> exports_;
    /// Where Run broadcasts them to.
    RowOperand imports_;
    int scratchRows_ = 0, prepareRows_ = 0;
};

}  // namespace tessera::shader
