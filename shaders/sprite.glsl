#include "variant.glsl"

layout(constant_id = 1) const uint variantCount = 4u;
#define CLAMP_TO_SOURCE HAS(1u)
#define PALETTE HAS(2u)
// Only GPUs use it, where every sprite of a draw is white.
#define UNTINTED HAS(4u)
