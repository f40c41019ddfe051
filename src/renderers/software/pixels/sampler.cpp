// Sampling runs in steps, each a short loop over the batch: levels of detail, footprints, then texel_filters.cpp.
#include "renderers/software/pixels/sampler.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "renderers/software/pixels/texel_filters.hpp"
#include "renderers/software/pixels/texture.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "renderers/software/pixels/sampler.cpp"
#include <hwy/foreach_target.h>

#include "renderers/software/pixels/addressing-inl.hpp"
#include "shader/operations-inl.hpp"
#include "simd/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::HWY_NAMESPACE {
namespace {
using namespace addressing;
using frame::TextureShape;
using shader::Row;
using shader::SampleKind;
using shader::SampleRequest;
using Axes = std::array<const float*, 3>;

constexpr Row kZeros{};

HWY_INLINE Floats Lanes(const float* row, int lane) { return hn::LoadU(kFloats, row + lane); }
HWY_INLINE Ints IntLanes(const float* row, int lane) { return hn::BitCast(kInts, Lanes(row, lane)); }

HWY_INLINE Axes OrZeros(const Axes& rows) {
    return {rows[0] ? rows[0] : kZeros.lanes, rows[1] ? rows[1] : kZeros.lanes, rows[2] ? rows[2] : kZeros.lanes};
}

/// Where the lanes sample, and how that moves from one pixel to the next.
struct Coordinates {
    Axes at, slopeX, slopeY;
};

// ---- Levels of detail

/// Half the base-2 logarithm, in 256ths, within 0.005. NaN gives a large number.
HWY_INLINE Ints LodOfSquaredLength(Floats squared) {
    const Ints linear = hn::BitCast(kInts, hn::ShiftRight<8>(hn::BitCast(kWords, hn::Abs(squared))));
    // log2(1 + f) is close to f + 0.3466 f (1 - f).
    const auto f = hn::BitCast(kSignedShorts, hn::And(linear, Int(0x7FFF)));
    const auto bow = hn::MulFixedPoint15(f, hn::Xor(f, hn::Set(kSignedShorts, 0x7FFF)));
    const Ints correction = hn::BitCast(kInts, hn::MulFixedPoint15(bow, hn::Set(kSignedShorts, 11357)));
    return hn::ShiftRight<8>(hn::Add(hn::Add(linear, correction), Int(128 - (127 << 15))));
}

/// The greater of two sums of squares. NaN wins, on every instruction set.
HWY_INLINE Floats Longer(Floats a, Floats b) {
    return hn::BitCast(kFloats, hn::Max(hn::BitCast(kWords, a), hn::BitCast(kWords, b)));
}

HWY_INLINE Floats SquaredTexels(Floats slope, int size) {
    const Floats texels = hn::Mul(slope, Constant(float(size)));
    return hn::Mul(texels, texels);
}

template <bool kVolume>
HWY_INLINE Floats SquaredStep(const TexelLayout& layout, const Axes& slope, int lane) {
    const Floats flat = hn::Add(SquaredTexels(Lanes(slope[0], lane), layout.width),
                                SquaredTexels(Lanes(slope[1], lane), layout.height));
    return kVolume ? hn::Add(flat, SquaredTexels(Lanes(slope[2], lane), layout.layers)) : flat;
}

/// An anisotropic footprint, as taps along its longer axis. Each tap is at least a texel wide.
struct Taps {
    /// Of one tap's width, in texels.
    Floats squaredWidth;
    Floats count;
    /// From one tap to the next, as a multiple of the longer slope.
    Floats spacing;
};

HWY_INLINE Taps TapsOf(Floats squaredX, Floats squaredY, int maxTaps) {
    const Floats one = Constant(1), major = Longer(squaredX, squaredY);
    const Floats minor = hn::Max(hn::IfThenElse(hn::Lt(squaredX, squaredY), squaredX, squaredY), one);
    const Floats ratio = ClampProduct(hn::Sqrt(hn::Div(major, minor)), one, Constant(float(maxTaps)));
    const Floats count = hn::Ceil(hn::Sub(ratio, Constant(0.125f))), width = hn::Div(one, ratio);
    return {hn::Mul(major, hn::Mul(width, width)), count,
            hn::Div(hn::Sub(one, width), hn::Max(hn::Sub(count, one), one))};
}

struct TapRows {
    Row count;
    std::array<Row, 3> step;
    int most = 1;
};

struct LodRows {
    IntRow lods, linear;
};

/// Turns raw levels of detail, in `rows.lods`, into those that the sampler allows.
HWY_INLINE void SettleLods(const Sampler& sampler, LodRows& rows, Lookup& lookup) {
    const FilterParts filter = sampler.filter;
    const bool mixed = filter.minLinear != filter.magLinear;
    const int rounding = filter.mipLinear ? 0 : kHalfTexel - 1, kept = filter.mipLinear ? -1 : -kSubtexels;
    const int low = sampler.minLod, high = sampler.maxLod, bias = sampler.lodBias, count = lookup.count;
    const int first = (std::clamp(rows.lods.lanes[0] + bias, low, high) + rounding) & kept;
    Ints differences = hn::Zero(kInts);
    for (int i = 0; i < count; i += kLanes) {
        const Ints raw = hn::Max(hn::Add(hn::Load(kInts, rows.lods.lanes + i), Int(bias)), Int(low));
        if (mixed) {
            const Ints minified = hn::VecFromMask(kInts, hn::Gt(raw, hn::Zero(kInts)));
            hn::Store(filter.minLinear ? minified : hn::Not(minified), kInts, rows.linear.lanes + i);
        }
        Ints lod = hn::And(hn::Add(hn::Min(raw, Int(high)), Int(rounding)), Int(kept));
        // Spare lanes follow the first, so that they cannot cost the batch a short cut.
        lod = hn::IfThenElse(hn::FirstN(kInts, count - i), lod, Int(first));
        hn::Store(lod, kInts, rows.lods.lanes + i);
        differences = hn::Or(differences, hn::Xor(lod, Int(first & -kSubtexels)));
    }
    const auto none = [](Ints bits) HWY_ATTR { return hn::AllTrue(kInts, hn::Eq(bits, hn::Zero(kInts))); };
    lookup.lods = rows.lods.lanes;
    lookup.sharedLevel = none(hn::ShiftRight<8>(differences)) ? first >> 8 : -1;
    lookup.twoLevels = !none(hn::And(differences, Int(0xFF)));
    if (mixed) lookup.linearLanes = rows.linear.lanes;
}

template <bool kVolume>
HWY_INLINE void LodsFromSlopes(const Sampler& sampler, const Coordinates& where, int count, IntRow& lods) {
    const TexelLayout layout = sampler.layout;
    const Axes slopeX = where.slopeX, slopeY = where.slopeY;
    for (int i = 0; i < count; i += kLanes) {
        const Floats longer = Longer(SquaredStep<kVolume>(layout, slopeX, i), SquaredStep<kVolume>(layout, slopeY, i));
        hn::Store(LodOfSquaredLength(longer), kInts, lods.lanes + i);
    }
}

void LodsFromTaps(const Sampler& sampler, const Coordinates& where, int count, IntRow& lods, TapRows& rows) {
    Floats most = Constant(1);
    for (int i = 0; i < count; i += kLanes) {
        const Floats squaredX = SquaredStep<true>(sampler.layout, where.slopeX, i);
        const Floats squaredY = SquaredStep<true>(sampler.layout, where.slopeY, i);
        const Taps taps = TapsOf(squaredX, squaredY, sampler.maxTaps);
        hn::Store(LodOfSquaredLength(taps.squaredWidth), kInts, lods.lanes + i);
        hn::Store(taps.count, kFloats, rows.count.lanes + i);
        most = hn::Max(most, hn::IfThenElseZero(hn::FirstN(kFloats, count - i), taps.count));
        const auto alongY = hn::Lt(squaredX, squaredY), several = hn::Gt(taps.count, Constant(1));
        for (int axis = 0; axis < 3; ++axis) {
            const Floats slope = hn::IfThenElse(alongY, Lanes(where.slopeY[axis], i), Lanes(where.slopeX[axis], i));
            hn::Store(hn::IfThenElseZero(several, hn::Mul(slope, taps.spacing)), kFloats, rows.step[axis].lanes + i);
        }
    }
    rows.most = int(hn::GetLane(hn::MaxOfLanes(kFloats, most)));
}

void AddLods(const float* levels, int count, IntRow& lods) {
    for (int i = 0; i < count; i += kLanes) {
        const Ints added = SmallTexelPosition(
            ClampProduct(hn::Mul(Lanes(levels, i), Constant(kSubtexels)), Constant(-0x1p14f), Constant(0x1p14f)));
        hn::Store(hn::Add(hn::Load(kInts, lods.lanes + i), added), kInts, lods.lanes + i);
    }
}

// ---- One tap

HWY_INLINE void SamplePictures(const Sampler& sampler, const Lookup& lookup, const RowPointers& results) {
    // Comparisons have only a linear filter, so a point filter must clear its weights, which the short cuts do not.
    const bool pointCompare = lookup.reference && !lookup.linear;
    auto locate = sampler.locate;
    if (((lookup.shift[0] | lookup.shift[1]) != 0 || pointCompare) && sampler.shape != TextureShape::Cube)
        locate = locate == Locate<Addressing::Clamp> && !pointCompare ? Locate<Addressing::ShiftedClamp>
                                                                      : Locate<Addressing::Any>;
    Footprints at[2];
    locate(sampler, lookup, 0, at[0]);
    if (lookup.twoLevels) locate(sampler, lookup, 1, at[1]);
    const TexelFilters& filters = *sampler.filters;
    const TexelFilter colors = lookup.linear ? filters.linear : filters.point;
    (lookup.reference ? filters.compare : colors)(sampler, lookup, at, results);
}

/// One level of a volume: `which` is as for Locate.
void SampleSlices(const Sampler& sampler, Lookup lookup, const float* w, int which, const RowPointers& results) {
    IntRow lods, front, back, positions;
    Row inside;
    for (int i = 0; i < lookup.count; i += kLanes) {
        const Ints lod = lookup.lods ? hn::Load(kInts, lookup.lods + i) : Int(lookup.sharedLevel * kSubtexels);
        const Ints level = hn::ShiftRight<8>(hn::Add(lod, Int(which * (kSubtexels - 1))));
        const Ints depth = SubtexelsAt(sampler.layout.layers, level), pitch = Int(int(sampler.layout.layerPitch));
        Floats coverage = Constant(1);
        const Ints z =
            AddressAxis(sampler.address[2], Lanes(w, i), depth, HalfTexelAt(lookup, i), lookup.shift[2], coverage);
        const Ints next = hn::Add(z, Int(kSubtexels));
        hn::Store(hn::ShiftLeft<8>(level), kInts, lods.lanes + i);
        hn::Store(hn::Mul(hn::ShiftRight<kSubtexelBits>(z), pitch), kInts, front.lanes + i);
        hn::Store(hn::IfThenElseZero(hn::Lt(next, depth), hn::Mul(hn::ShiftRight<kSubtexelBits>(next), pitch)), kInts,
                  back.lanes + i);
        hn::Store(z, kInts, positions.lanes + i);
        hn::Store(coverage, kFloats, inside.lanes + i);
    }
    lookup.lods = lods.lanes;
    lookup.twoLevels = false;
    if (which == 1) lookup.sharedLevel = -1;

    Row other[4];
    lookup.layers = front.lanes;
    SamplePictures(sampler, lookup, results);
    if (lookup.linear) {
        lookup.layers = back.lanes;
        SamplePictures(sampler, lookup, PointersTo(other));
        MixRows(results, other, positions.lanes, lookup.count);
    }
    if (sampler.address[2] == TextureAddressMode::Border)
        MixBorder(results, inside, lookup.count,
                  [&](int channel, int) HWY_ATTR { return Constant(sampler.border[channel]); });
}

void SampleVolume(const Sampler& sampler, Lookup lookup, const float* w, const RowPointers& results) {
    lookup.channels = shader::kAllChannels;
    SampleSlices(sampler, lookup, w, 0, results);
    if (!lookup.twoLevels) return;
    Row smaller[4];
    SampleSlices(sampler, lookup, w, 1, PointersTo(smaller));
    MixRows(results, smaller, lookup.lods, lookup.count);
}

HWY_INLINE void SampleTap(const Sampler& sampler, Lookup& lookup, const Axes& at, const RowPointers& results) {
    lookup.u = at[0];
    lookup.v = at[1];
    if (sampler.shape == TextureShape::Volume) SampleVolume(sampler, lookup, at[2], results);
    else SamplePictures(sampler, lookup, results);
}

// ---- The kinds of request

void SampleTaps(const Sampler& sampler, Lookup& lookup, const Axes& center, const TapRows& taps,
                const RowPointers& results) {
    const int axes = sampler.shape == TextureShape::Volume ? 3 : 2, count = lookup.count;
    const RowPointers sums = results;
    lookup.channels = shader::kAllChannels;
    Row at[3], colors[4];
    for (int tap = 0; tap < taps.most; ++tap) {
        for (int i = 0; i < count; i += kLanes) {
            const Floats middle = hn::Mul(hn::Sub(Lanes(taps.count.lanes, i), Constant(1)), Constant(0.5f));
            const Floats steps = hn::Sub(Constant(float(tap)), middle);
            for (int axis = 0; axis < axes; ++axis) {
                const Floats moved = hn::Mul(steps, Lanes(taps.step[axis].lanes, i));
                hn::Store(hn::Add(Lanes(center[axis], i), moved), kFloats, at[axis].lanes + i);
            }
        }
        SampleTap(sampler, lookup, {at[0].lanes, at[1].lanes, at[2].lanes}, tap == 0 ? sums : PointersTo(colors));
        if (tap == 0) continue;
        // A running mean, which keeps a flat colour exact.
        const Floats weight = Constant(1 / float(tap + 1));
        for (int i = 0; i < count; i += kLanes) {
            const auto used = hn::Gt(Lanes(taps.count.lanes, i), Constant(float(tap)));
#pragma GCC unroll 4
            for (int c = 0; c < 4; ++c) {
                const Floats mean = Lanes(sums[c], i),
                             change = hn::Mul(hn::Sub(Lanes(colors[c].lanes, i), mean), weight);
                hn::StoreU(hn::IfThenElse(used, hn::Add(mean, change), mean), kFloats, sums[c] + i);
            }
        }
    }
}

void Gather(const Sampler& sampler, Lookup lookup, const Axes& at, const SampleRequest& request) {
    constexpr int kCorners[4][2] = {{-1, 1}, {1, 1}, {1, -1}, {-1, -1}};
    const std::array<int, 3> shift = lookup.shift;
    lookup.linear = false;
    lookup.channels = 1U << (request.gatherChannel & 3);
    Row unused[4];
    for (int corner = 0; corner < 4; ++corner) {
        for (int axis = 0; axis < 2; ++axis) lookup.shift[axis] = shift[axis] + kHalfTexel * kCorners[corner][axis];
        RowPointers rows = PointersTo(unused);
        rows[lookup.reference ? 0 : request.gatherChannel & 3] = request.results[corner];
        SampleTap(sampler, lookup, at, rows);
    }
}

/// Samples at coordinates that are already on a flat picture, or in a volume.
HWY_INLINE void SampleAt(const Sampler& sampler, const SampleRequest& request, const Coordinates& where,
                         const std::int32_t* layers) {
    Lookup lookup{
        .count = request.count,
        .layers = layers,
        .sharedLevel = sampler.minLod >> 8,
        .linear = sampler.filter.minLinear || sampler.filter.magLinear,
        .shift = {request.offset[0] * kSubtexels, request.offset[1] * kSubtexels, request.offset[2] * kSubtexels},
        .reference = request.reference,
        .channels = request.channels};
    if (request.kind == SampleKind::Gather) return Gather(sampler, lookup, where.at, request);

    LodRows rows;
    TapRows taps;
    if (sampler.usesSlopes) {
        if (request.kind == SampleKind::Level) rows.lods = {};
        else if (sampler.maxTaps > 1) LodsFromTaps(sampler, where, lookup.count, rows.lods, taps);
        else if (sampler.shape == TextureShape::Volume) LodsFromSlopes<true>(sampler, where, lookup.count, rows.lods);
        else LodsFromSlopes<false>(sampler, where, lookup.count, rows.lods);
        if (request.lod) AddLods(request.lod, lookup.count, rows.lods);
        SettleLods(sampler, rows, lookup);
    }
    if (taps.most > 1) SampleTaps(sampler, lookup, where.at, taps, request.results);
    else SampleTap(sampler, lookup, where.at, request.results);
}

void SamplePlain(const shader::CpuSampler& self, const float* u, const float* v, const std::array<int, 3>& offset,
                 int count, unsigned channels, const RowPointers& results) {
    const auto& sampler = static_cast<const Sampler&>(self);
    SamplePictures(sampler,
                   {.count = count,
                    .u = u,
                    .v = v,
                    .sharedLevel = sampler.minLod >> 8,
                    .linear = sampler.filter.magLinear,
                    .shift = {offset[0] * kSubtexels, offset[1] * kSubtexels},
                    .channels = channels},
                   results);
}

/// A direction in the frame of a cube's face: `major` points out of it.
struct OnFace {
    Floats s, t, major;
};

struct FaceChoice {
    hn::Mask<hn::ScalableTag<float>> onX, onZ;
    /// The sign bit, on a negative face.
    Floats sign;

