#include "toolkit/xna/translator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <set>

#include "tessera/states.hpp"
#include "toolkit/xna/bytecode.hpp"
#include "toolkit/xna/texture_stages.hpp"

namespace tessera::xna {
namespace {

using shader::Semantic;
using shader::Stage;
using Usage = VertexElementUsage;

constexpr std::uint32_t kEndToken = 0xFFFF;
/// Direct3D's own limits.
constexpr std::size_t kMaxInstructions = 32768, kMaxNesting = 28;
constexpr std::uint32_t kInputs = 16, kOutputs = 12;

struct Formula {
    std::uint32_t opcode;
    int sources;
    /// A vec4.
    std::string_view glsl;
};

// Direct3D 9 multiplies infinity by zero to give zero, so results that could be infinite are kept finite.
constexpr Formula kFormulas[] = {
    {1, 1, "{0}"},                                                                                  // mov
    {2, 2, "{0} + {1}"},                                                                            // add
    {3, 2, "{0} - {1}"},                                                                            // sub
    {4, 3, "{0} * {1} + {2}"},                                                                      // mad
    {5, 2, "{0} * {1}"},                                                                            // mul
    {6, 1, "vec4(clamp(1.0 / {0}.w, -3.4e38, 3.4e38))"},                                            // rcp
    {7, 1, "vec4(min(inversesqrt(abs({0}.w)), 3.4e38))"},                                           // rsq
    {8, 2, "vec4(dot({0}.xyz, {1}.xyz))"},                                                          // dp3
    {9, 2, "vec4(dot({0}, {1}))"},                                                                  // dp4
    {10, 2, "min({0}, {1})"},                                                                       // min
    {11, 2, "max({0}, {1})"},                                                                       // max
    {12, 2, "vec4(lessThan({0}, {1}))"},                                                            // slt
    {13, 2, "vec4(greaterThanEqual({0}, {1}))"},                                                    // sge
    {14, 1, "vec4(exp2({0}.w))"},                                                                   // exp
    {15, 1, "vec4(max(log2(abs({0}.w)), -3.4e38))"},                                                // log
    {16, 1, "vec4(1.0, max({0}.x, 0.0), min({0}.x, {0}.y) > 0.0 ? pow({0}.y, {0}.w) : 0.0, 1.0)"},  // lit
    {17, 2, "vec4(1.0, {0}.y * {1}.y, {0}.z, {1}.w)"},                                              // dst
    {18, 3, "{0} * ({1} - {2}) + {2}"},                                                             // lrp
    {19, 1, "fract({0})"},                                                                          // frc
    {32, 2, "vec4(mix(pow(abs({0}.w), {1}.w), 1.0, {1}.w == 0.0))"},                                // pow
    {33, 2, "vec4(cross({0}.xyz, {1}.xyz), 0.0)"},                                                  // crs
    {34, 1, "sign({0})"},                                                                           // sgn
    {35, 1, "abs({0})"},                                                                            // abs
    {36, 1, "{0} * min(inversesqrt(dot({0}.xyz, {0}.xyz)), 3.4e38)"},                               // nrm
    {37, 1, "vec4(cos({0}.w), sin({0}.w), 0.0, 0.0)"},                                              // sincos
    {46, 1, "floor({0} + 0.5)"},                                                                    // mova
    {78, 1, "vec4(exp2({0}.w))"},                                                                   // expp
    {79, 1, "vec4(max(log2(abs({0}.w)), -3.4e38))"},                                                // logp
    {kConditional, 3, "mix({2}, {1}, greaterThan({0}, vec4(0.5)))"},
    {88, 3, "mix({2}, {1}, greaterThanEqual({0}, vec4(0.0)))"},  // cmp
    {90, 3, "vec4(dot({0}.xy, {1}.xy) + {2}.w)"},                // dp2add
    {kSlopeX, 1, "dFdx({0})"},
    {kSlopeY, 1, "dFdy({0})"},
};

std::string Literal(float value) {
    return fmt::format("{:.9e}", std::isnan(value) ? 0 : std::clamp(value, -FLT_MAX, FLT_MAX));
}

/// From D3DDECLUSAGE.
Semantic SemanticOf(std::uint32_t token) {
    using enum VertexElementUsage;
    constexpr std::array kUsages{Position, BlendWeight, BlendIndices,     Normal,   PointSize, TextureCoordinate,
                                 Tangent,  Binormal,    TessellateFactor, Position, Color,     Fog,
                                 Depth,    Sample};
    if ((token & 31) >= kUsages.size()) Fail<LoadError>("a shader declares an unknown usage");
    return {kUsages[token & 31], int(token >> 16 & 15)};
}

class Translator {
public:
    Translator(Bytes code, const Scope& scope) : code_(code), scope_(scope) {
        const std::uint32_t version = Word(code_);
        if (version >> 17 != 0x7FFF) Fail<LoadError>("a shader has no version");
        pixel_ = version >> 16 == 0xFFFF;
        model_ = int(version >> 8 & 0xFF);
        if (model_ < 1 || model_ > 3)
            Fail<LoadError>("a shader has model {}.{}, and Direct3D 9 has 1.1 to 3.0", model_, version & 0xFF);
        combiner_ = pixel_ && model_ == 1;
        hasStages_ = combiner_ && (version & 0xFF) < 4;
        shader_.stage = pixel_ ? Stage::Fragment : Stage::Vertex;
    }

