// Loads assets by name from one folder, each once.
#pragma once

#include <concepts>
#include <filesystem>
#include <memory>
#include <string_view>

#include "tessera/compiled_effect.hpp"
#include "tessera/model.hpp"
#include "tessera/sprite_font.hpp"
#include "tessera/texture.hpp"

namespace tessera {

namespace content {
class AssetCache;
}

template <class T>
concept ContentAsset = std::same_as<T, Texture2D> || std::same_as<T, TextureCube> || std::same_as<T, Texture3D> ||
                       std::same_as<T, SpriteFont> || std::same_as<T, Model> || std::same_as<T, CompiledEffect>;

/// The device must outlive its last Load, and stay where it is.
class TESSERA_API ContentManager {
public:
    /// Names, and the references in files, must stay inside `root` unless `allowOutside` is set. A relative
    /// `root` starts from the current folder.
    explicit ContentManager(GraphicsDevice& device, std::filesystem::path root = "Content", bool allowOutside = false);

    /// `name` may have backslashes, any case of A to Z, and no extension: .xnb is tried first, then the plain formats
    /// of the type. Every spelling gives a handle to the same asset, unless that was disposed. Throws LoadError.
    template <ContentAsset Asset>
    Asset Load(std::string_view name);
    /// A TTF or OTF at `size` pixels to the em, where Load gives 16. A bitmap font has its own size.
    SpriteFont LoadFont(std::string_view name, float size);
    /// Forgets what was loaded. Each asset is freed when the program's last handle to it goes.
    void Unload();

    const std::filesystem::path& RootDirectory() const { return references_.folder; }

private:
    GraphicsDevice* device_;
    ReferenceOptions references_;
    std::shared_ptr<content::AssetCache> cache_;
};

}  // namespace tessera
