// A convolution of whole texels.
vec4 shade(sampler2D image, vec2 uv) {
    const float kernel[9] = float[](0.0, -1.0, 0.0, -1.0, 5.0, -1.0, 0.0, -1.0, 0.0);
    ivec2 size = textureSize(image, 0), at = ivec2(uv * vec2(size));
    vec3 sum = vec3(0.0);
    for (int i = 0; i < 9; ++i)
        sum += kernel[i] * texelFetch(image, clamp(at + ivec2(i % 3 - 1, i / 3 - 1), ivec2(0), size - 1), 0).rgb;
    return vec4(sum, 1.0);
}
