// Effects that Microsoft's compiler built, from the public test data.
#include "tessera/compiled_effect.hpp"

#include <glm/matrix.hpp>

#include "support/conformance.hpp"
#include "support/lit_quad.hpp"
#include "support/test_data.hpp"
#include "tessera/content_manager.hpp"

namespace tessera::test {
namespace {

using testing::ElementsAre;

constexpr Feature kCompiled = Feature::CompiledXnaEffects;
const RichVertex kVertex{.normal = {0.3f, 0.2f, 1.4f},
                         .color = {255, 200, 150, 230},
                         .weights = {0.5f, 0.3f, 0.1f, 0.1f},
                         .bones = {1, 2, 0, 71}};

CompiledEffect Load(GraphicsDevice& device, const std::string& name) {
    return ContentManager(device, TestDataFolder() / "xna-content").Load<CompiledEffect>(name);
}

Texture2D Checks(GraphicsDevice& device) {
    Texture2D texture(device, {2, 2});
    texture.SetData(
        std::array<Color, 4>{{{250, 90, 30, 255}, {40, 200, 90, 100}, {120, 120, 250, 180}, {200, 220, 10, 30}}});
    return texture;
}

/// Sets up one of ours, and gives Microsoft's the parameters that XNA would.
void SetSurface(ClassicEffect& ours, CompiledEffect& theirs, bool fog) {
    ours.world = CreateRotationY(0.4f) * CreateScale({1.1f, 0.9f, 1.4f});
    ours.view = CreateLookAt({0.5f, 0.7f, 3}, {0, 0, 0}, {0, 1, 0});
    ours.projection = CreatePerspectiveFieldOfView(0.8f, 1, 1, 9);
    ours.diffuseColor = {0.7f, 0.5f, 0.6f};
    ours.alpha = 0.9f;
    ours.fogEnabled = fog;
    ours.fogStart = 2;
    ours.fogEnd = 6;
    ours.fogColor = {0.1f, 0.9f, 0.4f};
    ours.texture = Checks(ours.GetDevice());
    const Vector4 viewZ = glm::transpose(ours.view * ours.world)[2];
    theirs.Set("WorldViewProj", ours.projection * ours.view * ours.world);
    theirs.Set("DiffuseColor", Vector4(ours.diffuseColor, 1) * ours.alpha);
    theirs.Set("FogVector", fog ? (viewZ + Vector4(0, 0, 0, 2)) / -4.0f : Vector4(0));
    theirs.Set("FogColor", ours.fogColor);
    theirs.Set("Texture", *ours.texture);
}

template <class LitEffect>
void SetLights(LitEffect& ours, CompiledEffect& theirs, bool onlyOne) {
    ours.EnableDefaultLighting();
    ours.lights[1].enabled = ours.lights[2].enabled = !onlyOne;
    theirs.Set("World", ours.world);
    theirs.Set("WorldInverseTranspose", glm::transpose(glm::inverse(ours.world)));
    theirs.Set("EyePosition", Vector3(glm::inverse(ours.view)[3]));
    theirs.Set("EmissiveColor", ours.ambientLightColor * ours.diffuseColor * ours.alpha);
    for (int i = 0; i < 3; ++i) {
        const std::string name = "DirLight" + std::to_string(i);
        const DirectionalLight& light = ours.lights[i];
        theirs.Set(name + "Direction", light.direction);
        theirs.Set(name + "DiffuseColor", light.diffuseColor * float(light.enabled));
        if (theirs.FindParameter("SpecularColor"))
            theirs.Set(name + "SpecularColor", light.specularColor * float(light.enabled));
    }
    if (!theirs.FindParameter("SpecularColor")) return;
    theirs.Set("SpecularColor", Vector3(1));
    theirs.Set("SpecularPower", 16);
}

void ExpectAlike(Effect& ours, CompiledEffect& theirs, int shaderIndex) {
    theirs.Set("ShaderIndex", shaderIndex);
    const Image expected = Shaded(theirs, RichQuad(kVertex));
    EXPECT_LT(Count(expected, Color::Black), 230);
    EXPECT_TRUE(IsSame(Shaded(ours, RichQuad(kVertex)), expected, 1)) << "ShaderIndex " << shaderIndex;
}

CONFORMANCE(CompiledEffects, MicrosoftsBasicEffectDrawsWhatOursDraws, kCompiled) {
    TESSERA_NEEDS_TEST_DATA();
    CompiledEffect theirs = Load(device, "fxb/BasicEffect");
    for (int index = 0; index < 32; ++index) {
        BasicEffect ours(device);
        SetSurface(ours, theirs, !(index & 1));
        ours.vertexColorEnabled = index & 2;
        if (!(index & 4)) ours.texture.reset();
        if (index >= 8) SetLights(ours, theirs, index / 8 == 2);
        ours.preferPerPixelLighting = index >= 24;
        ExpectAlike(ours, theirs, index);
    }
}

CONFORMANCE(CompiledEffects, MicrosoftsSkinnedEffectDrawsWhatOursDraws, kCompiled) {
    TESSERA_NEEDS_TEST_DATA();
    CompiledEffect theirs = Load(device, "fxb/SkinnedEffect");
    for (int index = 0; index < 18; ++index) {
        SkinnedEffect ours(device);
        SetSurface(ours, theirs, !(index & 1));
        SetLights(ours, theirs, index / 6 == 1);
        ours.preferPerPixelLighting = index >= 12;
        ours.weightsPerVertex = 1 << (index / 2 % 3);
        ours.bones.assign(72, CreateTranslation({0.3f, -0.4f, 0.2f}));
        ours.bones[1] = CreateRotationX(0.3f) * CreateScale(Vector3(1.5f));
        ours.bones[2] = CreateRotationZ(0.7f);
        theirs.Set("Bones", ours.bones);
        ExpectAlike(ours, theirs, index);
    }
}

CONFORMANCE(CompiledEffects, MicrosoftsOtherEffectsDrawWhatOursDraw, kCompiled) {
    TESSERA_NEEDS_TEST_DATA();
    CompiledEffect alphaTest = Load(device, "fxb/AlphaTestEffect"), dual = Load(device, "fxb/DualTextureEffect");
    CompiledEffect environment = Load(device, "fxb/EnvironmentMapEffect");
    TextureCube sky(device, {1});
    for (int face = 0; face < 6; ++face)
        sky.SetData(CubeMapFace(face), std::array{Color{std::uint8_t(50 * face), 99, 30, 140}});
    for (int index = 0; index < 4; ++index) {
        AlphaTestEffect first(device);
        DualTextureEffect second(device);
        EnvironmentMapEffect third(device);
        SetSurface(first, alphaTest, !(index & 1));
        SetSurface(second, dual, !(index & 1));
        SetSurface(third, environment, !(index & 1));
        first.vertexColorEnabled = second.vertexColorEnabled = index & 2;

        first.referenceAlpha = 90;
        alphaTest.Set("AlphaTest", Vector4(90.5f / 255, 0, -1, 1));
        ExpectAlike(first, alphaTest, index);

        second.texture2 = second.texture;
        dual.Set("Texture2", *second.texture);
        ExpectAlike(second, dual, index);

        SetLights(third, environment, false);
        third.environmentMap = sky;
        third.fresnelFactor = index & 2 ? 0.4f : 0;
        third.environmentMapAmount = 0.7f;
        third.environmentMapSpecular = {0.2f, 0, 0.3f};
        environment.Set("EnvironmentMap", sky);
        environment.Set("FresnelFactor", third.fresnelFactor);
        environment.Set("EnvironmentMapAmount", third.environmentMapAmount);
        environment.Set("EnvironmentMapSpecular", third.environmentMapSpecular);
        ExpectAlike(third, environment, 4 + index);
    }
}

CONFORMANCE(CompiledEffects, EveryPassOfEveryPublicEffectApplies, kCompiled) {
    TESSERA_NEEDS_TEST_DATA();
    int count = 0;
    for (const std::string folder : {"fxb/", "xnb/effect/"}) {
        for (const auto& file : std::filesystem::directory_iterator(TestDataFolder() / "xna-content" / folder)) {
            CompiledEffect effect = Load(device, folder + file.path().stem().string());
            for (const EffectTechnique& technique : effect.Techniques()) {
                effect.SetTechnique(technique.name);
                for (int pass = 0; pass < effect.PassCount(); ++pass) effect.Apply(pass);
            }
            ++count;
        }
    }
    EXPECT_GE(count, 19);
}

CONFORMANCE(CompiledEffects, APixelShaderAloneDrawsSprites, kCompiled) {
    TESSERA_NEEDS_TEST_DATA();
    CompiledEffect effect = Load(device, "xnb/effect/Invert");
    SpriteBatch batch(device);
    batch.Begin({.effect = &effect});
    batch.Draw(Texel(device, {200, 55, 0}), Rect{2, 3, 4, 5}, Color::White);
    batch.End();
    EXPECT_TRUE(Covers(Picture(), {2, 3, 4, 5}, {55, 200, 255}));
}

CONFORMANCE(CompiledEffects, TheSpriteEffectsOwnVertexShaderGetsPixels, kCompiled) {
    TESSERA_NEEDS_TEST_DATA();
    CompiledEffect effect = Load(device, "fxb/SpriteEffect");
    effect.Set("MatrixTransform", CreateOrthographicOffCenter(0, 8, 16, 0, 0, -1));
    SpriteBatch batch(device);
    batch.Begin({.effect = &effect});
    batch.Draw(Texel(device, Color::Yellow), Rect{2, 3, 4, 5}, Color::Cyan);
    batch.End();
    EXPECT_TRUE(Covers(Picture(), {4, 3, 8, 5}, Color::Lime));
}

CONFORMANCE(CompiledEffects, DescribeTheirParametersAndTechniques, kCompiled) {
    TESSERA_NEEDS_TEST_DATA();
    CompiledEffect effect = Load(device, "fxb/CnaConformanceEffect");
    std::vector<std::string> names;
    for (const EffectParameter& parameter : effect.Parameters()) names.push_back(parameter.name);
    EXPECT_THAT(names, ElementsAre("Gain", "Tint", "Transform", "Weights", "Lighting.Intensity", "Lighting.Direction",
                                   "Lighting.Thresholds", "FxTexture"));
    const EffectParameter& gain = *effect.FindParameter("Gain");
    EXPECT_EQ(gain.semantic, "SCALAR");
    ASSERT_EQ(gain.annotations.size(), 1U);
    EXPECT_EQ(gain.annotations[0].name, "Visible");
    EXPECT_EQ(gain.annotations[0].type, EffectValueType::Bool);
    EXPECT_THAT(effect.GetNumbers("Lighting.Direction"), ElementsAre(0.6f, 0.7f, 0.8f));
    EXPECT_THAT(effect.GetNumbers("Lighting.Thresholds"), ElementsAre(0.9f, 1));
    EXPECT_THAT(effect.CurrentTechnique().annotations.at(0).numbers, ElementsAre(7));
    EXPECT_THAT(effect.CurrentTechnique().passes.at(1).annotations.at(0).numbers, ElementsAre(3));
    effect.SetTechnique("SecondTechnique");
    EXPECT_EQ(effect.PassCount(), 1);

    EXPECT_THAT([&] { effect.SetTechnique("Third"); }, Throws<ArgumentError>("\"FirstTechnique\""));
    EXPECT_THAT([&] { effect.Set("gain", 1); }, Throws<ArgumentError>("\"Gain\""));
    EXPECT_THAT([&] { effect.Set("Tint", Vector2(1)); }, Throws<ArgumentError>("float4"));
    EXPECT_THAT(([&] { effect.Set("Weights", std::vector<float>(3)); }), Throws<ArgumentError>("float[2]"));
    EXPECT_THAT([&] { effect.Set("Gain", Checks(device)); }, Throws<ArgumentError>("texture"));
}

CONFORMANCE(CompiledEffects, RunPreshadersSetStatesAndCloneWhenCopied, kCompiled, Feature::MixedFilters) {
    TESSERA_NEEDS_TEST_DATA();
    CompiledEffect effect = Load(device, "fxb/CnaConformanceEffect");
    effect.Set("FxTexture", Texel(device, {200, 100, 40}));
    effect.Set("Tint", Vector4(1));
    effect.Set("Gain", 1);
    CompiledEffect clone = effect;
    clone.Set("Lighting.Intensity", -0.4f);
    EXPECT_TRUE(IsAll(Shaded(effect), {200, 100, 40}));
    EXPECT_TRUE(IsAll(Shaded(clone), {100, 50, 20, 128}, 1));
    EXPECT_EQ(device.GetSamplerState(0), (SamplerState{.filter = TextureFilter::MinPointMagLinearMipPoint,
                                                       .addressU = TextureAddressMode::Mirror,
                                                       .addressV = TextureAddressMode::Clamp,
                                                       .maxAnisotropy = 8}));

    device.Clear(Color::Blue);
    effect.Set("Tint", Vector4(1, 0, 0, 0.5f));
    effect.Apply(1);
    device.DrawUserPrimitives(PrimitiveType::TriangleStrip, RichQuad());
    EXPECT_TRUE(IsAll(Picture(), {82, 0, 153, 194}, 1));
    EXPECT_EQ(device.GetBlendState(), BlendState::NonPremultiplied);
    EXPECT_EQ(device.GetDepthStencilState(), DepthStencilState::None);
    EXPECT_EQ(device.GetRasterizerState(), RasterizerState::CullNone);
}

CONFORMANCE(CompiledEffects, AChoiceOfShaderPastTheEndIsRefused, kCompiled) {
    TESSERA_NEEDS_TEST_DATA();
    CompiledEffect effect = Load(device, "fxb/BasicEffect");
    effect.Set("ShaderIndex", 32);
    EXPECT_THAT([&] { effect.Apply(); }, Throws<ArgumentError>("choose shader"));
}

}  // namespace
}  // namespace tessera::test
