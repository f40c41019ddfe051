// Rewrites a valid SPIR-V module.
#pragma once

#include <array>
#include <map>
#include <set>

#include "shader/spirv_module.hpp"

namespace tessera::shader {

/// Collects changes, which the module does not see. It must outlive the editor.
class SpirvEditor {
public:
    explicit SpirvEditor(const SpirvModule& module);

    spv::Id NewId() { return bound_++; }

    /// A type, or with a `type` a constant, that is equal to this one: the module's own, or else a new one.
    spv::Id Declare(spv::Op op, spv::Id type, const Words& operands);
    spv::Id UintType() { return Declare(spv::OpTypeInt, 0, {32, 0}); }
    spv::Id Uint(std::uint32_t value) { return Declare(spv::OpConstant, UintType(), {value}); }
    spv::Id PointerType(spv::StorageClass storage, spv::Id pointee) {
        return Declare(spv::OpTypePointer, 0, {std::uint32_t(storage), pointee});
    }
    /// Adds an instruction to the end of the section that it belongs in. `words` are all that follow the opcode.
    void Add(spv::Op op, const Words& words);
    /// Replaces any name that it had.
    void SetName(spv::Id id, std::string_view name, std::uint32_t member = SpirvModule::kWhole);

    /// What takes the place of one of the module's instructions. At first that is the instruction itself.
    Words& CodeOf(const SpirvInstruction& instruction);

    Words Finish() const;

private:
    enum Section { kModes, kNames, kDecorations, kGlobals, kFunctions, kSections };

    static Section SectionOf(spv::Op op);

    const SpirvModule& module_;
    spv::Id bound_;
    std::map<Words, spv::Id> declared_;
    std::set<std::pair<spv::Id, std::uint32_t>> renamed_;
    std::map<const SpirvInstruction*, Words> replaced_;
    std::array<Words, kSections> added_;
};

/// Appends an instruction. `words` are all that follow the opcode.
void Write(Words& code, spv::Op op, const Words& words);
Words Encode(const SpirvInstruction& instruction);

}  // namespace tessera::shader
