// Sprite frames that vary what real 2D games vary.
#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/gtc/packing.hpp>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "stage.hpp"

namespace wide {
namespace {

using namespace tessera;

constexpr int kCells = 8;

float Unit(std::mt19937& random) { return float(random() >> 8) * 0x1p-24f; }

std::uint16_t Pack565(Color color) { return glm::packUnorm1x5_1x6_1x5(Vector3(color.b, color.g, color.r) / 255.0f); }

/// Each block has its own alphas, and one colour that they dim.
std::vector<std::uint64_t> PackDxt5(const std::vector<Color>& texels, int width) {
    std::vector<std::uint64_t> blocks;
    for (int top = 0; top < int(texels.size()) / width; top += 4) {
        for (int left = 0; left < width; left += 4) {
            constexpr std::uint64_t kAlphaCodes[] = {1, 7, 6, 5, 4, 3, 2, 0}, kColorCodes[] = {1, 3, 2, 0};
            std::uint64_t alphas = 0xFF, colors = 0;
            Color strongest = Color::Transparent;
            for (int i = 0; i < 16; ++i) {
                const Color texel = texels[(top + i / 4) * width + left + i % 4];
                alphas |= kAlphaCodes[texel.a / 32] << (16 + 3 * i);
                colors |= kColorCodes[texel.a / 64] << (32 + 2 * i);
                if (texel.a > strongest.a) strongest = texel;
            }
            blocks.insert(blocks.end(), {alphas, colors | Pack565(strongest)});
        }
    }
    return blocks;
}

void Upload(Texture2D& texture, const std::vector<Color>& texels) {
    const auto uploadAs = [&](auto pack) {
        std::vector<decltype(pack(Color{}))> packed(texels.size());
        std::ranges::transform(texels, packed.begin(), pack);
        texture.SetData(packed);
    };
    switch (texture.Format()) {
        case SurfaceFormat::Alpha8: return uploadAs([](Color c) { return c.a; });
        case SurfaceFormat::Bgr565: return uploadAs(Pack565);
        case SurfaceFormat::Bgra4444:
            return uploadAs([](Color c) { return glm::packUnorm4x4(Vector4(c.b, c.g, c.r, c.a) / 255.0f); });
        case SurfaceFormat::HalfVector4: return uploadAs([](Color c) { return glm::packHalf4x16(c.ToVector()); });
        case SurfaceFormat::Vector4: return uploadAs([](Color c) { return c.ToVector(); });
        case SurfaceFormat::Dxt5: return texture.SetData(PackDxt5(texels, texture.Width()));
        default: return texture.SetData(texels);
    }
}

/// `shade(x, y)` gives straight colour and alpha.
template <class Shade>
Texture2D Paint(GraphicsDevice& device, const TextureOptions& options, Shade shade) {
    std::vector<Color> texels;
    for (int y = 0; y < options.height; ++y)
        for (int x = 0; x < options.width; ++x)
            texels.push_back(Color::FromNonPremultiplied(Color::FromVector(shade(float(x) + 0.5f, float(y) + 0.5f))));
    Texture2D texture(device, options);
    Upload(texture, texels);
    if (options.mipmaps) texture.GenerateMips();
    return texture;
}

Vector3 Pattern(float x, float y, float phase) {
    return {0.6f + 0.3f * std::sin(0.11f * x + phase), 0.6f + 0.3f * std::sin(0.07f * y + 2 * phase),
            0.6f + 0.3f * std::sin(0.05f * (x + y))};
}

/// An atlas of opaque discs with soft rims.
Texture2D Discs(GraphicsDevice& device, int cell, int cells = kCells, float phase = 0, bool mipmaps = false,
                SurfaceFormat format = SurfaceFormat::Color) {
    const auto side = float(cell);
    return Paint(device, {cell * cells, cell * cells, mipmaps, format}, [&](float x, float y) {
        const float distance = glm::length(Vector2{std::fmod(x, side), std::fmod(y, side)} - side / 2);
        return Vector4{Pattern(x, y, phase), (0.45f * side - distance) / 1.5f};
    });
}

Texture2D Ground(GraphicsDevice& device, int width, int height, bool mipmaps = false) {
    return Paint(device, {width, height, mipmaps}, [](float x, float y) { return Vector4{Pattern(x, y, 1), 1}; });
}

Rect Cell(int index, int side) { return {index % kCells * side, index / kCells % kCells * side, side, side}; }

/// Many sprites that drift over the screen.
struct Crowd {
    int count = 10'000, cell = 32;
    float leastScale = 1, mostScale = 1;
    bool turned = false, flipped = false, wholePixels = false, mipmaps = false, layered = false;
    /// With more than one, each is a single picture.
    int textures = 1;
    /// How many go between a Begin and its End; 0 is all.
    int batchSize = 0;
    SurfaceFormat format = SurfaceFormat::Color;
    BatchOptions options{};
    /// Called with the number of each sprite before it is drawn.
    std::function<void(int)> beforeEach{};
};

std::vector<Sprite> Scatter(const Crowd& crowd, Vector2 screen) {
    std::mt19937 random(1);
    std::vector<Sprite> sprites(crowd.count);
    for (Sprite& sprite : sprites) {
        sprite.position = Vector2{Unit(random), Unit(random)} * screen;
        if (crowd.wholePixels) sprite.position = glm::floor(sprite.position);
        if (crowd.textures == 1) sprite.source = Cell(int(random() >> 8), crowd.cell);
        sprite.color = Color::FromVector({0.5f + Unit(random), 0.5f + Unit(random), 0.5f + Unit(random), 1});
        sprite.origin = Vector2{float(crowd.cell) / 2};
        sprite.scale = Vector2{std::lerp(crowd.leastScale, crowd.mostScale, Unit(random))};
        if (crowd.turned) sprite.rotation = 6.28f * Unit(random);
        if (crowd.flipped) sprite.flip = SpriteEffects(random() % 4);
        if (crowd.layered) sprite.depth = Unit(random);
    }
    return sprites;
}

Vector2 ScreenOf(const GraphicsDevice& device) { return {device.GetViewport().width, device.GetViewport().height}; }

/// Draws over what is there.
DrawFrame Drifting(GraphicsDevice& device, const Crowd& crowd) {
    std::vector<Texture2D> textures;
    textures.reserve(crowd.textures);
    for (int i = 0; i < crowd.textures; ++i)
        textures.push_back(
            Discs(device, crowd.cell, crowd.textures == 1 ? kCells : 1, float(i), crowd.mipmaps, crowd.format));
    return [=, batch = SpriteBatch(device), sprites = Scatter(crowd, ScreenOf(device))](int frame) mutable {
        const int batchSize = crowd.batchSize > 0 ? crowd.batchSize : crowd.count;
        for (int first = 0; first < crowd.count; first += batchSize) {
            batch.Begin(crowd.options);
            for (int i = first; i < std::min(crowd.count, first + batchSize); ++i) {
                Sprite sprite = sprites[i];
                sprite.position.x += float(frame % 16);
                if (crowd.beforeEach) crowd.beforeEach(i);
                batch.Draw(textures[i % crowd.textures], sprite);
            }
            batch.End();
        }
    };
}

DrawFrame OnClear(GraphicsDevice& device, const DrawFrame& draw) {
    return [&device, draw](int frame) {
        device.Clear(Color::CornflowerBlue);
        draw(frame);
    };
}

Prepare Of(const Crowd& crowd) {
    return [=](GraphicsDevice& device) { return OnClear(device, Drifting(device, crowd)); };
}

Prepare Blended(const BlendState& blend) { return Of({.count = 5000, .options = {.blend = blend}}); }

/// A layer of ground and a sparse layer of discs, under a camera.
DrawFrame Map(GraphicsDevice& device, int tile, float zoom, float angle, const SamplerState& sampler, bool mipmaps) {
    const Vector2 screen = ScreenOf(device);
    const glm::ivec2 reach = (angle == 0 ? screen : Vector2{glm::length(screen)}) / (2 * zoom * float(tile)) + 2.0f;
    return [=, batch = SpriteBatch(device), ground = Ground(device, kCells * tile, kCells * tile, mipmaps),
            discs = Discs(device, tile, kCells, 0, mipmaps)](int frame) mutable {
        batch.Begin({.sampler = sampler,
                     .transform = CreateTranslation({screen / 2.0f, 0}) * CreateRotationZ(angle) *
                                  CreateScale({zoom, zoom, 1}) *
                                  CreateTranslation({0.3f * float(frame % 16) + 0.1f, 0.2f, 0})});
        for (int layer = 0; layer < 2; ++layer)
            for (int y = -reach.y; y < reach.y; ++y)
                for (int x = -reach.x; x < reach.x; ++x)
                    if (const int kind = (x * 7 + y * 13) & 63; layer == 0 || kind % 3 == 0)
                        batch.Draw(layer == 0 ? ground : discs, Vector2(x, y) * float(tile), Cell(kind, tile),
                                   Color::White);
        batch.End();
    };
}

Prepare Zoomed(int tile, float zoom, const SamplerState& sampler, float angle = 0, bool mipmaps = false) {
    return [=](GraphicsDevice& device) { return OnClear(device, Map(device, tile, zoom, angle, sampler, mipmaps)); };
}

/// Rectangles, or lines, of one white texel.
Prepare Solids(int count, Vector2 largest, bool turned) {
    return [=](GraphicsDevice& device) {
        std::vector<Sprite> sprites = Scatter({.count = count, .turned = turned, .textures = 0}, ScreenOf(device));
        std::mt19937 random(2);
        for (Sprite& sprite : sprites) {
            sprite.origin = Vector2{0.5f};
            sprite.size = Vector2{Unit(random), Unit(random)} * largest + 1.0f;
            if (random() % 2) sprite.color = sprite.color * 0.5f;
        }
        return OnClear(device, [=, batch = SpriteBatch(device),
                                white = Paint(device, {1, 1}, [](float, float) { return Vector4{1}; })](int) mutable {
            batch.Begin();
            for (const Sprite& sprite : sprites) batch.Draw(white, sprite);
            batch.End();
        });
    };
}

/// Panels of nine stretched slices.
DrawFrame Panels(GraphicsDevice& device) {
    return OnClear(device, [batch = SpriteBatch(device), skin = Discs(device, 24, 1)](int frame) mutable {
        std::mt19937 random(3);
        batch.Begin();
        for (int panel = 0; panel < 300; ++panel) {
            const int x = int(random() % 1700) + frame % 16, y = int(random() % 950);
            const int width = 24 + int(random() % 300), height = 24 + int(random() % 120);
            const int xs[] = {x, x + 8, x + width - 8, x + width}, ys[] = {y, y + 8, y + height - 8, y + height};
            for (int j = 0; j < 3; ++j)
                for (int i = 0; i < 3; ++i)
                    batch.Draw(skin, {xs[i], ys[j], xs[i + 1] - xs[i], ys[j + 1] - ys[j]}, {8 * i, 8 * j, 8, 8},
                               Color::White * 0.9f);
        }
        batch.End();
    });
}

/// Three screens of a repeating picture.
Prepare Repeated(TextureFilter filter, TextureAddressMode address, float zoom, float angle = 0) {
    return [=](GraphicsDevice& device) {
        const Vector2 size = (angle == 0 ? ScreenOf(device) : Vector2{2300}) / zoom + 1.0f;
        return OnClear(device, [=, centre = ScreenOf(device) / 2.0f, batch = SpriteBatch(device),
                                discs = Discs(device, 50, 3)](int frame) mutable {
            batch.Begin({.sampler = SamplerState::Of(filter, address)});
            for (int layer = 1; layer <= 3; ++layer)
                batch.Draw(discs, {.position = centre + 0.1f,
                                   .source = Rect{layer * (frame + 17), 11 * layer, int(size.x), int(size.y)},
                                   .rotation = angle,
                                   .origin = glm::floor(size / 2.0f),
                                   .scale = Vector2{zoom}});
            batch.End();
        });
    };
}

void Stretch(SpriteBatch& batch, const Texture2D& texture, const BatchOptions& options, Color color = Color::White) {
    batch.Begin(options);
    batch.Draw(texture, batch.GetDevice().GetViewport().Bounds(), color);
    batch.End();
}

constexpr BlendState kMultiply{Blend::DestinationColor, Blend::Zero, BlendFunction::Add, Blend::DestinationAlpha,
                               Blend::Zero};

/// A small picture that is enlarged to fill the screen.
DrawFrame LowResolution(GraphicsDevice& device) {
    const RenderTarget2D small(device, {480, 270});
    device.SetRenderTarget(small);
    return [=, &device, batch = SpriteBatch(device),
            map = Map(device, 16, 1, 0, SamplerState::PointClamp, false)](int frame) mutable {
        device.SetRenderTarget(small);
        device.Clear(Color::Black);
        map(frame);
        device.SetRenderTarget(nullptr);
        Stretch(batch, small, {.blend = BlendState::Opaque, .sampler = SamplerState::PointClamp});
    };
}

/// A scene in a target, with a light map and a glow made by halving it three times.
DrawFrame Chain(GraphicsDevice& device) {
    std::vector<RenderTarget2D> halves;
    halves.reserve(4);
    for (int i = 0; i < 4; ++i) halves.emplace_back(device, RenderTargetOptions{1920 >> i, 1080 >> i});
    const DrawFrame map = Map(device, 32, 1, 0, SamplerState::PointClamp, false);
    const DrawFrame lamps = Drifting(
        device, {.count = 60, .cell = 64, .leastScale = 2, .mostScale = 6, .options = {.blend = BlendState::Additive}});
    return [=, &device, batch = SpriteBatch(device), lights = RenderTarget2D(device, {1920, 1080})](int frame) mutable {
        device.SetRenderTarget(lights);
        device.Clear(Color::Gray);
        lamps(frame);
        device.SetRenderTarget(halves[0]);
        device.Clear(Color::Black);
        map(frame);
        Stretch(batch, lights, {.blend = kMultiply});
        for (int i = 1; i < 4; ++i) {
            device.SetRenderTarget(halves[i]);
            Stretch(batch, halves[i - 1], {.blend = BlendState::Opaque});
        }
        device.SetRenderTarget(nullptr);
        Stretch(batch, halves[0], {.blend = BlendState::Opaque});
        Stretch(batch, halves[3], {.blend = BlendState::Additive}, Color::Gray);
    };
}

/// A picture that is uploaded anew for each frame.
Prepare Video(int width, int height) {
    return [=](GraphicsDevice& device) -> DrawFrame {
        Texture2D picture = Ground(device, width, height);
        return [=, batch = SpriteBatch(device), texels = picture.GetData<Color>()](int frame) mutable {
            texels[frame % texels.size()] = Color::White;
            picture.SetData(texels);
            Stretch(batch, picture, {.blend = BlendState::Opaque});
        };
    };
}

DrawFrame Paletted(GraphicsDevice& device) {
    constexpr int kSide = 32 * kCells;
    std::vector<std::uint8_t> indices(kSide * kSide);
    for (int i = 0; i < kSide * kSide; ++i) indices[i] = std::uint8_t(i % kSide / 3 + i / kSide);
    Texture2D atlas(device, {.width = kSide, .height = kSide, .format = SurfaceFormat::Indexed8});
    atlas.SetData(indices);
    const Texture2D palette = Paint(device, {256, 1}, [](float x, float) { return Vector4{Pattern(x, x, 0), x / 64}; });
    return OnClear(device, [=, batch = SpriteBatch(device),
                            sprites = Scatter({.count = 5000, .wholePixels = true}, ScreenOf(device))](int) mutable {
        batch.Begin({.sampler = SamplerState::PointClamp, .palette = palette});
        for (const Sprite& sprite : sprites) batch.Draw(atlas, sprite);
        batch.End();
    });
}

/// `body` is GLSL that sets `result`.
std::shared_ptr<ShaderEffect> SpriteEffect(GraphicsDevice& device, const std::string& body) {
    return std::make_shared<ShaderEffect>(device, ShaderSource{.fragment = R"(#version 450
        layout(binding = 0) uniform sampler2D sprite;
        layout(binding = 0) uniform Values { float amount; };
        layout(location = 0) in vec2 uv;
        layout(location = 1) in vec4 color;
        layout(location = 0) out vec4 result;
        void main() { vec4 texel = texture(sprite, uv); )" + body + "}"});
}

constexpr const char* kGrey =
    "result = vec4(mix(vec3(dot(texel.rgb, vec3(0.3, 0.6, 0.1))), texel.rgb, amount), "
    "texel.a) * color;";
constexpr const char* kCutOut = "if (texel.a < 0.5) discard; result = texel * color;";
constexpr const char* kDistanceField =
    "float w = fwidth(texel.a) + 0.01; "
    "result = color * smoothstep(0.5 - w, 0.5 + w, texel.a);";
constexpr const char* kOutlined =
    "vec2 d = vec2(1.0 / 256.0, 0); float rim = max(max(texture(sprite, uv + d).a, "
    "texture(sprite, uv - d).a), max(texture(sprite, uv + d.yx).a, "
    "texture(sprite, uv - d.yx).a)); result = texel * color + rim * (1.0 - texel.a);";

/// In Immediate mode, each sprite has its own amount.
Prepare Shaded(const char* body, const Crowd& plain) {
    return [=](GraphicsDevice& device) {
        const auto effect = SpriteEffect(device, body);
        Crowd crowd = plain;
        crowd.options.effect = effect.get();
        if (crowd.options.sort == SpriteSortMode::Immediate)
            crowd.beforeEach = [effect](int i) { effect->Set("amount", float(i % 8) / 8); };
        return OnClear(device, [effect, draw = Drifting(device, crowd)](int frame) { draw(frame); });
    };
}

/// The usual way to give sprites a camera of one's own.
DrawFrame UnderBasicEffect(GraphicsDevice& device) {
    const auto effect = std::make_shared<BasicEffect>(device);
    effect->projection = CreateOrthographicOffCenter(0, 1920, 1080, 0, 0, -1);
    effect->texture = Ground(device, 1, 1);
    effect->vertexColorEnabled = true;
    const DrawFrame draw = Drifting(device, {.count = 3000, .options = {.effect = effect.get()}});
    return OnClear(device, [effect, draw](int frame) { draw(frame); });
}

/// A crowd in a target of another format, which is then shown.
Prepare Into(SurfaceFormat format, SurfaceFormat ofSprites = SurfaceFormat::Color) {
    return [=](GraphicsDevice& device) -> DrawFrame {
        return [&device, batch = SpriteBatch(device), draw = Of({.count = 3000, .format = ofSprites})(device),
                target = RenderTarget2D(device, {.width = 1920, .height = 1080, .format = format})](int frame) mutable {
            device.SetRenderTarget(target);
            draw(frame);
            device.SetRenderTarget(nullptr);
            Stretch(batch, target, {.blend = BlendState::Opaque, .sampler = SamplerState::PointClamp});
        };
    };
}

/// Windows are drawn into the stencil buffer, and a crowd is seen through them.
DrawFrame Stencilled(GraphicsDevice& device) {
    DepthStencilState mark = DepthStencilState::None;
    mark.stencilEnable = true;
    mark.referenceStencil = 1;
    DepthStencilState marked = mark;
    mark.stencil.pass = StencilOperation::Replace;
    marked.stencil.function = CompareFunction::Equal;
    BlendState unseen;
    unseen.writeChannels[0] = ColorWriteChannels::None;
    const DrawFrame windows = Drifting(device, {.count = 30,
                                                .leastScale = 6,
                                                .mostScale = 14,
                                                .turned = true,
                                                .options = {.blend = unseen, .depthStencil = mark}});
    const DrawFrame crowd = Drifting(device, {.count = 5000, .options = {.depthStencil = marked}});
    return OnClear(device, [=](int frame) { windows(frame), crowd(frame); });
}

/// Each few sprites have a scissor rectangle of their own, as the widgets of an interface do.
DrawFrame Scissored(GraphicsDevice& device) {
    const auto clip = [&device](int i) { device.SetScissorRect({i % 200, i % 100, 1700, 950}); };
    return Of(
        {.count = 4000, .batchSize = 4, .options = {.rasterizer = {.scissorTestEnable = true}}, .beforeEach = clip})(
        device);
}

DrawFrame AlternatingBlends(GraphicsDevice& device) {
    const auto blend = [&device](int i) {
        device.SetBlendState(i % 2 ? BlendState::Additive : BlendState::AlphaBlend);
    };
    return Of({.count = 3000, .options = {.sort = SpriteSortMode::Immediate}, .beforeEach = blend})(device);
}

/// An interface over a small scene.
DrawFrame OverMeshes(GraphicsDevice& device) {
    BasicEffect effect(device);
    effect.texture = MakePattern(device, 512, 1);
    return [=, &device, stage = Stage(device),
            icons = Drifting(device, {.count = 4000, .wholePixels = true})](int frame) mutable {
        device.Clear(Color::CornflowerBlue);
        device.SetBlendState(BlendState::Opaque);
        device.SetDepthStencilState(DepthStencilState::Default);
        device.SetSamplerState(0, SamplerState::LinearWrap);
        stage.Draw(frame, effect);
        icons(frame);
    };
}

Matrix With(int column, int row, float value) {
    Matrix matrix(1);
    matrix[column][row] = value;
    return matrix;
}

Prepare Text(float scale, const char* effectBody = nullptr) {
    return [=](GraphicsDevice& device) {
        const auto effect = effectBody ? SpriteEffect(device, effectBody) : nullptr;
        SpriteFontOptions options{.pages = {Discs(device, 12)}, .lineSpacing = 14};
        std::string line;
        for (int i = 0; i < 60; ++i) {
            const Rect cell = Cell(i, 12);
            const int width = 4 + i * 5 % 7, height = 8 + i % 5;
            options.glyphs.push_back({char32_t('A' + i),
                                      {cell.x + 1, cell.y, width, height},
                                      {0, 12 - height, width, 14},
                                      0,
                                      float(width),
                                      1});
            line += char('A' + i * 7 % 60);
        }
        return OnClear(device, [=, batch = SpriteBatch(device), font = SpriteFont(options)](int frame) mutable {
            batch.Begin({.effect = effect.get()});
            for (int i = 0; i < 400; ++i)
                batch.DrawString(font, line,
                                 {.position = {i % 4 * 470 + frame % 16, i / 4 * 11},
                                  .color = Color::Yellow,
                                  .scale = Vector2{scale}});
            batch.End();
        });
    };
}

constexpr SamplerState kPoint = SamplerState::PointClamp, kLinear = SamplerState::LinearClamp;
constexpr double kTarget = kSpriteTarget;
constexpr DepthFormat kNoDepth = DepthFormat::None, kDepth = DepthFormat::Depth24Stencil8;

Prepare Textured(SurfaceFormat format) { return Of({.count = 3000, .format = format}); }

BlendState WithoutAlpha(BlendState blend) {
    blend.writeChannels[0] = ColorWriteChannels::Red | ColorWriteChannels::Green | ColorWriteChannels::Blue;
    return blend;
}

const Registration registration{
    {"2d-map-point-x3", kTarget, Zoomed(16, 3, kPoint)},
    {"2d-map-point-x1.3", kTarget, Zoomed(32, 1.3f, kPoint)},
    {"2d-map-point-x0.4", kTarget, Zoomed(32, 0.4f, kPoint)},
    {"2d-map-linear-x1", kTarget, Zoomed(32, 1, kLinear)},
    {"2d-map-linear-x1.7", kTarget, Zoomed(32, 1.7f, kLinear)},
    {"2d-map-linear-x0.7", kTarget, Zoomed(32, 0.7f, kLinear)},
    {"2d-map-linear-x0.3", kTarget, Zoomed(64, 0.3f, kLinear)},
    {"2d-map-mipmapped", kTarget, Zoomed(64, 0.4f, kLinear, 0, true)},
    {"2d-map-turned-point", kTarget, Zoomed(32, 1.5f, kPoint, 0.3f)},
    {"2d-map-turned-linear", kTarget, Zoomed(32, 1.5f, kLinear, 0.3f)},
    {"2d-map-4k", kTarget, Zoomed(64, 1, kPoint), 3840, 2160},
    {"2d-crowd-4k", kTarget, Of({.count = 3000, .cell = 64}), 3840, 2160},
    {"2d-crowd-thumbnail", kTarget, Of({.count = 30, .cell = 16, .mostScale = 2}), 128, 96},
    {"2d-crowd-4px", kTarget, Of({.count = 50'000, .cell = 4})},
    {"2d-crowd-8px-turned", kTarget, Of({.count = 30'000, .cell = 8, .mostScale = 1.5f, .turned = true})},
    {"2d-crowd-256px", kTarget, Of({.count = 150, .cell = 256})},
    {"2d-crowd-scaled", kTarget, Of({.count = 5000, .leastScale = 0.5f, .mostScale = 2})},
    {"2d-crowd-scaled-point", kTarget,
     Of({.count = 5000, .leastScale = 0.5f, .mostScale = 2, .options = {.sampler = kPoint}})},
    {"2d-crowd-shrunk", kTarget, Of({.count = 5000, .cell = 128, .leastScale = 0.1f, .mostScale = 0.4f})},
    {"2d-crowd-flipped", kTarget, Of({.flipped = true, .wholePixels = true, .options = {.sampler = kPoint}})},
    {"2d-crowd-turned", kTarget, Of({.count = 5000, .turned = true})},
    {"2d-crowd-turned-point", kTarget, Of({.count = 5000, .turned = true, .options = {.sampler = kPoint}})},
    {"2d-crowd-turned-mipmapped", kTarget,
     Of({.count = 3000, .cell = 64, .leastScale = 0.3f, .turned = true, .mipmaps = true})},
    {"2d-crowd-source-clamp", kTarget, Of({.count = 5000, .options = {.clampToSource = true}})},
    {"2d-crowd-64-textures", kTarget, Of({.count = 5000, .textures = 64})},
    {"2d-crowd-sorted", kTarget, Of({.layered = true, .options = {.sort = SpriteSortMode::BackToFront}})},
    {"2d-crowd-immediate", kTarget, Of({.count = 3000, .textures = 4, .options = {.sort = SpriteSortMode::Immediate}})},
    {"2d-crowd-small-batches", kTarget, Of({.count = 5000, .batchSize = 4})},
    {"2d-crowd-bgra", kTarget, Of({.count = 5000, .format = SurfaceFormat::ColorBgra})},
    {"2d-crowd-srgb", kTarget, Textured(SurfaceFormat::ColorSrgb)},
    {"2d-crowd-dxt", kTarget, Textured(SurfaceFormat::Dxt5)},
    {"2d-crowd-alpha8", kTarget, Textured(SurfaceFormat::Alpha8)},
    {"2d-crowd-565", kTarget, Textured(SurfaceFormat::Bgr565)},
    {"2d-crowd-4444", kTarget, Textured(SurfaceFormat::Bgra4444)},
    {"2d-crowd-half", kTarget, Textured(SurfaceFormat::HalfVector4)},
    {"2d-crowd-float", kTarget, Textured(SurfaceFormat::Vector4)},
    {"2d-crowd-bgra-mipmapped", kTarget,
     Of({.count = 3000, .cell = 64, .leastScale = 0.3f, .mipmaps = true, .format = SurfaceFormat::ColorBgra})},
    {"2d-crowd-anisotropic", kTarget,
     Of({.count = 3000,
         .cell = 64,
         .leastScale = 0.5f,
         .mipmaps = true,
         .options = {.sampler = SamplerState::AnisotropicClamp, .transform = With(1, 1, 0.4f)}})},
    {"2d-crowd-sub-pixel", kTarget, Of({.count = 100'000, .cell = 4, .leastScale = 0.1f, .mostScale = 0.4f})},
    {"2d-crowd-huge", kTarget, Of({.count = 6, .leastScale = 100, .mostScale = 400, .turned = true})},
    {"2d-crowd-skewed", kTarget, Of({.count = 5000, .options = {.transform = With(1, 0, 0.2f)}})},
    {"2d-crowd-perspective", kTarget, Of({.count = 5000, .options = {.transform = With(1, 3, 0.0002f)}})},
    {"2d-crowd-batch-each", kTarget, Of({.count = 5000, .batchSize = 1})},
    {"2d-crowd-scissored", kTarget, Scissored},
    {"2d-crowd-stencilled", kTarget, Stencilled, 1920, 1080, kDepth},
    {"2d-crowd-over-depth", kTarget, Of({.count = 5000}), 1920, 1080, kDepth},
    {"2d-crowd-depth-tested", kTarget,
     Of({.count = 5000, .layered = true, .options = {.depthStencil = DepthStencilState::Default}}), 1920, 1080, kDepth},
    {"2d-blend-opaque", kTarget, Blended(BlendState::Opaque)},
    {"2d-blend-straight", kTarget, Blended(BlendState::NonPremultiplied)},
    {"2d-blend-additive", kTarget, Blended(BlendState::Additive)},
    {"2d-blend-multiply", kTarget, Blended(kMultiply)},
    {"2d-blend-subtract", kTarget,
     Blended(
         {Blend::SourceAlpha, Blend::One, BlendFunction::ReverseSubtract, Blend::One, Blend::One, BlendFunction::Max})},
    {"2d-blend-masked", kTarget, Blended(WithoutAlpha(BlendState::AlphaBlend))},
    {"2d-blend-alternating", kTarget, AlternatingBlends},
    {"2d-solid-small", kTarget, Solids(20'000, {12, 12}, false)},
    {"2d-solid-large", kTarget, Solids(400, {500, 300}, false)},
    {"2d-solid-lines", kTarget, Solids(2000, {600, 2}, true)},
    {"2d-nine-slices", kTarget, Panels},
    {"2d-wrap-point", kTarget, Repeated(TextureFilter::Point, TextureAddressMode::Wrap, 1)},
    {"2d-wrap-linear", kTarget, Repeated(TextureFilter::Linear, TextureAddressMode::Wrap, 1.3f)},
    {"2d-wrap-turned", kTarget, Repeated(TextureFilter::Linear, TextureAddressMode::Wrap, 1.3f, 0.4f)},
    {"2d-mirror", kTarget, Repeated(TextureFilter::Linear, TextureAddressMode::Mirror, 0.8f)},
    {"2d-border", kTarget, Repeated(TextureFilter::Linear, TextureAddressMode::Border, 9)},
    {"2d-low-resolution", kTarget, LowResolution},
    {"2d-target-chain", kTarget, Chain},
    {"2d-video-720p", kTarget, Video(1280, 720)},
    {"2d-video-1080p", kTarget, Video(1920, 1080)},
    {"2d-palette", kTarget, Paletted},
    {"2d-text", kTarget, Text(1)},
    {"2d-text-scaled", kTarget, Text(1.25f)},
    {"2d-into-srgb", kTarget, Into(SurfaceFormat::ColorSrgb)},
    {"2d-srgb-into-srgb", kTarget, Into(SurfaceFormat::ColorSrgb, SurfaceFormat::ColorSrgb)},
    {"2d-into-565", kTarget, Into(SurfaceFormat::Bgr565)},
    {"2d-into-half", kTarget, Into(SurfaceFormat::HalfVector4)},
    {"2d-msaa-map", kTarget, Zoomed(32, 1.3f, kPoint), 1920, 1080, kNoDepth, 4},
    {"2d-msaa-crowd", kTarget, Of({.count = 3000}), 1920, 1080, kNoDepth, 4},
    {"2d-msaa-turned", kTarget, Of({.count = 3000, .turned = true}), 1920, 1080, kNoDepth, 4},
    {"2d-msaa-text", kTarget, Text(1), 1920, 1080, kNoDepth, 4},
    {"2d-msaa-over-3d", kTarget, OverMeshes, 1920, 1080, kDepth, 4},
    {"2d-over-3d", kTarget, OverMeshes, 1920, 1080, kDepth},
    {"2d-effect-grey", kTarget, Shaded(kGrey, {.count = 3000})},
    {"2d-effect-each", kTarget, Shaded(kGrey, {.count = 3000, .options = {.sort = SpriteSortMode::Immediate}})},
    {"2d-effect-outline", kTarget, Shaded(kOutlined, {.count = 2000})},
    {"2d-effect-cut-out", kTarget,
     Shaded(kCutOut, {.count = 3000, .layered = true, .options = {.depthStencil = DepthStencilState::Default}}), 1920,
     1080, kDepth},
    {"2d-effect-text", kTarget, Text(1, kGrey)},
    {"2d-effect-distance-field", kTarget, Text(1.25f, kDistanceField)},
    {"2d-effect-basic", kTarget, UnderBasicEffect},
};

}  // namespace
}  // namespace wide
