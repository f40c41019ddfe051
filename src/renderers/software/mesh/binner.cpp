#include "renderers/software/mesh/binner.hpp"

#include <numeric>
#include <span>

namespace tessera::software {

void Binner::Begin(Chunk& chunk, const Targets& targets) {
    chunk_ = &chunk;
    sampleReach_ = SampleReach(targets.samples);
    entries_.Reset();
    tiles_ = Bounds::Nothing();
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
    const std::uint16_t primitive = Store(corners, flags);
    Cover(
        {pixels.left >> kTileShift, pixels.top >> kTileShift, pixels.right >> kTileShift, pixels.bottom >> kTileShift});
    for (int y = pixels.top >> kTileShift; y <= pixels.bottom >> kTileShift; ++y) {
        for (int x = pixels.left >> kTileShift; x <= pixels.right >> kTileShift; ++x) {
            const Bounds tile = Bounds::Of({x * kTileSide, y * kTileSide, kTileSide, kTileSide});
            if (outline.Touches(tile.Cut(pixels), sampleReach_)) List(primitive, x, y);
        }
    }
}

void Binner::End() {
    const std::span<const Entry> entries(entries_.Data(), entries_.Size());
    const Bounds tiles = chunk_->tiles = entries.empty() ? Bounds::Nothing() : tiles_;
    if (entries.empty()) return;

    // A counting sort. Placing the entries moves each start on to the next bin's, so they are counted one slot late.
    const int bins = chunk_->BinAt(tiles.right, tiles.bottom) + 1;
    std::uint32_t* starts = chunk_->binStarts.Reset(bins + 2);
    std::fill_n(starts, bins + 2, 0);
    const int columns = tiles.right - tiles.left + 1, origin = tiles.top * columns + tiles.left;
    for (const Entry entry : entries) ++starts[entry.y * columns + entry.x - origin + 2];
    std::partial_sum(starts, starts + bins + 2, starts);
    std::uint16_t* listed = chunk_->bins.Reset(entries.size());
    for (const Entry entry : entries) listed[starts[entry.y * columns + entry.x - origin + 1]++] = entry.primitive;
}

}  // namespace tessera::software
