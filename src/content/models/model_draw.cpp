// Culls, sorts and draws a model's parts.
#include <algorithm>
#include <glm/matrix.hpp>

#include "content/models/model_data.hpp"
#include "tessera/graphics_device.hpp"
#include "tessera/pbr_effect.hpp"

namespace tessera {
namespace {

struct PartDraw {
    const ModelMeshPart* part = nullptr;
    Matrix world{1};
    /// Empty unless it is skinned, or morphed.
    std::span<const Matrix> joints{};
    std::span<const float> morphWeights{};
    float viewDepth = 0;

    /// Holds the part in any pose with these joints and weights, without visiting its vertices.
    BoundingBox Bounds() const {
        BoundingBox box = part->bounds;
        for (std::size_t i = 0;
             i < std::min(morphWeights.size(), part->deformable ? part->deformable->targets.size() : 0); ++i) {
            BoundingBox offsets;
            offsets.Add(part->deformable->targets[i].reach, CreateScale(Vector3(morphWeights[i])));
            if (!offsets.IsEmpty()) box = {box.min + offsets.min, box.max + offsets.max};
        }
        if (joints.empty()) return box;
        BoundingBox skinned;
        for (const Matrix& joint : joints) skinned.Add(box, joint);
        return skinned;
    }
};

/// Whether the box lies wholly beyond one of the six clip planes.
bool IsOutOfView(const BoundingBox& box, const Matrix& toClip) {
    if (box.IsEmpty()) return false;
    const Matrix rows = glm::transpose(toClip);
    const std::array planes{rows[3] + rows[0], rows[3] - rows[0], rows[3] + rows[1],
                            rows[3] - rows[1], rows[2],           rows[3] - rows[2]};
    return std::ranges::any_of(planes, [&](Vector4 plane) {
        const Vector3 innermost = glm::mix(box.min, box.max, glm::greaterThan(Vector3(plane), Vector3(0)));
        return glm::dot(plane, Vector4(innermost, 1)) < 0;
    });
}

/// Draws parts, and remembers the device's state.
class PartDrawer {
public:
    PartDrawer(GraphicsDevice& device, const Matrix& view, const Matrix& projection)
        : device_(device), view_(view), projection_(projection) {
        for (int slot = 0; slot < std::ssize(samplers_); ++slot) samplers_[slot] = device.GetSamplerState(slot);
    }

    void RestoreState() {
        device_.SetBlendState(blend_);
        device_.SetDepthStencilState(depth_);
        device_.SetRasterizerState(rasterizer_);
        for (int slot = 0; slot < std::ssize(samplers_); ++slot) device_.SetSamplerState(slot, samplers_[slot]);
    }

    void Draw(const PartDraw& draw) {
        const ModelMeshPart& part = *draw.part;
        const bool mirrored = glm::determinant(glm::mat3(draw.world)) < 0;
        SetStates(part, mirrored);

        auto* pbr = dynamic_cast<PbrEffect*>(part.effect.get());
        const bool effectCanSkin = pbr && draw.joints.size() <= PbrEffect::kMaxBones && part.deformable &&
                                   part.deformable->rest.joints.size() == 1 && !part.deformable->flat;
        const std::span<const Matrix> jointsHere = effectCanSkin ? std::span<const Matrix>() : draw.joints;
        if (pbr) {
            pbr->counterClockwiseFront = mirrored;
            pbr->bones.assign(draw.joints.begin(), effectCanSkin ? draw.joints.end() : draw.joints.begin());
        }
        if (EffectMatrices* matrices = part.effect->Matrices()) *matrices = {draw.world, view_, projection_};

        if (draw.morphWeights.empty() && jointsHere.empty()) {
            device_.SetVertexBuffer(part.vertices);
        } else {
            std::vector<VertexBufferBinding> streams = part.deformable->Streams(device_, draw.morphWeights, jointsHere);
            streams.push_back({part.vertices});
            device_.SetVertexBuffers(streams);
        }
        device_.SetIndexBuffer(part.indices);
        for (int pass = 0; pass < part.effect->PassCount(); ++pass) {
            part.effect->Apply(pass);
            device_.DrawIndexedPrimitives(part.type, part.baseVertex, part.startIndex, part.primitiveCount);
        }
    }

private:
    void SetStates(const ModelMeshPart& part, bool mirrored) {
        DepthStencilState depth = depth_;
        depth.depthEnable = true;
        depth.depthWriteEnable = !part.transparent;
        RasterizerState rasterizer = rasterizer_;
        rasterizer.cullMode = mirrored ? CullMode::CullClockwiseFace : CullMode::CullCounterClockwiseFace;
        if (part.doubleSided) rasterizer.cullMode = CullMode::None;

        device_.SetBlendState(part.transparent ? BlendState::AlphaBlend : BlendState::Opaque);
        device_.SetDepthStencilState(depth);
        device_.SetRasterizerState(rasterizer);
        for (int slot = 0; slot < std::ssize(part.samplers); ++slot) device_.SetSamplerState(slot, part.samplers[slot]);
    }

    GraphicsDevice& device_;
    Matrix view_, projection_;
    BlendState blend_ = device_.GetBlendState();
    DepthStencilState depth_ = device_.GetDepthStencilState();
    RasterizerState rasterizer_ = device_.GetRasterizerState();
    std::array<SamplerState, PbrEffect::kEnvironmentSlot + 1> samplers_;
};

}  // namespace

ModelDrawCounts Model::Draw(const Matrix& world, const Matrix& view, const Matrix& projection) const {
    const std::vector<Matrix> transforms = AbsoluteTransforms();
    const auto joints = data_->JointMatrices(transforms);
    ModelDrawCounts counts;
    std::vector<PartDraw> draws;
    for (const content::MeshInstance& instance : data_->instances) {
        const std::vector<float>& weights = nodes_[instance.node].morphWeights;
        const bool morphed = std::ranges::any_of(weights, [](float weight) { return weight != 0; });
        for (const ModelMeshPart& part : data_->meshes[instance.mesh].parts) {
            if (!part.effect) throw InvalidOperationError("a part of the model has no effect");
            // Joints place a skinned mesh, and its own node does not.
            PartDraw draw{&part, instance.Skins(part) ? world : world * transforms[instance.node]};
            if (instance.Skins(part))
                draw.joints = std::span(joints[*instance.skin]).first(part.deformable->jointCount);
            if (morphed && part.deformable) draw.morphWeights = weights;

            const BoundingBox box = draw.Bounds();
            const Matrix toView = view * draw.world;
            if (IsOutOfView(box, projection * toView)) {
                ++counts.culled;
                continue;
            }
            const float depth = -(toView * Vector4(box.Center(), 1)).z;
            if (part.transparent && !std::isnan(depth)) draw.viewDepth = depth;
            draws.push_back(draw);
        }
    }
    std::ranges::stable_sort(draws, {},
                             [](const PartDraw& draw) { return std::pair(draw.part->transparent, -draw.viewDepth); });

    if (draws.empty()) return counts;
    PartDrawer drawer(draws[0].part->vertices.GetDevice(), view, projection);
    try {
        for (const PartDraw& draw : draws) drawer.Draw(draw);
    } catch (...) {
        drawer.RestoreState();
        throw;
    }
    drawer.RestoreState();
    counts.drawn = int(draws.size());
    return counts;
}

}  // namespace tessera
