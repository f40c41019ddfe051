#include "content/models/animation.hpp"

#include <algorithm>
#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "base/trigonometry.hpp"

namespace tessera::content {
namespace {

/// Along the shorter arc. glm's slerp calls the C library, whose last bit differs between machines.
Vector4 Slerp(Vector4 from, Vector4 to, float t) {
    if (glm::dot(from, to) < 0) to = -to;
    // Newton's method finds the half angle from half the chord, which is at most sin 45 degrees.
    const float halfChord = std::min(glm::length(to - from) / 2, 0.75f);
    float half = halfChord;
    for (int step = 0; step < 4; ++step) {
        const SineCosine guess = SinCos(half);
        half -= (guess.sine - halfChord) / guess.cosine;
    }
    if (!(half > 1e-4f)) return glm::mix(from, to, t);
    return (from * SinCos(2 * half * (1 - t)).sine + to * SinCos(2 * half * t).sine) / SinCos(2 * half).sine;
}

}  // namespace

Matrix Pose::ToMatrix() const {
    Matrix matrix = glm::mat4_cast(glm::normalize(glm::quat(rotation.w, rotation.x, rotation.y, rotation.z)));
    for (int axis = 0; axis < 3; ++axis) matrix[axis] *= scale[axis];
    matrix[3] = Vector4(translation, 1);
    return matrix;
}

void Track::Sample(float time, std::span<float> value) const {
    const bool spline = interpolation == Interpolation::CubicSpline;
    const std::ptrdiff_t width = std::ssize(value);
    const auto valueAt = [&](std::size_t key) { return values.data() + (spline ? 3 * key + 1 : key) * width; };

    const std::size_t next = std::ranges::upper_bound(times, time) - times.begin();
    const float* from = valueAt(next == 0 ? 0 : next - 1);
    if (next == 0 || next == times.size() || interpolation == Interpolation::Step) {
        std::copy_n(from, width, value.begin());
        return;
    }

    const float* to = valueAt(next);
    const float span = times[next] - times[next - 1], t = (time - times[next - 1]) / span, s = 1 - t;
    if (interpolation == Interpolation::Spherical) {
        const Vector4 rotation = Slerp(glm::make_vec4(from), glm::make_vec4(to), t);
        std::copy_n(glm::value_ptr(rotation), width, value.begin());
        return;
    }
    for (std::ptrdiff_t i = 0; i < width; ++i) {
        value[i] = spline ? s * s * ((1 + 2 * t) * from[i] + t * span * from[i + width]) +
                                t * t * ((1 + 2 * s) * to[i] - s * span * to[i - width])
                          : s * from[i] + t * to[i];
    }
}

Pose NodeTracks::Sample(Pose rest, float time) const {
    if (translation) translation->Sample(time, {glm::value_ptr(rest.translation), 3});
    if (rotation) rotation->Sample(time, {glm::value_ptr(rest.rotation), 4});
    if (scale) scale->Sample(time, {glm::value_ptr(rest.scale), 3});
    return rest;
}

}  // namespace tessera::content