    Shader Translate() && {
        std::size_t count = 0;
        for (std::uint32_t token = Word(code_); token != kEndToken; token = Word(code_)) {
            if (const std::optional<Comment> comment = ReadComment(token, code_)) {
                if (comment->name == "CTAB")
                    shader_.table = ReadConstantTable(comment->content, scope_, kFloatRegisters);
                if (comment->name == "PRES") shader_.preshader = Preshader(comment->content, scope_);
                continue;
            }
            if (++count > kMaxInstructions) Fail<LoadError>("a shader has over {} instructions", kMaxInstructions);
            // Model 1 does not give an instruction's length, which is found by reading it.
            operands_ = model_ == 1 ? code_ : ByteReader(code_.Take(4 * std::size_t(token >> 24 & 15)));
            if (combiner_) TranslateCombinerInstruction(token);
            else TranslateInstruction(token);
            if (model_ == 1) code_ = operands_;
        }
        if (combiner_) Emit("{} = {};", *locals_.insert("color0").first, *locals_.insert("r0").first);
        if (!blocks_.empty()) Fail<LoadError>("a shader ends inside a branch or a loop");
        const auto isPosition = [](const Port& port) { return port.semantic == Semantic{}; };
        if (!pixel_ && std::ranges::none_of(shader_.outputs, isPosition))
            Fail<LoadError>("a vertex shader has no position");
        Declare();
        return std::move(shader_);
    }

private:
    template <class... Arguments>
    void Emit(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        shader_.body += fmt::format(format, std::forward<Arguments>(arguments)...) + "\n";
    }

    // ---- Operands

    Register Next() { return {Word(operands_)}; }

    Register Peek() const {
        ByteReader ahead = operands_;
        return {Word(ahead)};
    }

    [[noreturn]] static void BadRegister(Register operand) {
        Fail<LoadError>("a shader uses register {} of kind {}, which it may not", operand.Number(),
                        int(operand.Kind()));
    }

    static void Require(bool allowed, Register operand) {
        if (!allowed) BadRegister(operand);
    }

    /// A vec4 that starts as zeros.
    std::string Local(std::string_view prefix, Register operand, std::uint32_t count) {
        Require(operand.Number() < count && !operand.IsIndexed(), operand);
        return *locals_.insert(fmt::format("{}{}", prefix, operand.Number())).first;
    }

