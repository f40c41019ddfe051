#include "renderers/software/sprites/sprite_renderer.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>
#include <random>
#include <vector>

#include "base/trigonometry.hpp"
#include "renderers/software/depth_buffer.hpp"
#include "renderers/software/multisample_buffer.hpp"
#include "renderers/software/pixels/texture.hpp"

namespace tessera::software {
namespace {

using frame::SpriteQuad;
using Paths = SpriteRenderer::Paths;
using Pixels = std::vector<std::uint32_t>;

struct TextureData {
    frame::TextureDesc desc;
    std::vector<std::vector<std::uint8_t>> levels;
};

/// Sprite draws, and the textures that they name by index.
struct Scene {
    int width = 0, height = 0;
    SurfaceFormat format = SurfaceFormat::Color;
    std::optional<Vector4> clear;
    std::vector<TextureData> textures;
    frame::Frame frame;
    int samples = 1;

    /// `variant` is of the stock program. The palette is texture 0.
    void AddDraw(const frame::RenderState& state, const SamplerState& sampler, std::uint32_t variant,
                 const std::vector<std::uint32_t>& textureIndices, const std::vector<SpriteQuad>& quads,
                 const frame::SpriteTransform& transform = {}) {
        const auto next = [](const auto& items) { return std::uint32_t(items.size()); };
        frame.draws.push_back(
            {next(frame.states),
             {.program = {variant, 1}, .textures = {next(frame.textures), 2}},
             frame::SpriteGeometry{
                 {next(frame.sprites), next(quads)}, {next(frame.textures) + 2, next(textureIndices)}, transform}});
        frame.textures.insert(frame.textures.end(), 2, {{0, 1}, next(frame.samplers)});
        for (const std::uint32_t index : textureIndices) frame.textures.push_back({{index, 1}, next(frame.samplers)});
        frame.states.push_back(state);
        frame.samplers.push_back(sampler);
        frame.sprites.insert(frame.sprites.end(), quads.begin(), quads.end());
    }

    frame::RenderState WholeTarget(const BlendState& blend) const {
        return {
            blend, DepthStencilState::None, RasterizerState::CullNone, {0, 0, width, height}, {0, 0, width, height}};
    }
};

class Rig {
public:
    Rig(Scene scene, Paths paths, int threads = 1, simd::Level level = simd::AvailableLevels().back())
        : scene_(std::move(scene)), workers_(threads), renderer_(resources_, workers_, level, paths) {
        const auto program = shader::StockProgram(shader::StockEffect::Sprite);
        for (std::uint32_t variant = 0; variant < 4; ++variant)
            resources_.programs.Emplace({variant, 1}, program, variant, nullptr,
                                        shader::MakeCpuKernel(*program, shader::Stage::Fragment, variant, level));
        for (std::uint32_t index = 0; const TextureData& data : scene_.textures) {
            resources_.textures.Emplace({index, 1}, data.desc, level);
            Upload(index++, data);
        }
    }

    void Upload(std::uint32_t index, const TextureData& data) {
        for (int level = 0; level < data.desc.levels; ++level)
            resources_.textures[{index, 1}].Upload(
                {.level = level, .width = data.desc.WidthAt(level), .height = data.desc.HeightAt(level)},
                std::as_bytes(std::span(data.levels[level])));
    }

    /// The rows have no padding and the vector no spare room, so a stray write shows as a wrong pixel.
    Pixels Draw() {
        ++scene_.frame.serial;
        return OnBlank([&](const SpriteTarget& target) {
            renderer_.Draw(scene_.frame, scene_.frame.draws, target, scene_.clear);
        });
    }

