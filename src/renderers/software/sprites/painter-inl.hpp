// Takes each part to the fused kernels of its route.
#if defined(TESSERA_SPRITES_PAINTER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_SPRITES_PAINTER_INL
#undef TESSERA_SPRITES_PAINTER_INL
#else
#define TESSERA_SPRITES_PAINTER_INL
#endif

#include <algorithm>

#include "renderers/software/pixels/texture.hpp"
#include "renderers/software/sprites/resampling-inl.hpp"
#include "renderers/software/sprites/stages.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::sprites::HWY_NAMESPACE {

template <Blending kBlending, bool kTinted>
inline constexpr const Kernels* kOf = &kKernelsOf<Sink<kBlending, kTinted>>;

/// By blending, then by whether there is a tint.
inline constexpr const Kernels* kKernels[][2] = {
    {kOf<Blending::Replace, false>, kOf<Blending::Replace, true>},
    {kOf<Blending::Over, false>, kOf<Blending::Over, true>},
    {kOf<Blending::Add, true>, kOf<Blending::Add, true>},
    {kOf<Blending::Additive, true>, kOf<Blending::Additive, true>},
    {kOf<Blending::Straight, false>, kOf<Blending::Straight, true>},
    {&kKernelsOf<RecipeSink>, &kKernelsOf<RecipeSink>},
};

/// Touches exactly `count` pixels of each. A caller's memory may have any alignment.
template <bool kSwap>
HWY_INLINE void CopyPixels(const std::byte* from, std::byte* to, int count) {
    const auto copy = [&](int x) HWY_ATTR {
        const auto pixels = hn::LoadU(kBytes, reinterpret_cast<const std::uint8_t*>(from) + 4 * x);
        hn::StoreU(kSwap ? hn::BitCast(kBytes, SwapRedAndBlue(hn::BitCast(kWords, pixels))) : pixels, kBytes,
                   reinterpret_cast<std::uint8_t*>(to) + 4 * x);
    };
    if (count >= kLanes) {
        for (int x = 0; x < count - kLanes; x += kLanes) copy(x);
        copy(count - kLanes);
        return;
    }
    std::copy_n(from, 4 * count, to);
    for (int x = 0; kSwap && x < count; ++x) std::swap(to[4 * x], to[4 * x + 2]);
}

/// Four-byte pixels, from a top left corner.
struct Rows {
    std::byte* pixels;
    std::ptrdiff_t stride;

    Rows From(int x, int y) const { return {pixels + y * stride + 4 * x, stride}; }
};

inline Rows RowsOf(const PixelBuffer& buffer) { return {buffer.pixels, buffer.stride}; }
inline Rows RowsOf(std::uint32_t* pixels, int stride) { return {reinterpret_cast<std::byte*>(pixels), 4 * stride}; }

inline void CopyRows(Rows from, Rows to, int width, int height, bool swap) {
    for (int y = 0; y < height; ++y) {
        if (swap) CopyPixels<true>(from.From(0, y).pixels, to.From(0, y).pixels, width);
        else CopyPixels<false>(from.From(0, y).pixels, to.From(0, y).pixels, width);
    }
}

inline Texels WordsOf(const PixelBuffer& buffer) {
    return {reinterpret_cast<const std::uint32_t*>(buffer.pixels), buffer.stride / 4};
}

/// Paints on one block of pixels in the order R, G, B, A.
class Painter {
public:
    Painter(const Tile& tile, Block pixels, Canvas& canvas) : tile_(tile), pixels_(pixels), canvas_(canvas) {}

    /// `part` has a rectangle. `spans`, if given, take the place of a turned part's own. False if it is left to the
    /// general path.
    HWY_INLINE bool Paint(const Part& part, const Material& material, const Kernels& kernels, const Spans* spans) {
        const Placed& sprite = *part.sprite;
        const Brush brush{sprite.tint, &material.pipeline->recipe};
        const Block block = pixels_.Within(part);
        const int x = tile_.x + part.left, y = tile_.y + part.top;
        const Route route = sprite.GetRoute();
        if (route == Route::Copy) {
            const int column = x + (sprite.unit.shiftX >> kSubtexelBits),
                      row = y + (sprite.unit.shiftY >> kSubtexelBits);
            const Texels texels = Read(material, material.texels, column, row, block.width, block.height);
            kernels.copy(block, {texels.At(column, row), texels.stride}, brush);
        } else if (route == Route::Shifted) {
            Shift shift{
                {}, x * kSubtexels + sprite.unit.shiftX, y * kSubtexels + sprite.unit.shiftY, sprite.unit.limits};
            shift.texels =
                Read(material, material.texels, shift.x >> kSubtexelBits,
                     std::max<int>(shift.y >> kSubtexelBits, shift.limits.top), block.width + 1, block.height + 1);
            kernels.shift(block, shift, brush);
        } else if (route == Route::Solid) {
            kernels.fill(block, *WordsOf(material.texels).At(sprite.unit.limits.left, sprite.unit.limits.top), brush);
        } else {
            return route != Route::Shaded && material.order != TexelOrder::Decoded &&
                   PaintMapped(part, material, kernels, brush, spans);
        }
        return true;
    }

private:
    /// Texels as R, G, B, A. Those outside the given rectangle may hold anything, but a vector or a row more can be
    /// read.
    HWY_INLINE Texels Read(const Material& material, const PixelBuffer& level, int column, int row, int width,
                           int height) {
        return material.order == TexelOrder::Rgba ? WordsOf(level)
                                                  : Convert(material, level, column, row, width, height);
    }

