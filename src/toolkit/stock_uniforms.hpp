// The parts that the stock effects' uniform blocks share, as shaders/surface.glsl and lighting.glsl lay them out.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <glm/geometric.hpp>
#include <glm/mat3x4.hpp>
#include <glm/matrix.hpp>
#include <optional>
#include <span>

#include "base/fail.hpp"
#include "tessera/effect.hpp"

namespace tessera::stock {

/// The first three rows of a matrix.
using Rows = glm::mat3x4;

/// Spelled out so that it is always inlined and vectorised, which glm's product is not.
[[gnu::always_inline]] inline Matrix Product(const Matrix& a, const Matrix& b) {
#ifdef __GNUC__
    using Column = float __attribute__((vector_size(16)));
#else
    using Column = Vector4;
#endif
    const auto columns = std::bit_cast<std::array<Column, 4>>(a);
    const auto times = [&](Vector4 v) {
        return columns[0] * v.x + columns[1] * v.y + columns[2] * v.z + columns[3] * v.w;
    };
    return std::bit_cast<Matrix>(std::array{times(b[0]), times(b[1]), times(b[2]), times(b[3])});
}

inline Rows RowsOf(const Matrix& matrix) { return Rows(glm::transpose(matrix)); }

struct SurfaceBlock {
    Matrix worldViewProjection;
    Vector4 color, fogPlane, fogColor;
};

[[gnu::always_inline]] inline SurfaceBlock SurfaceOf(const EffectMatrices& matrices, const EffectFog& fog,
                                                     Vector4 color) {
    const Matrix worldView = Product(matrices.view, matrices.world);
    Vector4 plane(0);
    if (fog.fogEnabled) {
        const Vector4 viewZ(worldView[0].z, worldView[1].z, worldView[2].z, worldView[3].z + fog.fogStart);
        plane = fog.fogStart == fog.fogEnd ? Vector4(0, 0, 0, 1) : viewZ / (fog.fogStart - fog.fogEnd);
    }
    return {Product(matrices.projection, worldView), color, plane, Vector4(fog.fogColor, 0)};
}

struct LightBlock {
    Vector4 toLight, diffuse, specular;
};

struct LightingBlock {
    Rows world, worldForNormals;
    Vector3 eye;
    float specularPower;
    std::array<LightBlock, 3> lights;

    /// Returns the determinant of the world matrix.
    float SetWorld(const Matrix& matrix) {
        world = RowsOf(matrix);
        const Vector3 x(world[0]), y(world[1]), z(world[2]);
        const float determinant = glm::dot(x, glm::cross(y, z));
        // The cofactors alone still give the normals of a flattened model.
        const float scale = determinant == 0 ? 1 : 1 / determinant;
        worldForNormals = {Vector4(glm::cross(y, z) * scale, 0), Vector4(glm::cross(z, x) * scale, 0),
                           Vector4(glm::cross(x, y) * scale, 0)};
        return determinant;
    }

    void SetEye(const Matrix& view) {
        if (view[0].w != 0 || view[1].w != 0 || view[2].w != 0 || view[3].w != 1) {
            eye = glm::inverse(view)[3];
            return;
        }
        // Cramer's rule for the point that the view takes to the origin, which costs less than the inverse.
        const Vector3 x(view[0]), y(view[1]), z(view[2]), origin(view[3]), yz = glm::cross(y, z),
                                                                           xo = glm::cross(x, origin);
        eye = Vector3(glm::dot(origin, yz), glm::dot(xo, z), -glm::dot(xo, y)) / -glm::dot(x, yz);
    }

    /// Puts the enabled lights first, scaled by a material's colours, and returns their number.
    std::uint32_t SetLights(const EffectLights& from, Vector3 diffuse, Vector3 specular) {
        std::uint32_t count = 0;
        for (const DirectionalLight& light : from.lights) {
            if (!light.enabled) continue;
            lights[count++] = {Vector4(-light.direction, 0), Vector4(light.diffuseColor * diffuse, 0),
                               Vector4(light.specularColor * specular, 0)};
        }
        std::fill(lights.begin() + count, lights.end(), LightBlock{});
        return count;
    }
};

/// The end of a block, of which only the start need be recorded.
template <int kMaxBones>
struct BonesBlock {
    Vector4 last;
    std::array<Rows, kMaxBones> bones;

    /// Returns the end of what was written.
    const void* Set(std::span<const Matrix> matrices, std::string_view effect) {
        if (matrices.size() > kMaxBones)
            Fail<ArgumentError>("{} has {} bones, and takes at most {}", effect, matrices.size(), kMaxBones);
        auto end = std::ranges::transform(matrices, bones.begin(), RowsOf).out;
        if (end != bones.end()) *end++ = Rows(1);
        last = Vector4(float(end - bones.begin() - 1));
        return std::to_address(end);
    }
};

template <class Block>
std::span<const std::byte> BytesOf(const Block& block) {
    return std::as_bytes(std::span(&block, 1));
}

template <class Block>
std::span<const std::byte> BytesUpTo(const Block& block, const void* end) {
    return {BytesOf(block).data(), static_cast<const std::byte*>(end)};
}

template <class Kind>
const Kind* OrNull(const std::optional<Kind>& texture) {
    return texture ? &*texture : nullptr;
}

constexpr std::uint32_t If(bool condition, std::uint32_t bits) { return condition ? bits : 0; }

}  // namespace tessera::stock
