#include "renderers/software/pixels/texel_spans.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "renderers/software/pixels/texel_spans.cpp"
#include <hwy/foreach_target.h>

#include "renderers/software/pixels/codec-inl.hpp"
#include "simd/dispatch.hpp"
#include "simd/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::HWY_NAMESPACE {
namespace {
using namespace codec;
namespace records = simd::HWY_NAMESPACE;

constexpr std::size_t kVectorBytes = 4 * kLanes;

HWY_NOINLINE void Interleave(const shader::Row* rgba, int count, float* to) {
    for (int i = 0; i < count; i += kLanes) {
        const auto [r, g, b, a] = LoadRows(rgba, i).channels;
        records::StoreRecords({r, g, b, a}, [&](int lane, records::Record record) HWY_ATTR {
            hn::StoreU(record, records::kRecord, to + 4 * (i + lane));
        });
    }
}

template <SurfaceFormat kFormat>
struct SpanEntry {
    static constexpr int kTexelBytes = PackingOf(kFormat).bytes;

    static void DecodeSpan(const std::byte* texels, int count, shader::Row* rgba) {
        for (int i = 0; i < count; i += kLanes)
            StoreRows(Decode<kFormat>(LoadPacked<kTexelBytes>(texels + i * kTexelBytes)), PointersTo(rgba), i);
    }

    static void EncodeSpan(const shader::Row* rgba, int count, std::byte* texels) {
        for (int i = 0; i < count; i += kLanes)
            StorePacked<kTexelBytes>(Encode<kFormat>(LoadRows(rgba, i)), texels + i * kTexelBytes);
    }

    static void DecodeRecords(const std::byte* texels, int count, float* to) {
#if HWY_TARGET != HWY_SSE4
        if constexpr (kFormat == SurfaceFormat::HalfVector4) {
            for (int i = 0; i < 4 * count; i += kLanes) {
                const auto halves =
                    hn::BitCast(kHalves, hn::LoadU(kHalfBits, LanesAt<const std::uint16_t>(texels) + i));
                hn::StoreU(hn::PromoteTo(kFloats, halves), kFloats, to + i);
            }
            return;
        }
#endif
        shader::Row rgba[4];
        DecodeSpan(texels, count, rgba);
        Interleave(rgba, count, to);
    }

