#include "content/gltf/meshes.hpp"

#include <algorithm>
#include <glm/geometric.hpp>
#include <numeric>

#include "base/large_vector.hpp"
#include "content/models/deformable.hpp"

namespace tessera::content::gltf {
namespace {

using Indices = std::vector<std::uint32_t>;

enum Mode { kPoints, kLines, kLineLoop, kLineStrip, kTriangles, kTriangleStrip, kTriangleFan, kModeCount };

/// The device draws no points, so each becomes a small tetrahedron.
constexpr std::uint32_t kPointFaces[] = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};
constexpr Vector3 kPointCorners[] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};

Indices Sequence(std::size_t count, std::uint32_t first = 0) {
    Indices indices = LargeVector<std::uint32_t>(count);
    std::iota(indices.begin(), indices.end(), first);
    return indices;
}

/// A list of points, of lines, or of triangles wound clockwise.
Indices ToList(Indices in, Mode mode) {
    if (mode == kPoints) return in;
    if (mode == kTriangles) {
        in.resize(in.size() / 3 * 3);
        for (std::size_t i = 0; i < in.size(); i += 3) std::swap(in[i + 1], in[i + 2]);
        return in;
    }
    Indices list;
    const auto add = [&](auto... positions) { (list.push_back(in[positions]), ...); };
    const std::size_t count = in.size();
    for (std::size_t i = 0; i < count; ++i) {
        if (mode == kLines && i % 2 == 1) add(i - 1, i);
        if (mode == kLineStrip && i > 0) add(i - 1, i);
        if (mode == kLineLoop && count > 1) add(i, (i + 1) % count);
        if (mode == kTriangleStrip && i > 1) add(i - 2, i - i % 2, i - 1 + i % 2);
        if (mode == kTriangleFan && i > 1) add(0, i, i - 1);
    }
    return list;
}

/// Reads one primitive. Its vertices are a selection, with repeats, from those in the file.
class PrimitiveReader {
public:
    PrimitiveReader(Document& document, const Json& primitive)
        : document_(document),
          primitive_(primitive),
          attributes_(primitive["attributes"]),
          mode_(primitive["mode"] ? Mode(primitive["mode"].Index(kModeCount)) : kTriangles),
          fileCount_(document.ReadFloats(attributes_["POSITION"], "VEC3").Count()) {}

    std::optional<ModelMeshPart> Read(GraphicsDevice& device, Materials& materials) {
        SelectVertices();
        if (indices_.empty()) return {};
        const MaterialVariant variant{.colors = bool(attributes_["COLOR_0"]),
                                      .normals = mesh_.flat || attributes_["NORMAL"],
                                      .tangents = attributes_["NORMAL"] && attributes_["TANGENT"]};
        const Material& material = materials.Get(primitive_["material"], variant);
        ReadSurface(material);
        ReadSkin();
        for (const Json& target : primitive_["targets"].Items()) {
            Shape offsets{Gather<Vector3>(target["POSITION"], "VEC3"), Gather<Vector3>(target["NORMAL"], "VEC3"),
                          Gather<Vector4>(target["TANGENT"], "VEC3", 0)};
            const BoundingBox reach = offsets.Bounds();
            mesh_.targets.push_back({std::move(offsets), reach});
        }

        const InterleavedVertices vertices = Interleave(mesh_.rest);
        const bool lines = mode_ != kPoints && mode_ < kTriangles;
        ModelMeshPart part{.vertices = {device, vertices.declaration, vertices.bytes},
                           .indices = MakeIndexBuffer(device),
                           .type = lines ? PrimitiveType::LineList : PrimitiveType::TriangleList,
                           .primitiveCount = int(indices_.size() / (lines ? 2 : 3)),
                           .effect = material.effect,
                           .samplers = material.samplers,
                           .doubleSided = material.doubleSided,
                           .transparent = material.transparent,
                           .bounds = mesh_.rest.Bounds()};
        if (mesh_.jointCount > 0 || !mesh_.targets.empty())
            part.deformable = std::make_shared<Deformable>(std::move(mesh_));
        return part;
    }

private:
    void SelectVertices() {
        Indices list =
            ToList(primitive_["indices"] ? document_.ReadIndices(primitive_["indices"]) : Sequence(fileCount_), mode_);
        if (list.empty()) return;
        document_.Spend(list.size() * sizeof(list[0]));
        const auto [lowest, highest] = std::ranges::minmax(list);
        if (highest >= fileCount_) {
            primitive_["indices"].Reject(fmt::format("use vertex {}, and there are only {}", highest, fileCount_));
        }

        mesh_.flat = mode_ >= kTriangles && !attributes_["NORMAL"];
        if (mode_ == kPoints) {
            document_.Spend(list.size() * sizeof kPointFaces);
            for (const std::uint32_t point : list) {
                for (const std::uint32_t corner : kPointFaces) indices_.push_back(selection_.size() + corner);
                selection_.insert(selection_.end(), std::size(kPointCorners), point);
            }
        } else if (mesh_.flat) {
            indices_ = Sequence(list.size());
            selection_ = std::move(list);
        } else {
            // Many primitives may share one large set of vertices.
            selection_ = Sequence(highest - lowest + 1, lowest);
            for (std::uint32_t& index : list) index -= lowest;
            indices_ = std::move(list);
        }
    }

