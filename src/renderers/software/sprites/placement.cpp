// Takes sprites to the target's pixels, trims their clear margins, and picks each one's route.
#include <algorithm>
#include <bit>
#include <cmath>
#include <glm/common.hpp>

#include "base/prefetch.hpp"
#include "renderers/software/multisample_buffer.hpp"
#include "renderers/software/sprites/footprint.hpp"
#include "renderers/software/sprites/outline.hpp"
#include "renderers/software/sprites/projection.hpp"
#include "renderers/software/sprites/stages.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "renderers/software/sprites/placement.cpp"
#include <hwy/foreach_target.h>

#include "renderers/software/sprites/glyph_placer-inl.hpp"
#include "simd/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::sprites::HWY_NAMESPACE {
namespace {

using frame::SpriteQuad;

static_assert(kSubpixels == kSubtexels);

/// Other threads read these arrays in the last frame, and must give them up.
constexpr std::size_t kPrefetchBytes = 1024;
/// Stands for no limit on a coordinate, and stays finite when it is scaled.
constexpr float kUnlimited = 1e9f;

/// One rectangle: left, top, right, bottom.
constexpr hn::Full128<float> kFloatSides;
constexpr hn::Full128<std::int32_t> kIntSides;
constexpr hn::Rebind<std::int16_t, decltype(kIntSides)> kShortSides;
using FloatSides = hn::Vec128<float>;
using IntSides = hn::Vec128<std::int32_t>;

template <class T>
HWY_INLINE hn::Vec128<T> Twice(T x, T y) {
    const hn::Full128<T> tag;
    return hn::InterleaveLower(tag, hn::Set(tag, x), hn::Set(tag, y));
}

/// The left and top of `low`, then the right and bottom of `high`.
template <class Sides>
HWY_INLINE Sides Span(Sides low, Sides high) {
    return hn::ConcatUpperLower(hn::DFromV<Sides>(), high, low);
}

template <class Sides>
HWY_INLINE Sides Opposite(Sides sides) {
    return hn::Shuffle1032(sides);
}

/// The lesser of each pair of sides, then the greater.
HWY_INLINE FloatSides Ordered(FloatSides sides) {
    return Span(hn::Min(sides, Opposite(sides)), hn::Max(sides, Opposite(sides)));
}

HWY_INLINE IntSides Ints4(int value) { return hn::Set(kIntSides, value); }
HWY_INLINE FloatSides Floats4(float value) { return hn::Set(kFloatSides, value); }
HWY_INLINE FloatSides AsFloats(IntSides sides) { return hn::ConvertTo(kFloatSides, sides); }
HWY_INLINE IntSides LoadArea(const Area& area) { return hn::PromoteTo(kIntSides, hn::LoadU(kShortSides, &area.left)); }
HWY_INLINE void StoreArea(IntSides sides, Area& area) {
    hn::StoreU(hn::DemoteTo(kShortSides, sides), kShortSides, &area.left);
}
HWY_INLINE bool AllEqual(IntSides a, IntSides b) { return hn::AllTrue(kIntSides, hn::Eq(a, b)); }
HWY_INLINE bool AnyEqual(IntSides a, IntSides b) { return !hn::AllFalse(kIntSides, hn::Eq(a, b)); }

/// Positive where the right is past the left, and the bottom below the top.
HWY_INLINE IntSides Extents(IntSides sides) {
    return hn::Sub(Span(Opposite(sides), sides), Span(sides, Opposite(sides)));
}
HWY_INLINE bool AllPositive(IntSides sides) { return hn::AllTrue(kIntSides, hn::Gt(sides, hn::Zero(kIntSides))); }

template <class T>
HWY_INLINE void StorePair(hn::Vec128<T> sides, T* pair) {
    const hn::Full64<T> tag;
    hn::StoreU(hn::LowerHalf(tag, sides), tag, pair);
}

/// A sprite's source rectangle.
struct Source {
    FloatSides given, textureSize;
    /// In order, and valid only if `whole`: on whole texels, inside the texture.
    IntSides texels;
    bool whole;

