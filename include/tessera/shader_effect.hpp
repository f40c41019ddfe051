// Effects and compute programs that are written in GLSL, or given as SPIR-V.
//
// Making one throws LoadError, with file, line and message, if it does not compile, and NotSupportedError, naming the
// construct, if the renderer cannot run it.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tessera/color.hpp"
#include "tessera/effect.hpp"
#include "tessera/texture.hpp"

namespace tessera {

namespace shader {
/// What `tessera_add_effect` compiles.
struct EmbeddedProgram;
}  // namespace shader

namespace toolkit {
struct ShaderRecipe;
struct LoadedShader;
}  // namespace toolkit

struct GlslOptions {
    /// `#include "name"` looks beside the file that has it (for text, in the current folder), and then in these.
    std::vector<std::filesystem::path> includeFolders{};
    /// Each is `NAME` or `NAME=VALUE`.
    std::vector<std::string> defines{};
};

/// GLSL. A sampler's `binding` is its texture slot. With no vertex shader the effect is one for sprites, and its
/// inputs are `vec2 uv` at location 0 and `vec4 color` at location 1.
struct ShaderSource {
    std::string vertex{}, fragment{};
    GlslOptions options{};
};

/// The same from files: both GLSL or, if their names end in `.spv`, both SPIR-V.
struct ShaderFiles {
    std::filesystem::path vertex{}, fragment{};
    GlslOptions options{};
};

/// The same as SPIR-V for Vulkan 1.0.
struct ShaderSpirv {
    std::span<const std::uint32_t> vertex{}, fragment{};
};

/// The type of a uniform, or of one element of an array.
struct UniformType {
    enum class Scalar : std::uint8_t { Float, Int, Uint, Bool };

    Scalar scalar = Scalar::Float;
    /// A vector has one column.
    int rows = 1, columns = 1;
};

/// What ShaderEffect and ComputeEffect share. Uniforms start with their values in the source, or else as zeros.
class TESSERA_API ProgrammableEffect : public Effect {
public:
    /// Sets a uniform from a number, a bool, a glm vector or matrix, a Color, or a range of one of those. Members are
    /// named in full, as `lights[1].color`, and `bones[3]` starts a range at that element. A sampler takes a texture.
    /// Throws ArgumentError for a wrong type, and for a wrong name, listing the right ones.
    template <class T>
    void Set(std::string_view uniform, const T& value) {
        if constexpr (std::is_convertible_v<const T&, const Texture&>) {
            SetTexture(uniform, value);
        } else if constexpr (DataRange<const T>) {
            constexpr UniformType kType = TypeOf(static_cast<const ElementOf<const T>*>(nullptr));
            std::vector<std::uint32_t> words(std::size(value) * kType.rows * kType.columns);
            std::uint32_t* next = words.data();
            for (const auto& element : value) Append(next, element);
            Write(uniform, kType, words);
        } else {
            constexpr UniformType kType = TypeOf(static_cast<const T*>(nullptr));
            std::array<std::uint32_t, std::size_t(kType.rows) * kType.columns> words;
            std::uint32_t* next = words.data();
            Append(next, value);
            Write(uniform, kType, words);
        }
    }

    /// Sets a whole uniform block from bytes in its own layout. They may stop short of only its final padding.
    void SetBlock(std::string_view block, DataSource bytes);
    /// Apply binds the texture to the sampler's slot. With none, the slot keeps whatever the device has.
    void SetTexture(std::string_view sampler, const std::optional<Texture>& texture);

    /// Whether Set knows the name.
    bool Has(std::string_view uniform) const;

    /// Compiles again if a file that went into the effect has changed, and says whether it did. Values and textures
    /// whose names and types stay are kept. If it throws, the effect is as it was until a file changes again.
    bool ReloadIfChanged();

protected:
    ProgrammableEffect(GraphicsDevice& device, const toolkit::ShaderRecipe& recipe);

    void Load(const toolkit::ShaderRecipe& recipe);
    const toolkit::LoadedShader& Loaded() const;
    /// Gives the matrices to the uniforms that are named after them, and that have not been set by other means.
    void WriteMatrices(const EffectMatrices& matrices);
    void OnApply(int pass) override;

private:
    struct WatchedFile {
        std::filesystem::path path;
        std::filesystem::file_time_type time;
        std::uintmax_t size;

