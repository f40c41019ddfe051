#include <gmock/gmock.h>

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "support/scoped_variable.hpp"
#include "support/scratch_folder.hpp"
#include "support/test_data.hpp"
#include "tessera/graphics_device.hpp"
#include "tessera/tessera.h"

namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::uint32_t kBlack = 0xFF000000, kRed = 0xFF0000FF, kGreen = 0xFF00FF00, kBlue = 0xFFFF0000,
                        kWhite = 0xFFFFFFFF;
constexpr TesseraSprite kPlain{.scale = {1, 1}, .color = {255, 255, 255, 255}};
constexpr TesseraVertexElement kPosition{0, TESSERA_ELEMENT_VECTOR2, TESSERA_USAGE_POSITION};
/// A triangle that covers the target.
constexpr float kCorners[] = {-1, -1, -1, 3, 3, -1};
constexpr TesseraVertices kTriangle{&kPosition, 1, 0, kCorners, sizeof kCorners};
constexpr std::uint16_t kOrder[] = {0, 1, 2};
constexpr TesseraIndices kIndices{2, kOrder, sizeof kOrder};

#define SAME_PLACE(Type, field) EXPECT_EQ(offsetof(Tessera##Type, field), offsetof(tessera::Type, field))

TEST(CApiLayout, StructuresThatAreCastHaveTheirFieldsInTheSamePlaces) {
    // clang-format off
    SAME_PLACE(Viewport, width); SAME_PLACE(Viewport, height); SAME_PLACE(Viewport, minDepth);
    SAME_PLACE(VertexElement, format); SAME_PLACE(VertexElement, usage); SAME_PLACE(VertexElement, usageIndex);
    SAME_PLACE(BlendState, colorDestination); SAME_PLACE(BlendState, colorFunction); SAME_PLACE(BlendState, alphaSource);
    SAME_PLACE(BlendState, alphaDestination); SAME_PLACE(BlendState, alphaFunction);
    SAME_PLACE(BlendState, writeChannels); SAME_PLACE(BlendState, blendFactor); SAME_PLACE(BlendState, multiSampleMask);
    SAME_PLACE(StencilFace, pass); SAME_PLACE(StencilFace, fail); SAME_PLACE(StencilFace, depthFail);
    SAME_PLACE(DepthStencilState, depthWriteEnable); SAME_PLACE(DepthStencilState, depthFunction);
    SAME_PLACE(DepthStencilState, stencilEnable); SAME_PLACE(DepthStencilState, stencil);
    SAME_PLACE(DepthStencilState, twoSidedStencil); SAME_PLACE(DepthStencilState, counterClockwiseStencil);
    SAME_PLACE(DepthStencilState, referenceStencil); SAME_PLACE(DepthStencilState, stencilMask);
    SAME_PLACE(DepthStencilState, stencilWriteMask);
    SAME_PLACE(RasterizerState, scissorTestEnable); SAME_PLACE(RasterizerState, fillMode);
    SAME_PLACE(RasterizerState, depthBias); SAME_PLACE(RasterizerState, slopeScaleDepthBias);
    SAME_PLACE(RasterizerState, multiSampleAntiAlias);
    SAME_PLACE(TextureOptions, height); SAME_PLACE(TextureOptions, mipmaps); SAME_PLACE(TextureOptions, format);
    SAME_PLACE(TextureOptions, maxLevels); SAME_PLACE(TextureOptions, storage);
    SAME_PLACE(PresentationParameters, height); SAME_PLACE(PresentationParameters, format);
    SAME_PLACE(PresentationParameters, depth); SAME_PLACE(PresentationParameters, samples);
    SAME_PLACE(PresentationParameters, discardContents); SAME_PLACE(PresentationParameters, fullScreen);
    SAME_PLACE(PresentationParameters, swapInterval); SAME_PLACE(PresentationParameters, mode);
    SAME_PLACE(PresentationParameters, smooth);
    // clang-format on
}

