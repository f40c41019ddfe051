#include "content/models/deformable.hpp"

#include <algorithm>

#include "content/models/deform_kernels.hpp"

namespace tessera::content {
namespace {

/// Null if there are none.
auto* Floats(auto& vectors) { return vectors.empty() ? nullptr : &vectors[0][0]; }

}  // namespace

void Deformable::Deform(std::span<const float> morphWeights, std::span<const Matrix> joints, bool directions,
                        Shape& result) const {
    const DeformKernels& kernels = DeformKernelsFor(simd::ChooseLevel());
    const auto morph = [&]<class Value>(std::vector<Value> Shape::* array) {
        std::vector<WeightedOffsets> active;
        for (std::size_t i = 0; i < std::min(targets.size(), morphWeights.size()); ++i) {
            const float* offsets = Floats(targets[i].*array);
            if (offsets && morphWeights[i] != 0) active.push_back({offsets, morphWeights[i]});
        }
        const std::size_t count = (rest.*array).size();
        (result.*array).resize(count);
        kernels.morph(Floats(rest.*array), active, count * Value::length(), Floats(result.*array));
    };
    morph(&Shape::positions);
    const bool ownDirections = directions && !flat;
    if (ownDirections) {
        morph(&Shape::normals);
        morph(&Shape::tangents);
    }
    if (!joints.empty()) {
        std::vector<Influences> sets(rest.joints.size());
        for (std::size_t i = 0; i < sets.size(); ++i) sets[i] = {Floats(rest.joints[i]), Floats(rest.weights[i])};
        kernels.skin(&joints[0][0][0], sets,
                     {Floats(result.positions), ownDirections ? Floats(result.normals) : nullptr,
                      ownDirections ? Floats(result.tangents) : nullptr, result.positions.size()});
    }
    if (directions && flat) result.MakeFlatNormals();
}

BoundingBox Deformable::Bounds(std::span<const float> morphWeights, std::span<const Matrix> joints) const {
    Shape posed;
    Deform(morphWeights, joints, false, posed);
    return posed.Bounds();
}

std::vector<VertexBufferBinding> Deformable::Streams(GraphicsDevice& device, std::span<const float> morphWeights,
                                                     std::span<const Matrix> joints) const {
    Deform(morphWeights, joints, true, posed_);
    std::size_t stream = 0;
    const auto fill = [&]<class Value>(const std::vector<Value>& values, VertexElementUsage usage) {
        if (values.empty()) return;
        if (stream == streams_.size()) {
            const VertexDeclaration declaration{{0, kFormatOf<Value>, usage}};
            streams_.push_back(
                {VertexBuffer(device, {.declaration = declaration, .count = int(values.size()), .dynamic = true})});
        }
        streams_[stream++].buffer.SetData(values, 0, SetDataOptions::Discard);
    };
    fill(posed_.positions, VertexElementUsage::Position);
    fill(posed_.normals, VertexElementUsage::Normal);
    fill(posed_.tangents, VertexElementUsage::Tangent);
    return streams_;
}

}  // namespace tessera::content
