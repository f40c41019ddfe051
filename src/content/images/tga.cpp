#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_TGA
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb_image.h>

#include <algorithm>
#include <memory>

#include "content/images/codecs.hpp"

namespace tessera::content {
namespace {

const stbi_uc* Data(Bytes file) { return reinterpret_cast<const stbi_uc*>(file.data()); }

}  // namespace

bool LooksLikeTga(Bytes file) {
    constexpr std::size_t kHeaderBytes = 18;
    return file.size() >= kHeaderBytes && stbi_info_from_memory(Data(file), kHeaderBytes, nullptr, nullptr, nullptr);
}

ImageHeader ReadTgaHeader(Bytes file) {
    ByteReader reader(file);
    reader.Skip(12);
    const ImageHeader header{reader.Read<std::uint16_t>(), reader.Read<std::uint16_t>()};
    CheckClaimedSize(header.width, header.height, file, 64);
    return header;
}

Image DecodeTga(Bytes file) {
    const ImageHeader header = ReadTgaHeader(file);
    int width = header.width, height = header.height;
    ByteReader reader(file.subspan(16));
    const unsigned bits = reader.Read<std::uint8_t>(), descriptor = reader.Read<std::uint8_t>();
    constexpr unsigned kAlphaBitCount = 0x0F, kRightToLeft = 0x10;

    // stb_image makes up what a file lacks without saying so. Spare bytes after the end show whether it did.
    std::vector<std::byte> padded(file.begin(), file.end());
    padded.resize(file.size() + std::size_t(width) * sizeof(Color) + 1);
    // It drops the alpha bit of 16-bit colour, but passes on both bytes of what it takes for grey and alpha.
    constexpr std::byte kKind{7}, kTrueColor{2}, kGrey{3};
    std::byte& type = padded[2];
    const bool alphaBit = (type & kKind) == kTrueColor && bits == 16 && (descriptor & kAlphaBitCount) == 1;
    if (alphaBit) type = (type & ~kKind) | kGrey;
    stbi__context context;
    stbi__start_mem(&context, Data(padded), int(padded.size()));
    const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
        stbi__load_and_postprocess_8bit(&context, &width, &height, nullptr, alphaBit ? 2 : 4), stbi_image_free);
    if (!pixels && std::string_view(stbi_failure_reason()) == "outofmem") throw std::bad_alloc();
    if (!pixels) Fail<LoadError>("damaged TGA: {}", stbi_failure_reason());
    if (context.img_buffer > Data(padded) + file.size()) Fail<LoadError>("the TGA is cut short");

    Image image = BlankImage(width, height);
    const Unpacker unpack =
        alphaBit ? Unpacker({0x7C00, 0x3E0, 0x1F, 0x8000}, 2) : Unpacker({0xFF, 0xFF00, 0xFF0000, 0xFF000000}, 4);
    unpack(std::as_bytes(std::span(pixels.get(), image.Pixels().size() * (alphaBit ? 2 : 4))), image.Pixels());
    // stb_image heeds neither of these.
    if (alphaBit || !(descriptor & kAlphaBitCount)) RepairUnusedAlpha(image);
    for (int y = 0; (descriptor & kRightToLeft) && y < height; ++y) {
        std::ranges::reverse(image.Pixels().subspan(std::size_t(y) * width, width));
    }
    return image;
}

}  // namespace tessera::content
