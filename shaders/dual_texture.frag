#version 450
#extension GL_GOOGLE_include_directive : require
#include "dual_texture.glsl"
#include "unlit_fragment.glsl"

layout(location = 3) in vec2 vUv1;

layout(binding = 1) uniform sampler2D secondTexture;

void main() {
    vec4 color = TintedTexel() * texture(secondTexture, vUv1);
    Output(vec4(color.rgb * 2.0, color.a));
}
