// Chromatic aberration with a vignette.
vec4 shade(sampler2D image, vec2 uv) {
    vec2 shift = (uv - 0.5) * dot(uv - 0.5, uv - 0.5) * 0.06;
    vec3 c = vec3(texture(image, uv + shift).r, texture(image, uv).g, texture(image, uv - shift).b);
    return vec4(c * pow(16.0 * uv.x * uv.y * (1.0 - uv.x) * (1.0 - uv.y) + 0.001, 0.2), 1.0);
}
