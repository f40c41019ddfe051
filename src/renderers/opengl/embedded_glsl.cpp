// Takes the place of glsl.cpp where there is no SPIRV-Cross: the kernel generator has already translated.
#include "base/fail.hpp"
#include "renderers/opengl/glsl.hpp"
#include "shader/embedded.hpp"

namespace tessera::opengl {

std::vector<GlslStage> TranslateToGlsl(const frame::ProgramDesc& desc, const GlslDialect& dialect) {
    const shader::Program& program = *desc.program;
    const shader::EmbeddedProgram* embedded = program.native ? program.native->generated : nullptr;
    if (!embedded || embedded->glsl.empty() || dialect.es || dialect.plainUniforms)
        Fail<NotSupportedError>("in this build OpenGL runs only effects that tessera_add_effect compiled");

    std::vector<GlslStage> stages;
    for (const shader::EmbeddedGlsl& glsl : embedded->glsl) {
        if (glsl.depthFromZero != dialect.depthFromZero) continue;
        GlslStage& stage = stages.emplace_back(GlslStage{glsl.stage, glsl.source});
        // SPIRV-Cross leaves each specialisation constant to a macro. The first line is the version.
        stage.source.insert(stage.source.find('\n'),
                            fmt::format("\n#define SPIRV_CROSS_CONSTANT_ID_0 {}u", desc.variant));
        // OpenGL passes over the names that a stage does not have.
        for (std::uint32_t index = 0; index < program.reflection.blocks.size(); ++index)
            stage.blocks.push_back({BindingName("Block", index, glsl.stage), index});
        for (std::uint32_t index = 0; index < program.reflection.samplers.size(); ++index)
            stage.samplers.push_back({BindingName("Sampler", index, glsl.stage), index});
    }
    return stages;
}

}  // namespace tessera::opengl
