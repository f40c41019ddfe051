#include "content/gltf/scene.hpp"

#include <algorithm>
#include <glm/gtc/type_ptr.hpp>

#include "content/gltf/meshes.hpp"

namespace tessera::content::gltf {
namespace {

std::string NameOf(const Json& object) { return std::string(object["name"].String("")); }

class SceneReader {
public:
    SceneReader(Bytes file, const Folder& folder) : document_(file, folder), nodes_(document_["nodes"].Items()) {}

    ModelData Read(GraphicsDevice& device, std::optional<int> scene) {
        for (const Json& node : nodes_) ReadNode(node);
        LinkNodes();
        for (const Json& skin : document_["skins"].Items()) ReadSkin(skin);
        for (const Json& animation : document_["animations"].Items()) ReadAnimation(animation);
        Materials materials(device, document_);
        for (const Json& mesh : document_["meshes"].Items())
            model_.meshes.push_back(ReadMesh(device, document_, materials, mesh));

        const std::vector<bool> shown = NodesInScene(scene);
        for (int node = 0; node < std::ssize(nodes_); ++node) {
            if (shown[node] && nodes_[node]["mesh"]) AddInstance(node);
            if (shown[node] && nodes_[node]["camera"]) AddCamera(node);
        }
        model_.referencedFiles = document_.FilesRead();
        return std::move(model_);
    }

private:
    void ReadNode(const Json& node) {
        const Pose pose{node["translation"].As(Vector3(0)), node["rotation"].As(Pose().rotation),
                        node["scale"].As(Vector3(1))};
        std::vector<float> weights;
        if (node["mesh"]) {
            const Json mesh = document_["meshes"].At(node["mesh"]);
            const std::size_t count = TargetCount(mesh, node["mesh"].Int());
            document_.Spend((count + mesh["weights"].Size()) * sizeof(float));
            weights = (node["weights"] ? node : mesh)["weights"].Floats();
            weights.resize(count);
        }
        model_.nodes.push_back({NameOf(node), {}, node["matrix"].As(pose.ToMatrix()), std::move(weights)});
        model_.restPoses.push_back(pose);
    }

    std::size_t TargetCount(const Json& mesh, int index) {
        const auto [count, isNew] = targetCounts_.try_emplace(index, 0);
        if (!isNew) return count->second;
        for (const Json& primitive : mesh["primitives"].Items())
            count->second = std::max(count->second, primitive["targets"].Size());
        return count->second;
    }

    void LinkNodes() {
        for (int parent = 0; parent < std::ssize(nodes_); ++parent) {
            for (const Json& child : nodes_[parent]["children"].Items()) {
                ModelNode& node = model_.nodes[child.Index(nodes_.size())];
                if (node.parent) child.Reject("already has a parent");
                node.parent = parent;
            }
        }
        model_.SortNodes();
    }

    /// With no scenes, all of them.
    std::vector<bool> NodesInScene(std::optional<int> wanted) const {
        const std::vector<Json> scenes = document_["scenes"].Items();
        if (wanted && (*wanted < 0 || *wanted >= std::ssize(scenes))) {
            Fail<LoadError>("there is no scene {}: it has {}, counted from 0", *wanted, scenes.size());
        }
        std::vector<bool> shown(nodes_.size(), scenes.empty());
        if (scenes.empty()) return shown;
        const int scene = wanted.value_or(document_["scene"] ? document_["scene"].Index(scenes.size()) : 0);
        for (const Json& root : scenes[scene]["nodes"].Items()) shown[root.Index(nodes_.size())] = true;
        for (const int node : model_.order) {
            if (const auto parent = model_.nodes[node].parent; parent && shown[*parent]) shown[node] = true;
        }
        return shown;
    }

    void ReadSkin(const Json& json) {
        Skin& skin = model_.skins.emplace_back();
        for (const Json& joint : json["joints"].Items()) skin.joints.push_back(joint.Index(nodes_.size()));
        document_.Spend(skin.joints.size() * sizeof(Matrix));
        skin.inverseBinds.assign(skin.joints.size(), Matrix(1));
        if (const Json accessor = json["inverseBindMatrices"]) {
            const Elements& matrices = document_.ReadFloats(accessor, "MAT4");
            if (matrices.Count() < skin.joints.size()) accessor.Reject("has fewer matrices than there are joints");
            for (std::size_t i = 0; i < skin.joints.size(); ++i)
                skin.inverseBinds[i] = glm::make_mat4(&matrices.numbers[16 * i]);
        }
    }