    static constexpr SpanCodec kValue{DecodeSpan, EncodeSpan, DecodeRecords};
};

/// Stores a vector, or as much of it as `bytesLeft` allows.
HWY_INLINE void StoreUpTo(Words words, std::byte* to, std::size_t bytesLeft) {
    if (bytesLeft >= kVectorBytes) return StoreWords(words, to);
    std::byte whole[kVectorBytes];
    StoreWords(words, whole);
    std::memcpy(to, whole, bytesLeft);
}

void Fill(const std::byte* pattern, std::byte* first, std::size_t bytes, int rows, std::ptrdiff_t stride) {
    const Words words = hn::LoadDup128(kWords, LanesAt<const std::uint32_t>(pattern));
    for (int y = 0; y < rows; ++y) {
        std::byte* row = first + y * stride;
        if (bytes < kVectorBytes) {
            StoreUpTo(words, row, bytes);
            continue;
        }
        for (std::size_t at = 0; at + kVectorBytes < bytes; at += kVectorBytes) StoreWords(words, row + at);
        // A texel's size divides a vector's, so the overlapping store is in step with the pattern.
        StoreWords(words, row + bytes - kVectorBytes);
    }
}

using ByteTable = std::array<std::uint8_t, 256>;
using Bytes = hn::Vec<decltype(kBytes)>;

ByteTable TabulateLinear() {
    ByteTable table{};
    for (std::uint32_t value = 0; value < table.size(); ++value) {
        const Floats linear = DecodeChannel<SurfaceFormat::ColorSrgb, 0>({hn::Set(kWords, value)});
        table[value] = std::uint8_t(hn::GetLane(EncodeValue<Encoding::Unsigned, 8>(linear)));
    }
    return table;
}

/// Looks bytes up in `kSize` entries, of which a shuffle reaches sixteen.
template <int kSize>
HWY_INLINE Bytes LookUp(const std::uint8_t* table, Bytes bytes) {
    if constexpr (kSize == 16) {
        return hn::TableLookupBytes(hn::LoadDup128(kBytes, table), hn::And(bytes, hn::Set(kBytes, 15)));
    } else {
        return hn::IfThenElse(hn::TestBit(bytes, hn::Set(kBytes, kSize / 2)),
                              LookUp<kSize / 2>(table + kSize / 2, bytes), LookUp<kSize / 2>(table, bytes));
    }
}

void Linearize(const std::byte* texels, int count, std::byte* result) {
    alignas(16) static const ByteTable kLinear = TabulateLinear();
    const Words alpha = hn::Set(kWords, 0xFF000000);
    for (std::size_t at = 0, bytes = 4 * std::size_t(count); at < bytes; at += kVectorBytes) {
        const Words stored = LoadWords(texels + at);
        const Words linear = hn::BitCast(kWords, LookUp<256>(kLinear.data(), hn::BitCast(kBytes, stored)));
        StoreUpTo(hn::OrAnd(hn::AndNot(alpha, linear), alpha, stored), result + at, bytes - at);
    }
}

HWY_INLINE Channels Sum(Channels a, Channels b) {
    return {hn::Add(a.redBlue, b.redBlue), hn::Add(a.greenAlpha, b.greenAlpha)};
}

/// Divides by 2 to the power `bits`. Ties go to even, so that a chain of mips does not drift brighter.
HWY_INLINE Shorts RoundedShift(Shorts sum, int bits) {
    const Shorts odd = hn::And(hn::ShiftRightSame(sum, bits), hn::Set(kShorts, 1));
    return hn::ShiftRightSame(hn::Add(hn::Add(sum, odd), hn::Set(kShorts, (1 << (bits - 1)) - 1)), bits);
}

HWY_INLINE Words Average(Channels sum, int bits) {
    return Join({RoundedShift(sum.redBlue, bits), RoundedShift(sum.greenAlpha, bits)});
}

HWY_INLINE Channels SumOfPairs(const std::byte* texels) {
    const Packed pairs = LoadPacked<8>(texels);
    return Sum(Split(pairs.words[0]), Split(pairs.words[1]));
}

void HalveBytes(const std::byte* top, const std::byte* bottom, int count, std::byte* result) {
    const std::size_t bytes = 4 * std::size_t(count);
    for (std::size_t at = 0; at < bytes; at += kVectorBytes)
        StoreUpTo(Average(Sum(SumOfPairs(top + 2 * at), SumOfPairs(bottom + 2 * at)), 2), result + at, bytes - at);
}

void AverageBytes(const std::byte* first, std::size_t spacing, int runs, int count, std::byte* result) {
    const std::size_t bytes = 4 * std::size_t(count);
    for (std::size_t at = 0; at < bytes; at += kVectorBytes) {
        Channels sum = Split(LoadWords(first + at));
        for (int run = 1; run < runs; ++run) sum = Sum(sum, Split(LoadWords(first + run * spacing + at)));
        StoreUpTo(Average(sum, std::countr_zero(unsigned(runs))), result + at, bytes - at);
    }
}

void AverageColors(const SpanCodec& codec, const std::byte* first, std::size_t spacing, int runs, int count,
                   shader::Row* rgba) {
    if (runs == 1) return codec.decode(first, count, rgba);
    // In halves, so that equal samples give exactly their own value.
    shader::Row others[4];
    AverageColors(codec, first, spacing, runs / 2, count, rgba);
    AverageColors(codec, first + runs / 2 * spacing, spacing, runs / 2, count, others);
    for (int c = 0; c < 4; ++c) {
        for (int i = 0; i < count; i += kLanes) {
            const Floats sum = hn::Add(hn::Load(kFloats, rgba[c].lanes + i), hn::Load(kFloats, others[c].lanes + i));
            hn::Store(hn::Mul(sum, Constant(0.5f)), kFloats, rgba[c].lanes + i);
        }
    }
}

// ---- S3TC. A vector holds one row of a block, and a palette is a table of bytes.

constexpr hn::Full128<std::uint32_t> kBlockRow;
using BlockRow = hn::Vec<hn::Full128<std::uint32_t>>;

template <class Integer>
HWY_INLINE Integer Read(const std::byte* bytes) {
    Integer value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

/// The four lowest fields of `fields`, one to a lane.
template <int kBits>
HWY_INLINE BlockRow Spread(std::uint32_t fields) {
    alignas(16) static constexpr std::uint32_t kToTop[4] = {1 << 3 * kBits, 1 << 2 * kBits, 1 << kBits, 1};
    const BlockRow raised = hn::Mul(hn::Set(kBlockRow, fields), hn::Load(kBlockRow, kToTop));
    return hn::And(hn::ShiftRight<3 * kBits>(raised), hn::Set(kBlockRow, (1 << kBits) - 1));
}

HWY_INLINE BlockRow ColorPalette(const std::byte* block, bool mayBeClear) {
    const std::uint32_t first = Read<std::uint16_t>(block), second = Read<std::uint16_t>(block + 2);
    const bool threeColors = mayBeClear && first <= second;
    std::uint32_t palette[4] = {0xFF000000, 0xFF000000, 0xFF000000, 0xFF000000};
    constexpr Packing kEnds = PackingOf(SurfaceFormat::Bgr565);
#pragma GCC unroll 3
    for (int c = 0; c < 3; ++c) {
        const auto [firstBit, bits] = kEnds.rgba[c];
        std::uint32_t a = (first >> firstBit << (8 - bits)) & 0xFF, b = (second >> firstBit << (8 - bits)) & 0xFF;
        a |= a >> bits;
        b |= b >> bits;
        palette[0] |= a << 8 * c;
        palette[1] |= b << 8 * c;
        palette[2] |= (threeColors ? (a + b) / 2 : (2 * a + b) / 3) << 8 * c;
        palette[3] |= (a + 2 * b) / 3 << 8 * c;
    }
    if (threeColors) palette[3] = 0;
    return hn::LoadU(kBlockRow, palette);
}

HWY_INLINE BlockRow AlphaPalette(const std::byte* block) {
    const std::uint64_t a = Read<std::uint8_t>(block), b = Read<std::uint8_t>(block + 1);
    std::uint64_t palette = a | b << 8;
    if (a > b) {
        for (int i = 1; i < 7; ++i) palette |= ((7 - i) * a + i * b) / 7 << 8 * (i + 1);
    } else {
        for (int i = 1; i < 5; ++i) palette |= ((5 - i) * a + i * b) / 5 << 8 * (i + 1);
        palette |= 0xFFULL << 56;
    }
    return hn::BitCast(kBlockRow, hn::Set(hn::Full128<std::uint64_t>(), palette));
}

HWY_INLINE void DecompressBlock(SurfaceFormat format, const std::byte* block, std::byte* to, std::ptrdiff_t stride) {
    const bool hasAlpha = format != SurfaceFormat::Dxt1;
    const std::byte* colorBlock = hasAlpha ? block + 8 : block;
    const BlockRow colors = ColorPalette(colorBlock, !hasAlpha);
    const BlockRow alphas = format == SurfaceFormat::Dxt5 ? AlphaPalette(block) : colors;
    for (int y = 0; y < 4; ++y) {
        const BlockRow entries = Spread<2>(Read<std::uint8_t>(colorBlock + 4 + y));
        const BlockRow bytes =
            hn::Add(hn::Mul(entries, hn::Set(kBlockRow, 0x04040404)), hn::Set(kBlockRow, 0x03020100));
        BlockRow row = hn::TableLookupBytes(colors, bytes);
        if (hasAlpha) {
            const auto bits = Read<std::uint64_t>(block);
            const BlockRow alpha = format == SurfaceFormat::Dxt3
                                       ? hn::Mul(Spread<4>(bits >> 16 * y), hn::Set(kBlockRow, 17))
                                       : hn::TableLookupBytes(alphas, Spread<3>(bits >> (16 + 12 * y)));
            row = hn::Or(hn::And(row, hn::Set(kBlockRow, 0xFFFFFF)), hn::ShiftLeft<24>(alpha));
        }
        hn::StoreU(row, kBlockRow, LanesAt<std::uint32_t>(to + y * stride));
    }
}

void Decompress(SurfaceFormat format, const std::byte* blocks, const PixelBuffer& colors) {
    const int blockBytes = Describe(format).blockBytes;
    for (int y = 0; y < colors.height; y += 4) {
        for (int x = 0; x < colors.width; x += 4, blocks += blockBytes) {
            const int columns = std::min(4, colors.width - x), rows = std::min(4, colors.height - y);
            const bool whole = columns == 4 && rows == 4;
            std::byte spare[4][16];
            DecompressBlock(format, blocks, whole ? colors.Row(y) + 4 * x : spare[0], whole ? colors.stride : 16);
            if (whole) continue;
            for (int row = 0; row < rows; ++row) std::memcpy(colors.Row(y + row) + 4 * x, spare[row], 4 * columns);
        }
    }
}

constexpr TexelSpans kTexelSpans{TableOfFormats<SpanCodec, SpanEntry>(kEveryFormat),
                                 Fill,
                                 Linearize,
                                 HalveBytes,
                                 AverageBytes,
                                 AverageColors,
                                 Decompress};

}  // namespace
}  // namespace tessera::software::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::software {
namespace {

constexpr std::size_t kLargestSpan = 16 * shader::kBatchLanes;

}  // namespace

const TexelSpans& TexelSpansFor(simd::Level level) { return *TESSERA_SIMD_PICK(level, kTexelSpans); }

void TexelSpans::DecodeExactly(SurfaceFormat format, const std::byte* texels, int count, shader::Row* rgba) const {
    if (count % shader::kLaneGroup == 0) return CodecOf(format).decode(texels, count, rgba);
    alignas(64) std::byte padded[kLargestSpan];
    std::memcpy(padded, texels, ByteSize(format, count, 1));
    CodecOf(format).decode(padded, count, rgba);
}

void TexelSpans::EncodeExactly(SurfaceFormat format, const shader::Row* rgba, int count, std::byte* texels) const {
    if (count % shader::kLaneGroup == 0) return CodecOf(format).encode(rgba, count, texels);
    alignas(64) std::byte padded[kLargestSpan];
    CodecOf(format).encode(rgba, count, padded);
    std::memcpy(texels, padded, ByteSize(format, count, 1));
}

}  // namespace tessera::software
#endif
