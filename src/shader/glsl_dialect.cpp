#include "shader/glsl_dialect.hpp"

#include <algorithm>
#include <charconv>
#include <vector>

#include "base/fail.hpp"
#include "shader/limits.hpp"

namespace tessera::shader {
namespace {

using Pair = std::pair<std::string_view, std::string_view>;

/// In a name, these stand for nothing and for a dot.
constexpr std::string_view kRenamed = "TesseraName", kMember = "TesseraMember";
constexpr int kNewestVersion = 450;
/// glslang recurses once for each operator of an expression, and for each `else` of a chain.
constexpr int kMaxChain = 2048;

constexpr Pair kOldFunctions[]{{"texture2D", "texture"},
                               {"texture3D", "texture"},
                               {"textureCube", "texture"},
                               {"texture2DLod", "textureLod"},
                               {"texture3DLod", "textureLod"},
                               {"textureCubeLod", "textureLod"},
                               {"texture2DLodEXT", "textureLod"},
                               {"textureCubeLodEXT", "textureLod"},
                               {"texture2DGradEXT", "textureGrad"},
                               {"texture2DGradARB", "textureGrad"},
                               {"texture2DProj", "textureProj"},
                               {"texture3DProj", "textureProj"},
                               {"texture2DProjLod", "textureProjLod"},
                               {"gl_FragDepthEXT", "gl_FragDepth"}};

constexpr std::string_view kLaterWords[]{"texture", "sampler", "sample", "buffer", "shared", "patch",   "precise",
                                         "smooth",  "flat",    "filter", "active", "common", "resource"};

/// Old shaders bring their own.
constexpr std::string_view kLaterFunctions[]{"round", "roundEven", "trunc",     "modf",        "sinh",        "cosh",
                                             "tanh",  "asinh",     "acosh",     "atanh",       "isnan",       "isinf",
                                             "fma",   "inverse",   "transpose", "determinant", "outerProduct"};

/// The inputs are those of a sprite.
constexpr Pair kOldVariables[]{
    {"gl_FragColor", "layout(location = 0) out vec4 tesseraColor;\n#define gl_FragColor tesseraColor"},
    {"gl_FragData", "layout(location = 0) out vec4 tesseraData[{}];\n#define gl_FragData tesseraData"},
    {"gl_Color", "layout(location = 1) in vec4 tesseraTint;\n#define gl_Color tesseraTint"},
    {"gl_TexCoord", "layout(location = 0) in vec2 tesseraUv;\n#define gl_TexCoord vec4[](vec4(tesseraUv, 0.0, 1.0))"}};

bool IsWordLetter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

bool IsSamplerType(std::string_view word) {
    return word == "sampler2D" || word == "sampler3D" || word == "samplerCube" || word == "sampler2DShadow";
}

bool IsType(std::string_view word) {
    const std::string_view stem = word.substr(0, word.find_first_of("234"));
    constexpr std::string_view kStems[]{"float", "int", "uint", "bool", "vec", "ivec", "uvec", "bvec", "mat"};
    return IsSamplerType(word) || std::ranges::count(kStems, stem) != 0;
}

/// Words, quoted names and single marks, without spaces or comments.
std::vector<std::string_view> Tokenise(std::string_view text) {
    std::vector<std::string_view> tokens;
    while (!text.empty()) {
        const auto through = [&](std::string_view end, std::size_t from) {
            return std::min(text.find(end, from), text.size() - end.size()) + end.size();
        };
        const bool comment = text.starts_with("//") || text.starts_with("/*");
        std::size_t length = 1;
        if (comment) length = through(text[1] == '/' ? "\n" : "*/", 2);
        else if (text[0] == '"') length = std::min(through("\"", 1), through("\n", 1));
        else if (IsWordLetter(text[0]))
            length = std::size_t(std::ranges::find_if_not(text, IsWordLetter) - text.begin());
        if (!comment && text[0] > ' ') tokens.push_back(text.substr(0, length));
        text.remove_prefix(length);
    }
    return tokens;
}

std::string Replaced(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (std::size_t at = 0; (at = text.find(from)) != text.npos; text.remove_prefix(at + from.size()))
        result.append(text.substr(0, at)).append(to);
    return result.append(text);
}

}  // namespace

class GlslDialect::Rewriter {
public:
    Rewriter(GlslDialect& dialect, std::string_view text) : self_(dialect), text_(text), tokens_(Tokenise(text)) {}

    void CheckNesting(std::string_view fileName) const {
        int depth = 0, operators = 0, elses = 0;
        for (const std::string_view token : tokens_) {
            const auto isAny = [&](std::string_view marks) { return marks.find(token[0]) != marks.npos; };
            depth = std::max(0, depth + int(isAny("([{")) - int(isAny(")]}")));
            operators = isAny(";{},#") ? 0 : operators + int(isAny("+-*/%<>=&|^!~?["));
            elses = depth == 0 && token == "}" ? 0 : elses + int(token == "else");
            if (depth <= kMaxNesting && std::max(operators, elses) <= kMaxChain) continue;
            const auto line =
                1 + std::ranges::count(text_.substr(0, std::size_t(&token.front() - &text_.front())), '\n');
            if (depth > kMaxNesting)
                Fail<LoadError>("{}:{}: brackets are nested more than {} deep", fileName, line, kMaxNesting);
            Fail<LoadError>("{}:{}: there are more than {} {}", fileName, line, kMaxChain,
                            elses > kMaxChain ? "`else`s in a function" : "operators in an expression");
        }
    }

