// What the benchmarks share: each prints rows of the one table that report.py puts together.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>

namespace bench {

/// Less is better in `ours` and `peer`. Returns whether `peer / ours` reaches `target`.
inline bool PrintRow(const std::string& name, double ours, double peer, double target) {
    std::printf("| %-44s | %9.4g | %9.4g | %6.2f | %4g |\n", name.c_str(), ours, peer, peer / ours, target);
    std::fflush(stdout);
    return peer / ours >= target;
}

template <class Work>
double Milliseconds(Work&& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

/// Noise only slows, so the best run counts.
template <class Work>
double LeastMilliseconds(int runs, Work&& work) {
    double least = Milliseconds(work);
    while (--runs > 0) least = std::min(least, Milliseconds(work));
    return least;
}

}  // namespace bench
