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

HWY_INLINE Words BytesAt(const shader::Row& r, const shader::Row& g, const shader::Row& b, const shader::Row& a,
                         int lane) {
    // ByteFromUnit, with fewer steps: the rounder leaves each byte at the bottom of a float's bits.
    const auto byte = [lane](const shader::Row& row) HWY_ATTR {
        const Floats value = hn::Load(kFloats, row.lanes + lane);
        const Floats scaled = ClampProduct(hn::Mul(value, Constant(255)), Constant(0), Constant(255));
        return hn::BitCast(kWords, hn::Add(scaled, Constant(0x1.8p23f)));
    };
    const Words redGreen = hn::Or(byte(r), hn::ShiftLeft<8>(byte(g)));
    const Words blueAlpha = hn::Or(hn::ShiftLeft<16>(byte(b)), hn::ShiftLeft<24>(byte(a)));
    return hn::BitCast(kWords, hn::OddEven(hn::BitCast(kShorts, blueAlpha), hn::BitCast(kShorts, redGreen)));
}

template <Shortcut kShortcut>
void BlendByteSpan(const Setup& setup, const shader::Row* rgba, std::byte* pixels, int count, Scatter scatter) {
    // In two loops, as one would wait on its own long chain.
    Words sources[shader::kBatchLanes / kLanes];
    const unsigned vectors = unsigned(count + kLanes - 1) / kLanes;
    const bool swapped = setup.format == SurfaceFormat::ColorBgra;
    const shader::Row *red = rgba + (swapped ? 2 : 0), *blue = rgba + (swapped ? 0 : 2);
    if (kShortcut == Shortcut::Replace && !scatter.offsets) {
        for (int i = 0; i < count; i += kLanes) StoreWords(BytesAt(*red, rgba[1], *blue, rgba[3], i), pixels + 4 * i);
        return;
    }
    for (unsigned v = 0; v < vectors; ++v) sources[v] = BytesAt(*red, rgba[1], *blue, rgba[3], int(v * kLanes));

    const auto inTargetOrder = [swapped](Words words) HWY_ATTR { return swapped ? SwapRedAndBlue(words) : words; };
    const BlendEquation color = setup.color, alpha = setup.alpha;
    const Words constant = inTargetOrder(hn::Set(kWords, std::bit_cast<std::uint32_t>(setup.factor)));
    // Moves bit n of the mask to byte n.
    const Words written = inTargetOrder(hn::Set(kWords, (unsigned(setup.channels) * 0x204081 & 0x01010101) * 0xFF));
    const auto blend = [&](Words source, Words old) HWY_ATTR {
        if constexpr (kShortcut == Shortcut::Replace) return source;
        else if constexpr (kShortcut == Shortcut::Over) return Over(source, old);
        else if constexpr (kShortcut == Shortcut::Add) return AddPixels(source, old);
        else if constexpr (kShortcut == Shortcut::None)
            return hn::Or(hn::And(written, BlendBytes(color, alpha, source, old, constant)), hn::AndNot(written, old));
        else return BlendBytes(EquationOf(kShortcut), EquationOf(kShortcut), source, old, constant);
    };
    if (!scatter.offsets) {
        for (unsigned v = 0; v < vectors; ++v, pixels += 4 * kLanes)
            StoreWords(blend(sources[v], LoadWords(pixels)), pixels);
        return;
    }
    for (std::size_t v = 0; v < vectors; ++v) {
        std::byte* at = pixels + 4 * std::ptrdiff_t(scatter.offsets[v]);
        const Words old = LoadWords(at), mask = hn::Load(kWords, scatter.masks + v * kLanes);
        // Under these states a clear source changes nothing.
        if constexpr (kShortcut != Shortcut::Replace && kShortcut != Shortcut::None)
            StoreWords(blend(hn::And(sources[v], mask), old), at);
        else StoreWords(hn::IfVecThenElse(mask, blend(sources[v], old), old), at);
    }
}

// ---- Every other format

Shortcut ShortcutFor(const Setup& setup) {
    if (setup.channels != ColorWriteChannels::All || setup.color != setup.alpha) return Shortcut::None;
    return Shortcut(std::ranges::find(kShortcutEquations, setup.color) - kShortcutEquations.begin());
}

