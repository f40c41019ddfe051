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
    const WordPair high = kTexelBytes == 16 ? LoadWordPairs<kTexelBytes>(texels + 8, index) : low;
    return {low.first, low.second, high.first, high.second};
}

/// Whether the lanes read one run of texels, as they do when a picture is drawn at its own size.
HWY_INLINE bool AreAdjacent(const std::uint32_t* index) {
    const Words run = hn::Add(hn::Set(kWords, index[0]), hn::Iota(kWords, 0));
    return hn::AllTrue(kWords, hn::Eq(hn::Load(kWords, index), run));
}

HWY_INLINE Ints LoadInts(const std::int32_t* lanes) { return hn::Load(kInts, lanes); }

// ---- Color and ColorBgra, in integers

HWY_INLINE Channels MixPair(WordPair pair, Shorts weight) { return Mix(Split(pair.first), Split(pair.second), weight); }

template <bool kLinear>
HWY_INLINE Channels FilterScatteredBytes(const std::byte* top, const std::byte* bottom, const Footprints& at, int i) {
    const WordPair upper = LoadWordPairs<4>(top, at.index + i);
    if constexpr (!kLinear) return Split(upper.first);
    const Shorts weightX = MixWeight(LoadInts(at.x.lanes + i));
    return Mix(MixPair(upper, weightX), MixPair(LoadWordPairs<4>(bottom, at.index + i), weightX),
               MixWeight(LoadInts(at.y.lanes + i)));
}

template <bool kLinear>
HWY_INLINE Channels FilterAdjacentBytes(const std::byte* top, const std::byte* bottom, const Footprints& at, int i) {
    const std::size_t offset = 4 * std::size_t(at.index[i]);
    if constexpr (!kLinear) return Split(LoadWords(top + offset));
    return Bilinear(LoadWords(top + offset), LoadWords(top + offset + 4), LoadWords(bottom + offset),
                    LoadWords(bottom + offset + 4), MixWeight(LoadInts(at.x.lanes + i)),
                    MixWeight(LoadInts(at.y.lanes + i)));
}

HWY_INLINE Rgba UnitsOf(Channels bytes) {
    const Words redBlue = hn::BitCast(kWords, bytes.redBlue), greenAlpha = hn::BitCast(kWords, bytes.greenAlpha);
    return {UnitFromByte<0>(redBlue), UnitFromByte<0>(greenAlpha), UnitFromByte<2>(redBlue),
            UnitFromByte<2>(greenAlpha)};
}

template <bool kLinear>
void FilterBytes(const Sampler& sampler, const Lookup& lookup, const Footprints* at, const RowPointers& results) {
    RowPointers rows = results;
    if (sampler.layout.format == SurfaceFormat::ColorBgra) std::swap(rows[0], rows[2]);
    const std::byte *top = sampler.layout.memory, *bottom = top + sampler.layout.Stride();
    const int count = lookup.count;
    if (lookup.twoLevels) {
        const std::int32_t* lods = lookup.lods;
        for (int i = 0; i < count; i += kLanes) {
            const Channels larger = FilterScatteredBytes<kLinear>(top, bottom, at[0], i);
            const Channels smaller = FilterScatteredBytes<kLinear>(top, bottom, at[1], i);
            StoreRows(UnitsOf(Mix(larger, smaller, MixWeight(LoadInts(lods + i)))), rows, i);
        }
        return;
    }
    // Looking for runs pays in post-processing, which has no mips. Elsewhere it would only mispredict.
    const bool expectRuns = sampler.layout.levels == 1;
    for (int i = 0; i < count; i += kLanes) {
        const bool adjacent = expectRuns && AreAdjacent(at->index + i);
        StoreRows(UnitsOf(adjacent ? FilterAdjacentBytes<kLinear>(top, bottom, *at, i)
                                   : FilterScatteredBytes<kLinear>(top, bottom, *at, i)),
                  rows, i);
    }
}

// ---- Any format, in floats

HWY_INLINE Rgba LerpColors(const Rgba& from, const Rgba& to, Floats weight) {
    return {Lerp(from.channels[0], to.channels[0], weight), Lerp(from.channels[1], to.channels[1], weight),
            Lerp(from.channels[2], to.channels[2], weight), Lerp(from.channels[3], to.channels[3], weight)};
}

/// A texel and the one on its right.
struct PackedPair {
    Packed left, right;
};

template <int kTexelBytes>
HWY_INLINE PackedPair LoadNeighbors(const std::byte* texels, const std::uint32_t* index, bool adjacent) {
    if (adjacent) {
        const std::byte* first = texels + std::size_t(index[0]) * kTexelBytes;
        return {LoadPacked<kTexelBytes>(first), LoadPacked<kTexelBytes>(first + kTexelBytes)};
    }
    const Packed left = LoadScattered<kTexelBytes>(texels, index);
    if constexpr (kTexelBytes > 4) {
        return {left, LoadScattered<kTexelBytes>(texels + kTexelBytes, index)};
    } else {
        const Words right = kTexelBytes == 4 ? left.words[1] : hn::ShiftRight<8 * kTexelBytes % 32>(left.words[0]);
        return {left, {right, right, right, right}};
    }
}

/// What is filtered: the texel itself.
struct Colors {
    Colors(const Sampler& /*sampler*/, const Lookup& /*lookup*/, int /*lane*/) {}
    HWY_INLINE Rgba operator()(const Rgba& texel) const { return texel; }
};

/// What is filtered: 1 where the reference passes against the texel's red, and 0 elsewhere.
struct Comparisons {
    Floats reference, ifLess, ifEqual, ifGreater;

