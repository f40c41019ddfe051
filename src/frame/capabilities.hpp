// Narrowing what a renderer can do to what an XNA profile allows.
#pragma once

#include "tessera/capabilities.hpp"
#include "tessera/device_options.hpp"

namespace tessera::frame {

/// What a device of this profile answers. It is never more than `renderer`; Native takes away only what
/// this build was made without.
CapabilityProfile Narrow(CapabilityProfile renderer, GraphicsProfile profile);

std::string_view Name(GraphicsProfile profile);

/// The capability that this feature answers, if any.
std::optional<Capability> CapabilityOf(Feature feature);

}  // namespace tessera::frame