HWY_NOINLINE void BlendAnyhow(const Setup& setup, Rgba& source, const Rgba& old) {
    const Floats sourceAlpha = source.channels[3];
    const Vector4 factor = setup.factor.ToVector();
    for (int c = 0; c < 4; ++c) {
        const Operands<Floats> in{source.channels[c], old.channels[c],     sourceAlpha,
                                  old.channels[3],    Constant(factor[c]), Constant(1)};
        const bool written = (unsigned(setup.channels) >> c & 1) != 0;
        source.channels[c] = written ? Evaluate(c == 3 ? setup.alpha : setup.color, in) : old.channels[c];
    }
}

bool Fades(Shortcut shortcut) { return shortcut == Shortcut::Over || shortcut == Shortcut::NonPremultiplied; }

/// A source of all zeros leaves a texel's very bits, and an opaque one that fades it hides even an infinity. So the
/// sprite renderer may leave such pixels out. Returns the lanes that change.
HWY_INLINE Words BlendUsually(Shortcut shortcut, Rgba& source, const Rgba& old) {
    auto& [red, green, blue, alpha] = source.channels;
    const Words bits = hn::BitCast(kWords, hn::Or(hn::Or(red, green), hn::Or(blue, alpha)));
    const Floats weight = alpha, rest = hn::Sub(Constant(1), alpha);
    if (shortcut == Shortcut::NonPremultiplied || shortcut == Shortcut::Additive) {
#pragma GCC unroll 4
        for (Floats& channel : source.channels) channel = hn::Mul(channel, weight);
    }
    const bool fades = Fades(shortcut);
    const auto hides = hn::Eq(rest, hn::Zero(kFloats));
#pragma GCC unroll 4
    for (int c = 0; c < 4; ++c)
        source.channels[c] = hn::Add(
            source.channels[c], fades ? hn::IfThenZeroElse(hides, hn::Mul(old.channels[c], rest)) : old.channels[c]);
    return hn::Not(hn::VecFromMask(kWords, hn::Eq(bits, hn::Zero(kWords))));
}

HWY_INLINE std::byte* VectorAt(std::byte* pixels, int pixelBytes, Scatter scatter, int lane) {
    return pixels + pixelBytes * std::ptrdiff_t(scatter.offsets ? scatter.offsets[unsigned(lane) / kLanes] : lane);
}

HWY_INLINE Words MaskAt(Scatter scatter, int lane) {
    return scatter.offsets ? hn::Load(kWords, scatter.masks + lane) : hn::Set(kWords, ~0U);
}

template <SurfaceFormat kFormat>
HWY_NOINLINE void BlendTexels(const Setup& setup, const shader::Row* rgba, std::byte* pixels, int count,
                              Scatter scatter, int first) {
    constexpr Packing kPacking = PackingOf(kFormat);
    const Shortcut shortcut = ShortcutFor(setup);
    const bool reads = scatter.offsets || shortcut != Shortcut::Replace;
    for (int i = first; i < count; i += kLanes) {
        std::byte* at = VectorAt(pixels, kPacking.bytes, scatter, i);
        const Packed old = reads ? LoadPacked<kPacking.bytes>(at) : Packed{};
        Words changed = MaskAt(scatter, i);
        Rgba color = LoadRows(rgba, i);
        if (shortcut != Shortcut::Replace) {
#pragma GCC unroll 4
            for (Floats& channel : color.channels)
                channel = kPacking.encoding == Encoding::Float ? channel : Saturate(channel);
            const Rgba beneath = Decode<kFormat>(old);
            if (shortcut == Shortcut::None) {
                // Copies, so that the usual case stays in registers.
                Rgba blended = color;
                BlendAnyhow(setup, blended, Rgba(beneath));
                color = blended;
            } else {
                changed = hn::And(changed, BlendUsually(shortcut, color, beneath));
            }
        }
        Packed result = Encode<kFormat>(color);
#pragma GCC unroll 4
        for (int word = 0; 4 * word < kPacking.bytes; ++word)
            result.words[word] = hn::IfVecThenElse(changed, result.words[word], old.words[word]);
        StorePacked<kPacking.bytes>(result, at);
    }
}

