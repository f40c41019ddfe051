// Whole-file writes, references between files, and golden images.
#include <sys/resource.h>

#include <csignal>

#include "content/helpers.hpp"
#include "content/loading.hpp"

namespace tessera::test {
namespace {

using testing::HasSubstr;

std::string TextOf(const fs::path& path) { return std::string(AsText(ReadFile(path))); }
auto CountFiles(const ScratchFolder& folder) { return std::distance(fs::directory_iterator(folder.Path()), {}); }

TEST(Files, ReadingNamesTheFileAndTheCause) {
    const ScratchFolder folder;
    EXPECT_THAT([&] { ReadFile(folder / "no\nsuch"); }, FailsWith("no\\nsuch\": No such file"));
    EXPECT_THAT([&] { ReadFile(folder.Path()); }, FailsWith("directory"));
    EXPECT_THAT([&] { ReadFile(folder.Write("long", "12345"), 4); }, FailsWith("the limit is 4"));
}

TEST(Files, AWriteThatFailsMidwayLeavesTheOldFile) {
    const ScratchFolder folder;
    const fs::path file = folder.Write("out", "old");
    rlimit before{};
    getrlimit(RLIMIT_FSIZE, &before);
    const rlimit full{100, before.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &full);
    EXPECT_THROW(WriteFile(file, std::string(200, 'x')), Error);
    EXPECT_THROW(WriteFile(file, std::string(200000, 'x')), Error);
    setrlimit(RLIMIT_FSIZE, &before);
    std::signal(SIGXFSZ, handler);
    EXPECT_EQ(TextOf(file), "old");
    EXPECT_EQ(CountFiles(folder), 1);
}

TEST(Files, ReplacingKeepsLinksAndPermissions) {
    const ScratchFolder folder;
    const fs::path file = folder.Write("real", "old");
    fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
    fs::create_symlink(file, folder / "link");
    WriteFile(folder / "link", "new");
    EXPECT_EQ(TextOf(file), "new");
    EXPECT_TRUE(fs::is_symlink(folder / "link"));
    EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST(Files, ALinkToNothingYetIsFollowedAndAReadOnlyFileIsKept) {
    const ScratchFolder folder;
    fs::create_symlink("real", folder / "link");
    WriteFile(folder / "link", "first");
    EXPECT_TRUE(fs::is_symlink(folder / "link"));
    fs::permissions(folder / "real", fs::perms::owner_read);
    EXPECT_THAT([&] { WriteFile(folder / "link", "second"); }, testing::ThrowsMessage<Error>(HasSubstr("denied")));
    EXPECT_EQ(TextOf(folder / "real"), "first");
}

TEST(Files, WhatOftenStandsInAnAssetsPlaceIsNamed) {
    const ScratchFolder folder;
    GraphicsDevice device = SmallDevice();
    const fs::path pointer = folder.Write("a.glb", "version https://git-lfs.github.com/spec/v1\noid sha256:0\n");
    EXPECT_THAT([&] { Model::FromFile(device, pointer); }, FailsWith("git lfs pull"));
    EXPECT_THAT([&] { Image::FromFile(folder.Write("phone.jpg", "....ftypheic")); }, FailsWith("it is HEIC"));
    const fs::path description = folder.Write("a.spritefont", "<?xml version='1.0'?>\r\n<XnaContent xmlns:a='b'>");
    EXPECT_THAT([&] { SpriteFont::FromFile(device, description); }, FailsWith("only names a font"));
}

TEST(References, AContentManagerFindsAFileThatCameLater) {
    const ScratchFolder folder;
    GraphicsDevice device = SmallDevice();
    ContentManager content(device, folder.Path());
    EXPECT_THAT([&] { content.Load<Texture2D>("ship"); }, FailsWith("there is no"));
    Image(3, 1).Save(folder / "Ship.png");
    EXPECT_EQ(content.Load<Texture2D>("ship").Width(), 3);
}

TEST(References, TakeWindowsSpellingsAndStayInside) {
    const ScratchFolder folder;
    const fs::path wanted = folder.Write("models/Maps/Wall é.PNG", "x"), other = folder.Write("models2/other", "x");
    fs::create_symlink(other, folder / "models/link");
    const content::Folder references(folder / "models/a.gltf", {});
    EXPECT_EQ(references.Resolve(".\\maps\\..\\MAPS\\wall é.png"), wanted);
    for (const std::string& name : {std::string("../models2/other"), std::string("Maps\\..\\..\\models2\\other"),
                                    std::string("link"), other.string()}) {
        EXPECT_THAT([&] { references.Resolve(name); }, FailsWith("outside")) << name;
        EXPECT_EQ(TextOf(content::Folder(folder / "models/a.gltf", {.allowOutside = true}).Resolve(name)), "x");
        EXPECT_EQ(TextOf(content::Folder(folder / "models/a.gltf", {.folder = folder.Path()}).Resolve(name)), "x");
    }
    EXPECT_THAT([] { content::Folder({}, {}).Resolve("a.png"); }, FailsWith("no folder"));
}

TEST(Golden, CountsPixelsPastTheTolerance) {
    const Image expected(3, 1, Color{10, 10, 10});
    const Image actual(3, 1, {{10, 10, 10}, {12, 10, 10}, {10, 10, 10, 250}});
    EXPECT_EQ(CompareImages(expected, actual).differingPixels, 2U);
    EXPECT_EQ(CompareImages(expected, actual).maxDifference, 5);
    EXPECT_FALSE(CompareImages(expected, actual, {.channel = 4}));
    EXPECT_TRUE(CompareImages(expected, actual, {.channel = 5}));
    EXPECT_TRUE(CompareImages(expected, actual, {.channel = 2, .pixels = 1}));
    EXPECT_FALSE(CompareImages(expected, Image(1, 3, Color{10, 10, 10}), {.channel = 255, .pixels = 99}));
    EXPECT_THAT(DifferenceImage(expected, actual, {.channel = 2}).Pixels(),
                testing::ElementsAre(Color{3, 3, 3}, Color::Yellow, Color::Red));
}

TEST(Golden, FailsUntilApprovedAndKeepsEveryByte) {
    const ScratchFolder folder;
    const fs::path golden = folder / "new/glow.png";
    const Image glow(2, 2, Color{200, 100, 50, 0}, AlphaMode::Premultiplied);
    unsetenv("TESSERA_APPROVE");
    EXPECT_THAT(MatchGolden(glow, golden).message, HasSubstr("TESSERA_APPROVE"));
    EXPECT_FALSE(fs::exists(golden));
    EXPECT_TRUE(fs::exists(folder / "new/glow.actual.png"));

    setenv("TESSERA_APPROVE", "1", 1);
    EXPECT_TRUE(MatchGolden(glow, golden));
    unsetenv("TESSERA_APPROVE");
    EXPECT_FALSE(MatchGolden(Image(2, 2, Color::Transparent, AlphaMode::Premultiplied), golden));
    EXPECT_EQ(Image::FromFile(folder / "new/glow.diff.png").At(0, 0), Color::Red);
    EXPECT_TRUE(MatchGolden(glow, golden));
    EXPECT_FALSE(fs::exists(folder / "new/glow.actual.png") || fs::exists(folder / "new/glow.diff.png"));
}

}  // namespace
}  // namespace tessera::test
