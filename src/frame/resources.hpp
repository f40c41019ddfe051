// How a frame names resources, and what a renderer is told when it creates one.
#pragma once

#include <algorithm>
#include <cstdint>
#include <variant>

#include "tessera/formats.hpp"

namespace tessera::frame {

/// Handed out by the device. Indices are dense for each kind and reused; generation 0 means "none".
template <class Tag>
struct Id {
    std::uint32_t index = 0, generation = 0;

    explicit operator bool() const { return generation != 0; }
    bool operator==(const Id&) const = default;
};

using TextureId = Id<struct TextureTag>;
using BufferId = Id<struct BufferTag>;
using ProgramId = Id<struct ProgramTag>;
/// One measurement. It needs no creation: it exists from the first frame that names it until it is destroyed.
using QueryId = Id<struct QueryTag>;
using ResourceId = std::variant<TextureId, BufferId, ProgramId, QueryId>;

enum class TextureShape : std::uint8_t { Flat, Cube, Volume };

/// A new colour texture holds zeros; a new depth texture holds depth 1 and stencil 0.
struct TextureDesc {
    TextureShape shape = TextureShape::Flat;
    int width = 1, height = 1;
    /// 1 if flat, 6 for a cube, the depth of a volume.
    int layers = 1;
    int levels = 1;
    SurfaceFormat format = SurfaceFormat::Color;
    /// Other than None, this is a flat depth texture and `format` is ignored.
    DepthFormat depth = DepthFormat::None;
    /// Above 1, passes draw to the samples, and everything else sees the texels of the last resolve.
    int samples = 1;
    bool renderTarget = false;
    /// Shaders may sample it. Never set on a multisampled depth texture.
    bool sampled = true;
    /// Compute shaders may bind it as an image.
    bool storage = false;

    int WidthAt(int level) const { return std::max(1, width >> level); }
    int HeightAt(int level) const { return std::max(1, height >> level); }
    int LayersAt(int level) const { return shape == TextureShape::Volume ? std::max(1, layers >> level) : layers; }
    bool operator==(const TextureDesc&) const = default;
};

/// A box in one mip level. `layer` is a cube's face or a volume's slice.
struct TextureRegion {
    TextureId texture{};
    int level = 0;
    int x = 0, y = 0, layer = 0;
    int width = 0, height = 0, layers = 1;
};

enum class BufferKind : std::uint8_t {
    Vertex,
    Index,
    /// Compute shaders can write it, and it can be read as vertices, indices or draw arguments.
    Storage,
};

/// A new buffer holds zeros.
struct BufferDesc {
    BufferKind kind = BufferKind::Vertex;
    std::uint32_t bytes = 0;
    /// A hint that it is rewritten often.
    bool dynamic = false;

    bool operator==(const BufferDesc&) const = default;
};

}  // namespace tessera::frame
