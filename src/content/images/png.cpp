#include <libdeflate.h>
#include <spng.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "base/large_vector.hpp"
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
    const std::size_t rowBytes = image.Width() * sizeof(Color);
    const std::vector<std::uint8_t> zeros(rowBytes);
    const std::uint8_t* above = zeros.data();
    const auto* row = reinterpret_cast<const std::uint8_t*>(image.Pixels().data());
    for (int y = 0; y < image.Height(); ++y, above = row, row += rowBytes, filtered += rowBytes) {
        *filtered++ = std::uint8_t(PngFilter::Up);
#pragma omp simd
        for (std::size_t i = 0; i < rowBytes; ++i) filtered[i] = row[i] - above[i];
    }
}

/// The IDAT chunks' contents, joined. Empty if one is damaged.
std::vector<std::byte> PackedRows(Bytes file) {
    constexpr std::size_t kSignatureBytes = 8, kFramingBytes = 12;
    const auto number = [&](std::size_t at) {
        std::uint32_t value = 0;
        for (const std::byte byte : file.subspan(at, 4)) value = value << 8 | std::uint32_t(byte);
        return value;
    };
    std::vector<std::byte> packed;
    packed.reserve(file.size());
    PreferHugePages(packed.data(), file.size());
    for (file = file.subspan(kSignatureBytes); file.size() >= kFramingBytes;) {
        const std::size_t size = number(0);
        if (size > file.size() - kFramingBytes) return {};
        if (AsChars(file.subspan(4, 4)) == "IDAT") {
            if (libdeflate_crc32(0, &file[4], 4 + size) != number(8 + size)) return {};
            packed.insert(packed.end(), &file[8], &file[8 + size]);
        } else if (!packed.empty()) {
            break;
        }
        file = file.subspan(kFramingBytes + size);
    }
    return packed;
}

/// Nearly every large PNG has 8-bit RGB or RGBA rows, which libdeflate and our kernels read about three times as fast
/// as zlib and spng. Anything else, or anything amiss, is left to spng.
std::optional<Image> DecodeTrueColor(Bytes file, const spng_ihdr& header) {
    const bool hasAlpha = header.color_type == SPNG_COLOR_TYPE_TRUECOLOR_ALPHA;
    if (header.bit_depth != 8 || header.interlace_method != SPNG_INTERLACE_NONE ||
        !(hasAlpha || header.color_type == SPNG_COLOR_TYPE_TRUECOLOR)) {
        return {};
    }
    const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!decompressor) throw std::bad_alloc();
    const std::vector<std::byte> packed = PackedRows(file);
    if (packed.empty()) return {};

    // The filtered rows go at the far end of the picture's own memory, where the finished ones never catch up with
    // them.
    const int pixelBytes = hasAlpha ? 4 : 3;
    const std::size_t width = header.width, height = header.height, rowBytes = 1 + width * pixelBytes;
    std::vector<Color> pixels = LargeVector<Color>(width * height + height / sizeof(Color) + 4);
    std::byte* source = reinterpret_cast<std::byte*>(&pixels.back()) - rowBytes * height;
    if (libdeflate_zlib_decompress(decompressor.get(), packed.data(), packed.size(), source, rowBytes * height,
                                   nullptr) != LIBDEFLATE_SUCCESS) {
        return {};
    }
    const RowKernels& kernels = RowKernelsFor(simd::ChooseLevel());
    const std::vector<Color> zeros(width, Color::Transparent);
    for (std::size_t y = 0; y < height; ++y, source += rowBytes) {
        const auto filter = PngFilter(source[0]);
        if (filter > PngFilter::Paeth) return {};
        Color* row = &pixels[y * width];
        kernels.unfilter(filter, source + 1, pixelBytes, y > 0 ? row - width : zeros.data(), row, width);
    }
    pixels.resize(width * height);
    return Image(int(width), int(height), std::move(pixels));
}

constexpr std::size_t kMaxMetadataBytes = 64 << 20;

void Check(int error) {
    if (error == SPNG_EMEM) throw std::bad_alloc();
    if (error == SPNG_ECHUNK_LIMITS)
        Fail<LoadError>("its metadata is past the limit of {} bytes, or has too many chunks", kMaxMetadataBytes);
    if (error) Fail<LoadError>("damaged PNG: {}", spng_strerror(error));
}

/// A file whose header has been read and checked.
struct Png {
    std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)> context{spng_ctx_new(0), spng_ctx_free};
    spng_ihdr header{};

    explicit Png(Bytes file) {
        if (!context) throw std::bad_alloc();
        Check(spng_set_chunk_limits(context.get(), kMaxMetadataBytes, kMaxMetadataBytes));
        Check(spng_set_png_buffer(context.get(), file.data(), file.size()));
        Check(spng_get_ihdr(context.get(), &header));
        constexpr int kDeflateMaxRatio = 1032;
        CheckClaimedSize(header.width, header.height, file, kDeflateMaxRatio * 8 / header.bit_depth);
    }
};

}  // namespace

ImageHeader ReadPngHeader(Bytes file) {
    const Png png(file);
    return {int(png.header.width), int(png.header.height)};
}

Image DecodePng(Bytes file) {
    const auto [png, header] = Png(file);

    // Asking reads and checks the chunks that come before the pixels.
    spng_trns colorKey{};
    if (const int error = spng_get_trns(png.get(), &colorKey); error != SPNG_ECHUNKAVAIL) {
        Check(error);
    } else if (std::optional<Image> image = DecodeTrueColor(file, header)) {
        return std::move(*image);
    }

    Image image = BlankImage(int(header.width), int(header.height));
    Check(spng_decode_image(png.get(), image.Pixels().data(), image.Pixels().size_bytes(), SPNG_FMT_RGBA8,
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
    PreferHugePages(filtered.get(), filteredSize);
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
