// Every uncompressed format, to and from floats, one vector of texels at a time.
#if defined(TESSERA_CODEC_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_CODEC_INL
#undef TESSERA_CODEC_INL
#else
#define TESSERA_CODEC_INL
#endif

#include <array>
#include <bit>
#include <cstddef>
#include <utility>

#include "renderers/software/sprites/pixel_math-inl.hpp"
#include "shader/cpu_kernel.hpp"
#include "tessera/formats.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::HWY_NAMESPACE::codec {

enum class Encoding { Unsigned, Signed, Srgb, Float };

/// Where a channel lies in a texel. It has no bits if the format lacks it.
struct Field {
    int firstBit = 0, bits = 0;
};

struct Packing {
    int bytes = 0;
    Encoding encoding = Encoding::Unsigned;
    std::array<Field, 4> rgba{};
};

constexpr Packing Even(Encoding encoding, int channels, int bits) {
    Packing packing{channels * bits / 8, encoding};
    for (int c = 0; c < channels; ++c) packing.rgba[c] = {c * bits, bits};
    return packing;
}

/// A compressed format has no bytes.
constexpr Packing PackingOf(SurfaceFormat format) {
    using enum SurfaceFormat;
    using enum Encoding;
    switch (format) {
        case Color: return Even(Unsigned, 4, 8);
        case Bgr565: return {2, Unsigned, {{{11, 5}, {5, 6}, {0, 5}}}};
        case Bgra5551: return {2, Unsigned, {{{10, 5}, {5, 5}, {0, 5}, {15, 1}}}};
        case Bgra4444: return {2, Unsigned, {{{8, 4}, {4, 4}, {0, 4}, {12, 4}}}};
        case NormalizedByte2: return Even(Signed, 2, 8);
        case NormalizedByte4: return Even(Signed, 4, 8);
        case Rgba1010102: return {4, Unsigned, {{{0, 10}, {10, 10}, {20, 10}, {30, 2}}}};
        case Rg32: return Even(Unsigned, 2, 16);
        case Rgba64: return Even(Unsigned, 4, 16);
        case Alpha8: return {1, Unsigned, {{{}, {}, {}, {0, 8}}}};
        case Single: return Even(Float, 1, 32);
        case Vector2: return Even(Float, 2, 32);
        case Vector4: return Even(Float, 4, 32);
        case HalfSingle: return Even(Float, 1, 16);
        case HalfVector2: return Even(Float, 2, 16);
        case HalfVector4:
        case HdrBlendable: return Even(Float, 4, 16);
        case ColorSrgb: return Even(Srgb, 4, 8);
        case ColorBgra: return {4, Unsigned, {{{16, 8}, {8, 8}, {0, 8}, {24, 8}}}};
        case Indexed8: return Even(Unsigned, 1, 8);
        default: return {};
    }
}

/// One entry for each format: `Entry<format>::kValue`, or an empty one if the format is compressed.
template <class Value, template <SurfaceFormat> class Entry, std::size_t... kIndices>
constexpr std::array<Value, kSurfaceFormatCount> TableOfFormats(std::index_sequence<kIndices...>) {
    const auto entry = []<SurfaceFormat kFormat>() -> Value {
        if constexpr (PackingOf(kFormat).bytes == 0) return {};
        else return Entry < kFormat == SurfaceFormat::HdrBlendable ? SurfaceFormat::HalfVector4 : kFormat > ::kValue;
    };
    return { entry.template operator()<SurfaceFormat(kIndices)>()... };
}
inline constexpr std::make_index_sequence<kSurfaceFormatCount> kEveryFormat;

/// The bits of each texel, 32 at a time. Those beyond a texel's size hold anything.
struct Packed {
    Words words[4];
};

struct Rgba {
    Floats channels[4];
};

HWY_INLINE Floats Constant(float value) { return hn::Set(kFloats, value); }

/// NaN gives `low`: every instruction set's Max returns the second operand when the first is a quiet NaN.
HWY_INLINE Floats ClampProduct(Floats product, Floats low, Floats high) { return hn::Min(hn::Max(product, low), high); }

/// NaN gives 0.
HWY_INLINE Floats Saturate(Floats value) {
    return hn::Min(hn::IfThenElseZero(hn::Gt(value, hn::Zero(kFloats)), value), Constant(1));
}

