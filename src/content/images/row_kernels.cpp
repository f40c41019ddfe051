#include "content/images/row_kernels.hpp"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "content/images/row_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::content::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Each pixel depends on the one before it, so a vector is one pixel.
using Channels = hn::FixedTag<std::int16_t, 4>;
using Pixel = hn::Vec<Channels>;

HWY_INLINE Pixel LoadPixel(const void* bytes) {
    return hn::PromoteTo(Channels(),
                         hn::LoadU(hn::FixedTag<std::uint8_t, 4>(), static_cast<const std::uint8_t*>(bytes)));
}

template <PngFilter kFilter>
HWY_INLINE Pixel Predict(Pixel left, Pixel up, Pixel corner) {
    if constexpr (kFilter == PngFilter::None) return hn::Zero(Channels());
    if constexpr (kFilter == PngFilter::Sub) return left;
    if constexpr (kFilter == PngFilter::Up) return up;
    if constexpr (kFilter == PngFilter::Average) return hn::ShiftRight<1>(hn::Add(left, up));
    const Pixel down = hn::Sub(up, corner), across = hn::Sub(left, corner);
    const Pixel fromLeft = hn::Abs(down), fromUp = hn::Abs(across), fromCorner = hn::Abs(hn::Add(down, across));
    return hn::IfThenElse(hn::Gt(fromLeft, hn::Min(fromUp, fromCorner)),
                          hn::IfThenElse(hn::Gt(fromUp, fromCorner), corner, up), left);
}

template <PngFilter kFilter>
void UnfilterRow(const std::byte* source, int pixelBytes, const Color* above, Color* row, std::size_t count) {
    const hn::FixedTag<std::uint8_t, 4> bytes;
    const Color missing{0, 0, 0, std::uint8_t(pixelBytes == 3 ? 255 : 0)};
    const Pixel opaque = LoadPixel(&missing), low = hn::Set(Channels(), 0xFF);
    Pixel left = hn::Zero(Channels()), corner = left;
    for (std::size_t x = 0; x < count; ++x, source += pixelBytes) {
        const Pixel up = LoadPixel(above + x);
        left = hn::And(hn::Add(LoadPixel(source), Predict<kFilter>(left, up, corner)), low);
        corner = up;
        hn::StoreU(hn::DemoteTo(bytes, hn::Or(left, opaque)), bytes, &row[x].r);
    }
}

void Unfilter(PngFilter filter, const std::byte* source, int pixelBytes, const Color* above, Color* row,
              std::size_t count) {
    using enum PngFilter;
    constexpr std::array kRows{UnfilterRow<None>, UnfilterRow<Sub>, UnfilterRow<Up>, UnfilterRow<Average>,
                               UnfilterRow<Paeth>};
    kRows[std::size_t(filter)](source, pixelBytes, above, row, count);
}

void Shuffle(const std::byte* source, int pixelBytes, std::array<std::uint8_t, 4> order, Color* row,
             std::size_t count) {
    const hn::FixedTag<std::uint8_t, 16> d;
    std::uint8_t places[16], fills[16];
    for (int i = 0; i < 16; ++i) {
        const bool absent = order[i % 4] == RowKernels::kAbsent;
        places[i] = absent ? RowKernels::kAbsent : std::uint8_t(i / 4 * pixelBytes + order[i % 4]);
        fills[i] = absent && i % 4 == 3 ? 255 : 0;
    }
    const auto place = hn::LoadU(d, places), fill = hn::LoadU(d, fills);
    const auto four = [&](const void* from, Color* to) HWY_ATTR {
        hn::StoreU(hn::Or(hn::TableLookupBytesOr0(hn::LoadU(d, static_cast<const std::uint8_t*>(from)), place), fill),
                   d, &to->r);
    };
    std::size_t x = 0;
    for (; (count - x) * pixelBytes >= 16; x += 4) four(source + x * pixelBytes, row + x);
    for (; x < count; x += 4) {
        const std::size_t rest = std::min<std::size_t>(count - x, 4);
        std::array<Color, 4> last;
        std::memcpy(last.data(), source + x * pixelBytes, rest * pixelBytes);
        four(last.data(), last.data());
        std::copy_n(last.begin(), rest, row + x);
    }
}

constexpr RowKernels kKernels{Unfilter, Shuffle};

}  // namespace tessera::content::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::content {

const RowKernels& RowKernelsFor(simd::Level level) { return *TESSERA_SIMD_PICK(level, kKernels); }

}  // namespace tessera::content
#endif
