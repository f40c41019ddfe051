#include <optional>

#include "content/images/codecs.hpp"
#include "content/images/texture_data.hpp"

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

constexpr std::uint32_t kHasAlpha = 0x1, kAlphaOnly = 0x2, kHasFourCc = 0x4, kLuminance = 0x20000;
constexpr std::uint32_t kCube = 0x200, kAllFaces = 0xFC00, kVolume = 0x200000;
constexpr std::uint32_t kDx10Cube = 0x4, kDx10Premultiplied = 2;

constexpr std::uint32_t FourCc(std::string_view name) { return name[0] | name[1] << 8 | name[2] << 16 | name[3] << 24; }

SurfaceFormat LegacyFormat(std::uint32_t fourCc) {
    switch (fourCc) {
        case FourCc("DXT1"): return SurfaceFormat::Dxt1;
        case FourCc("DXT2"):
        case FourCc("DXT3"): return SurfaceFormat::Dxt3;
        case FourCc("DXT4"):
        case FourCc("DXT5"): return SurfaceFormat::Dxt5;
        // Direct3D 9's format numbers.
        case 36: return SurfaceFormat::Rgba64;
        case 111: return SurfaceFormat::HalfSingle;
        case 112: return SurfaceFormat::HalfVector2;
        case 113: return SurfaceFormat::HalfVector4;
        case 114: return SurfaceFormat::Single;
        case 115: return SurfaceFormat::Vector2;
        case 116: return SurfaceFormat::Vector4;
        default: Fail<LoadError>("the DDS format {:?} is not supported", AsChars(std::as_bytes(std::span(&fourCc, 1))));
    }
}

/// As with PNG, a file's being marked sRGB does not change its bytes.
SurfaceFormat DxgiFormat(std::uint32_t format) {
    switch (format) {
        case 2: return SurfaceFormat::Vector4;
        case 10: return SurfaceFormat::HalfVector4;
        case 11: return SurfaceFormat::Rgba64;
        case 16: return SurfaceFormat::Vector2;
        case 24: return SurfaceFormat::Rgba1010102;
        case 27 ... 29: return SurfaceFormat::Color;
        case 34: return SurfaceFormat::HalfVector2;
        case 35: return SurfaceFormat::Rg32;
        case 41: return SurfaceFormat::Single;
        case 54: return SurfaceFormat::HalfSingle;
        case 65: return SurfaceFormat::Alpha8;
        case 70 ... 72: return SurfaceFormat::Dxt1;
        case 73 ... 75: return SurfaceFormat::Dxt3;
        case 76 ... 78: return SurfaceFormat::Dxt5;
        case 79 ... 84: Fail<LoadError>("the DDS formats BC4 and BC5 are not supported");
        case 85: return SurfaceFormat::Bgr565;
        case 86: return SurfaceFormat::Bgra5551;
        case 87:
        case 91: return SurfaceFormat::ColorBgra;
        case 94 ... 99: Fail<LoadError>("the DDS formats BC6H and BC7 are not supported");
        case 115: return SurfaceFormat::Bgra4444;
        default: Fail<LoadError>("the DDS format with DXGI number {} is not supported", format);
    }
}

ChannelMasks Masks(const Header& header) {
    if (header.bits == 0 || header.bits > 32 || header.bits % 8 != 0) {
        Fail<LoadError>("a DDS with {} bits a pixel is not supported", header.bits);
    }
    ChannelMasks masks = header.masks;
    if (header.formatFlags & kLuminance) masks.green = masks.blue = masks.red;
    if (!(header.formatFlags & (kHasAlpha | kAlphaOnly))) masks.alpha = 0;
    return masks;
}

}  // namespace

bool IsDds(Bytes file) { return AsChars(file).starts_with("DDS "); }

TextureData DecodeDds(Bytes file) {
    ByteReader reader(file);
    const auto header = reader.Read<Header>();
    TextureData data{.width = int(header.width),
                     .height = int(header.height),
                     .depth = header.caps2 & kVolume ? int(header.depth) : 0,
                     .faces = header.caps2 & kCube ? 6 : 1,
                     .levels = int(std::max(header.levels, 1U))};
    if (data.faces == 6 && (header.caps2 & kAllFaces) != kAllFaces) Fail<LoadError>("the DDS cube lacks some faces");

    std::optional<ChannelMasks> masks;
    if (!(header.formatFlags & kHasFourCc)) {
        masks = Masks(header);
    } else if (header.fourCc == FourCc("DX10")) {
        const auto extension = reader.Read<Dx10Header>();
        if (extension.arraySize > 1) Fail<LoadError>("DDS texture arrays are not supported");
        data.format = DxgiFormat(extension.format);
        if (extension.flags & kDx10Cube) data.faces = 6;
        if ((extension.alphaMode & 7) == kDx10Premultiplied) data.alpha = AlphaMode::Premultiplied;
    } else {
        data.format = LegacyFormat(header.fourCc);
        if (header.fourCc == FourCc("DXT2") || header.fourCc == FourCc("DXT4")) data.alpha = AlphaMode::Premultiplied;
    }
    data.CheckShape(file);

    for (int index = 0; index < data.faces * data.levels; ++index) {
        const std::size_t size = data.ByteCount(index % data.levels), count = size / sizeof(Color);
        const Bytes source = reader.Take(masks ? count * header.bits / 8 : size);
        std::vector<std::byte>& surface = data.surfaces.emplace_back(size);
        if (masks) {
            masks->Unpack(source, int(header.bits / 8), {reinterpret_cast<Color*>(surface.data()), count});
        } else {
            std::ranges::copy(source, surface.begin());
        }
    }
    return data;
}

}  // namespace tessera::content
