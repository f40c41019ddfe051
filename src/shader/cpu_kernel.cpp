#include "shader/cpu_kernel.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/fail.hpp"
#include "shader/embedded.hpp"
#include "shader/interpreter.hpp"
#include "shader/lowering.hpp"

namespace tessera::shader {
namespace {

constexpr int kMaxBatchesInGroup = kMaxGroupInvocations / kBatchLanes;

/// Bounds what compiled code may keep on the stack.
constexpr Value kMaxJitInstructions = 12'000;

/// The same interface as the Interpreter.
struct Generated {
    NativeFunctions functions;
    const std::uint64_t* choices;

    void Prepare(const std::byte* uniforms, std::byte* constants) const {
        functions.prepare(choices, uniforms, constants);
    }
    void Run(Invocation& invocation) const { functions.run(choices, invocation); }
};

void Fill(Row& row, int count, std::uint32_t word) { std::fill_n(row.lanes, count, std::bit_cast<float>(word)); }

/// Cuts a work group into batches, and takes them from barrier to barrier together.
class GroupLayout {
public:
    GroupLayout(const Reflection& reflection, int batchRows)
        : invocations_(int(reflection.groupSize[0] * reflection.groupSize[1] * reflection.groupSize[2])),
          batches_((invocations_ + kBatchLanes - 1) / kBatchLanes),
          batchRows_(kComputeInputRows + batchRows),
          sharedBytes_(reflection.sharedBytes),
          localIds_(std::size_t(batches_)) {
        const std::array<std::uint32_t, 3> size = reflection.groupSize;
        for (std::uint32_t index = 0; index < std::uint32_t(invocations_); ++index) {
            const std::uint32_t ids[]{index % size[0], index / size[0] % size[1], index / size[0] / size[1], index};
            for (std::size_t row = 0; row < 4; ++row)
                localIds_[index / kBatchLanes][row].lanes[index % kBatchLanes] = std::bit_cast<float>(ids[row]);
        }
    }

    int Rows() const { return batches_ * batchRows_ + int((sharedBytes_ + sizeof(Row) - 1) / sizeof(Row)); }

    template <class Run>
    void RunGroup(const Bindings& bindings, std::uint64_t inputs, std::array<std::uint32_t, 3> group,
                  std::array<std::uint32_t, 3> groups, Row* scratch, Run run) const {
        const std::span shared(reinterpret_cast<std::byte*>(scratch + batches_ * batchRows_), sharedBytes_);
        std::ranges::fill(shared, std::byte{0});
        std::array<std::optional<Invocation>, kMaxBatchesInGroup> waiting;
        std::size_t stopped = 0;
        for (int batch = 0; batch < batches_; ++batch) {
            // A batch that has finished leaves its rows to the next.
            Row* rows = scratch + std::ptrdiff_t(stopped) * batchRows_;
            const int count = std::min(kBatchLanes, invocations_ - batch * kBatchLanes);
            for (int row = 0; row < kComputeInputRows; ++row) {
                if (!(inputs >> row & 1)) continue;
                if (row >= kGroupIdRow && row < kLocalIndexRow)
                    Fill(rows[row], count,
                         row < kGroupCountRow ? group[row - kGroupIdRow] : groups[row - kGroupCountRow]);
                else std::copy_n(localIds_[std::size_t(batch)][std::min(row, 3)].lanes, count, rows[row].lanes);
            }
            Invocation& invocation = waiting[stopped].emplace(
                Invocation{bindings, {.count = count, .inputs = rows, .scratch = rows + kComputeInputRows}, shared});
            run(invocation);
            if (invocation.resumeAt) ++stopped;
        }
        for (bool busy = stopped > 0; std::exchange(busy, false);) {
            for (std::optional<Invocation>& invocation : std::span(waiting).first(stopped)) {
                if (invocation->resumeAt) run(*invocation);
                busy |= invocation->resumeAt != 0;
            }
        }
    }

private:
    int invocations_, batches_, batchRows_;
    std::size_t sharedBytes_;
    /// For each batch: x, y, z and the index.
    std::vector<std::array<Row, 4>> localIds_;
};

template <class Code>
class Kernel final : public CpuKernel {
public:
    Kernel(Code code, const KernelInfo& info, int privateRows, const Reflection& reflection)
        : code_(std::move(code)), info_(info), privateRows_(privateRows), group_(reflection, info.scratchRows) {
        if (group_.Rows() > 0) info_.scratchRows = group_.Rows();
    }

