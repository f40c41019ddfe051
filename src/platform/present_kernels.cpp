#include "platform/present_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "platform/present_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::platform::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class Step>
HWY_INLINE void ForEachVector(int count, const Step& step) {
    const hn::ScalableTag<std::uint32_t> wide;
    const int lanes = int(hn::Lanes(wide));
    if (count < lanes) {
        for (int i = 0; i < count; ++i) step(hn::CappedTag<std::uint32_t, 1>(), i);
        return;
    }
    for (int i = 0; i < count - lanes; i += lanes) step(wide, i);
    step(wide, count - lanes);
}

/// The program's own memory can have any alignment, so it is loaded as bytes.
template <bool kSwap, class D>
HWY_INLINE hn::Vec<D> LoadShown(D d, const std::byte* from) {
    const hn::Repartition<std::uint8_t, D> d8;
    auto bytes = hn::LoadU(d8, reinterpret_cast<const std::uint8_t*>(from));
    if constexpr (kSwap) {
        alignas(16) static constexpr std::uint8_t kOrder[16]{2, 1, 0, 3, 6, 5, 4, 7, 10, 9, 8, 11, 14, 13, 12, 15};
        bytes = hn::TableLookupBytes(bytes, hn::LoadDup128(d8, kOrder));
    }
    return hn::Or(hn::BitCast(d, bytes), hn::Set(d, 0xFF000000));
}

template <class D, class V>
HWY_INLINE V Mix(D d, V first, V second, V weights) {
    const hn::Repartition<std::uint16_t, D> d16;
    const auto a = hn::BitCast(d16, first), b = hn::BitCast(d16, second), low = hn::Set(d16, 0xFF);
    const auto ofB = hn::BitCast(d16, weights), ofA = hn::Sub(hn::Set(d16, 256), ofB), half = hn::Set(d16, 128);
    const auto even = hn::Add(hn::Add(hn::Mul(hn::And(a, low), ofA), hn::Mul(hn::And(b, low), ofB)), half);
    const auto odd = hn::Add(hn::Add(hn::Mul(hn::ShiftRight<8>(a), ofA), hn::Mul(hn::ShiftRight<8>(b), ofB)), half);
    return hn::BitCast(d, hn::Or(hn::ShiftRight<8>(even), hn::AndNot(low, odd)));
}

/// The indices never fall. When enlarging, a vector's pixels lie within one load, and a permute replaces the gather.
template <class D>
HWY_INLINE hn::Vec<D> Fetch(D d, const std::uint32_t* row, const std::int32_t* indices) {
    const hn::RebindToSigned<D> di;
    const int lanes = int(hn::Lanes(d)), start = indices[0];
    const auto wanted = hn::LoadU(di, indices);
    if (indices[lanes - 1] - start >= lanes) return hn::GatherIndex(d, row, wanted);
    return hn::TableLookupLanes(hn::LoadU(d, row + start), hn::IndicesFromVec(d, hn::Sub(wanted, hn::Set(di, start))));
}

template <bool kSwap>
HWY_INLINE bool Differs(const std::byte* from, int count, const std::uint32_t* to) {
    const hn::ScalableTag<std::uint32_t> wide;
    auto difference = hn::Zero(wide);
    bool differs = false;
    ForEachVector(count, [&](auto d, int i) HWY_ATTR {
        const auto bits = hn::Xor(LoadShown<kSwap>(d, from + i * 4), hn::LoadU(d, to + i));
        if constexpr (hn::MaxLanes(decltype(d)()) == 1) differs |= hn::GetLane(bits) != 0;
        else difference = hn::Or(difference, bits);
    });
    return differs || !hn::AllTrue(wide, hn::Eq(difference, hn::Zero(wide)));
}

template <bool kSwap>
HWY_INLINE void UpdateTile(const std::byte* from, int count, std::uint32_t* to, std::uint8_t& changed) {
    if (!changed && !Differs<kSwap>(from, count, to)) return;
    changed = 1;
    ForEachVector(count, [=](auto d, int i) HWY_ATTR { hn::StoreU(LoadShown<kSwap>(d, from + i * 4), d, to + i); });
}

template <bool kSwap>
void UpdateRow(const std::byte* from, int count, std::uint32_t* to, std::uint8_t* changed) {
    constexpr int kTile = PresentKernels::kTileWidth;
    int x = 0;
    for (; x + kTile <= count; x += kTile) UpdateTile<kSwap>(from + x * 4, kTile, to + x, *changed++);
    if (x < count) UpdateTile<kSwap>(from + x * 4, count - x, to + x, *changed);
}

void Update(const std::byte* from, int count, bool swap, std::uint32_t* to, std::uint8_t* changed) {
    (swap ? UpdateRow<true> : UpdateRow<false>)(from, count, to, changed);
}

void Resample(const std::uint32_t* row, const Taps& source, int count, std::uint32_t* to) {
    ForEachVector(count, [row, taps = source, to](auto d, int i) HWY_ATTR {
        auto pixels = Fetch(d, row, taps.first + i);
        if (taps.weights) pixels = Mix(d, pixels, Fetch(d, row, taps.second + i), hn::LoadU(d, taps.weights + i));
        hn::StoreU(pixels, d, to + i);
    });
}

void Blend(const std::uint32_t* first, const std::uint32_t* second, std::uint32_t weights, int count,
           std::uint32_t* to) {
    ForEachVector(count, [=](auto d, int i) HWY_ATTR {
        hn::StoreU(Mix(d, hn::LoadU(d, first + i), hn::LoadU(d, second + i), hn::Set(d, weights)), d, to + i);
    });
}

constexpr PresentKernels kKernels{Update, Resample, Blend};

}  // namespace tessera::platform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::platform {

const PresentKernels& PresentKernelsFor(simd::Level level) { return *TESSERA_SIMD_PICK(level, kKernels); }

}  // namespace tessera::platform
#endif
