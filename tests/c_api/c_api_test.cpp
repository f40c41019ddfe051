#include <gmock/gmock.h>

#include "tessera/tessera.h"

namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::uint32_t kBlack = 0xFF000000, kRed = 0xFF0000FF, kGreen = 0xFF00FF00, kBlue = 0xFFFF0000;
constexpr TesseraSprite kPlain{.scale = {1, 1}, .color = {255, 255, 255, 255}};

void Ok(TesseraResult result) { EXPECT_EQ(result, TESSERA_OK) << tessera_last_error(); }

class CApi : public testing::Test {
protected:
    CApi() {
        const TesseraDeviceOptions options{.width = 4, .height = 1, .renderer = "software"};
        const std::uint32_t texels[] = {kRed, kGreen};
        Ok(tessera_device_create(&options, &device_));
        Ok(tessera_device_clear(device_, {0, 0, 0, 255}));
        Ok(tessera_texture_create(device_, 2, 1, false, 0, &texture_));
        Ok(tessera_texture_set_data(texture_, 0, nullptr, texels, sizeof texels));
        Ok(tessera_sprite_batch_create(device_, &batch_));
    }

    ~CApi() override {
        tessera_device_destroy(device_);
        tessera_texture_destroy(texture_);
        tessera_sprite_batch_destroy(batch_);
    }

    void DrawSprite(TesseraTexture* texture, const TesseraSprite& sprite,
                    const TesseraBatchOptions* options = nullptr) {
        Ok(tessera_sprite_batch_begin(batch_, options));
        Ok(tessera_sprite_batch_draw(batch_, texture, &sprite, 1));
        Ok(tessera_sprite_batch_end(batch_));
    }

    std::array<std::uint32_t, 4> Pixels() {
        std::array<std::uint32_t, 4> pixels{};
        Ok(tessera_device_read_back_buffer(device_, pixels.data(), sizeof pixels));
        return pixels;
    }

    TesseraDevice* device_ = nullptr;
    TesseraTexture* texture_ = nullptr;
    TesseraSpriteBatch* batch_ = nullptr;
};

TEST_F(CApi, DrawsSpritesThroughARenderTarget) {
    TesseraTexture* target = nullptr;
    Ok(tessera_render_target_create(device_, 2, 1, 0, 1, &target));
    Ok(tessera_device_set_render_target(device_, target));
    TesseraSprite sprite = kPlain;
    sprite.flip = 1;
    DrawSprite(texture_, sprite);
    Ok(tessera_device_set_render_target(device_, nullptr));
    sprite = kPlain;
    sprite.position = {1, 0};
    DrawSprite(target, sprite);
    EXPECT_THAT(Pixels(), ElementsAre(kBlack, kGreen, kRed, kBlack));

    std::uint32_t texel = 0;
    const TesseraRect second{1, 0, 1, 1};
    Ok(tessera_texture_get_data(target, 0, &second, &texel, sizeof texel));
    EXPECT_EQ(texel, kRed);
    tessera_texture_destroy(target);
}

TEST_F(CApi, DrawsBuffersWithMatricesAndAScissor) {
    const float positions[] = {-1, 3, 1, -1, -1, -1}, identity[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    const float wide[16] = {9, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    const std::uint16_t indices[] = {0, 2, 1};
    const TesseraVertexElement element{0, TESSERA_ELEMENT_VECTOR2, TESSERA_USAGE_POSITION};
    TesseraVertexBuffer* vertices = nullptr;
    TesseraIndexBuffer* order = nullptr;
    TesseraEffect* effect = nullptr;
    Ok(tessera_vertex_buffer_create(device_, &element, 1, 8, positions, sizeof positions, &vertices));
    Ok(tessera_index_buffer_create(device_, 2, indices, sizeof indices, &order));
    Ok(tessera_basic_effect_create(device_, nullptr, false, false, &effect));
    Ok(tessera_effect_set_matrices(effect, wide, identity, identity));
    Ok(tessera_effect_apply(effect));
    Ok(tessera_device_set_vertex_buffer(device_, vertices));
    Ok(tessera_device_set_index_buffer(device_, order));
    Ok(tessera_device_set_rasterizer(device_, TESSERA_CULL_NONE, true));
    Ok(tessera_device_set_scissor(device_, {1, 0, 1, 1}));
    Ok(tessera_device_draw_indexed(device_, TESSERA_TRIANGLE_LIST, 0, 0, 1));
    EXPECT_THAT(Pixels(), ElementsAre(kBlack, 0xFFFFFFFF, kBlack, kBlack));
    tessera_effect_destroy(effect);
    tessera_index_buffer_destroy(order);
    tessera_vertex_buffer_destroy(vertices);
}

TEST_F(CApi, RunsAShader) {
    const char* source =
        "#version 450\nlayout(binding = 0) uniform Values { vec4 tint; };\n"
        "layout(location = 0) out vec4 result;\nvoid main() { result = tint; }";
    const float blue[] = {0, 0, 1, 1};
    TesseraBatchOptions options{};
    Ok(tessera_shader_effect_create(device_, nullptr, source, &options.effect));
    Ok(tessera_effect_set_floats(options.effect, "tint", blue, 4));
    DrawSprite(texture_, kPlain, &options);
    EXPECT_THAT(Pixels(), ElementsAre(kBlue, kBlue, kBlack, kBlack));
    tessera_effect_destroy(options.effect);
}

TEST_F(CApi, AnswersForEachNumberedCapability) {
    bool supported = false;
    Ok(tessera_device_supports(device_, TESSERA_CAPABILITY_THREE_D, &supported));
    EXPECT_TRUE(supported);
    Ok(tessera_device_supports(device_, 18, &supported));
    EXPECT_EQ(tessera_device_supports(device_, 19, &supported), TESSERA_ERROR_ARGUMENT);
}

TEST_F(CApi, ErrorsAreCodesWithMessages) {
    TesseraTexture* untouched = texture_;
    EXPECT_EQ(tessera_texture_load(device_, "no such.png", &untouched), TESSERA_ERROR_LOAD);
    EXPECT_THAT(tessera_last_error(), HasSubstr("no such.png"));
    EXPECT_EQ(untouched, texture_);
    EXPECT_EQ(tessera_sprite_batch_end(batch_), TESSERA_ERROR_INVALID_OPERATION);
    EXPECT_EQ(tessera_device_clear(nullptr, {}), TESSERA_ERROR_ARGUMENT);
    EXPECT_EQ(tessera_texture_bounds(texture_, nullptr), TESSERA_ERROR_ARGUMENT);
    EXPECT_EQ(tessera_device_set_blend(device_, 4), TESSERA_ERROR_ARGUMENT);
    EXPECT_EQ(tessera_device_set_render_target(device_, texture_), TESSERA_ERROR_ARGUMENT);
    TesseraIndexBuffer* indices = nullptr;
    EXPECT_EQ(tessera_index_buffer_create(device_, 0, "abc", 4, &indices), TESSERA_ERROR_ARGUMENT);

    tessera_device_destroy(std::exchange(device_, nullptr));
    std::uint32_t texels[2];
    EXPECT_EQ(tessera_texture_get_data(texture_, 0, nullptr, texels, sizeof texels), TESSERA_ERROR_INVALID_OPERATION);
}

}  // namespace
