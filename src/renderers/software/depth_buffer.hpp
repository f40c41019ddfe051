// Depth and stencil, stored the way the rasteriser walks them and cleared only where they are used.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "frame/resources.hpp"
#include "tessera/math.hpp"
#include "tessera/pixel_buffer.hpp"
#include "tessera/states.hpp"

namespace tessera::software {

/// A tile is 16 x 16 blocks, and a block 4 x 4 pixels; both are numbered row by row.
inline constexpr int kTileShift = 6, kTileSide = 1 << kTileShift;
inline constexpr int kBlockSide = 4, kBlockPixels = 16, kBlocksAcross = kTileSide / kBlockSide;
inline constexpr int kTileBlocks = kBlocksAcross * kBlocksAcross, kTilePixels = kTileSide * kTileSide;
inline constexpr int kMaxSamples = 8;

struct TileGrid {
    int width = 0, height = 0;

    int Columns() const { return (width + kTileSide - 1) >> kTileShift; }
    int Rows() const { return (height + kTileSide - 1) >> kTileShift; }
    int Count() const { return Columns() * Rows(); }
    Rect AreaOf(int tile) const {
        return Intersect({tile % Columns() * kTileSide, tile / Columns() * kTileSide, kTileSide, kTileSide},
                         {0, 0, width, height});
    }
};

/// Any CompareFunction, as one signed comparison: passes if `incoming - stored + shift < limit`, wrapping.
struct Comparison {
    std::int32_t shift = 0, limit = 0;

    static Comparison For(CompareFunction function);
};

inline bool PassesNearer(const DepthStencilState& state) {
    return state.depthFunction == CompareFunction::Less || state.depthFunction == CompareFunction::LessEqual;
}

/// What fails the depth test would still fail after more was drawn in the same state, and changes nothing by failing.
inline bool FailureIsFinal(const DepthStencilState& state) {
    return state.depthEnable && !state.stencilEnable && (PassesNearer(state) || !state.depthWriteEnable);
}

/// Threads may use different tiles at once.
class DepthBuffer {
public:
    explicit DepthBuffer(const frame::TextureDesc& desc);

    const TileGrid& Grid() const { return grid_; }
    /// Depth is held as a whole-numbered float from 0 to this, which gives it the format's precision.
    float Scale() const { return scale_; }

    void ClearDepth(float depth);
    void ClearStencil(int stencil);
    /// kTilePixels values for each sample, block after block.
    float* Depth(int tile) { return depth_.Tile(tile); }
    std::uint8_t* Stencil(int tile) { return stencil_.Tile(tile); }
    /// Writes a tile's first sample, from 0 to 1, into a picture in the Single format.
    void CopyDepth(int tile, const PixelBuffer& picture);

private:
    template <class T>
    class Aspect {
    public:
        Aspect(int tiles, int samples, T value);
        void Clear(T value);
        T* Tile(int tile) {
            if (cleared_[tile]) Fill(tile);
            return planes_[std::size_t(tile) * samples_].values;
        }

    private:
        struct alignas(64) Plane {
            T values[kTilePixels];
        };

        void Fill(int tile);

        int samples_;
        T clearValue_;
        std::unique_ptr<Plane[]> planes_;
        std::vector<std::uint8_t> cleared_;
    };

    TileGrid grid_;
    float scale_;
    Aspect<float> depth_;
    Aspect<std::uint8_t> stencil_;
};

}  // namespace tessera::software
