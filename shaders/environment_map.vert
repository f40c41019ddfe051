#version 450
#extension GL_GOOGLE_include_directive : require
#include "environment_map.glsl"
#include "add_lights.glsl"

layout(location = 0) in vec4 position;
layout(location = 1) in vec3 normal;
layout(location = 3) in vec2 uv;

layout(location = 0) out vec2 vUv;
layout(location = 1) out vec3 vDiffuse;
layout(location = 2) out float vFog;
layout(location = 3) out vec3 vReflection;
layout(location = 4) out float vAmount;

void main() {
    gl_Position = surface.worldViewProjection * position;
    vUv = uv;
    if (FOG) vFog = FogAmount(surface.fogPlane, position);

    vec3 worldNormal = WorldNormal(lighting.worldForNormals, normal);
    vec3 toEye = normalize(lighting.eye - position * lighting.world);
    vec3 diffuse = surface.color.rgb, specular = vec3(0.0);
    AddLights(worldNormal, toEye, diffuse, specular);
    vDiffuse = SATURATE(diffuse);
    vReflection = reflect(-toEye, worldNormal);
    if (FRESNEL) vAmount = SATURATE(environmentAmount * Power(1.0 - abs(dot(toEye, worldNormal)), fresnelFactor));
}