    std::string LoopCounter(Register operand) const {
        Require(std::ranges::count(blocks_, kLoop) > 0, operand);
        return "aL";
    }

    /// An index into an array of `count`, with one more at the end that stands for all that is outside.
    std::string Index(Register operand, std::uint32_t count) {
        Require(operand.Number() < count, operand);
        if (!operand.IsIndexed()) return std::to_string(operand.Number());
        if (model_ == 1) {
            Require(!pixel_, operand);
            return fmt::format("uint(int({}.x) + {})", *locals_.insert("a0").first, operand.Number());
        }
        const Register index = Next();
        Require(index.Kind() == File::Loop || (index.Kind() == File::AddressOrTexture && !pixel_), index);
        const std::string name = index.Kind() == File::Loop ? LoopCounter(index) : Local("a", index, 1);
        return fmt::format("uint(int({}.{}) + {})", name, index.Swizzle()[0], operand.Number());
    }

    std::string Element(char array, Register operand, std::uint32_t count) {
        const std::string index = Index(operand, count);
        if (!operand.IsIndexed()) return array + index;
        indexedArrays_.insert(array);
        return fmt::format("{}[int(min({}, {}u))]", array, index, count);
    }

    std::string Constant(Register operand) {
        const std::uint32_t number = operand.Number();
        const auto defined = definitions_.find({operand.Kind(), number});
        if (defined != definitions_.end() && !operand.IsIndexed()) {
            const Vector4 value = defined->second;
            return fmt::format("vec4({}, {}, {}, {})", Literal(value.x), Literal(value.y), Literal(value.z),
                               Literal(value.w));
        }
        const char array = pixel_ ? 'p' : 'c';
        if (operand.Kind() != File::Constant) {
            Require(number < 16 && !operand.IsIndexed(), operand);
            if (operand.Kind() == File::Integer) return fmt::format("{}[{}]", array, kIntegers / 4 + number);
            return fmt::format("vec4({}[{}][{}])", array, (kBooleans + number) / 4, number % 4);
        }
        const std::string index = Index(operand, kFloatRegisters);
        constantEnd_ = std::max(constantEnd_, kFloats + 4 * number + 4);
        indexesConstants_ |= operand.IsIndexed();
        if (!operand.IsIndexed()) return fmt::format("{}[{}]", array, kFloats / 4 + number);
        return fmt::format("{}[{} + int(min({}, kOutside))]", array, kFloats / 4, index);
    }

    /// A combiner does not declare its inputs.
    std::string Implied(std::string variable, Semantic semantic) {
        if (std::ranges::count(shader_.inputs, semantic, &Port::semantic) == 0)
            AddPort(shader_.inputs, {semantic, variable});
        return variable;
    }

    std::string Coordinate(Register operand) {
        Require(operand.Kind() == File::AddressOrTexture, operand);
        return Implied(Local("coordinate", operand, 8), {Usage::TextureCoordinate, int(operand.Number())});
    }

    std::string Readable(Register operand) {
        if (combiner_ && operand.Kind() == File::Constant) return "clamp(" + Constant(operand) + ", -1.0, 1.0)";
        if (combiner_ && operand.Kind() == File::Input)
            return Implied(Element('v', operand, 2), {Usage::Color, int(operand.Number())});
        if (combiner_ && !hasStages_ && operand.Kind() == File::AddressOrTexture) return Coordinate(operand);
        switch (operand.Kind()) {
            case File::Temporary: return Local("r", operand, 32);
            case File::Input: return Element('v', operand, kInputs);
            case File::Constant:
            case File::Integer:
            case File::Boolean: return Constant(operand);
            case File::AddressOrTexture: return pixel_ ? Local("t", operand, 8) : Local("a", operand, 1);
            case File::Loop: return LoopCounter(operand);
            case File::Predicate: return Local("predicate", operand, 1);
            case File::Miscellaneous:
                Require(pixel_ && operand.Number() < 2, operand);
                return operand.Number() == 0 ? "vec4(floor(gl_FragCoord.xy), 0.0, 0.0)"
                                             : "vec4(gl_FrontFacing ? 1.0 : -1.0)";
            default: BadRegister(operand);
        }
    }

