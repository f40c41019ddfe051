// What the rasteriser of a tile hands to its shading.
#pragma once

#include <array>
#include <cstdint>

#include "renderers/software/mesh/chunk.hpp"

namespace tessera::software {

/// Primitives are set up this many at a time.
inline constexpr int kSetupGroup = 16;

/// One float for each primitive of a group.
using GroupFloats = std::array<float, kSetupGroup>;

/// Quantities that are linear on screen, as their value at the first corner and their change per pixel.
struct alignas(64) Planes {
    /// The first corner, in pixels from the centre of the tile's first.
    GroupFloats originX, originY;
    /// Scaled as the depth buffer is.
    GroupFloats depth, depthX, depthY;
    GroupFloats inverseW, inverseWX, inverseWY;
    /// The weights of the second and third corners, over their w. Both are 0 at the first corner.
    GroupFloats secondX, secondY, thirdX, thirdY;

    float SampleDepthOffset(int lane, const std::array<std::int8_t, 2>& offset) const {
        return (depthX[lane] * float(offset[0]) + depthY[lane] * float(offset[1])) / 16;
    }
};

struct TilePrimitive {
    std::array<const float*, 3> corners;
    const FragmentShading* shading;
};

struct PatchPlace {
    std::uint16_t primitive;
    std::uint8_t block;
    /// Its pipeline's.
    bool hides;
};

/// The part of a primitive that lies in one block. Bit `4 * y + x` of a mask is that pixel.
template <int kSamples>
struct Patch : PatchPlace {
    std::array<std::uint16_t, kSamples> masks;

    std::uint32_t Pixels() const {
        std::uint32_t pixels = 0;
        for (const std::uint32_t mask : masks) pixels |= mask;
        return pixels;
    }
};

/// Where the lanes of a batch go. Both arrays hold zeros for shader::kLaneGroup lanes past the last.
struct BatchPixels {
    int count = 0;
    /// Every lane writes every sample; and, further, every sixteen lanes are a block.
    bool whole = false, wholeBlocks = false;
    /// `y * kTileSide + x`.
    alignas(64) std::array<std::uint16_t, shader::kBatchLanes + shader::kLaneGroup> pixels{};
    /// A bit for each sample that the lane writes.
    alignas(64) std::array<std::uint8_t, shader::kBatchLanes + shader::kLaneGroup> coverage{};
};

/// The tile that a thread is drawing, and the primitives of it that have not been shaded yet.
struct TileState {
    static constexpr int kMostPrimitives = 512;

    const Targets* targets = nullptr;
    int index = 0;
    Rect area{};
    std::array<TilePrimitive, kMostPrimitives> primitives;
    std::array<std::uint8_t, kMostPrimitives> flags;
    std::array<Planes, kMostPrimitives / kSetupGroup> planes;

    float DepthScale() const { return targets->depth ? targets->depth->Scale() : 1; }
};

}  // namespace tessera::software
