// Ends the endless loops of users' shaders, and turns them into errors where a shader can store to a buffer.
#pragma once

#include <memory>

#include "renderers/gpu/backend.hpp"

namespace tessera::gpu {

class LoopGuard {
public:
    LoopGuard(Backend& backend, TransientPool& transients) : backend_(backend), transients_(transients) {}

    /// What the back end is to compile instead. It may have one more storage resource, which is Flag().
    frame::ProgramDesc Guarded(const frame::ProgramDesc& desc);
    /// For work that is about to be submitted.
    StorageUse Flag();

    /// Throws InvalidOperationError if a loop has been cut short since the last check. That takes a wait for the GPU,
    /// unless nothing has used the flag.
    void Check();
    /// Checks after 1, 2, 4... frames, since a mistake mostly shows at once, and then every 256.
    void CheckNowAndThen();

private:
    Backend& backend_;
    TransientPool& transients_;
    std::unique_ptr<Buffer> flag_;
    bool used_ = false;
    unsigned framesSinceNewProgram_ = 0;
};

}  // namespace tessera::gpu
