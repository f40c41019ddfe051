// FreeType draws the glyphs. HarfBuzz gives the kerning, which FreeType reads only from the older `kern` table.
#include <ft2build.h>
#include <hb-ft.h>
#include FT_FREETYPE_H

#include <algorithm>
#include <array>
#include <cmath>

#include "content/fonts/fonts.hpp"

namespace tessera::content {
namespace {

template <class T, auto kDestroy>
using Owned = std::unique_ptr<T, std::integral_constant<decltype(kDestroy), kDestroy>>;

/// A lack of memory is not the font's fault.
bool Failed(FT_Error error) {
    if (error == FT_Err_Out_Of_Memory) throw std::bad_alloc();
    return error != 0;
}

/// Hands out room on square pages, a shelf at a time, with a clear texel between neighbours.
class Shelves {
public:
    explicit Shelves(int side) : side_(side) {}

    Texture2D NewPage(GraphicsDevice& device) const { return {device, {.width = side_, .height = side_}}; }
    bool CanHold(long width, long height) const { return std::max(width, height) + 2 <= side_; }

    /// The place is on the last of `pages`.
    Rect Place(int width, int height, std::vector<Texture2D>& pages) {
        if (x_ + width >= side_) {
            x_ = 1;
            y_ = bottom_ + 1;
        }
        if (y_ + height >= side_) {
            pages.push_back(NewPage(pages.back().GetDevice()));
            *this = Shelves(side_);
        }
        const Rect place{x_, y_, width, height};
        x_ += width + 1;
        bottom_ = std::max(bottom_, y_ + height);
        return place;
    }

private:
    int side_, x_ = 1, y_ = 1, bottom_ = 0;
};

class OutlineFont final : public GlyphSource {
public:
    OutlineFont(Bytes file, std::shared_ptr<const void> owner, float size)
        : owner_(std::move(owner)),
          size_(size),
          shelves_(std::clamp(int(std::bit_ceil(unsigned(size * 8))), 512, 2048)) {
        // A library for each font, since FreeType's may not be shared between threads.
        FT_Library library = nullptr;
        if (FT_Init_FreeType(&library)) throw std::bad_alloc();
        library_.reset(library);
        if (Failed(FT_New_Memory_Face(library, reinterpret_cast<const FT_Byte*>(file.data()), FT_Long(file.size()), 0,
                                      &face_))) {
            Fail<LoadError>("it is not a TTF, OTF, BMFont or XNB font, or it is damaged");
        }
        if (!FT_IS_SCALABLE(face_) || Failed(FT_Set_Char_Size(face_, 0, std::lround(size * 64), 72, 72))) {
            Fail<LoadError>("the font has no outlines; bitmap and colour emoji fonts are not supported");
        }
        // A symbol font has no Unicode map, and keeps its characters from U+F000.
        if (!face_->charmap && FT_Select_Charmap(face_, FT_ENCODING_MS_SYMBOL)) {
            Fail<LoadError>("the font has no map from characters to glyphs");
        }
        const Owned<hb_face_t, hb_face_destroy> tables(hb_ft_face_create_referenced(face_));
        shaper_.reset(hb_font_create(tables.get()));
    }

    Texture2D FirstPage(GraphicsDevice& device) const { return shelves_.NewPage(device); }
    int LineSpacing() const { return int(face_->size->metrics.height / 64); }
    bool Has(char32_t character) const { return IndexOf(character) != 0; }

    std::optional<Glyph> Load(char32_t character, std::vector<Texture2D>& pages) override {
        constexpr int kSpacesInATab = 4;
        if (IsInvisible(character)) return Blank(character, 0);
        if (character == '\t') {
            const std::optional<Glyph> space = Load(' ', pages);
            return Blank(character, kSpacesInATab * (space ? space->width : std::round(size_ / 4)));
        }
        if (!Has(character)) return {};
        FT_GlyphSlot slot = face_->glyph;
        const FT_Bitmap& bitmap = slot->bitmap;
        // Loading sets the bitmap's size, so that is checked before any of it is drawn.
        if (Failed(FT_Load_Glyph(face_, IndexOf(character), FT_LOAD_TARGET_LIGHT | FT_LOAD_NO_BITMAP)) ||
            !shelves_.CanHold(bitmap.width, bitmap.rows) || Failed(FT_Render_Glyph(slot, FT_RENDER_MODE_NORMAL))) {
            Fail<LoadError>("the font's glyph for U+{:04X} is damaged or too large", std::uint32_t(character));
        }
        const int width = int(bitmap.width), height = int(bitmap.rows);
        const int top = int(face_->size->metrics.ascender / 64) - slot->bitmap_top;
        // Whole pixels keep the text sharp.
        const float advance = std::round(float(slot->linearHoriAdvance) / 65536);
        if (width == 0 || height == 0) return Blank(character, advance);
        Glyph glyph{.character = character,
                    .cropping = {0, top, width, LineSpacing()},
                    .leftBearing = float(slot->bitmap_left),
                    .width = float(width),
                    .rightBearing = advance - float(slot->bitmap_left + width)};

        std::vector<Color> texels;
        texels.reserve(std::size_t(width) * height);
        for (int y = 0; y < height; ++y) {
            for (const std::uint8_t coverage : std::span(bitmap.buffer + y * bitmap.pitch, width)) {
                texels.push_back({coverage, coverage, coverage, coverage});
            }
        }
        glyph.source = shelves_.Place(width, height, pages);
        glyph.page = int(pages.size()) - 1;
        pages.back().SetData(texels, 0, glyph.source);
        return glyph;
    }

