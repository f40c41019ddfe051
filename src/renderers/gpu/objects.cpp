#include "renderers/gpu/objects.hpp"

#include <algorithm>
#include <iterator>

#include "frame/sprite_lowering.hpp"

namespace tessera::gpu {

template <class T, class Fill>
std::unique_ptr<T> Objects::Filled(std::unique_ptr<T> object, Fill fill) {
    try {
        fill(*object);
    } catch (...) {
        abandoned_.push_back(std::move(object));
        throw;
    }
    return object;
}

std::unique_ptr<Texture> Objects::MakeTexture(const frame::TextureDesc& desc) {
    return Filled(backend_.CreateTexture(desc), [&](Texture& texture) {
        if (texture.cleared) return;
        const std::vector<std::byte> zeros(ByteSize(desc.format, desc.width, desc.height));
        for (int level = 0; level < desc.levels; ++level) {
            const int width = desc.WidthAt(level), height = desc.HeightAt(level);
            for (int layer = 0; layer < desc.LayersAt(level); ++layer) {
                backend_.Upload(texture, {.level = level, .layer = layer, .width = width, .height = height},
                                std::span(zeros).first(ByteSize(desc.format, width, height)), transients_);
            }
        }
    });
}

void Objects::Create(frame::BufferId id, const frame::BufferDesc& desc) {
    auto shadow = desc.kind == frame::BufferKind::Index ? std::make_unique<IndexShadow>(desc.bytes) : nullptr;
    buffers_.Emplace(id, backend_.CreateBuffer(desc))->shadow = std::move(shadow);
}

void Objects::Create(frame::ProgramId id, const frame::ProgramDesc& desc) {
    programs_.Emplace(id, backend_.CreateProgram(loops_.Guarded(desc)));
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
    if (found == samplers_.end()) found = samplers_.emplace(desc, backend_.CreateSampler(desc)).first;
    return *found->second;
}

void Objects::DiscardSurplus(Garbage& garbage) {
    std::ranges::move(abandoned_, std::back_inserter(garbage));
    abandoned_.clear();
    // Drivers allow only a few thousand samplers, and an animated mip bias makes a new one each frame.
    constexpr std::size_t kMaxSamplers = 512;
    if (samplers_.size() <= kMaxSamplers) return;
    garbage.reserve(garbage.size() + samplers_.size());
    for (auto& [desc, sampler] : samplers_) garbage.push_back(std::move(sampler));
    samplers_.clear();
}

TextureUse Objects::Unbound(shader::SamplerShape shape) {
    using enum shader::SamplerShape;
    std::unique_ptr<Texture>& texture = unbound_[std::size_t(shape)];
    SamplerState sampler = SamplerState::PointClamp;
    if (shape == FlatShadow) {
        if (!texture) texture = MakeTexture({.depth = DepthFormat::Depth16, .renderTarget = true});
        sampler.comparison = CompareFunction::Never;
    } else if (!texture) {
        frame::TextureDesc desc;
        if (shape == Cube) desc = {.shape = frame::TextureShape::Cube, .layers = 6};
        if (shape == Volume) desc = {.shape = frame::TextureShape::Volume};
        texture = Filled(MakeTexture(desc), [&](Texture& made) {
            for (int layer = 0; layer < desc.layers; ++layer) {
                backend_.Upload(made, {.layer = layer, .width = 1, .height = 1},
                                std::as_bytes(std::span(&Color::Black, 1)), transients_);
            }
        });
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
        spriteIndices_ = Filled(backend_.CreateBuffer({frame::BufferKind::Index, std::uint32_t(bytes.size())}),
                                [&](Buffer& buffer) { backend_.Upload(buffer, 0, bytes, transients_); });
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