    /// The same in memory that is bottom-up and not aligned.
    Pixels DrawWithOddStride() {
        Pixels pixels = Blank();
        const PixelBuffer plain = View(pixels);
        std::vector<std::byte> bytes((plain.stride + 1) * plain.height);
        PixelBuffer odd = plain;
        odd.pixels = bytes.data() + bytes.size() - plain.stride;
        odd.stride = -plain.stride - 1;
        for (int y = 0; y < plain.height; ++y) std::copy_n(plain.Row(y), plain.stride, odd.Row(y));
        renderer_.Draw(scene_.frame, scene_.frame.draws, {odd}, scene_.clear);
        for (int y = 0; y < plain.height; ++y) std::copy_n(odd.Row(y), plain.stride, plain.Row(y));
        return pixels;
    }

    /// No sprite can then hide another.
    Pixels DrawOneByOne() {
        return OnBlank([&](const SpriteTarget& target) {
            renderer_.Draw(scene_.frame, {}, target, scene_.clear);
            for (frame::Draw draw : scene_.frame.draws) {
                frame::Range& quads = std::get<frame::SpriteGeometry>(draw.geometry).quads;
                const std::uint32_t end = quads.first + quads.count;
                for (quads.count = 1; quads.first < end; ++quads.first)
                    renderer_.Draw(scene_.frame, {&draw, 1}, target, {});
            }
        });
    }

private:
    template <class Work>
    Pixels OnBlank(Work work) {
        Pixels pixels = Blank();
        frame::TextureDesc desc{
            .width = scene_.width, .height = scene_.height, .format = scene_.format, .samples = scene_.samples};
        MultisampleBuffer samples(desc);
        desc.depth = DepthFormat::Depth24Stencil8;
        DepthBuffer depth(desc);
        work(SpriteTarget{View(pixels), 0, scene_.samples > 1 ? &samples : nullptr, &depth});
        for (int tile = 0; tile < depth.Grid().Count(); ++tile)
            samples.Resolve(tile, View(pixels), simd::AvailableLevels().back());
        return pixels;
    }

    Pixels Blank() const {
        Pixels pixels(std::size_t(scene_.width) * scene_.height);
        for (std::uint32_t i = 0; i < pixels.size(); ++i) pixels[i] = i * 2654435761U;
        return pixels;
    }

    PixelBuffer View(Pixels& pixels) const {
        return {reinterpret_cast<std::byte*>(pixels.data()), scene_.width, scene_.height, 4 * scene_.width,
                scene_.format};
    }

    Scene scene_;
    Resources resources_;
    WorkerPool workers_;
    SpriteRenderer renderer_;
};

testing::AssertionResult Same(const Pixels& actual, const Pixels& expected, int width) {
    const auto [a, b] = std::ranges::mismatch(actual, expected);
    if (a == actual.end()) return testing::AssertionSuccess();
    const auto index = a - actual.begin();
    return testing::AssertionFailure() << fmt::format("pixel ({}, {}) is {:08x}, not {:08x}", index % width,
                                                      index / width, *a, *b);
}

class SceneMaker {
public:
    explicit SceneMaker(unsigned seed) : random_(seed) {}

    Scene Make() {
        Scene scene{Between(1, 3) == 1 ? Between(1, 40) : Between(200, 300), Between(1, 80),
                    OneIn(4) ? SurfaceFormat::ColorBgra : SurfaceFormat::Color};
        if (!OneIn(3)) scene.clear = AnyColor().ToVector();
        scene.textures.push_back(MakeTexture({.width = 256}));
        scene.textures.push_back(MakeTexture(AnyDesc(SurfaceFormat::Indexed8)));
        scene.textures.push_back(MakeTexture({}));
        scene.textures.push_back(MakeTexture(AnyDesc(SurfaceFormat::ColorBgra)));
        for (int i = 0; i < 2; ++i) scene.textures.push_back(MakeTexture(AnyDesc(SurfaceFormat::Color)));
        for (int draws = Between(1, 4); draws > 0; --draws) AddDraw(scene);
        return scene;
    }

