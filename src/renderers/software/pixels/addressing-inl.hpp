// From texture coordinates to footprints. Any float is safe: every footprint lies inside the texture or its guards.
#if defined(TESSERA_ADDRESSING_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_ADDRESSING_INL
#undef TESSERA_ADDRESSING_INL
#else
#define TESSERA_ADDRESSING_INL
#endif

#include <algorithm>

#include "renderers/software/pixels/codec-inl.hpp"
#include "renderers/software/pixels/texel_filters.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::HWY_NAMESPACE::addressing {
using namespace codec;

HWY_INLINE Ints Int(int value) { return hn::Set(kInts, value); }

/// Each lane's level. The sides are in subtexels.
struct LevelExtent {
    Ints width, height, origin;
};

HWY_INLINE Ints ShiftedDown(int value, Ints bits) {
    return hn::BitCast(kInts, hn::Shr(hn::Set(kWords, value), hn::BitCast(kWords, bits)));
}

HWY_INLINE Ints SubtexelsAt(int size, Ints level) {
    return hn::ShiftLeft<kSubtexelBits>(hn::Max(ShiftedDown(size, level), Int(1)));
}

HWY_INLINE LevelExtent ExtentOf(const TexelLayout& layout, Ints level) {
    static_assert(TexelLayout::kLevelGap == 1 << 2);
    const Ints small =
        hn::Sub(hn::Add(Int(int(layout.mipOrigin)), hn::ShiftLeft<2>(level)), ShiftedDown(2 * layout.width, level));
    return {SubtexelsAt(layout.width, level), SubtexelsAt(layout.height, level),
            hn::IfThenElse(hn::Eq(level, hn::Zero(kInts)), Int(int(layout.baseOrigin)), small)};
}

HWY_INLINE LevelExtent ExtentOf(const TexelLayout& layout, int level) {
    return {Int(std::max(1, layout.width >> level) * kSubtexels), Int(std::max(1, layout.height >> level) * kSubtexels),
            Int(int(layout.Origin(level)))};
}

HWY_INLINE Words IndexOf(Ints origin, Ints column, Ints row, std::uint32_t pitch) {
    return hn::Add(hn::BitCast(kWords, hn::Add(origin, column)),
                   hn::Mul(hn::BitCast(kWords, row), hn::Set(kWords, pitch)));
}

// Each way of addressing an axis gives the position, in subtexels, of the first texel of the footprint. `size` is in
// subtexels, and `half` is kHalfTexel for a linear filter and 0 for a point filter.

HWY_INLINE Ints WrapPowerOfTwo(Floats coordinate, Ints size, int half) {
    const Floats scaled = hn::Mul(hn::Sub(coordinate, hn::Round(coordinate)), hn::ConvertTo(kFloats, size));
    // The rounder leaves the integer in the low bits of the float.
    const Floats rounded = hn::Add(scaled, Constant(0x1.8p23f - float(half)));
    return hn::And(hn::BitCast(kInts, rounded), hn::Sub(size, Int(1)));
}

HWY_INLINE Ints WrapAnySize(Floats coordinate, Ints size, int half) {
    const Floats extent = hn::ConvertTo(kFloats, size);
    const Floats scaled = hn::Sub(hn::Mul(coordinate, extent), hn::Mul(hn::Round(coordinate), extent));
    const Ints position = hn::Sub(SmallTexelPosition(scaled), Int(half));
    // As unsigned numbers, a negative position is larger than its wrapped twin, and NaN is larger than the end.
    const auto least = [](Ints a, Ints b) HWY_ATTR {
        return hn::BitCast(kInts, hn::Min(hn::BitCast(kWords, a), hn::BitCast(kWords, b)));
    };
    return least(least(position, hn::Add(position, size)), hn::Sub(size, Int(1)));
}

template <bool kShifted>
HWY_INLINE Ints ClampToEdge(Floats coordinate, Ints size, int half, int shift) {
    const Floats extent = hn::ConvertTo(kFloats, size), first = Constant(float(half));
    const Floats last = hn::Add(extent, Constant(float(half - kSubtexels)));
    const Floats scaled = hn::Mul(coordinate, extent);
    const Floats rounded = hn::Add(
        ClampProduct(kShifted ? hn::Add(scaled, Constant(float(shift))) : scaled, first, last), Constant(0x1p23f));
    return hn::Sub(hn::BitCast(kInts, rounded), Int(std::bit_cast<int>(0x1p23f) + half));
}

/// Any address mode, with a filter for each lane. A border scales `coverage` by the weight of the texture,
/// unless its colour is `inGuards`, where it is read like any texel.
HWY_INLINE Ints AddressAxis(TextureAddressMode mode, Floats coordinate, Ints size, Ints half, int shift,
                            Floats& coverage, bool inGuards = false) {
    const Floats extent = hn::ConvertTo(kFloats, size);
    Floats scaled = hn::Add(hn::Mul(coordinate, extent), Constant(float(shift)));
    scaled = ClampProduct(scaled, Constant(-0x1p40f), Constant(0x1p40f));
    if (mode == TextureAddressMode::Wrap || mode == TextureAddressMode::Mirror) {
        const Floats period = mode == TextureAddressMode::Wrap ? extent : hn::Add(extent, extent);
        scaled = hn::Sub(scaled, hn::Mul(hn::Round(hn::Div(scaled, period)), period));
    }
    Ints position = hn::NearestInt(ClampProduct(scaled, Constant(-0x1p30f), Constant(0x1p30f)));
    const auto point = hn::Eq(half, hn::Zero(kInts));
    // A point on the line between two texels belongs to the later one, before it is mirrored.
    if (mode == TextureAddressMode::Mirror)
        position = hn::IfThenElse(point, hn::Xor(position, hn::BroadcastSignBit(position)), hn::Abs(position));
    position = hn::Sub(position, half);
    position = hn::IfThenElse(point, hn::And(position, Int(-kSubtexels)), position);

    const Ints last = hn::Sub(size, Int(kSubtexels));
    if (mode == TextureAddressMode::Wrap) {
        position = hn::Add(position, hn::And(hn::BroadcastSignBit(position), size));
        return hn::Clamp(position, Int(0), hn::Add(last, hn::IfThenZeroElse(point, Int(kSubtexels - 1))));
    }
    if (mode == TextureAddressMode::Border && inGuards) return hn::Clamp(position, Int(-kSubtexels), size);
    const Ints clamped = hn::Clamp(position, Int(0), last);
    if (mode == TextureAddressMode::Border) {
        const Ints inside = hn::Max(hn::Sub(Int(kSubtexels), hn::Abs(hn::Sub(position, clamped))), Int(0));
        coverage = hn::Mul(coverage, hn::Mul(hn::ConvertTo(kFloats, inside), Constant(1.0f / kSubtexels)));
    }
    return clamped;
}

