// Makes every loop of a program end, so that a mistake in a shader cannot hang a GPU.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "shader/program.hpp"

namespace tessera::shader {

struct LoopBound {
    /// For all the loops of one invocation together. Short loops with constant bounds are not counted.
    std::uint32_t turns = 1 << 20;
    /// For each Stage, whether it may store to a buffer.
    std::array<bool, 3> reports{};
};

/// A copy in which an invocation that runs out of turns returns, or nothing if no loop needs that.
///
/// If a stage that reports has such a loop, the copy has one more storage buffer, the last, of 4 bytes. An invocation
/// that runs out sets it to 1, and one that finds it set gives up at its first loop.
std::optional<Program> BoundLoops(const Program& program, const LoopBound& bound);

}  // namespace tessera::shader
