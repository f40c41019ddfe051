// Takes sprites to the target's pixels, picks each one's route, and lists them by tile.
#include <algorithm>
#include <bit>
#include <cmath>
#include <glm/common.hpp>
#include <numeric>

#include "renderers/software/sprites/stages.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "renderers/software/sprites/placement.cpp"
#include <hwy/foreach_target.h>

#include "renderers/software/sprites/lanes-inl.hpp"
#include "simd/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::sprites::HWY_NAMESPACE {
namespace {

using frame::SpriteQuad;

/// Corners snap to this fraction of a pixel.
constexpr int kSubpixelBits = 8, kSubpixels = 1 << kSubpixelBits, kHalfPixel = kSubpixels / 2;
static_assert(kSubpixels == kSubtexels);

/// One rectangle: left, top, right, bottom.
constexpr hn::Full128<float> kFloatSides;
constexpr hn::Full128<std::int32_t> kIntSides;
using FloatSides = hn::Vec128<float>;
using IntSides = hn::Vec128<std::int32_t>;

template <class T>
HWY_INLINE hn::Vec128<T> Twice(T x, T y) {
    const hn::Full128<T> tag;
    return hn::InterleaveLower(tag, hn::Set(tag, x), hn::Set(tag, y));
}

HWY_INLINE void StoreArea(IntSides sides, Area& area) {
    const hn::Rebind<std::int16_t, decltype(kIntSides)> narrow;
    hn::StoreU(hn::DemoteTo(narrow, sides), narrow, &area.left);
}

/// Bit n is set if lane n is.
template <class Tag, class Mask>
HWY_INLINE unsigned BitsOf(Tag tag, Mask mask) {
    std::uint8_t bits[8];
    hn::StoreMaskBits(tag, mask, bits);
    return bits[0];
}

/// The first pixel whose centre is at or past a snapped coordinate, held between two limits.
int PixelAt(double snapped, int low, int high) {
    return int(std::clamp(std::ceil((snapped - kHalfPixel) / kSubpixels), double(low), double(high)));
}

double Cross(glm::dvec2 a, glm::dvec2 b) { return a.x * b.y - a.y * b.x; }

/// `corners` are snapped, and measured from the centre of the first pixel of the box.
void TraceEdges(const std::array<glm::dvec2, 4>& corners, Mapping& mapping) {
    constexpr int kAround[] = {0, 1, 3, 2, 0};
    std::array<Edge, 4> rightEdges;
    int rightCount = 0;
    for (int side = 0; side < 4; ++side) {
        glm::dvec2 top = corners[kAround[side]], bottom = corners[kAround[side + 1]];
        if (top.y == bottom.y) continue;
        const bool descends = top.y < bottom.y;
        if (!descends) std::swap(top, bottom);
        // A crossing is a whole multiple of 1 / height subpixels. Taking off half of that makes floor + 1 its exact
        // ceiling in spite of rounding, so that sprites which share the edge agree with each other and with triangles.
        const glm::dvec2 along = bottom - top;
        const double perHeight = 1 / along.y;
        const Edge edge{(Cross(top, along) - 0.5) * perHeight / kSubpixels + 1, along.x * perHeight};
        if (descends == mapping.clockwise) rightEdges[rightCount++] = edge;
        else mapping.edges[mapping.leftEdgeCount++] = edge;
    }
    std::copy_n(rightEdges.begin(), rightCount, mapping.edges.begin() + mapping.leftEdgeCount);
    mapping.edgeCount = mapping.leftEdgeCount + rightCount;
}

/// Places the sprites of one run.
class Placer {
public:
    Placer(const Scene& scene, const Run& run, Chunk& chunk)
        : scene_(scene), run_(run), transform_(*run.transform), state_(*run.state), chunk_(chunk) {}