    HWY_INLINE Source(const SpriteQuad& quad, const Material& material)
        : given(hn::LoadU(kFloatSides, &quad.sourceFrom.x)),
          textureSize(AsFloats(Twice(material.texels.width, material.texels.height))) {
        // The rounder leaves a small whole number in the low bits of the float.
        const FloatSides rounder = Floats4(0x1p23f), rounded = hn::Add(hn::Abs(given), rounder);
        texels = hn::Sub(hn::BitCast(kIntSides, Ordered(rounded)), hn::BitCast(kIntSides, rounder));
        whole = hn::AllTrue(kFloatSides, hn::And(hn::Eq(hn::Sub(rounded, rounder), given), hn::Le(given, textureSize)));
    }
};

HWY_INLINE IntSides WholeTexture(const Material& material) {
    return Span(hn::Zero(kIntSides), Twice(material.texels.width, material.texels.height));
}

/// How far, in subpixels along either axis, the samples lie from a pixel's centre.
int SampleReach(int samples) {
    int reach = 0;
    for (const auto [x, y] : std::span(kSamplePatterns).subspan(samples - 1, samples))
        reach = std::max({reach, std::abs(x), std::abs(y)});
    return reach * (kSubpixels / 16);
}

/// Places the sprites of one run. With `kSampled`, an edge may pass between the samples of a pixel.
template <bool kSampled>
class Placer {
public:
    HWY_INLINE Placer(const Scene& scene, const Run& run, SilhouetteCache& silhouettes, Chunk& chunk)
        : scene_(scene),
          run_(run),
          transform_(*run.transform),
          state_(*run.state),
          silhouettes_(silhouettes),
          chunk_(chunk),
          scale_(Twice(transform_.xAxis.x, transform_.yAxis.y)),
          translation_(Twice(transform_.translation.x, transform_.translation.y)),
          viewport_(Twice(state_.viewport.x * kSubpixels, state_.viewport.y * kSubpixels)),
          clipLow_(Twice(state_.clip.x, state_.clip.y)),
          clipHigh_(Twice(state_.clip.x + state_.clip.width, state_.clip.y + state_.clip.height)),
          reach_(kSampled ? SampleReach(scene.samples->SampleCount()) : 0) {}

    /// Returns the end of what it wrote.
    HWY_INLINE Placed* Place(std::span<const SpriteQuad> quads, Placed* next) const {
        const bool keepsUpright = transform_.xAxis.y == 0 && transform_.yAxis.x == 0 &&
                                  state_.rasterizer.cullMode != CullMode::CullClockwiseFace;
        const float depthScale = transform_.depthScale, depthOffset = transform_.depthOffset;
        const Material* materials = scene_.materials.data();
        const std::uint32_t firstMaterial = run_.firstMaterial;
        const GlyphPlacer glyphs(scene_, run_);
        const SpriteQuad *end = quads.data() + quads.size(), *nextTry = keepsUpright && !kSampled ? quads.data() : end;
        for (const SpriteQuad* at = quads.data(); at != end;) {
            if (at == nextTry) {
                const bool enough = end - at >= kLanes;
                nextTry = enough ? at + kLanes : end;
                if (Placed* after = enough && glyphs.Suits(*at) ? glyphs.Place(at, next) : nullptr) {
                    for (; next < after; next += 2) PrefetchForWriting(next, kPrefetchBytes);
                    next = after;
                    at = nextTry;
                    continue;
                }
            }
            const SpriteQuad& quad = *at++;
            const float depth = quad.depth * depthScale + depthOffset;
            if (!(depth >= 0 && depth <= 1)) continue;
            const std::uint32_t index = firstMaterial + quad.texture;
            const Material& material = materials[index];
            Style style = keepsUpright ? PlaceUpright(quad, material, *next) : kNotUpright;
            if (style == kNotUpright) style = PlaceAnyhow(quad, material, *next);
            if (style == kHidden) continue;
            next->tint = std::bit_cast<std::uint32_t>(quad.color);
            next->style = index << Placed::kMaterialShift | style | (next->tint == ~0U ? 0U : Placed::kTinted);
            PrefetchForWriting(++next, kPrefetchBytes);
        }
        return next;
    }

private:
    /// A Route with flags, or one of these.
    using Style = std::uint32_t;
    static constexpr Style kHidden = 1 << Placed::kMaterialShift, kNotUpright = kHidden + 1;

