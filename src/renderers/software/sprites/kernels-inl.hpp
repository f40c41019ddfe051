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

/// A rectangle of a tile's pixels. It is passed in two registers.
struct Block {
    std::uint32_t* pixels;
    int width, height;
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

template <class SinkType, class Source>
HWY_INLINE void Put(const SinkType& sink, Source texels, LaneMask inside, std::uint32_t* pixels) {
    const Words beneath = hn::LoadU(kWords, pixels);
    hn::StoreU(hn::IfThenElse(inside, sink(texels, beneath), beneath), kWords, pixels);
}

template <class SinkType>
void CopyBlock(Block block, Texels texels, Brush brush) {
    const SinkType sink(brush);
    const std::size_t whole = std::size_t(block.width - 1) / kLanes * kLanes;
    const LaneMask tail = FirstLanes(block.width - int(whole));
    std::uint32_t *pixels = block.pixels, *end = pixels + block.height * kTileStride;
    const std::uint32_t* row = texels.origin;
    if (whole == 0) {
        for (; pixels != end; pixels += kTileStride, row += texels.stride)
            Put(sink, hn::LoadU(kWords, row), tail, pixels);
        return;
    }
    for (; pixels != end; pixels += kTileStride, row += texels.stride) {
        for (std::size_t x = 0; x < whole; x += kLanes)
            hn::StoreU(sink(hn::LoadU(kWords, row + x), hn::LoadU(kWords, pixels + x)), kWords, pixels + x);
        Put(sink, hn::LoadU(kWords, row + whole), tail, pixels + whole);
    }
}

/// The compiler takes all that depends on the colour alone out of the loops.
template <class SinkType>
void FillBlock(Block block, std::uint32_t texel, Brush brush) {
    const SinkType sink(brush);
    const Words color = hn::Set(kWords, texel);
    const std::size_t whole = std::size_t(block.width - 1) / kLanes * kLanes;
    const LaneMask tail = FirstLanes(block.width - int(whole));
    for (std::uint32_t *pixels = block.pixels, *end = pixels + block.height * kTileStride; pixels != end;
         pixels += kTileStride) {
        for (std::size_t x = 0; x < whole; x += kLanes)
            hn::StoreU(sink(color, hn::LoadU(kWords, pixels + x)), kWords, pixels + x);
        Put(sink, color, tail, pixels + whole);
    }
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
        for (std::uint32_t *pixels = block.pixels + x, *end = pixels + block.height * kTileStride; pixels != end;
             pixels += kTileStride, next += stride) {
            const Channels below = across(next < last ? next : last);
            Put(sink, Mix(above, below, weightY), inside, pixels);
            above = below;
        }
    }
}

/// One strip of a scaled sprite, from rows that have been resampled across: Words if point-filtered, else Channels.
template <class SinkType, class Row>
void StretchStrip(Block block, const Row* rows, const RowChoices& choices, Brush brush) {
    const SinkType sink(brush);
    const LaneMask inside = FirstLanes(block.width);
    std::uint32_t* pixels = block.pixels;
    for (int y = 0; y < block.height; ++y, pixels += kTileStride) {
        const Row* row = rows + choices.slot[y];
        if constexpr (std::is_same_v<Row, Words>) Put(sink, *row, inside, pixels);
        else Put(sink, Mix(row[0], row[1], hn::BitCast(kShorts, hn::Set(kWords, choices.weight[y]))), inside, pixels);
    }
}

template <class SinkType>
void PutFragments(std::uint32_t* tile, const Fragments& list, const Channels* colors, Brush brush) {
    const SinkType sink(brush);
    for (int i = 0, count = list.count; i < count; ++i)
        Put(sink, colors[i], FirstLanes(list.remaining[i]), tile + list.offset[i]);
}

/// The kernels of one sink.
struct Kernels {
    void (*copy)(Block, Texels, Brush);
    void (*fill)(Block, std::uint32_t, Brush);
    void (*shift)(Block, const Shift&, Brush);
    void (*stretchPoint)(Block, const Words*, const RowChoices&, Brush);
    void (*stretchLinear)(Block, const Channels*, const RowChoices&, Brush);
    void (*fragments)(std::uint32_t*, const Fragments&, const Channels*, Brush);
};

template <class SinkType>
inline constexpr Kernels kKernelsOf{CopyBlock<SinkType>,
                                    FillBlock<SinkType>,
                                    ShiftBlock<SinkType>,
                                    StretchStrip<SinkType, Words>,
                                    StretchStrip<SinkType, Channels>,
                                    PutFragments<SinkType>};

}  // namespace tessera::software::sprites::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