void Ok(TesseraResult result) { EXPECT_EQ(result, TESSERA_OK) << tessera_last_error(); }

void Refused(TesseraResult result, const std::string& text) {
    EXPECT_EQ(result, TESSERA_ERROR_ARGUMENT) << text;
    EXPECT_THAT(tessera_last_error(), HasSubstr(text));
}

/// What a call gives through its last parameter.
template <class Result>
Result Ask(auto call, auto... arguments) {
    Result result{};
    Ok(call(arguments..., &result));
    return result;
}

class CApi : public testing::Test {
protected:
    CApi() {
        const TesseraDeviceOptions options{.width = 4, .height = 1, .renderer = "software"};
        const TesseraTextureOptions shape{2, 1};
        const std::uint32_t texels[] = {kRed, kGreen};
        Ok(tessera_device_create(&options, &device_));
        Ok(tessera_device_clear(device_, {0, 0, 0, 255}));
        texture_ = Texture(tessera_texture_create, device_, &shape);
        Ok(tessera_texture_set_data(texture_, nullptr, texels, sizeof texels));
        batch_ = Own<TesseraSpriteBatch>(tessera_sprite_batch_destroy, tessera_sprite_batch_create, device_);
    }
    /// The device goes first.
    ~CApi() override { tessera_device_destroy(device_); }

    template <class Object>
    Object* Own(void (*destroy)(Object*), auto... call) {
        auto* object = Ask<Object*>(call...);
        owned_.emplace_back(object, destroy);
        return object;
    }
    TesseraTexture* Texture(auto... call) { return Own(tessera_texture_destroy, call...); }
    TesseraBuffer* Buffer(auto... call) { return Own(tessera_buffer_destroy, call...); }
    TesseraEffect* Effect(auto... call) { return Own(tessera_effect_destroy, call...); }

    TesseraEffect* ApplyBasic() {
        TesseraEffect* effect = Effect(tessera_effect_create_stock, device_, TESSERA_BASIC_EFFECT);
        Ok(tessera_effect_apply(effect, 0));
        return effect;
    }
    void DrawTriangle() { Ok(tessera_device_draw_user(device_, TESSERA_TRIANGLE_LIST, &kTriangle, nullptr)); }
    void DrawSprite(TesseraTexture* texture, const TesseraSprite& sprite, const TesseraBatchOptions& options = {}) {
        Ok(tessera_sprite_batch_begin(batch_, &options));
        Ok(tessera_sprite_batch_draw(batch_, texture, &sprite, 1));
        Ok(tessera_sprite_batch_end(batch_));
    }

    /// Then clears them.
    std::array<std::uint32_t, 4> Pixels() {
        std::array<std::uint32_t, 4> pixels{};
        Ok(tessera_device_read_back_buffer(device_, pixels.data(), sizeof pixels));
        Ok(tessera_device_clear(device_, {0, 0, 0, 255}));
        return pixels;
    }
    static std::uint32_t Texel(TesseraTexture* texture, const TesseraRegion& region) {
        std::uint32_t texel = 0;
        Ok(tessera_texture_get_data(texture, &region, &texel, sizeof texel));
        return texel;
    }

    std::vector<std::shared_ptr<void>> owned_;
    TesseraDevice* device_ = nullptr;
    TesseraTexture* texture_ = nullptr;
    TesseraSpriteBatch* batch_ = nullptr;
};

TEST_F(CApi, DrawsSpritesThroughARenderTarget) {
    const TesseraRenderTargetOptions options{2, 1};
    TesseraTexture* target = Texture(tessera_texture_create_target, device_, &options);
    Ok(tessera_device_set_render_target(device_, target));
    TesseraSprite sprite = kPlain;
    sprite.flip = TESSERA_FLIP_HORIZONTALLY;
    DrawSprite(texture_, sprite);
    Ok(tessera_device_set_render_target(device_, nullptr));
    sprite = kPlain;
    sprite.position = {1, 0};
    DrawSprite(target, sprite);
    Ok(tessera_device_copy_to_texture(device_, texture_, std::array{TesseraRect{1, 0, 1, 1}}.data(), 0, 0));
    EXPECT_THAT(Pixels(), ElementsAre(kBlack, kGreen, kRed, kBlack));
    EXPECT_EQ(Texel(target, {.area = {1, 0, 1, 1}}), kRed);
    EXPECT_EQ(Texel(texture_, {.area = {0, 0, 1, 1}}), kGreen);
}

