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
HWY_INLINE V UMulHigh(V a, V b) {
    const V even = Value(hn::MulEven(Unsigned(a), Unsigned(b)));
    const V odd = Value(hn::MulEven(Unsigned(hn::DupOdd(a)), Unsigned(hn::DupOdd(b))));
    return hn::OddEven(odd, hn::DupOdd(even));
}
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
TESSERA_PAIR(Max) TESSERA_PAIR(AcrossX) TESSERA_PAIR(AcrossY) TESSERA_PAIR(QuadFirst) TESSERA_PAIR(UMulHigh)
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

#include "shader/formulas-inl.hpp"

/// Whether `truth` is in any of the first `count` lanes of a row, or of the vectors that hold them.
HWY_INLINE bool AnyInRow(const float* lanes, int count, bool truth) {
    for (int lane = 0; lane < count; lane += kLanes)
        if (Any(truth ? Load(lanes + lane) : ops::Not(Load(lanes + lane)))) return true;
    return false;
}

}  // namespace tessera::shader::HWY_NAMESPACE::ops
HWY_AFTER_NAMESPACE();

#endif
