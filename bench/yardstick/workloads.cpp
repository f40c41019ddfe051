#include "workloads.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "art.hpp"
#include "random.hpp"
#include "shapes.hpp"

namespace yardstick {
namespace {

constexpr Color kCornflower{100, 149, 237, 255};
constexpr Color kNight{10, 12, 24, 255};

Vec2 sizeOf(Rect rect) { return {float(rect.width), float(rect.height)}; }

Color randomTint(Random& random, int lowest) {
    const auto channel = [&] { return std::uint8_t(lowest + random.below(256 - lowest)); };
    return {channel(), channel(), channel(), 255};
}

/// A point that starts anywhere in the area and bounces off its sides.
Vec2 wander(Random& random, Size area, int frame) {
    const auto axis = [&](int extent) {
        const float start = random.between(0, 2 * float(extent)), speed = random.between(1, 5);
        return std::abs(std::fmod(start + speed * float(frame), 2 * float(extent)) - float(extent));
    };
    return {axis(area.width), axis(area.height)};
}

/// Untinted, unscaled creatures on whole pixels.
SpriteList actors(std::uint32_t seed, Size size, int frame, int texture, int count) {
    SpriteList list{texture, Blend::Alpha, Filter::Point};
    for (int i = 0; i < count; ++i) {
        Random random(seed, i);
        const Rect source = art::kCreatures.cell((i + frame / 4) % art::kCreatures.count());
        const Vec2 at = wander(random, size, frame);
        list.sprites.push_back({source, {std::floor(at.x), std::floor(at.y)}, sizeOf(source), {16, 16}});
    }
    return list;
}

/// Layer 0 is solid sky; layers 1 and 2 are terrain that is empty above its surface.
SpriteList tileLayer(std::uint32_t seed, Size size, int frame, int texture, int layer) {
    constexpr int kTile = art::kTiles.cellWidth, kColumns = art::kTiles.columns;
    SpriteList list{texture, layer == 0 ? Blend::Opaque : Blend::Alpha, Filter::Point};
    const int scrollX = (frame + 3) * (1 + 2 * layer), scrollY = 5 * layer + frame % 16;
    const float phase = Random(seed, layer).between(0, 2 * kPi);
    for (int row = scrollY / kTile; row * kTile < scrollY + size.height; ++row) {
        for (int column = scrollX / kTile; column * kTile < scrollX + size.width; ++column) {
            const float hills =
                0.1f * std::sin(phase + 0.21f * float(column)) + 0.05f * std::sin(0.53f * float(column));
            const int surface = int(((layer == 1 ? 0.35f : 0.65f) + hills) * float(size.height) / kTile);
            if (layer > 0 && row < surface) continue;
            const int variant = Random(seed + layer, column, row).below(2 * kColumns);
            int cell = art::kSkyRow * kColumns + variant;
            if (layer > 0 && row == surface)
                cell = (layer == 1 ? art::kRockTopRow : art::kSoilTopRow) * kColumns + variant % kColumns;
            else if (layer > 0) cell = (layer == 1 ? art::kRockRow : art::kSoilRow) * kColumns + variant;
            const Vec2 at{float(column * kTile - scrollX), float(row * kTile - scrollY)};
            list.sprites.push_back({art::kTiles.cell(cell), at, {kTile, kTile}});
        }
    }
    return list;
}

Workload tilemap(std::uint32_t seed, Size size) {
    return {{size.width, size.height, {art::tiles(seed), art::creatures(seed)}, {}}, [=](int frame) {
                Frame result{kCornflower};
                for (int layer = 0; layer < 3; ++layer) result.passes.push_back(tileLayer(seed, size, frame, 0, layer));
                result.passes.push_back(actors(seed, size, frame, 1, 500));
                return result;
            }};
}

Workload tiny(std::uint32_t seed, Size size) {
    return {{size.width, size.height, {art::creatures(seed)}, {}},
            [=](int frame) { return Frame{kCornflower, {actors(seed, size, frame, 0, 200)}}; }};
}

Workload bunnies(std::uint32_t seed, Size size) {
    return {{size.width, size.height, {art::creatures(seed)}, {}}, [=](int frame) {
                SpriteList list{0, Blend::Alpha, Filter::Linear};
                for (int i = 0; i < 20'000; ++i) {
                    Random random(seed, i);
                    const Rect source = art::kCreatures.cell(random.below(art::kCreatures.count()));
                    list.sprites.push_back(
                        {source, wander(random, size, frame), sizeOf(source), {16, 16}, 0, randomTint(random, 96)});
                }
                return Frame{kCornflower, {std::move(list)}};
            }};
}

Workload particles(std::uint32_t seed, Size size) {
    return {{size.width, size.height, {art::particles(seed)}, {}}, [=](int frame) {
                SpriteList list{0, Blend::Additive, Filter::Linear};
                for (int i = 0; i < 5'000; ++i) {
                    Random random(seed, i);
                    const float age = std::fmod(random.unit() + float(frame) / 90, 1.0f);
                    const float side = 40 + 48 * age, fade = 0.6f * (1 - age);
                    const float angle = random.between(0, 2 * kPi), spin = random.between(-0.1f, 0.1f);
                    const Color hue = randomTint(random, 32);
                    const auto faded = [&](std::uint8_t channel) { return std::uint8_t(float(channel) * fade); };
                    list.sprites.push_back({art::kParticles.cell(i % art::kParticles.count()),
                                            wander(random, size, frame),
                                            {side, side},
                                            {32, 32},
                                            angle + spin * float(frame),
                                            {faded(hue.r), faded(hue.g), faded(hue.b), faded(hue.a)}});
                }
                return Frame{kNight, {std::move(list)}};
            }};
}

/// 1,500 drifting strings of 40 glyphs, one tint per string.
Workload text(std::uint32_t seed, Size size) {
    return {{size.width, size.height, {art::glyphs(seed)}, {}}, [=](int frame) {
                constexpr int kLength = 40, kAdvance = art::kGlyphs.cellWidth;
                const Size area{std::max(1, size.width - kLength * kAdvance),
                                std::max(1, size.height - art::kGlyphs.cellHeight)};
                SpriteList list{0, Blend::Alpha, Filter::Point};
                for (int string = 0; string < 1'500; ++string) {
                    Random random(seed, string);
                    const Vec2 start = wander(random, area, frame);
                    const Color tint = randomTint(random, 64);
                    for (int i = 0; i < kLength; ++i) {
                        const Rect source = art::kGlyphs.cell(random.below(art::kGlyphs.count()));
                        const Vec2 at{std::floor(start.x) + float(i * kAdvance), std::floor(start.y)};
                        list.sprites.push_back({source, at, sizeOf(source), {}, 0, tint});
                    }
                }
                return Frame{kNight, {std::move(list)}};
            }};
}

Workload layers(std::uint32_t seed, Size size) {
    Scene scene{size.width, size.height, {}, {}};
    for (int layer = 0; layer < art::kBackdropCount; ++layer) scene.textures.push_back(art::backdrop(seed, layer));
    const Rect source{0, 0, scene.textures[0].levels[0].width, scene.textures[0].levels[0].height};
    return {std::move(scene), [=](int frame) {
                const auto width = float(size.width), height = float(size.height);
                Frame result{kCornflower};
                for (int layer = 0; layer < art::kBackdropCount; ++layer) {
                    const float phase = float(layer) + 0.01f * float(frame * (layer + 1));
                    const Vec2 at{width * (0.04f * std::sin(phase) - 0.05f),
                                  height * (0.02f * std::cos(phase) - 0.05f)};
                    const Sprite sprite{source, at, {1.1f * width, 1.1f * height}};
                    result.passes.push_back(SpriteList{layer, Blend::Alpha, Filter::Linear, {sprite}});
                }
                return result;
            }};
}

/// One opaque full-screen sprite, to carry a runner's `shader`.
Workload post(std::uint32_t seed, Size size) {
    Scene scene{size.width, size.height, {art::tiles(seed)}, {}};
    const Rect source{0, 0, scene.textures[0].levels[0].width, scene.textures[0].levels[0].height};
    return {std::move(scene), [=](int frame) {
                const float drift = 0.37f * float(frame % 16);
                const Sprite sprite{source, {-drift, -drift}, {float(size.width) + 8, float(size.height) + 8}};
                return Frame{kNight, {SpriteList{0, Blend::Opaque, Filter::Linear, {sprite}}}};
            }};
}

MeshList camera(Size size, Vec3 eye, Vec3 target, float fovY) {
    return {lookAt(eye, target),
            perspective(fovY, float(size.width) / float(size.height), 0.5f, 1000),
            {normalize({-0.5f, -0.7f, -0.5f}), {0.8f, 0.75f, 0.65f}, {0.3f, 0.32f, 0.38f}}};
}

/// A walk down a street. The ground passes through the near plane, and draws are shuffled.
Workload city(std::uint32_t seed, Size size) {
    constexpr int kFacades = 8, kColumns = 20, kRows = 22;
    constexpr float kBlock = 20;
    Scene scene{size.width, size.height, {}, {shapes::ground(3 * kBlock, 1, 4)}};
    for (int i = 0; i < kFacades; ++i) scene.textures.push_back(art::facade(seed, i));
    scene.textures.push_back(art::paving(seed));

    Random random(seed);
    std::vector<MeshDraw> draws;
    for (int row = 0; row < 8; ++row)
        for (int column = -4; column < 4; ++column)
            draws.push_back({0, kFacades, translation(Vec3{float(column) + 0.5f, 0, float(-row)} * (3 * kBlock))});
    for (int row = 0; row < kRows; ++row) {
        for (int column = -kColumns / 2; column < kColumns / 2; ++column) {
            const Vec3 extent{random.between(8, 13), random.between(14, 54), random.between(8, 13)};
            const Vec3 at{(float(column) + 0.5f) * kBlock, extent.y / 2, float(-row) * kBlock};
            draws.push_back({int(scene.meshes.size()), random.below(kFacades), translation(at)});
            scene.meshes.push_back(shapes::box(extent, extent.y > 40 ? 5 : 4, 10));
        }
    }
    for (int i = int(draws.size()) - 1; i > 0; --i) std::swap(draws[i], draws[random.below(i + 1)]);

    return {std::move(scene), [=](int frame) {
                const float time = float(frame) / 60;
                const Vec3 eye{std::sin(time), 1.8f, -20 * std::sin(0.3f * time)};
                MeshList list = camera(size, eye, eye + Vec3{0.15f + 0.1f * std::sin(time), 0, -1}, kPi / 3);
                list.draws = draws;
                return Frame{kCornflower, {std::move(list)}};
            }};
}

/// Eight tumbling meshes of 125,000 triangles each.
Workload dense(std::uint32_t seed, Size size) {
    constexpr int kCount = 8;
    Scene scene{size.width, size.height, {art::facade(seed, 0), art::facade(seed, 1)}, {}};
    for (int i = 0; i < kCount; ++i) scene.meshes.push_back(shapes::torus(250, 5 + i));
    return {std::move(scene), [=](int frame) {
                MeshList list = camera(size, {0, 0, 7.8f}, {}, kPi / 4);
                for (int i = 0; i < kCount; ++i) {
                    const float angle = Random(seed, i).between(0, 2 * kPi) + 0.02f * float(frame);
                    const Vec3 at{(float(i % 4) - 1.5f) * 2.7f, (float(i / 4) - 0.5f) * 2.9f, 0};
                    list.draws.push_back(
                        {i, i % 2, rotationX(0.7f * std::sin(angle)) * rotationY(angle) * translation(at)});
                }
                return Frame{kNight, {std::move(list)}};
            }};
}

Workload draws(std::uint32_t seed, Size size) {
    return {{size.width, size.height, {art::facade(seed, 0)}, {shapes::box({0.6f, 0.6f, 0.6f}, 1, 2.4f)}},
            [=](int frame) {
                constexpr int kColumns = 125, kRows = 80;
                MeshList list = camera(size, {0, 0, 100}, {}, kPi / 4);
                for (int i = 0; i < kColumns * kRows; ++i) {
                    Random random(seed, i);
                    const float angle = random.between(0, 2 * kPi) + 0.05f * float(frame);
                    const Vec3 at{1.12f * float(i % kColumns - kColumns / 2), float(i / kColumns - kRows / 2) + 0.5f,
                                  random.between(-2, 2)};
                    list.draws.push_back({0, 0, rotationX(angle) * rotationY(0.7f * angle) * translation(at)});
                }
                return Frame{kNight, {std::move(list)}};
            }};
}

struct Entry {
    std::string_view name;
    Workload (*make)(std::uint32_t seed, Size size);
    Size size{1920, 1080};
};

constexpr Entry kWorkloads[] = {{"tilemap", tilemap}, {"bunnies", bunnies}, {"particles", particles},
                                {"text", text},       {"layers", layers},   {"city", city},
                                {"dense", dense},     {"draws", draws},     {"tiny", tiny, {320, 240}},
                                {"post", post}};

}  // namespace

std::vector<std::string_view> workloadNames() {
    std::vector<std::string_view> names;
    for (const Entry& entry : kWorkloads) names.push_back(entry.name);
    return names;
}

Workload makeWorkload(std::string_view name, std::uint32_t seed, std::optional<Size> size) {
    for (const Entry& entry : kWorkloads)
        if (entry.name == name) return entry.make(seed, size.value_or(entry.size));
    throw std::invalid_argument("unknown workload: " + std::string(name));
}

}  // namespace yardstick
