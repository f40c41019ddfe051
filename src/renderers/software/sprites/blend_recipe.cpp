#include <utility>

#include "renderers/software/sprites/scene.hpp"

namespace tessera::software::sprites {
namespace {

constexpr int kAlpha = 3;

void SetByte(std::uint32_t& word, int channel, int value) {
    word = (word & ~(0xFFU << 8 * channel)) | std::uint32_t(value) << 8 * channel;
}

void SetFactor(BlendRecipe::Factor& factor, int channel, Blend blend, Color constant) {
    const int constants[] = {constant.r, constant.g, constant.b, constant.a};
    switch (blend) {
        case Blend::One: SetByte(factor.flip, channel, 0xFF); break;
        case Blend::Zero: break;
        case Blend::InverseSourceColor: SetByte(factor.flip, channel, 0xFF); [[fallthrough]];
        case Blend::SourceColor: SetByte(factor.fromSource, channel, channel); break;
        case Blend::InverseSourceAlpha: SetByte(factor.flip, channel, 0xFF); [[fallthrough]];
        case Blend::SourceAlpha: SetByte(factor.fromSource, channel, kAlpha); break;
        case Blend::InverseDestinationColor: SetByte(factor.flip, channel, 0xFF); [[fallthrough]];
        case Blend::DestinationColor: SetByte(factor.fromDestination, channel, channel); break;
        case Blend::InverseDestinationAlpha: SetByte(factor.flip, channel, 0xFF); [[fallthrough]];
        case Blend::DestinationAlpha: SetByte(factor.fromDestination, channel, kAlpha); break;
        case Blend::BlendFactor: SetByte(factor.flip, channel, constants[channel]); break;
        case Blend::InverseBlendFactor: SetByte(factor.flip, channel, 0xFF - constants[channel]); break;
        case Blend::SourceAlphaSaturation:
            SetByte(channel == kAlpha ? factor.flip : factor.saturation, channel, 0xFF);
            break;
    }
}

Blending Recognise(const BlendState& state) {
    if (state.writeChannels[0] != ColorWriteChannels::All || state.colorFunction != BlendFunction::Add ||
        state.alphaFunction != BlendFunction::Add || state.colorSource != state.alphaSource ||
        state.colorDestination != state.alphaDestination)
        return Blending::Other;
    const std::pair factors{state.colorSource, state.colorDestination};
    if (factors == std::pair{Blend::One, Blend::Zero}) return Blending::Replace;
    if (factors == std::pair{Blend::One, Blend::InverseSourceAlpha}) return Blending::Over;
    if (factors == std::pair{Blend::One, Blend::One}) return Blending::Add;
    if (factors == std::pair{Blend::SourceAlpha, Blend::One}) return Blending::Additive;
    if (factors == std::pair{Blend::SourceAlpha, Blend::InverseSourceAlpha}) return Blending::Straight;
    return Blending::Other;
}

}  // namespace

BlendRecipe::BlendRecipe(const BlendState& state) : blending(Recognise(state)) {
    if (blending != Blending::Other) return;
    for (int channel = 0; channel <= kAlpha; ++channel) {
        const bool written = (int(state.writeChannels[0]) >> channel & 1) != 0, alpha = channel == kAlpha;
        const Blend ofSource = alpha ? state.alphaSource : state.colorSource;
        const Blend ofDestination = alpha ? state.alphaDestination : state.colorDestination;
        const BlendFunction function = alpha ? state.alphaFunction : state.colorFunction;
        SetFactor(source, channel, written ? ofSource : Blend::Zero, state.blendFactor);
        SetFactor(destination, channel, written ? ofDestination : Blend::One, state.blendFactor);
        SetByte(channelsOf[int(written ? function : BlendFunction::Add)], channel, 0xFF);
    }
    plain = channelsOf[int(BlendFunction::Add)] == ~0U && source.saturation == 0 && destination.saturation == 0;
}

}  // namespace tessera::software::sprites
