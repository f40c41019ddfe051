#include <numbers>

#include "support/conformance.hpp"

namespace tessera::test {
namespace {

/// `r` is red over blue, `g` is green and sits one lower, and U+1F600 is yellow, on a second page.
SpriteFontOptions Letters(GraphicsDevice& device) {
    Texture2D page(device, {2, 2});
    page.SetData(std::array{Color::Red, Color::Lime, Color::Blue, Color::Lime});
    return {.pages = {page, Texel(device, Color::Yellow)},
            .glyphs = {{'r', {0, 0, 1, 2}, {0, 0, 1, 2}, 0, 1, 1},
                       {'g', {1, 0, 1, 1}, {0, 1, 1, 3}, -1, 1, -1},
                       {' ', {}, {}, 0, 2, 0},
                       {0x1F600, {0, 0, 1, 1}, {}, 1, 1, 0, 1}},
            .lineSpacing = 2};
}

Image Written(GraphicsDevice& device, const SpriteFont& font, std::string_view text, int width, int height,
              const TextPlacement& placement = {}) {
    device.Clear(Color::Black);
    SpriteBatch batch(device);
    batch.Begin({.sampler = SamplerState::PointClamp});
    batch.DrawString(font, text, placement);
    batch.End();
    return device.ReadBackBuffer(Rect{0, 0, width, height});
}

CONFORMANCE(SpriteFont, LaysOutBearingsLinesAndPages) {
    const SpriteFont font(Letters(device));
    EXPECT_TRUE(
        LooksLike(Written(device, font, "rg r\r\ng\xF0\x9F\x98\x80", 5, 4), {"R..R.", "BG.B.", ".Y...", "G...."}));
}

CONFORMANCE(SpriteFont, MeasuresAsXnaDoes) {
    SpriteFont font(Letters(device));
    EXPECT_EQ(font.MeasureString(""), Vector2(0, 0));
    EXPECT_EQ(font.MeasureString("r"), Vector2(2, 2));
    // Negative bearings do not count at the ends of a line, and only the last line's tallest glyph counts.
    EXPECT_EQ(font.MeasureString("g"), Vector2(1, 3));
    EXPECT_EQ(font.MeasureString("g\nrr\n"), Vector2(4, 6));
    EXPECT_EQ(font.MeasureString("\xEF\xBB\xBFr\r\nr"), font.MeasureString("r\nr"));
    font.SetSpacing(0.5f);
    font.SetLineSpacing(10);
    EXPECT_EQ(font.MeasureString("rrr\nr"), Vector2(7, 20));
}

CONFORMANCE(SpriteFont, KerningAppliesToOrderedPairsOnOneLine) {
    SpriteFontOptions options = Letters(device);
    options.kerning = {{'r', 'g', 2}};
    const SpriteFont font(options);
    EXPECT_TRUE(LooksLike(Written(device, font, "rg", 5, 2), {"R....", "B..G."}));
    EXPECT_EQ(font.MeasureString("gr").x, 2);
    EXPECT_EQ(font.MeasureString("r\ng").x, 2);
}

CONFORMANCE(SpriteFont, PlacementActsOnTheWholeString) {
    using enum SpriteEffects;
    const SpriteFont font(Letters(device));
    EXPECT_TRUE(LooksLike(Written(device, font, "rg", 3, 3, {.flip = FlipHorizontally}), {".R.", "GB.", "..."}));
    EXPECT_TRUE(LooksLike(Written(device, font, "rg", 3, 3, {.flip = FlipVertically}), {"...", "BG.", "R.."}));
    EXPECT_TRUE(LooksLike(Written(device, font, "rg", 6, 2, {.position = {3, 0}, .origin = {1, 0}, .scale = {2, 1}}),
                          {".RR...", ".BBGG."}));
    EXPECT_TRUE(
        LooksLike(Written(device, font, "rg", 3, 2, {.position = {2, 0}, .rotation = std::numbers::pi_v<float> / 2}),
                  {"BR.", "G.."}));
}

CONFORMANCE(SpriteFont, AMissingCharacterIsNamedOrReplaced) {
    SpriteFont font(Letters(device));
    EXPECT_THAT([&] { font.MeasureString("r\xC3\xA9"); }, Throws<ArgumentError>("U+00E9"));
    EXPECT_THAT([&] { font.SetDefaultCharacter('?'); }, Throws<ArgumentError>("U+003F"));
    SpriteBatch batch(device);
    batch.Begin();
    EXPECT_THROW(batch.DrawString(font, "rr?", {0, 0}, Color::White), ArgumentError);
    batch.End();
    EXPECT_TRUE(IsAll(Picture(), Color::Black));

    font.SetDefaultCharacter('r');
    EXPECT_EQ(font.MeasureString("?\xE2\x82\xAC"), font.MeasureString("rr"));
}

CONFORMANCE(SpriteFont, BytesThatAreNotUtf8AreOneReplacementAndSwallowNothing) {
    SpriteFontOptions options = Letters(device);
    options.glyphs.push_back({.character = 0xFFFD, .width = 100});
    const SpriteFont font(options);
    // A stray continuation, a cut sequence, an overlong one, a surrogate, and one past the last character.
    for (const std::string bad : {"\x80", "\xFF", "\xE2\x82", "\xC1\xB2", "\xED\xA0\x80", "\xF4\x90\x80\x80"}) {
        EXPECT_EQ(font.MeasureString(bad).x, 100);
        EXPECT_EQ(font.MeasureString(bad + "r").x, 102);
    }
}

class MockSource : public GlyphSource {
public:
    MOCK_METHOD(std::optional<Glyph>, Load, (char32_t, std::vector<Texture2D>&), (override));
    MOCK_METHOD(float, Kerning, (char32_t, char32_t), (override));
};

CONFORMANCE(SpriteFont, AsksItsSourceEachQuestionOnce) {
    const auto source = std::make_shared<testing::StrictMock<MockSource>>();
    EXPECT_CALL(*source, Load(U'c', testing::_)).WillOnce([&](char32_t, std::vector<Texture2D>& pages) {
        pages.push_back(Texel(device, Color::Cyan));
        return Glyph{.source = {0, 0, 1, 1}, .width = 1};
    });
    EXPECT_CALL(*source, Load(U'x', testing::_)).WillOnce(testing::Return(std::nullopt));
    EXPECT_CALL(*source, Kerning(U'c', U'c')).WillOnce(testing::Return(1));
    const SpriteFont font({.lineSpacing = 1, .source = source});
    EXPECT_TRUE(LooksLike(Written(device, font, "ccc", 6, 1), {"C.C.C."}));
    EXPECT_FALSE(font.FindGlyph('x'));
    EXPECT_FALSE(font.FindGlyph('x'));
}

CONFORMANCE(SpriteFont, ItsPagesAreChecked) {
    SpriteFontOptions options = Letters(device);
    options.pages.pop_back();
    EXPECT_THAT([&] { return SpriteFont(options); }, Throws<ArgumentError>("page 1"));
    options.pages.clear();
    const SpriteFont measuring(options);
    EXPECT_EQ(measuring.MeasureString("r").x, 2);
    EXPECT_THAT([&] { Written(device, measuring, "r", 1, 1); }, Throws<InvalidOperationError>("no texture"));
}

}  // namespace
}  // namespace tessera::test
