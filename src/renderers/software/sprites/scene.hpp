// What the stages of the sprite renderer hand to one another.
//
// Sprites are placed in chunks, and each chunk lists them by tile. A tile is then culled from front to back into parts,
// which are painted from back to front.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "frame/frame.hpp"
#include "renderers/software/pixels/blender.hpp"
#include "renderers/software/pixels/sampler.hpp"
#include "renderers/software/storage.hpp"
#include "shader/cpu_kernel.hpp"
#include "tessera/pixel_buffer.hpp"

namespace tessera::software {
class DepthBuffer;
class MultisampleBuffer;
}  // namespace tessera::software

namespace tessera::software::sprites {

class Opacity;
class ProjectedQuads;
class TestPlanes;

/// Corners snap to this fraction of a pixel.
inline constexpr int kSubpixels = 256;
/// A tile fits the first-level cache, and one 32-bit word has a bit for each pixel of one of its columns.
inline constexpr int kTileWidth = 256, kTileHeight = 32;
/// The widest vector, in pixels.
inline constexpr int kMaxLanes = 16;
/// The spare columns let a vector overhang the tile.
inline constexpr int kTileStride = kTileWidth + kMaxLanes;

/// Pixels or texels. `right` and `bottom` are just outside.
struct Area {
    std::int16_t left, top, right, bottom;

    static Area Of(int left, int top, int right, int bottom) {
        return {std::int16_t(left), std::int16_t(top), std::int16_t(right), std::int16_t(bottom)};
    }
    int Width() const { return right - left; }
    int Height() const { return bottom - top; }
    bool IsEmpty() const { return left >= right || top >= bottom; }
};

inline constexpr Area kNoArea{INT16_MAX, INT16_MAX, 0, 0};

inline Area Union(Area a, Area b) {
    return {std::min(a.left, b.left), std::min(a.top, b.top), std::max(a.right, b.right), std::max(a.bottom, b.bottom)};
}

/// The blend states that have kernels of their own.
enum class Blending : std::uint8_t { Replace, Over, Add, Additive, Straight, Other };

/// Any blend state, as shuffles and masks of the bytes of a pixel.
struct BlendRecipe {
    /// For each channel, a byte of the source or of the destination (0x80 is none), then flipped by `flip`.
    struct Factor {
        std::uint32_t fromSource = 0x80808080, fromDestination = 0x80808080, flip = 0, saturation = 0;
    };

    explicit BlendRecipe(const BlendState& state);

    Blending blending = Blending::Other;
    Factor source, destination;
    /// For each BlendFunction, the channels that use it.
    std::array<std::uint32_t, 5> channelsOf{};
    /// Every channel adds, and no factor is SourceAlphaSaturation.
    bool plain = true;
};

/// What consecutive draws with one state and one shading share.
struct Pipeline {
    BlendRecipe recipe;
    Blender blender;
    const frame::RenderState* state = nullptr;
    const shader::CpuKernel* kernel = nullptr;
    shader::Bindings bindings;
    int samplerCount = 0;
    /// Which of the samplers is the sprite's texture; -1 if the shader has none for it.
    int spriteSampler = -1;
    /// The stock sprite program, and its variant.
    bool stock = false, clampsToSource = false, indexed = false;
    const std::uint32_t* palette = nullptr;
};

/// `Decoded` is any other format, which is filtered in floats.
enum class TexelOrder : std::uint8_t { Rgba, Bgra, Indexed, Decoded };

/// One texture under one pipeline.
struct Material {
    /// Level 0.
    PixelBuffer texels;
    /// The bound one, or a copy that suits the fused kernels.
    const Texture* texture = nullptr;
    const SamplerState* sampler = nullptr;
    /// Null if unknown, or of no use to this blending.
    const Opacity* opacity = nullptr;
    const Pipeline* pipeline = nullptr;
    Blending blending = Blending::Other;
    TexelOrder order = TexelOrder::Rgba;
    /// The fused kernels can draw it: at all, and by the routes that need no Mapping.
    bool fused = false, fusedAtUnitScale = false;
    /// The filter at unit scale, and whether other scales must ask the sampler for their level and filter.
    bool linear = false, choosesLevel = false;
    bool clampsToSource = false;
    /// A filter at the rim of the source reads no texel from beyond the texture's edge.
    bool clampsAtEdges = false;
    /// The texels around each level are those of a border.
    bool bordered = false;
    /// Whatever the texels are, nothing shows through.
    bool hides = false;
};

/// What a projected sprite's coordinates are divided by: max((origin + perY * y) + perX * x, least).
struct Divisor {
    float origin, perX, perY;
    /// Positive, and less than anywhere in the sprite.
    float least;
};

/// The sides of a turned or soft sprite. Rows and columns count from its Mapping's anchor.
struct Outline {
    /// In row y, the first pixel to its right is floor(start + slope * y).
    struct Edge {
        double start, slope;
    };

