#include "directdraw/blit_kernels.hpp"

#include <cstring>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "directdraw/blit_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::directdraw::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using std::uint16_t, std::uint32_t, std::uint8_t;

/// 32-bit pixels, as two vectors of 16-bit lanes.
template <class V>
struct Halves {
    V low, high;
};

template <class D, class V, class T>
HWY_INLINE void Put(D, V pixels, T* to) {
    hn::StoreU(pixels, hn::Rebind<T, D>(), to);
}

template <class D, class V>
HWY_INLINE void Put(D d, Halves<V> pixels, uint32_t* to) {
    hn::StoreInterleaved2(pixels.low, pixels.high, d, reinterpret_cast<uint16_t*>(to));
}

/// Stores what `step(d, from, to)` returns, with the widest vector of `Lane` that fits the block. The last of a row
/// overlaps the one before it.
template <class Lane, class From, class To, std::size_t kLanes = HWY_MAX_BYTES / sizeof(Lane), class Step>
HWY_INLINE void ForEachVector(const Block block, const Step step) {
    const hn::CappedTag<Lane, kLanes> d;
    const int lanes = int(hn::Lanes(d)), last = block.width - lanes;
    if constexpr (kLanes > 1) {
        if (last < 0) return ForEachVector<Lane, From, To, (kLanes > 4 ? kLanes / 2 : 1)>(block, step);
    }
    for (int y = 0; y < block.height; ++y) {
        const auto* from = reinterpret_cast<const From*>(block.from + y * block.fromPitch);
        auto* to = reinterpret_cast<To*>(block.to + y * block.toPitch);
        // Read before its neighbour is stored, so that it sees the old pixels, and does not stall.
        const auto tail = step(d, from + last, to + last);
        for (int x = 0; x < last; x += lanes) Put(d, step(d, from + x, to + x), to + x);
        Put(d, tail, to + last);
    }
}

template <class T>
void FillPixels(Block block, T color) {
    block.from = block.to;
    ForEachVector<T, T, T>(block, [color](auto d, const T*, const T*) HWY_ATTR { return hn::Set(d, color); });
}

void Fill(const Block& block, int pixelBytes, uint32_t color) {
    if (pixelBytes == 1) FillPixels(block, uint8_t(color));
    else if (pixelBytes == 2) FillPixels(block, uint16_t(color));
    else FillPixels(block, color);
}

template <class D>
HWY_INLINE auto Matches(D d, hn::Vec<D> pixels, ColorKey key) {
    using T = hn::TFromD<D>;
    return hn::Eq(hn::And(pixels, hn::Set(d, T(key.mask))), hn::Set(d, T(key.value)));
}

template <class T>
void CopyKeyed(const Block& block, ColorKey source, ColorKey destination) {
    ForEachVector<T, T, T>(block, [=](auto d, const T* from, const T* to) HWY_ATTR {
        const auto over = hn::LoadU(d, from), under = hn::LoadU(d, to);
        return hn::IfThenElse(hn::AndNot(Matches(d, over, source), Matches(d, under, destination)), over, under);
    });
}

void CopyBytes(const Block& block) {
    // The C library knows this processor's best way to move long rows.
    constexpr int kLongRow = 1024;
    if (block.width == block.fromPitch && block.width == block.toPitch) {
        std::memcpy(block.to, block.from, std::size_t(block.width) * block.height);
    } else if (block.width >= kLongRow) {
        for (int y = 0; y < block.height; ++y)
            std::memcpy(block.to + y * block.toPitch, block.from + y * block.fromPitch, block.width);
    } else {
        ForEachVector<uint8_t, uint8_t, uint8_t>(
            block, [](auto d, const uint8_t* from, const uint8_t*) HWY_ATTR { return hn::LoadU(d, from); });
    }
}

void Copy(const Block& block, int pixelBytes, ColorKey source, ColorKey destination) {
    if (!source.mask && !destination.mask)
        CopyBytes({block.to, block.toPitch, block.from, block.fromPitch, block.width * pixelBytes, block.height});
    else if (pixelBytes == 1) CopyKeyed<uint8_t>(block, source, destination);
    else if (pixelBytes == 2) CopyKeyed<uint16_t>(block, source, destination);
    else CopyKeyed<uint32_t>(block, source, destination);
}

