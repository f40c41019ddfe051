// Repeats some work with each of its requests failing in turn.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>

#include "faults/injection.hpp"

namespace tessera::test {

inline constexpr Lasting kBothKinds[] = {Lasting::Once, Lasting::FromThenOn};

inline void Report(std::int64_t faults) {
    EXPECT_GT(faults, 0);
    testing::Test::RecordProperty("faults", int(faults));
}

/// Calls `trial` with 0, 1, 2... for its Shortage, until that no longer strikes. Each must free all that it allocates.
inline std::int64_t AtEveryPoint(const std::function<void(std::int64_t allowed)>& trial) {
    // What is made once for the whole process is not a leak.
    trial(INT64_MAX);
    for (std::int64_t allowed = 0;; ++allowed) {
        const std::int64_t before = LiveBlocks();
        trial(allowed);
        const std::int64_t after = LiveBlocks();
        EXPECT_EQ(after, before) << "blocks leaked when request " << allowed << " failed";
        if (!Shortage::Struck() || testing::Test::HasFailure()) return allowed;
    }
}

}  // namespace tessera::test
