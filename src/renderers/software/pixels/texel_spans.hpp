// Kernels that work on runs of stored texels.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "shader/cpu_kernel.hpp"
#include "tessera/pixel_buffer.hpp"

namespace tessera::software {

/// Converts up to kBatchLanes texels to or from four rows. Both may run on to the next multiple of kLaneGroup.
struct SpanCodec {
    void (*decode)(const std::byte* texels, int count, shader::Row* rgba) = nullptr;
    void (*encode)(const shader::Row* rgba, int count, std::byte* texels) = nullptr;
    /// To four floats side by side for each texel.
    void (*decodeRecords)(const std::byte* texels, int count, float* records) = nullptr;
};

struct TexelSpans {
    /// Empty for the compressed formats.
    std::array<SpanCodec, kSurfaceFormatCount> codecs;
    /// Writes exactly `bytes` of each of `rows` rows with a pattern of 16 bytes.
    void (*fill)(const std::byte* pattern, std::byte* first, std::size_t bytes, int rows, std::ptrdiff_t stride);
    /// From ColorSrgb to exactly `count` texels of Color: the same as decoding and encoding them.
    void (*linearize)(const std::byte* texels, int count, std::byte* result);
    /// Averages 2 x 2 texels of four 8-bit channels into each of exactly `count`.
    void (*halveBytes)(const std::byte* top, const std::byte* bottom, int count, std::byte* result);
    /// Averages a power of two of such runs, `spacing` bytes apart, into exactly `count` texels.
    void (*averageBytes)(const std::byte* first, std::size_t spacing, int runs, int count, std::byte* result);
    /// The same in any format, into four rows.
    void (*averageColors)(const SpanCodec& codec, const std::byte* first, std::size_t spacing, int runs, int count,
                          shader::Row* rgba);
    /// Fills `colors`, whose sides need not be multiples of 4, from tightly packed blocks.
    void (*decompress)(SurfaceFormat format, const std::byte* blocks, const PixelBuffer& colors);

    const SpanCodec& CodecOf(SurfaceFormat format) const { return codecs[std::size_t(format)]; }
    // These two touch exactly `count` texels.
    void DecodeExactly(SurfaceFormat format, const std::byte* texels, int count, shader::Row* rgba) const;
    void EncodeExactly(SurfaceFormat format, const shader::Row* rgba, int count, std::byte* texels) const;
};

const TexelSpans& TexelSpansFor(simd::Level level);

/// Whether a format has four channels of one byte, which the integer rules of pixel_math-inl.hpp filter and blend.
constexpr bool IsByteColor(SurfaceFormat format) {
    return format == SurfaceFormat::Color || format == SurfaceFormat::ColorBgra;
}

constexpr bool IsCompressed(SurfaceFormat format) {
    return format == SurfaceFormat::Dxt1 || format == SurfaceFormat::Dxt3 || format == SurfaceFormat::Dxt5;
}

}  // namespace tessera::software
