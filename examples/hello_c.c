/* A triangle and some text, from C. Usage: hello_c OUT.png */
#include <stdio.h>
#include <stdlib.h>
#include <tessera/tessera.h>

typedef struct {
    float position[3];
    TesseraColor color;
} Vertex;

static void Check(TesseraResult result) {
    if (result == TESSERA_OK) return;
    fprintf(stderr, "%s\n", tessera_last_error());
    exit(1);
}

int main(int argc, char** argv) {
    if (argc != 2) return 2;

    TesseraDevice* device = NULL;
    Check(tessera_device_create(&(TesseraDeviceOptions){.width = 320, .height = 180}, &device));
    Check(tessera_device_clear(device, (TesseraColor){100, 149, 237, 255}));

    const Vertex vertices[] = {
        {{0, 0.8f, 0}, {255, 0, 0, 255}}, {{0.8f, -0.8f, 0}, {0, 255, 0, 255}}, {{-0.8f, -0.8f, 0}, {0, 0, 255, 255}}};
    const TesseraVertexElement layout[] = {
        {offsetof(Vertex, position), TESSERA_ELEMENT_VECTOR3, TESSERA_USAGE_POSITION},
        {offsetof(Vertex, color), TESSERA_ELEMENT_COLOR, TESSERA_USAGE_COLOR}};
    TesseraEffect* effect = NULL;
    Check(tessera_effect_create_stock(device, TESSERA_BASIC_EFFECT, &effect));
    Check(tessera_effect_set(effect, "vertexColorEnabled", TESSERA_TYPE_BOOL, &(bool){true}, 1));
    Check(tessera_effect_apply(effect, 0));
    Check(tessera_device_draw_user(device, TESSERA_TRIANGLE_LIST,
                                   &(TesseraVertices){layout, 2, sizeof(Vertex), vertices, sizeof vertices}, NULL));

    TesseraFont* font = NULL;
    TesseraSpriteBatch* batch = NULL;
    Check(tessera_font_load(device, NULL, 20, &font));
    Check(tessera_sprite_batch_create(device, &batch));
    Check(tessera_sprite_batch_begin(batch, NULL));
    Check(tessera_sprite_batch_draw_string(batch, font, "Hello", (TesseraVector2){8, 4},
                                           (TesseraColor){255, 255, 255, 255}));
    Check(tessera_sprite_batch_end(batch));
    Check(tessera_device_save_back_buffer(device, argv[1]));

    tessera_sprite_batch_destroy(batch);
    tessera_font_destroy(font);
    tessera_effect_destroy(effect);
    tessera_device_destroy(device);
    return 0;
}
