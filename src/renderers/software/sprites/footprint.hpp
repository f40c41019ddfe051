// Which texels a mapped sprite, or a rectangle of it, reads.
#pragma once

#include <algorithm>
#include <cmath>

#include "renderers/software/sprites/scene.hpp"

namespace tessera::software::sprites {

/// One axis of one mip level, in 1/256 texel.
struct Axis {
    static constexpr int kTexelBits = 8, kTexel = 1 << kTexelBits, kHalf = kTexel / 2;

    /// Positions are held between these before they are addressed.
    float low, high;
    float subtexels;
    /// Clamp whenever the positions stay inside the texture, or its border; `low` and `high` then do all the
    /// addressing.
    TextureAddressMode mode;

    /// `low` and `high` are texture coordinates.
    [[gnu::always_inline]] static Axis Of(float low, float high, int size, TextureAddressMode mode) {
        const auto end = float(size * kTexel), first = float(mode == TextureAddressMode::Border ? -kHalf : kHalf),
                   last = end - first;
        low *= end;
        high *= end;
        const bool repeats = mode == TextureAddressMode::Wrap || mode == TextureAddressMode::Mirror;
        if (repeats && (low < first - 0.25f || high > last + 0.25f)) return {low, high, end, mode};
        return {std::min(std::max(low, first), last), std::min(std::max(high, first), last), end,
                TextureAddressMode::Clamp};
    }

    /// The first and last texels that count.
    int First(bool linear) const {
        return mode == TextureAddressMode::Clamp ? (Rounded(low) - (linear ? kHalf : 0)) >> kTexelBits : 0;
    }
    int Last(bool linear) const {
        return (mode == TextureAddressMode::Clamp ? Rounded(high) + (linear ? kHalf - 1 : 0) : int(subtexels) - 1) >>
               kTexelBits;
    }

private:
    static int Rounded(float position) { return int(position + 0x1.8p23f) - (3 << 22); }
};

struct Footprint {
    Axis x, y;
};

[[gnu::always_inline]] inline Footprint FootprintOf(const Mapping& mapping, const Material& material, int width,
                                                    int height) {
    return {Axis::Of(mapping.low.x, mapping.high.x, width, material.sampler->addressU),
            Axis::Of(mapping.low.y, mapping.high.y, height, material.sampler->addressV)};
}

/// Rounding never reverses an order, so the coordinates at the corners of `pixels` bound all the others.
[[gnu::always_inline]] inline Axis AxisOver(const Mapping& mapping, int i, Area pixels, int size,
                                            TextureAddressMode mode) {
    const float top = mapping.perY[i] * float(pixels.top), bottom = mapping.perY[i] * float(pixels.bottom - 1);
    const float left = mapping.perX[i] * float(pixels.left), right = mapping.perX[i] * float(pixels.right - 1);
    const float low = (mapping.origin[i] + std::min(top, bottom)) + std::min(left, right);
    const float high = (mapping.origin[i] + std::max(top, bottom)) + std::max(left, right);
    return Axis::Of(std::min(std::max(low, mapping.low[i]), mapping.high[i]),
                    std::min(std::max(high, mapping.low[i]), mapping.high[i]), size, mode);
}

/// `pixels` counts from the anchor.
[[gnu::always_inline]] inline Footprint FootprintOf(const Mapping& mapping, const Material& material, Area pixels,
                                                    int width, int height) {
    return {AxisOver(mapping, 0, pixels, width, material.sampler->addressU),
            AxisOver(mapping, 1, pixels, height, material.sampler->addressV)};
}

inline Area AreaFromAnchor(const Part& part, const Tile& tile) {
    const int x = tile.x - part.sprite->mapping->anchorX, y = tile.y - part.sprite->mapping->anchorY;
    return Area::Of(x + part.left, y + part.top, x + part.right, y + part.bottom);
}

/// Whether the material's Opacity speaks of the texels that a fused sprite reads.
inline bool ReadsSurvey(const Mapping& mapping, const Material& material) {
    return material.opacity && mapping.level == 0 && mapping.levelFraction == 0 && mapping.linear == material.linear;
}

}  // namespace tessera::software::sprites
