#include "art.hpp"

#include <algorithm>

#include "random.hpp"

namespace yardstick::art {
namespace {

float saturate(float x) { return std::clamp(x, 0.0f, 1.0f); }
Vec3 mix(Vec3 a, Vec3 b, float t) { return a + (b - a) * t; }

Color premultiply(Vec3 rgb, float alpha = 1) {
    const auto byte = [&](float x) { return std::uint8_t(saturate(x) * saturate(alpha) * 255 + 0.5f); };
    return {byte(rgb.x), byte(rgb.y), byte(rgb.z), byte(1)};
}

Vec3 randomRgb(Random& random, float low, float high) {
    return {random.between(low, high), random.between(low, high), random.between(low, high)};
}

float grain(std::uint32_t seed, float x, float y) { return Random(seed, int(x), int(y)).unit(); }

/// Three octaves of value noise in 0..1, for x, y >= 0.
float noise(std::uint32_t seed, float x, float y) {
    float sum = 0;
    for (float weight : {4 / 7.0f, 2 / 7.0f, 1 / 7.0f}) {
        const auto ease = [](float t) { return t * t * (3 - 2 * t); };
        const float u = ease(x - std::floor(x)), v = ease(y - std::floor(y));
        const auto row = [&](float at) { return std::lerp(grain(seed, x, at), grain(seed, x + 1, at), u); };
        sum += weight * std::lerp(row(y), row(y + 1), v);
        x *= 2, y *= 2, ++seed;
    }
    return sum;
}

/// Distance from (x, y) to the segment ab.
float distanceToSegment(float x, float y, Vec2 a, Vec2 b) {
    const float dx = b.x - a.x, dy = b.y - a.y;
    const float t = saturate(((x - a.x) * dx + (y - a.y) * dy) / (dx * dx + dy * dy + 1e-6f));
    return std::hypot(x - a.x - t * dx, y - a.y - t * dy);
}

/// Calls `shade(cell, x, y)` at the centre of each texel of each cell.
template <class Shade>
Texture paint(Grid grid, Shade shade) {
    Image image{grid.cellWidth * grid.columns, grid.cellHeight * grid.rows, {}};
    for (int y = 0; y < image.height; ++y)
        for (int x = 0; x < image.width; ++x)
            image.pixels.push_back(shade(y / grid.cellHeight * grid.columns + x / grid.cellWidth,
                                         float(x % grid.cellWidth) + 0.5f, float(y % grid.cellHeight) + 0.5f));
    return {{std::move(image)}};
}

/// For square, power-of-two textures.
Texture withMips(Texture texture) {
    while (texture.levels.back().width > 1) {
        const Image& large = texture.levels.back();
        Image half{large.width / 2, large.height / 2, {}};
        for (int y = 0; y < half.height; ++y) {
            for (int x = 0; x < half.width; ++x) {
                const Color* top = &large.pixels[2 * (y * large.width + x)];
                const Color* bottom = top + large.width;
                const auto mean = [&](std::uint8_t Color::* c) {
                    return std::uint8_t((top[0].*c + top[1].*c + bottom[0].*c + bottom[1].*c + 2) / 4);
                };
                half.pixels.push_back({mean(&Color::r), mean(&Color::g), mean(&Color::b), mean(&Color::a)});
            }
        }
        texture.levels.push_back(std::move(half));
    }
    return texture;
}

}  // namespace

Texture creatures(std::uint32_t seed) {
    return paint(kCreatures, [&](int cell, float x, float y) {
        Random random(seed, cell);
        const Vec3 fur = randomRgb(random, 0.7f, 1);
        const float earSpread = random.between(5, 9), girth = random.between(8.5f, 10);
        x = std::abs(x - 16);
        const float outside = std::min(distanceToSegment(x, y, {0, 20}, {3, 20}) - girth,
                                       distanceToSegment(x, y, {4, 12}, {earSpread, 5}) - 3);
        const float outline = 0.3f + 0.7f * saturate(-outside - 0.7f);
        const float eye = saturate(std::hypot(x - 4.5f, y - 18) - 1.2f);
        return premultiply(fur * (outline * eye * (1.15f - y / 80)), 0.5f - outside / 1.5f);
    });
}

Texture tiles(std::uint32_t seed) {
    return paint(kTiles, [&](int cell, float x, float y) {
        const int row = cell / kTiles.columns;
        const float rough = noise(seed + cell, x / 8, y / 8);
        const Vec3 sky{0.35f, 0.55f, 0.85f}, rock{0.4f, 0.42f, 0.5f}, soil{0.55f, 0.36f, 0.2f}, grass{0.3f, 0.7f, 0.2f};
        if (row < kRockRow) return premultiply(sky * (0.9f + 0.2f * rough));
        if (row < kRockTopRow) {
            const float mortar = int(y) % 16 == 0 || (int(x) + int(y) / 16 * 16) % 32 == 0 ? 0.6f : 1;
            return premultiply((row < kSoilRow ? rock : soil) * (mortar * (0.7f + 0.6f * rough)));
        }
        const float surface = 4 + 20 * noise(seed + cell, x / 10, 0);
        return premultiply((row == kRockTopRow ? rock : grass) * (0.7f + 0.6f * rough), (y - surface) / 1.5f);
    });
}

Texture particles(std::uint32_t seed) {
    return paint(kParticles, [&](int cell, float x, float y) {
        const float falloff = saturate(1 - std::hypot(x - 32, y - 32) / 31);
        const float wisps = std::lerp(1.0f, 2 * noise(seed + cell, x / 12, y / 12), float(cell) / 3);
        return premultiply(mix({1, 0.8f, 0.7f}, {1, 1, 1}, falloff), falloff * falloff * (3 - 2 * falloff) * wisps);
    });
}

Texture glyphs(std::uint32_t seed) {
    return paint(kGlyphs, [&](int cell, float x, float y) {
        Random random(seed, cell);
        const auto joint = [&] {
            return Vec2{1.5f + 2.25f * float(random.below(3)), 2.5f + 3 * float(random.below(4))};
        };
        float distance = 99;
        Vec2 from = joint();
        for (int stroke = 0; stroke < 4; ++stroke) {
            const Vec2 to = joint();
            distance = std::min(distance, distanceToSegment(x, y, from, to));
            from = to;
        }
        return premultiply({1, 1, 1}, 1.1f - distance);
    });
}

Texture backdrop(std::uint32_t seed, int layer) {
    constexpr Grid kWhole{1024, 576, 1, 1};
    seed += 8 * layer;
    return paint(kWhole, [&](int, float x, float y) {
        const float u = x / kWhole.cellWidth, v = y / kWhole.cellHeight, nearness = float(layer) / 6;
        const float cloud = noise(seed, 8 * u, 8 * v);
        switch (layer) {
            case 0: return premultiply(mix({0.2f, 0.4f, 0.8f}, {1, 0.75f, 0.55f}, v + 0.2f * cloud));
            case 1: return premultiply({1, 0.97f, 0.95f}, 4 * (cloud - 0.4f - 0.4f * v));
            case 3:
            case 5: return premultiply({0.85f, 0.88f, 0.95f}, cloud * (0.1f + 0.5f * v));
            case 7: return premultiply({0.05f, 0, 0.1f}, 1.5f * (std::hypot(u - 0.5f, v - 0.5f) - 0.25f));
            default: {
                const float crest = 0.1f + 0.55f * nearness + 0.3f * noise(seed, 6 * u, 0);
                const Vec3 ground = mix({0.5f, 0.55f, 0.75f}, {0.1f, 0.3f, 0.12f}, nearness);
                return premultiply(ground * (0.7f + 0.6f * noise(seed, x / 12, y / 12)), (v - crest) * 300);
            }
        }
    });
}

Texture facade(std::uint32_t seed, int variant) {
    Random random(seed, variant);
    const Vec3 wall = randomRgb(random, 0.55f, 0.95f);
    return withMips(paint({256, 256, 1, 1}, [&](int, float x, float y) {
        const bool window = std::abs(int(x) % 64 - 32) < 18 && std::abs(int(y) % 64 - 30) < 20;
        const bool lit = grain(seed + variant, x / 64, y / 64) > 0.7f;
        if (window) return premultiply(lit ? Vec3{1, 0.9f, 0.5f} : Vec3{0.1f, 0.2f, 0.3f + float(int(y) % 64) / 200});
        return premultiply(wall * ((int(y) % 8 == 0 ? 0.65f : 0.85f) + 0.15f * grain(seed, x, y)));
    }));
}

Texture paving(std::uint32_t seed) {
    return withMips(paint({256, 256, 1, 1}, [&](int, float x, float y) {
        const float slab = int(x) % 32 < 2 || int(y) % 32 < 2 ? 0.25f : 0.45f + 0.2f * grain(seed, x / 32, y / 32);
        return premultiply(Vec3{1, 0.97f, 0.92f} * (slab + 0.1f * grain(seed, x, y)));
    }));
}

}  // namespace yardstick::art