    std::string Source(Register operand) {
        // D3DSHADER_PARAM_SRCMOD_TYPE.
        constexpr std::array kModifiers{"{0}",
                                        "(-{0})",
                                        "({0} - 0.5)",
                                        "(0.5 - {0})",
                                        "({0} * 2.0 - 1.0)",
                                        "(1.0 - {0} * 2.0)",
                                        "(1.0 - {0})",
                                        "({0} * 2.0)",
                                        "({0} * -2.0)",
                                        "({0} / {0}.z)",
                                        "({0} / {0}.w)",
                                        "abs({0})",
                                        "(-abs({0}))",
                                        "vec4(equal({0}, vec4(0.0)))"};
        const std::uint32_t modifier = operand.token >> 24 & 15;
        if (modifier >= kModifiers.size()) Fail<LoadError>("a shader has an unknown modifier on an operand");
        return fmt::format(fmt::runtime(kModifiers[modifier]), Readable(operand) + "." + operand.Swizzle());
    }

    std::string Source() { return Source(Next()); }

    /// Before model 3, a vertex shader's outputs are named by their registers and not declared.
    std::string FixedOutput(std::string variable, Semantic semantic) {
        const auto same = [&](const Port& port) { return port.semantic == semantic; };
        if (std::ranges::none_of(shader_.outputs, same))
            shader_.outputs.push_back({semantic, variable, "xyzw", semantic.usage == Usage::Color});
        return variable;
    }

    std::string Writable(Register operand) {
        const int number = int(operand.Number());
        const File file = operand.Kind();
        if (file == File::Temporary || file == File::Predicate ||
            (file == File::AddressOrTexture && (!pixel_ || hasStages_)))
            return Readable(operand);
        if (pixel_) {
            Require(!combiner_ && (file == File::Color || file == File::Depth), operand);
            return file == File::Color ? Local("color", operand, kMaxRenderTargets) : Local("depth", operand, 1);
        }
        if (model_ == 3) {
            Require(file == File::Output, operand);
            return Element('o', operand, kOutputs);
        }
        if (file == File::VertexColor) return FixedOutput(Local("color", operand, 2), {Usage::Color, number});
        if (file == File::Output) return FixedOutput(Local("t", operand, 8), {Usage::TextureCoordinate, number});
        Require(file == File::Rasterizer, operand);
        const std::string variable = Local("raster", operand, 3);
        return FixedOutput(variable, {std::array{Usage::Position, Usage::Fog, Usage::PointSize}[number]});
    }

    /// Reads the destination and any predicate, then has `value` read the sources.
    template <class Value>
    void Assign(std::uint32_t token, const Value& value) {
        const Register destination = Next();
        const std::string variable = Writable(destination), mask = destination.Mask();
        const std::string predicate = token >> 28 & 1 ? Source() : "";
        std::string result = value();
        if (const int shift = std::int32_t(destination.token << 4) >> 28; combiner_ && shift != 0)
            result = fmt::format("({}) * {}", result, Literal(std::ldexp(1.0f, shift)));
        if (destination.token >> 20 & 1) result = "clamp(" + result + ", 0.0, 1.0)";
        if (!predicate.empty()) result = fmt::format("mix({}, {}, bvec4({}))", variable, result, predicate);
        const std::string assignment = fmt::format("{0}.{1} = ({2}).{1};\n", variable, mask, result);
        if (combiner_ && token >> 30 & 1) {
            // The two instructions of a pair both read before either writes.
            shader_.body.insert(lastAssignment_, fmt::format("{} = {};\n", *locals_.insert("paired").first, result));
            Emit("{0}.{1} = paired.{1};", variable, mask);
        } else {
            lastAssignment_ = shader_.body.size();
            shader_.body += assignment;
        }
    }