TEST_F(CApi, TakesStatesThatAreNoPreset) {
    auto blend = Ask<TesseraBlendState>(tessera_blend_preset, "Opaque");
    blend.colorDestination = TESSERA_BLEND_ONE;
    blend.colorFunction = TESSERA_FUNCTION_REVERSE_SUBTRACT;
    auto sampler = Ask<TesseraSamplerState>(tessera_sampler_preset, "PointClamp");
    sampler.addressU = TESSERA_ADDRESS_MIRROR;
    TesseraSprite sprite = kPlain;
    sprite.source = {0, 0, 4, 1};
    Ok(tessera_device_clear(device_, {255, 255, 0, 255}));
    DrawSprite(texture_, sprite, {.blend = &blend, .sampler = &sampler});
    EXPECT_THAT(Pixels(), ElementsAre(kGreen, kRed, kRed, kGreen));
    EXPECT_EQ(Ask<TesseraBlendState>(tessera_device_get_blend, device_).colorFunction, blend.colorFunction);

    sampler.comparison = TESSERA_COMPARE_GREATER;
    Ok(tessera_device_set_sampler(device_, 1, &sampler));
    EXPECT_EQ(Ask<TesseraSamplerState>(tessera_device_get_sampler, device_, 1).comparison, TESSERA_COMPARE_GREATER);
    EXPECT_EQ(Ask<TesseraSamplerState>(tessera_device_get_sampler, device_, 2).comparison, -1);
}

TEST_F(CApi, StencilScissorAndViewportLimitADrawThatAQueryCounts) {
    auto depth = Ask<TesseraDepthStencilState>(tessera_depth_stencil_preset, "None");
    depth.stencilEnable = true;
    depth.stencil.function = TESSERA_COMPARE_EQUAL;
    depth.referenceStencil = 7;
    auto rasterizer = Ask<TesseraRasterizerState>(tessera_rasterizer_preset, "CullNone");
    rasterizer.scissorTestEnable = true;
    const TesseraViewport viewport{1, 0, 3, 1, 0, 1};
    const TesseraRect scissor{0, 0, 3, 1};
    Ok(tessera_device_set_depth_stencil(device_, &depth));
    Ok(tessera_device_set_rasterizer(device_, &rasterizer));
    Ok(tessera_device_set_viewport(device_, &viewport));
    Ok(tessera_device_set_scissor(device_, &scissor));
    EXPECT_EQ(Ask<TesseraViewport>(tessera_device_get_viewport, device_).width, 3);
    EXPECT_EQ(Ask<TesseraRect>(tessera_device_get_scissor, device_).width, 3);
    EXPECT_EQ(Ask<TesseraDepthStencilState>(tessera_device_get_depth_stencil, device_).referenceStencil, 7);
    EXPECT_TRUE(Ask<TesseraRasterizerState>(tessera_device_get_rasterizer, device_).scissorTestEnable);

    ApplyBasic();
    auto* query = Own(tessera_occlusion_query_destroy, tessera_occlusion_query_create, device_);
    Ok(tessera_occlusion_query_begin(query));
    DrawTriangle();
    Ok(tessera_device_clear_with(device_, TESSERA_CLEAR_STENCIL, {}, 1, 7));
    DrawTriangle();
    Ok(tessera_occlusion_query_end(query));
    EXPECT_EQ(Ask<std::uint64_t>(tessera_occlusion_query_pixel_count, query), 2U);
    EXPECT_TRUE(Ask<bool>(tessera_occlusion_query_is_complete, query));
    EXPECT_THAT(Pixels(), ElementsAre(kBlack, kWhite, kWhite, kBlack));
}

