#version 450
#include "pick.glsl"

uniform sampler2D sprite;
in vec2 uv;
out vec4 result;

void main() { result = Pick(texture(sprite, uv)); }
