// The stages of the sprite renderer, each compiled for every instruction set.
#pragma once

#include <cstdint>
#include <vector>

#include "renderers/software/sprites/scene.hpp"
#include "renderers/software/sprites/silhouette.hpp"
#include "renderers/software/sprites/test_planes.hpp"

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

/// Four bytes for each pixel of a tile.
struct alignas(64) Plane {
    std::uint32_t words[kTileStride * kTileHeight];
};

/// One thread's memory for painting.
struct Canvas {
    /// One for each sample, or as many as pixels in the scene's format fill.
    Scratch<Plane> pixels;
    /// A part's colours before they are blended, and where two mip levels are mixed.
    Plane layer, mixed;
    /// Indexed or B, G, R, A texels that have been converted.
    std::vector<std::uint32_t> window;
    TestPlanes tests;
    ShadingRows rows;
};

/// Paints a culled tile: on `clear`, in the scene's format, or else on what the target holds.
using PaintFunction = void (*)(const Scene& scene, const Tile& tile, const Filler* clear, Canvas& canvas);
PaintFunction PickPainter(simd::Level level);

}  // namespace tessera::software::sprites
