#include "toolkit/shader_recipe.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "shader/compiler.hpp"
#include "shader/embedded.hpp"

namespace tessera::toolkit {
namespace {

namespace fs = std::filesystem;
using device::ProgramOrigin;
using shader::Program;

Program LinkStages(const shader::SpirvStages& stages) {
    if (stages.compute.empty() && stages.fragment.empty())
        Fail<LoadError>("the effect has no fragment or compute shader");
    return stages.compute.empty() && stages.vertex.empty() ? shader::LinkForSprites(stages.fragment) : Link(stages);
}

Program CheckAndLink(const shader::SpirvStages& stages) {
    for (const auto words : {stages.vertex, stages.fragment, stages.compute})
        if (!words.empty()) shader::ValidateSpirv(words);
    using shader::SplitResourceArrays;
    return LinkStages({SplitResourceArrays(stages.vertex), SplitResourceArrays(stages.fragment),
                       SplitResourceArrays(stages.compute)});
}

/// A later change of the current folder must not change what is reloaded.
fs::path Anchored(const fs::path& path) { return path.empty() ? path : fs::absolute(path); }

shader::GlslStages WithOptions(shader::GlslStages stages, const GlslOptions& options) {
    std::ranges::transform(options.includeFolders, std::back_inserter(stages.includeFolders), Anchored);
    stages.defines = options.defines;
    return stages;
}

ShaderRecipe GlslRecipe(shader::GlslStages stages) {
    return {ProgramOrigin::Glsl, [stages = std::move(stages)](Paths& read) {
                shader::GlslStages source = stages;
                const std::array texts{&source.vertex, &source.fragment, &source.compute};
                for (const shader::GlslText* text : texts)
                    if (!text->path.empty()) read.push_back(text->path);
                for (shader::GlslText* text : texts)
                    if (!text->path.empty()) text->text = AsText(ReadFile(text->path, shader::kMaxShaderBytes));
                return LinkStages(CompileGlsl(source, &read).Stages());
            }};
}

std::vector<std::uint32_t> ReadSpirv(const fs::path& path) {
    if (path.empty()) return {};
    const std::vector<std::byte> bytes = ReadFile(path, shader::kMaxShaderBytes);
    if (bytes.size() % 4 != 0) Fail<LoadError>("{:?} is not SPIR-V", PathToText(path));
    std::vector<std::uint32_t> words(bytes.size() / 4);
    std::ranges::copy(bytes, std::as_writable_bytes(std::span(words)).begin());
    try {
        shader::ValidateSpirv(words);
    } catch (const LoadError& error) {
        Fail<LoadError>("{:?}: {}", PathToText(path), error.what());
    }
    return shader::SplitResourceArrays(words);
}

/// The paths are those of the vertex, fragment and compute shaders.
ShaderRecipe FileRecipe(std::array<fs::path, 3> paths, const GlslOptions& options) {
    std::ranges::transform(paths, paths.begin(), Anchored);
    const auto binaries = std::ranges::count(paths, fs::path(".spv"), &fs::path::extension);
    if (binaries == 0)
        return GlslRecipe(WithOptions({{.path = paths[0]}, {.path = paths[1]}, {.path = paths[2]}}, options));
    if (binaries + std::ranges::count(paths, fs::path()) != std::ssize(paths))
        Fail<ArgumentError>("an effect's files must be all GLSL or all SPIR-V");
    return {ProgramOrigin::Spirv, [paths](Paths& read) {
                std::ranges::remove_copy(paths, std::back_inserter(read), fs::path());
                return LinkStages({ReadSpirv(paths[0]), ReadSpirv(paths[1]), ReadSpirv(paths[2])});
            }};
}

}  // namespace

ShaderRecipe RecipeOf(const ShaderSource& source) {
    return GlslRecipe(WithOptions({.vertex = {source.vertex}, .fragment = {source.fragment}}, source.options));
}

ShaderRecipe RecipeOf(const ShaderFiles& files) {
    return FileRecipe({files.vertex, files.fragment, {}}, files.options);
}

ShaderRecipe ComputeRecipeOf(std::string_view glsl, const GlslOptions& options) {
    return GlslRecipe(WithOptions({.compute = {std::string(glsl)}}, options));
}

ShaderRecipe ComputeRecipeOfFile(const fs::path& path, const GlslOptions& options) {
    return FileRecipe({fs::path(), fs::path(), path}, options);
}

ShaderRecipe RecipeOfSpirv(std::span<const std::uint32_t> vertex, std::span<const std::uint32_t> fragment,
                           std::span<const std::uint32_t> compute) {
    return {ProgramOrigin::Spirv, [=](Paths&) { return CheckAndLink({vertex, fragment, compute}); }};
}

ShaderRecipe RecipeOf(const shader::EmbeddedProgram& compiled, bool compute) {
    if (compiled.spirv[std::size_t(shader::Stage::Compute)].empty() == compute)
        Fail<ArgumentError>("that compiled effect is for a {}", compute ? "ShaderEffect" : "ComputeEffect");
    return {ProgramOrigin::Spirv, [&compiled](Paths&) { return LoadEmbedded(compiled); }};
}

}  // namespace tessera::toolkit
