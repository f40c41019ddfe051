// Bitmap fonts, laid out as XNA lays them out.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "tessera/math.hpp"
#include "tessera/references.hpp"
#include "tessera/texture.hpp"

namespace tessera {

struct Glyph {
    char32_t character = 0;
    /// The bitmap, in the font's page number `page`. It is empty for a blank.
    Rect source{};
    /// Its x and y move the bitmap from the pen, which is at the top of the line. Its height counts in measuring.
    Rect cropping{};
    /// The pen moves by `leftBearing`, the bitmap is drawn, then the pen moves by `width` and `rightBearing`.
    float leftBearing = 0, width = 0, rightBearing = 0;
    int page = 0;
};

/// Added to the gap where `second` follows `first`.
struct KerningPair {
    char32_t first = 0, second = 0;
    float amount = 0;
};

/// Makes glyphs when text first needs them. A font remembers each answer, so it asks each question once.
class TESSERA_API GlyphSource {
public:
    virtual ~GlyphSource() = default;

    /// Puts the bitmap in one of `pages`, adding a page if it must. Nothing, if the typeface lacks the character.
    virtual std::optional<Glyph> Load(char32_t character, std::vector<Texture2D>& pages) = 0;
    virtual float Kerning(char32_t first, char32_t second) = 0;
};

struct SpriteFontOptions {
    /// Premultiplied. A font that only measures needs none.
    std::vector<Texture2D> pages{};
    /// In any order. Of two for one character, the later counts.
    std::vector<Glyph> glyphs{};
    int lineSpacing = 0;
    /// Added to every gap between glyphs.
    float spacing = 0;
    /// Stands in for any character that the font lacks.
    std::optional<char32_t> defaultCharacter{};
    std::vector<KerningPair> kerning{};
    /// Asked for the glyphs and pairs that are not listed.
    std::shared_ptr<GlyphSource> source{};
};

struct FontLoadOptions {
    /// The em square of a TTF or OTF, in pixels, from 1 to 1024. A bitmap font has its own size.
    float size = 16;
    /// For a BMFont's pages.
    ReferenceOptions references{};
};

/// A shared handle, to be used on its device's thread.
///
/// Text is UTF-8, and bytes that are not read as U+FFFD. A line feed starts a new line; a carriage return and a leading
/// byte-order mark are skipped. A character that the font lacks is an ArgumentError unless there is a default one.
class TESSERA_API SpriteFont {
public:
    /// Throws ArgumentError if a glyph names a page that is not there, or the font lacks its default character.
    explicit SpriteFont(SpriteFontOptions options);
    /// Reads a TTF or OTF, whose glyphs are made as text needs them, a BMFont (text, XML or binary) or an XNB. Throws
    /// LoadError.
    static SpriteFont FromFile(GraphicsDevice& device, const std::filesystem::path& path,
                               const FontLoadOptions& options = {});
    static SpriteFont FromMemory(GraphicsDevice& device, std::span<const std::byte> file,
                                 const FontLoadOptions& options = {});
    /// DejaVu Sans, which is built into the library.
    static SpriteFont Default(GraphicsDevice& device, float size = 16);

    /// In pixels. Empty text measures 0, 0.
    Vector2 MeasureString(std::string_view text) const;
    /// Nothing, if the font lacks the character.
    std::optional<Glyph> FindGlyph(char32_t character) const;
    const std::vector<Texture2D>& Pages() const;

    int LineSpacing() const;
    void SetLineSpacing(int lineSpacing);
    float Spacing() const;
    void SetSpacing(float spacing);
    std::optional<char32_t> DefaultCharacter() const;
    /// Throws ArgumentError if the font lacks it.
    void SetDefaultCharacter(std::optional<char32_t> character);

    class Face;

private:
    friend class SpriteBatch;

    Face& LiveFace() const;

    std::shared_ptr<Face> face_;
};

}  // namespace tessera
