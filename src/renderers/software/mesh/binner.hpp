// Sorts a chunk's primitives into the tiles that they touch, keeping their order.
#pragma once

#include "renderers/software/mesh/outline.hpp"

namespace tessera::software {

class Binner {
public:
    void Begin(Chunk& chunk, const Targets& targets);
    /// What follows belongs to the chunk's last shading.
    void BeginPiece();
    void End();

    /// Every tile that AddSmall is given must be reported here too, before End.
    void Cover(const Bounds& tiles) { tiles_ = tiles_.Joined(tiles); }
    /// For a clockwise triangle below kSmallSpan, whose bounds touch `tiles`.
    void AddSmall(const std::array<std::uint32_t, 3>& corners, std::uint16_t flags, const Bounds& tiles) {
        const std::uint16_t primitive = Store(corners, flags);
        List(primitive, tiles.left, tiles.top);
        // It is smaller than a tile, but the reach of samples can take it into a third.
        if (tiles.left != tiles.right || tiles.top != tiles.bottom) [[unlikely]]
            for (int y = tiles.top; y <= tiles.bottom; ++y)
                for (int x = tiles.left + (y == tiles.top); x <= tiles.right; ++x) List(primitive, x, y);
    }
    /// Any triangle inside the guard band. It may be culled.
    void AddTriangle(std::array<std::uint32_t, 3> corners);
    void AddLine(std::uint32_t from, std::uint32_t to, std::uint16_t flags);
    bool Culls(bool clockwise) const {
        return cullMode_ == (clockwise ? CullMode::CullClockwiseFace : CullMode::CullCounterClockwiseFace);
    }

private:
    struct Entry {
        std::uint8_t x, y;
        std::uint16_t primitive;
    };

    std::uint16_t Store(const std::array<std::uint32_t, 3>& corners, std::uint16_t flags) {
        *chunk_->primitives.Append(1) = {corners, shading_, flags};
        return std::uint16_t(chunk_->primitives.Size() - 1);
    }
    void List(std::uint16_t primitive, int x, int y) {
        *entries_.Append(1) = {std::uint8_t(x), std::uint8_t(y), primitive};
    }
    void AddOutline(const std::array<std::uint32_t, 3>& corners, std::uint16_t flags, const Outline& outline);

    Chunk* chunk_ = nullptr;
    int sampleReach_ = 0;
    std::uint16_t shading_ = 0;
    CullMode cullMode_ = CullMode::None;
    Bounds clip_{}, tiles_{};
    Scratch<Entry> entries_;
};

/// Tile coordinates are kept in a byte.
inline constexpr int kLargestTarget = 256 * kTileSide;

}  // namespace tessera::software
