#version 450
#extension GL_GOOGLE_include_directive : require
#include "pbr.glsl"
#include "bones.glsl"

layout(location = 0) in vec4 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 color;
layout(location = 3) in vec2 uv;
layout(location = 4) in vec2 uv1;
layout(location = 5) in vec4 blendWeight;
layout(location = 6) in vec4 blendIndices;
layout(location = 7) in vec4 tangent;

layout(location = 0) out vec2 vUv;
layout(location = 1) out vec4 vColor;
layout(location = 2) out float vFog;
layout(location = 3) out vec3 vNormal;
layout(location = 4) out vec3 vToEye;
layout(location = 5) out vec4 vTangent;
layout(location = 6) out vec2 vUv1;

void main() {
    vec4 point = position;
    vec3 outward = normal, along = tangent.xyz;
    if (SKINNED) {
        mat3x4 skin = BlendBones(blendIndices, blendWeight, true, true);
        point.xyz = position * skin;
        outward *= mat3(skin);
        along *= mat3(skin);
    }
    gl_Position = surface.worldViewProjection * point;
    vFog = FogAmount(surface.fogPlane, point);
    vColor = surface.color;
    if (VERTEX_COLOR) vColor *= color;
    vUv = vec2(0.0);
    if (FIRST_UV) vUv = uv;
    if (SECOND_UV) vUv1 = uv1;
    if (SHADED) {
        vNormal = WorldNormal(lighting.worldForNormals, outward);
        vToEye = lighting.eye - point * lighting.world;
    }
    if (TANGENTS) vTangent = vec4(along * mat3(lighting.world), tangent.w * handedness);
}
