// A camera stores the rows as its sensor had them, and notes in EXIF how it was held.
#pragma once

#include "base/byte_reader.hpp"
#include "tessera/image.hpp"

namespace tessera::content {

/// What makes the stored picture upright: the mirrors come first, and then rows and columns are exchanged.
struct Orientation {
    bool mirrorX = false, mirrorY = false, transposed = false;
};

/// From what follows "Exif\0\0". Damaged data leaves the picture as it is.
Orientation ReadOrientation(Bytes tiff);

Image Upright(Image stored, Orientation orientation);

}  // namespace tessera::content
