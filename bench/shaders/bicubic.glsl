// A cubic filter from gathers and bilinear taps.
vec4 shade(sampler2D image, vec2 uv) {
    vec2 size = vec2(textureSize(image, 0)), p = uv * size - 0.5, f = fract(p), i = p - f + 0.5;
    vec2 w0 = (1.0 - f) * (1.0 - f) * (1.0 - f) / 6.0, w1 = f * f * (0.5 * f - 1.0) + 2.0 / 3.0, w3 = f * f * f / 6.0;
    vec2 low = w0 + w1, a = (i - 1.0 + w1 / low) / size, b = (i + 1.0 + w3 / (1.0 - low)) / size;
    vec4 c = mix(mix(texture(image, b), texture(image, vec2(a.x, b.y)), low.x),
                 mix(texture(image, vec2(b.x, a.y)), texture(image, a), low.x), low.y);
    return vec4(c.rgb, dot(textureGather(image, uv, 3), vec4(0.25)));
}
