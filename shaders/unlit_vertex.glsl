// The vertex stage of the effects that have no lights. Needs `surface`.
layout(location = 0) in vec4 position;
layout(location = 2) in vec4 color;
layout(location = 3) in vec2 uv;

layout(location = 0) out vec2 vUv;
layout(location = 1) out vec4 vColor;
layout(location = 2) out float vFog;

void UnlitVertex() {
    gl_Position = surface.worldViewProjection * position;
    vUv = uv;
    if (VERTEX_COLOR) vColor = SATURATE(surface.color * color);
    if (FOG) vFog = FogAmount(surface.fogPlane, position);
}