    static HWY_INLINE bool IsSmall(const Area& box) { return box.Width() * box.Height() < kWorthCulling; }

    /// The pixels whose centres are inside, once the sides have moved outward by some subpixels.
    static HWY_INLINE IntSides PixelsWithin(IntSides sides, int outward) {
        constexpr int kRounding = kSubpixels / 2 - 1;
        return hn::ShiftRight<kSubtexelBits>(
            hn::Add(sides, Span(Ints4(kRounding - outward), Ints4(kRounding + outward))));
    }

    /// The pixels that may have a sample inside.
    HWY_INLINE IntSides BoxOf(IntSides sides) const {
        return hn::Clamp(PixelsWithin(sides, kSampled ? reach_ : 0), clipLow_, clipHigh_);
    }

    /// Whether some sample of a box is outside an upright sprite.
    HWY_INLINE bool IsSoft(IntSides sides, IntSides box) const {
        if (!kSampled) return false;
        const IntSides solid = PixelsWithin(sides, -reach_);
        return !AllEqual(Span(hn::Max(box, solid), hn::Min(box, solid)), box);
    }

    /// An outline that has no slanting sides yet.
    HWY_INLINE Outline* NewOutline(IntSides hull) const {
        Outline* outline = chunk_.outlines.Append(1);
        outline->leftEnd = 0;
        outline->rightBegin = 4;
        outline->trimmed = false;
        if (kSampled) hn::StoreU(hull, kIntSides, outline->hull.data());
        return outline;
    }

    /// The common sprites, with all four sides in one vector: facing the viewer, not turned and not far off.
    HWY_INLINE Style PlaceUpright(const SpriteQuad& quad, const Material& material, Placed& placed) const {
        const FloatSides originAndX = hn::LoadU(kFloatSides, &quad.origin.x), none = hn::Zero(kFloatSides);
        const FloatSides axes = hn::LoadU(kFloatSides, &quad.xAxis.x);
        const FloatSides size = hn::OddEven(axes, originAndX), shear = hn::OddEven(originAndX, axes);
        const FloatSides sides = hn::Add(hn::ConcatLowerLower(kFloatSides, originAndX, originAndX), Span(none, size));
        const FloatSides subpixels = hn::Mul(hn::Add(hn::Mul(sides, scale_), translation_), Floats4(kSubpixels));
        const auto modest = hn::Lt(hn::Abs(subpixels), Floats4(0x1p29f));
        if (!hn::AllTrue(kFloatSides, hn::And(modest, hn::Eq(Span(none, shear), none)))) return kNotUpright;
        const IntSides snapped = hn::Add(hn::NearestInt(subpixels), viewport_), extents = Extents(snapped);
        if (!AllPositive(extents)) return kNotUpright;

        const IntSides box = BoxOf(snapped);
        if (AnyEqual(box, Opposite(box))) return kHidden;
        StoreArea(box, placed.box);

        const Source source(quad, material);
        if (IsSoft(snapped, box)) {
            const Style style = PlaceScaled(quad, material, source, snapped, NewOutline(snapped), placed);
            // Trimming may have left the edges behind.
            return style != kHidden && IsSoft(snapped, LoadArea(placed.box)) ? style | Placed::kSoft : style;
        }
        if (material.fusedAtUnitScale && source.whole) {
            const IntSides shift = hn::Sub(hn::ShiftLeft<kSubtexelBits>(source.texels), snapped);
            const bool unflipped = hn::AllTrue(kFloatSides, hn::Eq(AsFloats(source.texels), source.given));
            if (unflipped && AllEqual(shift, Opposite(shift))) {
                if (!material.linear || AllEqual(hn::And(shift, Ints4(kSubtexels - 1)), hn::Zero(kIntSides)))
                    return PlaceUnit(Route::Copy, hn::Add(shift, Ints4(kHalfTexel)), source, material, placed);
                if (material.clampsAtEdges || !AnyEqual(source.texels, WholeTexture(material)))
                    return PlaceUnit(Route::Shifted, shift, source, material, placed);
            }
            const bool isolated =
                material.clampsToSource || (!material.bordered && AllEqual(source.texels, WholeTexture(material)));
            if (AllEqual(Extents(source.texels), Ints4(1)) && isolated && !material.choosesLevel &&
                material.order == TexelOrder::Rgba) {
                StoreArea(source.texels, placed.unit.limits);
                const Area& texel = placed.unit.limits;
                const bool opaque = material.texels.Row(texel.top)[4 * texel.left + 3] == std::byte{0xFF};
                return Style(Route::Solid) | (IsSmall(placed.box) ? Placed::kSmall : opaque ? Placed::kOpaque : 0U);
            }
        }
        return PlaceScaled(quad, material, source, snapped, nullptr, placed);
    }

