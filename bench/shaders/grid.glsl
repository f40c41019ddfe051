// Lines that derivatives keep one pixel wide.
vec4 shade(sampler2D image, vec2 uv) {
    vec2 ground = vec2(uv.x - 0.5, 1.0) / (uv.y + 0.2) * 8.0;
    vec2 line = abs(fract(ground - 0.5) - 0.5) / fwidth(ground);
    return mix(vec4(1.0, 0.2, 0.8, 1.0), texture(image, uv), min(min(line.x, line.y), 1.0));
}