        static WatchedFile Now(const std::filesystem::path& path);
        bool operator==(const WatchedFile&) const = default;
    };

    template <class T>
        requires std::is_arithmetic_v<T>
    static constexpr UniformType TypeOf(const T*) {
        using enum UniformType::Scalar;
        return {std::is_floating_point_v<T> ? Float
                : std::is_same_v<T, bool>   ? Bool
                : std::is_signed_v<T>       ? Int
                                            : Uint};
    }
    template <glm::length_t kRows, class T, glm::qualifier kQualifier>
    static constexpr UniformType TypeOf(const glm::vec<kRows, T, kQualifier>*) {
        return {TypeOf(static_cast<const T*>(nullptr)).scalar, kRows};
    }
    template <glm::length_t kColumns, glm::length_t kRows, class T, glm::qualifier kQualifier>
    static constexpr UniformType TypeOf(const glm::mat<kColumns, kRows, T, kQualifier>*) {
        return {TypeOf(static_cast<const T*>(nullptr)).scalar, kRows, kColumns};
    }
    static constexpr UniformType TypeOf(const Color*) { return {.rows = 4}; }

    template <class T>
    static void Append(std::uint32_t*& words, const T& value) {
        if constexpr (std::is_floating_point_v<T>) *words++ = std::bit_cast<std::uint32_t>(float(value));
        else if constexpr (std::is_integral_v<T>) *words++ = std::uint32_t(value);
        else if constexpr (std::is_same_v<T, Color>) Append(words, value.ToVector());
        else
            for (glm::length_t index = 0; index < T::length(); ++index) Append(words, value[index]);
    }

    void Load(const toolkit::ShaderRecipe& recipe, std::vector<std::filesystem::path>& read);
    void Write(std::string_view name, UniformType type, std::span<const std::uint32_t> words);

    std::shared_ptr<const toolkit::LoadedShader> loaded_;
    std::vector<WatchedFile> watched_;
    std::vector<std::byte> bytes_;
    /// For each uniform, whether it has been set.
    std::vector<bool> assigned_;
    /// For each sampler.
    std::vector<std::optional<Texture>> textures_;
};

/// Uniforms called `world`, `view`, `projection`, `worldView`, `viewProjection`, `worldViewProjection` and
/// `worldInverseTranspose` follow the fields of EffectMatrices, until they are set by name or with their block.
class TESSERA_API ShaderEffect : public ProgrammableEffect, public EffectMatrices {
public:
    ShaderEffect(GraphicsDevice& device, const ShaderSource& source);
    ShaderEffect(GraphicsDevice& device, const shader::EmbeddedProgram& compiled);
    static ShaderEffect FromFiles(GraphicsDevice& device, const ShaderFiles& files);
    static ShaderEffect FromSpirv(GraphicsDevice& device, const ShaderSpirv& spirv);

    /// Takes new source, keeping what ReloadIfChanged keeps. If it throws, the effect is as it was.
    void Reload(const ShaderSource& source);

private:
    ShaderEffect(const toolkit::ShaderRecipe& recipe, GraphicsDevice& device) : ProgrammableEffect(device, recipe) {}

    void OnApply(int pass) override;
};

/// Reads and writes the device's storage buffers and images, whose slots are the `binding`s in the source.
class TESSERA_API ComputeEffect : public ProgrammableEffect {
public:
    ComputeEffect(GraphicsDevice& device, std::string_view glsl, const GlslOptions& options = {});
    ComputeEffect(GraphicsDevice& device, const shader::EmbeddedProgram& compiled);
    /// GLSL or, if the name ends in `.spv`, SPIR-V.
    static ComputeEffect FromFile(GraphicsDevice& device, const std::filesystem::path& path,
                                  const GlslOptions& options = {});
    static ComputeEffect FromSpirv(GraphicsDevice& device, std::span<const std::uint32_t> spirv);

    /// The shader's `local_size`.
    std::array<int, 3> GroupSize() const;
    /// Applies the effect, and runs this many work groups.
    void Dispatch(int groupsX, int groupsY = 1, int groupsZ = 1);

private:
    ComputeEffect(const toolkit::ShaderRecipe& recipe, GraphicsDevice& device) : ProgrammableEffect(device, recipe) {}
};

}  // namespace tessera
