#include "tessera/image.hpp"

#include <algorithm>

#include "base/fail.hpp"

namespace tessera {
namespace {

std::size_t CheckedPixelCount(int width, int height) {
    const std::size_t count = std::size_t(width) * std::size_t(height);
    if (std::min(width, height) < 0 || std::max(width, height) > Image::kMaxSide || count > Image::kMaxPixels) {
        Fail<ArgumentError>("an image cannot be {}x{}: its sides are 0 to {}, with at most {} pixels", width, height,
                            Image::kMaxSide, Image::kMaxPixels);
    }
    return count;
}

Color Premultiplied(Color color) {
    const auto scaled = [&](unsigned channel) { return std::uint8_t((channel * color.a + 127) / 255); };
    return {scaled(color.r), scaled(color.g), scaled(color.b), color.a};
}

Color Straight(Color color) {
    if (color.a == 0) return Color::Transparent;
    const auto scaled = [&](unsigned channel) {
        return std::uint8_t(std::min(255U, (channel * 255 + color.a / 2) / color.a));
    };
    return {scaled(color.r), scaled(color.g), scaled(color.b), color.a};
}

}  // namespace

Image::Image(int width, int height, Color fill, AlphaMode alpha)
    : width_(width), height_(height), pixels_(CheckedPixelCount(width, height), fill), alpha_(alpha) {}

Image::Image(int width, int height, std::vector<Color> pixels, AlphaMode alpha)
    : width_(width), height_(height), pixels_(std::move(pixels)), alpha_(alpha) {
    if (const std::size_t count = CheckedPixelCount(width, height); count != pixels_.size()) {
        Fail<ArgumentError>("a {}x{} image needs {} pixels, not {}", width, height, count, pixels_.size());
    }
}

Color Image::At(int x, int y) const {
    const std::size_t index = std::size_t(y) * width_ + x;
    if (x < 0 || y < 0 || x >= width_ || index >= pixels_.size()) {
        Fail<ArgumentError>("pixel ({}, {}) is outside the {}x{} image", x, y, width_, height_);
    }
    return pixels_[index];
}

void Image::ConvertAlpha(AlphaMode alpha) {
    if (alpha == alpha_) return;
    for (Color& pixel : pixels_) {
        if (pixel.a != 255) pixel = alpha == AlphaMode::Premultiplied ? Premultiplied(pixel) : Straight(pixel);
    }
    alpha_ = alpha;
}

}  // namespace tessera
