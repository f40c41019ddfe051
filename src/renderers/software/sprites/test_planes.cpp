#include "renderers/software/sprites/test_planes.hpp"

#include <cstring>
#include <utility>

#include "renderers/software/depth_buffer.hpp"

namespace tessera::software::sprites {
namespace {

constexpr int kLeastLanes = 4;

/// Between a plane and the blocks of the buffer's tiles, which `blocksOf` gives.
template <bool kLoads, class T>
void Exchange(DepthBuffer& buffer, T* (DepthBuffer::*blocksOf)(int), const Tile& tile, T* plane) {
    for (int left = 0; left < tile.width; left += kTileSide) {
        T* stored = (buffer.*blocksOf)(tile.y / kTileSide * buffer.Grid().Columns() + (tile.x + left) / kTileSide);
        for (int y = 0; y < kTileHeight; ++y) {
            const int row = tile.y % kTileSide + y;
            T* blocks = stored + row / kBlockSide * kBlocksAcross * kBlockPixels + row % kBlockSide * kBlockSide;
#pragma GCC unroll 16
            for (int block = 0; block < kBlocksAcross; ++block) {
                T *theirs = blocks + block * kBlockPixels, *own = plane + y * kTileStride + left + block * kBlockSide;
                std::memcpy(kLoads ? own : theirs, kLoads ? theirs : own, kBlockSide * sizeof(T));
            }
        }
    }
}

}  // namespace

void TestPlanes::Load(const Scene& scene, const Tile& tile) {
    bool readsDepth = false, readsStencil = false;
    writesDepth_ = writesStencil_ = false;
    const Pipeline* previous = nullptr;
    for (const Part& part : tile.parts) {
        const Pipeline* pipeline = scene.materials[part.sprite->MaterialIndex()].pipeline;
        if (std::exchange(previous, pipeline) == pipeline) continue;
        const DepthStencilState& state = pipeline->state->depthStencil;
        readsDepth |= state.depthEnable;
        readsStencil |= state.stencilEnable;
        writesDepth_ |= state.depthEnable && state.depthWriteEnable;
        writesStencil_ |= WritesStencil(state);
    }

    constexpr std::size_t kPixels = std::size_t{kTileStride} * kTileHeight;
    depths_.resize(kPixels);
    stencils_.resize(kPixels);
    spared_.resize(kPixels);
    sparedMasks_.resize(kPixels);
    sparedOffsets_.resize(kPixels / kLeastLanes);
    depthScale_ = scene.depth->Scale();
    if (readsDepth) Exchange<true>(*scene.depth, &DepthBuffer::Depth, tile, depths_.data());
    if (readsStencil) Exchange<true>(*scene.depth, &DepthBuffer::Stencil, tile, stencils_.data());
}

void TestPlanes::Store(const Scene& scene, const Tile& tile) {
    if (writesDepth_) Exchange<false>(*scene.depth, &DepthBuffer::Depth, tile, depths_.data());
    if (writesStencil_) Exchange<false>(*scene.depth, &DepthBuffer::Stencil, tile, stencils_.data());
}

}  // namespace tessera::software::sprites
