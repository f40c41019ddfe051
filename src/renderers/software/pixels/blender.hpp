// Turns shader output into stored pixels.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "shader/cpu_kernel.hpp"
#include "tessera/pixel_buffer.hpp"
#include "tessera/states.hpp"

namespace tessera::software {

struct TexelSpans;

/// How the colour, or the alpha, of a pixel is blended.
struct BlendEquation {
    Blend source = Blend::One, destination = Blend::Zero;
    BlendFunction function = BlendFunction::Add;

    bool operator==(const BlendEquation&) const = default;
};

/// Where a batch goes, by vectors of the blender's instruction set. They may overlap, and are blended in order.
struct Scatter {
    /// In pixels, for each vector. All of a vector is read and written back.
    const std::int32_t* offsets = nullptr;
    /// For each lane, all bits set if it is blended and none if not. On a multiple of 64 bytes.
    const std::uint32_t* masks = nullptr;
};

/// One blend state, for one target's format and write mask. Cheap to make and to copy.
class Blender {
public:
    Blender(const BlendState& state, int target, SurfaceFormat format, simd::Level level);

    /// If not, Apply only writes, and whatever it covers is hidden.
    bool ReadsDestination() const { return readsDestination_; }
    /// Blends `count` lanes of the four rows at `rgba`. Unless they are scattered they go to adjacent pixels, which may
    /// be read and written on to the next multiple of shader::kLaneGroup.
    void Apply(const shader::Row* rgba, std::byte* pixels, int count, Scatter scatter = {}) const {
        kernel_(setup_, rgba, pixels, count, scatter);
    }

    struct Setup {
        BlendEquation color, alpha;
        Color factor;
        ColorWriteChannels channels = ColorWriteChannels::All;
        SurfaceFormat format = SurfaceFormat::Color;
    };
    using Kernel = void (*)(const Setup& setup, const shader::Row* rgba, std::byte* pixels, int count, Scatter scatter);

private:
    Setup setup_;
    Kernel kernel_;
    bool readsDestination_;
};

/// A colour in one format, ready to fill with.
class Filler {
public:
    Filler(Vector4 color, SurfaceFormat format, simd::Level level);

    /// Writes exactly `area`.
    void Fill(const PixelBuffer& target, const Rect& area) const;

private:
    /// The texel, repeated.
    std::array<std::byte, 16> pattern_{};
    int texelBytes_;
    const TexelSpans* spans_;
};

}  // namespace tessera::software
