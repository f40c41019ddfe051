// The state that draws use, and its translation into a frame.
//
// Setters only check and store. A draw translates what has changed since the last one, and everything when the
// recorder's epoch has moved on.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "device/program.hpp"
#include "device/recorder.hpp"
#include "device/rules.hpp"

namespace tessera::device {

class SpriteCheckpoint;
class SpriteTextures;
struct SpriteSetup;

/// A draw from the bound buffers.
struct BufferDraw {
    std::string_view call;
    PrimitiveType type = PrimitiveType::TriangleList;
    bool indexed = false;
    int baseVertex = 0, start = 0, primitiveCount = 0;
    int instanceCount = 1, firstInstance = 0;
    /// If set, the counts come from here.
    const StorageBuffer* arguments = nullptr;
    int argumentOffset = 0;
};

/// A draw from the caller's memory.
struct UserDraw {
    std::string_view call;
    PrimitiveType type;
    const VertexDeclaration& declaration;
    std::span<const std::byte> vertices;
    std::optional<DataSource> indices{};
    int vertexOffset = 0, indexOffset = 0;
    std::optional<int> primitiveCount{};
};

struct AppliedProgram {
    std::shared_ptr<Program> program;
    std::uint32_t variant = 0;
    frame::ProgramId id{};
    /// As long as the program's block, of which the variant reads only the first `usedBytes`.
    std::vector<std::byte> uniforms;
    std::size_t usedBytes = 0;
};

class Pipeline {
public:
    Pipeline(Core& core, Rules& rules, Recorder& recorder, PixelCenter pixelCenter);

    // ---- Fixed-function state and bindings (pipeline.cpp)

    /// As the program set it; `clip` is the scissor rectangle.
    const frame::RenderState& State() const { return state_; }
    void SetViewport(const Viewport& viewport);
    void SetScissor(const Rect& scissor);
    void SetBlend(const BlendState& blend);
    void SetDepthStencil(const DepthStencilState& depthStencil);
    void SetRasterizer(RasterizerState rasterizer);
    /// The occlusion query that is open, if any.
    std::shared_ptr<Resource> Query() const;
    void SetQuery(const std::shared_ptr<Resource>& query, frame::QueryId id);

    // Slots are in range, and those of the vertex stage follow the others.
    const SamplerState& Sampler(int slot) const { return samplers_[slot]; }
    void SetSampler(int slot, const SamplerState& sampler);
    std::optional<Texture> TextureIn(int slot) const;
    void SetTexture(int slot, const Texture* texture);
    void SetStorageBuffer(int slot, const StorageBuffer* buffer);
    void SetStorageImage(int slot, const Texture2D* texture, int level);

    /// Resets the viewport and the scissor rectangle.
    void CoverTarget();
    /// Empties every slot that holds a bound target.
    void DropBoundTargets();

    // ---- Programs (effects.cpp)

    const std::shared_ptr<Program>& Stock(shader::StockEffect effect);
    frame::ProgramId VariantOf(Program& program, std::uint32_t variant);
    void Apply(const std::shared_ptr<Program>& program, std::uint32_t variant, std::span<const std::byte> uniforms,
               const TextureSlots& textures);
    void Dispatch(std::array<int, 3> groups);

    // ---- Meshes (draws.cpp)

    const std::vector<VertexBufferBinding>& Streams() const { return streams_; }
    void SetStream(const VertexBuffer& buffer, int vertexOffset);
    void SetStreams(std::span<const VertexBufferBinding> streams);
    const std::optional<IndexBuffer>& Indices() const { return indices_; }
    void SetIndices(const IndexBuffer* indices);
    void Draw(const BufferDraw& call);
    void Draw(const UserDraw& call);

    // ---- Sprites (sprites.cpp)

    friend SpriteCheckpoint;
    void Check(const SpriteSetup& setup) const;
    void Apply(const SpriteSetup& setup);
    /// If `takeable` is set, it is the vector that holds `quads`.
    void DrawSprites(std::span<const frame::SpriteQuad> quads, std::vector<frame::SpriteQuad>* takeable,
                     const SpriteTextures& textures, const Matrix& transform);
    bool DrawAsStockSprites(std::vector<frame::SpriteQuad>& quads, const SpriteTextures& textures,
                            const Matrix& projection);

    // ---- What the last draw used, beyond what the recorder knows

    const Program* LastProgram() const { return lastProgram_.get(); }
    std::uint32_t LastVariant() const { return lastVariant_; }
    bool LastFilteredHalfFloats() const { return lastFilteredHalfFloats_; }

private:
    enum Stale : unsigned {
        kState = 1,
        kUniforms = 2,
        kTextures = 4,
        kStorage = 8,
        kBufferLayout = 16,
        kUserLayout = 32,
        kStreams = 64,
        kEverything = ~0U,
    };

    /// What a state that the program set comes to in the frame.
    struct TranslatedState {
        std::uint32_t index = 0;
        bool visible = false, testsDepth = false;
    };

