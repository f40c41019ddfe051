// Blurs along edges, and returns early where there are none.
float luma(vec3 c) { return dot(c, vec3(0.299, 0.587, 0.114)); }
vec4 shade(sampler2D image, vec2 uv) {
    vec2 px = 1.0 / vec2(textureSize(image, 0));
    vec3 middle = texture(image, uv).rgb;
    float a = luma(texture(image, uv + vec2(-1, -1) * px).rgb), b = luma(texture(image, uv + vec2(1, -1) * px).rgb);
    float c = luma(texture(image, uv + vec2(-1, 1) * px).rgb), d = luma(texture(image, uv + px).rgb);
    if (max(max(a, b), max(c, d)) - min(min(a, b), min(c, d)) < 0.04) return vec4(middle, 1.0);
    vec2 along = vec2(c + d - a - b, a + c - b - d);
    along = clamp(along / (min(abs(along.x), abs(along.y)) + 0.1), -4.0, 4.0) * px;
    return vec4(0.5 * (textureLod(image, uv - along / 6.0, 0.0).rgb + textureLod(image, uv + along / 6.0, 0.0).rgb), 1.0);
}
