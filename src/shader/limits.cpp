#include "shader/limits.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/fail.hpp"
#include "shader/spirv_module.hpp"

namespace tessera::shader {
namespace {

class Measurer {
public:
    struct Extent {
        std::size_t instructions = 0;
        int nesting = 0;
    };

    explicit Measurer(const SpirvModule& module) : module_(module) {}

    Extent Measure(spv::Id function, int depth) {
        const auto [entry, isNew] = extents_.try_emplace(function);
        std::optional<Extent>& known = entry->second;
        if (!isNew && !known) Fail<NotSupportedError>("the function {:?} calls itself", module_.Name(function));
        if (known) return *known;
        CheckNesting(depth);

        Extent extent;
        std::vector<spv::Id> merges;
        for (const SpirvInstruction* in = &module_[function]; in->op != spv::OpFunctionEnd; ++in) {
            if (in->op == spv::OpSelectionMerge || in->op == spv::OpLoopMerge) merges.push_back((*in)[0]);
            if (in->op == spv::OpLabel) std::erase(merges, in->result);
            const Extent callee = in->op == spv::OpFunctionCall ? Measure((*in)[0], depth + 1) : Extent{};
            extent.instructions += 1 + callee.instructions;
            extent.nesting = std::max(extent.nesting, 1 + int(merges.size()) + callee.nesting);
            CheckNesting(extent.nesting);
            if (extent.instructions > kMaxInlinedInstructions)
                Fail<NotSupportedError>("the shader has more than {} instructions once its calls are inlined",
                                        kMaxInlinedInstructions);
        }
        return *(known = extent);
    }

private:
    static void CheckNesting(int nesting) {
        if (nesting > kMaxNesting)
            Fail<NotSupportedError>("the shader's branches, loops and calls are nested more than {} deep", kMaxNesting);
    }

    const SpirvModule& module_;
    /// Nothing while the function is being measured.
    std::unordered_map<spv::Id, std::optional<Extent>> extents_;
};

}  // namespace

void CheckLimits(const SpirvModule& module) { Measurer(module).Measure(module.EntryPoint()[1], 0); }

}  // namespace tessera::shader
