#include "tessera/compiled_effect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/files.hpp"
#include "device/core.hpp"
#include "device/effects.hpp"
#include "tessera/graphics_device.hpp"
#include "toolkit/xna/states.hpp"

namespace tessera {
namespace xna {

/// What an effect shares with its copies.
struct LoadedEffect {
    struct Linked {
        std::shared_ptr<device::Program> program;
        std::vector<shader::UniformBlock> blocks;
        std::vector<std::byte> uniforms;
    };

    EffectFile file;
    /// By vertex and pixel shader. A pair is compiled on its first use, since an effect can have hundreds.
    std::map<std::pair<const Shader*, const Shader*>, Linked> programs{};
};

}  // namespace xna

namespace {

using namespace xna;
using shader::kTextureSlots;

template <class Items>
[[noreturn]] void NoSuch(std::string_view what, std::string_view name, const Items& items) {
    std::vector<std::string> names;
    names.reserve(items.size());
    for (const auto& item : items) names.push_back(fmt::format("{:?}", item.name));
    Fail<ArgumentError>("the effect has no {} {:?}; it has {}", what, name,
                        names.empty() ? "none" : fmt::to_string(fmt::join(names, ", ")));
}

std::string TypeName(const EffectValueInfo& info) {
    std::string name = std::array{"bool", "int", "float", "string", "texture"}[int(info.type)];
    if (info.rows > 1) name += fmt::format("{}x", info.rows);
    if (info.rows > 1 || info.columns > 1) name += std::to_string(info.columns);
    return info.elements > 0 ? fmt::format("{}[{}]", name, info.elements) : name;
}

std::size_t IndexOf(const EffectFile& file, std::string_view name, bool texture) {
    const auto found = file.parameterByName.find(name);
    if (found == file.parameterByName.end()) NoSuch("parameter", name, file.parameters);
    const EffectParameter& parameter = file.parameters[found->second];
    if (texture ? parameter.type != EffectValueType::Texture : parameter.type > EffectValueType::Float)
        Fail<ArgumentError>("{:?} is a {}, not {}", name, TypeName(parameter), texture ? "a texture" : "numbers");
    return found->second;
}

std::size_t NumberCount(const EffectValueInfo& info) {
    return std::size_t(std::max(1, info.elements)) * info.rows * info.columns;
}

/// As in Direct3D, a pass that sets no shader for a stage keeps that of the pass before it.
const Shader* ChooseShader(const EffectFile& file, std::span<const Pass> passes, std::uint32_t operation,
                           std::span<const float> numbers) {
    for (auto pass = passes.rbegin(); pass != passes.rend(); ++pass) {
        const auto state = std::ranges::find(pass->states, operation, &State::operation);
        if (state == pass->states.end()) continue;
        if (!state->expression && state->objects.empty()) return nullptr;
        const float choice = state->expression ? state->expression->Evaluate(numbers)[0] : 0;
        if (!(choice >= 0 && choice < float(state->objects.size())))
            Fail<ArgumentError>("the effect's parameters choose shader {} of {}", choice, state->objects.size());
        const auto found = file.shaders.find(state->objects[std::size_t(choice)]);
        return found == file.shaders.end() ? nullptr : &found->second;
    }
    return nullptr;
}

/// What a pass does to the device's slots.
class SlotChanges {
public:
    SlotChanges(GraphicsDevice& device, std::span<const float> numbers,
                std::span<const std::optional<Texture>> textures)
        : device_(device), numbers_(numbers), parameters_(textures) {}

    void Assign(int slot, const State& state) {
        if (state.operation == kTextureState) {
            if (state.texture && parameters_[*state.texture])
                textures_.push_back({slot, &*parameters_[*state.texture]});
            return;
        }
        if (!samplers_[slot])
            samplers_[slot].emplace(slot < kTextureSlots ? device_.GetSamplerState(slot)
                                                         : device_.GetVertexSamplerState(slot - kTextureSlots));
        samplers_[slot]->Assign(state, numbers_);
    }

