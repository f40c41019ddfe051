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
        if (mode_ == TextureAddressMode::Clamp) return Clamped(coordinate);
        return mode_ == TextureAddressMode::Wrap ? Wrapped(coordinate) : Mirrored(coordinate);
    }

    HWY_INLINE void operator()(const Floats* coordinates, int count, Ints* positions) const {
        if (mode_ == TextureAddressMode::Clamp)
            for (int i = 0; i < count; ++i) positions[i] = Clamped(coordinates[i]);
        else if (mode_ == TextureAddressMode::Wrap)
            for (int i = 0; i < count; ++i) positions[i] = Wrapped(coordinates[i]);
        else
            for (int i = 0; i < count; ++i) positions[i] = Mirrored(coordinates[i]);
    }

    HWY_INLINE Ints Clamped(Floats coordinate) const { return Round(Scale(coordinate)); }

private:
    static constexpr int kReach = kLinear ? kHalfTexel : 0;

    HWY_INLINE Floats Scale(Floats coordinate) const { return hn::Clamp(hn::Mul(coordinate, subtexels_), low_, high_); }

    static HWY_INLINE Ints Round(Floats scaled) { return hn::Sub(SmallTexelPosition(scaled), hn::Set(kInts, kReach)); }

    /// Whole periods come off exactly, and leave the position within about half a period of zero.
    static HWY_INLINE Floats Fold(Floats scaled, Floats period) {
        return hn::Sub(scaled, hn::Mul(hn::Round(hn::Mul(scaled, hn::Div(hn::Set(kFloats, 1), period))), period));
    }

    HWY_INLINE Ints Wrapped(Floats coordinate) const {
        const Words first = hn::BitCast(kWords, Round(Fold(Scale(coordinate), subtexels_)));
        const Words size = hn::BitCast(kWords, SmallTexelPosition(subtexels_));
        // Without its sign, a negative position is the greatest. The last term is for lanes outside the sprite.
        return hn::BitCast(kInts, hn::Min(hn::Min(first, hn::Sub(size, hn::Set(kWords, 1))), hn::Add(first, size)));
    }

    HWY_INLINE Ints Mirrored(Floats coordinate) const {
        const Ints position = SmallTexelPosition(Fold(Scale(coordinate), hn::Add(subtexels_, subtexels_)));
        const Ints mirrored = kLinear ? hn::Abs(position) : hn::Xor(position, hn::BroadcastSignBit(position));
        return hn::Clamp(hn::Sub(mirrored, hn::Set(kInts, kReach)), hn::Zero(kInts),
                         hn::Sub(SmallTexelPosition(subtexels_), hn::Set(kInts, kSubtexels)));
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

/// Mixes the texel at each offset with the one to its right.
HWY_INLINE Channels MixPairs(const std::uint32_t* texels, const std::int32_t* offsets, Shorts weight) {
    const hn::ScalableTag<std::uint64_t> halves;
    const auto first = hn::BitCast(halves, LoadTwoPairs(kWords, texels, offsets));
    const auto second = hn::BitCast(halves, LoadTwoPairs(kWords, texels, offsets + 2));
    return Mix(Split(hn::BitCast(kWords, hn::InterleaveLower(halves, first, second))),
               Split(hn::BitCast(kWords, hn::InterleaveUpper(halves, first, second))), weight);
}

/// Lanes past the block's right side repeat its last column.
template <bool kLinear>
HWY_INLINE void ChooseColumns(const Mapping& mapping, Area area, const Axis& axis, Columns& columns) {
    const Locator<kLinear> locate(axis);
    const Floats origin = hn::Set(kFloats, mapping.origin.x), perX = hn::Set(kFloats, mapping.perX.x);
    const Floats last = hn::Set(kFloats, float(area.right - 1));
    const int leastLane = mapping.perX.x < 0 ? kLanes - 1 : 0;
    Floats x = CountFrom(area.left);
    for (int strip = 0; strip * kLanes < area.Width(); ++strip, x = hn::Add(x, hn::Set(kFloats, kLanes))) {
        const Ints positions = locate(hn::Add(origin, hn::Mul(perX, hn::Min(x, last))));
        const Ints texels = hn::ShiftRight<kSubtexelBits>(positions);
        hn::Store(texels, kInts, columns.column[strip]);
        columns.least[strip] = axis.mode == TextureAddressMode::Clamp ? columns.column[strip][leastLane]
                                                                      : hn::GetLane(hn::MinOfLanes(kInts, texels));
        if (kLinear) columns.weight[strip] = MixWeight(positions);
    }
}

/// Calls `note(y, positions)` for each vector of a block's rows.
template <bool kLinear, class Note>
HWY_INLINE void LocateRows(const Mapping& mapping, Area area, const Axis& axis, Note note) {
    const Locator<kLinear> locate(axis);
    const Floats origin = hn::Set(kFloats, mapping.origin.y), perY = hn::Set(kFloats, mapping.perY.y);
#pragma GCC unroll 4
    for (int y = 0; y < kTileHeight; y += kLanes)
        note(y, locate(hn::Add(origin, hn::Mul(perY, CountFrom(area.top + y)))));
}

/// `area` is the block's place from the sprite's anchor.
inline void DrawPicked(Block block, const Mapping& mapping, Area area, const Level& level, const Kernels& kernels,
                       Brush brush) {
    alignas(64) std::int32_t rows[kTileHeight];
    const Ints stride = hn::Set(kInts, std::int32_t(level.texels.stride));
    LocateRows<false>(mapping, area, level.footprint.y, [&](int y, Ints positions) HWY_ATTR {
        hn::Store(hn::Mul(hn::ShiftRight<kSubtexelBits>(positions), stride), kInts, rows + y);
    });
    Columns columns;
    ChooseColumns<false>(mapping, area, level.footprint.x, columns);
    kernels.pick(block, level.texels.origin, rows, columns, brush);
}

/// The rows of texels that a block filters.
struct SourceRows {
    static constexpr int kMost = 2 * kTileHeight;

    int count;
    alignas(64) std::int32_t offset[kMost];
};

HWY_INLINE void ChooseRows(const Mapping& mapping, Area area, const Level& level, SourceRows& rows,
                           RowChoices& choices) {
    alignas(64) std::int32_t texelRows[kTileHeight];
    LocateRows<true>(mapping, area, level.footprint.y, [&](int y, Ints positions) HWY_ATTR {
        hn::Store(hn::ShiftRight<kSubtexelBits>(positions), kInts, texelRows + y);
        hn::Store(hn::BitCast(kWords, MixWeight(positions)), kWords, choices.weight + y);
    });
    const int height = area.Height();
    int least = std::min(texelRows[0], texelRows[height - 1]), most = std::max(texelRows[0], texelRows[height - 1]);
    for (int y = 1; level.footprint.y.mode != TextureAddressMode::Clamp && y < height; ++y)
        least = std::min(least, texelRows[y]), most = std::max(most, texelRows[y]);

    const auto stride = std::int32_t(level.texels.stride);
    rows.count = std::min(most - least + 2, 2 * height);
    if (most - least + 2 > 2 * height) {
        for (int y = 0; y < height; ++y) {
            rows.offset[2 * y] = texelRows[y] * stride;
            rows.offset[2 * y + 1] = (texelRows[y] + 1) * stride;
            choices.slot[y] = 2 * y;
        }
        return;
    }
    // Each row from the first to the last is resampled once, however many pixels read it.
#pragma GCC unroll 4
    for (int y = 0; y < kTileHeight; y += kLanes)
        hn::Store(hn::Sub(hn::Load(kInts, texelRows + y), hn::Set(kInts, least)), kInts, choices.slot + y);
    Ints offsets = hn::Mul(hn::Add(LaneNumbers(), hn::Set(kInts, least)), hn::Set(kInts, stride));
#pragma GCC unroll 8
    for (int i = 0; i < SourceRows::kMost; i += kLanes, offsets = hn::Add(offsets, hn::Set(kInts, kLanes * stride)))
        hn::Store(offsets, kInts, rows.offset + i);
}

/// The same under a linear filter. Each strip is resampled across, then mixed down.
inline void DrawStretched(Block block, const Mapping& mapping, Area area, const Level& level, const Kernels& kernels,
                          Brush brush) {
    SourceRows rows;
    RowChoices choices;
    Columns columns;
    ChooseColumns<true>(mapping, area, level.footprint.x, columns);
    ChooseRows(mapping, area, level, rows, choices);

    Channels resampled[SourceRows::kMost];
    const std::uint32_t* texels = level.texels.origin;
    const int count = rows.count;
    for (int strip = 0, x = 0; x < block.width; ++strip, x += kLanes) {
        const Shorts weight = columns.weight[strip];
        const bool permuted = WithPermutes(columns, strip, [&](auto pick) HWY_ATTR {
            for (int i = 0; i < count; ++i) {
                const std::uint32_t* row = texels + rows.offset[i];
                resampled[i] = Mix(Split(pick(row)), Split(pick(row + 1)), weight);
            }
        });
        for (int i = 0; !permuted && i < count; ++i)
            resampled[i] = MixPairs(texels + rows.offset[i], columns.column[strip], weight);
        kernels.stretch(block.Within(x, 0, block.width, block.height), resampled, choices, brush);
    }
}

/// Fetches the texels of a turned sprite's fragments: as Words under a point filter, as Channels under a linear one.
template <class Result>
void FetchFragments(const Fragments& list, const Mapping& mapping, const Level& level, Result* colors) {
    constexpr bool kLinear = std::is_same_v<Result, Channels>;
    const int count = list.count;
    const std::uint32_t *texels = level.texels.origin, *below = texels + level.texels.stride;
    const Axis &axisX = level.footprint.x, &axisY = level.footprint.y;
    const bool clamped = axisX.mode == TextureAddressMode::Clamp && axisY.mode == TextureAddressMode::Clamp;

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
    if (clamped && !mapping.projected) {
        for (int i = 0; i < count; ++i) {
            const Coordinates at = map(list, i);
            note(i, locateX.Clamped(at.u), locateY.Clamped(at.v));
        }
    } else {
        // In steps, as one loop would wait on its own long chains.
        Floats us[Fragments::kCapacity], vs[Fragments::kCapacity];
        const Divisor divisor = mapping.projected ? mapping.outline->divisor : Divisor{};
        for (int i = 0, projected = mapping.projected; i < count; ++i) {
            const Coordinates flat = map(list, i);
            const Coordinates at =
                projected ? Project(flat, divisor, list.rowDivisor[i], map.ColumnsOf(list, i)) : flat;
            us[i] = at.u, vs[i] = at.v;
        }
        if (clamped) {
            for (int i = 0; i < count; ++i) note(i, locateX.Clamped(us[i]), locateY.Clamped(vs[i]));
        } else {
            Ints xs[Fragments::kCapacity], ys[Fragments::kCapacity];
            locateX(us, count, xs);
            locateY(vs, count, ys);
            for (int i = 0; i < count; ++i) note(i, xs[i], ys[i]);
        }
    }

    for (int i = 0; i < count; ++i) {
        if constexpr (kLinear)
            colors[i] =
                Mix(MixPairs(texels, offsets[i], weightsX[i]), MixPairs(below, offsets[i], weightsX[i]), weightsY[i]);
        else colors[i] = LoadEach(kWords, texels, offsets[i]);
    }
}

}  // namespace tessera::software::sprites::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
