#version 450
#extension GL_GOOGLE_include_directive : require
#include "dual_texture.glsl"
#include "unlit_vertex.glsl"

layout(location = 4) in vec2 uv1;

layout(location = 3) out vec2 vUv1;

void main() {
    UnlitVertex();
    vUv1 = uv1;
}
