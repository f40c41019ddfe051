#include "shader/compiler.hpp"

#include <glslang/MachineIndependent/localintermediate.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <algorithm>
#include <deque>
#include <set>
#include <spirv-tools/libspirv.hpp>
#include <sstream>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "shader/spirv_module.hpp"

namespace tessera::shader {
namespace {

namespace fs = std::filesystem;

constexpr int kDefaultVersion = 450;
constexpr auto kMessages = EShMessages(EShMsgSpvRules | EShMsgVulkanRules);
constexpr std::size_t kMaxIncludeDepth = 32, kMaxIncludes = 1024, kMaxReportedErrors = 8;

/// Without a byte-order mark or carriage returns, and ending in a new line.
std::string CleanText(std::span<const std::byte> bytes) {
    std::string text(AsText(bytes));
    std::erase(text, '\r');
    return text + '\n';
}

class Includer final : public glslang::TShader::Includer {
public:
    Includer(std::span<const fs::path> folders, std::vector<fs::path>* included)
        : folders_(folders), included_(included) {}

    IncludeResult* includeLocal(const char* name, const char* includer, std::size_t depth) override {
        return Open(PathFromText(includer).parent_path() / PathFromText(name), depth);
    }

    IncludeResult* includeSystem(const char* name, const char*, std::size_t depth) override {
        for (const fs::path& folder : folders_)
            if (IncludeResult* result = Open(folder / PathFromText(name), depth)) return result;
        if (included_) std::ranges::move(missing_, std::back_inserter(*included_));
        missing_.clear();
        return Refuse("there is no such file");
    }

    void releaseInclude(IncludeResult*) override {}

private:
    IncludeResult* Open(const fs::path& path, std::size_t depth) {
        std::error_code ignored;
        if (!fs::is_regular_file(path, ignored)) {
            missing_.push_back(path);
            return nullptr;
        }
        if (depth > kMaxIncludeDepth) return Refuse("includes are nested too deeply");
        if (results_.size() > kMaxIncludes) return Refuse("there are too many includes");
        if (included_) included_->push_back(path);
        try {
            return Keep(PathToText(path.lexically_normal()), CleanText(ReadFile(path, kMaxShaderBytes)));
        } catch (const LoadError& error) {
            return Refuse(error.what());
        }
    }

    /// A result with no name is an error message. glslang then tries the folders, which must give the same one.
    IncludeResult* Refuse(std::string_view reason) {
        if (refusal_.empty()) refusal_ = reason;
        return Keep("", refusal_ + ":");
    }

    IncludeResult* Keep(const std::string& name, std::string text) {
        const std::string& kept = texts_.emplace_back(std::move(text));
        return &results_.emplace_back(name, kept.data(), kept.size(), nullptr);
    }

    std::span<const fs::path> folders_;
    std::vector<fs::path>* included_;
    std::vector<fs::path> missing_;
    std::string refusal_;
    std::deque<std::string> texts_;
    std::deque<IncludeResult> results_;
};

/// Throws the errors in one of glslang's logs, one to a line, as `file:line: message`.
void CheckLog(bool succeeded, const char* log) {
    std::vector<std::string> errors;
    std::istringstream lines(log);
    for (std::string line; std::getline(lines, line) && errors.size() < kMaxReportedErrors;) {
        const auto has = [&](std::string_view text) { return line.find(text) != std::string::npos; };
        // glslang only warns that it drops the value.
        const bool initialiser = line.starts_with("WARNING: ") && has("Ignoring initializer for uniform");
        if (!initialiser && (!line.starts_with("ERROR: ") || has("compilation terminated") || has("No code generated")))
            continue;
        line.erase(0, line.find(' ') + 1);
        if (initialiser) line.replace(line.find("Ignoring"), line.npos, "a uniform cannot have an initial value");
        if (const std::size_t at = line.find("'' : "); at != line.npos) line.erase(at, 5);
        errors.push_back(line.erase(line.find_last_not_of(' ') + 1));
    }
    if (!errors.empty()) Fail<LoadError>("{}", fmt::join(errors, "\n"));
    if (!succeeded) Fail<LoadError>("the shader does not compile: {}", log);
}

std::string Preamble(std::span<const std::string> defines) {
    std::string preamble = "#extension GL_GOOGLE_include_directive : enable\n";
    for (std::string define : defines) {
        if (define.find_first_of("\r\n") != define.npos) Fail<ArgumentError>("the define {:?} has two lines", define);
        if (const std::size_t equals = define.find('='); equals != define.npos) define[equals] = ' ';
        else define += " 1";
        preamble += fmt::format("#define {}\n", define);
    }
    return preamble;
}

void Parse(glslang::TShader& shader, const GlslText& source, std::string_view stageName, const GlslStages& options,
           std::vector<fs::path>* included) {
    const std::string name = source.path.empty() ? std::string(stageName) : PathToText(source.path);
    if (source.text.size() > kMaxShaderBytes) Fail<LoadError>("{} has more than {} bytes", name, kMaxShaderBytes);
    const std::string text = CleanText(std::as_bytes(std::span(source.text))), preamble = Preamble(options.defines);
    const char *textPointer = text.c_str(), *namePointer = name.c_str();
    const int length = int(text.size());
    shader.setStringsWithLengthsAndNames(&textPointer, &length, &namePointer, 1);
    shader.setPreamble(preamble.c_str());
    shader.setEnvInput(glslang::EShSourceGlsl, shader.getStage(), glslang::EShClientVulkan, 100);
    shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_0);
    shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_0);
    // Gathers loose uniforms into one block.
    shader.setEnvInputVulkanRulesRelaxed();
    shader.setGlobalUniformBlockName("Globals");
    // These only allow the qualifiers to be left out: Numbering fills them in.
    shader.setAutoMapBindings(true);
    shader.setAutoMapLocations(true);
    Includer includer(options.includeFolders, included);
    const bool parsed = shader.parse(GetDefaultResources(), kDefaultVersion, false, kMessages, includer);
    CheckLog(parsed, shader.getInfoLog());
}

