#include "platform/present_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "platform/present_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::platform::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::uint32_t kEvenBytes = 0x00FF00FF;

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

template <class D, class V>
HWY_INLINE V Finish(D d, V pixels, bool swap) {
    if (swap) {
        const V even = hn::Set(d, kEvenBytes);
        pixels = hn::Or(hn::AndNot(even, pixels), hn::RotateRight<16>(hn::And(even, pixels)));
    }
    return hn::Or(pixels, hn::Set(d, 0xFF000000));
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

void Convert(const std::uint32_t* from, int count, bool swap, std::uint32_t* to) {
    ForEachVector(count,
                  [=](auto d, int i) HWY_ATTR { hn::StoreU(Finish(d, hn::LoadU(d, from + i), swap), d, to + i); });
}

void Resample(const std::uint32_t* row, const Taps& source, int count, bool swap, std::uint32_t* to) {
    ForEachVector(count, [row, taps = source, swap, to](auto d, int i) HWY_ATTR {
        auto pixels = Fetch(d, row, taps.first + i);
        if (taps.weights) pixels = Mix(d, pixels, Fetch(d, row, taps.second + i), hn::LoadU(d, taps.weights + i));
        hn::StoreU(Finish(d, pixels, swap), d, to + i);
    });
}

void Blend(const std::uint32_t* first, const std::uint32_t* second, std::uint32_t weights, int count,
           std::uint32_t* to) {
    ForEachVector(count, [=](auto d, int i) HWY_ATTR {
        hn::StoreU(Mix(d, hn::LoadU(d, first + i), hn::LoadU(d, second + i), hn::Set(d, weights)), d, to + i);
    });
}

constexpr PresentKernels kKernels{Convert, Resample, Blend};

}  // namespace tessera::platform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::platform {

const PresentKernels& PresentKernelsFor(simd::Level level) { return *TESSERA_SIMD_PICK(level, kKernels); }

}  // namespace tessera::platform
#endif
