// The fragment stage of the effects that have no lights. Needs `surface`.
layout(location = 0) in vec2 vUv;
layout(location = 1) in vec4 vColor;
layout(location = 2) in float vFog;

layout(location = 0) out vec4 result;

layout(binding = 0) uniform sampler2D baseTexture;

vec4 TintedTexel() {
    vec4 tint = SATURATE(surface.color);
    if (VERTEX_COLOR) tint = vColor;
    return texture(baseTexture, vUv) * tint;
}

void Output(vec4 color) {
    if (FOG) color = Fogged(color, surface.fogColor, vFog);
    result = color;
}
