// Where textures are opaque and where they are clear.
#pragma once

#include <cstdint>
#include <vector>

#include "renderers/software/worker_pool.hpp"
#include "simd/level.hpp"
#include "tessera/pixel_buffer.hpp"

namespace tessera::software::sprites {

/// Bits `top` up to `bottom`, which is at most 32.
inline std::uint32_t RowBits(int top, int bottom) { return std::uint32_t((1ULL << bottom) - (1ULL << top)); }

/// Two bits for each texel of level 0: whether what a filter gives there can be other than zero, and whether its alpha
/// is sure to be 255. For a linear filter, a texel stands for itself and its neighbours to the right and below.
///
/// A word holds one kind of bit for 32 rows of a column, as a tile's coverage does.
class Opacity {
public:
    static constexpr int kGroupRows = 32;

    /// `texels` have their alpha in the fourth byte.
    Opacity(const PixelBuffer& texels, bool linear, std::uint64_t serial, WorkerPool& workers, simd::Level level);

    /// The words of the group of rows that holds `row`, which may be as low as -32. Columns start at -1, and a vector
    /// may overhang the last. The opaque bits are PlaneStride() words further on, and the next group twice that.
    const std::uint32_t* Visible(int column, int row) const {
        return words_.data() + 2 * planeStride_ * (unsigned(row + kGroupRows) / kGroupRows) + (column + 1);
    }
    std::ptrdiff_t PlaneStride() const { return planeStride_; }
    /// Never the same for two surveys by one cache, and never 0.
    std::uint64_t Serial() const { return serial_; }
    bool IsAllOpaque() const { return allOpaque_; }

private:
    void Widen(int width);

    std::ptrdiff_t planeStride_;
    std::vector<std::uint32_t> words_;
    std::uint64_t serial_;
    bool allOpaque_ = true;
};

}  // namespace tessera::software::sprites