TEST_F(CApi, EveryKindOfDrawCoversTheTarget) {
    const auto covers = [&](TesseraResult result) {
        Ok(result);
        EXPECT_THAT(Pixels(), Each(kWhite));
    };
    ApplyBasic();
    covers(tessera_device_draw_user(device_, TESSERA_TRIANGLE_LIST, &kTriangle, &kIndices));
    Ok(tessera_device_set_vertex_buffer(device_, Buffer(tessera_buffer_create_vertex, device_, &kTriangle)));
    Ok(tessera_device_set_index_buffer(device_, Buffer(tessera_buffer_create_index, device_, &kIndices)));
    covers(tessera_device_draw(device_, TESSERA_TRIANGLE_LIST, 0, 1));
    covers(tessera_device_draw_indexed(device_, TESSERA_TRIANGLE_LIST, 0, 0, 1));

    const std::uint32_t words[] = {3, 1, 0, 0, 0}, order[] = {0, 1, 2};
    TesseraBuffer* arguments = Buffer(tessera_buffer_create_storage, device_, words, sizeof words);
    TesseraBuffer* corners = Buffer(tessera_buffer_create_storage, device_, kCorners, sizeof kCorners);
    TesseraBuffer* indices = Buffer(tessera_buffer_create_storage, device_, order, sizeof order);
    Ok(tessera_device_set_vertex_buffer(device_, Buffer(tessera_buffer_create_vertex_view, corners, &kPosition, 1, 0)));
    Ok(tessera_device_set_index_buffer(device_, Buffer(tessera_buffer_create_index_view, indices, 4)));
    for (const bool indexed : {false, true})
        covers(tessera_device_draw_indirect(device_, TESSERA_TRIANGLE_LIST, indexed, arguments, 0));
}

TEST_F(CApi, InstancesReadAStreamThatWasFilledLater) {
    const TesseraVertexElement tint{0, TESSERA_ELEMENT_COLOR, TESSERA_USAGE_COLOR};
    const TesseraVertices blank{&tint, 1, 0, nullptr, 8};
    const TesseraVertexBufferBinding streams[] = {{Buffer(tessera_buffer_create_vertex, device_, &kTriangle)},
                                                  {Buffer(tessera_buffer_create_vertex, device_, &blank), 0, 1}};
    Ok(tessera_buffer_set_data(streams[1].buffer, 1, &kBlue, 4, TESSERA_SET_DATA_NONE));
    TesseraEffect* effect = ApplyBasic();
    const bool yes = true;
    Ok(tessera_effect_set(effect, "vertexColorEnabled", TESSERA_TYPE_BOOL, &yes, 1));
    Ok(tessera_effect_apply(effect, 0));
    Ok(tessera_device_set_vertex_buffers(device_, streams, 2));
    Ok(tessera_device_set_index_buffer(device_, Buffer(tessera_buffer_create_index, device_, &kIndices)));
    Ok(tessera_device_draw_instanced(device_, TESSERA_TRIANGLE_LIST, 0, 0, 1, 2, 0));
    EXPECT_THAT(Pixels(), Each(kBlue));
}

