#include "renderers/opengl/programs.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "base/fail.hpp"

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

/// Which of a plain uniform array's elements the source reads, in order: all of them if it computes an index.
std::vector<std::uint32_t> ElementsRead(const GlslStage& stage, std::string_view array, std::uint32_t size) {
    const std::string& source = stage.source;
    const std::string access = fmt::format("{}[", array);
    std::vector<bool> read(size + 1);
    // Its declaration looks like a read of the element after the last.
    for (std::size_t at = 0; (at = source.find(access, at)) != std::string::npos;) {
        at += access.size();
        std::uint32_t element = 0;
        const char* end = std::from_chars(&source[at], source.data() + source.size(), element).ptr;
        if (*end == ']') read[std::min(element, size)] = true;
        else read.assign(size + 1, true);
    }
    std::vector<std::uint32_t> elements;
    for (std::uint32_t element = 0; element < size; ++element)
        if (read[element]) elements.push_back(element);
    return elements;
}

}  // namespace

Program::Program(const Driver& gl, const frame::ProgramDesc& source) : name_{gl, gl.CreateProgram()} {
    desc = source;
    const std::vector<GlslStage> stages = Translate();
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
        for (const GlslStage::Binding& block : stage.blocks) FindBlock(stage, block);
        for (const GlslStage::Binding& sampler : stage.samplers)
            gl.Uniform1i(gl.GetUniformLocation(Name(), sampler.name.c_str()), GLint(sampler.index));
    }
    gl.UseProgram(0);
}

/// With a buffer, a new world matrix makes the driver reload every stage. A plain array concerns only its own.
std::vector<GlslStage> Program::Translate() {
    constexpr int kNewestGlsl = 450;
    // Well inside the 224 vectors that the least of drivers allows a stage.
    constexpr std::uint32_t kMaxPlainBytes = 2048;
    const Driver& gl = name_.gl;
    GlslDialect dialect{gl.es, std::min(10 * gl.version, kNewestGlsl), gl.ClipControl != nullptr};
    const auto isFloat = [](const shader::Uniform& uniform) { return uniform.type == shader::ScalarType::Float; };
    plainUniforms = Reflection().uniformBytes <= kMaxPlainBytes && std::ranges::all_of(Reflection().uniforms, isFloat);
    for (;; plainUniforms = false) {
        dialect.plainUniforms = plainUniforms;
        try {
            return TranslateToGlsl(desc, dialect);
        } catch (const NotSupportedError&) {
            // Not every use of a block can be written as one of an array.
            if (!plainUniforms) throw;
        }
    }
}

void Program::FindBlock(const GlslStage& stage, const GlslStage::Binding& block) {
    const Driver& gl = name_.gl;
    if (!plainUniforms) {
        const GLuint index = gl.GetUniformBlockIndex(Name(), block.name.c_str());
        if (index != GL_INVALID_INDEX) gl.UniformBlockBinding(Name(), index, block.index);
    } else if (const GLint location = gl.GetUniformLocation(Name(), block.name.c_str()); location != -1) {
        const shader::UniformBlock& layout = Reflection().blocks[block.index];
        const std::uint32_t size = layout.bytes / sizeof(Vector4);
        plainBlocks_.push_back(
            {location, layout.offset, ElementsRead(stage, block.name, size), std::vector(size, Vector4(0))});
    }
}

void Program::SetUniforms(const std::byte* bytes) {
    for (PlainBlock& block : plainBlocks_) {
        const std::byte* given = bytes + block.offset;
        const auto same = [&](std::uint32_t element) {
            return std::memcmp(given + element * sizeof(Vector4), &block.values[element], sizeof(Vector4)) == 0;
        };
        if (std::ranges::all_of(block.elementsRead, same)) continue;
        const std::uint32_t count = block.elementsRead.back() + 1;
        std::memcpy(static_cast<void*>(block.values.data()), given, count * sizeof(Vector4));
        name_.gl.Uniform4fv(block.location, GLsizei(count), &block.values.front().x);
    }
}

void Program::SetOffset(Vector2 offset) {
    if (std::exchange(offset_, offset) != offset) name_.gl.Uniform2f(offsetLocation_, offset.x, offset.y);
}

}  // namespace tessera::opengl
