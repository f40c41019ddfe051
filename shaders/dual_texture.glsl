#include "surface.glsl"

layout(constant_id = 1) const uint variantCount = 4u;

layout(std140, binding = 0) uniform DualTexture { Surface surface; };
