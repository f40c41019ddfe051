// Fetches and filters the texels of scaled and turned sprites, with row loads and permutes wherever they will do.
#if defined(TESSERA_SPRITES_RESAMPLING_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_SPRITES_RESAMPLING_INL
#undef TESSERA_SPRITES_RESAMPLING_INL
#else
#define TESSERA_SPRITES_RESAMPLING_INL
#endif

#include "renderers/software/sprites/kernels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::sprites::HWY_NAMESPACE {

/// One mip level, as one part reads it. The texel after the last of a row or column is a copy of the first.
struct Level {
    Texels texels;
    Footprint footprint;
};

/// Takes coordinates to the position of the first texel that the filter reads.
template <bool kLinear>
class Locator {
public:
    HWY_INLINE explicit Locator(const Axis& axis)
        : low_(hn::Set(kFloats, axis.low)),
          high_(hn::Set(kFloats, axis.high)),
          subtexels_(hn::Set(kFloats, axis.subtexels)),
          mode_(axis.mode) {}

    HWY_INLINE Ints operator()(Floats coordinate) const {
        const Floats scaled = Scale(coordinate);
        return mode_ == TextureAddressMode::Clamp ? Round(scaled) : Fold(scaled);
    }

    HWY_INLINE Ints Clamped(Floats coordinate) const { return Round(Scale(coordinate)); }

private:
    static constexpr int kReach = kLinear ? kHalfTexel : 0;

    HWY_INLINE Floats Scale(Floats coordinate) const { return hn::Mul(hn::Clamp(coordinate, low_, high_), subtexels_); }

    static HWY_INLINE Ints Round(Floats scaled) { return hn::Sub(SmallTexelPosition(scaled), hn::Set(kInts, kReach)); }

    HWY_INLINE Ints Fold(Floats scaled) const {
        const bool wraps = mode_ == TextureAddressMode::Wrap;
        const Floats period = wraps ? subtexels_ : hn::Add(subtexels_, subtexels_);
        // Whole periods come off exactly, and leave the position within about half a period of zero.
        const Ints position = SmallTexelPosition(hn::Sub(scaled, hn::Mul(hn::Round(hn::Div(scaled, period)), period)));
        const Ints size = SmallTexelPosition(subtexels_), reach = hn::Set(kInts, kReach);
        if (wraps) {
            const Ints first = hn::Sub(position, reach);
            return hn::Min(hn::Add(first, hn::And(hn::BroadcastSignBit(first), size)),
                           hn::Sub(size, hn::Set(kInts, 1)));
        }
        const Ints mirrored = kLinear ? hn::Abs(position) : hn::Xor(position, hn::BroadcastSignBit(position));
        return hn::Clamp(hn::Sub(mirrored, reach), hn::Zero(kInts), hn::Sub(size, hn::Set(kInts, kSubtexels)));
    }

    Floats low_, high_, subtexels_;
    TextureAddressMode mode_;
};

/// In each 128 bits: the texels at two offsets, then the two to their right.
template <class Tag>
HWY_INLINE hn::Vec<Tag> LoadTwoPairs(Tag tag, const std::uint32_t* texels, const std::int32_t* offsets) {
    if constexpr (hn::MaxLanes(Tag()) == 4) {
        const hn::Half<Tag> pair;
        return hn::InterleaveLower(tag, hn::ZeroExtendVector(tag, hn::LoadU(pair, texels + offsets[0])),
                                   hn::LoadU(tag, texels + offsets[1]));
    } else {
        const hn::Half<Tag> half;
        return hn::Combine(tag, LoadTwoPairs(half, texels, offsets + hn::MaxLanes(half)),
                           LoadTwoPairs(half, texels, offsets));
    }
}

/// Mixes the texel at each offset with the one to its right. Plain loads beat a gather instruction on most CPUs.
HWY_INLINE Channels MixPairs(const std::uint32_t* texels, const std::int32_t* offsets, Shorts weight) {
    const hn::ScalableTag<std::uint64_t> halves;
    const auto first = hn::BitCast(halves, LoadTwoPairs(kWords, texels, offsets));
    const auto second = hn::BitCast(halves, LoadTwoPairs(kWords, texels, offsets + 2));
    return Mix(Split(hn::BitCast(kWords, hn::InterleaveLower(halves, first, second))),
               Split(hn::BitCast(kWords, hn::InterleaveUpper(halves, first, second))), weight);
}

