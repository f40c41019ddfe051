#include "shader/compiler.hpp"

#include <glslang/MachineIndependent/localintermediate.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <memory>
#include <set>
#include <sstream>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "base/printable.hpp"
#include "shader/glsl_dialect.hpp"
#include "shader/spirv_editor.hpp"

namespace tessera::shader {
namespace {

namespace fs = std::filesystem;

/// glslang starts by parsing every built-in function of a version, and 450 has three times as many as 440.
constexpr int kQuickVersion = 440, kFullVersion = 450;
constexpr std::string_view kIgnoredInitialiser = "Ignoring initializer for uniform";
constexpr auto kMessages = EShMessages(EShMsgSpvRules | EShMsgVulkanRules);
constexpr std::size_t kMaxIncludeDepth = 32, kMaxIncludes = 1024, kMaxIncludedBytes = 4 * kMaxShaderBytes;
constexpr std::size_t kMaxReportedErrors = 8;
constexpr std::uint32_t kMostSlots = kTextureSlots + kVertexTextureSlots;

/// Without a byte-order mark or carriage returns, and ending in a new line.
std::string CleanText(std::span<const std::byte> bytes) {
    std::string text(AsText(bytes));
    std::erase(text, '\r');
    return text + '\n';
}

class Includer final : public glslang::TShader::Includer {
public:
    Includer(std::span<const fs::path> folders, GlslDialect& dialect, std::vector<fs::path>* included)
        : folders_(folders), dialect_(dialect), included_(included) {}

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
            const std::string name = PathToText(path.lexically_normal()),
                              text = CleanText(ReadFile(path, kMaxShaderBytes));
            bytes_ += text.size();
            if (bytes_ > kMaxIncludedBytes) return Refuse("the included files are too long in all");
            return Keep(name, dialect_.Translate(text, name));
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
    GlslDialect& dialect_;
    std::vector<fs::path>* included_;
    std::size_t bytes_ = 0;
    std::vector<fs::path> missing_;
    std::string refusal_;
    std::deque<std::string> texts_;
    std::deque<IncludeResult> results_;
};

/// Throws the errors in one of glslang's logs, one to a line, as `file:line: message`.
void CheckLog(bool succeeded, const char* log) {
    std::vector<std::string> errors;
    std::istringstream lines(GlslDialect::Restore(log));
    for (std::string line; std::getline(lines, line) && errors.size() < kMaxReportedErrors;) {
        const auto has = [&](std::string_view text) { return line.find(text) != std::string::npos; };
        if (!line.starts_with("ERROR: ") || has("compilation terminated") || has("No code generated")) continue;
        line.erase(0, line.find(' ') + 1);
        if (const std::size_t at = line.find("'' : "); at != line.npos) line.erase(at, 5);
        errors.push_back(Printable(line.erase(line.find_last_not_of(' ') + 1)));
    }
    if (!errors.empty()) Fail<LoadError>("{}", fmt::join(errors, "\n"));
    if (!succeeded) Fail<LoadError>("the shader does not compile: {}", Printable(log));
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

/// The bits of each scalar, by the name of the uniform.
using InitialValues = std::map<std::string, Words, std::less<>>;

std::uint32_t BitsOf(const glslang::TConstUnion& scalar) {
    switch (scalar.getType()) {
        case glslang::EbtInt: return std::uint32_t(scalar.getIConst());
        case glslang::EbtUint: return scalar.getUConst();
        case glslang::EbtBool: return scalar.getBConst();
        default: return std::bit_cast<std::uint32_t>(float(scalar.getDConst()));
    }
}

/// One stage's source, parsed as the first version that it fits.
class ParsedStage {
public:
    ParsedStage(const GlslText& source, EShLanguage language, std::string_view stageName, const GlslStages& options,
                std::vector<fs::path>* included)
        : name_(source.path.empty() ? std::string(stageName) : PathToText(source.path)),
          preamble_(Preamble(options.defines)),
          language_(language),
          folders_(options.includeFolders) {
        if (source.text.size() > kMaxShaderBytes) Fail<LoadError>("{} has more than {} bytes", name_, kMaxShaderBytes);
        text_ = CleanText(std::as_bytes(std::span(source.text)));
        const std::size_t includedBefore = included ? included->size() : 0;
        for (;;) {
            if (included) included->resize(includedBefore);
            shader_ = std::make_unique<glslang::TShader>(language);
            // Gathers loose uniforms into one block.
            shader_->setEnvInputVulkanRulesRelaxed();
            GlslDialect dialect(language == EShLangVertex, version_);
            const bool parsed = Parse(*shader_, dialect, kMessages, included);
            const std::string missing =
                language == EShLangFragment ? dialect.DeclareMissing(shader_->getInfoLog()) : "";
            if (preamble_.find(missing) == preamble_.npos) {
                preamble_ += missing;
            } else if (version_ == kQuickVersion && (!parsed || dialect.AsksForVersion())) {
                version_ = kFullVersion;
            } else {
                CheckLog(parsed, shader_->getInfoLog());
                return;
            }
        }
    }

    glslang::TShader& Shader() const { return *shader_; }

    /// glslang drops them when it gathers the uniforms, so this parses again without doing that.
    void AddInitialValues(InitialValues& values) const {
        const std::string_view log = shader_->getInfoLog();
        if (log.find(kIgnoredInitialiser) == log.npos) return;
        glslang::TShader strict(language_);
        GlslDialect dialect(language_ == EShLangVertex, version_);
        Parse(strict, dialect, EShMessages(kMessages | EShMsgCascadingErrors), nullptr);
        if (!strict.getIntermediate()->getTreeRoot()) CheckLog(false, strict.getInfoLog());
        for (TIntermNode* node : strict.getIntermediate()->findLinkerObjects()->getSequence()) {
            const glslang::TIntermSymbol* symbol = node->getAsSymbolNode();
            if (!symbol || symbol->getQualifier().storage != glslang::EvqUniform) continue;
            const glslang::TConstUnionArray& scalars = symbol->getConstArray();
            Words bits(std::size_t(scalars.size()));
            for (std::size_t index = 0; index < bits.size(); ++index) bits[index] = BitsOf(scalars[index]);
            if (!bits.empty()) values.emplace(symbol->getName().c_str(), std::move(bits));
        }
        std::istringstream lines(strict.getInfoLog());
        for (std::string line; std::getline(lines, line);)
            if (line.starts_with("ERROR: ") && line.find("initializer") != line.npos) CheckLog(false, line.c_str());
    }

private:
    bool Parse(glslang::TShader& shader, GlslDialect& dialect, EShMessages messages,
               std::vector<fs::path>* included) const {
        const std::string text = dialect.Translate(text_, name_);
        const char *textPointer = text.c_str(), *namePointer = name_.c_str();
        const int length = int(text.size());
        shader.setStringsWithLengthsAndNames(&textPointer, &length, &namePointer, 1);
        shader.setPreamble(preamble_.c_str());
        shader.setEnvInput(glslang::EShSourceGlsl, language_, glslang::EShClientVulkan, 100);
        shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_0);
        shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_0);
        shader.setGlobalUniformBlockName(std::string(kGlobalsBlock).c_str());
        // These only allow the qualifiers to be left out: Numbering fills them in.
        shader.setAutoMapBindings(true);
        shader.setAutoMapLocations(true);
        Includer includer(folders_, dialect, included);
        return shader.parse(GetDefaultResources(), version_, false, messages, includer);
    }

