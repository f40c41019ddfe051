#include "renderers/software/bindings.hpp"

#include "renderers/software/pixels/sampler.hpp"
#include "renderers/software/pixels/texture.hpp"

namespace tessera::software {
namespace {

shader::CpuStorage BindStorage(const Resources& resources, const frame::StorageBinding& binding) {
    if (const Texture* image = resources.textures.Find(binding.image)) {
        const PixelBuffer texels = image->Texels(binding.level);
        return {texels.pixels, std::size_t(texels.stride) * texels.height, texels.width, texels.height, texels.stride};
    }
    const Pages* buffer = resources.buffers.Find(binding.buffer.buffer);
    if (!buffer) return {};
    return {buffer->Bytes().data() + binding.buffer.bytes.first, binding.buffer.bytes.count};
}

bool OnlyDimsTexels(shader::StockEffect effect) {
    using enum shader::StockEffect;
    return effect == Sprite || effect == Basic || effect == AlphaTest || effect == Skinned;
}

}  // namespace

shader::Bindings FrameContext::BindResources(const frame::Shading& shading, const frame::TextureBinding* spriteTexture,
                                             Arena& arena) const {
    const shader::Program& program = *resources.programs[shading.program].source;
    const std::vector<shader::Sampler>& declared = program.reflection.samplers;
    const std::span textures = shading.textures.In(frame.textures);
    auto* samplers = arena.AllocateArray<const shader::CpuSampler*>(textures.size());
    for (std::size_t i = 0; i < textures.size(); ++i) {
        const frame::TextureBinding& binding = spriteTexture && declared[i].slot == 0 ? *spriteTexture : textures[i];
        const Texture* texture = resources.textures.Find(binding.texture);
        auto* sampler = arena.Make<Sampler>(texture, texture ? frame.samplers[binding.sampler] : SamplerState{}, level);
        sampler->roundsToBytes = OnlyDimsTexels(program.stock);
        samplers[i] = sampler;
    }

    const std::span bound = shading.storage.In(frame.storage);
    auto* storage = arena.AllocateArray<shader::CpuStorage>(bound.size());
    for (std::size_t i = 0; i < bound.size(); ++i) storage[i] = BindStorage(resources, bound[i]);
    return {.samplers = samplers, .storage = storage};
}

shader::Bindings FrameContext::BindUniforms(shader::Bindings bindings, const frame::Shading& shading,
                                            const shader::CpuKernel& kernel, Arena& arena) const {
    std::byte* constants = arena.Allocate(kernel.Info().constantBytes);
    bindings.uniforms = shading.uniforms.In(frame.data).data();
    bindings.constants = constants;
    kernel.Prepare(bindings.uniforms, constants);
    return bindings;
}

}  // namespace tessera::software
