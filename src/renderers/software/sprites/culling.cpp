// Walks a tile's sprites from front to back, and keeps only the rectangles of them that can be seen.
#include <hwy/cache_control.h>

#include <algorithm>
#include <bit>
#include <ranges>
#include <span>

#include "renderers/software/sprites/footprint.hpp"
#include "renderers/software/sprites/opacity.hpp"
#include "renderers/software/sprites/stages.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "renderers/software/sprites/culling.cpp"
#include <hwy/foreach_target.h>

#include "renderers/software/sprites/lanes-inl.hpp"
#include "simd/dispatch.hpp"
#include "simd/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::sprites::HWY_NAMESPACE {
namespace {

static_assert(Opacity::kGroupRows == kTileHeight);

/// The most words of an Opacity that are read to classify one block.
constexpr int kMostWordsRead = 2048;
constexpr std::size_t kMostPrefetched = 64;

template <class Tag>
HWY_INLINE std::uint32_t OrOfLanes(Tag, hn::Vec<Tag> words) {
    if constexpr (hn::MaxLanes(Tag()) == 4) {
        const auto pairs = hn::Or(words, hn::Shuffle1032(words));
        return hn::GetLane(hn::Or(pairs, hn::Shuffle2301(pairs)));
    } else {
        const hn::Half<Tag> half;
        return OrOfLanes(half, hn::Or(hn::LowerHalf(half, words), hn::UpperHalf(half, words)));
    }
}

/// For a vector of a tile's columns, the rows where a sprite shows, and those where it hides what is behind it.
struct Bits {
    Words visible, opaque;
};

/// A sprite that shows everywhere.
template <bool kOpaque>
struct Uniform {
    HWY_INLINE Bits operator()(int) const { return {hn::Set(kWords, ~0U), hn::Set(kWords, kOpaque ? ~0U : 0)}; }
};

/// A sprite with one texel to each pixel.
class TexelBits {
public:
    /// The tile's first pixel reads texel (column, row).
    TexelBits(const Opacity& opacity, int column, int row, bool canHide)
        : words_(opacity.Visible(-1, row)),
          column_(column + 1),
          stride_(opacity.PlaneStride()),
          shift_(row & (kTileHeight - 1)),
          keptOpaque_(canHide ? ~0U : 0) {}

    HWY_INLINE Bits operator()(int x) const {
        const std::uint32_t* words = words_ + (column_ + x);
        return {Rows(words), hn::And(Rows(words + stride_), hn::Set(kWords, keptOpaque_))};
    }

private:
    HWY_INLINE Words Rows(const std::uint32_t* words) const {
        // In two steps, as a shift by 32 is not defined everywhere.
        const Words below = hn::LoadU(kWords, words + 2 * stride_);
        return hn::Or(hn::ShiftRightSame(hn::LoadU(kWords, words), shift_),
                      hn::ShiftLeftSame(hn::Add(below, below), kTileHeight - 1 - shift_));
    }

    const std::uint32_t* words_;
    int column_;
    std::ptrdiff_t stride_;
    int shift_;
    std::uint32_t keptOpaque_;
};

enum class Look { Clear, Mixed, Opaque };

HWY_INLINE Look Classify(const Opacity& opacity, const Footprint& footprint, bool linear) {
    const Axis &x = footprint.x, &y = footprint.y;
    if (x.mode != TextureAddressMode::Clamp || y.mode != TextureAddressMode::Clamp) return Look::Mixed;
    const int left = x.First(linear), first = y.First(linear);
    // A linear filter's bits already take in the next texel.
    const int right = std::max(x.Last(linear) + !linear, left + 1),
              bottom = std::max(y.Last(linear) + !linear, first + 1);
    if ((right - left) * ((bottom - first) / kTileHeight + 1) > kMostWordsRead) return Look::Mixed;

    Words visible = hn::Zero(kWords), soft = visible;
    for (int top = first / kTileHeight * kTileHeight; top < bottom; top += kTileHeight) {
        const Words rows = hn::Set(kWords, RowBits(std::max(first - top, 0), std::min(bottom - top, kTileHeight)));
        for (int column = left; column < right; column += kLanes) {
            const std::uint32_t* words = opacity.Visible(column, top);
            const Words inside = hn::IfThenElseZero(FirstLanes(right - column), rows);
            visible = hn::OrAnd(visible, hn::LoadU(kWords, words), inside);
            soft = hn::Or(soft, hn::AndNot(hn::LoadU(kWords, words + opacity.PlaneStride()), inside));
        }
    }
    return IsZero(visible) ? Look::Clear : IsZero(soft) ? Look::Opaque : Look::Mixed;
}

class Culler {
public:
    Culler(const Scene& scene, Tile& tile)
        : materials_(scene.materials.data()), tile_(tile), crowded_(scene.crowded), culls_(!scene.depth) {
        for (int x = 0; x < kTileStride; x += kLanes) hn::Store(hn::Zero(kWords), kWords, covered_ + x);
        untilCheck_ = tile.width * tile.height;
        tile.partMemory.Reset();
    }

