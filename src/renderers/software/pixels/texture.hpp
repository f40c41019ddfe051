// A texture's memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "frame/resources.hpp"
#include "renderers/software/worker_pool.hpp"
#include "simd/level.hpp"
#include "tessera/math.hpp"
#include "tessera/pixel_buffer.hpp"

namespace tessera::software {

class Texture {
public:
    /// This many bytes before and after each level can be read, so that kernels may load whole vectors.
    static constexpr int kMargin = 128;

    /// A depth texture is held as Single.
    Texture(const frame::TextureDesc& desc, simd::Level level);

    const frame::TextureDesc& Desc() const;
    /// What is sampled. A compressed texture is held decoded, as Color.
    PixelBuffer Texels(int level = 0, int layer = 0) const;
    /// What a pass draws to: one plane for each sample, which for a single sample is Texels(0, layer).
    PixelBuffer SamplePlane(int layer, int sample) const;
    /// Changes whenever the texels do, so that what is derived from them can be cached.
    std::uint64_t Version() const;
    /// Call after writing through one of the views.
    void Touch();

    void Upload(const frame::TextureRegion& region, std::span<const std::byte> bytes);
    void Read(const frame::TextureRegion& region, std::span<std::byte> bytes) const;
    void Copy(const Texture& source, const frame::TextureRegion& from, const frame::TextureRegion& to);
    void GenerateMips(WorkerPool& workers);
    /// Averages the samples of part of a layer into its texels. Threads may resolve separate areas at once.
    void Resolve(int layer, const Rect& area);
    /// Moves level 0 into the caller's memory, which has no margin. Such a texture is drawn to and read, not sampled.
    void Adopt(const PixelBuffer& memory);
};

}  // namespace tessera::software
