// The parts that the stock effects' uniform blocks share, as shaders/surface.glsl and lighting.glsl lay them out.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <glm/mat3x4.hpp>
#include <glm/matrix.hpp>
#include <optional>
#include <span>

#include "base/fail.hpp"
#include "tessera/effect.hpp"

namespace tessera::stock {

/// The first three rows of a matrix.
using Rows = glm::mat3x4;

// glm's operations are neither inlined nor vectorised for certain, so the few that every Apply needs are spelled out.
// They round as glm's do.
#if defined(__clang__) || __GNUC__ >= 12
using Lanes = float __attribute__((vector_size(16)));
/// 0 to 3 pick from `a`, and 4 to 7 from `b`.
template <int... kIndices>
[[gnu::always_inline]] inline Lanes Pick(Lanes a, Lanes b) {
    return __builtin_shufflevector(a, b, kIndices...);
}
#else
using Lanes = Vector4;
template <int... kIndices>
Lanes Pick(Lanes a, Lanes b) {
    return {(kIndices < 4 ? a : b)[kIndices % 4]...};
}
#endif

template <int... kIndices>
[[gnu::always_inline]] inline Lanes Pick(Lanes a) {
    return Pick<kIndices...>(a, a);
}

[[gnu::always_inline]] inline Lanes Load(const Vector4& vector) {
    Lanes lanes;
    std::memcpy(&lanes, &vector, sizeof lanes);
    return lanes;
}
[[gnu::always_inline]] inline Lanes Load(const Vector3& vector) { return Lanes{vector.x, vector.y, vector.z, 0}; }
[[gnu::always_inline]] inline void Store(Lanes lanes, Vector4& vector) { std::memcpy(&vector.x, &lanes, sizeof lanes); }

/// Of the first three lanes. The fourth of the result means nothing.
[[gnu::always_inline]] inline Lanes Cross(Lanes a, Lanes b) {
    return Pick<1, 2, 0, 3>(a * Pick<1, 2, 0, 3>(b) - b * Pick<1, 2, 0, 3>(a));
}
[[gnu::always_inline]] inline float Dot(Lanes a, Lanes b) {
    const Lanes products = a * b;
    return products[0] + products[1] + products[2];
}

[[gnu::always_inline]] inline Lanes Product(const Matrix& m, Lanes v) {
    return Load(m[0]) * Pick<0, 0, 0, 0>(v) + Load(m[1]) * Pick<1, 1, 1, 1>(v) + Load(m[2]) * Pick<2, 2, 2, 2>(v) +
           Load(m[3]) * Pick<3, 3, 3, 3>(v);
}

[[gnu::always_inline]] inline void SetRows(const Matrix& matrix, Rows& rows) {
    const Lanes a = Load(matrix[0]), b = Load(matrix[1]), c = Load(matrix[2]), d = Load(matrix[3]);
    const Lanes ab = Pick<0, 4, 1, 5>(a, b), cd = Pick<0, 4, 1, 5>(c, d);
    Store(Pick<0, 1, 4, 5>(ab, cd), rows[0]);
    Store(Pick<2, 3, 6, 7>(ab, cd), rows[1]);
    Store(Pick<0, 1, 4, 5>(Pick<2, 6, 3, 7>(a, b), Pick<2, 6, 3, 7>(c, d)), rows[2]);
}

struct SurfaceBlock {
    Matrix worldViewProjection;
    Vector4 color, fogPlane, fogColor;

    [[gnu::always_inline]] void Set(const EffectMatrices& matrices, const EffectFog& fog, Lanes withColor) {
        const Matrix &world = matrices.world, &view = matrices.view;
        const Lanes x = Product(view, Load(world[0])), y = Product(view, Load(world[1])),
                    z = Product(view, Load(world[2])), w = Product(view, Load(world[3]));
        const Matrix projection = matrices.projection;
        Store(Product(projection, x), worldViewProjection[0]);
        Store(Product(projection, y), worldViewProjection[1]);
        Store(Product(projection, z), worldViewProjection[2]);
        Store(Product(projection, w), worldViewProjection[3]);
        Store(withColor, color);
        Store(Load(fog.fogColor), fogColor);
        Lanes plane{0, 0, 0, 0};
        if (fog.fogEnabled)
            plane = fog.fogStart == fog.fogEnd
                        ? Lanes{0, 0, 0, 1}
                        : Lanes{x[2], y[2], z[2], w[2] + fog.fogStart} / (fog.fogStart - fog.fogEnd);
        Store(plane, fogPlane);
    }
};

struct LightBlock {
    Vector4 toLight, diffuse, specular;
};

struct LightingBlock {
    Rows world, worldForNormals;
    Vector3 eye;
    float specularPower;
    std::array<LightBlock, 3> lights;

    /// Returns the determinant of the world matrix.
    [[gnu::always_inline]] float SetWorld(const Matrix& matrix) {
        SetRows(matrix, world);
        const Lanes x = Load(world[0]), y = Load(world[1]), z = Load(world[2]), yz = Cross(y, z);
        const float determinant = Dot(x, yz);
        // The cofactors alone still give the normals of a flattened model.
        const float scale = determinant == 0 ? 1 : 1 / determinant;
        Store(yz * scale, worldForNormals[0]);
        Store(Cross(z, x) * scale, worldForNormals[1]);
        Store(Cross(x, y) * scale, worldForNormals[2]);
        return determinant;
    }

    void SetEye(const Matrix& view) {
        if (view[0].w != 0 || view[1].w != 0 || view[2].w != 0 || view[3].w != 1) {
            eye = glm::inverse(view)[3];
            return;
        }
        // Cramer's rule for the point that the view takes to the origin, which costs less than the inverse.
        const Lanes x = Load(view[0]), y = Load(view[1]), z = Load(view[2]), origin = Load(view[3]);
        const Lanes yz = Cross(y, z), xo = Cross(x, origin);
        const Lanes point = Lanes{Dot(origin, yz), Dot(xo, z), -Dot(xo, y), 0} / -Dot(x, yz);
        eye = {point[0], point[1], point[2]};
    }

    /// Puts the enabled lights first, scaled by a material's colours, and returns their number.
    [[gnu::always_inline]] std::uint32_t SetLights(const EffectLights& from, Lanes diffuse, Lanes specular) {
        std::uint32_t count = 0;
        for (const DirectionalLight& light : from.lights) {
            if (!light.enabled) continue;
            LightBlock& to = lights[count++];
            Store(-Load(light.direction), to.toLight);
            Store(Load(light.diffuseColor) * diffuse, to.diffuse);
            Store(Load(light.specularColor) * specular, to.specular);
        }
        return count;
    }

    /// For a block that goes on after the lights, and so is recorded with all three.
    void ClearLightsFrom(std::uint32_t count) { std::fill(lights.begin() + count, lights.end(), LightBlock{}); }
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
        auto end = bones.begin();
        for (const Matrix& matrix : matrices) SetRows(matrix, *end++);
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
