// The row operations of PixelPresenter.
#pragma once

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

/// Those that take `swap` exchange red and blue if it is set, and make alpha opaque.
struct PresentKernels {
    /// `resample` may read this many pixels past the last that it needs.
    static constexpr int kPadding = 16;

    void (*convert)(const std::uint32_t* from, int count, bool swap, std::uint32_t* to);
    void (*resample)(const std::uint32_t* row, const Taps& taps, int count, bool swap, std::uint32_t* to);
    void (*blend)(const std::uint32_t* first, const std::uint32_t* second, std::uint32_t weights, int count,
                  std::uint32_t* to);
};

const PresentKernels& PresentKernelsFor(simd::Level level);

}  // namespace tessera::platform
