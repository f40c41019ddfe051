#include "tessera/math.hpp"

#include <algorithm>
#include <cstdint>
#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>
#include <glm/matrix.hpp>
#include <numbers>

#include "base/fail.hpp"
#include "base/trigonometry.hpp"

namespace tessera {
namespace {

/// Turns axis `from` toward axis `to`.
Matrix PlaneRotation(int from, int to, float angle) {
    const auto [sine, cosine] = SinCos(angle);
    Matrix result{1};
    result[from][from] = result[to][to] = cosine;
    result[from][to] = sine;
    result[to][from] = -sine;
    return result;
}

}  // namespace

Matrix CreateLookAt(Vector3 eye, Vector3 target, Vector3 up) { return glm::lookAtRH(eye, target, up); }

Matrix CreatePerspectiveFieldOfView(float fovY, float aspect, float nearPlane, float farPlane) {
    if (!(fovY > 0 && fovY < std::numbers::pi_v<float>))
        Fail<ArgumentError>("the field of view is {}; it must lie between 0 and pi radians", fovY);
    if (!(nearPlane > 0 && nearPlane < farPlane))
        Fail<ArgumentError>("the planes are at {} and {}; they must satisfy 0 < near < far", nearPlane, farPlane);
    const auto [sine, cosine] = SinCos(fovY / 2);
    Matrix result{0};
    result[1][1] = cosine / sine;
    result[0][0] = result[1][1] / aspect;
    result[2][2] = std::isinf(farPlane) ? -1 : farPlane / (nearPlane - farPlane);
    result[2][3] = -1;
    result[3][2] = nearPlane * result[2][2];
    return result;
}

Matrix CreateOrthographicOffCenter(float left, float right, float bottom, float top, float nearPlane, float farPlane) {
    return glm::orthoRH_ZO(left, right, bottom, top, nearPlane, farPlane);
}

Matrix CreateTranslation(Vector3 offset) { return glm::translate(Matrix{1}, offset); }
Matrix CreateScale(Vector3 scale) { return glm::scale(Matrix{1}, scale); }
Matrix CreateRotationX(float angle) { return PlaneRotation(1, 2, angle); }
Matrix CreateRotationY(float angle) { return PlaneRotation(2, 0, angle); }
Matrix CreateRotationZ(float angle) { return PlaneRotation(0, 1, angle); }

bool Rect::Contains(Vector2 point) const {
    const double right = double(point.x) - x, down = double(point.y) - y;
    return right >= 0 && right < width && down >= 0 && down < height;
}

bool Rect::Intersects(const Rect& other) const { return !Intersect(*this, other).IsEmpty(); }

Vector3 Viewport::Project(Vector3 point, const Matrix& toClip) const {
    const Vector4 clip = toClip * Vector4(point, 1);
    const Vector3 at = Vector3(clip) / clip.w;
    return Vector3(x, y, minDepth) +
           Vector3((1 + at.x) / 2, (1 - at.y) / 2, at.z) * Vector3(width, height, maxDepth - minDepth);
}

Vector3 Viewport::Unproject(Vector3 pixel, const Matrix& toClip) const {
    const Vector3 share = (pixel - Vector3(x, y, minDepth)) / Vector3(width, height, maxDepth - minDepth);
    const Vector4 point = glm::inverse(toClip) * Vector4(2 * share.x - 1, 1 - 2 * share.y, share.z, 1);
    return Vector3(point) / point.w;
}

Rect Intersect(const Rect& a, const Rect& b) {
    const int x = std::max(a.x, b.x), y = std::max(a.y, b.y);
    const std::int64_t right = std::min(std::int64_t{a.x} + a.width, std::int64_t{b.x} + b.width);
    const std::int64_t bottom = std::min(std::int64_t{a.y} + a.height, std::int64_t{b.y} + b.height);
    return right > x && bottom > y ? Rect{x, y, int(right - x), int(bottom - y)} : Rect{};
}

}  // namespace tessera
