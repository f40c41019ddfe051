#include "content/models/model_files.hpp"

#include "content/gltf/scene.hpp"
#include "content/xnb/assets.hpp"

namespace tessera {

Model content::DecodeModel(GraphicsDevice& device, Bytes file, const std::filesystem::path& path,
                           const ModelLoadOptions& options, AssetCache& cache) {
    const Folder folder(path, options.references);
    return Model(xnb::IsXnb(file) ? xnb::ReadModel(device, file, folder, cache)
                                  : gltf::ReadModel(device, file, folder, options.scene));
}

Model Model::FromFile(GraphicsDevice& device, const std::filesystem::path& path, const ModelLoadOptions& options) {
    content::AssetCache cache;
    return content::LoadFile(path, [&](Bytes file) { return DecodeModel(device, file, path, options, cache); });
}

Model Model::FromMemory(GraphicsDevice& device, std::span<const std::byte> file, const ModelLoadOptions& options) {
    content::AssetCache cache;
    return content::WithContext("cannot load the model", [&] { return DecodeModel(device, file, {}, options, cache); });
}

}  // namespace tessera
