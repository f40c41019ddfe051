// The rounding contract for 8-bit colour. The fused sprite kernels and the general sampler and blender all compute
// with these functions, which is why they give the same bytes.
//
// 1. Position. A coordinate times 256 times the texture's size is rounded to the nearest integer p, ties to even.
//    A point filter reads texel p >> 8. A linear filter reads texels (p - 128) >> 8 and the next, and gives the second
//    the weight (p - 128) & 255, out of 256.
// 2. Filter. Two bytes are mixed and rounded to a byte, halves up: along x first, then along y, then between mip
//    levels. A bilinear result is therefore within 1 of the exact one.
// 3. Shading. A shader sees a byte as byte / 255, and its output is clamped and rounded to the nearest byte. So a tint
//    gives texel * tint / 255, exactly rounded.
// 4. Blending. The blend equation is evaluated exactly on those bytes, then clamped and rounded once.
#if defined(TESSERA_PIXEL_MATH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_PIXEL_MATH_INL
#undef TESSERA_PIXEL_MATH_INL
#else
#define TESSERA_PIXEL_MATH_INL
#endif

#include <hwy/highway.h>

#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace tessera::software::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Whole vectors of one lane type. Pixels are Words: red (or blue) in the low byte, alpha in the high one.
inline constexpr hn::ScalableTag<float> kFloats;
inline constexpr hn::ScalableTag<std::int32_t> kInts;
inline constexpr hn::ScalableTag<std::uint32_t> kWords;
inline constexpr hn::ScalableTag<std::uint16_t> kShorts;
inline constexpr hn::ScalableTag<std::int16_t> kSignedShorts;
inline constexpr hn::ScalableTag<std::uint8_t> kBytes;
using Floats = hn::Vec<hn::ScalableTag<float>>;
using Ints = hn::Vec<hn::ScalableTag<std::int32_t>>;
using Words = hn::Vec<hn::ScalableTag<std::uint32_t>>;
using Shorts = hn::Vec<hn::ScalableTag<std::uint16_t>>;
/// Pixels in a vector.
inline constexpr int kLanes = int(hn::MaxLanes(kWords));

/// Pixels with 16 bits to a channel. Each pixel stays in its own 32 bits of both vectors.
struct Channels {
    Shorts redBlue, greenAlpha;
};

HWY_INLINE Channels Split(Words pixels) {
    const Shorts pairs = hn::BitCast(kShorts, pixels);
    return {hn::And(pairs, hn::Set(kShorts, 0xFF)), hn::ShiftRight<8>(pairs)};
}

/// No channel may be above 255.
HWY_INLINE Words Join(Channels channels) {
    return hn::BitCast(kWords, hn::Or(channels.redBlue, hn::ShiftLeft<8>(channels.greenAlpha)));
}

/// Rearranges the bytes of each pixel. Byte n of `kPattern` names the byte that goes to place n; 0x80 gives zero.
template <std::uint32_t kPattern, class Vector>
HWY_INLINE Vector ShuffleWithinPixels(Vector pixels) {
    constexpr std::uint32_t kNext = 0x04040404;
    alignas(16) static constexpr std::uint32_t kIndices[4] = {kPattern, kPattern + kNext, kPattern + 2 * kNext,
                                                              kPattern + 3 * kNext};
    const auto indices = hn::BitCast(kBytes, hn::LoadDup128(kWords, kIndices));
    return hn::BitCast(hn::DFromV<Vector>(), hn::TableLookupBytesOr0(hn::BitCast(kBytes, pixels), indices));
}

HWY_INLINE Words SwapRedAndBlue(Words pixels) { return ShuffleWithinPixels<0x03000102>(pixels); }

/// Each pixel's alpha, in both halves of its 32 bits.
HWY_INLINE Shorts AlphaOf(Channels channels) { return ShuffleWithinPixels<0x80028002>(channels.greenAlpha); }
HWY_INLINE Shorts AlphaOf(Words pixels) { return hn::BitCast(kShorts, ShuffleWithinPixels<0x80038003>(pixels)); }

/// 255 minus each byte-sized value.
HWY_INLINE Shorts Inverse(Shorts values) { return hn::Xor(values, hn::Set(kShorts, 0xFF)); }

// ---- 1. Position

inline constexpr int kSubtexelBits = 8, kSubtexels = 1 << kSubtexelBits, kHalfTexel = kSubtexels / 2;

