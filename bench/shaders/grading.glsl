// A hue shift, a filmic curve and gamma.
vec3 toHsv(vec3 c) {
    float high = max(c.r, max(c.g, c.b)), range = high - min(c.r, min(c.g, c.b)) + 1e-5, hue;
    if (high == c.r) hue = (c.g - c.b) / range;
    else if (high == c.g) hue = 2.0 + (c.b - c.r) / range;
    else hue = 4.0 + (c.r - c.g) / range;
    return vec3(fract(hue / 6.0), range / (high + 1e-5), high);
}
vec3 toRgb(vec3 c) { return c.z * mix(vec3(1.0), clamp(abs(mod(c.x * 6.0 + vec3(0, 4, 2), 6.0) - 3.0) - 1.0, 0.0, 1.0), c.y); }
vec4 shade(sampler2D image, vec2 uv) {
    vec3 c = pow(toRgb(toHsv(texture(image, uv).rgb) + vec3(0.1, 0.0, 0.0)) + 0.001, vec3(2.2)) * 1.5;
    return vec4(pow(c * (2.51 * c + 0.03) / (c * (2.43 * c + 0.59) + 0.14), vec3(0.4545)), 1.0);
}