TEST_F(CApi, CubesAndVolumesKeepTheirRegionsApart) {
    TesseraTexture* cube = Texture(tessera_texture_create_cube, device_, 2, true, TESSERA_FORMAT_COLOR);
    const TesseraRegion face{.level = 1, .face = TESSERA_FACE_NEGATIVE_Y};
    Ok(tessera_texture_set_data(cube, &face, &kRed, 4));
    EXPECT_EQ(Texel(cube, face), kRed);
    EXPECT_EQ(Texel(cube, {.level = 1}), 0U);
    Ok(tessera_texture_generate_mips(cube));
    EXPECT_EQ(Texel(cube, face), 0U);

    TesseraTexture* volume = Texture(tessera_texture_create_volume, device_, 1, 1, 2, false, TESSERA_FORMAT_COLOR);
    Ok(tessera_texture_set_data(volume, nullptr, std::array{kRed, kBlue}.data(), 8));
    EXPECT_EQ(Texel(volume, {.area = {0, 0, 1, 1}, .z = 1, .depth = 1}), kBlue);
    EXPECT_THAT(Ask<TesseraTextureInfo>(tessera_texture_info, volume), testing::FieldsAre(1, 1, 2, 0, 1));
    EXPECT_THAT(Ask<TesseraTextureInfo>(tessera_texture_info, cube), testing::FieldsAre(2, 2, 1, 0, 2));

    const TesseraRenderTargetBinding binding{
        Texture(tessera_texture_create_cube_target, device_, 1, TESSERA_NO_DEPTH, 1, TESSERA_FORMAT_COLOR, false),
        TESSERA_FACE_POSITIVE_Z};
    Ok(tessera_device_set_render_targets(device_, &binding, 1));
    Ok(tessera_device_clear(device_, {0, 255, 0, 255}));
    EXPECT_EQ(Texel(binding.target, {.face = binding.face}), kGreen);
}

TEST_F(CApi, StockEffectsTakeTheirFieldsByName) {
    TesseraEffect* effect = ApplyBasic();
    const float green[] = {0, 1, 0}, shifted[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1};
    Ok(tessera_effect_set(effect, "diffuseColor", TESSERA_TYPE_VECTOR3, green, 1));
    Ok(tessera_effect_set_matrices(effect, shifted, nullptr, nullptr));
    Ok(tessera_effect_apply(effect, 0));
    DrawTriangle();
    EXPECT_THAT(Pixels(), ElementsAre(kBlack, kBlack, kGreen, kGreen));
    Refused(tessera_effect_set(effect, "diffuse", TESSERA_TYPE_VECTOR3, green, 1), "lights[2].direction");
    Refused(tessera_effect_set(effect, "alpha", TESSERA_TYPE_VECTOR3, green, 1), "another type");
    Refused(tessera_effect_set(effect, "alpha", TESSERA_TYPE_FLOAT, green, 3), "number of values");
    Refused(tessera_effect_set_texture(effect, "alpha", texture_), "another type");

    const auto stock = [&](int kind) { return Effect(tessera_effect_create_stock, device_, kind); };
    const int function = TESSERA_COMPARE_LESS;
    Ok(tessera_effect_set(stock(TESSERA_ALPHA_TEST_EFFECT), "alphaFunction", TESSERA_TYPE_INT, &function, 1));
    Ok(tessera_effect_set(stock(TESSERA_SKINNED_EFFECT), "bones", TESSERA_TYPE_MATRIX, shifted, 1));
    Ok(tessera_effect_set_texture(stock(TESSERA_DUAL_TEXTURE_EFFECT), "texture2", texture_));
    Ok(tessera_effect_set_texture(stock(TESSERA_PBR_EFFECT), "normalMap.texture", texture_));
    Ok(tessera_effect_enable_default_lighting(effect));
    Refused(tessera_effect_enable_default_lighting(stock(TESSERA_ALPHA_TEST_EFFECT)), "no lights");
    Refused(tessera_effect_set_texture(stock(TESSERA_ENVIRONMENT_MAP_EFFECT), "environmentMap", texture_), "Texture2D");
}

