#include "renderers/opengl/programs.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <set>

#include "base/fail.hpp"
#include "base/printable.hpp"

namespace tessera::opengl {
namespace {

void Require(GLuint object, GLenum status, PFNGLGETSHADERIVPROC get, PFNGLGETSHADERINFOLOGPROC getLog) {
    GLint succeeded = GL_FALSE;
    get(object, status, &succeeded);
    if (succeeded) return;
    std::array<char, 2048> log{};
    getLog(object, GLsizei(log.size()), nullptr, log.data());
    Fail<NotSupportedError>("the OpenGL driver cannot run the effect: {}", Printable(log.data()));
}

/// Which floats of a plain uniform array the source reads, in order; nothing if it computes an index.
std::optional<std::vector<std::uint32_t>> FloatsRead(const GlslStage& stage, std::string_view array,
                                                     std::uint32_t size) {
    constexpr std::string_view kParts = "xyzw";
    const std::string& source = stage.source;
    const std::string access = fmt::format("{}[", array);
    std::set<std::uint32_t> floats;
    for (std::size_t at = 0; (at = source.find(access, at)) != std::string::npos;) {
        at += access.size();
        std::uint32_t element = 0;
        const char* end = std::from_chars(&source[at], source.data() + source.size(), element).ptr;
        if (*end != ']') return std::nullopt;
        // Its declaration looks like a read past the end.
        if (element >= size) continue;
        const std::string_view swizzle(
            end + 2,
            end[1] == '.' ? std::string_view(end + 2, source.data() + source.size()).find_first_not_of(kParts) : 0);
        for (const char part : swizzle.empty() ? kParts : swizzle)
            floats.insert(4 * element + std::uint32_t(kParts.find(part)));
    }
    return std::vector(floats.begin(), floats.end());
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
    const auto hasFixedIndices = [](const GlslStage& stage) {
        return std::ranges::all_of(stage.blocks, [&](const GlslStage::Binding& block) {
            return FloatsRead(stage, block.name, 0).has_value();
        });
    };
    if (Reflection().uniformBytes <= kMaxPlainBytes && std::ranges::all_of(Reflection().uniforms, isFloat)) {
        dialect.plainUniforms = true;
        try {
            std::vector<GlslStage> stages = TranslateToGlsl(desc, dialect);
            // A computed index is not always translated to valid GLSL, and a buffer suits it better.
            plainUniforms = std::ranges::all_of(stages, hasFixedIndices);
            if (plainUniforms) return stages;
        } catch (const NotSupportedError&) {  // NOLINT(bugprone-empty-catch): not every use of a block fits an array
        }
        dialect.plainUniforms = false;
    }
    return TranslateToGlsl(desc, dialect);
}

void Program::FindBlock(const GlslStage& stage, const GlslStage::Binding& block) {
    const Driver& gl = name_.gl;
    if (!plainUniforms) {
        const GLuint index = gl.GetUniformBlockIndex(Name(), block.name.c_str());
        if (index != GL_INVALID_INDEX) gl.UniformBlockBinding(Name(), index, block.index);
    } else if (const GLint location = gl.GetUniformLocation(Name(), block.name.c_str()); location != -1) {
        const shader::UniformBlock& layout = Reflection().blocks[block.index];
        // The driver drops the end of the array if this variant never reads it, and what lies there may be anything.
        std::uint32_t size = layout.bytes / sizeof(Vector4);
        while (size > 1 && gl.GetUniformLocation(Name(), fmt::format("{}[{}]", block.name, size - 1).c_str()) == -1)
            --size;
        plainBlocks_.push_back(
            {location, layout.offset, *FloatsRead(stage, block.name, size), std::vector<float>(4 * std::size_t{size})});
    }
}

void Program::SetUniforms(const std::byte* bytes) {
    for (PlainBlock& block : plainBlocks_) {
        const std::byte* given = bytes + block.offset;
        const auto same = [&](std::uint32_t index) {
            std::uint32_t bits = 0;
            std::memcpy(&bits, given + index * sizeof(float), sizeof bits);
            return bits == std::bit_cast<std::uint32_t>(block.values[index]);
        };
        if (std::ranges::all_of(block.floatsRead, same)) continue;
        const std::uint32_t count = block.floatsRead.back() / 4 + 1;
        std::memcpy(block.values.data(), given, count * sizeof(Vector4));
        name_.gl.Uniform4fv(block.location, GLsizei(count), block.values.data());
    }
}

void Program::SetOffset(Vector2 offset) {
    if (std::exchange(offset_, offset) != offset) name_.gl.Uniform2f(offsetLocation_, offset.x, offset.y);
}

}  // namespace tessera::opengl
