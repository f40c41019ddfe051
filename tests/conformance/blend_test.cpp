#include "support/conformance.hpp"
#include "support/reference_sampler.hpp"

namespace tessera::test {
namespace {

constexpr Color kSource{200, 90, 30, 160}, kDestination{60, 170, 220, 130};

/// Draws one pixel with each state, as a sprite and then, if the renderer can, as triangles.
void ExpectBlends(GraphicsDevice& device, const std::vector<BlendState>& states) {
    for (const bool triangles : {false, true}) {
        if (triangles && !device.Supports(Capability::ThreeD)) continue;
        device.Clear(kDestination);
        const Texture2D source = Texel(device, kSource);
        SpriteBatch batch(device);
        for (int i = 0; i < int(states.size()); ++i) {
            if (triangles) {
                device.SetBlendState(states[i]);
                DrawQuad(device, {i % 16, i / 16, 1, 1}, kSource);
                continue;
            }
            batch.Begin({.blend = states[i]});
            batch.Draw(source, Vector2(i % 16, i / 16), Color::White);
            batch.End();
        }
        const Image picture = device.ReadBackBuffer();
        for (int i = 0; i < int(states.size()); ++i) {
            const Vector4 expected = reference::Blended(states[i], kSource.ToVector(), kDestination.ToVector());
            EXPECT_TRUE(IsNear(picture.At(i % 16, i / 16), Color::FromVector(expected), 2)) << "state " << i;
        }
    }
}

CONFORMANCE(Blending, Presets, Feature::AdditiveBlending) {
    ExpectBlends(device,
                 {BlendState::Opaque, BlendState::AlphaBlend, BlendState::Additive, BlendState::NonPremultiplied});
}

CONFORMANCE(Blending, EveryPairOfFactors, Feature::CustomBlending, Feature::ExtendedBlending) {
    std::vector<BlendState> states;
    for (int source = 0; source < 13; ++source) {
        // SourceAlphaSaturation is a source's factor only.
        for (int destination = 0; destination < 12; ++destination)
            states.push_back({Blend(source),
                              Blend(destination),
                              BlendFunction::Add,
                              Blend(source),
                              Blend(destination),
                              BlendFunction::Add,
                              BlendState().writeChannels,
                              {30, 120, 210, 70}});
    }
    ExpectBlends(device, states);
}

CONFORMANCE(Blending, EveryFunctionWithAnotherForAlpha, Feature::CustomBlending, Feature::ExtendedBlending) {
    std::vector<BlendState> states;
    states.reserve(25);
    for (int i = 0; i < 25; ++i)
        states.push_back({Blend::SourceAlpha, Blend::InverseSourceColor, BlendFunction(i % 5), Blend::DestinationAlpha,
                          Blend::One, BlendFunction(i / 5)});
    ExpectBlends(device, states);
}

CONFORMANCE(Blending, EveryWriteMask, Feature::ColorWriteMasks) {
    std::vector<BlendState> states;
    for (int i = 0; i < 32; ++i) {
        states.push_back(i < 16 ? BlendState::Opaque : BlendState::AlphaBlend);
        states.back().writeChannels.fill(ColorWriteChannels(i % 16));
    }
    ExpectBlends(device, states);
}

CONFORMANCE(Blending, AFloatTargetIsNotClamped, Feature::ThreeDimensionalPipeline, Feature::Float16RenderTargets) {
    const RenderTarget2D target(device, {.width = 1, .height = 1, .format = SurfaceFormat::HdrBlendable});
    device.SetRenderTarget(target);
    device.Clear(ClearOptions::Target, Vector4(3, -2, 0.5f, 0));
    device.SetBlendState(BlendState::Additive);
    DrawQuad(device, {0, 0, 1, 1}, Color::White);
    // 4, -1, 1.5 and 1.
    EXPECT_THAT(target.GetData<std::uint16_t>(), testing::ElementsAre(0x4400, 0xBC00, 0x3E00, 0x3C00));
}

CONFORMANCE(Blending, AnSrgbTargetBlendsInLinearLight, Feature::ThreeDimensionalPipeline) {
    const RenderTargetOptions options{.width = 1, .height = 1, .format = SurfaceFormat::ColorSrgb};
    device.SetBlendState(BlendState::AlphaBlend);
    ApplyPixelEffect(device);
    if (!Has(options.format, FormatUsage::RenderTarget)) {
        EXPECT_THROW(RenderTarget2D(device, options), NotSupportedError);
        return;
    }
    const RenderTarget2D target(device, options);
    device.SetRenderTarget(target);
    device.Clear(Color::Red);
    DrawQuad(device, {0, 0, 1, 1}, {0, 128, 0, 128});
    EXPECT_TRUE(IsNear(target.GetData<Color>()[0], {187, 188, 0, 255}));
}

}  // namespace
}  // namespace tessera::test
