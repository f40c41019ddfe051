// The variant holds only what changes a stage's inputs. The rest branches on uniforms, which keeps the kernels few.
#include "lighting.glsl"

layout(constant_id = 1) const uint variantCount = 128u;
#define SKINNED HAS(1u)
#define FIRST_UV HAS(4u)
#define SECOND_UV HAS(8u)
#define MASKED HAS(16u)
#define SHADED HAS(96u)
#define NORMAL_MAP HAS(64u)
#define TANGENTS ((variant & 96u) == 96u)

// Bits of `maps`, `mapsOnSecondUv` and `mapsToDecode`: bit n is for slot n.
const uint kBaseColor = 1u, kMetallicRoughness = 2u, kNormal = 4u, kOcclusion = 8u, kEmissive = 16u, kEnvironment = 32u;

layout(std140, binding = 0) uniform Pbr {
    // Its colour has straight alpha.
    Surface surface;
    Lighting lighting;
    vec3 emissive;
    float exposure;
    vec3 ambient;
    float environmentIntensity;
    float metallic, roughness, normalScale, occlusionStrength;
    uint maps, mapsOnSecondUv, mapsToDecode;
    int lightCount;
    float alphaCutoff;
    bool blends, srgbOutput, counterClockwiseFront;
    float lastEnvironmentLevel;
    // -1 if the world matrix mirrors.
    float handedness;
    vec3 irradiance[9];
    float lastBone;
    mat3x4 bones[256];
};