    std::string Comparison(std::uint32_t token) {
        constexpr std::array kFunctions{"greaterThan", "equal",    "greaterThanEqual",
                                        "lessThan",    "notEqual", "lessThanEqual"};
        const std::uint32_t function = (token >> 16 & 0xFF) - 1;
        if (function >= kFunctions.size()) Fail<LoadError>("a shader has an unknown comparison");
        const std::string left = Source();
        return fmt::format("{}({}, {})", kFunctions[function], left, Source());
    }

    // ---- Instructions

    void ReadDeclaration() {
        const std::uint32_t token = Word(operands_);
        const Register operand = Next();
        const File file = operand.Kind();
        const int number = int(operand.Number());
        Require(!operand.IsIndexed(), operand);
        if (file == File::Sampler) {
            const std::uint32_t shape = (token >> 27 & 15) - 2;
            Require(shape < 3 && number < (pixel_ ? shader::kTextureSlots : shader::kVertexTextureSlots), operand);
            samplers_[number] = shader::SamplerShape(shape);
        } else if (pixel_ && model_ == 2) {
            Require(file == File::Input || file == File::AddressOrTexture, operand);
            AddPort(shader_.inputs,
                    {{file == File::Input ? Usage::Color : Usage::TextureCoordinate, number & 15}, Readable(operand)});
        } else if (file == File::Input) {
            AddPort(shader_.inputs, {SemanticOf(token), Readable(operand), operand.Mask()});
        } else if (file != File::Miscellaneous) {
            Require(file == File::Output && model_ == 3, operand);
            AddPort(shader_.outputs, {SemanticOf(token), Writable(operand), operand.Mask()});
        }
    }

    static void AddPort(std::vector<Port>& ports, Port port) {
        if (ports.size() == 16) Fail<LoadError>("a shader declares more than 16 inputs or outputs");
        ports.push_back(std::move(port));
    }

    void ReadDefinition(std::uint32_t opcode) {
        const Register operand = Next();
        const File file = opcode == kDefine ? File::Constant : opcode == kDefineInteger ? File::Integer : File::Boolean;
        Require(operand.Kind() == file && operand.Number() < kFloatRegisters, operand);
        Vector4& value = definitions_[{file, operand.Number()}];
        if (file == File::Constant) value = operands_.Read<Vector4>();
        else if (file == File::Integer) value = operands_.Read<glm::ivec4>();
        else value = Vector4(Word(operands_) != 0);
    }

    std::string Sample(std::uint32_t token) {
        const std::uint32_t opcode = token & 0xFFFF, control = token >> 16 & 0xFF;
        const std::string at = Source();
        const Register sampler = Next();
        const auto declared = samplers_.find(int(sampler.Number()));
        Require(sampler.Kind() == File::Sampler && declared != samplers_.end() && (pixel_ || opcode == kSampleLevel),
                sampler);
        const std::string_view axes = declared->second == shader::SamplerShape::Flat ? "xy" : "xyz";
        const std::string operands = fmt::format("s{}, {}.{}", SlotOf(declared->first), at, axes);
        std::string call;
        if (opcode == kSampleLevel) {
            call = fmt::format("textureLod({}, {}.w)", operands, at);
        } else if (opcode == kSampleGradient) {
            const std::string slopeX = Source();
            call = fmt::format("textureGrad({0}, {1}.{3}, {2}.{3})", operands, slopeX, Source(), axes);
        } else {
            // Projected, or biased.
            call = "texture(" + operands + (control == 1 ? " / " + at + ".w)" : control == 2 ? ", " + at + ".w)" : ")");
        }
        return call + "." + sampler.Swizzle();
    }

