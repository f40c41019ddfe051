// Nested counted loops that fold space.
vec4 shade(sampler2D image, vec2 uv) {
    vec3 sum = vec3(0.0);
    for (int layer = 1; layer <= 6; layer++) {
        vec3 p = vec3(uv - 0.5, 1.0) * (0.15 * float(layer)) + vec3(1.0, 0.5, 0.3);
        float before = 0.0, change = 0.0;
        for (int i = 0; i < 8; i++) {
            p = abs(p) / dot(p, p) - 0.55;
            change += abs(length(p) - before);
            before = length(p);
        }
        sum += vec3(0.4, 0.1 * float(layer), 0.8) * min(change * change, 400.0) * 0.001;
    }
    return vec4(tanh(sum), 1.0);
}
