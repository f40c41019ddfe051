#include "device/pipeline.hpp"

#include <algorithm>

namespace tessera::device {
namespace {

std::string_view NameOf(shader::SamplerShape shape) {
    constexpr std::array kNames{"sampler2D", "samplerCube", "sampler3D", "sampler2DShadow"};
    return kNames[int(shape)];
}

[[noreturn]] void FailBound(const TextureState& texture) {
    Fail<InvalidOperationError>("the {} is bound as a render target, so shaders cannot read it", texture.Label());
}

/// The state as it acts on a target with this depth format, with whatever does not act left at its default.
DepthStencilState Effective(const DepthStencilState& state, DepthFormat format) {
    DepthStencilState result = DepthStencilState::None;
    if (state.stencilEnable && format == DepthFormat::Depth24Stencil8) {
        result = state;
        result.referenceStencil &= 0xFF;
        result.stencilMask &= 0xFF;
        result.stencilWriteMask &= 0xFF;
    }
    result.depthEnable = state.depthEnable && format != DepthFormat::None;
    result.depthWriteEnable = result.depthEnable && state.depthWriteEnable;
    if (result.depthEnable) result.depthFunction = state.depthFunction;
    return result;
}

}  // namespace

Pipeline::Pipeline(Core& core, Rules& rules, Recorder& recorder, PixelCenter pixelCenter)
    : core_(core), rules_(rules), recorder_(recorder) {
    state_.pixelOffset = pixelCenter == PixelCenter::Integer ? 0.5F : 0.0F;
}

// ---- Setting

void Pipeline::SetViewport(const Viewport& viewport) {
    if (!(viewport.minDepth >= 0 && viewport.minDepth <= viewport.maxDepth && viewport.maxDepth <= 1))
        Fail<ArgumentError>("the viewport's depths are {} and {}; they need 0 <= minDepth <= maxDepth <= 1",
                            viewport.minDepth, viewport.maxDepth);
    const TargetDescription target = recorder_.Attached().Describe();
    if (viewport.width > target.width || viewport.height > target.height)
        rules_.RequireAtMost(Limit::MaxTextureDimension, std::max(viewport.width, viewport.height), "the viewport");
    state_.viewport = viewport;
    stale_ |= kState;
}

void Pipeline::SetScissor(const Rect& scissor) {
    state_.clip = scissor;
    stale_ |= kState;
}

void Pipeline::SetBlend(const BlendState& blend) {
    if (blend == state_.blend) return;
    rules_.Check(blend);
    state_.blend = blend;
    stale_ |= kState;
}

void Pipeline::SetDepthStencil(const DepthStencilState& depthStencil) {
    if (depthStencil == state_.depthStencil) return;
    Rules::Check(depthStencil);
    state_.depthStencil = depthStencil;
    stale_ |= kState;
}

void Pipeline::SetRasterizer(RasterizerState rasterizer) {
    if (rasterizer == state_.rasterizer) return;
    const bool stub = rules_.Check(rasterizer);
    if (stub) rasterizer.fillMode = FillMode::Solid;
    state_.rasterizer = rasterizer;
    stale_ |= kState;
    if (stub) rules_.Warn("FillMode::WireFrame");
}

std::shared_ptr<Resource> Pipeline::Query() const {
    auto query = query_.lock();
    return query && query->core ? query : nullptr;
}

void Pipeline::SetQuery(const std::shared_ptr<Resource>& query, frame::QueryId id) {
    query_ = query;
    state_.occlusion = id;
    stale_ |= kState;
}

void Pipeline::SetSampler(int slot, const SamplerState& sampler) {
    if (sampler == samplers_[slot]) return;
    rules_.Check(sampler);
    samplers_[slot] = sampler;
    translatedSamplers_ &= ~(1U << slot);
    stale_ |= kTextures;
}

std::optional<Texture> Pipeline::TextureIn(int slot) const {
    if (!textures_[slot]) return {};
    return Access::TextureHandle(textures_[slot]);
}

void Pipeline::CheckTexture(int slot, const Texture& texture) const {
    const auto& state = Live<TextureState>(texture, core_);
    if (state.bound) FailBound(state);
    if (slot < shader::kTextureSlots || rules_.Stubs(Feature::VertexTextures, "a vertex texture")) return;
    rules_.RequireAtMost(Limit::MaxVertexTextureSlots, slot - shader::kTextureSlots + 1, "this vertex texture slot");
    if (rules_.XnaProfile() == GraphicsProfile::HiDef && Describe(state.desc.format).floatBits == 0)
        Fail<NotSupportedError>("the HiDef profile allows only float formats in a vertex texture");
}

void Pipeline::StoreTexture(int slot, const Texture* texture) {
    if (textures_[slot].get() == (texture ? Access::Peek(*texture) : nullptr)) return;
    stale_ |= kTextures;
    textures_[slot] = texture ? Share<TextureState>(*texture) : nullptr;
}

void Pipeline::SetTexture(int slot, const Texture* texture) {
    if (texture) CheckTexture(slot, *texture);
    StoreTexture(slot, texture);
}

void Pipeline::SetStorageBuffer(int slot, const StorageBuffer* buffer) {
    if (buffer) Live(*buffer, core_);
    stale_ |= kStorage;
    storageBuffers_[slot] = buffer ? Share<BufferState>(*buffer) : nullptr;
}

void Pipeline::SetStorageImage(int slot, const Texture2D* texture, int level) {
    if (texture) {
        const auto& state = Live<TextureState>(*texture, core_);
        if (level < 0 || level >= state.desc.levels)
            Fail<ArgumentError>("the {} has no level {}", state.Label(), level);
        if (state.bound) FailBound(state);
        if (rules_.Stubs(Feature::ComputeImageBinding, "SetStorageImage")) return rules_.Warn("SetStorageImage");
        if (!state.desc.storage) Fail<ArgumentError>("the {} was not made with `storage`", state.Label());
    }
    stale_ |= kStorage;
    storageImages_[slot] = {texture ? Share<TextureState>(*texture) : nullptr, level};
}

void Pipeline::CoverTarget() {
    const frame::TextureDesc& desc = recorder_.Attached().First().desc;
    state_.viewport = {0, 0, desc.width, desc.height};
    SetScissor(state_.viewport.Bounds());
}

void Pipeline::DropBoundTargets() {
    for (auto& texture : textures_)
        if (texture && texture->bound) texture = nullptr;
    for (StorageImage& image : storageImages_)
        if (image.texture && image.texture->bound) image = {};
    stale_ |= kTextures | kStorage;
}

// ---- Translating

const Program& Pipeline::DrawProgram(std::string_view call) const {
    if (!graphics_.program) Fail<InvalidOperationError>("{} needs an effect; call its Apply first", call);
    return *graphics_.program;
}

void Pipeline::CatchUpWithRecorder() {
    if (std::exchange(bufferEpoch_, recorder_.BufferEpoch()) != recorder_.BufferEpoch()) stale_ |= kStreams | kStorage;
    if (epoch_ == recorder_.Epoch()) return;
    epoch_ = recorder_.Epoch();
    stale_ = kEverything;
    translatedSamplers_ = 0;
    statesTranslated_ = 0;
}

Pipeline::TranslatedState Pipeline::TranslateState() {
    const Attachments& attached = recorder_.Attached();
    attached.CheckAlive();
    const TargetDescription target = attached.Describe();
    frame::RenderState state = state_;

    BlendState& blend = state.blend;
    std::fill(blend.writeChannels.begin() + attached.count, blend.writeChannels.end(), blend.writeChannels[0]);
    const std::uint32_t allSamples = (1U << target.samples) - 1;
    if (target.samples == 1 || (blend.multiSampleMask & allSamples) == allSamples) blend.multiSampleMask = ~0U;
    if (target.samples == 1) state.rasterizer.multiSampleAntiAlias = true;
    for (const Attachments::Color& color : attached.Colors()) rules_.CheckOutput(state, color.texture->desc.format);

    state.depthStencil = Effective(state_.depthStencil, target.depth);
    if (state.occlusion && !Query()) state.occlusion = {};

    state.clip = Intersect(state.viewport.Bounds(), {0, 0, target.width, target.height});
    if (state.rasterizer.scissorTestEnable) state.clip = Intersect(state.clip, state_.clip);
    if (state.clip.IsEmpty() || attached.IsStub()) return {};
    return {Recorder::Intern(recorder_.frame.states, state), true,
            state.depthStencil.depthEnable || state.depthStencil.stencilEnable};
}

Pipeline::TranslatedState Pipeline::RecallOrTranslateState() {
    for (const auto& [asked, known] :
         std::span(recentStates_.data(), std::min(statesTranslated_, recentStates_.size())))
        // The scissor rectangle changes most often, and lies near the end.
        if (asked.clip == state_.clip && asked == state_) return known;
    const TranslatedState translated = TranslateState();
    recentStates_[statesTranslated_++ % recentStates_.size()] = {state_, translated};
    return translated;
}

std::uint32_t Pipeline::TranslateSampler(int slot, bool compares) {
    const unsigned bit = 1U << slot;
    if (!compares && (translatedSamplers_ & bit) != 0) return samplerIndices_[slot];

    SamplerState sampler = samplers_[slot];
    const auto mostAnisotropy = int(std::max<std::int64_t>(1, rules_.Profile().Get(Limit::MaxAnisotropy)));
    sampler.maxAnisotropy = std::min(sampler.maxAnisotropy, mostAnisotropy);
    if (compares) {
        if (!sampler.comparison) sampler.comparison = CompareFunction::LessEqual;
        return Recorder::Intern(recorder_.frame.samplers, sampler);
    }
    sampler.comparison.reset();
    samplerIndices_[slot] = Recorder::Intern(recorder_.frame.samplers, sampler);
    translatedSamplers_ |= bit;
    return samplerIndices_[slot];
}

frame::TextureBinding Pipeline::TranslateTexture(const shader::Sampler& sampler, TextureState* texture) {
    const bool compares = sampler.shape == shader::SamplerShape::FlatShadow;
    const std::uint32_t samplerIndex = TranslateSampler(sampler.slot, compares);
    if (!texture) return {{}, samplerIndex};

    const SamplerState& state = samplers_[sampler.slot];
    const frame::TextureDesc& desc = texture->desc;
    if (!texture->core) FailDisposed(texture);
    if (texture->bound) FailBound(*texture);
    if (!Fits(sampler.shape, desc))
        Fail<InvalidOperationError>("the {} {:?} cannot sample the {} in slot {}", NameOf(sampler.shape), sampler.name,
                                    texture->Label(), sampler.slot);
    rules_.CheckSampling(sampler, state, desc);
    if (desc.format != SurfaceFormat::Color)
        filtersHalfFloats_ |= state.filter != TextureFilter::Point && Describe(desc.format).floatBits == 16;

    recorder_.Settle(*texture);
    recorder_.Use(*texture);
    return {texture->id, samplerIndex};
}

frame::Range Pipeline::TranslateTextures(const AppliedProgram& applied, bool forSprites) {
    const shader::Program& code = *applied.program->code;
    const bool lacksPalette =
        code.stock == shader::StockEffect::Sprite && (applied.variant & shader::kSpritePalette) == 0;
    std::vector<frame::TextureBinding>& bindings = recorder_.frame.textures;
    const std::size_t first = bindings.size();
    filtersHalfFloats_ = false;
    for (const shader::Sampler& sampler : code.reflection.samplers) {
        const bool unread = sampler.slot == 0 ? forSprites : lacksPalette;
        bindings.push_back(TranslateTexture(sampler, unread ? nullptr : textures_[sampler.slot].get()));
    }
    return Recorder::InternTail(bindings, first);
}

frame::Range Pipeline::TranslateStorage(const shader::Reflection& reflection) {
    std::vector<frame::StorageBinding>& bindings = recorder_.frame.storage;
    const std::size_t first = bindings.size();
    for (const shader::StorageResource& wanted : reflection.storage) {
        const auto& [image, level] = storageImages_[wanted.slot];
        BufferState* buffer = storageBuffers_[wanted.slot].get();
        Resource* resource = wanted.imageFormat ? static_cast<Resource*>(image.get()) : buffer;
        if (!resource)
            Fail<InvalidOperationError>("the effect's {:?} needs {}({}, ...) first", wanted.name,
                                        wanted.imageFormat ? "SetStorageImage" : "SetStorageBuffer", wanted.slot);
        if (!resource->core) FailDisposed(resource);
        recorder_.Use(*resource);
        if (!wanted.imageFormat) {
            bindings.push_back({.buffer = {buffer->id, {0, buffer->desc.bytes}}});
            continue;
        }
        if (*wanted.imageFormat != image->desc.format)
            Fail<InvalidOperationError>("the image {:?} is {}, but the {} in slot {} is {}", wanted.name,
                                        Describe(*wanted.imageFormat).name, image->Label(), wanted.slot,
                                        Describe(image->desc.format).name);
        recorder_.Settle(*image);
        bindings.push_back({.image = image->id, .level = level});
    }
    return Recorder::InternTail(bindings, first);
}

void Pipeline::Prepare(bool forSprites) {
    CatchUpWithRecorder();
    if (std::exchange(preparedForSprites_, forSprites) != forSprites) stale_ |= kTextures;
    if (stale_ & kState) translated_ = RecallOrTranslateState();
    if (stale_ & kTextures) {
        // Another program always makes the textures stale.
        shading_.program = graphics_.id;
        shading_.textures = TranslateTextures(graphics_, forSprites);
    }
    if (stale_ & kStorage) shading_.storage = TranslateStorage(graphics_.program->code->reflection);
    if (stale_ & kUniforms) uniforms_.Set(TranslateUniforms(graphics_));
    stale_ &= ~(kState | kTextures | kStorage | kUniforms);
}

}  // namespace tessera::device
