// A tile's depths and stencil values, row by row like its pixels.
#pragma once

#include <cstdint>
#include <vector>

#include "renderers/software/sprites/scene.hpp"

namespace tessera::software::sprites {

inline bool IsTested(const DepthStencilState& state) { return state.depthEnable || state.stencilEnable; }

inline bool WritesStencil(const DepthStencilState& state) {
    const auto writes = [](const StencilFace& face) { return face != StencilFace{.function = face.function}; };
    return state.stencilEnable && (writes(state.stencil) || writes(state.counterClockwiseStencil));
}

class TestPlanes {
public:
    /// Room for the vectors of one part's pixels that must be put back: their values, lanes and places.
    struct SparedPixels {
        std::uint32_t *values, *masks;
        std::int32_t* offsets;
    };

    /// Reads what the tile's parts test.
    void Load(const Scene& scene, const Tile& tile);
    /// Writes what they may have changed.
    void Store(const Scene& scene, const Tile& tile);

    float* Depths() { return depths_.data(); }
    std::uint8_t* Stencils() { return stencils_.data(); }
    float DepthScale() const { return depthScale_; }
    SparedPixels Spared() { return {spared_.data(), sparedMasks_.data(), sparedOffsets_.data()}; }

private:
    std::vector<float> depths_;
    std::vector<std::uint8_t> stencils_;
    std::vector<std::uint32_t> spared_, sparedMasks_;
    std::vector<std::int32_t> sparedOffsets_;
    float depthScale_ = 0;
    bool writesDepth_ = false, writesStencil_ = false;
};

}  // namespace tessera::software::sprites
