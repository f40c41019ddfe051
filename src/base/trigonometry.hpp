// Sine and cosine from plain arithmetic. The C library's differ in the last bit between machines.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace tessera {

struct SineCosine {
    float sine = 0, cosine = 1;
};

inline SineCosine SinCos(float angle) {
    constexpr double kQuarterTurn = std::numbers::pi / 2;
    // Adding this leaves the nearest integer in the low bits.
    constexpr double kRounder = 0x1.8p52;
    const double reduced = std::abs(angle) < 1e9f ? angle : std::fmod(double(angle), 4 * kQuarterTurn);
    const double shifted = reduced * (1 / kQuarterTurn) + kRounder;
    const auto quadrant = std::bit_cast<std::uint64_t>(shifted);
    const double x = reduced - (shifted - kRounder) * kQuarterTurn, x2 = x * x, x4 = x2 * x2;
    const double parts[2] = {
        x * ((1 - x2 * (1.0 / 6)) + x4 * ((1.0 / 120 - x2 * (1.0 / 5040)) + x4 * (1.0 / 362880))),
        (1 - x2 * 0.5) + x4 * ((1.0 / 24 - x2 * (1.0 / 720)) + x4 * (1.0 / 40320 - x2 * (1.0 / 3628800)))};
    constexpr double kSigns[2] = {1, -1};
    return {float(parts[quadrant & 1] * kSigns[quadrant >> 1 & 1]),
            float(parts[~quadrant & 1] * kSigns[(quadrant + 1) >> 1 & 1])};
}

}  // namespace tessera
