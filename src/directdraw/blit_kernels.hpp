// The inner loops of blits. Sources have Bitmap's margin; nothing outside a destination is written.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "directdraw/bitmap.hpp"
#include "simd/level.hpp"

namespace tessera::directdraw {

/// Two areas of one size that do not overlap.
struct Block {
    std::uint8_t* to;
    std::ptrdiff_t toPitch;
    const std::uint8_t* from;
    std::ptrdiff_t fromPitch;
    int width, height;
};

/// A pixel matches if `(pixel & mask) == value`.
struct ColorKey {
    std::uint32_t value, mask;
};
inline constexpr ColorKey kMatchesNothing{1, 0}, kMatchesAll{0, 0};

inline constexpr int kShuffleBytes = 16, kMostShuffleLoads = 4;

/// Picks pixels out of a row, kShuffleBytes of the result at a time.
struct Shuffle {
    /// For each piece of the result, the byte at which its `loads` consecutive loads start.
    const std::int32_t* starts;
    /// For each piece and load, where each byte comes from; 0x80 if from another load.
    const std::uint8_t* picks;
    int pieces, loads;
};

struct BlitKernels {
    void (*fill)(const Block& block, int pixelBytes, std::uint32_t color);
    /// Copies the pixels that do not match `source` onto those that match `destination`.
    void (*copy)(const Block& block, int pixelBytes, ColorKey source, ColorKey destination);
    /// Writes whole pieces.
    void (*shuffle)(const std::uint8_t* from, const Shuffle& shuffle, std::uint8_t* to);
    /// The same for pixels that are too far apart to shuffle. `columns` has the byte at which each starts.
    void (*pick)(const std::uint8_t* from, std::span<const std::int32_t> columns, int pixelBytes, std::uint8_t* to);
    /// To any format but Indexed8, from which it needs `colors`.
    void (*convert)(const Block& block, Format from, Format to, const ColorTable* colors);
};

const BlitKernels& BlitKernelsFor(simd::Level level);

}  // namespace tessera::directdraw
