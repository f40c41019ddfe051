// How a ShaderEffect or a ComputeEffect gets its program, and can get it again.
#pragma once

#include <filesystem>
#include <functional>

#include "device/effects.hpp"
#include "tessera/shader_effect.hpp"

namespace tessera::toolkit {

using Paths = std::vector<std::filesystem::path>;

struct ShaderRecipe {
    device::ProgramOrigin origin = device::ProgramOrigin::Glsl;
    /// Adds the files that it reads to the list, even if it then fails. Is called again only if there were some.
    std::function<shader::Program(Paths& read)> build;
};

ShaderRecipe RecipeOf(const ShaderSource& source);
ShaderRecipe RecipeOf(const ShaderFiles& files);
ShaderRecipe ComputeRecipeOf(std::string_view glsl, const GlslOptions& options);
ShaderRecipe ComputeRecipeOfFile(const std::filesystem::path& path, const GlslOptions& options);
/// Borrows the words.
ShaderRecipe RecipeOfSpirv(std::span<const std::uint32_t> vertex, std::span<const std::uint32_t> fragment,
                           std::span<const std::uint32_t> compute);
ShaderRecipe RecipeOf(const shader::EmbeddedProgram& compiled, bool compute);

}  // namespace tessera::toolkit
