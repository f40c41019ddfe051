#include "tessera/formats.hpp"

#include <array>
#include <climits>
#include <cstdint>

#include "base/fail.hpp"

namespace tessera {
namespace {

constexpr std::array<SurfaceFormatInfo, kSurfaceFormatCount> kSurfaceFormats{{
    {"Color", 4},
    {"Bgr565", 2, 1, 3},
    {"Bgra5551", 2},
    {"Bgra4444", 2},
    {"Dxt1", 8, 4},
    {"Dxt3", 16, 4},
    {"Dxt5", 16, 4},
    {"NormalizedByte2", 2, 1, 2},
    {"NormalizedByte4", 4},
    {"Rgba1010102", 4},
    {"Rg32", 4, 1, 2},
    {"Rgba64", 8},
    {"Alpha8", 1, 1, 1},
    {"Single", 4, 1, 1, 32},
    {"Vector2", 8, 1, 2, 32},
    {"Vector4", 16, 1, 4, 32},
    {"HalfSingle", 2, 1, 1, 16},
    {"HalfVector2", 4, 1, 2, 16},
    {"HalfVector4", 8, 1, 4, 16},
    {"HdrBlendable", 8, 1, 4, 16},
    {"ColorSrgb", 4},
    {"ColorBgra", 4},
    {"Indexed8", 1, 1, 1},
}};

constexpr std::array kVertexElementBytes{4, 8, 12, 16, 4, 4, 4, 8, 4, 8, 4, 8};

}  // namespace

const SurfaceFormatInfo& Describe(SurfaceFormat format) {
    if (std::size_t(format) >= kSurfaceFormats.size()) Fail<ArgumentError>("{} is not a SurfaceFormat", int(format));
    return kSurfaceFormats[std::size_t(format)];
}

std::size_t ByteSize(SurfaceFormat format, int width, int height) {
    const SurfaceFormatInfo& info = Describe(format);
    const auto blocks = [&](int side) { return (std::size_t(side) + info.blockSide - 1) / info.blockSide; };
    return blocks(width) * blocks(height) * info.blockBytes;
}

int ByteSize(VertexElementFormat format) {
    if (std::size_t(format) >= kVertexElementBytes.size())
        Fail<ArgumentError>("{} is not a VertexElementFormat", int(format));
    return kVertexElementBytes[std::size_t(format)];
}

int VertexCount(PrimitiveType type, int primitiveCount) {
    std::int64_t count = primitiveCount;
    switch (type) {
        case PrimitiveType::TriangleList: count *= 3; break;
        case PrimitiveType::TriangleStrip: count += 2; break;
        case PrimitiveType::LineList: count *= 2; break;
        case PrimitiveType::LineStrip: count += 1; break;
        default: Fail<ArgumentError>("{} is not a PrimitiveType", int(type));
    }
    if (primitiveCount < 0 || count > INT_MAX)
        Fail<ArgumentError>("{} is not a possible primitive count", primitiveCount);
    return primitiveCount == 0 ? 0 : int(count);
}

}  // namespace tessera
