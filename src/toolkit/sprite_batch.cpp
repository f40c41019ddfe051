#include "tessera/sprite_batch.hpp"

#include <bit>
#include <optional>
#include <typeinfo>
#include <utility>
#include <vector>

#include "base/fail.hpp"
#include "base/prefetch.hpp"
#include "base/trigonometry.hpp"
#include "device/sprites.hpp"
#include "shader/program.hpp"
#include "tessera/graphics_device.hpp"
#include "tessera/stock_effects.hpp"
#include "toolkit/font_face.hpp"
#include "toolkit/sprite_sorter.hpp"

namespace tessera {
namespace {

using frame::SpriteQuad;

/// The renderer's threads read this memory in the last frame, and must give it up.
constexpr std::size_t kPrefetchBytes = 2048;
constexpr std::size_t kLeastQuads = 16;

[[noreturn, gnu::cold]] void FailNotBegun(const char* call) {
    Fail<InvalidOperationError>("SpriteBatch::{} needs a Begin before it", call);
}

Vector2 CornerOf(const Rect& rect) { return {rect.x, rect.y}; }
Vector2 SizeOf(const Rect& rect) { return {rect.width, rect.height}; }
bool Has(SpriteEffects flips, SpriteEffects flip) { return (int(flips) & int(flip)) != 0; }

void Flip(SpriteQuad& quad, SpriteEffects flips) {
    if (Has(flips, SpriteEffects::FlipHorizontally)) std::swap(quad.sourceFrom.x, quad.sourceTo.x);
    if (Has(flips, SpriteEffects::FlipVertically)) std::swap(quad.sourceFrom.y, quad.sourceTo.y);
}

/// Turns an upright quad about `pivot`, from which its first corner lies at `offset`.
void Turn(SpriteQuad& quad, Vector2 pivot, Vector2 offset, SineCosine turn) {
    const Vector2 right{turn.cosine, turn.sine}, down{-turn.sine, turn.cosine};
    quad.origin = pivot + (offset.x * right + offset.y * down);
    quad.xAxis = quad.xAxis.x * right;
    quad.yAxis = quad.yAxis.y * down;
}

float PixelsPerTexel(float pixels, float texels) { return texels == 0 ? 0 : pixels / texels; }

/// Applies a sprite's origin, rotation and flips to its upright quad.
void Orient(SpriteQuad& quad, const Sprite& sprite, Vector2 texels) {
    const Vector2 scale = sprite.size
                              ? Vector2{PixelsPerTexel(quad.xAxis.x, texels.x), PixelsPerTexel(quad.yAxis.y, texels.y)}
                              : sprite.scale;
    const Vector2 offset = -sprite.origin * scale;
    if (sprite.rotation != 0) Turn(quad, sprite.position, offset, SinCos(sprite.rotation));
    else quad.origin = sprite.position + offset;
    Flip(quad, sprite.flip);
}

/// The whole transform of a BasicEffect that is only a camera, as is usual in XNA.
std::optional<Matrix> CameraOf(const Effect* effect) {
    if (!effect || typeid(*effect) != typeid(BasicEffect)) return {};
    const auto& basic = static_cast<const BasicEffect&>(*effect);
    if (!basic.texture || !basic.vertexColorEnabled || basic.lightingEnabled || basic.fogEnabled || basic.alpha != 1 ||
        basic.diffuseColor + basic.emissiveColor != Vector3{1})
        return {};
    return basic.projection * (basic.view * basic.world);
}

device::SpriteSetup SetupOf(const BatchOptions& options) {
    // Rounding can put a pixel's centre on the very edge of its source, where a point filter would read a neighbour.
    const FilterParts filter = PartsOf(options.sampler.filter);
    const bool clamps = options.clampToSource || !(filter.minLinear || filter.magLinear);
    return {options.blend,
            options.sampler,
            options.depthStencil,
            options.rasterizer,
            clamps ? shader::kSpriteClampToSource : 0U,
            options.palette ? &*options.palette : nullptr};
}

}  // namespace

struct SpriteBatch::State {
    /// The batch's state, if a sprite of this texture can be added with no more ado. A batch that has not begun has no
    /// textures.
    [[gnu::always_inline]] static State* IfReady(const SpriteBatch& batch, const Texture2D& texture) {
        const device::Resource* resource = device::Access::Peek(batch);
        if (!resource || !resource->core) return nullptr;
        return batch.state_->IsReadyFor(texture) ? batch.state_.get() : nullptr;
    }

    [[gnu::always_inline]] bool IsReadyFor(const Texture2D& texture) const {
        return quads.size() != quads.capacity() && textures.Has(texture);
    }

    [[gnu::noinline]] void GetReadyFor(const SpriteBatch& batch, const Texture2D& texture) {
        if (quads.size() == quads.capacity()) quads.reserve(2 * quads.size() + kLeastQuads);
        if (!textures.Has(texture)) textures.Add(batch, texture);
    }

