// Holds what a driver's validation says until it can be thrown, which its callback cannot do.
#pragma once

#include <cstdio>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "base/fail.hpp"
#include "base/printable.hpp"

namespace tessera::gpu {

class DebugLog {
public:
    DebugLog() = default;
    DebugLog(const DebugLog&) = delete;
    DebugLog& operator=(const DebugLog&) = delete;
    /// What was said during shutdown has no call left to fail.
    ~DebugLog() {
        if (!messages_.empty()) std::fprintf(stderr, "tessera: %s%s\n", kHeading, messages_.c_str());
    }

    /// From any thread.
    void Add(std::string_view message) {
        const std::scoped_lock lock(mutex_);
        if (messages_.size() < kMaxBytes) messages_.append("\n").append(Printable(message));
    }

    void ThrowIfAny() {
        const std::scoped_lock lock(mutex_);
        if (!messages_.empty()) Fail<Error>("{}{}", kHeading, std::exchange(messages_, {}));
    }

private:
    static constexpr const char* kHeading = "the driver's validation reports:";
    static constexpr std::size_t kMaxBytes = 4096;

    std::mutex mutex_;
    std::string messages_;
};

}  // namespace tessera::gpu
