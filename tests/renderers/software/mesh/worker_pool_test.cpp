#include "renderers/software/worker_pool.hpp"

#include <gtest/gtest.h>

#include <stdexcept>

#if defined(__linux__)
#include <sched.h>
#endif

namespace tessera::software {
namespace {

TEST(WorkerPool, RunsEveryItemOnce) {
    for (const int threads : {1, 2, 3, 9}) {
        WorkerPool pool(threads);
        for (int count = 0; count < 200; ++count) {
            std::vector<std::atomic<int>> runs(count);
            pool.ForEach(count, [&](int item, int thread) { runs[item] += thread < threads ? 1 : 100; });
            for (const auto& times : runs) ASSERT_EQ(times, 1);
        }
    }
}

/// A lost wake-up shows as a hang.
TEST(WorkerPool, StopsHelpersThatAreAboutToSleep) {
    for (int round = 0; round < 300; ++round) {
        WorkerPool pool(9);
        std::atomic<int> runs = 0;
        for (int job = 0; job <= round % 8; ++job) pool.ForEach(20, [&](int, int) { ++runs; });
        ASSERT_EQ(runs, 20 * (round % 8 + 1));
    }
}

TEST(WorkerPool, RethrowsAndGoesOnWorking) {
    WorkerPool pool(3);
    const auto failing = [](int item, int) {
        if (item % 7 == 6) throw std::runtime_error("failed");
    };
    EXPECT_THROW(pool.ForEach(50, failing), std::runtime_error);
    std::atomic<int> sum = 0;
    pool.ForEach(5, [&](int item, int) { sum += item; });
    EXPECT_EQ(sum, 10);
}

#if defined(__linux__)
TEST(WorkerPool, RespectsAffinity) {
    int threads = 0;
    std::thread([&] {
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(sched_getcpu(), &one);
        if (sched_setaffinity(0, sizeof one, &one) == 0) threads = WorkerPool(0).ThreadCount();
    }).join();
    EXPECT_EQ(threads, 1);
}
#endif

}  // namespace
}  // namespace tessera::software
