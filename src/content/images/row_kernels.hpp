// The decoders' loops over a row of pixels.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "simd/level.hpp"
#include "tessera/color.hpp"

namespace tessera::content {

enum class PngFilter : std::uint8_t { None, Sub, Up, Average, Paeth };

struct RowKernels {
    /// In `shuffle`'s order, a channel that the source lacks. Such an alpha is 255, and such a colour 0.
    static constexpr std::uint8_t kAbsent = 0x80;

    /// Undoes a PNG filter on pixels of 3 or 4 bytes. It may read one byte past `source`, which may overlap `row` if it
    /// stays ahead.
    void (*unfilter)(PngFilter filter, const std::byte* source, int pixelBytes, const Color* above, Color* row,
                     std::size_t count);
    /// Takes red, green, blue and alpha from those bytes of each pixel that `order` names. Pixels have 1 to 4 bytes.
    void (*shuffle)(const std::byte* source, int pixelBytes, std::array<std::uint8_t, 4> order, Color* row,
                    std::size_t count);
};

const RowKernels& RowKernelsFor(simd::Level level);

}  // namespace tessera::content
