// Up to three directional lights, with Blinn-Phong highlights.
#include "surface.glsl"

#define LIGHT_COUNT ((variant >> 3u) & 3u)
#define LIT HAS(24u)
#define PER_PIXEL (LIT && HAS(32u))
#define SPECULAR (LIT && HAS(64u))

// The colours are already multiplied by the material's.
struct Light {
    vec3 toLight;
    vec3 diffuse;
    vec3 specular;
};

struct Lighting {
    // The first three rows of the world matrix, and of its inverse transpose.
    mat3x4 world;
    mat3x4 worldForNormals;
    vec3 eye;
    float specularPower;
    // The enabled ones come first.
    Light lights[3];
};

vec3 WorldNormal(mat3x4 worldForNormals, vec3 normal) { return normalize(normal * mat3(worldForNormals)); }

// A power that is defined when the base and the exponent are both zero.
float Power(float base, float exponent) { return pow(max(base, 1e-20), exponent); }
