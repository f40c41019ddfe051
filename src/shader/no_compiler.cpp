#include "base/fail.hpp"
#include "shader/compiler.hpp"

namespace tessera::shader {

CompiledGlsl CompileGlsl(const GlslStages&, std::vector<std::filesystem::path>*) {
    Fail<NotSupportedError>("this build of Tessera has no GLSL compiler: compile the effect with tessera_add_effect");
}

void ValidateSpirv(std::span<const std::uint32_t>) {
    Fail<NotSupportedError>("this build of Tessera cannot check SPIR-V: compile the effect with tessera_add_effect");
}

std::vector<std::uint32_t> SplitResourceArrays(std::span<const std::uint32_t> words) {
    return {words.begin(), words.end()};
}

}  // namespace tessera::shader
