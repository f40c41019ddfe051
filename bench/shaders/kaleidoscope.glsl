// Polar coordinates, so the taps run in every direction.
vec4 shade(sampler2D image, vec2 uv) {
    vec2 p = (uv - 0.5) * vec2(1.78, 1.0);
    float angle = abs(mod(atan(p.y, p.x), 1.0472) - 0.5236);
    return texture(image, fract(length(p) * vec2(cos(angle), sin(angle)) * 1.5));
}
