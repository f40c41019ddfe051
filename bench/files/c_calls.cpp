// The same frames through the C API, with a call for each sprite or mesh, beside the C++ API.
#include <algorithm>
#include <array>
#include <glm/gtc/type_ptr.hpp>
#include <stdexcept>

#include "row.hpp"
#include "tessera/tessera.h"
#include "tessera/tessera.hpp"

namespace {

using namespace tessera;

constexpr int kWidth = 1280, kHeight = 720, kSide = 16, kSprites = 20'000, kMeshes = 5'000;
constexpr std::array<VertexPosition, 3> kTriangle{{{{0, 0, 0}}, {{0, 0.05f, 0}}, {{0.03f, 0, 0}}}};

Vector2 Place(int i) { return {i * 37 % kWidth, i * 101 % kHeight}; }
Matrix World(int i) { return CreateTranslation({Place(i) * 2.0f / Vector2(kWidth, kHeight) - 1.0f, 0}); }

void Check(TesseraResult result) {
    if (result != TESSERA_OK) throw std::runtime_error(tessera_last_error());
}

/// In turns, so that both meet the same noise.
bool Compare(const char* name, auto throughC, auto throughCpp) {
    double c = 1e9, cpp = 1e9;
    for (int round = 0; round < 8; ++round) {
        c = std::min(c, bench::LeastMilliseconds(5, throughC));
        cpp = std::min(cpp, bench::LeastMilliseconds(5, throughCpp));
    }
    return bench::PrintRow(name, c, cpp, 0.9);
}

}  // namespace

int main() {
    const Image picture(kSide, kSide, Color{100, 50, 25, 128}, AlphaMode::Premultiplied);
    GraphicsDevice device({.width = kWidth, .height = kHeight, .renderers = {"software"}});
    const Texture2D texture = Texture2D::FromImage(device, picture);
    SpriteBatch batch(device);
    BasicEffect effect(device);
    device.SetVertexBuffer(VertexBuffer(device, kTriangle));

    const TesseraDeviceOptions options{kWidth, kHeight, "software"};
    const TesseraTextureOptions shape{kSide, kSide};
    const TesseraVertexElement position{0, TESSERA_ELEMENT_VECTOR3, TESSERA_USAGE_POSITION};
    const TesseraVertices vertices{&position, 1, 0, kTriangle.data(), sizeof kTriangle};
    TesseraDevice* cDevice = nullptr;
    TesseraTexture* cTexture = nullptr;
    TesseraSpriteBatch* cBatch = nullptr;
    TesseraEffect* cEffect = nullptr;
    TesseraBuffer* cBuffer = nullptr;
    Check(tessera_device_create(&options, &cDevice));
    Check(tessera_texture_create(cDevice, &shape, &cTexture));
    Check(tessera_texture_set_data(cTexture, nullptr, picture.Pixels().data(), picture.Pixels().size_bytes()));
    Check(tessera_sprite_batch_create(cDevice, &cBatch));
    Check(tessera_effect_create_stock(cDevice, TESSERA_BASIC_EFFECT, &cEffect));
    Check(tessera_buffer_create_vertex(cDevice, &vertices, &cBuffer));
    Check(tessera_device_set_vertex_buffer(cDevice, cBuffer));

    const auto cMeshes = [&] {
        Check(tessera_device_clear(cDevice, {0, 0, 0, 255}));
        for (int i = 0; i < kMeshes; ++i) {
            Check(tessera_effect_set_matrices(cEffect, glm::value_ptr(World(i)), nullptr, nullptr));
            Check(tessera_effect_apply(cEffect, 0));
            Check(tessera_device_draw(cDevice, TESSERA_TRIANGLE_LIST, 0, 1));
        }
        Check(tessera_device_finish(cDevice));
    };
    const auto cppMeshes = [&] {
        device.Clear(Color::Black);
        for (int i = 0; i < kMeshes; ++i) {
            effect.world = World(i);
            effect.Apply();
            device.DrawPrimitives(PrimitiveType::TriangleList, 0, 1);
        }
        device.Finish();
    };
    const auto cSprites = [&] {
        Check(tessera_device_clear(cDevice, {0, 0, 0, 255}));
        Check(tessera_sprite_batch_begin(cBatch, nullptr));
        for (int i = 0; i < kSprites; ++i) {
            const TesseraSprite sprite{
                .position = {Place(i).x, Place(i).y}, .scale = {1, 1}, .color = {255, 255, 255, 255}};
            Check(tessera_sprite_batch_draw(cBatch, cTexture, &sprite, 1));
        }
        Check(tessera_sprite_batch_end(cBatch));
        Check(tessera_device_finish(cDevice));
    };
    const auto cppSprites = [&] {
        device.Clear(Color::Black);
        batch.Begin();
        for (int i = 0; i < kSprites; ++i) batch.Draw(texture, {.position = Place(i)});
        batch.End();
        device.Finish();
    };
    const bool meshes = Compare("meshes from C, beside C++", cMeshes, cppMeshes);
    const bool sprites = Compare("sprites from C, beside C++", cSprites, cppSprites);

    tessera_buffer_destroy(cBuffer);
    tessera_effect_destroy(cEffect);
    tessera_sprite_batch_destroy(cBatch);
    tessera_texture_destroy(cTexture);
    tessera_device_destroy(cDevice);
    return meshes && sprites ? 0 : 1;
}