    /// False once the whole tile is hidden.
    HWY_INLINE bool Add(const Placed& sprite, int count) {
        if (sprite.Has(Placed::kSmall) && sprite.GetRoute() <= Route::Shifted) {
            Keep({.sprite = &sprite, .smallCount = std::uint8_t(count)});
            return true;
        }
        if (sprite.GetRoute() > Route::Shifted) hwy::Prefetch(sprite.mapping);
        // A trimmed sprite that hides nothing whole gains nothing here, unless something else hides it.
        const bool plain = (sprite.style & (Placed::kSurveyed | Placed::kOpaque)) == Placed::kSurveyed &&
                           sprite.GetRoute() <= Route::Shifted && !crowded_ && !anyCovered_;
        if (plain || sprite.Has(Placed::kSmall) || !culls_) *tile_.partMemory.Append(1) = tile_.Cut(sprite);
        else Cull(tile_.Cut(sprite));
        return untilCheck_ > 0 || !IsHidden();
    }

    void FindBackground() {
        for (int left = 0; Area & area : tile_.background) {
            Part block{
                nullptr, std::int16_t(left),         std::int16_t(std::min(left + Tile::kBlockWidth, tile_.width)),
                0,       std::uint8_t(tile_.height), false};
            const bool shows = left < tile_.width && (!anyCovered_ || Shrink(block, Uniform<false>()));
            area = shows ? Area::Of(block.left, block.top, block.right, block.bottom) : Area{};
            left += Tile::kBlockWidth;
        }
    }

private:
    HWY_INLINE void Keep(const Part& part) { *tile_.partMemory.Append(1) = part; }

    HWY_INLINE void KeepJoined(const Part& part) {
        if (tile_.partMemory.Size() > 0) {
            Part& last = tile_.partMemory[tile_.partMemory.Size() - 1];
            if ((last.sprite == part.sprite) & (last.right == part.left) & (last.top == part.top) &
                (last.bottom == part.bottom) & (last.opaque == part.opaque)) {
                last.right = part.right;
                return;
            }
        }
        Keep(part);
    }

    /// Shrinks a block of at most 64 columns to what can be seen of it, and covers what it hides. False if nothing can.
    template <class BitsOf>
    HWY_INLINE bool Shrink(Part& block, const BitsOf& bitsOf) {
        const Words rows = hn::Set(kWords, RowBits(block.top, block.bottom));
        Words needed = hn::Zero(kWords), soft = needed;
        std::uint64_t columns = 0;
        for (int x = block.left; x < block.right; x += kLanes) {
            const Words covered = hn::LoadU(kWords, covered_ + x);
            const Words open = hn::AndNot(covered, hn::IfThenElseZero(FirstLanes(block.right - x), rows));
            const Bits bits = bitsOf(x);
            const Words shown = hn::And(open, bits.visible);
            needed = hn::Or(needed, shown);
            soft = hn::Or(soft, hn::AndNot(bits.opaque, open));
            columns |= NonzeroLanes(shown) << (x - block.left);
            if constexpr (!std::is_same_v<BitsOf, Uniform<false>>)
                hn::StoreU(hn::OrAnd(covered, open, bits.opaque), kWords, covered_ + x);
        }
        if (columns == 0) return false;
        const std::uint32_t neededRows = OrOfLanes(kWords, needed);
        block.right = std::int16_t(block.left + std::bit_width(columns));
        block.left = std::int16_t(block.left + std::countr_zero(columns));
        block.top = std::uint8_t(std::countr_zero(neededRows));
        block.bottom = std::uint8_t(std::bit_width(neededRows));
        block.opaque = IsZero(hn::And(soft, hn::Set(kWords, RowBits(block.top, block.bottom))));
        return true;
    }