    /// Keeps all that is rare out of Draw, which then needs no stack frame.
    template <class... Arguments>
    [[gnu::noinline]] static void GetReadyAndDraw(SpriteBatch& batch, const Texture2D& texture,
                                                  Arguments... arguments) {
        batch.Begun("Draw").GetReadyFor(batch, texture);
        batch.Draw(texture, arguments...);
    }

    /// Must be ready for the texture.
    [[gnu::always_inline]] SpriteQuad& Add(const Texture2D& texture, Vector2 position, Vector2 size, const Rect& source,
                                           Color color, float depth) {
        const Vector2 from = CornerOf(source);
        const std::uint32_t index = device::SpriteTextures::IndexOf(texture);
        // Field by field: a quad that was built on the stack and copied would stall on its own stores.
        SpriteQuad& quad = quads.emplace_back();
        quad.origin = position;
        quad.xAxis.x = size.x;
        quad.yAxis.y = size.y;
        quad.sourceFrom = from;
        quad.sourceTo = from + SizeOf(source);
        quad.depth = depth;
        quad.color = color;
        quad.texture = index;
        PrefetchForWriting(&quad, kPrefetchBytes);
        return quad;
    }

    [[gnu::noinline]] void OrientLast(const SpriteBatch& batch, const Sprite& sprite, Vector2 texels) {
        Orient(quads.back(), sprite, texels);
        DrawIfImmediate(batch);
    }

    void DrawIfImmediate(const SpriteBatch& batch) {
        if (options.sort == SpriteSortMode::Immediate) [[unlikely]]
            DrawImmediately(batch);
    }

    /// As in XNA, sprites are stretched by any change in the viewport's size since Begin.
    [[gnu::noinline]] void DrawImmediately(const SpriteBatch& batch) {
        try {
            const Vector2 stretch = SizeOf(batch.GetDevice().GetViewport().Bounds()) / viewportAtBegin;
            const Matrix transform =
                stretch == Vector2{1} ? options.transform : CreateScale({stretch, 1}) * options.transform;
            // Only an effect changes the device before the draw has been checked.
            if (options.effect) AllOrNothing(batch, [&] { DrawPasses(batch, transform); });
            else DrawPasses(batch, transform);
        } catch (...) {
            Forget();
            throw;
        }
        Forget();
    }

    void DrawDeferred(const SpriteBatch& batch) {
        AllOrNothing(batch, [&] {
            device::ApplySpriteSetup(batch, SetupOf(options));
            if (options.sort == SpriteSortMode::Texture) textures.MergeRepeats(quads);
            sorter.Sort(quads, options.sort);
            DrawPasses(batch, options.transform);
        });
    }

    template <class Work>
    void AllOrNothing(const SpriteBatch& batch, Work work) {
        device::SpriteCheckpoint before(batch, checkpointMemory);
        try {
            work();
        } catch (...) {
            before.Restore();
            throw;
        }
    }

    void DrawPasses(const SpriteBatch& batch, const Matrix& transform) {
        if (quads.empty()) return;
        const int passes = options.effect ? options.effect->PassCount() : 1;
        for (int pass = 0; pass < passes; ++pass) {
            std::optional<device::FrameHold> hold;
            if (passes > 1) hold.emplace(batch);
            if (options.effect) options.effect->Apply(pass);
            const std::optional<Matrix> camera = CameraOf(options.effect);
            if (camera && device::DrawAndTakeAsStockSprites(batch, quads, textures, *camera)) return;
            if (pass + 1 < passes) {
                device::DrawSprites(batch, quads, textures, transform);
            } else {
                hold.reset();
                device::DrawAndTakeSprites(batch, quads, textures, transform);
            }
        }
    }

    void Forget() {
        quads.clear();
        textures.Truncate(0);
    }

