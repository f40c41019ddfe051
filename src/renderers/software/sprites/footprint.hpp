// Which texels a rectangle of a mapped sprite reads.
#pragma once

#include <algorithm>
#include <cmath>

#include "renderers/software/sprites/scene.hpp"

namespace tessera::software::sprites {

/// One axis of one mip level.
struct Axis {
    /// Coordinates are held between these, which changes none of the rectangle's own.
    float low, high;
    float subtexels;
    int size;
    /// Clamp whenever the rectangle stays inside the texture; `low` and `high` then do all the addressing.
    TextureAddressMode mode;
    /// The texels that count.
    int first, last;
};

struct Footprint {
    Axis x, y;
};

inline Axis AxisOf(float low, float high, int size, TextureAddressMode mode, bool linear) {
    constexpr int kWhole = 256;
    const int reach = linear ? kWhole / 2 : 0, end = size * kWhole;
    const auto subtexels = float(end);
    const auto position = [&](float coordinate) { return int(std::rint(coordinate * subtexels)); };
    if (mode != TextureAddressMode::Clamp && (position(low) < reach || position(high) > end - std::max(reach, 1)))
        return {low, high, subtexels, size, mode, 0, size - 1};

    const float firstCentre = 0.5f / float(size), lastCentre = 1 - firstCentre;
    low = std::clamp(low, firstCentre, lastCentre);
    high = std::clamp(high, firstCentre, lastCentre);
    return {low,
            high,
            subtexels,
            size,
            TextureAddressMode::Clamp,
            (position(low) - reach) / kWhole,
            (position(high) + std::max(reach - 1, 0)) / kWhole};
}

/// `pixels` counts from the corner of the sprite's box.
inline Footprint FootprintOf(const Mapping& mapping, const Material& material, Area pixels, int width, int height) {
    const auto axis = [&](int i, int size, TextureAddressMode mode) {
        const float top = mapping.perY[i] * float(pixels.top), bottom = mapping.perY[i] * float(pixels.bottom - 1);
        const float left = mapping.perX[i] * float(pixels.left), right = mapping.perX[i] * float(pixels.right - 1);
        float low = (mapping.origin[i] + std::min(top, bottom)) + std::min(left, right);
        float high = (mapping.origin[i] + std::max(top, bottom)) + std::max(left, right);
        if (material.clampsToSource) {
            low = std::clamp(low, mapping.low[i], mapping.high[i]);
            high = std::clamp(high, mapping.low[i], mapping.high[i]);
        }
        return AxisOf(low, high, size, mode, mapping.level.linear);
    };
    return {axis(0, width, material.sampler->addressU), axis(1, height, material.sampler->addressV)};
}

/// A part's pixels, counted from the corner of its sprite's box.
inline Area AreaInBox(const Part& part, const Tile& tile) {
    const int x = tile.x - part.sprite->box.left, y = tile.y - part.sprite->box.top;
    return Area::Of(x + part.left, y + part.top, x + part.right, y + part.bottom);
}

}  // namespace tessera::software::sprites
