#include "renderers/software/sprites/projection.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/vector_relational.hpp>

#include "frame/sprite_lowering.hpp"
#include "renderers/software/mesh/clipper.hpp"
#include "renderers/software/sprites/opacity.hpp"
#include "renderers/software/sprites/outline.hpp"

namespace tessera::software::sprites {
namespace {

constexpr std::size_t kVerticesEach = frame::kSpriteIndices.size();
static_assert(frame::kSpriteIndices == std::array<std::uint16_t, 6>{0, 1, 2, 3, 2, 1});

/// How far a corner may lie from the view's centre, in halves of the view.
constexpr float kFarthest = 0x1p20f;
/// The fused kernels wrap coordinates exactly up to this many texels.
constexpr float kReach = 0x1p20f;

bool IsOutOfView(const ProjectedQuad& quad) {
    const auto all = [&](auto outside) { return std::ranges::all_of(quad.positions, outside); };
    return all([](Vector4 p) { return p.z < 0; }) || all([](Vector4 p) { return p.z > p.w; }) ||
           all([](Vector4 p) { return p.x < -p.w; }) || all([](Vector4 p) { return p.x > p.w; }) ||
           all([](Vector4 p) { return p.y < -p.w; }) || all([](Vector4 p) { return p.y > p.w; });
}

/// NaN does.
bool NeedsClipping(Vector4 p) {
    return !(p.z >= 0 && p.z <= p.w && p.w >= kLeastW && p.w <= 1 / kLeastW &&
             std::abs(p.x) + std::abs(p.y) < kFarthest * p.w);
}

/// As nearly as the rounding of a transform allows.
bool IsParallelogram(const std::array<Vector4, 4>& p) {
    const Vector4 gap = glm::abs((p[0] + p[3]) - (p[1] + p[2])), size = glm::abs(p[0]) + glm::abs(p[3]);
    return gap.x + gap.y + gap.w <= 0x1p-16f * (size.x + size.y + size.w);
}

class Projector {
public:
    Projector(const Scene& scene, const Run& run, Chunk& chunk)
        : state_(*run.state),
          viewport_(MapViewport(state_.viewport, state_.pixelOffset)),
          material_(scene.materials[run.firstMaterial]),
          materialBits_(run.firstMaterial << Placed::kMaterialShift),
          size_(material_.texels.width, material_.texels.height),
          chunk_(chunk) {}

