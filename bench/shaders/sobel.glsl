// Edges, from taps with constant offsets.
float luma(vec4 c) { return dot(c.rgb, vec3(0.299, 0.587, 0.114)); }
#define AT(x, y) luma(textureOffset(image, uv, ivec2(x, y)))
vec4 shade(sampler2D image, vec2 uv) {
    float gx = AT(1, -1) + 2.0 * AT(1, 0) + AT(1, 1) - AT(-1, -1) - 2.0 * AT(-1, 0) - AT(-1, 1);
    float gy = AT(-1, 1) + 2.0 * AT(0, 1) + AT(1, 1) - AT(-1, -1) - 2.0 * AT(0, -1) - AT(1, -1);
    return vec4(vec3(length(vec2(gx, gy))), 1.0);
}
