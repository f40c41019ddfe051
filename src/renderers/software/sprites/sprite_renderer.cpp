#include "renderers/software/sprites/sprite_renderer.hpp"

#include <algorithm>
#include <bit>

#include "renderers/software/depth_buffer.hpp"
#include "renderers/software/pixels/texel_spans.hpp"
#include "renderers/software/pixels/texture.hpp"
#include "renderers/software/sprites/scene_builder.hpp"
#include "renderers/software/sprites/stages.hpp"

namespace tessera::software {
namespace {
using namespace sprites;

/// Sprites are drawn in rounds, which bounds the memory of their tile lists even if each of them covers every tile.
constexpr std::size_t kMostSpritesInRound = 1 << 18, kMostEntriesInRound = 1 << 25;
constexpr std::size_t kLeastSpritesInChunk = 256, kChunksPerThread = 4;
/// Fewer fused pixels than this are drawn sooner than another thread can be told of them.
constexpr std::uint64_t kWorthSharing = 1 << 14;
/// How many sprites lie over the average pixel of a crowded scene. Fewer will do where blending is dear.
constexpr std::uint64_t kCrowdedDepth = 4, kCrowdedDepthInFloats = 1;
/// Enough rows of tiles for threads to share evenly.
constexpr int kLeastRowsPerThread = 4;

std::size_t DivideUp(std::size_t value, std::size_t divisor) { return (value + divisor - 1) / divisor; }

bool IsMostlySmall(std::span<const Part> parts) {
    // A large part is taken to cost as much as this many small ones.
    constexpr int kLargeWeight = 4;
    int balance = 0;
    for (const Part& part : parts)
        balance += part.sprite->Has(Placed::kSmall) ? std::max<int>(part.smallCount, 1) : -kLargeWeight;
    return balance > 0;
}

}  // namespace

class SpriteRenderer::Impl {
public:
    Impl(const Resources& resources, WorkerPool& workers, simd::Level level, Paths paths)
        : resources_(resources),
          workers_(workers),
          builder_(resources, workers, level, paths == Paths::Fused),
          place_(PickPlacer(level)),
          cull_(PickCuller(level)),
          paint_(PickPainter(level)),
          paintSmall_(PickPainter(level == simd::Level::Avx512 ? simd::Level::Avx2 : level)),
          threads_(workers.ThreadCount()) {
        scene_.level = level;
        scene_.shade = PickShader(level);
    }

    bool Accepts(const frame::Frame& frame, const frame::Pass& pass, const frame::Draw& draw) const {
        const bool flat = std::holds_alternative<frame::SpriteGeometry>(draw.geometry);
        if (!flat && !HoldsProjectedSprites({frame, resources_, scene_.level}, draw)) return false;
        const frame::RenderState& state = frame.states[draw.state];
        if (state.occlusion || state.rasterizer.fillMode != FillMode::Solid || pass.colorCount != 1) return false;
        constexpr std::uint64_t kFirstTarget = 0xF;
        const shader::KernelInfo& info = resources_.programs[draw.shading.program].fragment->Info();
        if ((info.outputs & kFirstTarget) != kFirstTarget || info.writesDepth || draw.shading.storage.count > 0)
            return false;
        const frame::TextureDesc& target = resources_.textures[pass.colors[0].texture].Desc();
        return target.samples == 1 ||
               (flat && IsByteColor(target.format) && !IsTested(state.depthStencil) && !info.discards &&
                std::countr_one(state.blend.multiSampleMask) >= target.samples);
    }

    void Draw(const frame::Frame& frame, std::span<const frame::Draw> draws, const SpriteTarget& target,
              const std::optional<Vector4>& clear) {
        const auto isTested = [&](const frame::Draw& draw) { return IsTested(frame.states[draw.state].depthStencil); };
        SetTarget(target);
        scene_.depth = target.depth && std::ranges::any_of(draws, isTested) ? target.depth : nullptr;
        builder_.Build(frame, draws, scene_);
        SetClear(clear);
        // Vectors that go to the blender must be of its own width.
        mayNarrow_ = paintSmall_ != paint_ && scene_.BlendsBytes() &&
                     std::ranges::count(scene_.materials, TexelOrder::Decoded, &Material::order) == 0;

        const std::size_t count = scene_.runs.empty() ? 0 : scene_.runs.back().end;
        const std::size_t round =
            std::min(kMostSpritesInRound, kMostEntriesInRound / (std::size_t(scene_.tileColumns) * scene_.tileRows));
        std::size_t first = 0;
        do {
            const std::size_t end = std::min(count, first + round);
            Place(first, end);
            DrawTiles();
            SetClear({});
            first = end;
        } while (first < count);
    }

private:
    struct Workspace {
        Tile tile;
        Canvas canvas;
        SilhouetteCache silhouettes;
    };

    Workspace& WorkspaceOf(int thread) {
        if (!threads_[thread]) threads_[thread] = std::make_unique_for_overwrite<Workspace>();
        return *threads_[thread];
    }

    void SetTarget(const SpriteTarget& target) {
        const PixelBuffer& texels = target.texels;
        scene_.target = texels;
        scene_.spareColumns = target.spareColumns;
        scene_.samples = target.samples;
        scene_.tileColumns = int(DivideUp(texels.width, kTileWidth));
        scene_.tileRows = int(DivideUp(texels.height, kTileHeight));
        scene_.format = IsByteColor(texels.format) ? SurfaceFormat::Color : texels.format;
        scene_.pixelBytes = Describe(texels.format).blockBytes;
        scene_.replacer.emplace(BlendState::Opaque, 0, scene_.format, scene_.level);
    }

