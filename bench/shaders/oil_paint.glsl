// Kuwahara's filter: the mean of the calmest quarter, kept in local arrays.
vec4 shade(sampler2D image, vec2 uv) {
    vec3 mean[4], square[4];
    for (int k = 0; k < 4; ++k) {
        mean[k] = square[k] = vec3(0.0);
        vec2 toward = vec2((k & 1) == 0 ? -1.0 : 1.0, k < 2 ? -1.0 : 1.0) / 512.0;
        for (int j = 0; j < 3; ++j) {
            for (int i = 0; i < 3; ++i) {
                vec3 c = texture(image, uv + vec2(i, j) * toward).rgb;
                mean[k] += c / 9.0;
                square[k] += c * c / 9.0;
            }
        }
    }
    int best = 0;
    float least = 1e9;
    for (int k = 0; k < 4; ++k) {
        float spread = dot(abs(square[k] - mean[k] * mean[k]), vec3(1.0));
        if (spread < least - 0.002) least = spread, best = k;
    }
    return vec4(mean[best], 1.0);
}