    bool begun = false;
    /// An End has thrown, so Begin may give the batch up.
    bool endFailed = false;
    std::vector<SpriteQuad> quads;
    device::SpriteTextures textures;
    BatchOptions options;
    Vector2 viewportAtBegin{1};
    SpriteSorter sorter;
    std::vector<std::byte> checkpointMemory;
};

SpriteBatch::SpriteBatch(GraphicsDevice& device)
    : GraphicsResource(device, "SpriteBatch"), state_(std::make_shared<State>()) {}

inline SpriteBatch::State& SpriteBatch::Begun(const char* call) {
    device::Live(*this);
    if (!state_->begun) FailNotBegun(call);
    return *state_;
}

void SpriteBatch::Begin(const BatchOptions& options) {
    const device::Core& core = *device::Live(*this).core;
    if (state_->begun && !state_->endFailed)
        Fail<InvalidOperationError>("SpriteBatch::Begin was called twice with no End between");
    if (options.sort < SpriteSortMode::Deferred || options.sort > SpriteSortMode::FrontToBack)
        Fail<ArgumentError>("{} is not a SpriteSortMode", int(options.sort));
    if (options.effect) device::Live(*options.effect, core);

    if (options.sort == SpriteSortMode::Immediate) {
        device::ApplySpriteSetup(*this, SetupOf(options));
        state_->viewportAtBegin = SizeOf(GetDevice().GetViewport().Bounds());
    } else {
        device::CheckSpriteSetup(*this, SetupOf(options));
    }
    state_->Forget();
    state_->options = options;
    state_->endFailed = false;
    state_->begun = true;
}

void SpriteBatch::Draw(const Texture2D& texture, const Sprite& sprite) {
    State* state = State::IfReady(*this, texture);
    if (!state) return State::GetReadyAndDraw<const Sprite&>(*this, texture, sprite);
    const Rect source = sprite.source ? *sprite.source : texture.Bounds();
    const Vector2 texels = SizeOf(source), size = sprite.size ? *sprite.size : texels * sprite.scale;
    state->Add(texture, sprite.position, size, source, sprite.color, sprite.depth);
    // By their bits, which is quicker than comparing floats; one at a time, as the caller has just stored them.
    const auto bits = [](float value) { return std::bit_cast<std::uint32_t>(value); };
    if (bits(sprite.origin.x) | bits(sprite.origin.y) | bits(sprite.rotation) | unsigned(sprite.flip))
        return state->OrientLast(*this, sprite, texels);
    state->DrawIfImmediate(*this);
}

void SpriteBatch::Draw(const Texture2D& texture, Vector2 position, Color color) {
    Draw(texture, position, texture.Bounds(), color);
}

void SpriteBatch::Draw(const Texture2D& texture, Vector2 position, const Rect& source, Color color) {
    State* state = State::IfReady(*this, texture);
    if (!state) return State::GetReadyAndDraw<Vector2, const Rect&>(*this, texture, position, source, color);
    state->Add(texture, position, SizeOf(source), source, color, 0);
    state->DrawIfImmediate(*this);
}

void SpriteBatch::Draw(const Texture2D& texture, const Rect& destination, Color color) {
    Draw(texture, destination, texture.Bounds(), color);
}

void SpriteBatch::Draw(const Texture2D& texture, const Rect& destination, const Rect& source, Color color) {
    State* state = State::IfReady(*this, texture);
    if (!state) return State::GetReadyAndDraw<const Rect&, const Rect&>(*this, texture, destination, source, color);
    state->Add(texture, CornerOf(destination), SizeOf(destination), source, color, 0);
    state->DrawIfImmediate(*this);
}

void SpriteBatch::DrawString(const SpriteFont& font, std::string_view text, const TextPlacement& placement) {
    State& state = Begun("DrawString");
    SpriteFont::Face& face = font.LiveFace();
    const bool mirrorsX = Has(placement.flip, SpriteEffects::FlipHorizontally),
               mirrorsY = Has(placement.flip, SpriteEffects::FlipVertically);
    const Vector2 box = mirrorsX || mirrorsY ? font.MeasureString(text) : Vector2{0};
    const bool turned = placement.rotation != 0;
    const SineCosine turn = turned ? SinCos(placement.rotation) : SineCosine{};

    const std::size_t quadsBefore = state.quads.size(), texturesBefore = state.textures.Items().size();
    try {
        face.LayOut(text, [&](const Glyph& glyph, Vector2 at) {
            if (glyph.source.IsEmpty()) return;
            if (std::size_t(glyph.page) >= face.Pages().size())
                Fail<InvalidOperationError>("this font has no texture, so it can measure text but not draw it");
            const Vector2 size = SizeOf(glyph.source);
            if (mirrorsX) at.x = box.x - at.x - size.x;
            if (mirrorsY) at.y = box.y - at.y - size.y;
            const Vector2 offset = (at - placement.origin) * placement.scale;
            const Texture2D& page = face.Pages()[glyph.page];
            if (!state.IsReadyFor(page)) state.GetReadyFor(*this, page);
            SpriteQuad& quad = state.Add(page, placement.position + offset, size * placement.scale, glyph.source,
                                         placement.color, placement.depth);
            if (turned) Turn(quad, placement.position, offset, turn);
            Flip(quad, placement.flip);
        });
    } catch (...) {
        state.quads.resize(quadsBefore);
        state.textures.Truncate(texturesBefore);
        throw;
    }
    state.DrawIfImmediate(*this);
}

void SpriteBatch::DrawString(const SpriteFont& font, std::string_view text, Vector2 position, Color color) {
    DrawString(font, text, {.position = position, .color = color});
}

void SpriteBatch::End() {
    State& state = Begun("End");
    state.endFailed = true;
    if (state.options.sort != SpriteSortMode::Immediate) state.DrawDeferred(*this);
    state.begun = state.endFailed = false;
    state.Forget();
    state.options.palette.reset();
}

}  // namespace tessera
