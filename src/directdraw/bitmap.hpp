// A surface's pixels, and their formats.
#pragma once

#include <ddraw.h>

#include <array>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <optional>

#include "tessera/math.hpp"

namespace tessera::directdraw {

inline constexpr int kLargestSide = 8192;

enum class Format { Indexed8, Rgb555, Rgb565, Xrgb8888, Argb8888 };

/// A palette's entries as Xrgb8888.
using ColorTable = std::array<std::uint32_t, 256>;

constexpr int BytesOf(Format format) { return format == Format::Indexed8 ? 1 : format < Format::Xrgb8888 ? 2 : 4; }
DDPIXELFORMAT Describe(Format format);
std::optional<Format> FindFormat(const DDPIXELFORMAT& description);
/// The bits that a colour key is compared with.
std::uint32_t KeyMask(Format format);

class Bitmap {
public:
    /// This many bytes after the last pixel can be read, so that kernels may load whole vectors.
    static constexpr int kMargin = 64;

    /// Holds zeros.
    Bitmap(int width, int height, Format format);

    /// Old programs take it for granted that rows of a usual width have no gaps.
    static int PitchOf(int width, Format format) { return (width * BytesOf(format) + 7) & ~7; }

    Rect Bounds() const { return {0, 0, width_, height_}; }
    Format GetFormat() const { return format_; }
    int Pitch() const { return pitch_; }
    std::uint8_t* At(int x, int y) const { return pixels_ + std::ptrdiff_t{y} * pitch_ + x * BytesOf(format_); }

private:
    struct Free {
        void operator()(void* block) const { std::free(block); }
    };

    int width_, height_, pitch_;
    Format format_;
    std::unique_ptr<void, Free> block_;
    std::uint8_t* pixels_;
};

}  // namespace tessera::directdraw
