// AngelCode's BMFont, in its text, XML and binary forms.
#include <algorithm>
#include <charconv>
#include <map>

#include "content/fonts/fonts.hpp"
#include "content/images/image_files.hpp"
#include "content/text.hpp"

namespace tessera::content {
namespace {

using namespace std::string_view_literals;

constexpr int kMaxPages = 256;

struct Description {
    std::optional<int> lineHeight;
    bool packed = false;
    std::map<int, std::string> pages;
    std::vector<Glyph> glyphs;
    std::vector<KerningPair> kerning;

    void AddGlyph(int id, Rect source, int xOffset, int yOffset, int advance, int page) {
        // -1 is the picture for missing characters.
        glyphs.push_back({.character = id < 0 ? U'\uFFFD' : char32_t(id),
                          .source = source,
                          .cropping = {0, yOffset, source.width, 0},
                          .leftBearing = float(xOffset),
                          .width = float(source.width),
                          .rightBearing = float(advance) - float(xOffset) - float(source.width),
                          .page = page});
    }
};

/// A tag and its `key=value` pairs: a line of the text form, or an element of the XML one.
class Record {
public:
    explicit Record(std::string_view text) : text_(Trimmed(text)) {
        text = text_;
        tag = TakeUntil(text, kBlanks);
        while (!(text = Trimmed(text)).empty()) {
            const std::string_view key = Trimmed(TakeUntil(text, "="));
            text = Trimmed(text);
            const bool quoted = text.starts_with('"') || text.starts_with('\'');
            const std::string_view ends = quoted ? text.substr(0, 1) : kBlanks;
            text.remove_prefix(quoted);
            values_.emplace(key, TakeUntil(text, ends));
        }
    }

    std::string_view Text(std::string_view key) const {
        const auto found = values_.find(key);
        if (found == values_.end()) Fail<LoadError>("{:?} has no {}", text_.substr(0, 160), key);
        return found->second;
    }

    int Number(std::string_view key) const {
        const std::string_view text = Text(key);
        // Some tools write fractions.
        double number = 0;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
        if (error != std::errc() || end != text.data() + text.size() || !(std::abs(number) < 1 << 24)) {
            Fail<LoadError>("{:?} has a bad number for {}", text_.substr(0, 160), key);
        }
        return int(std::lround(number));
    }
    int Number(std::string_view key, int absent) const { return values_.contains(key) ? Number(key) : absent; }

