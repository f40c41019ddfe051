// Answers questions about a valid SPIR-V module, and changes its decorations.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "shader/program.hpp"

namespace tessera::shader {

using Words = std::vector<std::uint32_t>;

struct SpirvInstruction {
    spv::Op op = spv::OpNop;
    spv::Id type = 0, result = 0;
    /// What follows the type and the result.
    std::span<const std::uint32_t> operands{};

    std::uint32_t operator[](std::size_t index) const { return operands[index]; }
};

/// One scalar of a stage's input or output.
struct InterfaceScalar {
    /// 4 * location + component or, for a built-in, its component.
    int row = 0;
    std::optional<spv::BuiltIn> builtIn{};
    ScalarType type = ScalarType::Float;
    bool flat = false, screenLinear = false;
};

/// Sets a decoration of `target` or, with no value, removes it.
struct Redecoration {
    spv::Id target = 0;
    spv::Decoration decoration = spv::DecorationBinding;
    std::optional<std::uint32_t> value{};
};

class SpirvModule {
public:
    /// Stands for the object itself where a member's number is expected.
    static constexpr std::uint32_t kWhole = ~0u;
    /// ScalarCount saturates at this.
    static constexpr std::uint32_t kTooManyScalars = 1 << 24;

    /// Borrows `words`.
    explicit SpirvModule(std::span<const std::uint32_t> words);

    std::span<const SpirvInstruction> Instructions() const { return instructions_; }
    std::uint32_t Version() const { return words_[1]; }
    spv::Id Bound() const { return spv::Id(definitions_.size()); }
    /// An OpNop if `id` is not defined.
    const SpirvInstruction& operator[](spv::Id id) const { return instructions_[id < Bound() ? definitions_[id] : 0]; }
    const SpirvInstruction& EntryPoint() const { return instructions_[entryPoint_]; }

    std::string_view Name(spv::Id id, std::uint32_t member = kWhole) const;
    /// The first operand of the decoration, or 0 if it has none.
    std::optional<std::uint32_t> Decoration(spv::Id id, spv::Decoration decoration,
                                            std::uint32_t member = kWhole) const;

    /// The module's variables of one storage class.
    std::vector<spv::Id> Globals(spv::StorageClass storage) const;
    /// What an array is of, or else the type itself.
    spv::Id ElementOf(spv::Id type) const { return (*this)[type].op == spv::OpTypeArray ? PartType(type) : type; }
    /// Whether any function mentions the variable.
    bool IsUsed(spv::Id variable) const { return used_[variable]; }
    bool IsPointer(spv::Id id) const { return (*this)[(*this)[id].type].op == spv::OpTypePointer; }
    spv::Id PointeeOf(spv::Id pointer) const { return (*this)[(*this)[pointer].type][1]; }
    bool IsStorageBuffer(spv::Id variable) const;
    /// The name of a variable or, for a block, of its type.
    std::string_view DeclaredName(spv::Id variable) const;

    /// The components, columns, elements or members of a type; 0 for anything else, and for an unsized array.
    std::uint32_t PartCount(spv::Id type) const;
    spv::Id PartType(spv::Id type, std::uint32_t part = 0) const;
    /// An opaque type counts as 1.
    std::uint32_t ScalarCount(spv::Id type) const { return scalarCounts_[type]; }
    /// How many scalars come before a part.
    std::uint32_t ScalarsBefore(spv::Id type, std::uint32_t part) const;
    /// Of a scalar, vector or matrix.
    ScalarType ScalarTypeOf(spv::Id type) const;

    /// The scalars of an input or output variable, in order. A missing location counts as 0.
    std::vector<InterfaceScalar> Interface(spv::Id variable) const;
    std::array<std::uint32_t, 3> GroupSize() const;

    Words Redecorated(std::span<const Redecoration> changes) const;

private:
    void Record(const SpirvInstruction& instruction);
    void Flatten(spv::Id type, InterfaceScalar& next, std::vector<InterfaceScalar>& scalars) const;
    void ApplyQualifiers(spv::Id id, std::uint32_t member, InterfaceScalar& scalar) const;

    std::span<const std::uint32_t> words_;
    std::vector<SpirvInstruction> instructions_{1};
    std::vector<std::uint32_t> definitions_, scalarCounts_;
    std::vector<bool> used_;
    std::vector<spv::Id> globals_;
    std::size_t entryPoint_ = 0;
    std::map<std::pair<spv::Id, std::uint32_t>, std::string_view> names_;
    std::map<std::tuple<spv::Id, std::uint32_t, std::uint32_t>, std::uint32_t> decorations_;
};

/// The operands that may be pointers. All of them are ids.
std::span<const std::uint32_t> PointerOperands(const SpirvInstruction& instruction);

/// A literal string that starts at `words`.
std::string_view LiteralText(std::span<const std::uint32_t> words);

}  // namespace tessera::shader