TEST_F(CApi, RunsAShaderWithArraysAndASampledDepthBuffer) {
    const TesseraRenderTargetOptions options{
        .width = 1, .height = 1, .depthFormat = TESSERA_DEPTH24, .sampledDepth = true};
    TesseraTexture* target = Texture(tessera_texture_create_target, device_, &options);
    Ok(tessera_device_set_render_target(device_, target));
    Ok(tessera_device_clear_with(device_, TESSERA_CLEAR_DEPTH_BUFFER, {}, 0, 0));
    Ok(tessera_device_set_render_target(device_, nullptr));

    TesseraEffect* effect = Effect(tessera_effect_create_shader, device_, nullptr, R"(#version 450
        layout(binding = 0) uniform Values { vec4 tints[2]; int which; };
        layout(binding = 1) uniform sampler2D depth;
        layout(location = 0) out vec4 result;
        void main() { result = tints[which] * texture(depth, vec2(0.5)); })");
    const float tints[] = {0, 1, 0, 1, 1, 0, 1, 1};
    const int which = 1;
    const auto point = Ask<TesseraSamplerState>(tessera_sampler_preset, "PointClamp");
    Ok(tessera_device_set_sampler(device_, 1, &point));
    Ok(tessera_effect_set(effect, "tints", TESSERA_TYPE_VECTOR4, tints, 2));
    Ok(tessera_effect_set(effect, "which", TESSERA_TYPE_INT, &which, 1));
    Ok(tessera_effect_set_texture(effect, "depth", Texture(tessera_texture_create_from_depth, target)));
    DrawSprite(texture_, kPlain, {.effect = effect});
    EXPECT_THAT(Pixels(), ElementsAre(kBlue, kBlue, kBlack, kBlack));
}

TEST_F(CApi, RunsAComputeShader) {
    TesseraEffect* effect = Effect(tessera_effect_create_compute, device_, R"(#version 450
        layout(local_size_x = 1) in;
        layout(binding = 0) buffer Numbers { uint numbers[]; };
        layout(binding = 1, rgba8) uniform writeonly image2D picture;
        void main() { numbers[gl_WorkGroupID.x] += 5; imageStore(picture, ivec2(0), vec4(1)); })");
    const TesseraTextureOptions shape{.width = 1, .height = 1, .storage = true};
    TesseraTexture* picture = Texture(tessera_texture_create, device_, &shape);
    TesseraBuffer* buffer = Buffer(tessera_buffer_create_storage, device_, nullptr, 8);
    Ok(tessera_device_set_storage_buffer(device_, 0, buffer));
    Ok(tessera_device_set_storage_image(device_, 1, picture, 0));
    Ok(tessera_effect_apply(effect, 0));
    Ok(tessera_device_dispatch(device_, 1, 1, 1));
    std::array<std::uint32_t, 2> numbers{};
    Ok(tessera_buffer_get_data(buffer, 0, numbers.data(), sizeof numbers));
    EXPECT_THAT(numbers, ElementsAre(5, 0));
    EXPECT_EQ(Texel(picture, {}), kWhite);
}

TEST_F(CApi, RunsACompiledEffect) {
    TESSERA_NEEDS_TEST_DATA();
    const auto file = tessera::ReadFile(tessera::test::TestDataFolder() / "xna-content/xnb/effect/Invert.xnb");
    // A bare effect starts at its signature, after the XNB's own header.
    const std::size_t start = tessera::AsText(file).find("\x01\x09\xFF\xFE");
    TesseraEffect* effect = Effect(tessera_effect_create_compiled, device_, &file.at(start), file.size() - start);
    EXPECT_EQ(Ask<int>(tessera_effect_pass_count, effect), 1);
    Refused(tessera_effect_set_technique(effect, "Absent"), "Absent");
    Refused(tessera_effect_set(effect, "absent", TESSERA_TYPE_FLOAT, kCorners, 1), "absent");
    DrawSprite(texture_, kPlain, {.effect = effect});
    EXPECT_THAT(Pixels(), ElementsAre(kGreen | kBlue, kRed | kBlue, kBlack, kBlack));
}