    std::span<const device::TextureSlot> Textures() const { return textures_; }

    void CheckSamplers(const device::Rules& rules) const {
        for (const std::optional<SamplerBuilder>& sampler : samplers_)
            if (sampler) rules.Check(sampler->Result());
    }

    void SetSamplers() const {
        for (int slot = 0; slot < int(samplers_.size()); ++slot) {
            if (!samplers_[slot]) continue;
            if (slot < kTextureSlots) device_.SetSamplerState(slot, samplers_[slot]->Result());
            else device_.SetVertexSamplerState(slot - kTextureSlots, samplers_[slot]->Result());
        }
    }

private:
    GraphicsDevice& device_;
    std::span<const float> numbers_;
    std::span<const std::optional<Texture>> parameters_;
    std::vector<device::TextureSlot> textures_;
    std::array<std::optional<SamplerBuilder>, kTextureSlots + shader::kVertexTextureSlots> samplers_;
};

LoadedEffect::Linked& ProgramFor(const Effect& owner, LoadedEffect& loaded, const Shader* vertex, const Shader* pixel) {
    const auto found = loaded.programs.find({vertex, pixel});
    if (found != loaded.programs.end()) return found->second;
    const auto program = std::make_shared<const shader::Program>(LinkShaders(vertex, *pixel));
    return loaded.programs[{vertex, pixel}] = {
               device::MakeProgram(owner, program, {device::ProgramOrigin::CompiledXna, vertex == nullptr}),
               program->reflection.blocks, std::vector<std::byte>(program->reflection.uniformBytes)};
}

}  // namespace

CompiledEffect::CompiledEffect(GraphicsDevice& device, std::span<const std::byte> binary) : Effect(device) {
    device::RequireOrigin(*this, device::ProgramOrigin::CompiledXna);
    try {
        loaded_ = std::make_shared<LoadedEffect>(LoadedEffect{ParseEffect(binary)});
    } catch (const LoadError& error) {
        Fail<LoadError>("cannot load the compiled effect: {}", error.what());
    }
    numbers_ = loaded_->file.numbers;
    textures_.resize(loaded_->file.parameters.size());
}

CompiledEffect CompiledEffect::FromFile(GraphicsDevice& device, const std::filesystem::path& path) {
    const std::vector<std::byte> binary = ReadFile(path, kMaxEffectBytes);
    try {
        return {device, binary};
    } catch (const LoadError& error) {
        Fail<LoadError>("{:?}: {}", PathToText(path), error.what());
    }
}

const LoadedEffect& CompiledEffect::Loaded() const {
    if (!loaded_) Fail<ObjectDisposedError>("the CompiledEffect has been moved from");
    return *loaded_;
}

std::span<const EffectParameter> CompiledEffect::Parameters() const { return Loaded().file.parameters; }
std::span<const EffectTechnique> CompiledEffect::Techniques() const { return Loaded().file.techniques; }
const EffectTechnique& CompiledEffect::CurrentTechnique() const { return Techniques()[technique_]; }
int CompiledEffect::PassCount() const { return int(CurrentTechnique().passes.size()); }

const EffectParameter* CompiledEffect::FindParameter(std::string_view name) const {
    const auto found = Loaded().file.parameterByName.find(name);
    return found == Loaded().file.parameterByName.end() ? nullptr : &Parameters()[found->second];
}

void CompiledEffect::SetTechnique(std::string_view name) {
    const auto found = std::ranges::find(Techniques(), name, &EffectTechnique::name);
    if (found == Techniques().end()) NoSuch("technique", name, Techniques());
    technique_ = std::size_t(found - Techniques().begin());
}

void CompiledEffect::SetNumbers(std::string_view name, const void* floats, std::size_t count, int rows, int columns) {
    const std::size_t index = IndexOf(Loaded().file, name, false);
    const EffectParameter& parameter = Parameters()[index];
    const bool plain = rows == 0;
    const bool shapeFits =
        plain || (rows == 4 && parameter.rows > 1) || (rows == parameter.rows && columns == parameter.columns);
    const std::size_t size = plain ? 1 : std::size_t(parameter.rows) * parameter.columns;
    if (!shapeFits || count * size > NumberCount(parameter)) {
        const EffectValueInfo given{.rows = rows, .columns = columns, .elements = count > 1 ? int(count) : 0};
        Fail<ArgumentError>("{:?} is a {}, and cannot take a {}", name, TypeName(parameter), TypeName(given));
    }
    const auto* from = static_cast<const float*>(floats);
    float* to = numbers_.data() + Loaded().file.offsets[index];
    for (std::size_t i = 0; i < count * size; ++i) {
        const std::size_t row = i % size / parameter.columns, column = i % parameter.columns;
        const float value = from[plain ? i : (i / size * rows + row) * columns + column];
        to[i] = parameter.type == EffectValueType::Float ? value
                : parameter.type == EffectValueType::Int ? std::trunc(value)
                                                         : float(value != 0);
    }
}

std::vector<float> CompiledEffect::GetNumbers(std::string_view name) const {
    const std::size_t index = IndexOf(Loaded().file, name, false);
    const float* first = numbers_.data() + Loaded().file.offsets[index];
    return {first, first + NumberCount(Parameters()[index])};
}

void CompiledEffect::SetTexture(std::string_view name, std::optional<Texture> texture) {
    textures_[IndexOf(Loaded().file, name, true)] = std::move(texture);
}

std::optional<Texture> CompiledEffect::GetTexture(std::string_view name) const {
    return textures_[IndexOf(Loaded().file, name, true)];
}

void CompiledEffect::OnApply(int pass) {
    const EffectFile& file = Loaded().file;
    const std::span<const Pass> passes = std::span(file.passes[technique_]).first(pass + 1);
    const std::span<const State> states = passes.back().states;
    const Shader* vertex = ChooseShader(file, passes, kVertexShaderState, numbers_);
    const Shader* pixel = ChooseShader(file, passes, kPixelShaderState, numbers_);
    if (!pixel) pixel = &SpritePixelShader();

    LoadedEffect::Linked& linked = ProgramFor(*this, *loaded_, vertex, pixel);
    for (const shader::UniformBlock& block : linked.blocks) {
        Constants constants;
        (block.name == kVertexBlock ? vertex : pixel)->SetConstants(numbers_, constants);
        std::memcpy(linked.uniforms.data() + block.offset, constants.data(), block.bytes);
    }

    GraphicsDevice& device = GetDevice();
    SlotChanges slots(device, numbers_, textures_);
    for (const Shader* stage : {vertex, pixel}) {
        if (!stage) continue;
        for (const auto& [number, sampler] : stage->table.samplers)
            for (const State& state : file.samplers[sampler])
                slots.Assign(stage == pixel ? number : kTextureSlots + number, state);
    }
    for (const State& state : states)
        if (IsSamplerState(state)) slots.Assign(SlotOf(state), state);
    // Whatever the device would refuse is refused before anything changes.
    const device::Rules& rules = device::Access::CoreOf(device).rules;
    slots.CheckSamplers(rules);
    std::optional<RenderStates> render;
    if (std::ranges::any_of(states, IsRenderState)) {
        render = {device.GetBlendState(), device.GetDepthStencilState(), device.GetRasterizerState()};
        AssignRenderStates(states, numbers_, *render);
        rules.Check(render->blend);
        (void)rules.Check(render->rasterizer);
    }

    device::ApplyProgram(*this, linked.program, 0, linked.uniforms, slots.Textures());
    slots.SetSamplers();
    if (!render) return;
    device.SetBlendState(render->blend);
    device.SetDepthStencilState(render->depthStencil);
    device.SetRasterizerState(render->rasterizer);
}

}  // namespace tessera
