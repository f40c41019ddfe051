// The lighting model is that of Jazz2's software renderer. Its rows count up from the bottom of the viewport.
#include "tessera/lighting_2d.hpp"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>

#include "base/fail.hpp"
#include "base/trigonometry.hpp"
#include "device/kept_contents.hpp"
#include "light_2d.hpp"
#include "light_composite.hpp"
#include "tessera/graphics_device.hpp"
#include "tessera/shader_effect.hpp"
#include "tessera/sprite_batch.hpp"

namespace tessera {
namespace {

constexpr int kMaxDownscale = 64, kMaxViewportSide = 1 << 20;
constexpr BlendState kSum{.colorDestination = Blend::One, .alphaDestination = Blend::One};

struct LightBlock {
    Vector2 center, strength;
    float radius, growth, atRim;
};

struct CompositeBlock {
    Vector2 mapScale{0}, mapOffset{0};
    Vector3 ambient{0};
    float lastU = 0;
    std::uint32_t wet = 0, lit = 0, dimmed = 0, inBytes = 0;
};

int DivideUp(int value, int divisor) { return (value + divisor - 1) / divisor; }

void RequireFinite(std::string_view what, std::initializer_list<float> values) {
    if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); }))
        Fail<ArgumentError>("a LightingScene's {} is not finite", what);
}

void Check(const LightingScene& scene, const Rect& viewport) {
    if (scene.downscale < 1 || scene.downscale > kMaxDownscale)
        Fail<ArgumentError>("downscale is {}, and must be from 1 to {}", scene.downscale, kMaxDownscale);
    if (std::max(viewport.width, viewport.height) > kMaxViewportSide)
        Fail<ArgumentError>("a lit viewport's sides must be at most {}", kMaxViewportSide);
    RequireFinite("camera", {scene.camera.x, scene.camera.y});
    RequireFinite("ambient light",
                  {scene.ambientLevel, scene.ambientColor.r, scene.ambientColor.g, scene.ambientColor.b});
    if (scene.water) RequireFinite("water", {scene.water->level, scene.water->time});
    for (const Light2D& light : scene.lights)
        RequireFinite("light", {light.position.x, light.position.y, light.nearRadius, light.farRadius, light.intensity,
                                light.brightness});
    if (!scene.lightmap) return;
    const auto& [texels, width, height] = *scene.lightmap;
    if (!scene.lights.empty()) Fail<ArgumentError>("a LightingScene takes lights or a lightmap, not both");
    if (width < 1 || height < 1 || texels.size() != std::size_t(width) * height)
        Fail<ArgumentError>("a lightmap of {} x {} cannot have {} texels", width, height, texels.size());
}

/// Puts back, when it ends, all that the passes change.
class SavedState {
public:
    explicit SavedState(GraphicsDevice& device) : device_(device) {}
    SavedState(const SavedState&) = delete;
    SavedState& operator=(const SavedState&) = delete;

    ~SavedState() {
        if (device_.IsDisposed()) return;
        try {
            Restore();
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): only a lost device refuses, and it has said so
        }
    }

    void Bind(const RenderTarget2D& target) {
        device_.SetRenderTarget(target);
        rebind_ = true;
    }
    void Unbind() {
        if (std::exchange(rebind_, false)) device_.SetRenderTargets(targets_);
    }

private:
    void Restore() {
        Unbind();
        device_.SetViewport(viewport_);
        device_.SetScissorRect(scissor_);
        device_.SetBlendState(blend_);
        device_.SetDepthStencilState(depthStencil_);
        device_.SetRasterizerState(rasterizer_);
        for (const int slot : {0, 1}) {
            device_.SetSamplerState(slot, samplers_[slot]);
            if (textures_[slot] && !textures_[slot]->IsDisposed()) device_.SetTexture(slot, *textures_[slot]);
            else device_.SetTexture(slot, nullptr);
        }
    }

    GraphicsDevice& device_;
    device::KeptContents kept_{device_};
    std::vector<RenderTargetBinding> targets_ = device_.GetRenderTargets();
    bool rebind_ = false;
    Viewport viewport_ = device_.GetViewport();
    Rect scissor_ = device_.GetScissorRect();
    BlendState blend_ = device_.GetBlendState();
    DepthStencilState depthStencil_ = device_.GetDepthStencilState();
    RasterizerState rasterizer_ = device_.GetRasterizerState();
    std::array<SamplerState, 2> samplers_{device_.GetSamplerState(0), device_.GetSamplerState(1)};
    std::array<std::optional<Texture>, 2> textures_{device_.GetTexture(0), device_.GetTexture(1)};
};

/// What water does to one row.
struct RowEffect {
    bool wet = false;
    int shift = 0;
    /// With no alpha, there is none.
    Color veil = Color::Transparent;

