// Puts a batch's sprites in drawing order.
#pragma once

#include <cstdint>
#include <vector>

#include "frame/frame.hpp"
#include "tessera/sprite_batch.hpp"

namespace tessera {

/// Stable, and linear in the number of sprites. It keeps its memory from one batch to the next.
class SpriteSorter {
public:
    void Sort(std::vector<frame::SpriteQuad>& quads, SpriteSortMode mode);

private:
    void RadixSort();

    /// A key in the high half and a sprite's index in the low one.
    std::vector<std::uint64_t> order_, spareOrder_;
    std::vector<frame::SpriteQuad> sorted_;
};

}  // namespace tessera
