// Runs a shader's functions on terms instead of numbers, which inlines calls, unrolls loops and turns branches into
// Selects.
#pragma once

#include <set>

#include "shader/lower_memory.hpp"

namespace tessera::shader {

class Flow {
public:
    /// The scope must already hold the module's constants.
    Flow(Scope& scope, const Reflection& reflection);

    Memory& Variables() { return memory_; }
    void RunEntryPoint() { Call(scope_.module.EntryPoint()[1]); }
    /// True in the lanes that have been discarded.
    Term Discarded() const { return discarded_; }

private:
    struct Block {
        std::span<const SpirvInstruction> code;
        /// Where the selection or loop that starts here ends; 0 if none starts.
        std::size_t merge = 0;
        bool startsLoop = false;
        /// Values that the loop which ends here defines, and that are used from here on.
        std::vector<spv::Id> escaping{};
    };

    struct Function {
        std::vector<spv::Id> parameters;
        /// Each comes after all that can reach it, loops apart. One past the last stands for the caller.
        std::vector<Block> blocks;
        std::unordered_map<spv::Id, std::size_t> indexOfLabel;
        /// Its own slots, which start with the return value.
        std::size_t firstSlot = 0, endSlot = 0;
    };

    /// Some lanes on their way to a block.
    struct Edge {
        /// Conditions that all hold in just those lanes, among the ones that run this turn of the innermost loop.
        Terms path;
        Terms slots;
    };

    /// The state at the start of a construct. If no lanes have gone elsewhere by its end, they have this path again.
    struct Departure {
        Terms path;
        std::size_t elsewhere = 0;
    };

    /// One call of a function, or one attempt at a loop.
    struct Frame {
        const Function& function;
        std::map<std::size_t, std::vector<Edge>> waiting{};
        std::map<std::size_t, Departure> departures{};
    };

    /// What an attempt at a loop must put back if it is given up.
    struct Mark {
        Value size;
        Term discarded;
        std::size_t discards;
    };

    void ReadFunction(std::span<const SpirvInstruction> code);
    void OrderBlocks(Function& function, std::span<const SpirvInstruction> code) const;
    void KeepEscapingValues(Function& function);

    Terms Call(spv::Id id);
    void RunBlocks(Frame& frame, std::size_t first, std::size_t end);
    void RunBlock(Frame& frame, std::size_t index);
    void Execute(const SpirvInstruction& instruction);
    void Terminate(Frame& frame, std::size_t index);
    void Follow(Frame& frame, spv::Id from, spv::Id to, Term condition);
    void Depart(Frame& frame, std::size_t merge) const;
    bool Arrive(Frame& frame, std::size_t index);
    Edge Merge(std::vector<Edge> edges) const;

    void RunTurn(Frame& loop, std::size_t header);
    bool TryUnrolling(Frame& frame, std::size_t header);
    bool TryLooping(Frame& frame, std::size_t header);
    Term Accumulate(Term taken, Term value);
    void Rewind(const Mark& mark, Edge entry);

    Term Conjunction(std::span<const Term> conditions) const;
    Term Lanes() const { return Both(loopLanes_, Conjunction(here_.path)); }
    std::size_t Elsewhere(const Frame& frame) const;
    Terms ReadSlots(std::size_t first, spv::Id type) const;

    Scope& scope_;
    Builder& builder_;
    Edge here_;
    Memory memory_;
    std::unordered_map<spv::Id, Function> functions_;
    /// The first slots of OpPhi results, and of values that escape from loops.
    std::unordered_map<spv::Id, std::size_t> phiSlots_, escapeSlots_;
    /// What has been learnt of each loop, so that nested ones are not tried over and over.
    std::set<const Block*> rolled_;
    std::map<const Block*, std::set<std::size_t>> carriedSlots_;
    /// The lanes that run this turn of the innermost loop, and those of them that it has discarded.
    Term loopLanes_, discarded_;
    std::size_t discards_ = 0, work_ = 0;
    int depth_ = 0;
};

}  // namespace tessera::shader
