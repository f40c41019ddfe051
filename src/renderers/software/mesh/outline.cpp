#include "renderers/software/mesh/outline.hpp"

#include <algorithm>
#include <cstdlib>

namespace tessera::software {
namespace {

constexpr int kHalfPixel = kSubpixels / 2;

using Point = glm::ivec2;

Point PointOf(const float* vertex) { return {FixedAt(vertex, kVertexX), FixedAt(vertex, kVertexY)}; }
int PixelAtOrAfter(int subpixel) { return (subpixel + kSubpixels - 1) >> kSubpixelBits; }
int PixelAtOrBefore(int subpixel) { return subpixel >> kSubpixelBits; }
/// Half-way goes up or left.
int NearestPixel(int subpixel) { return (subpixel + kHalfPixel - 1) >> kSubpixelBits; }

Edge EdgeThrough(Point point, int a, int b) { return {a, b, -(std::int64_t{a} * point.x + std::int64_t{b} * point.y)}; }

Edge TriangleEdge(Point from, Point to) {
    Edge edge = EdgeThrough(from, from.y - to.y, to.x - from.x);
    const bool topOrLeft = edge.a > 0 || (edge.a == 0 && edge.b > 0);
    edge.c -= topOrLeft ? 0 : 1;
    return edge;
}

/// A diamond has its two lower sides and its bottom corner and, for a steep line, its right corner.
bool InDiamond(Point point, bool steep) {
    const Point offset = point - Point(NearestPixel(point.x), NearestPixel(point.y)) * kSubpixels;
    const int distance = std::abs(offset.x) + std::abs(offset.y);
    return distance < kHalfPixel || (distance == kHalfPixel && (offset.y > 0 || (steep && offset.x == kHalfPixel)));
}

}  // namespace

bool Outline::Touches(const Bounds& area, int sampleReach) const {
    return std::ranges::all_of(edges, [&](const Edge& edge) {
        const std::int64_t reach = std::int64_t{std::abs(edge.a) + std::abs(edge.b)} * sampleReach;
        return edge.AtPixel(edge.a > 0 ? area.right : area.left, edge.b > 0 ? area.bottom : area.top) + reach >= 0;
    });
}

std::int64_t SignedArea(const float* first, const float* second, const float* third) {
    const Point u = PointOf(second) - PointOf(first), v = PointOf(third) - PointOf(first);
    return std::int64_t{u.x} * v.y - std::int64_t{v.x} * u.y;
}

Outline OutlineTriangle(const float* first, const float* second, const float* third, int sampleReach) {
    const Point p = PointOf(first), q = PointOf(second), r = PointOf(third);
    const std::array edges{TriangleEdge(q, r), TriangleEdge(r, p), TriangleEdge(p, q)};
    const float perArea = kSubpixels / float(SignedArea(first, second, third));
    return {edges,
            {PixelAtOrAfter(std::min({p.x, q.x, r.x}) - sampleReach),
             PixelAtOrAfter(std::min({p.y, q.y, r.y}) - sampleReach),
             PixelAtOrBefore(std::max({p.x, q.x, r.x}) + sampleReach),
             PixelAtOrBefore(std::max({p.y, q.y, r.y}) + sampleReach)},
            Vector2(edges[1].a, edges[1].b) * perArea,
            Vector2(edges[2].a, edges[2].b) * perArea};
}

Outline OutlineLine(const float* from, const float* to) {
    const Point start = PointOf(from), end = PointOf(to), span = end - start;
    const bool steep = std::abs(span.y) > std::abs(span.x);
    const int major = steep ? 1 : 0, minor = 1 - major;
    if (span[major] == 0) return {{}, Bounds::Nothing(), {}, {}};
    const int direction = span[major] > 0 ? 1 : -1;

    // Along the major axis: the first pixel whose diamond a line from this point would leave.
    const auto firstLeft = [&](Point point) {
        if (InDiamond(point, steep)) return NearestPixel(point[major]);
        return direction > 0 ? PixelAtOrAfter(point[major]) : PixelAtOrBefore(point[major]);
    };
    const int first = firstLeft(start), last = firstLeft(end) - direction;
    Point low{0}, high{0};
    low[major] = direction > 0 ? first : last;
    high[major] = direction > 0 ? last : first;
    low[minor] = PixelAtOrBefore(std::min(start[minor], end[minor])) - 1;
    high[minor] = PixelAtOrAfter(std::max(start[minor], end[minor])) + 1;

    // Across it: a band one pixel thick, which has its upper or left side.
    Point normal{0};
    normal[minor] = std::abs(span[major]);
    normal[major] = -direction * span[minor];
    Edge before = EdgeThrough(start, normal.x, normal.y), after = EdgeThrough(start, -normal.x, -normal.y);
    before.c += std::int64_t{normal[minor]} * kHalfPixel;
    after.c += std::int64_t{normal[minor]} * kHalfPixel - 1;

    Vector2 weight{0};
    weight[major] = kSubpixels / float(span[major]);
    return {{before, after, Edge{}}, {low.x, low.y, high.x, high.y}, weight, Vector2{0}};
}

}  // namespace tessera::software