/// `subtexels` is kSubtexels times the size. The result is held within 2^30 of zero, and NaN gives the low end.
HWY_INLINE Ints TexelPosition(Floats coordinate, Floats subtexels) {
    const Floats low = hn::Set(kFloats, -0x1p30f), scaled = hn::Mul(coordinate, subtexels);
    return hn::NearestInt(hn::Min(hn::IfThenElse(hn::Gt(scaled, low), scaled, low), hn::Set(kFloats, 0x1p30f)));
}

/// The same rounding, faster, for a coordinate that is already scaled and known to be within 2^22 of zero.
HWY_INLINE Ints SmallTexelPosition(Floats scaled) {
    const Floats rounder = hn::Set(kFloats, 0x1.8p23f);
    return hn::Sub(hn::BitCast(kInts, hn::Add(scaled, rounder)), hn::BitCast(kInts, rounder));
}

// ---- 2. Filter

/// What Mix takes, from the low 8 bits of each lane: of `position - kHalfTexel` for a linear filter.
HWY_INLINE Shorts MixWeight(Ints fraction) {
    return hn::ShiftLeft<7>(hn::BitCast(kShorts, ShuffleWithinPixels<0x80008000>(fraction)));
}

/// Signed values times a weight out of 2^15, rounded with halves up.
HWY_INLINE Shorts Weigh(Shorts values, Shorts weight) {
    return hn::BitCast(kShorts,
                       hn::MulFixedPoint15(hn::BitCast(kSignedShorts, values), hn::BitCast(kSignedShorts, weight)));
}

/// `from`, moved by a weighted part of the signed `difference`.
HWY_INLINE Shorts Advance(Shorts from, Shorts difference, Shorts weight) {
    return hn::Add(from, Weigh(difference, weight));
}

HWY_INLINE Channels Mix(Channels from, Channels to, Shorts weight) {
    return {Advance(from.redBlue, hn::Sub(to.redBlue, from.redBlue), weight),
            Advance(from.greenAlpha, hn::Sub(to.greenAlpha, from.greenAlpha), weight)};
}

HWY_INLINE Channels Bilinear(Words topLeft, Words topRight, Words bottomLeft, Words bottomRight, Shorts weightX,
                             Shorts weightY) {
    return Mix(Mix(Split(topLeft), Split(topRight), weightX), Mix(Split(bottomLeft), Split(bottomRight), weightX),
               weightY);
}

// ---- 3. Shading

/// Byte `kChannel` of each pixel, as a shader sees it.
template <int kChannel>
HWY_INLINE Floats UnitFromByte(Words pixels) {
    const Ints bytes = hn::BitCast(kInts, ShuffleWithinPixels<0x80808000 + kChannel>(pixels));
    return hn::Mul(hn::ConvertTo(kFloats, bytes), hn::Set(kFloats, 1.0f / 255));
}

/// A shader's output as 0 to 255. NaN gives 0.
HWY_INLINE Ints ByteFromUnit(Floats value) {
    const Floats positive = hn::IfThenElseZero(hn::Gt(value, hn::Zero(kFloats)), value);
    return SmallTexelPosition(hn::Mul(hn::Min(positive, hn::Set(kFloats, 1)), hn::Set(kFloats, 255)));
}

/// Exactly rounded, for values up to 255 * 255.
HWY_INLINE Shorts DivideBy255(Shorts values) {
    return hn::MulHigh(hn::Add(values, hn::Set(kShorts, 128)), hn::Set(kShorts, 257));
}

HWY_INLINE Channels Modulate(Channels colors, Channels factors) {
    return {DivideBy255(hn::Mul(colors.redBlue, factors.redBlue)),
            DivideBy255(hn::Mul(colors.greenAlpha, factors.greenAlpha))};
}

// ---- 4. Blending. A term is a colour byte times a factor byte, not yet divided.

HWY_INLINE Shorts AddTerms(Shorts a, Shorts b) {
    return DivideBy255(hn::Min(hn::SaturatedAdd(a, b), hn::Set(kShorts, 255 * 255)));
}

HWY_INLINE Shorts SubtractTerms(Shorts a, Shorts b) { return DivideBy255(hn::SaturatedSub(a, b)); }

/// AddTerms where both factors are One.
HWY_INLINE Words AddPixels(Words a, Words b) {
    return hn::BitCast(kWords, hn::SaturatedAdd(hn::BitCast(kBytes, a), hn::BitCast(kBytes, b)));
}

/// AddTerms where the factors are One and InverseSourceAlpha.
HWY_INLINE Words Over(Words source, Words destination) {
    const Shorts remaining = Inverse(AlphaOf(source));
    return AddPixels(source, Join(Modulate(Split(destination), {remaining, remaining})));
}

}  // namespace tessera::software::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
