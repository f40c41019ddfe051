// A mesh part that has morph targets or joints.
#pragma once

#include <span>
#include <vector>

#include "content/models/geometry.hpp"

namespace tessera::content {

/// Offsets at full weight. Each array is empty, or as long as the part's own.
struct MorphTarget : Shape {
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

    // Each of these morphs, then skins unless `joints` is empty.

    BoundingBox Bounds(std::span<const float> morphWeights, std::span<const Matrix> joints) const;
    /// Streams of positions, normals and tangents, which take the place of the part's own when bound before its
    /// vertices. The next call refills the same buffers.
    std::vector<VertexBufferBinding> Streams(GraphicsDevice& device, std::span<const float> morphWeights,
                                             std::span<const Matrix> joints) const;

private:
    void Deform(std::span<const float> morphWeights, std::span<const Matrix> joints, bool directions,
                Shape& result) const;

    mutable Shape posed_;
    mutable std::vector<VertexBufferBinding> streams_;
};

}  // namespace tessera::content
