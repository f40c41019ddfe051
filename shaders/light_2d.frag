#version 450
// Adds one light to a lightmap. Distances are in its texels.

layout(location = 0) out vec4 result;

layout(std140, binding = 0) uniform Light {
    vec2 center;
    // Intensity and brightness.
    vec2 strength;
    float radius;
    // Inside the radius, the light's share is `atRim` plus `growth` for each texel inward.
    float growth, atRim;
};

void main() {
    float inward = radius - distance(gl_FragCoord.xy, center);
    float share = inward < 0.0 ? 0.0 : min(atRim + growth * inward, 1.0);
    result = vec4(share * share * share * strength, 0.0, 0.0);
}
