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

/// One blend state, for one target's format and write mask. Cheap to make and to copy.
class Blender {
public:
    Blender(const BlendState& state, int target, SurfaceFormat format, simd::Level level);

    /// If not, Apply only writes, and whatever it covers is hidden.
    bool ReadsDestination() const { return readsDestination_; }
    /// Blends lanes of the four rows at `rgba` into `count` adjacent pixels. It may read and write on to the next
    /// multiple of shader::kLaneGroup pixels.
    void Apply(const shader::Row* rgba, std::byte* pixels, int count) const { floats_(setup_, rgba, pixels, count); }
    /// The same for colours that are already the bytes R, G, B, A. Only for a Color or ColorBgra target.
    void ApplyBytes(const std::uint32_t* rgba, std::byte* pixels, int count) const {
        bytes_(setup_, rgba, pixels, count);
    }

    struct Setup {
        BlendEquation color, alpha;
        Color factor;
        ColorWriteChannels channels = ColorWriteChannels::All;
        SurfaceFormat format = SurfaceFormat::Color;
        /// As a mask: those that the format has.
        unsigned storedChannels = 0;
        const TexelSpans* spans = nullptr;
    };
    template <class Source>
    using Kernel = void (*)(const Setup& setup, const Source* rgba, std::byte* pixels, int count);

private:
    Setup setup_;
    Kernel<shader::Row> floats_;
    Kernel<std::uint32_t> bytes_;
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