    /// Returns the end of what it wrote.
    Placed* Place(std::span<const SpriteQuad> quads, Placed* next) const {
        const Rect& clip = state_.clip;
        const View view{Twice(transform_.xAxis.x, transform_.yAxis.y),
                        Twice(transform_.translation.x, transform_.translation.y),
                        Twice(state_.viewport.x * kSubpixels, state_.viewport.y * kSubpixels), Twice(clip.x, clip.y),
                        Twice(clip.x + clip.width, clip.y + clip.height)};
        const bool keepsUpright = transform_.xAxis.y == 0 && transform_.yAxis.x == 0 &&
                                  state_.rasterizer.cullMode != CullMode::CullClockwiseFace;
        const float depthScale = transform_.depthScale, depthOffset = transform_.depthOffset;
        const Material* materials = scene_.materials.data();
        const std::uint32_t firstMaterial = run_.firstMaterial;
        for (const SpriteQuad& quad : quads) {
            const float depth = quad.depth * depthScale + depthOffset;
            if (!(depth >= 0 && depth <= 1)) continue;
            const std::uint32_t index = firstMaterial + quad.texture;
            const Material& material = materials[index];
            Outcome outcome = kNeedsMapping;
            if (keepsUpright && material.fusedAtUnitScale) outcome = PlaceUnit(quad, material, view, *next);
            if (outcome == kNeedsMapping) outcome = PlaceMapped(quad, material, depth, *next);
            if (outcome == kHidden) continue;
            next->tint = std::bit_cast<std::uint32_t>(quad.color);
            next->materialAndRoute = index << Placed::kRouteBits | outcome;
            ++next;
        }
        return next;
    }

private:
    /// A Route, or one of these.
    using Outcome = unsigned;
    static constexpr Outcome kHidden = 1 << Placed::kRouteBits, kNeedsMapping = kHidden + 1;

    struct View {
        FloatSides scale, translation;
        IntSides viewport, clipLow, clipHigh;
    };

    /// The common sprites: upright, unflipped, with whole texels inside the texture, and unscaled or of one texel.
    static HWY_INLINE Outcome PlaceUnit(const SpriteQuad& quad, const Material& material, const View& view,
                                        Placed& placed) {
        if (quad.xAxis.y != 0 || quad.yAxis.x != 0) return kNeedsMapping;
        const FloatSides originAndX = hn::LoadU(kFloatSides, &quad.origin.x);
        const FloatSides origin = hn::ConcatLowerLower(kFloatSides, originAndX, originAndX);
        const FloatSides none = hn::Zero(kFloatSides);
        const FloatSides across = hn::ConcatUpperLower(kFloatSides, originAndX, none);
        const FloatSides down = hn::ConcatLowerLower(kFloatSides, hn::LoadU(kFloatSides, &quad.yAxis.x), none);
        const FloatSides sides = hn::Add(origin, hn::Add(across, down));
        const FloatSides subpixels =
            hn::Mul(hn::Add(hn::Mul(sides, view.scale), view.translation), hn::Set(kFloatSides, kSubpixels));
        const FloatSides source = hn::LoadU(kFloatSides, &quad.sourceFrom.x);
        const IntSides textureSize = Twice(material.texels.width, material.texels.height);
        const auto inside =
            hn::And(hn::Ge(source, hn::Zero(kFloatSides)), hn::Le(source, hn::ConvertTo(kFloatSides, textureSize)));
        const auto modest = hn::Lt(hn::Abs(subpixels), hn::Set(kFloatSides, 0x1p29f));
        if (!hn::AllTrue(kFloatSides, hn::And(hn::And(inside, modest), hn::Eq(source, hn::Floor(source)))))
            return kNeedsMapping;

        const IntSides snapped = hn::Add(hn::NearestInt(subpixels), view.viewport);
        const IntSides texels = hn::NearestInt(source);
        const auto extent = [](IntSides v) HWY_ATTR { return hn::Sub(hn::Shuffle1032(v), v); };
        constexpr unsigned kBoth = 3;
        if ((BitsOf(kIntSides, hn::Gt(extent(snapped), hn::Zero(kIntSides))) & kBoth) != kBoth) return kNeedsMapping;
        const IntSides box =
            hn::Clamp(hn::ShiftRight<kSubpixelBits>(hn::Add(snapped, hn::Set(kIntSides, kHalfPixel - 1))), view.clipLow,
                      view.clipHigh);
        if (!hn::AllFalse(kIntSides, hn::Eq(box, hn::Shuffle1032(box)))) return kHidden;
        StoreArea(box, placed.box);

        const IntSides shift = hn::Sub(hn::ShiftLeft<kSubtexelBits>(texels), snapped);
        if (!hn::AllTrue(kIntSides, hn::Eq(shift, hn::Shuffle1032(shift)))) {
            const bool oneTexel = (BitsOf(kIntSides, hn::Eq(extent(texels), hn::Set(kIntSides, 1))) & kBoth) == kBoth;
            const bool alone = material.texels.width == 1 && material.texels.height == 1;
            const bool solid = alone || (oneTexel && material.clampsToSource && !material.choosesLevel);
            if (!solid || material.order != TexelOrder::Rgba) return kNeedsMapping;
            StoreArea(alone ? hn::Zero(kIntSides) : texels, placed.unit.limits);
            return Outcome(Route::Solid);
        }

        const hn::Half<decltype(kIntSides)> pair;
        const bool between =
            !hn::AllTrue(kIntSides, hn::Eq(hn::And(shift, hn::Set(kIntSides, kSubtexels - 1)), hn::Zero(kIntSides)));
        if (!material.linear || !between) {
            hn::StoreU(hn::LowerHalf(pair, hn::Add(shift, hn::Set(kIntSides, kHalfTexel))), pair, &placed.unit.shiftX);
            return Outcome(Route::Copy);
        }
        const IntSides whole = hn::ConcatUpperLower(kIntSides, textureSize, hn::Zero(kIntSides));
        if (!material.clampsAtEdges && !hn::AllFalse(kIntSides, hn::Eq(texels, whole))) return kNeedsMapping;
        hn::StoreU(hn::LowerHalf(pair, shift), pair, &placed.unit.shiftX);
        StoreArea(material.clampsToSource ? texels : whole, placed.unit.limits);
        return Outcome(Route::Shifted);
    }

