// stb_image reads neither run-length BMPs nor true-colour ones that carry a palette, hence this decoder.
#include <algorithm>
#include <bit>

#include "content/images/codecs.hpp"

namespace tessera::content {
namespace {

enum Compression : std::uint32_t { kNone = 0, kRle8 = 1, kRle4 = 2, kBitFields = 3, kAlphaBitFields = 6 };

struct Header {
    std::int64_t width = 0, height = 0;
    bool topDown = false;
    int bits = 0;
    std::uint32_t compression = kNone;
    ChannelMasks masks;
    std::array<Color, 256> palette{};
    Bytes pixels;

    bool IsRunLength() const { return compression == kRle8 || compression == kRle4; }
    /// The format calls the fourth byte unused, but paint programs and games keep alpha there.
    bool HasUndeclaredAlpha() const { return bits == 32 && compression == kNone; }
};

Header ReadHeader(Bytes file) {
    constexpr std::uint32_t kOs2Size = 12, kWindowsSize = 40, kWithAlphaSize = 56, kFileHeaderSize = 14;
    Header header;
    ByteReader reader(file), pixels(file), palette(file);
    reader.Skip(10);
    const auto pixelsOffset = reader.Read<std::uint32_t>(), size = reader.Read<std::uint32_t>();
    pixels.Skip(pixelsOffset);
    header.pixels = pixels.Rest();
    palette.Skip(std::size_t{kFileHeaderSize} + size);

    const bool os2 = size == kOs2Size;
    header.width = os2 ? reader.Read<std::uint16_t>() : reader.Read<std::int32_t>();
    header.height = os2 ? reader.Read<std::uint16_t>() : reader.Read<std::int32_t>();
    header.topDown = header.height < 0;
    header.height = std::abs(header.height);
    reader.Skip(2);
    header.bits = reader.Read<std::uint16_t>();
    if (size >= kWindowsSize) {
        header.compression = reader.Read<std::uint32_t>();
        reader.Skip(20);
    }

    const int bits = header.bits;
    const bool masked = (header.compression == kBitFields || header.compression == kAlphaBitFields) && bits >= 16;
    const bool known = header.compression == kNone || masked || (header.compression == kRle8 && bits == 8) ||
                       (header.compression == kRle4 && bits == 4);
    if (!known || bits > 32 || !(std::has_single_bit(unsigned(bits)) || bits == 24)) {
        Fail<LoadError>("a BMP with {} bits a pixel and compression {} is not supported", bits, header.compression);
    }

    header.masks = bits == 16 ? ChannelMasks{0x7C00, 0x3E0, 0x1F} : ChannelMasks{0xFF0000, 0xFF00, 0xFF};
    if (header.HasUndeclaredAlpha()) header.masks.alpha = 0xFF000000;
    if (masked) {
        header.masks = {reader.Read<std::uint32_t>(), reader.Read<std::uint32_t>(), reader.Read<std::uint32_t>()};
        if (size >= kWithAlphaSize || header.compression == kAlphaBitFields) {
            header.masks.alpha = reader.Read<std::uint32_t>();
        }
    } else if (bits <= 8) {
        const int entryBytes = os2 ? 3 : 4;
        const auto room = std::max<std::ptrdiff_t>(0, std::ssize(palette.Rest()) - std::ssize(header.pixels));
        const auto count = std::min<std::size_t>(1U << bits, room / entryBytes);
        Unpacker(header.masks, entryBytes)(palette.Rest(), std::span(header.palette).first(count));
    }
    CheckClaimedSize(header.width, header.height, file, header.IsRunLength() ? 1024 : 8);
    return header;
}

/// Indices are packed from the top bit down.
Color PaletteColor(const Header& header, Bytes indices, std::size_t position) {
    const std::size_t bit = position * header.bits;
    return header.palette[unsigned(indices[bit / 8]) >> (8 - header.bits - bit % 8) & ((1U << header.bits) - 1)];
}

std::span<Color> Row(const Header& header, Image& image, std::int64_t y) {
    return image.Pixels().subspan((header.topDown ? y : header.height - 1 - y) * header.width, header.width);
}

void ReadRows(const Header& header, Image& image) {
    ByteReader reader(header.pixels);
    const std::size_t rowBytes = (header.width * header.bits + 7) / 8;
    const Unpacker unpack(header.masks, header.bits / 8);
    for (int y = 0; y < header.height; ++y) {
        // Some writers leave out the last row's padding.
        if (y > 0) reader.Skip(-rowBytes % 4);
        const Bytes source = reader.Take(rowBytes);
        const std::span<Color> row = Row(header, image, y);
        if (header.bits > 8) {
            unpack(source, row);
        } else {
            for (std::size_t x = 0; x < row.size(); ++x) row[x] = PaletteColor(header, source, x);
        }
    }
}

/// Pixels that the runs skip stay transparent.
void ReadRuns(const Header& header, Image& image) {
    enum Escape { kEndOfRow, kEndOfPicture, kMove };
    ByteReader reader(header.pixels);
    std::int64_t x = 0, y = 0;
    const auto put = [&](Color color) {
        if (x < header.width) Row(header, image, y)[x++] = color;
    };
    while (y < header.height) {
        const int count = reader.Read<std::uint8_t>();
        const Bytes value = reader.Take(1);
        const int escape = int(value[0]);
        if (count > 0) {
            for (int i = 0; i < count; ++i) put(PaletteColor(header, value, i % (8 / header.bits)));
        } else if (escape == kEndOfPicture) {
            return;
        } else if (escape == kEndOfRow) {
            x = 0;
            ++y;
        } else if (escape == kMove) {
            x += reader.Read<std::uint8_t>();
            y += reader.Read<std::uint8_t>();
        } else {
            const Bytes literals = reader.Take((escape * header.bits + 15) / 16 * 2);
            for (int i = 0; i < escape; ++i) put(PaletteColor(header, literals, i));
        }
    }
}

}  // namespace

ImageHeader ReadBmpHeader(Bytes file) {
    const Header header = ReadHeader(file);
    return {int(header.width), int(header.height)};
}

Image DecodeBmp(Bytes file) {
    const Header header = ReadHeader(file);
    Image image = BlankImage(int(header.width), int(header.height));
    (header.IsRunLength() ? ReadRuns : ReadRows)(header, image);
    if (header.HasUndeclaredAlpha()) RepairUnusedAlpha(image);
    return image;
}

}  // namespace tessera::content
