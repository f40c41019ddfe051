#include "content/images/codecs.hpp"

#include <algorithm>
#include <bit>

#include "base/large_vector.hpp"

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

Image BlankImage(int width, int height) { return {width, height, LargeVector<Color>(std::size_t(width) * height)}; }

void RepairUnusedAlpha(Image& image) {
    if (std::ranges::any_of(image.Pixels(), [](Color pixel) { return pixel.a != 0; })) return;
    for (Color& pixel : image.Pixels()) pixel.a = 255;
}

Unpacker::Unpacker(const ChannelMasks& masks, int pixelBytes)
    : masks_{masks.red, masks.green, masks.blue, masks.alpha}, pixelBytes_(pixelBytes) {
    for (int i = 0; i < 4; ++i) {
        const int byte = std::countr_zero(masks_[i]) / 8;
        order_[i] = masks_[i] ? std::uint8_t(byte) : RowKernels::kAbsent;
        wholeBytes_ = wholeBytes_ && (!masks_[i] || (masks_[i] == 0xFFU << 8 * byte && byte < pixelBytes));
        scales_[i] = masks_[i] ? 255.0 / masks_[i] : 0;
    }
}

void Unpacker::operator()(Bytes source, std::span<Color> pixels) const {
    if (wholeBytes_) return kernels_.shuffle(source.data(), pixelBytes_, order_, pixels.data(), pixels.size());
    for (std::size_t i = 0; i < pixels.size(); ++i) {
        std::uint32_t value = 0;
        for (int byte = 0; byte < pixelBytes_; ++byte)
            value |= std::uint32_t(source[i * pixelBytes_ + byte]) << 8 * byte;
        // Through halves, to round to the nearest.
        const auto channel = [&](int k) { return std::uint8_t((int((value & masks_[k]) * scales_[k] * 2) + 1) / 2); };
        pixels[i] = {channel(0), channel(1), channel(2), masks_[3] ? channel(3) : std::uint8_t{255}};
    }
}

}  // namespace tessera::content
