// A mesh part's vertices in ordinary memory.
#pragma once

#include <array>
#include <vector>

#include "tessera/model.hpp"

namespace tessera::content {

/// What morphing and skinning change. Each array but `positions` may be empty.
struct Shape {
    std::vector<Vector3> positions{}, normals{};
    std::vector<Vector4> tangents{};

    /// For vertices that are a list of clockwise triangles.
    void MakeFlatNormals();
    BoundingBox Bounds() const;
};

struct Geometry : Shape {
    std::vector<Vector4> colors;
    std::array<std::vector<Vector2>, 2> uvs;
    /// Sets of four joints, with their weights.
    std::vector<std::vector<Vector4>> joints, weights;
};

template <class Vector>
inline constexpr auto kFormatOf = VertexElementFormat(int(VertexElementFormat::Single) + Vector::length() - 1);

struct InterleavedVertices {
    VertexDeclaration declaration;
    std::vector<std::byte> bytes;
};

InterleavedVertices Interleave(const Geometry& geometry);

}  // namespace tessera::content
