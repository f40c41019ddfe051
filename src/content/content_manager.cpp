#include "tessera/content_manager.hpp"

#include "content/models/model_files.hpp"
#include "content/xnb/assets.hpp"

namespace tessera {
namespace {

using namespace content;
namespace fs = std::filesystem;

template <class Asset>
std::vector<std::string_view> Extensions() {
    if (std::same_as<Asset, Texture2D>) return {".xnb", ".png", ".jpg", ".jpeg", ".dds", ".bmp", ".tga"};
    if (std::same_as<Asset, SpriteFont>) return {".xnb", ".fnt", ".ttf", ".otf"};
    if (std::same_as<Asset, Model>) return {".xnb", ".glb", ".gltf"};
    if (std::same_as<Asset, CompiledEffect>) return {".xnb", ".fxb"};
    return {".xnb", ".dds"};
}

fs::path FindFile(Folder& root, const ReferenceOptions& references, std::string_view name,
                  std::vector<std::string_view> extensions) {
    const std::string tried = fmt::format("{}", fmt::join(extensions, ", "));
    extensions.insert(extensions.begin() + 1, "");
    // The file may be newer than the folder's listings.
    for (const bool afresh : {false, true}) {
        if (afresh) root = Folder({}, references);
        for (const std::string_view extension : extensions) {
            fs::path path = root.Resolve(fmt::format("{}{}", name, extension));
            if (std::error_code error; fs::is_regular_file(path, error)) return path;
        }
    }
    Fail<LoadError>("there is no {:?} in {:?}, as it is or with {}", name, PathToText(references.folder), tried);
}

/// Remembers where the name led, so that asking again does not touch the disk.
template <class Asset>
fs::path Find(AssetCache& cache, const ReferenceOptions& references, std::string_view name) {
    struct Found {
        fs::path path;
    };
    const auto root =
        cache.Get<std::shared_ptr<Folder>>({}, [&] { return std::make_shared<Folder>(fs::path(), references); });
    const auto search = [&] { return Found{FindFile(*root, references, name, Extensions<Asset>())}; };
    return cache.Get<Found>(PathFromText(name), search).path;
}

}  // namespace

ContentManager::ContentManager(GraphicsDevice& device, fs::path root, bool allowOutside)
    : device_(&device),
      references_{root.empty() ? "." : std::move(root), allowOutside},
      cache_(std::make_shared<AssetCache>()) {}

SpriteFont ContentManager::LoadFont(std::string_view name, float size) {
    const fs::path path = Find<SpriteFont>(*cache_, references_, name);
    const auto load = [&] { return SpriteFont::FromFile(*device_, path, {size, references_}); };
    return cache_->Get<SpriteFont>(size == FontLoadOptions().size ? path : path / fmt::to_string(size), load);
}

template <ContentAsset Asset>
Asset ContentManager::Load(std::string_view name) {
    const fs::path path = Find<Asset>(*cache_, references_, name);
    return cache_->Get<Asset>(path, [&]() -> Asset {
        if constexpr (std::same_as<Asset, Model>) {
            return LoadFile(path,
                            [&](Bytes file) { return DecodeModel(*device_, file, path, {references_}, *cache_); });
        } else if constexpr (std::same_as<Asset, SpriteFont>) {
            return SpriteFont::FromFile(*device_, path, {.references = references_});
        } else if constexpr (std::same_as<Asset, CompiledEffect>) {
            return xnb::LoadEffect(*device_, path);
        } else {
            return Asset::FromFile(*device_, path);
        }
    });
}

template TESSERA_API Texture2D ContentManager::Load(std::string_view);
template TESSERA_API TextureCube ContentManager::Load(std::string_view);
template TESSERA_API Texture3D ContentManager::Load(std::string_view);
template TESSERA_API SpriteFont ContentManager::Load(std::string_view);
template TESSERA_API Model ContentManager::Load(std::string_view);
template TESSERA_API CompiledEffect ContentManager::Load(std::string_view);

void ContentManager::Unload() { *cache_ = {}; }

}  // namespace tessera
