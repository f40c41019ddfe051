#include "startup/parameters.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "base/fail.hpp"

namespace tessera::startup {
namespace {

bool CanShow(SurfaceFormat format) {
    return format == SurfaceFormat::Color || format == SurfaceFormat::ColorSrgb || format == SurfaceFormat::ColorBgra;
}

}  // namespace

PresentationParameters ParametersOf(const DeviceOptions& options) {
    return {.width = options.width,
            .height = options.height,
            .format = options.format,
            .depth = options.depth,
            .samples = options.samples,
            .discardContents = options.discardContents,
            .fullScreen = options.fullScreen,
            .swapInterval = options.swapInterval,
            .mode = options.mode,
            .smooth = options.smooth};
}

void CheckParameters(const PresentationParameters& parameters) {
    if (parameters.width < 1 || parameters.height < 1)
        Fail<ArgumentError>("the back buffer must be at least 1x1, not {}x{}", parameters.width, parameters.height);
    if (parameters.samples < 0) Fail<ArgumentError>("samples cannot be negative, and is {}", parameters.samples);
    if (parameters.swapInterval < 0 || parameters.swapInterval > kMaxSwapInterval)
        Fail<ArgumentError>("swapInterval must be from 0 to {}, not {}", kMaxSwapInterval, parameters.swapInterval);
    Describe(parameters.format);
    if (unsigned(parameters.depth) > unsigned(DepthFormat::Depth24Stencil8))
        Fail<ArgumentError>("{} is not a DepthFormat", int(parameters.depth));
    if (unsigned(parameters.mode) > unsigned(PresentationMode::MatchWindow))
        Fail<ArgumentError>("{} is not a PresentationMode", int(parameters.mode));
}

PresentationParameters StepDown(PresentationParameters wanted, const CapabilityProfile& profile, bool hasWindow) {
    const std::int64_t largest = profile.Get(Limit::MaxTextureDimension);
    if (std::max(wanted.width, wanted.height) > largest)
        Fail<NotSupportedError>("a back buffer of {}x{} is past MaxTextureDimension, which is {}", wanted.width,
                                wanted.height, largest);

    if (!profile.Get(wanted.format).Has(FormatUsage::RenderTarget) || (hasWindow && !CanShow(wanted.format)))
        wanted.format = SurfaceFormat::Color;

    if (!profile.Has(Feature::DepthStencilBuffer)) wanted.depth = DepthFormat::None;
    if (wanted.depth == DepthFormat::Depth24Stencil8 && !profile.Has(Feature::StencilBuffer))
        wanted.depth = DepthFormat::Depth24;

    const int counts = profile.Has(Feature::MultiSampleAntiAliasing) ? profile.Get(wanted.format).sampleCounts : 1;
    wanted.samples = int(std::bit_floor(unsigned(std::max(wanted.samples, 1))));
    while (wanted.samples > 1 && !(counts & wanted.samples)) wanted.samples /= 2;

    if (!hasWindow) wanted.fullScreen = false;
    return wanted;
}

std::string MissingFor(GraphicsProfile profile, const CapabilityProfile& renderer) {
    if (profile == GraphicsProfile::Native) return {};
    const bool hiDef = profile == GraphicsProfile::HiDef;
    std::vector<std::string> missing;

    using enum Feature;
    std::vector features{ThreeDimensionalPipeline, DepthStencilBuffer, StencilBuffer, CubeTextures};
    if (hiDef)
        features.insert(features.end(), {MultipleRenderTargets, OcclusionQueries, Texture3DStorage, InstancedDrawing,
                                         VertexTextures, Float16RenderTargets, Float32RenderTargets});
    for (const Feature feature : features)
        if (!renderer.Has(feature)) missing.emplace_back(Name(feature));

    struct Least {
        Limit limit;
        int reach, hiDef;
    };
    using enum Limit;
    for (const Least least :
         {Least{MaxTextureDimension, 2048, 4096}, Least{MaxCubeDimension, 512, 4096}, Least{MaxVolumeDimension, 0, 256},
          Least{MaxRenderTargets, 1, 4}, Least{MaxIndexBits, 16, 32}})
        if (const int needed = hiDef ? least.hiDef : least.reach; renderer.Get(least.limit) < needed)
            missing.push_back(fmt::format("a {} of {}", Name(least.limit), needed));
    return fmt::format("{}", fmt::join(missing, ", "));
}

}  // namespace tessera::startup