    /// False if nothing of it shows.
    bool Place(const ProjectedQuad& quad, Placed& placed) const {
        if (std::ranges::any_of(quad.positions, NeedsClipping)) return false;
        Corners at = Snap(quad);
        const auto pixels = [](const std::array<double, 4>& corners, int start, int size) {
            const auto [least, most] = std::ranges::minmax(corners);
            const auto pixel = [&](double side) {
                return int(std::ceil(std::clamp<double>(side / kSubpixels, start, start + size)));
            };
            return std::pair{pixel(least), pixel(most)};
        };
        const auto [left, right] = pixels(at.x, state_.clip.x, state_.clip.width);
        const auto [top, bottom] = pixels(at.y, state_.clip.y, state_.clip.height);
        placed.box = Area::Of(left, top, right, bottom);
        for (int i = 0; i < 4; ++i) at.x[i] -= left * kSubpixels, at.y[i] -= top * kSubpixels;
        const double area = (at.x[3] - at.x[0]) * (at.y[2] - at.y[1]) - (at.y[3] - at.y[0]) * (at.x[2] - at.x[1]);
        const CullMode face = area > 0 ? CullMode::CullClockwiseFace : CullMode::CullCounterClockwiseFace;
        if (placed.box.IsEmpty() || area == 0 || state_.rasterizer.cullMode == face) return false;

        Outline& outline = *chunk_.outlines.Append(1);
        Mapping& mapping = *chunk_.mappings.Append(1) = {.low = Vector2(-kReach) / size_,
                                                         .high = Vector2(kReach) / size_,
                                                         .anchorX = placed.box.left,
                                                         .anchorY = placed.box.top,
                                                         .linear = material_.linear,
                                                         .clockwise = area > 0,
                                                         .turned = true,
                                                         .projected = true,
                                                         .outline = &outline};
        if (!Map(quad, mapping, outline.divisor)) return false;
        const Vector4 sampled = glm::max(glm::abs(Vector4(quad.uvFrom, quad.uvTo)), glm::abs(quad.uvBounds));
        bool fused = material_.fused && material_.order == TexelOrder::Rgba &&
                     glm::all(glm::lessThan(sampled * Vector4(size_, size_), Vector4(kReach / 2)));
        if (material_.clampsToSource) {
            mapping.low = {quad.uvBounds.x, quad.uvBounds.y};
            mapping.high = {quad.uvBounds.z, quad.uvBounds.w};
            fused &= glm::all(glm::lessThanEqual(mapping.low, mapping.high));
        }
        TraceOutline(at, mapping, material_, nullptr, placed.box, false, outline);

        const bool small = placed.box.Width() * placed.box.Height() < kWorthCulling;
        const bool opaque = fused && !small && material_.opacity && material_.opacity->IsAllOpaque();
        placed.tint = quad.tint;
        placed.mapping = &mapping;
        placed.style = materialBits_ | std::uint32_t(fused ? Route::Turned : Route::Shaded) |
                       (quad.tint == ~0U ? 0U : Placed::kTinted) | (small ? Placed::kSmall : 0U) |
                       (opaque ? Placed::kOpaque : 0U);
        return true;
    }

private:
    /// Just where the corners of triangles would go: in subpixels from the centre of the target's first pixel.
    Corners Snap(const ProjectedQuad& quad) const {
        Corners at{};
        for (int i = 0; i < 4; ++i) {
            const Vector4 p = quad.positions[i];
            const Vector2 window = Vector2(p) * (1 / p.w) * Vector2(viewport_.scale) + Vector2(viewport_.offset);
            // Adding the rounder leaves no bits for a fraction.
            constexpr double kRounder = 0x1.8p52;
            at.x[i] = (window.x + kRounder) - kRounder;
            at.y[i] = (window.y + kRounder) - kRounder;
        }
        return at;
    }

    /// Inverts the map from the quad to the screen (Olano and Greer, 1997). False if it is seen edge on.
    bool Map(const ProjectedQuad& quad, Mapping& mapping, Divisor& divisor) const {
        const glm::dvec2 scale = glm::dvec2(viewport_.scale) / double{kSubpixels};
        const glm::dvec2 offset =
            glm::dvec2(viewport_.offset) / double{kSubpixels} - glm::dvec2(mapping.anchorX, mapping.anchorY);
        const auto homogeneous = [&](glm::dvec4 p) { return glm::dvec3(glm::dvec2(p) * scale + offset * p.w, p.w); };
        const auto& [a, b, c, d] = quad.positions;
        const glm::dvec3 first = homogeneous(a), across = homogeneous(b) - first, down = homogeneous(c) - first;
        const auto [nearest, farthest] = std::minmax({a.w, b.w, c.w, d.w});

        const glm::dvec3 normal = glm::cross(across, down);
        const double factor = nearest / glm::dot(normal, first);
        const glm::dvec2 from = quad.uvFrom, span = glm::dvec2(quad.uvTo) - from;
        const glm::dvec3 u = (glm::cross(down, first) * span.x + normal * from.x) * factor;
        const glm::dvec3 v = (glm::cross(first, across) * span.y + normal * from.y) * factor;
        const glm::dvec3 w = normal * factor;
        if (!glm::all(glm::lessThan(glm::abs(u) + glm::abs(v) + glm::abs(w), glm::dvec3(1e30)))) return false;
        mapping.perX = {u.x, v.x};
        mapping.perY = {u.y, v.y};
        mapping.origin = {u.z, v.z};
        divisor = {float(w.z), float(w.x), float(w.y), std::max(nearest / farthest / 2, 1e-20f)};
        return true;
    }