TEST_F(CApi, SavesLoadsAndDrawsText) {
    auto parameters = Ask<TesseraPresentationParameters>(tessera_device_get_presentation, device_);
    parameters.width = parameters.height = 32;
    Ok(tessera_device_reset(device_, &parameters));
    Ok(tessera_device_clear(device_, {0, 0, 0, 255}));
    auto* font = Own(tessera_font_destroy, tessera_font_load, device_, nullptr, 10.0f);
    EXPECT_NEAR(Ask<TesseraVector2>(tessera_font_measure, font, "█").x, 8, 1);
    const TesseraSprite large{.scale = {2, 2}, .color = {255, 0, 0, 255}};
    Ok(tessera_sprite_batch_begin(batch_, nullptr));
    Ok(tessera_sprite_batch_draw_string_placed(batch_, font, "█", &large));
    Ok(tessera_sprite_batch_draw_string(batch_, font, "█", {20, 0}, {0, 0, 255, 255}));
    Ok(tessera_sprite_batch_end(batch_));

    const tessera::test::ScratchFolder folder;
    const std::string path = tessera::PathToText(folder / "é.png");
    Ok(tessera_device_save_back_buffer(device_, path.c_str()));
    const TesseraTextureLoadOptions mipmapped{.mipmaps = true};
    TesseraTexture* loaded = Texture(tessera_texture_load, device_, path.c_str(), &mipmapped);
    EXPECT_EQ(Ask<TesseraTextureInfo>(tessera_texture_info, loaded).levels, 6);
    EXPECT_EQ(Texel(loaded, {.area = {12, 18, 1, 1}}), kRed);
    const auto file = tessera::ReadFile(folder / "é.png");
    EXPECT_EQ(Texel(Texture(tessera_texture_load_memory, device_, file.data(), file.size(), nullptr),
                    {.area = {24, 6, 1, 1}}),
              kBlue);
    EXPECT_EQ(tessera_texture_load_cube(device_, path.c_str(), nullptr, &loaded), TESSERA_ERROR_LOAD);
    EXPECT_EQ(tessera_font_load_memory(device_, file.data(), file.size(), 10, &font), TESSERA_ERROR_LOAD);
}

TEST_F(CApi, AnswersForCapabilities) {
    EXPECT_TRUE(Ask<bool>(tessera_device_supports, device_, TESSERA_CAPABILITY_THREE_D));
    EXPECT_TRUE(Ask<bool>(tessera_device_supports, device_, 18));
    EXPECT_TRUE(Ask<bool>(tessera_device_has_feature, device_, "CubeTextures"));
    EXPECT_FALSE(Ask<bool>(tessera_device_has_feature, device_, "ShaderDialectMsl"));
    EXPECT_GE(Ask<std::int64_t>(tessera_device_get_limit, device_, "MaxTextureDimension"), 4096);
    EXPECT_TRUE(Ask<bool>(tessera_device_supports_format, device_, TESSERA_FORMAT_DXT1, "Sampled"));
    EXPECT_FALSE(Ask<bool>(tessera_device_supports_format, device_, TESSERA_FORMAT_DXT1, "RenderTarget"));
    EXPECT_EQ(Ask<int>(tessera_device_best_sample_count, device_, TESSERA_FORMAT_COLOR, 4), 4);
    EXPECT_THAT(Ask<const char*>(tessera_device_capabilities_json, device_), HasSubstr("\"MaxTextureDimension\""));
    EXPECT_STREQ(Ask<const char*>(tessera_device_renderer_name, device_), "software");
    EXPECT_THAT(Ask<const char*>(tessera_device_startup_report, device_), HasSubstr("software"));
    bool answer = false;
    Refused(tessera_device_supports(device_, 19, &answer), "19");
    Refused(tessera_device_supports_format(device_, 99, "Sampled", &answer), "99");
    Refused(tessera_device_has_feature(device_, "Cubes", &answer), "CubeTextures");
}

TEST_F(CApi, PresentsToAWindowAndPollsIt) {
    const tessera::test::ScopedVariable driver("SDL_VIDEO_DRIVER", "offscreen");
    const TesseraDeviceOptions options{.width = 8, .height = 8, .renderer = "software", .windowTitle = "C"};
    TesseraDevice* windowed = nullptr;
    if (tessera_device_create(&options, &windowed) == TESSERA_ERROR_STARTUP) GTEST_SKIP() << tessera_last_error();
    for (TesseraDevice* device : {windowed, device_}) {
        for (const auto call : {tessera_device_flush, tessera_device_finish, tessera_device_present}) Ok(call(device));
        TesseraInput input{.closeRequested = true, .keys = {true}};
        Ok(tessera_device_poll(device, &input));
        EXPECT_FALSE(input.closeRequested);
        EXPECT_THAT(input.keys, Each(false));
    }
    tessera_device_destroy(windowed);
}