    template <int kWidth, class Visit>
    HWY_INLINE void ForEachBlock(const Part& part, Visit visit) {
        for (int left = part.left; left < part.right; left += kWidth) {
            Part block = part;
            block.left = std::int16_t(left);
            block.right = std::int16_t(std::min<int>(left + kWidth, part.right));
            if (!visit(block)) continue;
            if (kWidth == kLanes || left == part.left) Keep(block);
            else KeepJoined(block);
        }
    }

    template <int kWidth = Tile::kBlockWidth, class BitsOf>
    HWY_INLINE void Carve(const Part& part, const BitsOf& bitsOf) {
        ForEachBlock<kWidth>(part, [&](Part& block) HWY_ATTR { return Shrink(block, bitsOf); });
    }

    void NoteCover(const Part& part) {
        anyCovered_ = true;
        untilCheck_ -= part.Width() * part.Height();
    }

    HWY_INLINE void Cull(Part part) {
        const Placed& sprite = *part.sprite;
        const Material& material = materials_[sprite.MaterialIndex()];
        const Route route = sprite.GetRoute();
        const bool crisp = !sprite.Has(Placed::kSoft);
        const bool canHide = crisp && sprite.tint >> 24 == 0xFF &&
                             (material.blending == Blending::Over || material.blending == Blending::Straight);
        const bool opaque = (crisp && material.hides) || (canHide && sprite.Has(Placed::kOpaque));
        const bool surveyed = sprite.Has(Placed::kSurveyed);
        if (route > Route::Shifted && sprite.mapping->turned) {
            if (crisp && part.Width() > 2 * Tile::kBlockWidth && !Narrow(part)) return;
            part.opaque = opaque;
            if (!anyCovered_ || Uncovered(part)) Keep(part);
        } else if (opaque) {
            NoteCover(part);
            Carve(part, Uniform<true>());
        } else if (material.opacity && (route == Route::Copy || route == Route::Shifted) && (crowded_ || !surveyed)) {
            if (canHide) NoteCover(part);
            const TexelBits bits(*material.opacity, tile_.x + (sprite.unit.shiftX >> kSubtexelBits),
                                 tile_.y + (sprite.unit.shiftY >> kSubtexelBits), canHide);
            // A filtered pixel costs enough to repay trimming each strip by itself.
            if (route == Route::Shifted) Carve<kLanes>(part, bits);
            else Carve(part, bits);
        } else if (route == Route::Scaled && (!surveyed || sprite.box.Width() > 2 * Tile::kBlockWidth) &&
                   ReadsSurvey(*sprite.mapping, material)) {
            CarveScaled(part, material, canHide);
        } else if (anyCovered_) {
            Carve(part, Uniform<false>());
        } else {
            Keep(part);
        }
    }

    HWY_NOINLINE void CarveScaled(Part part, const Material& material, bool canHide) {
        ForEachBlock<Tile::kBlockWidth>(part, [&](Part& block) HWY_ATTR {
            if (anyCovered_ && !Shrink(block, Uniform<false>())) return false;
            const Footprint footprint = FootprintOf(*part.sprite->mapping, material, AreaFromAnchor(block, tile_),
                                                    material.texels.width, material.texels.height);
            const Look look = Classify(*material.opacity, footprint, material.linear);
            if (look == Look::Opaque && canHide) {
                NoteCover(block);
                Shrink(block, Uniform<true>());
            }
            return look != Look::Clear;
        });
    }

    /// Cuts a turned part to the columns that its sides can reach within the tile. False if that leaves none.
    bool Narrow(Part& part) const {
        const Outline& outline = *part.sprite->mapping->outline;
        const Area area = AreaFromAnchor(part, tile_);
        double left = area.left, right = area.right;
        for (int i = 0; i < 4; ++i) {
            if (i >= outline.leftEnd && i < outline.rightBegin) continue;
            const Outline::Edge& edge = outline.edges[i];
            const double top = edge.start + edge.slope * area.top, bottom = edge.start + edge.slope * (area.bottom - 1);
            if (i < outline.leftEnd) left = std::max(left, std::min(top, bottom));
            else right = std::min(right, std::max(top, bottom));
        }
        if (left >= right) return false;
        part.right = std::int16_t(part.left + (int(right) - area.left));
        part.left = std::int16_t(part.left + (int(left) - area.left));
        return part.left < part.right;
    }

