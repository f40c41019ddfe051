// What the software renderer can do.
#pragma once

#include "tessera/capabilities.hpp"

namespace tessera::software {

CapabilityProfile MakeProfile();

}  // namespace tessera::software
