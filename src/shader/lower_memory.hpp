// A shader's variables, and the instructions that reach them through pointers.
//
// Small variables never exist at run time: each of their scalars has a slot, which holds the term last stored there.
#pragma once

#include <functional>
#include <unordered_map>

#include "shader/lower_values.hpp"

namespace tessera::shader {

class Memory {
public:
    /// `slots` are those at the point being lowered, and `lanes` gives the lanes that reach it.
    Memory(Scope& scope, const Reflection& reflection, Terms& slots, std::function<Term()> lanes);

    /// Gives the first of some new slots for a `type`. Only before any code is lowered.
    std::size_t AddSlots(spv::Id type);
    /// Finds a variable its place. Only before any code is lowered, and after the constants.
    void Declare(const SpirvInstruction& variable);
    /// Gives a variable its first value.
    void Initialise(const SpirvInstruction& variable);

    /// False if the instruction has nothing to do with memory.
    bool Execute(const SpirvInstruction& instruction);
    Terms Load(spv::Id pointer);
    void Store(spv::Id pointer, Terms value);
    /// Makes `alias` point where `id` does. False if `id` is not a pointer.
    bool Alias(spv::Id alias, spv::Id id);

private:
    enum class Space { Slots, Table, Uniform, Storage, Shared, Private, Handle };

    /// An offset that applies in the lanes where the condition holds.
    struct Choice {
        Term condition;
        std::uint32_t offset;
    };

    /// Offsets are in bytes, and a slot counts as four.
    struct Pointer {
        Space space = Space::Slots;
        spv::Id type = 0;
        std::uint32_t resource = 0, offset = 0;
        /// Computed indices give an offset to add or, where that cannot be done, a choice of offsets.
        Term computed{};
        std::vector<Choice> choices{};
        /// Within a matrix of a block.
        std::uint32_t columnStride = 0, rowStride = 4;
    };

    /// How many stores can reach a variable, and what the last one stores if that is the whole of it.
    struct Writes {
        int count = 0;
        spv::Id whole = 0;
    };

    void CountWrites();
    Pointer Place(const SpirvInstruction& variable);
    const Pointer& Find(spv::Id id) const;
    std::uint32_t StrideOf(const Pointer& pointer) const;
    void Enter(Pointer& pointer, std::uint32_t part) const;
    void Index(Pointer& pointer, Term index) const;
    void ListOffsets(const Pointer& pointer, std::vector<std::uint32_t>& offsets) const;
    std::vector<std::uint32_t> OffsetsOf(const Pointer& pointer) const;
    Term LoadWord(const Pointer& pointer, std::uint32_t offset);
    static bool IsInMemory(const Pointer& pointer) {
        return pointer.space >= Space::Storage && pointer.space <= Space::Private;
    }
    /// A load takes only their number from `words`.
    Term Call(MemoryAction action, const Pointer& pointer, std::uint32_t offset, std::span<const Term> words,
              Term comparand = {});
    void Transfer(MemoryAction action, const Pointer& pointer, std::span<const std::uint32_t> offsets,
                  std::span<Term> words);
    Term Atomic(const SpirvInstruction& instruction);
    Term Fact(std::uint32_t resource, StorageFactKind kind) const;
    const StorageResource& ImageAt(Term binding) const;
    Pointer TexelAt(Term binding, const Terms& place) const;
    Terms AccessImage(const SpirvInstruction& instruction);

    Scope& scope_;
    const SpirvModule& module_;
    Builder& builder_;
    const Reflection& reflection_;
    Terms& slots_;
    std::function<Term()> lanes_;
    std::unordered_map<spv::Id, Pointer> pointers_;
    std::unordered_map<spv::Id, Writes> writes_;
    std::unordered_map<spv::Id, std::uint32_t> tableOffsets_;
    std::uint32_t sharedBytes_ = 0;
};

}  // namespace tessera::shader
