// Pictures that another file refers to.
#pragma once

#include <cstdint>

#include "base/byte_reader.hpp"
#include "tessera/image.hpp"

namespace tessera::content {

/// Without EXIF orientation, since a model's and a font's coordinates are those of the rows in the file.
Image DecodeAsStored(Bytes file);

/// Adds up the pictures of one model or font from their headers, before any is decoded.
class PixelBudget {
public:
    /// Throws LoadError if the header is damaged, or the sum passes the limit.
    void Spend(Bytes file);

private:
    std::int64_t spent_ = 0;
};

}  // namespace tessera::content
