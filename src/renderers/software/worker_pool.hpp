// The threads of one software renderer.
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <thread>
#include <vector>

#include "renderers/software/wakeup.hpp"

namespace tessera::software {

/// The CPUs that this process may really use, given its affinity and its container's quota.
int UsableCpuCount();

/// The calling thread always works too, and never waits for a helper that has not taken an item.
class WorkerPool {
public:
    explicit WorkerPool(int threads);
    WorkerPool(const WorkerPool&) = delete;
    WorkerPool& operator=(const WorkerPool&) = delete;
    ~WorkerPool();

    int ThreadCount() const { return threadCount_; }

    /// Calls `work(item, thread)` for each item below `count`, with `thread` below ThreadCount(), and rethrows the
    /// first exception. A thread tends to get the same run of items each time, which suits its cache.
    template <class Work>
    void ForEach(int count, const Work& work) {
        Run(count, &work,
            [](const void* context, int item, int thread) { (*static_cast<const Work*>(context))(item, thread); });
    }

private:
    using Function = void (*)(const void* context, int item, int thread);

    /// The items that one thread starts on: the first in the low half, the end in the high half.
    struct alignas(64) Share {
        std::atomic<std::uint64_t> items{0};
    };

    void Run(int count, const void* context, Function function);
    void StartHelpers();
    void Serve(int thread);
    void Drain(int thread);
    int Take(int share, bool fromFront);

    int threadCount_;
    bool spins_;
    std::vector<Share> shares_;
    std::vector<std::thread> helpers_;
    const void* context_ = nullptr;
    Function function_ = nullptr;
    std::exception_ptr error_;
    std::atomic<bool> failed_{false}, stopping_{false};
    alignas(64) std::atomic<std::uint32_t> job_{0};
    Wakeup jobPosted_;
    alignas(64) std::atomic<int> unfinished_{0};
    Wakeup jobDone_;
};

}  // namespace tessera::software
