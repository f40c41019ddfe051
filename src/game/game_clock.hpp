// Turns real time into Updates.
#pragma once

#include <algorithm>
#include <chrono>

namespace tessera::game {

using Duration = std::chrono::nanoseconds;

/// Shares real time out into steps of one length.
class FixedStepClock {
public:
    /// Adds the time that has passed, and takes as many whole steps as are due.
    std::int64_t Advance(Duration passed, Duration step, Duration longestPause) {
        // A display's refresh is never exactly the step. Without this, a frame would now and then get two Updates.
        if (std::chrono::abs(passed - step) < step / 100) passed = step;
        owed_ = std::min(owed_ + passed, std::max(longestPause, step));
        const std::int64_t steps = owed_ / step;
        owed_ -= steps * step;
        return steps;
    }

    Duration UntilNextStep(Duration step) const { return step - owed_; }

private:
    Duration owed_{0};
};

}  // namespace tessera::game
