// A texture's memory.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "frame/resources.hpp"
#include "renderers/software/pages.hpp"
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
    /// Of a flat texture: regions that hold all that has changed since that version, or everything for version 0.
    std::vector<frame::TextureRegion> ChangesSince(std::uint64_t version) const;
    /// How many texels past the end of a row of level 0 may be read and written back as they were.
    int SpareColumns() const { return adopted_ ? 0 : int(layout_.pitch) - desc_.width; }
    /// Call after writing through one of the views.
    void Touch();
    /// Leaves the guard texels alone until KeepGuards, which must come before sampling. Writing them after a pass takes
    /// a part of every row from the thread that drew it, and many targets are never sampled.
    void PutOffGuards() { putsOffGuards_ = true; }
    void KeepGuards();

    // These share large regions among `workers`, if there are any.

    void Upload(const frame::TextureRegion& region, std::span<const std::byte> bytes, WorkerPool* workers = nullptr);
    void Read(const frame::TextureRegion& region, std::span<std::byte> bytes, WorkerPool* workers = nullptr) const;
    void Copy(const Texture& source, const frame::TextureRegion& from, const frame::TextureRegion& to,
              WorkerPool* workers = nullptr);

    void GenerateMips(WorkerPool& workers);
    /// Makes the caller's memory level 0, with whatever it holds. It has no margin, so it is drawn to and read, not
    /// sampled.
    void Adopt(const PixelBuffer& memory);

private:
    /// What `region`, which has one layer, covers.
    PixelBuffer View(const frame::TextureRegion& region) const;
    /// The same as it is uploaded and read: of a compressed texture, with a block for each pixel.
    PixelBuffer StoredView(const frame::TextureRegion& region) const;
    void Changed(const frame::TextureRegion& region);
    void WriteGuards(const frame::TextureRegion& region);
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
    bool putsOffGuards_ = false;
    std::uint64_t version_ = 1;
    /// A ring of the regions that led to the latest versions.
    std::array<frame::TextureRegion, 16> changes_{};
};

}  // namespace tessera::software
