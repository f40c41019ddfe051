#include "device/sprites.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "device/core.hpp"
#include "frame/sprite_lowering.hpp"

namespace tessera::device {
namespace {

constexpr int kPaletteSlot = 1, kPaletteColors = 256;

/// None if the matrix has perspective, or mixes depth with position.
std::optional<frame::SpriteTransform> AsSpriteTransform(const Matrix& m) {
    const bool flat = m[2].x == 0 && m[2].y == 0 && m[0].z == 0 && m[1].z == 0;
    const bool affine = m[0].w == 0 && m[1].w == 0 && m[2].w == 0 && m[3].w == 1;
    if (!flat || !affine) return {};
    return frame::SpriteTransform{Vector2(m[0]), Vector2(m[1]), Vector2(m[3]), m[2].z, m[3].z};
}

/// Unlike frame::SpriteVertex, it has a w.
struct Corner {
    Vector4 position;
    Color color;
    Vector2 uv;
    Vector4 uvBounds;

    static VertexDeclaration Declaration() {
        using Format = VertexElementFormat;
        using Usage = VertexElementUsage;
        return {{offsetof(Corner, position), Format::Vector4, Usage::Position},
                {offsetof(Corner, color), Format::Color, Usage::Color},
                {offsetof(Corner, uv), Format::Vector2, Usage::TextureCoordinate},
                {offsetof(Corner, uvBounds), Format::Vector4, Usage::TextureCoordinate, 1}};
    }
};

void AppendTriangles(const frame::SpriteQuad& quad, const Matrix& transform, Vector2 textureSize,
                     std::vector<Corner>& corners) {
    const Vector2 from = quad.sourceFrom, to = quad.sourceTo;
    const Vector4 bounds((glm::min(from, to) + 0.5F) / textureSize, (glm::max(from, to) - 0.5F) / textureSize);
    for (const int corner : frame::kSpriteIndices) {
        const bool right = (corner & 1) != 0, bottom = (corner & 2) != 0;
        Vector2 point = right ? quad.origin + quad.xAxis : quad.origin;
        if (bottom) point += quad.yAxis;
        corners.push_back({transform * Vector4(point, quad.depth, 1), quad.color,
                           Vector2(right ? to.x : from.x, bottom ? to.y : from.y) / textureSize, bounds});
    }
}

/// The sampler that takes each sprite's texture.
const shader::Sampler& SpriteSampler(const Program& program) {
    static const shader::Sampler kUnread;
    const auto& samplers = program.code->reflection.samplers;
    const auto found = std::ranges::find(samplers, 0, &shader::Sampler::slot);
    return found == samplers.end() ? kUnread : *found;
}

}  // namespace

void SpriteTextures::Add(const GraphicsResource& owner, const Texture2D& texture) {
    auto& state = Live<TextureState>(texture, *Live(owner).core);
    items_.push_back(Share<TextureState>(texture));
    state.spriteIndex = std::uint32_t(items_.size() - 1);
}

void SpriteTextures::MergeRepeats(std::span<frame::SpriteQuad> quads) {
    const auto place = [&](std::size_t index) -> std::uint32_t& { return items_[index]->spriteIndex; };
    for (std::size_t index = items_.size(); index-- > 0;) place(index) = std::uint32_t(index);
    bool repeats = false;
    for (std::size_t index = 0; index < items_.size(); ++index) repeats |= place(index) != index;
    if (!repeats) return;
    for (frame::SpriteQuad& quad : quads) quad.texture = place(quad.texture);
}

SpriteCheckpoint::SpriteCheckpoint(const GraphicsResource& owner, std::vector<std::byte>& spare)
    : SpriteCheckpoint(Live(owner), Live(owner).core->pipeline, spare) {}

SpriteCheckpoint::SpriteCheckpoint(const Resource& owner, const Pipeline& pipeline, std::vector<std::byte>& spare)
    : owner_(owner),
      spare_(spare),
      state_(pipeline.state_),
      samplers_(pipeline.samplers_),
      textures_(pipeline.textures_),
      program_{.uniforms = std::move(spare)},
      statistics_(pipeline.recorder_.statistics) {
    program_ = pipeline.graphics_;
}

void SpriteCheckpoint::Restore() noexcept {
    // An effect, or a handler of the device's loss, may have disposed of the device.
    if (!owner_.core) return;
    Pipeline& pipeline = owner_.core->pipeline;
    Recorder& recorder = pipeline.recorder_;
    pipeline.state_ = state_;
    pipeline.samplers_ = samplers_;
    pipeline.textures_.swap(textures_);
    std::swap(pipeline.graphics_, program_);
    recorder.TakeBackDraws(recorder.statistics.draws - statistics_.draws);
    if (recorder.statistics.draws == statistics_.draws) recorder.statistics.sprites = statistics_.sprites;
    recorder.InvalidateBindings();
}

FrameHold::FrameHold(const GraphicsResource& owner)
    : core_(Live(owner).core->shared_from_this()), wasHeld_(std::exchange(core_->recorder.midCall, true)) {}

FrameHold::~FrameHold() { core_->recorder.midCall = wasHeld_; }

void Pipeline::Check(const SpriteSetup& setup) const {
    if (setup.blend != state_.blend) rules_.Check(setup.blend);
    if (setup.sampler != samplers_[0]) rules_.Check(setup.sampler);
    if (setup.depthStencil != state_.depthStencil) Rules::Check(setup.depthStencil);
    if (setup.rasterizer != state_.rasterizer) (void)rules_.Check(setup.rasterizer);
    // A point filter stays inside the source on every renderer.
    if ((setup.variant & shader::kSpriteClampToSource) != 0 && setup.sampler.filter != TextureFilter::Point)
        rules_.Require(Feature::SpriteSourceClamp, "clamping to the source");
    if (!setup.palette) return;
    CheckTexture(kPaletteSlot, *setup.palette);
    rules_.Require(SurfaceFormat::Indexed8, FormatUsage::Sampled, "a palette");
    if (setup.palette->Format() != SurfaceFormat::Color || setup.palette->Bounds() != Rect{0, 0, kPaletteColors, 1})
        Fail<ArgumentError>("a palette is a Color texture of {} x 1", kPaletteColors);
    if (setup.sampler.filter != TextureFilter::Point) Fail<ArgumentError>("a palette needs TextureFilter::Point");
}

void Pipeline::Apply(const SpriteSetup& setup) {
    Check(setup);
    const TextureSlot palette{kPaletteSlot, setup.palette};
    Apply(Stock(shader::StockEffect::Sprite), setup.palette ? setup.variant | shader::kSpritePalette : setup.variant,
          {}, {&palette, setup.palette ? 1U : 0U});
    SetBlend(setup.blend);
    SetSampler(0, setup.sampler);
    SetDepthStencil(setup.depthStencil);
    SetRasterizer(setup.rasterizer);
}

void Pipeline::DrawSprites(std::span<const frame::SpriteQuad> quads, std::vector<frame::SpriteQuad>* takeable,
                           const SpriteTextures& textures, const Matrix& transform) {
    if (quads.empty()) return;
    const Program& program = DrawProgram("SpriteBatch");
    const auto flat = program.options.forSprites ? AsSpriteTransform(transform) : std::nullopt;
    if (program.stub || !flat) {
        constexpr std::string_view kCall = "SpriteBatch with this effect or transform";
        const Feature feature = program.stub ? FeatureOf(program.options.origin) : Feature::ThreeDimensionalPipeline;
        if (rules_.Stubs(feature, kCall)) return rules_.Warn(kCall);
    }

    Prepare(true);
    frame::Frame& frame = recorder_.frame;
    const std::size_t firstTexture = frame.textures.size();
    const shader::Sampler& sampler = SpriteSampler(program);
    const bool isStock = program.code->stock == shader::StockEffect::Sprite;
    const bool hasPalette = isStock && (graphics_.variant & shader::kSpritePalette) != 0;
    for (const auto& texture : textures.Items()) {
        if (isStock && hasPalette != (texture->desc.format == SurfaceFormat::Indexed8))
            Fail<InvalidOperationError>("the {} is {}, but the batch has {} palette", texture->Label(),
                                        Describe(texture->desc.format).name, hasPalette ? "a" : "no");
        frame.textures.push_back(TranslateTexture(sampler, texture.get()));
    }
    const std::shared_ptr<TextureState>& last = textures.Items()[quads.back().texture];
    recorder_.statistics.sprites += quads.size();
    if (!flat) return DrawSpritesAsMeshes(quads, textures, transform);

    // The draw must not fail once the batch's sprites have been taken.
    Recorder::MakeRoom(frame.draws, 1);
    frame::Range range{0, std::uint32_t(quads.size())};
    if (translated_.visible && takeable && frame.sprites.empty()) frame.sprites.swap(*takeable);
    else if (translated_.visible) range = Recorder::Append(frame.sprites, quads);
    // Slot 0 is no part of a translation for sprites, so that stays valid.
    textures_[0] = last;
    Commit<frame::SpriteGeometry>([&](frame::SpriteGeometry& geometry) {
        geometry = {range, Recorder::InternTail(frame.textures, firstTexture), *flat};
    });
}

bool Pipeline::DrawAsStockSprites(std::vector<frame::SpriteQuad>& quads, const SpriteTextures& textures,
                                  const Matrix& projection) {
    const Vector2 half = 0.5F * Vector2(state_.viewport.width, state_.viewport.height);
    const Matrix toPixels =
        CreateTranslation({half + state_.pixelOffset, 0}) * CreateScale({half.x, -half.y, 1}) * projection;
    const auto isIndexed = [](const auto& texture) { return texture->desc.format == SurfaceFormat::Indexed8; };
    if (graphics_.program->stub || !AsSpriteTransform(toPixels) || std::ranges::any_of(textures.Items(), isIndexed))
        return false;

    const std::shared_ptr<Program>& stock = Stock(shader::StockEffect::Sprite);
    AppliedProgram other{stock, 0, VariantOf(*stock, 0), std::vector<std::byte>(stock->code->reflection.uniformBytes)};
    const auto exchange = [&] {
        std::swap(graphics_, other);
        stale_ = kEverything;
    };
    exchange();
    // If this throws, the batch's checkpoint brings the program back.
    DrawSprites(quads, &quads, textures, toPixels);
    exchange();
    quads.clear();
    return true;
}

void Pipeline::DrawSpritesAsMeshes(std::span<const frame::SpriteQuad> quads, const SpriteTextures& textures,
                                   const Matrix& transform) {
    constexpr std::size_t kMostQuads = 8192;
    const bool stockVertices = graphics_.program->options.forSprites;
    Matrix toClip(1);
    if (stockVertices) {
        // Stock sprites are the same under both pixel centres, so the meshes' offset is taken back.
        const Viewport& viewport = state_.viewport;
        const float offset = state_.pixelOffset;
        toClip = CreateOrthographicOffCenter(offset, float(std::max(1, viewport.width)) + offset,
                                             float(std::max(1, viewport.height)) + offset, offset, 0, -1) *
                 transform;
    }
    const VertexDeclaration& declaration = DeclarationOf<Corner>();
    // A declaration that lacks an input is refused before slot 0 changes.
    TranslateLayout(std::array{&declaration});

    std::vector<Corner> corners;
    while (!quads.empty()) {
        const std::size_t run = frame::SameTextureRun(quads.first(std::min(quads.size(), kMostQuads)));
        const std::shared_ptr<TextureState>& texture = textures.Items()[quads[0].texture];
        corners.clear();
        for (const frame::SpriteQuad& quad : quads.first(run))
            AppendTriangles(quad, toClip, Vector2(texture->desc.width, texture->desc.height), corners);
        quads = quads.subspan(run);

        textures_[0] = texture;
        stale_ |= kTextures;
        Prepare(false);
        DrawFromMemory(declaration, std::as_bytes(std::span(corners)), {},
                       {.elements = {0, std::uint32_t(corners.size())}});
    }
}

void ApplySpriteSetup(const GraphicsResource& owner, const SpriteSetup& setup) {
    Live(owner).core->pipeline.Apply(setup);
}
void CheckSpriteSetup(const GraphicsResource& owner, const SpriteSetup& setup) {
    Live(owner).core->pipeline.Check(setup);
}

void DrawSprites(const GraphicsResource& owner, std::span<const frame::SpriteQuad> quads,
                 const SpriteTextures& textures, const Matrix& transform) {
    Live(owner).core->pipeline.DrawSprites(quads, nullptr, textures, transform);
}

void DrawAndTakeSprites(const GraphicsResource& owner, std::vector<frame::SpriteQuad>& quads,
                        const SpriteTextures& textures, const Matrix& transform) {
    Live(owner).core->pipeline.DrawSprites(quads, &quads, textures, transform);
    quads.clear();
}

bool DrawAndTakeAsStockSprites(const GraphicsResource& owner, std::vector<frame::SpriteQuad>& quads,
                               const SpriteTextures& textures, const Matrix& projection) {
    return Live(owner).core->pipeline.DrawAsStockSprites(quads, textures, projection);
}

}  // namespace tessera::device
