// What XNA's five effects share. src/toolkit/stock_uniforms.hpp has the same bits and structures.
#include "variant.glsl"

#define FOG HAS(1u)
#define VERTEX_COLOR HAS(2u)

struct Surface {
    mat4 worldViewProjection;
    // Premultiplied. With lights, what the surface shows before any of them is added.
    vec4 color;
    // Its dot product with a model-space position is the amount of fog.
    vec4 fogPlane;
    vec3 fogColor;
};

// Direct3D 9 clamps the colours that a vertex shader writes, before they are interpolated.
#define SATURATE(value) clamp(value, 0.0, 1.0)

float FogAmount(vec4 plane, vec4 position) { return SATURATE(dot(position, plane)); }

vec4 Fogged(vec4 color, vec3 fogColor, float amount) {
    return vec4(mix(color.rgb, fogColor * color.a, amount), color.a);
}
