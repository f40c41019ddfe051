// Small vector helpers that the sprite renderer's stages share.
#if defined(TESSERA_SPRITES_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_SPRITES_LANES_INL
#undef TESSERA_SPRITES_LANES_INL
#else
#define TESSERA_SPRITES_LANES_INL
#endif

#include "renderers/software/sprites/pixel_math-inl.hpp"
#include "renderers/software/sprites/scene.hpp"
#include "simd/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::sprites::HWY_NAMESPACE {
using namespace software::HWY_NAMESPACE;

static_assert(kLanes <= kMaxLanes);

using LaneMask = hn::Mask<hn::ScalableTag<std::uint32_t>>;

/// 0, 1, 2... Highway's Iota builds its vector on the stack each time.
HWY_INLINE Ints LaneNumbers() {
    alignas(64) static constexpr std::int32_t kNumbers[kMaxLanes] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                                     8, 9, 10, 11, 12, 13, 14, 15};
    return hn::Load(kInts, kNumbers);
}

/// `first`, `first` + 1...
HWY_INLINE Floats CountFrom(int first) { return hn::ConvertTo(kFloats, hn::Add(LaneNumbers(), hn::Set(kInts, first))); }

/// `count` may be more than there are.
HWY_INLINE LaneMask FirstLanes(int count) {
    return hn::RebindMask(kWords, hn::Lt(LaneNumbers(), hn::Set(kInts, count)));
}

/// Each lane must have all of its bits set, or none.
HWY_INLINE bool AnySet(Words lanes) { return !hn::AllFalse(kWords, hn::MaskFromVec(lanes)); }

HWY_INLINE bool IsZero(Words words) { return hn::AllTrue(kWords, hn::Eq(words, hn::Zero(kWords))); }

/// Bit n is set if lane n is not zero.
HWY_INLINE std::uint64_t NonzeroLanes(Words words) {
    return simd::HWY_NAMESPACE::BitsOf(kWords, hn::Eq(words, hn::Zero(kWords))) ^ ((1U << kLanes) - 1);
}

}  // namespace tessera::software::sprites::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
