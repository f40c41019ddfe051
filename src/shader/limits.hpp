// How large a shader may be. docs/effects.md states these.
#pragma once

#include <cstddef>

namespace tessera::shader {

class SpirvModule;

/// Of one file of GLSL or SPIR-V.
inline constexpr std::size_t kMaxShaderBytes = 4 << 20;
/// Branches, loops and calls, all counted together.
inline constexpr int kMaxNesting = 256;
/// SPIR-V instructions of one stage, with every call replaced by its function.
inline constexpr std::size_t kMaxInlinedInstructions = 1 << 20;

/// Throws NotSupportedError if a module's code is past these limits or is recursive, in time linear in its size. The
/// compilers that come afterwards, drivers' included, inline every call and recurse on nesting.
void CheckLimits(const SpirvModule& module);

}  // namespace tessera::shader
