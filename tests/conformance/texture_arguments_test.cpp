// What a texture refuses, and that it is unchanged afterwards.
#include <climits>

#include "support/conformance.hpp"
#include "tessera/shader_effect.hpp"

namespace tessera::test {
namespace {

CONFORMANCE(TextureArguments, SizesMustBePossible) {
    EXPECT_THROW(Texture2D(device, {0, 4}), ArgumentError);
    EXPECT_THROW(Texture2D(device, {4, -1}), ArgumentError);
    EXPECT_THROW(Texture2D(device, {4, 4, false, SurfaceFormat(99)}), ArgumentError);
    EXPECT_THAT([&] { Texture2D(device, {INT_MAX, INT_MAX}); }, Throws<NotSupportedError>("MaxTextureDimension"));
    EXPECT_THAT(device.GetLiveResources(), testing::IsEmpty());
}

CONFORMANCE(TextureArguments, DataMustFillARegionThatExists) {
    Texture2D texture(device, {2, 2});
    const std::array texels{Color::Red, Color::Lime, Color::Blue, Color::White};
    texture.SetData(texels);
    const std::array<Color, 4> four{};
    EXPECT_THAT([&] { texture.SetData(std::array<Color, 5>{}); }, Throws<ArgumentError>("take 16 bytes"));
    EXPECT_THAT([&] { texture.SetData(std::array<Vector4, 1>{}); }, Throws<ArgumentError>("elements of 16 bytes"));
    EXPECT_THAT([&] { texture.SetData(four, 1); }, Throws<ArgumentError>("no level 1"));
    for (const Rect& rect : {Rect{1, 0, 2, 2}, Rect{-1, 0, 2, 2}, Rect{2, 2, -2, -2}, Rect{INT_MAX, 0, 2, 2}})
        EXPECT_THAT([&] { texture.SetData(four, 0, rect); }, Throws<ArgumentError>("rectangle"));
    EXPECT_THROW(texture.GetData<Color>(0, Rect{0, 0, 0, 1}), ArgumentError);
    EXPECT_THROW(texture.GetData<Vector3>(), ArgumentError);
    EXPECT_THROW(device.SetTexture(16, texture), ArgumentError);
    EXPECT_THROW(device.SetSamplerState(-1, {}), ArgumentError);
    DrawTexture(device, texture, {0, 0, 2, 2});
    EXPECT_TRUE(LooksLike(device.ReadBackBuffer(Rect{0, 0, 2, 2}), {"RG", "BW"}));
}

CONFORMANCE(TextureArguments, RegionsFollowBlocksFacesAndSlices, Feature::CubeTextures, Feature::Texture3DStorage) {
    const TextureCube cube(device, {2});
    const Texture3D volume(device, {2, 2, 4, true});
    EXPECT_THROW(cube.GetData<Color>(CubeMapFace(-1)), ArgumentError);
    EXPECT_EQ(volume.GetData<Color>(1).size(), 2);
    EXPECT_THAT([&] { volume.GetData<Color>(1, Box{0, 0, 1, 1, 1, 2}); }, Throws<ArgumentError>("slices"));
    if (!Has(SurfaceFormat::Dxt1, FormatUsage::TextureStorage)) return;

    Texture2D compressed(device, {10, 8, true, SurfaceFormat::Dxt1});
    EXPECT_EQ(compressed.GetData<std::uint64_t>(0, Rect{4, 4, 6, 4}).size(), 2);
    EXPECT_THAT([&] { compressed.GetData<std::byte>(0, Rect{2, 0, 4, 4}); }, Throws<ArgumentError>("blocks"));
    EXPECT_THAT([&] { compressed.GetData<std::byte>(0, Rect{0, 0, 6, 4}); }, Throws<ArgumentError>("blocks"));
    EXPECT_THROW(compressed.GenerateMips(), NotSupportedError);
}

CONFORMANCE(TextureArguments, ASamplerTakesOnlyItsOwnShape, Feature::CubeTextures, Feature::ShaderEffects) {
    ShaderEffect effect(device, {.fragment = "#version 450\nlayout(binding = 2) uniform sampler2D picture;"
                                             "layout(location = 0) out vec4 result;"
                                             "void main() { result = texture(picture, vec2(0)) + vec4(0, 1, 0, 0); }"});
    const auto draw = [&] {
        SpriteBatch batch(device);
        batch.Begin({.effect = &effect});
        batch.Draw(Texel(device, Color::Red), Rect{0, 0, 16, 16}, Color::White);
        batch.End();
    };
    device.SetTexture(2, TextureCube(device, {1}));
    EXPECT_THAT(draw, Throws<InvalidOperationError>("\"picture\" cannot sample the TextureCube in slot 2"));
    device.SetTexture(2, nullptr);
    draw();
    EXPECT_TRUE(IsAll(Picture(), Color::Lime));
}

}  // namespace
}  // namespace tessera::test
