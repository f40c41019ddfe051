#include "content/images/codecs.hpp"

#include <algorithm>

namespace tessera::content {

void CheckClaimedSize(std::int64_t width, std::int64_t height, Bytes file, std::int64_t maxPixelsPerByte) {
    if (std::min(width, height) < 1 || std::max(width, height) > Image::kMaxSide ||
        std::size_t(width * height) > Image::kMaxPixels) {
        Fail<LoadError>("it claims to be {}x{}; sides are 1 to {}, with at most {} pixels", width, height,
                        Image::kMaxSide, Image::kMaxPixels);
    }
    if (width * height > std::ssize(file) * maxPixelsPerByte) {
        Fail<LoadError>("it claims to be {}x{}, which its {} bytes cannot hold", width, height, file.size());
    }
}

void ChannelMasks::Unpack(Bytes source, int pixelBytes, std::span<Color> pixels) const {
    const auto channel = [](std::uint32_t value, std::uint64_t mask, std::uint8_t absent) {
        if (mask == 0) return absent;
        const int shift = std::countr_zero(mask);
        if (mask >> shift == 255) return std::uint8_t(value >> shift);
        return std::uint8_t(((value & mask) * 255 + mask / 2) / mask);
    };
    for (std::size_t i = 0; i < pixels.size(); ++i) {
        std::uint32_t value = 0;
        for (int byte = 0; byte < pixelBytes; ++byte) value |= std::uint32_t(source[i * pixelBytes + byte]) << 8 * byte;
        pixels[i] = {channel(value, red, 0), channel(value, green, 0), channel(value, blue, 0),
                     channel(value, alpha, 255)};
    }
}

}  // namespace tessera::content
