// The shape of what is visible in a source rectangle.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "renderers/software/sprites/opacity.hpp"
#include "renderers/software/sprites/scene.hpp"

namespace tessera::software::sprites {

/// How far, in texels, trimming stays clear of what is visible, to allow for rounding.
inline constexpr float kTrimSlack = 0.125f;

/// An octagon around the visible texels of a rectangle of an Opacity.
struct Silhouette {
    Area surveyed;
    /// Empty if nothing is visible.
    Area visible;
    /// Of column + row, and of column - row, counted from the corner of `surveyed`.
    std::int16_t leastSum, mostSum, leastDifference, mostDifference;
    bool opaque;
};

/// One thread's memory of the rectangles that it met lately.
class SilhouetteCache {
public:
    /// Null if the rectangle is empty, or so large that it is better judged tile by tile.
    const Silhouette* Find(const Opacity& opacity, Area area) {
        const auto key = std::bit_cast<std::uint64_t>(area);
        Entry& entry = entries_[(key + (opacity.Serial() << 10)) * 0x9E3779B97F4A7C15 >> (64 - kBits)];
        if (entry.serial == opacity.Serial() && std::bit_cast<std::uint64_t>(entry.silhouette.surveyed) == key)
            return &entry.silhouette;
        if (area.IsEmpty() || area.Width() > kLargestSide || area.Height() > kLargestSide) return nullptr;
        entry = {opacity.Serial(), Trace(opacity, area)};
        return &entry.silhouette;
    }

private:
    static constexpr int kBits = 11, kLargestSide = 160;

    struct Entry {
        std::uint64_t serial;
        Silhouette silhouette;
    };

    static Silhouette Trace(const Opacity& opacity, Area area);

    std::array<Entry, 1 << kBits> entries_{};
};

}  // namespace tessera::software::sprites
