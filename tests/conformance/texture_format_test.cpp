#include <cstring>
#include <numeric>
#include <random>

#include "support/conformance.hpp"

namespace tessera::test {
namespace {

using Bytes = std::vector<std::uint8_t>;
using Format = SurfaceFormat;

Bytes Noise(std::size_t count, unsigned seed) {
    std::mt19937 random(seed);
    Bytes bytes(count);
    // Below 0x78, so that no float is a NaN, which a driver need not keep.
    for (std::uint8_t& byte : bytes) byte = 4 + random() % 0x70;
    return bytes;
}

template <class T>
Bytes BytesOf(std::initializer_list<T> values) {
    Bytes bytes(values.size() * sizeof(T));
    std::memcpy(bytes.data(), values.begin(), bytes.size());
    return bytes;
}

Bytes Repeated(const Bytes& block, std::size_t total) {
    Bytes bytes(total);
    for (std::size_t i = 0; i < total; ++i) bytes[i] = block[i % block.size()];
    return bytes;
}

constexpr auto Halves = BytesOf<std::uint16_t>;
constexpr auto Floats = BytesOf<float>;

CONFORMANCE(TextureFormat, EveryFormatKeepsItsBytesInEveryLevelAndRectangle) {
    for (int i = 0; i < kSurfaceFormatCount; ++i) {
        const auto format = SurfaceFormat(i);
        SCOPED_TRACE(Describe(format).name);
        if (!Has(format, FormatUsage::TextureStorage)) {
            EXPECT_THROW(Texture2D(device, {20, 12, false, format}), NotSupportedError);
            continue;
        }
        Texture2D texture(device, {20, 12, Has(format, FormatUsage::Mipmapped), format});
        EXPECT_EQ(texture.GetData<std::uint8_t>(), Bytes(ByteSize(format, 20, 12)));
        const auto noise = [&](int level) {
            return Noise(ByteSize(format, std::max(1, 20 >> level), std::max(1, 12 >> level)), level);
        };
        for (int level = 0; level < texture.LevelCount(); ++level) texture.SetData(noise(level), level);
        for (int level = 0; level < texture.LevelCount(); ++level)
            EXPECT_EQ(texture.GetData<std::uint8_t>(level), noise(level));

        const Bytes patch = Noise(ByteSize(format, 8, 4), 99);
        texture.SetData(patch, 0, Rect{4, 8, 8, 4});
        EXPECT_EQ(texture.GetData<std::uint8_t>(0, Rect{4, 8, 8, 4}), patch);
        Bytes whole = noise(0);
        const std::size_t patchRow = ByteSize(format, 8, 1), start = ByteSize(format, 20, 8) + ByteSize(format, 4, 1);
        for (std::size_t at = 0; at < patch.size(); ++at)
            whole[start + at / patchRow * ByteSize(format, 20, 1) + at % patchRow] = patch[at];
        EXPECT_EQ(texture.GetData<std::uint8_t>(), whole);
    }
}

CONFORMANCE(TextureFormat, EveryFormatSamplesAsItsChannelsWithMissingOnesAsOne) {
    const struct {
        SurfaceFormat format;
        Bytes texel;
        Color expected;
    } cases[] = {
        {Format::Color, {10, 20, 30, 40}, {10, 20, 30, 40}},
        {Format::ColorBgra, {10, 20, 30, 40}, {30, 20, 10, 40}},
        {Format::ColorSrgb, {188, 10, 255, 40}, {128, 1, 255, 40}},
        {Format::Bgr565, Halves({31 << 11 | 21 << 5 | 4}), {255, 85, 33, 255}},
        {Format::Bgra5551, Halves({31 << 10 | 10 << 5 | 4}), {255, 82, 33, 0}},
        {Format::Bgra4444, Halves({0x1234}), {34, 51, 68, 17}},
        {Format::NormalizedByte2, {127, 0x81}, {255, 0, 255, 255}},
        {Format::NormalizedByte4, {127, 0x80, 32, 64}, {255, 0, 64, 129}},
        {Format::Rgba1010102, BytesOf<std::uint32_t>({1023 | 512 << 10 | 100 << 20 | 1U << 30}), {255, 128, 25, 85}},
        {Format::Rg32, Halves({0x4040, 0x8080}), {64, 128, 255, 255}},
        {Format::Rgba64, Halves({0x1010, 0x2020, 0x3030, 0x4040}), {16, 32, 48, 64}},
        {Format::Alpha8, {77}, {0, 0, 0, 77}},
        {Format::Single, Floats({0.2f}), {51, 255, 255, 255}},
        {Format::Vector2, Floats({0.2f, 0.4f}), {51, 102, 255, 255}},
        {Format::Vector4, Floats({0.2f, 7, -1, 0.8f}), {51, 255, 0, 204}},
        {Format::HalfSingle, Halves({0x3400}), {64, 255, 255, 255}},
        {Format::HalfVector2, Halves({0x3400, 0x3A00}), {64, 191, 255, 255}},
        {Format::HalfVector4, Halves({0x3400, 0x3A00, 0xBC00, 0x3000}), {64, 191, 0, 32}},
        {Format::HdrBlendable, Halves({0x3400, 0x3A00, 0x4400, 0x3000}), {64, 191, 255, 32}},
    };
    for (const auto& [format, texel, expected] : cases) {
        if (!Has(format, FormatUsage::Sampled)) continue;
        SCOPED_TRACE(Describe(format).name);
        Texture2D texture(device, {3, 3, false, format});
        texture.SetData(Repeated(texel, 9 * texel.size()));
        DrawTexture(device, texture, {0, 0, 16, 16});
        EXPECT_TRUE(IsAll(Picture(), expected, 1));
    }
}

CONFORMANCE(TextureFormat, CompressedBlocksDecode) {
    // The columns take palette entries 0 to 3.
    const Bytes redToBlue = Halves({0xF800, 0x001F, 0xE4E4, 0xE4E4}),
                blueToRed = Halves({0x001F, 0xF800, 0xE4E4, 0xE4E4});
    const auto joined = [](Bytes alpha, const Bytes& color) {
        alpha.insert(alpha.end(), color.begin(), color.end());
        return alpha;
    };
    // The columns take alpha entries 0, 2, 6 and 7.
    const auto alphas = [](std::uint8_t a, std::uint8_t b) { return Bytes{a, b, 0x90, 0x0F, 0xF9, 0x90, 0x0F, 0xF9}; };
    const struct {
        SurfaceFormat format;
        Bytes block;
        std::array<Color, 4> columns;
    } cases[] = {
        {Format::Dxt1, redToBlue, {Color::Red, Color::Blue, {170, 0, 85}, {85, 0, 170}}},
        {Format::Dxt1, blueToRed, {Color::Blue, Color::Red, {127, 0, 127}, Color::Transparent}},
        {Format::Dxt3,
         joined(Repeated({0x50, 0xFA}, 8), redToBlue),
         {{{255, 0, 0, 0}, {0, 0, 255, 85}, {170, 0, 85, 170}, {85, 0, 170, 255}}}},
        {Format::Dxt5,
         joined(alphas(210, 0), redToBlue),
         {{{255, 0, 0, 210}, {0, 0, 255, 180}, {170, 0, 85, 60}, {85, 0, 170, 30}}}},
        {Format::Dxt5,
         joined(alphas(50, 100), redToBlue),
         {{{255, 0, 0, 50}, {0, 0, 255, 60}, {170, 0, 85, 0}, {85, 0, 170, 255}}}},
    };
    for (const auto& [format, block, columns] : cases) {
        if (!Has(format, FormatUsage::Sampled)) continue;
        SCOPED_TRACE(Describe(format).name);
        Texture2D texture(device, {5, 5, false, format});
        texture.SetData(Repeated(block, 4 * block.size()));
        DrawTexture(device, texture, {0, 0, 5, 5});
        const Image picture = Picture();
        for (int i = 0; i < 25; ++i) EXPECT_TRUE(IsNear(picture.At(i % 5, i / 5), columns[i % 5 % 4], 2)) << i;
    }
}

CONFORMANCE(TextureFormat, CompressedLevelsNeedNotBeWholeBlocks) {
    if (!Has(Format::Dxt1, FormatUsage::Mipmapped)) return;
    Texture2D texture(device, {20, 12, true, Format::Dxt1});
    const std::array<std::size_t, 5> sizes{120, 48, 16, 8, 8};
    for (int level = 0; level < 5; ++level) texture.SetData(Repeated(Halves({0xF800, 0, 0, 0}), sizes[level]), level);
    SpriteBatch batch(device);
    for (int level = 0; level < 5; ++level) {
        batch.Begin({.sampler = {.filter = TextureFilter::Point, .maxMipLevel = level}});
        batch.Draw(texture, Rect{0, 3 * level, 16, 3}, Rect{0, 0, 20, 2}, Color::White);
        batch.End();
    }
    EXPECT_TRUE(Covers(Picture(), {0, 0, 16, 15}, Color::Red));
}

CONFORMANCE(TextureFormat, RowsOfAnyLengthAreTightlyPacked) {
    if (Has(Format::Alpha8, FormatUsage::TextureStorage)) {
        Bytes values(15);
        std::iota(values.begin(), values.end(), 0);
        Texture2D texture(device, {5, 3, false, Format::Alpha8});
        texture.SetData(values);
        EXPECT_EQ(texture.GetData<std::uint8_t>(), values);
        EXPECT_EQ(texture.GetData<std::uint8_t>(0, Rect{1, 1, 3, 2}), (Bytes{6, 7, 8, 11, 12, 13}));
    }
    if (Has(Format::Bgr565, FormatUsage::TextureStorage)) {
        const std::vector<std::uint16_t> values{1, 2, 3, 4, 5, 6, 7, 8, 9};
        Texture2D texture(device, {3, 3, false, Format::Bgr565});
        texture.SetData(values);
        EXPECT_EQ(texture.GetData<std::uint16_t>(), values);
    }
}

CONFORMANCE(TextureFormat, NoLevelHasASideOfZero) {
    if (!Has(Format::Color, FormatUsage::Mipmapped)) return;
    for (const auto& [width, height, texels] :
         {std::tuple{8, 2, std::array{16, 4, 2, 1}}, std::tuple{11, 5, std::array{55, 10, 2, 1}}}) {
        Texture2D texture(device, {width, height, true});
        ASSERT_EQ(texture.LevelCount(), 4);
        for (int level = 0; level < 4; ++level) texture.SetData(Noise(4 * texels[level], level), level);
        for (int level = 0; level < 4; ++level)
            EXPECT_EQ(texture.GetData<std::uint8_t>(level), Noise(4 * texels[level], level));
        EXPECT_THROW(texture.GetData<Color>(4), ArgumentError);
    }
}

CONFORMANCE(TextureFormat, GeneratedMipsAverageInLinearLight) {
    for (const auto& [format, mean] : {std::pair{Format::Color, 128}, std::pair{Format::ColorSrgb, 188}}) {
        if (!Has(format, FormatUsage::Mipmapped)) continue;
        Texture2D texture(device, {8, 4, true, format});
        texture.SetData(Repeated({255, 0, 40, 255, 0, 0, 40, 255}, 8 * 4 * 4));
        texture.GenerateMips();
        for (int level = 1; level < 4; ++level)
            EXPECT_TRUE(IsAll(texture.ToImage(level), {std::uint8_t(mean), 0, 40}, 1));
    }
}

CONFORMANCE(TextureFormat, EachFaceOfACubeKeepsItsOwnLevels, Feature::CubeTextures) {
    for (const SurfaceFormat format : {Format::Color, Format::Dxt1}) {
        if (format == Format::Dxt1 && !Has(format, FormatUsage::TextureStorage)) continue;
        TextureCube cube(device, {8, true, format});
        const auto noise = [&](int i) { return Noise(ByteSize(format, 8 >> i / 6, 8 >> i / 6), i); };
        for (int i = 0; i < 24; ++i) cube.SetData(CubeMapFace(i % 6), noise(i), i / 6);
        for (int i = 0; i < 24; ++i) EXPECT_EQ(cube.GetData<std::uint8_t>(CubeMapFace(i % 6), i / 6), noise(i));
    }
}

CONFORMANCE(TextureFormat, AVolumeKeepsBoxesAndAveragesSlices, Feature::Texture3DStorage) {
    Texture3D volume(device, {4, 2, 4, true});
    const std::vector box(2 * 2 * 1, Color{200, 100, 40, 80});
    volume.SetData(box, 0, Box{2, 0, 3, 2, 2, 1});
    EXPECT_EQ(volume.GetData<Color>(0, Box{2, 0, 3, 2, 2, 1}), box);
    EXPECT_EQ(std::ranges::count(volume.GetData<Color>(), Color::Transparent), 28);
    volume.GenerateMips();
    const std::vector<Color> half = volume.GetData<Color>(1);
    ASSERT_EQ(half.size(), 4U);
    EXPECT_EQ(half[1], Color::Transparent);
    EXPECT_TRUE(IsNear(half[3], {100, 50, 20, 40}));
}

}  // namespace
}  // namespace tessera::test
