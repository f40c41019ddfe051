#include "tessera/pbr_effect.hpp"

#include "device/effects.hpp"
#include "tessera/graphics_device.hpp"
#include "toolkit/stock_uniforms.hpp"

namespace tessera {
namespace {

using namespace stock;

/// As shaders/pbr.glsl tests them.
enum Variant : std::uint32_t {
    kSkinned = 1,
    kVertexColor = 2,
    kFirstUv = 4,
    kSecondUv = 8,
    kMasked = 16,
    kPlainNormals = 32,
    kNormalMap = 64,
    kNormalMapWithTangents = 96,
};

struct MaterialBlock {
    Vector3 emissive;
    float exposure;
    Vector3 ambient;
    float environmentIntensity;
    float metallic, roughness, normalScale, occlusionStrength;
    std::uint32_t maps, mapsOnSecondUv, mapsToDecode, lightCount;
    float alphaCutoff;
    std::uint32_t blends, srgbOutput, counterClockwiseFront;
    float lastEnvironmentLevel, handedness;
    Vector2 padding;
    std::array<Vector4, 9> irradiance;
};

struct PbrBlock {
    SurfaceBlock surface;
    LightingBlock lighting;
    MaterialBlock material;
    BonesBlock<PbrEffect::kMaxBones> skin;
};

using Slots = std::array<device::TextureSlot, PbrEffect::kEnvironmentSlot + 1>;

/// Returns the variant's bits for the texture coordinates that the maps take.
std::uint32_t SetMaps(const PbrEffect& effect, MaterialBlock& material, Slots& slots) {
    std::uint32_t variant = 0;
    int slot = 0;
    for (const PbrMap* map : {&effect.baseColorMap, &effect.metallicRoughnessMap, &effect.normalMap,
                              &effect.occlusionMap, &effect.emissiveMap}) {
        if (map->uvSet != 0 && map->uvSet != 1)
            Fail<ArgumentError>("a map of PbrEffect has uvSet {}, which must be 0 or 1", map->uvSet);
        const bool used = map->texture && (effect.lightingEnabled || slot == PbrEffect::kBaseColorSlot);
        slots[slot] = {slot, used ? &*map->texture : nullptr};
        if (used) {
            material.maps |= 1U << slot;
            material.mapsOnSecondUv |= If(map->uvSet == 1, 1U << slot);
            material.mapsToDecode |= If(map->texture->Format() != SurfaceFormat::ColorSrgb, 1U << slot);
            variant |= map->uvSet == 1 ? kSecondUv : kFirstUv;
        }
        ++slot;
    }
    slots[slot] = {slot, nullptr};
    if (effect.environment) {
        slots[slot].texture = &effect.environment->Reflections();
        material.maps |= 1U << slot;
        material.lastEnvironmentLevel = float(effect.environment->Reflections().LevelCount() - 1);
        std::ranges::transform(effect.environment->Irradiance(), material.irradiance.begin(),
                               [](Vector3 factor) { return Vector4(factor, 0); });
    }
    return variant;
}

std::uint32_t NormalBits(const PbrEffect& effect) {
    if (!effect.lightingEnabled) return 0;
    if (!effect.normalMap.texture) return kPlainNormals;
    return effect.vertexTangentsEnabled ? kNormalMapWithTangents : kNormalMap;
}

}  // namespace

void PbrEffect::OnApply(int /*pass*/) {
    PbrBlock block;
    block.surface.Set(*this, *this, Load(baseColor));
    block.lighting.SetEye(view);
    block.lighting.specularPower = 0;
    block.material = {.emissive = emissiveColor,
                      .exposure = exposure,
                      .ambient = ambientLightColor,
                      .environmentIntensity = environmentIntensity,
                      .metallic = metallic,
                      .roughness = roughness,
                      .normalScale = normalScale,
                      .occlusionStrength = occlusionStrength,
                      .lightCount = block.lighting.SetLights(*this, Load(Vector3(1)), Load(Vector3(0))),
                      .alphaCutoff = alphaCutoff,
                      .blends = alphaMode == PbrAlphaMode::Blend,
                      .srgbOutput = srgbOutput,
                      .counterClockwiseFront = counterClockwiseFront,
                      .handedness = block.lighting.SetWorld(world) < 0 ? -1.0f : 1.0f};
    block.lighting.ClearLightsFrom(block.material.lightCount);
    const void* end = bones.empty() ? &block.skin : block.skin.Set(bones, "PbrEffect");
    Slots slots;
    const std::uint32_t variant = SetMaps(*this, block.material, slots) | NormalBits(*this) |
                                  If(!bones.empty(), kSkinned) | If(vertexColorEnabled, kVertexColor) |
                                  If(alphaMode == PbrAlphaMode::Mask, kMasked);
    device::ApplyStockProgram(*this, shader::StockEffect::Pbr, variant, BytesUpTo(block, end), slots);
    if (environment) GetDevice().SetSamplerState(kEnvironmentSlot, SamplerState::LinearClamp);
}

}  // namespace tessera
