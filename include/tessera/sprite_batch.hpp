// Draws textured rectangles and text, in pixels from the viewport's top left.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "tessera/effect.hpp"
#include "tessera/sprite_font.hpp"
#include "tessera/states.hpp"
#include "tessera/texture.hpp"

namespace tessera {

/// Every sort is stable: sprites with equal keys keep the order of their calls.
enum class SpriteSortMode {
    /// In call order, at End.
    Deferred,
    /// Each at its call, so that states and effects can change between sprites.
    Immediate,
    /// Grouped by texture, in the order of each texture's first use.
    Texture,
    /// The largest depth first.
    BackToFront,
    /// The smallest depth first.
    FrontToBack,
};

/// Flips, which combine with `|`. They mirror the picture and leave the rectangle where it is.
enum class SpriteEffects { None, FlipHorizontally, FlipVertically, FlipBoth };

constexpr SpriteEffects operator|(SpriteEffects a, SpriteEffects b) { return SpriteEffects(int(a) | int(b)); }

struct BatchOptions {
    SpriteSortMode sort = SpriteSortMode::Deferred;
    BlendState blend = BlendState::AlphaBlend;
    SamplerState sampler = SamplerState::LinearClamp;
    DepthStencilState depthStencil = DepthStencilState::None;
    RasterizerState rasterizer = RasterizerState::CullCounterClockwise;
    /// Must live until End. The sprites are drawn once for each of its passes, with their texture in slot 0.
    Effect* effect = nullptr;
    Matrix transform{1};
    /// Keeps a linear filter inside each sprite's source rectangle, so that an atlas needs no padding. A point filter
    /// always stays inside. Neither applies to an effect's own pixel shader.
    bool clampToSource = false;
    /// A Color texture of 256 x 1 that gives Indexed8 textures their colours. It needs a point filter.
    std::optional<Texture2D> palette{};
};

struct Sprite {
    /// Where `origin` goes.
    Vector2 position{0};
    /// In pixels; by default the source's size times `scale`. One negative side turns the sprite's back to the viewer.
    std::optional<Vector2> size{};
    /// In texels; by default the whole texture. Where it overhangs, the sampler's address mode applies.
    std::optional<Rect> source{};
    /// Multiplies the texels.
    Color color = Color::White;
    /// Clockwise about `origin`, in radians.
    float rotation = 0;
    /// In texels from the source's top left.
    Vector2 origin{0};
    Vector2 scale{1};
    SpriteEffects flip = SpriteEffects::None;
    /// A sprite outside 0 to 1 is not drawn.
    float depth = 0;
};

/// As in Sprite, for a whole string. A flip mirrors it inside the box that MeasureString gives.
struct TextPlacement {
    Vector2 position{0};
    Color color = Color::White;
    float rotation = 0;
    Vector2 origin{0};
    Vector2 scale{1};
    SpriteEffects flip = SpriteEffects::None;
    float depth = 0;
};

/// Holds any number of sprites. Begin twice, or anything else before Begin, is an InvalidOperationError.
class TESSERA_API SpriteBatch : public GraphicsResource {
public:
    explicit SpriteBatch(GraphicsDevice& device);

    /// The options' states go to the device now in Immediate mode, otherwise at End. They are not restored.
    void Begin(const BatchOptions& options = {});

    void Draw(const Texture2D& texture, const Sprite& sprite);
    void Draw(const Texture2D& texture, Vector2 position, Color color);
    void Draw(const Texture2D& texture, Vector2 position, const Rect& source, Color color);
    void Draw(const Texture2D& texture, const Rect& destination, Color color);
    void Draw(const Texture2D& texture, const Rect& destination, const Rect& source, Color color);

    /// `text` is UTF-8; see SpriteFont.
    void DrawString(const SpriteFont& font, std::string_view text, const TextPlacement& placement);
    void DrawString(const SpriteFont& font, std::string_view text, Vector2 position, Color color);

    /// Draws the sprites. If that throws, nothing has changed: End may be called again, or Begin gives the sprites up.
    void End();

private:
    struct State;

    State& Begun(const char* call);

    std::shared_ptr<State> state_;
};

}  // namespace tessera
