#include "lighting.glsl"

layout(constant_id = 1) const uint variantCount = 128u;
#define TINTED VERTEX_COLOR
#define TEXTURED HAS(4u)

layout(std140, binding = 0) uniform Basic {
    Surface surface;
    Lighting lighting;
};
