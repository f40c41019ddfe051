// The parts of compiler.hpp that SPIRV-Tools does.
#include <algorithm>
#include <spirv-tools/libspirv.hpp>
#include <spirv-tools/optimizer.hpp>

#include "base/fail.hpp"
#include "shader/compiler.hpp"
#include "shader/spirv_editor.hpp"

namespace tessera::shader {
namespace {

spvtools::MessageConsumer KeepFirstLine(std::string& reason) {
    return [&reason](spv_message_level_t, const char*, const spv_position_t&, std::string_view message) {
        if (reason.empty()) reason = message.substr(0, message.find('\n'));
    };
}

Words Optimised(const Words& words, auto... passes) {
    std::string reason;
    spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_0);
    optimizer.SetMessageConsumer(KeepFirstLine(reason));
    (optimizer.RegisterPass(std::move(passes)), ...);
    Words result;
    if (!optimizer.Run(words.data(), words.size(), &result))
        Fail<NotSupportedError>("the shader's arrays of samplers or images cannot be taken apart: {:?}", reason);
    return result;
}

/// The pass that writes the switches leaves the old pointers behind, unused. Dead code elimination would take them, but
/// also every uniform that the shader does not read.
Words WithoutComputedIndices(const Words& words) {
    const SpirvModule module(words);
    SpirvEditor editor(module);
    for (const SpirvInstruction& in : module.Instructions())
        if ((in.op == spv::OpAccessChain || in.op == spv::OpInBoundsAccessChain) && in.operands.size() == 2 &&
            module[in.type][0] == spv::StorageClassUniformConstant && module[in[1]].op != spv::OpConstant)
            editor.CodeOf(in).back() = editor.Uint(0);
    return editor.Finish();
}

}  // namespace

void ValidateSpirv(std::span<const std::uint32_t> words) {
    if (words.size_bytes() > kMaxShaderBytes) Fail<LoadError>("the SPIR-V has more than {} bytes", kMaxShaderBytes);
    // The validator would accept the other byte order too.
    if (words.empty() || words[0] != spv::MagicNumber) Fail<LoadError>("the shader is not SPIR-V");
    std::string reason;
    spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_0);
    tools.SetMessageConsumer(KeepFirstLine(reason));
    if (!tools.Validate(words.data(), words.size()))
        Fail<LoadError>("the SPIR-V is not valid for Vulkan 1.0: {:?}", reason);
}

std::vector<std::uint32_t> SplitResourceArrays(std::span<const std::uint32_t> words) {
    Words result(words.begin(), words.end());
    if (words.empty()) return result;
    const SpirvModule module(words);
    const auto isArray = [&](spv::Id variable) { return module[module.PointeeOf(variable)].op == spv::OpTypeArray; };
    const std::vector<spv::Id> opaque = module.Globals(spv::StorageClassUniformConstant);
    // Link refuses arrays of blocks, which the passes would split too.
    if (std::ranges::none_of(opaque, isArray) ||
        std::ranges::any_of(module.Globals(spv::StorageClassUniform), isArray) ||
        std::ranges::any_of(module.Globals(spv::StorageClassStorageBuffer), isArray))
        return result;
    for (const spv::Id variable : opaque)
        if (module.ScalarCount(module.PointeeOf(variable)) > kTextureSlots + kVertexTextureSlots)
            Fail<NotSupportedError>("the array {:?} has more elements than there are slots", module.Name(variable));
    CheckLimits(module);

    using namespace spvtools;
    result = Optimised(result, CreateWrapOpKillPass(), CreateDeadBranchElimPass(), CreateMergeReturnPass(),
                       CreateInlineExhaustivePass(), CreateEliminateDeadFunctionsPass(),
                       CreateReplaceDescArrayAccessUsingVarIndexPass());
    result = Optimised(WithoutComputedIndices(result), CreateDescriptorScalarReplacementPass());
    ValidateSpirv(result);
    return result;
}

}  // namespace tessera::shader
