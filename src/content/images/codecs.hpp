// The picture formats. Decoders give straight alpha and throw LoadError.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/byte_reader.hpp"
#include "tessera/image.hpp"

namespace tessera::content {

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

/// Unpacks pixels whose channels are bit fields, as in BMP and DDS.
struct ChannelMasks {
    std::uint32_t red = 0, green = 0, blue = 0;
    std::uint32_t alpha = 0;  ///< none means opaque

    /// `source` holds a pixel of 1 to 4 bytes for each of `pixels`.
    void Unpack(Bytes source, int pixelBytes, std::span<Color> pixels) const;
};

}  // namespace tessera::content
