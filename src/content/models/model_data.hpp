// What a loader makes, and what the copies of a Model share.
#pragma once

#include "content/models/animation.hpp"
#include "content/models/deformable.hpp"
#include "tessera/model.hpp"

namespace tessera::content {

struct Skin {
    std::vector<int> joints;
    std::vector<Matrix> inverseBinds;
};

/// A mesh at a node.
struct MeshInstance {
    int node = 0, mesh = 0;
    std::optional<int> skin;

    bool Skins(const ModelMeshPart& part) const { return skin && part.deformable && part.deformable->jointCount > 0; }
};

struct ModelData {
    std::vector<ModelNode> nodes;
    /// For each node: what an animation starts from.
    std::vector<Pose> restPoses;
    /// The nodes, parents first.
    std::vector<int> order;
    std::vector<ModelMesh> meshes;
    std::vector<MeshInstance> instances;
    std::vector<Skin> skins;
    std::vector<ModelAnimation> animations;
    std::vector<Clip> clips;
    std::vector<ModelCamera> cameras;
    std::vector<std::filesystem::path> referencedFiles;

    /// Fills `order` from the nodes' parents. Throws LoadError for a loop, or a tree past the limit on depth.
    void SortNodes();
    /// From the mesh's space to the model's, for each joint of each skin.
    std::vector<std::vector<Matrix>> JointMatrices(std::span<const Matrix> absoluteTransforms) const;
};

}  // namespace tessera::content
