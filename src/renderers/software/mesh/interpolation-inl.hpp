// Fills a fragment shader's input rows.
#if defined(TESSERA_SOFTWARE_INTERPOLATION_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_SOFTWARE_INTERPOLATION_INL
#undef TESSERA_SOFTWARE_INTERPOLATION_INL
#else
#define TESSERA_SOFTWARE_INTERPOLATION_INL
#endif

#include <hwy/highway.h>

#include <bit>
#include <span>

#include "renderers/software/mesh/tile_state.hpp"
#include "simd/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using namespace simd::HWY_NAMESPACE;

/// One load. Given floats, GCC would do the sums that follow on scalars and then need a shuffle for each.
HWY_INLINE Floats Spread(const float* value) {
    return hn::BitCast(kFloats, hn::Set(kInts, std::bit_cast<std::int32_t>(*value)));
}

HWY_INLINE Ints LoadPixels(const std::uint16_t* pixels) {
    return hn::PromoteTo(kInts, hn::LoadU(hn::Rebind<std::uint16_t, decltype(kInts)>(), pixels));
}
HWY_INLINE Floats ColumnsOf(Ints pixels) { return hn::ConvertTo(kFloats, pixels & hn::Set(kInts, kTileSide - 1)); }
HWY_INLINE Floats RowsOf(Ints pixels) { return hn::ConvertTo(kFloats, hn::ShiftRight<kTileShift>(pixels)); }

/// Adjacent lanes that belong to one primitive. They end where the next run begins.
struct Run {
    std::uint16_t primitive, first;
};

/// A vector of pixels of one primitive, measured from its first corner.
struct PixelVector {
    const TilePrimitive& primitive;
    const Planes& planes;
    /// The primitive's place in `planes`, and the first lane of the batch to fill.
    std::size_t index, lane;
    Floats x, y;

    HWY_INLINE Floats Of(const GroupFloats& field) const { return hn::Set(kFloats, field[index]); }
    HWY_INLINE Floats Change(const GroupFloats& perX, const GroupFloats& perY) const {
        return Of(perX) * x + Of(perY) * y;
    }
};

/// The weights of the second and third corners, or how they change.
struct Weights {
    Floats second, third;
};

/// Each run is filled in whole vectors of one primitive, and the next run overwrites what is spare. So nothing is
/// gathered, however small the primitives are.
struct Interpolator {
    const TileState& tile;
    const Pipeline& pipeline;
    /// One more entry follows, to end the last.
    std::span<const Run> runs;
    const std::uint16_t* pixels;
    shader::Row* inputs;

    template <class Fill>
    HWY_INLINE void ForEachVector(const Fill& fill) const {
        const std::size_t end = runs.data()[runs.size()].first;
        const TileState& state = tile;
        const std::uint16_t* const places = pixels;
        // One flat loop: the lengths of runs are too random for a branch predictor.
        const Run* run = runs.data();
        for (std::size_t lane = 0; lane < end;) {
            const std::size_t primitive = run->primitive, index = primitive % kSetupGroup;
            const Planes& planes = state.planes[primitive / kSetupGroup];
            const Ints pixel = LoadPixels(places + lane);
            fill(PixelVector{state.primitives[primitive], planes, index, lane,
                             ColumnsOf(pixel) - hn::Set(kFloats, planes.originX[index]),
                             RowsOf(pixel) - hn::Set(kFloats, planes.originY[index])});
            const std::size_t next = run[1].first;
            run += lane + kLanes >= next;
            lane = std::min(lane + kLanes, next);
        }
    }

    void FillVaryings() const {
        const Varyings& varyings = pipeline.varyings;
        if (varyings.slopedEnd > 0) FillSmooth<true, true>(0, varyings.slopedEnd, varyings.perspectiveEnd);
        else if (varyings.perspectiveEnd > 0) FillSmooth<true, false>(0, 0, varyings.perspectiveEnd);
        if (varyings.linearEnd > varyings.perspectiveEnd)
            FillSmooth<false, true>(varyings.perspectiveEnd, varyings.linearEnd, varyings.linearEnd);
        if (varyings.count > varyings.linearEnd) FillFlat();
    }

    HWY_FLATTEN void FillFragCoord() const {
        shader::Row* rows = inputs + shader::kFragCoordRow;
        const Floats left = hn::Set(kFloats, float(tile.area.x) + 0.5f),
                     top = hn::Set(kFloats, float(tile.area.y) + 0.5f);
        ForEachVector([&](const PixelVector& at) HWY_ATTR {
            hn::StoreU(at.x + at.Of(at.planes.originX) + left, kFloats, rows[0].lanes + at.lane);
            hn::StoreU(at.y + at.Of(at.planes.originY) + top, kFloats, rows[1].lanes + at.lane);
            hn::StoreU(DepthAt(at) / hn::Set(kFloats, tile.DepthScale()), kFloats, rows[2].lanes + at.lane);
            hn::StoreU(InverseWAt(at), kFloats, rows[3].lanes + at.lane);
        });
    }

