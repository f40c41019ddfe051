// Draws sprites as primitives, not as pairs of triangles.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "frame/frame.hpp"
#include "renderers/software/resources.hpp"
#include "renderers/software/worker_pool.hpp"
#include "tessera/pixel_buffer.hpp"

namespace tessera::software {

class DepthBuffer;

struct SpriteTarget {
    PixelBuffer texels;
    /// How many pixels past the end of each row may be read and written back. No other memory is touched.
    int spareColumns = 0;
    /// Null with one sample. Resolving is left to the caller.
    MultisampleBuffer* samples = nullptr;
    /// Null if the pass has none.
    DepthBuffer* depth = nullptr;
};

class SpriteRenderer {
public:
    /// Both give the same bytes. Tests hold the fused kernels to the general path.
    enum class Paths { Fused, GeneralOnly };

    SpriteRenderer(const Resources& resources, WorkerPool& workers, simd::Level level, Paths paths = Paths::Fused);
    ~SpriteRenderer();

    /// Whether a draw is of sprites that can come here. The others are drawn as triangles.
    bool Accepts(const frame::Frame& frame, const frame::Pass& pass, const frame::Draw& draw) const;
    /// Fills `target` with `clear`, if given, then draws.
    void Draw(const frame::Frame& frame, std::span<const frame::Draw> draws, const SpriteTarget& target,
              const std::optional<Vector4>& clear);

private:
    class Impl;
    std::unique_ptr<Impl> impl_;
};

}  // namespace tessera::software
