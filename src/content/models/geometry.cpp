#include "content/models/geometry.hpp"

#include <cstring>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>

namespace tessera {

void BoundingBox::Add(Vector3 point) {
    min = glm::min(min, point);
    max = glm::max(max, point);
}

void BoundingBox::Add(const BoundingBox& box, const Matrix& transform) {
    if (box.IsEmpty()) return;
    const BoundingBox source = box;
    for (int corner = 0; corner < 8; ++corner) {
        const glm::bvec3 upper(corner & 1, corner & 2, corner & 4);
        Add(Vector3(transform * Vector4(glm::mix(source.min, source.max, upper), 1)));
    }
}

namespace content {
namespace {

Vector3 Unit(Vector3 direction) {
    const float length = glm::length(direction);
    return length > 0 ? direction / length : Vector3(0, 0, 1);
}

/// The inverse transpose but for a positive factor, and defined for every matrix.
glm::mat3 NormalMatrix(const glm::mat3& m) {
    const glm::mat3 cofactors(glm::cross(m[1], m[2]), glm::cross(m[2], m[0]), glm::cross(m[0], m[1]));
    return glm::dot(m[0], cofactors[0]) < 0 ? -cofactors : cofactors;
}

template <class Value>
void AddOffsets(std::vector<Value>& values, const std::vector<Vector3>& offsets, float weight) {
    for (std::size_t i = 0; i < std::min(values.size(), offsets.size()); ++i) {
        for (int axis = 0; axis < 3; ++axis) values[i][axis] += offsets[i][axis] * weight;
    }
}

void Skin(Geometry& geometry, const Geometry& rest, std::span<const Matrix> joints) {
    for (std::size_t i = 0; i < geometry.positions.size(); ++i) {
        Matrix blend(0);
        for (std::size_t set = 0; set < rest.joints.size(); ++set) {
            for (int k = 0; k < 4; ++k) {
                const float weight = rest.weights[set][i][k];
                if (weight != 0) blend += joints[std::size_t(rest.joints[set][i][k])] * weight;
            }
        }
        geometry.positions[i] = blend * Vector4(geometry.positions[i], 1);
        if (!geometry.normals.empty()) geometry.normals[i] = Unit(NormalMatrix(blend) * geometry.normals[i]);
        if (geometry.tangents.empty()) continue;
        Vector4& tangent = geometry.tangents[i];
        tangent = Vector4(Unit(glm::mat3(blend) * Vector3(tangent)), tangent.w);
    }
}

}  // namespace

void Geometry::MakeFlatNormals() {
    normals.resize(positions.size());
    for (std::size_t i = 0; i + 2 < positions.size(); i += 3) {
        normals[i] = normals[i + 1] = normals[i + 2] =
            Unit(glm::cross(positions[i + 2] - positions[i], positions[i + 1] - positions[i]));
    }
}

BoundingBox Geometry::Bounds() const {
    BoundingBox box;
    for (const Vector3& position : positions) box.Add(position);
    return box;
}

InterleavedVertices Interleave(const Geometry& geometry) {
    using enum VertexElementUsage;
    std::vector<VertexElement> elements;
    std::vector<std::span<const std::byte>> sources;
    int stride = 0;
    const auto add = [&]<class Value>(const std::vector<Value>& values, VertexElementUsage usage, int index = 0) {
        if (values.empty()) return;
        elements.push_back(
            {stride, VertexElementFormat(int(VertexElementFormat::Single) + Value::length() - 1), usage, index});
        sources.push_back(std::as_bytes(std::span(values)));
        stride += sizeof(Value);
    };
    add(geometry.positions, Position);
    add(geometry.normals, Normal);
    add(geometry.tangents, Tangent);
    add(geometry.colors, Color);
    add(geometry.uvs[0], TextureCoordinate, 0);
    add(geometry.uvs[1], TextureCoordinate, 1);
    if (!geometry.joints.empty()) {
        add(geometry.joints[0], BlendIndices);
        add(geometry.weights[0], BlendWeight);
    }

    const std::size_t count = geometry.positions.size();
    std::vector<std::byte> bytes(count * stride);
    for (std::size_t e = 0; e < elements.size(); ++e) {
        const std::size_t size = sources[e].size() / count;
        for (std::size_t i = 0; i < count; ++i) {
            std::memcpy(&bytes[i * stride + elements[e].offset], &sources[e][i * size], size);
        }
    }
    return {VertexDeclaration(std::move(elements)), std::move(bytes)};
}

Geometry Deformable::Deform(std::span<const float> morphWeights, std::span<const Matrix> joints) const {
    Geometry geometry{rest.positions, rest.normals, rest.tangents, rest.colors, rest.uvs};
    for (std::size_t i = 0; i < std::min(targets.size(), morphWeights.size()); ++i) {
        if (morphWeights[i] == 0) continue;
        AddOffsets(geometry.positions, targets[i].positions, morphWeights[i]);
        AddOffsets(geometry.normals, targets[i].normals, morphWeights[i]);
        AddOffsets(geometry.tangents, targets[i].tangents, morphWeights[i]);
    }
    if (!joints.empty()) Skin(geometry, rest, joints);
    if (flat) geometry.MakeFlatNormals();
    return geometry;
}

}  // namespace content
}  // namespace tessera
