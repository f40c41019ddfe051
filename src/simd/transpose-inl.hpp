// Moves between records of four floats and one vector for each field, without gathers or scatters.
#if defined(TESSERA_SIMD_TRANSPOSE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_SIMD_TRANSPOSE_INL
#undef TESSERA_SIMD_TRANSPOSE_INL
#else
#define TESSERA_SIMD_TRANSPOSE_INL
#endif

#include <hwy/highway.h>

#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace tessera::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::Vec<hn::ScalableTag<float>>;
using Ints = hn::Vec<hn::ScalableTag<std::int32_t>>;
using Record = hn::Vec<hn::Full128<float>>;
inline constexpr hn::ScalableTag<float> kFloats;
inline constexpr hn::ScalableTag<std::int32_t> kInts;
inline constexpr hn::Full128<float> kRecord;
inline constexpr int kLanes = int(hn::MaxLanes(kFloats));

struct Fields {
    Floats x, y, z, w;
};

/// Within each 128 bits.
HWY_INLINE Fields Transpose(const Fields& in) {
    const hn::Repartition<std::uint64_t, decltype(kFloats)> pairs;
    const auto low0 = hn::BitCast(pairs, hn::InterleaveLower(kFloats, in.x, in.y));
    const auto low1 = hn::BitCast(pairs, hn::InterleaveLower(kFloats, in.z, in.w));
    const auto high0 = hn::BitCast(pairs, hn::InterleaveUpper(kFloats, in.x, in.y));
    const auto high1 = hn::BitCast(pairs, hn::InterleaveUpper(kFloats, in.z, in.w));
    return {hn::BitCast(kFloats, hn::InterleaveLower(pairs, low0, low1)),
            hn::BitCast(kFloats, hn::InterleaveUpper(pairs, low0, low1)),
            hn::BitCast(kFloats, hn::InterleaveLower(pairs, high0, high1)),
            hn::BitCast(kFloats, hn::InterleaveUpper(pairs, high0, high1))};
}

/// The records `lane`, `lane + 4` and so on, side by side.
template <class D, class Load>
HWY_INLINE hn::Vec<D> JoinRecords(D d, int lane, const Load& load) {
    if constexpr (hn::MaxLanes(D{}) == 4) {
        return load(lane);
    } else {
        const hn::Half<D> half;
        return hn::Combine(d, JoinRecords(half, lane + int(hn::MaxLanes(half)), load), JoinRecords(half, lane, load));
    }
}

template <class D, class Store>
HWY_INLINE void SplitRecords(D, hn::Vec<D> records, int lane, const Store& store) {
    if constexpr (hn::MaxLanes(D{}) == 4) {
        store(lane, records);
    } else {
        const hn::Half<D> half;
        SplitRecords(half, hn::LowerHalf(half, records), lane, store);
        SplitRecords(half, hn::UpperHalf(half, records), lane + int(hn::MaxLanes(half)), store);
    }
}

/// `load(lane)` returns that lane's Record.
template <class Load>
HWY_INLINE Fields LoadRecords(const Load& load) {
    return Transpose({JoinRecords(kFloats, 0, load), JoinRecords(kFloats, 1, load), JoinRecords(kFloats, 2, load),
                      JoinRecords(kFloats, 3, load)});
}

/// Calls `store(lane, record)` for each lane, in no particular order.
template <class Store>
HWY_INLINE void StoreRecords(const Fields& fields, const Store& store) {
    const Fields records = Transpose(fields);
    SplitRecords(kFloats, records.x, 0, store);
    SplitRecords(kFloats, records.y, 1, store);
    SplitRecords(kFloats, records.z, 2, store);
    SplitRecords(kFloats, records.w, 3, store);
}

/// Bit n is lane n, for up to 16 lanes.
template <class D>
HWY_INLINE std::uint32_t BitsOf(D d, hn::Mask<D> mask) {
    std::uint8_t bytes[8] = {};
    hn::StoreMaskBits(d, mask, bytes);
    return hn::MaxLanes(d) > 8 ? bytes[0] | bytes[1] << 8 : bytes[0];
}

/// The reverse: the lanes whose bits are set, for vector number `part` of sixteen lanes. Every lane holds the bits.
HWY_INLINE hn::Mask<hn::ScalableTag<std::int32_t>> LanesOf(Ints bits, int part) {
    alignas(64) static constexpr std::int32_t kBits[16] = {0x1,   0x2,   0x4,   0x8,   0x10,   0x20,   0x40,   0x80,
                                                           0x100, 0x200, 0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000};
    return hn::TestBit(bits, hn::Load(kInts, kBits + part * kLanes));
}

}  // namespace tessera::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