/// A stage's SPIR-V, with what that has lost: the order of the declarations, and which had no binding.
struct Generated {
    Words words;
    std::vector<std::string> declared;
    std::set<std::string, std::less<>> unbound;
};

Generated Generate(const glslang::TIntermediate& tree) {
    Generated stage;
    glslang::SpvOptions options;
    glslang::GlslangToSpv(tree, stage.words, &options);
    for (TIntermNode* node : tree.findLinkerObjects()->getSequence()) {
        const glslang::TIntermSymbol* symbol = node->getAsSymbolNode();
        if (!symbol) continue;
        const glslang::TType& type = symbol->getType();
        const glslang::TString& name =
            type.getBasicType() == glslang::EbtBlock ? type.getTypeName() : symbol->getName();
        stage.declared.emplace_back(name.begin(), name.end());
        if (!type.getQualifier().hasBinding()) stage.unbound.insert(stage.declared.back());
    }
    return stage;
}

/// Hands out the lowest free numbers, and the same ones again for the same name.
class Numbers {
public:
    void Reserve(std::string_view name, std::uint32_t first, std::uint32_t count = 1) {
        byName_.emplace(name, first);
        for (std::uint32_t index = 0; index < count; ++index) taken_.insert(first + index);
    }

    std::uint32_t Take(std::string_view name, std::uint32_t count = 1) {
        if (const auto known = byName_.find(name); known != byName_.end()) return known->second;
        std::uint32_t first = 0;
        for (const std::uint32_t taken : taken_)
            if (taken < first + count) first = taken + 1;
        Reserve(name, first, count);
        return first;
    }

private:
    std::map<std::string_view, std::uint32_t> byName_;
    std::set<std::uint32_t> taken_;
};

/// Gives a location or a slot to whatever was declared without, in the order of the declarations.
class Numbering {
public:
    explicit Numbering(std::span<Generated> stages, bool afterSpriteVertices) : afterSprites_(afterSpriteVertices) {
        std::deque<SpirvModule> modules;
        for (const Generated& stage : stages) modules.emplace_back(stage.words);
        std::vector<std::vector<Redecoration>> changes(stages.size());
        for (const bool assign : {false, true})
            for (std::size_t index = 0; index < stages.size(); ++index)
                Visit(stages[index], modules[index], assign ? &changes[index] : nullptr);
        for (std::size_t index = 0; index < stages.size(); ++index)
            modules_.push_back(modules[index].Redecorated(changes[index]));
    }