TEST_F(CApi, ABatchKeepsItsEffectUntilItEnds) {
    auto* effect = Ask<TesseraEffect*>(tessera_effect_create_stock, device_, TESSERA_BASIC_EFFECT);
    const float blue[] = {0, 0, 1}, toClip[16] = {0.5f, 0, 0, 0, 0, -2, 0, 0, 0, 0, 1, 0, -1, 1, 0, 1};
    Ok(tessera_effect_set(effect, "diffuseColor", TESSERA_TYPE_VECTOR3, blue, 1));
    Ok(tessera_effect_set_matrices(effect, nullptr, nullptr, toClip));
    const TesseraBatchOptions options{.effect = effect};
    Ok(tessera_sprite_batch_begin(batch_, &options));
    tessera_effect_destroy(effect);
    Ok(tessera_sprite_batch_draw(batch_, texture_, &kPlain, 1));
    Ok(tessera_sprite_batch_end(batch_));
    EXPECT_THAT(Pixels(), ElementsAre(kBlue, kBlue, kBlack, kBlack));
}

TEST_F(CApi, ALongMessageIsCutBetweenCharacters) {
    for (std::string name : {"", "x"}) {
        for (int letter = 0; letter < 2000; ++letter) name += "é";
        TesseraBlendState state;
        EXPECT_EQ(tessera_blend_preset(name.c_str(), &state), TESSERA_ERROR_ARGUMENT);
        EXPECT_THAT(tessera_last_error(), testing::EndsWith("é"));
    }
}

TEST_F(CApi, ErrorsAreCodesWithMessages) {
    TesseraTexture* untouched = texture_;
    EXPECT_EQ(tessera_texture_load(device_, "no such.png", nullptr, &untouched), TESSERA_ERROR_LOAD);
    EXPECT_THAT(tessera_last_error(), HasSubstr("no such.png"));
    EXPECT_EQ(untouched, texture_);
    EXPECT_EQ(tessera_sprite_batch_end(batch_), TESSERA_ERROR_INVALID_OPERATION);
    Refused(tessera_device_clear(nullptr, {}), "null");
    Refused(tessera_texture_info(texture_, nullptr), "null");
    Refused(tessera_device_set_blend(device_, nullptr), "null");
    Refused(tessera_device_set_render_target(device_, texture_), "Texture2D");
    Refused(tessera_device_set_index_buffer(device_, Buffer(tessera_buffer_create_vertex, device_, &kTriangle)),
            "VertexBuffer");
    for (const auto setter : {tessera_device_set_texture, tessera_device_set_vertex_texture})
        Refused(setter(device_, 99, texture_), "99");
    auto sampler = Ask<TesseraSamplerState>(tessera_sampler_preset, "LinearWrap");
    Refused(tessera_sampler_preset("Linear", &sampler), "LinearWrap");
    sampler.filter = 99;
    EXPECT_EQ(tessera_device_set_vertex_sampler(device_, 0, &sampler), TESSERA_ERROR_ARGUMENT);
    TesseraBuffer* buffer = nullptr;
    for (const TesseraIndices& indices :
         {TesseraIndices{0, "abc", 4}, {4, "abcde", 6}, {2, nullptr, std::size_t{1} << 40}})
        Refused(tessera_buffer_create_index(device_, &indices, &buffer), "bytes");

    tessera_device_destroy(std::exchange(device_, nullptr));
    std::uint32_t texels[2];
    EXPECT_EQ(tessera_texture_get_data(texture_, nullptr, texels, sizeof texels), TESSERA_ERROR_INVALID_OPERATION);
}

}  // namespace