    std::string name_, preamble_, text_;
    EShLanguage language_;
    std::span<const fs::path> folders_;
    int version_ = kQuickVersion;
    std::unique_ptr<glslang::TShader> shader_;
};

void EmbedInitialValues(const SpirvModule& module, spv::Id block, const InitialValues& values, SpirvEditor& editor) {
    // Link refuses a larger block.
    if (values.empty() || module.ScalarCount(block) > kMaxUniformBlockBytes / 4) return;
    Words scalars;
    for (std::uint32_t member = 0; member < module.PartCount(block); ++member) {
        const auto given = values.find(module.Name(block, member));
        Words bits = given == values.end() ? Words() : given->second;
        bits.resize(module.ScalarCount(module.PartType(block, member)));
        for (const std::uint32_t word : bits) scalars.push_back(editor.Uint(word));
    }
    const spv::Id type =
        editor.Declare(spv::OpTypeArray, 0, {editor.UintType(), editor.Uint(std::uint32_t(scalars.size()))});
    editor.SetName(editor.Declare(spv::OpConstantComposite, type, scalars), kInitialGlobals);
}

/// Puts back what the source said and glslang was not told, or has dropped.
Words Completed(const Words& words, const InitialValues& values) {
    const SpirvModule module(words);
    SpirvEditor editor(module);
    for (const SpirvInstruction& in : module.Instructions()) {
        if (in.op != spv::OpName && in.op != spv::OpMemberName) continue;
        // OpenGL ES lets no function have the name of a built-in one.
        if (module[in[0]].op == spv::OpFunction) continue;
        const std::uint32_t member = in.op == spv::OpName ? SpirvModule::kWhole : in[1];
        const std::string_view name = module.Name(in[0], member);
        if (const std::string restored = GlslDialect::Restore(name); restored != name)
            editor.SetName(in[0], restored, member);
    }
    for (const spv::Id variable : module.Globals(spv::StorageClassUniform))
        if (module.DeclaredName(variable) == kGlobalsBlock)
            EmbedInitialValues(module, module.PointeeOf(variable), values, editor);
    return editor.Finish();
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
                const spv::Id type = module.PointeeOf(variable), element = module.ElementOf(type);
                const bool sampler = module[element].op == spv::OpTypeSampledImage;
                // Link refuses a longer array.
                const std::uint32_t count = element == type ? 1 : std::min(module.PartCount(type), kMostSlots);
                Numbers& slots = sampler ? textureSlots_ : storageSlots_;
                const std::string_view name = module.DeclaredName(variable);
                if (!stage.unbound.contains(name))
                    slots.Reserve(name, module.Decoration(variable, spv::DecorationBinding).value_or(0), count);
                else if (changes) changes->push_back({variable, spv::DecorationBinding, slots.Take(name, count)});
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

    std::deque<ParsedStage> shaders;
    InitialValues initialValues;
    std::vector<Words*> outputs;
    glslang::TProgram program;
    for (const auto& stage : stages) {
        if (stage.text.text.empty() && stage.text.path.empty()) continue;
        shaders.emplace_back(stage.text, stage.language, stage.name, source, included).AddInitialValues(initialValues);
        program.addShader(&shaders.back().Shader());
        outputs.push_back(&stage.output);
    }
    if (shaders.empty()) Fail<LoadError>("the shader's source is empty");
    const bool linked = program.link(kMessages);
    CheckLog(linked, program.getInfoLog());

    std::vector<Generated> generated;
    generated.reserve(shaders.size());
    for (const ParsedStage& shader : shaders)
        generated.push_back(Generate(*program.getIntermediate(shader.Shader().getStage())));
    Numbering numbering(generated, shaders.front().Shader().getStage() == EShLangFragment);
    for (std::size_t index = 0; index < outputs.size(); ++index)
        *outputs[index] = SplitResourceArrays(Completed(numbering.Module(index), initialValues));
    return compiled;
}

}  // namespace tessera::shader
