// From a chunk's pieces to its bins: fetching, the vertex shader, clipping and culling.
#pragma once

#include <memory>

#include "renderers/software/mesh/chunk.hpp"

namespace tessera::software {

/// Holds one thread's working memory.
class GeometryStage {
public:
    GeometryStage() = default;
    GeometryStage(const GeometryStage&) = delete;
    GeometryStage& operator=(const GeometryStage&) = delete;
    virtual ~GeometryStage() = default;

    virtual void Run(const FrameContext& context, const Targets& targets, Chunk& chunk) = 0;
};

std::unique_ptr<GeometryStage> MakeGeometryStage(simd::Level level);

}  // namespace tessera::software
