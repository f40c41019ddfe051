// A run of geometry: what one thread transforms and sorts into tiles, and what the tiles then read.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "renderers/software/mesh/pipeline.hpp"

namespace tessera::software {

/// A stored vertex is these four words, then the pipeline's varyings.
inline constexpr int kVertexX = 0, kVertexY = 1, kVertexZ = 2, kVertexInverseW = 3, kVertexVaryings = 4;

inline std::int32_t FixedAt(const float* vertex, int word) { return std::bit_cast<std::int32_t>(vertex[word]); }

/// A triangle that spans less than this, in subpixels, can be set up in 32 bits.
inline constexpr int kSmallSpan = kTileSide * kSubpixels;

struct Primitive {
    enum Flags : std::uint16_t { kBackFacing = 1, kLine = 2, kLarge = 4 };

    /// In Chunk::vertices, clockwise. The first gives the flat varyings. A line repeats its first as the third.
    std::array<std::uint32_t, 3> corners;
    /// In Chunk::shadings.
    std::uint16_t shading;
    std::uint16_t flags;
};

struct FragmentShading {
    const Pipeline* pipeline;
    shader::Bindings bindings;
};

/// Part of one draw.
struct Piece {
    const frame::Draw* draw;
    /// The draw's own, or its indirect arguments.
    std::int32_t baseVertex;
    std::uint32_t firstElement;
    /// Counted from `firstElement`. For sprites these are quads, all with one texture.
    frame::Range primitives;
    frame::Range instances;
};

/// Inclusive.
struct Bounds {
    int left, top, right, bottom;

    bool IsEmpty() const { return left > right || top > bottom; }
    /// Row by row.
    int IndexOf(int x, int y) const { return (y - top) * (right - left + 1) + x - left; }
    Bounds Cut(const Bounds& other) const {
        return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
                std::min(bottom, other.bottom)};
    }
    Bounds Joined(const Bounds& other) const {
        return {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
                std::max(bottom, other.bottom)};
    }
    static Bounds Of(const Rect& rect) { return {rect.x, rect.y, rect.x + rect.width - 1, rect.y + rect.height - 1}; }
    static Bounds Nothing() { return {INT32_MAX, INT32_MAX, -1, -1}; }
};

struct alignas(64) Chunk {
    /// Clipping makes at most eight triangles of one, and bins count them in 16 bits.
    static constexpr std::uint32_t kMostPrimitives = 8000;

    std::vector<Piece> pieces;

    Arena arena;
    std::vector<FragmentShading> shadings;
    Scratch<float> vertices;
    Scratch<Primitive> primitives;
    /// The tiles that it touches lie in here.
    Bounds tiles = Bounds::Nothing();
    Scratch<std::uint32_t> binStarts;
    Scratch<std::uint16_t> bins;

    /// The primitives that a tile draws, in order.
    std::span<const std::uint16_t> Listed(int x, int y) const {
        if (tiles.Cut({x, y, x, y}).IsEmpty()) return {};
        return {&bins[binStarts[tiles.IndexOf(x, y)]], &bins[binStarts[tiles.IndexOf(x, y) + 1]]};
    }
};

}  // namespace tessera::software