    /// The left sides are at the front and the right ones at the back.
    std::array<Edge, 4> edges;
    int leftEnd, rightBegin;
    /// If set, all that is visible lies between four pairs of parallel lines, which are given as edges are.
    bool trimmed;
    std::array<float, 4> trimLeft, trimRight, trimSlope;
    /// Of a soft sprite: its left, top, right and bottom, in subpixels of the target.
    std::array<std::int32_t, 4> hull;
    Divisor divisor;
};

/// Both paths give the pixel that is (x, y) from the anchor the coordinates (origin + perY * y) + perX * x.
struct alignas(64) Mapping {
    Vector2 origin, perX, perY;
    /// As in frame::SpriteVertex, but unlimited for a stock sprite that is not clamped to its source.
    Vector2 low, high;
    std::int16_t anchorX, anchorY;
    float depth;
    /// As in LevelChoice.
    std::uint8_t level, levelFraction;
    bool linear;
    /// A projected sprite counts as turned, and its Outline has a Divisor.
    bool clockwise : 1, turned : 1, projected : 1;
    /// Null for a sprite that fills its box.
    const Outline* outline;
};

inline float WindowDepth(const Mapping& mapping, const Viewport& viewport) {
    return mapping.depth * (viewport.maxDepth - viewport.minDepth) + viewport.minDepth;
}

enum class Route : std::uint8_t {
    /// An upright rectangle of one texel's colour.
    Solid,
    /// One texel to each pixel.
    Copy,
    /// At unit scale, but filtered between texels.
    Shifted,
    /// Upright, at any scale, flip and address mode.
    Scaled,
    Turned,
    /// The general path, through the fragment kernel.
    Shaded,
};

/// A sprite with fewer pixels is quicker to paint than to trim or cull.
inline constexpr int kWorthCulling = 200;

/// A sprite in the target's pixels.
struct Placed {
    struct Unit {
        /// Pixel (x, y) of the target reads at 256 * (x, y) + shift, in 1/256 texel; less half a texel if Shifted.
        std::int32_t shiftX, shiftY;
        /// The texels that may be read.
        Area limits;
    };

    /// Beside the Route, in the low bits of `style`.
    enum Flag : std::uint32_t {
        kTinted = 8,
        /// Too small to be worth culling.
        kSmall = 16,
        /// Its source's Silhouette has been applied, and perhaps found it opaque.
        kSurveyed = 32,
        kOpaque = 64,
        /// On a multisampled target, it may cover only some samples of a pixel. It has a Mapping with an Outline.
        kSoft = 128,
    };
    static constexpr int kMaterialShift = 8;

    /// Clipped, and not empty.
    Area box;
    std::uint32_t tint;
    std::uint32_t style;
    union {
        /// Solid, Copy and Shifted.
        Unit unit;
        const Mapping* mapping;
    };

    std::uint32_t MaterialIndex() const { return style >> kMaterialShift; }
    Route GetRoute() const { return Route(style & (kTinted - 1)); }
    bool Has(Flag flag) const { return (style & flag) != 0; }
};

/// The sprites of one draw.
struct Run {
    const frame::SpriteQuad* quads;
    const frame::SpriteTransform* transform;
    const frame::RenderState* state;
    /// One past its last sprite, counting through all the runs.
    std::size_t end;
    std::uint32_t count, firstMaterial;
    /// If given, these take the place of the quads and their transform.
    const ProjectedQuads* projected = nullptr;
};

/// Consecutive sprites that one thread places.
struct alignas(64) Chunk {
    /// Few enough for a 16-bit index.
    static constexpr std::size_t kMaxSprites = 8192;
    /// With no more groups times tiles than this, searching costs less than listing, and every thread shares in it.
    static constexpr std::size_t kMostSearched = 4096;

