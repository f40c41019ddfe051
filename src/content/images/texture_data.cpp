#include "content/images/texture_data.hpp"

#include "content/images/codecs.hpp"
#include "renderers/software/pixels/formats.hpp"

namespace tessera::content {

namespace {

std::vector<std::byte> CopyBytes(const Image& image) {
    const Bytes bytes = std::as_bytes(image.Pixels());
    return {bytes.begin(), bytes.end()};
}

}  // namespace

void TextureData::CheckShape(Bytes file) const {
    constexpr int kMaxDepth = 2048, kDxt1PixelsPerByte = 2;
    CheckClaimedSize(width, height, file, kDxt1PixelsPerByte);
    if (depth < 0 || depth > kMaxDepth) Fail<LoadError>("it claims {} slices, and the limit is {}", depth, kMaxDepth);
    if (faces == 6 && (width != height || depth > 0)) Fail<LoadError>("its cube faces are not flat squares");
    const int most = std::bit_width(unsigned(std::max({width, height, depth})));
    if (levels < 1 || levels > most) Fail<LoadError>("it claims {} mip levels, where 1 to {} fit", levels, most);
}

Image TextureData::ToImage(std::size_t index) const {
    const int level = int(index % levels), rows = Height(level) * std::max(1, depth >> level);
    if (depth > 0 && Describe(format).blockSide > 1) Fail<LoadError>("compressed volume textures are not supported");
    return {Width(level), rows, software::DecodeToColors(format, surfaces[index], Width(level), rows), alpha};
}

void TextureData::ConvertAlpha(AlphaMode wanted) {
    const SurfaceFormatInfo& info = Describe(format);
    const bool eightBitColor =
        info.channels == 4 && (info.blockSide > 1 || info.blockBytes <= 4) && format != SurfaceFormat::NormalizedByte4;
    // DXT1's only texel that is not opaque is transparent black.
    if (wanted == alpha || !eightBitColor || format == SurfaceFormat::Dxt1 || depth > 0) return;
    std::vector<Image> converted;
    bool changed = false;
    for (std::size_t index = 0; index < surfaces.size(); ++index) {
        Image& image = converted.emplace_back(ToImage(index));
        changed = changed || std::ranges::any_of(image.Pixels(), [](Color texel) {
                      return texel.a != 255 && (texel.r | texel.g | texel.b) != 0;
                  });
        image.ConvertAlpha(wanted);
    }
    alpha = wanted;
    if (!changed) return;
    std::ranges::transform(converted, surfaces.begin(), CopyBytes);
    format = SurfaceFormat::Color;
}

void TextureData::ConvertToColor() {
    if (format == SurfaceFormat::Color) return;
    for (std::size_t index = 0; index < surfaces.size(); ++index) surfaces[index] = CopyBytes(ToImage(index));
    format = SurfaceFormat::Color;
}

}  // namespace tessera::content
