// SpriteFont's files: picks the format.
#include "content/fonts/fonts.hpp"
#include "content/xnb/assets.hpp"

namespace tessera {
namespace {

using namespace content;

void CheckSize(float size) {
    if (!(size >= 1 && size <= 1024)) Fail<ArgumentError>("a font's size is 1 to 1024 pixels, not {}", size);
}

SpriteFont Decode(GraphicsDevice& device, Bytes file, const Folder& folder, float size) {
    if (xnb::IsXnb(file)) return SpriteFont(xnb::ReadFont(device, file));
    if (IsBmFont(file)) return SpriteFont(LoadBmFont(device, file, folder));
    const auto copy = std::make_shared<const std::vector<std::byte>>(file.begin(), file.end());
    return SpriteFont(LoadOutlineFont(device, *copy, copy, size));
}

}  // namespace

SpriteFont SpriteFont::FromFile(GraphicsDevice& device, const std::filesystem::path& path,
                                const FontLoadOptions& options) {
    CheckSize(options.size);
    return LoadFile(path, [&](Bytes file) { return Decode(device, file, {path, options.references}, options.size); });
}

SpriteFont SpriteFont::FromMemory(GraphicsDevice& device, std::span<const std::byte> file,
                                  const FontLoadOptions& options) {
    CheckSize(options.size);
    return WithContext("cannot load the font",
                       [&] { return Decode(device, file, {{}, options.references}, options.size); });
}

SpriteFont SpriteFont::Default(GraphicsDevice& device, float size) {
    CheckSize(size);
    if (DefaultFontFile().empty()) Fail<NotSupportedError>("this build has no default font");
    return SpriteFont(LoadOutlineFont(device, DefaultFontFile(), nullptr, size));
}

}  // namespace tessera
