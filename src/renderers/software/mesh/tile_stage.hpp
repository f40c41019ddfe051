// Draws one tile's share of the chunks: rasterises, resolves what is visible, then shades that.
#pragma once

#include <memory>
#include <span>

#include "renderers/software/mesh/chunk.hpp"

namespace tessera::software {

/// Holds one thread's working memory.
class TileStage {
public:
    TileStage() = default;
    TileStage(const TileStage&) = delete;
    TileStage& operator=(const TileStage&) = delete;
    virtual ~TileStage() = default;

    virtual void Run(const Targets& targets, std::span<const Chunk> chunks, int tile) = 0;
};

std::unique_ptr<TileStage> MakeTileStage(simd::Level level);

}  // namespace tessera::software
