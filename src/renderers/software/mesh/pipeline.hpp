// A draw's state, turned into the decisions that the stages need.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "renderers/software/bindings.hpp"
#include "renderers/software/multisample_buffer.hpp"
#include "tessera/pixel_buffer.hpp"

namespace tessera::software {

class Blender;

/// Window coordinates are fixed-point, and measured from the centre of pixel (0, 0).
inline constexpr int kSubpixelBits = 8, kSubpixels = 1 << kSubpixelBits;

struct ColorTarget {
    PixelBuffer texels;
    int pixelBytes = 0;
    /// Null with one sample.
    MultisampleBuffer* samples = nullptr;
};

/// What a pass draws to.
struct Targets {
    TileGrid grid;
    int samples = 1, colorCount = 0;
    std::array<ColorTarget, kMaxRenderTargets> colors{};
    DepthBuffer* depth = nullptr;
};

/// From normalised device coordinates to the window.
struct ViewportMap {
    Vector3 scale, offset;
    /// Primitives are clipped only beyond this multiple of the viewport: powers of two, so that the test is exact.
    Vector2 guardBand;
};

ViewportMap MapViewport(const Viewport& viewport, float pixelOffset);

/// The fragment shader's inputs, in the order that a vertex stores them: with perspective, screen-linear, then flat.
struct Varyings {
    /// Of those with perspective, the ones whose slopes are needed come first.
    int slopedEnd = 0, perspectiveEnd = 0, linearEnd = 0, count = 0;
    std::array<std::uint8_t, shader::kLocationRows> rows;
    /// The rows whose slopes a sampler needs.
    std::uint64_t slopes = 0;
};

struct Pipeline {
    const Program* program;
    const frame::RenderState* state;
    /// Without uniforms.
    shader::Bindings bindings;
    ViewportMap viewport;
    Varyings varyings;

    Comparison depthComparison;
    bool testsDepth, writesDepth, testsStencil, biased;
    /// The shader discards or writes depth, so the tests come after it.
    bool testsLate;
    /// What fails the depth test before the shader will also fail it after.
    bool rejectsEarly;
    /// It passes only what is nearer than what is stored, or as near.
    bool passesNearer;
    /// Whatever was drawn earlier in its samples cannot be seen.
    bool hides;
    /// Its result depends on what is stored, so one batch must not hold a pixel twice.
    bool ordered;
    bool needsShading, needsQuads;
    /// The fragment shader's KernelInfo::uniformRegisters.
    std::uint64_t fragmentRegisters;
    /// Null for a target that is not written.
    std::array<const Blender*, kMaxRenderTargets> blenders;
    /// In sixteenths of a pixel from its centre.
    const std::array<std::int8_t, 2>* sampleOffsets;
    std::atomic<std::uint64_t>* occlusion;
};

const Pipeline* MakePipeline(const FrameContext& context, const Targets& targets, const frame::Draw& draw,
                             const frame::TextureBinding* spriteTexture, Arena& arena);

}  // namespace tessera::software
