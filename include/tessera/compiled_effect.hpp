// Effects that were compiled for XNA: Direct3D 9 effect binaries, with shader models 1.1 to 3.0.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tessera/effect.hpp"
#include "tessera/texture.hpp"

namespace tessera {

namespace xna {
struct LoadedEffect;
}

enum class EffectValueType { Bool, Int, Float, String, Texture };

/// A scalar has one row and one column, and a vector one row.
struct EffectValueInfo {
    /// A member of a structure is named in full: `lights[1].color`.
    std::string name{}, semantic{};
    EffectValueType type = EffectValueType::Float;
    int rows = 1, columns = 1;
    /// 0 if it is not an array.
    int elements = 0;
};

struct EffectAnnotation : EffectValueInfo {
    /// Row by row.
    std::vector<float> numbers{};
    std::string text{};
};

struct EffectParameter : EffectValueInfo {
    std::vector<EffectAnnotation> annotations{};
    /// The value of a string.
    std::string text{};
};

struct EffectPass {
    std::string name{};
    std::vector<EffectAnnotation> annotations{};
};

struct EffectTechnique {
    std::string name{};
    std::vector<EffectAnnotation> annotations{};
    std::vector<EffectPass> passes{};
};

/// Applying a pass also sets the render and sampler states that the effect assigns. A pass with only a pixel shader
/// is one for sprites. A copy is XNA's clone: it has parameters of its own.
class TESSERA_API CompiledEffect : public Effect {
public:
    /// Takes a bare effect, or one as XNA's content pipeline wraps it. Throws LoadError if it is damaged.
    CompiledEffect(GraphicsDevice& device, std::span<const std::byte> binary);
    static CompiledEffect FromFile(GraphicsDevice& device, const std::filesystem::path& path);

    std::span<const EffectParameter> Parameters() const;
    /// Null if there is none of that name.
    const EffectParameter* FindParameter(std::string_view name) const;
    std::span<const EffectTechnique> Techniques() const;
    const EffectTechnique& CurrentTechnique() const;
    void SetTechnique(std::string_view name);
    /// Of the current technique.
    int PassCount() const override;

    // A wrong name or shape throws ArgumentError, which names the right ones. Numbers are converted to the parameter's
    // type. A matrix parameter smaller than 4 x 4 takes the top left of XNA's matrix.

    void Set(std::string_view name, float value) { SetNumbers(name, &value, 1, 1, 1); }
    void Set(std::string_view name, int value) { Set(name, float(value)); }
    void Set(std::string_view name, bool value) { Set(name, float(value)); }
    void Set(std::string_view name, Vector2 value) { Set(name, std::span(&value, 1)); }
    void Set(std::string_view name, Vector3 value) { Set(name, std::span(&value, 1)); }
    void Set(std::string_view name, Vector4 value) { Set(name, std::span(&value, 1)); }
    void Set(std::string_view name, const Matrix& value) { Set(name, std::span(&value, 1)); }
    // These set the first elements of an array. Plain floats fill a parameter of any shape, row by row.
    void Set(std::string_view name, std::span<const float> all) { SetNumbers(name, all.data(), all.size(), 0, 0); }
    void Set(std::string_view name, std::span<const Vector2> all) { SetNumbers(name, all.data(), all.size(), 1, 2); }
    void Set(std::string_view name, std::span<const Vector3> all) { SetNumbers(name, all.data(), all.size(), 1, 3); }
    void Set(std::string_view name, std::span<const Vector4> all) { SetNumbers(name, all.data(), all.size(), 1, 4); }
    void Set(std::string_view name, std::span<const Matrix> all) { SetNumbers(name, all.data(), all.size(), 4, 4); }
    /// While a texture parameter is not set, its samplers read whatever the device has in their slots.
    void Set(std::string_view name, const Texture& texture) { SetTexture(name, texture); }
    void Set(std::string_view name, std::nullptr_t) { SetTexture(name, {}); }

    /// Element by element, and row by row.
    std::vector<float> GetNumbers(std::string_view name) const;
    std::optional<Texture> GetTexture(std::string_view name) const;

private:
    void OnApply(int pass) override;
    const xna::LoadedEffect& Loaded() const;
    /// No rows means plain floats.
    void SetNumbers(std::string_view name, const void* floats, std::size_t count, int rows, int columns);
    void SetTexture(std::string_view name, std::optional<Texture> texture);

    std::shared_ptr<xna::LoadedEffect> loaded_;
    std::vector<float> numbers_;
    /// One for each parameter.
    std::vector<std::optional<Texture>> textures_;
    std::size_t technique_ = 0;
};

}  // namespace tessera
