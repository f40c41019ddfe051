#include "renderers/software/pixels/blender.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "renderers/software/pixels/texel_spans.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "renderers/software/pixels/blender.cpp"
#include <hwy/foreach_target.h>

#include "renderers/software/pixels/codec-inl.hpp"
#include "simd/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::HWY_NAMESPACE {
namespace {
using namespace codec;
using Setup = Blender::Setup;

/// The values that factors are made of: bytes in 16-bit lanes, or floats.
template <class Vector>
struct Operands {
    Vector source, destination, sourceAlpha, destinationAlpha, constant, one;
};

template <class Vector>
HWY_INLINE Vector Factor(Blend blend, const Operands<Vector>& in) {
    switch (blend) {
        case Blend::One: return in.one;
        case Blend::SourceColor: return in.source;
        case Blend::InverseSourceColor: return hn::Sub(in.one, in.source);
        case Blend::SourceAlpha: return in.sourceAlpha;
        case Blend::InverseSourceAlpha: return hn::Sub(in.one, in.sourceAlpha);
        case Blend::DestinationColor: return in.destination;
        case Blend::InverseDestinationColor: return hn::Sub(in.one, in.destination);
        case Blend::DestinationAlpha: return in.destinationAlpha;
        case Blend::InverseDestinationAlpha: return hn::Sub(in.one, in.destinationAlpha);
        case Blend::BlendFactor: return in.constant;
        case Blend::InverseBlendFactor: return hn::Sub(in.one, in.constant);
        case Blend::SourceAlphaSaturation: {
            const Vector room = hn::Sub(in.one, in.destinationAlpha);
            return hn::IfThenElse(hn::Lt(in.sourceAlpha, room), in.sourceAlpha, room);
        }
        default: return hn::Xor(in.one, in.one);
    }
}

/// Zero removes even an infinity.
template <class Vector>
HWY_INLINE Vector Term(Vector value, Blend blend, const Operands<Vector>& in) {
    return blend == Blend::Zero ? hn::Xor(value, value) : hn::Mul(value, Factor(blend, in));
}

HWY_INLINE Floats AddTerms(Floats a, Floats b) { return hn::Add(a, b); }
HWY_INLINE Floats SubtractTerms(Floats a, Floats b) { return hn::Sub(a, b); }
using HWY_NAMESPACE::AddTerms;
using HWY_NAMESPACE::SubtractTerms;

template <class Vector>
HWY_INLINE Vector Evaluate(BlendEquation equation, const Operands<Vector>& in) {
    const Vector source = Term(in.source, equation.source, in);
    const Vector destination = Term(in.destination, equation.destination, in);
    switch (equation.function) {
        case BlendFunction::Add: return AddTerms(source, destination);
        case BlendFunction::Subtract: return SubtractTerms(source, destination);
        case BlendFunction::ReverseSubtract: return SubtractTerms(destination, source);
        case BlendFunction::Min: return hn::IfThenElse(hn::Lt(in.source, in.destination), in.source, in.destination);
        default: return hn::IfThenElse(hn::Lt(in.destination, in.source), in.source, in.destination);
    }
}

/// The usual states, which get kernels of their own.
enum class Shortcut { Replace, Over, Add, NonPremultiplied, Additive, None };

constexpr std::array<BlendEquation, int(Shortcut::None)> kShortcutEquations{
    {{Blend::One, Blend::Zero},
     {Blend::One, Blend::InverseSourceAlpha},
     {Blend::One, Blend::One},
     {Blend::SourceAlpha, Blend::InverseSourceAlpha},
     {Blend::SourceAlpha, Blend::One}}};

constexpr BlendEquation EquationOf(Shortcut shortcut) {
    return shortcut == Shortcut::None ? BlendEquation{} : kShortcutEquations[int(shortcut)];
}

// ---- Color and ColorBgra

HWY_INLINE Words BlendBytes(BlendEquation color, BlendEquation alpha, Words source, Words destination, Words constant) {
    const Channels s = Split(source), d = Split(destination), k = Split(constant);
    const Shorts sourceAlpha = AlphaOf(source), destinationAlpha = AlphaOf(destination), one = hn::Set(kShorts, 255);
    const Operands<Shorts> redBlue{s.redBlue, d.redBlue, sourceAlpha, destinationAlpha, k.redBlue, one};
    const Operands<Shorts> greenAlpha{s.greenAlpha, d.greenAlpha, sourceAlpha, destinationAlpha, k.greenAlpha, one};
    Channels result{Evaluate(color, redBlue), Evaluate(color, greenAlpha)};
    if (alpha != color) result.greenAlpha = hn::OddEven(Evaluate(alpha, greenAlpha), result.greenAlpha);
    return Join(result);
}

HWY_INLINE Words BytesAt(const std::uint32_t* rgba, int lane) { return hn::LoadU(kWords, rgba + lane); }

HWY_INLINE Words BytesAt(const shader::Row* rgba, int lane) {
    // ByteFromUnit, with fewer steps: the rounder leaves each byte at the bottom of a float's bits.
    const auto byte = [](Floats value) HWY_ATTR {
        const Floats scaled = ClampProduct(hn::Mul(value, Constant(255)), Constant(0), Constant(255));
        return hn::BitCast(kWords, hn::Add(scaled, Constant(0x1.8p23f)));
    };
    const auto [r, g, b, a] = LoadRows(rgba, lane).channels;
    const Words redGreen = hn::Or(byte(r), hn::ShiftLeft<8>(byte(g)));
    const Words blueAlpha = hn::Or(hn::ShiftLeft<16>(byte(b)), hn::ShiftLeft<24>(byte(a)));
    return hn::BitCast(kWords, hn::OddEven(hn::BitCast(kShorts, blueAlpha), hn::BitCast(kShorts, redGreen)));
}

template <Shortcut kShortcut, class Source>
void BlendByteSpan(const Setup& setup, const Source* rgba, std::byte* pixels, int count) {
    const bool swapped = setup.format == SurfaceFormat::ColorBgra;
    const auto inTargetOrder = [swapped](Words words) HWY_ATTR { return swapped ? SwapRedAndBlue(words) : words; };
    const BlendEquation color = setup.color, alpha = setup.alpha;
    const Words constant = inTargetOrder(hn::Set(kWords, std::bit_cast<std::uint32_t>(setup.factor)));
    // Moves bit n of the mask to byte n.
    const Words written = inTargetOrder(hn::Set(kWords, (unsigned(setup.channels) * 0x204081 & 0x01010101) * 0xFF));

    for (int i = 0; i < count; i += kLanes) {
        Words result = inTargetOrder(BytesAt(rgba, i));
        if constexpr (kShortcut != Shortcut::Replace) {
            const Words old = LoadWords(pixels + 4 * i);
            if constexpr (kShortcut == Shortcut::Over) {
                result = Over(result, old);
            } else if constexpr (kShortcut == Shortcut::Add) {
                result = AddPixels(result, old);
            } else if constexpr (kShortcut == Shortcut::None) {
                result = BlendBytes(color, alpha, result, old, constant);
                result = hn::Or(hn::And(written, result), hn::AndNot(written, old));
            } else {
                result = BlendBytes(EquationOf(kShortcut), EquationOf(kShortcut), result, old, constant);
            }
        }
        StoreWords(result, pixels + 4 * i);
    }
}

// ---- Every other format

void ReplaceSpan(const Setup& setup, const shader::Row* rgba, std::byte* pixels, int count) {
    setup.spans->CodecOf(setup.format).encode(rgba, count, pixels);
}

template <bool kClamped, Shortcut kShortcut>
void BlendFloatSpan(const Setup& setup, const shader::Row* rgba, std::byte* pixels, int count) {
    const SpanCodec& codec = setup.spans->CodecOf(setup.format);
    const auto sourceAt = [rgba](int channel, int lane) HWY_ATTR {
        const Floats value = hn::Load(kFloats, rgba[channel].lanes + lane);
        return kClamped ? Saturate(value) : value;
    };
    shader::Row stored[4];
    codec.decode(pixels, count, stored);
    // Alpha is last, since the others read its old value.
    for (int c = 0; c < 4; ++c) {
        if (((unsigned(setup.channels) & setup.storedChannels) >> c & 1) == 0) continue;
        const BlendEquation equation = kShortcut != Shortcut::None ? EquationOf(kShortcut)
                                       : c == 3                    ? setup.alpha
                                                                   : setup.color;
        const Floats constant = Constant(kShortcut == Shortcut::None ? setup.factor.ToVector()[c] : 0);
        for (int i = 0; i < count; i += kLanes) {
            const Operands<Floats> in{sourceAt(c, i), hn::Load(kFloats, stored[c].lanes + i),
                                      sourceAt(3, i), hn::Load(kFloats, stored[3].lanes + i),
                                      constant,       Constant(1)};
            hn::Store(Evaluate(equation, in), kFloats, stored[c].lanes + i);
        }
    }
    codec.encode(stored, count, pixels);
}

Shortcut ShortcutFor(const Setup& setup) {
    if (setup.channels != ColorWriteChannels::All || setup.color != setup.alpha) return Shortcut::None;
    return Shortcut(std::ranges::find(kShortcutEquations, setup.color) - kShortcutEquations.begin());
}

template <bool kClamped>
Blender::Kernel<shader::Row> FloatKernel(const Setup& setup) {
    using enum Shortcut;
    static constexpr Blender::Kernel<shader::Row> kKernels[] = {ReplaceSpan,
                                                                BlendFloatSpan<kClamped, Over>,
                                                                BlendFloatSpan<kClamped, Add>,
                                                                BlendFloatSpan<kClamped, NonPremultiplied>,
                                                                BlendFloatSpan<kClamped, Additive>,
                                                                BlendFloatSpan<kClamped, None>};
    return kKernels[int(ShortcutFor(setup))];
}

template <class Source>
Blender::Kernel<Source> ByteKernel(const Setup& setup) {
    using enum Shortcut;
    static constexpr Blender::Kernel<Source> kKernels[] = {
        BlendByteSpan<Replace, Source>,          BlendByteSpan<Over, Source>,     BlendByteSpan<Add, Source>,
        BlendByteSpan<NonPremultiplied, Source>, BlendByteSpan<Additive, Source>, BlendByteSpan<None, Source>};
    return kKernels[int(ShortcutFor(setup))];
}

std::pair<Blender::Kernel<shader::Row>, Blender::Kernel<std::uint32_t>> BlendKernels(const Setup& setup) {
    if (IsByteColor(setup.format)) return {ByteKernel<shader::Row>(setup), ByteKernel<std::uint32_t>(setup)};
    return {Describe(setup.format).floatBits == 0 ? FloatKernel<true>(setup) : FloatKernel<false>(setup), nullptr};
}

}  // namespace
}  // namespace tessera::software::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::software {
namespace {

Blend ForAlpha(Blend blend) { return blend == Blend::SourceAlphaSaturation ? Blend::One : blend; }

}  // namespace

