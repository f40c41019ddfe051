// Paints the parts of a tile, in the target itself or in memory that stays in the cache.
#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "renderers/software/sprites/footprint.hpp"
#include "renderers/software/sprites/stages.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "renderers/software/sprites/painting.cpp"
#include <hwy/foreach_target.h>

#include "renderers/software/sprites/depth_stencil-inl.hpp"
#include "renderers/software/sprites/float_painter-inl.hpp"
#include "renderers/software/sprites/painter-inl.hpp"
#include "renderers/software/sprites/sample_planes-inl.hpp"
#include "simd/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::sprites::HWY_NAMESPACE {
namespace {

/// Takes each part to the path that suits it and the target.
class PartPainter {
public:
    /// `pixels` are in the scene's format. With more than one of `planes`, they are the canvas's.
    PartPainter(const Scene& scene, const Tile& tile, const PixelBuffer& pixels, int planes, Canvas& canvas)
        : scene_(scene),
          tile_(tile),
          canvas_(canvas),
          materials_(scene.materials.data()),
          pixels_{reinterpret_cast<std::uint32_t*>(pixels.pixels), std::int32_t(pixels.stride) / scene.pixelBytes,
                  std::int16_t(tile.width), std::int16_t(tile.height)},
          layer_{canvas.layer.words, kTileStride, pixels_.width, pixels_.height},
          planes_(planes) {}

    HWY_INLINE void PaintAll() {
        const bool plain = planes_ == 1 && scene_.BlendsBytes() && !scene_.depth;
        Painter painter(tile_, pixels_, canvas_);
        for (const Part *front = tile_.parts.data(), *end = front + tile_.parts.size(); end != front;) {
            const Part& part = *--end;
            const Placed& first = *part.sprite;
            if (first.GetRoute() == Route::Shaded && planes_ == 1) {
                while (end != front && end[-1].sprite->GetRoute() == Route::Shaded) --end;
                Shade({end, &part + 1}, scene_.depth ? &canvas_.tests : nullptr);
                continue;
            }
            const Material& material = materials_[first.MaterialIndex()];
            const Blending blending = part.opaque ? Blending::Replace : material.blending;
            const Kernels& kernels = *kKernels[int(blending)][first.Has(Placed::kTinted)];
            if (plain && part.smallCount > 0 && first.GetRoute() == Route::Copy && material.order == TexelOrder::Rgba) {
                kernels.copyMany({&first, part.smallCount}, tile_, pixels_, WordsOf(material.texels),
                                 &material.pipeline->recipe);
                continue;
            }
            for (int i = 0; i < std::max<int>(part.smallCount, 1); ++i) {
                const Part each = part.smallCount == 0 ? part : tile_.Cut(part.sprite[i]);
                if (!plain || material.order == TexelOrder::Decoded) PaintRare(each, material, kernels);
                else if (!painter.Paint(each, material, kernels, nullptr)) Shade({&each, 1}, nullptr);
            }
        }
    }

private:
    std::byte* Bytes() const { return reinterpret_cast<std::byte*>(pixels_.pixels); }

    HWY_NOINLINE void Shade(std::span<const Part> parts, TestPlanes* tests) {
        scene_.shade(scene_, tile_, {parts, Bytes(), pixels_.stride, tests}, canvas_.rows);
    }

    HWY_NOINLINE bool PaintOn(Block block, const Part& part, const Material& material, const Kernels& kernels,
                              const Spans* spans = nullptr) {
        return Painter(tile_, block, canvas_).Paint(part, material, kernels, spans);
    }

    HWY_NOINLINE void PaintRare(const Part& part, const Material& material, const Kernels& kernels) {
        if (planes_ > 1) return PaintSamples(part, material);
        const auto paint = [&]() HWY_ATTR {
            if (!PaintOn(pixels_, part, material, kernels)) Shade({&part, 1}, nullptr);
        };
        const frame::RenderState& state = *material.pipeline->state;
        if (scene_.depth && IsTested(state.depthStencil))
            PaintTested(part, tile_, state, canvas_.tests, pixels_.pixels, paint);
        else if (scene_.BlendsBytes() && material.order != TexelOrder::Decoded) paint();
        else if (!PaintInFloats(part, material)) Shade({&part, 1}, nullptr);
    }

    HWY_NOINLINE bool PaintInFloats(const Part& part, const Material& material) {
        FloatPainter painter(scene_, tile_, part, material, Bytes(), pixels_.stride);
        if (material.order == TexelOrder::Decoded) return painter.PaintResampled();
        if (!PaintOn(layer_, part, material, *kOf<Blending::Replace, false>)) return false;
        painter.PaintFetched(layer_.pixels);
        return true;
    }

