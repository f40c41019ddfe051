// What the software renderer can do with each surface format.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "tessera/capabilities.hpp"
#include "tessera/color.hpp"

namespace tessera::software {

/// Sets every usage but the storage ones, which depend on the shader stage, and the sample counts.
void DescribeFormats(CapabilityProfile& profile);

/// Tightly packed texels of any format, as a shader would sample them. `bytes` must be all of the picture.
std::vector<Vector4> DecodeToVectors(SurfaceFormat format, std::span<const std::byte> bytes, int width, int height);
/// The same, clamped and rounded to bytes. ColorSrgb keeps its stored values.
std::vector<Color> DecodeToColors(SurfaceFormat format, std::span<const std::byte> bytes, int width, int height);
/// The reverse, for an uncompressed format.
std::vector<std::byte> EncodeVectors(SurfaceFormat format, std::span<const Vector4> colors);

}  // namespace tessera::software
