// The font formats.
#pragma once

#include "content/loading.hpp"
#include "tessera/sprite_font.hpp"

namespace tessera::content {

bool IsBmFont(Bytes file);
SpriteFontOptions LoadBmFont(GraphicsDevice& device, Bytes file, const Folder& folder);

/// Anything that FreeType reads. `owner` keeps `file` alive, and is null if it is static.
SpriteFontOptions LoadOutlineFont(GraphicsDevice& device, Bytes file, std::shared_ptr<const void> owner, float size);

/// Empty in a build that found none.
Bytes DefaultFontFile();

}  // namespace tessera::content
