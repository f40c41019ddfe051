// Makes a request fail at every point in turn, where starting a driver afresh for each request would take too long.
#pragma once

#include <gtest/gtest.h>
#include <unwind.h>

#include <cstdint>
#include <functional>
#include <iostream>
#include <new>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "tessera/errors.hpp"

namespace tessera::test {

/// Names the calls that led here. None if `accepts` turns down the function that begins at some address.
template <class Accepts>
std::optional<std::uint64_t> CallChain(const Accepts& accepts) {
    struct Walk {
        const Accepts& accepts;
        std::optional<std::uint64_t> hash = 0;
    } walk{accepts};
    const auto step = [](_Unwind_Context* frame, void* state) {
        auto& [acceptable, hash] = *static_cast<Walk*>(state);
        if (_Unwind_GetIP(frame) == 0) return _URC_END_OF_STACK;
        if (acceptable(std::uintptr_t(_Unwind_GetRegionStart(frame))))
            hash = (*hash ^ _Unwind_GetIP(frame)) * 0x100000001B3;
        else hash.reset();
        return hash ? _URC_NO_REASON : _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(step, &walk);
    return walk.hash;
}

/// A point is a chain of calls, so the turns of a loop are one point. Each try fails the first that has not failed yet.
class Sweep {
public:
    enum class Failing { Once, FromThenOn };

    /// While it lives, this thread's requests go to that sweep. With none, they all succeed.
    class Run {
    public:
        explicit Run(Sweep* sweep) : before_(std::exchange(running, sweep)) {}
        Run(const Run&) = delete;
        ~Run() { running = before_; }

    private:
        Sweep* before_;
    };

    explicit Sweep(Failing failing) : failing_(failing) {}

    /// The one whose Try is running on this thread.
    static Sweep* Running() { return running; }

    /// Returns the message of the Error or std::bad_alloc that ended the work, if one did.
    std::optional<std::string> Try(const std::function<void()>& work) {
        struck_ = false;
        try {
            const Run run(this);
            work();
            return std::nullopt;
        } catch (const std::bad_alloc&) {
            return "out of memory";
        } catch (const Error& error) {
            return error.what();
        }
    }

    bool Refuses(std::uint64_t point) {
        if (struck_) return failing_ == Failing::FromThenOn;
        const Run paused(nullptr);
        return struck_ = failed_.insert(point).second;
    }

    /// Whether a request failed in the last try. If none did, the sweep is over.
    bool Struck() const { return struck_; }
    int Points() const { return int(failed_.size()); }

private:
    static inline thread_local Sweep* running = nullptr;

    Failing failing_;
    std::set<std::uint64_t> failed_;
    bool struck_ = false;
};

inline void Report(const Sweep& sweep) {
    EXPECT_GT(sweep.Points(), 10);
    std::cout << sweep.Points() << " points failed\n";
}

}  // namespace tessera::test