template <class... Higher>
HWY_INLINE Floats Polynomial(Floats x, float lowest, Higher... higher) {
    if constexpr (sizeof...(higher) == 0) return Constant(lowest);
    else return hn::Add(hn::Mul(Polynomial(x, higher...), x), Constant(lowest));
}

// Both curves are minimax fits, within 0.03 of an 8-bit step.

HWY_INLINE Floats LinearFromSrgb(Floats x) {
    const Floats curve = Polynomial(x, 0.00092636f, 0.03249082f, 0.52153645f, 0.65986832f, -0.29710964f, 0.0822878f);
    return hn::IfThenElse(hn::Gt(x, Constant(0.04045f)), hn::Min(curve, Constant(1)), hn::Mul(x, Constant(1 / 12.92f)));
}

HWY_INLINE Floats SrgbFromLinear(Floats x) {
    const Floats root = hn::Sqrt(hn::Sqrt(x));
    const Floats curve = Polynomial(root, -0.06479454f, 0.19776828f, 1.11765914f, -0.32914965f, 0.07851678f);
    return hn::IfThenElse(hn::Gt(x, Constant(0.0031308f)), curve, hn::Mul(x, Constant(12.92f)));
}

// Without F16C, Highway's conversions know no infinity and do not round.
#if HWY_TARGET == HWY_SSE4
HWY_INLINE Floats FloatFromHalf(Words bits) {
    const Words magnitude = hn::ShiftLeft<13>(hn::And(bits, hn::Set(kWords, 0x7FFF)));
    const Floats finite = hn::Mul(hn::BitCast(kFloats, magnitude), Constant(0x1p112f));
    const Floats special = hn::IfThenElseZero(hn::Ge(finite, Constant(65536)), hn::Inf(kFloats));
    return hn::CopySignToAbs(hn::Or(finite, special), hn::BitCast(kFloats, hn::ShiftLeft<16>(bits)));
}

HWY_INLINE Words HalfFromFloat(Floats value) {
    const Floats magnitude = hn::Min(hn::Abs(value), Constant(65536));
    // Adding a number 2^13 times as large rounds away the bits that a half lacks.
    const Floats binade = hn::Max(hn::And(magnitude, hn::Inf(kFloats)), Constant(0x1p-14f));
    const Floats rounder = hn::Mul(binade, Constant(0x1p13f));
    const Floats rounded = hn::Mul(hn::Sub(hn::Add(magnitude, rounder), rounder), Constant(0x1p-112f));
    const Words sign = hn::And(hn::ShiftRight<16>(hn::BitCast(kWords, value)), hn::Set(kWords, 0x8000));
    const Words bits = hn::Or(hn::ShiftRight<13>(hn::BitCast(kWords, rounded)), sign);
    return hn::IfThenElse(hn::RebindMask(kWords, hn::IsNaN(value)), hn::Set(kWords, 0x7E00), bits);
}
#else
inline constexpr hn::Rebind<std::uint16_t, hn::ScalableTag<float>> kHalfBits;
inline constexpr hn::Rebind<hwy::float16_t, hn::ScalableTag<float>> kHalves;

HWY_INLINE Floats FloatFromHalf(Words bits) {
    return hn::PromoteTo(kFloats, hn::BitCast(kHalves, hn::TruncateTo(kHalfBits, bits)));
}

HWY_INLINE Words HalfFromFloat(Floats value) {
    return hn::PromoteTo(kWords, hn::BitCast(kHalfBits, hn::DemoteTo(kHalves, value)));
}
#endif

template <SurfaceFormat kFormat, int kChannel>
HWY_INLINE Floats DecodeChannel(const Packed& packed) {
    constexpr Packing kPacking = PackingOf(kFormat);
    constexpr int kBits = kPacking.rgba[kChannel].bits, kShift = kPacking.rgba[kChannel].firstBit % 32;
    const Words word = packed.words[kPacking.rgba[kChannel].firstBit / 32];
    if constexpr (kBits == 0) {
        return Constant(kFormat == SurfaceFormat::Alpha8 ? 0 : 1);
    } else if constexpr (kBits == 32) {
        return hn::BitCast(kFloats, word);
    } else if constexpr (kPacking.encoding == Encoding::Float) {
        return FloatFromHalf(hn::ShiftRight<kShift>(word));
    } else if constexpr (kPacking.encoding == Encoding::Signed) {
        const Ints value = hn::ShiftRight<24>(hn::ShiftLeft<24 - kShift>(hn::BitCast(kInts, word)));
        return hn::Max(hn::Mul(hn::ConvertTo(kFloats, value), Constant(1.0f / 127)), Constant(-1));
    } else {
        constexpr int kTop = (1 << kBits) - 1;
        static_assert(kTop * (1.0f / kTop) == 1);
        const Ints value = hn::BitCast(kInts, hn::And(hn::ShiftRight<kShift>(word), hn::Set(kWords, kTop)));
        const Floats unit = hn::Mul(hn::ConvertTo(kFloats, value), Constant(1.0f / kTop));
        return kPacking.encoding == Encoding::Srgb && kChannel < 3 ? LinearFromSrgb(unit) : unit;
    }
}

