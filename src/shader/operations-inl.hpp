// What each operation of the IR does to a vector. The interpreter, the generated kernels and constant folding all use
// these, and they give the same bits on every instruction set, apart from the sign and payload of a NaN.
//
// Calls are qualified where Highway has a function of the same name. Every value is held in a vector of floats.
// A truth value has all of its bits set, or none.
#if defined(TESSERA_SHADER_OPERATIONS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_SHADER_OPERATIONS_INL
#undef TESSERA_SHADER_OPERATIONS_INL
#else
#define TESSERA_SHADER_OPERATIONS_INL
#endif

#include <hwy/highway.h>

#include <bit>
#include <cstddef>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace tessera::shader::HWY_NAMESPACE::ops {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Ints = hn::RebindToSigned<Floats>;
using Uints = hn::RebindToUnsigned<Floats>;

/// The operations that are single instructions, or nearly, on one of the CPU's vectors.
namespace one {

using V = hn::Vec<Floats>;
inline constexpr int kLanes = int(hn::MaxLanes(Floats()));

HWY_INLINE hn::Vec<Ints> Signed(V value) { return hn::BitCast(Ints(), value); }
HWY_INLINE hn::Vec<Uints> Unsigned(V value) { return hn::BitCast(Uints(), value); }
template <class Vector>
HWY_INLINE V Value(Vector bits) {
    return hn::BitCast(Floats(), bits);
}

HWY_INLINE V Real(float value) { return hn::Set(Floats(), value); }
HWY_INLINE V Bits(std::uint32_t bits) { return Real(std::bit_cast<float>(bits)); }
HWY_INLINE V Load(const float* lanes) { return hn::Load(Floats(), lanes); }
HWY_INLINE void Store(V value, float* lanes) { hn::Store(value, Floats(), lanes); }
HWY_INLINE std::uint32_t FirstLane(V value) { return hn::GetLane(Unsigned(value)); }

HWY_INLINE V And(V a, V b) { return hn::And(a, b); }
HWY_INLINE V Or(V a, V b) { return hn::Or(a, b); }
HWY_INLINE V Xor(V a, V b) { return hn::Xor(a, b); }
HWY_INLINE V Select(V condition, V a, V b) { return hn::IfThenElse(hn::MaskFromVec(condition), a, b); }
HWY_INLINE bool Any(V condition) { return !hn::AllFalse(Floats(), hn::MaskFromVec(condition)); }
HWY_INLINE V Less(V a, V b) { return hn::VecFromMask(Floats(), a < b); }
HWY_INLINE V LessEqual(V a, V b) { return hn::VecFromMask(Floats(), a <= b); }
HWY_INLINE V Equal(V a, V b) { return hn::VecFromMask(Floats(), a == b); }

HWY_INLINE V IAdd(V a, V b) { return Value(Unsigned(a) + Unsigned(b)); }
HWY_INLINE V ISub(V a, V b) { return Value(Unsigned(a) - Unsigned(b)); }
HWY_INLINE V IMul(V a, V b) { return Value(Unsigned(a) * Unsigned(b)); }
HWY_INLINE V IMin(V a, V b) { return Value(hn::Min(Signed(a), Signed(b))); }
HWY_INLINE V IMax(V a, V b) { return Value(hn::Max(Signed(a), Signed(b))); }
HWY_INLINE V UMin(V a, V b) { return Value(hn::Min(Unsigned(a), Unsigned(b))); }
HWY_INLINE V UMax(V a, V b) { return Value(hn::Max(Unsigned(a), Unsigned(b))); }
HWY_INLINE V ILess(V a, V b) { return Value(hn::VecFromMask(Ints(), Signed(a) < Signed(b))); }
HWY_INLINE V IEqual(V a, V b) { return Value(hn::VecFromMask(Ints(), Signed(a) == Signed(b))); }
HWY_INLINE V Shl(V a, V count) { return Value(Unsigned(a) << Unsigned(hn::And(count, Bits(31)))); }
HWY_INLINE V Shr(V a, V count) { return Value(Unsigned(a) >> Unsigned(hn::And(count, Bits(31)))); }
HWY_INLINE V Sar(V a, V count) { return Value(Signed(a) >> Signed(hn::And(count, Bits(31)))); }
HWY_INLINE V ToExponent(V a) { return Value(hn::ShiftLeft<23>(Unsigned(a))); }
HWY_INLINE V FromExponent(V a) { return Value(hn::ShiftRight<23>(Signed(a))); }
HWY_INLINE V ToSign(V a) { return Value(hn::ShiftLeft<31>(Unsigned(a))); }
/// Saturates, and gives 0 for a NaN.
HWY_INLINE V ToInt(V a) { return Value(hn::ConvertTo(Ints(), hn::And(a, Equal(a, a)))); }
HWY_INLINE V ToFloat(V a) { return hn::ConvertTo(Floats(), Signed(a)); }

/// Division by 0 sets every bit, as on Direct3D.
HWY_INLINE V UDiv(V a, V b) {
    HWY_ALIGN std::uint32_t dividends[kLanes], divisors[kLanes];
    hn::Store(Unsigned(a), Uints(), dividends);
    hn::Store(Unsigned(UMax(b, Bits(1))), Uints(), divisors);
    for (int lane = 0; lane < kLanes; ++lane) dividends[lane] /= divisors[lane];
    return hn::Or(Value(hn::Load(Uints(), dividends)), IEqual(b, Bits(0)));
}

/// True in the lanes, counted from `first`, that come before `count`.
HWY_INLINE V ValidLanes(int first, int count) {
    alignas(64) static constexpr float kIndices[]{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return Less(Load(kIndices), Real(float(count - first)));
}

HWY_INLINE V Add(V a, V b) { return a + b; }
HWY_INLINE V Sub(V a, V b) { return a - b; }
HWY_INLINE V Mul(V a, V b) { return a * b; }
HWY_INLINE V Div(V a, V b) { return a / b; }
HWY_INLINE V Sqrt(V a) { return hn::Sqrt(a); }
HWY_INLINE V Floor(V a) { return hn::Floor(a); }
HWY_INLINE V Ceil(V a) { return hn::Ceil(a); }
HWY_INLINE V Trunc(V a) { return hn::Trunc(a); }
HWY_INLINE V Round(V a) { return hn::Round(a); }

// Both give `b` if either is a NaN, as x86's instructions do.
#if HWY_ARCH_X86
HWY_INLINE V Min(V a, V b) { return hn::Min(a, b); }
HWY_INLINE V Max(V a, V b) { return hn::Max(a, b); }
#else
HWY_INLINE V Min(V a, V b) { return Select(Less(a, b), a, b); }
HWY_INLINE V Max(V a, V b) { return Select(Less(b, a), a, b); }
#endif

// A quad of pixels is a block of four lanes.
HWY_INLINE V AcrossX(V a) { return hn::DupOdd(a) - hn::DupEven(a); }
HWY_INLINE V AcrossY(V a) {
    const auto pairs = hn::BitCast(hn::Repartition<double, Floats>(), a);
    return Value(hn::DupOdd(pairs)) - Value(hn::DupEven(pairs));
}
HWY_INLINE V QuadFirst(V a) { return hn::Broadcast<0>(a); }

/// Block n of the result is the 16 bytes at `offsets[4 * n]`.
template <class Tag>
HWY_INLINE hn::Vec<Tag> LoadBlocks(Tag tag, const std::byte* bytes, const std::uint32_t* offsets) {
    constexpr std::size_t kCount = hn::MaxLanes(Tag());
    if constexpr (kCount == 4) {
        return hn::LoadU(tag, reinterpret_cast<const float*>(bytes + offsets[0]));
    } else {
        const hn::Half<Tag> half;
        return hn::Combine(tag, LoadBlocks(half, bytes, offsets + kCount / 2), LoadBlocks(half, bytes, offsets));
    }
}

/// The four words at each lane's `offset`, up to `last`. Loads and a transposition cost far less than four gathers.
HWY_INLINE void LoadFour(const std::byte* bytes, std::uint32_t last, V offset, V& x, V& y, V& z, V& w) {
    const Floats tag;
    HWY_ALIGN std::uint32_t offsets[kLanes];
    hn::Store(Unsigned(UMin(offset, Bits(last))), Uints(), offsets);
    const V a = LoadBlocks(tag, bytes, offsets), b = LoadBlocks(tag, bytes, offsets + 1);
    const V c = LoadBlocks(tag, bytes, offsets + 2), d = LoadBlocks(tag, bytes, offsets + 3);
    const V lowAc = hn::InterleaveLower(tag, a, c), highAc = hn::InterleaveUpper(tag, a, c);
    const V lowBd = hn::InterleaveLower(tag, b, d), highBd = hn::InterleaveUpper(tag, b, d);
    x = hn::InterleaveLower(tag, lowAc, lowBd);
    y = hn::InterleaveUpper(tag, lowAc, lowBd);
    z = hn::InterleaveLower(tag, highAc, highBd);
    w = hn::InterleaveUpper(tag, highAc, highBd);
}

}  // namespace one

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_NEON
/// Shaders are long chains of dependent instructions, which keep the CPU busy only if two run side by side.
struct V {
    one::V low, high;
};
inline constexpr int kLanes = 2 * one::kLanes;

#define TESSERA_PAIR(name)                                                       \
    template <class... Pairs>                                                    \
    HWY_INLINE V name(V a, Pairs... rest) {                                      \
        return {one::name(a.low, rest.low...), one::name(a.high, rest.high...)}; \
    }
// clang-format off
TESSERA_PAIR(And) TESSERA_PAIR(Or) TESSERA_PAIR(Xor) TESSERA_PAIR(Select) TESSERA_PAIR(Less) TESSERA_PAIR(LessEqual)
TESSERA_PAIR(Equal) TESSERA_PAIR(IAdd) TESSERA_PAIR(ISub) TESSERA_PAIR(IMul) TESSERA_PAIR(IMin) TESSERA_PAIR(IMax)
TESSERA_PAIR(UMin) TESSERA_PAIR(UMax) TESSERA_PAIR(ILess) TESSERA_PAIR(IEqual) TESSERA_PAIR(Shl) TESSERA_PAIR(Shr)
TESSERA_PAIR(Sar) TESSERA_PAIR(ToExponent) TESSERA_PAIR(FromExponent) TESSERA_PAIR(ToSign) TESSERA_PAIR(ToInt)
TESSERA_PAIR(ToFloat) TESSERA_PAIR(UDiv) TESSERA_PAIR(Add) TESSERA_PAIR(Sub) TESSERA_PAIR(Mul) TESSERA_PAIR(Div)
TESSERA_PAIR(Sqrt) TESSERA_PAIR(Floor) TESSERA_PAIR(Ceil) TESSERA_PAIR(Trunc) TESSERA_PAIR(Round) TESSERA_PAIR(Min)
TESSERA_PAIR(Max) TESSERA_PAIR(AcrossX) TESSERA_PAIR(AcrossY) TESSERA_PAIR(QuadFirst)
// clang-format on
#undef TESSERA_PAIR