    /// Finds a part's colours once, and blends them into the plane of each sample that it covers.
    void PaintSamples(const Part& part, const Material& material) {
        const Placed& sprite = *part.sprite;
        const bool soft = sprite.Has(Placed::kSoft),
                   turned = sprite.GetRoute() > Route::Shifted && sprite.mapping->turned;
        std::array<Part, kMaxSamples> covered;
        std::array<Spans, kMaxSamples> spans;
        for (int sample = 0; sample < planes_; ++sample) {
            const glm::ivec2 offset = soft ? SampleOffset(planes_, sample) : glm::ivec2{0};
            covered[sample] = soft ? CutToSample(part, tile_, offset) : part;
            if (turned) FindSpans(covered[sample], tile_, spans[sample], glm::dvec2(offset) / double{kSubpixels});
        }
        Spans all;
        if (turned) Unite(part, std::span(covered).first(planes_), spans.data(), all);
        const Spans* given = turned ? &all : nullptr;
        if (!PaintOn(layer_, part, material, *kKernels[int(Blending::Replace)][sprite.Has(Placed::kTinted)], given))
            scene_.shade(scene_, tile_,
                         {{&part, 1}, reinterpret_cast<std::byte*>(layer_.pixels), kTileStride, nullptr, given, true},
                         canvas_.rows);

        const Kernels& kernels = *kKernels[int(part.opaque ? Blending::Replace : material.blending)][false];
        const Brush untinted{~0U, &material.pipeline->recipe};
        for (int sample = 0; sample < planes_; ++sample) {
            const Part& each = covered[sample];
            const Block plane{canvas_.pixels[sample].words, kTileStride, pixels_.width, pixels_.height};
            if (each.Width() <= 0 || each.Height() <= 0) continue;
            if (!turned) {
                kernels.copy(plane.Within(each), {layer_.Within(each).pixels, kTileStride}, untinted);
                continue;
            }
            ForEachList(each, tile_, spans[sample], kTileStride, [&](const Fragments& list) HWY_ATTR {
                Words colors[Fragments::kCapacity];
                for (int i = 0; i < list.count; ++i) colors[i] = hn::LoadU(kWords, layer_.pixels + list.offset[i]);
                kernels.putPicked(plane.pixels, list, colors, untinted);
            });
        }
    }

    /// Spans of `whole` that hold those of all its `pieces`.
    static void Unite(const Part& whole, std::span<const Part> pieces, const Spans* spans, Spans& all) {
        all.toTile = spans[0].toTile;
        std::ranges::fill(all.lefts, whole.right - all.toTile);
        std::ranges::fill(all.rights, whole.left - all.toTile);
        for (const Part& piece : pieces) {
            for (int row = 0, at = piece.top - whole.top; row < piece.Height(); ++row, ++at) {
                all.lefts[at] = std::min(all.lefts[at], spans->lefts[row]);
                all.rights[at] = std::max(all.rights[at], spans->rights[row]);
            }
            ++spans;
        }
    }

    const Scene& scene_;
    const Tile& tile_;
    Canvas& canvas_;
    const Material* materials_;
    Block pixels_, layer_;
    int planes_;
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
    // In whole vectors, for the planes of samples.
    return Area::Of(area.left & -kMaxLanes, area.top, std::min((area.right + kMaxLanes - 1) & -kMaxLanes, tile.width),
                    area.bottom);
}

/// Between the target and a canvas.
void CopyArea(const PixelBuffer& from, const PixelBuffer& to, Area area, std::ptrdiff_t pixelBytes) {
    if (pixelBytes == 4)
        return CopyRows(RowsOf(from).From(area.left, area.top), RowsOf(to).From(area.left, area.top), area.Width(),
                        area.Height(), from.format != to.format);
    for (int y = area.top; y < area.bottom; ++y)
        std::memcpy(to.Row(y) + area.left * pixelBytes, from.Row(y) + area.left * pixelBytes,
                    area.Width() * pixelBytes);
}

}  // namespace

void PaintTile(const Scene& scene, const Tile& tile, const Filler* clear, Canvas& canvas) {
    const int planes = scene.samples && SamplePlanes(scene, tile).AreNeeded() ? scene.samples->SampleCount() : 1;
    const bool inPlace = scene.paintsInPlace && planes == 1 &&
                         tile.x + tile.width + kMaxLanes <= scene.target.width + scene.spareColumns;
    const std::ptrdiff_t pixelBytes = scene.pixelBytes;
    const PixelBuffer target{scene.target.Row(tile.y) + tile.x * pixelBytes, tile.width, tile.height,
                             scene.target.stride, scene.target.format};
    Plane* own = inPlace ? nullptr : canvas.pixels.Reset(std::max(planes, scene.pixelBytes / 4));
    const PixelBuffer pixels = inPlace ? target
                                       : PixelBuffer{reinterpret_cast<std::byte*>(own), tile.width, tile.height,
                                                     kTileStride * pixelBytes, scene.format};
    const Area changed = clear || inPlace ? Area::Of(0, 0, tile.width, tile.height) : PaintedArea(tile);

    for (const Area block : tile.background) {
        const Area area = Overlap(block, changed);
        if (area.IsEmpty()) continue;
        if (clear) clear->Fill(pixels, {area.left, area.top, area.Width(), area.Height()});
        else if (!inPlace) CopyArea(target, pixels, area, pixelBytes);
    }
    if (planes > 1) SamplePlanes(scene, tile).Load(own, changed);
    if (scene.depth) canvas.tests.Load(scene, tile);
    PartPainter(scene, tile, pixels, planes, canvas).PaintAll();
    if (scene.depth) canvas.tests.Store(scene, tile);
    if (planes > 1) SamplePlanes(scene, tile).Store(own, changed);
    if (!inPlace) CopyArea(pixels, target, changed, pixelBytes);
}

}  // namespace tessera::software::sprites::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::software::sprites {

PaintFunction PickPainter(simd::Level level) { return TESSERA_SIMD_PICK(level, PaintTile); }

}  // namespace tessera::software::sprites
#endif
