// The glyphs behind a SpriteFont, and the one layout rule that measuring and drawing share.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "tessera/sprite_font.hpp"

namespace tessera {

class SpriteFont::Face {
public:
    explicit Face(SpriteFontOptions options);

    /// Null if the font lacks the character.
    const Glyph* Find(char32_t character) {
        return character < common_.size() && common_[character] ? common_[character] : Load(character);
    }
    void SetDefaultCharacter(std::optional<char32_t> character);
    std::optional<char32_t> DefaultCharacter() const { return defaultCharacter_; }
    const std::vector<Texture2D>& Pages() const { return pages_; }

    /// Calls `place(glyph, topLeftOfBitmap)` for each character, and returns the size of the text.
    template <class Place>
    Vector2 LayOut(std::string_view text, Place place);

    int lineSpacing;
    float spacing;

private:
    static constexpr char32_t kAscii = 128;

    /// Removes the first character, which is not ASCII, from `text`.
    static char32_t TakeMultibyte(std::string_view& text);
    const Glyph* Load(char32_t character);
    const Glyph& Substitute(char32_t character);
    float Kerning(char32_t first, char32_t second) {
        const std::size_t index = std::size_t{first} * kAscii + second;
        const bool known = second < kAscii && index < asciiKerning_.size() && !std::isnan(asciiKerning_[index]);
        return known ? asciiKerning_[index] : LoadKerning(first, second);
    }
    float LoadKerning(char32_t first, char32_t second);

    std::vector<Texture2D> pages_;
    std::shared_ptr<GlyphSource> source_;
    std::optional<char32_t> defaultCharacter_;
    /// Also remembers what the source lacks.
    std::unordered_map<char32_t, std::optional<Glyph>> glyphs_;
    /// Points into `glyphs_`.
    std::array<const Glyph*, 256> common_{};
    std::unordered_map<std::uint64_t, float> kerning_;
    /// The same for the pairs of ASCII characters that have been met, and NaN for the others.
    std::vector<float> asciiKerning_;
};

template <class Place>
Vector2 SpriteFont::Face::LayOut(std::string_view text, Place place) {
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
    if (text.empty()) return Vector2{0};

    const bool kerns = source_ || !kerning_.empty();
    Vector2 pen{0};
    float width = 0;
    int lineHeight = lineSpacing;
    const Glyph* previous = nullptr;
    const auto endLine = [&] {
        if (previous) width = std::max(width, pen.x + std::max(previous->rightBearing, 0.0f));
    };
    while (!text.empty()) {
        char32_t character = static_cast<unsigned char>(text.front());
        if (character < 0x80) text.remove_prefix(1);
        else character = TakeMultibyte(text);

        if (character == '\r') continue;
        if (character == '\n') {
            endLine();
            pen = {0, pen.y + float(lineSpacing)};
            lineHeight = lineSpacing;
            previous = nullptr;
            continue;
        }
        const Glyph* found = Find(character);
        const Glyph& glyph = found ? *found : Substitute(character);
        if (previous) pen.x += spacing + previous->rightBearing + glyph.leftBearing;
        else pen.x = std::max(glyph.leftBearing, 0.0f);
        if (previous && kerns) pen.x += Kerning(previous->character, glyph.character);
        place(glyph, pen + Vector2(glyph.cropping.x, glyph.cropping.y));
        pen.x += glyph.width;
        lineHeight = std::max(lineHeight, glyph.cropping.height);
        previous = &glyph;
    }
    endLine();
    return {width, pen.y + float(lineHeight)};
}

}  // namespace tessera
