// Moves rectangles between bitmaps.
#pragma once

#include <span>
#include <vector>

#include "directdraw/blit_kernels.hpp"

namespace tessera::directdraw {

struct Blit {
    const Bitmap* source = nullptr;
    /// `from` lies inside the source; `to` may overhang the destination.
    Rect from{}, to{};
    bool mirrorX = false, mirrorY = false;
    /// Only between bitmaps of one format.
    ColorKey sourceKey = kMatchesNothing, destinationKey = kMatchesAll;
    /// For an indexed source and a destination that is not.
    const ColorTable* colors = nullptr;
};

class Blitter {
public:
    explicit Blitter(simd::Level level) : kernels_(BlitKernelsFor(level)) {}

    /// `area` lies inside the bitmap.
    void Fill(const Bitmap& destination, const Rect& area, std::uint32_t color) const;
    /// Draws `parts` of the blit, which lie inside both `to` and the destination, just as the whole would draw them.
    /// The source may be the destination, and is read as it was before.
    void Draw(const Bitmap& destination, const Blit& blit, std::span<const Rect> parts);

private:
    void DrawPart(const Bitmap& destination, const Blit& blit, const Rect& part);
    void Scroll(const Bitmap& bitmap, const Blit& blit, const Rect& part) const;
    void Transfer(const Block& block, Format to, const Blit& blit) const;
    /// Prepares PickColumns for `part`.
    void PlanColumns(const Blit& blit, const Rect& part);
    void PickColumns(const std::uint8_t* row, int pixelBytes, std::uint8_t* to) const;

    const BlitKernels& kernels_;
    /// The byte of a source row at which each pixel of the part starts.
    std::vector<std::int32_t> columns_;
    /// No loads if the columns are too far apart for it.
    Shuffle shuffle_{};
    std::vector<std::int32_t> starts_;
    std::vector<std::uint8_t> picks_, row_;
};

}  // namespace tessera::directdraw