                                HWY_INLINE V
                                operator+(V a, V b) {
    return Add(a, b);
}
HWY_INLINE V operator-(V a, V b) { return Sub(a, b); }
HWY_INLINE V operator*(V a, V b) { return Mul(a, b); }
HWY_INLINE V operator/(V a, V b) { return Div(a, b); }

HWY_INLINE V Real(float value) { return {one::Real(value), one::Real(value)}; }
HWY_INLINE V Bits(std::uint32_t bits) { return Real(std::bit_cast<float>(bits)); }
HWY_INLINE V Load(const float* lanes) { return {one::Load(lanes), one::Load(lanes + one::kLanes)}; }
HWY_INLINE void Store(V value, float* lanes) {
    one::Store(value.low, lanes);
    one::Store(value.high, lanes + one::kLanes);
}
HWY_INLINE std::uint32_t FirstLane(V value) { return one::FirstLane(value.low); }
HWY_INLINE bool Any(V condition) { return one::Any(one::Or(condition.low, condition.high)); }
HWY_INLINE V ValidLanes(int first, int count) {
    return {one::ValidLanes(first, count), one::ValidLanes(first + one::kLanes, count)};
}
HWY_INLINE void LoadFour(const std::byte* bytes, std::uint32_t last, V offset, V& x, V& y, V& z, V& w) {
    one::LoadFour(bytes, last, offset.low, x.low, y.low, z.low, w.low);
    one::LoadFour(bytes, last, offset.high, x.high, y.high, z.high, w.high);
}
#else
using namespace one;
#endif

HWY_INLINE std::uint32_t WordAt(const std::byte* bytes) {
    std::uint32_t word = 0;
    hwy::CopyBytes<4>(bytes, &word);
    return word;
}
HWY_INLINE V Broadcast(const std::byte* bytes) {
    float word = 0;
    hwy::CopyBytes<4>(bytes, &word);
    return Real(word);
}
HWY_INLINE void StoreFirstLane(V value, std::byte* bytes) {
    const std::uint32_t word = FirstLane(value);
    hwy::CopyBytes<4>(&word, bytes);
}

/// As LoadFour, if all lanes have one offset.
HWY_INLINE void BroadcastFour(const std::byte* bytes, std::uint32_t last, V offset, V& x, V& y, V& z, V& w) {
    bytes += HWY_MIN(FirstLane(offset), last);
    x = Broadcast(bytes);
    y = Broadcast(bytes + 4);
    z = Broadcast(bytes + 8);
    w = Broadcast(bytes + 12);
}

HWY_INLINE V Copy(V a) { return a; }
HWY_INLINE V Not(V a) { return ops::Xor(a, Bits(~0u)); }
/// `b` need not have been computed if `a` is false in every lane.
HWY_INLINE V Both(V a, V b) { return ops::And(a, b); }

/// Whether `truth` is in any of the first `count` lanes of a row, or of the vectors that hold them.
HWY_INLINE bool AnyInRow(const float* lanes, int count, bool truth) {
    for (int lane = 0; lane < count; lane += kLanes)
        if (Any(truth ? Load(lanes + lane) : ops::Not(Load(lanes + lane)))) return true;
    return false;
}

// These save the interpreter passes over memory. They round after every step, as the separate operations do.
HWY_INLINE V MulAdd(V a, V b, V c) { return a * b + c; }
HWY_INLINE V MulSub(V a, V b, V c) { return a * b - c; }
HWY_INLINE V NegMulAdd(V a, V b, V c) { return c - a * b; }
HWY_INLINE V AddMul(V a, V b, V c) { return (a + b) * c; }
HWY_INLINE V SubMul(V a, V b, V c) { return (a - b) * c; }
HWY_INLINE V MulMul(V a, V b, V c) { return a * b * c; }
HWY_INLINE V Clamp(V a, V least, V greatest) { return ops::Min(ops::Max(a, least), greatest); }
HWY_INLINE V Dot2(V a, V b, V c, V d) { return a * b + c * d; }
HWY_INLINE V AddMulAdd(V a, V b, V c, V d) { return (a + b) * c + d; }
HWY_INLINE V SubMulAdd(V a, V b, V c, V d) { return (a - b) * c + d; }

// ---- Functions. The polynomials are minimax fits, good to about 1e-7.

/// Adding this rounds a float to a whole number, which it leaves in the low bits.
inline constexpr float kRounder = 0x1.8p23f;

HWY_INLINE V Line(V x, float constant, float slope) { return x * Real(slope) + Real(constant); }

HWY_INLINE V Exp2(V a) {
    const V x = Clamp(a, Real(-127), Real(128)), rounder = Real(kRounder + 127), biased = x + rounder;
    const V f = x - (biased - rounder), f2 = f * f;
    const V tail = Line(f, 0.240222413f, 0.0555073396f) + f2 * Line(f, 0.00967156866f, 0.00132648663f);
    return (Line(f, 1, 0.693146977f) + f2 * tail) * ToExponent(biased);
}
HWY_INLINE V MulExp2(V a, V b) { return Exp2(a * b); }

/// Minus infinity unless `a` is positive.
HWY_INLINE V Log2(V a) {
    const V rootOfHalf = Bits(0x3f3504f3), shifted = ISub(a, rootOfHalf);
    const V mantissa = IAdd(ops::And(shifted, Bits(0x7fffff)), rootOfHalf);
    const V t = (mantissa - Real(1)) / (mantissa + Real(1)), t2 = t * t;
    const V fraction = t * (Real(2.88539042f) + t2 * Line(t2, 0.96158802f, 0.595797029f));
    return Select(Less(Real(0), a), ToFloat(FromExponent(shifted)) + fraction, Bits(0xff800000));
}

/// Takes away the nearest multiple of pi, in three parts (Cody and Waite). `sign` gets the sign bit if that is odd.
HWY_INLINE V ReduceAngle(V angle, V& sign) {
    const V biased = Line(angle, kRounder, 0.318309886f), turns = biased - Real(kRounder);
    sign = ToSign(biased);
    const V rest = angle - turns * Real(3.140625f) - turns * Real(9.67502594e-4f) - turns * Real(1.50995799e-7f);
    return Clamp(rest, Real(-1.58f), Real(1.58f));
}

HWY_INLINE V Sin(V a) {
    V sign;
    const V x = ReduceAngle(a, sign), x2 = x * x;
    const V tail = Line(x2, -0.166666595f, 0.00833306585f) + x2 * x2 * Line(x2, -1.98095712e-4f, 2.60570455e-6f);
    return ops::Xor(x + x * x2 * tail, sign);
}

HWY_INLINE V Cos(V a) {
    V sign;
    const V x = ReduceAngle(a, sign), x2 = x * x;
    const V tail = Line(x2, -0.499999322f, 0.0416639854f) + x2 * x2 * Line(x2, -0.00138558933f, 2.31935477e-5f);
    return ops::Xor(Real(1) + x2 * tail, sign);
}

}  // namespace tessera::shader::HWY_NAMESPACE::ops
HWY_AFTER_NAMESPACE();

#endif