    HWY_INLINE Comparisons(const Sampler& sampler, const Lookup& lookup, int lane) {
        // Bit n is for CompareFunction n.
        constexpr unsigned kPassesLess = 0b10001101, kPassesEqual = 0b00111001, kPassesGreater = 0b11100001;
        const int function = int(sampler.comparison);
        reference = hn::LoadU(kFloats, lookup.reference + lane);
        if (sampler.isDepth) reference = Saturate(reference);
        ifLess = Constant(float(kPassesLess >> function & 1));
        ifEqual = Constant(float(kPassesEqual >> function & 1));
        ifGreater = Constant(float(kPassesGreater >> function & 1));
    }

    HWY_INLINE Rgba operator()(const Rgba& texel) const {
        const Floats stored = texel.channels[0];
        const Floats answer = hn::IfThenElse(hn::Lt(reference, stored), ifLess,
                                             hn::IfThenElse(hn::Eq(reference, stored), ifEqual, ifGreater));
        return {answer, answer, answer, answer};
    }
};

/// Filters one level.
template <SurfaceFormat kFormat, bool kLinear, class Values>
HWY_NOINLINE void FilterLevel(const Sampler& sampler, const Lookup& lookup, const Footprints& at, RowPointers rows) {
    constexpr int kTexelBytes = PackingOf(kFormat).bytes;
    const std::byte *top = sampler.layout.memory, *bottom = top + sampler.layout.Stride();
    const bool expectRuns = sampler.layout.levels == 1;
    for (int i = 0, count = lookup.count; i < count; i += kLanes) {
        const Values values(sampler, lookup, i);
        const bool adjacent = expectRuns && AreAdjacent(at.index + i);
        const PackedPair upper = LoadNeighbors<kTexelBytes>(top, at.index + i, adjacent);
        Rgba color = values(Decode<kFormat>(upper.left));
        if constexpr (kLinear) {
            const Floats x = FractionOf(LoadInts(at.x.lanes + i)), y = FractionOf(LoadInts(at.y.lanes + i));
            color = LerpColors(color, values(Decode<kFormat>(upper.right)), x);
            if (!adjacent || !hn::AllTrue(kFloats, hn::Eq(y, hn::Zero(kFloats)))) {
                const PackedPair lower = LoadNeighbors<kTexelBytes>(bottom, at.index + i, adjacent);
                const Rgba left = values(Decode<kFormat>(lower.left)), right = values(Decode<kFormat>(lower.right));
                color = LerpColors(color, LerpColors(left, right, x), y);
            } else {
                // As the full filter would, which turns -0 into 0.
                color = LerpColors(color, color, hn::Zero(kFloats));
            }
        }
        StoreRows(color, rows, i);
    }
}

HWY_INLINE Rgba LoadResults(const RowPointers& rows, int lane) {
    return {hn::LoadU(kFloats, rows[0] + lane), hn::LoadU(kFloats, rows[1] + lane), hn::LoadU(kFloats, rows[2] + lane),
            hn::LoadU(kFloats, rows[3] + lane)};
}

template <class Values>
HWY_NOINLINE void MixBorder(const Sampler& sampler, const Lookup& lookup, const Footprints& at, RowPointers rows) {
    const Vector4 color = sampler.border;
    const Rgba border{Constant(color.r), Constant(color.g), Constant(color.b), Constant(color.a)};
    for (int i = 0; i < lookup.count; i += kLanes) {
        const Floats coverage = hn::Load(kFloats, at.coverage.lanes + i);
        const auto inside = hn::Eq(coverage, Constant(1));
        const Rgba texel = LoadResults(rows, i);
        Rgba mixed = LerpColors(Values(sampler, lookup, i)(border), texel, coverage);
        for (int c = 0; c < 4; ++c) mixed.channels[c] = hn::IfThenElse(inside, texel.channels[c], mixed.channels[c]);
        StoreRows(mixed, rows, i);
    }
}

using LevelFilter = void (*)(const Sampler&, const Lookup&, const Footprints&, RowPointers);

HWY_NOINLINE void FilterLevels(LevelFilter filter, LevelFilter mixBorder, const Sampler& sampler, const Lookup& lookup,
                               const Footprints* at, const RowPointers& results) {
    filter(sampler, lookup, at[0], results);
    if (sampler.hasBorder) mixBorder(sampler, lookup, at[0], results);
    if (!lookup.twoLevels) return;

    shader::Row smaller[4];
    filter(sampler, lookup, at[1], PointersTo(smaller));
    if (sampler.hasBorder) mixBorder(sampler, lookup, at[1], PointersTo(smaller));
    for (int i = 0; i < lookup.count; i += kLanes) {
        const Floats weight = FractionOf(LoadInts(lookup.lods + i));
        const auto between = hn::Gt(weight, hn::Zero(kFloats));
        const Rgba larger = LoadResults(results, i);
        Rgba mixed = LerpColors(larger, LoadRows(smaller, i), weight);
        for (int c = 0; c < 4; ++c) mixed.channels[c] = hn::IfThenElse(between, mixed.channels[c], larger.channels[c]);
        StoreRows(mixed, results, i);
    }
}

template <SurfaceFormat kFormat, bool kLinear, class Values>
void Filter(const Sampler& sampler, const Lookup& lookup, const Footprints* at, const RowPointers& results) {
    if constexpr (IsByteColor(kFormat) && std::is_same_v<Values, Colors>) {
        if (!sampler.hasBorder) return FilterBytes<kLinear>(sampler, lookup, at, results);
    }
    FilterLevels(FilterLevel<kFormat, kLinear, Values>, MixBorder<Values>, sampler, lookup, at, results);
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
