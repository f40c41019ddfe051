// Joins two translated shaders by their semantics, and compiles them.
#include <algorithm>

#include "shader/compiler.hpp"
#include "shader/embedded.hpp"
#include "toolkit/xna/translator.hpp"

namespace tessera::xna {
namespace {

using shader::Semantic;
constexpr Semantic kPosition{}, kColor{VertexElementUsage::Color}, kUv{VertexElementUsage::TextureCoordinate};

/// What a stage's own GLSL is wrapped in.
struct Wrapping {
    std::string declarations, before, after;

    std::string Around(const Shader& shader) const {
        return fmt::format("#version 450\n{}{}void main() {{\n{}{}{}}}\n", declarations, shader.declarations, before,
                           shader.body, after);
    }
    void Feed(const Port& input, std::string_view value) {
        before += fmt::format("{0}.{1} = {2}.{1};\n", input.variable, input.components, value);
    }
};

constexpr std::string_view kNothing = "vec4(0.0, 0.0, 0.0, 1.0)";

shader::Program LinkAfterSprites(const Shader& pixel) {
    Wrapping wrapping{"layout(location = 0) in vec2 uv;\nlayout(location = 1) in vec4 color;\n"};
    for (const Port& input : pixel.inputs)
        wrapping.Feed(input, input.semantic == kUv      ? "vec4(uv, 0.0, 1.0)"
                             : input.semantic == kColor ? "color"
                                                        : kNothing);
    return shader::LinkForSprites(shader::CompileGlsl({.fragment = {wrapping.Around(pixel)}}).fragment);
}

}  // namespace

const Shader& SpritePixelShader() {
    static const Shader shader{.declarations =
                                   "layout(binding = 0) uniform sampler2D s0;\n"
                                   "layout(location = 0) out vec4 target;\nvec4 at, tint;\n",
                               .body = "target = texture(s0, at.xy) * tint;\n",
                               .inputs = {{kUv, "at"}, {kColor, "tint"}}};
    return shader;
}

shader::Program LinkShaders(const Shader* vertex, const Shader& pixel) {
    if (!vertex) return LinkAfterSprites(pixel);
    const auto outputFor = [&](Semantic semantic) {
        return std::ranges::find(vertex->outputs, semantic, &Port::semantic);
    };
    Wrapping first{.after = fmt::format("gl_Position = {};\n", outputFor(kPosition)->variable)}, second;
    for (std::size_t location = 0; location < vertex->inputs.size(); ++location) {
        first.declarations += fmt::format("layout(location = {0}) in vec4 element{0};\n", location);
        first.Feed(vertex->inputs[location], fmt::format("element{}", location));
    }
    int location = 0;
    for (const Port& input : pixel.inputs) {
        const auto output = outputFor(input.semantic);
        if (output == vertex->outputs.end()) {
            second.Feed(input, kNothing);
            continue;
        }
        const std::string name = fmt::format("passed{}", location);
        first.declarations += fmt::format("layout(location = {}) out vec4 {};\n", location, name);
        second.declarations += fmt::format("layout(location = {}) in vec4 {};\n", location++, name);
        first.after += fmt::format("{} = {};\n", name,
                                   output->saturated ? "clamp(" + output->variable + ", 0.0, 1.0)" : output->variable);
        second.Feed(input, name);
    }
    shader::Program program = shader::Link(
        shader::CompileGlsl({.vertex = {first.Around(*vertex)}, .fragment = {second.Around(pixel)}}).Stages());
    for (shader::VertexInput& input : program.reflection.inputs)
        input.semantic = vertex->inputs[input.location].semantic;
    return program;
}

}  // namespace tessera::xna
