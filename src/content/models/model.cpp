// A model's tree and its pose.
#include <algorithm>
#include <glm/matrix.hpp>
#include <unordered_set>

#include "base/fail.hpp"
#include "content/models/model_data.hpp"

namespace tessera {
namespace {

template <class Items>
auto& Item(Items& items, int index, std::string_view kind) {
    if (index < 0 || index >= std::ssize(items)) {
        Fail<ArgumentError>("there is no {} {}: the model has {}, counted from 0", kind, index, items.size());
    }
    return items[index];
}

template <class Named>
int Find(const std::vector<Named>& items, std::string_view name, std::string_view kind) {
    const auto found = std::ranges::find(items, name, &Named::name);
    if (found != items.end()) return int(found - items.begin());
    constexpr std::size_t kMaxListed = 20;
    std::vector<std::string_view> names;
    for (const Named& item : std::span(items).first(std::min(items.size(), kMaxListed))) names.push_back(item.name);
    Fail<ArgumentError>("the model has no {} named {:?}; it has {}{:?}{}", kind, name, names.empty() ? "none" : "",
                        fmt::join(names, ", "), items.size() > kMaxListed ? " and more" : "");
}

}  // namespace

void content::ModelData::SortNodes() {
    constexpr int kMaxDepth = 4096;
    std::vector<std::vector<int>> children(nodes.size());
    std::vector<int> depths(nodes.size());
    for (int i = 0; i < std::ssize(nodes); ++i) (nodes[i].parent ? children[*nodes[i].parent] : order).push_back(i);
    for (std::size_t i = 0; i < order.size(); ++i) {
        const int parent = order[i];
        if (depths[parent] == kMaxDepth) Fail<LoadError>("its nodes are more than {} deep", kMaxDepth);
        for (const int child : children[parent]) {
            depths[child] = depths[parent] + 1;
            order.push_back(child);
        }
    }
    if (order.size() != nodes.size()) Fail<LoadError>("a node is its own ancestor");
}

std::vector<std::vector<Matrix>> content::ModelData::JointMatrices(std::span<const Matrix> absoluteTransforms) const {
    std::vector<std::vector<Matrix>> all;
    for (const Skin& skin : skins) {
        std::vector<Matrix>& matrices = all.emplace_back(skin.inverseBinds);
        for (std::size_t i = 0; i < matrices.size(); ++i)
            matrices[i] = absoluteTransforms[skin.joints[i]] * matrices[i];
    }
    return all;
}

Matrix ModelCamera::Projection(float aspectRatio) const {
    if (fovY == 0) {
        const float halfWidth = halfHeight * aspectRatio;
        return CreateOrthographicOffCenter(-halfWidth, halfWidth, -halfHeight, halfHeight, nearPlane,
                                           farPlane.value_or(std::numeric_limits<float>::max()));
    }
    return CreatePerspectiveFieldOfView(fovY, aspectRatio, nearPlane,
                                        farPlane.value_or(std::numeric_limits<float>::infinity()));
}

Model::Model(content::ModelData data)
    : data_(std::make_shared<content::ModelData>(std::move(data))), nodes_(data_->nodes) {}

std::span<ModelMesh> Model::Meshes() const { return data_->meshes; }
std::span<const ModelAnimation> Model::Animations() const { return data_->animations; }
std::span<const ModelCamera> Model::Cameras() const { return data_->cameras; }
std::span<const std::filesystem::path> Model::ReferencedFiles() const { return data_->referencedFiles; }

std::vector<Effect*> Model::Effects() const {
    std::vector<Effect*> effects;
    std::unordered_set<Effect*> seen{nullptr};
    for (const ModelMesh& mesh : data_->meshes) {
        for (const ModelMeshPart& part : mesh.parts) {
            if (seen.insert(part.effect.get()).second) effects.push_back(part.effect.get());
        }
    }
    return effects;
}

int Model::FindNode(std::string_view name) const { return Find(nodes_, name, "node"); }
int Model::FindAnimation(std::string_view name) const { return Find(data_->animations, name, "animation"); }
int Model::FindCamera(std::string_view name) const { return Find(data_->cameras, name, "camera"); }

void Model::Animate(int animation, float seconds) {
    for (const auto& [node, tracks] : Item(data_->clips, animation, "animation")) {
        if (tracks.Moves()) nodes_[node].transform = tracks.Sample(data_->restPoses[node], seconds).ToMatrix();
        if (tracks.morphWeights) tracks.morphWeights->Sample(seconds, nodes_[node].morphWeights);
    }
}

void Model::SetNodeTransform(int node, const Matrix& transform) { Item(nodes_, node, "node").transform = transform; }

void Model::SetMorphWeights(int node, std::span<const float> weights) {
    std::vector<float>& own = Item(nodes_, node, "node").morphWeights;
    if (weights.size() != own.size()) {
        Fail<ArgumentError>("node {} takes {} morph weights, not {}", node, own.size(), weights.size());
    }
    std::ranges::copy(weights, own.begin());
}

void Model::ResetPose() { nodes_ = data_->nodes; }

std::vector<Matrix> Model::AbsoluteTransforms() const {
    std::vector<Matrix> transforms(nodes_.size());
    for (const int index : data_->order) {
        const ModelNode& node = nodes_[index];
        transforms[index] = node.parent ? transforms[*node.parent] * node.transform : node.transform;
    }
    return transforms;
}

Matrix Model::CameraView(int camera) const {
    const Matrix place = AbsoluteTransforms()[Item(data_->cameras, camera, "camera").node];
    // Through CreateLookAt, since a camera ignores its node's scale.
    return CreateLookAt(Vector3(0), -Vector3(place[2]), Vector3(place[1])) * CreateTranslation(-Vector3(place[3]));
}

BoundingBox Model::Bounds() const {
    const std::vector<Matrix> transforms = AbsoluteTransforms();
    const auto joints = data_->JointMatrices(transforms);
    BoundingBox box;
    for (const content::MeshInstance& instance : data_->instances) {
        const std::vector<float>& weights = nodes_[instance.node].morphWeights;
        for (const ModelMeshPart& part : data_->meshes[instance.mesh].parts) {
            if (instance.Skins(part)) {
                box.Add(part.deformable->Bounds(weights, joints[*instance.skin]), Matrix(1));
            } else {
                box.Add(part.deformable ? part.deformable->Bounds(weights, {}) : part.bounds,
                        transforms[instance.node]);
            }
        }
    }
    return box;
}

}  // namespace tessera
