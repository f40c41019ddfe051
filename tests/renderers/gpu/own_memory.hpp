// A program that links own_memory.cpp has a Sweep fail Tessera's calls of operator new. Those of drivers and of
// SPIRV-Cross always succeed, since neither survives a failure.
#pragma once

#include <cstddef>

namespace tessera::test {

/// Of the blocks that Tessera was given during a Sweep's tries, those that have not been deleted.
std::size_t OwnBlocks();

}  // namespace tessera::test
