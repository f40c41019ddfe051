#include "directdraw/bitmap.hpp"

#include <new>

namespace tessera::directdraw {
namespace {

constexpr std::size_t kAlignment = 64;

/// Indexed by Format.
constexpr DDPIXELFORMAT kFormats[] = {
    {sizeof(DDPIXELFORMAT), DDPF_RGB | DDPF_PALETTEINDEXED8, 0, {8}, 0, 0, 0, 0},
    {sizeof(DDPIXELFORMAT), DDPF_RGB, 0, {16}, 0x7C00, 0x03E0, 0x001F, 0},
    {sizeof(DDPIXELFORMAT), DDPF_RGB, 0, {16}, 0xF800, 0x07E0, 0x001F, 0},
    {sizeof(DDPIXELFORMAT), DDPF_RGB, 0, {32}, 0xFF0000, 0xFF00, 0xFF, 0},
    {sizeof(DDPIXELFORMAT), DDPF_RGB | DDPF_ALPHAPIXELS, 0, {32}, 0xFF0000, 0xFF00, 0xFF, 0xFF000000},
};

}  // namespace

DDPIXELFORMAT Describe(Format format) { return kFormats[int(format)]; }

std::optional<Format> FindFormat(const DDPIXELFORMAT& description) {
    if ((description.dwFlags & DDPF_PALETTEINDEXED8) && description.dwRGBBitCount == 8) return Format::Indexed8;
    for (const DDPIXELFORMAT& known : kFormats) {
        if (description.dwFlags == known.dwFlags && description.dwRGBBitCount == known.dwRGBBitCount &&
            description.dwRBitMask == known.dwRBitMask && description.dwGBitMask == known.dwGBitMask &&
            description.dwBBitMask == known.dwBBitMask &&
            (!known.dwRGBAlphaBitMask || description.dwRGBAlphaBitMask == known.dwRGBAlphaBitMask))
            return Format(&known - kFormats);
    }
    return std::nullopt;
}

std::uint32_t KeyMask(Format format) {
    const DDPIXELFORMAT& masks = kFormats[int(format)];
    return format == Format::Indexed8 ? 0xFF : masks.dwRBitMask | masks.dwGBitMask | masks.dwBBitMask;
}

Bitmap::Bitmap(int width, int height, Format format)
    : width_(width), height_(height), pitch_(PitchOf(width, format)), format_(format) {
    const std::size_t bytes = std::size_t(pitch_) * height + kMargin;
    std::size_t space = bytes + kAlignment;
    block_.reset(std::calloc(space, 1));
    void* start = block_.get();
    if (!start) throw std::bad_alloc();
    pixels_ = static_cast<std::uint8_t*>(std::align(kAlignment, bytes, start, space));
}

}  // namespace tessera::directdraw
