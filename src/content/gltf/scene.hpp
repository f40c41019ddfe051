// Reads a whole glTF file.
#pragma once

#include "content/loading.hpp"
#include "content/models/model_data.hpp"

namespace tessera::content::gltf {

ModelData ReadModel(GraphicsDevice& device, Bytes file, const Folder& folder, std::optional<int> scene);

}  // namespace tessera::content::gltf
