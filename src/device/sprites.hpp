// How SpriteBatch hands its quads to the device. Every call validates, and changes nothing if it throws.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "device/pipeline.hpp"
#include "device/resources.hpp"
#include "frame/frame.hpp"

namespace tessera::device {

/// The textures of a batch, which it keeps alive. Finding one takes constant time however many there are.
class SpriteTextures {
public:
    /// Whether IndexOf knows it. One that another batch has taken since must be added again.
    bool Has(const Texture2D& texture) const {
        const auto* state = static_cast<const TextureState*>(Access::Peek(texture));
        return state && state->core && state->spriteIndex < items_.size() && items_[state->spriteIndex].get() == state;
    }
    /// Throws if the texture is disposed, or not of `owner`'s device.
    void Add(const GraphicsResource& owner, const Texture2D& texture);
    /// The value for SpriteQuad::texture, just after Has or Add.
    static std::uint32_t IndexOf(const Texture2D& texture) {
        return static_cast<const TextureState*>(Access::Peek(texture))->spriteIndex;
    }

    /// Makes the quads of a texture that was added more than once name its first place.
    void MergeRepeats(std::span<frame::SpriteQuad> quads);

    std::span<const std::shared_ptr<TextureState>> Items() const { return items_; }
    void Truncate(std::size_t count) { items_.resize(count); }

private:
    std::vector<std::shared_ptr<TextureState>> items_;
};

/// Sets the four states (the sampler is slot 0's) and applies the stock sprite program, all or nothing. `variant` is of
/// shader::SpriteVariant; with a `palette`, that goes in slot 1 and kSpritePalette is added.
struct SpriteSetup {
    BlendState blend{};
    SamplerState sampler{};
    DepthStencilState depthStencil{};
    RasterizerState rasterizer{};
    std::uint32_t variant = 0;
    const Texture2D* palette = nullptr;
};
void ApplySpriteSetup(const GraphicsResource& owner, const SpriteSetup& setup);
/// Throws what ApplySpriteSetup would, and changes nothing: for Begin in the deferred modes.
void CheckSpriteSetup(const GraphicsResource& owner, const SpriteSetup& setup);

/// All that a batch and its effect can change on the device, so that a batch that fails half way can be taken back.
class SpriteCheckpoint {
public:
    /// It keeps the uniforms in the memory of `spare` and hands that back, so that a steady frame allocates nothing.
    SpriteCheckpoint(const GraphicsResource& owner, std::vector<std::byte>& spare);
    SpriteCheckpoint(const SpriteCheckpoint&) = delete;
    ~SpriteCheckpoint() { spare_.swap(program_.uniforms); }
    /// Draws that have already been submitted stay.
    void Restore() noexcept;

private:
    const Resource& owner_;
    std::vector<std::byte>& spare_;
    frame::RenderState state_;
    std::array<SamplerState, kSamplerSlots> samplers_;
    std::array<std::shared_ptr<TextureState>, kSamplerSlots> textures_;
    AppliedProgram program_;
    DeviceStatistics statistics_;

    SpriteCheckpoint(const Resource& owner, const Pipeline& pipeline, std::vector<std::byte>& spare);
};

/// While it lives, nothing is submitted unasked, so that a checkpoint can still take the draws back.
class FrameHold {
public:
    explicit FrameHold(const GraphicsResource& owner);
    FrameHold(const FrameHold&) = delete;
    ~FrameHold();

private:
    /// An effect may dispose of the device.
    std::shared_ptr<Core> core_;
    bool wasHeld_;
};

/// Draws with the device's states and the program last applied, and leaves the last quad's texture in slot 0.
///
/// `transform` is the batch's; it may have perspective. A program with a vertex shader of its own gets the corners
/// untransformed, as VertexPositionColorTexture, as in XNA.
///
/// This is for a pass that is not the last, under a FrameHold.
void DrawSprites(const GraphicsResource& owner, std::span<const frame::SpriteQuad> quads,
                 const SpriteTextures& textures, const Matrix& transform);

/// The same for the last pass. It may take the vector's memory in exchange for other memory, which spares a copy.
/// Unless it throws, it leaves `quads` empty.
void DrawAndTakeSprites(const GraphicsResource& owner, std::vector<frame::SpriteQuad>& quads,
                        const SpriteTextures& textures, const Matrix& transform);

/// For a program that does no more than the stock sprite one, but takes the corners to clip space by `projection`.
/// Draws with the stock program in its place, and leaves `quads` empty. False, with no change, if that cannot stand in
/// for it.
bool DrawAndTakeAsStockSprites(const GraphicsResource& owner, std::vector<frame::SpriteQuad>& quads,
                               const SpriteTextures& textures, const Matrix& projection);

}  // namespace tessera::device
