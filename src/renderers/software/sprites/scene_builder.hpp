// Finds what a run of sprite draws names, and decides how each of their textures is drawn.
#pragma once

#include <span>

#include "renderers/software/bindings.hpp"
#include "renderers/software/sprites/scene.hpp"
#include "renderers/software/sprites/texture_cache.hpp"

namespace tessera::software::sprites {

/// Whether a draw of a mesh is one of sprites under perspective, which a scene can take.
bool HoldsProjectedSprites(const FrameContext& context, const frame::Draw& draw);

class SceneBuilder {
public:
    /// Without `fuses`, everything takes the general path and nothing is culled by its texels.
    SceneBuilder(const Resources& resources, WorkerPool& workers, simd::Level level, bool fuses)
        : resources_(resources), cache_(resources, workers, level), fuses_(fuses) {}

    /// Fills in the runs and materials of a scene that has its target. They are valid until the next call.
    void Build(const frame::Frame& frame, std::span<const frame::Draw> draws, Scene& scene);

private:
    const Pipeline* MakePipeline(const FrameContext& context, const frame::Draw& draw, const Scene& scene);
    Material MakeMaterial(const FrameContext& context, const frame::TextureBinding& binding, const Pipeline& pipeline,
                          const Scene& scene);

    const Resources& resources_;
    TextureCache cache_;
    Arena arena_;
    bool fuses_;
};

}  // namespace tessera::software::sprites
