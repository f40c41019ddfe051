#include "toolkit/xna/effect_file.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "toolkit/xna/states.hpp"

namespace tessera::xna {
namespace {

constexpr std::uint32_t kXnaWrapper = 0xBCF00BCF, kEffectMagic = 0xFEFF0901, kNone = 0xFFFFFFFF;

/// D3DXPARAMETER_TYPE.
enum Kind : std::uint32_t {
    kBool = 1,
    kInt = 2,
    kFloat = 3,
    kString = 4,
    kFirstTexture = 5,
    kFirstSampler = 10,
    kPixelShader = 15,
    kVertexShader = 16,
};

struct Type {
    std::uint32_t kind = 0;
    Shape shape = Shape::Scalar;
    EffectValueInfo info{};
    std::vector<Type> members{};

    bool IsSampler() const { return shape == Shape::Object && kind >= kFirstSampler && kind < kPixelShader; }
    int Count() const { return std::max(1, info.elements); }
};

/// How a resource, one of the blocks at the end of the file, supplies its state.
enum class Supply : std::uint32_t { Code, Reference, Choice };

class Parser {
public:
    explicit Parser(Bytes binary) : budget_(binary.size()) {
        ByteReader reader(binary);
        std::uint32_t magic = Word(reader);
        if (magic == kXnaWrapper) {
            reader = From(binary, Word(reader));
            magic = Word(reader);
        }
        if (magic != kEffectMagic) Fail<LoadError>("it is not a Direct3D 9 effect binary");
        const std::uint32_t start = Word(reader);
        base_ = reader.Rest();
        body_ = From(base_, start);
    }

    EffectFile Parse() && {
        const std::uint32_t parameters = Word(body_), techniques = Word(body_);
        body_.Skip(8);
        for (std::uint32_t i = 0; i < parameters; ++i) ReadParameter();
        for (std::uint32_t i = 0; i < techniques; ++i) ReadTechnique();
        if (techniques == 0) Fail<LoadError>("it has no technique");
        const std::uint32_t objects = Word(body_), resources = Word(body_);
        for (std::uint32_t i = 0; i < objects; ++i) ReadObject();
        for (std::uint32_t i = 0; i < resources; ++i) ReadResource();
        for (const auto& [state, sampler] : samplerAssignments_) Expand(state, sampler);
        FillStrings();
        CheckStates(file_);
        return std::move(file_);
    }

private:
    std::string Text(Bytes bytes) {
        budget_.Spend(bytes.size());
        const std::string_view text = AsChars(bytes);
        return std::string(text.substr(0, text.find('\0')));
    }

    /// A length, that many bytes, and padding to a multiple of 4.
    static Bytes Block(ByteReader& reader) {
        const Bytes bytes = reader.Take(Word(reader));
        reader.Skip(std::min(-bytes.size() % 4, reader.Rest().size()));
        return bytes;
    }

    std::string TextAt(std::uint32_t offset) {
        ByteReader reader = From(base_, offset);
        return Text(Block(reader));
    }

    Type ReadType(ByteReader& reader, int depth = 0) {
        budget_.Spend(sizeof(Type));
        Type type{.kind = Word(reader), .shape = Shape(Word(reader))};
        type.info.name = TextAt(Word(reader));
        type.info.semantic = TextAt(Word(reader));
        const std::uint32_t elements = Word(reader);
        if (elements > 1 << 16) Fail<LoadError>("{:?} has {} elements", type.info.name, elements);
        type.info.elements = int(elements);
        if (type.shape == Shape::Struct && depth < kMaxStructDepth) {
            for (std::uint32_t members = Word(reader); members > 0; --members)
                type.members.push_back(ReadType(reader, depth + 1));
        } else if (type.shape == Shape::Object && type.kind >= kString && type.kind <= kVertexShader) {
            type.info.type = type.kind == kString ? EffectValueType::String : EffectValueType::Texture;
        } else if (type.shape < Shape::Object && type.kind >= kBool && type.kind <= kFloat) {
            std::uint32_t rows = Word(reader), columns = Word(reader);
            if (type.shape == Shape::Vector) std::swap(rows, columns);
            if (rows - 1 > 3 || columns - 1 > 3) Fail<LoadError>("{:?} is {} by {}", type.info.name, rows, columns);
            type.info.type = EffectValueType(type.kind - kBool);
            type.info.rows = int(rows);
            type.info.columns = int(columns);
        } else {
            Fail<LoadError>("{:?} has an unknown type", type.info.name);
        }
        return type;
    }

    /// The offsets of a type and of its value.
    std::pair<Type, ByteReader> ReadTyped(ByteReader& reader) {
        ByteReader type = From(base_, Word(reader));
        return {ReadType(type), From(base_, Word(reader))};
    }

    template <class Number>
    void ReadNumbers(const Type& type, ByteReader& value, std::vector<Number>& numbers) {
        const int count = type.Count() * type.info.rows * type.info.columns;
        budget_.Spend(count * sizeof(Number));
        for (int i = 0; i < count; ++i) {
            const std::uint32_t bits = Word(value);
            if (type.kind == kFloat) numbers.push_back(std::bit_cast<float>(bits));
            else numbers.push_back(type.kind == kBool ? bits != 0 : Number(std::int32_t(bits)));
        }
    }

