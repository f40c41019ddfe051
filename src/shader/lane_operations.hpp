// The list of operations that work on each lane alone, or on its quad. operations-inl.hpp says what they do.
#pragma once

/// Calls X(name, operands, cost). A cost is roughly a count of instructions.
#define TESSERA_LANE_OPERATIONS(X) \
    X(Copy, 1, 1)                  \
    X(Add, 2, 1)                   \
    X(Sub, 2, 1)                   \
    X(Mul, 2, 1)                   \
    X(Div, 2, 5)                   \
    X(Min, 2, 1)                   \
    X(Max, 2, 1)                   \
    X(Sqrt, 1, 6)                  \
    X(Floor, 1, 1)                 \
    X(Ceil, 1, 1)                  \
    X(Trunc, 1, 1)                 \
    X(Round, 1, 1)                 \
    X(Exp2, 1, 17)                 \
    X(Log2, 1, 17)                 \
    X(Sin, 1, 20)                  \
    X(Cos, 1, 20)                  \
    X(Less, 2, 1)                  \
    X(LessEqual, 2, 1)             \
    X(Equal, 2, 1)                 \
    X(IAdd, 2, 1)                  \
    X(ISub, 2, 1)                  \
    X(IMul, 2, 2)                  \
    X(UMulHigh, 2, 5)              \
    X(UDiv, 2, 30)                 \
    X(IMin, 2, 1)                  \
    X(IMax, 2, 1)                  \
    X(UMin, 2, 1)                  \
    X(UMax, 2, 1)                  \
    X(ILess, 2, 1)                 \
    X(IEqual, 2, 1)                \
    X(And, 2, 1)                   \
    X(Or, 2, 1)                    \
    X(Xor, 2, 1)                   \
    X(Not, 1, 1)                   \
    X(Both, 2, 1)                  \
    X(Shl, 2, 1)                   \
    X(Shr, 2, 1)                   \
    X(Sar, 2, 1)                   \
    X(ToInt, 1, 3)                 \
    X(ToFloat, 1, 1)               \
    X(Select, 3, 1)                \
    X(AcrossX, 1, 3)               \
    X(AcrossY, 1, 3)               \
    X(QuadFirst, 1, 1)             \
    X(MulAdd, 3, 2)                \
    X(MulSub, 3, 2)                \
    X(NegMulAdd, 3, 2)             \
    X(AddMul, 3, 2)                \
    X(SubMul, 3, 2)                \
    X(MulMul, 3, 2)                \
    X(Clamp, 3, 2)                 \
    X(MulExp2, 2, 18)              \
    X(Dot2, 4, 3)                  \
    X(AddMulAdd, 4, 3)             \
    X(SubMulAdd, 4, 3)