    void FillFrontFacing() const {
        ForEachVector([&](const PixelVector& at) HWY_ATTR {
            const bool back = tile.flags[&at.primitive - tile.primitives.data()] & Primitive::kBackFacing;
            hn::StoreU(hn::BitCast(kFloats, hn::Set(kInts, back ? 0 : ~0)), kFloats,
                       inputs[shader::kFrontFacingRow].lanes + at.lane);
        });
    }

    /// The very values that the rasteriser would test.
    HWY_FLATTEN void FillDepth(int sample, float* row) const {
        ForEachVector([&](const PixelVector& at) HWY_ATTR {
            const float offset = at.planes.SampleDepthOffset(int(at.index), pipeline.sampleOffsets[sample]);
            hn::StoreU(DepthAt(at) + hn::Set(kFloats, offset), kFloats, row + at.lane);
        });
    }

private:
    static HWY_INLINE Floats DepthAt(const PixelVector& at) {
        return (at.Of(at.planes.depth) + at.Of(at.planes.depthY) * at.y) + at.Of(at.planes.depthX) * at.x;
    }

    static HWY_INLINE Floats InverseWAt(const PixelVector& at) {
        return at.Of(at.planes.inverseW) + at.Change(at.planes.inverseWX, at.planes.inverseWY);
    }

    /// One primitive's planes, in every lane.
    template <bool kPerspective>
    struct Weigher {
        Floats inverseW, inverseWX, inverseWY;
        Weights perX, perY, linearScale;

        HWY_INLINE Weigher(const TilePrimitive& primitive, const Planes& planes, std::size_t index)
            : inverseW(Spread(&planes.inverseW[index])),
              inverseWX(kPerspective ? Spread(&planes.inverseWX[index]) : hn::Zero(kFloats)),
              inverseWY(kPerspective ? Spread(&planes.inverseWY[index]) : hn::Zero(kFloats)),
              perX{Spread(&planes.secondX[index]), Spread(&planes.thirdX[index])},
              perY{Spread(&planes.secondY[index]), Spread(&planes.thirdY[index])},
              linearScale{hn::Set(kFloats, 1 / primitive.corners[1][kVertexInverseW]),
                          hn::Set(kFloats, 1 / primitive.corners[2][kVertexInverseW])} {}

        HWY_INLINE Floats WAt(Floats x, Floats y) const {
            return hn::Set(kFloats, 1) / (inverseW + (inverseWX * x + inverseWY * y));
        }
        HWY_INLINE Weights Scaled(const Weights& values, Floats w) const {
            return {values.second * (kPerspective ? w : linearScale.second),
                    values.third * (kPerspective ? w : linearScale.third)};
        }
        HWY_INLINE Weights At(Floats x, Floats y, Floats w) const {
            return Scaled({perX.second * x + perY.second * y, perX.third * x + perY.third * y}, w);
        }
        /// The quotient rule.
        HWY_INLINE Weights Slope(const Weights& along, Floats inverseWAlong, const Weights& at, Floats w) const {
            return Scaled({along.second - at.second * inverseWAlong, along.third - at.third * inverseWAlong}, w);
        }
        HWY_INLINE Weights SlopeX(const Weights& at, Floats w) const { return Slope(perX, inverseWX, at, w); }
        HWY_INLINE Weights SlopeY(const Weights& at, Floats w) const { return Slope(perY, inverseWY, at, w); }
    };

    /// One varying of one primitive.
    struct Corners {
        Floats first, toSecond, toThird;

        HWY_INLINE Corners(const std::array<const float*, 3>& corners, std::size_t varying)
            : first(Spread(corners[0] + kVertexVaryings + varying)),
              toSecond(Spread(corners[1] + kVertexVaryings + varying) - first),
              toThird(Spread(corners[2] + kVertexVaryings + varying) - first) {}
        HWY_INLINE Floats Change(const Weights& by) const { return toSecond * by.second + toThird * by.third; }
    };

    static constexpr int kToSlopeX = shader::kSlopeXRow * shader::kBatchLanes,
                         kToSlopeY = shader::kSlopeYRow * shader::kBatchLanes;

    /// Both ways give the same values, and both divide in a step of its own, so that nothing waits for a division.
    template <bool kPerspective, bool kSlopes>
    void FillSmooth(std::size_t begin, std::size_t slopedEnd, std::size_t end) const {
        constexpr std::size_t kLongRun = 4 * kLanes;
        if (runs.data()[runs.size()].first >= kLongRun * runs.size())
            FillLongRuns<kPerspective, kSlopes>(begin, slopedEnd, end);
        else FillShortRuns<kPerspective, kSlopes>(begin, slopedEnd, end);
    }

