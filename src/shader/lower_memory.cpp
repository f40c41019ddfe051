#include "shader/lower_memory.hpp"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <utility>

#include "base/fail.hpp"

namespace tessera::shader {
namespace {

/// A computed index into slots costs a Select for each, so larger variables live in scratch rows.
constexpr std::uint32_t kMaxScalarsInSlots = 64;
constexpr std::size_t kMaxSlots = 1 << 16;
constexpr int kMaxPrivateRows = 1 << 13;
/// Past the end of every buffer, with room to add offsets.
constexpr std::uint32_t kNowhere = 1u << 31;

bool IsAccessChain(spv::Op op) { return op == spv::OpAccessChain || op == spv::OpInBoundsAccessChain; }

bool SplitsThroughPointer(const SpirvInstruction& in) {
    return in.op == spv::OpExtInst && (in[1] == GLSLstd450Modf || in[1] == GLSLstd450Frexp) && in.operands.size() == 4;
}

}  // namespace

Memory::Memory(Scope& scope, const Reflection& reflection, Terms& slots, std::function<Term()> lanes)
    : scope_(scope),
      module_(scope.module),
      builder_(scope.builder),
      reflection_(reflection),
      slots_(slots),
      lanes_(std::move(lanes)) {
    CountWrites();
}

void Memory::CountWrites() {
    const auto count = [&](spv::Id pointer, spv::Id value) {
        spv::Id root = pointer;
        while (IsAccessChain(module_[root].op) || module_[root].op == spv::OpCopyObject) root = module_[root][0];
        ++writes_[root].count;
        writes_[root].whole = root == pointer ? value : 0;
    };
    for (const SpirvInstruction& in : module_.Instructions()) {
        if (in.op == spv::OpVariable && in.operands.size() > 1) count(in.result, in[1]);
        else if (in.op == spv::OpStore) count(in[0], in[1]);
        else if (in.op == spv::OpCopyMemory) count(in[0], 0);
        else if (SplitsThroughPointer(in)) count(in[3], 0);
        else if (in.op == spv::OpFunctionCall)
            for (const spv::Id argument : in.operands) count(argument, 0);
    }
}

std::size_t Memory::AddSlots(spv::Id type) {
    const std::size_t first = slots_.size();
    std::ranges::copy(scope_.Zeros(type), std::back_inserter(slots_));
    if (slots_.size() > kMaxSlots)
        Fail<NotSupportedError>("the CPU cannot run a shader with more than {} scalar variables", kMaxSlots);
    return first;
}

Memory::Pointer Memory::Place(const SpirvInstruction& variable) {
    const spv::Id type = module_.PointeeOf(variable.result);
    const std::uint32_t scalars = module_.ScalarCount(type), storage = variable[0];
    const std::uint32_t binding = module_.Decoration(variable.result, spv::DecorationBinding).value_or(0);
    if (module_.IsStorageBuffer(variable.result)) return {Space::Storage, type, binding};
    if (storage == spv::StorageClassUniformConstant) return {Space::Handle, type, binding};
    if (storage == spv::StorageClassUniform) return {Space::Uniform, type, 0, reflection_.blocks.at(binding).offset};
    if (storage == spv::StorageClassWorkgroup)
        return {Space::Shared, type, 0, std::exchange(sharedBytes_, sharedBytes_ + 4 * scalars)};

    Ir& ir = builder_.ir;
    const bool local = storage == spv::StorageClassFunction || storage == spv::StorageClassPrivate;
    const Writes writes = writes_[variable.result];
    if (local && writes.count == 1 && module_[writes.whole].op == spv::OpConstantComposite &&
        module_[type].op == spv::OpTypeArray) {
        const auto [entry, added] = tableOffsets_.try_emplace(writes.whole, std::uint32_t(4 * ir.table.size()));
        if (added) {
            for (const Term term : scope_[writes.whole]) ir.table.push_back(term.Known().value_or(0));
            ir.table.resize(ir.table.size() + 3);
        }
        return {Space::Table, type, 0, entry->second};
    }
    if (!local || scalars <= kMaxScalarsInSlots) return {Space::Slots, type, 0, std::uint32_t(4 * AddSlots(type))};
    ir.privateRows += int(scalars);
    if (ir.privateRows > kMaxPrivateRows)
        Fail<NotSupportedError>("the CPU cannot run a shader whose local arrays have more than {} scalars",
                                kMaxPrivateRows);
    return {Space::Private, type, 0, 4 * (std::uint32_t(ir.privateRows) - scalars)};
}

void Memory::Declare(const SpirvInstruction& variable) { pointers_[variable.result] = Place(variable); }

void Memory::Initialise(const SpirvInstruction& variable) {
    if (variable.operands.size() > 1) Store(variable.result, scope_[variable[1]]);
}

const Memory::Pointer& Memory::Find(spv::Id id) const {
    const auto found = pointers_.find(id);
    if (found == pointers_.end()) Fail<NotSupportedError>("the CPU cannot run a shader with variable pointers");
    return found->second;
}

bool Memory::Alias(spv::Id alias, spv::Id id) {
    if (!module_.IsPointer(id)) return false;
    pointers_[alias] = Pointer(Find(id));
    return true;
}

std::uint32_t Memory::StrideOf(const Pointer& pointer) const {
    const spv::Op op = module_[pointer.type].op;
    if (pointer.space != Space::Uniform && pointer.space != Space::Storage)
        return 4 * module_.ScalarCount(module_.PartType(pointer.type));
    if (op == spv::OpTypeVector) return pointer.rowStride;
    if (op == spv::OpTypeMatrix) return pointer.columnStride;
    return module_.Decoration(pointer.type, spv::DecorationArrayStride).value_or(0);
}

void Memory::Enter(Pointer& pointer, std::uint32_t part) const {
    if (module_[pointer.type].op != spv::OpTypeStruct) {
        pointer.offset += part * StrideOf(pointer);
    } else if (pointer.space == Space::Uniform || pointer.space == Space::Storage) {
        const auto decoration = [&](spv::Decoration which) { return module_.Decoration(pointer.type, which, part); };
        pointer.offset += decoration(spv::DecorationOffset).value_or(0);
        pointer.columnStride = decoration(spv::DecorationMatrixStride).value_or(0);
        pointer.rowStride = 4;
        if (decoration(spv::DecorationRowMajor) && pointer.columnStride)
            std::swap(pointer.columnStride, pointer.rowStride);
    } else {
        pointer.offset += 4 * module_.ScalarsBefore(pointer.type, part);
    }
    pointer.type = module_.PartType(pointer.type, part);
}

void Memory::Index(Pointer& pointer, Term index) const {
    if (module_[pointer.type].op == spv::OpTypeStruct) return Enter(pointer, index.Known().value_or(0));
    const std::uint32_t parts = module_.PartCount(pointer.type), stride = StrideOf(pointer);
    index = Apply(Op::UMin, index, parts ? parts - 1 : kNowhere / std::max(stride, 1u));
    if (const auto known = index.Known()) return Enter(pointer, *known);

    if (pointer.space == Space::Slots || (pointer.space == Space::Uniform && stride % 16 != 0)) {
        std::vector<Choice> outer = std::exchange(pointer.choices, {});
        if (outer.empty()) outer.push_back({builder_.Constant(kTrue), 0});
        for (const Choice& choice : outer)
            for (std::uint32_t part = 0; part < parts; ++part)
                pointer.choices.push_back({Both(choice.condition, IEqual(index, part)), choice.offset + part * stride});
    } else {
        pointer.computed = pointer.computed ? IAdd(pointer.computed, IMul(index, stride)) : IMul(index, stride);
    }
    Enter(pointer, 0);
}

void Memory::ListOffsets(const Pointer& pointer, std::vector<std::uint32_t>& offsets) const {
    const std::uint32_t parts = module_.PartCount(pointer.type);
    if (parts == 0 && module_.ScalarCount(pointer.type) == 1) offsets.push_back(pointer.offset);
    for (std::uint32_t part = 0; part < parts; ++part) {
        Pointer inner{pointer.space, pointer.type, 0, pointer.offset, {}, {}, pointer.columnStride, pointer.rowStride};
        Enter(inner, part);
        ListOffsets(inner, offsets);
    }
}

std::vector<std::uint32_t> Memory::OffsetsOf(const Pointer& pointer) const {
    std::vector<std::uint32_t> offsets;
    offsets.reserve(scope_.Zeros(pointer.type).size());
    ListOffsets(pointer, offsets);
    return offsets;
}

Term Memory::Call(MemoryAction action, const Pointer& pointer, std::uint32_t offset, std::span<const Term> words,
                  Term comparand) {
    MemoryAccess access{action, MemorySpace::Storage, std::uint16_t(words.size() - 1), std::uint16_t(pointer.resource)};
    if (pointer.space == Space::Shared) access.space = MemorySpace::Shared;
    if (pointer.space == Space::Private) {
        access.space = MemorySpace::Private;
        access.resource = std::uint16_t(builder_.ir.privateRows);
    }
    const Op op = action == MemoryAction::Load ? Op::Load : action == MemoryAction::Store ? Op::Store : Op::Atomic;
    Instruction call{op, std::bit_cast<std::uint32_t>(access)};
    const auto pass = [&](std::size_t operand, Term term) {
        call.operands[operand] = builder_.Share(MakeInstruction(Op::Spread, 0, {term})).value;
    };
    pass(kAddress, pointer.computed ? IAdd(pointer.computed, offset) : builder_.Constant(offset));
    if (op != Op::Load) pass(kWritingLanes, lanes_());
    if (comparand) pass(kComparand, comparand);
    for (std::size_t index = 0; op != Op::Load && index < words.size(); ++index) pass(kWords + index, words[index]);
    return builder_.Append(call);
}

/// Loads or stores neighbouring words together.
void Memory::Transfer(MemoryAction action, const Pointer& pointer, std::span<const std::uint32_t> offsets,
                      std::span<Term> words) {
    for (std::size_t first = 0, count = 0; first < words.size(); first += count) {
        count = 1;
        while (count < 4 && first + count < words.size() && offsets[first + count] == offsets[first] + 4 * count)
            ++count;
        const Term call = Call(action, pointer, offsets[first], words.subspan(first, count));
        if (action == MemoryAction::Load) std::copy_n(builder_.FourResults(call).begin(), count, &words[first]);
    }
}

Term Memory::LoadWord(const Pointer& pointer, std::uint32_t offset) {
    switch (pointer.space) {
        case Space::Slots: return slots_[offset / 4];
        case Space::Handle: return builder_.Constant(pointer.resource);
        case Space::Table: {
            if (!pointer.computed) return builder_.Constant(builder_.ir.table[offset / 4]);
            const std::uint32_t within = (offset - pointer.offset) % 16;
            return builder_.ShareFour(MakeInstruction(Op::TableFour, offset - within, {pointer.computed}))[within / 4];
        }
        default:
            if (!pointer.computed) return builder_.Leaf(Op::Uniform, offset);
            return builder_.ShareFour(
                MakeInstruction(Op::UniformFour, offset & ~15u, {pointer.computed}))[offset / 4 % 4];
    }
}

Terms Memory::Load(spv::Id id) {
    const Pointer& pointer = Find(id);
    const std::vector<std::uint32_t> offsets = OffsetsOf(pointer);
    Terms value;
    if (IsInMemory(pointer)) {
        value.resize(offsets.size());
        Transfer(MemoryAction::Load, pointer, offsets, value);
        return value;
    }
    for (const std::uint32_t offset : offsets) {
        value.push_back(LoadWord(pointer, offset));
        for (const Choice& choice : pointer.choices)
            value.back() = Select(choice.condition, LoadWord(pointer, offset + choice.offset), value.back());
    }
    return value;
}

void Memory::Store(spv::Id id, Terms value) {
    const Pointer& pointer = Find(id);
    // A table already holds the one value that is ever stored in it.
    if (pointer.space == Space::Table) return;
    if (pointer.space == Space::Uniform || pointer.space == Space::Handle)
        Fail<LoadError>("the shader writes a uniform");
    const std::vector<std::uint32_t> offsets = OffsetsOf(pointer);
    if (IsInMemory(pointer)) return Transfer(MemoryAction::Store, pointer, offsets, value);
    for (std::size_t index = 0; index < offsets.size(); ++index) {
        if (pointer.choices.empty()) slots_[offsets[index] / 4] = value[index];
        for (const Choice& choice : pointer.choices) {
            Term& slot = slots_[(offsets[index] + choice.offset) / 4];
            slot = Select(choice.condition, value[index], slot);
        }
    }
}

Term Memory::Atomic(const SpirvInstruction& in) {
    const Pointer& pointer = Find(in[0]);
    if (pointer.space != Space::Storage && pointer.space != Space::Shared)
        Fail<NotSupportedError>("the CPU runs atomic operations only on buffers, images and shared variables");
    const auto call = [&](MemoryAction action, Operand word) {
        return Call(action, pointer, pointer.offset, std::array{builder_.Constant(word)});
    };
    const auto operand = [&] { return scope_[in[3]][0]; };
    switch (in.op) {
        case spv::OpAtomicLoad: return call(MemoryAction::Or, 0u);
        case spv::OpAtomicStore:
        case spv::OpAtomicExchange: return call(MemoryAction::Exchange, operand());
        case spv::OpAtomicIIncrement: return call(MemoryAction::Add, 1u);
        case spv::OpAtomicIDecrement: return call(MemoryAction::Add, ~0u);
        case spv::OpAtomicIAdd: return call(MemoryAction::Add, operand());
        case spv::OpAtomicISub: return call(MemoryAction::Add, ISub(0u, operand()));
        case spv::OpAtomicSMin: return call(MemoryAction::IMin, operand());
        case spv::OpAtomicSMax: return call(MemoryAction::IMax, operand());
        case spv::OpAtomicUMin: return call(MemoryAction::UMin, operand());
        case spv::OpAtomicUMax: return call(MemoryAction::UMax, operand());
        case spv::OpAtomicAnd: return call(MemoryAction::And, operand());
        case spv::OpAtomicOr: return call(MemoryAction::Or, operand());
        case spv::OpAtomicXor: return call(MemoryAction::Xor, operand());
        default: return Call(MemoryAction::CompareExchange, pointer, pointer.offset, scope_[in[4]], scope_[in[5]][0]);
    }
}

Term Memory::Fact(std::uint32_t resource, StorageFactKind kind) const {
    return builder_.Leaf(Op::StorageFact, 4 * resource + kind);
}

const StorageResource& Memory::ImageAt(Term binding) const {
    const std::optional<std::uint32_t> index = binding.Known();
    if (!index || *index >= reflection_.storage.size() || !reflection_.storage[*index].imageFormat)
        Fail<NotSupportedError>("the CPU cannot run a shader that chooses between images as it runs");
    return reflection_.storage[*index];
}

Memory::Pointer Memory::TexelAt(Term binding, const Terms& place) const {
    const auto bytes = std::uint32_t(Describe(*ImageAt(binding).imageFormat).blockBytes);
    const std::uint32_t index = *binding.Known();
    const Term x = place.at(0), y = place.at(1);
    const Term inside = ULess(x, Fact(index, kStorageWidth)) & ULess(y, Fact(index, kStorageHeight));
    const Term address = IAdd(IMul(y, Fact(index, kStorageStride)), IMul(x, bytes));
    return {Space::Storage, 0, index, 0, Select(inside, address, kNowhere)};
}

Terms Memory::AccessImage(const SpirvInstruction& in) {
    const Term binding = scope_[in[0]].at(0);
    const StorageResource& image = ImageAt(binding);
    if (in.op == spv::OpImageQuerySize)
        return {Fact(*binding.Known(), kStorageWidth), Fact(*binding.Known(), kStorageHeight)};

    const SurfaceFormat format = *image.imageFormat;
    const auto bytes = std::uint32_t(Describe(format).blockBytes);
    const Pointer texel = TexelAt(binding, scope_[in[1]]);
    constexpr std::uint32_t kOffsets[]{0, 4, 8, 12};
    const Term zero = builder_.Constant(0.f);
    Terms words;
    if (in.op == spv::OpImageWrite) {
        words = scope_[in[2]];
        words.resize(4, zero);
        if (format == SurfaceFormat::Color) words = {PackUnorm4(words)};
        if (format == SurfaceFormat::HalfVector4)
            words = {PackHalves(words[0], words[1]), PackHalves(words[2], words[3])};
        Transfer(MemoryAction::Store, texel, kOffsets, std::span(words).first(bytes / 4));
        return {};
    }
    Terms stored(bytes / 4);
    Transfer(MemoryAction::Load, texel, kOffsets, stored);
    for (const Term word : stored) {
        const Terms channels = format == SurfaceFormat::Color         ? UnpackUnorm4(word)
                               : format == SurfaceFormat::HalfVector4 ? UnpackHalves(word)
                                                                      : Terms{word};
        words.insert(words.end(), channels.begin(), channels.end());
    }
    if (words.size() == 1)
        words = {words[0], zero, zero,
                 image.imageType == ScalarType::Float ? builder_.Constant(1.f) : builder_.Constant(1u)};
    words.resize(module_.ScalarCount(in.type));
    return words;
}

bool Memory::Execute(const SpirvInstruction& in) {
    Terms& result = scope_.values[in.result];
    if (IsAccessChain(in.op)) {
        Pointer pointer = Find(in[0]);
        for (const spv::Id index : in.operands.subspan(1)) Index(pointer, scope_[index][0]);
        pointers_[in.result] = std::move(pointer);
    } else if (SplitsThroughPointer(in)) {
        result = LowerSplit(scope_[in[2]], in[1] == GLSLstd450Frexp);
        Store(in[3], {result.begin() + std::ssize(result) / 2, result.end()});
        result.resize(result.size() / 2);
    } else if (in.op >= spv::OpAtomicLoad && in.op <= spv::OpAtomicXor) {
        result = {Atomic(in)};
    } else {
        switch (in.op) {
            case spv::OpVariable: Initialise(in); break;
            case spv::OpLoad: result = Load(in[0]); break;
            case spv::OpStore: Store(in[0], scope_[in[1]]); break;
            case spv::OpCopyMemory: Store(in[0], Load(in[1])); break;
            case spv::OpCopyObject: return Alias(in.result, in[0]);
            case spv::OpImageTexelPointer:
                pointers_[in.result] = TexelAt(Load(in[0]).at(0), scope_[in[1]]);
                pointers_[in.result].type = module_.PointeeOf(in.result);
                break;
            case spv::OpImageRead:
            case spv::OpImageWrite:
            case spv::OpImageQuerySize: result = AccessImage(in); break;
            case spv::OpArrayLength: {
                Pointer array = Find(in[0]);
                Enter(array, in[1]);
                const Term end = Apply(Op::UMax, Fact(array.resource, kStorageBytes), array.offset);
                result = {Apply(Op::UDiv, ISub(end, array.offset), StrideOf(array))};
                break;
            }
            default: return false;
        }
    }
    return true;
}

}  // namespace tessera::shader
