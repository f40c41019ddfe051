// Puts a file's texture on a device.
#pragma once

#include "content/images/texture_data.hpp"
#include "tessera/texture.hpp"

namespace tessera::content {

/// Throws LoadError unless `data` is flat.
Texture2D MakeTexture2D(GraphicsDevice& device, TextureData data, const TextureLoadOptions& options = {});

}  // namespace tessera::content
