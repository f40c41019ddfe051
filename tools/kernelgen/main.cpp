// Compiles a GLSL effect to C++ at build time. cmake/TesseraEffects.cmake runs it.
#include <fmt/format.h>

#include <algorithm>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "program_writer.hpp"
#include "shader/compiler.hpp"

namespace {

using namespace tessera;
namespace fs = std::filesystem;

constexpr std::string_view kUsage =
    "usage: tessera_kernelgen NAME OUTPUT.cpp [--vertex|--sprite-vertex|--fragment|--compute FILE]... "
    "[--include FOLDER]... [--define NAME[=VALUE]]... [--embed glsl]";

shader::GlslText ReadGlsl(const fs::path& path, std::vector<fs::path>& dependencies) {
    dependencies.push_back(path);
    return {std::string(AsText(ReadFile(path, shader::kMaxShaderBytes))), path};
}

/// An untouched file needs no compiling.
void WriteIfChanged(const fs::path& path, std::string_view text) {
    if (!fs::exists(path) || AsText(ReadFile(path)) != text) WriteFile(path, text);
}

std::string ForMake(const fs::path& path) {
    std::string escaped;
    for (const char letter : PathToText(fs::absolute(path))) {
        if (letter == ' ' || letter == '#') escaped += '\\';
        if (letter == '$') escaped += '$';
        escaped += letter;
    }
    return escaped;
}

void Generate(std::span<char*> arguments) {
    if (arguments.size() < 4 || arguments.size() % 2 != 0) Fail<ArgumentError>("{}", kUsage);
    shader::GlslStages source, sprite;
    std::vector<fs::path> dependencies;
    bool withGlsl = false;
    for (std::size_t index = 2; index < arguments.size(); index += 2) {
        const std::string_view option = arguments[index];
        const fs::path path = PathFromText(arguments[index + 1]);
        if (option == "--vertex") source.vertex = ReadGlsl(path, dependencies);
        else if (option == "--sprite-vertex") sprite.vertex = ReadGlsl(path, dependencies);
        else if (option == "--fragment") source.fragment = ReadGlsl(path, dependencies);
        else if (option == "--compute") source.compute = ReadGlsl(path, dependencies);
        else if (option == "--include") source.includeFolders.push_back(path);
        else if (option == "--define") source.defines.emplace_back(arguments[index + 1]);
        else if (option == "--embed" && path == "glsl") withGlsl = true;
        else Fail<ArgumentError>("{}", kUsage);
    }
    shader::CompiledGlsl compiled = shader::CompileGlsl(source, &dependencies);
    if (!sprite.vertex.path.empty()) compiled.vertex = shader::CompileGlsl(sprite, &dependencies).vertex;
    if (compiled.compute.empty() && (compiled.vertex.empty() || compiled.fragment.empty()))
        Fail<ArgumentError>("{}", kUsage);

    fs::path output = PathFromText(arguments[1]);
    WriteIfChanged(output,
                   kernelgen::WriteProgram(compiled.Stages(), arguments[0], PathToText(output.filename()), withGlsl));
    std::string rule = ForMake(output) + ":";
    for (const fs::path& path : dependencies) rule += " " + ForMake(path);
    WriteFile(output += ".d", rule + "\n");
}

}  // namespace

int main(int count, char** arguments) {
    try {
        Generate(std::span(arguments, std::size_t(count)).subspan(1));
        return 0;
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}
