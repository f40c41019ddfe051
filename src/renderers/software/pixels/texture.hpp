// A texture's memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "frame/resources.hpp"
#include "renderers/software/pixels/texel_layout.hpp"
#include "renderers/software/worker_pool.hpp"
#include "simd/level.hpp"
#include "tessera/math.hpp"
#include "tessera/pixel_buffer.hpp"

namespace tessera::software {

struct TexelSpans;

class Texture {
public:
    /// This many bytes before and after each level can be read, so that kernels may load whole vectors.
    static constexpr int kMargin = 128;

    /// A depth texture is held as Single.
    Texture(const frame::TextureDesc& desc, simd::Level level);

    const frame::TextureDesc& Desc() const { return desc_; }
    const TexelLayout& Layout() const { return layout_; }
    /// What is sampled. A compressed texture is held decoded, as Color.
    PixelBuffer Texels(int level = 0, int layer = 0) const;
    /// Changes whenever the texels do, so that what is derived from them can be cached.
    std::uint64_t Version() const { return version_; }
    /// Call after writing through one of the views.
    void Touch();

    void Upload(const frame::TextureRegion& region, std::span<const std::byte> bytes);
    void Read(const frame::TextureRegion& region, std::span<std::byte> bytes) const;
    void Copy(const Texture& source, const frame::TextureRegion& from, const frame::TextureRegion& to);
    void GenerateMips(WorkerPool& workers);
    /// Makes the caller's memory level 0, with whatever it holds. It has no margin, so it is drawn to and read, not
    /// sampled.
    void Adopt(const PixelBuffer& memory);

private:
    struct Free {
        void operator()(void* block) const { std::free(block); }
    };
    /// Zeros that take up no memory until they are touched.
    struct Pages {
        std::unique_ptr<void, Free> block;
        std::byte* start = nullptr;

        Pages() = default;
        explicit Pages(std::size_t bytes);
    };

    /// The part of one layer that `region` covers.
    PixelBuffer View(const frame::TextureRegion& region, int layer) const;
    /// The same, of a compressed texture, with a block for each pixel.
    PixelBuffer BlockView(const frame::TextureRegion& region, int layer) const;
    void Changed(const frame::TextureRegion& region);
    void RepeatEdges(int level, int layer);
    void JoinFaces(int level);
    void ShrinkRows(int level, int layer, int firstRow, int endRow);

    frame::TextureDesc desc_;
    simd::Level level_;
    const TexelSpans& spans_;
    TexelLayout layout_;
    Pages texels_, blocks_;
    /// Where each level starts in `blocks_`.
    std::vector<std::size_t> blockOffsets_;
    std::optional<PixelBuffer> adopted_;
    std::uint64_t version_ = 1;
};

}  // namespace tessera::software
