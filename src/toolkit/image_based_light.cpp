// Filters surroundings with the CPU's sampler, so that every renderer gets the same texels.
#include <bit>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>
#include <numbers>

#include "base/fail.hpp"
#include "base/trigonometry.hpp"
#include "renderers/software/pixels/formats.hpp"
#include "renderers/software/pixels/sampler.hpp"
#include "renderers/software/pixels/texture.hpp"
#include "tessera/pbr_effect.hpp"

namespace tessera {
namespace {

constexpr int kLargestSide = 512, kRays = 64;
constexpr float kPi = std::numbers::pi_v<float>, kLargestHalf = 65504;

/// From the centre of a cube of side 2 to a texel.
Vector3 TexelPoint(int face, int texel, int size) {
    const Vector2 at = (Vector2(texel % size, texel / size) + 0.5f) * (2 / float(size)) - 1.0f;
    const std::array<Vector3, 6> points{{{1, -at.y, -at.x},
                                         {-1, -at.y, at.x},
                                         {at.x, 1, at.y},
                                         {at.x, -1, -at.y},
                                         {at.x, -at.y, 1},
                                         {-at.x, -at.y, -1}}};
    return points[face];
}

/// A cube of floats with all its levels, to be read along many directions at once.
class Surroundings {
public:
    Surroundings(std::span<const Vector4> texels, int size)
        : texture_({.shape = frame::TextureShape::Cube,
                    .width = size,
                    .height = size,
                    .layers = 6,
                    .levels = int(std::bit_width(unsigned(size))),
                    .format = SurfaceFormat::Vector4},
                   simd::ChooseLevel()),
          sampler_(&texture_, SamplerState::LinearClamp, simd::ChooseLevel()) {
        texture_.Upload({.width = size, .height = size, .layers = 6}, std::as_bytes(texels));
        software::WorkerPool thisThread(1);
        texture_.GenerateMips(thisThread);
    }

    struct Ray {
        /// Around +z.
        Vector3 direction;
        float level, weight;
    };

