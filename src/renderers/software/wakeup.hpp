// Lets threads wait for a condition on atomics: briefly by spinning, then asleep.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>

#if defined(__x86_64__) || defined(_M_X64)
#include <emmintrin.h>
#endif

namespace tessera::software {

/// std::atomic::wait would do, but GCC 12's loses wake-ups on systems with no futex, Windows among them.
class Wakeup {
public:
    /// `ready` must read, and its writers write, with sequential consistency.
    template <class Ready>
    void Await(const Ready& ready, bool spins) {
        const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
        while (spins && std::chrono::steady_clock::now() < deadline) {
            for (int i = 0; i < 32; ++i) {
                if (ready()) return;
#if defined(__x86_64__) || defined(_M_X64)
                _mm_pause();
#endif
            }
        }
        std::unique_lock lock(mutex_);
        ++sleepers_;
        changed_.wait(lock, ready);
        --sleepers_;
    }

    /// Follows each change that may make a waiter ready.
    void Notify() {
        if (sleepers_ == 0) return;
        // A waiter holds the mutex from its last look until it sleeps.
        mutex_.lock();
        mutex_.unlock();
        changed_.notify_all();
    }

private:
    /// Long enough to bridge the serial parts of a frame; a wake-up from sleep costs about as much.
    static constexpr std::chrono::microseconds kSpinTime{200};

    std::atomic<int> sleepers_{0};
    std::mutex mutex_;
    std::condition_variable changed_;
};

}  // namespace tessera::software