    void AddInstance(int node) {
        MeshInstance instance{node, nodes_[node]["mesh"].Int()};
        const Json skin = nodes_[node]["skin"];
        if (skin) instance.skin = skin.Index(model_.skins.size());
        for (const ModelMeshPart& part : model_.meshes[instance.mesh].parts) {
            // Stands for the cost of drawing it, which a few bytes of JSON could otherwise multiply without end.
            document_.Spend(1024 + part.primitiveCount);
            if (instance.Skins(part) && part.deformable->jointCount > std::ssize(model_.skins[*instance.skin].joints)) {
                skin.Reject(fmt::format("lacks joint {}, which its mesh uses", part.deformable->jointCount - 1));
            }
        }
        model_.instances.push_back(instance);
    }

    void AddCamera(int node) {
        const Json json = document_["cameras"].At(nodes_[node]["camera"]);
        const std::string_view type = json["type"].String();
        if (type != "perspective" && type != "orthographic") json["type"].Reject("must be perspective or orthographic");
        const Json lens = json[type];
        ModelCamera camera{
            .name = NameOf(json["name"] ? json : nodes_[node]), .node = node, .nearPlane = lens["znear"].Float()};
        if (lens["zfar"]) camera.farPlane = lens["zfar"].Float();
        if (type == "orthographic") {
            camera.halfHeight = lens["ymag"].Float();
            camera.aspect = lens["xmag"].Float() / camera.halfHeight;
        } else {
            camera.fovY = lens["yfov"].Float();
            if (lens["aspectRatio"]) camera.aspect = lens["aspectRatio"].Float();
        }
        model_.cameras.push_back(std::move(camera));
    }

    void ReadAnimation(const Json& json) {
        ModelAnimation& animation = model_.animations.emplace_back(ModelAnimation{.name = NameOf(json)});
        Clip& clip = model_.clips.emplace_back();
        for (const Json& channel : json["channels"].Items()) {
            // Without a node, the target is some extension's.
            if (!channel["target"]["node"]) continue;
            const int node = channel["target"]["node"].Index(nodes_.size());
            const std::string_view path = channel["target"]["path"].String();
            const auto read = [&](std::string_view type, std::size_t width) {
                Track track = ReadTrack(json["samplers"].At(channel["sampler"]), type, width);
                animation.duration = std::max(animation.duration, track.times.back());
                return track;
            };
            const std::size_t weightCount = model_.nodes[node].morphWeights.size();
            if (path == "translation") clip[node].translation = read("VEC3", 3);
            if (path == "rotation") clip[node].rotation = read("VEC4", 4);
            if (path == "scale") clip[node].scale = read("VEC3", 3);
            if (path == "weights" && weightCount > 0) clip[node].morphWeights = read("SCALAR", weightCount);
        }
    }

    Track ReadTrack(const Json& sampler, std::string_view type, std::size_t width) {
        const std::string_view name = sampler["interpolation"].String("LINEAR");
        Track track{type == "VEC4" ? Interpolation::Spherical : Interpolation::Linear,
                    document_.ReadFloats(sampler["input"], "SCALAR").numbers,
                    document_.ReadFloats(sampler["output"], type).numbers};
        document_.Spend((track.times.size() + track.values.size()) * sizeof(float));
        if (name == "STEP") {
            track.interpolation = Interpolation::Step;
        } else if (name == "CUBICSPLINE") {
            track.interpolation = Interpolation::CubicSpline;
            width *= 3;
        } else if (name != "LINEAR") {
            sampler["interpolation"].Reject("must be LINEAR, STEP or CUBICSPLINE");
        }
        const bool finite = std::ranges::all_of(track.times, [](float time) { return std::isfinite(time); });
        if (track.times.empty() || !finite || !std::ranges::is_sorted(track.times))
            sampler["input"].Reject("must hold rising times");
        if (track.values.size() < track.times.size() * width)
            sampler["output"].Reject("has too few values for its times");
        return track;
    }

    Document document_;
    std::vector<Json> nodes_;
    std::map<int, std::size_t> targetCounts_;
    ModelData model_;
};

}  // namespace

ModelData ReadModel(GraphicsDevice& device, Bytes file, const Folder& folder, std::optional<int> scene) {
    return SceneReader(file, folder).Read(device, scene);
}

}  // namespace tessera::content::gltf
