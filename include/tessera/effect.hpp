// The base of all effects, and the groups of parameters that they share.
#pragma once

#include <array>

#include "tessera/math.hpp"
#include "tessera/resource.hpp"

namespace tessera {

/// An effect without these draws in clip space.
struct TESSERA_API EffectMatrices {
    Matrix world{1}, view{1}, projection{1};
};

struct DirectionalLight {
    bool enabled = false;
    /// The way the light travels. It is used as given, so normalise it.
    Vector3 direction{0, -1, 0};
    Vector3 diffuseColor{1}, specularColor{0};

    bool operator==(const DirectionalLight&) const = default;
};

struct TESSERA_API EffectLights {
    bool lightingEnabled = false;
    Vector3 ambientLightColor{0};
    std::array<DirectionalLight, 3> lights{{{.enabled = true}, {}, {}}};

    /// Turns lighting on, with XNA's key, fill and back lights.
    void EnableDefaultLighting();
};

/// Linear in the distance ahead of the eye.
struct TESSERA_API EffectFog {
    bool fogEnabled = false;
    float fogStart = 0, fogEnd = 1;
    Vector3 fogColor{0};
};

/// Shaders and their parameters. A copy has parameters of its own, and shares its name, tag and disposal.
class TESSERA_API Effect : public GraphicsResource {
public:
    virtual ~Effect() = default;

    /// Makes a pass the one that draws use, with the values as they are at this moment, and binds its textures.
    void Apply(int pass = 0);
    virtual int PassCount() const { return 1; }

    // Each is null if the effect has no such parameters.
    EffectMatrices* Matrices() { return dynamic_cast<EffectMatrices*>(this); }
    EffectLights* Lights() { return dynamic_cast<EffectLights*>(this); }
    EffectFog* Fog() { return dynamic_cast<EffectFog*>(this); }

protected:
    explicit Effect(GraphicsDevice& device) : GraphicsResource(device, "Effect") {}
    Effect(const Effect&) = default;
    Effect(Effect&&) noexcept = default;
    Effect& operator=(const Effect&) = default;
    Effect& operator=(Effect&&) noexcept = default;

    /// `pass` is in range, and the effect is not disposed.
    virtual void OnApply(int pass) = 0;
};

}  // namespace tessera