    /// With other formats, several samples, or depth and stencil tests.
    Scene MakeUnusual() {
        using enum SurfaceFormat;
        Scene scene = Make();
        for (const int index : {3, 4}) {
            frame::TextureDesc desc = scene.textures[index].desc;
            if (OneIn(2))
                desc.format = std::array{Alpha8, Bgr565,      Bgra4444,    ColorSrgb, ColorSrgb,
                                         Rg32,   HalfVector2, HalfVector4, Single,    Vector4}[Between(0, 9)];
            scene.textures[index] = MakeTexture(desc);
        }
        if (OneIn(2)) {
            scene.samples = 1 << Between(1, 3);
            for (frame::RenderState& state : scene.frame.states) state.rasterizer.multiSampleAntiAlias = !OneIn(6);
            return scene;
        }
        if (OneIn(2)) scene.format = std::array{ColorSrgb, Rgba1010102, HalfVector2, Single}[Between(0, 3)];
        if (OneIn(2)) return scene;
        const auto face = [&] {
            const auto operation = [&] { return UpTo(StencilOperation::Invert); };
            return StencilFace{UpTo(CompareFunction::NotEqual), operation(), operation(), operation()};
        };
        for (frame::RenderState& state : scene.frame.states)
            state.depthStencil = {OneIn(2), OneIn(2),     UpTo(CompareFunction::NotEqual), OneIn(2), face(), OneIn(2),
                                  face(),   Between(0, 2)};
        for (SpriteQuad& quad : scene.frame.sprites) quad.depth = float(Between(0, 4)) / 4;
        return scene;
    }

    /// Long runs of small sprites at unit scale, with a few others among them.
    Scene MakeText() {
        Scene scene = Make();
        for (int draws = 3; draws > 0; --draws) {
            const auto texture = unsigned(Between(3, 5));
            const frame::TextureDesc& desc = scene.textures[texture].desc;
            const bool wholePixels = OneIn(2);
            std::vector<SpriteQuad> quads(Between(16, 200));
            Vector2 pen{0};
            Color tint = Color::White;
            for (SpriteQuad& quad : quads) {
                if (OneIn(12)) pen = {Between(-20, scene.width), Between(-10, scene.height)};
                if (OneIn(12)) tint = OneIn(3) ? Color::White : AnyColor();
                const glm::ivec2 from{Between(0, desc.width - 1), Between(0, desc.height - 1)};
                const Vector2 size{Between(1, std::min(18, desc.width - from.x)),
                                   Between(1, std::min(11, desc.height - from.y))};
                quad = {pen,  {size.x, 0},        {0, size.y}, from, Vector2(from) + size, OneIn(80) ? 2.0f : 0,
                        tint, unsigned(OneIn(80))};
                if (OneIn(80)) quad = AnyQuad(scene, desc, 0);
                pen.x += wholePixels ? size.x : Real(0, 9);
            }
            AddDraw(scene, {texture, 2}, quads);
        }
        return scene;
    }

    Scene MakeBordered() {
        Scene scene = Make();
        for (SamplerState& sampler : scene.frame.samplers) {
            const int sides = Between(1, 3);
            if (sides & 1) sampler.addressU = TextureAddressMode::Border;
            if (sides & 2) sampler.addressV = TextureAddressMode::Border;
            sampler.borderColor = UpTo(BorderColor::White);
        }
        return scene;
    }

