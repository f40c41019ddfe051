#include "content/models/geometry.hpp"

#include <cstring>
#include <glm/geometric.hpp>

#include "base/large_vector.hpp"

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

}  // namespace

void Shape::MakeFlatNormals() {
    if (normals.size() != positions.size()) normals = LargeVector<Vector3>(positions.size());
    for (std::size_t i = 0; i + 2 < positions.size(); i += 3) {
        normals[i] = normals[i + 1] = normals[i + 2] =
            Unit(glm::cross(positions[i + 2] - positions[i], positions[i + 1] - positions[i]));
    }
}

BoundingBox Shape::Bounds() const {
    // In locals, which stay in registers.
    Vector3 min = BoundingBox().min, max = BoundingBox().max;
    for (const Vector3& position : positions) {
        min = glm::min(min, position);
        max = glm::max(max, position);
    }
    return {min, max};
}

InterleavedVertices Interleave(const Geometry& geometry) {
    const auto forEachArray = [&](auto visit) {
        using enum VertexElementUsage;
        visit(geometry.positions, Position, 0);
        visit(geometry.normals, Normal, 0);
        visit(geometry.tangents, Tangent, 0);
        visit(geometry.colors, Color, 0);
        visit(geometry.uvs[0], TextureCoordinate, 0);
        visit(geometry.uvs[1], TextureCoordinate, 1);
        if (geometry.joints.empty()) return;
        visit(geometry.joints[0], BlendIndices, 0);
        visit(geometry.weights[0], BlendWeight, 0);
    };
    std::vector<VertexElement> elements;
    int stride = 0;
    forEachArray([&]<class Value>(const std::vector<Value>& values, VertexElementUsage usage, int index) {
        if (values.empty()) return;
        elements.push_back({stride, kFormatOf<Value>, usage, index});
        stride += sizeof(Value);
    });

    const std::size_t count = geometry.positions.size();
    std::vector<std::byte> bytes = LargeVector<std::byte>(count * stride);
    std::byte* next = bytes.data();
    for (std::size_t i = 0; i < count; ++i) {
        forEachArray([&]<class Value>(const std::vector<Value>& values, VertexElementUsage, int) {
            if (values.empty()) return;
            std::memcpy(next, &values[i], sizeof(Value));
            next += sizeof(Value);
        });
    }
    return {VertexDeclaration(std::move(elements)), std::move(bytes)};
}

}  // namespace content
}  // namespace tessera
