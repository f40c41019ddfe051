// This program has the stand-ins of a build that found no library for any format.
#include "content/helpers.hpp"

namespace tessera::test {
namespace {

using namespace std::string_view_literals;

auto RefusedWithout(const std::string& format) {
    return testing::ThrowsMessage<NotSupportedError>(testing::HasSubstr("made without " + format));
}

TEST(LeftOut, EachFormatIsRefusedByName) {
    GraphicsDevice device = SmallDevice();
    EXPECT_THAT([] { Image::FromMemory(Pack("\x89PNG"sv)); }, RefusedWithout("PNG"));
    EXPECT_THAT([] { Image::FromMemory(Pack("\xFF\xD8\xFF"sv)); }, RefusedWithout("JPEG"));
    EXPECT_THAT([] { Image::FromMemory(Pack(0x20000, std::array<int, 5>{})); }, RefusedWithout("TGA"));
    EXPECT_THAT([] { Image(1, 1).Encode(ImageFileFormat::Jpeg); }, RefusedWithout("JPEG"));
    EXPECT_THAT([&] { SpriteFont::FromMemory(device, Pack("OTTO"sv)); }, RefusedWithout("TTF and OTF"));
    for (const char flags : {'\x40', '\x80'}) {
        EXPECT_THAT([&] { Texture2D::FromMemory(device, Pack("XNBw\5"sv, flags, 18, 4, 0)); },
                    RefusedWithout("compressed XNB"));
    }
}

TEST(LeftOut, TheRestStillWorks) {
    const ScratchFolder folder;
    const fs::path old = folder.Write("old.png", "old"sv);
    EXPECT_THAT([&] { Image(1, 1).Save(old); }, RefusedWithout("PNG"));
    EXPECT_EQ(AsText(ReadFile(old)), "old");
    EXPECT_THAT([] { Image::FromMemory(Pack("GIF89a"sv)); }, FailsWith("it is GIF"));
    EXPECT_EQ(
        Image::FromMemory(Pack("BM"sv, 0, 0, 54, 40, 1, 1, short{1}, short{24}, std::array<int, 6>{}, 0xFF)).At(0, 0),
        Color::Blue);
}

}  // namespace
}  // namespace tessera::test
