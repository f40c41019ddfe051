#version 450
#extension GL_GOOGLE_include_directive : require
#include "alpha_test.glsl"
#include "unlit_vertex.glsl"

void main() { UnlitVertex(); }
