// Morphing and skinning, on plain floats.
#pragma once

#include <cstddef>
#include <span>

#include "simd/level.hpp"

namespace tessera::content {

struct WeightedOffsets {
    const float* offsets;
    float weight;
};

/// Four joint numbers and four weights for each vertex.
struct Influences {
    const float* joints;
    const float* weights;
};

/// Changed in place. `normals` and `tangents` may be null; a tangent's fourth number is left alone.
struct SkinnedArrays {
    float *positions, *normals, *tangents;
    std::size_t count;
};

struct DeformKernels {
    /// `result` is `rest` plus each of the offsets in turn, for `count` floats.
    void (*morph)(const float* rest, std::span<const WeightedOffsets> targets, std::size_t count, float* result);
    /// `matrices` has 16 floats for each joint. Directions are not normalised, as in the skinning shaders.
    void (*skin)(const float* matrices, std::span<const Influences> sets, const SkinnedArrays& vertices);
};

const DeformKernels& DeformKernelsFor(simd::Level level);

}  // namespace tessera::content
