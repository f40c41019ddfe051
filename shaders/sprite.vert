#version 450
#extension GL_GOOGLE_include_directive : require
#include "sprite.glsl"

// Already in clip space.
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 color;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 uvBounds;

layout(location = 0) out vec2 vUv;
layout(location = 1) out vec4 vColor;
layout(location = 2) flat out vec4 vUvBounds;

void main() {
    gl_Position = position;
    vUv = uv;
    vColor = color;
    vUvBounds = uvBounds;
}
