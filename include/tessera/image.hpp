// Pictures in memory, and their files.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <vector>

#include "tessera/color.hpp"

namespace tessera {

enum class AlphaMode { Straight, Premultiplied };

enum class ImageFileFormat { Png, Jpeg };

struct ImageSaveOptions {
    /// From 1 to 100.
    int jpegQuality = 90;
};

/// 8-bit RGBA pixels, top row first.
class TESSERA_API Image {
public:
    /// A file that claims a longer side, or more pixels, is refused before anything is allocated.
    static constexpr int kMaxSide = 32768;
    static constexpr std::size_t kMaxPixels = std::size_t{16384} * 16384;

    /// An empty image.
    Image() = default;
    /// Throws ArgumentError for a negative size, or one past the limits.
    Image(int width, int height, Color fill = Color::Transparent, AlphaMode alpha = AlphaMode::Straight);
    /// `alpha` says what `pixels` hold; nothing is converted. Throws ArgumentError unless there are width * height.
    Image(int width, int height, std::vector<Color> pixels, AlphaMode alpha = AlphaMode::Straight);

    /// Reads PNG, JPEG, BMP, TGA or the first picture of a DDS, whatever the file's name, and converts to `alpha`.
    /// A JPEG is turned upright by its EXIF orientation. Gamma and colour profiles are not applied. Throws LoadError.
    static Image FromFile(const std::filesystem::path& path, AlphaMode alpha = AlphaMode::Straight);
    static Image FromMemory(std::span<const std::byte> file, AlphaMode alpha = AlphaMode::Straight);

    /// Writes a .png, .jpg or .jpeg, whole or not at all. Files hold straight alpha, so a premultiplied image is
    /// converted. JPEG has no alpha, and gets the picture over black.
    void Save(const std::filesystem::path& path, const ImageSaveOptions& options = {}) const;
    /// The bytes that Save() would write.
    std::vector<std::byte> Encode(ImageFileFormat format, const ImageSaveOptions& options = {}) const;

    int Width() const { return width_; }
    int Height() const { return height_; }
    AlphaMode Alpha() const { return alpha_; }
    /// Throws ArgumentError outside the image.
    Color At(int x, int y) const;
    std::span<const Color> Pixels() const { return pixels_; }
    std::span<Color> Pixels() { return pixels_; }

    /// Multiplies or divides the colours by their alpha, to the nearest byte, unless they are in that mode already.
    void ConvertAlpha(AlphaMode alpha);
    /// Changes what the pixels are said to hold, and no byte. Marking a read-back Straight saves its bytes as they are.
    void MarkAlpha(AlphaMode alpha) { alpha_ = alpha; }

    bool operator==(const Image&) const = default;

private:
    int width_ = 0, height_ = 0;
    std::vector<Color> pixels_;
    AlphaMode alpha_ = AlphaMode::Straight;
};

}  // namespace tessera