    /// Doubles hold any float's snapped value, so far-off corners need no clipping.
    HWY_NOINLINE Outcome PlaceMapped(const SpriteQuad& quad, const Material& material, float depth,
                                     Placed& placed) const {
        const Vector2 right = quad.origin + quad.xAxis;
        const std::array given{quad.origin, right, quad.origin + quad.yAxis, right + quad.yAxis};
        const glm::dvec2 viewport{state_.viewport.x * kSubpixels, state_.viewport.y * kSubpixels};
        std::array<glm::dvec2, 4> corners;
        for (int k = 0; k < 4; ++k) {
            const glm::dvec2 subpixels = glm::dvec2(transform_.Apply(given[k])) * double(kSubpixels);
            corners[k] = glm::dvec2{std::rint(subpixels.x), std::rint(subpixels.y)} + viewport;
        }
        const glm::dvec2 across = corners[1] - corners[0], down = corners[2] - corners[0];
        const double area = Cross(across, down);
        if (area == 0 || !std::isfinite(area + corners[3].x + corners[3].y)) return kHidden;
        if (state_.rasterizer.cullMode == (area > 0 ? CullMode::CullClockwiseFace : CullMode::CullCounterClockwiseFace))
            return kHidden;

        const glm::dvec2 least = glm::min(glm::min(corners[0], corners[1]), glm::min(corners[2], corners[3]));
        const glm::dvec2 most = glm::max(glm::max(corners[0], corners[1]), glm::max(corners[2], corners[3]));
        const Rect& clip = state_.clip;
        const auto column = [&](double x) { return PixelAt(x, clip.x, clip.x + clip.width); };
        const auto row = [&](double y) { return PixelAt(y, clip.y, clip.y + clip.height); };
        const Area box = Area::Of(column(least.x), row(least.y), column(most.x), row(most.y));
        if (box.IsEmpty()) return kHidden;

        const glm::dvec2 firstCentre{box.left * kSubpixels + kHalfPixel, box.top * kSubpixels + kHalfPixel};
        for (glm::dvec2& corner : corners) corner -= firstCentre;
        const glm::dvec2 perTexel = 1.0 / glm::dvec2{material.texels.width, material.texels.height};
        const glm::dvec2 from = glm::dvec2(quad.sourceFrom) * perTexel;
        const glm::dvec2 perArea = (glm::dvec2(quad.sourceTo) - glm::dvec2(quad.sourceFrom)) / area * perTexel;

        Mapping& mapping = chunk_.mappings.emplace_back();
        mapping.origin = from + perArea * glm::dvec2{Cross(down, corners[0]), Cross(corners[0], across)};
        mapping.perX = perArea * glm::dvec2{down.y, -across.y} * double(kSubpixels);
        mapping.perY = perArea * glm::dvec2{-down.x, across.x} * double(kSubpixels);
        const Vector2 middle = 0.5f * (quad.sourceFrom + quad.sourceTo);
        mapping.low = glm::dvec2(glm::min(glm::min(quad.sourceFrom, quad.sourceTo) + 0.5f, middle)) * perTexel;
        mapping.high = glm::dvec2(glm::max(glm::max(quad.sourceFrom, quad.sourceTo) - 0.5f, middle)) * perTexel;
        mapping.depth = state_.viewport.minDepth + depth * (state_.viewport.maxDepth - state_.viewport.minDepth);
        mapping.clockwise = area > 0;
        const bool upright = across.y == 0 && down.x == 0 && corners[3] == glm::dvec2{corners[1].x, corners[2].y};
        if (!upright) TraceEdges(corners, mapping);
        placed.box = box;
        placed.mapping = &mapping;
        return Outcome(!ChooseFilter(material, box, mapping) ? Route::Shaded : upright ? Route::Scaled : Route::Turned);
    }

