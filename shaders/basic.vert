#version 450
#extension GL_GOOGLE_include_directive : require
#include "basic.glsl"
#include "lit_vertex.glsl"

layout(location = 0) in vec4 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 color;
layout(location = 3) in vec2 uv;

void main() { LitVertex(position, normal, color, uv); }
