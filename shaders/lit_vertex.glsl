// The vertex stage of BasicEffect and SkinnedEffect. Needs `surface`, `lighting`, TINTED and TEXTURED.
#include "add_lights.glsl"

layout(location = 0) out vec2 vUv;
layout(location = 1) out vec4 vColor;
layout(location = 2) out float vFog;
layout(location = 3) out vec3 vNormal;
layout(location = 4) out vec3 vToEye;
layout(location = 5) out vec3 vSpecular;

void LitVertex(vec4 position, vec3 normal, vec4 tint, vec2 uv) {
    gl_Position = surface.worldViewProjection * position;
    if (TEXTURED) vUv = uv;
    if (FOG) vFog = FogAmount(surface.fogPlane, position);

    vec3 worldNormal = WorldNormal(lighting.worldForNormals, normal);
    vec3 toEye = lighting.eye - position * lighting.world;
    if (PER_PIXEL) {
        vNormal = worldNormal;
        if (SPECULAR) vToEye = toEye;
        if (TINTED) vColor = SATURATE(vec4(tint.rgb, tint.a * surface.color.a));
    } else if (LIT || TINTED) {
        vec3 diffuse = surface.color.rgb, specular = vec3(0.0);
        AddLights(worldNormal, normalize(toEye), diffuse, specular);
        vec4 color = vec4(diffuse, surface.color.a);
        if (TINTED) color *= tint;
        vColor = SATURATE(color);
        if (SPECULAR) vSpecular = SATURATE(specular);
    }
}
