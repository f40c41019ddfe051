#include <libdeflate.h>
#include <spng.h>

#include <algorithm>
#include <memory>

#include "content/images/codecs.hpp"

namespace tessera::content {
namespace {

void AppendBigEndian(std::vector<std::byte>& file, std::uint32_t value) {
    for (int shift = 24; shift >= 0; shift -= 8) file.push_back(std::byte(value >> shift));
}

void AppendChunk(std::vector<std::byte>& file, std::string_view type, Bytes data) {
    AppendBigEndian(file, std::uint32_t(data.size()));
    const std::size_t start = file.size();
    for (const char letter : type) file.push_back(std::byte(letter));
    file.insert(file.end(), data.begin(), data.end());
    AppendBigEndian(file, libdeflate_crc32(0, &file[start], file.size() - start));
}

/// Each row as its difference from the one above: the filter that costs least, and it suits rendered pictures.
void FilterRows(const Image& image, std::uint8_t* filtered) {
    constexpr std::uint8_t kFilterUp = 2;
    const std::size_t rowBytes = image.Width() * sizeof(Color);
    const std::vector<std::uint8_t> zeros(rowBytes);
    const std::uint8_t* above = zeros.data();
    const auto* row = reinterpret_cast<const std::uint8_t*>(image.Pixels().data());
    for (int y = 0; y < image.Height(); ++y, above = row, row += rowBytes, filtered += rowBytes) {
        *filtered++ = kFilterUp;
#pragma omp simd
        for (std::size_t i = 0; i < rowBytes; ++i) filtered[i] = row[i] - above[i];
    }
}

}  // namespace

Image DecodePng(Bytes file) {
    const auto check = [](int error) {
        if (error) Fail<LoadError>("damaged PNG: {}", spng_strerror(error));
    };
    const std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)> png(spng_ctx_new(0), spng_ctx_free);
    if (!png) throw std::bad_alloc();
    constexpr std::size_t kMaxMetadataBytes = 64 << 20;
    check(spng_set_chunk_limits(png.get(), kMaxMetadataBytes, kMaxMetadataBytes));
    check(spng_set_png_buffer(png.get(), file.data(), file.size()));
    spng_ihdr header{};
    check(spng_get_ihdr(png.get(), &header));
    constexpr int kDeflateMaxRatio = 1032;
    CheckClaimedSize(header.width, header.height, file, kDeflateMaxRatio * 8 / header.bit_depth);

    Image image(int(header.width), int(header.height));
    check(spng_decode_image(png.get(), image.Pixels().data(), image.Pixels().size_bytes(), SPNG_FMT_RGBA8,
                            SPNG_DECODE_TRNS));
    return image;
}

// The chunks are written here because libdeflate, which PNG libraries cannot use, is several times as fast as zlib.
std::vector<std::byte> EncodePng(const Image& image) {
    const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
        libdeflate_alloc_compressor(1), libdeflate_free_compressor);
    if (!compressor) throw std::bad_alloc();

    const std::size_t filteredSize = image.Pixels().size_bytes() + image.Height();
    const auto filtered = std::make_unique_for_overwrite<std::uint8_t[]>(filteredSize);
    FilterRows(image, filtered.get());
    const std::size_t bound = libdeflate_zlib_compress_bound(compressor.get(), filteredSize);
    const auto packed = std::make_unique_for_overwrite<std::byte[]>(bound);
    const std::size_t size =
        libdeflate_zlib_compress(compressor.get(), filtered.get(), filteredSize, packed.get(), bound);

    std::vector<std::byte> header, file;
    AppendBigEndian(header, image.Width());
    AppendBigEndian(header, image.Height());
    for (const int field : {8, int(SPNG_COLOR_TYPE_TRUECOLOR_ALPHA), 0, 0, 0}) header.push_back(std::byte(field));

    file.reserve(size + 64);
    for (const char letter : std::string_view("\x89PNG\r\n\x1A\n")) file.push_back(std::byte(letter));
    AppendChunk(file, "IHDR", header);
    AppendChunk(file, "IDAT", {packed.get(), size});
    AppendChunk(file, "IEND", {});
    return file;
}

}  // namespace tessera::content
