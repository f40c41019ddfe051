// The inner loops that end in a sink. A vector may overhang its rectangle, but leaves the pixels there as they were.
#if defined(TESSERA_SPRITES_KERNELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_SPRITES_KERNELS_INL
#undef TESSERA_SPRITES_KERNELS_INL
#else
#define TESSERA_SPRITES_KERNELS_INL
#endif

#include "renderers/software/sprites/fragments-inl.hpp"
#include "renderers/software/sprites/sinks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::sprites::HWY_NAMESPACE {

/// A rectangle of pixels. It is passed in two registers.
struct Block {
    std::uint32_t* pixels;
    std::int32_t stride;
    std::int16_t width, height;

    Block Within(int left, int top, int right, int bottom) const {
        return {pixels + top * stride + left, stride, std::int16_t(right - left), std::int16_t(bottom - top)};
    }
    Block Within(const Part& part) const { return Within(part.left, part.top, part.right, part.bottom); }
    Block Within(Area area) const { return Within(area.left, area.top, area.right, area.bottom); }
};

/// Texels of the order R, G, B, A.
struct Texels {
    const std::uint32_t* origin;
    std::ptrdiff_t stride;

    const std::uint32_t* At(int column, int row) const { return origin + row * stride + column; }
};

/// Where a block at unit scale reads between texels.
struct Shift {
    Texels texels;
    /// In 1/256 texel, for the block's first pixel.
    int x, y;
    Area limits;
};

/// For each row of a block, which row of a resampled strip it reads, and how much of the one after.
struct RowChoices {
    alignas(64) std::int32_t slot[kTileHeight];
    alignas(64) std::uint32_t weight[kTileHeight];
};

/// For each strip of a block, where its lanes read within a row of texels.
struct Columns {
    static constexpr int kMostStrips = kTileWidth / kLanes;

    alignas(64) std::int32_t column[kMostStrips][kLanes];
    std::int32_t least[kMostStrips];
    Shorts weight[kMostStrips];
};

/// Plain loads beat a gather instruction on most CPUs.
template <class Tag>
HWY_INLINE hn::Vec<Tag> LoadEach(Tag tag, const std::uint32_t* texels, const std::int32_t* offsets) {
    if constexpr (hn::MaxLanes(Tag()) == 4) {
        const hn::Repartition<std::uint64_t, Tag> pairs;
        const auto two = [&](int i) HWY_ATTR {
            return hn::BitCast(pairs,
                               hn::OddEven(hn::Set(tag, texels[offsets[i + 1]]), hn::Set(tag, texels[offsets[i]])));
        };
        return hn::BitCast(tag, hn::OddEven(two(2), two(0)));
    } else {
        const hn::Half<Tag> half;
        return hn::Combine(tag, LoadEach(half, texels, offsets + hn::MaxLanes(half)), LoadEach(half, texels, offsets));
    }
}

/// Calls `use(pick)`, where `pick(row)` permutes one or two loads from a row into a strip's texels. False, with no
/// call, if the strip's texels are too far apart for that.
template <class Use>
HWY_INLINE bool WithPermutes(const Columns& columns, int strip, Use use) {
    const std::ptrdiff_t least = columns.least[strip];
    const Ints steps = hn::Sub(hn::Load(kInts, columns.column[strip]), hn::Set(kInts, columns.least[strip]));
    const auto order = hn::IndicesFromVec(kWords, hn::And(steps, hn::Set(kInts, kLanes - 1)));
    const auto permute = [&](const std::uint32_t* row)
                             HWY_ATTR { return hn::TableLookupLanes(hn::LoadU(kWords, row + least), order); };
    const auto inFirst = hn::Lt(steps, hn::Set(kInts, kLanes));
    if (hn::AllTrue(kInts, inFirst)) {
        use(permute);
    } else if (hn::AllTrue(kInts, hn::Lt(steps, hn::Set(kInts, 2 * kLanes)))) {
        use([&](const std::uint32_t* row) HWY_ATTR {
            return hn::IfThenElse(hn::RebindMask(kWords, inFirst), permute(row), permute(row + kLanes));
        });
    } else {
        return false;
    }
    return true;
}

template <class SinkType, class Source>
HWY_INLINE void Put(const SinkType& sink, Source texels, LaneMask inside, std::uint32_t* pixels) {
    const Words beneath = hn::LoadU(kWords, pixels);
    if constexpr (requires { sink(texels, beneath, inside); })
        hn::StoreU(sink(texels, beneath, inside), kWords, pixels);
    else hn::StoreU(hn::IfThenElse(inside, sink(texels, beneath), beneath), kWords, pixels);
}