    /// A range that a draw reads just after it was made. Two halves, stored apart, would stall the load of both.
    class FreshRange {
    public:
        void Set(frame::Range range) { both_ = std::bit_cast<std::uint64_t>(range); }
        frame::Range Get() const { return std::bit_cast<frame::Range>(both_); }

    private:
        std::uint64_t both_ = 0;
    };

    struct RecentState {
        frame::RenderState asked;
        TranslatedState translated;
    };

    struct StorageImage {
        std::shared_ptr<TextureState> texture;
        int level = 0;
    };

    /// Whether the slot has this texture already, and may keep it.
    bool Holds(int slot, const Texture* texture) const {
        const TextureState* held = textures_[slot].get();
        return texture ? held && held == Access::Peek(*texture) && held->core && !held->bound : !held;
    }
    void CheckTexture(int slot, const Texture& texture) const;
    void StoreTexture(int slot, const Texture* texture);
    void CheckStream(const VertexBuffer& buffer, int vertexOffset, int frequency) const;

    /// Throws if no effect has been applied.
    const Program& DrawProgram(std::string_view call) const;
    void CatchUpWithRecorder();
    /// Brings `translated_`, `shading_` and `uniforms_` up to date. Sprites bring slot 0 themselves.
    void Prepare(bool forSprites);
    TranslatedState TranslateState();
    TranslatedState RecallOrTranslateState();
    frame::Range TranslateUniforms(const AppliedProgram& applied) {
        return recorder_.AppendUniforms({applied.uniforms.data(), applied.usedBytes},
                                        std::uint32_t(applied.uniforms.size()));
    }
    std::uint32_t TranslateSampler(int slot, bool compares);
    frame::TextureBinding TranslateTexture(const shader::Sampler& sampler, TextureState* texture);
    frame::Range TranslateTextures(const AppliedProgram& applied, bool forSprites);
    frame::Range TranslateStorage(const shader::Reflection& reflection);
    frame::Range TranslateLayout(std::span<const VertexDeclaration* const> declarations);
    void TranslateStreams(int firstInstance);
    void CheckRanges(const BufferDraw& call, int elements) const;
    /// After Prepare. Copies the vertices and indices, and completes `mesh` with their places.
    void DrawFromMemory(const VertexDeclaration& declaration, std::span<const std::byte> vertices,
                        std::span<const std::byte> indices, frame::MeshGeometry mesh);
    /// Records a draw whose geometry `fill` writes, unless it is clipped away.
    template <class Geometry, class Fill>
    void Commit(Fill fill) {
        if (translated_.visible) {
            fill(recorder_.AddDraw<Geometry>(translated_.index, shading_, uniforms_.Get(), translated_.testsDepth));
            if (lastProgram_ != graphics_.program) lastProgram_ = graphics_.program;
            lastVariant_ = graphics_.variant;
            lastFilteredHalfFloats_ = filtersHalfFloats_;
        }
        recorder_.FlushIfFull();
    }

    void DrawSpritesAsMeshes(std::span<const frame::SpriteQuad> quads, const SpriteTextures& textures,
                             const Matrix& transform);

    Core& core_;
    Rules& rules_;
    Recorder& recorder_;

    frame::RenderState state_;
    std::weak_ptr<Resource> query_;
    std::array<SamplerState, kSamplerSlots> samplers_{};
    std::array<std::shared_ptr<TextureState>, kSamplerSlots> textures_;
    std::array<std::shared_ptr<BufferState>, kStorageSlots> storageBuffers_;
    std::array<StorageImage, kStorageSlots> storageImages_;
    std::vector<VertexBufferBinding> streams_;
    std::optional<IndexBuffer> indices_;
    AppliedProgram graphics_, compute_;
    std::array<std::shared_ptr<Program>, int(shader::StockEffect::Pbr) + 1> stock_;

    // The translation so far.
    std::uint64_t epoch_ = 0, bufferEpoch_ = 0;
    unsigned stale_ = kEverything;
    TranslatedState translated_;
    /// A ring of this epoch's latest translations, since programs go back and forth between a few states.
    std::array<RecentState, 4> recentStates_;
    std::size_t statesTranslated_ = 0;
    /// Its uniforms are kept apart: they change for nearly every draw, and a copy of all that came just after would
    /// stall.
    frame::Shading shading_;
    bool preparedForSprites_ = false, filtersHalfFloats_ = false;
    /// Bit n is set if samplerIndices_[n] is valid.
    unsigned translatedSamplers_ = 0;
    std::array<std::uint32_t, kSamplerSlots> samplerIndices_{};
    FreshRange uniforms_, streamRange_;
    frame::Range bufferLayout_, userLayout_;
    std::optional<VertexDeclaration> userDeclaration_;
    int streamFirstInstance_ = 0;

    std::shared_ptr<Program> lastProgram_;
    std::uint32_t lastVariant_ = 0;
    bool lastFilteredHalfFloats_ = false;
};

}  // namespace tessera::device
