#include "renderers/software/worker_pool.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <system_error>
#include <utility>

#include "renderers/software/float_mode.hpp"

#if defined(__linux__)
#include <sched.h>
#endif

namespace tessera::software {
namespace {

#if defined(__linux__)
/// Lowers `cpus` to a quota, rounded up. Both files hold microseconds; "max" and -1 mean no quota.
void ApplyQuota(std::istream& quotaFile, std::istream& periodFile, int& cpus) {
    long long quota = 0, period = 0;
    if (quotaFile >> quota && periodFile >> period && quota > 0 && period > 0)
        cpus = int(std::min<long long>(cpus, (quota + period - 1) / period));
}

void ApplyControlGroups(int& cpus) {
    std::ifstream quota("/sys/fs/cgroup/cpu/cpu.cfs_quota_us"), period("/sys/fs/cgroup/cpu/cpu.cfs_period_us");
    ApplyQuota(quota, period, cpus);

    // In version 2, every group from the root down to ours can set one.
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        if (!line.starts_with("0::")) continue;
        std::string folder = "/sys/fs/cgroup";
        for (const auto& part : std::filesystem::path(line.substr(3))) {
            folder += '/' + part.string();
            std::ifstream limit(folder + "/cpu.max");
            ApplyQuota(limit, limit, cpus);
        }
    }
}
#endif

}  // namespace

int UsableCpuCount() {
#if defined(__linux__)
    cpu_set_t allowed;
    int cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                   : int(std::thread::hardware_concurrency());
    ApplyControlGroups(cpus);
#else
    const int cpus = int(std::thread::hardware_concurrency());
#endif
    return std::max(1, cpus);
}

WorkerPool::WorkerPool(int threads) {
    const int cpus = UsableCpuCount();
    threadCount_ = threads > 0 ? threads : cpus;
    // With more threads than CPUs, one that spins keeps another from working.
    spins_ = threadCount_ <= cpus;
    shares_ = std::vector<Share>(threadCount_);
}

WorkerPool::~WorkerPool() {
    stopping_ = true;
    ++job_;
    jobPosted_.Notify();
    for (std::thread& helper : helpers_) helper.join();
}

void WorkerPool::StartHelpers() {
    helpers_.reserve(threadCount_ - 1);
    try {
        while (int(helpers_.size()) + 1 < threadCount_)
            helpers_.emplace_back([this, thread = int(helpers_.size()) + 1] { Serve(thread); });
    } catch (const std::system_error&) {
        return;  // The system has no more threads to give, and those that there are take the others' shares.
    }
}

void WorkerPool::Run(int count, const void* context, Function function) {
    if (count <= 1 || threadCount_ == 1) {
        for (int item = 0; item < count; ++item) function(context, item, 0);
        return;
    }
    StartHelpers();
    context_ = context;
    function_ = function;
    unfinished_.store(count, std::memory_order_relaxed);
    const auto boundary = [&](int share) { return (std::uint64_t(count) * share + threadCount_ - 1) / threadCount_; };
    for (int share = 0; share < threadCount_; ++share)
        shares_[share].items.store(boundary(share) | boundary(share + 1) << 32, std::memory_order_release);
    ++job_;
    jobPosted_.Notify();

    Drain(0);
    if (unfinished_ > 0) jobDone_.Await([&] { return unfinished_ == 0; }, spins_);
    if (failed_.exchange(false)) std::rethrow_exception(std::exchange(error_, nullptr));
}

void WorkerPool::Serve(int thread) {
    const StandardFloatMode floatMode;
    for (;;) {
        const std::uint32_t seen = job_.load();
        if (stopping_) return;
        Drain(thread);
        jobPosted_.Await([&] { return job_ != seen; }, spins_);
    }
}

void WorkerPool::Drain(int thread) {
    int done = 0;
    for (int step = 0; step < threadCount_; ++step) {
        const int share = (thread + step) % threadCount_;
        // Others take from the back, so that the owner keeps the run it had last time.
        for (int item = Take(share, step == 0); item >= 0; item = Take(share, step == 0)) {
            try {
                if (!failed_.load(std::memory_order_relaxed)) function_(context_, item, thread);
            } catch (...) {
                if (!failed_.exchange(true)) error_ = std::current_exception();
            }
            ++done;
        }
    }
    if (done > 0 && unfinished_.fetch_sub(done) == done) jobDone_.Notify();
}

int WorkerPool::Take(int share, bool fromFront) {
    constexpr std::uint64_t kOneEnd = std::uint64_t{1} << 32;
    std::atomic<std::uint64_t>& items = shares_[share].items;
    for (std::uint64_t seen = items.load(std::memory_order_acquire);;) {
        const auto first = std::uint32_t(seen), end = std::uint32_t(seen >> 32);
        if (first >= end) return -1;
        if (items.compare_exchange_weak(seen, fromFront ? seen + 1 : seen - kOneEnd, std::memory_order_acquire))
            return int(fromFront ? first : end - 1);
    }
}

}  // namespace tessera::software