    /// Patches that are clear, opaque or anything, as in real art.
    TextureData MakeTexture(const frame::TextureDesc& desc) {
        TextureData data{desc, {}};
        const int patch = Between(5, 60), texelBytes = Describe(desc.format).blockBytes;
        const unsigned salt = random_(), kinds = OneIn(4) ? 1 : 4;
        for (int level = 0; level < desc.levels; ++level) {
            std::vector<std::uint8_t>& bytes = data.levels.emplace_back();
            for (int y = 0; y < desc.HeightAt(level); ++y) {
                for (int x = 0; x < desc.WidthAt(level); ++x) {
                    const unsigned kind = ((x / patch * 7 + y / patch * 13 + salt + level) * 2654435761U >> 20) % kinds;
                    const std::uint32_t texel = kind < 2 ? random_() | 0xFF000000 : kind == 2 ? 0 : random_();
                    for (int i = 0; i < texelBytes; ++i) bytes.push_back(std::uint8_t(std::rotr(texel, 8 * i + i / 4)));
                }
            }
        }
        return data;
    }

private:
    int Between(int low, int high) { return low + int(random_() % unsigned(high - low + 1)); }
    float Real(float low, float high) { return low + (high - low) * float(random_() >> 8) * 0x1p-24f; }
    bool OneIn(int count) { return Between(1, count) == 1; }
    Color AnyColor() { return std::bit_cast<Color>(std::uint32_t(random_())); }
    template <class Enum>
    Enum UpTo(Enum last) {
        return Enum(Between(0, int(last)));
    }

    frame::TextureDesc AnyDesc(SurfaceFormat format) {
        frame::TextureDesc desc{.width = OneIn(3) ? 64 : Between(1, 150), .height = Between(1, 90), .format = format};
        if (format != SurfaceFormat::Indexed8 && OneIn(3))
            desc.levels = std::bit_width(unsigned(std::max(desc.width, desc.height)));
        return desc;
    }

    BlendState AnyBlend() {
        const BlendState presets[] = {BlendState::AlphaBlend,
                                      BlendState::AlphaBlend,
                                      BlendState::AlphaBlend,
                                      BlendState::Opaque,
                                      BlendState::NonPremultiplied,
                                      BlendState::Additive,
                                      {.colorDestination = Blend::One, .alphaDestination = Blend::One}};
        if (!OneIn(4)) return presets[Between(0, int(std::size(presets)) - 1)];
        const auto factor = [&] { return UpTo(Blend::SourceAlphaSaturation); };
        const auto function = [&] { return OneIn(2) ? BlendFunction::Add : UpTo(BlendFunction::Max); };
        BlendState blend{factor(), factor(), function(), factor(), factor(), function()};
        blend.blendFactor = AnyColor();
        if (OneIn(3)) blend.writeChannels[0] = UpTo(ColorWriteChannels::All);
        return blend;
    }

    SamplerState AnySampler(bool indexed) {
        SamplerState sampler = indexed || OneIn(3) ? SamplerState::PointClamp : SamplerState::LinearClamp;
        if (!indexed && OneIn(5)) sampler.filter = UpTo(TextureFilter::MinPointMagLinearMipPoint);
        if (OneIn(2)) sampler.addressU = UpTo(OneIn(4) ? TextureAddressMode::Border : TextureAddressMode::Mirror);
        if (OneIn(2)) sampler.addressV = UpTo(TextureAddressMode::Mirror);
        if (OneIn(8)) sampler.mipBias = Real(-1, 2);
        return sampler;
    }

    SpriteQuad AnyQuad(const Scene& scene, const frame::TextureDesc& desc, std::uint32_t texture) {
        const Vector2 whole(desc.width, desc.height);
        Vector2 from{0}, to = whole;
        if (!OneIn(4)) {
            from = {Between(0, desc.width - 1), Between(0, desc.height - 1)};
            to = OneIn(8) ? from + 1.0f
                          : Vector2{Between(int(from.x) + 1, desc.width), Between(int(from.y) + 1, desc.height)};
        }
        if (OneIn(8))
            from -= Vector2{Between(0, 200), Between(0, 100)}, to += Vector2{Between(0, 200), Between(0, 100)};
        if (OneIn(16)) from += Vector2{Real(0, 1), Real(0, 1)};

        Vector2 size = to - from;
        if (OneIn(3)) size *= OneIn(2) ? Vector2{Real(0.1f, 3), Real(0.1f, 3)} : Vector2(Between(1, 12)) / 2.0f;
        else if (OneIn(8)) size = {Between(-40, 300), Between(-10, 90)};
        Vector2 origin = Vector2{Between(0, scene.width), Between(0, scene.height)} - glm::floor(size * 0.5f);
        if (OneIn(2)) origin += OneIn(4) ? Vector2{0.5f} : Vector2{Real(0, 1), Real(0, 1)};
        const SineCosine turn = OneIn(4) ? SinCos(Real(-4, 4)) : SineCosine{};
        if (OneIn(8)) std::swap(from.x, to.x);
        if (OneIn(8)) std::swap(from.y, to.y);
        Color tint = OneIn(2) ? Color::White : AnyColor();
        if (OneIn(2)) tint.a = 255;
        return {origin,
                size.x * Vector2{turn.cosine, turn.sine},
                size.y * Vector2{-turn.sine, turn.cosine},
                from,
                to,
                0,
                tint,
                texture};
    }

