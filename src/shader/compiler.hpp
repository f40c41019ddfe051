// The parts that need glslang and SPIRV-Tools. In a build without those, they throw NotSupportedError.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "shader/limits.hpp"
#include "shader/link.hpp"

namespace tessera::shader {

struct GlslText {
    std::string text{};
    /// Names the text in errors. Includes are looked for beside it first.
    std::filesystem::path path{};
};

/// Either `compute`, or `fragment` with or without `vertex`.
struct GlslStages {
    GlslText vertex{}, fragment{}, compute{};
    std::vector<std::filesystem::path> includeFolders{};
    /// Each is `NAME` or `NAME=VALUE`.
    std::vector<std::string> defines{};
};

struct CompiledGlsl {
    std::vector<std::uint32_t> vertex{}, fragment{}, compute{};

    SpirvStages Stages() const { return {vertex, fragment, compute}; }
};

/// Gives modules for Link, in which everything has a location or a binding. Adds each file that it includes to
/// `included`, and if it fails, those that it missed too. Throws LoadError with file, line and message.
CompiledGlsl CompileGlsl(const GlslStages& source, std::vector<std::filesystem::path>* included = nullptr);

/// Throws LoadError unless `words` is a valid module for Vulkan 1.0, which Link and the renderers then trust.
void ValidateSpirv(std::span<const std::uint32_t> words);

/// Makes each element of an array of samplers or images a resource of its own, called `name[index]`, in the next slot.
/// A computed index becomes a switch. CompileGlsl has done this already. The module must be valid.
std::vector<std::uint32_t> SplitResourceArrays(std::span<const std::uint32_t> words);

}  // namespace tessera::shader