    /// Until FillStrings, a string holds the number of its object.
    static std::string StringToFill(ByteReader& value) { return std::to_string(Word(value)); }

    void FillStrings() {
        const auto fill = [&](auto& value) {
            if (value.type == EffectValueType::String) value.text = Text(strings_[std::stoul(value.text)]);
        };
        const auto fillAll = [&](auto& owner) { std::ranges::for_each(owner.annotations, fill); };
        for (EffectParameter& parameter : file_.parameters) fill(parameter), fillAll(parameter);
        for (EffectTechnique& technique : file_.techniques) {
            fillAll(technique);
            std::ranges::for_each(technique.passes, fillAll);
        }
    }

    std::vector<EffectAnnotation> ReadAnnotations(std::uint32_t count) {
        std::vector<EffectAnnotation> annotations;
        for (std::uint32_t i = 0; i < count; ++i) {
            auto [type, value] = ReadTyped(body_);
            EffectAnnotation& annotation = annotations.emplace_back(EffectAnnotation{type.info});
            if (type.shape < Shape::Object) ReadNumbers(type, value, annotation.numbers);
            else if (type.info.type == EffectValueType::String) annotation.text = StringToFill(value);
        }
        return annotations;
    }

    State ReadState(ByteReader& reader) {
        budget_.Spend(sizeof(State));
        State state{.operation = Word(reader), .index = Word(reader)};
        auto [type, value] = ReadTyped(reader);
        if (type.shape < Shape::Object) {
            ReadNumbers(type, value, state.constant);
        } else if (type.IsSampler() && &reader == &body_) {
            samplerAssignments_.push_back({NextPassState(), file_.samplers.size()});
            ReadSampler(value);
        } else if (type.shape == Shape::Object) {
            state.objects = {Word(value)};
            if (type.kind >= kPixelShader) shaderObjects_.insert(state.objects[0]);
        }
        return state;
    }

    void ReadSampler(ByteReader& value) {
        budget_.Spend(sizeof(State));
        std::vector<State> states;
        for (std::uint32_t count = Word(value); count > 0; --count) states.push_back(ReadState(value));
        file_.samplers.push_back(std::move(states));
    }

    EffectParameter& AddParameter(const EffectValueInfo& info, const std::string& name) {
        budget_.Spend(sizeof(EffectParameter) + 2 * name.size() + info.semantic.size());
        file_.parameterByName.emplace(name, file_.parameters.size());
        file_.offsets.push_back(std::uint32_t(file_.numbers.size()));
        EffectParameter& parameter = file_.parameters.emplace_back(EffectParameter{info});
        parameter.name = name;
        return parameter;
    }

    /// Structures and arrays of objects are taken apart, and arrays of numbers are not.
    void ReadValue(const Type& type, const std::string& name, ByteReader& value, Variable& variable) {
        if (type.shape < Shape::Object) {
            AddParameter(type.info, name);
            variable.leaves.push_back({file_.offsets.back(), type.info.rows, type.info.columns, type.Count()});
            return ReadNumbers(type, value, file_.numbers);
        }
        for (int element = 0; element < type.Count(); ++element) {
            budget_.Spend(16 + name.size());
            const std::string path = type.info.elements == 0 ? name : fmt::format("{}[{}]", name, element);
            if (type.shape == Shape::Struct) {
                for (const Type& member : type.members)
                    ReadValue(member, path + "." + member.info.name, value, variable);
            } else if (type.IsSampler()) {
                variable.samplers.push_back(file_.samplers.size());
                ReadSampler(value);
            } else if (type.kind >= kPixelShader) {
                variable.objects.push_back(Word(value));
                shaderObjects_.insert(variable.objects.back());
            } else {
                EffectParameter& parameter = AddParameter(type.info, path);
                parameter.elements = 0;
                if (type.kind == kString) parameter.text = StringToFill(value);
                else value.Skip(4);
            }
        }
    }

    void ReadParameter() {
        auto [type, value] = ReadTyped(body_);
        body_.Skip(4);
        std::vector<EffectAnnotation> annotations = ReadAnnotations(Word(body_));
        const auto [entry, isNew] = file_.variables.try_emplace(type.info.name);
        if (!isNew) Fail<LoadError>("it has two parameters called {:?}", type.info.name);
        const std::size_t first = file_.parameters.size();
        ReadValue(type, type.info.name, value, entry->second);
        if (first < file_.parameters.size()) file_.parameters[first].annotations = std::move(annotations);
        variableOrder_.push_back(&entry->second);
    }

    void ReadTechnique() {
        EffectTechnique& technique = file_.techniques.emplace_back(EffectTechnique{TextAt(Word(body_))});
        const std::uint32_t annotations = Word(body_), passes = Word(body_);
        technique.annotations = ReadAnnotations(annotations);
        file_.passes.emplace_back();
        for (std::uint32_t i = 0; i < passes; ++i) {
            EffectPass& pass = technique.passes.emplace_back(EffectPass{TextAt(Word(body_))});
            const std::uint32_t passAnnotations = Word(body_), count = Word(body_);
            pass.annotations = ReadAnnotations(passAnnotations);
            std::vector<State>& states = file_.passes.back().emplace_back().states;
            for (std::uint32_t k = 0; k < count; ++k) states.push_back(ReadState(body_));
        }
    }