    /// A row at a time, with all that belongs to the primitive in registers.
    template <bool kPerspective, bool kSlopes>
    HWY_NOINLINE HWY_FLATTEN void FillLongRuns(std::size_t begin, std::size_t slopedEnd, std::size_t end) const {
        constexpr std::size_t kMostVectors = shader::kBatchLanes / kLanes;
        Floats x[kMostVectors], y[kMostVectors], w[kMostVectors];
        Weights at[kMostVectors], perX[kMostVectors], perY[kMostVectors];
        for (const Run& run : runs) {
            const std::size_t first = run.first, count = ((&run)[1].first - first + kLanes - 1) / kLanes;
            const TilePrimitive primitive = tile.primitives[run.primitive];
            const Planes& planes = tile.planes[run.primitive / kSetupGroup];
            const std::size_t index = run.primitive % kSetupGroup;
            const Weigher<kPerspective> weigher(primitive, planes, index);
            const Floats originX = Spread(&planes.originX[index]), originY = Spread(&planes.originY[index]);
            const std::uint16_t* const places = pixels + first;
            for (std::size_t v = 0; v < count; ++v) {
                const Ints pixel = LoadPixels(places + v * kLanes);
                x[v] = ColumnsOf(pixel) - originX;
                y[v] = RowsOf(pixel) - originY;
                w[v] = weigher.WAt(x[v], y[v]);
            }
            for (std::size_t v = 0; v < count; ++v) {
                const Weights weights = weigher.At(x[v], y[v], w[v]);
                at[v] = weights;
                if constexpr (kSlopes) perX[v] = weigher.SlopeX(weights, w[v]), perY[v] = weigher.SlopeY(weights, w[v]);
            }
            for (std::size_t i = begin; i < end; ++i) {
                const Corners varying(primitive.corners, i);
                float* const row = inputs[pipeline.varyings.rows[i]].lanes + first;
                if (kSlopes && i < slopedEnd) {
                    for (std::size_t v = 0; v < count; ++v) {
                        hn::StoreU(varying.first + varying.Change(at[v]), kFloats, row + v * kLanes);
                        hn::StoreU(varying.Change(perX[v]), kFloats, row + v * kLanes + kToSlopeX);
                        hn::StoreU(varying.Change(perY[v]), kFloats, row + v * kLanes + kToSlopeY);
                    }
                } else {
                    for (std::size_t v = 0; v < count; ++v)
                        hn::StoreU(varying.first + varying.Change(at[v]), kFloats, row + v * kLanes);
                }
            }
        }
    }

    /// A vector at a time.
    template <bool kPerspective, bool kSlopes>
    HWY_NOINLINE HWY_FLATTEN void FillShortRuns(std::size_t begin, std::size_t slopedEnd, std::size_t end) const {
        struct Divided {
            Floats x, y, w;
            const TilePrimitive* primitive;
            const Planes* planes;
            std::size_t index, lane;
        };
        std::array<Divided, shader::kBatchLanes> vectors;
        Divided* last = vectors.data();
        ForEachVector([&](const PixelVector& at) HWY_ATTR {
            last->x = at.x;
            last->y = at.y;
            last->w = Weigher<kPerspective>(at.primitive, at.planes, at.index).WAt(at.x, at.y);
            last->primitive = &at.primitive;
            last->planes = &at.planes;
            last->index = at.index;
            last++->lane = at.lane;
        });

        std::array<float*, shader::kLocationRows> rows;
        for (std::size_t i = begin; i < end; ++i) rows[i] = inputs[pipeline.varyings.rows[i]].lanes;
        for (const Divided& vector : std::span(vectors.data(), last)) {
            const std::array corners = vector.primitive->corners;
            const std::size_t lane = vector.lane;
            const Weigher<kPerspective> weigher(*vector.primitive, *vector.planes, vector.index);
            const Weights at = weigher.At(vector.x, vector.y, vector.w);
            const Weights perX = weigher.SlopeX(at, vector.w), perY = weigher.SlopeY(at, vector.w);
            for (std::size_t i = begin; kSlopes && i < slopedEnd; ++i) {
                const Corners varying(corners, i);
                float* const row = rows[i] + lane;
                hn::StoreU(varying.first + varying.Change(at), kFloats, row);
                hn::StoreU(varying.Change(perX), kFloats, row + kToSlopeX);
                hn::StoreU(varying.Change(perY), kFloats, row + kToSlopeY);
            }
            for (std::size_t i = slopedEnd; i < end; ++i) {
                const Corners varying(corners, i);
                hn::StoreU(varying.first + varying.Change(at), kFloats, rows[i] + lane);
            }
        }
    }

    HWY_FLATTEN void FillFlat() const {
        const Varyings& varyings = pipeline.varyings;
        ForEachVector([&](const PixelVector& at) HWY_ATTR {
            for (int i = varyings.linearEnd; i < varyings.count; ++i) {
                const int row = varyings.rows[i];
                hn::StoreU(hn::Set(kFloats, at.primitive.corners[0][kVertexVaryings + i]), kFloats,
                           inputs[row].lanes + at.lane);
                if (varyings.slopes >> row & 1)
                    for (const int slopeRow : {shader::kSlopeXRow, shader::kSlopeYRow})
                        hn::StoreU(hn::Zero(kFloats), kFloats, inputs[slopeRow + row].lanes + at.lane);
            }
        });
    }
};

}  // namespace tessera::software::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
