#include "renderers/software/compute_runner.hpp"

#include <optional>

#include "renderers/software/pixels/texture.hpp"
#include "shader/native_code.hpp"

namespace tessera::software {

void ComputeRunner::Run(const FrameContext& context, const frame::Dispatch& dispatch) {
    const shader::CpuKernel& kernel = *context.resources.programs[dispatch.shading.program].compute;
    arena_.Reset();
    const shader::Bindings bindings = context.BindUniforms(context.BindResources(dispatch.shading, nullptr, arena_),
                                                           dispatch.shading, kernel, arena_);

    const std::uint64_t across = dispatch.groups[0], layer = across * dispatch.groups[1],
                        total = layer * dispatch.groups[2];
    const std::uint64_t jobs =
        std::min<std::uint64_t>(total, kernel.Info().ordersGroups ? 1 : 16 * workers_.ThreadCount());
    workers_.ForEach(int(jobs), [&](int job, int thread) {
        shader::Row* scratch = scratch_[thread].Reset(kernel.Info().scratchRows);
        shader::Bindings own = bindings;
        std::optional<shader::PendingAtomics> pending;
        if (jobs > 1 && kernel.Info().hasStorageAtomics) own.pendingAtomics = &pending.emplace();
        for (std::uint64_t group = total * job / jobs; group < total * (job + 1) / jobs; ++group) {
            const std::array place{std::uint32_t(group % across), std::uint32_t(group % layer / across),
                                   std::uint32_t(group / layer)};
            kernel.RunGroup(own, place, dispatch.groups, scratch);
        }
        if (pending) pending->Flush();
    });

    for (const frame::StorageBinding& binding : dispatch.shading.storage.In(context.frame.storage))
        if (Texture* image = context.resources.textures.Find(binding.image)) image->Touch();
}

}  // namespace tessera::software
