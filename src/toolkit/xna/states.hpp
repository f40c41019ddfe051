// Applies an effect's state assignments to Tessera's state values. A value that has no meaning throws LoadError.
#pragma once

#include <span>

#include "tessera/states.hpp"
#include "toolkit/xna/effect_file.hpp"

namespace tessera::xna {

struct RenderStates {
    BlendState blend{};
    DepthStencilState depthStencil{};
    RasterizerState rasterizer{};
};

inline bool IsRenderState(const State& state) { return state.operation < kVertexShaderState; }
inline bool IsSamplerState(const State& state) {
    return state.operation >= kTextureState && state.operation <= kLastSamplerState;
}

/// Passes over those that are not render states.
void AssignRenderStates(std::span<const State> states, std::span<const float> numbers, RenderStates& result);

/// Gathers the assignments to one slot, since Direct3D sets the three filters one at a time.
class SamplerBuilder {
public:
    explicit SamplerBuilder(const SamplerState& start);

    void Assign(const State& state, std::span<const float> numbers);
    SamplerState Result() const;

private:
    SamplerState state_;
    FilterParts filter_;
    bool anisotropic_;
};

/// The slot, as in shader::Sampler, that a pass means by an index.
int SlotOf(const State& state);

/// Refuses states that XNA does not have, values that are out of range, and shaders of the wrong stage.
void CheckStates(const EffectFile& file);

}  // namespace tessera::xna