    bool Uncovered(const Part& part) const {
        const Words rows = hn::Set(kWords, RowBits(part.top, part.bottom));
        for (int x = part.left; x < part.right; x += kLanes) {
            const Words inside = hn::IfThenElseZero(FirstLanes(part.right - x), rows);
            if (!IsZero(hn::AndNot(hn::LoadU(kWords, covered_ + x), inside))) return true;
        }
        return false;
    }

    bool IsHidden() {
        untilCheck_ = tile_.width * tile_.height / 4;
        return !Uncovered({nullptr, 0, std::int16_t(tile_.width), 0, std::uint8_t(tile_.height), false});
    }

    /// For each column, the rows that something in front hides.
    alignas(64) std::uint32_t covered_[kTileStride];
    const Material* materials_;
    Tile& tile_;
    bool crowded_, culls_, anyCovered_ = false;
    /// How many more pixels must be covered before it is worth asking whether all are.
    int untilCheck_;
};

/// The entries of a chunk that has not been listed, of which `found` has room for all.
std::span<const Chunk::Entry> Search(const Chunk& chunk, int column, int row, Chunk::Entry* found) {
    const Area bounds = chunk.bounds;
    if (column < bounds.left || column >= bounds.right || row < bounds.top || row >= bounds.bottom) return {};
    // Of a group's sides, just the right and the bottom are past a tile that it touches.
    const hn::ScalableTag<std::uint64_t> areas;
    const auto everywhere = [&](Area area) HWY_ATTR { return hn::Set(areas, std::bit_cast<std::uint64_t>(area)); };
    const auto tile = hn::BitCast(kSignedShorts, everywhere(Area::Of(column, row, column, row)));
    const auto touching = everywhere({0, 0, -1, -1});
    std::size_t count = 0;
    for (std::size_t first = 0, size = chunk.groups.Size(); first < size; first += 64) {
        const std::size_t some = std::min<std::size_t>(size - first, 64);
        std::uint64_t bits = 0;
        for (std::size_t i = 0; i < some; i += kLanes / 2) {
            const auto sides = hn::LoadU(kSignedShorts, &chunk.groupTiles[first + i].left);
            const auto past = hn::BitCast(areas, hn::VecFromMask(kSignedShorts, hn::Gt(sides, tile)));
            bits |= std::uint64_t{simd::HWY_NAMESPACE::BitsOf(areas, hn::Eq(past, touching))} << i;
        }
        for (bits &= ~std::uint64_t{0} >> (64 - some); bits != 0; bits &= bits - 1)
            found[count++] = chunk.groups[first + std::countr_zero(bits)];
    }
    return {found, count};
}

void AddSprites(const Scene& scene, const Tile& tile, Culler& culler) {
    const int column = tile.x / kTileWidth, row = tile.y / kTileHeight, index = row * scene.tileColumns + column;
    Chunk::Entry found[Chunk::kMostSearched];
    for (const Chunk& chunk : scene.chunks | std::views::reverse) {
        const Placed* placed = chunk.placed.Data();
        const std::span entries = chunk.starts.empty()
                                      ? Search(chunk, column, row, found)
                                      : std::span<const Chunk::Entry>(chunk.entries.Data() + chunk.starts[index],
                                                                      chunk.entries.Data() + chunk.starts[index + 1]);
        // Another thread may have placed them, and the waits for its cache should overlap.
        for (const Chunk::Entry entry : entries.last(std::min(entries.size(), kMostPrefetched)))
            hwy::Prefetch(placed + entry.first);
        for (const Chunk::Entry entry : entries | std::views::reverse)
            if (!culler.Add(placed[entry.first], entry.count)) return;
    }
}

}  // namespace

void CullTile(const Scene& scene, Tile& tile) {
    Culler culler(scene, tile);
    AddSprites(scene, tile, culler);
    culler.FindBackground();
    tile.parts = {tile.partMemory.Data(), tile.partMemory.Size()};
}

}  // namespace tessera::software::sprites::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::software::sprites {

CullFunction PickCuller(simd::Level level) { return TESSERA_SIMD_PICK(level, CullTile); }

}  // namespace tessera::software::sprites
#endif
