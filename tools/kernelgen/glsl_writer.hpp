// Writes a program's GLSL for OpenGL as C++, for builds that cannot translate at run time.
#pragma once

#include <string>

#include "shader/program.hpp"

namespace tessera::kernelgen {

/// Defines an array of EmbeddedGlsl called `name`.
std::string WriteGlsl(const shader::Program& program, std::string_view name);

}  // namespace tessera::kernelgen
