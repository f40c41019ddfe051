#include "renderers/directx/vertex_stage.hpp"

#include <algorithm>
#include <cstring>
#include <glm/common.hpp>

#include "renderers/software/mesh/vertex_fetch-inl.hpp"
#include "renderers/software/pixels/texture.hpp"
#include "tessera/vertex.hpp"

namespace tessera::directx {
namespace {

// The driver is far slower than this, so the baseline instruction set serves.
namespace fetch = software::HWY_NAMESPACE;

constexpr std::uint32_t kBatchPrimitives = 2048;

}  // namespace

Vector4 UniformOf(const software::FrameContext& context, const frame::Shading& shading, std::string_view name,
                  Vector4 fallback) {
    const auto& uniforms = context.resources.programs[shading.program].source->reflection.uniforms;
    const auto found = std::ranges::find(uniforms, name, &shader::Uniform::name);
    if (found == uniforms.end()) return fallback;
    Vector4 value(0);
    std::memcpy(&value.x, &shading.uniforms.In(context.frame.data)[found->offset], sizeof(float) * found->rows);
    return value;
}

void VertexStage::Run(const software::FrameContext& context, const frame::Draw& draw, const Consume& consume) {
    if (std::holds_alternative<frame::MeshGeometry>(draw.geometry)) RunMesh(context, draw, consume);
    else RunSprites(context, draw, consume);
}

ShadedBatch VertexStage::Batch(const frame::TextureBinding* texture) const {
    return {vertices_,
            {&assembly_.corners[0], assembly_.primitiveCount * assembly_.cornersEach},
            assembly_.cornersEach,
            texture};
}

void VertexStage::RunSprites(const software::FrameContext& context, const frame::Draw& draw, const Consume& consume) {
    const auto& sprites = std::get<frame::SpriteGeometry>(draw.geometry);
    const Viewport& viewport = context.frame.states[draw.state].viewport;
    const Vector2 toClip = Vector2(2, -2) / Vector2(viewport.width, viewport.height);
    for (auto quads = sprites.quads.In(context.frame.sprites); !quads.empty();) {
        const auto run =
            quads.first(frame::SameTextureRun(quads.first(std::min<std::size_t>(quads.size(), kBatchPrimitives))));
        quads = quads.subspan(run.size());
        const frame::TextureBinding& binding = sprites.textures.In(context.frame.textures)[run[0].texture];
        const software::Texture* texture = context.resources.textures.Find(binding.texture);
        const Vector2 size = texture ? Vector2(texture->Desc().width, texture->Desc().height) : Vector2(1);
        const bool point = !PartsOf(context.frame.samplers[binding.sampler].filter).magLinear;

        vertices_.clear();
        for (const frame::SpriteQuad& quad : run) {
            frame::PlacedSprite sprite = frame::Place(quad, sprites.transform);
            if (point) frame::KeepPointSamplesInside(sprite);
            for (int corner = 0; corner < 4; ++corner)
                vertices_.push_back({{sprite.corners[corner] * toClip + Vector2(-1, 1), sprite.depth, 1},
                                     quad.color.ToVector(),
                                     Vector4(0),
                                     sprite.SourceAt(corner) / size});
        }
        assembly_.AssembleQuads(std::uint32_t(run.size()));
        consume(Batch(&binding));
    }
}

void VertexStage::RunMesh(const software::FrameContext& context, const frame::Draw& draw, const Consume& consume) {
    const auto& mesh = std::get<frame::MeshGeometry>(draw.geometry);
    const software::Program& program = context.resources.programs[draw.shading.program];
    arena_.Reset();
    const shader::Bindings bindings = context.BindUniforms({}, draw.shading, *program.vertex, arena_);
    const frame::TextureBinding* texture =
        Reads(program, kUvRow) ? &context.frame.textures[draw.shading.textures.first] : nullptr;

    const std::uint32_t primitives = software::PrimitiveCount(mesh.type, mesh.elements.count);
    for (std::uint32_t instance = 0; instance < mesh.instances; ++instance) {
        for (std::uint32_t first = 0; first < primitives; first += kBatchPrimitives) {
            const frame::Range part{first, std::min(kBatchPrimitives, primitives - first)};
            assembly_.AssembleMesh(context, {&draw, mesh.baseVertex, mesh.elements.first, part, {instance, 1}}, mesh);
            Shade(context, draw, bindings);
            consume(Batch(texture));
        }
    }
}

void VertexStage::Shade(const software::FrameContext& context, const frame::Draw& draw,
                        const shader::Bindings& bindings) {
    const auto& mesh = std::get<frame::MeshGeometry>(draw.geometry);
    const software::Program& program = context.resources.programs[draw.shading.program];
    shader::Row* inputs = rows_.Reset(shader::kInputRows + shader::kOutputRows + program.vertex->Info().scratchRows);
    shader::Row* outputs = inputs + shader::kInputRows;
    // The fragment shader takes from this whatever part of the colour the vertices do not give it.
    const Vector4 color = glm::clamp(UniformOf(context, draw.shading, "surface.color", Vector4(1)), 0.0F, 1.0F);
    const std::uint64_t varyings = program.fragment->Info().inputs;

    vertices_.resize(assembly_.vertexCount);
    for (std::uint32_t first = 0; first < assembly_.vertexCount; first += shader::kBatchLanes) {
        const int count = int(std::min<std::uint32_t>(shader::kBatchLanes, assembly_.vertexCount - first));
        for (const frame::VertexAttribute& attribute : mesh.attributes.In(context.frame.attributes)) {
            const frame::VertexStream& stream = context.frame.streams[mesh.streams.first + attribute.stream];
            fetch::FetchAttribute(fetch::SourceOf(attribute, context.BytesOf(stream.records), stream.stride, 0),
                                  &assembly_.records[first], count, inputs);
        }
        program.vertex->Run(bindings, {count, inputs, outputs, outputs + shader::kOutputRows});

        for (int lane = 0; lane < count; ++lane) {
            const auto varying = [&](int row, float otherwise = 0) {
                return varyings >> row & 1 ? outputs[row].lanes[lane] : otherwise;
            };
            ShadedVertex& vertex = vertices_[first + lane];
            for (int i = 0; i < 4; ++i) {
                vertex.position[i] = outputs[shader::kPositionRow + i].lanes[lane];
                vertex.color[i] = varying(kColorRow + i, color[i]);
                vertex.specularAndFog[i] = varying(i < 3 ? kSpecularRow + i : kFogRow);
            }
            vertex.uv = {varying(kUvRow), varying(kUvRow + 1)};
        }
    }
}

}  // namespace tessera::directx
