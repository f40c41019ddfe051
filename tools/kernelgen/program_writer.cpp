#include "program_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "glsl_writer.hpp"
#include "kernel_writer.hpp"
#include "shader/lowering.hpp"

namespace tessera::kernelgen {
namespace {

using namespace shader;

// Branches on the variant would take most of the time of a short kernel, so short variants get kernels of their own,
// for as long as a stage's budget of instructions to compile lasts. The other variants share one kernel.
constexpr int kShortKernel = 100, kBudget = 1800, kVertexBudget = 1000, kKernelOverhead = 10;

constexpr std::string_view kStageNames[]{"Vertex", "Fragment", "Compute"};

constexpr std::string_view kFile = R"(// Written by tessera_kernelgen. Do not edit.
#include "shader/native_code.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "{fileName}"
#include <hwy/foreach_target.h>
#include "shader/operations-inl.hpp"

HWY_DIAGNOSTICS_OFF(disable : 4100 4189, ignored "-Wunused-parameter")
HWY_DIAGNOSTICS_OFF(disable : 4101, ignored "-Wunused-variable")
HWY_DIAGNOSTICS_OFF(disable : 4101, ignored "-Wunused-but-set-variable")

HWY_BEFORE_NAMESPACE();
namespace tessera::generated::{name}_parts::HWY_NAMESPACE {{
namespace {{

using namespace shader;
namespace ops = shader::HWY_NAMESPACE::ops;
using ops::V;

{code}constexpr NativeFunctions kKernels[]{{{kernels}}};

}}
}}
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "simd/dispatch.hpp"

namespace tessera::generated::{name}_parts {{
namespace {{

using namespace shader;

{data}
const NativeFunctions* Kernels(simd::Level level) {{
    const auto* kernels = TESSERA_SIMD_PICK(level, kKernels);
    return kernels ? *kernels : nullptr;
}}

constexpr EmbeddedProgram kProgram{{{{{{{spirv}}}}}, {{{{{variants}}}}}, Kernels{glsl}}};

}}
}}

namespace tessera::generated {{
extern const shader::EmbeddedProgram {name};
constinit const shader::EmbeddedProgram {name} = {name}_parts::kProgram;
}}
#endif
)";

std::string WordArray(std::string_view name, std::span<const std::uint32_t> words) {
    std::string text = fmt::format("constexpr std::uint32_t {}[]{{", name);
    for (std::size_t index = 0; index < words.size(); ++index)
        text += fmt::format("{}{:#x},", index % 12 ? "" : "\n", words[index]);
    return text + "};\n";
}

std::string Initialiser(const KernelInfo& info) {
    std::string slopes;
    for (const SlopeNeeds& needs : info.slopes) slopes += fmt::format("{{{:#x},{:d}}},", needs.varyings, needs.quads);
    while (slopes.ends_with("{0x0,0},")) slopes.erase(slopes.rfind('{'));
    return fmt::format(
        "{{.inputs = {:#x}, .outputs = {:#x}, .flatInputs = {:#x}, .screenLinearInputs = {:#x}, .readsVertexIndex = "
        "{}, "
        ".readsInstanceIndex = {}, .readsFragCoord = {}, .readsFrontFacing = {}, .discards = {}, .writesDepth = {}, "
        ".needsQuads = {}, .slopes = {{{{{}}}}}, .scratchRows = {}, .constantBytes = {}, "
        ".hasStorageAtomics = {}, .ordersGroups = {}, .uniformRegisters = {:#x}}}",
        info.inputs, info.outputs, info.flatInputs, info.screenLinearInputs, info.readsVertexIndex,
        info.readsInstanceIndex, info.readsFragCoord, info.readsFrontFacing, info.discards, info.writesDepth,
        info.needsQuads, slopes, info.scratchRows, info.constantBytes, info.hasStorageAtomics, info.ordersGroups,
        info.uniformRegisters);
}

int SizeOf(const Schedule& schedule) {
    int size = kKernelOverhead;
    ForEachStep(schedule.run, [&](const Step&) { ++size; });
    return size;
}

/// The shortest first.
std::vector<std::size_t> ShortVariants(const Ir& ir, const Liveness& liveness) {
    std::array<int, kMaxVariants> costs{};
    for (Value value = 0; value < ir.Size(); ++value) {
        if (!IsLaneOperation(ir[value].op) || liveness.IsDecided(value, liveness.All())) continue;
        // A Select that the variant decides is no work.
        if (ir[value].op == Op::Select && liveness.IsDecided(ir[value].operands[0], liveness.All())) continue;
        for (std::size_t variant = 0; variant < kMaxVariants; ++variant)
            if (liveness.Live(value)[variant]) costs[variant] += kLaneOperations[std::size_t(ir[value].op)].cost;
    }
    std::vector<std::size_t> variants;
    for (std::size_t variant = 0; variant < kMaxVariants; ++variant)
        if (liveness.All()[variant] && costs[variant] <= kShortKernel) variants.push_back(variant);
    std::ranges::stable_sort(variants, {}, [&](std::size_t variant) { return costs[variant]; });
    return variants;
}

class ProgramWriter {
public:
    explicit ProgramWriter(const SpirvStages& stages)
        : program_(Link(stages)), variants_(std::size_t(VariantCount(program_))) {
        if (stages.compute.empty())
            AddStage(Stage::Vertex, stages.vertex, AddStage(Stage::Fragment, stages.fragment, {}));
        else AddStage(Stage::Compute, stages.compute, {});
    }

