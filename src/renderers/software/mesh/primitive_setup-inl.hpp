// Turns a group of primitives into edge functions and planes, relative to one tile.
#if defined(TESSERA_SOFTWARE_PRIMITIVE_SETUP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_SOFTWARE_PRIMITIVE_SETUP_INL
#undef TESSERA_SOFTWARE_PRIMITIVE_SETUP_INL
#else
#define TESSERA_SOFTWARE_PRIMITIVE_SETUP_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cmath>

#include "renderers/software/mesh/outline.hpp"
#include "renderers/software/mesh/tile_state.hpp"
#include "simd/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using namespace simd::HWY_NAMESPACE;

using GroupInts = std::array<std::int32_t, kSetupGroup>;

/// The centre of the tile's pixel (x, y) is inside an edge if `a * x + b * y + c >= 0`.
struct alignas(64) Shapes {
    std::array<GroupInts, 3> a, b, c;
    /// The fraction that `c` dropped, in subpixels. Samples off the centre need it.
    std::array<GroupInts, 3> fraction;
    /// `a` and `b` in the low and high halves. Not for large primitives or lines.
    std::array<GroupInts, 3> ab;
    /// In the tile's pixels, which they may overhang.
    GroupInts left, top, right, bottom;
};

/// Replaces the 32-bit result for a primitive that is too large for it. The weights go where their planes will be.
inline void SetUpOutline(const Outline& outline, const Rect& area, int lane, Shapes& shapes, Planes& planes) {
    // Beyond this, no pixel of the tile can change the sign.
    constexpr std::int64_t kFar = 1 << 30;
    for (int k = 0; k < 3; ++k) {
        const Edge& edge = outline.edges[k];
        const std::int64_t atOrigin = edge.AtPixel(area.x, area.y);
        shapes.a[k][lane] = edge.a;
        shapes.b[k][lane] = edge.b;
        shapes.c[k][lane] = std::int32_t(std::clamp(atOrigin >> kSubpixelBits, -kFar, kFar));
        shapes.fraction[k][lane] = std::int32_t(atOrigin & (kSubpixels - 1));
    }
    shapes.left[lane] = outline.pixels.left - area.x;
    shapes.top[lane] = outline.pixels.top - area.y;
    shapes.right[lane] = outline.pixels.right - area.x;
    shapes.bottom[lane] = outline.pixels.bottom - area.y;
    planes.secondX[lane] = outline.secondWeight.x;
    planes.secondY[lane] = outline.secondWeight.y;
    planes.thirdX[lane] = outline.thirdWeight.x;
    planes.thirdY[lane] = outline.thirdWeight.y;
}