    void AddDraw(Scene& scene) {
        const auto textures = OneIn(8) ? std::vector{1U} : std::vector{2U, 3U, 4U, 5U, 4U, 5U};
        std::vector<SpriteQuad> quads(Between(1, 12));
        for (SpriteQuad& quad : quads) {
            const int texture = Between(0, int(textures.size()) - 1);
            quad = AnyQuad(scene, scene.textures[textures[texture]].desc, texture);
        }
        AddDraw(scene, textures, quads);
    }

    void AddDraw(Scene& scene, const std::vector<std::uint32_t>& textures, const std::vector<SpriteQuad>& quads) {
        frame::RenderState state = scene.WholeTarget(AnyBlend());
        if (OneIn(4)) state.rasterizer.cullMode = UpTo(CullMode::CullCounterClockwiseFace);
        if (OneIn(4)) {
            const int x = Between(0, scene.width - 1), y = Between(0, scene.height - 1);
            state.clip = {x, y, Between(1, scene.width - x), Between(1, scene.height - y)};
            state.viewport = {x, y, state.clip.width, state.clip.height};
        }
        frame::SpriteTransform transform;
        if (OneIn(4)) transform.translation = {Real(-9, 9), Real(-9, 9)};
        if (OneIn(6)) transform.xAxis.x = transform.yAxis.y = Real(0.5f, 2);
        if (OneIn(10)) transform.xAxis.y = Real(-1, 1);

        const bool indexed = textures[0] == 1;
        const std::uint32_t variant =
            (indexed ? shader::kSpritePalette : 0U) | (OneIn(2) ? shader::kSpriteClampToSource : 0U);
        scene.AddDraw(state, AnySampler(indexed), variant, textures, quads, transform);
    }

