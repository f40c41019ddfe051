#include "renderers/software/sprites/silhouette.hpp"

#include <algorithm>
#include <limits>

namespace tessera::software::sprites {
namespace {

struct Interval {
    int least = std::numeric_limits<std::int16_t>::max(), most = std::numeric_limits<std::int16_t>::min();

    void Add(int low, int high) { least = std::min(least, low), most = std::max(most, high); }
};

}  // namespace

Silhouette SilhouetteCache::Trace(const Opacity& opacity, Area area) {
    constexpr int kRows = Opacity::kGroupRows;
    Interval columns, rows, sums, differences;
    std::uint32_t soft = 0;
    for (int group = area.top & -kRows; group < area.bottom; group += kRows) {
        const std::uint32_t inside = RowBits(std::max(area.top - group, 0), std::min(area.bottom - group, kRows));
        const std::uint32_t* words = opacity.Visible(area.left, group);
        for (int x = 0; x < area.Width(); ++x) {
            soft |= inside & ~words[x + opacity.PlaneStride()];
            const std::uint32_t visible = words[x] & inside;
            if (visible == 0) continue;
            const int first = group - area.top + std::countr_zero(visible);
            const int last = group - area.top + kRows - 1 - std::countl_zero(visible);
            columns.Add(x, x);
            rows.Add(first, last);
            sums.Add(x + first, x + last);
            differences.Add(x - last, x - first);
        }
    }
    if (columns.least > columns.most) return {.surveyed = area};
    return {area,
            Area::Of(area.left + columns.least, area.top + rows.least, area.left + columns.most + 1,
                     area.top + rows.most + 1),
            std::int16_t(sums.least),
            std::int16_t(sums.most),
            std::int16_t(differences.least),
            std::int16_t(differences.most),
            soft == 0};
}

}  // namespace tessera::software::sprites
