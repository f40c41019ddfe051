#version 450
#extension GL_GOOGLE_include_directive : require
#include "skinned.glsl"
#include "bones.glsl"
#include "lit_vertex.glsl"

layout(location = 0) in vec4 position;
layout(location = 1) in vec3 normal;
layout(location = 3) in vec2 uv;
layout(location = 5) in vec4 blendWeight;
layout(location = 6) in vec4 blendIndices;

void main() {
    mat3x4 skin = BlendBones(blendIndices, blendWeight, TWO_WEIGHTS || FOUR_WEIGHTS, FOUR_WEIGHTS);
    LitVertex(vec4(position * skin, position.w), normal * mat3(skin), vec4(1.0), uv);
}
