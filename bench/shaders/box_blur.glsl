// Five by five taps, a texel apart.
vec4 shade(sampler2D image, vec2 uv) {
    vec2 texel = 1.0 / vec2(textureSize(image, 0));
    vec4 sum = vec4(0.0);
    for (int y = -2; y <= 2; y++)
        for (int x = -2; x <= 2; x++) sum += texture(image, uv + vec2(x, y) * texel);
    return sum / 25.0;
}
