// Measures the part of a frame that only one thread can work on, as a percentage of the frame's time on one thread.
//
// usage: serial_share WORKLOAD...
// The linker sends every call of WorkerPool::Run here first, so the library itself keeps no clock.
#include <cmath>
#include <iostream>
#include <span>

#include "row.hpp"
#include "runner.hpp"
#include "workloads.hpp"

using PoolRun = void(void* pool, int count, const void* context, void* function);
PoolRun RealRun asm("__real_" POOL_RUN_SYMBOL);
PoolRun TimedRun asm("__wrap_" POOL_RUN_SYMBOL);

namespace {

constexpr int kFrames = 12;
constexpr double kLargestPercentage = 5;

double sharedMs = 0;

struct Times {
    double whole = HUGE_VAL, serial = HUGE_VAL;
};

Times measure(const yardstick::Workload& workload, const std::string& runnerSpec) {
    const auto runner = yardstick::makeRunner(runnerSpec);
    runner->prepare(workload.scene);
    Times least;
    for (int number = 0; number < kFrames; ++number) {
        const yardstick::Frame frame = workload.frame(number);
        sharedMs = 0;
        const double whole = bench::Milliseconds([&] { runner->render(frame); });
        least = {std::min(least.whole, whole), std::min(least.serial, whole - sharedMs)};
    }
    return least;
}

}  // namespace

void TimedRun(void* pool, int count, const void* context, void* function) {
    const double ms = bench::Milliseconds([&] { RealRun(pool, count, context, function); });
    if (count > 1) sharedMs += ms;
}

int main(int argc, char** argv) try {
    for (const std::string name : std::span(argv, argc).subspan(1)) {
        const yardstick::Workload workload = yardstick::makeWorkload(name, 1, {});
        const double serial = measure(workload, "tessera:threads=2").serial;
        bench::PrintRow(name, 100 * serial / measure(workload, "tessera:threads=1").whole, kLargestPercentage, 1);
    }
} catch (const std::exception& error) {
    std::cerr << "serial_share: " << error.what() << '\n';
    return 2;
}
