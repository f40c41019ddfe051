#include "shader/integer_inputs.hpp"

#include <set>

#include "base/fail.hpp"
#include "shader/spirv_editor.hpp"

namespace tessera::shader {

Words WithFloatInputs(std::span<const std::uint32_t> vertex) {
    const SpirvModule module(vertex);
    // The variables, and then the pointers into them.
    std::set<spv::Id> pointers;
    for (const spv::Id variable : module.Globals(spv::StorageClassInput)) {
        const spv::Id type = module.PointeeOf(variable);
        const spv::Id scalar = module[type].op == spv::OpTypeVector ? module.PartType(type) : type;
        if (module[scalar].op == spv::OpTypeInt && !module.Decoration(variable, spv::DecorationBuiltIn))
            pointers.insert(variable);
    }
    if (pointers.empty()) return {vertex.begin(), vertex.end()};

    SpirvEditor editor(module);
    const auto floats = [&](spv::Id type) {
        const spv::Id scalar = editor.Declare(spv::OpTypeFloat, 0, {32});
        return module.PartCount(type) ? editor.Declare(spv::OpTypeVector, 0, {scalar, module.PartCount(type)}) : scalar;
    };
    const auto pointerType = [&](spv::Id pointer) {
        return editor.PointerType(spv::StorageClassInput, floats(module.PointeeOf(pointer)));
    };
    for (const spv::Id variable : pointers) {
        editor.CodeOf(module[variable]).clear();
        editor.Add(spv::OpVariable, {pointerType(variable), variable, spv::StorageClassInput});
    }
    for (const SpirvInstruction& in : module.Instructions()) {
        for (const spv::Id pointer : PointerOperands(in)) {
            if (!pointers.contains(pointer)) continue;
            Words& code = editor.CodeOf(in);
            if (in.op == spv::OpLoad) {
                const spv::Id value = editor.NewId();
                const bool isSigned = module.ScalarTypeOf(in.type) == ScalarType::Int;
                code = Encode({spv::OpLoad, floats(in.type), value, in.operands});
                Write(code, isSigned ? spv::OpConvertFToS : spv::OpConvertFToU, {in.type, in.result, value});
            } else if (in.op == spv::OpAccessChain || in.op == spv::OpInBoundsAccessChain) {
                code[1] = pointerType(in.result);
                pointers.insert(in.result);
            } else {
                Fail<NotSupportedError>("the integer vertex input {:?} can only be loaded", module.Name(pointer));
            }
        }
    }
    return editor.Finish();
}

}  // namespace tessera::shader
