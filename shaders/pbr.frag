#version 450
#extension GL_GOOGLE_include_directive : require
#include "pbr.glsl"

layout(location = 0) in vec2 vUv;
layout(location = 1) in vec4 vColor;
layout(location = 2) in float vFog;
layout(location = 3) in vec3 vNormal;
layout(location = 4) in vec3 vToEye;
layout(location = 5) in vec4 vTangent;
layout(location = 6) in vec2 vUv1;

layout(location = 0) out vec4 result;

layout(binding = 0) uniform sampler2D baseColorMap;
layout(binding = 1) uniform sampler2D metallicRoughnessMap;
layout(binding = 2) uniform sampler2D normalMap;
layout(binding = 3) uniform sampler2D occlusionMap;
layout(binding = 4) uniform sampler2D emissiveMap;
layout(binding = 5) uniform samplerCube environmentMap;

// Minimax fits of the sRGB curves, within 0.15 of an 8-bit step, and much cheaper than pow on a CPU.

vec3 LinearFromSrgb(vec3 x) {
    vec3 curve = 0.00107358 + x * (0.02776659 + x * (0.56453436 + x * (0.51735147 - x * 0.110726)));
    return mix(x * (1.0 / 12.92), curve, greaterThan(x, vec3(0.04045)));
}

vec3 SrgbFromLinear(vec3 x) {
    vec3 root = sqrt(sqrt(x));
    vec3 curve = -0.07228597 + root * (0.25937326 + root * (0.94536626 - root * 0.13245355));
    return mix(x * 12.92, curve, greaterThan(x, vec3(0.0031308)));
}

bool Has(uint map) { return (maps & map) != 0u; }

vec2 UvOf(uint map) {
    vec2 at = vUv;
    if (SECOND_UV) at = (mapsOnSecondUv & map) != 0u ? vUv1 : vUv;
    return at;
}

vec4 Linear(vec4 texel, uint map) {
    if ((mapsToDecode & map) != 0u) texel.rgb = LinearFromSrgb(texel.rgb);
    return texel;
}

// The zero vector stays as it is.
vec3 Unit(vec3 direction) { return direction * inversesqrt(max(dot(direction, direction), 1e-36)); }

vec3 SurfaceNormal() {
    vec3 normal = Unit(vNormal);
    if (NORMAL_MAP) {
        vec2 at = UvOf(kNormal);
        vec4 tangent = vTangent;
        if (!TANGENTS) {
            // How the position changes with u, and against v: green is up in a normal map.
            vec3 right = -dFdx(vToEye), down = -dFdy(vToEye);
            vec2 uvRight = dFdx(at), uvDown = dFdy(at);
            float turn = sign(uvRight.x * uvDown.y - uvDown.x * uvRight.y);
            vec3 alongU = turn * (uvDown.y * right - uvRight.y * down);
            vec3 againstV = turn * (uvDown.x * right - uvRight.x * down);
            tangent = vec4(alongU, sign(dot(cross(normal, alongU), againstV)));
        }
        vec3 x = Unit(tangent.xyz - normal * dot(normal, tangent.xyz)), y = cross(normal, x) * tangent.w;
        vec3 bent = texture(normalMap, at).xyz * 2.0 - 1.0;
        normal = Unit((bent.x * x + bent.y * y) * normalScale + bent.z * normal);
    }
    return gl_FrontFacing == counterClockwiseFront ? -normal : normal;
}

struct Material {
    vec3 diffuse, reflectance;
    float roughness;
};