    bool operator==(const RowEffect&) const = default;
};

Color VeilOf(Vector3 color, float alpha) {
    Color veil = Color::FromVector(Vector4(color, alpha));
    veil.a = std::min<std::uint8_t>(veil.a, 254);
    return veil;
}

/// `row` counts down from the top of the viewport.
RowEffect WaterAt(const LightingScene& scene, const Rect& viewport, int row) {
    if (!scene.water) return {};
    const auto height = float(viewport.height), y = float(viewport.height - 1 - row);
    const float surface = scene.water->level - scene.camera.y + height / 2, depth = height - surface - y;
    if (surface >= height) return {};
    if (depth <= 0) return {.veil = VeilOf(scene.ambientColor, 0.4f - surface / height)};

    constexpr float kRadiansPerSecond = 16 * 0.0018f * 60;
    const float phase = kRadiansPerSecond * scene.water->time + 20 * (scene.camera.y + height - y) / height;
    const float wave = std::isfinite(phase) ? SinCos(phase).sine : 0;
    const float nearness = std::max(1 - depth / height, 0.0f),
                glow = 0.2f * nearness * nearness + (depth < 1 ? 0.2f : 0);
    const float alpha = 0.4f + 0.6f * glow;
    return {true, int(std::round(0.008f * float(viewport.width) * wave)),
            VeilOf((0.4f * (1 - glow) * scene.water->color + glow) / alpha, alpha)};
}

/// A lightmap, and where the top left of the viewport falls in it, in pixels.
struct PlacedMap {
    Texture2D texture;
    Vector2 origin;
};

}  // namespace

class Lighting2D::Passes {
public:
    Passes(GraphicsDevice& device, Event<>& disposing)
        : batch_(device),
          light_(device, generated::light_2d),
          composite_(device, generated::light_composite),
          unused_(device, {1, 1}),
          release_(disposing.Subscribe([this] {
              copy_.reset();
              givenMap_.reset();
              map_.reset();
          })) {}

    void Apply(GraphicsDevice& device, const LightingScene& scene) {
        const TargetDescription target = device.DescribeTarget();
        const Rect viewport = scene.viewport.value_or(device.GetViewport().Bounds());
        Check(scene, viewport);
        const Rect visible = Intersect(viewport, {0, 0, target.width, target.height});
        const bool buildsMap = !scene.lightmap && (!scene.lights.empty() || scene.ambientLevel < 0.999f);
        if (visible.IsEmpty() || !(buildsMap || scene.lightmap || WaterAt(scene, viewport, viewport.height - 1).wet))
            return;

        SavedState saved(device);
        std::optional<PlacedMap> map;
        if (scene.lightmap) map = Upload(device, scene, viewport);
        if (buildsMap) map = DrawLights(device, saved, scene, viewport, visible);
        if (!Fits(copy_, visible) || copy_->Format() != target.format)
            copy_.emplace(device,
                          TextureOptions{Larger(copy_, visible).x, Larger(copy_, visible).y, false, target.format});
        device.CopyToTexture(*copy_, visible);
        Composite(device, scene, viewport, visible, map);
    }

private:
    // Scratch textures only grow, so viewports of different sizes can take turns with them.
    template <class Kind>
    static bool Fits(const std::optional<Kind>& texture, const Rect& area) {
        return texture && texture->Width() >= area.width && texture->Height() >= area.height;
    }
    template <class Kind>
    static glm::ivec2 Larger(const std::optional<Kind>& texture, const Rect& area) {
        return {std::max(area.width, texture ? texture->Width() : 0),
                std::max(area.height, texture ? texture->Height() : 0)};
    }

    /// Sums are clamped to 1 when they are used, so a normalised format loses nothing.
    static SurfaceFormat MapFormat(const GraphicsDevice& device) {
        for (const SurfaceFormat format : {SurfaceFormat::Rg32, SurfaceFormat::HalfVector2})
            if (device.GetCapabilities().Get(format).Has(FormatUsage::Blendable)) return format;
        return SurfaceFormat::Color;
    }

    PlacedMap Upload(GraphicsDevice& device, const LightingScene& scene, const Rect& viewport) {
        const auto& [texels, width, height] = *scene.lightmap;
        if (!givenMap_ || givenMap_->Bounds() != Rect{0, 0, width, height})
            givenMap_.emplace(device, TextureOptions{width, height, false, SurfaceFormat::Vector2});
        givenMap_->SetData(texels);
        return {*givenMap_, {0, height * scene.downscale - viewport.height}};
    }

