// Runs a pass, handing each run of draws to the sprite renderer or the mesh renderer.
#pragma once

#include "renderers/software/mesh/mesh_renderer.hpp"
#include "renderers/software/sprites/sprite_renderer.hpp"

namespace tessera::software {

class PassRunner {
public:
    PassRunner(const Resources& resources, WorkerPool& workers, simd::Level level)
        : sprites_(resources, workers, level), meshes_(workers) {}

    /// `depth` is the pass's depth attachment, if it has one.
    void Run(const FrameContext& context, const frame::Pass& pass, DepthBuffer* depth);

private:
    SpriteRenderer sprites_;
    MeshRenderer meshes_;
};

}  // namespace tessera::software
