#version 450
#extension GL_GOOGLE_include_directive : require
#include "sprite.glsl"

layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 color;
layout(location = 2) flat in vec4 uvBounds;

layout(location = 0) out vec4 result;

layout(binding = 0) uniform sampler2D spriteTexture;
layout(binding = 1) uniform sampler2D palette;

void main() {
    vec2 at = uv;
    if (CLAMP_TO_SOURCE) at = clamp(at, uvBounds.xy, uvBounds.zw);
    vec4 texel = texture(spriteTexture, at);
    if (PALETTE) texel = texelFetch(palette, ivec2(int(texel.r * 255.0 + 0.5), 0), 0);
    result = texel * color;
}
