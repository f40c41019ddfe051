#include "tessera/stock_effects.hpp"

#include <limits>

#include "device/effects.hpp"
#include "toolkit/stock_uniforms.hpp"

namespace tessera {
namespace {

using namespace stock;
using device::ApplyStockProgram;
using device::TextureSlot;
using shader::StockEffect;

/// As the shaders test them. Bits 2 and 4 mean something else to each effect.
enum Variant : std::uint32_t {
    kFog = 1,
    kVertexColor = 2,
    kTextured = 4,
    kFresnel = 2,
    kTwoWeights = 2,
    kFourWeights = 4,
    kOneLight = 8,
    kPerPixel = 32,
    kSpecular = 64,
};

struct LitBlock {
    SurfaceBlock surface;
    LightingBlock lighting;
};

[[gnu::always_inline]] inline void SetPremultiplied(SurfaceBlock& surface, const ClassicEffect& effect, Lanes color) {
    surface.Set(effect, effect, Pick<0, 1, 2, 7>(color, Lanes{1, 1, 1, 1}) * effect.alpha);
}

std::uint32_t LightsOf(std::uint32_t variant) { return variant / kOneLight & 3; }

/// Fills all but the eye, the specular power and the lights that are off, and returns the variant's bits.
[[gnu::always_inline]] inline std::uint32_t SetDiffuse(LitBlock& block, const ClassicEffect& effect,
                                                       const EffectLights& lights, Lanes emissive, Lanes specular) {
    const Lanes diffuse = Load(effect.diffuseColor);
    SetPremultiplied(block.surface, effect, emissive + Load(lights.ambientLightColor) * diffuse);
    block.lighting.SetWorld(effect.world);
    block.lighting.eye = Vector3(0);
    block.lighting.specularPower = 1;
    const std::uint32_t count = block.lighting.SetLights(lights, diffuse * effect.alpha, specular);
    return count * kOneLight | If(effect.fogEnabled, kFog);
}

std::uint32_t SetPhong(LitBlock& block, const ClassicEffect& effect, const PhongLighting& phong) {
    const std::uint32_t variant =
        SetDiffuse(block, effect, phong, Load(phong.emissiveColor), Load(phong.specularColor)) |
        If(phong.preferPerPixelLighting, kPerPixel);
    const auto shines = [](const LightBlock& light) { return Vector3(light.specular) != Vector3(0); };
    if (std::ranges::none_of(std::span(block.lighting.lights.data(), LightsOf(variant)), shines)) return variant;
    block.lighting.SetEye(effect.view);
    block.lighting.specularPower = phong.specularPower;
    return variant | kSpecular;
}

void RequireLighting(const EffectLights& lights, std::string_view effect) {
    if (!lights.lightingEnabled) Fail<NotSupportedError>("{} cannot draw with lightingEnabled off", effect);
}

/// Where alpha lies from x up to y, a pixel is kept if z is 1; elsewhere, if z is 0.
Vector4 AlphaInterval(CompareFunction function, int reference) {
    constexpr float kHalfStep = 0.5f / 255, kHuge = std::numeric_limits<float>::max();
    const float below = float(reference) / 255 - kHalfStep, above = float(reference) / 255 + kHalfStep;
    switch (function) {
        case CompareFunction::Always: return {0, 0, 0, 0};
        case CompareFunction::Never: return {0, 0, 1, 0};
        case CompareFunction::Less: return {-kHuge, below, 1, 0};
        case CompareFunction::LessEqual: return {-kHuge, above, 1, 0};
        case CompareFunction::Equal: return {below, above, 1, 0};
        case CompareFunction::GreaterEqual: return {-kHuge, below, 0, 0};
        case CompareFunction::Greater: return {-kHuge, above, 0, 0};
        case CompareFunction::NotEqual: return {below, above, 0, 0};
    }
    Fail<ArgumentError>("alphaFunction is {}, which is not a CompareFunction", int(function));
}

}  // namespace

void BasicEffect::OnApply(int /*pass*/) {
    const std::uint32_t inputs = If(vertexColorEnabled, kVertexColor) | If(texture.has_value(), kTextured);
    const TextureSlot slots[] = {{0, OrNull(texture)}};
    if (!lightingEnabled) {
        SurfaceBlock surface;
        SetPremultiplied(surface, *this, Load(diffuseColor) + Load(emissiveColor));
        return ApplyStockProgram(*this, StockEffect::Basic, inputs | If(fogEnabled, kFog), BytesOf(surface), slots);
    }
    LitBlock block;
    const std::uint32_t variant = inputs | SetPhong(block, *this, *this);
    const LightBlock* endOfLights = block.lighting.lights.data() + LightsOf(variant);
    ApplyStockProgram(*this, StockEffect::Basic, variant, BytesUpTo(block, endOfLights), slots);
}

void AlphaTestEffect::OnApply(int /*pass*/) {
    struct {
        SurfaceBlock surface;
        Vector4 interval;
    } block;
    SetPremultiplied(block.surface, *this, Load(diffuseColor));
    block.interval = AlphaInterval(alphaFunction, referenceAlpha);
    const TextureSlot slots[] = {{0, OrNull(texture)}};
    ApplyStockProgram(*this, StockEffect::AlphaTest, If(fogEnabled, kFog) | If(vertexColorEnabled, kVertexColor),
                      BytesOf(block), slots);
}

void DualTextureEffect::OnApply(int /*pass*/) {
    SurfaceBlock surface;
    SetPremultiplied(surface, *this, Load(diffuseColor));
    const TextureSlot slots[] = {{0, OrNull(texture)}, {1, OrNull(texture2)}};
    ApplyStockProgram(*this, StockEffect::DualTexture, If(fogEnabled, kFog) | If(vertexColorEnabled, kVertexColor),
                      BytesOf(surface), slots);
}

void EnvironmentMapEffect::OnApply(int /*pass*/) {
    RequireLighting(*this, "EnvironmentMapEffect");
    struct {
        LitBlock lit;
        Vector4 specularAndAmount, fresnel;
    } block;
    const std::uint32_t variant = SetDiffuse(block.lit, *this, *this, Load(emissiveColor), Load(Vector3(0)));
    block.lit.lighting.ClearLightsFrom(LightsOf(variant));
    block.lit.lighting.SetEye(view);
    block.specularAndAmount = Vector4(environmentMapSpecular, environmentMapAmount);
    block.fresnel = Vector4(fresnelFactor);
    const TextureSlot slots[] = {{0, OrNull(texture)}, {1, OrNull(environmentMap)}};
    ApplyStockProgram(*this, StockEffect::EnvironmentMap, variant | If(fresnelFactor != 0, kFresnel), BytesOf(block),
                      slots);
}

void SkinnedEffect::OnApply(int /*pass*/) {
    RequireLighting(*this, "SkinnedEffect");
    if (weightsPerVertex != 1 && weightsPerVertex != 2 && weightsPerVertex != 4)
        Fail<ArgumentError>("weightsPerVertex is {}, and must be 1, 2 or 4", weightsPerVertex);
    struct {
        LitBlock lit;
        BonesBlock<kMaxBones> skin;
    } block;
    const void* end = block.skin.Set(bones, "SkinnedEffect");
    const std::uint32_t variant = SetPhong(block.lit, *this, *this) | If(weightsPerVertex == 2, kTwoWeights) |
                                  If(weightsPerVertex == 4, kFourWeights);
    block.lit.lighting.ClearLightsFrom(LightsOf(variant));
    const TextureSlot slots[] = {{0, OrNull(texture)}};
    ApplyStockProgram(*this, StockEffect::Skinned, variant, BytesUpTo(block, end), slots);
}

}  // namespace tessera
