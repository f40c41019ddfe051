// Nothing but sines.
vec4 shade(sampler2D image, vec2 uv) {
    vec2 p = uv * 12.0;
    float v = sin(p.x + 1.0) + sin((p.y + 2.0) * 0.5) + sin((p.x + p.y) * 0.5) + sin(length(p - 6.0) + 1.0);
    return vec4(0.5 + 0.5 * cos(3.14159 * v + vec3(0.0, 2.0, 4.0)), 1.0);
}
