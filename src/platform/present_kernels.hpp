// The row operations of PixelPresenter.
#pragma once

#include <cstddef>
#include <cstdint>

#include "simd/level.hpp"

namespace tessera::platform {

/// Where each of a run of shown pixels comes from, along one axis.
struct Taps {
    const std::int32_t* first;
    const std::int32_t* second;
    /// The second's share, out of 256, in both halves of the word. Null takes the first alone.
    const std::uint32_t* weights;
};

struct PresentKernels {
    /// Changes are found in runs of this many pixels.
    static constexpr int kTileWidth = 64;
    /// `resample` may read this many pixels past the last that it needs.
    static constexpr int kPadding = 16;

    /// Makes `to` an opaque copy of `from`, with red and blue exchanged if `swap` is set. Sets `changed` for each tile
    /// that differed, and does not compare those for which it is set already.
    void (*update)(const std::byte* from, int count, bool swap, std::uint32_t* to, std::uint8_t* changed);
    void (*resample)(const std::uint32_t* row, const Taps& taps, int count, std::uint32_t* to);
    void (*blend)(const std::uint32_t* first, const std::uint32_t* second, std::uint32_t weights, int count,
                  std::uint32_t* to);
};

const PresentKernels& PresentKernelsFor(simd::Level level);

}  // namespace tessera::platform