/// `texels(at)` gives each vector. `at` follows the pixels along `row`, which moves on by `step`.
template <class SinkType, class Source>
HWY_INLINE void PutRows(const SinkType& sink, Block block, const std::uint32_t* row, std::ptrdiff_t step,
                        Source texels) {
    const std::size_t whole = std::size_t(block.width - 1) / kLanes;
    const LaneMask tail = FirstLanes(block.width - int(whole) * kLanes);
    const std::ptrdiff_t stride = block.stride;
    const auto put = [&](auto vectors) HWY_ATTR {
        std::uint32_t* pixels = block.pixels;
        for (int y = block.height; y > 0; --y, pixels += stride, row += step) {
            for (std::size_t x = 0; x < vectors * kLanes; x += kLanes)
                hn::StoreU(sink(texels(row + x), hn::LoadU(kWords, pixels + x)), kWords, pixels + x);
            Put(sink, texels(row + vectors * kLanes), tail, pixels + vectors * kLanes);
        }
    };
    // Short rows are unrolled, which spares a mispredicted branch.
    switch (whole) {
        case 0: return put(std::integral_constant<std::size_t, 0>());
        case 1: return put(std::integral_constant<std::size_t, 1>());
        case 2: return put(std::integral_constant<std::size_t, 2>());
        case 3: return put(std::integral_constant<std::size_t, 3>());
        default: return put(whole);
    }
}

template <class SinkType>
HWY_FLATTEN void CopyBlock(Block block, Texels texels, Brush brush) {
    PutRows(SinkType(brush), block, texels.origin, texels.stride,
            [](const std::uint32_t* at) HWY_ATTR { return hn::LoadU(kWords, at); });
}

/// Small sprites on the Copy route, without a call for each. They go down strips, as most are one vector wide.
template <class SinkType>
HWY_FLATTEN void CopyMany(std::span<const Placed> sprites, const Tile& tile, Block pixels, Texels texels,
                          const BlendRecipe* recipe) {
    const Area bounds = Area::Of(tile.x, tile.y, tile.x + kTileWidth, tile.y + kTileHeight);
    const std::ptrdiff_t stride = pixels.stride, corner = tile.y * stride + tile.x;
    for (const Placed *sprite = sprites.data(), *end = sprite + sprites.size(); sprite != end;) {
        const std::uint32_t tint = sprite->tint;
        const SinkType sink({tint, recipe});
        do {
            const int left = std::max<int>(sprite->box.left, bounds.left),
                      top = std::max<int>(sprite->box.top, bounds.top);
            const int height = std::min<int>(sprite->box.bottom, bounds.bottom) - top;
            const std::uint32_t* from =
                texels.At(left + (sprite->unit.shiftX >> kSubtexelBits), top + (sprite->unit.shiftY >> kSubtexelBits));
            std::uint32_t* to = pixels.pixels + (top * stride + left - corner);
            int width = std::min<int>(sprite->box.right, bounds.right) - left;
            do {
                const LaneMask inside = FirstLanes(width);
                const std::uint32_t* texel = from;
                std::uint32_t* pixel = to;
                for (int y = height; y > 0; --y, texel += texels.stride, pixel += stride)
                    Put(sink, hn::LoadU(kWords, texel), inside, pixel);
                from += kLanes, to += kLanes, width -= kLanes;
            } while (width > 0);
            ++sprite;
        } while (sprite != end && sprite->tint == tint);
    }
}

/// The compiler takes all that depends on the colour alone out of the loops.
template <class SinkType>
HWY_FLATTEN void FillBlock(Block block, std::uint32_t texel, Brush brush) {
    const Words color = hn::Set(kWords, texel);
    PutRows(SinkType(brush), block, block.pixels, 0, [&](const std::uint32_t*) HWY_ATTR { return color; });
}