    HWY_NOINLINE Texels Convert(const Material& material, const PixelBuffer& level, int column, int row, int width,
                                int height) {
        const std::size_t size = std::size_t(width) * (height + 1) + 4 * kMaxLanes;
        if (canvas_.window.size() < size) canvas_.window.resize(size);
        std::uint32_t* window = canvas_.window.data();
        height = std::min(height, level.height + 1 - row);
        if (material.order == TexelOrder::Bgra) {
            CopyRows(RowsOf(level).From(column, row), RowsOf(window, width), width, height, true);
        } else {
            const hn::Rebind<std::uint8_t, hn::ScalableTag<std::int32_t>> bytes;
            const std::uint32_t* palette = material.pipeline->palette;
            for (int y = 0; y < height; ++y) {
                const auto* indices = reinterpret_cast<const std::uint8_t*>(level.Row(row + y)) + column;
                for (int x = 0; x < width; x += kLanes)
                    hn::StoreU(hn::GatherIndex(kWords, palette, hn::PromoteTo(kInts, hn::LoadU(bytes, indices + x))),
                               kWords, window + y * width + x);
            }
        }
        return {window - (std::ptrdiff_t(row) * width + column), width};
    }

    /// False if the texels would take longer to convert than the general path takes.
    HWY_INLINE bool FindLevel(const Part& part, const Material& material, int index, Level& level) {
        const Mapping& mapping = *part.sprite->mapping;
        const PixelBuffer texels = index == 0 ? material.texels : material.texture->Texels(index);
        if (material.order == TexelOrder::Rgba) {
            level = {WordsOf(texels), FootprintOf(mapping, material, texels.width, texels.height)};
            return true;
        }
        level.footprint = FootprintOf(mapping, material, AreaFromAnchor(part, tile_), texels.width, texels.height);
        const Axis &x = level.footprint.x, &y = level.footprint.y;
        const int left = x.First(mapping.linear), width = x.Last(mapping.linear) - left + 2;
        const int top = y.First(mapping.linear), height = y.Last(mapping.linear) - top + 2;
        if (width * height > 8 * part.Width() * part.Height() + 1024) return false;
        level.texels = Convert(material, texels, left, top, width, height);
        return true;
    }

    HWY_NOINLINE bool PaintMapped(const Part& part, const Material& material, const Kernels& kernels, Brush brush,
                                  const Spans* spans) {
        const Mapping& mapping = *part.sprite->mapping;
        const bool mixes = mapping.levelFraction != 0;
        // Converted texels have one window, and a turned sprite mixes only filtered levels.
        if (mixes && (material.order != TexelOrder::Rgba || (mapping.turned && !mapping.linear))) return false;
        Level levels[2];
        for (int i = 0; i <= int(mixes); ++i)
            if (!FindLevel(part, material, mapping.level + i, levels[i])) return false;
        if (mapping.turned) {
            Spans own;
            if (!spans) FindSpans(part, tile_, own);
            PaintTurned(part, spans ? *spans : own, levels, kernels, brush);
            return true;
        }

        const auto draw = mapping.linear ? DrawStretched : DrawPicked;
        const Area area = AreaFromAnchor(part, tile_);
        const Block block = pixels_.Within(part);
        if (mixes) {
            const Block layer{canvas_.mixed.words, kTileStride, block.width, block.height};
            draw(layer, mapping, area, levels[0], *kOf<Blending::Replace, false>, {});
            draw(layer, mapping, area, levels[1], kKernelsOf<MixSink>, {mapping.levelFraction, nullptr});
            kernels.copy(block, {layer.pixels, kTileStride}, brush);
        } else {
            draw(block, mapping, area, levels[0], kernels, brush);
        }
        return true;
    }

    HWY_NOINLINE void PaintTurned(const Part& part, const Spans& spans, const Level* levels, const Kernels& kernels,
                                  Brush brush) {
        const Mapping& mapping = *part.sprite->mapping;
        const Axis &x = levels[0].footprint.x, &y = levels[0].footprint.y;
        const bool linear = mapping.linear, mixes = mapping.levelFraction != 0;
        const bool solid = !mixes && x.First(linear) == x.Last(linear) && y.First(linear) == y.Last(linear);
        ForEachList(part, tile_, spans, pixels_.stride, [&](const Fragments& list) HWY_ATTR {
            if (solid || !linear) {
                Words texels[Fragments::kCapacity];
                if (!solid) FetchFragments(list, mapping, levels[0], texels);
                for (int i = 0; solid && i < list.count; ++i)
                    texels[i] = hn::Set(kWords, *levels[0].texels.At(x.First(linear), y.First(linear)));
                return kernels.putPicked(pixels_.pixels, list, texels, brush);
            }
            Channels colors[Fragments::kCapacity], smaller[Fragments::kCapacity];
            FetchFragments(list, mapping, levels[0], colors);
            if (mixes) {
                FetchFragments(list, mapping, levels[1], smaller);
                const Shorts weight = MixWeight(hn::Set(kInts, mapping.levelFraction));
                for (int i = 0; i < list.count; ++i) colors[i] = Mix(colors[i], smaller[i], weight);
            }
            kernels.putFiltered(pixels_.pixels, list, colors, brush);
        });
    }

    const Tile& tile_;
    Block pixels_;
    Canvas& canvas_;
};

}  // namespace tessera::software::sprites::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
