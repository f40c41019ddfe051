// A long loop of taps toward a light.
vec4 shade(sampler2D image, vec2 uv) {
    vec2 stride = (uv - vec2(0.5, 0.2)) * (0.4 / 32.0);
    vec3 sum = vec3(0.0);
    float decay = 1.0;
    for (int i = 0; i < 32; i++) {
        uv -= stride;
        sum += max(texture(image, uv).rgb - 0.3, 0.0) * decay;
        decay *= 0.95;
    }
    return vec4(sum * 0.15, 1.0);
}
