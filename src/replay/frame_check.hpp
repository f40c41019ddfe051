// Holds a frame from a file to all that frame.hpp promises a renderer.
#pragma once

#include "replay/catalog.hpp"

namespace tessera::replay {

/// Throws LoadError or ArgumentError for what no device would have recorded, and NotSupportedError for what this one
/// would refuse. Adds the frame's queries to the catalog.
void CheckFrame(const frame::Frame& frame, const device::Rules& rules, Catalog& catalog);

}  // namespace tessera::replay
