#define SPV_ENABLE_UTILITY_CODE
#include "shader/spirv_module.hpp"

#include <algorithm>

#include "base/fail.hpp"

namespace tessera::shader {
namespace {

constexpr std::size_t kHeaderWords = 5, kBoundWord = 3;
constexpr spv::Id kMaxBound = 1 << 20;
constexpr std::uint32_t kMaxInterfaceScalars = 256;

bool IsType(spv::Op op) { return op >= spv::OpTypeVoid && op <= spv::OpTypeFunction; }

}  // namespace

std::span<const std::uint32_t> PointerOperands(const SpirvInstruction& instruction) {
    if (instruction.op >= spv::OpAtomicLoad && instruction.op <= spv::OpAtomicXor) return instruction.operands.first(1);
    switch (instruction.op) {
        case spv::OpLoad:
        case spv::OpStore:
        case spv::OpAccessChain:
        case spv::OpInBoundsAccessChain:
        case spv::OpCopyObject:
        case spv::OpImageTexelPointer:
        case spv::OpArrayLength: return instruction.operands.first(1);
        case spv::OpCopyMemory: return instruction.operands.first(2);
        case spv::OpFunctionCall: return instruction.operands;
        case spv::OpExtInst: return instruction.operands.subspan(2);
        default: return {};
    }
}

std::string_view LiteralText(std::span<const std::uint32_t> words) {
    const std::string_view text(reinterpret_cast<const char*>(words.data()), words.size_bytes());
    return text.substr(0, text.find('\0'));
}

SpirvModule::SpirvModule(std::span<const std::uint32_t> words) : words_(words) {
    const spv::Id bound = words[kBoundWord];
    if (bound > kMaxBound) Fail<LoadError>("the SPIR-V has {} ids; the limit is {}", bound, kMaxBound);
    definitions_.resize(bound);
    scalarCounts_.resize(bound);
    used_.resize(bound);
    for (auto rest = words.subspan(kHeaderWords); !rest.empty(); rest = rest.subspan(rest[0] >> spv::WordCountShift)) {
        SpirvInstruction instruction{.op = spv::Op(rest[0] & spv::OpCodeMask)};
        bool hasResult = false, hasType = false;
        spv::HasResultAndType(instruction.op, &hasResult, &hasType);
        std::size_t at = 1;
        if (hasType) instruction.type = rest[at++];
        if (hasResult) instruction.result = rest[at++];
        instruction.operands = rest.subspan(at, (rest[0] >> spv::WordCountShift) - at);
        if (hasResult) definitions_[instruction.result] = std::uint32_t(instructions_.size());
        instructions_.push_back(instruction);
        Record(instruction);
    }
}

void SpirvModule::Record(const SpirvInstruction& in) {
    const auto optional = [&](std::size_t index) { return index < in.operands.size() ? in[index] : 0; };
    switch (in.op) {
        case spv::OpEntryPoint:
            if (entryPoint_) Fail<LoadError>("the SPIR-V has more than one entry point");
            entryPoint_ = instructions_.size() - 1;
            break;
        case spv::OpName: names_[{in[0], kWhole}] = LiteralText(in.operands.subspan(1)); break;
        case spv::OpMemberName: names_[{in[0], in[1]}] = LiteralText(in.operands.subspan(2)); break;
        case spv::OpDecorate: decorations_[{in[0], kWhole, in[1]}] = optional(2); break;
        case spv::OpMemberDecorate: decorations_[{in[0], in[1], in[2]}] = optional(3); break;
        case spv::OpDecorationGroup: Fail<NotSupportedError>("SPIR-V decoration groups are not supported");
        case spv::OpVariable:
            if (in[0] != spv::StorageClassFunction) globals_.push_back(in.result);
            break;
        default: break;
    }
    for (const spv::Id id : PointerOperands(in))
        if (id < Bound()) used_[id] = true;
    if (IsType(in.op) && in.op != spv::OpTypeVoid) {
        const std::uint32_t parts = PartCount(in.result);
        scalarCounts_[in.result] = parts || in.op == spv::OpTypeStruct ? ScalarsBefore(in.result, parts) : 1;
    }
}

std::string_view SpirvModule::Name(spv::Id id, std::uint32_t member) const {
    const auto found = names_.find({id, member});
    return found == names_.end() ? std::string_view() : found->second;
}

std::optional<std::uint32_t> SpirvModule::Decoration(spv::Id id, spv::Decoration decoration,
                                                     std::uint32_t member) const {
    const auto found = decorations_.find({id, member, decoration});
    return found == decorations_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<spv::Id> SpirvModule::Globals(spv::StorageClass storage) const {
    std::vector<spv::Id> variables = globals_;
    std::erase_if(variables, [&](spv::Id id) { return (*this)[id][0] != std::uint32_t(storage); });
    return variables;
}

bool SpirvModule::IsStorageBuffer(spv::Id variable) const {
    return (*this)[variable][0] == spv::StorageClassStorageBuffer ||
           Decoration(PointeeOf(variable), spv::DecorationBufferBlock);
}

std::string_view SpirvModule::DeclaredName(spv::Id variable) const {
    const spv::Id type = PointeeOf(variable);
    const bool block = Decoration(type, spv::DecorationBlock) || Decoration(type, spv::DecorationBufferBlock);
    return Name(block ? type : variable);
}

std::uint32_t SpirvModule::PartCount(spv::Id type) const {
    const SpirvInstruction& definition = (*this)[type];
    switch (definition.op) {
        case spv::OpTypeVector:
        case spv::OpTypeMatrix: return definition[1];
        case spv::OpTypeStruct: return std::uint32_t(definition.operands.size());
        case spv::OpTypeArray: {
            const SpirvInstruction& length = (*this)[definition[1]];
            if (length.op == spv::OpSpecConstantOp || Decoration(length.result, spv::DecorationSpecId) == 0u)
                Fail<NotSupportedError>("an array's length cannot be computed from specialisation constants");
            return length[0];
        }
        default: return 0;
    }
}

spv::Id SpirvModule::PartType(spv::Id type, std::uint32_t part) const {
    const SpirvInstruction& definition = (*this)[type];
    return definition[definition.op == spv::OpTypeStruct ? part : 0];
}

std::uint32_t SpirvModule::ScalarsBefore(spv::Id type, std::uint32_t part) const {
    std::uint64_t count = 0;
    if ((*this)[type].op == spv::OpTypeStruct)
        for (std::uint32_t member = 0; member < part; ++member) count += ScalarCount(PartType(type, member));
    else count = std::uint64_t(part) * ScalarCount(PartType(type));
    return std::uint32_t(std::min<std::uint64_t>(count, kTooManyScalars));
}

ScalarType SpirvModule::ScalarTypeOf(spv::Id type) const {
    const SpirvInstruction& definition = (*this)[type];
    if (definition.op == spv::OpTypeVector || definition.op == spv::OpTypeMatrix) return ScalarTypeOf(definition[0]);
    if (definition.op == spv::OpTypeInt) return definition[1] ? ScalarType::Int : ScalarType::Uint;
    return definition.op == spv::OpTypeBool ? ScalarType::Bool : ScalarType::Float;
}

void SpirvModule::ApplyQualifiers(spv::Id id, std::uint32_t member, InterfaceScalar& scalar) const {
    if (const auto location = Decoration(id, spv::DecorationLocation, member))
        scalar.row = 4 * int(std::min(*location, kTooManyScalars));
    scalar.row += int(Decoration(id, spv::DecorationComponent, member).value_or(0));
    if (const auto builtIn = Decoration(id, spv::DecorationBuiltIn, member)) {
        scalar.builtIn = spv::BuiltIn(*builtIn);
        scalar.row = 0;
    }
    scalar.flat |= Decoration(id, spv::DecorationFlat, member).has_value();
    scalar.screenLinear |= Decoration(id, spv::DecorationNoPerspective, member).has_value();
}

void SpirvModule::Flatten(spv::Id type, InterfaceScalar& next, std::vector<InterfaceScalar>& scalars) const {
    const spv::Op op = (*this)[type].op;
    if (op == spv::OpTypeStruct || op == spv::OpTypeArray || op == spv::OpTypeMatrix) {
        for (std::uint32_t part = 0; part < PartCount(type); ++part) {
            InterfaceScalar inner = next;
            if (op == spv::OpTypeStruct) ApplyQualifiers(type, part, inner);
            Flatten(PartType(type, part), inner, scalars);
            next.row = op == spv::OpTypeStruct ? inner.row & ~3 : inner.row;
        }
        return;
    }
    next.type = ScalarTypeOf(type);
    for (std::uint32_t component = 0; component < ScalarCount(type); ++component) {
        scalars.push_back(next);
        scalars.back().row += int(component);
    }
    next.row += 4;
}

std::vector<InterfaceScalar> SpirvModule::Interface(spv::Id variable) const {
    if (ScalarCount(PointeeOf(variable)) > kMaxInterfaceScalars)
        Fail<NotSupportedError>("{:?} is too large to be an input or output", DeclaredName(variable));
    InterfaceScalar next;
    ApplyQualifiers(variable, kWhole, next);
    std::vector<InterfaceScalar> scalars;
    Flatten(PointeeOf(variable), next, scalars);
    return scalars;
}

std::array<std::uint32_t, 3> SpirvModule::GroupSize() const {
    std::array<std::uint32_t, 3> size{1, 1, 1};
    for (const SpirvInstruction& in : instructions_) {
        if (in.op == spv::OpExecutionMode && in[1] == spv::ExecutionModeLocalSize) size = {in[2], in[3], in[4]};
        // The built-in comes later in the module, and takes precedence.
        if ((in.op == spv::OpConstantComposite || in.op == spv::OpSpecConstantComposite) &&
            Decoration(in.result, spv::DecorationBuiltIn) == spv::BuiltInWorkgroupSize)
            for (std::size_t axis = 0; axis < size.size(); ++axis) {
                const SpirvInstruction& length = (*this)[in[axis]];
                size[axis] = length.op == spv::OpConstant || length.op == spv::OpSpecConstant ? length[0] : 0;
            }
    }
    return size;
}

Words SpirvModule::Redecorated(std::span<const Redecoration> changes) const {
    Words result(words_.begin(), words_.begin() + kHeaderWords);
    result.reserve(words_.size() + 4 * changes.size());
    auto rest = words_.subspan(kHeaderWords);
    // Decorations end where the types begin.
    for (const SpirvInstruction& in : Instructions().subspan(1)) {
        if (IsType(in.op) || in.op == spv::OpLine) break;
        const std::size_t length = rest[0] >> spv::WordCountShift;
        const auto replaces = [&](const Redecoration& change) {
            return change.target == in[0] && std::uint32_t(change.decoration) == in[1];
        };
        if (in.op != spv::OpDecorate || std::ranges::none_of(changes, replaces))
            result.insert(result.end(), rest.begin(), rest.begin() + std::ptrdiff_t(length));
        rest = rest.subspan(length);
    }
    for (const Redecoration& change : changes) {
        if (!change.value) continue;
        for (const std::uint32_t word : {4u << spv::WordCountShift | spv::OpDecorate, change.target,
                                         std::uint32_t(change.decoration), *change.value})
            result.push_back(word);
    }
    result.insert(result.end(), rest.begin(), rest.end());
    return result;
}

}  // namespace tessera::shader
