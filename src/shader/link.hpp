// Makes a Program of SPIR-V modules.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "shader/program.hpp"
#include "tessera/capabilities.hpp"

namespace tessera::shader {

inline constexpr int kMaxVariants = 512;
inline constexpr int kStorageSlots = 16;
inline constexpr std::uint32_t kMaxUniformBlockBytes = 1 << 16, kMaxSharedBytes = 1 << 15;
inline constexpr std::uint32_t kMaxGroupInvocations = 1024;

/// The block that loose uniforms form, and the constant array that holds the first bits of each of its scalars.
inline constexpr std::string_view kGlobalsBlock = "Globals", kInitialGlobals = "tesseraInitialGlobals";

/// Either `compute`, or both of the others. A sampler's binding is its texture slot, and a storage resource's its
/// storage slot. Descriptor sets and the bindings of uniform blocks are ignored: blocks are matched by name.
struct SpirvStages {
    std::span<const std::uint32_t> vertex{}, fragment{}, compute{};
};

/// Reflects the modules, which must be valid, and renumbers their resources as program.hpp says. Throws LoadError if
/// the stages do not fit together, and NotSupportedError for a resource that no renderer has.
Program Link(const SpirvStages& stages);

/// Says which formats a shader can declare for a storage image.
void DescribeStorageFormats(CapabilityProfile& profile);

/// The value of specialisation constant 1, `variantCount`, or 1 if there is none.
int VariantCount(const Program& program);

}  // namespace tessera::shader
