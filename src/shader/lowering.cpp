#include "shader/lowering.hpp"

#include "base/fail.hpp"
#include "shader/lower_flow.hpp"

namespace tessera::shader {
namespace {

void CheckCapability(spv::Capability capability) {
    const auto refuse = [](std::string_view what) { Fail<NotSupportedError>("the CPU cannot run {}", what); };
    switch (capability) {
        case spv::CapabilityMatrix:
        case spv::CapabilityShader:
        case spv::CapabilityImageQuery:
        case spv::CapabilityDerivativeControl:
        case spv::CapabilityImageGatherExtended:
        case spv::CapabilityStorageImageExtendedFormats: return;
        case spv::CapabilityFloat64: return refuse("double precision");
        case spv::CapabilityFloat16: return refuse("float16_t");
        case spv::CapabilityInt64: return refuse("64-bit integers");
        case spv::CapabilityInt16:
        case spv::CapabilityInt8: return refuse("8-bit or 16-bit integers");
        case spv::CapabilityClipDistance: return refuse("gl_ClipDistance");
        case spv::CapabilityCullDistance: return refuse("gl_CullDistance");
        case spv::CapabilityGeometry: return refuse("gl_PrimitiveID or gl_Layer");
        case spv::CapabilitySampleRateShading: return refuse("per-sample shading (gl_SampleID, or `sample` inputs)");
        case spv::CapabilityInterpolationFunction: return refuse("interpolateAtCentroid, AtSample or AtOffset");
        case spv::CapabilityDrawParameters: return refuse("gl_BaseVertex, gl_BaseInstance or gl_DrawID");
        default: return refuse(fmt::format("SPIR-V capability {}", int(capability)));
    }
}

/// Checks the module's declarations, and works out its constants.
void ReadDeclarations(Scope& scope, std::optional<std::uint32_t> variant) {
    Builder& builder = scope.builder;
    for (const SpirvInstruction& in : scope.module.Instructions()) {
        Terms& value = scope.values[in.result];
        switch (in.op) {
            case spv::OpCapability: CheckCapability(spv::Capability(in[0])); break;
            case spv::OpConstantTrue:
            case spv::OpSpecConstantTrue: value = {builder.Constant(kTrue)}; break;
            case spv::OpConstantFalse:
            case spv::OpSpecConstantFalse: value = {builder.Constant(kFalse)}; break;
            case spv::OpConstant:
            case spv::OpSpecConstant:
                if (scope.module.Decoration(in.result, spv::DecorationSpecId) != 0u) value = {builder.Constant(in[0])};
                else value = {variant ? builder.Constant(*variant) : builder.Leaf(Op::Variant)};
                break;
            case spv::OpDecorate:
                // The first is `precise`. The second marks variants: a zero that is known in one of them alone would
                // make the interpreter differ from the kernel that is generated for them all.
                if (in[1] == spv::DecorationNoContraction || (in[1] == spv::DecorationSpecId && in[2] == 0))
                    builder.foldsZeros = false;
                break;
            case spv::OpSpecConstantOp:
                value = LowerValue(scope, {spv::Op(in[0]), in.type, in.result, in.operands.subspan(1)});
                break;
            case spv::OpUndef:
            case spv::OpConstantNull:
            case spv::OpConstantComposite:
            case spv::OpSpecConstantComposite: value = LowerValue(scope, in); break;
            case spv::OpFunction: return;
            default: break;
        }
    }
}

/// Connects a stage's input and output variables to the rows of a batch.
class Interface {
public:
    Interface(Scope& scope, const Reflection& reflection, Memory& memory)
        : module_(scope.module), builder_(scope.builder), reflection_(reflection), memory_(memory) {}

    void ReadInputs() {
        for (const spv::Id variable : module_.Globals(spv::StorageClassInput)) {
            if (!module_.IsUsed(variable)) continue;
            Terms value;
            for (const InterfaceScalar& scalar : module_.Interface(variable)) value.push_back(Input(variable, scalar));
            memory_.Store(variable, value);
        }
        for (const spv::Id variable : module_.Globals(spv::StorageClassOutput))
            if (module_.Decoration(variable, spv::DecorationBuiltIn) == spv::BuiltInFragDepth)
                memory_.Store(variable, {Row(kFragCoordRow + 2)});
    }