    /// One sprite, or small ones of one style that follow each other within the same tiles, as glyphs do.
    struct Entry {
        std::uint16_t first, count;
    };

    Scratch<Placed> placed;
    Scratch<Mapping> mappings;
    Scratch<Outline> outlines;
    /// Each entry once, and the tiles that it touches. A vector may overhang the last of those.
    Scratch<Entry> groups;
    Scratch<Area> groupTiles;
    /// Tile t has entries[starts[t]] up to entries[starts[t + 1]]. Empty if each tile is to search the groups itself.
    std::vector<std::uint32_t> starts;
    Scratch<Entry> entries;
    /// In tiles.
    Area bounds = kNoArea;
    /// Roughly how many its sprites cover.
    std::uint64_t pixels = 0;
};

/// A rectangle of a sprite that must be painted, in pixels of a tile.
struct Part {
    const Placed* sprite;
    std::int16_t left, right;
    std::uint8_t top, bottom;
    /// Every pixel of it that will be seen is opaque, so it need not be blended.
    bool opaque;
    /// Unless 0, it stands for this many small sprites, each still to be cut to the tile, and has no rectangle itself.
    std::uint8_t smallCount;

    int Width() const { return right - left; }
    int Height() const { return bottom - top; }
};

/// One thread's view of the tile that it is drawing.
struct Tile {
    static constexpr int kBlockWidth = 64;

    int x = 0, y = 0, width = 0, height = 0;
    /// From front to back.
    std::span<const Part> parts;
    Scratch<Part> partMemory;
    /// For each block of columns, the pixels where what lies beneath the sprites may show.
    std::array<Area, kTileWidth / kBlockWidth> background{};

    /// All of a sprite that is in the tile.
    Part Cut(const Placed& sprite) const {
        const Area box = sprite.box;
        return {&sprite,
                std::int16_t(std::max(box.left - x, 0)),
                std::int16_t(std::min(box.right - x, kTileWidth)),
                std::uint8_t(std::max(box.top - y, 0)),
                std::uint8_t(std::min(box.bottom - y, kTileHeight)),
                false,
                0};
    }
};

/// For each row of a part, the first covered column and the one after the last.
struct Spans {
    alignas(64) std::int32_t lefts[kTileHeight], rights[kTileHeight];
    /// Added to those, it gives columns of the tile. They count from the anchor if there is one.
    int toTile;
};

/// Work for the general path.
struct ShadingJob {
    /// From front to back. Each has a Mapping.
    std::span<const Part> parts;
    /// The tile's first pixel, and the pixels from one row to the next. A vector may overhang the tile.
    std::byte* pixels;
    int stride;
    /// Null if the pixels are not to be tested here.
    TestPlanes* tests = nullptr;
    /// If given, these take the place of the only part's own.
    const Spans* spans = nullptr;
    /// The colours are stored without blending.
    bool replaces = false;
};

/// One thread's memory for the general path.
struct ShadingRows {
    std::vector<shader::Row> inputs, outputs, scratch;
};

struct Scene;

/// The general path. It writes only the pixels that the part covers.
using ShadeFunction = void (*)(const Scene& scene, const Tile& tile, const ShadingJob& job, ShadingRows& rows);

struct Scene {
    PixelBuffer target;
    /// How far a vector may overhang the target's right side.
    int spareColumns = 0;
    /// Null with one sample.
    MultisampleBuffer* samples = nullptr;
    /// Null unless a draw tests it. Nothing is culled then, as a hidden sprite may still write depth or stencil.
    DepthBuffer* depth = nullptr;
    int tileColumns = 0, tileRows = 0;
    /// What tiles are painted in: the target's format, but Color for ColorBgra.
    SurfaceFormat format = SurfaceFormat::Color;
    int pixelBytes = 4;
    /// Stores colours in that format.
    std::optional<Blender> replacer;
    /// Each row of tiles belongs to one thread, so a vector may overhang a tile in the target itself.
    bool paintsInPlace = false;
    /// Sprites lie so deep that it pays to cull them texel by texel.
    bool crowded = false;
    simd::Level level{};
    ShadeFunction shade = nullptr;
    std::vector<Run> runs;
    std::vector<Material> materials;
    std::span<const Chunk> chunks;

    /// If not, the fused kernels only fetch texels, which are then blended in floats.
    bool BlendsBytes() const { return format == SurfaceFormat::Color; }
};

}  // namespace tessera::software::sprites
