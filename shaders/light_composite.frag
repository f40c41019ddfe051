#version 450
// Draws rows of a copy of the scene back over it: under water, lit, and dimmed.

layout(location = 0) in vec2 uv;
// The veil of these rows: the water's, or the dimming.
layout(location = 1) in vec4 color;

layout(location = 0) out vec4 result;

layout(binding = 0) uniform sampler2D scene;
layout(binding = 1) uniform sampler2D lightmap;

layout(std140, binding = 0) uniform Composite {
    // From gl_FragCoord to the lightmap's coordinates.
    vec2 mapScale, mapOffset;
    vec3 ambient;
    // The centre of the last column that was copied. The texture may be wider.
    float lastU;
    bool wet, lit, dimmed;
    // The target has 8-bit channels, so veils are worked out in whole bytes.
    bool inBytes;
};

vec4 Veiled(vec4 under) {
    vec4 over = vec4(color.rgb, 1.0);
    if (!inBytes) return mix(under, over, color.a);
    float weight = color.a * 255.0;
    // The sum is a whole number, and the quarter keeps it from falling just short of one.
    vec4 sum = over * (255.0 * weight) + under * (255.0 * (255.0 - weight));
    return floor(sum * (1.0 / 256.0) + 0.25 / 256.0) * (1.0 / 255.0);
}

void main() {
    vec4 pixel = textureLod(scene, vec2(min(uv.x, lastU), uv.y), 0.0);
    if (wet) pixel = Veiled(pixel);
    if (lit) {
        vec2 light = clamp(textureLod(lightmap, gl_FragCoord.xy * mapScale + mapOffset, 0.0).rg, 0.0, 1.0);
        pixel.rgb = mix(ambient, pixel.rgb * (1.0 + light.g) + max(light.g - 0.7, 0.0), light.r);
    }
    if (dimmed) {
        if (inBytes) pixel = floor(clamp(pixel, 0.0, 1.0) * 255.0 + 0.5) * (1.0 / 255.0);
        pixel = Veiled(pixel);
    }
    result = pixel;
}
