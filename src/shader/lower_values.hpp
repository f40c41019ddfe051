// The instructions of SPIR-V that only compute a value. Every value is a flat list of its scalars.
#pragma once

#include "shader/builder.hpp"
#include "shader/spirv_module.hpp"

namespace tessera::shader {

struct Scope {
    const SpirvModule& module;
    Builder& builder;
    /// For each id. That of a sampler or an image is its binding.
    std::vector<Terms> values;

    const Terms& operator[](spv::Id id) const { return values[id]; }
    Terms Zeros(spv::Id type) const;
};

/// Arithmetic, logic, composites and the GLSL.std.450 functions. Refuses any other instruction by name.
Terms LowerValue(const Scope& scope, const SpirvInstruction& instruction);

/// Splits each of `x` as modf or frexp does. The second parts follow all the first ones.
Terms LowerSplit(const Terms& x, bool exponent);

/// Anything that reads or asks about a sampled texture.
Terms LowerSampling(const Scope& scope, const SpirvInstruction& instruction);

// Storage formats, as words.
Term PackUnorm4(const Terms& values);
Terms UnpackUnorm4(Term word);
Term PackHalves(Term low, Term high);
Terms UnpackHalves(Term word);

}  // namespace tessera::shader
