// The last step of every fused kernel: tint a vector of texels and blend it with the pixels beneath.
#if defined(TESSERA_SPRITES_SINKS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_SPRITES_SINKS_INL
#undef TESSERA_SPRITES_SINKS_INL
#else
#define TESSERA_SPRITES_SINKS_INL
#endif

#include <array>
#include <cstdint>
#include <type_traits>

#include "renderers/software/sprites/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::sprites::HWY_NAMESPACE {

/// What a sink is made from.
struct Brush {
    /// For MixSink, the weight of the new level instead.
    std::uint32_t tint;
    const BlendRecipe* recipe;
};

/// Adds bytes that sit in 16-bit lanes, up to 255.
HWY_INLINE Channels AddChannels(Channels a, Channels b) {
    const auto add = [](Shorts x, Shorts y) HWY_ATTR {
        return hn::BitCast(kShorts, AddPixels(hn::BitCast(kWords, x), hn::BitCast(kWords, y)));
    };
    return {add(a.redBlue, b.redBlue), add(a.greenAlpha, b.greenAlpha)};
}

/// For each byte, a fixed-point factor that multiplies every other byte by it, over 255, exactly rounded. It is the
/// nearest one, but for a few.
inline constexpr auto kTintFactors = [] {
    std::array<std::uint16_t, 256> factors{};
    for (int tint = 0; tint < 256; ++tint) factors[tint] = std::uint16_t((257 * tint + 1) / 2);
    for (const int tint : {152, 188, 194, 196, 208, 212, 214, 226, 232, 236, 244}) ++factors[tint];
    for (const int tint : {11, 19, 23, 29, 41, 43, 47, 59, 61, 67, 103, 255}) --factors[tint];
    return factors;
}();

/// Modulate by one colour, in one step.
class Tint {
public:
    HWY_INLINE explicit Tint(std::uint32_t color) : factors_{PairOf(color), PairOf(color >> 8)} {}

    HWY_INLINE Channels operator()(Channels colors) const {
        return {Weigh(colors.redBlue, factors_.redBlue), Weigh(colors.greenAlpha, factors_.greenAlpha)};
    }

    /// Gives the other lanes a tint of zero.
    HWY_INLINE void KeepOnly(LaneMask lanes) {
        const Shorts kept = hn::BitCast(kShorts, hn::VecFromMask(kWords, lanes));
        factors_ = {hn::And(factors_.redBlue, kept), hn::And(factors_.greenAlpha, kept)};
    }

private:
    static HWY_INLINE Shorts PairOf(std::uint32_t bytes) {
        return hn::BitCast(kShorts,
                           hn::Set(kWords, kTintFactors[bytes & 0xFF] | kTintFactors[bytes >> 16 & 0xFF] << 16));
    }

    Channels factors_;
};

template <Blending kBlending, bool kTinted>
class Sink {
public:
    HWY_INLINE explicit Sink(Brush brush) : tint_(brush.tint) {}

    HWY_INLINE Words operator()(Words texels, Words beneath) const {
        if constexpr (kTinted || kBlending > Blending::Add) return (*this)(Split(texels), beneath);
        else if constexpr (kBlending == Blending::Replace) return texels;
        else if constexpr (kBlending == Blending::Over) return Over(texels, beneath);
        else return AddPixels(texels, beneath);
    }

    HWY_INLINE Words operator()(Channels texels, Words beneath) const {
        const Channels source = kTinted ? tint_(texels) : texels;
        const Shorts alpha = AlphaOf(source), rest = Inverse(alpha);
        if constexpr (kBlending == Blending::Replace) {
            return Join(source);
        } else if constexpr (kBlending == Blending::Over) {
            return Join(AddChannels(source, Modulate(Split(beneath), {rest, rest})));
        } else if constexpr (kBlending == Blending::Add) {
            return AddPixels(Join(source), beneath);
        } else if constexpr (kBlending == Blending::Additive) {
            return AddPixels(Join(Modulate(source, {alpha, alpha})), beneath);
        } else {
            // The factors add up to 255, so the sum needs no clamp.
            const Channels old = Split(beneath);
            return Join({DivideBy255(hn::Add(hn::Mul(source.redBlue, alpha), hn::Mul(old.redBlue, rest))),
                         DivideBy255(hn::Add(hn::Mul(source.greenAlpha, alpha), hn::Mul(old.greenAlpha, rest)))});
        }
    }

    /// The same, but the pixels outside stay as they are.
    template <class Source>
    HWY_INLINE Words operator()(Source texels, Words beneath, LaneMask inside) const {
        // A clear source changes nothing, and is cheaper to make than a choice between two results.
        if constexpr (kBlending != Blending::Replace && kTinted) {
            Sink narrowed = *this;
            narrowed.tint_.KeepOnly(inside);
            return narrowed(texels, beneath);
        } else if constexpr (kBlending != Blending::Replace && std::is_same_v<Source, Words>) {
            return (*this)(hn::IfThenElseZero(inside, texels), beneath);
        } else {
            return hn::IfThenElse(inside, (*this)(texels, beneath), beneath);
        }
    }

private:
    Tint tint_;
};

