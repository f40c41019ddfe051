// The capability answers that do not depend on the driver.
#pragma once

#include <string_view>

#include "tessera/capabilities.hpp"

namespace tessera::gpu {

/// The restriction on indirect draws where a driver's robust access promises only to be safe.
inline constexpr const char* kUncheckedCounts =
    "counts and indices that pass their buffers may read other vertices, not zeros";

/// Adds what every back end can do and what follows from its formats, and brings its limits within Tessera's. A feature
/// that is still unknown becomes a no.
void CompleteProfile(CapabilityProfile& profile);

/// Turns every feature and format usage that is unknown into a no.
void RefuseTheRest(CapabilityProfile& profile, std::string_view reason);

/// Recognises emulators and translation layers by the name that a driver gives its device.
DriverKind KindOfDriver(std::string_view deviceName);

}  // namespace tessera::gpu
