// Paints the parts of a tile with the fused kernels, in memory that stays in the first-level cache.
#include <algorithm>
#include <ranges>

#include "renderers/software/depth_buffer.hpp"
#include "renderers/software/pixels/texture.hpp"
#include "renderers/software/sprites/footprint.hpp"
#include "renderers/software/sprites/stages.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "renderers/software/sprites/painting.cpp"
#include <hwy/foreach_target.h>

#include "renderers/software/sprites/depth_plane-inl.hpp"
#include "renderers/software/sprites/resampling-inl.hpp"
#include "simd/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::sprites::HWY_NAMESPACE {
namespace {

template <Blending kBlending, bool kTinted>
constexpr const Kernels* kOf = &kKernelsOf<Sink<kBlending, kTinted>>;

/// By blending, then by whether there is a tint.
constexpr const Kernels* kKernels[][2] = {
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

Rows RowsOf(const PixelBuffer& buffer) { return {buffer.pixels, buffer.stride}; }
Rows RowsOf(std::uint32_t* pixels, int stride) { return {reinterpret_cast<std::byte*>(pixels), 4 * stride}; }

void CopyRows(Rows from, Rows to, int width, int height, bool swap) {
    for (int y = 0; y < height; ++y) {
        if (swap) CopyPixels<true>(from.From(0, y).pixels, to.From(0, y).pixels, width);
        else CopyPixels<false>(from.From(0, y).pixels, to.From(0, y).pixels, width);
    }
}

Texels WordsOf(const PixelBuffer& buffer) {
    return {reinterpret_cast<const std::uint32_t*>(buffer.pixels), buffer.stride / 4};
}

class Painter {
public:
    Painter(const Scene& scene, const Tile& tile, Block pixels, Canvas& canvas)
        : scene_(scene), tile_(tile), pixels_(pixels), canvas_(canvas), materials_(scene.materials.data()) {}

    HWY_INLINE void Paint(const Part& part) {
        const Placed& first = *part.sprite;
        const Material& material = materials_[first.MaterialIndex()];
        const Blending blending = part.opaque && !material.hides ? Blending::Replace : material.blending;
        const Kernels& kernels = *kKernels[int(blending)][first.Has(Placed::kTinted)];
        const std::span small(&first, part.smallCount);
        if (small.empty()) Paint(part, material, kernels);
        else if (first.GetRoute() == Route::Copy && material.order == TexelOrder::Rgba)
            kernels.copyMany(small, tile_, pixels_, WordsOf(material.texels), &material.pipeline->recipe);
        else
            for (const Placed& sprite : small) Paint(tile_.Cut(sprite), material, kernels);
    }

private:
    HWY_INLINE void Paint(const Part& part, const Material& material, const Kernels& kernels) {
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
        } else if (route == Route::Shaded || !PaintMapped(part, material, kernels, brush)) {
            const Surface surface{reinterpret_cast<std::byte*>(pixels_.pixels), 4 * pixels_.stride, 4};
            scene_.shade(scene_, tile_, part, surface, canvas_.rows);
        }
    }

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

    HWY_NOINLINE bool PaintMapped(const Part& part, const Material& material, const Kernels& kernels, Brush brush) {
        const Mapping& mapping = *part.sprite->mapping;
        const bool mixes = mapping.levelFraction != 0;
        // Converted texels have one window, and a turned sprite mixes only filtered levels.
        if (mixes && (material.order != TexelOrder::Rgba || (mapping.outline && !mapping.linear))) return false;
        Level levels[2];
        for (int i = 0; i <= int(mixes); ++i)
            if (!FindLevel(part, material, mapping.level + i, levels[i])) return false;
        if (mapping.outline) {
            PaintTurned(part, levels, kernels, brush);
            return true;
        }

        const auto draw = mapping.linear ? DrawStretched : DrawPicked;
        const Area area = AreaFromAnchor(part, tile_);
        const Block block = pixels_.Within(part);
        if (mixes) {
            const Block layer{canvas_.layer.data(), kTileStride, block.width, block.height};
            draw(layer, mapping, area, levels[0], *kOf<Blending::Replace, false>, {});
            draw(layer, mapping, area, levels[1], kKernelsOf<MixSink>, {mapping.levelFraction, nullptr});
            kernels.copy(block, {layer.pixels, kTileStride}, brush);
        } else {
            draw(block, mapping, area, levels[0], kernels, brush);
        }
        return true;
    }

    HWY_NOINLINE void PaintTurned(const Part& part, const Level* levels, const Kernels& kernels, Brush brush) {
        const Mapping& mapping = *part.sprite->mapping;
        const Axis &x = levels[0].footprint.x, &y = levels[0].footprint.y;
        const bool linear = mapping.linear, mixes = mapping.levelFraction != 0;
        const bool solid = !mixes && x.First(linear) == x.Last(linear) && y.First(linear) == y.Last(linear);
        ForEachList(part, tile_, pixels_.stride, [&](const Fragments& list) HWY_ATTR {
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

    const Scene& scene_;
    const Tile& tile_;
    Block pixels_;
    Canvas& canvas_;
    const Material* materials_;
};

Area Overlap(Area a, Area b) {
    return {std::max(a.left, b.left), std::max(a.top, b.top), std::min(a.right, b.right), std::min(a.bottom, b.bottom)};
}

Area PaintedArea(const Tile& tile) {
    Area area = kNoArea;
    const auto add = [&](const Part& part) { area = Union(area, {part.left, part.top, part.right, part.bottom}); };
    for (const Part& part : tile.parts) {
        if (part.smallCount == 0) add(part);
        for (int i = 0; i < part.smallCount; ++i) add(tile.Cut(part.sprite[i]));
    }
    return area;
}

}  // namespace

void PaintTile(const Scene& scene, const Tile& tile, std::optional<std::uint32_t> clear, Canvas& canvas) {
    const Area whole = Area::Of(0, 0, tile.width, tile.height);
    const Rows target = RowsOf(scene.target).From(tile.x, tile.y), own = RowsOf(canvas.pixels.data(), kTileStride);
    const bool inPlace = scene.paintsInPlace && tile.x + tile.width + kMaxLanes <= scene.target.width;
    const Block pixels{inPlace ? reinterpret_cast<std::uint32_t*>(target.pixels) : canvas.pixels.data(),
                       inPlace ? std::int32_t(target.stride / 4) : kTileStride, whole.right, whole.bottom};
    const Area changed = clear || inPlace ? whole : PaintedArea(tile);
    const auto copy = [&](Rows from, Rows to, Area area) {
        CopyRows(from.From(area.left, area.top), to.From(area.left, area.top), area.Width(), area.Height(),
                 scene.target.format == SurfaceFormat::ColorBgra);
    };

    for (const Area block : tile.background) {
        const Area area = Overlap(block, changed);
        if (area.IsEmpty()) continue;
        if (clear) kOf<Blending::Replace, false>->fill(pixels.Within(area), *clear, {});
        else if (!inPlace) copy(target, own, area);
    }
    Painter painter(scene, tile, pixels, canvas);
    std::optional<DepthPlane> depth;
    for (const Part& part : tile.parts | std::views::reverse) {
        const frame::RenderState* state =
            scene.depth ? scene.materials[part.sprite->MaterialIndex()].pipeline->state : nullptr;
        const bool tested = state && state->depthStencil.depthEnable;
        if (tested && !depth) depth.emplace(*scene.depth, tile, canvas);
        if (tested && !depth->Test(part, *state)) continue;
        painter.Paint(part);
        if (tested) depth->Restore();
    }
    if (depth) depth->WriteBack();
    if (!inPlace) copy(own, target, changed);
}

}  // namespace tessera::software::sprites::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::software::sprites {

PaintFunction PickPainter(simd::Level level) { return TESSERA_SIMD_PICK(level, PaintTile); }

}  // namespace tessera::software::sprites
#endif