    HWY_INLINE OnFace Turn(const Axes& direction, int lane) const {
        const Floats x = Lanes(direction[0], lane), y = Lanes(direction[1], lane), z = Lanes(direction[2], lane);
        const Floats signedZ = hn::Xor(z, sign);
        return {hn::IfThenElse(onZ, hn::Xor(x, sign), hn::IfThenElse(onX, hn::Neg(signedZ), x)),
                hn::IfThenElse(hn::Or(onX, onZ), hn::Neg(y), signedZ),
                hn::Xor(hn::IfThenElse(onZ, z, hn::IfThenElse(onX, x, y)), sign)};
    }
};

void SampleCube(const Sampler& sampler, const SampleRequest& request, const Coordinates& direction) {
    const bool needsSlopes = sampler.usesSlopes && request.kind == SampleKind::Slopes;
    IntRow layers;
    Row at[2], slopes[2][2];
    for (int i = 0; i < request.count; i += kLanes) {
        const Floats x = Lanes(direction.at[0], i), y = Lanes(direction.at[1], i), z = Lanes(direction.at[2], i);
        const auto onZ = hn::And(hn::Ge(hn::Abs(z), hn::Abs(x)), hn::Ge(hn::Abs(z), hn::Abs(y)));
        const auto onX = hn::AndNot(onZ, hn::Gt(hn::Abs(x), hn::Abs(y)));
        const auto negative = hn::Lt(hn::IfThenElse(onZ, z, hn::IfThenElse(onX, x, y)), hn::Zero(kFloats));
        const FaceChoice choice{onX, onZ, hn::IfThenElseZero(negative, hn::SignBit(kFloats))};
        const Floats face = hn::Add(hn::IfThenElse(onZ, Constant(4), hn::IfThenZeroElse(onX, Constant(2))),
                                    hn::IfThenElseZero(negative, Constant(1)));
        hn::Store(hn::Mul(SmallTexelPosition(face), Int(int(sampler.layout.layerPitch))), kInts, layers.lanes + i);

        const OnFace point = choice.Turn(direction.at, i);
        const Floats scale = hn::Div(Constant(0.5f), point.major);
        const Floats s = hn::Mul(point.s, scale), t = hn::Mul(point.t, scale);
        hn::Store(hn::Add(s, Constant(0.5f)), kFloats, at[0].lanes + i);
        hn::Store(hn::Add(t, Constant(0.5f)), kFloats, at[1].lanes + i);
        for (int along = 0; needsSlopes && along < 2; ++along) {
            const OnFace slope = choice.Turn(along == 0 ? direction.slopeX : direction.slopeY, i);
            const Floats outward = hn::Add(slope.major, slope.major);
            hn::Store(hn::Mul(hn::Sub(slope.s, hn::Mul(s, outward)), scale), kFloats, slopes[along][0].lanes + i);
            hn::Store(hn::Mul(hn::Sub(slope.t, hn::Mul(t, outward)), scale), kFloats, slopes[along][1].lanes + i);
        }
    }
    const auto axes = [](const Row* rows) { return Axes{rows[0].lanes, rows[1].lanes, kZeros.lanes}; };
    SampleAt(sampler, request, {axes(at), axes(slopes[0]), axes(slopes[1])}, layers.lanes);
}

HWY_INLINE hn::Mask<hn::ScalableTag<std::int32_t>> IsBelow(Ints value, Ints end) {
    return hn::AndNot(hn::Lt(value, hn::Zero(kInts)), hn::Lt(value, end));
}

/// Gives whether every lane is inside.
bool LocateTexels(const Sampler& sampler, const SampleRequest& request, const Axes at, Footprints& footprints) {
    const TexelLayout layout = sampler.layout;
    const int axes = sampler.shape == TextureShape::Volume ? 3 : 2, count = request.count;
    const std::array<int, 3> offset = request.offset;
    const float* levels = request.lod ? request.lod : kZeros.lanes;
    auto all = hn::Eq(Int(0), Int(0));
    for (int i = 0; i < count; i += kLanes) {
        const Ints wanted = IntLanes(levels, i);
        auto inside = IsBelow(wanted, Int(layout.levels));
        const Ints level = hn::IfThenElseZero(inside, wanted);
        const LevelExtent extent = ExtentOf(layout, level);
        const Ints sizes[3] = {extent.width, extent.height, SubtexelsAt(layout.layers, level)};
        Ints texel[3] = {Int(0), Int(0), Int(0)};
#pragma GCC unroll 3
        for (int axis = 0; axis < axes; ++axis) {
            texel[axis] = hn::Add(IntLanes(at[axis], i), Int(offset[axis]));
            inside = hn::And(inside, IsBelow(texel[axis], hn::ShiftRight<kSubtexelBits>(sizes[axis])));
        }
        const Ints origin = hn::Add(extent.origin, hn::Mul(texel[2], Int(int(layout.layerPitch))));
        const Words index = IndexOf(origin, texel[0], texel[1], layout.pitch);
        hn::Store(hn::IfThenElseZero(hn::RebindMask(kWords, inside), index), kWords, footprints.index + i);
        hn::Store(hn::IfThenElseZero(hn::RebindMask(kFloats, inside), Constant(1)), kFloats,
                  footprints.coverage.lanes + i);
        all = hn::And(all, inside);
    }
    return hn::AllTrue(kInts, all);
}

/// The usual fetch, from inside the first level of a flat texture. False, and of no use, if some lane's is not.
HWY_INLINE bool LocateUsualTexels(const Sampler& sampler, const SampleRequest& request, const Axes at,
                                  Footprints& footprints) {
    // The filters of a sampler with a border read the coverage, which is not filled here.
    if (sampler.shape != TextureShape::Flat || sampler.hasBorder || request.lod ||
        (request.offset[0] | request.offset[1]) != 0)
        return false;
    const TexelLayout layout = sampler.layout;
    Words right = hn::Zero(kWords), bottom = right;
    for (int i = 0, count = request.count; i < count; i += kLanes) {
        const Ints x = IntLanes(at[0], i), y = IntLanes(at[1], i);
        right = hn::Max(right, hn::BitCast(kWords, x));
        bottom = hn::Max(bottom, hn::BitCast(kWords, y));
        hn::Store(IndexOf(Int(int(layout.baseOrigin)), x, y, layout.pitch), kWords, footprints.index + i);
    }
    return hn::AllTrue(kInts, hn::And(IsBelow(hn::BitCast(kInts, right), Int(layout.width)),
                                      IsBelow(hn::BitCast(kInts, bottom), Int(layout.height))));
}

void Fetch(const Sampler& sampler, const SampleRequest& request, const Axes& at) {
    Footprints footprints;
    const bool inside =
        LocateUsualTexels(sampler, request, at, footprints) || LocateTexels(sampler, request, at, footprints);
    sampler.filters->point(sampler, {.count = request.count, .channels = request.channels}, &footprints,
                           request.results);
    for (int i = 0; !inside && i < request.count; i += kLanes) {
        const auto outside = hn::Eq(hn::Load(kFloats, footprints.coverage.lanes + i), Constant(0));
        for (float* row : request.results) hn::StoreU(hn::IfThenZeroElse(outside, Lanes(row, i)), kFloats, row + i);
    }
}

void Size(const Sampler& sampler, const SampleRequest& request) {
    const TexelLayout& layout = sampler.layout;
    const int sizes[3] = {layout.width, layout.height, sampler.shape == TextureShape::Volume ? layout.layers : 1};
    for (int i = 0; i < request.count; i += kLanes) {
        const Ints level = request.lod ? hn::Clamp(IntLanes(request.lod, i), Int(0), Int(30)) : Int(0);
        for (int axis = 0; axis < 3; ++axis) {
            const Ints size = hn::Max(ShiftedDown(sizes[axis], level), Int(1));
            hn::StoreU(hn::BitCast(kFloats, size), kFloats, request.results[axis] + i);
        }
        hn::StoreU(hn::BitCast(kFloats, Int(layout.levels)), kFloats, request.results[3] + i);
    }
}

/// Across and then down.
HWY_INLINE void DifferencesInQuads(const float* row, int count, Row (&differences)[2]) {
    namespace one = shader::HWY_NAMESPACE::ops::one;
    for (int i = 0; i < count; i += kLanes) {
        hn::Store(one::AcrossX(Lanes(row, i)), kFloats, differences[0].lanes + i);
        hn::Store(one::AcrossY(Lanes(row, i)), kFloats, differences[1].lanes + i);
    }
}

void Sample(const shader::CpuSampler& self, const SampleRequest& request) {
    const auto& sampler = static_cast<const Sampler&>(self);
    Coordinates where{OrZeros(request.coordinates), OrZeros(request.slopeX), OrZeros(request.slopeY)};
    Row differences[3][2];
    for (int axis = 0; request.slopesFromQuads && axis < 3 && request.coordinates[axis]; ++axis) {
        DifferencesInQuads(where.at[axis], request.count, differences[axis]);
        where.slopeX[axis] = differences[axis][0].lanes;
        where.slopeY[axis] = differences[axis][1].lanes;
    }
    if (sampler.shape == TextureShape::Flat) where.slopeX[2] = where.slopeY[2] = kZeros.lanes;
    if (request.kind == SampleKind::Size) Size(sampler, request);
    else if (request.kind == SampleKind::Fetch) Fetch(sampler, request, where.at);
    else if (sampler.shape == TextureShape::Cube) SampleCube(sampler, request, where);
    else SampleAt(sampler, request, where, nullptr);
}

LevelChoice ChooseLevel(const Sampler& sampler, Vector2 slopeX, Vector2 slopeY) {
    if (!sampler.usesSlopes) return {sampler.minLod >> 8, 0, sampler.filter.magLinear};
    const auto squared = [&](Vector2 slope) HWY_ATTR {
        return hn::Add(SquaredTexels(Constant(slope.x), sampler.layout.width),
                       SquaredTexels(Constant(slope.y), sampler.layout.height));
    };
    const Taps taps = sampler.maxTaps > 1 ? TapsOf(squared(slopeX), squared(slopeY), sampler.maxTaps)
                                          : Taps{Longer(squared(slopeX), squared(slopeY)), Constant(1), Constant(0)};
    LodRows rows;
    hn::Store(LodOfSquaredLength(taps.squaredWidth), kInts, rows.lods.lanes);
    Lookup lookup{.count = 1};
    SettleLods(sampler, rows, lookup);
    const bool linear = lookup.linearLanes ? rows.linear.lanes[0] != 0 : sampler.filter.magLinear;
    return {lookup.sharedLevel, rows.lods.lanes[0] & 0xFF, linear, int(hn::GetLane(taps.count))};
}

Addressing AddressingOf(const Sampler& sampler) {
    if (sampler.shape == TextureShape::Cube) return Addressing::Cube;
    const auto [u, v, w] = sampler.address;
    if (sampler.shape == TextureShape::Volume || sampler.filter.minLinear != sampler.filter.magLinear || u != v)
        return Addressing::Any;
    const bool powersOfTwo =
        std::has_single_bit(unsigned(sampler.layout.width)) && std::has_single_bit(unsigned(sampler.layout.height));
    if (u == TextureAddressMode::Wrap) return powersOfTwo ? Addressing::WrapPowerOfTwo : Addressing::Wrap;
    return u == TextureAddressMode::Clamp ? Addressing::Clamp : Addressing::Any;
}

void ChooseSamplerKernels(Sampler& sampler) {
    using enum Addressing;
    static constexpr std::array kLocators{Locate<WrapPowerOfTwo>, Locate<Wrap>, Locate<Clamp>,
                                          Locate<ShiftedClamp>,   Locate<Cube>, Locate<Any>};
    sampler.sample = Sample;
    if (sampler.shape == TextureShape::Flat && !sampler.usesSlopes) sampler.samplePlain = SamplePlain;
    sampler.chooseLevel = ChooseLevel;
    sampler.locate = kLocators[int(AddressingOf(sampler))];
}

}  // namespace
}  // namespace tessera::software::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::software {
namespace {

constexpr int kMostTaps = 16;

/// Opaque black, wherever it is read.
const TexelLayout& NoTexture() {
    static std::array<Color, 64> texels{};
    static const TexelLayout layout{.memory = reinterpret_cast<std::byte*>(texels.data())};
    return layout;
}

}  // namespace

