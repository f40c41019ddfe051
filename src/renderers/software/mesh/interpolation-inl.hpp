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
        const hn::Rebind<std::uint16_t, decltype(kInts)> words;
        const std::size_t end = runs.data()[runs.size()].first;
        const TileState& state = tile;
        const std::uint16_t* const places = pixels;
        // One flat loop: the lengths of runs are too random for a branch predictor.
        const Run* run = runs.data();
        for (std::size_t lane = 0; lane < end;) {
            const std::size_t primitive = run->primitive, index = primitive % kSetupGroup;
            const Planes& planes = state.planes[primitive / kSetupGroup];
            const Ints pixel = hn::PromoteTo(kInts, hn::LoadU(words, places + lane));
            fill(PixelVector{
                state.primitives[primitive], planes, index, lane,
                hn::ConvertTo(kFloats, pixel & hn::Set(kInts, kTileSide - 1)) - hn::Set(kFloats, planes.originX[index]),
                hn::ConvertTo(kFloats, hn::ShiftRight<kTileShift>(pixel)) - hn::Set(kFloats, planes.originY[index])});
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

    /// A vector of pixels, with what turns the planes of the second and third corners into their weights.
    struct ScaledVector {
        Floats x, y, scale;
        const TilePrimitive* primitive;
        const Planes* planes;
        std::size_t index, lane;
    };

    template <bool kPerspective>
    static HWY_INLINE Weights ScalesOf(const ScaledVector& vector) {
        if constexpr (kPerspective) return {vector.scale, vector.scale};
        const auto& corners = vector.primitive->corners;
        return {hn::Set(kFloats, 1 / corners[1][kVertexInverseW]), hn::Set(kFloats, 1 / corners[2][kVertexInverseW])};
    }

    /// One varying of one primitive.
    struct Corners {
        Floats first, toSecond, toThird;

        HWY_INLINE Corners(const std::array<const float*, 3>& corners, std::size_t varying)
            : first(Spread(corners[0] + kVertexVaryings + varying)),
              toSecond(Spread(corners[1] + kVertexVaryings + varying) - first),
              toThird(Spread(corners[2] + kVertexVaryings + varying) - first) {}
        HWY_INLINE Floats Change(const Weights& by) const { return toSecond * by.second + toThird * by.third; }
    };

    /// In two steps, so that the processor has many divisions under way at once and the second never waits for one.
    template <bool kPerspective, bool kSlopes>
    HWY_NOINLINE HWY_FLATTEN void FillSmooth(std::size_t begin, std::size_t slopedEnd, std::size_t end) const {
        std::array<ScaledVector, shader::kBatchLanes> vectors;
        ScaledVector* last = vectors.data();
        ForEachVector([&](const PixelVector& at) HWY_ATTR {
            last->x = at.x;
            last->y = at.y;
            if constexpr (kPerspective) last->scale = hn::Set(kFloats, 1) / InverseWAt(at);
            last->primitive = &at.primitive;
            last->planes = &at.planes;
            last->index = at.index;
            last++->lane = at.lane;
        });

        std::array<float*, shader::kLocationRows> rows;
        for (std::size_t i = begin; i < end; ++i) rows[i] = inputs[pipeline.varyings.rows[i]].lanes;
        // `vector` and those after it, as many as there are weights, belong to one primitive.
        const auto fillAll = [&](const ScaledVector* vector, auto weights) HWY_ATTR {
            const std::array corners = vector->primitive->corners;
            const std::size_t lane = vector->lane;
            for (std::size_t each = 0; each < weights.size(); ++each) {
                const PixelVector at{*vector->primitive,   *vector->planes, vector->index,
                                     lane + each * kLanes, vector[each].x,  vector[each].y};
                const Planes& planes = at.planes;
                const Weights scale = ScalesOf<kPerspective>(vector[each]);
                const Weights by{at.Change(planes.secondX, planes.secondY) * scale.second,
                                 at.Change(planes.thirdX, planes.thirdY) * scale.third};
                weights[each].second = by.second;
                weights[each].third = by.third;
                if constexpr (!kSlopes) continue;
                // The quotient rule.
                const auto slope = [&](const GroupFloats& second, const GroupFloats& third, const GroupFloats& inverseW)
                                       HWY_ATTR {
                                           const Floats divisor = kPerspective ? at.Of(inverseW) : hn::Zero(kFloats);
                                           return Weights{(at.Of(second) - by.second * divisor) * scale.second,
                                                          (at.Of(third) - by.third * divisor) * scale.third};
                                       };
                const Weights perX = slope(planes.secondX, planes.thirdX, planes.inverseWX);
                const Weights perY = slope(planes.secondY, planes.thirdY, planes.inverseWY);
                for (std::size_t i = begin; i < slopedEnd; ++i) {
                    const Corners varying(corners, i);
                    float* const row = rows[i] + at.lane;
                    hn::StoreU(varying.first + varying.Change(by), kFloats, row);
                    hn::StoreU(varying.Change(perX), kFloats, row + shader::kSlopeXRow * shader::kBatchLanes);
                    hn::StoreU(varying.Change(perY), kFloats, row + shader::kSlopeYRow * shader::kBatchLanes);
                }
            }
            for (std::size_t i = slopedEnd; i < end; ++i) {
                const Corners varying(corners, i);
                float* const row = rows[i] + lane;
                for (std::size_t each = 0; each < weights.size(); ++each)
                    hn::StoreU(varying.first + varying.Change(weights[each]), kFloats, row + each * kLanes);
            }
            return vector + weights.size();
        };
        // Long runs share the loading of their corners, four vectors at a time.
        constexpr int kTogether = 4;
        const bool longRuns = last - vectors.data() >= kTogether * std::ssize(runs);
        for (const ScaledVector* vector = vectors.data(); vector != last;) {
            const bool together =
                longRuns && last - vector >= kTogether && vector[kTogether - 1].primitive == vector->primitive;
            vector = together ? fillAll(vector, std::array<Weights, kTogether>{})
                              : fillAll(vector, std::array<Weights, 1>{});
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