    std::string Text(std::string_view name, std::string_view fileName, bool withGlsl) const {
        using namespace fmt::literals;
        const std::string infos = fmt::format("constexpr KernelInfo kInfos[]{{\n{}}};\n", fmt::join(infos_, ",\n"));
        const std::string choices =
            fmt::format("constexpr std::uint64_t kChoices[]{{{:#x}}};\n", fmt::join(choices_, ", "));
        return fmt::format(fmt::runtime(kFile), "name"_a = name, "fileName"_a = fileName, "code"_a = code_,
                           "kernels"_a = fmt::to_string(fmt::join(kernels_, ", ")),
                           "data"_a = infos + choices + data_ + (withGlsl ? WriteGlsl(program_, "kGlsl") : ""),
                           "glsl"_a = withGlsl ? ", kGlsl" : "",
                           "spirv"_a = fmt::to_string(fmt::join(spirvNames_, ", ")),
                           "variants"_a = fmt::to_string(fmt::join(variantNames_, ", ")));
    }

private:
    /// Gives the rows that each variant reads.
    std::vector<std::uint64_t> AddStage(Stage stage, std::span<const std::uint32_t> spirv,
                                        std::span<const std::uint64_t> rowsRead) {
        const std::string_view stageName = kStageNames[std::size_t(stage)];
        const Ir ir = Lower(program_, stage, variants_ > 1 ? std::nullopt : std::optional(0u));
        const std::string table = fmt::format("k{}Table", stageName);
        if (!ir.table.empty()) code_ += WordArray(table, ir.table);

        std::vector<std::uint64_t> inputs(variants_);
        std::vector<std::string> entries(variants_);
        std::map<std::string, std::size_t> kernelOfText;
        int budget = stage == Stage::Vertex ? kVertexBudget : kBudget;
        // False if the kernel is not worth having.
        const auto add = [&](const VariantSet& served, bool optional) {
            const Liveness liveness(ir, served, rowsRead);
            const Schedule schedule = MakeSchedule(ir, liveness, Driver::Compiler);
            const KernelSource kernel = WriteKernel(schedule, "", table);
            if (!kernelOfText.contains(kernel.text)) {
                budget -= SizeOf(schedule);
                if (optional && budget < 0) return false;
                const std::string name = fmt::format("{}{}", stageName, kernels_.size());
                kernelOfText[kernel.text] = kernels_.size();
                code_ += WriteKernel(schedule, name, table).text;
                kernels_.push_back(fmt::format("{{Prepare{0}, Run{0}}}", name));
            }
            for (std::size_t variant = 0; variant < variants_; ++variant) {
                if (!served[variant]) continue;
                KernelInfo info = liveness.Describe(variant);
                info.scratchRows = kernel.scratchRows;
                info.constantBytes = kernel.constantBytes;
                inputs[variant] = info.inputs;
                entries[variant] = fmt::format("{{kInfos + {}, kChoices + {}, {}, {}}}", AddInfo(info), choices_.size(),
                                               kernelOfText[kernel.text], ir.privateRows);
                std::ranges::copy(ChoicesOf(schedule, variant), std::back_inserter(choices_));
            }
            return true;
        };
        VariantSet rest = ~VariantSet() >> (kMaxVariants - variants_);
        for (const std::size_t variant : ShortVariants(ir, Liveness(ir, rest, rowsRead)))
            if (add(VariantSet().set(variant), true)) rest.reset(variant);
        if (rest.any()) add(rest, false);

        data_ += WordArray(spirvNames_[std::size_t(stage)] = fmt::format("k{}Spirv", stageName), spirv);
        data_ += fmt::format("constexpr NativeVariant {}[]{{\n{}}};\n",
                             variantNames_[std::size_t(stage)] = fmt::format("k{}Variants", stageName),
                             fmt::join(entries, ",\n"));
        return inputs;
    }

    std::size_t AddInfo(const KernelInfo& info) {
        const std::string text = Initialiser(info);
        const auto index = std::size_t(std::ranges::find(infos_, text) - infos_.begin());
        if (index == infos_.size()) infos_.push_back(text);
        return index;
    }

    const Program program_;
    const std::size_t variants_;
    std::string code_, data_;
    std::vector<std::string> kernels_, infos_;
    std::vector<std::uint64_t> choices_;
    std::array<std::string, 3> spirvNames_{"{}", "{}", "{}"}, variantNames_{"{}", "{}", "{}"};
};

}  // namespace

std::string WriteProgram(const SpirvStages& stages, std::string_view name, std::string_view fileName, bool withGlsl) {
    return ProgramWriter(stages).Text(name, fileName, withGlsl);
}

}  // namespace tessera::kernelgen
