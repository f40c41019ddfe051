#include "lighting.glsl"

layout(constant_id = 1) const uint variantCount = 128u;
#define TINTED false
#define TEXTURED true
#define TWO_WEIGHTS HAS(2u)
#define FOUR_WEIGHTS HAS(4u)

layout(std140, binding = 0) uniform Skinned {
    Surface surface;
    Lighting lighting;
    float lastBone;
    mat3x4 bones[72];
};