    std::mt19937 random_;
};

TEST(SpriteRenderer, FusedKernelsAndCullingGiveTheGeneralPathsBytes) {
    for (unsigned seed = 0; seed < 600; ++seed) {
        SceneMaker maker(seed);
        const Scene scene = seed < 60 ? maker.MakeText() : seed < 300 ? maker.Make() : maker.MakeUnusual();
        const Pixels expected = Rig(scene, Paths::GeneralOnly).DrawOneByOne();
        for (const simd::Level level : simd::AvailableLevels()) {
            Rig rig(scene, Paths::Fused, seed % 16 == 0 ? 3 : 1, level);
            // The second frame knows where the textures are opaque.
            for (int frame = 0; frame < 2; ++frame)
                ASSERT_TRUE(Same(rig.Draw(), expected, scene.width))
                    << "seed " << seed << ", " << simd::NameOf(level) << ", frame " << frame;
        }
    }
}

TEST(SpriteRenderer, BordersAreFusedExactly) {
    for (unsigned seed = 0; seed < 60; ++seed) {
        const Scene scene = SceneMaker(seed).MakeBordered();
        const Pixels expected = Rig(scene, Paths::GeneralOnly).DrawOneByOne();
        for (const simd::Level level : simd::AvailableLevels())
            ASSERT_TRUE(Same(Rig(scene, Paths::Fused, 1, level).Draw(), expected, scene.width)) << "seed " << seed;
    }
}

TEST(SpriteRenderer, EveryTintOfEveryByteIsExactlyRounded) {
    Scene scene{256, 256, SurfaceFormat::Color, {}, {{{.width = 256}, {{}}}}};
    std::vector<SpriteQuad> rows;
    Pixels expected;
    for (int i = 0; i < 256; ++i) {
        scene.textures[0].levels[0].insert(scene.textures[0].levels[0].end(), 4, std::uint8_t(i));
        rows.push_back({{0, i}, {256, 0}, {0, 1}, {0, 0}, {256, 1}, 0, std::bit_cast<Color>(i * 0x01010101U), 0});
        for (int texel = 0; texel < 256; ++texel) expected.push_back((texel * i + 127) / 255 * 0x01010101U);
    }
    scene.AddDraw(scene.WholeTarget(BlendState::Opaque), SamplerState::PointClamp, 0, {0}, rows);
    for (const simd::Level level : simd::AvailableLevels())
        EXPECT_TRUE(Same(Rig(scene, Paths::Fused, 1, level).Draw(), expected, 256)) << simd::NameOf(level);
}

TEST(SpriteRenderer, ForgetsWhatItKnewOfATextureThatChanges) {
    for (unsigned seed = 0; seed < 20; ++seed) {
        SceneMaker maker(seed);
        Scene scene = maker.MakeUnusual();
        Rig rig(scene, Paths::Fused);
        rig.Draw();
        rig.Draw();
        for (std::uint32_t index = 0; TextureData & texture : scene.textures)
            rig.Upload(index++, texture = maker.MakeTexture(texture.desc));
        ASSERT_TRUE(Same(rig.Draw(), Rig(scene, Paths::GeneralOnly).Draw(), scene.width)) << "seed " << seed;
    }
}

TEST(SpriteRenderer, TheTargetMayHaveAnyStride) {
    for (unsigned seed = 0; seed < 30; ++seed) {
        const Scene scene = SceneMaker(seed).Make();
        Rig rig(scene, Paths::Fused);
        ASSERT_TRUE(Same(rig.DrawWithOddStride(), rig.Draw(), scene.width)) << "seed " << seed;
    }
}

constexpr Color kOne{1, 0, 0, 0};

/// Each sprite of a white texel, tinted with kOne, adds 1 to the pixels that it covers.
Scene Counting(int width, int height, const std::vector<SpriteQuad>& quads,
               const frame::SpriteTransform& transform = {}) {
    Scene scene{width, height, SurfaceFormat::Color, Vector4{0}, {{{}, {{255, 255, 255, 255}}}}};
    scene.AddDraw(scene.WholeTarget({.colorDestination = Blend::One, .alphaDestination = Blend::One}),
                  SamplerState::PointClamp, 0, {0}, quads, transform);
    return scene;
}

SpriteQuad Counter(Vector2 origin, Vector2 xAxis, Vector2 yAxis) {
    return {origin, xAxis, yAxis, {0, 0}, {1, 1}, 0, kOne, 0};
}

TEST(SpriteRenderer, CoversExactlyWhatTheTopLeftRuleSays) {
    constexpr int kSide = 40;
    std::mt19937 random(1);
    // Half pixels, so that many edges pass through centres.
    const auto any = [&](int reach) {
        return glm::ivec2(int(random() % (2 * reach)) - reach, int(random() % (2 * reach)) - reach);
    };
    for (int round = 0; round < 200; ++round) {
        const glm::ivec2 origin = any(20) + kSide, across = any(round % 2 ? 6 : 40), down = any(40);
        const int area = across.x * down.y - across.y * down.x;
        const glm::ivec2 first = area > 0 ? across : down, second = area > 0 ? down : across;
        const glm::ivec2 clockwise[] = {origin, origin + first, origin + first + second, origin + second, origin};
        Pixels expected(kSide * kSide, area != 0);
        for (int i = 0; i < kSide * kSide; ++i) {
            for (int side = 0; side < 4; ++side) {
                const glm::ivec2 along = clockwise[side + 1] - clockwise[side];
                const glm::ivec2 to = glm::ivec2(2 * (i % kSide) + 1, 2 * (i / kSide) + 1) - clockwise[side];
                const bool topOrLeft = along.y < 0 || (along.y == 0 && along.x > 0);
                if (along.x * to.y - along.y * to.x < (topOrLeft ? 0 : 1)) expected[i] = 0;
            }
        }
        const SpriteQuad quad = Counter(Vector2(origin) / 2.0f, Vector2(across) / 2.0f, Vector2(down) / 2.0f);
        ASSERT_TRUE(Same(Rig(Counting(kSide, kSide, {quad}), Paths::Fused).Draw(), expected, kSide)) << round;
    }
}

TEST(SpriteRenderer, NeighboursLeaveNoGapAndNoOverlap) {
    constexpr int kWidth = 300, kHeight = 70;
    std::vector<SpriteQuad> grid;
    for (int y = -30; y < 30; ++y)
        for (int x = -30; x < 30; ++x) grid.push_back(Counter(Vector2(x, y) * 16.0f, {16, 0}, {0, 16}));
    for (int round = 0; round < 30; ++round) {
        const SineCosine turn = SinCos(round % 3 == 0 ? 0 : 0.0007f * float(round * round * round));
        const float zoom = 0.5f + 0.075f * float(round);
        const frame::SpriteTransform camera{zoom * Vector2{turn.cosine, turn.sine},
                                            zoom * Vector2{-turn.sine, turn.cosine},
                                            {150 + float(round) / 64, 35.5f}};
        // Enough sprites for several chunks.
        ASSERT_TRUE(Same(Rig(Counting(kWidth, kHeight, grid, camera), Paths::Fused, 1 + round % 4).Draw(),
                         Pixels(kWidth * kHeight, 1), kWidth))
            << round;
    }
}

TEST(SpriteRenderer, HugeSpritesCoverTheTargetOnce) {
    for (const float reach : {1e4f, 1e7f, 1e18f, 1e30f}) {
        const std::vector quads{Counter(Vector2{-reach}, {2 * reach, 0}, {0, 2 * reach}),
                                Counter({0, -reach}, {reach, reach}, {-reach, reach})};
        EXPECT_TRUE(Same(Rig(Counting(33, 33, quads), Paths::Fused).Draw(), Pixels(33 * 33, 2), 33)) << reach;
    }
}

TEST(SpriteRenderer, AnyFloatsGiveTheSameBytesOnBothPaths) {
    using Limits = std::numeric_limits<float>;
    const float odd[] = {
        Limits::quiet_NaN(), Limits::infinity(), Limits::max(), Limits::denorm_min(), 1e30f, 3e9f, 9e6f, 7e4f, 0};
    std::mt19937 random(2);
    for (unsigned seed = 0; seed < 100; ++seed) {
        Scene scene = seed % 2 ? SceneMaker(seed).Make() : SceneMaker(seed).MakeUnusual();
        for (SpriteQuad& quad : scene.frame.sprites) {
            Vector2* fields[] = {&quad.origin, &quad.xAxis, &quad.yAxis, &quad.sourceFrom, &quad.sourceTo};
            const float value = odd[random() % std::size(odd)];
            Vector2& field = *fields[random() % std::size(fields)];
            const unsigned choice = random();
            field[choice & 1] = choice & 2 ? value : -value;
        }
        Rig rig(scene, Paths::Fused);
        rig.Draw();
        ASSERT_TRUE(Same(rig.Draw(), Rig(scene, Paths::GeneralOnly).DrawOneByOne(), scene.width)) << "seed " << seed;
    }
}

}  // namespace
}  // namespace tessera::software
