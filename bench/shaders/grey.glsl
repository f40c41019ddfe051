// The least that a sprite shader does: one tap and a few multiplications.
vec4 shade(sampler2D image, vec2 uv) {
    vec4 c = texture(image, uv);
    return vec4(mix(c.rgb, dot(c.rgb, vec3(0.3, 0.59, 0.11)) * vec3(1.1, 1.0, 0.8), 0.8), c.a);
}
