#include "shader/spirv_editor.hpp"

#include <algorithm>

namespace tessera::shader {
namespace {

void Extend(Words& code, std::span<const std::uint32_t> more) { code.insert(code.end(), more.begin(), more.end()); }

/// Arrays and structures are left out, because equal ones can differ in their decorations.
bool IsShareable(spv::Op op) {
    return (op >= spv::OpTypeBool && op <= spv::OpTypeMatrix) || op == spv::OpTypePointer || op == spv::OpConstant ||
           op == spv::OpConstantNull;
}

Words KeyOf(spv::Op op, spv::Id type, std::span<const std::uint32_t> operands) {
    return Encode({op, type, 0, operands});
}

}  // namespace

void Write(Words& code, spv::Op op, const Words& words) {
    code.push_back(std::uint32_t(words.size() + 1) << spv::WordCountShift | op);
    Extend(code, words);
}

Words Encode(const SpirvInstruction& instruction) {
    Words words, code;
    for (const spv::Id id : {instruction.type, instruction.result})
        if (id) words.push_back(id);
    Extend(words, instruction.operands);
    Write(code, instruction.op, words);
    return code;
}

SpirvEditor::SpirvEditor(const SpirvModule& module) : module_(module), bound_(module.Bound()) {
    for (const SpirvInstruction& in : module.Instructions())
        if (IsShareable(in.op)) declared_.emplace(KeyOf(in.op, in.type, in.operands), in.result);
}

/// Of an instruction that comes before the first function, or starts it.
SpirvEditor::Section SpirvEditor::SectionOf(spv::Op op) {
    switch (op) {
        case spv::OpCapability:
        case spv::OpExtension:
        case spv::OpExtInstImport:
        case spv::OpMemoryModel:
        case spv::OpEntryPoint:
        case spv::OpExecutionMode: return kModes;
        case spv::OpString:
        case spv::OpSource:
        case spv::OpSourceContinued:
        case spv::OpSourceExtension:
        case spv::OpName:
        case spv::OpMemberName: return kNames;
        case spv::OpDecorate:
        case spv::OpMemberDecorate:
        case spv::OpDecorateId:
        case spv::OpDecorateString:
        case spv::OpMemberDecorateString: return kDecorations;
        case spv::OpFunction: return kFunctions;
        default: return kGlobals;
    }
}

spv::Id SpirvEditor::Declare(spv::Op op, spv::Id type, const Words& operands) {
    const auto [entry, added] = declared_.try_emplace(KeyOf(op, type, operands), bound_);
    if (added) Extend(added_[kGlobals], Encode({op, type, NewId(), operands}));
    return entry->second;
}

void SpirvEditor::Add(spv::Op op, const Words& words) { Write(added_[SectionOf(op)], op, words); }

void SpirvEditor::SetName(spv::Id id, std::string_view name, std::uint32_t member) {
    renamed_.emplace(id, member);
    Words words{id};
    if (member != SpirvModule::kWhole) words.push_back(member);
    const std::size_t first = words.size();
    words.resize(first + name.size() / 4 + 1);
    std::ranges::copy(name, reinterpret_cast<char*>(&words[first]));
    Add(member == SpirvModule::kWhole ? spv::OpName : spv::OpMemberName, words);
}

Words& SpirvEditor::CodeOf(const SpirvInstruction& instruction) {
    return replaced_.try_emplace(&instruction, Encode(instruction)).first->second;
}

Words SpirvEditor::Finish() const {
    Words code{spv::MagicNumber, module_.Version(), 0, bound_, 0};
    int section = kModes;
    for (const SpirvInstruction& in : module_.Instructions().subspan(1)) {
        while (section < SectionOf(in.op)) Extend(code, added_[std::size_t(section++)]);
        if ((in.op == spv::OpName && renamed_.contains({in[0], SpirvModule::kWhole})) ||
            (in.op == spv::OpMemberName && renamed_.contains({in[0], in[1]})))
            continue;
        const auto replacement = replaced_.find(&in);
        Extend(code, replacement == replaced_.end() ? Encode(in) : replacement->second);
    }
    return code;
}

}  // namespace tessera::shader