Blender::Blender(const BlendState& state, int target, SurfaceFormat format, simd::Level level)
    : setup_{{state.colorSource, state.colorDestination, state.colorFunction},
             {ForAlpha(state.alphaSource), ForAlpha(state.alphaDestination), state.alphaFunction},
             state.blendFactor,
             state.writeChannels[target],
             format,
             format == SurfaceFormat::Alpha8 ? 8U : (1U << Describe(format).channels) - 1,
             &TexelSpansFor(level)},
      readsDestination_(setup_.color != BlendEquation{} || setup_.alpha != BlendEquation{} ||
                        setup_.channels != ColorWriteChannels::All) {
    std::tie(floats_, bytes_) = TESSERA_SIMD_PICK(level, BlendKernels)(setup_);
}

Filler::Filler(Vector4 color, SurfaceFormat format, simd::Level level)
    : texelBytes_(Describe(format).blockBytes), spans_(&TexelSpansFor(level)) {
    shader::Row rgba[4];
    for (int c = 0; c < 4; ++c) std::fill_n(rgba[c].lanes, shader::kLaneGroup, color[c]);
    spans_->EncodeExactly(format, rgba, int(pattern_.size()) / texelBytes_, pattern_.data());
}

void Filler::Fill(const PixelBuffer& target, const Rect& area) const {
    if (area.IsEmpty()) return;
    spans_->fill(pattern_.data(), target.Row(area.y) + area.x * texelBytes_, std::size_t(area.width) * texelBytes_,
                 area.height, target.stride);
}

}  // namespace tessera::software
#endif
