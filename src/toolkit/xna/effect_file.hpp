// A Direct3D 9 effect binary (fx_2_0), parsed. Nothing in the file is trusted: damage of any kind is a LoadError.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/byte_reader.hpp"
#include "tessera/compiled_effect.hpp"
#include "toolkit/xna/preshader.hpp"
#include "toolkit/xna/translator.hpp"

namespace tessera::xna {

inline constexpr std::size_t kMaxEffectBytes = 16 << 20;

// The operations of states. Those below kVertexShaderState are render states.
inline constexpr std::uint32_t kVertexShaderState = 146, kPixelShaderState = 147;
inline constexpr std::uint32_t kTextureState = 164, kLastSamplerState = 177, kSamplerState = 178;

/// An assignment, in a pass or a sampler.
struct State {
    std::uint32_t operation = 0;
    /// The slot, for a sampler's state that a pass assigns.
    std::uint32_t index = 0;
    /// Exact even for 32-bit masks.
    std::vector<double> constant{};
    /// What is assigned instead, or the index into `objects`.
    std::optional<Preshader> expression{};
    /// A texture, in EffectFile::parameters.
    std::optional<std::size_t> texture{};
    /// Keys of EffectFile::shaders. There are several if `expression` chooses one.
    std::vector<std::uint32_t> objects{};
};

struct Pass {
    std::vector<State> states;
};

struct EffectFile {
    std::vector<EffectParameter> parameters;
    /// Where each parameter starts in `numbers`.
    std::vector<std::uint32_t> offsets;
    std::vector<float> numbers;
    std::map<std::string, Variable, std::less<>> variables;
    std::map<std::string, std::size_t, std::less<>> parameterByName;
    /// The states of each sampler.
    std::vector<std::vector<State>> samplers;
    std::vector<EffectTechnique> techniques;
    /// By technique, then by pass.
    std::vector<std::vector<Pass>> passes;
    /// An object that is not here is the null shader.
    std::map<std::uint32_t, Shader> shaders;
};

EffectFile ParseEffect(Bytes binary);

}  // namespace tessera::xna
