// The samples of a multisampled colour target.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "renderers/software/depth_buffer.hpp"
#include "simd/level.hpp"

namespace tessera::software {

/// The standard patterns of Direct3D and Vulkan, in sixteenths of a pixel. That for n samples starts at n - 1.
inline constexpr std::array<std::int8_t, 2> kSamplePatterns[] = {{0, 0},   {4, 4},  {-4, -4}, {-2, -6}, {6, -2},
                                                                 {-6, 2},  {2, 6},  {1, -3},  {-1, 3},  {5, 1},
                                                                 {-3, -5}, {-5, 5}, {-7, -1}, {3, 7},   {7, -7}};

/// A pixel whose samples are all alike lives in the target's texels alone. Only one that an edge has split keeps its
/// samples here, so away from edges multisampling costs no memory traffic, and resolving costs nothing.
class MultisampleBuffer {
public:
    /// Both are indexed by `y * kTileSide + x`.
    struct Tile {
        std::uint8_t* isSplit;
        /// Each pixel's samples, side by side.
        std::byte* samples;
    };

    explicit MultisampleBuffer(const frame::TextureDesc& desc);

    int SampleCount() const { return samples_; }

    // Threads may use different tiles at once.

    /// False means that no pixel of the tile is split.
    bool IsOpen(int tile) const { return open_[tile]; }
    Tile Open(int tile);
    /// For when the texels have been filled.
    void Clear(int tile) { open_[tile] = 0; }
    /// Writes the averages of the split pixels, which keep their samples.
    void Resolve(int tile, const PixelBuffer& texels, simd::Level level);

private:
    template <std::size_t kBytes>
    void ResolveAs(int tile, const PixelBuffer& texels, simd::Level level);

    TileGrid grid_;
    int samples_;
    std::size_t pixelBytes_;
    std::vector<std::uint8_t> open_;
    std::unique_ptr<std::uint8_t[]> isSplit_;
    std::unique_ptr<std::byte[]> values_;
};

/// Calls `work` with the size as a constant, so that copying a pixel is one move.
template <class Work>
void WithPixelBytes(std::size_t bytes, const Work& work) {
    switch (bytes) {
        case 1: return work(std::integral_constant<std::size_t, 1>());
        case 2: return work(std::integral_constant<std::size_t, 2>());
        case 4: return work(std::integral_constant<std::size_t, 4>());
        case 8: return work(std::integral_constant<std::size_t, 8>());
        default: return work(std::integral_constant<std::size_t, 16>());
    }
}

}  // namespace tessera::software
