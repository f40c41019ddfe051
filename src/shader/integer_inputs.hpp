// Vertex elements reach every renderer's shaders as floats.
#pragma once

#include "shader/spirv_module.hpp"

namespace tessera::shader {

/// The vertex shader with each integer input declared as floats, and converted wherever it is read.
Words WithFloatInputs(std::span<const std::uint32_t> vertex);

}  // namespace tessera::shader