// GGX with height-correlated Smith visibility and Schlick's Fresnel term, as in the glTF specification, times pi.
vec3 DirectLight(Material material, vec3 toLight, vec3 normal, vec3 toEye, float nv) {
    vec3 halfway = Unit(toEye + toLight);
    float nl = max(dot(normal, toLight), 0.0), nh = max(dot(normal, halfway), 0.0);
    float alpha = material.roughness * material.roughness, alpha2 = alpha * alpha;
    float spread = nh * nh * (alpha2 - 1.0) + 1.0;
    float masking = nl * sqrt(nv * nv * (1.0 - alpha2) + alpha2) + nv * sqrt(nl * nl * (1.0 - alpha2) + alpha2);
    float highlight = 0.5 * alpha2 / max(spread * spread * masking, 1e-14);
    float grazing = 1.0 - SATURATE(dot(toEye, halfway)), grazing2 = grazing * grazing;
    vec3 fresnel = mix(material.reflectance, vec3(1.0), grazing2 * grazing2 * grazing);
    return mix(material.diffuse, vec3(highlight), fresnel) * nl;
}

vec3 Irradiance(vec3 n) {
    return max(irradiance[0] + irradiance[1] * n.x + irradiance[2] * n.y + irradiance[3] * n.z +
                   irradiance[4] * (n.x * n.y) + irradiance[5] * (n.y * n.z) + irradiance[6] * (n.z * n.x) +
                   irradiance[7] * (n.x * n.x - n.y * n.y) + irradiance[8] * (3.0 * n.z * n.z - 1.0),
               0.0);
}

// The split sum, with the fit from Karis, "Physically Based Shading on Mobile" (2014), in place of a table.
vec3 SurroundingLight(Material material, vec3 normal, vec3 toEye, float nv) {
    vec4 fit = material.roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
    vec2 scaleAndBias = vec2(-1.04, 1.04) * (min(fit.x * fit.x, exp2(-9.28 * nv)) * fit.x + fit.y) + fit.zw;
    vec3 reflected = SATURATE(material.reflectance * scaleAndBias.x + scaleAndBias.y);
    vec3 matt = ambient, mirror = ambient;
    if (Has(kEnvironment)) {
        matt += Irradiance(normal) * environmentIntensity;
        float level = material.roughness * lastEnvironmentLevel;
        mirror += textureLod(environmentMap, reflect(-toEye, normal), level).rgb * environmentIntensity;
    }
    return mix(matt * material.diffuse, mirror, reflected);
}

vec3 Shade(vec3 base) {
    vec2 roughAndMetal = vec2(roughness, metallic);
    if (Has(kMetallicRoughness)) roughAndMetal *= texture(metallicRoughnessMap, UvOf(kMetallicRoughness)).gb;
    // A perfect mirror would show a directional light as no more than a point.
    roughAndMetal = clamp(roughAndMetal, vec2(0.045, 0.0), vec2(1.0));
    Material material =
        Material(base * (1.0 - roughAndMetal.y), mix(vec3(0.04), base, roughAndMetal.y), roughAndMetal.x);

    vec3 normal = SurfaceNormal(), toEye = Unit(vToEye);
    float nv = clamp(dot(normal, toEye), 1e-4, 1.0);
    vec3 light = SurroundingLight(material, normal, toEye, nv);
    if (Has(kOcclusion)) light *= mix(1.0, texture(occlusionMap, UvOf(kOcclusion)).r, occlusionStrength);
    for (int i = 0; i < lightCount; ++i)
        light += lighting.lights[i].diffuse * DirectLight(material, lighting.lights[i].toLight, normal, toEye, nv);

    vec3 glow = emissive;
    if (Has(kEmissive)) glow *= Linear(texture(emissiveMap, UvOf(kEmissive)), kEmissive).rgb;
    return (light + glow) * exposure;
}

void main() {
    vec4 color = vColor;
    if (Has(kBaseColor)) color *= Linear(texture(baseColorMap, UvOf(kBaseColor)), kBaseColor);
    if (SHADED) color.rgb = Shade(color.rgb);
    if (MASKED && color.a < alphaCutoff) discard;

    color.rgb = mix(color.rgb, surface.fogColor, vFog);
    if (srgbOutput) color.rgb = SrgbFromLinear(SATURATE(color.rgb));
    float alpha = blends ? SATURATE(color.a) : 1.0;
    result = vec4(color.rgb * alpha, alpha);
}
