#include "shader/lower_values.hpp"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <numbers>

#include "base/fail.hpp"
#include "shader/scalar_functions.hpp"

namespace tessera::shader {
namespace {

constexpr float kPi = std::numbers::pi_v<float>, kLog2OfE = std::numbers::log2e_v<float>;
constexpr std::uint32_t kInfinity = 0x7f800000;
constexpr std::uint32_t kMaxValueScalars = 1 << 14;

/// Component `index` of a vector, or a scalar that stands for all components.
Term At(const Terms& terms, std::size_t index) { return terms[terms.size() == 1 ? 0 : index]; }

template <class Function, class... Rest>
Terms Map(Function function, const Terms& first, const Rest&... rest) {
    Terms result(std::max({first.size(), rest.size()...}));
    for (std::size_t index = 0; index < result.size(); ++index)
        result[index] = function(At(first, index), At(rest, index)...);
    return result;
}

Terms Joined(Terms first, const Terms& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Terms Scaled(const Terms& vector, Term factor) {
    return Map([&](Term x) { return x * factor; }, vector);
}

Terms Difference(const Terms& a, const Terms& b) {
    return Map([](Term x, Term y) { return x - y; }, a, b);
}

Term Dot(const Terms& a, const Terms& b) {
    Term sum = a[0] * b[0];
    for (std::size_t index = 1; index < a.size(); ++index) sum = sum + a[index] * b[index];
    return sum;
}

Term Length(const Terms& vector) { return vector.size() == 1 ? Abs(vector[0]) : Sqrt(Dot(vector, vector)); }

// ---- Integers

Term IAbs(Term x) { return Apply(Op::IMax, x, ISub(0u, x)); }
Term SignMask(Term x) { return Apply(Op::Sar, x, 31u); }
Term NegatedIf(Term mask, Term x) { return ISub(x ^ mask, mask); }
Term SDiv(Term a, Term b) { return NegatedIf(SignMask(a ^ b), Apply(Op::UDiv, IAbs(a), IAbs(b))); }
Term SRem(Term a, Term b) { return ISub(a, IMul(SDiv(a, b), b)); }

Term SMod(Term a, Term b) {
    const Term rest = SRem(a, b);
    return IAdd(rest, b & SignMask(rest ^ b) & ~IEqual(rest, 0u));
}

Term UMod(Term a, Term b) {
    const std::uint32_t divisor = b.Known().value_or(0);
    if (std::has_single_bit(divisor)) return a & (divisor - 1);
    const Term rest = ISub(a, IMul(Apply(Op::UDiv, a, b), b));
    // The mask changes nothing, but shows UnsignedToFloat that the number is small.
    return divisor != 0 && divisor < kSignBit ? rest & ~kSignBit : rest;
}

Term UnsignedToFloat(Term x) {
    const Instruction in = x.builder->ir[x.value];
    if (in.op == Op::And || in.op == Op::Shr) {
        const std::optional<std::uint32_t> known = Term{x.builder, in.operands[1]}.Known();
        if (known && (in.op == Op::And ? *known < kSignBit : (*known & 31) != 0)) return ToFloat(x);
    }
    return ToFloat(x >> 16u) * 65536.f + ToFloat(x & 0xffffu);
}

Term ToUnsigned(Term x) {
    return Select(Apply(Op::LessEqual, 0x1p31f, x), ToInt(x - 0x1p31f) ^ kSignBit, ToInt(Max(x, 0.f)));
}

Term BitCount(Term x) {
    x = ISub(x, (x >> 1u) & 0x55555555u);
    x = IAdd(x & 0x33333333u, (x >> 2u) & 0x33333333u);
    return IMul(IAdd(x, x >> 4u) & 0x0f0f0f0fu, 0x01010101u) >> 24u;
}

Term BitReverse(Term x) {
    std::uint32_t mask = ~0u;
    for (std::uint32_t width = 16; width > 0; width /= 2) {
        mask ^= mask << width;
        x = ((x >> width) & mask) | ((x & mask) << width);
    }
    return x;
}

Term HighestBit(Term x) {
    for (std::uint32_t width = 1; width < 32; width *= 2) x = x | (x >> width);
    return ISub(BitCount(x), 1u);
}

Term LowBits(Term count) { return ISub(1u << count, 1u) | ILess(31u, count); }

Term UnsignedHighProduct(Term a, Term b) { return Apply(Op::UMulHigh, a, b); }

Term SignedHighProduct(Term a, Term b) {
    return ISub(UnsignedHighProduct(a, b), IAdd(SignMask(a) & b, SignMask(b) & a));
}

// ---- Functions of one float

Term Floor(Term x) { return Apply(Op::Floor, x); }
Term Exp(Term x) { return Apply(Op::Exp2, x * kLog2OfE); }
Term Log(Term x) { return Apply(Op::Log2, x) * std::numbers::ln2_v<float>; }
Term WithSignOf(Term magnitude, Term x) { return magnitude ^ (x & kSignBit); }

Term Pow(Term x, Term y) {
    const float exponent = std::bit_cast<float>(y.Known().value_or(0));
    if (exponent == 1) return x;
    if (exponent == 2) return x * x;
    if (exponent == 3) return x * x * x;
    if (exponent == 4) return (x * x) * (x * x);
    if (exponent == 5) return (x * x) * (x * x) * x;
    return Apply(Op::Exp2, Apply(Op::Log2, x) * y);
}

Term Atan2(Term y, Term x) {
    const Term ratio = Min(Abs(x), Abs(y)) / Max(Max(Abs(x), Abs(y)), 1e-37f), square = ratio * ratio;
    Term sum = square * -0.00490757923f;
    for (const float coefficient :
         {0.0250281781f, -0.0606007563f, 0.0999490906f, -0.140502099f, 0.199755854f, -0.33332462f})
        sum = (sum + coefficient) * square;
    Term angle = ratio + ratio * sum;
    angle = Select(Less(Abs(x), Abs(y)), kPi / 2 - angle, angle);
    return WithSignOf(Select(Less(x, 0.f), kPi - angle, angle), y);
}

Term OtherLeg(Term x) { return Sqrt(Max((1.f - x) * (1.f + x), 0.f)); }

Term Ldexp(Term x, Term exponent) {
    // In two steps, since a float's own exponent cannot hold the whole range.
    const Term limited = Apply(Op::IMin, Apply(Op::IMax, exponent, std::uint32_t(-252)), 254u);
    const Term half = Apply(Op::Sar, limited, 1u);
    return x * (IAdd(half, 127u) << 23u) * (IAdd(ISub(limited, half), 127u) << 23u);
}

// ---- Packed formats. The half-float conversions are Fabian Giesen's.

Term ToHalf(Term x) {
    const Term size = Abs(x);
    const Term subnormal = ISub(size + 0.5f, 0.5f);
    const Term normal = IAdd(IAdd(size, 0xfffu - (112u << 23)), (size >> 13u) & 1u) >> 13u;
    const Term special = Select(ILess(kInfinity, size), 0x7e00u, 0x7c00u);
    const Term half = Select(ILess(size, 113u << 23), subnormal, Select(ILess(size, 143u << 23), normal, special));
    return half | ((x >> 16u) & 0x8000u);
}

Term FromHalf(Term bits) {
    const Term size = bits & 0x7fffu, widened = IAdd(size << 13u, 112u << 23);
    const Term normal = widened | (ILess(0x7bffu, size) & kInfinity);
    return Select(ILess(size, 0x400u), ToFloat(size) * 0x1p-24f, normal) | ((bits & 0x8000u) << 16u);
}

Term PackNormalised(const Terms& values, bool isSigned) {
    const auto width = std::uint32_t(32 / values.size()), mask = (1u << width) - 1;
    Term word = values[0].builder->Constant(0u);
    for (std::uint32_t index = 0; index < values.size(); ++index) {
        const Term scaled = Clamp(values[index], isSigned ? -1.f : 0.f, 1.f) * float(mask >> int(isSigned));
        word = word | ((ToInt(Apply(Op::Round, scaled)) & mask) << (index * width));
    }
    return word;
}

Terms UnpackNormalised(Term word, std::uint32_t count, bool isSigned) {
    const std::uint32_t width = 32 / count, mask = (1u << width) - 1;
    Terms values;
    for (std::uint32_t index = 0; index < count; ++index) {
        const Term field = Apply(isSigned ? Op::Sar : Op::Shr, word << (32 - (index + 1) * width), 32 - width);
        const Term value = ToFloat(field) / float(mask >> int(isSigned));
        values.push_back(isSigned ? Max(value, -1.f) : value);
    }
    return values;
}

// ---- Matrices, column after column

Terms Product(const Terms& left, const Terms& right, std::size_t inner) {
    const std::size_t rows = left.size() / inner;
    Terms result;
    for (std::size_t first = 0; first < right.size(); first += inner) {
        for (std::size_t row = 0; row < rows; ++row) {
            Term sum = left[row] * right[first];
            for (std::size_t step = 1; step < inner; ++step) sum = sum + left[step * rows + row] * right[first + step];
            result.push_back(sum);
        }
    }
    return result;
}

Term Determinant(const Terms& matrix, std::size_t side);

Term Cofactor(const Terms& matrix, std::size_t side, std::size_t column, std::size_t row) {
    Terms minor;
    for (std::size_t index = 0; index < matrix.size(); ++index)
        if (index / side != column && index % side != row) minor.push_back(matrix[index]);
    const Term determinant = Determinant(minor, side - 1);
    return (column + row) % 2 ? -determinant : determinant;
}

Term Determinant(const Terms& matrix, std::size_t side) {
    if (side == 1) return matrix[0];
    Terms cofactors;
    for (std::size_t row = 0; row < side; ++row) cofactors.push_back(Cofactor(matrix, side, 0, row));
    return Dot(cofactors, matrix);
}

Terms Inverse(const Terms& matrix, std::size_t side) {
    Terms adjugate;
    for (std::size_t index = 0; index < matrix.size(); ++index)
        adjugate.push_back(Cofactor(matrix, side, index % side, index / side));
    return Scaled(adjugate, 1.f / Determinant(matrix, side));
}

// ---- GLSL.std.450

/// No term if the function does not work on each component alone.
Term ComponentFunction(GLSLstd450 function, Term x, Term y, Term z) {
    const Term one = x.builder->Constant(1.f);
    switch (function) {
        case GLSLstd450Round:
        case GLSLstd450RoundEven: return Apply(Op::Round, x);
        case GLSLstd450Trunc: return Apply(Op::Trunc, x);
        case GLSLstd450Floor: return Floor(x);
        case GLSLstd450Ceil: return Apply(Op::Ceil, x);
        case GLSLstd450Fract: return x - Floor(x);
        case GLSLstd450FAbs: return Abs(x);
        case GLSLstd450SAbs: return IAbs(x);
        case GLSLstd450FSign: return (Less(0.f, x) & one) | (Less(x, 0.f) & -1.f);
        case GLSLstd450SSign: return Apply(Op::IMin, Apply(Op::IMax, x, ~0u), 1u);
        case GLSLstd450Radians: return x * (kPi / 180);
        case GLSLstd450Degrees: return x * (180 / kPi);
        case GLSLstd450Sin: return Apply(Op::Sin, x);
        case GLSLstd450Cos: return Apply(Op::Cos, x);
        case GLSLstd450Tan: return Apply(Op::Sin, x) / Apply(Op::Cos, x);
        case GLSLstd450Asin: return Atan2(x, OtherLeg(x));
        case GLSLstd450Acos: return Atan2(OtherLeg(x), x);
        case GLSLstd450Atan: return Atan2(x, one);
        case GLSLstd450Atan2: return Atan2(x, y);
        case GLSLstd450Sinh: return (Exp(x) - Exp(-x)) * 0.5f;
        case GLSLstd450Cosh: return (Exp(x) + Exp(-x)) * 0.5f;
        case GLSLstd450Tanh: return WithSignOf(one - 2.f / (Exp(Abs(x) * 2.f) + one), x);
        case GLSLstd450Asinh: return WithSignOf(Log(Abs(x) + Sqrt(x * x + one)), x);
        case GLSLstd450Acosh: return Log(x + Sqrt(x * x - one));
        case GLSLstd450Atanh: return (Log(one + x) - Log(one - x)) * 0.5f;

        case GLSLstd450Exp: return Exp(x);
        case GLSLstd450Log: return Log(x);
        case GLSLstd450Exp2: return Apply(Op::Exp2, x);
        case GLSLstd450Log2: return Apply(Op::Log2, x);
        case GLSLstd450Sqrt: return Sqrt(x);
        case GLSLstd450InverseSqrt: return one / Sqrt(x);
        case GLSLstd450FMin: return Min(x, y);
        case GLSLstd450FMax: return Max(x, y);
        case GLSLstd450NMin: return Select(Apply(Op::Equal, y, y), Min(x, y), x);
        case GLSLstd450NMax: return Select(Apply(Op::Equal, y, y), Max(x, y), x);
        case GLSLstd450UMin: return Apply(Op::UMin, x, y);
        case GLSLstd450UMax: return Apply(Op::UMax, x, y);
        case GLSLstd450SMin: return Apply(Op::IMin, x, y);
        case GLSLstd450SMax: return Apply(Op::IMax, x, y);
        case GLSLstd450FClamp:
        case GLSLstd450NClamp: return Clamp(x, y, z);
        case GLSLstd450UClamp: return Apply(Op::UMin, Apply(Op::UMax, x, y), z);
        case GLSLstd450SClamp: return Apply(Op::IMin, Apply(Op::IMax, x, y), z);
        // This form is exact at both ends.
        case GLSLstd450FMix: return x * (one - z) + y * z;
        case GLSLstd450Step: return Apply(Op::LessEqual, x, y) & one;
        case GLSLstd450SmoothStep: {
            const Term t = Clamp((z - x) / (y - x), 0.f, one);
            return t * t * (3.f - t * 2.f);
        }
        case GLSLstd450Fma: return x * y + z;
        case GLSLstd450Ldexp: return Ldexp(x, y);
        case GLSLstd450FindILsb: return HighestBit(x & ISub(0u, x));
        case GLSLstd450FindSMsb: return HighestBit(x ^ SignMask(x));
        case GLSLstd450FindUMsb: return HighestBit(x);
        default: return {};
    }
}

Terms Refract(const Terms& incident, const Terms& normal, Term ratio) {
    const Term cosine = Dot(normal, incident), k = 1.f - ratio * ratio * (1.f - cosine * cosine);
    const Terms bent = Difference(Scaled(incident, ratio), Scaled(normal, ratio * cosine + Sqrt(k)));
    return Map([&](Term x) { return x & ~Less(k, 0.f); }, bent);
}

Terms StandardFunction(const Scope& scope, const SpirvInstruction& in) {
    if (const std::string_view set = LiteralText(scope.module[in[0]].operands); set != "GLSL.std.450")
        Fail<NotSupportedError>("the CPU cannot run the instruction set {:?}", set);
    const auto function = GLSLstd450(in[1]);
    const auto argument = [&](std::size_t index) -> const Terms& {
        return scope[in[std::min(2 + index, in.operands.size() - 1)]];
    };
    const Terms &a = argument(0), &b = argument(1), &c = argument(2);
    const auto side = [&] { return scope.module.PartCount(scope.module[in[2]].type); };
    switch (function) {
        case GLSLstd450Pow:
            // With the logarithms side by side, the CPU can overlap them.
            for (const Term x : a) Apply(Op::Log2, x);
            return Map(Pow, a, b);
        case GLSLstd450Length: return {Length(a)};
        case GLSLstd450Distance: return {Length(Difference(a, b))};
        case GLSLstd450Normalize: return Scaled(a, 1.f / Length(a));
        case GLSLstd450Cross: return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
        case GLSLstd450FaceForward: return Map([&](Term x) { return Select(Less(Dot(c, b), 0.f), x, -x); }, a);
        case GLSLstd450Reflect: return Difference(a, Scaled(b, Dot(b, a) * 2.f));
        case GLSLstd450Refract: return Refract(a, b, c[0]);
        case GLSLstd450Determinant: return {Determinant(a, side())};
        case GLSLstd450MatrixInverse: return Inverse(a, side());
        case GLSLstd450ModfStruct:
        case GLSLstd450FrexpStruct: return LowerSplit(a, function == GLSLstd450FrexpStruct);
        case GLSLstd450PackUnorm4x8:
        case GLSLstd450PackUnorm2x16: return {PackNormalised(a, false)};
        case GLSLstd450PackSnorm4x8:
        case GLSLstd450PackSnorm2x16: return {PackNormalised(a, true)};
        case GLSLstd450PackHalf2x16: return {PackHalves(a[0], a[1])};
        case GLSLstd450UnpackUnorm4x8: return UnpackNormalised(a[0], 4, false);
        case GLSLstd450UnpackSnorm4x8: return UnpackNormalised(a[0], 4, true);
        case GLSLstd450UnpackUnorm2x16: return UnpackNormalised(a[0], 2, false);
        case GLSLstd450UnpackSnorm2x16: return UnpackNormalised(a[0], 2, true);
        case GLSLstd450UnpackHalf2x16: return UnpackHalves(a[0]);
        default: break;
    }
    Terms result = Map([&](Term x, Term y, Term z) { return ComponentFunction(function, x, y, z); }, a, b, c);
    if (!result[0]) Fail<NotSupportedError>("the CPU cannot run function {} of GLSL.std.450", in[1]);
    return result;
}

// ---- The core instructions

Term Derivative(Op axis, Term x, bool coarse) {
    if (x.builder->IsInvariant(x)) return x.builder->Constant(0.f);
    const Term fine = x.builder->Share(MakeInstruction(axis, kExplicitDerivative, {x}));
    return coarse ? Apply(Op::QuadFirst, fine) : fine;
}

/// No term if the instruction does not work on each component alone.
Term ComponentOperation(spv::Op op, Term a, Term b, Term c, Term d) {
    using enum Op;
    const auto ordered = [&] { return Apply(Equal, a, a) & Apply(Equal, b, b); };
    const auto width = [&](bool coarse) {
        return Abs(Derivative(AcrossX, a, coarse)) + Abs(Derivative(AcrossY, a, coarse));
    };
    switch (op) {
        case spv::OpFNegate: return -a;
        case spv::OpFAdd: return a + b;
        case spv::OpFSub: return a - b;
        case spv::OpFMul:
        case spv::OpVectorTimesScalar:
        case spv::OpMatrixTimesScalar: return a * b;
        case spv::OpFDiv: return a / b;
        case spv::OpFMod: return a - b * Apply(Floor, a / b);
        case spv::OpFRem: return a - b * Apply(Trunc, a / b);
        case spv::OpSNegate: return Apply(ISub, 0u, a);
        case spv::OpIAdd: return Apply(IAdd, a, b);
        case spv::OpISub: return Apply(ISub, a, b);
        case spv::OpIMul: return Apply(IMul, a, b);
        case spv::OpUDiv: return Apply(UDiv, a, b);
        case spv::OpUMod: return UMod(a, b);
        case spv::OpSDiv: return SDiv(a, b);
        case spv::OpSRem: return SRem(a, b);
        case spv::OpSMod: return SMod(a, b);

        case spv::OpConvertFToS: return Apply(ToInt, a);
        case spv::OpConvertFToU: return ToUnsigned(a);
        case spv::OpConvertSToF: return Apply(ToFloat, a);
        case spv::OpConvertUToF: return UnsignedToFloat(a);
        case spv::OpQuantizeToF16: return FromHalf(ToHalf(a));

        case spv::OpShiftLeftLogical: return a << b;
        case spv::OpShiftRightLogical: return a >> b;
        case spv::OpShiftRightArithmetic: return Apply(Sar, a, b);
        case spv::OpBitwiseAnd: return a & b;
        case spv::OpLogicalAnd: return Apply(Both, a, b);
        case spv::OpBitwiseOr:
        case spv::OpLogicalOr: return a | b;
        case spv::OpBitwiseXor:
        case spv::OpLogicalNotEqual: return a ^ b;
        case spv::OpLogicalEqual: return ~(a ^ b);
        case spv::OpNot:
        case spv::OpLogicalNot: return ~a;
        case spv::OpBitCount: return BitCount(a);
        case spv::OpBitReverse: return BitReverse(a);
        case spv::OpBitFieldInsert: return a ^ ((a ^ (b << c)) & (LowBits(d) << c));
        case spv::OpBitFieldUExtract: return (a >> b) & LowBits(c);
        case spv::OpBitFieldSExtract:
            return Apply(Sar, a << Apply(ISub, 32u, Apply(IAdd, b, c)), Apply(ISub, 32u, c)) & Apply(ILess, 0u, c);
        case spv::OpSelect: return Apply(Select, a, b, c);

        case spv::OpIEqual: return Apply(IEqual, a, b);
        case spv::OpINotEqual: return ~Apply(IEqual, a, b);
        case spv::OpSLessThan: return Apply(ILess, a, b);
        case spv::OpSGreaterThan: return Apply(ILess, b, a);
        case spv::OpSLessThanEqual: return ~Apply(ILess, b, a);
        case spv::OpSGreaterThanEqual: return ~Apply(ILess, a, b);
        case spv::OpULessThan: return ULess(a, b);
        case spv::OpUGreaterThan: return ULess(b, a);
        case spv::OpULessThanEqual: return ~ULess(b, a);
        case spv::OpUGreaterThanEqual: return ~ULess(a, b);
        case spv::OpFOrdEqual: return Apply(Equal, a, b);
        case spv::OpFUnordNotEqual: return ~Apply(Equal, a, b);
        case spv::OpFOrdNotEqual: return ~Apply(Equal, a, b) & ordered();
        case spv::OpFUnordEqual: return Apply(Equal, a, b) | ~ordered();
        case spv::OpFOrdLessThan: return Apply(Less, a, b);
        case spv::OpFOrdGreaterThan: return Apply(Less, b, a);
        case spv::OpFOrdLessThanEqual: return Apply(LessEqual, a, b);
        case spv::OpFOrdGreaterThanEqual: return Apply(LessEqual, b, a);
        case spv::OpFUnordLessThan: return ~Apply(LessEqual, b, a);
        case spv::OpFUnordGreaterThan: return ~Apply(LessEqual, a, b);
        case spv::OpFUnordLessThanEqual: return ~Apply(Less, b, a);
        case spv::OpFUnordGreaterThanEqual: return ~Apply(Less, a, b);
        case spv::OpIsNan: return ~Apply(Equal, a, a);
        case spv::OpIsInf: return Apply(IEqual, Abs(a), kInfinity);

        case spv::OpDPdx:
        case spv::OpDPdxFine:
        case spv::OpDPdxCoarse: return Derivative(AcrossX, a, op == spv::OpDPdxCoarse);
        case spv::OpDPdy:
        case spv::OpDPdyFine:
        case spv::OpDPdyCoarse: return Derivative(AcrossY, a, op == spv::OpDPdyCoarse);
        case spv::OpFwidth:
        case spv::OpFwidthFine:
        case spv::OpFwidthCoarse: return width(op == spv::OpFwidthCoarse);
        default: return {};
    }
}

/// Where the part that `indices` lead to starts among the scalars of a `type`.
std::ptrdiff_t PositionOf(const SpirvModule& module, spv::Id type, std::span<const std::uint32_t> indices) {
    std::ptrdiff_t position = 0;
    for (const std::uint32_t index : indices) {
        position += module.ScalarsBefore(type, index);
        type = module.PartType(type, index);
    }
    return position;
}

/// Nothing if the instruction does not just move scalars about.
std::optional<Terms> Rearrange(const Scope& scope, const SpirvInstruction& in) {
    const SpirvModule& module = scope.module;
    Terms result;
    switch (in.op) {
        case spv::OpUndef:
        case spv::OpConstantNull: return scope.Zeros(in.type);
        case spv::OpCopyObject:
        case spv::OpBitcast:
        case spv::OpImage: return scope[in[0]];
        case spv::OpConstantComposite:
        case spv::OpSpecConstantComposite:
        case spv::OpCompositeConstruct:
            for (const spv::Id part : in.operands) result.insert(result.end(), scope[part].begin(), scope[part].end());
            return result;
        case spv::OpCompositeExtract: {
            const auto first = scope[in[0]].begin() + PositionOf(module, module[in[0]].type, in.operands.subspan(1));
            return Terms(first, first + module.ScalarCount(in.type));
        }
        case spv::OpCompositeInsert:
            result = scope[in[1]];
            std::ranges::copy(scope[in[0]], result.begin() + PositionOf(module, in.type, in.operands.subspan(2)));
            return result;
        case spv::OpVectorShuffle: {
            const Terms both = Joined(scope[in[0]], scope[in[1]]);
            for (const std::uint32_t index : in.operands.subspan(2))
                result.push_back(both[index < both.size() ? index : 0]);
            return result;
        }
        case spv::OpVectorExtractDynamic:
            result = {scope[in[0]][0]};
            for (std::uint32_t index = 1; index < scope[in[0]].size(); ++index)
                result[0] = Select(IEqual(scope[in[1]][0], index), scope[in[0]][index], result[0]);
            return result;
        case spv::OpVectorInsertDynamic:
            result = scope[in[0]];
            for (std::uint32_t index = 0; index < result.size(); ++index)
                result[index] = Select(IEqual(scope[in[2]][0], index), scope[in[1]][0], result[index]);
            return result;
        case spv::OpTranspose: {
            const Terms& matrix = scope[in[0]];
            const std::size_t rows = module.PartCount(in.type), columns = matrix.size() / rows;
            for (std::size_t index = 0; index < matrix.size(); ++index)
                result.push_back(matrix[index % columns * rows + index / columns]);
            return result;
        }
        default: return std::nullopt;
    }
}

void CheckSize(const SpirvModule& module, spv::Id type) {
    if (module.ScalarCount(type) > kMaxValueScalars)
        Fail<NotSupportedError>("the CPU cannot run a shader with a value of more than {} scalars", kMaxValueScalars);
}

}  // namespace

Terms Scope::Zeros(spv::Id type) const {
    CheckSize(module, type);
    return Terms(module.ScalarCount(type), builder.Constant(0u));
}

Terms LowerValue(const Scope& scope, const SpirvInstruction& in) {
    CheckSize(scope.module, in.type);
    if (std::optional<Terms> moved = Rearrange(scope, in)) return *std::move(moved);
    if (in.op == spv::OpExtInst) return StandardFunction(scope, in);

    const auto refuse = [&] { Fail<NotSupportedError>("the CPU cannot run SPIR-V opcode {}", int(in.op)); };
    const auto argument = [&](std::size_t index) -> const Terms& {
        const spv::Id id = in.operands.empty() ? 0 : in[std::min(index, in.operands.size() - 1)];
        if (id >= scope.values.size() || scope[id].empty()) refuse();
        return scope[id];
    };
    const Terms &a = argument(0), &b = argument(1);
    const auto pairs = [&](Op low, auto high) {
        return Joined(Map([&](Term x, Term y) { return Apply(low, x, y); }, a, b), Map(high, a, b));
    };
    switch (in.op) {
        case spv::OpDot: return {Dot(a, b)};
        case spv::OpMatrixTimesVector: return Product(a, b, b.size());
        case spv::OpVectorTimesMatrix: return Product(a, b, a.size());
        case spv::OpMatrixTimesMatrix: return Product(a, b, b.size() / scope.module.PartCount(in.type));
        case spv::OpOuterProduct: return Product(a, b, 1);
        case spv::OpIAddCarry: return pairs(Op::IAdd, [](Term x, Term y) { return ULess(IAdd(x, y), x) & 1u; });
        case spv::OpISubBorrow: return pairs(Op::ISub, [](Term x, Term y) { return ULess(x, y) & 1u; });
        case spv::OpUMulExtended: return pairs(Op::IMul, UnsignedHighProduct);
        case spv::OpSMulExtended: return pairs(Op::IMul, SignedHighProduct);
        case spv::OpAny:
        case spv::OpAll: {
            Term result = a[0];
            for (const Term next : a) result = in.op == spv::OpAny ? result | next : Both(result, next);
            return {result};
        }
        default: break;
    }
    if (!ComponentOperation(in.op, a[0], b[0], argument(2)[0], argument(3)[0])) refuse();
    return Map([&](auto... terms) { return ComponentOperation(in.op, terms...); }, a, b, argument(2), argument(3));
}

Terms LowerSplit(const Terms& x, bool exponent) {
    if (!exponent) {
        const Terms whole = Map([](Term value) { return Apply(Op::Trunc, value); }, x);
        return Joined(Difference(x, whole), whole);
    }
    const auto unlessZero = [](Term value, Term result) { return result & ILess(0x7fffffu, Abs(value)); };
    return Joined(Map([&](Term value) { return unlessZero(value, (value & ~kInfinity) | 0.5f); }, x),
                  Map([&](Term value) { return unlessZero(value, ISub(Abs(value) >> 23u, 126u)); }, x));
}

Term PackUnorm4(const Terms& values) { return PackNormalised(values, false); }
Terms UnpackUnorm4(Term word) { return UnpackNormalised(word, 4, false); }
Term PackHalves(Term low, Term high) { return ToHalf(low) | (ToHalf(high) << 16u); }
Terms UnpackHalves(Term word) { return {FromHalf(word), FromHalf(word >> 16u)}; }

namespace {

float Folded(GLSLstd450 function, float x, float y = 0) {
    Builder builder;
    return std::bit_cast<float>(
        ComponentFunction(function, builder.Constant(x), builder.Constant(y), {}).Known().value_or(0));
}

}  // namespace

float scalar::Exp2(float x) { return Folded(GLSLstd450Exp2, x); }
float scalar::Log2(float x) { return Folded(GLSLstd450Log2, x); }
float scalar::Asin(float x) { return Folded(GLSLstd450Asin, x); }
float scalar::Acos(float x) { return Folded(GLSLstd450Acos, x); }
float scalar::Atan2(float y, float x) { return Folded(GLSLstd450Atan2, y, x); }

}  // namespace tessera::shader
