// Key frames, and the transforms that they make.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "tessera/math.hpp"

namespace tessera::content {

struct Pose {
    Vector3 translation{0};
    Vector4 rotation{0, 0, 0, 1};  ///< a quaternion
    Vector3 scale{1};

    Matrix ToMatrix() const;
};

enum class Interpolation { Step, Linear, Spherical, CubicSpline };

struct Track {
    Interpolation interpolation = Interpolation::Linear;
    /// Not empty, and never falling.
    std::vector<float> times;
    /// For each time a value; for a spline, an incoming tangent, a value and an outgoing tangent.
    std::vector<float> values;

    /// `value` has as many numbers as each of the track's.
    void Sample(float time, std::span<float> value) const;
};

/// What one animation does to one node.
struct NodeTracks {
    std::optional<Track> translation, rotation, scale, morphWeights;

    bool Moves() const { return translation || rotation || scale; }
    Pose Sample(Pose rest, float time) const;
};

/// By node.
using Clip = std::map<int, NodeTracks>;

}  // namespace tessera::content