/// Sets up the `count` primitives from `first`, a multiple of kSetupGroup, on. The rest of that group must be readable.
HWY_FLATTEN inline void SetUpGroup(TileState& tile, int first, int count, Shapes& shapes) {
    Planes& planes = tile.planes[first / kSetupGroup];
    const int sampleReach = SampleReach(tile.targets->samples);
    for (int at = 0; at < count; at += kLanes) {
        const auto storeInts = [&](Ints value, GroupInts& field)
                                   HWY_ATTR { hn::Store(value, kInts, field.data() + at); };
        const auto store = [&](Floats value, GroupFloats& field)
                               HWY_ATTR { hn::Store(value, kFloats, field.data() + at); };
        const TilePrimitive* primitives = &tile.primitives[first + at];
        Fields corners[3];
        Ints x[3], y[3];
        for (int k = 0; k < 3; ++k) {
            corners[k] =
                LoadRecords([&](int lane) HWY_ATTR { return hn::LoadU(kRecord, primitives[lane].corners[k]); });
            x[k] = hn::BitCast(kInts, corners[k].x) - hn::Set(kInts, tile.area.x * kSubpixels);
            y[k] = hn::BitCast(kInts, corners[k].y) - hn::Set(kInts, tile.area.y * kSubpixels);
        }

        // The same edges as OutlineTriangle's.
        const Ints zero = hn::Zero(kInts);
        Ints a[3], b[3];
        for (int k = 0; k < 3; ++k) {
            const int from = (k + 1) % 3, to = (k + 2) % 3;
            a[k] = y[from] - y[to];
            b[k] = x[to] - x[from];
            const auto topOrLeft = hn::Or(a[k] > zero, hn::And(a[k] == zero, b[k] > zero));
            const Ints c = hn::VecFromMask(kInts, hn::Not(topOrLeft)) - (a[k] * x[from] + b[k] * y[from]);
            storeInts(a[k], shapes.a[k]);
            storeInts(b[k], shapes.b[k]);
            storeInts((a[k] & hn::Set(kInts, 0xFFFF)) | hn::ShiftLeft<16>(b[k]), shapes.ab[k]);
            storeInts(hn::ShiftRight<kSubpixelBits>(c), shapes.c[k]);
            storeInts(c & hn::Set(kInts, kSubpixels - 1), shapes.fraction[k]);
        }
        const Ints before = hn::Set(kInts, kSubpixels - 1 - sampleReach), after = hn::Set(kInts, sampleReach);
        storeInts(hn::ShiftRight<kSubpixelBits>(hn::Min(x[0], hn::Min(x[1], x[2])) + before), shapes.left);
        storeInts(hn::ShiftRight<kSubpixelBits>(hn::Min(y[0], hn::Min(y[1], y[2])) + before), shapes.top);
        storeInts(hn::ShiftRight<kSubpixelBits>(hn::Max(x[0], hn::Max(x[1], x[2])) + after), shapes.right);
        storeInts(hn::ShiftRight<kSubpixelBits>(hn::Max(y[0], hn::Max(y[1], y[2])) + after), shapes.bottom);
        const Floats perArea = hn::Set(kFloats, kSubpixels) / hn::ConvertTo(kFloats, a[1] * b[2] - a[2] * b[1]);
        store(hn::ConvertTo(kFloats, a[1]) * perArea, planes.secondX);
        store(hn::ConvertTo(kFloats, b[1]) * perArea, planes.secondY);
        store(hn::ConvertTo(kFloats, a[2]) * perArea, planes.thirdX);
        store(hn::ConvertTo(kFloats, b[2]) * perArea, planes.thirdY);

        const hn::Rebind<std::uint8_t, decltype(kInts)> bytes;
        const Ints flags = hn::PromoteTo(kInts, hn::LoadU(bytes, &tile.flags[first + at]));
        std::uint32_t outlined = BitsOf(kInts, (flags & hn::Set(kInts, Primitive::kLine | Primitive::kLarge)) != zero);
        for (; outlined; outlined &= outlined - 1) {
            const int lane = std::countr_zero(outlined);
            const auto [p, q, r] = primitives[lane].corners;
            const bool line = tile.flags[first + at + lane] & Primitive::kLine;
            SetUpOutline(line ? OutlineLine(p, q) : OutlineTriangle(p, q, r, sampleReach), tile.area, at + lane, shapes,
                         planes);
        }

        const auto load = [&](const GroupFloats& field) HWY_ATTR { return hn::Load(kFloats, field.data() + at); };
        const Floats secondX = load(planes.secondX), secondY = load(planes.secondY);
        const Floats thirdX = load(planes.thirdX), thirdY = load(planes.thirdY);
        const Floats perSubpixel = hn::Set(kFloats, 1.0f / kSubpixels), scale = hn::Set(kFloats, tile.DepthScale());
        store(hn::ConvertTo(kFloats, x[0]) * perSubpixel, planes.originX);
        store(hn::ConvertTo(kFloats, y[0]) * perSubpixel, planes.originY);
        const Floats secondDepth = (corners[1].z - corners[0].z) * scale,
                     thirdDepth = (corners[2].z - corners[0].z) * scale;
        store(corners[0].z * scale, planes.depth);
        store(secondX * secondDepth + thirdX * thirdDepth, planes.depthX);
        store(secondY * secondDepth + thirdY * thirdDepth, planes.depthY);
        const Floats secondW = corners[1].w - corners[0].w, thirdW = corners[2].w - corners[0].w;
        store(corners[0].w, planes.inverseW);
        store(secondX * secondW + thirdX * thirdW, planes.inverseWX);
        store(secondY * secondW + thirdY * thirdW, planes.inverseWY);
        store(secondX * corners[1].w, planes.secondX);
        store(secondY * corners[1].w, planes.secondY);
        store(thirdX * corners[2].w, planes.thirdX);
        store(thirdY * corners[2].w, planes.thirdY);
    }
}

inline void ApplyDepthBias(const RasterizerState& state, float scale, int lane, Planes& planes) {
    const float slope = std::max(std::abs(planes.depthX[lane]), std::abs(planes.depthY[lane]));
    planes.depth[lane] += state.depthBias * scale + state.slopeScaleDepthBias * slope;
}

}  // namespace tessera::software::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
