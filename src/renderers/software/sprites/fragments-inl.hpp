// The pixels that a part of a mapped sprite covers, as a flat list of vectors.
#if defined(TESSERA_SPRITES_FRAGMENTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_SPRITES_FRAGMENTS_INL
#undef TESSERA_SPRITES_FRAGMENTS_INL
#else
#define TESSERA_SPRITES_FRAGMENTS_INL
#endif

#include "renderers/software/sprites/footprint.hpp"
#include "renderers/software/sprites/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::sprites::HWY_NAMESPACE {

/// Loops over such a list have no branch that depends on the length of a row.
struct Fragments {
    /// A list is handed on once it is this long.
    static constexpr int kEnough = 512 / kLanes;
    static constexpr int kCapacity = kEnough + kTileWidth / kLanes + kLanes;

    int count;
    /// Of each vector's first pixel: y * stride + x in the tile.
    std::int32_t offset[kCapacity];
    /// Pixels from there to the end of the row.
    std::int32_t remaining[kCapacity];
    /// Its column from the sprite's anchor, and the coordinates of column 0 of its row.
    float column[kCapacity], rowU[kCapacity], rowV[kCapacity];
    /// Of a projected sprite: the divisor there.
    float rowDivisor[kCapacity];
};

struct Coordinates {
    Floats u, v;
};

inline float DivisorOfRow(const Divisor& divisor, int row) { return divisor.origin + divisor.perY * float(row); }

/// Completes the coordinates of a projected sprite. `columns` count from its anchor.
HWY_INLINE Coordinates Project(Coordinates at, const Divisor& divisor, float ofRow, Floats columns) {
    const Floats exact = hn::Add(hn::Set(kFloats, ofRow), hn::Mul(hn::Set(kFloats, divisor.perX), columns));
    const Floats factor = hn::Div(hn::Set(kFloats, 1), hn::Max(exact, hn::Set(kFloats, divisor.least)));
    return {hn::Mul(at.u, factor), hn::Mul(at.v, factor)};
}

/// Gives fragments their texture coordinates.
class Mapper {
public:
    HWY_INLINE explicit Mapper(const Mapping& mapping)
        : lanes_(CountFrom(0)), uPerX_(hn::Set(kFloats, mapping.perX.x)), vPerX_(hn::Set(kFloats, mapping.perX.y)) {}

    HWY_INLINE Floats ColumnsOf(const Fragments& list, int i) const {
        return hn::Add(hn::Set(kFloats, list.column[i]), lanes_);
    }

    HWY_INLINE Coordinates operator()(const Fragments& list, int i) const {
        const Floats x = ColumnsOf(list, i);
        return {hn::Add(hn::Set(kFloats, list.rowU[i]), hn::Mul(uPerX_, x)),
                hn::Add(hn::Set(kFloats, list.rowV[i]), hn::Mul(vPerX_, x))};
    }

private:
    Floats lanes_, uPerX_, vPerX_;
};

/// Narrows each row's span to what lies between a turned sprite's trimming lines.
HWY_INLINE void TrimSpans(const Outline& outline, Area area, std::int32_t* lefts, std::int32_t* rights) {
    for (int row = 0; row < area.Height(); row += kLanes) {
        const Floats y = CountFrom(area.top + row);
        const Floats low = hn::Set(kFloats, area.left), high = hn::Set(kFloats, area.right);
        Floats left = low, right = high;
#pragma GCC unroll 4
        for (int i = 0; i < 4; ++i) {
            const Floats moved = hn::Mul(hn::Set(kFloats, outline.trimSlope[i]), y);
            left = hn::Max(left, hn::Add(hn::Set(kFloats, outline.trimLeft[i]), moved));
            right = hn::Min(right, hn::Add(hn::Set(kFloats, outline.trimRight[i]), moved));
        }
        hn::Store(SmallTexelPosition(hn::Floor(hn::Min(left, high))), kInts, lefts + row);
        hn::Store(SmallTexelPosition(hn::Floor(hn::Max(right, low))), kInts, rights + row);
    }
}