    Words& Module(std::size_t index) { return modules_[index]; }

private:
    /// With no `changes`, only notes the numbers that the source gave.
    void Visit(const Generated& stage, const SpirvModule& module, std::vector<Redecoration>* changes) {
        const auto inOrder = [&](spv::StorageClass storage) {
            std::vector<spv::Id> variables = module.Globals(storage);
            std::ranges::stable_sort(variables, {}, [&](spv::Id variable) {
                return std::ranges::find(stage.declared, module.DeclaredName(variable));
            });
            return variables;
        };
        const bool vertex = module.EntryPoint()[0] == spv::ExecutionModelVertex;
        for (const spv::Id variable : inOrder(spv::StorageClassInput))
            Locate(module, variable, vertex ? attributes_ : varyings_, changes);
        for (const spv::Id variable : inOrder(spv::StorageClassOutput))
            Locate(module, variable, vertex ? varyings_ : targets_, changes);
        for (const auto storage : {spv::StorageClassUniform, spv::StorageClassUniformConstant}) {
            for (const spv::Id variable : inOrder(storage)) {
                if (storage == spv::StorageClassUniform && !module.IsStorageBuffer(variable)) continue;
                const bool sampler = module[module.PointeeOf(variable)].op == spv::OpTypeSampledImage;
                Numbers& slots = sampler ? textureSlots_ : storageSlots_;
                const std::string_view name = module.DeclaredName(variable);
                if (!stage.unbound.contains(name))
                    slots.Reserve(name, module.Decoration(variable, spv::DecorationBinding).value_or(0));
                else if (changes) changes->push_back({variable, spv::DecorationBinding, slots.Take(name)});
            }
        }
    }

    void Locate(const SpirvModule& module, spv::Id variable, Numbers& locations,
                std::vector<Redecoration>* changes) const {
        const std::vector<InterfaceScalar> scalars = module.Interface(variable);
        if (scalars.empty() || scalars[0].builtIn) return;
        const auto [first, last] = std::ranges::minmax(scalars, {}, &InterfaceScalar::row);
        const auto count = std::uint32_t(std::min(last.row / 4 - first.row / 4 + 1, int(scalars.size())));
        const std::string_view name = module.DeclaredName(variable);
        if (module.Decoration(variable, spv::DecorationLocation) ||
            module.Decoration(module.PointeeOf(variable), spv::DecorationLocation, 0))
            return locations.Reserve(name, std::uint32_t(first.row / 4), count);
        // The sprite vertex shader has one vec2 and one vec4 to offer.
        if (afterSprites_ && &locations == &varyings_) locations.Reserve(name, scalars.size() == 2 ? 0 : 1);
        if (changes) changes->push_back({variable, spv::DecorationLocation, locations.Take(name, count)});
    }

    bool afterSprites_;
    Numbers attributes_, varyings_, targets_, textureSlots_, storageSlots_;
    std::vector<Words> modules_;
};

}  // namespace

CompiledGlsl CompileGlsl(const GlslStages& source, std::vector<fs::path>* included) {
    [[maybe_unused]] static const bool initialised = glslang::InitializeProcess();
    CompiledGlsl compiled;
    const struct {
        const GlslText& text;
        EShLanguage language;
        std::string_view name;
        Words& output;
    } stages[]{{source.vertex, EShLangVertex, "vertex shader", compiled.vertex},
               {source.fragment, EShLangFragment, "fragment shader", compiled.fragment},
               {source.compute, EShLangCompute, "compute shader", compiled.compute}};

    std::deque<glslang::TShader> shaders;
    std::vector<Words*> outputs;
    glslang::TProgram program;
    for (const auto& stage : stages) {
        if (stage.text.text.empty() && stage.text.path.empty()) continue;
        Parse(shaders.emplace_back(stage.language), stage.text, stage.name, source, included);
        program.addShader(&shaders.back());
        outputs.push_back(&stage.output);
    }
    if (shaders.empty()) Fail<LoadError>("the shader's source is empty");
    const bool linked = program.link(kMessages);
    CheckLog(linked, program.getInfoLog());

    std::vector<Generated> generated;
    generated.reserve(shaders.size());
    for (const glslang::TShader& shader : shaders)
        generated.push_back(Generate(*program.getIntermediate(shader.getStage())));
    Numbering numbering(generated, shaders.front().getStage() == EShLangFragment);
    for (std::size_t index = 0; index < outputs.size(); ++index) *outputs[index] = std::move(numbering.Module(index));
    return compiled;
}

void ValidateSpirv(std::span<const std::uint32_t> words) {
    if (words.size_bytes() > kMaxShaderBytes) Fail<LoadError>("the SPIR-V has more than {} bytes", kMaxShaderBytes);
    // The validator would accept the other byte order too.
    if (words.empty() || words[0] != spv::MagicNumber) Fail<LoadError>("the shader is not SPIR-V");
    std::string reason;
    spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_0);
    tools.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t&, const char* message) {
        if (reason.empty()) reason = message;
    });
    if (!tools.Validate(words.data(), words.size()))
        Fail<LoadError>("the SPIR-V is not valid for Vulkan 1.0: {:?}", reason.substr(0, reason.find('\n')));
}

}  // namespace tessera::shader
