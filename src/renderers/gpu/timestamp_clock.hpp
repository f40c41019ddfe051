// Turns a GPU's timestamps into a clock that never goes back.
#pragma once

#include <cstdint>
#include <optional>

namespace tessera::gpu {

/// Some drivers keep only 36 bits of nanoseconds, which wrap round about once a minute.
class TimestampClock {
public:
    TimestampClock(int bits, double nanosecondsPerTick)
        : mask_(bits >= 64 ? UINT64_MAX : (std::uint64_t{1} << bits) - 1), nanosecondsPerTick_(nanosecondsPerTick) {}

    /// Takes timestamps in the order in which they were written, and returns nanoseconds since the first.
    std::uint64_t Advance(std::uint64_t timestamp) {
        const std::uint64_t step = (timestamp - last_.value_or(timestamp)) & mask_;
        // All but a whole turn is a small step back, from a part of the GPU that was behind.
        if (step <= mask_ - mask_ / 1024) {
            ticks_ += step;
            last_ = timestamp;
        }
        return std::uint64_t(double(ticks_) * nanosecondsPerTick_);
    }

private:
    std::uint64_t mask_;
    double nanosecondsPerTick_;
    std::optional<std::uint64_t> last_;
    std::uint64_t ticks_ = 0;
};

}  // namespace tessera::gpu
