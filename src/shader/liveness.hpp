// Which variants of a program need each instruction.
#pragma once

#include <bitset>
#include <span>

#include "shader/ir.hpp"
#include "shader/link.hpp"

namespace tessera::shader {

using VariantSet = std::bitset<kMaxVariants>;

class Liveness {
public:
    /// `rowsRead` has, for each variant, the kLocationRows outputs that the next stage reads. Empty means all.
    Liveness(const Ir& ir, const VariantSet& variants, std::span<const std::uint64_t> rowsRead = {});

    const VariantSet& All() const { return all_; }
    const VariantSet& Live(Value value) const { return live_[std::size_t(value)]; }
    /// The variants in which a truth value is known to be true in every lane.
    const VariantSet& True(Value value) const { return true_[std::size_t(value)]; }
    /// Whether each of `variants` knows the truth value.
    bool IsDecided(Value value, const VariantSet& variants) const {
        return (variants & ~(True(value) | False(value))).none();
    }

    /// All but the sizes of the scratch rows and the constants.
    KernelInfo Describe(std::size_t variant) const;

private:
    const VariantSet& False(Value value) const { return false_[std::size_t(value)]; }
    void FindTruths();
    void MarkEffects(std::span<const std::uint64_t> rowsRead);
    bool Propagate();
    bool OrdersGroups(std::size_t variant) const;
    SlopeNeeds SlopesOf(const Instruction& sample, std::size_t variant) const;

    const Ir& ir_;
    VariantSet all_;
    std::vector<VariantSet> live_, true_, false_;
};

}  // namespace tessera::shader
