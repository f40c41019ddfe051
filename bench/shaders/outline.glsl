// A sprite shader with a discard and a conditional ring of taps.
vec4 shade(sampler2D image, vec2 uv) {
    vec4 c = texture(image, uv);
    if (c.g > 0.45) return c;
    float around = 0.0;
    for (int i = 0; i < 4; i++) around = max(around, textureLod(image, uv + 0.004 * vec2(i == 0 ? 1 : i == 1 ? -1 : 0, i == 2 ? 1 : i == 3 ? -1 : 0), 0.0).g);
    if (around <= 0.45) discard;
    return vec4(1.0, 0.9, 0.1, 1.0);
}
