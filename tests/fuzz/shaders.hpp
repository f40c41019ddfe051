// Small shaders that between them use most of what the lowering handles.
#pragma once

#include <vector>

#include "shader/compiler.hpp"

namespace tessera::fuzz {

/// Each has one stage. The first is an effect for sprites, and the last computes on buffer 0 and image 1.
const std::vector<shader::CompiledGlsl>& SampleShaders();

}  // namespace tessera::fuzz