    const KernelInfo& Info() const override { return info_; }
    void Prepare(const std::byte* uniforms, std::byte* constants) const override { code_.Prepare(uniforms, constants); }

    void Run(const Bindings& bindings, const Batch& batch) const override {
        Invocation invocation{bindings, batch};
        Continue(invocation);
    }

    void RunGroup(const Bindings& bindings, std::array<std::uint32_t, 3> group, std::array<std::uint32_t, 3> groups,
                  Row* scratch) const override {
        group_.RunGroup(bindings, info_.inputs, group, groups, scratch, [this](Invocation& batch) { Continue(batch); });
    }

private:
    void Continue(Invocation& invocation) const {
        // So that a shader which reads before it writes still gives the same bytes every time.
        if (privateRows_ && !invocation.resumeAt) std::fill_n(invocation.batch.scratch, privateRows_, Row{});
        code_.Run(invocation);
    }

    Code code_;
    KernelInfo info_;
    int privateRows_;
    GroupLayout group_;
};

bool AllowsJit() {
    const char* setting = std::getenv("TESSERA_JIT");
    return !setting || std::string_view(setting) != "0";
}

/// The varyings that the fragment stage reads.
std::uint64_t VaryingsRead(const Program& program, std::uint32_t variant) {
    if (program.native && program.native->cppFragment) return program.native->cppFragment()->Info().inputs;
    const Ir ir = Lower(program, Stage::Fragment, variant);
    return Liveness(ir, VariantSet(1)).Describe(0).inputs;
}

}  // namespace

std::unique_ptr<CpuKernel> MakeInterpretedKernel(const Program& program, Stage stage, std::uint32_t variant,
                                                 simd::Level level, bool jit) {
    std::vector<std::uint64_t> rowsRead;
    if (stage == Stage::Vertex) rowsRead = {VaryingsRead(program, variant)};
    const Ir ir = Lower(program, stage, variant);
    const Liveness liveness(ir, VariantSet(1), rowsRead);
    Interpreter interpreter(ir, liveness, level, jit && ir.Size() <= kMaxJitInstructions ? Jit::Make(level) : nullptr);
    if (!interpreter.IsComplete()) return MakeInterpretedKernel(program, stage, variant, level, false);
    KernelInfo info = liveness.Describe(0);
    info.scratchRows = interpreter.ScratchRows();
    info.constantBytes = interpreter.ConstantBytes();
    return std::make_unique<Kernel<Interpreter>>(std::move(interpreter), info, ir.privateRows, program.reflection);
}

std::unique_ptr<CpuKernel> MakeCpuKernel(const Program& program, Stage stage, std::uint32_t variant,
                                         simd::Level level) {
    if ((stage == Stage::Compute) == program.compute.empty()) Fail<ArgumentError>("the program has no such stage");
    const NativeCode* native = program.native.get();
    if (native && native->cppFragment && stage == Stage::Fragment) return native->cppFragment();
    if (!native || !native->generated) return MakeInterpretedKernel(program, stage, variant, level, AllowsJit());

    const std::span<const NativeVariant> variants = native->generated->variants[std::size_t(stage)];
    if (variant >= variants.size())
        Fail<ArgumentError>("the program has {} variants, so not {}", variants.size(), variant);
    const NativeVariant& chosen = variants[variant];
    const NativeFunctions* kernels = native->generated->kernels(level);
    if (!kernels) return MakeInterpretedKernel(program, stage, variant, level, AllowsJit());
    return std::make_unique<Kernel<Generated>>(Generated{kernels[chosen.kernel], chosen.choices}, *chosen.info,
                                               chosen.privateRows, program.reflection);
}

}  // namespace tessera::shader
