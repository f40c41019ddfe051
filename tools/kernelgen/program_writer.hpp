// Writes a program as a C++ source file: its SPIR-V, and kernels for the CPU.
#pragma once

#include <string>

#include "shader/link.hpp"

namespace tessera::kernelgen {

/// The file defines the EmbeddedProgram `tessera::generated::<name>`. It must be on the include path as `fileName`.
std::string WriteProgram(const shader::SpirvStages& stages, std::string_view name, std::string_view fileName,
                         bool withGlsl);

}  // namespace tessera::kernelgen
