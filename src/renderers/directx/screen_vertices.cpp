#include "renderers/directx/screen_vertices.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

namespace tessera::directx {
namespace {

/// In viewports. Direct3D clips what is left to the rectangle.
constexpr float kGuardBand = 4;
/// A point is inside if its dot product with each is not negative.
constexpr Vector4 kPlanes[] = {{0, 0, 1, 0},           {0, 0, -1, 1},         {1, 0, 0, kGuardBand},
                               {-1, 0, 0, kGuardBand}, {0, 1, 0, kGuardBand}, {0, -1, 0, kGuardBand}};

/// A convex polygon, or with two corners a line. Each plane adds at most one corner, but for rounding.
struct Polygon {
    std::array<ShadedVertex, 16> corners;
    std::size_t count = 0;

    void Add(const ShadedVertex& corner) {
        if (count < corners.size()) corners[count++] = corner;
    }
};

/// Always from the inside, so that neighbours agree on the point.
ShadedVertex Crossing(const ShadedVertex& inside, const ShadedVertex& outside, const Vector4& plane) {
    const double within = glm::dot(glm::dvec4(inside.position), glm::dvec4(plane));
    const double share = within / (within - glm::dot(glm::dvec4(outside.position), glm::dvec4(plane)));
    return {glm::mix(inside.position, outside.position, share), glm::mix(inside.color, outside.color, share),
            glm::mix(inside.specularAndFog, outside.specularAndFog, share), glm::mix(inside.uv, outside.uv, share)};
}

/// Sutherland and Hodgman's algorithm.
void Clip(Polygon& polygon, const Vector4& plane) {
    const auto isInside = [&](const ShadedVertex& vertex) { return glm::dot(vertex.position, plane) >= 0; };
    if (std::ranges::all_of(std::span(polygon.corners).first(polygon.count), isInside)) return;
    Polygon kept;
    for (std::size_t i = 0; i < polygon.count; ++i) {
        const ShadedVertex &from = polygon.corners[i], &to = polygon.corners[(i + 1) % polygon.count];
        if (isInside(from)) kept.Add(from);
        const bool returnsAlongLine = polygon.count == 2 && i == 1;
        if (isInside(from) != isInside(to) && !returnsAlongLine)
            kept.Add(isInside(from) ? Crossing(from, to, plane) : Crossing(to, from, plane));
    }
    polygon = kept;
}

D3DTLVERTEX Project(const ShadedVertex& vertex, const Viewport& viewport, float pixelOffset) {
    const float inverseW = 1 / vertex.position.w;
    const Vector3 device = Vector3(vertex.position) * inverseW;
    D3DTLVERTEX result;
    // Direct3D puts a pixel's centre on whole numbers.
    result.sx = float(viewport.x) + (1 + device.x) * 0.5F * float(viewport.width) + (pixelOffset - 0.5F);
    result.sy = float(viewport.y) + (1 - device.y) * 0.5F * float(viewport.height) + (pixelOffset - 0.5F);
    result.sz = viewport.minDepth + std::clamp(device.z, 0.0F, 1.0F) * (viewport.maxDepth - viewport.minDepth);
    result.rhw = inverseW;
    result.color = PackColor(vertex.color);
    // XNA scales the highlight by alpha. Direct3D keeps in its alpha how much of the colour the fog leaves.
    result.specular = PackColor({Vector3(vertex.specularAndFog) * vertex.color.w, 1 - vertex.specularAndFog.w});
    result.tu = vertex.uv.x;
    result.tv = vertex.uv.y;
    return result;
}

void Bias(std::span<D3DTLVERTEX, 3> triangle, const RasterizerState& state) {
    const auto edge = [&](int to) {
        return Vector3(triangle[to].sx - triangle[0].sx, triangle[to].sy - triangle[0].sy,
                       triangle[to].sz - triangle[0].sz);
    };
    const Vector3 normal = glm::abs(glm::cross(edge(1), edge(2)));
    const float slope = normal.z > 0 ? std::max(normal.x, normal.y) / normal.z : 0;
    for (D3DTLVERTEX& corner : triangle)
        corner.sz = std::clamp(corner.sz + state.depthBias + state.slopeScaleDepthBias * slope, 0.0F, 1.0F);
}

}  // namespace

D3DCOLOR PackColor(Vector4 color) {
    const Color bytes = Color::FromVector(color);
    return D3DCOLOR{bytes.a} << 24 | bytes.r << 16 | bytes.g << 8 | bytes.b;
}

void ToScreen(const ShadedBatch& batch, const frame::RenderState& state, float pixelOffset,
              std::vector<D3DTLVERTEX>& list) {
    list.clear();
    const bool biased = state.rasterizer.depthBias != 0 || state.rasterizer.slopeScaleDepthBias != 0;
    for (auto corners = batch.corners; !corners.empty(); corners = corners.subspan(batch.cornersEach)) {
        Polygon polygon;
        Vector4 zeros(0);
        for (const std::uint32_t corner : corners.first(batch.cornersEach)) {
            polygon.Add(batch.vertices[corner]);
            zeros += 0.0F * batch.vertices[corner].position;
        }
        if (zeros != Vector4(0)) continue;
        for (const Vector4& plane : kPlanes) Clip(polygon, plane);
        const std::span kept = std::span(polygon.corners).first(polygon.count);
        if (std::ranges::any_of(kept, [](const ShadedVertex& corner) { return !(corner.position.w > 1e-30F); }))
            continue;

        for (std::size_t last = batch.cornersEach - 1; last < kept.size(); ++last) {
            if (batch.cornersEach == 3) list.push_back(Project(kept[0], state.viewport, pixelOffset));
            for (const std::size_t corner : {last - 1, last})
                list.push_back(Project(kept[corner], state.viewport, pixelOffset));
            if (biased && batch.cornersEach == 3) Bias(std::span(list).last<3>(), state.rasterizer);
        }
    }
}

}  // namespace tessera::directx
