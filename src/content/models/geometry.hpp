// A mesh part's vertices in ordinary memory.
#pragma once

#include <span>
#include <vector>

#include "tessera/model.hpp"

namespace tessera::content {

/// Each array but `positions` may be empty.
struct Geometry {
    std::vector<Vector3> positions, normals;
    std::vector<Vector4> tangents, colors;
    std::array<std::vector<Vector2>, 2> uvs;
    /// Sets of four joints, with their weights.
    std::vector<std::vector<Vector4>> joints, weights;

    /// For vertices that are a list of clockwise triangles.
    void MakeFlatNormals();
    BoundingBox Bounds() const;
};

struct InterleavedVertices {
    VertexDeclaration declaration;
    std::vector<std::byte> bytes;
};

InterleavedVertices Interleave(const Geometry& geometry);

/// Offsets at full weight.
struct MorphTarget {
    std::vector<Vector3> positions, normals, tangents;
    /// Of `positions`.
    BoundingBox reach{};
};

struct Deformable {
    Geometry rest;
    std::vector<MorphTarget> targets;
    /// The file gave no normals, so they follow the positions.
    bool flat = false;
    /// One more than the highest joint that has weight.
    int jointCount = 0;

    /// Morphs, then skins unless `joints` is empty. The result has no joints.
    Geometry Deform(std::span<const float> morphWeights, std::span<const Matrix> joints) const;
};

}  // namespace tessera::content