    void AddShader(std::uint32_t object, Bytes code) {
        if (!code.empty()) file_.shaders[object] = Translate(code, {file_.variables, budget_});
    }

    void ReadObject() {
        const std::uint32_t object = Word(body_);
        const Bytes bytes = Block(body_);
        if (shaderObjects_.contains(object)) AddShader(object, bytes);
        else strings_[object] = bytes;
    }

    struct PassState {
        std::size_t technique, pass, state;
    };

    PassState NextPassState() const {
        return {file_.passes.size() - 1, file_.passes.back().size() - 1, file_.passes.back().back().states.size()};
    }

    template <class Items>
    static auto& Item(Items& items, std::size_t index) {
        if (index >= items.size()) Fail<LoadError>("it refers to a state that it does not have");
        return items[index];
    }

    /// Gives a pass the states of a whole sampler that it assigns to a slot.
    void Expand(PassState where, std::size_t sampler) {
        std::vector<State>& states = file_.passes[where.technique][where.pass].states;
        const std::uint32_t slot = states[where.state].index;
        for (const State& state : file_.samplers[sampler]) {
            budget_.Spend(sizeof(State) + (state.expression ? state.expression->Size() : 8 * state.constant.size()));
            states.emplace_back(state).index = slot;
        }
    }

    void ReadResource() {
        const std::uint32_t technique = Word(body_), owner = Word(body_), element = Word(body_), index = Word(body_);
        State& state =
            technique == kNone
                ? Item(file_.samplers[Item(Item(variableOrder_, owner)->samplers, element == kNone ? 0 : element)],
                       index)
                : Item(Item(Item(file_.passes, technique), owner).states, index);
        const auto supply = Supply(Word(body_));
        const Bytes bytes = Block(body_);
        const Scope scope{file_.variables, budget_};
        const bool isShader = state.operation == kVertexShaderState || state.operation == kPixelShaderState;
        if (supply == Supply::Code && isShader) {
            state.objects = {nextObject_--};
            AddShader(state.objects[0], bytes);
        } else if (supply == Supply::Code) {
            state.expression = Preshader(bytes, scope);
        } else if (supply == Supply::Choice && isShader) {
            ByteReader reader(bytes);
            SetObjects(state, scope.Find(Text(Block(reader))).objects);
            state.expression = Preshader(reader.Rest(), scope);
        } else if (supply != Supply::Reference) {
            Fail<LoadError>("a state is chosen in a way that only a shader can be");
        } else if (state.operation == kSamplerState && technique != kNone) {
            const auto [variable, at] = FindElement(Text(bytes));
            samplerAssignments_.push_back({{technique, owner, index}, Item(variable.samplers, at)});
        } else if (isShader) {
            const auto [variable, at] = FindElement(Text(bytes));
            state.objects = {Item(variable.objects, at)};
        } else {
            Refer(state, Text(bytes));
        }
    }

    void SetObjects(State& state, const std::vector<std::uint32_t>& objects) {
        budget_.Spend(4 * objects.size());
        state.objects = objects;
    }

    /// Takes `name` or `name[3]`.
    std::pair<const Variable&, std::size_t> FindElement(const std::string& path) {
        const std::size_t bracket = path.find('[');
        return {Scope{file_.variables, budget_}.Find(path.substr(0, bracket)),
                bracket == std::string::npos ? 0 : std::strtoul(path.c_str() + bracket + 1, nullptr, 10)};
    }

    void Refer(State& state, const std::string& name) {
        const auto found = file_.parameterByName.find(name);
        if (found == file_.parameterByName.end())
            Fail<LoadError>("a state refers to {:?}, which is no parameter", name);
        const EffectParameter& parameter = file_.parameters[found->second];
        const bool wantsTexture = state.operation == kTextureState;
        if (wantsTexture ? parameter.type != EffectValueType::Texture : parameter.type > EffectValueType::Float)
            Fail<LoadError>("a state refers to {:?}, which has the wrong type", name);
        if (wantsTexture) state.texture = found->second;
        else state.expression = Preshader(file_.offsets[found->second], parameter.columns);
    }

    Budget budget_;
    Bytes base_;
    ByteReader body_{{}};
    EffectFile file_;
    std::vector<const Variable*> variableOrder_;
    std::set<std::uint32_t> shaderObjects_;
    std::map<std::uint32_t, Bytes> strings_;
    std::vector<std::pair<PassState, std::size_t>> samplerAssignments_;
    /// A pass's own shaders are numbered downward, clear of the file's objects.
    std::uint32_t nextObject_ = kNone;
};

}  // namespace

EffectFile ParseEffect(Bytes binary) {
    if (binary.size() > kMaxEffectBytes) Fail<LoadError>("it is longer than {} bytes", kMaxEffectBytes);
    return Parser(binary).Parse();
}

}  // namespace tessera::xna