/// On a cube's face, where the footprint may reach into the guards.
HWY_INLINE Ints AddressFace(Floats coordinate, Ints size, Ints half, int shift) {
    const Floats extent = hn::ConvertTo(kFloats, size);
    const Floats scaled = ClampProduct(hn::Mul(coordinate, extent), Constant(0), hn::Sub(extent, Constant(1)));
    const Ints position =
        hn::Add(hn::Sub(SmallTexelPosition(scaled), half), Int(std::clamp(shift, -kHalfTexel, kHalfTexel)));
    return hn::IfThenElse(hn::Eq(half, hn::Zero(kInts)), hn::And(position, Int(-kSubtexels)), position);
}

HWY_INLINE Ints HalfTexelAt(const Lookup& lookup, int lane) {
    const Ints half = Int(lookup.linear ? kHalfTexel : 0);
    return lookup.linearLanes ? hn::And(half, hn::Load(kInts, lookup.linearLanes + lane)) : half;
}

/// The first four need one filter for all lanes and no layers, and the first three no shift.
enum class Addressing { WrapPowerOfTwo, Wrap, Clamp, ShiftedClamp, Cube, Any };

template <Addressing kAddressing, bool kSharedLevel>
HWY_INLINE void LocateLanes(const Sampler& sampler, const Lookup& request, int which, Footprints& at) {
    // Copies, which the stores below cannot alias.
    const TexelLayout layout = sampler.layout;
    const Lookup lookup = request;
    const auto [modeU, modeV, modeW] = sampler.address;
    const int half = lookup.linear ? kHalfTexel : 0;
    const Ints towardLevel = Int(which * (kSubtexels - 1));
    LevelExtent level = ExtentOf(layout, kSharedLevel ? std::min(lookup.sharedLevel + which, layout.levels - 1) : 0);

    for (int i = 0; i < lookup.count; i += kLanes) {
        if constexpr (!kSharedLevel)
            level = ExtentOf(layout, hn::ShiftRight<8>(hn::Add(hn::Load(kInts, lookup.lods + i), towardLevel)));
        const Floats u = hn::LoadU(kFloats, lookup.u + i), v = hn::LoadU(kFloats, lookup.v + i);
        Ints x, y, origin = level.origin;
        if constexpr (kAddressing == Addressing::WrapPowerOfTwo) {
            x = WrapPowerOfTwo(u, level.width, half);
            y = WrapPowerOfTwo(v, level.height, half);
        } else if constexpr (kAddressing == Addressing::Wrap) {
            x = WrapAnySize(u, level.width, half);
            y = WrapAnySize(v, level.height, half);
        } else if constexpr (kAddressing == Addressing::Clamp || kAddressing == Addressing::ShiftedClamp) {
            x = ClampToEdge < kAddressing != Addressing::Clamp > (u, level.width, half, lookup.shift[0]);
            y = ClampToEdge < kAddressing != Addressing::Clamp > (v, level.height, half, lookup.shift[1]);
        } else {
            const Ints halves = HalfTexelAt(lookup, i);
            if (lookup.layers) origin = hn::Add(origin, hn::Load(kInts, lookup.layers + i));
            if constexpr (kAddressing == Addressing::Cube) {
                x = AddressFace(u, level.width, halves, lookup.shift[0]);
                y = AddressFace(v, level.width, halves, lookup.shift[1]);
            } else {
                Floats coverage = Constant(1);
                x = AddressAxis(modeU, u, level.width, halves, lookup.shift[0], coverage, !sampler.hasBorder);
                y = AddressAxis(modeV, v, level.height, halves, lookup.shift[1], coverage, !sampler.hasBorder);
                hn::Store(coverage, kFloats, at.coverage.lanes + i);
            }
        }
        const Words index =
            IndexOf(origin, hn::ShiftRight<kSubtexelBits>(x), hn::ShiftRight<kSubtexelBits>(y), layout.pitch);
        hn::Store(index, kWords, at.index + i);
        hn::Store(x, kInts, at.x.lanes + i);
        hn::Store(y, kInts, at.y.lanes + i);
    }
}

/// `which` is 0 for each lane's larger level, and 1 for its smaller.
template <Addressing kAddressing>
void Locate(const Sampler& sampler, const Lookup& lookup, int which, Footprints& at) {
    if (lookup.sharedLevel >= 0) LocateLanes<kAddressing, true>(sampler, lookup, which, at);
    else LocateLanes<kAddressing, false>(sampler, lookup, which, at);
}

}  // namespace tessera::software::HWY_NAMESPACE::addressing
HWY_AFTER_NAMESPACE();

#endif
