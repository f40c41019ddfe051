#include "content/xnb/assets.hpp"

#include "content/images/textures.hpp"
#include "content/xnb/reader.hpp"

namespace tessera::content::xnb {
namespace {

SurfaceFormat ReadFormat(Reader& reader) {
    constexpr std::uint32_t kMonoGameBgra = 21, kMonoGameSrgb = 30;
    const auto number = reader.Read<std::uint32_t>();
    if (number == kMonoGameBgra) return SurfaceFormat::ColorBgra;
    if (number == kMonoGameSrgb) return SurfaceFormat::ColorSrgb;
    if (number > std::uint32_t(SurfaceFormat::HdrBlendable))
        Fail<LoadError>("its surface format, number {}, is not supported", number);
    return SurfaceFormat(number);
}

TextureData ReadTextureObject(Reader& reader) {
    const std::string& type = reader.ReadType().name;
    const bool cube = type == "TextureCube", volume = type == "Texture3D";
    if (type != "Texture2D" && !cube && !volume) Fail<LoadError>("it holds a {:?}, not a texture", type);
    TextureData data{.format = ReadFormat(reader),
                     .width = reader.Read<int>(),
                     .faces = cube ? 6 : 1,
                     .alpha = AlphaMode::Premultiplied};
    data.height = cube ? data.width : reader.Read<int>();
    if (volume) data.depth = reader.Read<int>();
    data.levels = reader.Read<int>();
    data.CheckShape(reader.Rest());
    for (int index = 0; index < data.faces * data.levels; ++index) {
        const Bytes bytes = ByteReader(reader.Take(reader.ReadCount())).Take(data.ByteCount(index % data.levels));
        data.surfaces.emplace_back(bytes.begin(), bytes.end());
    }
    return data;
}

/// One of a font's lists, which each have an item for every glyph.
template <class ReadItem>
void ReadGlyphList(Reader& reader, std::vector<Glyph>& glyphs, ReadItem readItem) {
    reader.Expect("List");
    if (reader.ReadCount() != glyphs.size()) Fail<LoadError>("the font's lists differ in length");
    for (Glyph& glyph : glyphs) readItem(glyph);
}

}  // namespace

TextureData ReadTexture(Bytes file) {
    Reader reader(file);
    return ReadTextureObject(reader);
}

SpriteFontOptions ReadFont(GraphicsDevice& device, Bytes file) {
    Reader reader(file);
    reader.Expect("SpriteFont");
    SpriteFontOptions font{.pages = {MakeTexture2D(device, ReadTextureObject(reader))}};
    for (ByteReader sources(reader.ReadValue().bytes); !sources.AtEnd();)
        font.glyphs.push_back({.source = sources.Read<Rect>()});
    ReadGlyphList(reader, font.glyphs, [&](Glyph& glyph) { glyph.cropping = reader.Read<Rect>(); });
    ReadGlyphList(reader, font.glyphs, [&](Glyph& glyph) { glyph.character = reader.ReadChar(); });
    font.lineSpacing = reader.Read<int>();
    font.spacing = reader.Read<float>();
    ReadGlyphList(reader, font.glyphs, [&](Glyph& glyph) {
        for (float* part : {&glyph.leftBearing, &glyph.width, &glyph.rightBearing}) *part = reader.Read<float>();
    });
    if (reader.ReadBool()) font.defaultCharacter = reader.ReadChar();
    return font;
}

}  // namespace tessera::content::xnb
