#include "renderers/software/sprites/sprite_renderer.hpp"

#include <algorithm>
#include <ranges>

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
/// How many sprites lie over the average pixel of a crowded scene.
constexpr std::uint64_t kCrowdedDepth = 4;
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

    bool Accepts(const frame::Frame& frame, const frame::Pass& pass, const frame::Draw& draw,
                 const DepthBuffer* depth) const {
        const frame::RenderState& state = frame.states[draw.state];
        const frame::TextureDesc& target = resources_.textures[pass.colors[0].texture].Desc();
        if (state.depthStencil.stencilEnable || state.occlusion || state.rasterizer.fillMode != FillMode::Solid ||
            pass.colorCount != 1 || target.samples > 1)
            return false;
        const Program& program = resources_.programs[draw.shading.program];
        const bool stock = program.source->stock == shader::StockEffect::Sprite;
        if (state.depthStencil.depthEnable) return depth && stock && IsByteColor(target.format);
        if (stock) return true;
        constexpr std::uint64_t kFirstTarget = 0xF;
        const shader::KernelInfo& info = program.fragment->Info();
        return (info.outputs & kFirstTarget) == kFirstTarget && !info.needsQuads && draw.shading.storage.count == 0 &&
               !SamplesNeedQuads(frame, draw, program);
    }

    void Draw(const frame::Frame& frame, std::span<const frame::Draw> draws, const PixelBuffer& target,
              const std::optional<Vector4>& clear, DepthBuffer* depth) {
        const auto isStock = [&](const frame::Draw& draw) {
            return resources_.programs[draw.shading.program].source->stock == shader::StockEffect::Sprite;
        };
        const auto testsDepth = [&](const frame::Draw& draw) {
            return frame.states[draw.state].depthStencil.depthEnable;
        };
        scene_.target = target;
        scene_.depth = std::ranges::any_of(draws, testsDepth) ? depth : nullptr;
        scene_.tileColumns = int(DivideUp(target.width, kTileWidth));
        scene_.tileRows = int(DivideUp(target.height, kTileHeight));
        scene_.usesPainter = IsByteColor(target.format) && std::ranges::any_of(draws, isStock);
        builder_.Build(frame, draws, scene_);
        SetClear(clear);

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
        if (!threads_[thread]) threads_[thread] = std::make_unique<Workspace>();
        return *threads_[thread];
    }

    bool SamplesNeedQuads(const frame::Frame& frame, const frame::Draw& draw, const Program& program) const {
        const auto usesSlopes = [&](const frame::TextureBinding& binding) {
            const Texture* texture = resources_.textures.Find(binding.texture);
            return texture && Sampler(texture, frame.samplers[binding.sampler], scene_.level).usesSlopes;
        };
        const std::span bound = draw.shading.textures.In(frame.textures);
        const std::span ofSprites = std::get<frame::SpriteGeometry>(draw.geometry).textures.In(frame.textures);
        for (std::size_t i = 0; i < bound.size(); ++i) {
            const bool isSprite = program.source->reflection.samplers[i].slot == 0;
            if (program.fragment->Info().slopes[i].quads &&
                std::ranges::any_of(isSprite ? ofSprites : bound.subspan(i, 1), usesSlopes))
                return true;
        }
        return false;
    }

    void SetClear(const std::optional<Vector4>& color) {
        filler_.reset();
        clearBytes_.reset();
        if (!color) return;
        filler_.emplace(*color, scene_.target.format, scene_.level);
        const PixelBuffer pixel{reinterpret_cast<std::byte*>(&clearBytes_.emplace()), 1, 1, 4};
        Filler(*color, SurfaceFormat::Color, scene_.level).Fill(pixel, {0, 0, 1, 1});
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
        const bool aligned = (reinterpret_cast<std::intptr_t>(scene_.target.pixels) | scene_.target.stride) % 4 == 0;
        return aligned && scene_.usesPainter && scene_.target.format == SurfaceFormat::Color && !scene_.crowded &&
               !scene_.depth && scene_.target.stride % kClashingStride != 0 &&
               (threads == 1 || rows >= kLeastRowsPerThread * threads);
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
        scene_.crowded = pixels > kCrowdedDepth * whole;
        if (filler_) pixels += whole / 4;

        // One thread takes all the tiles that share a row being painted in place, or a tile of the depth buffer.
        scene_.paintsInPlace = CanPaintInPlace(bounds.Height());
        const int wide = scene_.paintsInPlace ? bounds.Width() : 1, high = scene_.depth ? kTileSide / kTileHeight : 1;
        const int columns = bounds.Width() / wide, firstRow = bounds.top / high;
        const int items = columns * (int(DivideUp(bounds.bottom, high)) - firstRow);
        const auto draw = [&](int item, int thread) {
            const int left = bounds.left + item % columns * wide, top = (firstRow + item / columns) * high;
            for (int row = top; row < std::min<int>(top + high, bounds.bottom); ++row)
                for (int column = left; column < left + wide; ++column) DrawTile(column, row, thread);
        };
        if (pixels >= kWorthSharing || !scene_.usesPainter) return workers_.ForEach(items, draw);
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
        if (scene_.usesPainter && !tile.parts.empty()) {
            const bool narrow = paintSmall_ != paint_ && IsMostlySmall(tile.parts);
            return (narrow ? paintSmall_ : paint_)(scene_, tile, clearBytes_, canvas);
        }

        if (filler_ && !std::ranges::all_of(tile.background, &Area::IsEmpty))
            filler_->Fill(target, {tile.x, tile.y, tile.width, tile.height});
        const int pixelBytes = Describe(target.format).blockBytes;
        const Surface surface{target.Row(tile.y) + tile.x * pixelBytes, target.stride, pixelBytes};
        for (const Part& part : tile.parts | std::views::reverse)
            scene_.shade(scene_, tile, part, surface, canvas.rows);
    }

    const Resources& resources_;
    WorkerPool& workers_;
    SceneBuilder builder_;
    PlaceFunction place_;
    CullFunction cull_;
    /// Glyphs and the like would leave most lanes of the widest vectors idle.
    PaintFunction paint_, paintSmall_;
    Scene scene_;
    std::vector<Chunk> chunks_;
    std::vector<std::unique_ptr<Workspace>> threads_;
    /// The clear that is still to be done, in the target's format and in a canvas's.
    std::optional<Filler> filler_;
    std::optional<std::uint32_t> clearBytes_;
};

SpriteRenderer::SpriteRenderer(const Resources& resources, WorkerPool& workers, simd::Level level, Paths paths)
    : impl_(std::make_unique<Impl>(resources, workers, level, paths)) {}

SpriteRenderer::~SpriteRenderer() = default;

bool SpriteRenderer::Accepts(const frame::Frame& frame, const frame::Pass& pass, const frame::Draw& draw,
                             const DepthBuffer* depth) const {
    return impl_->Accepts(frame, pass, draw, depth);
}

void SpriteRenderer::Draw(const frame::Frame& frame, std::span<const frame::Draw> draws, const PixelBuffer& target,
                          const std::optional<Vector4>& clear, DepthBuffer* depth) {
    impl_->Draw(frame, draws, target, clear, depth);
}

}  // namespace tessera::software
