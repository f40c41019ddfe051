#include <glm/geometric.hpp>

#include "support/conformance.hpp"
#include "support/lit_quad.hpp"
#include "tessera/pbr_effect.hpp"

namespace tessera::test {
namespace {

constexpr Feature k3D = Feature::ThreeDimensionalPipeline;

/// Seen from far along +z, with linear output and no light.
PbrEffect Dark(GraphicsDevice& device) {
    PbrEffect effect(device);
    effect.view = CreateLookAt({0, 0, 1000}, {0, 0, 0}, {0, 1, 0});
    effect.projection = CreateOrthographicOffCenter(-1, 1, -1, 1, 990, 1010);
    effect.lights[0].enabled = false;
    effect.srgbOutput = false;
    effect.metallic = 0;
    return effect;
}

Color Center(const Image& picture) { return picture.At(8, 8); }

/// Appendix B of the glTF specification, times pi and the cosine.
Vector3 Reflected(Vector3 base, float metallic, float roughness, Vector3 normal, Vector3 toLight) {
    const Vector3 toEye(0, 0, 1), halfway = glm::normalize(toEye + toLight);
    const float alpha2 = std::pow(roughness, 4.0f), nl = glm::dot(normal, toLight), nv = glm::dot(normal, toEye);
    const float distribution = alpha2 / std::pow(std::pow(glm::dot(normal, halfway), 2.0f) * (alpha2 - 1) + 1, 2.0f);
    const auto shadow = [&](float cosine) { return std::sqrt(alpha2 + (1 - alpha2) * cosine * cosine); };
    const Vector3 f0 = glm::mix(Vector3(0.04f), base, metallic);
    const Vector3 fresnel = f0 + (1.0f - f0) * std::pow(1 - glm::dot(toEye, halfway), 5.0f);
    const float specular = distribution * 0.5f / (nl * shadow(nv) + nv * shadow(nl));
    return ((1.0f - fresnel) * base * (1 - metallic) + fresnel * specular) * nl;
}

CONFORMANCE(Pbr, DirectLightFollowsGltf, k3D) {
    PbrEffect effect = Dark(device);
    const Vector3 base(0.8f, 0.5f, 0.2f), normal = glm::normalize(Vector3(0.2f, 0.1f, 1));
    const Vector3 first = glm::normalize(Vector3(1, 1, 1)), second = glm::normalize(Vector3(-0.3f, 0, 1));
    effect.baseColor = {base, 1};
    effect.lights = {{{true, -first, Vector3(0.6f)}, {}, {true, -second, {0.2f, 0.3f, 0.4f}}}};
    effect.emissiveColor = {0, 0, 0.1f};
    for (const auto& [metallic, roughness] : {std::pair{0.0f, 1.0f}, {0.0f, 0.4f}, {1.0f, 0.6f}, {0.5f, 0.3f}}) {
        effect.metallic = metallic;
        effect.roughness = roughness;
        const Vector3 expected = 0.6f * Reflected(base, metallic, roughness, normal, first) + effect.emissiveColor +
                                 effect.lights[2].diffuseColor * Reflected(base, metallic, roughness, normal, second);
        EXPECT_TRUE(IsNear(Center(Shaded(effect, RichQuad({.normal = normal}))), Color::FromVector({expected, 1})));
    }
}

CONFORMANCE(Pbr, EachMapScalesItsFactor, k3D) {
    PbrEffect plain = Dark(device);
    plain.lights[0] = {true, {0, -0.6f, -0.8f}, Vector3(0.7f)};
    plain.ambientLightColor = Vector3(0.5f);
    plain.metallic = 1;
    PbrEffect mapped = plain;
    // 188 is half of full light in sRGB.
    mapped.baseColorMap.texture = Texel(device, {188, 255, 0});
    mapped.metallicRoughnessMap.texture = Texel(device, {0, 153, 51});
    mapped.occlusionMap.texture = Texel(device, {102, 0, 0});
    mapped.occlusionStrength = 0.5f;
    mapped.emissiveMap.texture = Texel(device, {0, 0, 188});
    mapped.emissiveColor = Vector3(0.5f);
    plain.baseColor = {0.503f, 1, 0, 1};
    plain.roughness = 0.6f;
    plain.metallic = 0.2f;
    plain.ambientLightColor *= 0.7f;
    plain.emissiveColor = {0, 0, 0.251f};
    EXPECT_TRUE(IsSame(Shaded(mapped), Shaded(plain), 1));
}

CONFORMANCE(Pbr, ANormalMapHasGreenUpWithOrWithoutTangents, k3D) {
    PbrEffect effect = Dark(device);
    effect.lights[0] = {true, glm::normalize(Vector3(-1, -2, -1))};
    const Image expected = Shaded(effect, RichQuad({.normal = {0.2f, 0.6f, 0.6f}}));
    const Image turned = Shaded(effect, RichQuad({.normal = {-0.2f, -0.6f, 0.6f}}));
    effect.normalMap.texture = Texel(device, {153, 204, 204});
    EXPECT_TRUE(IsSame(Shaded(effect), expected, 1));
    effect.normalMap.uvSet = 1;
    EXPECT_TRUE(IsSame(Shaded(effect), turned, 1));
    effect.vertexTangentsEnabled = true;
    EXPECT_TRUE(IsSame(Shaded(effect), expected, 1));
}

CONFORMANCE(Pbr, ABackFaceIsLitFromItsOwnSide, k3D) {
    PbrEffect effect = Dark(device);
    effect.lights[0] = {true, {0, 0, -1}};
    const Image front = Shaded(effect);
    EXPECT_GT(Center(front).r, 200);
    effect.counterClockwiseFront = true;
    EXPECT_TRUE(IsSame(Shaded(effect, RichQuad({.normal = {0, 0, -1}})), front));
}

CONFORMANCE(Pbr, UnlitColorsPassThroughWithTheirAlphaMode, k3D) {
    PbrEffect effect(device);
    effect.lightingEnabled = false;
    effect.baseColorMap = {Texture2D(device, {2, 1}), 1};
    effect.baseColorMap.texture->SetData(std::array<Color, 2>{{{200, 100, 10, 102}, {0, 0, 255, 255}}});
    device.SetSamplerState(0, SamplerState::PointClamp);
    EXPECT_TRUE(IsNear(Shaded(effect).At(12, 3), {200, 100, 10, 255}));
    effect.alphaMode = PbrAlphaMode::Blend;
    EXPECT_TRUE(IsNear(Shaded(effect).At(12, 3), {80, 40, 4, 102}));
    effect.alphaMode = PbrAlphaMode::Mask;
    EXPECT_TRUE(Covers(Shaded(effect), {8, 0, 8, 16}, Color::Black));
    effect.vertexColorEnabled = true;
    EXPECT_TRUE(IsNear(Shaded(effect, RichQuad({.color = {0, 0, 128}})).At(2, 3), {0, 0, 188}));
    effect.baseColorMap.uvSet = 2;
    EXPECT_THAT([&] { effect.Apply(); }, Throws<ArgumentError>("uvSet"));
}

CONFORMANCE(Pbr, BonesMoveVerticesAndNormals, k3D) {
    PbrEffect effect = Dark(device);
    effect.lights[0] = {true, {-0.6f, 0, -0.8f}};
    effect.world = CreateTranslation({0.5f, 0, 0}) * CreateRotationY(0.9f);
    const Image expected = Shaded(effect);
    effect.bones.assign(200, effect.world);
    effect.bones[0] = effect.world = Matrix(1);
    EXPECT_TRUE(
        IsSame(Shaded(effect, RichQuad({.weights = {0.5f, 0, 0, 0.5f}, .bones = {199, 0, 0, 7}})), expected, 1));
}

CONFORMANCE(Pbr, EvenSurroundingsLightLikeAmbientLight, k3D, Feature::ImageBasedLighting) {
    PbrEffect effect = Dark(device);
    effect.baseColor = {0.9f, 0.6f, 0.3f, 1};
    effect.metallic = effect.roughness = 0.5f;
    effect.ambientLightColor = {0.503f, 0.503f, 1};
    const Image expected = Shaded(effect);
    effect.ambientLightColor = Vector3(0);
    TextureCube cube(device, {16});
    for (int face = 0; face < 6; ++face) cube.SetData(CubeMapFace(face), std::vector(256, Color{188, 188, 255}));
    effect.environment = ImageBasedLight::FromCube(cube);
    EXPECT_TRUE(IsSame(Shaded(effect), expected, 1));
}

CONFORMANCE(Pbr, AMirrorShowsItsSurroundingsAndAMattSurfaceTheirMean, k3D, Feature::ImageBasedLighting) {
    PbrEffect effect = Dark(device);
    effect.environment = ImageBasedLight(device, [](Vector3 from) { return Vector3(from.y > 0, from.x > 0, 0); });
    const auto seen = [&](Vector3 normal) { return Center(Shaded(effect, RichQuad({.normal = normal}))); };
    // The share of a surface's sky that lies above the horizon is (1 + sine of its tilt) / 2.
    EXPECT_TRUE(IsNear(seen({0, 0.6f, 0.8f}), {204, 128, 0}, 4));
    effect.metallic = 1;
    effect.roughness = 0;
    EXPECT_TRUE(IsNear(seen({-0.2f, 0.2f, 1}), Color::Red, 12));
    EXPECT_TRUE(IsNear(seen({0.2f, -0.2f, 1}), Color::Lime, 12));
    effect.roughness = 0.8f;
    EXPECT_THAT(seen({-0.1f, 0.1f, 1}).g, testing::AllOf(testing::Gt(20), testing::Lt(80)));
}

}  // namespace
}  // namespace tessera::test
