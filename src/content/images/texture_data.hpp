// A texture as a DDS or XNB file holds it.
#pragma once

#include <algorithm>
#include <vector>

#include "base/byte_reader.hpp"
#include "tessera/formats.hpp"
#include "tessera/image.hpp"

namespace tessera::content {

struct TextureData {
    SurfaceFormat format = SurfaceFormat::Color;
    int width = 0, height = 0;
    int depth = 0;  ///< above 0 for a volume
    int faces = 1, levels = 1;
    AlphaMode alpha = AlphaMode::Straight;
    /// Each face's levels in turn, tightly packed.
    std::vector<std::vector<std::byte>> surfaces;

    int Width(int level) const { return std::max(1, width >> level); }
    int Height(int level) const { return std::max(1, height >> level); }
    std::size_t ByteCount(int level) const {
        return ByteSize(format, Width(level), Height(level)) * std::max(1, depth >> level);
    }
    /// Throws LoadError if the size or the number of levels is impossible.
    void CheckShape(Bytes file) const;
    /// `surfaces[index]` in 8 bits, with any slices one below another.
    Image ToImage(std::size_t index = 0) const;
    /// Makes the format Color, unless no texel would change or it holds more than 8 bits, which is not colour to blend.
    void ConvertAlpha(AlphaMode wanted);
    void ConvertToColor();
};

bool IsDds(Bytes file);
TextureData DecodeDds(Bytes file);

}  // namespace tessera::content
