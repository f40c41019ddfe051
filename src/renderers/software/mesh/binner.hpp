// Sorts a chunk's primitives into the tiles that they touch, keeping their order.
#pragma once

#include "base/prefetch.hpp"
#include "renderers/software/mesh/outline.hpp"

namespace tessera::software {

class Binner {
    struct Entry {
        std::uint16_t tile, primitive;
    };

public:
    void Begin(Chunk& chunk, const Targets& targets);
    /// What follows belongs to the chunk's last shading.
    void BeginPiece();
    void End();

    /// Takes clockwise triangles below kSmallSpan. It holds the binner's state in registers, so nothing else may be
    /// added while it lives.
    class SmallTriangles {
    public:
        SmallTriangles(Binner& binner, std::size_t most)
            : binner_(binner),
              primitive_(binner.chunk_->primitives.Reserve(most)),
              // Each is smaller than a tile, but the reach of samples can take it into a third.
              entry_(binner.entries_.Reserve(most * 3 * 3)),
              number_(std::uint16_t(binner.chunk_->primitives.Size())),
              shading_(binner.shading_) {}
        SmallTriangles(const SmallTriangles&) = delete;
        SmallTriangles& operator=(const SmallTriangles&) = delete;
        ~SmallTriangles() {
            binner_.chunk_->primitives.Truncate(number_);
            binner_.entries_.Truncate(entry_ - binner_.entries_.Data());
        }

        /// The tiles are the first and the last of its bounds, as TileCode gives them.
        void Add(const std::array<std::uint32_t, 3>& corners, std::uint16_t flags, std::uint16_t firstTile,
                 std::uint16_t lastTile) {
            PrefetchForWriting(primitive_, 512);
            *primitive_++ = {corners, shading_, flags};
            if (firstTile == lastTile) [[likely]] {
                *entry_++ = {firstTile, number_};
            } else {
                for (int y = firstTile >> 8; y <= lastTile >> 8; ++y)
                    for (int x = firstTile & 255; x <= (lastTile & 255); ++x) *entry_++ = {TileCode(x, y), number_};
            }
            ++number_;
        }

    private:
        Binner& binner_;
        Primitive* primitive_;
        Entry* entry_;
        std::uint16_t number_, shading_;
    };

    static std::uint16_t TileCode(int x, int y) { return std::uint16_t(x | y << 8); }
    /// Any triangle inside the guard band. It may be culled.
    void AddTriangle(std::array<std::uint32_t, 3> corners);
    void AddLine(std::uint32_t from, std::uint32_t to, std::uint16_t flags);
    bool Culls(bool clockwise) const {
        return cullMode_ == (clockwise ? CullMode::CullClockwiseFace : CullMode::CullCounterClockwiseFace);
    }

private:
    void AddOutline(const std::array<std::uint32_t, 3>& corners, std::uint16_t flags, const Outline& outline);

    Chunk* chunk_ = nullptr;
    int sampleReach_ = 0;
    std::uint16_t shading_ = 0;
    CullMode cullMode_ = CullMode::None;
    Bounds clip_{};
    Scratch<Entry> entries_;
    /// Entries for one tile mostly come together, so they are sorted as runs. This is where each one ends.
    Scratch<std::uint32_t> runEnds_;
};

/// Tile coordinates are kept in a byte.
inline constexpr int kLargestTarget = 256 * kTileSide;

}  // namespace tessera::software
