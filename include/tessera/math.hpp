// Vectors, matrices and rectangles.
#pragma once

#include <glm/mat4x4.hpp>

#include "tessera/export.hpp"

namespace tessera {

using Vector2 = glm::vec2;
using Vector3 = glm::vec3;
using Vector4 = glm::vec4;
/// Has the bytes of XNA's matrix, and multiplies the glm way: `projection * view * world`.
using Matrix = glm::mat4;

// Right-handed, with depth from 0 to 1. Angles are in radians. The results are the same bytes on every machine.

TESSERA_API Matrix CreateLookAt(Vector3 eye, Vector3 target, Vector3 up);
/// Throws ArgumentError unless 0 < fovY < pi and 0 < nearPlane < farPlane.
TESSERA_API Matrix CreatePerspectiveFieldOfView(float fovY, float aspect, float nearPlane, float farPlane);
TESSERA_API Matrix CreateOrthographicOffCenter(float left, float right, float bottom, float top, float nearPlane,
                                               float farPlane);
TESSERA_API Matrix CreateTranslation(Vector3 offset);
TESSERA_API Matrix CreateScale(Vector3 scale);
TESSERA_API Matrix CreateRotationX(float angle);
TESSERA_API Matrix CreateRotationY(float angle);
TESSERA_API Matrix CreateRotationZ(float angle);

/// Whole pixels or texels, from the top left.
struct Rect {
    int x = 0, y = 0, width = 0, height = 0;

    bool IsEmpty() const { return width <= 0 || height <= 0; }
    /// The first column and the first row that lie outside.
    int Right() const { return x + width; }
    int Bottom() const { return y + height; }
    Vector2 Center() const { return Vector2(x, y) + Vector2(width, height) / 2.0f; }
    TESSERA_API bool Contains(Vector2 point) const;
    /// Whether they share a pixel.
    TESSERA_API bool Intersects(const Rect& other) const;
    bool operator==(const Rect&) const = default;
};

/// The area that both cover; all zeros if there is none.
TESSERA_API Rect Intersect(const Rect& a, const Rect& b);

/// The part of the target that clip space maps to.
struct Viewport {
    int x = 0, y = 0, width = 0, height = 0;
    float minDepth = 0, maxDepth = 1;

    Rect Bounds() const { return {x, y, width, height}; }
    /// 0 if it has no height.
    float AspectRatio() const { return height != 0 ? float(width) / float(height) : 0; }
    /// From a point that `toClip` (`projection * view * world`) transforms, to pixels and depth.
    TESSERA_API Vector3 Project(Vector3 point, const Matrix& toClip) const;
    /// The reverse.
    TESSERA_API Vector3 Unproject(Vector3 pixel, const Matrix& toClip) const;
    bool operator==(const Viewport&) const = default;
};

}  // namespace tessera
