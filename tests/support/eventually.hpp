// Waits for what another process or thread does in its own time.
#pragma once

#include <chrono>
#include <thread>

namespace tessera::test {

/// Only a test that fails waits this long, so it is far more than the slowest machine needs.
inline constexpr std::chrono::minutes kPatience{2};

/// Polls until the condition holds. The last try begins after the time is up, however long the others took.
template <class Condition>
bool Eventually(Condition condition) {
    const auto deadline = std::chrono::steady_clock::now() + kPatience;
    for (;;) {
        const bool isLast = std::chrono::steady_clock::now() > deadline;
        if (condition()) return true;
        if (isLast) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
}

}  // namespace tessera::test