template <SurfaceFormat kFormat>
void BlendTexelSpan(const Setup& setup, const shader::Row* rgba, std::byte* pixels, int count, Scatter scatter) {
    BlendTexels<kFormat>(setup, rgba, pixels, count, scatter, 0);
}

/// The curves are long chains of steps that wait for each other, so each stage is a loop of its own over the batch.
void BlendSrgbSpan(const Setup& setup, const shader::Row* rgba, std::byte* pixels, int count, Scatter scatter) {
    constexpr SurfaceFormat kFormat = SurfaceFormat::ColorSrgb;
    const Shortcut shortcut = ShortcutFor(setup);
    if (shortcut == Shortcut::None) return BlendTexelSpan<kFormat>(setup, rgba, pixels, count, scatter);

    constexpr int kMost = shader::kBatchLanes / kLanes;
    const int vectors = (count + kLanes - 1) / kLanes;
    const bool replaces = shortcut == Shortcut::Replace, fades = Fades(shortcut);
    const bool reads = scatter.offsets || !replaces;
    Rgba colors[kMost], beneath[kMost];
    Words old[kMost], changed[kMost];
    int showing[kMost], shown = 0;
    for (int v = 0; v < vectors; ++v) {
        Rgba color = LoadRows(rgba, v * kLanes);
#pragma GCC unroll 4
        for (int c = 0; c < 4; ++c) colors[v].channels[c] = color.channels[c] = Saturate(color.channels[c]);
        const Words mask = changed[v] = MaskAt(scatter, v * kLanes);
        old[v] = reads ? LoadWords(VectorAt(pixels, 4, scatter, v * kLanes)) : hn::Zero(kWords);
        const auto soft = hn::And(hn::Ne(color.channels[3], Constant(1)), hn::MaskFromVec(hn::BitCast(kFloats, mask)));
        showing[shown] = v;
        shown += fades ? !hn::AllFalse(kFloats, soft) : !replaces;
    }
    for (int i = 0; i < shown; ++i) beneath[i] = Decode<kFormat>({old[showing[i]]});
    for (int i = 0; i < shown; ++i) {
        const int v = showing[i];
        changed[v] = hn::And(changed[v], BlendUsually(shortcut, colors[v], beneath[i]));
    }
    Words results[kMost];
    for (int v = 0; v < vectors; ++v) results[v] = Encode<kFormat>(colors[v]).words[0];

    for (int v = 0; v < vectors; ++v) {
        std::byte* at = VectorAt(pixels, 4, scatter, v * kLanes);
        const Words now = scatter.offsets ? LoadWords(at) : old[v];
        // Unless an earlier vector of the batch overlapped this one.
        if (hn::AllTrue(kWords, hn::Eq(hn::And(hn::Xor(now, old[v]), changed[v]), hn::Zero(kWords))))
            StoreWords(hn::IfVecThenElse(changed[v], results[v], now), at);
        else BlendTexels<kFormat>(setup, rgba, pixels, (v + 1) * kLanes, scatter, v * kLanes);
    }
}

template <SurfaceFormat kFormat>
struct KernelEntry {
    static constexpr Blender::Kernel kValue = [] {
        if constexpr (IsByteColor(kFormat)) return Blender::Kernel{};
        else if constexpr (kFormat == SurfaceFormat::ColorSrgb) return &BlendSrgbSpan;
        else return &BlendTexelSpan<kFormat>;
    }();
};

Blender::Kernel BlendKernel(const Setup& setup) {
    using enum Shortcut;
    static constexpr Blender::Kernel kOfBytes[] = {BlendByteSpan<Replace>,  BlendByteSpan<Over>,
                                                   BlendByteSpan<Add>,      BlendByteSpan<NonPremultiplied>,
                                                   BlendByteSpan<Additive>, BlendByteSpan<None>};
    static constexpr auto kOfFormats = TableOfFormats<Blender::Kernel, KernelEntry>(kEveryFormat);
    return IsByteColor(setup.format) ? kOfBytes[int(ShortcutFor(setup))] : kOfFormats[std::size_t(setup.format)];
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
             format},
      kernel_(TESSERA_SIMD_PICK(level, BlendKernel)(setup_)),
      readsDestination_(setup_.color != BlendEquation{} || setup_.alpha != BlendEquation{} ||
                        setup_.channels != ColorWriteChannels::All) {}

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
