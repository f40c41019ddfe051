// Reads and writes pictures in memory, beside libpng (writing in its fast mode) and stb.
#include <fmt/format.h>
#include <png.h>
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <cmath>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include "row.hpp"
#include "tessera/image.hpp"

namespace {

using namespace tessera;
using File = std::vector<std::byte>;

/// Smooth shapes with a little grain, as a photograph or a baked texture has.
Image Picture(int side) {
    std::mt19937 random(1);
    Image image(side, side);
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) {
            const auto channel = [&](double across, double down) {
                return std::uint8_t(120 + 110 * std::sin(x * across) * std::cos(y * down) + double(random() % 4));
            };
            image.Pixels()[std::size_t(y) * side + x] = {channel(0.011, 0.007), channel(0.023, 0.013),
                                                         channel(0.005, 0.031)};
        }
    }
    return image;
}

File WriteWithLibpng(const Image& image) {
    png_image png{.version = PNG_IMAGE_VERSION,
                  .width = unsigned(image.Width()),
                  .height = unsigned(image.Height()),
                  .format = PNG_FORMAT_RGBA,
                  .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t size = 2 * image.Pixels().size_bytes();
    File file(size);
    png_image_write_to_memory(&png, file.data(), &size, 0, image.Pixels().data(), 0, nullptr);
    file.resize(size);
    return file;
}

void ReadWithLibpng(const File& file) {
    png_image png{.version = PNG_IMAGE_VERSION};
    png_image_begin_read_from_memory(&png, file.data(), file.size());
    png.format = PNG_FORMAT_RGBA;
    std::vector<Color> pixels(std::size_t(png.width) * png.height);
    png_image_finish_read(&png, nullptr, pixels.data(), 0, nullptr);
}

void ReadWithStb(const File& file) {
    int width = 0, height = 0;
    stbi_image_free(stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(file.data()), int(file.size()), &width,
                                          &height, nullptr, 4));
}

File WriteWithStb(const Image& image, auto write, auto... last) {
    File file;
    const auto append = [](void* to, void* data, int size) {
        const std::span bytes(static_cast<const std::byte*>(data), size);
        static_cast<File*>(to)->insert(static_cast<File*>(to)->end(), bytes.begin(), bytes.end());
    };
    write(append, &file, image.Width(), image.Height(), 4, image.Pixels().data(), last...);
    return file;
}

}  // namespace

int main() {
    bool met = true;
    for (const int side : {128, 1024}) {
        const int runs = side < 1000 ? 30 : 4;
        const auto row = [&](const char* what, auto ours, auto peer) {
            met &= bench::PrintRow(fmt::format("{0} at {1}x{1}", what, side), bench::LeastMilliseconds(runs, ours),
                                   bench::LeastMilliseconds(runs, peer), 1);
        };
        const Image image = Picture(side);
        File jpeg;
        const File png = WriteWithStb(image, stbi_write_png_to_func, 0),
                   bmp = WriteWithStb(image, stbi_write_bmp_to_func);
        row("save PNG, beside libpng", [&] { image.Encode(ImageFileFormat::Png); }, [&] { WriteWithLibpng(image); });
        row("load PNG, beside libpng", [&] { Image::FromMemory(png); }, [&] { ReadWithLibpng(png); });
        row(
            "save JPEG, beside stb", [&] { image.Encode(ImageFileFormat::Jpeg); },
            [&] { jpeg = WriteWithStb(image, stbi_write_jpg_to_func, 90); });
        row("load JPEG, beside stb", [&] { Image::FromMemory(jpeg); }, [&] { ReadWithStb(jpeg); });
        row("load BMP, beside stb", [&] { Image::FromMemory(bmp); }, [&] { ReadWithStb(bmp); });
    }
    return met ? 0 : 1;
}