    /// m4x4, m4x3, m3x4, m3x3 and m3x2.
    std::string MatrixProduct(std::uint32_t opcode) {
        const int rows = std::array{4, 3, 4, 3, 2}[opcode - kM4x4];
        const std::string vector = Source();
        const Register first = Next();
        const ByteReader atIndex = operands_;
        std::array<std::string, 4> dots{"0.0", "0.0", "0.0", "0.0"};
        for (int row = 0; row < rows; ++row) {
            operands_ = atIndex;
            dots[row] = fmt::format("dot({0}.{2}, {1}.{2})", vector, Source({first.token + row}),
                                    opcode < kM4x4 + 2 ? "xyzw" : "xyz");
        }
        return fmt::format("vec4({})", fmt::join(dots, ", "));
    }

    std::string Arithmetic(std::uint32_t opcode) {
        const auto* formula = std::ranges::find(kFormulas, opcode, &Formula::opcode);
        if (formula == std::end(kFormulas) || (!pixel_ && (opcode == kSlopeX || opcode == kSlopeY)))
            Fail<LoadError>("a shader has the unknown instruction {}", opcode);
        if (model_ == 1 && opcode == kExpPartial)
            return fmt::format("vec4(exp2(floor({0}.w)), fract({0}.w), exp2({0}.w), 1.0)", Source());
        std::array<std::string, 3> sources;
        for (int i = 0; i < formula->sources; ++i) sources[i] = Source();
        return fmt::format(fmt::runtime(formula->glsl), sources[0], sources[1], sources[2]);
    }

    void Open(Opcode block, const std::string& glsl) {
        if (blocks_.size() == kMaxNesting) Fail<LoadError>("a shader's branches and loops are nested too deeply");
        blocks_.push_back(block);
        Emit("{} {{", glsl);
    }

    void Close(Opcode block, Opcode orElse) {
        if (blocks_.empty() || (blocks_.back() != block && blocks_.back() != orElse))
            Fail<LoadError>("a shader ends a branch or a loop that it has not begun");
        blocks_.pop_back();
        Emit("}}");
    }

    void OpenLoop(Opcode opcode) {
        if (opcode == kLoop) Next();
        const Register operand = Next();
        Require(operand.Kind() == File::Integer, operand);
        // The count, the start and the step.
        const std::string control = Readable(operand), n = fmt::format("n{}", blocks_.size());
        Open(opcode, fmt::format("for (int {0} = 0; {0} < int(clamp({1}.x, 0.0, 255.0)); ++{0})", n, control));
        if (opcode == kLoop) Emit("vec4 aL = vec4({1}.y + {1}.z * float({0}));", n, control);
    }

    void Break(const std::string& condition) {
        if (std::ranges::none_of(blocks_, [](Opcode block) { return block == kLoop || block == kRepeat; }))
            Fail<LoadError>("a shader breaks out of no loop");
        Emit("if ({}) break;", condition);
    }

    void Kill() {
        const Register operand = Next();
        Require(pixel_, operand);
        const std::string value = hasStages_ ? Coordinate(operand) : Readable(operand);
        for (const char component : combiner_ ? "xyz" : operand.Mask())
            Emit("if ({}.{} < 0.0) discard;", value, component);
    }