/// Goes down each strip, so that a row is filtered across once and used twice.
template <class SinkType>
void ShiftBlock(Block block, const Shift& shift, Brush brush) {
    const SinkType sink(brush);
    const int column = shift.x >> kSubtexelBits, row = shift.y >> kSubtexelBits;
    const Shorts weightY = MixWeight(hn::Set(kInts, shift.y));
    const Ints weightX = hn::BitCast(kInts, MixWeight(hn::Set(kInts, shift.x)));
    const std::ptrdiff_t stride = shift.texels.stride;
    for (int x = 0; x < block.width; x += kLanes) {
        // At a limit, all the weight goes to the texel that is inside.
        const Ints columns = hn::Add(LaneNumbers(), hn::Set(kInts, column + x));
        const Ints inner = hn::IfThenElseZero(hn::Lt(columns, hn::Set(kInts, shift.limits.right - 1)), weightX);
        const Shorts weight = hn::BitCast(kShorts, hn::IfThenElse(hn::Lt(columns, hn::Set(kInts, shift.limits.left)),
                                                                  hn::Set(kInts, 0x7FFF7FFF), inner));
        const auto across = [&](const std::uint32_t* texels) HWY_ATTR {
            return Mix(Split(hn::LoadU(kWords, texels)), Split(hn::LoadU(kWords, texels + 1)), weight);
        };
        const LaneMask inside = FirstLanes(block.width - x);
        const std::uint32_t *next = shift.texels.At(column + x, row + 1),
                            *last = shift.texels.At(column + x, shift.limits.bottom - 1);
        Channels above = across(shift.texels.At(column + x, std::max<int>(row, shift.limits.top)));
        for (std::uint32_t *pixels = block.pixels + x, *end = pixels + block.height * block.stride; pixels != end;
             pixels += block.stride, next += stride) {
            const Channels below = across(next < last ? next : last);
            Put(sink, Mix(above, below, weightY), inside, pixels);
            above = below;
        }
    }
}

/// A scaled sprite under a point filter. `rows` has the offset of each row's texels.
template <class SinkType>
HWY_FLATTEN void PickBlock(Block block, const std::uint32_t* texels, const std::int32_t* rows, const Columns& columns,
                           Brush brush) {
    const SinkType sink(brush);
    for (int strip = 0, x = 0; x < block.width; ++strip, x += kLanes) {
        const LaneMask inside = FirstLanes(block.width - x);
        const auto draw = [&](auto pick) HWY_ATTR {
            std::uint32_t* pixels = block.pixels + x;
            for (int y = 0; y < block.height; ++y, pixels += block.stride)
                Put(sink, pick(texels + rows[y]), inside, pixels);
        };
        if (WithPermutes(columns, strip, draw)) continue;
        std::array<std::int32_t, kLanes> offsets;
        std::copy_n(columns.column[strip], kLanes, offsets.begin());
        draw([&](const std::uint32_t* row) HWY_ATTR { return LoadEach(kWords, row, offsets.data()); });
    }
}

/// One strip of a scaled sprite under a linear filter, from rows that have been resampled across.
template <class SinkType>
void StretchStrip(Block block, const Channels* rows, const RowChoices& choices, Brush brush) {
    const SinkType sink(brush);
    const LaneMask inside = FirstLanes(block.width);
    std::uint32_t* pixels = block.pixels;
    for (int y = 0; y < block.height; ++y, pixels += block.stride) {
        const Channels* row = rows + choices.slot[y];
        Put(sink, Mix(row[0], row[1], hn::BitCast(kShorts, hn::Set(kWords, choices.weight[y]))), inside, pixels);
    }
}

/// `Source` is Words or Channels.
template <class SinkType, class Source>
void PutFragments(std::uint32_t* tile, const Fragments& list, const Source* colors, Brush brush) {
    const SinkType sink(brush);
    for (int i = 0, count = list.count; i < count; ++i)
        Put(sink, colors[i], FirstLanes(list.remaining[i]), tile + list.offset[i]);
}

/// The kernels of one sink.
struct Kernels {
    void (*copy)(Block, Texels, Brush);
    void (*copyMany)(std::span<const Placed>, const Tile&, Block, Texels, const BlendRecipe*);
    void (*fill)(Block, std::uint32_t, Brush);
    void (*shift)(Block, const Shift&, Brush);
    void (*pick)(Block, const std::uint32_t*, const std::int32_t*, const Columns&, Brush);
    void (*stretch)(Block, const Channels*, const RowChoices&, Brush);
    void (*putPicked)(std::uint32_t*, const Fragments&, const Words*, Brush);
    void (*putFiltered)(std::uint32_t*, const Fragments&, const Channels*, Brush);
};

template <class SinkType>
inline constexpr Kernels kKernelsOf{
    CopyBlock<SinkType>, CopyMany<SinkType>,     FillBlock<SinkType>,           ShiftBlock<SinkType>,
    PickBlock<SinkType>, StretchStrip<SinkType>, PutFragments<SinkType, Words>, PutFragments<SinkType, Channels>};

}  // namespace tessera::software::sprites::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