/// Follows a BlendRecipe.
class RecipeSink {
public:
    HWY_INLINE explicit RecipeSink(Brush brush)
        : recipe_(*brush.recipe),
          tint_(brush.tint),
          source_(FactorOf(recipe_.source)),
          destination_(FactorOf(recipe_.destination)),
          plain_(recipe_.plain),
          tinted_(brush.tint != ~0U) {}

    HWY_INLINE Words operator()(Words texels, Words beneath) const { return (*this)(Split(texels), beneath); }

    HWY_INLINE Words operator()(Channels texels, Words beneath) const {
        const Channels source = tinted_ ? tint_(texels) : texels;
        const Words color = Join(source);
        const Words ofSource = Evaluate(source_, color, beneath), ofOld = Evaluate(destination_, color, beneath);
        if (!plain_) return Finish(recipe_, color, beneath, ofSource, ofOld);
        const Channels added = Terms(source, ofSource), kept = Terms(Split(beneath), ofOld);
        return Join({AddTerms(added.redBlue, kept.redBlue), AddTerms(added.greenAlpha, kept.greenAlpha)});
    }

private:
    struct Factor {
        Words fromSource, fromDestination, flip;
    };

    static HWY_INLINE Factor FactorOf(const BlendRecipe::Factor& factor) {
        alignas(16) static constexpr std::uint32_t kPixelStarts[4] = {0, 0x04040404, 0x08080808, 0x0C0C0C0C};
        const Words starts = hn::LoadDup128(kWords, kPixelStarts);
        return {hn::Add(starts, hn::Set(kWords, factor.fromSource)),
                hn::Add(starts, hn::Set(kWords, factor.fromDestination)), hn::Set(kWords, factor.flip)};
    }

    static HWY_INLINE Words Evaluate(const Factor& factor, Words source, Words destination) {
        return hn::Xor(hn::Or(hn::TableLookupBytesOr0(source, factor.fromSource),
                              hn::TableLookupBytesOr0(destination, factor.fromDestination)),
                       factor.flip);
    }

    static HWY_INLINE Channels Terms(Channels colors, Words factors) {
        const Channels by = Split(factors);
        return {hn::Mul(colors.redBlue, by.redBlue), hn::Mul(colors.greenAlpha, by.greenAlpha)};
    }

    /// The rare features: saturation, and functions other than Add.
    static HWY_INLINE Words Finish(const BlendRecipe& recipe, Words source, Words old, Words ofSource, Words ofOld) {
        const auto least = [](Words a, Words b) HWY_ATTR {
            return hn::BitCast(kWords, hn::Min(hn::BitCast(kBytes, a), hn::BitCast(kBytes, b)));
        };
        if (recipe.source.saturation | recipe.destination.saturation) {
            const Words room = ShuffleWithinPixels<0x03030303>(least(source, hn::Not(old)));
            ofSource = hn::OrAnd(ofSource, room, hn::Set(kWords, recipe.source.saturation));
            ofOld = hn::OrAnd(ofOld, room, hn::Set(kWords, recipe.destination.saturation));
        }
        const Channels a = Terms(Split(source), ofSource), b = Terms(Split(old), ofOld);
        Words result = hn::Zero(kWords);
        const auto take = [&](BlendFunction function, auto evaluate) HWY_ATTR {
            if (const std::uint32_t channels = recipe.channelsOf[int(function)])
                result = hn::OrAnd(result, evaluate(), hn::Set(kWords, channels));
        };
        take(BlendFunction::Add,
             [&]() HWY_ATTR { return Join({AddTerms(a.redBlue, b.redBlue), AddTerms(a.greenAlpha, b.greenAlpha)}); });
        take(BlendFunction::Subtract, [&]() HWY_ATTR { return Difference(a, b); });
        take(BlendFunction::ReverseSubtract, [&]() HWY_ATTR { return Difference(b, a); });
        take(BlendFunction::Min, [&]() HWY_ATTR { return least(source, old); });
        take(BlendFunction::Max, [&]() HWY_ATTR { return hn::Not(least(hn::Not(source), hn::Not(old))); });
        return result;
    }

    static HWY_INLINE Words Difference(Channels a, Channels b) {
        return Join({SubtractTerms(a.redBlue, b.redBlue), SubtractTerms(a.greenAlpha, b.greenAlpha)});
    }

    const BlendRecipe& recipe_;
    Tint tint_;
    Factor source_, destination_;
    bool plain_, tinted_;
};

/// Mixes a smaller mip level into the larger one beneath.
class MixSink {
public:
    HWY_INLINE explicit MixSink(Brush brush) : weight_(MixWeight(hn::Set(kInts, int(brush.tint)))) {}

    HWY_INLINE Words operator()(Words texels, Words beneath) const { return (*this)(Split(texels), beneath); }
    HWY_INLINE Words operator()(Channels texels, Words beneath) const {
        return Join(Mix(Split(beneath), texels, weight_));
    }

private:
    Shorts weight_;
};

}  // namespace tessera::software::sprites::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