    std::string_view tag;

private:
    std::string_view text_;
    std::map<std::string_view, std::string_view> values_;
};

std::string WithoutEntities(std::string_view xml) {
    constexpr std::pair<std::string_view, char> kEntities[] = {
        {"&amp;", '&'}, {"&apos;", '\''}, {"&quot;", '"'}, {"&lt;", '<'}, {"&gt;", '>'}};
    std::string text;
    while (!xml.empty()) {
        const auto* entity = std::ranges::find_if(kEntities, [&](const auto& e) { return xml.starts_with(e.first); });
        const bool plain = entity == std::end(kEntities);
        text += plain ? xml.front() : entity->second;
        xml.remove_prefix(plain ? 1 : entity->first.size());
    }
    return text;
}

Description ParseText(std::string_view text) {
    const bool xml = text.starts_with('<');
    Description font;
    while (!text.empty()) {
        const Record record(TakeUntil(text, xml ? "<" : "\r\n"));
        if (record.tag == "XnaContent") {
            Fail<LoadError>("it is a .spritefont, which only names a font; load that TTF or OTF, or the built XNB");
        } else if (record.tag == "common") {
            font.lineHeight = record.Number("lineHeight");
            font.packed = record.Number("packed", 0) != 0;
        } else if (record.tag == "page") {
            const std::string_view name = record.Text("file");
            font.pages[record.Number("id")] = xml ? WithoutEntities(name) : name;
        } else if (record.tag == "char") {
            font.AddGlyph(record.Number("id"),
                          {record.Number("x"), record.Number("y"), record.Number("width"), record.Number("height")},
                          record.Number("xoffset"), record.Number("yoffset"), record.Number("xadvance"),
                          record.Number("page", 0));
        } else if (record.tag == "kerning") {
            font.kerning.push_back(
                {char32_t(record.Number("first")), char32_t(record.Number("second")), float(record.Number("amount"))});
        }
    }
    return font;
}

Description ParseBinary(Bytes file) {
    enum Block { kCommon = 2, kPages, kCharacters, kKerning };
    struct Character {
        std::int32_t id;
        std::uint16_t x, y, width, height;
        std::int16_t xOffset, yOffset, advance;
        std::uint8_t page, channels;
    };
    Description font;
    ByteReader reader(file);
    if (const int version = int(reader.Take(4)[3]); version != 3) {
        Fail<LoadError>("it is binary BMFont version {}, and only 3 is supported", version);
    }
    while (!reader.AtEnd()) {
        const auto type = reader.Read<std::uint8_t>();
        ByteReader block(reader.Take(reader.Read<std::uint32_t>()));
        if (type == kCommon) {
            font.lineHeight = block.Read<std::uint16_t>();
            block.Skip(8);
            font.packed = block.Read<std::uint8_t>() != 0;
        }
        for (std::string_view names = AsChars(block.Rest()); type == kPages && !names.empty();) {
            font.pages.emplace(font.pages.size(), TakeUntil(names, "\0"sv));
            if (font.pages.size() > kMaxPages) break;
        }
        while (type == kCharacters && !block.AtEnd()) {
            const auto c = block.Read<Character>();
            font.AddGlyph(c.id, {c.x, c.y, c.width, c.height}, c.xOffset, c.yOffset, c.advance, c.page);
        }
        while (type == kKerning && !block.AtEnd()) {
            font.kerning.push_back({block.Read<char32_t>(), block.Read<char32_t>(), float(block.Read<std::int16_t>())});
        }
    }
    return font;
}

Texture2D DecodePage(GraphicsDevice& device, Bytes file) {
    Image page = DecodeAsStored(file);
    // An 8-bit page holds coverage as grey, and a 32-bit one may hold it in every channel. Either means white.
    const auto holdsCoverage = [&](auto alphaOf) {
        return std::ranges::all_of(page.Pixels(), [&](Color c) { return c == Color{c.r, c.r, c.r, alphaOf(c)}; });
    };
    if (holdsCoverage([](Color) { return std::uint8_t{255}; }) || holdsCoverage([](Color c) { return c.r; })) {
        for (Color& texel : page.Pixels()) texel.a = texel.r;
        page.MarkAlpha(AlphaMode::Premultiplied);
    }
    page.ConvertAlpha(AlphaMode::Premultiplied);
    return Texture2D::FromImage(device, page);
}

std::vector<Texture2D> LoadPages(GraphicsDevice& device, const Description& font, const Folder& folder) {
    std::vector<std::filesystem::path> paths;
    std::map<std::filesystem::path, std::optional<Texture2D>> textures;
    PixelBudget budget;
    for (const auto& [id, name] : font.pages) {
        if (id != std::ssize(paths)) Fail<LoadError>("the BMFont has no page {}", paths.size());
        const std::filesystem::path& path = paths.emplace_back(folder.Resolve(name));
        if (textures.try_emplace(path).second) LoadFile(path, [&](Bytes file) { budget.Spend(file); });
    }
    for (auto& [path, texture] : textures)
        texture = LoadFile(path, [&](Bytes file) { return DecodePage(device, file); });
    std::vector<Texture2D> pages;
    pages.reserve(paths.size());
    for (const std::filesystem::path& path : paths) pages.push_back(*textures.at(path));
    return pages;
}

}  // namespace

bool IsBmFont(Bytes file) {
    const std::string_view text = Trimmed(AsText(file));
    return std::ranges::any_of(std::array{"BMF", "info", "common", "<"},
                               [&](auto start) { return text.starts_with(start); });
}

SpriteFontOptions LoadBmFont(GraphicsDevice& device, Bytes file, const Folder& folder) {
    Description font = AsChars(file).starts_with("BMF") ? ParseBinary(file) : ParseText(Trimmed(AsText(file)));
    if (!font.lineHeight || font.glyphs.empty()) Fail<LoadError>("the BMFont has no line height or no characters");
    if (font.packed) Fail<LoadError>("BMFonts with characters packed into separate channels are not supported");
    if (font.pages.size() > kMaxPages) Fail<LoadError>("the BMFont has more than {} pages", kMaxPages);

    SpriteFontOptions options{
        .pages = LoadPages(device, font, folder), .lineSpacing = *font.lineHeight, .kerning = std::move(font.kerning)};
    for (Glyph& glyph : font.glyphs) {
        const bool onPage =
            glyph.page >= 0 && glyph.page < std::ssize(options.pages) &&
            (glyph.source.IsEmpty() || Intersect(glyph.source, options.pages[glyph.page].Bounds()) == glyph.source);
        if (!onPage) Fail<LoadError>("character {} does not lie on a page", std::uint32_t(glyph.character));
        glyph.cropping.height = *font.lineHeight;
        if (glyph.character == U'\uFFFD' || (glyph.character == U'?' && !options.defaultCharacter)) {
            options.defaultCharacter = glyph.character;
        }
    }
    options.glyphs = std::move(font.glyphs);
    return options;
}

}  // namespace tessera::content