template <SurfaceFormat kFormat>
HWY_INLINE Rgba Decode(const Packed& packed) {
    return {DecodeChannel<kFormat, 0>(packed), DecodeChannel<kFormat, 1>(packed), DecodeChannel<kFormat, 2>(packed),
            DecodeChannel<kFormat, 3>(packed)};
}

template <Encoding kEncoding, int kBits>
HWY_INLINE Words EncodeValue(Floats value) {
    if constexpr (kEncoding == Encoding::Float) {
        // Instruction sets differ in which NaN their arithmetic makes.
        const Floats nan = Constant(std::bit_cast<float>(0x7FC00000));
        const Floats canonical = hn::IfThenElse(hn::IsNaN(value), nan, value);
        return kBits == 32 ? hn::BitCast(kWords, canonical) : HalfFromFloat(canonical);
    } else if constexpr (kEncoding == Encoding::Signed) {
        const Floats unit = hn::CopySignToAbs(Saturate(hn::Abs(value)), value);
        return hn::And(hn::BitCast(kWords, SmallTexelPosition(hn::Mul(unit, Constant(127)))), hn::Set(kWords, 0xFF));
    } else {
        const Floats unit = kEncoding == Encoding::Srgb ? SrgbFromLinear(Saturate(value)) : Saturate(value);
        return hn::BitCast(kWords, SmallTexelPosition(hn::Mul(unit, Constant((1 << kBits) - 1))));
    }
}

template <SurfaceFormat kFormat, int kChannel>
HWY_INLINE void EncodeChannel(const Rgba& color, Packed& packed) {
    constexpr Packing kPacking = PackingOf(kFormat);
    constexpr Field kField = kPacking.rgba[kChannel];
    constexpr bool kLinearAlpha = kPacking.encoding == Encoding::Srgb && kChannel == 3;
    constexpr Encoding kEncoding = kLinearAlpha ? Encoding::Unsigned : kPacking.encoding;
    if constexpr (kField.bits != 0) {
        Words& word = packed.words[kField.firstBit / 32];
        word = hn::Or(
            word, hn::ShiftLeft<kField.firstBit % 32>(EncodeValue<kEncoding, kField.bits>(color.channels[kChannel])));
    }
}

template <SurfaceFormat kFormat>
HWY_INLINE Packed Encode(const Rgba& color) {
    const Words zero = hn::Zero(kWords);
    Packed packed{zero, zero, zero, zero};
    EncodeChannel<kFormat, 0>(color, packed);
    EncodeChannel<kFormat, 1>(color, packed);
    EncodeChannel<kFormat, 2>(color, packed);
    EncodeChannel<kFormat, 3>(color, packed);
    return packed;
}

template <class Lane, class Byte>
HWY_INLINE Lane* LanesAt(Byte* bytes) {
    return reinterpret_cast<Lane*>(bytes);
}

HWY_INLINE Words LoadWords(const std::byte* bytes) { return hn::LoadU(kWords, LanesAt<const std::uint32_t>(bytes)); }
HWY_INLINE void StoreWords(Words words, std::byte* bytes) { hn::StoreU(words, kWords, LanesAt<std::uint32_t>(bytes)); }

template <int kTexelBytes>
using NarrowLanes = hn::Rebind<hwy::UnsignedFromSize<kTexelBytes>, hn::ScalableTag<std::uint32_t>>;

