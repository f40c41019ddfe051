#include "renderers/gpu/objects.hpp"

#include <utility>
#include <vector>

#include "frame/sprite_lowering.hpp"

namespace tessera::gpu {

Kept<Texture> Objects::MakeTexture(const frame::TextureDesc& desc) {
    Kept<Texture> texture = Keep(backend_.CreateTexture(desc));
    if (texture->cleared) return texture;
    const std::vector<std::byte> zeros(ByteSize(desc.format, desc.width, desc.height));
    for (int level = 0; level < desc.levels; ++level) {
        const int width = desc.WidthAt(level), height = desc.HeightAt(level);
        for (int layer = 0; layer < desc.LayersAt(level); ++layer) {
            backend_.Upload(*texture, {.level = level, .layer = layer, .width = width, .height = height},
                            std::span(zeros).first(ByteSize(desc.format, width, height)), transients_);
        }
    }
    return texture;
}

void Objects::Create(frame::BufferId id, const frame::BufferDesc& desc) {
    auto shadow = desc.kind == frame::BufferKind::Index ? std::make_unique<IndexShadow>(desc.bytes) : nullptr;
    buffers_.Emplace(id, Keep(backend_.CreateBuffer(desc)))->shadow = std::move(shadow);
}

void Objects::Create(frame::ProgramId id, const frame::ProgramDesc& desc) {
    programs_.Emplace(id, Keep(backend_.CreateProgram(loops_.Guarded(desc))));
}

std::size_t Objects::SamplerHash::operator()(const SamplerDesc& desc) const {
    const SamplerState& state = desc.state;
    std::size_t hash = std::hash<float>{}(state.mipBias);
    for (const int part : {int(state.filter), int(state.addressU), int(state.addressV), state.maxMipLevel})
        hash = hash * 31 + std::size_t(part);
    return hash;
}

Sampler& Objects::SamplerFor(const SamplerDesc& desc) {
    auto found = samplers_.find(desc);
    if (found == samplers_.end()) found = samplers_.emplace(desc, Keep(backend_.CreateSampler(desc))).first;
    return *found->second;
}

void Objects::DiscardSurplus() {
    // Drivers allow only a few thousand samplers, and an animated mip bias makes a new one each frame.
    constexpr std::size_t kMaxSamplers = 512;
    if (samplers_.size() > kMaxSamplers) samplers_.clear();
}

TextureUse Objects::Unbound(shader::SamplerShape shape) {
    using enum shader::SamplerShape;
    Kept<Texture>& texture = unbound_[std::size_t(shape)];
    SamplerState sampler = SamplerState::PointClamp;
    if (shape == FlatShadow) {
        if (!texture) texture = MakeTexture({.depth = DepthFormat::Depth16, .renderTarget = true});
        sampler.comparison = CompareFunction::Never;
    } else if (!texture) {
        frame::TextureDesc desc;
        if (shape == Cube) desc = {.shape = frame::TextureShape::Cube, .layers = 6};
        if (shape == Volume) desc = {.shape = frame::TextureShape::Volume};
        Kept<Texture> made = MakeTexture(desc);
        for (int layer = 0; layer < desc.layers; ++layer) {
            backend_.Upload(*made, {.layer = layer, .width = 1, .height = 1},
                            std::as_bytes(std::span(&Color::Black, 1)), transients_);
        }
        texture = std::move(made);
    }
    return {texture.get(), &SamplerFor({sampler})};
}

Slice Objects::SpriteIndices() {
    if (!spriteIndices_) {
        std::vector<std::uint16_t> indices;
        for (std::uint32_t quad = 0; quad < kSpritesPerRun; ++quad)
            for (const std::uint16_t corner : frame::kSpriteIndices)
                indices.push_back(std::uint16_t(4 * quad + corner));
        const auto bytes = std::as_bytes(std::span(indices));
        Kept<Buffer> made = Keep(backend_.CreateBuffer({frame::BufferKind::Index, std::uint32_t(bytes.size())}));
        backend_.Upload(*made, 0, bytes, transients_);
        spriteIndices_ = std::move(made);
    }
    return {spriteIndices_.get(), 0, spriteIndices_->desc.bytes};
}

Program& Objects::SpriteProgram(bool tinted) {
    // As shaders/sprite.glsl tests it.
    constexpr std::uint32_t kUntinted = 4;
    std::unique_ptr<Program>& program = spritePrograms_[tinted];
    if (!program)
        program = backend_.CreateProgram({shader::StockProgram(shader::StockEffect::Sprite), tinted ? 0 : kUntinted});
    return *program;
}

}  // namespace tessera::gpu
