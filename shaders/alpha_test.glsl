#include "surface.glsl"

layout(constant_id = 1) const uint variantCount = 4u;

layout(std140, binding = 0) uniform AlphaTest {
    Surface surface;
    // Every comparison is whether alpha lies in one interval, or whether it lies outside.
    float alphaFrom;
    float alphaTo;
    float keepsInside;
};
