// Where textures are opaque and where they are clear.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "renderers/software/resources.hpp"
#include "renderers/software/worker_pool.hpp"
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

/// Surveys a texture once it has stayed the same for long enough to repay the work.
class OpacityCache {
public:
    OpacityCache(const Resources& resources, WorkerPool& workers, simd::Level level)
        : resources_(resources), workers_(workers), level_(level) {}

    /// Null if it is too soon. The result is valid until the texture changes or is destroyed.
    const Opacity* Find(frame::TextureId id, const Texture& texture, bool linear, std::uint64_t frame);
    /// Frees a little of what was kept for destroyed textures.
    void Sweep();

private:
    struct Entry {
        frame::TextureId id{};
        std::uint64_t version = 0, sinceFrame = 0;
        std::array<std::unique_ptr<Opacity>, 2> byFilter{};
    };

    const Resources& resources_;
    WorkerPool& workers_;
    simd::Level level_;
    std::vector<Entry> entries_;
    std::size_t swept_ = 0;
    std::uint64_t surveys_ = 0;
};

}  // namespace tessera::software::sprites
