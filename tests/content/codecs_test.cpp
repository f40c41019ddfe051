// Pictures that the formats' own libraries wrote, and the kernels that read them.
#include <spng.h>

#include <cstdio>
#include <cstdlib>

// jpeglib.h needs FILE first.
#include <jpeglib.h>

#include "content/helpers.hpp"
#include "content/images/codecs.hpp"

namespace tessera::test {
namespace {

using namespace std::string_view_literals;
using U16 = std::uint16_t;

/// Few values, so that Paeth's ties come up.
ByteVector Noise(std::mt19937& random, std::size_t size) {
    ByteVector bytes(size);
    for (std::byte& byte : bytes) byte = std::byte(random() % 2 ? random() : random() % 4 * 85);
    return bytes;
}

ByteVector TakeMalloced(void* memory, std::size_t size) {
    ByteVector bytes(static_cast<std::byte*>(memory), static_cast<std::byte*>(memory) + size);
    std::free(memory);
    return bytes;
}

ByteVector Png(const ByteVector& pixels, unsigned width, unsigned height, int channels, int filters) {
    const std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)> png(spng_ctx_new(SPNG_CTX_ENCODER), spng_ctx_free);
    spng_ihdr header{width, height, 8,
                     std::uint8_t(channels == 4 ? SPNG_COLOR_TYPE_TRUECOLOR_ALPHA : SPNG_COLOR_TYPE_TRUECOLOR)};
    spng_set_option(png.get(), SPNG_ENCODE_TO_BUFFER, 1);
    spng_set_option(png.get(), SPNG_FILTER_CHOICE, filters);
    spng_set_ihdr(png.get(), &header);
    EXPECT_EQ(spng_encode_image(png.get(), pixels.data(), pixels.size(), SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE), 0);
    std::size_t size = 0;
    int error = 0;
    void* file = spng_get_png_buffer(png.get(), &size, &error);
    return TakeMalloced(file, size);
}

TEST(Png, EveryFilterOfTrueColorRowsIsUndone) {
    std::mt19937 random(1);
    for (const int filters : {SPNG_FILTER_CHOICE_NONE, SPNG_FILTER_CHOICE_SUB, SPNG_FILTER_CHOICE_UP,
                              SPNG_FILTER_CHOICE_AVG, SPNG_FILTER_CHOICE_PAETH, SPNG_FILTER_CHOICE_ALL}) {
        for (const auto& [width, height] : {std::pair(1, 1), {1, 43}, {37, 2}, {70, 61}}) {
            for (const int channels : {3, 4}) {
                const ByteVector bytes = Noise(random, std::size_t(width) * height * channels);
                Image expected(width, height, Color::Black);
                for (std::size_t i = 0; i < expected.Pixels().size(); ++i)
                    std::memcpy(&expected.Pixels()[i].r, &bytes[i * channels], channels);
                EXPECT_TRUE(Image::FromMemory(Png(bytes, width, height, channels, filters)) == expected)
                    << filters << ", " << width << ", " << channels;
            }
        }
    }
}

TEST(Png, AChangedByteNeverGivesOtherPixels) {
    std::mt19937 random(2);
    const ByteVector file = Png(Noise(random, std::size_t{4} * 4 * 3), 4, 4, 3, SPNG_FILTER_CHOICE_ALL);
    int refused = 0;
    for (std::size_t i = 0; i < file.size(); ++i) {
        ByteVector damaged = file;
        damaged[i] ^= std::byte{1};
        try {
            EXPECT_TRUE(Image::FromMemory(damaged) == Image::FromMemory(file)) << i;
        } catch (const LoadError&) {
            ++refused;
        }
    }
    EXPECT_GT(refused, 80);
}

TEST(Jpeg, InksAsAdobeStoresThemBecomeColours) {
    for (const J_COLOR_SPACE stored : {JCS_CMYK, JCS_YCCK}) {
        jpeg_error_mgr errors{};
        jpeg_compress_struct state{.err = jpeg_std_error(&errors)};
        jpeg_create_compress(&state);
        unsigned char* file = nullptr;
        unsigned long size = 0;
        jpeg_mem_dest(&state, &file, &size);
        state.image_width = state.image_height = 1;
        state.input_components = 4;
        state.in_color_space = JCS_CMYK;
        jpeg_set_defaults(&state);
        jpeg_set_colorspace(&state, stored);
        jpeg_set_quality(&state, 100, TRUE);
        jpeg_simple_progression(&state);
        jpeg_start_compress(&state, TRUE);
        // No cyan, half magenta, full yellow and a fifth black, each inverted.
        std::array<JSAMPLE, 4> inks{255, 128, 0, 204};
        JSAMPROW row = inks.data();
        jpeg_write_scanlines(&state, &row, 1);
        jpeg_finish_compress(&state);
        jpeg_destroy_compress(&state);
        EXPECT_TRUE(CompareImages(Image(1, 1, Color{204, 102, 0}), Image::FromMemory(TakeMalloced(file, size)),
                                  {.channel = 2}));
    }
}

TEST(Bmp, TheFourthByteIsAlphaUnlessItIsAlwaysZero) {
    const auto bmp = [](unsigned first, unsigned second) {
        return Image::FromMemory(
            Pack("BM"sv, 0, 0, 54, 40, 2, 1, U16{1}, U16{32}, std::array<int, 6>{}, first, second));
    };
    EXPECT_THAT(bmp(0x80FF0000, 0xFF).Pixels(), testing::ElementsAre(Color{255, 0, 0, 128}, Color{0, 0, 255, 0}));
    EXPECT_THAT(bmp(0xFF0000, 0xFF).Pixels(), testing::ElementsAre(Color::Red, Color::Blue));
}

TEST(Unpacker, ScalesEachFieldToTheNearestByte) {
    std::mt19937 random(3);
    for (int round = 0; round < 300; ++round) {
        const int pixelBytes = 1 + int(random() % 4);
        const auto field = [&]() -> std::uint32_t {
            if (random() % 5 == 0) return 0;
            if (round % 2) return 0xFFU << 8 * (random() % pixelBytes);
            return std::uint32_t(((1ULL << (1 + random() % 16)) - 1) << random() % (8 * std::size_t(pixelBytes)));
        };
        const content::ChannelMasks masks{field(), field(), field(), field()};
        std::vector<Color> pixels(random() % 24);
        const ByteVector bytes = Noise(random, pixels.size() * pixelBytes);
        content::Unpacker(masks, pixelBytes)(bytes, pixels);
        for (std::size_t i = 0; i < pixels.size(); ++i) {
            std::uint64_t value = 0;
            std::memcpy(&value, &bytes[i * pixelBytes], pixelBytes);
            const auto scaled = [&](std::uint64_t mask, int absent = 0) {
                return std::uint8_t(mask ? ((value & mask) * 255 + mask / 2) / mask : absent);
            };
            ASSERT_EQ(pixels[i],
                      (Color{scaled(masks.red), scaled(masks.green), scaled(masks.blue), scaled(masks.alpha, 255)}))
                << round;
        }
    }
}

}  // namespace
}  // namespace tessera::test
