#include "content/fonts/fonts.hpp"

#include "content/helpers.hpp"

namespace tessera::test {
namespace {

using namespace std::string_view_literals;

Image DrawText(GraphicsDevice& device, const SpriteFont& font, std::string_view text) {
    device.Clear(Color::Black);
    SpriteBatch batch(device);
    batch.Begin();
    batch.DrawString(font, text, {0, 0}, Color::White);
    batch.End();
    return device.ReadBackBuffer();
}

TEST(Fonts, TheDefaultFontDrawsInsideWhatItMeasures) {
    GraphicsDevice device = SmallDevice(128, 64);
    const SpriteFont font = SpriteFont::Default(device, 20);
    const Vector2 size = font.MeasureString("Héllo, gy");
    const Image all = DrawText(device, font, "Héllo, gy");
    EXPECT_GT(CountOtherThan(all, Color::Black), 300);
    EXPECT_EQ(CountOtherThan(device.ReadBackBuffer(Rect{0, 0, int(size.x), int(size.y)}), Color::Black),
              CountOtherThan(all, Color::Black));
    EXPECT_EQ(font.MeasureString("語").x, font.MeasureString("\uFFFD").x);
    EXPECT_THROW(SpriteFont::Default(device, 0), ArgumentError);
}

TEST(Fonts, InvisibleCharactersTakeNoRoomAndATabTakesFourSpaces) {
    GraphicsDevice device = SmallDevice(64, 24);
    const SpriteFont font = SpriteFont::Default(device);
    const Image plain = DrawText(device, font, "HH");
    for (const char* text : {"H\u00ADH", "H\u200BH", "H\uFE0FH", "H\U000E0041H"})
        EXPECT_TRUE(DrawText(device, font, text) == plain) << text;
    EXPECT_TRUE(DrawText(device, font, "H\tH") == DrawText(device, font, "H    H"));
}

TEST(Fonts, AContentManagerKeepsEachSize) {
    const ScratchFolder folder;
    folder.Write("Hud.ttf", content::DefaultFontFile());
    GraphicsDevice device = SmallDevice();
    ContentManager content(device, folder.Path());
    EXPECT_EQ(content.LoadFont("hud", 40).LineSpacing(), SpriteFont::Default(device, 40).LineSpacing());
    EXPECT_TRUE(content.LoadFont("hud", 40).Pages()[0] == content.LoadFont("HUD", 40).Pages()[0]);
    EXPECT_TRUE(content.LoadFont("hud", 16).Pages()[0] == content.Load<SpriteFont>("hud").Pages()[0]);
}

TEST(Fonts, KernsFromTheGposTable) {
    TESSERA_NEEDS_TEST_DATA();
    GraphicsDevice device = SmallDevice();
    const SpriteFont font =
        SpriteFont::FromFile(device, TestDataFolder() / "files/fonts/FiraSans-Bold.ttf", {.size = 100});
    // The same letters, but only the first has the pair "To".
    EXPECT_LT(font.MeasureString("HToHH").x, font.MeasureString("HTHoH").x - 4);
    // A pair that has a ligature is still two letters.
    EXPECT_NEAR(font.MeasureString("HfiHH").x, font.MeasureString("HfHiH").x, 4);
}

TEST(Fonts, DrawsAndKernsPostScriptOutlines) {
    if (!fs::exists(OTF_FILE)) GTEST_SKIP() << "needs fonts-urw-base35";
    ASSERT_TRUE(AsText(ReadFile(OTF_FILE)).starts_with("OTTO"));
    GraphicsDevice device = SmallDevice(100, 140);
    const SpriteFont font = SpriteFont::FromFile(device, OTF_FILE, {.size = 100});
    EXPECT_LT(font.MeasureString("HToHH").x, font.MeasureString("HTHoH").x - 4);
    // A ring: lit at its side, and not in its middle.
    const Glyph ring = font.FindGlyph('O').value();
    const Image picture = DrawText(device, font, "O");
    const int left = int(ring.leftBearing), middle = ring.cropping.y + ring.source.height / 2;
    EXPECT_NEAR(ring.source.height, 76, 3);
    EXPECT_EQ(picture.At(left + 4, middle), Color::White);
    EXPECT_EQ(picture.At(left + ring.source.width / 2, middle), Color::Black);
}

TEST(Fonts, ASymbolFontGivesItsPrivateCharactersForSmallNumbers) {
    // The default font, with each of its character maps marked as Microsoft's for symbols.
    ByteVector file = Pack(content::DefaultFontFile());
    const auto number = [&](std::size_t at) { return std::size_t(file.at(at)) << 8 | std::size_t(file.at(at + 1)); };
    const std::size_t entry = AsText(file).find("cmap"), table = number(entry + 8) << 16 | number(entry + 10);
    for (std::size_t i = 0; i < number(table + 2); ++i) std::ranges::copy(Pack("\0\3\0\0"sv), &file[table + 4 + 8 * i]);
    GraphicsDevice device = SmallDevice();
    const Image symbol = DrawText(device, SpriteFont::FromMemory(device, file), "\1");
    EXPECT_TRUE(symbol == DrawText(device, SpriteFont::Default(device), "\uF001"));
    EXPECT_FALSE(symbol == DrawText(device, SpriteFont::Default(device), "\1"));
}

TEST(Fonts, GlyphsOnDemandSpillOntoNewPages) {
    TESSERA_NEEDS_TEST_DATA();
    GraphicsDevice device = SmallDevice(64, 96);
    const auto load = [&] {
        return SpriteFont::FromFile(device, TestDataFolder() / "files/fonts/DotGothic16-Regular.ttf", {.size = 64});
    };
    const SpriteFont used = load();
    for (char32_t kana = U'ぁ'; kana < U'ヶ'; ++kana) used.FindGlyph(kana);
    EXPECT_GT(used.Pages().size(), 1U);
    const Image expected = DrawText(device, load(), "語");
    EXPECT_GT(CountOtherThan(expected, Color::Black), 500);
    EXPECT_TRUE(DrawText(device, used, "語") == expected);
}

TEST(BmFont, EveryFormAndWayOfSavingDrawsTheSame) {
    const ScratchFolder folder;
    Image(4, 4, Color::White).Save(folder / "Page é&.png");
    const std::string text =
        "info face=\"A b\" size=8\ncommon lineHeight=8 pages=1\npage id=0 file=\"Page é&.png\"\n"
        "char id=65 x=0 y=0 width=2 height=3 xoffset=1 yoffset=2 xadvance=5 page=0\nkerning first=65 second=65 "
        "amount=-1\n";
    std::string notepad = "\xEF\xBB\xBF\r\n";
    for (const char letter : text) notepad += letter == '\n' ? " \r\n" : letter == '=' ? "= " : std::string(1, letter);
    const std::string_view xml =
        "<?xml version='1.0'?><font><common lineHeight='8'/><pages><page id='0' file='page é&amp;.PNG'/></pages>"
        "<char id='65' x='0' y='0' width='2' height='3'\n xoffset='1' yoffset='2' xadvance='5'/><kerning first='65' "
        "second='65' amount='-1'/></font>";
    const auto block = [](char type, const ByteVector& data) { return Pack(type, int(data.size()), data); };
    const ByteVector binary =
        Pack("BMF\3"sv, block(2, Pack(8, std::array<char, 11>{})), block(3, Pack("Page é&.png")),
             block(4, Pack(65, std::array<short, 8>{0, 0, 2, 3, 1, 2, 5, 0})), block(5, Pack(65, 65, short{-1})));

    Image expected(10, 8, Color::Black);
    for (const int x : {1, 2, 5, 6}) {
        for (const int y : {2, 3, 4}) expected.Pixels()[y * 10 + x] = Color::White;
    }
    GraphicsDevice device = SmallDevice(10, 8);
    for (const ByteVector& file : {Pack(text), Pack(notepad), Pack(xml), binary}) {
        const SpriteFont font = SpriteFont::FromFile(device, folder.Write("a.fnt", file));
        EXPECT_TRUE(CompareImages(expected, DrawText(device, font, "AA"))) << AsText(file);
    }
    EXPECT_THAT([&] { SpriteFont::FromFile(device, folder.Write("sub/a.fnt", text)); }, FailsWith("Page é&.png"));
}

TEST(BmFont, EveryLayoutOfChannelsGivesWhiteText) {
    const ScratchFolder folder;
    const fs::path file = folder.Write("a.fnt",
                                       "common lineHeight=1\npage id=0 file=a.png\n"
                                       "char id=65 x=0 y=0 width=1 height=1 xoffset=0 yoffset=0 xadvance=1"sv);
    GraphicsDevice device = SmallDevice(1, 1);
    for (const Color texel : {Color{255, 255, 255, 100}, Color{100, 100, 100}, Color{100, 100, 100, 100}}) {
        Image(1, 1, texel).Save(folder / "a.png");
        EXPECT_EQ(DrawText(device, SpriteFont::FromFile(device, file), "A").At(0, 0), (Color{100, 100, 100}));
    }
}

TEST(BmFont, LoadsTheSample) {
    TESSERA_NEEDS_TEST_DATA();
    GraphicsDevice device = SmallDevice(128, 64);
    const SpriteFont font = SpriteFont::FromFile(device, TestDataFolder() / "files/fonts/dejavu.fnt");
    const auto lit = CountOtherThan(DrawText(device, font, "Aé Ж"), Color::Black);
    EXPECT_GT(lit, 50);
    EXPECT_LT(lit, 1500);
}

}  // namespace
}  // namespace tessera::test
