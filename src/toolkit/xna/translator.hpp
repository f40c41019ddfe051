// Turns Direct3D 9 shader bytecode, models 1.1 to 3.0, into GLSL.
//
// Every token is checked, and no text of the file reaches the GLSL, so damage is found before a compiler sees anything.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "shader/program.hpp"
#include "toolkit/xna/preshader.hpp"

namespace tessera::xna {

/// An input, or an output of the vertex stage.
struct Port {
    shader::Semantic semantic;
    /// In GLSL.
    std::string variable;
    /// The components that it has: some of "xyzw".
    std::string components = "xyzw";
    bool saturated = false;
};

struct Shader {
    shader::Stage stage = shader::Stage::Fragment;
    /// The GLSL before `main` and inside it, apart from what passes between the stages.
    std::string declarations, body;
    std::vector<Port> inputs, outputs;

    ConstantTable table;
    std::optional<Preshader> preshader;
    /// Defined constants that are also reached through an index, by their place in Constants.
    std::map<std::uint32_t, float> indexedLiterals;
    /// How many constants its uniform block has: a multiple of 4.
    std::uint32_t constantCount = 0;

    /// Fills the first `constantCount`.
    void SetConstants(std::span<const float> numbers, Constants& constants) const;
};

/// Throws LoadError.
Shader Translate(Bytes code, const Scope& scope);

/// What sprites are drawn with: slot 0 times the colour.
const Shader& SpritePixelShader();

/// The names of the stages' uniform blocks.
inline constexpr std::string_view kVertexBlock = "VertexConstants", kPixelBlock = "PixelConstants";

/// With no vertex shader, the pixel shader follows the stock sprite one.
shader::Program LinkShaders(const Shader* vertex, const Shader& pixel);

}  // namespace tessera::xna
