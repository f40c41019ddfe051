#include "renderers/software/mesh/pipeline.hpp"

#include <bit>

#include "renderers/software/pixels/blender.hpp"

namespace tessera::software {
namespace {

constexpr std::array<std::int8_t, 2> kCentredSamples[kMaxSamples] = {};

/// In pixels from the viewport's centre. It keeps an edge function's change across a tile within 30 bits.
constexpr int kGuardBandReach = 16'000;

void ListVaryings(const shader::KernelInfo& fragment, Varyings& varyings) {
    const auto append = [&](std::uint64_t rows) {
        for (; rows; rows &= rows - 1) varyings.rows[varyings.count++] = std::uint8_t(std::countr_zero(rows));
        return varyings.count;
    };
    const std::uint64_t smooth = fragment.inputs & ~fragment.flatInputs;
    const std::uint64_t perspective = smooth & ~fragment.screenLinearInputs;
    varyings.slopedEnd = append(perspective & varyings.slopes);
    varyings.perspectiveEnd = append(perspective & ~varyings.slopes);
    varyings.linearEnd = append(smooth & fragment.screenLinearInputs);
    append(fragment.inputs & fragment.flatInputs);
}

void PlanOutput(const FrameContext& context, const Targets& targets, Pipeline& pipeline, Arena& arena) {
    const BlendState& blend = pipeline.state->blend;
    pipeline.hides = !pipeline.testsLate;
    pipeline.ordered = pipeline.needsShading = pipeline.testsLate;
    for (int target = 0; target < targets.colorCount; ++target) {
        if (!(pipeline.program->source->reflection.colorOutputs >> target & 1) ||
            blend.writeChannels[target] == ColorWriteChannels::None) {
            pipeline.hides = false;
            continue;
        }
        pipeline.blenders[target] =
            arena.Make<Blender>(blend, target, targets.colors[target].texels.format, context.level);
        pipeline.needsShading = true;
        if (pipeline.blenders[target]->ReadsDestination()) pipeline.hides = false, pipeline.ordered = true;
    }
    // Splitting a pixel copies what is stored.
    if (targets.samples > 1 && !pipeline.hides) pipeline.ordered = true;
}

}  // namespace

ViewportMap MapViewport(const Viewport& viewport, float pixelOffset) {
    const Vector2 half = 0.5f * Vector2(viewport.width, viewport.height);
    const Vector2 centre = Vector2(viewport.x, viewport.y) + half + (pixelOffset - 0.5f);
    const auto guard = [](int side) { return float(std::bit_floor(unsigned(2 * kGuardBandReach / side))); };
    return {{half.x * kSubpixels, -half.y * kSubpixels, viewport.maxDepth - viewport.minDepth},
            {centre * float(kSubpixels), viewport.minDepth},
            {guard(viewport.width), guard(viewport.height)}};
}

const Pipeline* MakePipeline(const FrameContext& context, const Targets& targets, const frame::Draw& draw,
                             const frame::TextureBinding* spriteTexture, Arena& arena) {
    const frame::RenderState& state = context.frame.states[draw.state];
    const DepthStencilState& tests = state.depthStencil;
    Pipeline& pipeline = *arena.Make<Pipeline>();
    pipeline.program = &context.resources.programs[draw.shading.program];
    pipeline.state = &state;
    pipeline.bindings = context.BindResources(draw.shading, spriteTexture, arena);
    pipeline.viewport = MapViewport(state.viewport, spriteTexture ? 0 : state.pixelOffset);

    const shader::KernelInfo& fragment = pipeline.program->fragment->Info();
    pipeline.depthComparison = Comparison::For(tests.depthFunction);
    pipeline.testsDepth = tests.depthEnable && targets.depth;
    pipeline.writesDepth = pipeline.testsDepth && tests.depthWriteEnable;
    pipeline.testsStencil = tests.stencilEnable && targets.depth;
    pipeline.biased = state.rasterizer.depthBias != 0 || state.rasterizer.slopeScaleDepthBias != 0;
    pipeline.testsLate = fragment.discards || fragment.writesDepth;
    pipeline.passesNearer = PassesNearer(tests);
    pipeline.rejectsEarly = pipeline.testsDepth && !fragment.writesDepth && FailureIsFinal(tests);
    pipeline.sampleOffsets =
        state.rasterizer.multiSampleAntiAlias ? kSamplePatterns + targets.samples - 1 : kCentredSamples;
    pipeline.occlusion = context.resources.queries.Find(state.occlusion);
    PlanOutput(context, targets, pipeline, arena);

    if (!pipeline.needsShading) return &pipeline;
    pipeline.needsQuads = fragment.needsQuads;
    const bool wholeRegisters = draw.shading.uniforms.count % 16 == 0;
    pipeline.fragmentRegisters = wholeRegisters ? fragment.uniformRegisters : ~std::uint64_t{0};
    for (std::size_t i = 0; i < draw.shading.textures.count; ++i) {
        if (!pipeline.bindings.samplers[i]->usesSlopes) continue;
        pipeline.varyings.slopes |= fragment.slopes[i].varyings;
        pipeline.needsQuads |= fragment.slopes[i].quads;
    }
    ListVaryings(fragment, pipeline.varyings);
    return &pipeline;
}

}  // namespace tessera::software
