// Fills a fragment shader's input rows.
#if defined(TESSERA_SOFTWARE_INTERPOLATION_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_SOFTWARE_INTERPOLATION_INL
#undef TESSERA_SOFTWARE_INTERPOLATION_INL
#else
#define TESSERA_SOFTWARE_INTERPOLATION_INL
#endif

#include <hwy/highway.h>

#include <span>

#include "renderers/software/mesh/tile_state.hpp"
#include "simd/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using namespace simd::HWY_NAMESPACE;

/// Adjacent lanes that belong to one primitive. They end where the next run begins.
struct Run {
    std::uint16_t primitive, first;
};

/// A vector of pixels of one primitive, measured from its first corner.
struct PixelVector {
    const TilePrimitive& primitive;
    const Planes& planes;
    /// The primitive's place in `planes`, and the first lane of the batch to fill.
    int index, lane;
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
        const hn::Rebind<std::uint16_t, decltype(kInts)> words;
        const int end = runs.data()[runs.size()].first;
        // One flat loop: the lengths of runs are too random for a branch predictor.
        const Run* run = runs.data();
        for (int lane = 0; lane < end;) {
            const Planes& planes = tile.planes[run->primitive / kSetupGroup];
            const int index = run->primitive % kSetupGroup;
            const Ints pixel = hn::PromoteTo(kInts, hn::LoadU(words, pixels + lane));
            fill(PixelVector{
                tile.primitives[run->primitive], planes, index, lane,
                hn::ConvertTo(kFloats, pixel & hn::Set(kInts, kTileSide - 1)) - hn::Set(kFloats, planes.originX[index]),
                hn::ConvertTo(kFloats, hn::ShiftRight<kTileShift>(pixel)) - hn::Set(kFloats, planes.originY[index])});
            const int next = run[1].first;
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
            const float offset = at.planes.SampleDepthOffset(at.index, pipeline.sampleOffsets[sample]);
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

    /// The weights at each vector of pixels, and how they change from pixel to pixel.
    struct Weighing {
        Weights at, perX, perY;
    };

    template <bool kPerspective>
    static HWY_INLINE Weighing Weigh(const PixelVector& at) {
        const Planes& planes = at.planes;
        const auto [a, b, c] = at.primitive.corners;
        Weights scale;
        if constexpr (kPerspective) scale.second = scale.third = hn::Set(kFloats, 1) / InverseWAt(at);
        else scale = {hn::Set(kFloats, 1 / b[kVertexInverseW]), hn::Set(kFloats, 1 / c[kVertexInverseW])};
        const Weights weights{at.Change(planes.secondX, planes.secondY) * scale.second,
                              at.Change(planes.thirdX, planes.thirdY) * scale.third};
        // The quotient rule.
        const auto slope = [&](const GroupFloats& second, const GroupFloats& third, const GroupFloats& inverseW)
                               HWY_ATTR {
                                   const Floats divisor = kPerspective ? at.Of(inverseW) : hn::Zero(kFloats);
                                   return Weights{(at.Of(second) - weights.second * divisor) * scale.second,
                                                  (at.Of(third) - weights.third * divisor) * scale.third};
                               };
        return {weights, slope(planes.secondX, planes.thirdX, planes.inverseWX),
                slope(planes.secondY, planes.thirdY, planes.inverseWY)};
    }

    struct WeighedVector {
        Weighing weights;
        const TilePrimitive* primitive;
        /// Its place in the first row.
        float* lanes;
    };

    /// In two steps, so that the processor has many divisions under way at once and the second never waits for one.
    template <bool kPerspective, bool kSlopes>
    HWY_NOINLINE HWY_FLATTEN void FillSmooth(int begin, int slopedEnd, int end) const {
        std::array<WeighedVector, shader::kBatchLanes> vectors;
        WeighedVector* last = vectors.data();
        float* const firstLane = inputs[0].lanes;
        ForEachVector([&](const PixelVector& at) HWY_ATTR {
            const Weighing weights = Weigh<kPerspective>(at);
            last->weights.at = weights.at;
            if constexpr (kSlopes) last->weights.perX = weights.perX, last->weights.perY = weights.perY;
            last->primitive = &at.primitive;
            last++->lanes = firstLane + at.lane;
        });

        const std::uint8_t* const rows = pipeline.varyings.rows.data();
        // `vector` and the `count - 1` after it belong to one primitive.
        const auto fillAll = [&](const WeighedVector* vector, int count) HWY_ATTR {
            const std::array corners = vector->primitive->corners;
            float* const lanes = vector->lanes;
            const auto fill = [&](std::ptrdiff_t i, bool withSlopes) HWY_ATTR {
                const Floats first = hn::Set(kFloats, corners[0][kVertexVaryings + i]);
                const Floats toSecond = hn::Set(kFloats, corners[1][kVertexVaryings + i]) - first;
                const Floats toThird = hn::Set(kFloats, corners[2][kVertexVaryings + i]) - first;
                const auto mix = [&](const Weights& by) HWY_ATTR { return toSecond * by.second + toThird * by.third; };
                float* row = lanes + std::ptrdiff_t{rows[i]} * shader::kBatchLanes;
                for (const WeighedVector* each = vector; each != vector + count; ++each, row += kLanes) {
                    hn::StoreU(first + mix(each->weights.at), kFloats, row);
                    if (!withSlopes) continue;
                    hn::StoreU(mix(each->weights.perX), kFloats, row + shader::kSlopeXRow * shader::kBatchLanes);
                    hn::StoreU(mix(each->weights.perY), kFloats, row + shader::kSlopeYRow * shader::kBatchLanes);
                }
            };
            for (std::ptrdiff_t i = begin; kSlopes && i < slopedEnd; ++i) fill(i, true);
            for (std::ptrdiff_t i = slopedEnd; i < end; ++i) fill(i, false);
        };
        // Long runs share the loading of their corners, four vectors at a time.
        constexpr int kTogether = 4;
        const bool longRuns = last - vectors.data() >= kTogether * std::ssize(runs);
        for (const WeighedVector* vector = vectors.data(); vector != last;) {
            if (longRuns && last - vector >= kTogether && vector[kTogether - 1].primitive == vector->primitive) {
                fillAll(vector, kTogether);
                vector += kTogether;
            } else {
                fillAll(vector++, 1);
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
