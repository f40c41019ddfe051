// Lists placed sprites by tile, with a counting sort that keeps their order.
#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>
#include <span>

#include "base/prefetch.hpp"
#include "renderers/software/sprites/stages.hpp"

namespace tessera::software::sprites {
namespace {

constexpr std::size_t kMostInEntry = std::numeric_limits<decltype(Part::smallCount)>::max();
constexpr std::size_t kPrefetchBytes = 512;

/// The same for boxes that touch the same tiles.
std::uint64_t TileKey(Area box) {
    constexpr auto kLast = std::bit_cast<std::uint64_t>(Area{0, 0, 1, 1});
    constexpr auto kTiles = std::bit_cast<std::uint64_t>(Area{-kTileWidth, -kTileHeight, -kTileWidth, -kTileHeight});
    return (std::bit_cast<std::uint64_t>(box) - kLast) & kTiles;
}

Area TilesOf(Area box) {
    return Area::Of(unsigned(box.left) / kTileWidth, unsigned(box.top) / kTileHeight,
                    unsigned(box.right - 1) / kTileWidth + 1, unsigned(box.bottom - 1) / kTileHeight + 1);
}

template <class Visit>
void ForEachTile(Area tiles, int tileColumns, Visit visit) {
    for (int row = tiles.top; row < tiles.bottom; ++row)
        for (int column = tiles.left; column < tiles.right; ++column) visit(row * tileColumns + column);
}

void FindGroups(Chunk& chunk) {
    const Placed* placed = chunk.placed.Data();
    const std::size_t count = chunk.placed.Size();

    Chunk::Entry* groups = chunk.groups.Reset(count);
    Area* groupTiles = chunk.groupTiles.Reset(count + kMaxLanes);
    std::size_t groupCount = 0;
    Area bounds = kNoArea;
    std::uint64_t pixels = 0;
    for (std::size_t first = 0, end = 0; first < count; first = end) {
        const Placed& leader = placed[first];
        const bool leads = leader.Has(Placed::kSmall) && leader.GetRoute() <= Route::Shifted;
        const std::size_t limit = leads ? std::min(count, first + kMostInEntry) : 0;
        const std::uint64_t key = TileKey(leader.box);
        for (++end; end < limit && placed[end].style == leader.style && TileKey(placed[end].box) == key;) ++end;

        const Area tiles = TilesOf(leader.box);
        PrefetchForWriting(groupTiles + groupCount, kPrefetchBytes);
        groupTiles[groupCount] = tiles;
        groups[groupCount++] = {std::uint16_t(first), std::uint16_t(end - first)};
        bounds = Union(bounds, tiles);
        pixels += (end - first) * unsigned(leader.box.Width() * leader.box.Height());
    }
    chunk.bounds = bounds;
    chunk.pixels = pixels;
    chunk.groups.Truncate(groupCount);
}

}  // namespace

void ListByTile(const Scene& scene, Chunk& chunk) {
    FindGroups(chunk);
    const std::span groups(chunk.groups.Data(), chunk.groups.Size());
    const std::span groupTiles(chunk.groupTiles.Data(), groups.size());
    chunk.starts.clear();
    if (groups.empty() || groups.size() * chunk.bounds.Width() * chunk.bounds.Height() <= Chunk::kMostSearched) return;

    const int columns = scene.tileColumns;
    chunk.starts.resize(columns * scene.tileRows + 1);
    std::uint32_t* starts = chunk.starts.data();
    for (const Area tiles : groupTiles) ForEachTile(tiles, columns, [&](int tile) { ++starts[tile]; });
    std::inclusive_scan(chunk.starts.begin(), chunk.starts.end(), chunk.starts.begin());
    Chunk::Entry* entries = chunk.entries.Reset(chunk.starts.back());
    for (std::size_t i = groups.size(); i-- > 0;)
        ForEachTile(groupTiles[i], columns, [&, group = groups[i]](int tile) { entries[--starts[tile]] = group; });
}

}  // namespace tessera::software::sprites