    void TranslateInstruction(std::uint32_t token) {
        const auto opcode = Opcode(token & 0xFFFF);
        switch (opcode) {
            case kNop: return;
            case kDeclare: return ReadDeclaration();
            case kDefine:
            case kDefineInteger:
            case kDefineBoolean: return ReadDefinition(opcode);
            case kLoop:
            case kRepeat: return OpenLoop(opcode);
            case kEndLoop: return Close(kLoop, kLoop);
            case kEndRepeat: return Close(kRepeat, kRepeat);
            case kIf: return Open(kIf, "if (" + Source() + ".x != 0.0)");
            case kIfCompare: return Open(kIf, "if (" + Comparison(token) + ".x)");
            case kElse: return Close(kIf, kIf), Open(kElse, "else");
            case kEndIf: return Close(kIf, kElse);
            case kBreak: return Break("true");
            case kBreakCompare: return Break(Comparison(token) + ".x");
            case kBreakPredicate: return Break(Source() + ".x != 0.0");
            case kKill: return Kill();
            case kCall:
            case kCallIfNotZero: Fail<LoadError>("a shader calls a subroutine, which is not supported");
            case kSetPredicate: return Assign(token, [&] { return "vec4(" + Comparison(token) + ")"; });
            case kSample:
            case kSampleGradient:
            case kSampleLevel: return Assign(token, [&] { return Sample(token); });
            default:
                // Model 1 loads the address register with a plain move.
                if (model_ == 1 && !pixel_ && opcode == kMove && Peek().Kind() == File::AddressOrTexture)
                    return Assign(token, [&] { return "floor(" + Source() + ")"; });
                return Assign(token, [&] {
                    return opcode >= kM4x4 && opcode <= kM3x2 ? MatrixProduct(opcode) : Arithmetic(opcode);
                });
        }
    }

    // ---- Pixel shaders of model 1, which drive texture stages and colour combiners

    std::string SampleStage(Register stage, const std::string& at, shader::SamplerShape otherwise) {
        const int number = int(stage.Number());
        Require(number < 8, stage);
        const auto stated = shader_.table.shapes.find(number);
        const auto shape =
            samplers_.emplace(number, stated == shader_.table.shapes.end() ? otherwise : stated->second).first->second;
        return fmt::format("texture(s{}, {}.{})", number, at, shape == shader::SamplerShape::Flat ? "xy" : "xyz");
    }

    void WriteDepth(const std::string& fraction) {
        Emit("{0}.x = {1}.y == 0.0 ? 1.0 : {1}.x / {1}.y;", *locals_.insert("depth0").first, fraction);
    }

    void RunStage(const StageInstruction& instruction) {
        using enum StageInstruction::Use;
        const Register stage = Next();
        Require(int(stage.Number()) >= instruction.earlier, stage);
        std::array<std::string, 2> sources, earlier;
        for (int i = 0; i < instruction.sources; ++i) sources[i] = Source();
        for (int i = 0; i < instruction.earlier; ++i) earlier[i] = Readable({stage.token - 1 - i});
        std::string value = fmt::format(fmt::runtime(instruction.glsl), Coordinate(stage), sources[0], sources[1],
                                        earlier[0], earlier[1]);
        if (instruction.use == Depth) return WriteDepth(value);
        if (instruction.use != Value)
            value = SampleStage(
                stage, value, instruction.use == SampleCube ? shader::SamplerShape::Cube : shader::SamplerShape::Flat);
        Emit("{} = {};", Writable(stage), value);
    }

    void TranslateCombinerInstruction(std::uint32_t token) {
        const std::uint32_t opcode = token & 0xFFFF;
        const std::optional<StageInstruction> stage = FindStageInstruction(opcode);
        if (stage && hasStages_) return RunStage(*stage);
        if (opcode == kPhase) return;
        if (opcode == kDepth) return WriteDepth(Readable(Next()));
        if (opcode == kCoordinate) return Assign(token, [&] { return Source(); });
        if (opcode == kSample) {
            const Register destination = Peek();
            return Assign(token, [&] { return SampleStage(destination, Source(), shader::SamplerShape::Flat); });
        }
        if (opcode >= kCall && opcode <= kDefineInteger)
            Fail<LoadError>("a pixel shader of model 1 has instruction {}", opcode);
        TranslateInstruction(token);
    }

    // ---- What surrounds the instructions

    int SlotOf(int sampler) const { return pixel_ ? sampler : shader::kTextureSlots + sampler; }

