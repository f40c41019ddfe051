// A texture bound with a sampler state, as shaders sample it.
#pragma once

#include "shader/cpu_kernel.hpp"
#include "tessera/states.hpp"

namespace tessera::software {

class Texture;

/// Cheap to make and to copy. Valid while the texture lives.
struct Sampler : shader::CpuSampler {
    /// A null texture samples as (0, 0, 0, 1).
    Sampler(const Texture* texture, const SamplerState& state, simd::Level level);
};

}  // namespace tessera::software
