// Evaluates a primitive's edges and depth over the blocks of a tile.
#if defined(TESSERA_SOFTWARE_BLOCK_WALK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_SOFTWARE_BLOCK_WALK_INL
#undef TESSERA_SOFTWARE_BLOCK_WALK_INL
#else
#define TESSERA_SOFTWARE_BLOCK_WALK_INL
#endif

#include <hwy/highway.h>

#include "renderers/software/mesh/primitive_setup-inl.hpp"
#include "renderers/software/mesh/sample_tests-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::HWY_NAMESPACE {

inline constexpr int kRowsPerVector = kLanes / kBlockSide;

/// `value(x, y)` for each of 16 places, four to a row.
template <class T, class Value>
constexpr std::array<T, kBlockPixels> TabulateBlock(Value value) {
    std::array<T, kBlockPixels> table{};
    for (int i = 0; i < kBlockPixels; ++i) table[i] = T(value(i % kBlockSide, i / kBlockSide));
    return table;
}

alignas(64) inline constexpr auto kColumnOf = TabulateBlock<std::int32_t>([](int x, int) { return x; });
alignas(64) inline constexpr auto kRowOf = TabulateBlock<std::int32_t>([](int, int y) { return y; });
alignas(64) inline constexpr auto kFloatColumnOf = TabulateBlock<float>([](int x, int) { return x; });
alignas(64) inline constexpr auto kFloatRowOf = TabulateBlock<float>([](int, int y) { return y; });
alignas(64) inline constexpr auto kPlaceOf = TabulateBlock<std::int32_t>([](int x, int y) { return x | y << 16; });

/// The first pixel of each block of a tile. A load that fills a vector costs less than working it out.
struct BlockCorners {
    std::array<std::int32_t, kTileBlocks> place;
    std::array<float, kTileBlocks> x, y;
};
inline constexpr BlockCorners kBlockCorners = [] {
    BlockCorners corners{};
    for (int block = 0; block < kTileBlocks; ++block) {
        const int x = block % kBlocksAcross * kBlockSide, y = block / kBlocksAcross * kBlockSide;
        corners.place[block] = x | y << 16;
        corners.x[block] = float(x);
        corners.y[block] = float(y);
    }
    return corners;
}();

/// Three edge functions over the first vector of a block.
struct EdgeValues {
    Ints edges[3];

    template <class Make>
    static HWY_INLINE EdgeValues From(const Make& make) {
        return {{make(0), make(1), make(2)}};
    }

    HWY_INLINE EdgeValues operator+(const EdgeValues& other) const {
        return {{edges[0] + other.edges[0], edges[1] + other.edges[1], edges[2] + other.edges[2]}};
    }

    /// Negative outside any of them.
    HWY_INLINE Ints Outside() const { return hn::Or3(edges[0], edges[1], edges[2]); }

    /// The same for sixteen lanes, where `next` is the change from one vector to the next.
    HWY_INLINE BlockInts Outside(const EdgeValues& next) const {
        EdgeValues values = *this;
        BlockInts outside;
        for (int part = 0; part < kBlockVectors; ++part, values = values + next) outside.parts[part] = values.Outside();
        return outside;
    }
};

/// A primitive's depth along a row of blocks. Interpolator::FillDepth rounds in the same order.
class RowDepth {
public:
    HWY_INLINE RowDepth(const Planes& planes, std::size_t lane, std::size_t block)
        : perX_(hn::Set(kFloats, planes.depthX[lane])),
          x_(hn::Set(kFloats, kBlockCorners.x[block]) + hn::Load(kFloats, kFloatColumnOf.data()) -
             hn::Set(kFloats, planes.originX[lane])) {
        const Floats firstY = hn::Set(kFloats, kBlockCorners.y[block]) + hn::Load(kFloats, kFloatRowOf.data()) -
                              hn::Set(kFloats, planes.originY[lane]);
        for (int part = 0; part < kBlockVectors; ++part) {
            const Floats partY = part == 0 ? firstY : firstY + hn::Set(kFloats, float(part * kRowsPerVector));
            atOrigin_.parts[part] =
                hn::Set(kFloats, planes.depth[lane]) + hn::Set(kFloats, planes.depthY[lane]) * partY;
        }
    }

    /// The block's depth; then moves to the next.
    HWY_INLINE BlockFloats Take() {
        BlockFloats depth;
        for (int part = 0; part < kBlockVectors; ++part) depth.parts[part] = atOrigin_.parts[part] + perX_ * x_;
        x_ = x_ + hn::Set(kFloats, kBlockSide);
        return depth;
    }

private:
    Floats perX_, x_;
    BlockFloats atOrigin_;
};

/// From a pixel's centre to one of its samples.
struct SampleSteps {
    std::array<std::int32_t, 3> edges;
    float depth;
};

HWY_INLINE BlockFloats Offset(BlockFloats values, float amount) {
    for (Floats& part : values.parts) part = part + hn::Set(kFloats, amount);
    return values;
}

/// A primitive over one block.
struct BlockValues {
    EdgeValues parts[kBlockVectors];
    BlockFloats depth;

    BlockValues() = default;
    HWY_INLINE BlockValues(const EdgeValues& first, const EdgeValues& down, const BlockFloats& blockDepth)
        : depth(blockDepth) {
        for (int part = 0; part < kBlockVectors; ++part) parts[part] = part == 0 ? first : parts[part - 1] + down;
    }