    HWY_INLINE Style PlaceUnit(Route route, IntSides shift, const Source& source, const Material& material,
                               Placed& placed) const {
        StorePair(shift, &placed.unit.shiftX);
        if (route == Route::Shifted)
            StoreArea(material.clampsToSource ? source.texels : WholeTexture(material), placed.unit.limits);
        if (IsSmall(placed.box)) return Style(route) | Placed::kSmall;
        if (!material.opacity) return Style(route);
        if (material.opacity->IsAllOpaque()) return Style(route) | Placed::kOpaque;

        Area read;
        StoreArea(hn::Sub(source.texels, Span(Ints4(route == Route::Shifted), hn::Zero(kIntSides))), read);
        const Silhouette* silhouette = silhouettes_.Find(*material.opacity, read);
        if (!silhouette) return Style(route);
        const IntSides visible = hn::Sub(LoadArea(silhouette->visible), hn::ShiftRight<kSubtexelBits>(shift));
        return Trim(route, visible, *silhouette, placed);
    }

    static HWY_INLINE Style Trim(Route route, IntSides visible, const Silhouette& silhouette, Placed& placed) {
        const IntSides box = LoadArea(placed.box), trimmed = Span(hn::Max(box, visible), hn::Min(box, visible));
        if (silhouette.visible.IsEmpty() || !AllPositive(Extents(trimmed))) return kHidden;
        StoreArea(trimmed, placed.box);
        return Style(route) | Placed::kSurveyed | (silhouette.opaque ? Placed::kOpaque : 0U);
    }

