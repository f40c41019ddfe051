#include "glsl_writer.hpp"

#include "base/fail.hpp"
#include "renderers/opengl/glsl.hpp"
#include "shader/loop_bounds.hpp"

namespace tessera::kernelgen {

std::string WriteGlsl([[maybe_unused]] const shader::Program& program, [[maybe_unused]] std::string_view name) {
#if TESSERA_TRANSLATES_GLSL
    // The oldest version that can say it, which every later driver takes too.
    const int version = program.compute.empty() && program.reflection.storage.empty() ? 330 : 430;
    const frame::ProgramDesc desc{std::make_shared<shader::Program>(shader::BoundLoops(program, {}).value_or(program))};
    std::string text = fmt::format("constexpr EmbeddedGlsl {}[]{{\n", name);
    for (const bool depthFromZero : {false, true})
        for (const auto& stage : opengl::TranslateToGlsl(desc, {.version = version, .depthFromZero = depthFromZero}))
            text += fmt::format("{{Stage({}), {}, {:?}}},\n", int(stage.stage), depthFromZero, stage.source);
    return text + "};\n";
#else
    Fail<NotSupportedError>("this tessera_kernelgen cannot write GLSL: build it with libspirv-cross-c-shared-dev");
#endif
}

}  // namespace tessera::kernelgen
