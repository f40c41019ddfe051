// A linked set of shaders, in the form that every renderer takes.
//
// The SPIR-V follows Vulkan 1.0, but clip space has y up (and 0 <= z <= w), gl_FragCoord starts at the top left, and
// clockwise faces are the front. Descriptor set 0 holds the uniform blocks, set 1 the samplers and set 2 the storage
// resources; a binding is the index in the reflection's list. Specialisation constant 0, a uint, is the variant.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tessera/formats.hpp"

namespace tessera::shader {

/// Slots 0 to 15 are XNA's Textures, and 16 to 19 its VertexTextures.
inline constexpr int kTextureSlots = 16, kVertexTextureSlots = 4;
inline constexpr std::uint32_t kUniformSet = 0, kSamplerSet = 1, kStorageSet = 2;

enum class Stage : std::uint8_t { Vertex, Fragment, Compute };
enum class ScalarType : std::uint8_t { Float, Int, Uint, Bool };

/// A leaf of a uniform block. Members of structs are named in full: `lights[1].color`.
struct Uniform {
    std::string name{};
    ScalarType type = ScalarType::Float;
    /// A vector has one column.
    int rows = 1, columns = 1;
    /// 0 if it is not an array.
    int arraySize = 0;
    /// From the start of the program's uniform bytes.
    std::uint32_t offset = 0;
    std::uint32_t arrayStride = 0, columnStride = 0;
    /// Other than 4 only in a `row_major` matrix.
    std::uint32_t rowStride = 4;
    /// The bits of each scalar, if the source gives it a value.
    std::vector<std::uint32_t> initial{};

    bool operator==(const Uniform&) const = default;
};

/// The blocks lie one after another in the program's uniform bytes, each on a multiple of 16.
struct UniformBlock {
    std::string name{};
    std::uint32_t offset = 0, bytes = 0;
};

enum class SamplerShape : std::uint8_t { Flat, Cube, Volume, FlatShadow };

struct Sampler {
    std::string name{};
    int slot = 0;
    SamplerShape shape = SamplerShape::Flat;
};

struct StorageResource {
    std::string name{};
    /// The `binding` in the source.
    int slot = 0;
    /// None for a buffer.
    std::optional<SurfaceFormat> imageFormat{};
    bool written = true;
    /// An image of integers sees the bits of a Single texture.
    ScalarType imageType = ScalarType::Float;
};

struct Semantic {
    VertexElementUsage usage = VertexElementUsage::Position;
    int index = 0;

    bool operator==(const Semantic&) const = default;
};

/// Is fed by the vertex element that has its semantic or, failing that in a user's GLSL, by element number `location`.
struct VertexInput {
    std::string name{};
    int location = 0;
    /// In GLSL it comes from the name: `position`, `normal`, `color`, `uv`, `texCoord1`, `blendWeight`...
    std::optional<Semantic> semantic{};
};

struct Reflection {
    std::vector<UniformBlock> blocks{};
    std::vector<Uniform> uniforms{};
    std::uint32_t uniformBytes = 0;
    std::vector<Sampler> samplers{};
    std::vector<StorageResource> storage{};
    std::vector<VertexInput> inputs{};
    /// Bit n is set if the fragment shader writes target n.
    std::uint32_t colorOutputs = 0;
    /// Of a compute program.
    std::array<std::uint32_t, 3> groupSize{};
    std::uint32_t sharedBytes = 0;
};

/// Lets a renderer without shaders know what a draw means.
enum class StockEffect : std::uint8_t { None, Sprite, Basic, AlphaTest, DualTexture, EnvironmentMap, Skinned, Pbr };

/// The variant bits of the Sprite program. Slot 0 is the sprite's texture.
enum SpriteVariant : std::uint32_t {
    /// Filtering reads nothing outside the source rectangle.
    kSpriteClampToSource = 1,
    /// The texture is Indexed8, and slot 1 is its palette: a Color texture of 256 x 1. Point filtering only.
    kSpritePalette = 2,
};

/// Kernels generated at build time, or a user's C++ function.
struct NativeCode;

struct Program {
    StockEffect stock = StockEffect::None;
    /// A compute program has only `compute`; any other has the other two.
    std::vector<std::uint32_t> vertex{}, fragment{}, compute{};
    Reflection reflection{};
    /// For each variant, the locations of the vertex inputs that it reads, as bits. Empty means all of them.
    std::vector<std::uint16_t> inputsOfVariant{};
    /// If null, the CPU interprets the SPIR-V.
    std::shared_ptr<const NativeCode> native{};
};

/// Built once, on first use.
std::shared_ptr<const Program> StockProgram(StockEffect effect);

}  // namespace tessera::shader
