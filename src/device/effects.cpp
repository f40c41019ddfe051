#include "device/effects.hpp"

#include <cstring>

#include "device/core.hpp"
#include "tessera/effect.hpp"

namespace tessera {
namespace device {
namespace {

std::shared_ptr<Program> NewProgram(Core& core, std::shared_ptr<const shader::Program> code,
                                    const ProgramOptions& options, bool stub) {
    auto program = core.Make<Program>("Program");
    program->internal = true;
    program->code = code ? std::move(code) : std::make_shared<shader::Program>();
    program->options = options;
    program->stub = stub;
    return program;
}

}  // namespace

Feature FeatureOf(ProgramOrigin origin) {
    constexpr std::array kFeatures{Feature::ThreeDimensionalPipeline, Feature::ShaderEffects, Feature::SpirvEffects,
                                   Feature::CppEffects, Feature::CompiledXnaEffects};
    return kFeatures[int(origin)];
}

const std::shared_ptr<Program>& Pipeline::Stock(shader::StockEffect effect) {
    std::shared_ptr<Program>& program = stock_[int(effect)];
    if (!program) {
        const bool forSprites = effect == shader::StockEffect::Sprite;
        const bool stub = !forSprites && rules_.Stubs(Feature::ThreeDimensionalPipeline, "Effect::Apply");
        program = NewProgram(core_, shader::StockProgram(effect), {ProgramOrigin::Stock, forSprites}, stub);
    }
    return program;
}

frame::ProgramId Pipeline::VariantOf(Program& program, std::uint32_t variant) {
    for (const auto& [known, id] : program.variants)
        if (known == variant) return id;
    program.variants.reserve(program.variants.size() + 1);
    return program.variants.emplace_back(variant, recorder_.CreateProgram({program.code, variant})).second;
}

void Pipeline::Apply(const std::shared_ptr<Program>& program, std::uint32_t variant,
                     std::span<const std::byte> uniforms, const TextureSlots& textures) {
    const bool stub = program->stub && rules_.Stubs(FeatureOf(program->options.origin), "Effect::Apply");
    bool rebinds = false;
    for (const auto& [slot, texture] : textures) {
        if (Holds(slot, texture)) continue;
        if (texture) CheckTexture(slot, *texture);
        rebinds = true;
    }

    AppliedProgram& applied = program->code->compute.empty() ? graphics_ : compute_;
    if (applied.program != program || applied.variant != variant) {
        const frame::ProgramId id = stub ? frame::ProgramId() : VariantOf(*program, variant);
        applied.uniforms.resize(program->code->reflection.uniformBytes);
        applied.program = program;
        applied.variant = variant;
        applied.id = id;
        stale_ |= kTextures | kStorage | kBufferLayout | kUserLayout;
    }
    applied.usedBytes = std::min(uniforms.size(), applied.uniforms.size());
    std::copy_n(uniforms.begin(), applied.usedBytes, applied.uniforms.begin());
    stale_ |= kUniforms;
    if (rebinds)
        for (const auto& [slot, texture] : textures) StoreTexture(slot, texture);
    if (stub) rules_.Warn("Effect::Apply");
}

void Pipeline::Dispatch(std::array<int, 3> groups) {
    const bool stub = rules_.Stubs(Feature::ComputeShaders, "Dispatch");
    if (std::ranges::min(groups) < 0)
        Fail<ArgumentError>("Dispatch cannot run {} x {} x {} groups", groups[0], groups[1], groups[2]);
    if (stub) return rules_.Warn("Dispatch");
    if (!compute_.program) Fail<InvalidOperationError>("Dispatch needs a compute effect; call its Apply first");
    const std::array counts{std::uint32_t(groups[0]), std::uint32_t(groups[1]), std::uint32_t(groups[2])};
    rules_.CheckDispatch(counts);

    const shader::Reflection& reflection = compute_.program->code->reflection;
    for (const shader::StorageResource& storage : reflection.storage)
        for (const shader::Sampler& sampler : reflection.samplers)
            if (const auto& image = storageImages_[storage.slot].texture;
                storage.imageFormat && image && image == textures_[sampler.slot])
                Fail<InvalidOperationError>("the {} is both sampled and a storage image", image->Label());

    CatchUpWithRecorder();
    stale_ |= kTextures;
    const frame::Shading shading{compute_.id, TranslateUniforms(compute_), TranslateTextures(compute_, false),
                                 TranslateStorage(reflection)};
    if (std::ranges::min(groups) == 0) return recorder_.FlushIfFull();
    ++recorder_.statistics.dispatches;
    recorder_.AddAfterDraws(frame::Dispatch{shading, counts});
}

bool RequireOrigin(const GraphicsResource& owner, ProgramOrigin origin) {
    constexpr std::array kCalls{"a stock effect", "an effect from GLSL", "an effect from SPIR-V", "an effect in C++",
                                "a compiled XNA effect"};
    return !Live(owner).core->rules.Stubs(FeatureOf(origin), kCalls[int(origin)]);
}

std::shared_ptr<Program> MakeProgram(const GraphicsResource& owner, std::shared_ptr<const shader::Program> program,
                                     const ProgramOptions& options) {
    Core& core = *Live(owner).core;
    const bool stub = !RequireOrigin(owner, options.origin);
    if (!stub) core.rules.Check(*program);
    auto made = NewProgram(core, std::move(program), options, stub);
    if (stub) core.rules.Warn("Effect");
    else core.pipeline.VariantOf(*made, 0);
    return made;
}

void ApplyProgram(const GraphicsResource& owner, const std::shared_ptr<Program>& program, std::uint32_t variant,
                  std::span<const std::byte> uniforms, const TextureSlots& textures) {
    Live(owner).core->pipeline.Apply(program, variant, uniforms, textures);
}

void ApplyStockProgram(const GraphicsResource& owner, shader::StockEffect effect, std::uint32_t variant,
                       std::span<const std::byte> uniforms, const TextureSlots& textures) {
    Pipeline& pipeline = Live(owner).core->pipeline;
    pipeline.Apply(pipeline.Stock(effect), variant, uniforms, textures);
}

}  // namespace device

void Effect::Apply(int pass) {
    const device::Resource& effect = device::Live(*this);
    if (pass < 0 || pass >= PassCount()) Fail<ArgumentError>("the {} has no pass {}", effect.Label(), pass);
    OnApply(pass);
}

void EffectLights::EnableDefaultLighting() {
    constexpr Vector3 kKey{1, 0.9607844F, 0.8078432F}, kFill{0.9647059F, 0.7607844F, 0.4078432F},
        kBack{0.3231373F, 0.3607844F, 0.3937255F};
    lightingEnabled = true;
    ambientLightColor = {0.05333332F, 0.09882354F, 0.1819608F};
    lights = {{{true, {-0.5265408F, -0.5735765F, -0.6275069F}, kKey, kKey},
               {true, {0.7198464F, 0.3420201F, 0.6040227F}, kFill, Vector3(0)},
               {true, {0.4545195F, -0.7660444F, 0.4545195F}, kBack, kBack}}};
}

}  // namespace tessera
