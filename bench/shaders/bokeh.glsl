// Taps on a golden-angle spiral, in a loop with a float counter.
vec4 shade(sampler2D image, vec2 uv) {
    vec3 sum = vec3(0.0), total = vec3(0.0);
    for (float i = 0.0; i < 24.0; i += 1.0) {
        float angle = i * 2.39996;
        vec3 c = textureLod(image, uv + vec2(cos(angle), sin(angle)) * sqrt(i) * 0.002, 0.0).rgb;
        vec3 weight = pow(c, vec3(4.0)) + 0.05;
        sum += c * weight;
        total += weight;
    }
    return vec4(sum / total, 1.0);
}