    HWY_INLINE BlockValues At(const SampleSteps& steps) const {
        BlockValues moved;
        for (int part = 0; part < kBlockVectors; ++part) {
            moved.parts[part] =
                parts[part] + EdgeValues::From([&](int k) HWY_ATTR { return hn::Set(kInts, steps.edges[k]); });
        }
        moved.depth = Offset(depth, steps.depth);
        return moved;
    }

    HWY_INLINE BlockInts Outside() const {
        BlockInts outside;
        for (int part = 0; part < kBlockVectors; ++part) outside.parts[part] = parts[part].Outside();
        return outside;
    }
};

/// The edges, but not the depth, over any block of a primitive that is not large.
HWY_INLINE BlockValues LoneBlock(const Shapes& shapes, std::size_t lane, std::size_t block) {
    const hn::Repartition<std::int16_t, decltype(kInts)> halves;
    const Ints corner = hn::Set(kInts, kBlockCorners.place[block]);
    BlockValues values{};
    for (int part = 0; part < kBlockVectors; ++part) {
        const Ints place = corner + hn::Load(kInts, &kPlaceOf[part * kLanes]);
        values.parts[part] = EdgeValues::From([&](int k) HWY_ATTR {
            const auto factors = hn::BitCast(halves, hn::Set(kInts, shapes.ab[k][lane]));
            Ints odd = hn::Zero(kInts);
            const Ints even =
                hn::ReorderWidenMulAccumulate(kInts, hn::BitCast(halves, place), factors, hn::Zero(kInts), odd);
            return hn::RearrangeToOddPlusEven(even, odd) + hn::Set(kInts, shapes.c[k][lane]);
        });
    }
    return values;
}

/// For each block of a tile, a depth that nothing stored there is beyond.
class CoarseDepth {
public:
    void Forget() { farthest_.fill(INFINITY); }

    /// For each row of `blocks`, finds the columns that a primitive may cover. With `rejects`, those where all of it is
    /// hidden are left out; with `lowers` too, the primitive is about to be written wherever it is nearer.
    HWY_NOINLINE HWY_FLATTEN void FindTouched(const Shapes& shapes, const Planes& planes, int lane,
                                              const Bounds& blocks, int sampleReach, float scale, bool rejects,
                                              bool lowers, std::uint32_t* touched) {
        // At each block's best corner, and from there to its worst.
        EdgeValues best, toWorst, along, down;
        for (int k = 0; k < 3; ++k) {
            const int a = shapes.a[k][lane], b = shapes.b[k][lane], span = std::abs(a) + std::abs(b);
            const int reach = sampleReach ? span / 2 + 1 : 0;
            const int first = shapes.c[k][lane] + (kBlockSide - 1) * (std::max(a, 0) + std::max(b, 0)) + reach;
            best.edges[k] = hn::Iota(kInts, 0) * hn::Set(kInts, kBlockSide * a) +
                            hn::Set(kInts, first + kBlockSide * b * blocks.top);
            toWorst.edges[k] = hn::Set(kInts, -(kBlockSide - 1) * span - 2 * reach);
            along.edges[k] = hn::Set(kInts, kBlockSide * kLanes * a);
            down.edges[k] = hn::Set(kInts, kBlockSide * b);
        }
        const std::uint32_t columns = (2U << blocks.right) - (1U << blocks.left);
        if (!rejects) {
            for (int row = blocks.top; row <= blocks.bottom; ++row, best = best + down)
                touched[row] = Inside(best.Outside(along)) & columns;
            return;
        }

        const float perX = planes.depthX[lane], perY = planes.depthY[lane], x = planes.originX[lane],
                    y = planes.originY[lane];
        // Half a block's slope, and more than all the rounding here and in RowDepth.
        const float terms = std::abs(planes.depth[lane]) + std::abs(perX) * (std::abs(x) + kTileSide) +
                            std::abs(perY) * (std::abs(y) + kTileSide);
        const Floats spread =
            hn::Set(kFloats, (sampleReach ? 2 : 1.5f) * (std::abs(perX) + std::abs(perY)) + terms * 0x1p-20f + 1);
        const Ints columnBits = hn::Set(kInts, lowers ? std::int32_t(columns) : 0);
        for (int row = blocks.top; row <= blocks.bottom; ++row, best = best + down) {
            BlockInts missed = best.Outside(along);
            const BlockInts partial = (best + toWorst).Outside(along);
            const Floats atOrigin = hn::Set(kFloats, planes.depth[lane] + perY * (float(row * kBlockSide) + 1.5f - y));
            for (int part = 0; part < kBlockVectors; ++part) {
                const Floats centreX =
                    hn::Iota(kFloats, float(part * kLanes)) * hn::Set(kFloats, kBlockSide) + hn::Set(kFloats, 1.5f - x);
                const Floats centre = atOrigin + hn::Set(kFloats, perX) * centreX;
                float* stored = &farthest_[row * kBlocksAcross + part * kLanes];
                const Floats farthest = hn::Load(kFloats, stored), far = centre + spread;
                missed.parts[part] =
                    missed.parts[part] | hn::BitCast(kInts, hn::VecFromMask(kFloats, centre - spread > farthest));
                const auto covers = hn::AndNot(partial.parts[part] < hn::Zero(kInts), LanesOf(columnBits, part));
                const auto lower =
                    hn::And(hn::RebindMask(kFloats, covers), far < hn::Min(farthest, hn::Set(kFloats, scale)));
                hn::Store(hn::IfThenElse(lower, hn::Max(far, hn::Zero(kFloats)), farthest), kFloats, stored);
            }
            touched[row] = Inside(missed) & columns;
        }
    }

private:
    alignas(64) std::array<float, kTileBlocks> farthest_;
};

}  // namespace tessera::software::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
