#version 450
#extension GL_GOOGLE_include_directive : require
#include "alpha_test.glsl"
#include "unlit_fragment.glsl"

void main() {
    vec4 color = TintedTexel();
    float inside = step(alphaFrom, color.a) - step(alphaTo, color.a);
    if (inside != keepsInside) discard;
    Output(color);
}