    /// Empty if `index` is absent. Components that the file lacks are `absent`.
    template <class Value>
    std::vector<Value> Gather(const Json& index, std::string_view types, float absent = 1) {
        if (!index) return {};
        const Elements& elements = document_.ReadFloats(index, types);
        if (elements.Count() < fileCount_) {
            index.Reject(fmt::format("has {} elements for {} vertices", elements.Count(), fileCount_));
        }
        std::vector<Value> values = Filled(Value(absent));
        for (std::size_t i = 0; i < values.size(); ++i) {
            const float* source = &elements.numbers[std::size_t(selection_[i]) * elements.components];
            for (int k = 0; k < Value::length(); ++k) {
                if (k < elements.components) values[i][k] = source[k];
            }
        }
        return values;
    }

    template <class Value>
    std::vector<Value> Filled(Value value) {
        document_.Spend(selection_.size() * sizeof(Value));
        return LargeVector<Value>(selection_.size(), value);
    }

    void ReadSurface(const Material& material) {
        Geometry& rest = mesh_.rest;
        rest.positions = Gather<Vector3>(attributes_["POSITION"], "VEC3");
        rest.colors = Gather<Vector4>(attributes_["COLOR_0"], "VEC3 VEC4");
        if (attributes_["NORMAL"]) {
            rest.normals = Gather<Vector3>(attributes_["NORMAL"], "VEC3");
            rest.tangents = Gather<Vector4>(attributes_["TANGENT"], "VEC4");
        } else {
            rest.normals = Filled(Vector3(0, 0, 1));
        }
        if (mesh_.flat) rest.MakeFlatNormals();
        for (std::size_t i = 0; i < material.uvs.size(); ++i) {
            const Json set = attributes_[fmt::format("TEXCOORD_{}", material.uvs[i].set)];
            rest.uvs[i] = set ? Gather<Vector2>(set, "VEC2") : Filled(Vector2(0));
            if (material.uvs[i].transform == UvSource().transform) continue;
            for (Vector2& uv : rest.uvs[i]) uv = material.uvs[i].transform * Vector3(uv, 1);
        }
        if (mode_ == kPoints) {
            const BoundingBox box = rest.Bounds();
            const float extent = glm::distance(box.min, box.max), radius = (extent > 0 ? extent : 1) / 400;
            for (std::size_t i = 0; i < rest.positions.size(); ++i) rest.positions[i] += kPointCorners[i % 4] * radius;
        }
    }

    void ReadSkin() {
        Geometry& rest = mesh_.rest;
        while (const Json joints = attributes_[fmt::format("JOINTS_{}", rest.joints.size())]) {
            const Json weights = attributes_[fmt::format("WEIGHTS_{}", rest.joints.size())];
            if (!weights) weights.Reject("is missing");
            rest.joints.push_back(Gather<Vector4>(joints, "VEC4"));
            rest.weights.push_back(Gather<Vector4>(weights, "VEC4"));
        }
        for (std::size_t i = 0; i < selection_.size() && !rest.joints.empty(); ++i) {
            // Quantised weights seldom add up to exactly 1.
            float sum = 0;
            for (const std::vector<Vector4>& set : rest.weights) sum += glm::dot(set[i], Vector4(1));
            if (sum == 0) sum = rest.weights[0][i].x = 1;
            for (std::size_t set = 0; set < rest.joints.size(); ++set) {
                rest.weights[set][i] /= sum;
                for (int k = 0; k < 4; ++k) {
                    float& joint = rest.joints[set][i][k];
                    if (rest.weights[set][i][k] == 0) joint = 0;
                    if (!(joint >= 0 && joint < 65536)) attributes_.Reject(fmt::format("name joint {}", joint));
                    mesh_.jointCount = std::max(mesh_.jointCount, int(joint) + 1);
                }
            }
        }
    }

    IndexBuffer MakeIndexBuffer(GraphicsDevice& device) const {
        if (selection_.size() > 0xFFFF) return {device, indices_};
        return {device, std::vector<std::uint16_t>(indices_.begin(), indices_.end())};
    }

    Document& document_;
    Json primitive_, attributes_;
    Mode mode_;
    std::size_t fileCount_;
    Indices selection_, indices_;
    Deformable mesh_;
};

}  // namespace

ModelMesh ReadMesh(GraphicsDevice& device, Document& document, Materials& materials, const Json& mesh) {
    ModelMesh result{.name = std::string(mesh["name"].String(""))};
    for (const Json& primitive : mesh["primitives"].Items()) {
        // The specification has viewers skip a primitive without positions.
        if (!primitive["attributes"]["POSITION"]) continue;
        if (auto part = PrimitiveReader(document, primitive).Read(device, materials))
            result.parts.push_back(std::move(*part));
    }
    return result;
}

}  // namespace tessera::content::gltf
