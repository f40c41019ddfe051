// Checked access to parts of a texture, shared by textures and the back buffer.
#pragma once

#include <functional>
#include <optional>

#include "device/resources.hpp"

namespace tessera::device {

inline std::optional<Box> BoxOf(const std::optional<Rect>& rect) {
    if (!rect) return {};
    return Box{rect->x, rect->y, 0, rect->width, rect->height, 1};
}

/// With no box, the whole level. Throws ArgumentError unless the texture has such a region.
frame::TextureRegion RegionOf(const TextureState& texture, int level, const std::optional<Box>& box, int face = 0);

/// Throws unless texels can be put into it other than by drawing.
void CheckWritable(const TextureState& texture);

void ReadRegion(TextureState& texture, const frame::TextureRegion& region, DataDestination data);
/// Converts the texels that `read` fills in to 8-bit colours, marked premultiplied.
Image ReadImage(SurfaceFormat format, int width, int height, const std::function<void(DataDestination)>& read);
Image ReadImage(TextureState& texture, const frame::TextureRegion& region);

}  // namespace tessera::device
