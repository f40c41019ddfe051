// A frame: recorded work as plain data, with no pointers, so that it can be queued or saved.
//
// A renderer may trust all of it but two things, which must cost bounded time and touch no foreign memory: floats can
// be anything, and an index (or an indirect count) can point past its buffer, which then reads zeros.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "frame/resources.hpp"
#include "tessera/states.hpp"

namespace tessera::frame {

inline constexpr int kMaxVertexStreams = 16;
inline constexpr int kMaxVertexAttributes = 16;

/// Elements of one of the frame's arrays.
struct Range {
    std::uint32_t first = 0, count = 0;

    template <class T>
    std::span<const T> In(const std::vector<T>& items) const {
        return {items.data() + first, count};
    }
    bool operator==(const Range&) const = default;
};

/// Bytes of a buffer or, with no buffer, of Frame::data.
struct BufferRange {
    BufferId buffer{};
    Range bytes{};

    bool operator==(const BufferRange&) const = default;
};

/// All the fixed-function state of a draw. Tests of a depth or stencil aspect that the pass lacks are already off.
struct RenderState {
    BlendState blend{};
    DepthStencilState depthStencil{};
    RasterizerState rasterizer{};
    /// Not empty. It overlaps the target and may overhang it, but no side is longer than the largest texture's.
    Viewport viewport{};
    /// The only pixels that may change: the viewport, cut by the target and by the scissor rectangle if on. Not empty.
    Rect clip{};
    /// Added to the window x and y of mesh vertices. Sprites ignore it.
    float pixelOffset = 0;
    /// If set, samples that pass the depth and stencil tests are added to it, over any number of passes and frames.
    QueryId occlusion{};

    bool operator==(const RenderState&) const = default;
};

/// With no texture, a shader samples (0, 0, 0, 1).
struct TextureBinding {
    TextureId texture{};
    /// In Frame::samplers.
    std::uint32_t sampler = 0;

    bool operator==(const TextureBinding&) const = default;
};

/// A storage buffer, or one level of a storage image.
struct StorageBinding {
    BufferRange buffer{};
    TextureId image{};
    int level = 0;

    bool operator==(const StorageBinding&) const = default;
};

/// A program with all that it reads.
struct Shading {
    ProgramId program{};
    /// In Frame::data, on a multiple of 16, laid out as the program's reflection says.
    Range uniforms{};
    /// In Frame::textures: one for each of the reflection's samplers, in that order.
    Range textures{};
    /// In Frame::storage: one for each of the reflection's storage resources, in that order.
    Range storage{};

    bool operator==(const Shading&) const = default;
};

// ---- Sprites

/// A parallelogram. Its corners are origin, origin + xAxis, origin + yAxis and (origin + xAxis) + yAxis, each summed
/// before it is transformed, so that neighbours share their edges exactly.
struct SpriteQuad {
    Vector2 origin, xAxis, yAxis;
    /// In texels of level 0, at the first corner and the last. A flip exchanges their x or y.
    Vector2 sourceFrom, sourceTo;
    float depth;
    Color color;
    /// Within SpriteGeometry::textures.
    std::uint32_t texture;
};

/// Takes a sprite to pixels from the viewport's top left. A sprite whose depth leaves 0..1 is not drawn.
struct SpriteTransform {
    Vector2 xAxis{1, 0}, yAxis{0, 1}, translation{0};
    float depthScale = 1, depthOffset = 0;

    Vector2 Apply(Vector2 point) const { return point.x * xAxis + point.y * yAxis + translation; }
    bool operator==(const SpriteTransform&) const = default;
};

/// The program's vertex shader is the stock sprite one, so a renderer need not run it. Each sprite's texture takes the
/// place of whatever Shading::textures holds for slot 0.
struct SpriteGeometry {
    /// In Frame::sprites.
    Range quads{};
    /// In Frame::textures.
    Range textures{};
    SpriteTransform transform{};
};

// ---- Meshes

/// Components that the format lacks read as (0, 0, 0, 1). Byte4, Short2 and Short4 read as whole-numbered floats.
struct VertexAttribute {
    std::uint8_t location = 0, stream = 0;
    std::uint16_t offset = 0;
    VertexElementFormat format = VertexElementFormat::Single;