template <int kLoads>
void ShuffleWith(const uint8_t* from, const Shuffle shuffle, uint8_t* to) {
    const hn::FixedTag<uint8_t, kShuffleBytes> d;
    for (int piece = 0; piece < shuffle.pieces; ++piece) {
        const uint8_t* bytes = from + shuffle.starts[piece];
        const uint8_t* picks = shuffle.picks + piece * kLoads * kShuffleBytes;
        auto result = hn::Zero(d);
        for (int at = 0; at < kLoads * kShuffleBytes; at += kShuffleBytes)
            result = hn::Or(result, hn::TableLookupBytesOr0(hn::LoadU(d, bytes + at), hn::LoadU(d, picks + at)));
        hn::StoreU(result, d, to + piece * kShuffleBytes);
    }
}

void ShuffleRow(const uint8_t* from, const Shuffle& shuffle, uint8_t* to) {
    constexpr std::array kByLoads{ShuffleWith<1>, ShuffleWith<2>, ShuffleWith<3>, ShuffleWith<kMostShuffleLoads>};
    kByLoads[shuffle.loads - 1](from, shuffle, to);
}

/// The loop over one piece is unrolled.
template <class T>
void PickEach(const uint8_t* row, std::span<const std::int32_t> columns, uint8_t* to) {
    constexpr std::size_t kPerPiece = kShuffleBytes / sizeof(T);
    for (std::size_t first = 0; first < columns.size(); first += kPerPiece, to += kShuffleBytes) {
        [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
            (std::memcpy(to + kIndex * sizeof(T), row + columns[first + kIndex], sizeof(T)), ...);
        }(std::make_index_sequence<kPerPiece>());
    }
}

/// One load brings two columns, and one store takes a piece.
void PickWords(const uint8_t* row, std::span<const std::int32_t> columns, uint8_t* to) {
    const hn::FixedTag<uint32_t, 4> d;
    const hn::Repartition<std::uint64_t, decltype(d)> pairs;
    const auto two = [&](std::size_t first) HWY_ATTR {
        std::uint64_t both = 0;
        std::memcpy(&both, &columns[first], sizeof both);
        const auto at = [&](uint32_t column)
                            HWY_ATTR { return hn::Set(d, *reinterpret_cast<const uint32_t*>(row + column)); };
        return hn::BitCast(pairs, hn::OddEven(at(uint32_t(both >> 32)), at(uint32_t(both))));
    };
    for (std::size_t first = 0; first < columns.size(); first += 4, to += kShuffleBytes)
        hn::StoreU(hn::BitCast(d, hn::OddEven(two(first + 2), two(first))), d, reinterpret_cast<uint32_t*>(to));
}

void Pick(const uint8_t* row, std::span<const std::int32_t> columns, int pixelBytes, uint8_t* to) {
    (pixelBytes == 1 ? PickEach<uint8_t> : pixelBytes == 2 ? PickEach<uint16_t> : PickWords)(row, columns, to);
}

/// The channel of `kBits` bits at bit 5, times 255 over its largest value, to the nearest.
template <int kBits, class D>
HWY_INLINE hn::Vec<D> Widen(D d, hn::Vec<D> pixels) {
    constexpr int kLargest = (1 << kBits) - 1;
    const hn::RebindToSigned<D> di;
    const auto channel = hn::BitCast(di, hn::And(pixels, hn::Set(d, kLargest << 5)));
    return hn::BitCast(d, hn::MulFixedPoint15(channel, hn::Set(di, (255 * 1024 + kLargest / 2) / kLargest)));
}

