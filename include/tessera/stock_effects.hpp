// XNA's five effects. Their output is premultiplied, and a texture that is not set samples as opaque black.
#pragma once

#include <optional>
#include <vector>

#include "tessera/effect.hpp"
#include "tessera/states.hpp"
#include "tessera/texture.hpp"

namespace tessera {

/// What all five have.
class TESSERA_API ClassicEffect : public Effect, public EffectMatrices, public EffectFog {
public:
    /// In slot 0.
    std::optional<Texture2D> texture;
    Vector3 diffuseColor{1};
    float alpha = 1;

protected:
    using Effect::Effect;
};

/// The lights, and the parts of a material that answer to them.
struct TESSERA_API PhongLighting : EffectLights {
    bool preferPerPixelLighting = false;
    Vector3 emissiveColor{0}, specularColor{1};
    float specularPower = 16;
};

/// Is textured if `texture` is set. Reads a position and, as its options need them, a normal, a colour and coordinates.
class TESSERA_API BasicEffect : public ClassicEffect, public PhongLighting {
public:
    explicit BasicEffect(GraphicsDevice& device) : ClassicEffect(device) {}

    bool vertexColorEnabled = false;

private:
    void OnApply(int pass) override;
};

/// Keeps the pixels whose alpha, as a byte, compares true with `referenceAlpha`.
class TESSERA_API AlphaTestEffect : public ClassicEffect {
public:
    explicit AlphaTestEffect(GraphicsDevice& device) : ClassicEffect(device) {}

    bool vertexColorEnabled = false;
    CompareFunction alphaFunction = CompareFunction::Greater;
    int referenceAlpha = 0;

private:
    void OnApply(int pass) override;
};

/// Multiplies two textures, each with its own coordinates, and doubles the colour: mid-grey leaves it as it is.
class TESSERA_API DualTextureEffect : public ClassicEffect {
public:
    explicit DualTextureEffect(GraphicsDevice& device) : ClassicEffect(device) {}

    /// In slot 1.
    std::optional<Texture2D> texture2;
    bool vertexColorEnabled = false;

private:
    void OnApply(int pass) override;
};

/// Reflects a cube map. Apply throws NotSupportedError if lighting has been turned off.
class TESSERA_API EnvironmentMapEffect : public ClassicEffect, public EffectLights {
public:
    explicit EnvironmentMapEffect(GraphicsDevice& device) : ClassicEffect(device) { lightingEnabled = true; }

    Vector3 emissiveColor{0};
    /// In slot 1.
    std::optional<TextureCube> environmentMap;
    float environmentMapAmount = 1;
    /// Is added in proportion to the map's alpha.
    Vector3 environmentMapSpecular{0};
    /// Higher values keep the reflection nearer the silhouette; 0 spreads it evenly.
    float fresnelFactor = 1;

private:
    void OnApply(int pass) override;
};

/// BasicEffect, lit and textured, on vertices moved by bones. Apply throws NotSupportedError if lighting has been
/// turned off, and ArgumentError for too many bones or another number of weights than 1, 2 or 4.
class TESSERA_API SkinnedEffect : public ClassicEffect, public PhongLighting {
public:
    static constexpr int kMaxBones = 72;

    explicit SkinnedEffect(GraphicsDevice& device) : ClassicEffect(device) { lightingEnabled = true; }

    /// A bone past the end is the identity.
    std::vector<Matrix> bones;
    /// The weights are used as they are, whatever their sum.
    int weightsPerVertex = 4;

private:
    void OnApply(int pass) override;
};

}  // namespace tessera