    void WriteOutputs(Term discarded) {
        const Stage stage = builder_.ir.stage;
        std::array<Term, kOutputRows> rows{};
        const auto fill = [&](int first) {
            for (int index = 0; index < 4; ++index) rows[first + index] = builder_.Constant(index == 3 ? 1.f : 0.f);
        };
        if (stage == Stage::Vertex) fill(kPositionRow);
        for (int target = 0; stage == Stage::Fragment && reflection_.colorOutputs >> target; ++target)
            if (reflection_.colorOutputs >> target & 1) fill(4 * target);
        if (discarded.Known() != kFalse) rows[kDiscardRow] = discarded;

        for (const spv::Id variable : module_.Globals(spv::StorageClassOutput)) {
            if (stage == Stage::Fragment && !module_.IsUsed(variable)) continue;
            const Terms value = memory_.Load(variable);
            for (std::size_t index = 0; const InterfaceScalar& scalar : module_.Interface(variable)) {
                const Term term = value[index++];
                if (!scalar.builtIn) rows[scalar.row] = term;
                else if (scalar.builtIn == spv::BuiltInPosition) rows[kPositionRow + scalar.row] = term;
                else if (scalar.builtIn == spv::BuiltInFragDepth) rows[kFragDepthRow] = term;
                else if (stage == Stage::Fragment) Refuse(variable);
            }
        }
        for (std::uint32_t row = 0; row < rows.size(); ++row)
            if (rows[row]) builder_.Append(MakeInstruction(Op::Output, row, {rows[row]}));
    }

private:
    Term Row(int row) const { return builder_.Leaf(Op::Input, std::uint32_t(row)); }

    [[noreturn]] void Refuse(spv::Id variable) const {
        Fail<NotSupportedError>("the CPU cannot run a shader that uses the built-in {:?}", module_.Name(variable));
    }

    Term Input(spv::Id variable, const InterfaceScalar& scalar) const {
        const int row = scalar.row;
        if (!scalar.builtIn) {
            if (builder_.ir.stage == Stage::Compute) Refuse(variable);
            builder_.ir.flatInputs |= std::uint64_t(scalar.flat) << row;
            builder_.ir.screenLinearInputs |= std::uint64_t(scalar.screenLinear) << row;
            return Row(row);
        }
        switch (*scalar.builtIn) {
            case spv::BuiltInVertexIndex: return Row(kVertexIndexRow);
            case spv::BuiltInInstanceIndex: return Row(kInstanceIndexRow);
            case spv::BuiltInFragCoord: return Row(kFragCoordRow + row);
            case spv::BuiltInFrontFacing: return Row(kFrontFacingRow);
            case spv::BuiltInLocalInvocationId: return Row(kLocalIdRow + row);
            case spv::BuiltInLocalInvocationIndex: return Row(kLocalIndexRow);
            case spv::BuiltInWorkgroupId: return Row(kGroupIdRow + row);
            case spv::BuiltInNumWorkgroups: return Row(kGroupCountRow + row);
            case spv::BuiltInGlobalInvocationId:
                return IAdd(IMul(Row(kGroupIdRow + row), reflection_.groupSize.at(row)), Row(kLocalIdRow + row));
            default: Refuse(variable);
        }
    }

    const SpirvModule& module_;
    Builder& builder_;
    const Reflection& reflection_;
    Memory& memory_;
};

}  // namespace

Ir Lower(const Program& program, Stage stage, std::optional<std::uint32_t> variant) {
    const SpirvModule module(stage == Stage::Vertex     ? program.vertex
                             : stage == Stage::Fragment ? program.fragment
                                                        : program.compute);
    Builder builder;
    builder.ir.stage = stage;
    builder.ir.uniformBytes = program.reflection.uniformBytes;
    Scope scope{module, builder, std::vector<Terms>(module.Bound())};
    ReadDeclarations(scope, variant);

    Flow flow(scope, program.reflection);
    Interface rows(scope, program.reflection, flow.Variables());
    rows.ReadInputs();
    flow.RunEntryPoint();
    rows.WriteOutputs(flow.Discarded());
    return std::move(builder.ir);
}

}  // namespace tessera::shader
