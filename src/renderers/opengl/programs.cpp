#include "renderers/opengl/programs.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "renderers/opengl/glsl.hpp"

namespace tessera::opengl {
namespace {

void Require(GLuint object, GLenum status, PFNGLGETSHADERIVPROC get, PFNGLGETSHADERINFOLOGPROC getLog) {
    GLint succeeded = GL_FALSE;
    get(object, status, &succeeded);
    if (succeeded) return;
    std::array<char, 2048> log{};
    getLog(object, GLsizei(log.size()), nullptr, log.data());
    Fail<NotSupportedError>("the OpenGL driver cannot run the effect: {}", log.data());
}

}  // namespace

Program::Program(const Driver& gl, const frame::ProgramDesc& source) : name_{gl, gl.CreateProgram()} {
    desc = source;
    constexpr int kNewestGlsl = 450;
    const std::vector<GlslStage> stages =
        TranslateToGlsl(source, {gl.es, std::min(10 * gl.version, kNewestGlsl), gl.ClipControl != nullptr});
    for (const GlslStage& stage : stages) {
        constexpr std::array kTypes{GL_VERTEX_SHADER, GL_FRAGMENT_SHADER, GL_COMPUTE_SHADER};
        const GLuint shader = gl.CreateShader(kTypes[std::size_t(stage.stage)]);
        const char* text = stage.source.c_str();
        gl.ShaderSource(shader, 1, &text, nullptr);
        gl.CompileShader(shader);
        gl.AttachShader(Name(), shader);
        // It lives on for as long as the program has it.
        gl.DeleteShader(shader);
        Require(shader, GL_COMPILE_STATUS, gl.GetShaderiv, gl.GetShaderInfoLog);
    }
    gl.LinkProgram(Name());
    Require(Name(), GL_LINK_STATUS, gl.GetProgramiv, gl.GetProgramInfoLog);

    gl.UseProgram(Name());
    offsetLocation_ = gl.GetUniformLocation(Name(), kOffsetUniform);
    for (const GlslStage& stage : stages) {
        for (const GlslStage::Binding& block : stage.blocks) {
            const GLuint index = gl.GetUniformBlockIndex(Name(), block.name.c_str());
            if (index != GL_INVALID_INDEX) gl.UniformBlockBinding(Name(), index, block.index);
        }
        for (const GlslStage::Binding& sampler : stage.samplers)
            gl.Uniform1i(gl.GetUniformLocation(Name(), sampler.name.c_str()), GLint(sampler.index));
    }
}

void Program::SetOffset(Vector2 offset) {
    if (std::exchange(offset_, offset) != offset) name_.gl.Uniform2f(offsetLocation_, offset.x, offset.y);
}

}  // namespace tessera::opengl
