// Texture filtering and blending, written straight from their definitions in double precision.
#pragma once

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <vector>

#include "tessera/states.hpp"

namespace tessera::reference {

using glm::dvec3;
using glm::dvec4;

/// One level of a flat or volume texture.
struct Level {
    glm::ivec3 size;
    std::vector<Vector4> texels;
};

/// -1 is the border.
inline int Address(TextureAddressMode mode, int texel, int size) {
    const int period = mode == TextureAddressMode::Mirror ? 2 * size : size;
    const int wrapped = (texel % period + period) % period;
    switch (mode) {
        case TextureAddressMode::Wrap: return wrapped;
        case TextureAddressMode::Mirror: return wrapped < size ? wrapped : period - 1 - wrapped;
        case TextureAddressMode::Clamp: return std::clamp(texel, 0, size - 1);
        default: return texel == wrapped ? texel : -1;
    }
}

inline dvec4 Texel(const Level& level, const SamplerState& state, glm::ivec3 at) {
    const int x = Address(state.addressU, at.x, level.size.x), y = Address(state.addressV, at.y, level.size.y);
    const int z = Address(state.addressW, at.z, level.size.z);
    if (x < 0 || y < 0 || z < 0)
        return {dvec3(state.borderColor == BorderColor::White), state.borderColor != BorderColor::Transparent};
    return level.texels[(z * level.size.y + y) * level.size.x + x];
}

/// A flat texture is sampled at z = 0.5.
inline dvec4 FilterLevel(const Level& level, const SamplerState& state, dvec3 at, bool linear, glm::ivec3 offset = {}) {
    const dvec3 position = at * dvec3(level.size) + dvec3(offset) - (linear ? 0.5 : 0), first = glm::floor(position);
    if (!linear) return Texel(level, state, first);
    dvec4 sum(0);
    for (int corner = 0; corner < 8; ++corner) {
        const dvec3 step(corner & 1, corner >> 1 & 1, corner >> 2), weights = 1.0 - glm::abs(position - first - step);
        sum += weights.x * weights.y * weights.z * Texel(level, state, first + step);
    }
    return sum;
}

inline dvec4 Sample(const std::vector<Level>& levels, const SamplerState& state, dvec3 at, double lod,
                    glm::ivec3 offset = {}) {
    const FilterParts filter = PartsOf(state.filter);
    const double last = double(levels.size() - 1);
    lod = std::max(lod + state.mipBias, std::min<double>(state.maxMipLevel, last));
    const bool linear = lod > 0 ? filter.minLinear : filter.magLinear;
    lod = std::min(filter.mipLinear ? lod : std::ceil(lod - 0.5), last);
    return glm::mix(FilterLevel(levels[std::size_t(lod)], state, at, linear, offset),
                    FilterLevel(levels[std::size_t(std::ceil(lod))], state, at, linear, offset), glm::fract(lod));
}

/// The direction through a point of a cube's face, with s and t from -1 to 1.
inline dvec3 CubeDirection(int face, double s, double t) {
    const dvec3 directions[] = {{1, -t, -s}, {-1, -t, s}, {s, 1, t}, {s, -1, -t}, {s, -t, 1}, {-s, -t, -1}};
    return directions[face];
}

inline dvec4 Factor(Blend blend, dvec4 source, dvec4 destination, dvec4 constant) {
    if (blend == Blend::SourceAlphaSaturation) return {dvec3(std::min(source.a, 1 - destination.a)), 1};
    // The others come in pairs: a value, then its inverse.
    const dvec4 values[] = {dvec4(1), source, dvec4(source.a), destination, dvec4(destination.a), constant};
    return int(blend) % 2 == 0 ? values[int(blend) / 2] : 1.0 - values[int(blend) / 2];
}

/// Not clamped.
inline dvec4 Blended(const BlendState& state, dvec4 source, dvec4 destination, int target = 0) {
    const auto equation = [&](Blend from, Blend to, BlendFunction function) {
        const dvec4 constant = state.blendFactor.ToVector();
        const dvec4 s = source * Factor(from, source, destination, constant);
        const dvec4 d = destination * Factor(to, source, destination, constant);
        const dvec4 results[] = {s + d, s - d, d - s, glm::min(source, destination), glm::max(source, destination)};
        return results[int(function)];
    };
    dvec4 result = equation(state.colorSource, state.colorDestination, state.colorFunction);
    result.a = equation(state.alphaSource, state.alphaDestination, state.alphaFunction).a;
    for (int c = 0; c < 4; ++c)
        if ((int(state.writeChannels[target]) >> c & 1) == 0) result[c] = destination[c];
    return result;
}

inline double Distance(dvec4 a, dvec4 b) {
    const dvec4 difference = glm::abs(a - b);
    const double sum = difference.x + difference.y + difference.z + difference.w;
    return std::isnan(sum) ? INFINITY : std::max({difference.x, difference.y, difference.z, difference.w});
}

}  // namespace tessera::reference
