// Turns one stage of a program into the IR.
#pragma once

#include <optional>

#include "shader/ir.hpp"
#include "shader/program.hpp"

namespace tessera::shader {

/// With no `variant`, the result serves all of them. Throws NotSupportedError, naming what the CPU cannot run.
Ir Lower(const Program& program, Stage stage, std::optional<std::uint32_t> variant);

}  // namespace tessera::shader
