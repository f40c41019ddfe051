// Big pixels, an ordered dither from a table, and the nearest colour of a palette.
const int bayer[16] = int[](0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5);
const vec3 palette[4] = vec3[](vec3(0.06, 0.22, 0.06), vec3(0.19, 0.38, 0.19), vec3(0.55, 0.67, 0.06), vec3(0.7, 0.8, 0.4));
vec4 shade(sampler2D image, vec2 uv) {
    ivec2 cell = ivec2(uv * 256.0);
    vec3 c = texture(image, (vec2(cell) + 0.5) / 256.0).rgb + (float(bayer[cell.y % 4 * 4 + cell.x % 4]) / 16.0 - 0.5) * 0.2;
    int nearest = 0;
    for (int i = 1; i < palette.length(); i++)
        if (distance(c, palette[i]) < distance(c, palette[nearest])) nearest = i;
    return vec4(palette[nearest], 1.0);
}