/// The rows of texels that a block reads.
struct SourceRows {
    static constexpr int kMost = 2 * kTileHeight + 2;

    int count;
    alignas(64) std::int32_t offset[kMost + kMaxLanes];
};

template <bool kLinear>
HWY_INLINE void ChooseRows(const Mapping& mapping, Area area, const Level& level, SourceRows& rows,
                           RowChoices& choices) {
    constexpr int kTaps = kLinear ? 2 : 1;
    const Locator<kLinear> locate(level.footprint.y);
    const int height = area.Height();
    const Floats lastRow = hn::Set(kFloats, float(area.bottom - 1));
    Ints least = hn::Set(kInts, INT32_MAX), most = hn::Zero(kInts);
    for (int y = 0; y < height; y += kLanes) {
        const Floats steps = hn::Mul(hn::Set(kFloats, mapping.perY.y), hn::Min(CountFrom(area.top + y), lastRow));
        const Ints position = locate(hn::Add(hn::Set(kFloats, mapping.origin.y), steps));
        const Ints row = hn::ShiftRight<kSubtexelBits>(position);
        hn::Store(row, kInts, choices.slot + y);
        if (kLinear) hn::Store(hn::BitCast(kWords, MixWeight(position)), kWords, choices.weight + y);
        least = hn::Min(least, row);
        most = hn::Max(most, row);
    }
    least = hn::MinOfLanes(kInts, least);
    const auto stride = std::int32_t(level.texels.stride);
    rows.count = hn::GetLane(hn::Sub(hn::MaxOfLanes(kInts, most), least)) + kTaps;
    if (rows.count <= kTaps * height + 1) {
        // Each row from the first to the last is resampled once, however many pixels read it.
        for (int y = 0; y < height; y += kLanes)
            hn::Store(hn::Sub(hn::Load(kInts, choices.slot + y), least), kInts, choices.slot + y);
        for (int i = 0; i < rows.count; i += kLanes) {
            const Ints row = hn::Add(least, hn::Add(LaneNumbers(), hn::Set(kInts, i)));
            hn::Store(hn::Mul(row, hn::Set(kInts, stride)), kInts, rows.offset + i);
        }
        return;
    }
    rows.count = kTaps * height;
    for (int y = 0; y < height; ++y) {
        for (int tap = 0; tap < kTaps; ++tap) rows.offset[kTaps * y + tap] = (choices.slot[y] + tap) * stride;
        choices.slot[y] = kTaps * y;
    }
}

/// Resamples each row across, at one strip's `positions`.
template <class Row>
HWY_INLINE void ResampleRows(const std::uint32_t* texels, const SourceRows& rows, Ints positions, Row* resampled) {
    constexpr bool kLinear = std::is_same_v<Row, Channels>;
    const Shorts weight = MixWeight(positions);
    const Ints columns = hn::ShiftRight<kSubtexelBits>(positions), least = hn::MinOfLanes(kInts, columns);
    const Ints steps = hn::Sub(columns, least);
    const auto order = hn::IndicesFromVec(kWords, hn::And(steps, hn::Set(kInts, kLanes - 1)));
    texels += hn::GetLane(least);
    const int count = rows.count;
    const auto resample = [&](auto pick) HWY_ATTR {
        for (int i = 0; i < count; ++i) {
            const std::uint32_t* row = texels + rows.offset[i];
            if constexpr (kLinear) resampled[i] = Mix(Split(pick(row)), Split(pick(row + 1)), weight);
            else resampled[i] = pick(row);
        }
    };
    const auto permute = [&](const std::uint32_t* row)
                             HWY_ATTR { return hn::TableLookupLanes(hn::LoadU(kWords, row), order); };

    const auto inFirst = hn::Lt(steps, hn::Set(kInts, kLanes));
    if (hn::AllTrue(kInts, inFirst)) {
        resample(permute);
    } else if (hn::AllTrue(kInts, hn::Lt(steps, hn::Set(kInts, 2 * kLanes)))) {
        resample([&](const std::uint32_t* row) HWY_ATTR {
            return hn::IfThenElse(hn::RebindMask(kWords, inFirst), permute(row), permute(row + kLanes));
        });
    } else if constexpr (kLinear) {
        alignas(64) std::int32_t offsets[kLanes];
        hn::Store(steps, kInts, offsets);
        for (int i = 0; i < count; ++i) resampled[i] = MixPairs(texels + rows.offset[i], offsets, weight);
    } else {
        resample([&](const std::uint32_t* row) HWY_ATTR { return hn::GatherIndex(kWords, row, steps); });
    }
}

