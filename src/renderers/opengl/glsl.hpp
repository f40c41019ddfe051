// Translates a program's SPIR-V to the GLSL of one context.
#pragma once

#include <fmt/format.h>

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

/// `kind` is "Block", "Sampler", "Buffer" or "Image".
inline std::string BindingName(std::string_view kind, std::uint32_t binding, shader::Stage stage) {
    return fmt::format("tessera{}{}s{}", kind, binding, int(stage));
}

/// Throws NotSupportedError if the dialect cannot express it.
std::vector<GlslStage> TranslateToGlsl(const frame::ProgramDesc& desc, const GlslDialect& dialect);

}  // namespace tessera::opengl
