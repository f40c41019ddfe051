// Runs a compute dispatch, sharing its work groups between the threads.
#pragma once

#include <vector>

#include "renderers/software/bindings.hpp"
#include "renderers/software/worker_pool.hpp"

namespace tessera::software {

class ComputeRunner {
public:
    explicit ComputeRunner(WorkerPool& workers) : workers_(workers), scratch_(workers.ThreadCount()) {}

    void Run(const FrameContext& context, const frame::Dispatch& dispatch);

private:
    WorkerPool& workers_;
    Arena arena_;
    std::vector<Scratch<shader::Row>> scratch_;
};

}  // namespace tessera::software
