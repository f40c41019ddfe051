#include <algorithm>

#include "base/large_vector.hpp"
#include "content/images/codecs.hpp"
#include "content/images/texture_data.hpp"
#include "renderers/software/pixels/formats.hpp"

namespace tessera::content {
namespace {

struct Header {
    std::uint32_t magic, size, flags, height, width, pitch, depth, levels, reserved[11];
    std::uint32_t formatSize, formatFlags, fourCc, bits;
    ChannelMasks masks;
    std::uint32_t caps, caps2, unused[3];
};
static_assert(sizeof(Header) == 128);

struct Dx10Header {
    std::uint32_t format, dimension, flags, arraySize, alphaMode;
};

constexpr std::uint32_t kHasAlpha = 0x1, kAlphaOnly = 0x2, kHasFourCc = 0x4, kRgb = 0x40, kLuminance = 0x20000,
                        kSigned = 0x80000;
constexpr std::uint32_t kCube = 0x200, kAllFaces = 0xFC00, kVolume = 0x200000;
constexpr std::uint32_t kDx10Cube = 0x4, kDx10Volume = 4, kDx10Premultiplied = 2;

constexpr std::uint32_t FourCc(std::string_view name) { return name[0] | name[1] << 8 | name[2] << 16 | name[3] << 24; }

/// How the texels are stored: in one of our formats, or in a way that is widened to Color.
struct Encoding {
    SurfaceFormat format = SurfaceFormat::Color;
    /// Above 0 for masked pixels.
    int pixelBytes = 0;
    ChannelMasks masks{};
    /// 1 for BC4 and 2 for BC5.
    int blockChannels = 0;
};

constexpr Encoding kBc4{.blockChannels = 1}, kBc5{.blockChannels = 2};

Encoding LegacyEncoding(std::uint32_t fourCc) {
    switch (fourCc) {
        case FourCc("ATI1"):
        case FourCc("BC4U"): return kBc4;
        case FourCc("ATI2"):
        case FourCc("BC5U"): return kBc5;
        case FourCc("DXT1"): return {SurfaceFormat::Dxt1};
        case FourCc("DXT2"):
        case FourCc("DXT3"): return {SurfaceFormat::Dxt3};
        case FourCc("DXT4"):
        case FourCc("DXT5"): return {SurfaceFormat::Dxt5};
        // Direct3D 9's format numbers.
        case 36: return {SurfaceFormat::Rgba64};
        case 111: return {SurfaceFormat::HalfSingle};
        case 112: return {SurfaceFormat::HalfVector2};
        case 113: return {SurfaceFormat::HalfVector4};
        case 114: return {SurfaceFormat::Single};
        case 115: return {SurfaceFormat::Vector2};
        case 116: return {SurfaceFormat::Vector4};
        default: Fail<LoadError>("the DDS format {:?} is not supported", AsChars(std::as_bytes(std::span(&fourCc, 1))));
    }
}

/// As with PNG, a file's being marked sRGB does not change its bytes.
Encoding DxgiEncoding(std::uint32_t format) {
    switch (format) {
        case 2: return {SurfaceFormat::Vector4};
        case 10: return {SurfaceFormat::HalfVector4};
        case 11: return {SurfaceFormat::Rgba64};
        case 16: return {SurfaceFormat::Vector2};
        case 24: return {SurfaceFormat::Rgba1010102};
        case 27 ... 29: return {SurfaceFormat::Color};
        case 31: return {SurfaceFormat::NormalizedByte4};
        case 34: return {SurfaceFormat::HalfVector2};
        case 35: return {SurfaceFormat::Rg32};
        case 41: return {SurfaceFormat::Single};
        case 49: return {.pixelBytes = 2, .masks = {0xFF, 0xFF00}};
        case 51: return {SurfaceFormat::NormalizedByte2};
        case 54: return {SurfaceFormat::HalfSingle};
        case 61: return {.pixelBytes = 1, .masks = {0xFF, 0xFF, 0xFF}};
        case 65: return {SurfaceFormat::Alpha8};
        case 70 ... 72: return {SurfaceFormat::Dxt1};
        case 73 ... 75: return {SurfaceFormat::Dxt3};
        case 76 ... 78: return {SurfaceFormat::Dxt5};
        case 79 ... 80: return kBc4;
        case 82 ... 83: return kBc5;
        case 81:
        case 84: Fail<LoadError>("the signed forms of BC4 and BC5 are not supported");
        case 85: return {SurfaceFormat::Bgr565};
        case 86: return {SurfaceFormat::Bgra5551};
        case 87:
        case 91: return {SurfaceFormat::ColorBgra};
        case 88:
        case 93: return {.pixelBytes = 4, .masks = {0xFF0000, 0xFF00, 0xFF}};
        case 94 ... 99: Fail<LoadError>("the DDS formats BC6H and BC7 are not supported");
        case 115: return {SurfaceFormat::Bgra4444};
        default: Fail<LoadError>("the DDS format with DXGI number {} is not supported", format);
    }
}

Encoding MaskedEncoding(const Header& header) {
    ChannelMasks masks = header.masks;
    if (header.formatFlags & kSigned) {
        if (header.bits == 16 && masks == ChannelMasks{0xFF, 0xFF00}) return {SurfaceFormat::NormalizedByte2};
        if (header.bits == 32 && masks == ChannelMasks{0xFF, 0xFF00, 0xFF0000, 0xFF000000})
            return {SurfaceFormat::NormalizedByte4};
    }
    if (!(header.formatFlags & (kRgb | kLuminance | kAlphaOnly | kHasAlpha)) || (header.formatFlags & kSigned)) {
        Fail<LoadError>("a DDS of palette, YUV or wide signed pixels is not supported");
    }
    if (header.bits == 0 || header.bits > 32 || header.bits % 8 != 0) {
        Fail<LoadError>("a DDS with {} bits a pixel is not supported", header.bits);
    }
    if (header.formatFlags & kLuminance) masks.green = masks.blue = masks.red;
    if (!(header.formatFlags & (kHasAlpha | kAlphaOnly))) masks.alpha = 0;
    if (header.bits == 32 && masks == ChannelMasks{0xFFFF, 0xFFFF0000}) return {SurfaceFormat::Rg32};
    if (header.bits == 32 && masks == ChannelMasks{0x3FF, 0xFFC00, 0x3FF00000, 0xC0000000})
        return {SurfaceFormat::Rgba1010102};
    return {.pixelBytes = int(header.bits / 8), .masks = masks};
}

/// A channel's block is the same as DXT5's alpha block, so it is decoded as one. BC4 gives grey, and BC5 red and green.
void ReadChannelBlocks(ByteReader& reader, int channels, int width, int height, std::span<Color> texels) {
    constexpr std::size_t kBlockBytes = 8;
    const std::size_t blocks = ByteSize(SurfaceFormat::Dxt1, width, height) / kBlockBytes;
    const Bytes source = reader.Take(blocks * kBlockBytes * channels);
    std::vector<std::byte> dxt5(2 * kBlockBytes * blocks);
    for (int channel = 0; channel < channels; ++channel) {
        for (std::size_t i = 0; i < blocks; ++i)
            std::copy_n(&source[(i * channels + channel) * kBlockBytes], kBlockBytes, &dxt5[2 * kBlockBytes * i]);
        const std::vector<Color> decoded = software::DecodeToColors(SurfaceFormat::Dxt5, dxt5, width, height);
        for (std::size_t i = 0; i < texels.size(); ++i) {
            const std::uint8_t value = decoded[i].a;
            texels[i] = channel == 0 ? Color{value, value, value} : Color{texels[i].r, value, 0};
        }
    }
}

std::vector<std::byte> ReadSurface(ByteReader& reader, const Encoding& encoding, const TextureData& data, int level) {
    const std::size_t size = data.ByteCount(level), count = size / sizeof(Color);
    const Bytes source =
        encoding.blockChannels ? Bytes() : reader.Take(encoding.pixelBytes ? count * encoding.pixelBytes : size);
    std::vector<std::byte> surface = LargeVector<std::byte>(size);
    const std::span texels(reinterpret_cast<Color*>(surface.data()), count);
    if (encoding.blockChannels)
        ReadChannelBlocks(reader, encoding.blockChannels, data.Width(level), data.Height(level), texels);
    else if (encoding.pixelBytes) Unpacker(encoding.masks, encoding.pixelBytes)(source, texels);
    else std::ranges::copy(source, surface.begin());
    return surface;
}

/// All but the surfaces, and where those begin.
struct Layout {
    TextureData data;
    Encoding encoding;
    ByteReader surfaces;
};

Layout ReadLayout(Bytes file) {
    ByteReader reader(file);
    const auto header = reader.Read<Header>();
    TextureData data{.width = int(header.width),
                     .height = int(header.height),
                     .depth = header.caps2 & kVolume ? int(header.depth) : 0,
                     .faces = header.caps2 & kCube ? 6 : 1,
                     .levels = int(std::max(header.levels, 1U))};
    if (data.faces == 6 && (header.caps2 & kAllFaces) != kAllFaces) Fail<LoadError>("the DDS cube lacks some faces");

    Encoding encoding;
    if (!(header.formatFlags & kHasFourCc)) {
        encoding = MaskedEncoding(header);
    } else if (header.fourCc == FourCc("DX10")) {
        const auto extension = reader.Read<Dx10Header>();
        if (extension.arraySize > 1) Fail<LoadError>("DDS texture arrays are not supported");
        encoding = DxgiEncoding(extension.format);
        if (extension.flags & kDx10Cube) data.faces = 6;
        if (extension.dimension == kDx10Volume) data.depth = int(header.depth);
        if ((extension.alphaMode & 7) == kDx10Premultiplied) data.alpha = AlphaMode::Premultiplied;
    } else {
        encoding = LegacyEncoding(header.fourCc);
        if (header.fourCc == FourCc("DXT2") || header.fourCc == FourCc("DXT4")) data.alpha = AlphaMode::Premultiplied;
    }
    data.format = encoding.format;
    data.CheckShape(file);
    if (encoding.blockChannels && data.depth > 0) Fail<LoadError>("compressed volume textures are not supported");
    return {std::move(data), encoding, reader};
}

}  // namespace

bool IsDds(Bytes file) { return AsChars(file).starts_with("DDS "); }

ImageHeader ReadDdsHeader(Bytes file) {
    const TextureData data = ReadLayout(file).data;
    return {data.width, data.height * std::max(1, data.depth)};
}

TextureData DecodeDds(Bytes file) {
    auto [data, encoding, reader] = ReadLayout(file);
    for (int index = 0; index < data.faces * data.levels; ++index)
        data.surfaces.push_back(ReadSurface(reader, encoding, data, index % data.levels));
    return std::move(data);
}

}  // namespace tessera::content