    float Kerning(char32_t first, char32_t second) override {
        if (!Has(first) || !Has(second)) return 0;
        const Buffer buffer = Shape(std::array<hb_codepoint_t, 2>{first, second});
        if (hb_buffer_get_length(buffer.get()) != 2) return 0;

        const hb_glyph_position_t* places = hb_buffer_get_glyph_positions(buffer.get(), nullptr);
        const hb_codepoint_t glyph = hb_buffer_get_glyph_infos(buffer.get(), nullptr)->codepoint;
        const int units = places[0].x_advance + places[1].x_offset - hb_font_get_glyph_h_advance(shaper_.get(), glyph);
        return std::round(float(units) * size_ / float(face_->units_per_EM));
    }

private:
    using Buffer = Owned<hb_buffer_t, hb_buffer_destroy>;

    /// Without ligatures, and without the characters that are not to be seen.
    Buffer Shape(std::span<const hb_codepoint_t> text) const {
        constexpr auto kOff = [](hb_tag_t tag) { return hb_feature_t{tag, 0, 0, HB_FEATURE_GLOBAL_END}; };
        constexpr hb_feature_t kNoSubstitutes[] = {kOff(HB_TAG('l', 'i', 'g', 'a')), kOff(HB_TAG('c', 'l', 'i', 'g')),
                                                   kOff(HB_TAG('c', 'a', 'l', 't'))};
        Buffer buffer(hb_buffer_create());
        hb_buffer_add_codepoints(buffer.get(), text.data(), int(text.size()), 0, int(text.size()));
        hb_buffer_set_flags(buffer.get(), HB_BUFFER_FLAG_REMOVE_DEFAULT_IGNORABLES);
        hb_buffer_set_direction(buffer.get(), HB_DIRECTION_LTR);
        // Left unset, the language would come from the process's locale.
        hb_buffer_set_language(buffer.get(), hb_language_from_string("und", -1));
        hb_buffer_guess_segment_properties(buffer.get());
        hb_shape(shaper_.get(), buffer.get(), kNoSubstitutes, std::size(kNoSubstitutes));
        if (!hb_buffer_allocation_successful(buffer.get())) throw std::bad_alloc();
        return buffer;
    }

    /// Soft hyphens, joiners, variation selectors and the like, which come along with pasted text.
    bool IsInvisible(char32_t character) const {
        return character >= 0x80 && hb_buffer_get_length(Shape(std::array<hb_codepoint_t, 1>{character}).get()) == 0;
    }

    Glyph Blank(char32_t character, float advance) const {
        return {.character = character, .cropping = {0, 0, 0, LineSpacing()}, .width = advance};
    }

    FT_UInt IndexOf(char32_t character) const {
        constexpr char32_t kSymbols = 0xF000;
        const FT_UInt index = FT_Get_Char_Index(face_, character);
        const bool symbol = index == 0 && character <= 0xFF && face_->charmap->encoding == FT_ENCODING_MS_SYMBOL;
        return symbol ? FT_Get_Char_Index(face_, kSymbols + character) : index;
    }

    std::shared_ptr<const void> owner_;
    float size_;
    Shelves shelves_;
    Owned<FT_LibraryRec_, FT_Done_FreeType> library_;
    FT_Face face_ = nullptr;  ///< freed with the library
    Owned<hb_font_t, hb_font_destroy> shaper_;
};

}  // namespace

SpriteFontOptions LoadOutlineFont(GraphicsDevice& device, Bytes file, std::shared_ptr<const void> owner, float size) {
    const auto font = std::make_shared<OutlineFont>(file, std::move(owner), size);
    SpriteFontOptions options{.pages = {font->FirstPage(device)}, .lineSpacing = font->LineSpacing(), .source = font};
    for (const char32_t standIn : {U'?', U'\uFFFD'}) {
        if (font->Has(standIn)) options.defaultCharacter = standIn;
    }
    return options;
}

}  // namespace tessera::content
