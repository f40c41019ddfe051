// Probes of the features that answer no capability.
#include "lime.hpp"
#include "probes/climb.hpp"
#include "probes/tiny_effects.hpp"
#include "tessera/cpp_effect.hpp"
#include "tessera/pbr_effect.hpp"
#include "tessera/queries.hpp"

namespace tessera::probes {
namespace {

constexpr Color kBlack = Color::Black, kWhite = Color::White, kRed = Color::Red, kLime = Color::Lime,
                kBlue = Color::Blue;
constexpr Vector2 kSize{kWidth, kHeight};

BatchOptions Sampling(const SamplerState& sampler) { return {.blend = BlendState::Opaque, .sampler = sampler}; }

Texture2D RedThenLime(Climb& climb) { return climb.TextureOf(Image(2, 1, {kRed, kLime})); }

/// Red, with a lime level 1.
Texture2D RedOverLime(Climb& climb) {
    Texture2D texture(climb.device, {.width = kWidth, .height = kHeight, .mipmaps = true, .maxLevels = 2});
    texture.SetData(std::vector(kWidth * kHeight, kRed));
    texture.SetData(std::vector(kWidth * kHeight / 4, kLime), 1);
    return texture;
}

Probe Addressing(TextureAddressMode mode, Color third, Color fourth) {
    return [=](Climb& climb) {
        SamplerState sampler = SamplerState::Of(TextureFilter::Point, mode);
        sampler.borderColor = BorderColor::White;
        climb.Draw(RedThenLime(climb), {.size = kSize, .source = Rect{0, 0, 4, 1}}, Sampling(sampler));
        climb.Expect(Bands({kRed, kLime, third, fourth}));
    };
}

/// Cyan is blended over yellow.
Probe Blending(const BlendState& blend, Color expected) {
    return [=](Climb& climb) {
        climb.device.Clear(Color::Yellow);
        climb.Fill(kLeft, Color::Cyan, {.blend = blend});
        climb.Expect(Bands({expected, Color::Yellow}));
    };
}

void ShadowSampling(Climb& climb) {
    const RenderTarget2D map = climb.UseCanvas({.depth = DepthFormat::Depth24, .sampledDepth = true});
    climb.DrawQuad(kLeft, kRed, 0.25F);
    climb.UseCanvas({});
    climb.device.SetTexture(1, map.DepthTexture());
    climb.Shade("layout(binding = 1) uniform sampler2DShadow map;",
                "result = vec4(0, texture(map, vec3(uv, 0.5)), 0, 1);");
    climb.Expect(Bands({kBlack, kLime}));
}

void CubeTextures(Climb& climb) {
    TextureCube cube(climb.device, {1});
    for (int face = 0; face < 4; ++face) cube.SetData(CubeMapFace(face), std::array{kOutputColors[face]});
    climb.device.SetTexture(1, cube);
    climb.Shade("layout(binding = 1) uniform samplerCube cube;",
                "float side = fract(uv.x * 2) < 0.5 ? 1 : -1;"
                "result = textureLod(cube, uv.x < 0.5 ? vec3(side, 0, 0) : vec3(0, side, 0), 0);");
    climb.Expect(Bands({kRed, kLime, kBlue, kWhite}));
}

void ImageBasedLighting(Climb& climb) {
    PbrEffect effect(climb.device);
    for (DirectionalLight& light : effect.lights) light.enabled = false;
    effect.environment = ImageBasedLight(climb.device, [](Vector3) { return Vector3(0, 1, 0); }, 2);
    effect.view = CreateTranslation({0, 0, -5});
    effect.projection = CreateOrthographicOffCenter(-1, 1, -1, 1, 1, 9);
    const RenderTarget2D canvas = climb.UseCanvas({});
    climb.Created();
    effect.Apply();
    const Vector3 normal{0, 0, 1};
    climb.device.DrawUserPrimitives(
        PrimitiveType::TriangleList,
        std::array<VertexPositionNormalTexture, 3>{
            {{{-1, -1, 0}, normal, {}}, {{-1, 3, 0}, normal, {}}, {{3, -1, 0}, normal, {}}}});
    // How bright it is depends on the material; its hue can come only from the sky.
    climb.Expect(Bands({kLime}), [&] { return canvas.ToImage(); }, 127);
}

void GpuTimers(Climb& climb) {
    GpuTimer timer(climb.device);
    climb.Created();
    const auto start = std::chrono::steady_clock::now();
    timer.Begin();
    climb.Fill(kWhole, kLime);
    timer.End();
    climb.Expect(Bands({kLime}), [&] {
        const auto elapsed = timer.Elapsed();
        return Bands({elapsed.count() > 0 && elapsed <= std::chrono::steady_clock::now() - start ? kLime : kRed});
    });
}

void SpirvEffects(Climb& climb) {
    const std::vector<std::uint32_t> words = LimeSpirv();
    const bool anySource =
        climb.device.GetCapabilities().features[int(Feature::SpirvEffects)].support != Support::Restricted;
    ShaderEffect effect = anySource ? ShaderEffect::FromSpirv(climb.device, {.fragment = words})
                                    : ShaderEffect(climb.device, generated::lime);
    climb.Created();
    climb.Fill(kLeft, kRed, {.effect = &effect});
    climb.Expect(Bands({kLime, kBlack}));
}

void CppEffects(Climb& climb) {
    CppEffect effect(climb.device, {[](PixelBatch& batch) {
                         for (const int channel : {1, 3}) std::ranges::fill(batch.result[channel], 1.0F);
                     }});
    climb.Created();
    climb.Fill(kLeft, kRed, {.effect = &effect});
    climb.Expect(Bands({kLime, kBlack}));
}

void ReadBack(Climb& climb) {
    Image picture = climb.TextureOf(Bands({kRed, kLime})).ToImage();
    climb.Expect(Bands({kRed, kLime}), [&] { return picture; });
}

void IndependentWriteMasks(Climb& climb) {
    const auto targets = BindTargets(climb.device, 2);
    climb.device.Clear(kBlue);
    climb.device.SetBlendState({.writeChannels = {ColorWriteChannels::Red, ColorWriteChannels::Green}});
    ShaderEffect effect = OutputsEffect(climb.device, 2);
    climb.Cover(effect);
    climb.Expect(Bands({Color::Magenta, Color::Cyan}), [&] { return FirstPixels(targets); });
}

void SampleMask(Climb& climb) {
    climb.UseCanvas({.samples = 4});
    climb.Fill(kLeft, kLime, {.blend = {.multiSampleMask = 0b0010}});
    climb.Expect(Bands({{0, 64, 0}, kBlack}), 2);
}

void AliasedRasterization(Climb& climb) {
    climb.UseCanvas({.samples = 4});
    climb.Draw(climb.TextureOf(Bands({kLime})), {.size = Vector2(4.3F, kHeight)},
               {.rasterizer = {.multiSampleAntiAlias = false}});
    climb.Expect(Bands({kLime, kBlack}));
}

void MixedFilters(Climb& climb) {
    const auto options =
        Sampling(SamplerState::Of(TextureFilter::MinLinearMagPointMipPoint, TextureAddressMode::Clamp));
    climb.Draw(RedThenLime(climb), {.size = kSize}, options);
    climb.Draw(RedThenLime(climb), {.size = Vector2(1, kHeight)}, options);
    climb.Expect(Bands({{128, 128, 0}, kRed, kRed, kRed, kLime, kLime, kLime, kLime}), 2);
}

void MipBias(Climb& climb) {
    SamplerState sampler = SamplerState::PointClamp;
    sampler.mipBias = 1;
    climb.Draw(RedOverLime(climb), {}, Sampling(sampler));
    climb.Expect(Bands({kLime}));
}

void SpriteSourceClamp(Climb& climb) {
    climb.Draw(RedThenLime(climb), {.size = kSize, .source = Rect{1, 0, 1, 1}}, {.clampToSource = true});
    climb.Expect(Bands({kLime}));
}

void MappedBackBuffer(Climb& climb) {
    climb.device.SetRenderTarget(nullptr);
    climb.device.Clear(kLime);
    const PixelBuffer memory = climb.device.MapBackBuffer();
    Image first = AsPixels(std::span(memory.Row(memory.height - 1), sizeof(Color)));
    climb.Expect(Image(1, 1, kLime), [&] { return first; });
}

}  // namespace

std::vector<FeatureProbe> FeatureProbes() {
    using enum TextureAddressMode;
    return {
        {Feature::ShaderEffectSourceExecution, ProbeCustomEffects, false},
        {Feature::ComputeImageBinding, FormatProbe(SurfaceFormat::Color, FormatUsage::StorageWrite)},
        {Feature::ShadowSampling, ShadowSampling},
        {Feature::ImageBasedLighting, ImageBasedLighting},
        {Feature::GpuTimers, GpuTimers},
        {Feature::ShaderDialectGlslVulkan, ProbeCustomEffects},
        {Feature::SpirvEffects, SpirvEffects},
        {Feature::CppEffects, CppEffects},
        {Feature::ReadBack, ReadBack},
        {Feature::CubeTextures, CubeTextures},
        {Feature::VertexTextures, LimitProbe(Limit::MaxVertexTextureSlots, 1)},
        {Feature::ExactOcclusionCounts, ProbeOcclusionQuery, false},
        {Feature::CustomBlending,
         Blending({.colorSource = Blend::DestinationColor, .alphaSource = Blend::DestinationAlpha}, kLime)},
        {Feature::ExtendedBlending,
         Blending({.colorFunction = BlendFunction::Max, .alphaFunction = BlendFunction::Max}, kWhite)},
        {Feature::ColorWriteMasks, Blending({.writeChannels = {ColorWriteChannels::Red}}, kLime)},
        {Feature::IndependentWriteMasks, IndependentWriteMasks},
        {Feature::SampleMask, SampleMask},
        {Feature::AliasedRasterization, AliasedRasterization},
        {Feature::WrapAddressing, Addressing(Wrap, kRed, kLime)},
        {Feature::MirrorAddressing, Addressing(Mirror, kLime, kRed)},
        {Feature::BorderAddressing, Addressing(Border, kWhite, kWhite)},
        {Feature::MixedFilters, MixedFilters},
        {Feature::MipBias, MipBias},
        {Feature::SpriteSourceClamp, SpriteSourceClamp},
        {Feature::MappedBackBuffer, MappedBackBuffer},
    };
}

}  // namespace tessera::probes
