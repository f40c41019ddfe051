// Rings of water that bend the picture.
vec4 shade(sampler2D image, vec2 uv) {
    vec2 away = uv - 0.5;
    float r = length(away);
    return texture(image, uv + away / (r + 0.001) * sin(r * 60.0 - 1.3) * 0.01 * exp(-2.0 * r));
}
