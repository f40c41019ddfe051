// A texture bound with a sampler state, as shaders sample it.
#pragma once

#include "frame/resources.hpp"
#include "renderers/software/pixels/texel_layout.hpp"
#include "shader/cpu_kernel.hpp"
#include "tessera/states.hpp"

namespace tessera::software {

class Texture;
struct Footprints;
struct Lookup;
struct Sampler;
struct TexelFilters;

/// How a pixel of a flat texture is filtered.
struct LevelChoice {
    int level = 0;
    /// The weight of the next level, out of 256.
    int fraction = 0;
    bool linear = true;
    /// More than 1 only under anisotropic filtering.
    int taps = 1;
};

/// Cheap to make and to copy. Valid while the texture lives.
struct Sampler : shader::CpuSampler {
    /// A null texture samples as (0, 0, 0, 1).
    Sampler(const Texture* texture, const SamplerState& state, simd::Level level);
    /// Texels that need not be a whole texture.
    Sampler(const TexelLayout& texels, frame::TextureShape shape, const SamplerState& state, simd::Level level);

    /// What sampling does at these slopes of the texture coordinates.
    LevelChoice ChooseLevel(Vector2 slopeX, Vector2 slopeY) const { return chooseLevel(*this, slopeX, slopeY); }

    /// Filtered Color and ColorBgra texels are whole bytes, as in the fused sprite kernels. Turn it off for a shader
    /// that may magnify the rounding, or compare the result with a threshold.
    bool roundsToBytes = true;

    // The rest is for the kernels. Levels of detail are in 256ths.

    TexelLayout layout;
    frame::TextureShape shape;
    std::array<TextureAddressMode, 3> address;
    FilterParts filter;
    /// 1 unless the filter is anisotropic.
    int maxTaps;
    int lodBias, minLod, maxLod;
    bool hasBorder, isDepth = false;
    Vector4 border;
    CompareFunction comparison;

    void (*locate)(const Sampler&, const Lookup&, int which, Footprints&) = nullptr;
    LevelChoice (*chooseLevel)(const Sampler&, Vector2, Vector2) = nullptr;
    const TexelFilters* filters = nullptr;
};

}  // namespace tessera::software
