// Translates a program's SPIR-V to the GLSL of one context.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "frame/renderer.hpp"
#include "shader/program.hpp"

namespace tessera::opengl {

struct GlslDialect {
    bool es = false;
    /// As in `#version`.
    int version = 330;
    /// The context clips depth to 0..w, not -w..w.
    bool depthFromZero = false;
    /// Each uniform block, which must hold only floats, becomes a plain array of `vec4`.
    bool plainUniforms = false;
};

/// The vertex shader turns the picture upside down, and adds this `vec2` uniform to x / w and y / w.
inline constexpr const char* kOffsetUniform = "tesseraOffset";

struct GlslStage {
    /// Storage resources have their bindings in the source. These need them set by name.
    struct Binding {
        std::string name;
        std::uint32_t index = 0;
    };

    shader::Stage stage{};
    std::string source;
    std::vector<Binding> blocks, samplers;
};

/// Which of a plain uniform array's elements the source reads, in order: all of them if it computes an index.
std::vector<std::uint32_t> ElementsRead(const GlslStage& stage, std::string_view array, std::uint32_t size);

/// Throws NotSupportedError if the dialect cannot express it.
std::vector<GlslStage> TranslateToGlsl(const frame::ProgramDesc& desc, const GlslDialect& dialect);

}  // namespace tessera::opengl