    /// False if the fused kernels cannot draw the sprite.
    bool ChooseFilter(const Material& material, Area box, Mapping& mapping) const {
        if (!material.fused) return false;
        const Vector2 reach = glm::abs(mapping.origin) + glm::abs(mapping.perX) * float(box.Width()) +
                              glm::abs(mapping.perY) * float(box.Height()) + glm::abs(mapping.low) +
                              glm::abs(mapping.high);
        // Written so that NaN fails.
        if (!(reach.x * float(material.texels.width) + reach.y * float(material.texels.height) < 0x1p21f)) return false;
        mapping.level = {.linear = material.linear};
        if (!material.choosesLevel) return true;
        mapping.level =
            Sampler(material.texture, *material.sampler, scene_.level).ChooseLevel(mapping.perX, mapping.perY);
        return mapping.level.taps == 1;
    }

    const Scene& scene_;
    const Run& run_;
    const frame::SpriteTransform& transform_;
    const frame::RenderState& state_;
    Chunk& chunk_;
};

template <class Visit>
HWY_INLINE void ForEachTile(Area box, unsigned tileColumns, Visit visit) {
    const unsigned left = unsigned(box.left) / kTileWidth, right = unsigned(box.right - 1) / kTileWidth;
    const unsigned top = unsigned(box.top) / kTileHeight, bottom = unsigned(box.bottom - 1) / kTileHeight;
    for (unsigned row = top; row <= bottom; ++row)
        for (unsigned column = left; column <= right; ++column) visit(row * tileColumns + column);
}

/// A counting sort, which keeps the sprites' order within each tile.
void ListByTile(const Scene& scene, std::span<const Placed> sprites, Chunk& chunk) {
    const auto columns = unsigned(scene.tileColumns);
    chunk.starts.assign(columns * scene.tileRows + 1, 0);
    std::uint32_t* starts = chunk.starts.data();
    Area bounds = kNoArea;
    std::uint64_t pixels = 0;
    for (const Placed& sprite : sprites) {
        ForEachTile(sprite.box, columns, [&](unsigned tile) { ++starts[tile]; });
        bounds = Union(bounds, sprite.box);
        pixels += unsigned(sprite.box.Width() * sprite.box.Height());
    }
    chunk.bounds = bounds;
    chunk.pixels = pixels;
    std::inclusive_scan(chunk.starts.begin(), chunk.starts.end(), chunk.starts.begin());
    if (chunk.entries.size() < chunk.starts.back()) chunk.entries.resize(chunk.starts.back());
    std::uint16_t* entries = chunk.entries.data();
    for (std::size_t i = sprites.size(); i-- > 0;)
        ForEachTile(sprites[i].box, columns, [&](unsigned tile) { entries[--starts[tile]] = std::uint16_t(i); });
}

}  // namespace

void PlaceSprites(const Scene& scene, std::size_t first, std::size_t end, Chunk& chunk) {
    if (chunk.placed.size() < end - first) chunk.placed.resize(end - first);
    chunk.mappings.clear();
    // Placed sprites point into it, so it must not move.
    chunk.mappings.reserve(end - first);
    Placed* next = chunk.placed.data();
    for (auto run = std::ranges::upper_bound(scene.runs, first, {}, &Run::end); first < end; ++run) {
        const std::size_t stop = std::min(end, run->end);
        next = Placer(scene, *run, chunk).Place({run->quads + run->count - (run->end - first), stop - first}, next);
        first = stop;
    }
    ListByTile(scene, {chunk.placed.data(), next}, chunk);
}

}  // namespace tessera::software::sprites::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::software::sprites {

PlaceFunction PickPlacer(simd::Level level) { return TESSERA_SIMD_PICK(level, PlaceSprites); }

}  // namespace tessera::software::sprites
#endif
