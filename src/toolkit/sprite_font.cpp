#include "tessera/sprite_font.hpp"

#include <bit>
#include <limits>
#include <utility>

#include "base/fail.hpp"
#include "toolkit/font_face.hpp"

namespace tessera {
namespace {

std::uint64_t KeyOf(char32_t first, char32_t second) { return std::uint64_t(first) << 32 | second; }

void CheckPage(const Glyph& glyph, std::size_t pages) {
    if (pages > 0 && (glyph.page < 0 || std::size_t(glyph.page) >= pages))
        Fail<ArgumentError>("the glyph for U+{:04X} is on page {}, but the font's pages are 0 to {}",
                            std::uint32_t(glyph.character), glyph.page, pages - 1);
}

}  // namespace

SpriteFont::Face::Face(SpriteFontOptions options)
    : lineSpacing(options.lineSpacing),
      spacing(options.spacing),
      pages_(std::move(options.pages)),
      source_(std::move(options.source)) {
    for (const Glyph& glyph : options.glyphs) {
        CheckPage(glyph, pages_.size());
        glyphs_[glyph.character] = glyph;
    }
    for (const KerningPair& pair : options.kerning) kerning_[KeyOf(pair.first, pair.second)] = pair.amount;
    SetDefaultCharacter(options.defaultCharacter);
}

void SpriteFont::Face::SetDefaultCharacter(std::optional<char32_t> character) {
    if (character && !Find(*character))
        Fail<ArgumentError>("U+{:04X} cannot be the default character: the font lacks it", std::uint32_t(*character));
    defaultCharacter_ = character;
}

char32_t SpriteFont::Face::TakeMultibyte(std::string_view& text) {
    constexpr char32_t kReplacement = 0xFFFD;
    constexpr std::array<char32_t, 5> kLeastOfLength{0, 0, 0x80, 0x800, 0x10000};
    const auto lead = static_cast<unsigned char>(text.front());
    const int length = std::countl_one(lead);
    text.remove_prefix(1);
    if (length < 2 || length > 4) return kReplacement;

    char32_t character = lead & (0x7F >> length);
    for (int i = 1; i < length; ++i) {
        if (text.empty() || (text.front() & 0xC0) != 0x80) return kReplacement;
        character = character << 6 | (text.front() & 0x3F);
        text.remove_prefix(1);
    }
    const bool surrogate = character >= 0xD800 && character <= 0xDFFF;
    return character < kLeastOfLength[length] || character > 0x10FFFF || surrogate ? kReplacement : character;
}

const Glyph* SpriteFont::Face::Load(char32_t character) {
    auto known = glyphs_.find(character);
    if (known == glyphs_.end()) {
        if (!source_) return nullptr;
        std::optional<Glyph> made = source_->Load(character, pages_);
        if (made) {
            made->character = character;
            CheckPage(*made, pages_.size());
        }
        known = glyphs_.emplace(character, made).first;
    }
    const Glyph* glyph = known->second ? &*known->second : nullptr;
    if (character < common_.size()) common_[character] = glyph;
    return glyph;
}

const Glyph& SpriteFont::Face::Substitute(char32_t character) {
    if (!defaultCharacter_)
        Fail<ArgumentError>("the font lacks U+{:04X}, and has no default character", std::uint32_t(character));
    return *Find(*defaultCharacter_);
}

float SpriteFont::Face::LoadKerning(char32_t first, char32_t second) {
    const std::uint64_t key = KeyOf(first, second);
    auto known = kerning_.find(key);
    if (known == kerning_.end() && source_) known = kerning_.emplace(key, source_->Kerning(first, second)).first;
    const float amount = known == kerning_.end() ? 0 : known->second;
    if (first < kAscii && second < kAscii) {
        asciiKerning_.resize(std::size_t{kAscii} * kAscii, std::numeric_limits<float>::quiet_NaN());
        asciiKerning_[first * kAscii + second] = amount;
    }
    return amount;
}

SpriteFont::SpriteFont(SpriteFontOptions options) : face_(std::make_shared<Face>(std::move(options))) {}

SpriteFont::Face& SpriteFont::LiveFace() const {
    if (!face_) Fail<ObjectDisposedError>("this SpriteFont has been moved from");
    return *face_;
}

Vector2 SpriteFont::MeasureString(std::string_view text) const {
    return LiveFace().LayOut(text, [](const Glyph&, Vector2) {});
}

std::optional<Glyph> SpriteFont::FindGlyph(char32_t character) const {
    const Glyph* glyph = LiveFace().Find(character);
    return glyph ? std::optional(*glyph) : std::nullopt;
}

const std::vector<Texture2D>& SpriteFont::Pages() const { return LiveFace().Pages(); }
int SpriteFont::LineSpacing() const { return LiveFace().lineSpacing; }
void SpriteFont::SetLineSpacing(int lineSpacing) { LiveFace().lineSpacing = lineSpacing; }
float SpriteFont::Spacing() const { return LiveFace().spacing; }
void SpriteFont::SetSpacing(float spacing) { LiveFace().spacing = spacing; }
std::optional<char32_t> SpriteFont::DefaultCharacter() const { return LiveFace().DefaultCharacter(); }
void SpriteFont::SetDefaultCharacter(std::optional<char32_t> character) { LiveFace().SetDefaultCharacter(character); }

}  // namespace tessera
