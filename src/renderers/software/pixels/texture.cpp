#include "renderers/software/pixels/texture.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/fail.hpp"
#include "base/large_vector.hpp"
#include "renderers/software/pixels/blender.hpp"
#include "renderers/software/pixels/sampler.hpp"
#include "renderers/software/pixels/texel_spans.hpp"

namespace tessera::software {
namespace {

using frame::TextureShape;
using shader::kBatchLanes;

constexpr std::size_t kCacheLine = Pages::kCacheLine;
/// Texels are copied, and mips generated, in bands of about this many.
constexpr int kTexelsPerJob = 16384, kTexelsWorthSharing = 4 * kTexelsPerJob;

SurfaceFormat StoredFormat(const frame::TextureDesc& desc) {
    if (desc.depth != DepthFormat::None) return SurfaceFormat::Single;
    return IsCompressed(desc.format) ? SurfaceFormat::Color : desc.format;
}

TexelLayout LayOut(const frame::TextureDesc& desc) {
    const SurfaceFormat format = StoredFormat(desc);
    const int texelBytes = Describe(format).blockBytes;
    const bool mips = desc.levels > 1;
    const std::size_t columns = desc.width + 2 + (mips ? TexelLayout::kLevelGap * desc.levels : 0);
    // An odd number of cache lines, so that a column of texels spreads over all of a cache's sets.
    const std::size_t pitch = ((columns * texelBytes + kCacheLine - 1) / kCacheLine | 1) * kCacheLine / texelBytes;
    const std::size_t layerPitch = pitch * (desc.height + 2 + (mips ? desc.HeightAt(1) + 2 : 0));
    const std::size_t origin = pitch + kCacheLine;
    if (origin + layerPitch * desc.layers > UINT32_MAX)
        Fail<NotSupportedError>("a texture of {} x {} x {} has more texels than the software renderer can address",
                                desc.width, desc.height, desc.layers);
    return {.format = format,
            .texelBytes = texelBytes,
            .width = desc.width,
            .height = desc.height,
            .layers = desc.layers,
            .levels = desc.levels,
            .pitch = std::uint32_t(pitch),
            .layerPitch = std::uint32_t(layerPitch),
            .baseOrigin = std::uint32_t(origin),
            .mipOrigin = std::uint32_t(origin + (desc.height + 2) * pitch + desc.width - TexelLayout::kLevelGap)};
}

frame::TextureRegion WholeLevel(const frame::TextureDesc& desc, int level) {
    return {
        .level = level, .width = desc.WidthAt(level), .height = desc.HeightAt(level), .layers = desc.LayersAt(level)};
}

std::size_t RowBytes(const PixelBuffer& view) { return std::size_t(view.width) * Describe(view.format).blockBytes; }

void CopyRows(const std::byte* from, std::ptrdiff_t fromStride, std::byte* to, std::ptrdiff_t toStride,
              const PixelBuffer& shape) {
    const std::size_t bytes = RowBytes(shape);
    for (int y = 0; y < shape.height; ++y) std::memcpy(to + y * toStride, from + y * fromStride, bytes);
}

/// Calls `work(band, offset)` for parts of `region` that have one layer and whole blocks. `offset` is the band's in the
/// region's tightly packed bytes.
template <class Work>
void ForEachBand(const frame::TextureRegion& region, SurfaceFormat format, WorkerPool* workers, const Work& work) {
    const int rows = 4 * std::max(1, kTexelsPerJob / 4 / region.width), bands = (region.height + rows - 1) / rows;
    const auto run = [&](int job, int /*thread*/) {
        const int layer = job / bands, top = job % bands * rows;
        work(frame::TextureRegion{region.texture, region.level, region.x, region.y + top, region.layer + layer,
                                  region.width, std::min(rows, region.height - top)},
             ByteSize(format, region.width, region.height) * layer + ByteSize(format, region.width, top));
    };
    if (workers && std::int64_t{region.width} * region.height * region.layers >= kTexelsWorthSharing)
        return workers->ForEach(bands * region.layers, run);
    for (int job = 0; job < bands * region.layers; ++job) run(job, 0);
}

/// A line of texels, each `step` bytes after the last.
struct Line {
    std::byte* first;
    std::ptrdiff_t step;
};

void CopyLine(Line from, Line to, int count, int texelBytes) {
    for (int i = 0; i < count; ++i) {
        // The usual size is spelled out, so that it is one move and not a call.
        if (texelBytes == 4) std::memcpy(to.first + i * to.step, from.first + i * from.step, 4);
        else std::memcpy(to.first + i * to.step, from.first + i * from.step, texelBytes);
    }
}

enum Side { Left, Right, Top, Bottom };

/// The texels along a side, left to right or top to bottom: `outward` is 0 for the edge and 1 for its guards.
Line SideOf(const PixelBuffer& face, Side side, int outward, int texelBytes) {
    const std::ptrdiff_t across = side == Left || side == Top ? -outward : face.width - 1 + outward;
    if (side == Left || side == Right) return {face.pixels + across * texelBytes, face.stride};
    return {face.pixels + across * face.stride, texelBytes};
}

struct Neighbor {
    int face;
    Side side;
    bool reversed;
};

/// What lies beyond each side of each face, in the order of CubeMapFace.
constexpr Neighbor kNeighbors[6][4] = {
    {{4, Right, false}, {5, Left, false}, {2, Right, true}, {3, Right, false}},
    {{5, Right, false}, {4, Left, false}, {2, Left, false}, {3, Left, true}},
    {{1, Top, false}, {0, Top, true}, {5, Top, true}, {4, Top, false}},
    {{1, Bottom, true}, {0, Bottom, false}, {4, Bottom, false}, {5, Bottom, true}},
    {{1, Right, false}, {0, Left, false}, {2, Bottom, false}, {3, Top, false}},
    {{0, Right, false}, {1, Left, false}, {2, Top, true}, {3, Bottom, true}},
};

}  // namespace

Texture::Texture(const frame::TextureDesc& desc, simd::Level level)
    : desc_(desc), level_(level), spans_(TexelSpansFor(level)), layout_(LayOut(desc)) {
    texels_ = Pages((layout_.baseOrigin + std::size_t(layout_.layerPitch) * desc.layers) * layout_.texelBytes, kMargin);
    layout_.memory = texels_.Bytes().data();
    PreferHugePages(layout_.memory, texels_.Bytes().size());
    if (desc.depth != DepthFormat::None) {
        // With its guards.
        Filler(Vector4(1), layout_.format, level).Fill(Texels(), {0, 0, desc.width + 1, desc.height + 1});
    } else if (IsCompressed(desc.format)) {
        std::size_t bytes = 0;
        for (int mip = 0; mip < desc.levels; ++mip) {
            blockOffsets_.push_back(bytes);
            bytes += ByteSize(desc.format, desc.WidthAt(mip), desc.HeightAt(mip)) * desc.LayersAt(mip);
        }
        blocks_ = Pages(bytes);
    }
}

PixelBuffer Texture::Texels(int level, int layer) const {
    if (adopted_ && level == 0) return *adopted_;
    const std::size_t index = layout_.Origin(level) + std::size_t(layout_.layerPitch) * layer;
    return {layout_.memory + index * layout_.texelBytes, desc_.WidthAt(level), desc_.HeightAt(level), layout_.Stride(),
            layout_.format};
}

PixelBuffer Texture::View(const frame::TextureRegion& region) const {
    const PixelBuffer whole = Texels(region.level, region.layer);
    return {whole.Row(region.y) + region.x * layout_.texelBytes, region.width, region.height, whole.stride,
            whole.format};
}

PixelBuffer Texture::StoredView(const frame::TextureRegion& region) const {
    if (blockOffsets_.empty()) return View(region);
    const int width = desc_.WidthAt(region.level), height = desc_.HeightAt(region.level);
    const std::size_t offset = blockOffsets_[region.level] + ByteSize(desc_.format, width, height) * region.layer +
                               ByteSize(desc_.format, width, region.y) + ByteSize(desc_.format, region.x, 1);
    return {&blocks_.Bytes()[offset], (region.width + 3) / 4, (region.height + 3) / 4,
            std::ptrdiff_t(ByteSize(desc_.format, width, 1)), desc_.format};
}

void Texture::Upload(const frame::TextureRegion& region, std::span<const std::byte> bytes, WorkerPool* workers) {
    ForEachBand(region, desc_.format, workers, [&](const frame::TextureRegion& band, std::size_t offset) {
        const PixelBuffer to = StoredView(band);
        CopyRows(&bytes[offset], std::ptrdiff_t(RowBytes(to)), to.pixels, to.stride, to);
        if (!blockOffsets_.empty()) spans_.decompress(desc_.format, &bytes[offset], View(band));
    });
    Changed(region);
}

void Texture::Read(const frame::TextureRegion& region, std::span<std::byte> bytes, WorkerPool* workers) const {
    ForEachBand(region, desc_.format, workers, [&](const frame::TextureRegion& band, std::size_t offset) {
        const PixelBuffer from = StoredView(band);
        CopyRows(from.pixels, from.stride, &bytes[offset], std::ptrdiff_t(RowBytes(from)), from);
    });
}

void Texture::Copy(const Texture& source, const frame::TextureRegion& from, const frame::TextureRegion& to,
                   WorkerPool* workers) {
    const PixelBuffer read = source.View(from);
    ForEachBand(to, desc_.format, workers, [&](const frame::TextureRegion& band, std::size_t /*offset*/) {
        const PixelBuffer written = View(band);
        CopyRows(read.Row(band.y - to.y), read.stride, written.pixels, written.stride, written);
    });
    Changed(to);
}

void Texture::Touch() {
    for (int level = 0; level < (desc_.storage ? desc_.levels : 1); ++level) Changed(WholeLevel(desc_, level));
}

std::vector<frame::TextureRegion> Texture::ChangesSince(std::uint64_t version) const {
    std::vector<frame::TextureRegion> regions;
    if (version > 0 && version_ - version <= changes_.size()) {
        std::int64_t spare = std::int64_t{desc_.width} * desc_.height;
        while (version < version_) {
            const frame::TextureRegion& region = regions.emplace_back(changes_[++version % changes_.size()]);
            spare -= std::int64_t{region.width} * region.height;
        }
        if (spare >= 0) return regions;
    }
    regions.clear();
    for (int level = 0; level < desc_.levels; ++level) regions.push_back(WholeLevel(desc_, level));
    return regions;
}

void Texture::Changed(const frame::TextureRegion& region) {
    changes_[++version_ % changes_.size()] = region;
    if (!putsOffGuards_) WriteGuards(region);
}

void Texture::KeepGuards() {
    if (!std::exchange(putsOffGuards_, false)) return;
    for (int level = 0; level < desc_.levels; ++level) WriteGuards(WholeLevel(desc_, level));
}

void Texture::WriteGuards(const frame::TextureRegion& region) {
    if (!desc_.sampled || adopted_) return;
    if (desc_.shape == TextureShape::Cube) return JoinFaces(region.level);
    if (region.x > 0 && region.y > 0) return;
    for (int layer = 0; layer < region.layers; ++layer) RepeatEdges(region.level, region.layer + layer);
}

void Texture::RepeatEdges(int level, int layer) {
    const PixelBuffer texels = Texels(level, layer);
    CopyLine(SideOf(texels, Left, 0, layout_.texelBytes), SideOf(texels, Right, 1, layout_.texelBytes), texels.height,
             layout_.texelBytes);
    std::memcpy(texels.Row(texels.height), texels.Row(0), RowBytes(texels) + layout_.texelBytes);
}

void Texture::JoinFaces(int level) {
    const int size = desc_.WidthAt(level), texelBytes = layout_.texelBytes;
    for (int face = 0; face < 6; ++face) {
        const PixelBuffer texels = Texels(level, face);
        for (const Side side : {Left, Right, Top, Bottom}) {
            const Neighbor& neighbor = kNeighbors[face][side];
            Line from = SideOf(Texels(level, neighbor.face), neighbor.side, 0, texelBytes);
            if (neighbor.reversed) from = {from.first + (size - 1) * from.step, -from.step};
            CopyLine(from, SideOf(texels, side, 1, texelBytes), size, texelBytes);
        }
        // No texel lies across a corner, so the face's own stands in.
        for (const Side side : {Top, Bottom}) {
            const Line edge = SideOf(texels, side, 0, texelBytes), guards = SideOf(texels, side, 1, texelBytes);
            CopyLine({edge.first, (size - 1) * edge.step}, {guards.first - texelBytes, (size + 1) * guards.step}, 2,
                     texelBytes);
        }
    }
}

void Texture::GenerateMips(WorkerPool& workers) {
    for (int level = 1; level < desc_.levels; ++level) {
        const int height = desc_.HeightAt(level), layers = desc_.LayersAt(level);
        const int rowsPerJob = std::max(1, kTexelsPerJob / desc_.WidthAt(level));
        const int bands = (height + rowsPerJob - 1) / rowsPerJob;
        workers.ForEach(bands * layers, [&](int job, int /*thread*/) {
            const int firstRow = job % bands * rowsPerJob;
            ShrinkRows(level, job / bands, firstRow, std::min(height, firstRow + rowsPerJob));
        });
        Changed(WholeLevel(desc_, level));
    }
}

void Texture::ShrinkRows(int level, int layer, int firstRow, int endRow) {
    const bool volume = desc_.shape == TextureShape::Volume;
    const PixelBuffer from = Texels(level - 1, layer), to = Texels(level, layer);
    if (IsByteColor(to.format) && !volume && from.width == 2 * to.width && from.height == 2 * to.height) {
        for (int y = firstRow; y < endRow; ++y)
            spans_.halveBytes(from.Row(2 * y), from.Row(2 * y + 1), to.width, to.Row(y));
        return;
    }

    // As a GPU does it: one linear sample of the larger level at each texel's centre.
    TexelLayout source = layout_;
    if (!volume) source.memory += std::size_t(layout_.layerPitch) * layer * layout_.texelBytes;
    source.levels = level;
    SamplerState state = SamplerState::LinearClamp;
    state.maxMipLevel = level - 1;
    Sampler sampler(source, volume ? TextureShape::Volume : TextureShape::Flat, state, level_);
    sampler.roundsToBytes = false;
    const auto center = [](int texel, int size) { return (float(texel) + 0.5f) / float(size); };
    shader::Row u, v, w, rgba[4];
    std::ranges::fill(w.lanes, center(layer, desc_.LayersAt(level)));
    for (int x = 0; x < to.width; x += kBatchLanes) {
        const int count = std::min(kBatchLanes, to.width - x);
        for (int i = 0; i < kBatchLanes; ++i) u.lanes[i] = center(x + i, to.width);
        for (int y = firstRow; y < endRow; ++y) {
            std::ranges::fill(v.lanes, center(y, to.height));
            sampler.sample(sampler, {.count = count,
                                     .coordinates = {u.lanes, v.lanes, w.lanes},
                                     .results = {rgba[0].lanes, rgba[1].lanes, rgba[2].lanes, rgba[3].lanes}});
            spans_.EncodeExactly(to.format, rgba, count, to.Row(y) + x * layout_.texelBytes);
        }
    }
}

void Texture::Adopt(const PixelBuffer& memory) {
    adopted_ = memory;
    Touch();
}

}  // namespace tessera::software
