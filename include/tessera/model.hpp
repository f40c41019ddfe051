// 3D models from glTF 2.0 and XNB files: a tree of nodes with meshes, skins, morphs, animations and cameras.
#pragma once

#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tessera/buffers.hpp"
#include "tessera/effect.hpp"
#include "tessera/references.hpp"
#include "tessera/states.hpp"

namespace tessera {

namespace content {
struct Deformable;
struct ModelData;
}  // namespace content

/// Aligned to the axes. It starts empty.
struct TESSERA_API BoundingBox {
    Vector3 min{std::numeric_limits<float>::max()}, max{std::numeric_limits<float>::lowest()};

    bool IsEmpty() const { return !(min.x <= max.x && min.y <= max.y && min.z <= max.z); }
    Vector3 Center() const { return min * 0.5f + max * 0.5f; }
    void Add(Vector3 point);
    /// Adds the corners of `box`, transformed.
    void Add(const BoundingBox& box, const Matrix& transform);
};

/// One draw. Front faces are clockwise, whichever way the file had them.
struct ModelMeshPart {
    VertexBuffer vertices;
    IndexBuffer indices;
    PrimitiveType type = PrimitiveType::TriangleList;
    int baseVertex = 0, startIndex = 0, primitiveCount = 0;
    /// Parts may share one. A glTF material is a PbrEffect.
    std::shared_ptr<Effect> effect{};
    /// For the slots from 0.
    std::vector<SamplerState> samplers{};
    bool doubleSided = false;
    /// Blended over the opaque parts, from back to front, without writing depth.
    bool transparent = false;
    /// Before skinning and morphing. An empty box is never culled.
    BoundingBox bounds{};
    /// Null unless it has joints or morph targets.
    std::shared_ptr<const content::Deformable> deformable{};
};

struct ModelMesh {
    std::string name{};
    std::vector<ModelMeshPart> parts{};
};

/// What XNA calls a bone.
struct ModelNode {
    std::string name{};
    std::optional<int> parent{};
    /// From this node's space to its parent's.
    Matrix transform{1};
    /// One for each of its mesh's morph targets.
    std::vector<float> morphWeights{};
};

struct ModelAnimation {
    std::string name{};
    /// In seconds.
    float duration = 0;
};

/// It looks down its node's -Z, with +Y up.
struct TESSERA_API ModelCamera {
    std::string name{};
    int node = 0;
    /// In radians; 0 for an orthographic camera, which sees `halfHeight` above and below its axis.
    float fovY = 0, halfHeight = 0;
    /// The shape that its author meant, if any.
    std::optional<float> aspect{};
    float nearPlane = 0;
    /// None is infinitely far.
    std::optional<float> farPlane{};

    Matrix Projection(float aspectRatio) const;
};

struct ModelLoadOptions {
    ReferenceOptions references{};
    /// Which of a glTF file's scenes is drawn; by default the one that the file names.
    std::optional<int> scene{};
};

struct ModelDrawCounts {
    int drawn = 0, culled = 0;
};

/// A copy has a pose of its own, and shares meshes and effects. An index out of range throws ArgumentError.
class TESSERA_API Model {
public:
    /// Reads .gltf, .glb or .xnb, whatever the file's name. A glTF model starts in studio light, and an XNB one unlit
    /// as in XNA. Throws LoadError.
    static Model FromFile(GraphicsDevice& device, const std::filesystem::path& path,
                          const ModelLoadOptions& options = {});
    static Model FromMemory(GraphicsDevice& device, std::span<const std::byte> file,
                            const ModelLoadOptions& options = {});
    /// For Tessera's loaders.
    explicit Model(content::ModelData data);

    /// In the file's order.
    std::span<const ModelNode> Nodes() const { return nodes_; }
    std::span<ModelMesh> Meshes() const;
    std::span<const ModelAnimation> Animations() const;
    std::span<const ModelCamera> Cameras() const;
    /// The buffers, pictures and effects that were read from other files, each once.
    std::span<const std::filesystem::path> ReferencedFiles() const;
    /// Each effect that a part uses, once: the place to set lights and fog.
    std::vector<Effect*> Effects() const;

    // The first of that name. If there is none, the ArgumentError lists the names.
    int FindNode(std::string_view name) const;
    int FindAnimation(std::string_view name) const;
    int FindCamera(std::string_view name) const;

    /// Poses the nodes that the animation moves, whatever came before, and leaves the others. A time outside its keys
    /// takes the nearest, so loop with `std::fmod(time, duration)`.
    void Animate(int animation, float seconds);
    void SetNodeTransform(int node, const Matrix& transform);
    void SetMorphWeights(int node, std::span<const float> weights);
    /// Back to the file's pose.
    void ResetPose();

    /// From each node's space to the model's, in the present pose.
    std::vector<Matrix> AbsoluteTransforms() const;
    /// The view matrix of a camera, for a model drawn with no world transform.
    Matrix CameraView(int camera) const;
    /// Of what is drawn, in the present pose.
    BoundingBox Bounds() const;

    /// Draws the parts that may be in view, with the depth test. It changes the applied effect, textures and
    /// buffers. The device's other state is as before, and its scissor, stencil, fill mode and bias apply.
    ModelDrawCounts Draw(const Matrix& world, const Matrix& view, const Matrix& projection) const;

private:
    std::shared_ptr<content::ModelData> data_;
    std::vector<ModelNode> nodes_;
};

}  // namespace tessera
