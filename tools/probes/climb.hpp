// What a probe works with: the rungs, a small canvas, and ways to draw on it.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <vector>

#include "frame/capability_table.hpp"
#include "probes/probes.hpp"
#include "tessera/shader_effect.hpp"
#include "tessera/sprite_batch.hpp"

namespace tessera::probes {

inline constexpr int kWidth = 8, kHeight = 4;
inline constexpr Rect kWhole{0, 0, kWidth, kHeight}, kLeft{0, 0, kWidth / 2, kHeight},
    kRight{kWidth / 2, 0, kWidth / 2, kHeight};

/// A triangle that covers all of clip space.
inline constexpr std::array<VertexPosition, 3> kCovering{{{{-1, -1, 0}}, {{-1, 3, 0}}, {{3, -1, 0}}}};

/// One run of a probe. It starts with default states, and with a black canvas bound.
class Climb {
public:
    Climb(GraphicsDevice& device, std::string_view renderer, Finding& finding);

    /// Says that everything the probe needs has been made.
    void Created();
    /// Climbs the last three rungs. `read` is called only if the renderer has anything to read.
    void Expect(const Image& expected, const std::function<Image()>& read, int tolerance = 0);
    /// The same for what the canvas shows.
    void Expect(const Image& expected, int tolerance = 0);
    /// Binds another canvas of the same size.
    const RenderTarget2D& UseCanvas(RenderTargetOptions options);

    /// As a sprite, so that a 2D renderer can do it.
    void Fill(const Rect& rect, Color color, const BatchOptions& options = {.blend = BlendState::Opaque});
    void Draw(const Texture2D& texture, const Sprite& sprite, const BatchOptions& options);
    /// Applies a BasicEffect with vertex colours, under which x and y are pixels and z is depth.
    void ApplyPixelEffect();
    void DrawQuad(const Rect& rect, Color color, float depth = 0);
    /// Covers the canvas with a fragment shader whose inputs are a sprite's, and whose output is `result`.
    void Shade(const std::string& declarations, const std::string& body);
    /// Covers the target with triangles.
    void Cover(Effect& effect);
    Texture2D TextureOf(const Image& image);

    GraphicsDevice& device;

private:
    std::string_view renderer_;
    Finding& finding_;
    RenderTarget2D canvas_;
};

/// A picture of the canvas's size, in upright bands of equal width.
Image Bands(const std::vector<Color>& colors);
/// Any bytes as a row of pixels.
Image AsPixels(DataSource data);
std::array<VertexPositionColor, 6> Quad(const Rect& rect, Color color, float depth = 0);
/// `declarations` and `body` as a whole shader.
std::string Glsl(const std::string& declarations, const std::string& body);
/// Its vertex shader takes `position` in clip space; `body` may set `vec4 tint`, which becomes the pixels' colour.
ShaderEffect TintEffect(GraphicsDevice& device, const std::string& declarations, const std::string& body);
/// Writes kOutputColors to the first so many targets.
ShaderEffect OutputsEffect(GraphicsDevice& device, int outputs);
inline constexpr std::array kOutputColors{Color::Red, Color::Lime, Color::Blue, Color::White};
/// The first pixel of each, as Bands.
Image FirstPixels(const std::vector<RenderTarget2D>& targets);
/// Binds `count` new targets, cleared to black.
std::vector<RenderTarget2D> BindTargets(GraphicsDevice& device, int count);

using Probe = std::function<void(Climb&)>;

#define TESSERA_DECLARE_PROBE(name, feature, question) void Probe##name(Climb& climb);
TESSERA_CAPABILITIES(TESSERA_DECLARE_PROBE)
#undef TESSERA_DECLARE_PROBE

struct FeatureProbe {
    Feature feature;
    /// Empty if no call can ask for the feature, so that it must not be claimed.
    Probe probe{};
    /// Off where a no describes results, and refuses no call.
    bool refuses = true;
};

/// Of the features that answer no capability.
std::vector<FeatureProbe> FeatureProbes();
/// Empty as in FeatureProbe.
Probe FormatProbe(SurfaceFormat format, FormatUsage usage);
/// Uses exactly `amount` or, if that is `beyond` the limit, the least that it can from there on. Empty if it is not
/// cheap.
Probe LimitProbe(Limit limit, std::int64_t amount, bool beyond = false);

}  // namespace tessera::probes