    HWY_INLINE Style PlaceScaled(const SpriteQuad& quad, const Material& material, const Source& source,
                                 IntSides snapped, const Outline* outline, Placed& placed) const {
        // Only the first two lanes count.
        const FloatSides perSubpixel =
            hn::Div(hn::Sub(Opposite(source.given), source.given), AsFloats(Extents(snapped)));
        const IntSides anchor = LoadArea(placed.box);
        const IntSides toCentre =
            hn::Sub(hn::Add(hn::ShiftLeft<kSubtexelBits>(anchor), Ints4(kSubpixels / 2)), snapped);
        const FloatSides origin = hn::Add(source.given, hn::Mul(AsFloats(toCentre), perSubpixel));
        const FloatSides perPixel = hn::Mul(perSubpixel, Floats4(kSubpixels)), none = hn::Zero(kFloatSides);
        const FloatSides unit = hn::Div(hn::ConcatLowerLower(kFloatSides, perPixel, origin), source.textureSize);

        Mapping& mapping = *chunk_.mappings.Append(1);
        hn::StoreU(Span(unit, hn::OddEven(none, unit)), kFloatSides, &mapping.origin.x);
        StorePair(hn::OddEven(Opposite(unit), none), &mapping.perY.x);
        mapping.clockwise = true;
        mapping.turned = mapping.projected = false;
        mapping.outline = outline;
        const Style style = Complete(quad, material, source, mapping, placed);
        const Silhouette* silhouette = style == Style(Route::Scaled) ? Survey(material, source, mapping) : nullptr;
        if (!silhouette) return style;

        // A side that the silhouette touches stays where it is, as clamping may repeat its texels.
        const IntSides texels = LoadArea(silhouette->visible);
        const auto touches = hn::RebindMask(kFloatSides, hn::Eq(texels, LoadArea(silhouette->surveyed)));
        const FloatSides outward = Span(Floats4(-1), Floats4(1));
        const FloatSides margin = hn::Mul(outward, hn::IfThenElse(touches, Floats4(kUnlimited), Floats4(kTrimSlack)));
        const FloatSides limits = hn::Add(hn::Add(AsFloats(texels), Floats4(mapping.linear ? 0.5f : 0)), margin);
        const auto both = [](FloatSides pair) HWY_ATTR { return hn::ConcatLowerLower(kFloatSides, pair, pair); };
        const FloatSides pixels = Ordered(hn::Div(hn::Sub(limits, both(origin)), both(perPixel)));
        const IntSides past = hn::NearestInt(hn::Floor(hn::Clamp(pixels, Floats4(-1), Floats4(INT16_MAX))));
        const IntSides start = hn::Add(hn::ConcatLowerLower(kIntSides, anchor, anchor), Ints4(1));
        return Trim(Route::Scaled, hn::Add(past, start), *silhouette, placed);
    }

    /// Doubles hold any corner exactly, so far-off ones need no clipping.
    HWY_NOINLINE Style PlaceAnyhow(const SpriteQuad& quad, const Material& material, Placed& placed) const {
        const auto corners = [&](int i) HWY_ATTR {
            const FloatSides none = hn::Zero(kFloatSides);
            const FloatSides top = hn::Add(Floats4(quad.origin[i]), hn::OddEven(Floats4(quad.xAxis[i]), none));
            return hn::Add(top, Span(none, Floats4(quad.yAxis[i])));
        };
        const FloatSides givenX = corners(0), givenY = corners(1);
        const auto snap = [&](int i) HWY_ATTR {
            const FloatSides turned =
                hn::Add(hn::Mul(givenX, Floats4(transform_.xAxis[i])), hn::Mul(givenY, Floats4(transform_.yAxis[i])));
            return hn::Round(hn::Mul(hn::Add(turned, Floats4(transform_.translation[i])), Floats4(kSubpixels)));
        };
        const FloatSides snappedX = snap(0), snappedY = snap(1);
        if (!hn::AllTrue(kFloatSides, hn::And(hn::IsFinite(snappedX), hn::IsFinite(snappedY)))) return kHidden;

        const FloatSides top = hn::InterleaveLower(kFloatSides, snappedX, snappedY);
        const FloatSides bottom = hn::InterleaveUpper(kFloatSides, snappedX, snappedY);
        const FloatSides hull = Span(Ordered(hn::Min(top, bottom)), Ordered(hn::Max(top, bottom)));
        const IntSides snapped =
            hn::Add(hn::NearestInt(hn::Clamp(hull, Floats4(-0x1p29f), Floats4(0x1p29f))), viewport_);
        const IntSides box = BoxOf(snapped);
        if (AnyEqual(box, Opposite(box))) return kHidden;
        StoreArea(box, placed.box);

        float xs[4], ys[4];
        hn::StoreU(snappedX, kFloatSides, xs);
        hn::StoreU(snappedY, kFloatSides, ys);
        const double anchorX = (placed.box.left - state_.viewport.x + 0.5) * kSubpixels;
        const double anchorY = (placed.box.top - state_.viewport.y + 0.5) * kSubpixels;
        const Corners at{{xs[0] - anchorX, xs[1] - anchorX, xs[2] - anchorX, xs[3] - anchorX},
                         {ys[0] - anchorY, ys[1] - anchorY, ys[2] - anchorY, ys[3] - anchorY}};
        const double area = at.Area();
        const CullMode face = area > 0 ? CullMode::CullClockwiseFace : CullMode::CullCounterClockwiseFace;
        if (area == 0 || state_.rasterizer.cullMode == face) return kHidden;

        Mapping& mapping = *chunk_.mappings.Append(1);
        MapCorners(at, quad, material.texels, mapping);
        mapping.turned = !at.IsUpright();
        mapping.projected = false;
        Outline* outline = mapping.turned || kSampled ? NewOutline(snapped) : nullptr;
        mapping.outline = outline;
        const Source source(quad, material);
        const Style style = Complete(quad, material, source, mapping, placed);
        const Style soft = kSampled ? Placed::kSoft : 0U;
        if (!mapping.turned) return style | soft;

        const bool trims = style == Style(Route::Turned) && at.IsParallelogram();
        const Silhouette* silhouette = trims ? Survey(material, source, mapping) : nullptr;
        if (silhouette && silhouette->visible.IsEmpty()) return kHidden;
        TraceOutline(at, mapping, material, silhouette, placed.box, kSampled, *outline);
        return style | soft | (silhouette && silhouette->opaque ? Placed::kOpaque : 0U);
    }

