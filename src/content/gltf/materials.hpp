// glTF materials as effects.
#pragma once

#include <glm/mat3x2.hpp>
#include <map>
#include <tuple>

#include "content/gltf/document.hpp"
#include "tessera/model.hpp"
#include "tessera/pbr_effect.hpp"

namespace tessera::content::gltf {

/// One of the file's UV sets, with a KHR_texture_transform, which is applied to the vertices while loading.
struct UvSource {
    int set = 0;
    glm::mat3x2 transform{1};

    bool operator==(const UvSource&) const = default;
};

struct Material {
    std::shared_ptr<Effect> effect;
    std::vector<SamplerState> samplers;
    /// What the effect's two UV sets must hold.
    std::vector<UvSource> uvs;
    bool doubleSided = false, transparent = false;
};

/// What a primitive's vertices have.
struct MaterialVariant {
    bool colors = false, normals = false, tangents = false;

    auto operator<=>(const MaterialVariant&) const = default;
};

class Materials {
public:
    /// Decodes the images that materials use, in parallel.
    Materials(GraphicsDevice& device, Document& document);

    /// An absent `index` gives glTF's default material.
    const Material& Get(const Json& index, MaterialVariant variant);

private:
    Material Make(const Json& material, MaterialVariant variant);
    Texture2D GetTexture(int image, bool srgb, bool mipmaps);

    GraphicsDevice& device_;
    Document& document_;
    ImageBasedLight environment_;
    std::map<int, Image> images_;
    std::map<std::tuple<int, bool, bool>, Texture2D> textures_;
    std::map<std::pair<int, MaterialVariant>, Material> materials_;
};

}  // namespace tessera::content::gltf