/// `area` is the block's place in the sprite's box.
template <bool kLinear>
void DrawScaled(Block block, const Mapping& mapping, Area area, const Level& level, const Kernels& kernels,
                Brush brush) {
    SourceRows rows;
    RowChoices choices;
    ChooseRows<kLinear>(mapping, area, level, rows, choices);

    const Locator<kLinear> locate(level.footprint.x);
    std::conditional_t<kLinear, Channels, Words> resampled[SourceRows::kMost];
    for (int x = 0; x < block.width; x += kLanes) {
        const Floats steps = hn::Mul(hn::Set(kFloats, mapping.perX.x), CountFrom(area.left + x));
        ResampleRows(level.texels.origin, rows, locate(hn::Add(hn::Set(kFloats, mapping.origin.x), steps)), resampled);
        const Block strip{block.pixels + x, block.width - x, block.height};
        if constexpr (kLinear) kernels.stretchLinear(strip, resampled, choices, brush);
        else kernels.stretchPoint(strip, resampled, choices, brush);
    }
}

/// Filters the texels of a turned sprite's fragments.
template <bool kLinear>
void FilterFragments(const Fragments& list, const Mapping& mapping, const Level& level, Channels* colors) {
    const int count = list.count;
    const std::uint32_t* texels = level.texels.origin;
    const Axis &axisX = level.footprint.x, &axisY = level.footprint.y;
    const bool clamped = axisX.mode == TextureAddressMode::Clamp && axisY.mode == TextureAddressMode::Clamp;
    if (clamped && axisX.first == axisX.last && axisY.first == axisY.last) {
        const Channels color = Split(hn::Set(kWords, *level.texels.At(axisX.first, axisY.first)));
        for (int i = 0; i < count; ++i) colors[i] = color;
        return;
    }

    // In two loops, so that the offsets have long been stored when they are loaded one by one.
    alignas(64) std::int32_t offsets[Fragments::kCapacity][kLanes];
    Shorts weightsX[Fragments::kCapacity], weightsY[Fragments::kCapacity];
    const Mapper map(mapping);
    const Locator<kLinear> locateX(axisX), locateY(axisY);
    const Ints stride = hn::Set(kInts, std::int32_t(level.texels.stride));
    const auto note = [&](int i, Ints x, Ints y) HWY_ATTR {
        const Ints rowStart = hn::Mul(hn::ShiftRight<kSubtexelBits>(y), stride);
        hn::Store(hn::Add(rowStart, hn::ShiftRight<kSubtexelBits>(x)), kInts, offsets[i]);
        if (kLinear) weightsX[i] = MixWeight(x), weightsY[i] = MixWeight(y);
    };
    for (int i = 0; clamped && i < count; ++i) {
        const Coordinates at = map(list, i);
        note(i, locateX.Clamped(at.u), locateY.Clamped(at.v));
    }
    for (int i = 0; !clamped && i < count; ++i) {
        const Coordinates at = map(list, i);
        note(i, locateX(at.u), locateY(at.v));
    }

    const std::uint32_t* below = texels + level.texels.stride;
    for (int i = 0; i < count; ++i) {
        if constexpr (kLinear)
            colors[i] =
                Mix(MixPairs(texels, offsets[i], weightsX[i]), MixPairs(below, offsets[i], weightsX[i]), weightsY[i]);
        else colors[i] = Split(hn::GatherIndex(kWords, texels, hn::Load(kInts, offsets[i])));
    }
}

}  // namespace tessera::software::sprites::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
