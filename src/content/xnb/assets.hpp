// The assets that an XNB file can hold. Each function throws LoadError if it holds something else.
#pragma once

#include "content/asset_cache.hpp"
#include "content/images/texture_data.hpp"
#include "content/loading.hpp"
#include "content/models/model_data.hpp"
#include "content/xnb/container.hpp"
#include "tessera/compiled_effect.hpp"
#include "tessera/sprite_font.hpp"

namespace tessera::content::xnb {

/// Flat, cube or volume. It counts as premultiplied, which is the content pipeline's default.
TextureData ReadTexture(Bytes file);
SpriteFontOptions ReadFont(GraphicsDevice& device, Bytes file);
/// Takes a bare effect binary too.
CompiledEffect LoadEffect(GraphicsDevice& device, const std::filesystem::path& path);
/// The textures and effects that it refers to come through `cache`.
ModelData ReadModel(GraphicsDevice& device, Bytes file, const Folder& folder, AssetCache& cache);

}  // namespace tessera::content::xnb
