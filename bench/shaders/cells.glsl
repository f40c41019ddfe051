// Voronoi cells from an integer hash.
vec2 hash(ivec2 cell) {
    uvec2 v = uvec2(cell) * 1664525u + 1013904223u;
    v.x += v.y * 1664525u;
    v.y += v.x * 1664525u;
    v ^= v >> 16u;
    return vec2(v * 2654435761u % 1000u) / 1000.0;
}
vec4 shade(sampler2D image, vec2 uv) {
    vec2 p = uv * vec2(16, 9) + 1.0;
    vec3 best = vec3(0, 0, 8);
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            vec2 jitter = hash(ivec2(p) + ivec2(x, y));
            float d = distance(vec2(x, y) + jitter, fract(p));
            if (d < best.z) best = vec3(jitter, d);
        }
    }
    return vec4(best, 1.0);
}
