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

#include "renderers/software/mesh/weights-inl.hpp"
#include "simd/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using namespace simd::HWY_NAMESPACE;

/// Adjacent lanes that belong to one primitive. They end where the next run begins.
struct Run {
    std::uint16_t primitive, first;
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
        const auto left = hn::Set(kNarrow, float(tile.area.x) + 0.5f),
                   top = hn::Set(kNarrow, float(tile.area.y) + 0.5f);
        ForEachVector([&](const PixelVector& at) HWY_ATTR {
            const auto planes = at.Own();
            hn::StoreU(at.x + planes.Of(&Planes::originX) + left, kNarrow, rows[0].lanes + at.lane);
            hn::StoreU(at.y + planes.Of(&Planes::originY) + top, kNarrow, rows[1].lanes + at.lane);
            hn::StoreU(planes.DepthAt(at.x, at.y) / hn::Set(kNarrow, tile.DepthScale()), kNarrow,
                       rows[2].lanes + at.lane);
            hn::StoreU(at.Weigh<true>().InverseWAt(at.x, at.y), kNarrow, rows[3].lanes + at.lane);
        });
    }

    void FillFrontFacing() const {
        ForEachVector([&](const PixelVector& at) HWY_ATTR {
            const bool back = tile.flags[at.primitive - tile.primitives.data()] & Primitive::kBackFacing;
            hn::StoreU(hn::Set(kNarrow, std::bit_cast<float>(back ? 0 : ~0)), kNarrow,
                       inputs[shader::kFrontFacingRow].lanes + at.lane);
        });
    }

    /// The very values that the rasteriser would test.
    HWY_FLATTEN void FillDepth(int sample, float* row) const {
        ForEachVector([&](const PixelVector& at) HWY_ATTR {
            const float offset = at.planes->SampleDepthOffset(int(at.index), pipeline.sampleOffsets[sample]);
            hn::StoreU(at.Own().DepthAt(at.x, at.y) + hn::Set(kNarrow, offset), kNarrow, row + at.lane);
        });
    }

