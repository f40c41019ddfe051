#include "toolkit/sprite_sorter.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace tessera {
namespace {

/// Below this, clearing the radix sort's counters costs more than comparing.
constexpr std::size_t kRadixSortFrom = 256;

std::uint32_t KeyOf(const frame::SpriteQuad& quad, SpriteSortMode mode) {
    if (mode == SpriteSortMode::Texture) return quad.texture;
    // Adding zero makes -0 equal to +0. The flips make a float's bits rise with its value.
    const auto bits = std::bit_cast<std::uint32_t>(quad.depth + 0.0f);
    const std::uint32_t rising = bits >> 31 ? ~bits : bits | 1U << 31;
    return mode == SpriteSortMode::FrontToBack ? rising : ~rising;
}

}  // namespace

void SpriteSorter::Sort(std::vector<frame::SpriteQuad>& quads, SpriteSortMode mode) {
    if (mode == SpriteSortMode::Deferred || mode == SpriteSortMode::Immediate) return;
    order_.resize(quads.size());
    for (std::size_t i = 0; i < quads.size(); ++i) order_[i] = std::uint64_t(KeyOf(quads[i], mode)) << 32 | i;
    if (std::ranges::is_sorted(order_)) return;

    if (order_.size() < kRadixSortFrom) std::ranges::sort(order_);
    else RadixSort();
    sorted_.clear();
    sorted_.reserve(quads.size());
    for (const std::uint64_t entry : order_) sorted_.push_back(quads[std::uint32_t(entry)]);
    quads.swap(sorted_);
}

void SpriteSorter::RadixSort() {
    constexpr int kDigitBits = 11;
    spareOrder_.resize(order_.size());
    for (int shift = 32; shift < 64; shift += kDigitBits) {
        const auto digit = [shift](std::uint64_t entry) { return entry >> shift & ((1 << kDigitBits) - 1); };
        std::array<std::uint32_t, 1 << kDigitBits> places{};
        for (const std::uint64_t entry : order_) ++places[digit(entry)];
        if (places[digit(order_.front())] == order_.size()) continue;
        std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
        for (const std::uint64_t entry : order_) spareOrder_[places[digit(entry)]++] = entry;
        order_.swap(spareOrder_);
    }
}

}  // namespace tessera