/// The pixels of a part whose centres are covered or, given a `sample` in pixels from the centre, whose samples there
/// are between the sprite's left and right sides.
HWY_INLINE void FindSpans(const Part& part, const Tile& tile, Spans& spans, glm::dvec2 sample = {0, 0}) {
    const bool mapped = part.sprite->GetRoute() > Route::Shifted;
    const Outline* outline = mapped ? part.sprite->mapping->outline : nullptr;
    const Area area = mapped ? AreaFromAnchor(part, tile) : Area::Of(part.left, part.top, part.right, part.bottom);
    std::int32_t *lefts = spans.lefts, *rights = spans.rights;
    spans.toTile = part.left - area.left;
    if (outline && outline->trimmed) {
        TrimSpans(*outline, area, lefts, rights);
    } else {
        for (int row = 0; row < kTileHeight; row += kLanes) {
            hn::Store(hn::Set(kInts, area.left), kInts, lefts + row);
            hn::Store(hn::Set(kInts, area.right), kInts, rights + row);
        }
    }
    if (!outline || (outline->leftEnd == 0 && outline->rightBegin == 4)) return;

    const hn::ScalableTag<double> doubles;
    const hn::Rebind<std::int32_t, decltype(doubles)> ints;
    constexpr int kRows = int(hn::MaxLanes(doubles));
    auto y = hn::Add(hn::PromoteTo(doubles, hn::LowerHalf(ints, LaneNumbers())), hn::Set(doubles, area.top + sample.y));
    for (int row = 0; row < area.Height(); row += kRows, y = hn::Add(y, hn::Set(doubles, kRows))) {
        const auto crossing = [&](int i) HWY_ATTR {
            const Outline::Edge& edge = outline->edges[i];
            return hn::Add(hn::Set(doubles, edge.start - sample.x), hn::Mul(hn::Set(doubles, edge.slope), y));
        };
        const auto low = hn::PromoteTo(doubles, hn::Load(ints, lefts + row));
        const auto high = hn::PromoteTo(doubles, hn::Load(ints, rights + row));
        auto left = low, right = high;
        for (int i = 0; i < outline->leftEnd; ++i) left = hn::Max(left, crossing(i));
        for (int i = outline->rightBegin; i < 4; ++i) right = hn::Min(right, crossing(i));
        hn::Store(hn::DemoteTo(ints, hn::Min(left, hn::Set(doubles, area.right))), ints, lefts + row);
        hn::Store(hn::DemoteTo(ints, hn::Max(right, hn::Set(doubles, area.left))), ints, rights + row);
    }
}

/// Calls `consume(list)` until the part is done.
template <class Consume>
HWY_INLINE void ForEachList(const Part& part, const Tile& tile, const Spans& spans, int stride, Consume consume) {
    const Mapping& mapping = *part.sprite->mapping;
    const Area area = AreaFromAnchor(part, tile);
    const Divisor* divisor = mapping.projected ? &mapping.outline->divisor : nullptr;
    Fragments list;
    const Ints steps = hn::Mul(LaneNumbers(), hn::Set(kInts, kLanes));
    const int firstOffset = part.top * stride + part.left - area.left;
    for (int row = 0; row < area.Height();) {
        int count = 0;
        for (; row < area.Height() && count < Fragments::kEnough; ++row) {
            const Vector2 start = mapping.origin + mapping.perY * float(area.top + row);
            const int right = spans.rights[row];
            int left = std::min(spans.lefts[row], right);
            const int end = count + int(unsigned(right - left + kLanes - 1) / kLanes);
            // Writes a whole vector of entries; the next row overwrites those that are not needed.
            do {
                const Ints columns = hn::Add(hn::Set(kInts, left), steps);
                hn::StoreU(hn::Add(columns, hn::Set(kInts, firstOffset + row * stride)), kInts, list.offset + count);
                hn::StoreU(hn::Sub(hn::Set(kInts, right), columns), kInts, list.remaining + count);
                hn::StoreU(hn::ConvertTo(kFloats, columns), kFloats, list.column + count);
                hn::StoreU(hn::Set(kFloats, start.x), kFloats, list.rowU + count);
                hn::StoreU(hn::Set(kFloats, start.y), kFloats, list.rowV + count);
                if (divisor)
                    hn::StoreU(hn::Set(kFloats, DivisorOfRow(*divisor, area.top + row)), kFloats,
                               list.rowDivisor + count);
                left += kLanes * kLanes;
                count += kLanes;
            } while (left < right);
            count = end;
        }
        list.count = count;
        if (count > 0) consume(list);
    }
}

}  // namespace tessera::software::sprites::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
