#include "lighting.glsl"

layout(constant_id = 1) const uint variantCount = 32u;
#define FRESNEL HAS(2u)

layout(std140, binding = 0) uniform EnvironmentMap {
    Surface surface;
    Lighting lighting;
    vec3 environmentSpecular;
    float environmentAmount;
    float fresnelFactor;
};