    void SetClear(const std::optional<Vector4>& color) {
        filler_.reset();
        canvasFiller_.reset();
        if (!color) return;
        filler_.emplace(*color, scene_.target.format, scene_.level);
        if (scene_.format == scene_.target.format) canvasFiller_ = filler_;
        else canvasFiller_.emplace(*color, scene_.format, scene_.level);
        const TileGrid grid{scene_.target.width, scene_.target.height};
        for (int tile = 0; scene_.samples && tile < grid.Count(); ++tile) scene_.samples->Clear(tile);
    }

    void Place(std::size_t first, std::size_t end) {
        const std::size_t size = std::clamp(DivideUp(end - first, kChunksPerThread * workers_.ThreadCount()),
                                            kLeastSpritesInChunk, Chunk::kMaxSprites);
        const std::size_t count = DivideUp(end - first, size);
        if (chunks_.size() < count) chunks_.resize(count);
        workers_.ForEach(int(count), [&](int i, int thread) {
            const std::size_t from = first + i * size;
            place_(scene_, from, std::min(end, from + size), WorkspaceOf(thread).silhouettes, chunks_[i]);
            ListByTile(scene_, chunks_[i]);
        });
        scene_.chunks = std::span(chunks_).first(count);
    }

    /// That spares a copy, which matters when there is little else to do, but shares the work more coarsely.
    bool CanPaintInPlace(int rows) const {
        // Rows this far apart share a few sets of the cache, and the kernels walk down columns.
        constexpr int kClashingStride = 1024;
        const int threads = workers_.ThreadCount();
        const bool aligned =
            (reinterpret_cast<std::intptr_t>(scene_.target.pixels) | scene_.target.stride) % scene_.pixelBytes == 0;
        return aligned && scene_.target.format == scene_.format && !scene_.crowded && !scene_.depth &&
               scene_.target.stride % kClashingStride != 0 && (threads == 1 || rows >= kLeastRowsPerThread * threads);
    }

    void DrawTiles() {
        Area bounds = filler_ ? Area::Of(0, 0, scene_.tileColumns, scene_.tileRows) : kNoArea;
        std::uint64_t pixels = 0;
        for (const Chunk& chunk : scene_.chunks) {
            bounds = Union(bounds, chunk.bounds);
            pixels += chunk.pixels;
        }
        if (bounds.IsEmpty()) return;
        const std::uint64_t whole = std::uint64_t(scene_.target.width) * scene_.target.height;
        scene_.crowded = pixels > (scene_.BlendsBytes() ? kCrowdedDepth : kCrowdedDepthInFloats) * whole;
        if (filler_) pixels += whole / 4;

        // One thread takes all the tiles that share a row being painted in place, or a tile of depths or samples.
        const int high = scene_.depth || scene_.samples ? kTileSide / kTileHeight : 1;
        scene_.paintsInPlace = CanPaintInPlace(bounds.Height() / high);
        const int wide = scene_.paintsInPlace ? bounds.Width() : 1;
        const int columns = bounds.Width() / wide, firstRow = bounds.top / high;
        const int items = columns * (int(DivideUp(bounds.bottom, high)) - firstRow);
        const auto draw = [&](int item, int thread) {
            const int left = bounds.left + item % columns * wide, top = (firstRow + item / columns) * high;
            for (int row = top; row < std::min<int>(top + high, bounds.bottom); ++row)
                for (int column = left; column < left + wide; ++column) DrawTile(column, row, thread);
        };
        if (pixels >= kWorthSharing || !std::ranges::all_of(scene_.materials, &Material::fused))
            return workers_.ForEach(items, draw);
        for (int item = 0; item < items; ++item) draw(item, 0);
    }

    void DrawTile(int column, int row, int thread) {
        auto& [tile, canvas, silhouettes] = WorkspaceOf(thread);
        const PixelBuffer& target = scene_.target;
        tile.x = column * kTileWidth;
        tile.y = row * kTileHeight;
        tile.width = std::min(kTileWidth, target.width - tile.x);
        tile.height = std::min(kTileHeight, target.height - tile.y);
        cull_(scene_, tile);
        if (!tile.parts.empty()) {
            const bool narrow = mayNarrow_ && IsMostlySmall(tile.parts);
            (narrow ? paintSmall_ : paint_)(scene_, tile, canvasFiller_ ? &*canvasFiller_ : nullptr, canvas);
        } else if (filler_) {
            filler_->Fill(target, {tile.x, tile.y, tile.width, tile.height});
        }
    }

    const Resources& resources_;
    WorkerPool& workers_;
    SceneBuilder builder_;
    PlaceFunction place_;
    CullFunction cull_;
    /// Glyphs and the like would leave most lanes of the widest vectors idle.
    PaintFunction paint_, paintSmall_;
    bool mayNarrow_ = false;
    Scene scene_;
    std::vector<Chunk> chunks_;
    std::vector<std::unique_ptr<Workspace>> threads_;
    /// The clear that is still to be done, in the target's format and in a canvas's.
    std::optional<Filler> filler_, canvasFiller_;
};

SpriteRenderer::SpriteRenderer(const Resources& resources, WorkerPool& workers, simd::Level level, Paths paths)
    : impl_(std::make_unique<Impl>(resources, workers, level, paths)) {}

SpriteRenderer::~SpriteRenderer() = default;

bool SpriteRenderer::Accepts(const frame::Frame& frame, const frame::Pass& pass, const frame::Draw& draw) const {
    return impl_->Accepts(frame, pass, draw);
}

void SpriteRenderer::Draw(const frame::Frame& frame, std::span<const frame::Draw> draws, const SpriteTarget& target,
                          const std::optional<Vector4>& clear) {
    impl_->Draw(frame, draws, target, clear);
}

}  // namespace tessera::software
