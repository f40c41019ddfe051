// Programs whose CPU code was compiled with the application.
#pragma once

#include <functional>

#include "shader/native_code.hpp"

namespace tessera::shader {

struct NativeCode {
    /// If null, the stages that have SPIR-V are interpreted.
    const EmbeddedProgram* generated = nullptr;
    /// If set, makes the fragment stage, which has no SPIR-V.
    std::function<std::unique_ptr<CpuKernel>()> cppFragment{};
};

Program LoadEmbedded(const EmbeddedProgram& embedded);

/// As Link, with the stock sprite vertex shader.
Program LinkForSprites(std::span<const std::uint32_t> fragment);

}  // namespace tessera::shader
