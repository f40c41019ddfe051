// An effect for sprites that is a C++ function. Only the software renderer has these (Feature::CppEffects).
#pragma once

#include <array>
#include <cstring>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "tessera/effect.hpp"
#include "tessera/errors.hpp"
#include "tessera/texture.hpp"

namespace tessera {

namespace device {
struct Program;
}
namespace shader {
struct Bindings;
struct Batch;
}  // namespace shader

/// Some pixels, in no particular order. Every span has `count` values, one for each pixel.
class TESSERA_API PixelBatch {
public:
    static constexpr int kMaxCount = 128;

    /// Room for one value of each pixel.
    struct alignas(64) Values : std::array<float, kMaxCount> {};
    /// Red, green, blue and alpha.
    using Colors = std::array<Values, 4>;

    PixelBatch(const shader::Bindings& bindings, const shader::Batch& batch, int textureCount,
               std::size_t uniformBytes);

    int count;
    /// The centres of the pixels, from the target's top left.
    std::span<const float> x, y;
    /// The sprite's texture coordinates and tint.
    std::span<const float> u, v;
    std::array<std::span<const float>, 4> tint;
    std::span<const std::byte> uniforms;
    /// What is blended into the target. It starts as zeros.
    std::array<std::span<float>, 4> result;

    /// The start of `uniforms`. Throws ArgumentError if there are too few bytes.
    template <class T>
    T Uniforms() const {
        if (sizeof(T) > uniforms.size()) throw ArgumentError("the C++ effect reads more uniform bytes than it has");
        T value;
        std::memcpy(&value, uniforms.data(), sizeof value);
        return value;
    }

    /// Samples the texture in a slot, with the slot's sampler state, at the mip level that suits `u` and `v`. Slot 0 is
    /// the sprite's. Throws ArgumentError for a slot past CppEffectOptions::textureCount, or too few coordinates.
    Colors Sample(int slot, std::span<const float> atU, std::span<const float> atV) const;
    Colors Sample(int slot) const { return Sample(slot, u, v); }

private:
    const shader::Bindings& bindings_;
    const shader::Batch& batch_;
    int textureCount_;
};

struct CppEffectOptions {
    /// Runs when the frame is drawn, not when it is recorded, and on several threads at once. It must therefore own
    /// what it captures, and take whatever changes from the uniforms. What it throws comes out of the call that
    /// submits.
    std::function<void(PixelBatch&)> shade{};
    /// It samples flat textures in slots 0 to `textureCount - 1`.
    int textureCount = 1;
    std::size_t uniformBytes = 0;
};

class TESSERA_API CppEffect : public Effect {
public:
    /// Throws NotSupportedError on other renderers.
    CppEffect(GraphicsDevice& device, const CppEffectOptions& options);

    /// Takes a range, or one struct, of exactly CppEffectOptions::uniformBytes bytes.
    void SetUniforms(DataSource bytes);
    template <class T>
        requires(std::is_trivially_copyable_v<T> && !DataRange<const T>)
    void SetUniforms(const T& value) {
        SetUniforms(DataSource(std::span(&value, 1)));
    }
    /// Apply binds the texture to the slot. With none, the slot keeps whatever the device has.
    void SetTexture(int slot, const std::optional<Texture2D>& texture);

private:
    void OnApply(int pass) override;

    std::shared_ptr<device::Program> program_;
    std::vector<std::byte> uniforms_;
    std::vector<std::optional<Texture2D>> textures_;
};

}  // namespace tessera
