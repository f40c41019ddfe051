// Cuts primitives to the depth range and the guard band.
#pragma once

#include <array>
#include <cstdint>

#include "renderers/software/mesh/binner.hpp"

namespace tessera::software {

/// Where a vertex lies. A primitive is invisible if all its vertices share a bit other than kBeyondGuardBand.
enum ClipFlags : std::int32_t {
    kLeftOfView = 1,
    kRightOfView = 2,
    kBelowView = 4,
    kAboveView = 8,
    kBeforeNear = 16,
    kBeyondFar = 32,
    kBeyondGuardBand = 64,
    /// NaN or infinite; its primitives are dropped.
    kNotFinite = 128,
    kNeedsClipping = kBeforeNear | kBeyondFar | kBeyondGuardBand | kNotFinite,
};

/// Anything nearer the eye's plane has no usable window position.
inline constexpr float kLeastW = 1e-30f;

/// One piece's vertices as the vertex shader left them, by their number in the piece.
struct ClipSpace {
    std::array<Scratch<float>, 4> position;
    Scratch<std::int32_t> flags;
    /// Where vertex n is stored in the chunk: `first + n * stride`.
    std::uint32_t first = 0, stride = 0;

    std::uint32_t Stored(std::uint32_t vertex) const { return first + vertex * stride; }
};

/// Hands what is left of each primitive to the binner. Corners are numbers in the piece.
class Clipper {
public:
    Clipper(const ClipSpace& space, const Pipeline& pipeline, Chunk& chunk, Binner& binner)
        : space_(space), pipeline_(pipeline), chunk_(chunk), binner_(binner) {}

    void AddTriangle(const std::uint32_t* corners);
    void AddWireframe(const std::uint32_t* corners);
    /// `provoking` gives the flat varyings.
    void AddLine(std::uint32_t from, std::uint32_t to, std::uint32_t provoking, std::uint16_t flags);

private:
    struct Corner;

    Corner CornerAt(std::uint32_t vertex) const;
    double Distance(const Corner& corner, int plane) const;
    Corner Intersect(const Corner& inside, const Corner& outside, int plane) const;
    std::uint32_t Store(const Corner& corner, std::uint32_t provoking);

    const ClipSpace& space_;
    const Pipeline& pipeline_;
    Chunk& chunk_;
    Binner& binner_;
};

}  // namespace tessera::software
