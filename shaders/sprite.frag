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
    vec4 texel;
    // The level comes from the coordinates before they are clamped.
    if (CLAMP_TO_SOURCE) texel = textureGrad(spriteTexture, clamp(uv, uvBounds.xy, uvBounds.zw), dFdx(uv), dFdy(uv));
    else texel = texture(spriteTexture, uv);
    if (PALETTE) texel = texelFetch(palette, ivec2(int(texel.r * 255.0 + 0.5), 0), 0);
    result = UNTINTED ? texel : texel * color;
}
