// Walks a tile's sprites from front to back, and keeps only the rectangles of them that can be seen.
#include <algorithm>
#include <bit>
#include <cstring>

#include "renderers/software/sprites/footprint.hpp"
#include "renderers/software/sprites/opacity.hpp"
#include "renderers/software/sprites/stages.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "renderers/software/sprites/culling.cpp"
#include <hwy/foreach_target.h>

#include "renderers/software/sprites/lanes-inl.hpp"
#include "simd/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::sprites::HWY_NAMESPACE {
namespace {

static_assert(Opacity::kGroupRows == kTileHeight);

/// A sprite with fewer pixels is quicker to paint than to cull.
constexpr int kWorthCulling = 200;
/// The most words of an Opacity that are read to classify one block.
constexpr int kMostWordsRead = 2048;

/// Bits `top` up to `bottom`.
std::uint32_t RowBits(int top, int bottom) { return std::uint32_t((1ULL << bottom) - (1ULL << top)); }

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

HWY_INLINE bool IsZero(Words words) { return hn::AllTrue(kWords, hn::Eq(words, hn::Zero(kWords))); }

/// Bit n is set if lane n is not zero.
HWY_INLINE std::uint64_t NonzeroLanes(Words words) {
    std::uint8_t bits[8]{};
    hn::StoreMaskBits(kWords, hn::Eq(words, hn::Zero(kWords)), bits);
    return (kLanes > 8 ? bits[0] | bits[1] << 8 : bits[0]) ^ ((1U << kLanes) - 1);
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

Look Classify(const Opacity& opacity, const Footprint& footprint, bool linear) {
    const Axis &x = footprint.x, &y = footprint.y;
    if (x.mode != TextureAddressMode::Clamp || y.mode != TextureAddressMode::Clamp) return Look::Mixed;
    // A linear filter's bits already take in the next texel.
    const int right = linear ? std::max(x.last, x.first + 1) : x.last + 1;
    const int bottom = linear ? std::max(y.last, y.first + 1) : y.last + 1;
    if ((right - x.first) * ((bottom - y.first) / kTileHeight + 1) > kMostWordsRead) return Look::Mixed;

    Words visible = hn::Zero(kWords), soft = visible;
    for (int top = y.first / kTileHeight * kTileHeight; top < bottom; top += kTileHeight) {
        const Words rows = hn::Set(kWords, RowBits(std::max(y.first - top, 0), std::min(bottom - top, kTileHeight)));
        for (int column = x.first; column < right; column += kLanes) {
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
    Culler(const Scene& scene, Tile& tile) : materials_(scene.materials.data()), tile_(tile) {
        for (int x = 0; x < kTileStride; x += kLanes) hn::Store(hn::Zero(kWords), kWords, covered_ + x);
        untilCheck_ = tile.width * tile.height;
    }

    /// False once the whole tile is hidden.
    HWY_INLINE bool Add(const Placed& sprite) {
        const Area box = sprite.box;
        const Part part{&sprite,
                        std::int16_t(std::max(box.left - tile_.x, 0)),
                        std::int16_t(std::min(box.right - tile_.x, kTileWidth)),
                        std::uint8_t(std::max(box.top - tile_.y, 0)),
                        std::uint8_t(std::min(box.bottom - tile_.y, kTileHeight)),
                        false};
        if (box.Width() * box.Height() < kWorthCulling) {
            Keep(part);
            return true;
        }
        Cull(part);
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
    /// Field by field: a copy of the whole would wait for the narrow stores that made it.
    HWY_INLINE void Keep(const Part& part) {
        Part& kept = tile_.parts.emplace_back();
        kept.sprite = part.sprite;
        kept.left = part.left;
        kept.right = part.right;
        kept.top = part.top;
        kept.bottom = part.bottom;
        kept.opaque = part.opaque;
    }

    HWY_INLINE void KeepJoined(const Part& part) {
        if (!tile_.parts.empty()) {
            Part& last = tile_.parts.back();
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
            if (visit(block)) KeepJoined(block);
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

    HWY_NOINLINE void Cull(Part part) {
        const Placed& sprite = *part.sprite;
        const Material& material = materials_[sprite.MaterialIndex()];
        const Route route = sprite.GetRoute();
        const bool turned = route > Route::Shifted && sprite.mapping->edgeCount > 0;
        const Opacity* opacity = route == Route::Shaded ? nullptr : material.opacity;
        const bool canHide = sprite.tint >> 24 == 0xFF &&
                             (material.blending == Blending::Over || material.blending == Blending::Straight);
        const bool opaque =
            material.hides ||
            (canHide && (route == Route::Solid ? IsOpaque(sprite, material) : IsOpaque(sprite, opacity)));
        if (turned) {
            if (part.Width() > Tile::kBlockWidth && !Narrow(part)) return;
            part.opaque = opaque;
            if (!anyCovered_ || Uncovered(part)) Keep(part);
        } else if (opaque) {
            NoteCover(part);
            Carve(part, Uniform<true>());
        } else if (opacity && (route == Route::Copy || route == Route::Shifted)) {
            if (canHide) NoteCover(part);
            const TexelBits bits(*opacity, tile_.x + (sprite.unit.shiftX >> kSubtexelBits),
                                 tile_.y + (sprite.unit.shiftY >> kSubtexelBits), canHide);
            // A filtered pixel costs enough to repay trimming each strip by itself.
            if (route == Route::Shifted) Carve<kLanes>(part, bits);
            else Carve(part, bits);
        } else if (opacity && route == Route::Scaled && ReadsSurveyedLevel(*sprite.mapping, material)) {
            CarveScaled(part, material, canHide);
        } else if (anyCovered_) {
            Carve(part, Uniform<false>());
        } else {
            Keep(part);
        }
    }

    static bool IsOpaque(const Placed& solid, const Material& material) {
        return material.texels.Row(solid.unit.limits.top)[4 * solid.unit.limits.left + 3] == std::byte{0xFF};
    }

    static bool IsOpaque(const Placed& sprite, const Opacity* opacity) {
        return opacity && opacity->IsAllOpaque() &&
               (sprite.GetRoute() <= Route::Shifted || ReadsLevelZero(*sprite.mapping));
    }

    static bool ReadsLevelZero(const Mapping& mapping) {
        return mapping.level.level == 0 && mapping.level.fraction == 0;
    }

    static bool ReadsSurveyedLevel(const Mapping& mapping, const Material& material) {
        return ReadsLevelZero(mapping) && mapping.level.linear == material.linear;
    }

    void CarveScaled(const Part& part, const Material& material, bool canHide) {
        ForEachBlock<Tile::kBlockWidth>(part, [&](Part& block) HWY_ATTR {
            if (anyCovered_ && !Shrink(block, Uniform<false>())) return false;
            const Footprint footprint = FootprintOf(*part.sprite->mapping, material, AreaInBox(block, tile_),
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
        const Mapping& mapping = *part.sprite->mapping;
        const Area inBox = AreaInBox(part, tile_);
        double left = inBox.left, right = inBox.right;
        for (int i = 0; i < mapping.edgeCount; ++i) {
            const Edge& edge = mapping.edges[i];
            const double top = edge.start + edge.slope * inBox.top,
                         bottom = edge.start + edge.slope * (inBox.bottom - 1);
            if (i < mapping.leftEdgeCount) left = std::max(left, std::min(top, bottom));
            else right = std::min(right, std::max(top, bottom));
        }
        if (left >= right) return false;
        part.right = std::int16_t(part.left + (int(right) - inBox.left));
        part.left = std::int16_t(part.left + (int(left) - inBox.left));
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
    bool anyCovered_ = false;
    /// How many more pixels must be covered before it is worth asking whether all are.
    int untilCheck_;
};

void AddSprites(const Scene& scene, const Tile& tile, Culler& culler) {
    const int index = tile.y / kTileHeight * scene.tileColumns + tile.x / kTileWidth;
    for (auto chunk = scene.chunks.rbegin(); chunk != scene.chunks.rend(); ++chunk) {
        const Placed* placed = chunk->placed.data();
        const std::uint16_t* first = chunk->entries.data() + chunk->starts[index];
        for (const std::uint16_t* entry = chunk->entries.data() + chunk->starts[index + 1]; entry != first;)
            if (!culler.Add(placed[*--entry])) return;
    }
}

}  // namespace

void CullTile(const Scene& scene, Tile& tile) {
    tile.parts.clear();
    Culler culler(scene, tile);
    AddSprites(scene, tile, culler);
    culler.FindBackground();
}

}  // namespace tessera::software::sprites::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::software::sprites {

CullFunction PickCuller(simd::Level level) { return TESSERA_SIMD_PICK(level, CullTile); }

}  // namespace tessera::software::sprites
#endif
