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

/// What MakeCpuKernel does for a program with no native code. `jit` allows the JIT, where there is one.
std::unique_ptr<CpuKernel> MakeInterpretedKernel(const Program& program, Stage stage, std::uint32_t variant,
                                                 simd::Level level, bool jit);

Program LoadEmbedded(const EmbeddedProgram& embedded);

/// As Link, with the stock sprite vertex shader.
Program LinkForSprites(std::span<const std::uint32_t> fragment);

}  // namespace tessera::shader