/// A vector of adjacent texels.
template <int kTexelBytes>
HWY_INLINE Packed LoadPacked(const std::byte* texels) {
    const Words zero = hn::Zero(kWords);
    Packed packed{zero, zero, zero, zero};
    auto& [a, b, c, d] = packed.words;
    if constexpr (kTexelBytes < 4) {
        const NarrowLanes<kTexelBytes> narrow;
        a = hn::PromoteTo(kWords, hn::LoadU(narrow, LanesAt<const hn::TFromD<decltype(narrow)>>(texels)));
    } else if constexpr (kTexelBytes == 4) {
        a = LoadWords(texels);
    } else if constexpr (kTexelBytes == 8) {
        hn::LoadInterleaved2(kWords, LanesAt<const std::uint32_t>(texels), a, b);
    } else {
        hn::LoadInterleaved4(kWords, LanesAt<const std::uint32_t>(texels), a, b, c, d);
    }
    return packed;
}

template <int kTexelBytes>
HWY_INLINE void StorePacked(const Packed& packed, std::byte* texels) {
    const auto& [a, b, c, d] = packed.words;
    if constexpr (kTexelBytes < 4) {
        const NarrowLanes<kTexelBytes> narrow;
        hn::StoreU(hn::TruncateTo(narrow, a), narrow, LanesAt<hn::TFromD<decltype(narrow)>>(texels));
    } else if constexpr (kTexelBytes == 4) {
        StoreWords(a, texels);
    } else if constexpr (kTexelBytes == 8) {
        hn::StoreInterleaved2(a, b, kWords, LanesAt<std::uint32_t>(texels));
    } else {
        hn::StoreInterleaved4(a, b, c, d, kWords, LanesAt<std::uint32_t>(texels));
    }
}

HWY_INLINE Rgba LoadRows(const shader::Row* rgba, int lane) {
    return {hn::Load(kFloats, rgba[0].lanes + lane), hn::Load(kFloats, rgba[1].lanes + lane),
            hn::Load(kFloats, rgba[2].lanes + lane), hn::Load(kFloats, rgba[3].lanes + lane)};
}

using RowPointers = std::array<float*, 4>;

HWY_INLINE RowPointers PointersTo(shader::Row* rgba) {
    return {rgba[0].lanes, rgba[1].lanes, rgba[2].lanes, rgba[3].lanes};
}

HWY_INLINE void StoreRows(const Rgba& color, const RowPointers& rgba, int lane) {
    hn::StoreU(color.channels[0], kFloats, rgba[0] + lane);
    hn::StoreU(color.channels[1], kFloats, rgba[1] + lane);
    hn::StoreU(color.channels[2], kFloats, rgba[2] + lane);
    hn::StoreU(color.channels[3], kFloats, rgba[3] + lane);
}

/// Where `weight` is 0 this is `from`, even if `to` is not finite.
HWY_INLINE Floats Lerp(Floats from, Floats to, Floats weight) {
    return hn::IfThenElse(hn::Gt(weight, hn::Zero(kFloats)), hn::Add(from, hn::Mul(hn::Sub(to, from), weight)), from);
}

/// The low 8 bits, as a weight from 0 to 1.
HWY_INLINE Floats FractionOf(Ints position) {
    return hn::Mul(hn::ConvertTo(kFloats, hn::And(position, hn::Set(kInts, 0xFF))), Constant(1.0f / kSubtexels));
}

/// Moves four rows toward four others, by the fraction of each lane's position.
HWY_INLINE void MixRows(RowPointers rows, const shader::Row* others, const std::int32_t* positions, int count) {
    for (int i = 0; i < count; i += kLanes) {
        const Floats weight = FractionOf(hn::Load(kInts, positions + i));
#pragma GCC unroll 4
        for (int c = 0; c < 4; ++c) {
            const Floats mixed = Lerp(hn::LoadU(kFloats, rows[c] + i), hn::Load(kFloats, others[c].lanes + i), weight);
            hn::StoreU(mixed, kFloats, rows[c] + i);
        }
    }
}

/// Keeps `coverage` of four rows, and takes the rest from `border(channel, lane)`.
template <class Border>
HWY_INLINE void MixBorder(RowPointers rows, const shader::Row& coverage, int count, const Border& border) {
    for (int c = 0; c < 4; ++c) {
        for (int i = 0; i < count; i += kLanes) {
            const Floats kept = hn::Load(kFloats, coverage.lanes + i), texel = hn::LoadU(kFloats, rows[c] + i);
            const Floats mixed = hn::IfThenElse(hn::Eq(kept, Constant(1)), texel, Lerp(border(c, i), texel, kept));
            hn::StoreU(mixed, kFloats, rows[c] + i);
        }
    }
}

}  // namespace tessera::software::HWY_NAMESPACE::codec
HWY_AFTER_NAMESPACE();

#endif
