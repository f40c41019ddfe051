// Draws triangles and lines, sorting in the middle: geometry runs in parallel by chunks, then pixels by tiles.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "renderers/software/mesh/geometry_stage.hpp"
#include "renderers/software/mesh/tile_stage.hpp"
#include "renderers/software/worker_pool.hpp"

namespace tessera::software {

/// Work on a tile that is best done while its pixels are in the cache. Either may be empty.
struct TileHooks {
    std::function<void(int tile)> before, after;
};

class MeshRenderer {
public:
    explicit MeshRenderer(WorkerPool& workers) : workers_(workers), threads_(workers.ThreadCount()) {}

    /// Sprites among the draws become triangles. The hooks run once for every tile of the targets.
    void Draw(const FrameContext& context, const Targets& targets, std::span<const frame::Draw> draws,
              const TileHooks& hooks);

private:
    struct alignas(64) ThreadStages {
        std::unique_ptr<GeometryStage> geometry;
        std::unique_ptr<TileStage> tile;
    };

    void PlanMesh(const frame::Draw& draw, const frame::MeshGeometry& mesh);
    void PlanSprites(const frame::Draw& draw, const frame::SpriteGeometry& sprites);
    void Add(const Piece& piece, std::uint32_t primitives);
    void DrawWave(bool last);

    WorkerPool& workers_;
    std::vector<ThreadStages> threads_;
    std::vector<Chunk> chunks_;

    const FrameContext* context_ = nullptr;
    const Targets* targets_ = nullptr;
    const TileHooks* hooks_ = nullptr;
    bool firstWave_ = true;
    std::size_t chunkCount_ = 0;
    std::uint32_t chunkWeight_ = 0, waveWeight_ = 0;
};

}  // namespace tessera::software
