// The last step of sampling: reads the texels under each lane's footprints, and filters them.
#pragma once

#include <array>
#include <cstdint>

#include "renderers/software/pixels/sampler.hpp"

namespace tessera::software {

struct alignas(64) IntRow {
    std::int32_t lanes[shader::kBatchLanes];
};

/// Each lane's 2 x 2 texels in one level. Spare lanes have footprints inside the texture too.
struct Footprints {
    /// Of the top left texel, in the layout.
    alignas(64) std::uint32_t index[shader::kBatchLanes];
    /// The low 8 bits are the weights of the right and of the bottom texels.
    IntRow x, y;
    /// The weight of the texture against the border, if the sampler has one.
    shader::Row coverage;
};

/// A batch of reads from flat pictures: a flat texture, a cube's faces or a volume's slices.
struct Lookup {
    int count = 0;
    const float *u = nullptr, *v = nullptr;
    /// Added to the index: the start of each lane's layer. Null means 0.
    const std::int32_t* layers = nullptr;
    /// In 256ths, within the sampler's range. Not read if there is one level and it is shared.
    const std::int32_t* lods = nullptr;
    /// The larger level of every lane, or -1 if they differ.
    int sharedLevel = 0;
    /// Some lane lies between two levels.
    bool twoLevels = false;
    /// Some lane is filtered linearly.
    bool linear = true;
    /// All bits set in the lanes that are. Null means that all lanes are alike.
    const std::int32_t* linearLanes = nullptr;
    /// Added to the position, in 256ths of a texel.
    std::array<int, 3> shift{};
    /// If given, what is filtered is each texel's comparison with it.
    const float* reference = nullptr;
    /// As in a SampleRequest.
    unsigned channels = shader::kAllChannels;
};

/// `footprints` has one entry for each level.
using TexelFilter = void (*)(const Sampler& sampler, const Lookup& lookup, const Footprints* footprints,
                             const std::array<float*, 4>& results);

struct TexelFilters {
    TexelFilter point = nullptr, linear = nullptr, compare = nullptr;
};

const TexelFilters& TexelFiltersFor(SurfaceFormat format, simd::Level level);

}  // namespace tessera::software
