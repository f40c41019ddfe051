#include "renderers/software/mesh/clipper.hpp"

#include <algorithm>
#include <cmath>
#include <glm/mat3x3.hpp>

namespace tessera::software {
namespace {

constexpr int kPlanes = 7;
constexpr std::uint32_t kNotStored = ~0U;

bool Rejected(std::int32_t all, std::int32_t any) { return (all & ~kBeyondGuardBand) || (any & kNotFinite); }

}  // namespace

/// In doubles, since a far-off vertex leaves a float too few bits for the part that is on screen.
struct Clipper::Corner {
    glm::dvec4 position;
    /// Screen-linear ones are multiplied by w, which makes them linear in clip space.
    std::array<double, shader::kLocationRows> varyings;
    /// Where its window position already is. Neighbours that are not clipped use that one, so it must not change.
    std::uint32_t stored;
};

Clipper::Corner Clipper::CornerAt(std::uint32_t vertex) const {
    Corner corner;
    for (int axis = 0; axis < 4; ++axis) corner.position[axis] = space_.position[axis][vertex];
    const float* varyings = &chunk_.vertices[space_.Stored(vertex) + kVertexVaryings];
    for (int i = 0; i < pipeline_.varyings.linearEnd; ++i)
        corner.varyings[i] = varyings[i] * (i < pipeline_.varyings.perspectiveEnd ? 1 : corner.position.w);
    corner.stored = space_.Stored(vertex);
    return corner;
}

double Clipper::Distance(const Corner& corner, int plane) const {
    const glm::dvec4& p = corner.position;
    const Vector2 guard = pipeline_.viewport.guardBand;
    switch (plane) {
        case 0: return p.z;
        case 1: return p.w - p.z;
        case 2: return guard.x * p.w + p.x;
        case 3: return guard.x * p.w - p.x;
        case 4: return guard.y * p.w + p.y;
        case 5: return guard.y * p.w - p.y;
        default: return p.w - kLeastW;
    }
}

/// Always from the inside out, so that two triangles cut their shared edge at the same point.
Clipper::Corner Clipper::Intersect(const Corner& inside, const Corner& outside, int plane) const {
    const double near = Distance(inside, plane), far = Distance(outside, plane);
    const double outer = near / (near - far), inner = far / (far - near);
    Corner corner;
    corner.position = inside.position * inner + outside.position * outer;
    for (int i = 0; i < pipeline_.varyings.linearEnd; ++i)
        corner.varyings[i] = inside.varyings[i] * inner + outside.varyings[i] * outer;
    corner.stored = kNotStored;

    // Puts it exactly on the plane: between two huge ends, rounding can be larger than the whole view.
    glm::dvec4& p = corner.position;
    const Vector2 guard = pipeline_.viewport.guardBand;
    if (plane < 2) p.z = plane * p.w;
    else if (plane < 6) p[plane / 2 - 1] = (plane % 2 ? 1.0 : -1.0) * guard[plane / 2 - 1] * p.w;
    else p.w = kLeastW;
    return corner;
}

std::uint32_t Clipper::Store(const Corner& corner, std::uint32_t provoking) {
    const Varyings& varyings = pipeline_.varyings;
    const bool hasFlat = varyings.linearEnd < varyings.count;
    if (corner.stored != kNotStored && !hasFlat) return corner.stored;

    const auto stored = std::uint32_t(chunk_.vertices.Size());
    float* vertex = chunk_.vertices.Append(space_.stride);
    std::copy_n(&chunk_.vertices[space_.Stored(provoking)], space_.stride, vertex);
    if (corner.stored != kNotStored) {
        std::copy_n(&chunk_.vertices[corner.stored], kVertexVaryings + varyings.linearEnd, vertex);
        return stored;
    }
    const ViewportMap& viewport = pipeline_.viewport;
    const double inverseW = 1 / corner.position.w;
    for (const int axis : {kVertexX, kVertexY}) {
        const double guard = viewport.guardBand[axis];
        const double device = std::clamp(corner.position[axis] * inverseW, -guard, guard);
        vertex[axis] =
            std::bit_cast<float>(std::int32_t(std::lrint(device * viewport.scale[axis] + viewport.offset[axis])));
    }
    vertex[kVertexZ] = float(std::clamp(corner.position.z * inverseW, 0.0, 1.0) * viewport.scale.z + viewport.offset.z);
    vertex[kVertexInverseW] = float(inverseW);
    for (int i = 0; i < varyings.linearEnd; ++i)
        vertex[kVertexVaryings + i] = float(corner.varyings[i] * (i < varyings.perspectiveEnd ? 1 : inverseW));
    return stored;
}

void Clipper::AddTriangle(const std::uint32_t* corners) {
    const std::int32_t a = space_.flags[corners[0]], b = space_.flags[corners[1]], c = space_.flags[corners[2]];
    if (Rejected(a & b & c, a | b | c)) return;

    // Sutherland and Hodgman's method. Each plane makes two corners and adds at most one to the polygon.
    std::array<Corner, 3 + 2 * kPlanes> pool;
    std::array<const Corner*, 3 + kPlanes> polygon{}, next{};
    int pooled = 0, count = 0;
    for (; count < 3; ++count) polygon[count] = &(pool[pooled++] = CornerAt(corners[count]));
    for (int plane = 0; plane < kPlanes; ++plane) {
        int kept = 0, crossings = 0;
        for (int i = 0; i < count; ++i) {
            const Corner &from = *polygon[i], &to = *polygon[(i + 1) % count];
            const bool fromInside = Distance(from, plane) >= 0, toInside = Distance(to, plane) >= 0;
            // Only rounding, in a polygon with next to no area, can make it cross a third time.
            if (fromInside != toInside && ++crossings > 2) return;
            if (fromInside && kept < int(next.size())) next[kept++] = &from;
            if (fromInside != toInside && kept < int(next.size()))
                next[kept++] = &(pool[pooled++] = fromInside ? Intersect(from, to, plane) : Intersect(to, from, plane));
        }
        if (kept < 3) return;
        polygon = next;
        count = kept;
    }

    std::array<std::uint32_t, polygon.size()> stored{};
    for (int i = 0; i < count; ++i) stored[i] = Store(*polygon[i], corners[0]);
    for (int i = 2; i < count; ++i) binner_.AddTriangle({stored[0], stored[i - 1], stored[i]});
}

void Clipper::AddWireframe(const std::uint32_t* corners) {
    // This determinant gives the winding even where a corner is behind the eye (Olano and Greer, 1997).
    glm::dmat3 columns;
    for (int i = 0; i < 3; ++i)
        columns[i] = {space_.position[0][corners[i]], space_.position[1][corners[i]], space_.position[3][corners[i]]};
    const double volume = glm::determinant(columns);
    if (!std::isfinite(volume) || binner_.Culls(volume < 0) || (volume == 0 && binner_.Culls(true))) return;
    for (int i = 0; i < 3; ++i)
        AddLine(corners[i], corners[(i + 1) % 3], corners[0], volume < 0 ? 0 : Primitive::kBackFacing);
}

void Clipper::AddLine(std::uint32_t from, std::uint32_t to, std::uint32_t provoking, std::uint16_t flags) {
    const std::int32_t a = space_.flags[from], b = space_.flags[to];
    if (Rejected(a & b, a | b)) return;
    if (!((a | b) & kNeedsClipping) && (from == provoking || pipeline_.varyings.linearEnd == pipeline_.varyings.count))
        return binner_.AddLine(space_.Stored(from), space_.Stored(to), flags);

    Corner start = CornerAt(from), end = CornerAt(to);
    for (int plane = 0; plane < kPlanes; ++plane) {
        const bool startInside = Distance(start, plane) >= 0, endInside = Distance(end, plane) >= 0;
        if (!startInside && !endInside) return;
        if (!startInside) start = Intersect(end, start, plane);
        if (!endInside) end = Intersect(start, end, plane);
    }
    const std::uint32_t storedStart = Store(start, provoking);
    binner_.AddLine(storedStart, Store(end, provoking), flags);
}

}  // namespace tessera::software