    void DeclareConstants(std::string& text) {
        std::uint32_t end =
            std::max({constantEnd_, shader_.table.end, shader_.preshader ? shader_.preshader->End() : 0});
        for (const auto& [where, value] : definitions_) {
            if (!indexesConstants_ || where.first != File::Constant) continue;
            for (int c = 0; c < 4; ++c) shader_.indexedLiterals[kFloats + 4 * where.second + c] = value[c];
            end = std::max(end, kFloats + 4 * where.second + 4);
        }
        // One more register holds zeros, for indices that are out of range.
        const std::uint32_t registers = (end + 3) / 4 + 1;
        shader_.constantCount = 4 * registers;
        text += fmt::format("layout(std140) uniform {} {{ vec4 {}[{}]; }};\nconst uint kOutside = {}u;\n",
                            pixel_ ? kPixelBlock : kVertexBlock, pixel_ ? 'p' : 'c', registers,
                            registers - 1 - kFloats / 4);
    }

    /// Separate variables stay in a CPU's registers, so it is a real array only if something indexes it.
    void DeclareArray(std::string& text, char array, std::uint32_t count) const {
        const bool indexed = indexedArrays_.contains(array);
        const std::vector<std::string_view> zeros(count + 1, "vec4(0.0)");
        if (indexed) text += fmt::format("vec4 {}[] = vec4[]({});\n", array, fmt::join(zeros, ", "));
        for (std::uint32_t i = 0; i < count; ++i)
            text += fmt::format(fmt::runtime(indexed ? "#define {0}{1} {0}[{1}]\n" : "vec4 {0}{1} = vec4(0.0);\n"),
                                array, i);
    }

    void Declare() {
        std::string& text = shader_.declarations;
        DeclareConstants(text);
        for (const auto& [number, shape] : samplers_) {
            const char* type = std::array{"sampler2D", "samplerCube", "sampler3D"}[int(shape)];
            text += fmt::format("layout(binding = {0}) uniform {1} s{0};\n", SlotOf(number), type);
        }
        std::erase_if(shader_.table.samplers, [&](const auto& entry) { return !samplers_.contains(entry.first); });
        DeclareArray(text, 'v', kInputs);
        if (!pixel_) DeclareArray(text, 'o', kOutputs);
        for (const std::string& local : locals_) {
            text += fmt::format("vec4 {} = vec4(0.0);\n", local);
            if (pixel_ && local == "depth0") Emit("gl_FragDepth = depth0.x;");
            if (!pixel_ || !local.starts_with("color")) continue;
            text += fmt::format("layout(location = {0}) out vec4 target{0};\n", local.back());
            Emit("target{} = {};", local.back(), local);
        }
    }

    ByteReader code_, operands_{{}};
    const Scope& scope_;
    /// A combiner is a pixel shader of model 1. Before 1.4, its texture registers are those of stages.
    bool pixel_ = false, combiner_ = false, hasStages_ = false;
    int model_ = 0;
    Shader shader_;
    std::set<std::string> locals_;
    std::set<char> indexedArrays_;
    std::map<int, shader::SamplerShape> samplers_;
    std::map<std::pair<File, std::uint32_t>, Vector4> definitions_;
    std::vector<Opcode> blocks_;
    std::uint32_t constantEnd_ = kFloats;
    bool indexesConstants_ = false;
    /// Where it starts in the body.
    std::size_t lastAssignment_ = 0;
};

}  // namespace

Shader Translate(Bytes code, const Scope& scope) { return Translator(code, scope).Translate(); }

void Shader::SetConstants(std::span<const float> numbers, Constants& constants) const {
    std::fill_n(constants.begin(), constantCount, 0.0f);
    // An integer parameter sets a loop's count, and leaves its step at 1.
    for (std::uint32_t step = kIntegers + 2; step < kBooleans; step += 4) constants[step] = 1;
    for (const Move move : table.moves) constants[move.to] = numbers[move.from];
    if (preshader) preshader->Run(numbers, constants);
    for (const auto& [at, value] : indexedLiterals) constants[at] = value;
}

}  // namespace tessera::xna