    /// Fills in all of a mapping but its coordinates, facing and outline.
    HWY_INLINE Style Complete(const SpriteQuad& quad, const Material& material, const Source& source, Mapping& mapping,
                              Placed& placed) const {
        const FloatSides outward = Span(Floats4(-1), Floats4(1)), ordered = Ordered(source.given);
        const FloatSides centres = hn::Sub(ordered, hn::Mul(outward, Floats4(0.5f)));
        const FloatSides middle = hn::Mul(hn::Add(ordered, Opposite(ordered)), Floats4(0.5f));
        const FloatSides bounds = hn::Div(Span(hn::Min(centres, middle), hn::Max(centres, middle)), source.textureSize);
        const bool unlimited = material.pipeline->stock && !material.clampsToSource;
        hn::StoreU(unlimited ? hn::Mul(outward, Floats4(kUnlimited)) : bounds, kFloatSides, &mapping.low.x);
        mapping.anchorX = placed.box.left;
        mapping.anchorY = placed.box.top;
        mapping.depth = quad.depth * transform_.depthScale + transform_.depthOffset;
        placed.mapping = &mapping;
        PrefetchForWriting(&mapping, kPrefetchBytes);

        const Style small = IsSmall(placed.box) ? Placed::kSmall : 0U;
        if (!material.fused || !IsWithinReach(source, mapping, placed.box)) return Style(Route::Shaded) | small;
        LevelChoice choice{.linear = material.linear};
        if (material.choosesLevel)
            choice = Sampler(material.texture, *material.sampler, scene_.level).ChooseLevel(mapping.perX, mapping.perY);
        if (choice.taps > 1) return Style(Route::Shaded) | small;
        mapping.level = std::uint8_t(choice.level);
        mapping.levelFraction = std::uint8_t(choice.fraction);
        mapping.linear = choice.linear;
        const bool opaque = !small && ReadsSurvey(mapping, material) && material.opacity->IsAllOpaque();
        return Style(mapping.turned ? Route::Turned : Route::Scaled) | small | (opaque ? Placed::kOpaque : 0U);
    }

    /// Whether every position in the box is small enough to be wrapped exactly. NaN is not.
    static HWY_INLINE bool IsWithinReach(const Source& source, const Mapping& mapping, Area box) {
        const auto reach = [&](int i) {
            return std::abs(mapping.origin[i]) + std::abs(mapping.perX[i]) * float(box.Width()) +
                   std::abs(mapping.perY[i]) * float(box.Height());
        };
        const FloatSides texels =
            hn::Add(hn::Mul(Twice(reach(0), reach(1)), source.textureSize), hn::Abs(source.given));
        return hn::AllTrue(kFloatSides, hn::Lt(texels, Floats4(0x1p21f)));
    }

