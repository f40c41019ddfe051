// A loop that pixels leave at very different times.
vec4 shade(sampler2D image, vec2 uv) {
    vec2 z = (uv - 0.5) * vec2(3.2, 1.8);
    int i = 0;
    while (i < 100 && dot(z, z) < 16.0) {
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + vec2(-0.75, 0.2);
        i++;
    }
    return vec4(0.5 - 0.5 * cos(sqrt(float(i)) * vec3(0.3, 0.5, 0.7)), 1.0);
}
