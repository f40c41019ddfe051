#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "support/conformance.hpp"
#include "support/lit_quad.hpp"

namespace tessera::test {
namespace {

constexpr Feature k3D = Feature::ThreeDimensionalPipeline;
constexpr Color kTexel{220, 180, 250, 200}, kTint{255, 200, 150, 230};
const RichVertex kVertex{.normal = {0.3f, 0.2f, 1.4f}, .color = kTint};

/// A parallel view of a tilted, stretched square that covers the target.
void Stage(ClassicEffect& effect) {
    effect.world = CreateTranslation({0.1f, 0, -1}) * CreateRotationY(0.3f) * CreateScale({2, 1.5f, 0.7f});
    effect.view = CreateLookAt({0.4f, 0.2f, 3}, {0, 0, -1}, {0, 1, 0});
    effect.projection = CreateOrthographicOffCenter(-1, 1, -1, 1, 1, 9);
    effect.diffuseColor = {0.7f, 0.5f, 0.6f};
    effect.alpha = 0.9f;
    effect.fogStart = 2;
    effect.fogEnd = 8;
    effect.fogColor = {0.1f, 0.9f, 0.4f};
    effect.texture = Texel(effect.GetDevice(), kTexel);
}

/// The point of the model's z = 0 that a pixel shows.
Vector4 PointAt(const EffectMatrices& effect, int x, int y) {
    const Matrix m = effect.projection * effect.view * effect.world;
    const Vector2 clip((float(x) + 0.5f) / 8 - 1, 1 - (float(y) + 0.5f) / 8);
    return {glm::inverse(glm::mat2(m)) * (clip - Vector2(m[3])), 0, 1};
}

/// What a vertex shader's output is at a point of the square.
template <class Function>
auto Interpolated(Vector4 point, const Function& atVertex) {
    const float u = (point.x + 1) / 2, v = (1 - point.y) / 2;
    const auto topRight = atVertex(Vector4(1, 1, 0, 1)), bottomLeft = atVertex(Vector4(-1, -1, 0, 1));
    if (u + v < 1) return atVertex(Vector4(-1, 1, 0, 1)) * (1 - u - v) + topRight * u + bottomLeft * v;
    return atVertex(Vector4(1, -1, 0, 1)) * (u + v - 1) + topRight * (1 - v) + bottomLeft * (1 - u);
}

Vector3 WorldNormal(const EffectMatrices& effect) {
    return glm::normalize(glm::transpose(glm::inverse(glm::mat3(effect.world))) * kVertex.normal);
}

Vector3 ToEye(const EffectMatrices& effect, Vector4 point) {
    return glm::normalize(Vector3(glm::inverse(effect.view)[3] - effect.world * point));
}

Vector4 Diffuse(const ClassicEffect& effect, const EffectLights& lights, Vector3 emissive) {
    Vector3 sum = lights.lightingEnabled ? lights.ambientLightColor : Vector3(1);
    for (const DirectionalLight& light : lights.lights)
        if (lights.lightingEnabled && light.enabled)
            sum += std::max(glm::dot(WorldNormal(effect), -light.direction), 0.0f) * light.diffuseColor;
    return Vector4(sum * effect.diffuseColor + emissive, 1) * effect.alpha;
}

Vector3 Specular(const BasicEffect& effect, Vector4 point) {
    Vector3 sum(0);
    for (const DirectionalLight& light : effect.lights) {
        if (!effect.lightingEnabled || !light.enabled || glm::dot(WorldNormal(effect), light.direction) > 0) continue;
        const float facing = glm::dot(WorldNormal(effect), glm::normalize(ToEye(effect, point) - light.direction));
        sum += light.specularColor * std::pow(std::max(facing, 0.0f), effect.specularPower);
    }
    return sum * effect.specularColor;
}

/// Adds fog to what `color(point)` gives.
template <class Function>
testing::AssertionResult Follows(ClassicEffect& effect, const Function& color) {
    const Image picture = Shaded(effect, RichQuad(kVertex));
    for (const auto& [x, y] : {std::pair{1, 2}, {8, 7}, {14, 3}, {12, 14}}) {
        const Vector4 point = PointAt(effect, x, y), plain = color(point);
        const float z = (effect.view * effect.world * point).z;
        const float fog = effect.fogEnabled ? (z + effect.fogStart) / (effect.fogStart - effect.fogEnd) : 0;
        const Vector4 expected(glm::mix(Vector3(plain), effect.fogColor * plain.a, fog), plain.a);
        auto near = IsNear(picture.At(x, y), Color::FromVector(expected), 2);
        if (!near) return near << " at " << x << ", " << y;
    }
    return testing::AssertionSuccess();
}

CONFORMANCE(StockEffects, BasicFollowsItsFormulasWithEveryOption, k3D) {
    // Fog, vertex colour, texture, per pixel, and then the lights: off, one matt, two, and three.
    for (int options = 0; options < 64; ++options) {
        BasicEffect effect(device);
        Stage(effect);
        effect.emissiveColor = {0.1f, 0.05f, 0.2f};
        effect.specularColor = {0.5f, 0.8f, 0.3f};
        effect.specularPower = 6;
        effect.fogEnabled = options & 1;
        effect.vertexColorEnabled = options & 2;
        if (!(options & 4)) effect.texture.reset();
        effect.preferPerPixelLighting = options & 8;
        const int lights = options >> 4;
        if (lights > 0) effect.EnableDefaultLighting();
        effect.lights[1].direction = {0.6f, 0, -0.8f};
        effect.lights[0].enabled = lights >= 2;
        effect.lights[2].enabled = lights == 3;
        EXPECT_TRUE(Follows(effect,
                            [&](Vector4 point) {
                                Vector4 color = Diffuse(effect, effect, effect.emissiveColor);
                                if (effect.vertexColorEnabled) color *= kTint.ToVector();
                                if (!effect.preferPerPixelLighting) color = glm::min(color, 1.0f);
                                if (effect.texture) color *= kTexel.ToVector();
                                const auto specular = [&](Vector4 at) { return Specular(effect, at); };
                                const Vector3 shine =
                                    effect.preferPerPixelLighting ? specular(point) : Interpolated(point, specular);
                                return color + Vector4(shine * color.a, 0);
                            }))
            << "options " << options;
    }
}

CONFORMANCE(StockEffects, VertexColorsAreClampedBeforeTheTexture, k3D) {
    BasicEffect effect(device);
    effect.diffuseColor = {3, 3, 0.5f};
    effect.texture = Texel(device, {100, 50, 100});
    EXPECT_TRUE(IsAll(Shaded(effect), {100, 50, 50}, 1));
    effect.vertexColorEnabled = true;
    EXPECT_TRUE(IsAll(Shaded(effect), {100, 50, 50}, 1));
}

CONFORMANCE(StockEffects, FogThatStartsWhereItEndsCoversEverything, k3D) {
    BasicEffect effect(device);
    effect.fogEnabled = true;
    effect.fogStart = effect.fogEnd = 5;
    effect.fogColor = {0, 1, 0};
    EXPECT_TRUE(IsAll(Shaded(effect), Color::Lime));
}

CONFORMANCE(StockEffects, AlphaTestComparesBytes, k3D) {
    Texture2D texture(device, {4, 1});
    texture.SetData(std::array<Color, 4>{{{255, 0, 0, 99}, {255, 0, 0, 100}, {255, 0, 0, 101}, {255, 0, 0, 0}}});
    device.SetSamplerState(0, SamplerState::PointClamp);
    AlphaTestEffect effect(device);
    effect.texture = texture;
    effect.referenceAlpha = 100;
    const std::array kept{"1111", "0000", "1001", "1101", "0100", "0110", "0010", "1011"};
    for (int function = 0; function < 8; ++function) {
        effect.alphaFunction = CompareFunction(function);
        const Image picture = Shaded(effect);
        for (int x = 0; x < 4; ++x) EXPECT_EQ(picture.At(4 * x + 1, 5).r == 255, kept[function][x] == '1') << function;
    }
}

CONFORMANCE(StockEffects, AlphaTestAndDualTextureTintAndFog, k3D) {
    constexpr Color kSecond{90, 128, 160, 210};
    AlphaTestEffect alphaTest(device);
    DualTextureEffect dual(device);
    Stage(alphaTest);
    Stage(dual);
    dual.texture2 = Texel(device, kSecond);
    for (int options = 0; options < 4; ++options) {
        alphaTest.fogEnabled = dual.fogEnabled = options & 1;
        alphaTest.vertexColorEnabled = dual.vertexColorEnabled = options & 2;
        const Vector4 color =
            Diffuse(dual, {}, {}) * kTexel.ToVector() * (options & 2 ? kTint : Color::White).ToVector();
        EXPECT_TRUE(Follows(alphaTest, [&](Vector4) { return color; }));
        EXPECT_TRUE(Follows(dual, [&](Vector4) { return color * kSecond.ToVector() * Vector4(2, 2, 2, 1); }));
    }
}

CONFORMANCE(StockEffects, DualTextureGivesEachTextureItsOwnCoordinates, k3D) {
    DualTextureEffect effect(device);
    effect.texture = effect.texture2 = Texture2D(device, {2, 1});
    effect.texture->SetData(std::array{Color::Yellow, Color::Cyan});
    for (const int slot : {0, 1}) device.SetSamplerState(slot, SamplerState::PointClamp);
    EXPECT_TRUE(IsAll(Shaded(effect), Color::Lime));
}

CONFORMANCE(StockEffects, EnvironmentMapReflectsByFresnel, k3D, Feature::CubeTextures) {
    constexpr Color kSky{30, 240, 120, 100};
    EnvironmentMapEffect effect(device);
    Stage(effect);
    effect.EnableDefaultLighting();
    effect.environmentMap = TextureCube(device, {1});
    // The reflection comes back toward the eye, so never from -z.
    for (int face = 0; face < 6; ++face)
        effect.environmentMap->SetData(CubeMapFace(face), std::array{face == 5 ? Color::Red : kSky});
    device.SetSamplerState(1, SamplerState::PointClamp);
    effect.environmentMapAmount = 0.8f;
    effect.environmentMapSpecular = {0.3f, 0, 0.1f};
    for (const float fresnel : {0.0f, 0.5f}) {
        effect.fresnelFactor = fresnel;
        effect.fogEnabled = fresnel != 0;
        EXPECT_TRUE(Follows(effect, [&](Vector4 point) {
            const Vector4 color = glm::min(Diffuse(effect, effect, {}), 1.0f) * kTexel.ToVector();
            const Vector4 sky = kSky.ToVector() * color.a;
            const float amount =
                0.8f * Interpolated(point, [&](Vector4 at) {
                    return std::pow(1 - std::abs(glm::dot(ToEye(effect, at), WorldNormal(effect))), fresnel);
                });
            return Vector4(Vector3(glm::mix(color, sky, amount)) + effect.environmentMapSpecular * sky.a, color.a);
        }));
    }
    effect.lightingEnabled = false;
    EXPECT_THAT([&] { effect.Apply(); }, Throws<NotSupportedError>("lightingEnabled"));
}

CONFORMANCE(StockEffects, SkinnedIsBasicOnVerticesMovedByTheSumOfBones, k3D) {
    SkinnedEffect skinned(device);
    BasicEffect basic(device);
    Stage(skinned);
    Stage(basic);
    skinned.EnableDefaultLighting();
    basic.EnableDefaultLighting();
    skinned.fogEnabled = basic.fogEnabled = true;
    skinned.bones = {Matrix(0), CreateRotationX(0.4f) * CreateScale(Vector3(2)), CreateTranslation({1, 0.5f, 0}),
                     CreateRotationZ(1)};
    RichVertex vertex = kVertex;
    vertex.weights = {0.6f, 0.3f, 0.2f, 0.1f};
    vertex.bones = {1, 2, 40, 3};
    for (const int weights : {1, 2, 4}) {
        Matrix sum(0);
        for (int i = 0; i < weights; ++i)
            sum += (i == 2 ? Matrix(1) : skinned.bones[vertex.bones[i]]) * vertex.weights[i];
        std::array<RichVertex, 4> moved = RichQuad(vertex);
        for (RichVertex& corner : moved) {
            corner.position = sum * Vector4(corner.position, 1);
            corner.normal = glm::mat3(sum) * corner.normal;
        }
        skinned.weightsPerVertex = weights;
        skinned.preferPerPixelLighting = basic.preferPerPixelLighting = weights == 2;
        EXPECT_TRUE(IsSame(Shaded(skinned, RichQuad(vertex)), Shaded(basic, moved), 1)) << weights;
    }
    skinned.weightsPerVertex = 3;
    EXPECT_THAT([&] { skinned.Apply(); }, Throws<ArgumentError>("weightsPerVertex"));
    skinned.weightsPerVertex = 1;
    skinned.bones.assign(72, CreateTranslation({100, 0, 0}));
    skinned.bones[71] = Matrix(1);
    EXPECT_EQ(Count(Shaded(skinned, RichQuad({.bones = {71}})), Color::Black), 0);
    skinned.bones.resize(73);
    EXPECT_THAT([&] { skinned.Apply(); }, Throws<ArgumentError>("72"));
}

}  // namespace
}  // namespace tessera::test
