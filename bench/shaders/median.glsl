// Sorts a local array.
vec4 shade(sampler2D image, vec2 uv) {
    float v[9];
    for (int i = 0; i < 9; i++) v[i] = texture(image, uv + vec2(i % 3 - 1, i / 3 - 1) / 512.0).g;
    for (int i = 1; i < 9; i++) {
        float x = v[i];
        int j = i;
        for (; j > 0 && v[j - 1] > x; j--) v[j] = v[j - 1];
        v[j] = x;
    }
    return vec4(vec3(v[4]), 1.0);
}
