#version 450
#extension GL_GOOGLE_include_directive : require
#include "basic.glsl"
#include "lit_fragment.glsl"
