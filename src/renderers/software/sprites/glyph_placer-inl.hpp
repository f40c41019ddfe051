// Places small sprites at unit scale, such as glyphs, with one in each lane. The results are those of placing each
// alone.
#if defined(TESSERA_SPRITES_GLYPH_PLACER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_SPRITES_GLYPH_PLACER_INL
#undef TESSERA_SPRITES_GLYPH_PLACER_INL
#else
#define TESSERA_SPRITES_GLYPH_PLACER_INL
#endif

#include <algorithm>
#include <cstddef>

#include "renderers/software/sprites/lanes-inl.hpp"
#include "simd/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::sprites::HWY_NAMESPACE {
namespace records = simd::HWY_NAMESPACE;

/// For a run whose transform keeps sprites upright.
class GlyphPlacer {
public:
    GlyphPlacer(const Scene& scene, const Run& run)
        : materials_(scene.materials.data()), run_(run), transform_(*run.transform), state_(*run.state) {}

    /// A cheap guess at whether this sprite, and so those after it, will do.
    HWY_INLINE bool Suits(const frame::SpriteQuad& quad) const {
        const float width = quad.xAxis.x * transform_.xAxis.x;
        return width == quad.sourceTo.x - quad.sourceFrom.x &&
               width * (quad.sourceTo.y - quad.sourceFrom.y) < kWorthCulling;
    }

    /// Places kLanes sprites and returns the end of what it wrote; or null, unless all are such and of one texture.
    HWY_NOINLINE Placed* Place(const frame::SpriteQuad* quads, Placed* next) const {
        std::uint32_t otherTextures = 0;
#pragma GCC unroll 16
        for (int lane = 1; lane < kLanes; ++lane) otherTextures |= quads[lane].texture ^ quads[0].texture;
        const std::uint32_t index = run_.firstMaterial + quads[0].texture;
        const Material& material = materials_[index];
        if (otherTextures != 0 || !material.fusedAtUnitScale) return nullptr;

        static_assert(offsetof(frame::SpriteQuad, yAxis) == 16 && offsetof(frame::SpriteQuad, sourceTo) == 32 &&
                      offsetof(frame::SpriteQuad, color) == 44);
        const auto [x, y, width, rise] = Load(quads, 0);
        const auto [lean, height, fromX, fromY] = Load(quads, 4);
        const auto [toX, toY, givenDepth, color] = Load(quads, 8);
        const Rect& clip = state_.clip;
        const Sides across = SidesOf(x, width, fromX, toX,
                                     {transform_.xAxis.x, transform_.translation.x, state_.viewport.x, clip.x,
                                      clip.width, material.texels.width});
        const Sides down = SidesOf(y, height, fromY, toY,
                                   {transform_.yAxis.y, transform_.translation.y, state_.viewport.y, clip.y,
                                    clip.height, material.texels.height});
        const Floats zero = hn::Zero(kFloats);
        const Floats depth = hn::Add(hn::Mul(givenDepth, hn::Set(kFloats, transform_.depthScale)),
                                     hn::Set(kFloats, transform_.depthOffset));
        const auto plain = hn::And(hn::And(hn::Eq(rise, zero), hn::Eq(lean, zero)),
                                   hn::And(hn::Ge(depth, zero), hn::Le(depth, hn::Set(kFloats, 1))));
        const Ints pixels = hn::Mul(hn::Sub(across.end, across.first), hn::Sub(down.end, down.first));
        const Ints fractions = hn::And(hn::Or(across.shift, down.shift), Int(material.linear ? kSubtexels - 1 : 0));
        const IntMask copied = hn::Eq(fractions, Int(0));
        const IntMask suits = hn::And(hn::And(across.atUnitScale, down.atUnitScale),
                                      hn::And(hn::RebindMask(kInts, plain), hn::Lt(pixels, Int(kWorthCulling))));
        if (!hn::AllTrue(kInts, material.clampsAtEdges ? suits : hn::And(suits, copied))) return nullptr;

        const int common = int(index << Placed::kMaterialShift | Placed::kSmall);
        const Ints style =
            hn::Or(hn::IfThenElse(copied, Int(common | int(Route::Copy)), Int(common | int(Route::Shifted))),
                   hn::IfThenZeroElse(hn::Eq(hn::BitCast(kInts, color), Int(-1)), Int(Placed::kTinted)));
        const Ints half = hn::IfThenElseZero(copied, Int(kHalfTexel));
        const bool clamps = material.clampsToSource;
        static_assert(sizeof(Placed) == 32 && offsetof(Placed, unit) == 16);
        Store(next, 0, Pair(across.first, down.first), Pair(across.end, down.end), hn::BitCast(kInts, color), style);
        Store(next, 4, hn::Add(across.shift, half), hn::Add(down.shift, half),
              clamps ? Pair(across.from, down.from) : Int(0),
              clamps ? Pair(across.to, down.to) : Int(material.texels.width | material.texels.height << 16));
        if (hn::AllTrue(kInts, hn::Gt(pixels, Int(0)))) return next + kLanes;
        return std::remove_if(next, next + kLanes, [](const Placed& placed) { return placed.box.IsEmpty(); });
    }

private:
    using IntMask = hn::Mask<hn::ScalableTag<std::int32_t>>;

