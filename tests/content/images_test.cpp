#include <numeric>

#include "content/helpers.hpp"
#include "content/json.hpp"
#include "renderers/software/pixels/formats.hpp"

namespace tessera::test {
namespace {

using namespace std::string_view_literals;
using U16 = std::uint16_t;

void ExpectNear(const fs::path& file, const Image& expected, int tolerance) {
    const ImageComparison result = CompareImages(expected, Image::FromFile(file), {.channel = tolerance});
    EXPECT_TRUE(result.passed) << file << ": " << result.message;
}

ByteVector Dds(int width, int height, int levels, std::string_view fourCc, const ByteVector& data) {
    return Pack("DDS "sv, 124, 0, height, width, 0, 0, levels, std::array<int, 11>{}, 32, 4, fourCc,
                std::array<int, 10>{}, data);
}

/// With the header that Direct3D 10 added.
ByteVector Dds10(int width, int height, int depth, int format, int flags, const ByteVector& data) {
    return Pack("DDS "sv, 124, 0, height, width, 0, depth, 1, std::array<int, 11>{}, 32, 4, "DX10"sv,
                std::array<int, 10>{}, format, depth > 0 ? 4 : 3, flags, 1, 0, data);
}

ByteVector MaskedDds(int flags, int bits, std::array<unsigned, 4> masks, int depth, const ByteVector& data) {
    return Pack("DDS "sv, 124, 0, 1, 1, 0, depth, 0, std::array<int, 11>{}, 32, flags, 0, bits, masks, 0,
                depth > 0 ? 0x200000 : 0, std::array<int, 3>{}, data);
}

TEST(Images, DecodesAllOfPngSuite) {
    TESSERA_NEEDS_TEST_DATA();
    for (const fs::path& file : DataFiles("files/pngsuite/png", {".png"})) {
        const fs::path decode = TestDataFolder() / "files/pngsuite/expected" / file.stem() += ".json";
        const std::vector<float> channels = content::Json::Parse(AsText(ReadFile(decode))).Floats();
        const bool deep = file.stem().string().ends_with("16");
        std::vector<Color> pixels;
        for (std::size_t i = 0; i < channels.size(); i += 4) {
            pixels.push_back(Color::FromVector(Vector4(channels[i], channels[i + 1], channels[i + 2], channels[i + 3]) /
                                               (deep ? 65535.0f : 255.0f)));
        }
        const int width = Image::FromFile(file).Width();
        ExpectNear(file, {width, int(pixels.size()) / width, pixels}, deep);
    }
}

TEST(Images, DecodesBmpAndTga) {
    TESSERA_NEEDS_TEST_DATA();
    for (const fs::path& file : DataFiles("files/images", {".bmp", ".tga"})) {
        // The reference has the same name, or the nearest shorter one.
        std::string name = file.stem().string();
        if (name.starts_with("rgb32")) name = "rgb24";
        if (name == "pal8nonsquare") name += "-e";
        const auto reference = [&] { return file.parent_path() / "expected" / (name + ".png"); };
        while (!name.empty() && !fs::exists(reference())) name.pop_back();
        ExpectNear(file, Image::FromFile(reference()), file.extension() == ".bmp");
    }
}

TEST(Images, DecodesBaselineArithmeticAndProgressiveJpeg) {
    TESSERA_NEEDS_TEST_DATA();
    const Image picture = Image::FromFile(TestDataFolder() / "files/images/jpeg/testorig.jpg");
    const Color petal = picture.At(150, 70);
    EXPECT_GT(petal.r, 2 * std::max(petal.g, petal.b));
    for (const fs::path& file : DataFiles("files/images/jpeg", {".jpg"})) {
        EXPECT_TRUE(CompareImages(picture, Image::FromFile(file), {.channel = 24, .pixels = 340})) << file;
    }
    const Image normals = Image::FromFile(TestDataFolder() / "files/gltf/AlphaBlendModeTest/glTF/MatBed_normal.jpg");
    EXPECT_GT(normals.At(normals.Width() - 1, normals.Height() - 1).b, 180);
}

TEST(Images, APhotoIsTurnedUpright) {
    Image noise(3, 70);
    std::mt19937 random(3);
    for (Color& pixel : noise.Pixels()) pixel = {std::uint8_t(random()), 0, 0};
    const Image stored = Image::FromMemory(Photo(noise, 1));
    // EXIF's own table: the sides of the upright picture on which the first stored row and column lie.
    constexpr std::string_view kSides[] = {"tl", "tr", "br", "bl", "lt", "rt", "rb", "lb"};
    for (int number = 1; number <= 8; ++number) {
        const std::string_view sides = kSides[number - 1];
        const bool turned = sides[0] == 'l' || sides[0] == 'r';
        Image expected(turned ? 70 : 3, turned ? 3 : 70);
        for (int y = 0; y < expected.Height(); ++y) {
            for (int x = 0; x < expected.Width(); ++x) {
                const auto from = [&](char side) {
                    if (side == 'l' || side == 't') return side == 'l' ? x : y;
                    return side == 'r' ? expected.Width() - 1 - x : expected.Height() - 1 - y;
                };
                expected.Pixels()[y * expected.Width() + x] = stored.At(from(sides[1]), from(sides[0]));
            }
        }
        for (const bool bigEndian : {false, true})
            EXPECT_TRUE(Image::FromMemory(Photo(noise, number, bigEndian)) == expected) << number;
    }
    EXPECT_TRUE(Image::FromMemory(Photo(noise, 9)) == stored);

    constexpr std::size_t kExifStart = 6, kExifEnd = 50;
    for (std::size_t at = kExifStart; at < kExifEnd; ++at) {
        ByteVector damaged = Photo(noise, 6);
        damaged[at] = std::byte{0xFF};
        EXPECT_EQ(Image::FromMemory(damaged).Pixels().size(), stored.Pixels().size());
        damaged.resize(at);
        EXPECT_THROW(Image::FromMemory(damaged), LoadError);
    }
}

TEST(Images, TgaHeedsItsDescriptor) {
    const auto tga = [](char descriptor) {
        return Image::FromMemory(Pack(U16{0}, U16{2}, 0, 0, U16{2}, U16{1}, char{32}, descriptor, 0xFF, 0xFF00));
    };
    EXPECT_THAT(tga(0x10).Pixels(), testing::ElementsAre(Color::Lime, Color::Blue));
    EXPECT_EQ(tga(0x08).At(0, 0), (Color{0, 0, 255, 0}));
    const ByteVector oneBit = Pack(U16{0}, U16{2}, 0, 0, U16{2}, U16{1}, char{16}, char{1}, U16{0xFC00}, U16{0x1F});
    EXPECT_THAT(Image::FromMemory(oneBit).Pixels(), testing::ElementsAre(Color::Red, Color{0, 0, 255, 0}));
}

TEST(Images, SavedPngsComeBackExactly) {
    std::mt19937 random(1);
    for (int round = 0; round < 20; ++round) {
        Image image(int(1 + random() % 40), int(1 + random() % 40));
        for (Color& pixel : image.Pixels()) pixel = std::bit_cast<Color>(std::uint32_t(random()));
        EXPECT_TRUE(Image::FromMemory(image.Encode(ImageFileFormat::Png)) == image);
    }
}

TEST(Images, SavesByExtension) {
    const ScratchFolder folder;
    const Image image(9, 9, Color{100, 50, 25, 128}, AlphaMode::Premultiplied);
    image.Save(folder / "a.PNG");
    EXPECT_EQ(Image::FromFile(folder / "a.PNG").At(0, 0), (Color{199, 100, 50, 128}));
    image.Save(folder / "a.jpg", {.jpegQuality = 100});
    ExpectNear(folder / "a.jpg", {9, 9, Color{100, 50, 25}}, 2);
    EXPECT_THROW(image.Save(folder / "a.gif"), ArgumentError);
    EXPECT_THROW(Image().Save(folder / "a.png"), InvalidOperationError);
}

TEST(Images, LargeJpegsOutgrowTheFirstBuffer) {
    std::mt19937 random(2);
    Image noise(400, 400);
    for (Color& pixel : noise.Pixels()) pixel.r = pixel.g = pixel.b = std::uint8_t(random()), pixel.a = 255;
    const ByteVector file = noise.Encode(ImageFileFormat::Jpeg, {.jpegQuality = 100});
    EXPECT_GT(file.size(), 1U << 17);
    EXPECT_TRUE(CompareImages(noise, Image::FromMemory(file), {.channel = 3}));
}

TEST(Images, StraightAndPremultipliedDrawAlike) {
    const ByteVector file = Image(2, 1, {{200, 100, 50, 128}, {9, 8, 7, 0}}).Encode(ImageFileFormat::Png);
    EXPECT_THAT(Image::FromMemory(file).Pixels(), testing::ElementsAre(Color{200, 100, 50, 128}, Color{9, 8, 7, 0}));
    EXPECT_THAT(Image::FromMemory(file, AlphaMode::Premultiplied).Pixels(),
                testing::ElementsAre(Color{100, 50, 25, 128}, Color::Transparent));
    GraphicsDevice device = SmallDevice(2, 1);
    SpriteBatch batch(device);
    for (const auto& [alpha, blend] : {std::pair(AlphaMode::Straight, BlendState::NonPremultiplied),
                                       {AlphaMode::Premultiplied, BlendState::AlphaBlend}}) {
        device.Clear(Color::White);
        batch.Begin({.blend = blend});
        batch.Draw(Texture2D::FromMemory(device, file, {.alpha = alpha}), Sprite{});
        batch.End();
        Image drawn = device.ReadBackBuffer();
        drawn.Pixels()[0].a = 255;
        EXPECT_THAT(drawn.Pixels(), testing::ElementsAre(Color{227, 177, 152}, Color::White));
    }
}

TEST(Images, RefusesFilesThatAreCutShort) {
    TESSERA_NEEDS_TEST_DATA();
    for (const fs::path& path : DataFiles("files/images", {".png", ".jpg", ".bmp", ".tga", ".dds"})) {
        ByteVector file = ReadFile(path);
        file.resize(file.size() - 60);
        EXPECT_THROW(Image::FromMemory(file), LoadError) << path;
    }
}

TEST(Images, RefusesHugeClaimsFromTinyFiles) {
    const ByteVector bmp = Pack("BM"sv, 0, 0, 54, 40, 16000, 16000, U16{1}, U16{24}, std::array<int, 8>{});
    const ByteVector tga = Pack(U16{0}, U16{10}, 0, 0, U16{16000}, U16{16000}, U16{32}, 0);
    for (const ByteVector& file : {bmp, tga, Dds(16000, 16000, 1, "DXT1", {})}) {
        EXPECT_THAT([&] { Image::FromMemory(file); }, FailsWith("16000x16000, which its"));
    }
    EXPECT_THAT([] { Image::FromMemory(Dds(1 << 30, 1, 1, "DXT1", {})); }, FailsWith("sides are 1 to"));
    EXPECT_THAT([] { Image::FromMemory(Dds(4, 4, 1, "BC5S", {})); }, FailsWith("BC5S"));
    EXPECT_THAT([] { Image::FromMemory(Pack("GIF89a"sv)); }, FailsWith("it is GIF"));
}

TEST(Dds, KeepsLevelsWhoseSidesAreNotMultiplesOfFour) {
    GraphicsDevice device = SmallDevice();
    const std::vector<std::uint64_t> redBlocks((120 + 48 + 16 + 8 + 8) / 8, 0xF800);
    const Texture2D red = Texture2D::FromMemory(device, Dds(20, 12, 5, "DXT1", Pack(redBlocks)));
    EXPECT_EQ(red.Format(), SurfaceFormat::Dxt1);
    std::vector<std::size_t> sizes(red.LevelCount());
    for (int level = 0; level < red.LevelCount(); ++level) sizes[level] = red.GetData<std::byte>(level).size();
    EXPECT_THAT(sizes, testing::ElementsAre(120, 48, 16, 8, 8));

    const std::array<std::uint64_t, 2> opaqueRed{0xFFFF, 0xF800};
    EXPECT_TRUE(Image::FromMemory(Dds(5, 5, 0, "DXT5", Pack(std::vector(4, opaqueRed)))) == Image(5, 5, Color::Red));
}

TEST(Dds, IsPremultipliedLikeAnyOtherPicture) {
    GraphicsDevice device = SmallDevice();
    const ByteVector halfRed = Pack(std::uint64_t{0x8080}, std::uint64_t{0xF800});
    EXPECT_EQ(Texture2D::FromMemory(device, Dds(4, 4, 1, "DXT5", halfRed)).ToImage().At(3, 3), (Color{128, 0, 0, 128}));
    EXPECT_EQ(Texture2D::FromMemory(device, Dds(4, 4, 1, "DXT5", halfRed), {AlphaMode::Straight}).Format(),
              SurfaceFormat::Dxt5);
    // DXT4 says that it is premultiplied already.
    EXPECT_EQ(Texture2D::FromMemory(device, Dds(4, 4, 1, "DXT4", halfRed)).Format(), SurfaceFormat::Dxt5);
}

TEST(Dds, KeepsWideAndSignedFormatsAsTheyAre) {
    GraphicsDevice device = SmallDevice();
    const ByteVector floats = Pack(Vector4(-1, 2.5f, 100, 0.5f)), halves = Pack(0x40003C00, 0x38000000),
                     word = Pack(0x40C0107F);
    using enum SurfaceFormat;
    const std::tuple<ByteVector, SurfaceFormat, ByteVector> cases[] = {
        {Dds(1, 1, 1, "t\0\0\0"sv, floats), Vector4, floats},
        {Dds(1, 1, 1, "q\0\0\0"sv, halves), HalfVector4, halves},
        {Dds10(1, 1, 0, 2, 0, floats), Vector4, floats},
        {Dds10(1, 1, 0, 10, 0, halves), HalfVector4, halves},
        {Dds10(1, 1, 0, 41, 0, word), Single, word},
        {Dds10(1, 1, 0, 31, 0, word), NormalizedByte4, word},
        {MaskedDds(0x80000, 32, {0xFF, 0xFF00, 0xFF0000, 0xFF000000}, 0, word), NormalizedByte4, word},
        {MaskedDds(0x40, 32, {0xFFFF, 0xFFFF0000}, 0, word), Rg32, word}};
    for (const auto& [file, format, bytes] : cases) {
        const Texture2D texture = Texture2D::FromMemory(device, file);
        EXPECT_EQ(texture.Format(), format);
        EXPECT_EQ(texture.GetData<std::byte>(), bytes) << Describe(format).name;
    }
    EXPECT_EQ(Image::FromMemory(Dds10(1, 1, 0, 2, 0, floats)).At(0, 0), (tessera::Color{0, 255, 255, 128}));
}

TEST(Dds, WidensWhatTheDeviceHasNoFormatFor) {
    const auto first = [](const ByteVector& file) { return Image::FromMemory(file).At(0, 0); };
    // Two end points, and then the first texel picks the second or the first.
    const std::uint64_t low = 0x0128C8, high = 0x28C8;
    EXPECT_EQ(first(Dds(4, 4, 1, "ATI1", Pack(low))), (Color{40, 40, 40}));
    EXPECT_EQ(first(Dds(4, 4, 1, "ATI2", Pack(high, low))), (Color{200, 40, 0}));
    EXPECT_EQ(Image::FromMemory(Dds10(5, 1, 0, 83, 0, Pack(high, high, low, high))).At(4, 0), (Color{40, 200, 0}));
    EXPECT_EQ(first(Dds10(1, 1, 0, 88, 0, Pack(0x102030))), (Color{0x10, 0x20, 0x30}));
    EXPECT_EQ(first(Dds10(1, 1, 0, 61, 0, Pack('\x40'))), (Color{64, 64, 64}));
    EXPECT_THAT([&] { first(Dds10(4, 4, 0, 98, 0, Pack(low, low))); }, FailsWith("BC7"));
    EXPECT_THAT([&] { first(MaskedDds(0x20, 8, {}, 0, Pack(0))); }, FailsWith("palette"));
}

TEST(Dds, LoadsVolumesAndCubesWithEitherHeader) {
    const ScratchFolder folder;
    folder.Write("old.dds", MaskedDds(0x40, 32, {0xFF, 0xFF00, 0xFF0000}, 2, Pack(Color::Red, Color::Blue)));
    folder.Write("new.dds", Dds10(1, 1, 2, 28, 0, Pack(Color::Red, Color::Blue)));
    folder.Write("cube.dds", Dds10(1, 1, 0, 41, 4, Pack(0.f, 1.f, 2.f, 3.f, 4.f, 5.f)));
    GraphicsDevice device = SmallDevice();
    ContentManager content(device, folder.Path());
    for (const char* name : {"old", "new"}) {
        EXPECT_THAT(content.Load<Texture3D>(name).GetData<Color>(), testing::ElementsAre(Color::Red, Color::Blue));
        EXPECT_THAT([&] { content.Load<Texture2D>(name); }, FailsWith("volume"));
    }
    EXPECT_EQ(Texture3D::FromMemory(device, ReadFile(folder / "new.dds")).Depth(), 2);
    EXPECT_EQ(TextureCube::FromMemory(device, ReadFile(folder / "cube.dds")).Size(), 1);
    EXPECT_THAT(content.Load<TextureCube>("cube").GetData<float>(CubeMapFace::PositiveZ), testing::ElementsAre(4));
}

TEST(Dds, LoadsMipsCubesAndPlainPixels) {
    TESSERA_NEEDS_TEST_DATA();
    GraphicsDevice device = SmallDevice();
    const fs::path folder = TestDataFolder() / "files/images/dds";
    EXPECT_EQ(Texture2D::FromFile(device, folder / "LogoOnly_64px.dds").LevelCount(), 1);
    EXPECT_EQ(Texture2D::FromFile(device, folder / "LogoOnly_64px.dds", {.alpha = AlphaMode::Straight}).Format(),
              SurfaceFormat::Dxt3);
    EXPECT_EQ(Texture2D::FromFile(device, folder / "LogoOnly_64px-mipmaps.dds").LevelCount(), 7);
    ExpectNear(folder / "LogoOnly_64px-R8G8B8.dds", Image::FromFile(folder / "LogoOnly_64px-X8R8G8B8.dds"), 0);

    const TextureCube cube = TextureCube::FromFile(device, folder / "SampleCube64DXT1Mips.dds");
    const TextureCube built =
        TextureCube::FromFile(device, TestDataFolder() / "xna-content/xnb/texture/SampleCube64DXT1Mips.xnb");
    EXPECT_EQ(cube.LevelCount(), 7);
    const auto picture = [](const TextureCube& from, int face) {
        return Image(64, 64,
                     software::DecodeToColors(from.Format(), from.GetData<std::byte>(CubeMapFace(face)), 64, 64));
    };
    for (int face = 0; face < 6; ++face) {
        // The content pipeline compressed it a second time.
        const ImageComparison result =
            CompareImages(picture(cube, face), picture(built, face), {.channel = 64, .pixels = 200});
        EXPECT_TRUE(result.passed) << face << ": " << result.message;
    }
    EXPECT_THAT([&] { Texture2D::FromFile(device, folder / "SampleCube64DXT1Mips.dds"); }, FailsWith("cube map"));
}

}  // namespace
}  // namespace tessera::test