Sampler::Sampler(const Texture* texture, const SamplerState& state, simd::Level level)
    : Sampler(texture ? texture->Layout() : NoTexture(), texture ? texture->Desc().shape : frame::TextureShape::Flat,
              texture ? state : SamplerState::PointClamp, level) {
    isDepth = texture && texture->Desc().depth != DepthFormat::None;
}

Sampler::Sampler(const TexelLayout& texels, frame::TextureShape shape, const SamplerState& state, simd::Level level)
    : layout(texels),
      shape(shape),
      address{state.addressU, state.addressV, state.addressW},
      filter(PartsOf(state.filter)),
      maxTaps(state.filter == TextureFilter::Anisotropic ? std::clamp(state.maxAnisotropy, 1, kMostTaps) : 1),
      lodBias(std::isnan(state.mipBias) ? 0 : int(std::clamp(state.mipBias, -32.0f, 32.0f) * 256)),
      minLod(std::clamp(state.maxMipLevel, 0, texels.levels - 1) * 256),
      maxLod((texels.levels - 1) * 256),
      hasBorder(shape != frame::TextureShape::Cube &&
                (state.addressU == TextureAddressMode::Border || state.addressV == TextureAddressMode::Border)),
      border(Vector3(state.borderColor == BorderColor::White), state.borderColor != BorderColor::Transparent),
      comparison(state.comparison.value_or(CompareFunction::LessEqual)),
      filters(&TexelFiltersFor(texels.format, level)) {
    usesSlopes = minLod < maxLod || filter.minLinear != filter.magLinear || maxTaps > 1;
    TESSERA_SIMD_PICK(level, ChooseSamplerKernels)(*this);
}

}  // namespace tessera::software
#endif
