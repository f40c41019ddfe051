// Turns the GLSL that people write for OpenGL, OpenGL ES and WebGL, of any age, into what glslang takes for Vulkan.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace tessera::shader {

/// For the source of one stage, and the files that it includes. Every line keeps its number.
class GlslDialect {
public:
    /// A `#version` below 450, or none, is read as `version`.
    GlslDialect(bool vertexStage, int version) : vertexStage_(vertexStage), version_(version) {}

    /// Also throws LoadError if the text nests deeply enough to exhaust the compiler's stack.
    std::string Translate(std::string_view text, std::string_view fileName);

    /// Whether the meaning of some text could depend on `version`.
    bool AsksForVersion() const { return asksForVersion_; }

    /// Declarations for the built-in variables of old versions that a compiler's log says are missing.
    std::string DeclareMissing(std::string_view log) const;
    /// Gives names in a message, or from SPIR-V, the spelling that they had in the source.
    static std::string Restore(std::string_view text);

private:
    class Rewriter;

    bool vertexStage_;
    int version_;
    bool asksForVersion_ = false, isOld_ = false;
    /// The elements of gl_FragData that are written.
    int targets_ = 1;
    /// Names that later versions took for themselves.
    std::set<std::string, std::less<>> renamed_;
    /// For each structure that had some: the name of each sampler, and its type.
    std::map<std::string, std::map<std::string, std::string, std::less<>>, std::less<>> samplersOf_;
    /// For each uniform of such a structure, which one.
    std::map<std::string, std::string, std::less<>> structureOf_;
};

}  // namespace tessera::shader