    bool operator==(const VertexAttribute&) const = default;
};

struct VertexStream {
    /// From the first record to the end of the buffer.
    BufferRange records{};
    std::uint32_t stride = 0;
    /// 0 for one record a vertex. Otherwise instance i reads record i / frequency; the device has already moved
    /// `records` past the first instance.
    std::uint32_t frequency = 0;

    bool operator==(const VertexStream&) const = default;
};

struct MeshGeometry {
    PrimitiveType type = PrimitiveType::TriangleList;
    IndexElementSize indexSize = IndexElementSize::SixteenBits;
    /// In Frame::attributes: one for each vertex input that the program's variant reads.
    Range attributes{};
    /// In Frame::streams.
    Range streams{};
    /// Empty if the draw is not indexed.
    BufferRange indices{};
    /// Added to each index.
    std::int32_t baseVertex = 0;
    /// Vertices or, if indexed, indices.
    Range elements{};
    std::uint32_t instances = 1;
    /// If not empty, holds Vulkan's indirect arguments, which replace the three fields above. Their first instance is
    /// 0.
    BufferRange arguments{};
};

struct Draw {
    /// In Frame::states.
    std::uint32_t state = 0;
    Shading shading{};
    std::variant<SpriteGeometry, MeshGeometry> geometry{};
};

// ---- Commands. Each sees the effects of all that came before it.

/// Level 0 of a texture, or of one face of a cube.
struct ColorAttachment {
    TextureId texture{};
    int layer = 0;
    /// The load action: start from Pass::clearColor, not from what is stored.
    bool clear = false;
    /// Average the samples into the texture's texels when the pass ends.
    bool resolve = false;
};

struct DepthAttachment {
    TextureId texture{};
    bool clearDepth = false, clearStencil = false;
    /// If off, the next use clears both aspects, so their values need not be kept.
    bool store = true;
};

/// Draws to attachments of one size and sample count, none of which it samples. It may have no draws.
struct Pass {
    std::array<ColorAttachment, kMaxRenderTargets> colors{};
    /// At least 1. A target that the program has no output for is left alone.
    int colorCount = 0;
    DepthAttachment depth{};
    /// As a shader's output would be: linear light for an sRGB target.
    Vector4 clearColor{0};
    float clearDepth = 1;
    int clearStencil = 0;
    /// In Frame::draws.
    Range draws{};
};

/// Never to a multisampled or depth texture.
struct TextureUpload {
    TextureRegion region{};
    /// In Frame::data, tightly packed.
    Range data{};
};

struct BufferUpload {
    BufferId buffer{};
    std::uint32_t offset = 0;
    /// In Frame::data.
    Range data{};
};

/// Between two different colour textures of one uncompressed format, with regions of one size and a single layer.
struct TextureCopy {
    TextureRegion source{}, destination{};
};

/// Fills every smaller level from level 0.
struct GenerateMips {
    TextureId texture{};
};

struct Dispatch {
    Shading shading{};
    std::array<std::uint32_t, 3> groups{1, 1, 1};
};

/// Its result is a clock in nanoseconds, read when the commands before it have finished.
struct Timestamp {
    QueryId query{};
};

using Command = std::variant<Pass, TextureUpload, BufferUpload, TextureCopy, GenerateMips, Dispatch, Timestamp>;

struct Frame {
    /// Counts up from 1, for Renderer::Wait.
    std::uint64_t serial = 0;
    std::vector<Command> commands;
    std::vector<Draw> draws;
    std::vector<RenderState> states;
    std::vector<SamplerState> samplers;
    std::vector<TextureBinding> textures;
    std::vector<StorageBinding> storage;
    std::vector<VertexAttribute> attributes;
    std::vector<VertexStream> streams;
    std::vector<SpriteQuad> sprites;
    std::vector<std::byte> data;

    /// Calls `visit` with each array of `frame`.
    template <class Self, class Visit>
    static void ForEachArray(Self& frame, Visit visit) {
        visit(frame.commands);
        visit(frame.draws);
        visit(frame.states);
        visit(frame.samplers);
        visit(frame.textures);
        visit(frame.storage);
        visit(frame.attributes);
        visit(frame.streams);
        visit(frame.sprites);
        visit(frame.data);
    }

    /// Keeps the memory, so that a steady frame allocates nothing.
    void Clear() {
        ForEachArray(*this, [](auto& items) { items.clear(); });
    }
};

}  // namespace tessera::frame
