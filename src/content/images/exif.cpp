#include "content/images/exif.hpp"

#include <algorithm>
#include <cstdint>

#include "content/images/codecs.hpp"

namespace tessera::content {

Orientation ReadOrientation(Bytes tiff) {
    constexpr std::uint32_t kOrientationTag = 0x112, kEntryBytes = 12;
    constexpr Orientation kByNumber[] = {{},
                                         {},
                                         {.mirrorX = true},
                                         {.mirrorX = true, .mirrorY = true},
                                         {.mirrorY = true},
                                         {.transposed = true},
                                         {.mirrorY = true, .transposed = true},
                                         {.mirrorX = true, .mirrorY = true, .transposed = true},
                                         {.mirrorX = true, .transposed = true}};
    const bool bigEndian = AsChars(tiff).starts_with("MM");
    const auto number = [&](std::size_t at, std::size_t size) {
        std::uint32_t value = 0;
        for (std::size_t i = 0; i < size && at + size <= tiff.size(); ++i)
            value = value << 8 | std::uint32_t(tiff[at + (bigEndian ? i : size - 1 - i)]);
        return value;
    };
    const std::size_t directory = number(4, 4);
    for (std::size_t i = 0, count = number(directory, 2); i < count; ++i) {
        const std::size_t entry = directory + 2 + i * kEntryBytes;
        const std::uint32_t value = number(entry + 8, 2);
        if (number(entry, 2) == kOrientationTag && value < std::size(kByNumber)) return kByNumber[value];
    }
    return {};
}

Image Upright(Image stored, Orientation orientation) {
    if (!orientation.mirrorX && !orientation.mirrorY && !orientation.transposed) return stored;
    const std::ptrdiff_t across = stored.Width(), down = stored.Height();
    std::ptrdiff_t width = across, height = down;
    std::ptrdiff_t stepX = orientation.mirrorX ? -1 : 1, stepY = orientation.mirrorY ? -across : across;
    const Color* corner = &stored.Pixels()[(stepX < 0 ? across - 1 : 0) + (stepY < 0 ? (down - 1) * across : 0)];
    if (orientation.transposed) {
        std::swap(width, height);
        std::swap(stepX, stepY);
    }

    // In strips, so that the rows being read down their columns stay in the cache.
    const std::ptrdiff_t strip = orientation.transposed ? 64 : width;
    Image upright = BlankImage(int(width), int(height));
    Color* pixels = upright.Pixels().data();
    for (std::ptrdiff_t left = 0; left < width; left += strip) {
        const std::ptrdiff_t right = std::min(left + strip, width);
        for (std::ptrdiff_t y = 0; y < height; ++y) {
            for (std::ptrdiff_t x = left; x < right; ++x) pixels[y * width + x] = corner[x * stepX + y * stepY];
        }
    }
    return upright;
}

}  // namespace tessera::content
