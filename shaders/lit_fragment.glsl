// The fragment stage of BasicEffect and SkinnedEffect. Needs `surface`, `lighting`, TINTED and TEXTURED.
#include "add_lights.glsl"

layout(location = 0) in vec2 vUv;
layout(location = 1) in vec4 vColor;
layout(location = 2) in float vFog;
layout(location = 3) in vec3 vNormal;
layout(location = 4) in vec3 vToEye;
layout(location = 5) in vec3 vSpecular;

layout(location = 0) out vec4 result;

layout(binding = 0) uniform sampler2D baseTexture;

void main() {
    vec4 color = SATURATE(surface.color);
    vec3 specular = vec3(0.0);
    if (PER_PIXEL) {
        vec3 diffuse = surface.color.rgb;
        AddLights(normalize(vNormal), normalize(vToEye), diffuse, specular);
        color.rgb = diffuse;
        if (TINTED) color = vec4(diffuse * vColor.rgb, vColor.a);
    } else {
        if (LIT || TINTED) color.rgb = vColor.rgb;
        if (TINTED) color.a = vColor.a;
        if (SPECULAR) specular = vSpecular;
    }
    if (TEXTURED) color *= texture(baseTexture, vUv);
    if (SPECULAR) color.rgb += specular * color.a;
    if (FOG) color = Fogged(color, surface.fogColor, vFog);
    result = color;
}