    /// What the sprites share along one axis.
    struct Space {
        float scale, translation;
        int viewport, clipStart, clipSize, texels;
    };

    /// Along one axis: the clipped pixels, the texels, and Placed::Unit's shift.
    struct Sides {
        Ints first, end, from, to, shift;
        IntMask atUnitScale;
    };

    static HWY_INLINE Ints Int(int value) { return hn::Set(kInts, value); }
    static HWY_INLINE Ints Pair(Ints low, Ints high) { return hn::Or(low, hn::ShiftLeft<16>(high)); }

    static HWY_INLINE Sides SidesOf(Floats start, Floats size, Floats from, Floats to, const Space& space) {
        const Floats scale = hn::Set(kFloats, space.scale), translation = hn::Set(kFloats, space.translation);
        const Floats perPixel = hn::Set(kFloats, kSubpixels), most = hn::Set(kFloats, 0x1p22f);
        const Floats nearSide = hn::Mul(hn::Add(hn::Mul(start, scale), translation), perPixel);
        const Floats farSide = hn::Mul(hn::Add(hn::Mul(hn::Add(start, size), scale), translation), perPixel);
        const Ints viewport = Int(space.viewport * kSubpixels), rounding = Int(kSubpixels / 2 - 1);
        const Ints low = hn::Add(SmallTexelPosition(nearSide), viewport),
                   high = hn::Add(SmallTexelPosition(farSide), viewport);
        const Ints first = SmallTexelPosition(from), end = SmallTexelPosition(to);
        const Ints shift = hn::Sub(hn::ShiftLeft<kSubtexelBits>(first), low);

        const auto modest = hn::And(hn::Lt(hn::Abs(nearSide), most), hn::Lt(hn::Abs(farSide), most));
        const auto whole =
            hn::And(hn::Eq(hn::ConvertTo(kFloats, first), from), hn::Eq(hn::ConvertTo(kFloats, end), to));
        const auto inside = hn::And(hn::And(hn::Ge(from, hn::Zero(kFloats)), hn::Lt(from, to)),
                                    hn::Le(to, hn::Set(kFloats, float(space.texels))));
        const Ints clipLow = Int(space.clipStart), clipHigh = Int(space.clipStart + space.clipSize);
        return {hn::Clamp(hn::ShiftRight<kSubtexelBits>(hn::Add(low, rounding)), clipLow, clipHigh),
                hn::Clamp(hn::ShiftRight<kSubtexelBits>(hn::Add(high, rounding)), clipLow, clipHigh),
                first,
                end,
                shift,
                hn::And(hn::RebindMask(kInts, hn::And(modest, hn::And(whole, inside))),
                        hn::Eq(shift, hn::Sub(hn::ShiftLeft<kSubtexelBits>(end), high)))};
    }

    /// Four of each quad's 32-bit fields, from number `field` on.
    static HWY_INLINE records::Fields Load(const frame::SpriteQuad* quads, int field) {
        return records::LoadRecords([&](int lane) HWY_ATTR {
            return hn::LoadU(records::kRecord, reinterpret_cast<const float*>(quads + lane) + field);
        });
    }

    static HWY_INLINE void Store(Placed* placed, int field, Ints a, Ints b, Ints c, Ints d) {
        records::StoreRecords(
            {hn::BitCast(kFloats, a), hn::BitCast(kFloats, b), hn::BitCast(kFloats, c), hn::BitCast(kFloats, d)},
            [&](int lane, records::Record record) HWY_ATTR {
                // As bytes, which may alias the fields.
                const hn::Full128<std::uint8_t> bytes;
                hn::StoreU(hn::BitCast(bytes, record), bytes,
                           reinterpret_cast<std::uint8_t*>(placed + lane) + 4 * field);
            });
    }

    const Material* materials_;
    const Run& run_;
    const frame::SpriteTransform& transform_;
    const frame::RenderState& state_;
};

}  // namespace tessera::software::sprites::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
