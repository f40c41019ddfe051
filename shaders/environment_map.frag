#version 450
#extension GL_GOOGLE_include_directive : require
#include "environment_map.glsl"

layout(location = 0) in vec2 vUv;
layout(location = 1) in vec3 vDiffuse;
layout(location = 2) in float vFog;
layout(location = 3) in vec3 vReflection;
layout(location = 4) in float vAmount;

layout(location = 0) out vec4 result;

layout(binding = 0) uniform sampler2D baseTexture;
layout(binding = 1) uniform samplerCube environmentMap;

void main() {
    vec4 color = texture(baseTexture, vUv) * vec4(vDiffuse, SATURATE(surface.color.a));
    vec4 environment = texture(environmentMap, vReflection) * color.a;
    float amount = SATURATE(environmentAmount);
    if (FRESNEL) amount = vAmount;
    color.rgb = mix(color.rgb, environment.rgb, amount) + environmentSpecular * environment.a;
    if (FOG) color = Fogged(color, surface.fogColor, vFog);
    result = color;
}
