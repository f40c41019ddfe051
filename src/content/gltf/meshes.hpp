// glTF meshes as buffers.
#pragma once

#include "content/gltf/materials.hpp"

namespace tessera::content::gltf {

ModelMesh ReadMesh(GraphicsDevice& device, Document& document, Materials& materials, const Json& mesh);

}  // namespace tessera::content::gltf
