// Marches through a height map: each tap decides whether there is another.
vec4 shade(sampler2D image, vec2 uv) {
    vec2 stride = (uv - 0.5) * 0.004;
    float depth = 0.0;
    while (depth < 1.0 - textureLod(image, uv, 0.0).g) {
        uv += stride;
        depth += 1.0 / 16.0;
    }
    return vec4(textureLod(image, uv, 0.0).rgb * (1.2 - depth), 1.0);
}
