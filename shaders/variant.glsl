// Chooses a stock program's features. Each combination is compiled on its own, so what is off costs nothing.
layout(constant_id = 0) const uint variant = 0u;

#define HAS(bits) ((variant & (bits)) != 0u)