    std::string Rewrite() {
        FindNamesToRename();
        for (at_ = 0; at_ < tokens_.size(); ++at_) {
            if (Token() == "#" && Token(1) == "version") RaiseVersion();
            else if (Token() == "#" && Token(1) == "include" && Token(2) == "<") SkipTo(">");
            else if (Token() == "struct" && Token(2) == "{") structure_ = Token(1);
            else if (Token() == "}") structure_ = {};
            else if (!MoveSamplerOutOfStructure()) RewriteWord();
        }
        return result_.append(text_.substr(copied_));
    }

private:
    std::string_view Token(std::size_t ahead = 0) const {
        return at_ + ahead < tokens_.size() ? tokens_[at_ + ahead] : std::string_view();
    }

    void FindNamesToRename() {
        const auto has = [](const auto& words, std::string_view word) { return std::ranges::count(words, word) != 0; };
        self_.isOld_ |= has(tokens_, "varying") || has(tokens_, "attribute") || has(tokens_, "gl_FragColor");
        for (at_ = 0; at_ < tokens_.size(); ++at_) {
            const std::string_view name = Token(1);
            const bool declared = IsType(Token()), macro = Token() == "define" && Token(2) == "(";
            if ((declared && (has(kLaterWords, name) || (self_.isOld_ && has(kLaterFunctions, name)))) ||
                ((declared || macro) && std::ranges::count(kOldFunctions, name, &Pair::first)))
                self_.renamed_.emplace(name);
        }
    }

    void SkipTo(std::string_view token) {
        while (at_ < tokens_.size() && Token() != token) ++at_;
    }

    /// Replaces `count` tokens from the current one on, and moves to the last of them.
    void Replace(std::size_t count, std::string_view replacement) {
        const auto offset = [&](const char* letter) { return std::size_t(letter - text_.data()); };
        const std::size_t first = offset(Token().data()),
                          end = offset(Token(count - 1).data()) + Token(count - 1).size();
        result_.append(text_.substr(copied_, first - copied_)).append(replacement);
        result_.append(std::size_t(std::ranges::count(text_.substr(first, end - first), '\n')), '\n');
        copied_ = end;
        at_ += count - 1;
    }

    void RaiseVersion() {
        int version = 0;
        std::from_chars(Token(2).data(), Token(2).data() + Token(2).size(), version);
        const bool profile = Token(3) == "es" || Token(3) == "core" || Token(3) == "compatibility";
        if (version > 0 && version <= kNewestVersion)
            Replace(profile ? 4 : 3, fmt::format("#version {}", self_.version_));
    }

    /// Vulkan has no samplers in structures, so `material.diffuse` becomes a uniform of its own.
    bool MoveSamplerOutOfStructure() {
        if (!structure_.empty() && IsSamplerType(Token()) && Token(2) == ";") {
            // A structure cannot be empty, so a number takes its place.
            self_.samplersOf_[std::string(structure_)].emplace(Token(1), Token());
            Replace(2, fmt::format("float {}{}", kMember, Token(1)));
            return true;
        }
        if (const auto type = self_.samplersOf_.find(Token(1));
            Token() == "uniform" && type != self_.samplersOf_.end() && Token(3) == ";") {
            self_.structureOf_.emplace(Token(2), type->first);
            std::string declarations = fmt::format("uniform {} {};", Token(1), Token(2));
            for (const auto& [member, sampler] : type->second)
                declarations += fmt::format(" uniform {} {}{}{};", sampler, Token(2), kMember, member);
            Replace(4, declarations);
            return true;
        }
        const auto uniform = self_.structureOf_.find(Token());
        if (uniform == self_.structureOf_.end() || Token(1) != "." ||
            !self_.samplersOf_.at(uniform->second).contains(Token(2)))
            return false;
        Replace(3, fmt::format("{}{}{}", Token(), kMember, Token(2)));
        return true;
    }

    void RewriteWord() {
        const std::string_view word = Token();
        self_.asksForVersion_ |= word == "__VERSION__";
        const bool defined = at_ > 0 && tokens_[at_ - 1] == "define";
        const auto* old = std::ranges::find(kOldFunctions, word, &Pair::first);
        if (word == "varying" && !defined) Replace(1, self_.vertexStage_ ? "out" : "in");
        else if (word == "attribute" && !defined) Replace(1, "in");
        else if (self_.renamed_.contains(word) && (word != "texture" || Token(1) != "("))
            Replace(1, fmt::format("{}{}", word, kRenamed));
        else if (old != std::end(kOldFunctions) && !defined && Token(2) != ";") Replace(1, old->second);
        else if (word == "gl_FragData" && Token(2) != "0")
            self_.targets_ = std::max(self_.targets_, Token(2) == "1" ? 2 : Token(2) == "2" ? 3 : 4);
    }

    GlslDialect& self_;
    std::string_view text_, structure_;
    std::vector<std::string_view> tokens_;
    std::string result_;
    std::size_t at_ = 0, copied_ = 0;
};

std::string GlslDialect::Translate(std::string_view text, std::string_view fileName) {
    Rewriter rewriter(*this, text);
    rewriter.CheckNesting(fileName);
    return rewriter.Rewrite();
}

std::string GlslDialect::DeclareMissing(std::string_view log) const {
    std::string declarations;
    for (const auto& [name, declaration] : kOldVariables)
        if (log.find(fmt::format("'{}' : undeclared", name)) != log.npos)
            declarations += fmt::format(fmt::runtime(declaration), targets_) + '\n';
    return declarations;
}

std::string GlslDialect::Restore(std::string_view text) { return Replaced(Replaced(text, kRenamed, ""), kMember, "."); }

}  // namespace tessera::shader
