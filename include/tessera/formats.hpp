// How texels, depth values and vertex elements are stored.
#pragma once

#include <cstddef>
#include <string_view>

#include "tessera/export.hpp"

namespace tessera {

/// XNA's twenty formats, then Tessera's own. A colour channel that a format lacks samples as 1, except in Alpha8.
enum class SurfaceFormat {
    Color,
    Bgr565,
    Bgra5551,
    Bgra4444,
    Dxt1,
    Dxt3,
    Dxt5,
    NormalizedByte2,
    NormalizedByte4,
    Rgba1010102,
    Rg32,
    Rgba64,
    Alpha8,
    Single,
    Vector2,
    Vector4,
    HalfSingle,
    HalfVector2,
    HalfVector4,
    HdrBlendable,  ///< stored as HalfVector4
    ColorSrgb,     ///< as Color, decoded to linear light when sampled or blended
    ColorBgra,     ///< the bytes B, G, R, A
    Indexed8,      ///< an index into a palette; a shader samples (index / 255, 1, 1, 1)
};
inline constexpr int kSurfaceFormatCount = int(SurfaceFormat::Indexed8) + 1;

enum class DepthFormat { None, Depth16, Depth24, Depth24Stencil8 };

enum class VertexElementFormat {
    Single,
    Vector2,
    Vector3,
    Vector4,
    Color,
    Byte4,
    Short2,
    Short4,
    NormalizedShort2,
    NormalizedShort4,
    HalfVector2,
    HalfVector4,
};

enum class VertexElementUsage {
    Position,
    Color,
    TextureCoordinate,
    Normal,
    Binormal,
    Tangent,
    BlendIndices,
    BlendWeight,
    Depth,
    Fog,
    PointSize,
    Sample,
    TessellateFactor,
};

enum class IndexElementSize { SixteenBits, ThirtyTwoBits };
enum class PrimitiveType { TriangleList, TriangleStrip, LineList, LineStrip };
enum class CubeMapFace { PositiveX, NegativeX, PositiveY, NegativeY, PositiveZ, NegativeZ };

struct SurfaceFormatInfo {
    std::string_view name;
    int blockBytes = 0;  ///< of one texel, or of one compressed block
    int blockSide = 1;   ///< 4 if compressed
    int channels = 4;
    int floatBits = 0;  ///< 16 or 32 for a floating-point format
};

// Each of these throws ArgumentError for a value outside its enum.

TESSERA_API const SurfaceFormatInfo& Describe(SurfaceFormat format);
/// The bytes of a picture with tightly packed rows.
TESSERA_API std::size_t ByteSize(SurfaceFormat format, int width, int height);
TESSERA_API int ByteSize(VertexElementFormat format);
/// How many vertices, or indices, make `primitiveCount` primitives.
TESSERA_API int VertexCount(PrimitiveType type, int primitiveCount);

}  // namespace tessera
