// From the back buffer that was asked for to the one that a renderer can make.
#pragma once

#include "tessera/capabilities.hpp"
#include "tessera/device_options.hpp"

namespace tessera::startup {

inline constexpr int kMaxSwapInterval = 4;

PresentationParameters ParametersOf(const DeviceOptions& options);

/// Throws ArgumentError for a value that no renderer could take.
void CheckParameters(const PresentationParameters& parameters);

/// Steps down the formats and the sample count. Throws NotSupportedError if the size is too large.
PresentationParameters StepDown(PresentationParameters wanted, const CapabilityProfile& profile, bool hasWindow);

/// What `renderer` lacks for all of `profile`; empty if nothing.
std::string MissingFor(GraphicsProfile profile, const CapabilityProfile& renderer);

}  // namespace tessera::startup