/// `kFrom` and `kTo` are the number of green bits, which tells the three layouts apart.
template <int kFrom, int kTo, class D>
HWY_INLINE auto ConvertPixels(D d, hn::Vec<D> pixels) {
    if constexpr (kFrom == 8 && kTo == 8) {
        return hn::Or(pixels, hn::Set(d, 0xFF000000));
    } else if constexpr (kFrom == 8) {
        const auto red = hn::And(hn::ShiftRight<14 - kTo>(pixels), hn::Set(d, 31 << (5 + kTo)));
        const auto green = hn::And(hn::ShiftRight<11 - kTo>(pixels), hn::Set(d, ((1 << kTo) - 1) << 5));
        const auto blue = hn::And(hn::ShiftRight<3>(pixels), hn::Set(d, 31));
        return hn::DemoteTo(hn::Rebind<uint16_t, D>(), hn::BitCast(hn::RebindToSigned<D>(), hn::Or3(red, green, blue)));
    } else if constexpr (kTo == 8) {
        return Halves<hn::Vec<D>>{
            hn::Or(Widen<5>(d, hn::ShiftLeft<5>(pixels)), hn::ShiftLeft<8>(Widen<kFrom>(d, pixels))),
            hn::Or(Widen<5>(d, hn::ShiftRight<kFrom>(pixels)), hn::Set(d, 0xFF00))};
    } else {
        const auto red = hn::And(hn::ShiftRight<5 + kFrom>(pixels), hn::Set(d, 31));
        const auto green = hn::ShiftRight<8 - kTo>(Widen<kFrom>(d, pixels));
        return hn::Or3(hn::ShiftLeft<5 + kTo>(red), hn::ShiftLeft<5>(green), hn::And(pixels, hn::Set(d, 31)));
    }
}

template <int kGreen>
using Pixel = std::conditional_t<kGreen == 8, uint32_t, uint16_t>;

template <int kFrom, int kTo>
void ConvertRgb(const Block& block) {
    ForEachVector<Pixel<kFrom>, Pixel<kFrom>, Pixel<kTo>>(
        block, [](auto d, const Pixel<kFrom>* from, const Pixel<kTo>*)
                   HWY_ATTR { return ConvertPixels<kFrom, kTo>(d, hn::LoadU(d, from)); });
}

/// Plain loads from a table in the first-level cache beat gathers, and storing pairs halves the stores.
template <class T>
void LookUp(const Block block, const T* table) {
    using Pair = hwy::MakeWide<T>;
    for (int y = 0; y < block.height; ++y) {
        const uint8_t* from = block.from + y * block.fromPitch;
        auto* to = reinterpret_cast<T*>(block.to + y * block.toPitch);
        const std::size_t pairs = block.width / 2;
        HWY_UNROLL(4)
        for (std::size_t i = 0; i < pairs; ++i) {
            const Pair pair = table[from[2 * i]] | Pair{table[from[2 * i + 1]]} << 8 * sizeof(T);
            std::memcpy(to + 2 * i, &pair, sizeof pair);
        }
        to[block.width - 1] = table[from[block.width - 1]];
    }
}

template <int kTo>
void ConvertTo(const Block& block, Format from, const ColorTable* colors) {
    if (from == Format::Rgb555) return ConvertRgb<5, kTo>(block);
    if (from == Format::Rgb565) return ConvertRgb<6, kTo>(block);
    if (from != Format::Indexed8) return ConvertRgb<8, kTo>(block);
    Pixel<kTo> table[256];
    ConvertRgb<8, kTo>({reinterpret_cast<uint8_t*>(table), 0, reinterpret_cast<const uint8_t*>(colors), 0, 256, 1});
    LookUp(block, table);
}

void Convert(const Block& block, Format from, Format to, const ColorTable* colors) {
    if (to == Format::Rgb555) ConvertTo<5>(block, from, colors);
    else if (to == Format::Rgb565) ConvertTo<6>(block, from, colors);
    else ConvertTo<8>(block, from, colors);
}

constexpr BlitKernels kKernels{Fill, Copy, ShuffleRow, Pick, Convert};

}  // namespace tessera::directdraw::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::directdraw {

const BlitKernels& BlitKernelsFor(simd::Level level) { return *TESSERA_SIMD_PICK(level, kKernels); }

}  // namespace tessera::directdraw
#endif
