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

class SpriteRenderer {
public:
    /// Both give the same bytes. Tests hold the fused kernels to the general path.
    enum class Paths { Fused, GeneralOnly };

    SpriteRenderer(const Resources& resources, WorkerPool& workers, simd::Level level, Paths paths = Paths::Fused);
    ~SpriteRenderer();

    /// Whether a sprite draw can come here. The others are drawn as triangles.
    bool Accepts(const frame::Frame& frame, const frame::Pass& pass, const frame::Draw& draw,
                 const DepthBuffer* depth = nullptr) const;
    /// Fills `target` with `clear`, if given, then draws. Touches no memory outside the target's pixels.
    void Draw(const frame::Frame& frame, std::span<const frame::Draw> draws, const PixelBuffer& target,
              const std::optional<Vector4>& clear, DepthBuffer* depth = nullptr);

private:
    class Impl;
    std::unique_ptr<Impl> impl_;
};

}  // namespace tessera::software