private:
    /// Short runs would leave most lanes of a wider vector idle.
    using Narrow = hn::CappedTag<float, 8>;
    using Wide = hn::ScalableTag<float>;
    static constexpr Narrow kNarrow{};
    static constexpr int kToSlopeX = shader::kSlopeXRow * shader::kBatchLanes,
                         kToSlopeY = shader::kSlopeYRow * shader::kBatchLanes;

    /// A vector of pixels of one primitive.
    struct PixelVector {
        hn::Vec<Narrow> x, y;
        const TilePrimitive* primitive;
        const Planes* planes;
        /// The primitive's place in `planes`, and the first lane of the batch to fill.
        std::size_t index, lane;

        HWY_INLINE PlanesOf<Narrow> Own() const { return {*planes, index}; }
        template <bool kPerspective>
        HWY_INLINE Weigher<Narrow, kPerspective> Weigh() const {
            return {*primitive, Own()};
        }
    };

    template <class Fill>
    HWY_INLINE void ForEachVector(const Fill& fill) const {
        constexpr std::size_t kStep = hn::MaxLanes(kNarrow);
        const std::size_t end = LaneCount();
        const TileState& state = tile;
        const std::uint16_t* const places = pixels;
        // One flat loop: the lengths of runs are too random for a branch predictor.
        const Run* run = runs.data();
        for (std::size_t lane = 0; lane < end;) {
            const std::size_t primitive = run->primitive;
            const PlanesOf<Narrow> planes{state.planes[primitive / kSetupGroup], primitive % kSetupGroup};
            fill(PixelVector{planes.ColumnsOf(places + lane), planes.RowsOf(places + lane),
                             &state.primitives[primitive], &planes.group, planes.index, lane});
            const std::size_t next = run[1].first;
            run += lane + kStep >= next;
            lane = std::min(lane + kStep, next);
        }
    }

    std::size_t LaneCount() const { return runs.data()[runs.size()].first; }

    /// Both ways give the same values, and both divide in a step of its own, so that nothing waits for a division.
    template <bool kPerspective, bool kSlopes>
    void FillSmooth(std::size_t begin, std::size_t slopedEnd, std::size_t end) const {
        constexpr std::size_t kLongRun = 32;
        if (LaneCount() >= kLongRun * runs.size()) FillLongRuns<kPerspective, kSlopes>(begin, slopedEnd, end);
        else FillShortRuns<kPerspective, kSlopes>(begin, slopedEnd, end);
    }

    /// A row at a time, with all that belongs to the primitive in registers.
    template <bool kPerspective, bool kSlopes>
    HWY_NOINLINE HWY_FLATTEN void FillLongRuns(std::size_t begin, std::size_t slopedEnd, std::size_t end) const {
        constexpr std::size_t kMostVectors = shader::kBatchLanes / kLanes;
        Floats x[kMostVectors], y[kMostVectors], w[kMostVectors];
        Weights<Wide> at[kMostVectors], perX[kMostVectors], perY[kMostVectors];
        for (const Run& run : runs) {
            const std::size_t first = run.first, count = ((&run)[1].first - first + kLanes - 1) / kLanes;
            const TilePrimitive primitive = tile.primitives[run.primitive];
            const PlanesOf<Wide> planes{tile.planes[run.primitive / kSetupGroup],
                                        run.primitive % std::size_t{kSetupGroup}};
            const Weigher<Wide, kPerspective> weigher(primitive, planes);
            const std::uint16_t* const places = pixels + first;
            if (kPerspective && planes.FacesViewer()) {
                // One division then serves every pixel, and so do the slopes.
                const Floats zero = hn::Zero(kFloats), sharedW = weigher.WAt(zero, zero);
                for (std::size_t v = 0; v < count; ++v)
                    at[v] =
                        weigher.At(planes.ColumnsOf(places + v * kLanes), planes.RowsOf(places + v * kLanes), sharedW);
                for (std::size_t i = begin; i < end; ++i) {
                    const Varying<Wide> varying(primitive, i);
                    float* const row = inputs[pipeline.varyings.rows[i]].lanes + first;
                    for (std::size_t v = 0; v < count; ++v) hn::StoreU(varying.At(at[v]), kFloats, row + v * kLanes);
                    if (!kSlopes || i >= slopedEnd) continue;
                    const Floats alongX = varying.Change(weigher.SlopeX({zero, zero}, sharedW)),
                                 alongY = varying.Change(weigher.SlopeY({zero, zero}, sharedW));
                    for (std::size_t v = 0; v < count; ++v) {
                        hn::StoreU(alongX, kFloats, row + v * kLanes + kToSlopeX);
                        hn::StoreU(alongY, kFloats, row + v * kLanes + kToSlopeY);
                    }
                }
                continue;
            }
            for (std::size_t v = 0; v < count; ++v) {
                const Floats columns = planes.ColumnsOf(places + v * kLanes), rows = planes.RowsOf(places + v * kLanes);
                x[v] = columns;
                y[v] = rows;
                w[v] = weigher.WAt(columns, rows);
            }
            for (std::size_t v = 0; v < count; ++v) {
                const Weights weights = weigher.At(x[v], y[v], w[v]);
                at[v] = weights;
                if constexpr (kSlopes) perX[v] = weigher.SlopeX(weights, w[v]), perY[v] = weigher.SlopeY(weights, w[v]);
            }
            for (std::size_t i = begin; i < end; ++i) {
                const Varying<Wide> varying(primitive, i);
                float* const row = inputs[pipeline.varyings.rows[i]].lanes + first;
                if (kSlopes && i < slopedEnd) {
                    for (std::size_t v = 0; v < count; ++v) {
                        hn::StoreU(varying.At(at[v]), kFloats, row + v * kLanes);
                        hn::StoreU(varying.Change(perX[v]), kFloats, row + v * kLanes + kToSlopeX);
                        hn::StoreU(varying.Change(perY[v]), kFloats, row + v * kLanes + kToSlopeY);
                    }
                } else {
                    for (std::size_t v = 0; v < count; ++v) hn::StoreU(varying.At(at[v]), kFloats, row + v * kLanes);
                }
            }
        }
    }

    /// A vector at a time.
    template <bool kPerspective, bool kSlopes>
    HWY_NOINLINE HWY_FLATTEN void FillShortRuns(std::size_t begin, std::size_t slopedEnd, std::size_t end) const {
        struct Divided : PixelVector {
            hn::Vec<Narrow> w;
        };
        std::array<Divided, shader::kBatchLanes> vectors;
        Divided* last = vectors.data();
        ForEachVector([&](const PixelVector& at) HWY_ATTR {
            // Field by field, or GCC builds a copy on the stack first.
            last->x = at.x;
            last->y = at.y;
            last->primitive = at.primitive;
            last->planes = at.planes;
            last->index = at.index;
            last->lane = at.lane;
            last++->w = at.Weigh<kPerspective>().WAt(at.x, at.y);
        });

        std::array<float*, shader::kLocationRows> rows;
        for (std::size_t i = begin; i < end; ++i) rows[i] = inputs[pipeline.varyings.rows[i]].lanes;
        for (const Divided& vector : std::span(vectors.data(), last)) {
            const TilePrimitive primitive = *vector.primitive;
            const std::size_t lane = vector.lane;
            const auto weigher = vector.template Weigh<kPerspective>();
            const Weights at = weigher.At(vector.x, vector.y, vector.w);
            const Weights perX = weigher.SlopeX(at, vector.w), perY = weigher.SlopeY(at, vector.w);
            for (std::size_t i = begin; kSlopes && i < slopedEnd; ++i) {
                const Varying<Narrow> varying(primitive, i);
                float* const row = rows[i] + lane;
                hn::StoreU(varying.At(at), kNarrow, row);
                hn::StoreU(varying.Change(perX), kNarrow, row + kToSlopeX);
                hn::StoreU(varying.Change(perY), kNarrow, row + kToSlopeY);
            }
            for (std::size_t i = slopedEnd; i < end; ++i)
                hn::StoreU(Varying<Narrow>(primitive, i).At(at), kNarrow, rows[i] + lane);
        }
    }

    HWY_FLATTEN void FillFlat() const {
        const Varyings& varyings = pipeline.varyings;
        ForEachVector([&](const PixelVector& at) HWY_ATTR {
            for (int i = varyings.linearEnd; i < varyings.count; ++i) {
                const int row = varyings.rows[i];
                hn::StoreU(hn::Set(kNarrow, at.primitive->corners[0][kVertexVaryings + i]), kNarrow,
                           inputs[row].lanes + at.lane);
                if (varyings.slopes >> row & 1)
                    for (const int slopeRow : {shader::kSlopeXRow, shader::kSlopeYRow})
                        hn::StoreU(hn::Zero(kNarrow), kNarrow, inputs[slopeRow + row].lanes + at.lane);
            }
        });
    }
};

}  // namespace tessera::software::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
