// Physically based shading, with glTF's metallic-roughness material. Colours are in linear light.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "tessera/effect.hpp"
#include "tessera/texture.hpp"

namespace tessera {

/// Surroundings, filtered once so that they can light a surface of any roughness. Cheap to copy.
class TESSERA_API ImageBasedLight {
public:
    /// `radiance` gives the light that arrives from a unit direction. `size`, from 1 to 512, is the side of the cube
    /// that mirrors reflect.
    ImageBasedLight(GraphicsDevice& device, const std::function<Vector3(Vector3)>& radiance, int size = 32);
    /// Reads level 0. A floating-point cube holds linear light, and any other sRGB. Mirrors get a side of up to 256.
    static ImageBasedLight FromCube(const TextureCube& cube);

    /// Each level is for a rougher surface, from 0 at the first to 1 at the last.
    const TextureCube& Reflections() const { return reflections_; }
    /// What a white matt surface shows: the factors of 1, x, y, z, xy, yz, zx, xx - yy and 3zz - 1 of its normal.
    const std::array<Vector3, 9>& Irradiance() const { return irradiance_; }

private:
    TextureCube reflections_;
    std::array<Vector3, 9> irradiance_{};
};

struct PbrMap {
    /// With straight alpha. The base colour and emissive maps hold sRGB, in ColorSrgb or in any other format.
    std::optional<Texture2D> texture{};
    /// Which texture coordinates it takes: 0 or 1.
    int uvSet = 0;
};

enum class PbrAlphaMode {
    Opaque,
    /// Opaque where alpha reaches the cut-off, and not drawn elsewhere.
    Mask,
    /// The output is premultiplied, for BlendState::AlphaBlend.
    Blend,
};

/// A light's diffuseColor is what a white matt surface that faces it shows, and its specularColor is not used. With
/// lighting off the base colour is drawn as it is. A back face, if it is not culled, is lit from its own side.
/// Apply throws ArgumentError for too many bones, or a uvSet other than 0 or 1.
class TESSERA_API PbrEffect : public Effect, public EffectMatrices, public EffectLights, public EffectFog {
public:
    static constexpr int kMaxBones = 256;
    /// The slots that the maps take, and so whose sampler states they use. Apply sets the last one's state itself.
    static constexpr int kBaseColorSlot = 0, kMetallicRoughnessSlot = 1, kNormalSlot = 2, kOcclusionSlot = 3,
                         kEmissiveSlot = 4, kEnvironmentSlot = 5;

    explicit PbrEffect(GraphicsDevice& device) : Effect(device) { lightingEnabled = true; }

    /// With straight alpha.
    Vector4 baseColor{1};
    float metallic = 1, roughness = 1;
    Vector3 emissiveColor{0};
    float normalScale = 1, occlusionStrength = 1;
    /// Roughness is in green and metalness in blue; occlusion is in red.
    PbrMap baseColorMap, metallicRoughnessMap, normalMap, occlusionMap, emissiveMap;

    PbrAlphaMode alphaMode = PbrAlphaMode::Opaque;
    float alphaCutoff = 0.5f;
    bool vertexColorEnabled = false;
    /// The vertices have a Vector4 tangent. If not, the normal map's frame is found from the texture coordinates.
    bool vertexTangentsEnabled = false;
    /// If there are any, the vertices have four blend weights and indices. A bone past the end is the identity.
    std::vector<Matrix> bones;

    std::optional<ImageBasedLight> environment;
    float environmentIntensity = 1;
    /// Multiplies all light.
    float exposure = 1;
    /// Encodes the result as sRGB. Turn it off for a ColorSrgb or floating-point target.
    bool srgbOutput = true;
    /// Front faces are counter-clockwise on screen, as glTF's are, and not clockwise as XNA's are.
    bool counterClockwiseFront = false;

private:
    void OnApply(int pass) override;
};

}  // namespace tessera