    /// The weighted sum along the rays, turned to lie around `axis`.
    Vector3 Gather(Vector3 axis, std::span<const Ray> rays) const {
        const Vector3 side =
            glm::normalize(glm::cross(std::abs(axis.y) < 0.9f ? Vector3(0, 1, 0) : Vector3(1, 0, 0), axis));
        const glm::mat3 turn(side, glm::cross(axis, side), axis);
        shader::Row in[4], out[4];
        for (std::size_t i = 0; i < rays.size(); ++i) {
            const Vector4 operands(turn * rays[i].direction, rays[i].level);
            for (int c = 0; c < 4; ++c) in[c].lanes[i] = operands[c];
        }
        sampler_.sample(sampler_, {.kind = shader::SampleKind::Level,
                                   .count = int(rays.size()),
                                   .coordinates = {in[0].lanes, in[1].lanes, in[2].lanes},
                                   .lod = in[3].lanes,
                                   .results = {out[0].lanes, out[1].lanes, out[2].lanes, out[3].lanes}});
        Vector3 sum(0);
        for (std::size_t i = 0; i < rays.size(); ++i)
            sum += rays[i].weight * Vector3(out[0].lanes[i], out[1].lanes[i], out[2].lanes[i]);
        return sum;
    }

private:
    software::Texture texture_;
    software::Sampler sampler_;
};

/// Within 0.09, and the same on every machine.
float RoughLog2(float value) {
    int exponent = 0;
    const float mantissa = std::frexp(value, &exponent);
    return float(exponent) + 2 * mantissa - 2;
}

/// GGX's reflections seen head on. Each reads the level that covers its share of the lobe, as in Colbert and Krivanek,
/// "GPU-Based Importance Sampling", GPU Gems 3.
std::vector<Surroundings::Ray> RaysFor(float roughness, int size) {
    const float alpha2 = roughness * roughness * roughness * roughness, goldenAngle = kPi * (3 - std::sqrt(5.0f));
    const float texelAngle = 4 * kPi / float(6 * size * size);
    std::vector<Surroundings::Ray> rays;
    float total = 0;
    for (int i = 0; i < kRays; ++i) {
        const float share = (float(i) + 0.5f) / kRays, cos2 = (1 - share) / (1 + (alpha2 - 1) * share);
        const float height = 2 * cos2 - 1, radius = 2 * std::sqrt(cos2 * (1 - cos2));
        if (height <= 0) break;
        const float spread = cos2 * (alpha2 - 1) + 1, rayAngle = 4 * kPi * spread * spread / (alpha2 * kRays);
        const auto [sine, cosine] = SinCos(goldenAngle * float(i));
        rays.push_back(
            {{radius * cosine, radius * sine, height}, 0.5f * RoughLog2(rayAngle / texelAngle) + 0.5f, height});
        total += height;
    }
    for (Surroundings::Ray& ray : rays) ray.weight /= total;
    return rays;
}

/// Ramamoorthi and Hanrahan, "An Efficient Representation for Irradiance Environment Maps" (2001).
std::array<Vector3, 9> IrradianceOf(std::span<const Vector4> texels, int size) {
    // The square of each harmonic's constant, times the cosine lobe's share of its band, times 4 pi.
    constexpr std::array<double, 9> kScales{1, 2, 2, 2, 15 / 4.0, 15 / 4.0, 15 / 4.0, 15 / 16.0, 5 / 16.0};
    std::array<glm::dvec3, 9> sums{};
    double sphere = 0;
    for (int i = 0; i < int(texels.size()); ++i) {
        const glm::dvec3 point = TexelPoint(i / (size * size), i % (size * size), size), n = glm::normalize(point);
        const double angle = 1 / (glm::dot(point, point) * glm::length(point));
        const std::array<double, 9> basis{
            1, n.x, n.y, n.z, n.x * n.y, n.y * n.z, n.z * n.x, n.x * n.x - n.y * n.y, 3 * n.z * n.z - 1};
        for (int k = 0; k < 9; ++k) sums[k] += glm::dvec3(texels[i]) * (basis[k] * angle);
        sphere += angle;
    }
    std::array<Vector3, 9> factors{};
    for (int k = 0; k < 9; ++k) factors[k] = sums[k] * (kScales[k] / sphere);
    return factors;
}

TextureCubeOptions ReflectionOptions(int size) {
    if (size < 1 || size > kLargestSide)
        Fail<ArgumentError>("an ImageBasedLight's size is {}, and must be from 1 to {}", size, kLargestSide);
    // The roughest level keeps a side of 4, which can still tell sky from ground.
    const int levels = std::max(1, int(std::bit_width(unsigned(size))) - 2);
    return {.size = size, .mipmaps = true, .format = SurfaceFormat::HalfVector4, .maxLevels = levels};
}

}  // namespace

ImageBasedLight::ImageBasedLight(GraphicsDevice& device, const std::function<Vector3(Vector3)>& radiance, int size)
    : reflections_(device, ReflectionOptions(size)) {
    const auto fillLevel = [&](int level, const auto& colorAlong) {
        const int side = std::max(1, size >> level), area = side * side;
        std::vector<Vector4> texels(6 * std::size_t(area));
        for (int face = 0; face < 6; ++face) {
            const std::span<Vector4> part(texels.data() + face * area, area);
            for (int i = 0; i < area; ++i) {
                const Vector3 color = colorAlong(glm::normalize(TexelPoint(face, i, side)));
                part[i] = Vector4(glm::clamp(color, 0.0f, kLargestHalf), 1);
            }
            reflections_.SetData(CubeMapFace(face), software::EncodeVectors(reflections_.Format(), part), level);
        }
        return texels;
    };
    const std::vector<Vector4> sharp = fillLevel(0, radiance);
    irradiance_ = IrradianceOf(sharp, size);
    const Surroundings surroundings(sharp, size);
    for (int level = 1; level < reflections_.LevelCount(); ++level) {
        const auto rays = RaysFor(float(level) / float(reflections_.LevelCount() - 1), size);
        fillLevel(level, [&](Vector3 axis) { return surroundings.Gather(axis, rays); });
    }
}

ImageBasedLight ImageBasedLight::FromCube(const TextureCube& cube) {
    const SurfaceFormatInfo& info = Describe(cube.Format());
    const int size = cube.Size();
    std::vector<Vector4> texels;
    for (int face = 0; face < 6; ++face) {
        const auto bytes = cube.GetData<std::byte>(CubeMapFace(face));
        const auto part = [&] {
            if (info.floatBits != 0) return software::DecodeToVectors(cube.Format(), bytes, size, size);
            const std::vector<Color> srgb = software::DecodeToColors(cube.Format(), bytes, size, size);
            return software::DecodeToVectors(SurfaceFormat::ColorSrgb, std::as_bytes(std::span(srgb)), size, size);
        }();
        texels.insert(texels.end(), part.begin(), part.end());
    }
    const Surroundings surroundings(texels, size);
    const int side = std::min(size, kLargestSide / 2);
    const Surroundings::Ray straight[] = {{{0, 0, 1}, RoughLog2(float(size) / float(side)), 1}};
    return {cube.GetDevice(), [&](Vector3 direction) { return surroundings.Gather(direction, straight); }, side};
}

}  // namespace tessera