    /// The silhouette of all that a mapped sprite can read, if that is known and its coordinates are precise enough.
    HWY_INLINE const Silhouette* Survey(const Material& material, const Source& source, const Mapping& mapping) const {
        if (!source.whole || !ReadsSurvey(mapping, material)) return nullptr;
        const Vector2 slopes =
            (glm::abs(mapping.perX) + glm::abs(mapping.perY)) * Vector2(material.texels.width, material.texels.height);
        if (std::min(slopes.x, slopes.y) < 0x1p-8f || std::max(slopes.x, slopes.y) > 8) return nullptr;
        IntSides read = source.texels;
        if (!material.clampsToSource) {
            if (kSampled && mapping.outline) {
                // A soft sprite is read at centres that lie outside it.
                const int margin = int(std::max(slopes.x, slopes.y) * float(reach_) / kSubpixels + 0.55f);
                const IntSides whole = WholeTexture(material);
                read = Span(hn::Max(hn::Sub(read, Ints4(margin)), whole), hn::Min(hn::Add(read, Ints4(margin)), whole));
            }
            // An unclamped point filter can stray into the next texel.
            if (!mapping.linear || (!material.clampsAtEdges && AnyEqual(read, WholeTexture(material)))) return nullptr;
            read = hn::Sub(read, Span(Ints4(1), Ints4(0)));
        } else if (mapping.linear) {
            read = Span(read, hn::Max(hn::Sub(read, Ints4(1)), hn::Add(Opposite(read), Ints4(1))));
        }
        Area area;
        StoreArea(read, area);
        return silhouettes_.Find(*material.opacity, area);
    }

    const Scene& scene_;
    const Run& run_;
    const frame::SpriteTransform& transform_;
    const frame::RenderState& state_;
    SilhouetteCache& silhouettes_;
    Chunk& chunk_;
    FloatSides scale_, translation_;
    IntSides viewport_, clipLow_, clipHigh_;
    int reach_;
};

HWY_NOINLINE Placed* PlaceSampled(const Scene& scene, const Run& run, SilhouetteCache& silhouettes, Chunk& chunk,
                                  std::span<const SpriteQuad> quads, Placed* next) {
    return Placer<true>(scene, run, silhouettes, chunk).Place(quads, next);
}

}  // namespace

void PlaceSprites(const Scene& scene, std::size_t first, std::size_t end, SilhouetteCache& silhouettes, Chunk& chunk) {
    // Placed sprites point into these, so they must not move.
    const auto makeRoom = [&](auto& items) {
        items.Reset();
        return items.Reserve(end - first);
    };
    makeRoom(chunk.mappings);
    makeRoom(chunk.outlines);
    Placed* next = makeRoom(chunk.placed);
    for (auto run = std::ranges::upper_bound(scene.runs, first, {}, &Run::end); first < end; ++run) {
        const std::size_t count = std::min(end, run->end) - first, skipped = run->count - (run->end - first);
        if (run->projected) next = PlaceProjected(scene, *run, skipped, skipped + count, chunk, next);
        else if (scene.samples && run->state->rasterizer.multiSampleAntiAlias)
            next = PlaceSampled(scene, *run, silhouettes, chunk, {run->quads + skipped, count}, next);
        else next = Placer<false>(scene, *run, silhouettes, chunk).Place({run->quads + skipped, count}, next);
        first += count;
    }
    chunk.placed.Truncate(next - chunk.placed.Data());
}

}  // namespace tessera::software::sprites::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::software::sprites {

PlaceFunction PickPlacer(simd::Level level) { return TESSERA_SIMD_PICK(level, PlaceSprites); }

}  // namespace tessera::software::sprites
#endif
