// The picture formats. Decoders give straight alpha and throw LoadError.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/byte_reader.hpp"
#include "content/images/exif.hpp"
#include "content/images/row_kernels.hpp"
#include "tessera/image.hpp"

namespace tessera::content {

/// What can be known without decoding. The size is as stored, and has passed CheckClaimedSize.
struct ImageHeader {
    int width = 0, height = 0;
    Orientation orientation{};
};

ImageHeader ReadPngHeader(Bytes file);
ImageHeader ReadJpegHeader(Bytes file);
ImageHeader ReadBmpHeader(Bytes file);
ImageHeader ReadTgaHeader(Bytes file);
/// Of the first picture, with a volume's slices one below another.
ImageHeader ReadDdsHeader(Bytes file);

Image DecodePng(Bytes file);
Image DecodeJpeg(Bytes file);
Image DecodeBmp(Bytes file);
/// TGA has no signature, so this judges by the header's values.
bool LooksLikeTga(Bytes file);
Image DecodeTga(Bytes file);

/// Both write the bytes as they are; JPEG leaves out alpha.
std::vector<std::byte> EncodePng(const Image& image);
std::vector<std::byte> EncodeJpeg(const Image& image, int quality);

/// Call before allocating. Refuses a size that is empty, past Image's limits, or more than the file could hold if each
/// of its bytes gave `maxPixelsPerByte`.
void CheckClaimedSize(std::int64_t width, std::int64_t height, Bytes file, std::int64_t maxPixelsPerByte);

/// For a decoder to fill, once the size has been checked.
Image BlankImage(int width, int height);
/// Makes a picture opaque if its alpha is 0 everywhere: its writer took that byte for padding.
void RepairUnusedAlpha(Image& image);

/// Channels that are bit fields, as in BMP and DDS.
struct ChannelMasks {
    std::uint32_t red = 0, green = 0, blue = 0;
    std::uint32_t alpha = 0;  ///< none means opaque

    bool operator==(const ChannelMasks&) const = default;
};

/// Turns masked pixels of 1 to 4 bytes into colours.
class Unpacker {
public:
    Unpacker(const ChannelMasks& masks, int pixelBytes);

    /// `source` holds a pixel for each of `pixels`.
    void operator()(Bytes source, std::span<Color> pixels) const;

private:
    const RowKernels& kernels_ = RowKernelsFor(simd::ChooseLevel());
    std::array<std::uint32_t, 4> masks_;
    std::array<double, 4> scales_{};
    std::array<std::uint8_t, 4> order_{};
    int pixelBytes_;
    bool wholeBytes_ = true;
};

}  // namespace tessera::content
