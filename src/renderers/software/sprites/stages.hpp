// The stages of the sprite renderer, each compiled for every instruction set.
#pragma once

#include <memory>
#include <optional>

#include "renderers/software/sprites/scene.hpp"
#include "renderers/software/sprites/silhouette.hpp"

namespace tessera::software::sprites {

/// Fills a chunk with the visible sprites among numbers `first` up to `end` of the scene's runs.
using PlaceFunction = void (*)(const Scene& scene, std::size_t first, std::size_t end, SilhouetteCache& silhouettes,
                               Chunk& chunk);
PlaceFunction PickPlacer(simd::Level level);

/// Lists a chunk's placed sprites by tile.
void ListByTile(const Scene& scene, Chunk& chunk);

/// Given a tile's place and size, finds its parts and its background.
using CullFunction = void (*)(const Scene& scene, Tile& tile);
CullFunction PickCuller(simd::Level level);

ShadeFunction PickShader(simd::Level level);

/// One thread's memory for the fused kernels.
struct Canvas {
    /// Always in the order R, G, B, A.
    alignas(64) std::array<std::uint32_t, kTileStride * kTileHeight> pixels{};
    /// Where two mip levels are mixed.
    alignas(64) std::array<std::uint32_t, kTileStride * kTileHeight> layer{};
    /// Indexed or B, G, R, A texels that have been converted.
    std::vector<std::uint32_t> window;
    /// For a DepthPlane: the tile's depths, and the vectors of pixels to be put back.
    std::vector<float> depths;
    std::vector<std::uint32_t> spared, sparedMasks;
    std::vector<std::int32_t> sparedOffsets;
    ShadingRows rows;
};

/// Paints a culled tile of a Color or ColorBgra target, on `clear` (R, G, B, A) or else on what the target holds.
using PaintFunction = void (*)(const Scene& scene, const Tile& tile, std::optional<std::uint32_t> clear,
                               Canvas& canvas);
PaintFunction PickPainter(simd::Level level);

}  // namespace tessera::software::sprites