    /// Builds only the texels under `visible`.
    PlacedMap DrawLights(GraphicsDevice& device, SavedState& saved, const LightingScene& scene, const Rect& viewport,
                         const Rect& visible) {
        const int scale = scene.downscale, rows = DivideUp(viewport.height, scale),
                  above = rows * scale - viewport.height;
        const glm::ivec2 inset(visible.x - viewport.x, visible.y - viewport.y + above), first = inset / scale;
        const Rect area{0, 0, DivideUp(inset.x + visible.width, scale) - first.x,
                        DivideUp(inset.y + visible.height, scale) - first.y};
        if (!Fits(map_, area)) {
            const glm::ivec2 size = Larger(map_, area);
            map_.emplace(device, RenderTargetOptions{.width = size.x, .height = size.y, .format = MapFormat(device)});
        }
        saved.Bind(*map_);
        device.Clear(ClearOptions::Target, Vector4(std::clamp(scene.ambientLevel, 0.0f, 1.0f), 0, 0, 0));

        const Vector2 halfView = Vector2(viewport.width, viewport.height) / 2.0f, size(area.width, area.height);
        for (const Light2D& light : scene.lights) {
            const Vector2 fromCamera = light.position - scene.camera;
            const Vector2 texel((fromCamera.x + halfView.x) / float(scale),
                                float(rows - 1) - (halfView.y - fromCamera.y) / float(scale));
            const float radius = light.farRadius / float(scale), fade = radius - light.nearRadius / float(scale);
            const Vector2 center = texel - Vector2(first) + 0.5f;
            const Vector2 low = glm::max(glm::floor(center - radius), 0.0f),
                          high = glm::min(glm::ceil(center + radius), size);
            if (radius < 0.5f || !(low.x < high.x && low.y < high.y)) continue;
            const Vector2 strength = glm::max(Vector2(light.intensity, light.brightness), 0.0f);
            light_.SetBlock(
                "Light", std::array{LightBlock{center, strength, radius, fade > 0 ? 1 / fade : 0, float(fade <= 0)}});
            batch_.Begin({.blend = kSum, .sampler = SamplerState::PointClamp, .effect = &light_});
            batch_.Draw(unused_, {.position = low, .size = high - low});
            batch_.End();
        }
        saved.Unbind();
        return {*map_, Vector2(0, above) - Vector2(first * scale)};
    }

    void Composite(GraphicsDevice& device, const LightingScene& scene, const Rect& viewport, const Rect& visible,
                   const std::optional<PlacedMap>& map) {
        CompositeBlock block{
            .ambient = scene.ambientColor,
            .lastU = (float(visible.width) - 0.5f) / float(copy_->Width()),
            .lit = map.has_value(),
            .inBytes = copy_->Format() == SurfaceFormat::Color || copy_->Format() == SurfaceFormat::ColorBgra};
        if (map) {
            block.mapScale = 1.0f / (float(scene.downscale) * Vector2(map->texture.Width(), map->texture.Height()));
            block.mapOffset = (map->origin - Vector2(viewport.x, viewport.y)) * block.mapScale;
        }
        device.SetViewport({visible.x, visible.y, visible.width, visible.height});
        device.SetTexture(1, map ? map->texture : unused_);
        device.SetSamplerState(1, SamplerState::PointClamp);

        // Rows that water treats alike are one sprite. The dry rows, above, are all alike.
        const auto effectAt = [&](int row) { return WaterAt(scene, viewport, visible.y - viewport.y + row); };
        for (int row = 0; row < visible.height;) {
            const RowEffect kind = effectAt(row);
            block.wet = kind.wet;
            block.dimmed = !kind.wet && kind.veil.a > 0;
            composite_.SetBlock("Composite", std::array{block});
            batch_.Begin({.blend = BlendState::Opaque, .sampler = SamplerState::PointClamp, .effect = &composite_});
            for (RowEffect run = kind, next; row < visible.height && run.wet == kind.wet; run = next) {
                const int top = row;
                for (++row; row < visible.height; ++row) {
                    next = effectAt(row);
                    if (next != run) break;
                }
                if (block.wet || block.lit || block.dimmed)
                    batch_.Draw(*copy_, Rect{0, top, visible.width, row - top},
                                Rect{run.shift, top, visible.width, row - top}, run.veil);
            }
            batch_.End();
        }
    }

    SpriteBatch batch_;
    ShaderEffect light_, composite_;
    /// For slots that must hold something.
    Texture2D unused_;
    std::optional<Texture2D> copy_, givenMap_;
    std::optional<RenderTarget2D> map_;
    Subscription release_;
};

Lighting2D::Lighting2D(GraphicsDevice& device)
    : GraphicsResource(device, "Lighting2D"), passes_(std::make_shared<Passes>(device, Disposing())) {}

void Lighting2D::Apply(const LightingScene& scene) {
    GraphicsDevice& device = GetDevice();
    passes_->Apply(device, scene);
}

}  // namespace tessera
