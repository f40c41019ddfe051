// The operations that are made of others. This is included in a namespace `ops` that has the type V and the primitives:
// once for each instruction set, and once more by the JIT.

HWY_INLINE V Copy(V a) { return a; }
HWY_INLINE V Not(V a) { return ops::Xor(a, Bits(~0u)); }
/// `b` need not have been computed if `a` is false in every lane.
HWY_INLINE V Both(V a, V b) { return ops::And(a, b); }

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
