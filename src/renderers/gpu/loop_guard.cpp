#include "renderers/gpu/loop_guard.hpp"

#include <bit>
#include <utility>

#include "shader/loop_bounds.hpp"
#include "shader/native_code.hpp"

namespace tessera::gpu {
namespace {

/// llvmpipe ends loops by itself after 65,535 turns, and says nothing.
constexpr std::uint32_t kLlvmpipeTurns = 60'000;
constexpr unsigned kMostFramesBetweenChecks = 256;

}  // namespace

frame::ProgramDesc LoopGuard::Guarded(const frame::ProgramDesc& desc) {
    const std::size_t resources = desc.program->reflection.storage.size();
    const Traits traits = backend_.GetTraits();
    shader::LoopBound bound{traits.isLlvmpipe ? kLlvmpipeTurns : shader::kMaxLoopTurns};
    for (std::size_t stage = 0; stage < bound.reports.size(); ++stage)
        bound.reports[stage] = resources < traits.writableBuffers[stage];
    std::optional<shader::Program> bounded = shader::BoundLoops(*desc.program, bound);
    if (!bounded) return desc;
    if (!flag_ && bounded->reflection.storage.size() > resources)
        flag_ = backend_.CreateBuffer({frame::BufferKind::Storage, sizeof(std::uint32_t)});
    framesSinceNewProgram_ = 0;
    return {std::make_shared<const shader::Program>(*std::move(bounded)), desc.variant};
}

StorageUse LoopGuard::Flag() {
    used_ = true;
    return {{flag_.get(), 0, sizeof(std::uint32_t)}};
}

void LoopGuard::Check() {
    if (!std::exchange(used_, false)) return;
    std::uint32_t flag = 0;
    backend_.Read(*flag_, 0, std::as_writable_bytes(std::span(&flag, 1)));
    if (std::exchange(flag, 0) == 0) return;
    backend_.Upload(*flag_, 0, std::as_bytes(std::span(&flag, 1)), transients_);
    shader::CheckTurns(0);
}

void LoopGuard::CheckNowAndThen() {
    if (!used_) return;
    const unsigned frames = ++framesSinceNewProgram_;
    if (std::has_single_bit(frames) || frames % kMostFramesBetweenChecks == 0) Check();
}

}  // namespace tessera::gpu