    const frame::RenderState& state_;
    ViewportMap viewport_;
    const Material& material_;
    std::uint32_t materialBits_;
    Vector2 size_;
    Chunk& chunk_;
};

}  // namespace

std::optional<ProjectedQuads> ProjectedQuads::Of(const FrameContext& context, const frame::MeshGeometry& mesh) {
    if (mesh.type != PrimitiveType::TriangleList || mesh.indices.bytes.count > 0 || mesh.arguments.bytes.count > 0 ||
        mesh.instances != 1 || mesh.streams.count != 1 || mesh.elements.count % kVerticesEach != 0)
        return {};
    const frame::VertexStream& stream = context.frame.streams[mesh.streams.first];
    const std::span records = context.BytesOf(stream.records);
    const std::uint64_t end = std::uint64_t{mesh.elements.first} + mesh.elements.count;
    if (stream.frequency != 0 || end * stream.stride > records.size()) return {};

    using Format = VertexElementFormat;
    constexpr Format kFormats[kInputCount] = {Format::Vector4, Format::Color, Format::Vector2, Format::Vector4};
    ProjectedQuads quads;
    quads.stride_ = stream.stride;
    quads.count_ = mesh.elements.count / kVerticesEach;
    for (const frame::VertexAttribute& attribute : mesh.attributes.In(context.frame.attributes)) {
        if (attribute.location >= kInputCount || attribute.format != kFormats[attribute.location] ||
            attribute.offset + std::size_t(ByteSize(attribute.format)) > stream.stride)
            return {};
        quads.inputs_[attribute.location] = records.data() + mesh.elements.first * quads.stride_ + attribute.offset;
    }
    if (!quads.inputs_[kPosition] || !quads.inputs_[kTint] || !quads.inputs_[kUv]) return {};
    return quads;
}

template <class T>
T ProjectedQuads::Read(Input input, std::size_t vertex) const {
    T value;
    std::memcpy(&value, inputs_[input] + vertex * stride_, sizeof value);
    return value;
}

ProjectedQuad ProjectedQuads::operator[](std::size_t index) const {
    const std::size_t first = index * kVerticesEach;
    return {{Read<Vector4>(kPosition, first), Read<Vector4>(kPosition, first + 1), Read<Vector4>(kPosition, first + 2),
             Read<Vector4>(kPosition, first + 3)},
            Read<Vector2>(kUv, first),
            Read<Vector2>(kUv, first + 3),
            inputs_[kUvBounds] ? Read<Vector4>(kUvBounds, first) : Vector4(0),
            Read<std::uint32_t>(kTint, first)};
}

bool ProjectedQuads::IsSprite(std::size_t index) const {
    const ProjectedQuad quad = (*this)[index];
    const std::size_t first = index * kVerticesEach;
    // The first vertex of each triangle gives its bounds.
    bool alike = !inputs_[kUvBounds] || Read<Vector4>(kUvBounds, first + 3) == quad.uvBounds;
#pragma GCC unroll 6
    for (std::size_t vertex = 0; vertex < kVerticesEach; ++vertex) {
        const int corner = frame::kSpriteIndices[vertex];
        const Vector2 uv{(corner & 1 ? quad.uvTo : quad.uvFrom).x, (corner & 2 ? quad.uvTo : quad.uvFrom).y};
        alike &= Read<std::uint32_t>(kTint, first + vertex) == quad.tint && Read<Vector2>(kUv, first + vertex) == uv &&
                 (vertex < 4 || Read<Vector4>(kPosition, first + vertex) == quad.positions[corner]);
    }
    if (!alike) return false;
    return std::ranges::any_of(quad.positions, NeedsClipping) ? IsOutOfView(quad) : IsParallelogram(quad.positions);
}

bool ProjectedQuads::AreSprites() const {
    for (std::size_t index = 0; index < count_; ++index)
        if (!IsSprite(index)) return false;
    return true;
}

Placed* PlaceProjected(const Scene& scene, const Run& run, std::size_t first, std::size_t end, Chunk& chunk,
                       Placed* next) {
    const Projector projector(scene, run, chunk);
    for (std::size_t index = first; index < end; ++index) next += projector.Place((*run.projected)[index], *next);
    return next;
}

}  // namespace tessera::software::sprites
