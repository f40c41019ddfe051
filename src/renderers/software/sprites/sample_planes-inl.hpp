// Multisampling: a tile is painted as one picture for each sample, and only the pixels where those differ are split.
#if defined(TESSERA_SPRITES_SAMPLE_PLANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_SPRITES_SAMPLE_PLANES_INL
#undef TESSERA_SPRITES_SAMPLE_PLANES_INL
#else
#define TESSERA_SPRITES_SAMPLE_PLANES_INL
#endif

#include <algorithm>
#include <bit>
#include <cstring>

#include "renderers/software/multisample_buffer.hpp"
#include "renderers/software/sprites/fragments-inl.hpp"
#include "renderers/software/sprites/stages.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::sprites::HWY_NAMESPACE {

/// In subpixels from the pixel's centre.
inline glm::ivec2 SampleOffset(int samples, int sample) {
    const auto [x, y] = kSamplePatterns[samples - 1 + sample];
    return glm::ivec2(x, y) * (kSubpixels / 16);
}

/// The pixels of a soft part whose sample at `offset` is inside the sprite's hull.
inline Part CutToSample(Part part, const Tile& tile, glm::ivec2 offset) {
    const auto [left, top, right, bottom] = part.sprite->mapping->outline->hull;
    const auto pixel = [](int side, int origin, int low, int high) {
        return std::clamp(((side + kSubpixels / 2 - 1) >> kSubtexelBits) - origin, low, high);
    };
    return {part.sprite,
            std::int16_t(pixel(left - offset.x, tile.x, part.left, part.right)),
            std::int16_t(pixel(right - offset.x, tile.x, part.left, part.right)),
            std::uint8_t(pixel(top - offset.y, tile.y, part.top, part.bottom)),
            std::uint8_t(pixel(bottom - offset.y, tile.y, part.top, part.bottom)),
            part.opaque,
            0};
}

class SamplePlanes {
public:
    SamplePlanes(const Scene& scene, const Tile& tile)
        : buffer_(*scene.samples),
          tile_(tile),
          count_(buffer_.SampleCount()),
          firstTile_(tile.y / kTileSide * TileGrid{scene.target.width}.Columns() + tile.x / kTileSide),
          swaps_(scene.target.format == SurfaceFormat::ColorBgra) {}

    /// If not, every sample of every pixel is alike, before and after.
    bool AreNeeded() const {
        for (int x = 0; x < tile_.width; x += kTileSide)
            if (buffer_.IsOpen(firstTile_ + x / kTileSide)) return true;
        return std::ranges::any_of(tile_.parts, [](const Part& part) { return part.sprite->Has(Placed::kSoft); });
    }

    /// Spreads the first plane over the others, and adds the samples of split pixels. `area` starts on a whole vector.
    void Load(Plane* planes, Area area) const {
        ForEachVector(area, [&](int tile, int stored, int own, int) HWY_ATTR {
            const Words pixels = hn::Load(kWords, planes[0].words + own);
            for (int sample = 1; sample < count_; ++sample) hn::Store(pixels, kWords, planes[sample].words + own);
            if (!buffer_.IsOpen(tile)) return;
            const MultisampleBuffer::Tile split = buffer_.Open(tile);
            const Words flags = hn::PromoteTo(kWords, hn::LoadU(kFlags, split.isSplit + stored));
            ForEachSample(NonzeroLanes(flags), split, stored, [&](int lane, int sample, std::byte* value) {
                std::uint32_t word = 0;
                std::memcpy(&word, value, sizeof word);
                planes[sample].words[own + lane] = InOtherOrder(word);
            });
        });
    }

    /// The first plane is still to be copied to the target.
    void Store(const Plane* planes, Area area) const {
        ForEachVector(area, [&](int tile, int stored, int own, int remaining) HWY_ATTR {
            const Words first = hn::Load(kWords, planes[0].words + own);
            Words differences = hn::Zero(kWords);
            for (int sample = 1; sample < count_; ++sample)
                differences = hn::Or(differences, hn::Xor(first, hn::Load(kWords, planes[sample].words + own)));
            differences = hn::IfThenElseZero(FirstLanes(remaining), differences);
            const std::uint64_t lanes = NonzeroLanes(differences);
            if (lanes == 0 && !buffer_.IsOpen(tile)) return;
            const MultisampleBuffer::Tile split = buffer_.Open(tile);
            hn::StoreU(hn::TruncateTo(kFlags, hn::Min(differences, hn::Set(kWords, 1))), kFlags,
                       split.isSplit + stored);
            ForEachSample(lanes, split, stored, [&](int lane, int sample, std::byte* value) {
                const std::uint32_t word = InOtherOrder(planes[sample].words[own + lane]);
                std::memcpy(value, &word, sizeof word);
            });
        });
    }

private:
    static constexpr hn::Rebind<std::uint8_t, hn::ScalableTag<std::uint32_t>> kFlags{};

    /// `visit` is given the buffer's tile, the vector's place there and in a plane, and the pixels left in its row.
    template <class Visit>
    HWY_INLINE void ForEachVector(Area area, Visit visit) const {
        const int firstTile = firstTile_, firstRow = tile_.y % kTileSide;
        for (int y = area.top; y < area.bottom; ++y)
            for (int x = area.left; x < area.right; x += kLanes)
                visit(firstTile + (x >> kTileShift), (firstRow + y) * kTileSide + (x & (kTileSide - 1)),
                      y * kTileStride + x, area.right - x);
    }

    template <class Visit>
    HWY_INLINE void ForEachSample(std::uint64_t lanes, MultisampleBuffer::Tile split, int stored, Visit visit) const {
        for (const int count = count_; lanes != 0; lanes &= lanes - 1) {
            const int lane = std::countr_zero(lanes);
            for (int sample = 0; sample < count; ++sample)
                visit(lane, sample, split.samples + 4 * ((stored + lane) * count + sample));
        }
    }

    std::uint32_t InOtherOrder(std::uint32_t pixel) const {
        return swaps_ ? (pixel & 0xFF00FF00) | std::rotl(pixel & 0x00FF00FF, 16) : pixel;
    }

    MultisampleBuffer& buffer_;
    const Tile& tile_;
    int count_, firstTile_;
    bool swaps_;
};

}  // namespace tessera::software::sprites::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
