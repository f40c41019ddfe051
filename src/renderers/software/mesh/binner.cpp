#include "renderers/software/mesh/binner.hpp"

#include <numeric>
#include <span>

namespace tessera::software {

void Binner::Begin(Chunk& chunk, const Targets& targets) {
    chunk_ = &chunk;
    sampleReach_ = SampleReach(targets.samples);
    entries_.Reset();
}

void Binner::BeginPiece() {
    const frame::RenderState& state = *chunk_->shadings.back().pipeline->state;
    shading_ = std::uint16_t(chunk_->shadings.size() - 1);
    cullMode_ = state.rasterizer.cullMode;
    clip_ = Bounds::Of(state.clip);
}

void Binner::AddTriangle(std::array<std::uint32_t, 3> corners) {
    const float* vertices = chunk_->vertices.Data();
    const std::int64_t area = SignedArea(vertices + corners[0], vertices + corners[1], vertices + corners[2]);
    if (area == 0 || Culls(area > 0)) return;
    if (area < 0) std::swap(corners[1], corners[2]);
    AddOutline(corners, Primitive::kLarge | (area < 0 ? Primitive::kBackFacing : 0),
               OutlineTriangle(vertices + corners[0], vertices + corners[1], vertices + corners[2], sampleReach_));
}

void Binner::AddLine(std::uint32_t from, std::uint32_t to, std::uint16_t flags) {
    const float* vertices = chunk_->vertices.Data();
    AddOutline({from, to, from}, flags | Primitive::kLine, OutlineLine(vertices + from, vertices + to));
}

void Binner::AddOutline(const std::array<std::uint32_t, 3>& corners, std::uint16_t flags, const Outline& outline) {
    const Bounds pixels = outline.pixels.Cut(clip_);
    if (pixels.IsEmpty()) return;
    const auto primitive = std::uint16_t(chunk_->primitives.Size());
    *chunk_->primitives.Append(1) = {corners, shading_, flags};
    for (int y = pixels.top >> kTileShift; y <= pixels.bottom >> kTileShift; ++y) {
        for (int x = pixels.left >> kTileShift; x <= pixels.right >> kTileShift; ++x) {
            const Bounds tile = Bounds::Of({x * kTileSide, y * kTileSide, kTileSide, kTileSide});
            if (outline.Touches(tile.Cut(pixels), sampleReach_)) *entries_.Append(1) = {TileCode(x, y), primitive};
        }
    }
}

void Binner::End() {
    chunk_->tiles = Bounds::Nothing();
    const auto count = std::uint32_t(entries_.Size());
    if (count == 0) return;
    const Entry* entries = entries_.Data();
    std::uint32_t* end = runEnds_.Reset(count);
    for (std::uint32_t i = 1; i < count; ++i) {
        *end = i;
        end += entries[i].tile != entries[i - 1].tile;
    }
    *end++ = count;
    const auto forEachRun = [&](const auto& visit) {
        std::uint32_t first = 0;
        for (const std::uint32_t last : std::span(runEnds_.Data(), end)) {
            visit(entries[first].tile & 255, entries[first].tile >> 8, first, last);
            first = last;
        }
    };
    Bounds tiles = Bounds::Nothing();
    forEachRun([&](int x, int y, std::uint32_t, std::uint32_t) { tiles = tiles.Joined({x, y, x, y}); });
    chunk_->tiles = tiles;

    // A counting sort. Placing the entries moves each start on to the next bin's, so they are counted one slot late.
    const int bins = tiles.IndexOf(tiles.right, tiles.bottom) + 1;
    std::uint32_t* starts = chunk_->binStarts.Reset(bins + 2);
    std::fill_n(starts, bins + 2, 0);
    forEachRun([&](int x, int y, std::uint32_t first, std::uint32_t last) {
        starts[tiles.IndexOf(x, y) + 2] += last - first;
    });
    std::partial_sum(starts, starts + bins + 2, starts);
    std::uint16_t* listed = chunk_->bins.Reset(count);
    forEachRun([&](int x, int y, std::uint32_t first, std::uint32_t last) {
        std::uint32_t& next = starts[tiles.IndexOf(x, y) + 1];
        for (std::uint32_t i = first; i < last; ++i) listed[next + i - first] = entries[i].primitive;
        next += last - first;
    });
}

}  // namespace tessera::software
