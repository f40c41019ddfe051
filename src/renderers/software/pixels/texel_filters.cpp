#include "renderers/software/pixels/texel_filters.hpp"

#include <cstring>

#include "renderers/software/pixels/texel_spans.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "renderers/software/pixels/texel_filters.cpp"
#include <hwy/foreach_target.h>

#include "renderers/software/pixels/codec-inl.hpp"
#include "simd/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::HWY_NAMESPACE {
namespace {
using namespace codec;

#ifdef __GNUC__
#define TESSERA_INLINE_LAMBDA __attribute__((always_inline)) HWY_ATTR
#else
#define TESSERA_INLINE_LAMBDA
#endif

// ---- Reading. Broadcast loads and blends beat gather instructions, and bring two words each.

/// Lane n holds the 8 bytes at texel `index[2 * n]`.
template <int kTexelBytes, class Tag>
HWY_INLINE hn::Vec<Tag> LoadAlternate(Tag tag, const std::byte* texels, const std::uint32_t* index) {
    const auto everywhere = [&](int lane) HWY_ATTR {
        std::uint64_t bits;
        std::memcpy(&bits, texels + std::size_t(index[2 * lane]) * kTexelBytes, sizeof bits);
        return hn::Set(tag, bits);
    };
    if constexpr (hn::MaxLanes(Tag()) == 2) {
        return hn::OddEven(everywhere(1), everywhere(0));
    } else if constexpr (hn::MaxLanes(Tag()) == 4) {
        return hn::ConcatUpperLower(tag, hn::OddEven(everywhere(3), everywhere(2)),
                                    hn::OddEven(everywhere(1), everywhere(0)));
    } else {
        const hn::Half<Tag> half;
        return hn::Combine(tag, LoadAlternate<kTexelBytes>(half, texels, index + hn::MaxLanes(Tag())),
                           LoadAlternate<kTexelBytes>(half, texels, index));
    }
}

struct WordPair {
    Words first, second;
};

/// The two words that start at each lane's texel.
template <int kTexelBytes>
HWY_INLINE WordPair LoadWordPairs(const std::byte* texels, const std::uint32_t* index) {
    const hn::ScalableTag<std::uint64_t> pairs;
    const Words even = hn::BitCast(kWords, LoadAlternate<kTexelBytes>(pairs, texels, index));
    const Words odd = hn::BitCast(kWords, LoadAlternate<kTexelBytes>(pairs, texels, index + 1));
    return {hn::OddEven(hn::DupEven(odd), even), hn::OddEven(odd, hn::DupOdd(even))};
}

template <int kTexelBytes>
HWY_INLINE Packed LoadScattered(const std::byte* texels, const std::uint32_t* index) {
    const WordPair low = LoadWordPairs<kTexelBytes>(texels, index);
    if constexpr (kTexelBytes < 16) return {low.first, low.second};
    const WordPair high = LoadWordPairs<kTexelBytes>(texels + 8, index);
    return {low.first, low.second, high.first, high.second};
}

/// Whether the lanes read one run of texels, as they do when a picture is drawn at its own size.
HWY_INLINE bool AreAdjacent(const std::uint32_t* index) {
    // Highway's Iota builds its vector on the stack each time.
    alignas(64) static constexpr std::uint32_t kSteps[]{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const Words run = hn::Add(hn::Set(kWords, index[0]), hn::Load(kWords, kSteps));
    return hn::AllTrue(kWords, hn::Eq(hn::Load(kWords, index), run));
}

HWY_INLINE Ints LoadInts(const std::int32_t* lanes) { return hn::Load(kInts, lanes); }

// ---- Color and ColorBgra, in integers

/// Bytes in 16-bit lanes, with `kFractionBits` more bits at the bottom.
template <int kFractionBits>
HWY_INLINE Channels Widen(Channels bytes) {
    if constexpr (kFractionBits == 0) return bytes;
    else return {hn::ShiftLeft<kFractionBits>(bytes.redBlue), hn::ShiftLeft<kFractionBits>(bytes.greenAlpha)};
}

/// Mixes whole bytes into values with `kFractionBits`, just as Mix does once they are widened.
template <int kFractionBits>
class Across {
public:
    HWY_INLINE explicit Across(Ints position)
        : right_(kFractionBits ? hn::BitCast(kShorts, ShuffleWithinPixels<0x80008000>(position)) : MixWeight(position)),
          left_(hn::Sub(hn::Set(kShorts, kSubtexels), right_)) {}

    HWY_INLINE Channels operator()(Channels left, Channels right) const {
        static_assert(kFractionBits == 0 || kFractionBits == kSubtexelBits - 1);
        if constexpr (kFractionBits == 0) return Mix(left, right, right_);
        else return {HalfOfSum(left.redBlue, right.redBlue), HalfOfSum(left.greenAlpha, right.greenAlpha)};
    }
    HWY_INLINE Channels operator()(WordPair pair) const { return (*this)(Split(pair.first), Split(pair.second)); }

private:
    HWY_INLINE Shorts HalfOfSum(Shorts left, Shorts right) const {
        return hn::AverageRound(hn::Add(hn::Mul(left, left_), hn::Mul(right, right_)), hn::Zero(kShorts));
    }

    Shorts right_, left_;
};

template <bool kLinear, int kFractionBits>
HWY_INLINE Channels FilterScatteredBytes(const std::byte* top, const std::byte* bottom, const Footprints& at, int i) {
    const WordPair upper = LoadWordPairs<4>(top, at.index + i);
    if constexpr (!kLinear) return Widen<kFractionBits>(Split(upper.first));
    const Across<kFractionBits> across(LoadInts(at.x.lanes + i));
    return Mix(across(upper), across(LoadWordPairs<4>(bottom, at.index + i)), MixWeight(LoadInts(at.y.lanes + i)));
}

template <bool kLinear, int kFractionBits>
HWY_INLINE Channels FilterAdjacentBytes(const std::byte* top, const std::byte* bottom, const Footprints& at, int i) {
    const std::size_t offset = 4 * std::size_t(at.index[i]);
    if constexpr (!kLinear) return Widen<kFractionBits>(Split(LoadWords(top + offset)));
    const Across<kFractionBits> across(LoadInts(at.x.lanes + i));
    const Shorts weightY = MixWeight(LoadInts(at.y.lanes + i));
    const Channels upper = across({LoadWords(top + offset), LoadWords(top + offset + 4)});
    if (hn::AllTrue(kShorts, hn::Eq(weightY, hn::Zero(kShorts)))) return upper;
    return Mix(upper, across({LoadWords(bottom + offset), LoadWords(bottom + offset + 4)}), weightY);
}

// Where a picture is not shrunk, four neighbouring pixels read from a window of four texels. One load then serves them
// all, and the shuffle that hands the texels out also splits their channels.

/// Block n holds the four texels from `index[4 * n]` on.
template <class Tag>
HWY_INLINE hn::Vec<Tag> LoadWindows(Tag tag, const std::byte* texels, const std::uint32_t* index) {
    if constexpr (hn::MaxLanes(Tag()) == 4) {
        return hn::LoadU(tag, LanesAt<const std::uint32_t>(texels + 4 * std::size_t(index[0])));
    } else {
        const hn::Half<Tag> half;
        return hn::Combine(tag, LoadWindows(half, texels, index + hn::MaxLanes(Tag()) / 2),
                           LoadWindows(half, texels, index));
    }
}

/// How far each lane's texel is into its window.
HWY_INLINE Words PlacesInWindows(const std::uint32_t* index) {
    const Words indices = hn::Load(kWords, index);
    return hn::Sub(indices, hn::Broadcast<0>(indices));
}

HWY_INLINE bool FitWindows(Words places) {
    return hn::AllTrue(kWords, hn::Eq(hn::ShiftRight<2>(places), hn::Zero(kWords)));
}

template <bool kLinear, int kFractionBits>
HWY_INLINE Channels FilterWindowedBytes(const std::byte* top, const std::byte* bottom, const Footprints& at, int i,
                                        Words places) {
    const Words starts = ShuffleWithinPixels<0x80008000>(hn::ShiftLeft<2>(places));
    const auto redBlue = hn::BitCast(kBytes, hn::Or(starts, hn::Set(kWords, 0x80028000)));
    const auto greenAlpha = hn::BitCast(kBytes, hn::Or(starts, hn::Set(kWords, 0x80038001)));
    const auto read = [&](const std::byte* texels) TESSERA_INLINE_LAMBDA {
        const auto windows = hn::BitCast(kBytes, LoadWindows(kWords, texels, at.index + i));
        return Channels{hn::BitCast(kShorts, hn::TableLookupBytesOr0(windows, redBlue)),
                        hn::BitCast(kShorts, hn::TableLookupBytesOr0(windows, greenAlpha))};
    };
    if constexpr (!kLinear) return Widen<kFractionBits>(read(top));
    const Across<kFractionBits> across(LoadInts(at.x.lanes + i));
    return Mix(across(read(top), read(top + 4)), across(read(bottom), read(bottom + 4)),
               MixWeight(LoadInts(at.y.lanes + i)));
}

constexpr unsigned kRedAndBlue = 0b0101, kGreenAndAlpha = 0b1010;

/// Two channels. A whole byte gives just what UnitFromByte does.
template <int kFractionBits>
HWY_INLINE void StoreUnits(Shorts pairs, float* lowRow, float* highRow) {
    const auto unit = [](Words value) TESSERA_INLINE_LAMBDA {
        return hn::Mul(hn::ConvertTo(kFloats, hn::BitCast(kInts, value)), Constant(1.0f / 255 / (1 << kFractionBits)));
    };
    const Words words = hn::BitCast(kWords, pairs);
    hn::StoreU(unit(hn::And(words, hn::Set(kWords, 0xFFFF))), kFloats, lowRow);
    hn::StoreU(unit(hn::ShiftRight<16>(words)), kFloats, highRow);
}

/// The compiler drops the work for a pair of channels that is not among `kChannels`.
template <bool kLinear, int kFractionBits, unsigned kChannels = shader::kAllChannels>
void FilterBytes(const Sampler& sampler, const Lookup& lookup, const Footprints* at, const RowPointers& results) {
    RowPointers rows = results;
    if (sampler.layout.format == SurfaceFormat::ColorBgra) std::swap(rows[0], rows[2]);
    const std::byte *top = sampler.layout.memory, *bottom = top + sampler.layout.Stride();
    const int count = lookup.count;
    const auto store = [&](Channels values, int i) TESSERA_INLINE_LAMBDA {
        if constexpr (kChannels & kRedAndBlue) StoreUnits<kFractionBits>(values.redBlue, rows[0] + i, rows[2] + i);
        if constexpr (kChannels & kGreenAndAlpha)
            StoreUnits<kFractionBits>(values.greenAlpha, rows[1] + i, rows[3] + i);
    };
    if (lookup.twoLevels) {
        const std::int32_t* lods = lookup.lods;
        for (int i = 0; i < count; i += kLanes) {
            const Channels larger = FilterScatteredBytes<kLinear, kFractionBits>(top, bottom, at[0], i);
            const Channels smaller = FilterScatteredBytes<kLinear, kFractionBits>(top, bottom, at[1], i);
            store(Mix(larger, smaller, MixWeight(LoadInts(lods + i))), i);
        }
        return;
    }
    const auto filterAll = [&](auto filter) TESSERA_INLINE_LAMBDA {
        if constexpr (kLinear && kChannels == shader::kAllChannels) {
            // Two short chains of dependent instructions keep the CPU busier than one long one.
            Channels filtered[shader::kBatchLanes / kLanes];
            for (int i = 0, vector = 0; i < count; i += kLanes) filtered[vector++] = filter(i);
            for (int i = 0, vector = 0; i < count; i += kLanes) store(filtered[vector++], i);
        } else {
            for (int i = 0; i < count; i += kLanes) store(filter(i), i);
        }
    };
    const auto scattered = [&](int i) TESSERA_INLINE_LAMBDA {
        return FilterScatteredBytes<kLinear, kFractionBits>(top, bottom, *at, i);
    };
    // Looking for neighbours pays in post-processing, which has no mips. Elsewhere it would only mispredict.
    if (sampler.layout.levels > 1) return filterAll(scattered);
    if (AreAdjacent(at->index)) {
        return filterAll([&](int i) TESSERA_INLINE_LAMBDA {
            return AreAdjacent(at->index + i) ? FilterAdjacentBytes<kLinear, kFractionBits>(top, bottom, *at, i)
                                              : scattered(i);
        });
    }
    filterAll([&](int i) TESSERA_INLINE_LAMBDA {
        const Words places = PlacesInWindows(at->index + i);
        return HWY_LIKELY(FitWindows(places)) ? FilterWindowedBytes<kLinear, kFractionBits>(top, bottom, *at, i, places)
                                              : scattered(i);
    });
}

template <bool kLinear>
HWY_INLINE TexelFilter ByteFilterFor(const Sampler& sampler, const Lookup& lookup) {
    // Seven more bits are the most that leave a difference room for its sign.
    constexpr int kFine = 7, kBits = kLinear ? kFine : 0;
    if (kLinear && sampler.roundsToBytes) return FilterBytes<kLinear, 0>;
    if (!kLinear && !sampler.roundsToBytes && lookup.twoLevels) return FilterBytes<kLinear, kFine>;
    if (!(lookup.channels & kGreenAndAlpha)) return FilterBytes<kLinear, kBits, kRedAndBlue>;
    if (!(lookup.channels & kRedAndBlue)) return FilterBytes<kLinear, kBits, kGreenAndAlpha>;
    return FilterBytes<kLinear, kBits>;
}

// ---- Any format, in floats

/// Each lane's texel or, with a step of 1, the one on its right.
template <int kTexelBytes, bool kAdjacent, int kStep>
HWY_INLINE Packed LoadTexels(const std::byte* texels, const std::uint32_t* index) {
    if constexpr (kAdjacent) {
        return LoadPacked<kTexelBytes>(texels + (std::size_t(index[0]) + kStep) * kTexelBytes);
    } else if constexpr (kStep == 0 || kTexelBytes > 4) {
        return LoadScattered<kTexelBytes>(texels + kStep * kTexelBytes, index);
    } else {
        // The same loads as for the texel on the left, which the compiler makes only once.
        const WordPair pair = LoadWordPairs<kTexelBytes>(texels, index);
        return {kTexelBytes == 4 ? pair.second : hn::ShiftRight<8 * kTexelBytes % 32>(pair.first)};
    }
}

/// What is filtered: the texel itself.
struct Colors {
    static constexpr bool kFromRed = false;

    Colors(const Sampler& /*sampler*/, const Lookup& /*lookup*/) {}
    HWY_INLINE Floats operator()(Floats value, int /*lane*/) const { return value; }
};

/// What is filtered: 1 where the reference passes against the texel's red, and 0 elsewhere.
struct Comparisons {
    static constexpr bool kFromRed = true;

    const float* references;
    Floats low, high, ifLess, ifEqual, ifGreater;

    HWY_INLINE Comparisons(const Sampler& sampler, const Lookup& lookup) : references(lookup.reference) {
        // Bit n is for CompareFunction n.
        constexpr unsigned kPassesLess = 0b10001101, kPassesEqual = 0b00111001, kPassesGreater = 0b11100001;
        const int function = int(sampler.comparison);
        low = sampler.isDepth ? Constant(0) : hn::Neg(hn::Inf(kFloats));
        high = sampler.isDepth ? Constant(1) : hn::Inf(kFloats);
        ifLess = Constant(float(kPassesLess >> function & 1));
        ifEqual = Constant(float(kPassesEqual >> function & 1));
        ifGreater = Constant(float(kPassesGreater >> function & 1));
    }

    HWY_INLINE Floats operator()(Floats stored, int lane) const {
        const Floats given = hn::LoadU(kFloats, references + lane);
        const Floats reference = hn::Min(hn::IfThenElse(hn::Gt(given, low), given, low), high);
        return hn::IfThenElse(hn::Lt(reference, stored), ifLess,
                              hn::IfThenElse(hn::Eq(reference, stored), ifEqual, ifGreater));
    }
};

/// Filters one vector of lanes in one level.
template <SurfaceFormat kFormat, bool kLinear, bool kAdjacent, class Values>
HWY_INLINE void FilterVector(const Values& values, const std::byte* top, const std::byte* bottom, const Footprints& at,
                             const RowPointers& rows, int i) {
    constexpr int kTexelBytes = PackingOf(kFormat).bytes;
    const Packed topLeft = LoadTexels<kTexelBytes, kAdjacent, 0>(top, at.index + i);
    const Packed topRight = LoadTexels<kTexelBytes, kAdjacent, 1>(top, at.index + i);
    const Packed bottomLeft = LoadTexels<kTexelBytes, kAdjacent, 0>(bottom, at.index + i);
    const Packed bottomRight = LoadTexels<kTexelBytes, kAdjacent, 1>(bottom, at.index + i);
    const Floats x = FractionOf(LoadInts(at.x.lanes + i)), y = FractionOf(LoadInts(at.y.lanes + i));
    const bool onTexels = !kLinear || (kAdjacent && hn::AllTrue(kFloats, hn::Eq(hn::Add(x, y), hn::Zero(kFloats))));
    const auto filtered = [&]<int kChannel>(std::integral_constant<int, kChannel>) TESSERA_INLINE_LAMBDA {
        constexpr int kRead = Values::kFromRed ? 0 : kChannel;
        const auto value = [&](const Packed& texel)
                               TESSERA_INLINE_LAMBDA { return values(DecodeChannel<kFormat, kRead>(texel), i); };
        if (PackingOf(kFormat).rgba[kRead].bits == 0 || onTexels) return value(topLeft);
        return Lerp(Lerp(value(topLeft), value(topRight), x), Lerp(value(bottomLeft), value(bottomRight), x), y);
    };
    StoreRows({filtered(std::integral_constant<int, 0>()), filtered(std::integral_constant<int, 1>()),
               filtered(std::integral_constant<int, 2>()), filtered(std::integral_constant<int, 3>())},
              rows, i);
}

template <SurfaceFormat kFormat, bool kLinear, class Values>
HWY_NOINLINE void FilterLevel(const Sampler& sampler, const Lookup& lookup, const Footprints& at, RowPointers rows) {
    const std::byte *top = sampler.layout.memory, *bottom = top + sampler.layout.Stride();
    const bool expectRuns = sampler.layout.levels == 1 && !Values::kFromRed;
    const Values values(sampler, lookup);
    for (int i = 0, count = lookup.count; i < count; i += kLanes) {
        if (expectRuns && AreAdjacent(at.index + i))
            FilterVector<kFormat, kLinear, true>(values, top, bottom, at, rows, i);
        else FilterVector<kFormat, kLinear, false>(values, top, bottom, at, rows, i);
    }
}

template <class Values>
HWY_NOINLINE void AddBorder(const Sampler& sampler, const Lookup& lookup, const Footprints& at, RowPointers rows) {
    const Values values(sampler, lookup);
    MixBorder(rows, at.coverage, lookup.count, [&](int channel, int lane) HWY_ATTR {
        return values(Constant(sampler.border[Values::kFromRed ? 0 : channel]), lane);
    });
}

using LevelFilter = void (*)(const Sampler&, const Lookup&, const Footprints&, RowPointers);

HWY_NOINLINE void FilterLevels(LevelFilter filter, LevelFilter addBorder, const Sampler& sampler, const Lookup& lookup,
                               const Footprints* at, const RowPointers& results) {
    filter(sampler, lookup, at[0], results);
    if (sampler.hasBorder) addBorder(sampler, lookup, at[0], results);
    if (!lookup.twoLevels) return;

    shader::Row smaller[4];
    filter(sampler, lookup, at[1], PointersTo(smaller));
    if (sampler.hasBorder) addBorder(sampler, lookup, at[1], PointersTo(smaller));
    MixRows(results, smaller, lookup.lods, lookup.count);
}

template <SurfaceFormat kFormat, bool kLinear, class Values>
void Filter(const Sampler& sampler, const Lookup& lookup, const Footprints* at, const RowPointers& results) {
    if constexpr (IsByteColor(kFormat) && std::is_same_v<Values, Colors>) {
        if (!sampler.hasBorder) return ByteFilterFor<kLinear>(sampler, lookup)(sampler, lookup, at, results);
    }
    FilterLevels(FilterLevel<kFormat, kLinear, Values>, AddBorder<Values>, sampler, lookup, at, results);
}

template <SurfaceFormat kFormat>
struct FilterEntry {
    static constexpr TexelFilters kValue{Filter<kFormat, false, Colors>, Filter<kFormat, true, Colors>,
                                         Filter<kFormat, true, Comparisons>};
};

constexpr auto kTexelFilters = TableOfFormats<TexelFilters, FilterEntry>(kEveryFormat);

}  // namespace
}  // namespace tessera::software::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::software {

const TexelFilters& TexelFiltersFor(SurfaceFormat format, simd::Level level) {
    return (*TESSERA_SIMD_PICK(level, kTexelFilters))[std::size_t(format)];
}

}  // namespace tessera::software
#endif
