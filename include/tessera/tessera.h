/* Tessera from C, and from any language that can call C. Each function stands for the C++ call of the same name.
 *
 * A function that can fail returns a TesseraResult, and then has changed nothing. Objects can be destroyed in any
 * order, and destroying null does nothing. Text is UTF-8. A matrix is 16 floats in XNA's order. An `int` that stands
 * for a C++ enum without constants here takes the enumerator's position in its header, which is XNA's value. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tessera/export.hpp"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum TesseraResult {
    TESSERA_OK,
    TESSERA_ERROR_ARGUMENT,
    TESSERA_ERROR_INVALID_OPERATION,
    TESSERA_ERROR_NOT_SUPPORTED,
    TESSERA_ERROR_LOAD,
    TESSERA_ERROR_STARTUP,
    TESSERA_ERROR_DEVICE_LOST,
    TESSERA_ERROR_OUT_OF_MEMORY,
    TESSERA_ERROR_OTHER
} TesseraResult;

/** Why this thread's last failed call failed. It lasts until the next one. */
TESSERA_API const char* tessera_last_error(void);

typedef enum TesseraCapability {
    TESSERA_CAPABILITY_THREE_D = 0,
    TESSERA_CAPABILITY_DEPTH_STENCIL_BUFFER = 1,
    TESSERA_CAPABILITY_MULTI_SAMPLE_ANTI_ALIASING = 2,
    TESSERA_CAPABILITY_MULTIPLE_RENDER_TARGETS = 3,
    TESSERA_CAPABILITY_ANISOTROPIC_FILTERING = 4,
    TESSERA_CAPABILITY_WIRE_FRAME = 5,
    TESSERA_CAPABILITY_OCCLUSION_QUERY = 6,
    TESSERA_CAPABILITY_CUSTOM_EFFECTS = 7,
    TESSERA_CAPABILITY_TEXTURE_3D = 8,
    TESSERA_CAPABILITY_MULTI_STREAM_VERTEX_INPUT = 9,
    TESSERA_CAPABILITY_INSTANCING = 10,
    TESSERA_CAPABILITY_STENCIL_BUFFER = 11,
    TESSERA_CAPABILITY_ADDITIVE_BLENDING = 12,
    TESSERA_CAPABILITY_COMPILED_EFFECTS = 13,
    TESSERA_CAPABILITY_FLOAT_RENDER_TARGETS = 14,
    TESSERA_CAPABILITY_HALF_FLOAT_RENDER_TARGETS = 15,
    TESSERA_CAPABILITY_HALF_FLOAT_TEXTURE_LINEAR_FILTERING = 16,
    TESSERA_CAPABILITY_COMPUTE_SHADERS = 17,
    TESSERA_CAPABILITY_INDIRECT_DRAW = 18
} TesseraCapability;

// clang-format off
/* The presets of each state. */
enum { TESSERA_BLEND_ALPHA, TESSERA_BLEND_OPAQUE, TESSERA_BLEND_ADDITIVE, TESSERA_BLEND_NON_PREMULTIPLIED };
enum { TESSERA_DEPTH_NONE, TESSERA_DEPTH_DEFAULT, TESSERA_DEPTH_READ };
enum { TESSERA_SAMPLER_LINEAR_CLAMP, TESSERA_SAMPLER_LINEAR_WRAP, TESSERA_SAMPLER_POINT_CLAMP,
       TESSERA_SAMPLER_POINT_WRAP, TESSERA_SAMPLER_ANISOTROPIC_CLAMP, TESSERA_SAMPLER_ANISOTROPIC_WRAP };

enum { TESSERA_CULL_NONE, TESSERA_CULL_CLOCKWISE, TESSERA_CULL_COUNTER_CLOCKWISE };
enum { TESSERA_TRIANGLE_LIST, TESSERA_TRIANGLE_STRIP, TESSERA_LINE_LIST, TESSERA_LINE_STRIP };
enum { TESSERA_ELEMENT_SINGLE, TESSERA_ELEMENT_VECTOR2, TESSERA_ELEMENT_VECTOR3, TESSERA_ELEMENT_VECTOR4,
       TESSERA_ELEMENT_COLOR };
enum { TESSERA_USAGE_POSITION, TESSERA_USAGE_COLOR, TESSERA_USAGE_TEXTURE_COORDINATE, TESSERA_USAGE_NORMAL };

typedef struct TesseraColor { uint8_t r, g, b, a; } TesseraColor;
typedef struct TesseraVector2 { float x, y; } TesseraVector2;
typedef struct TesseraRect { int x, y, width, height; } TesseraRect;
typedef struct TesseraVertexElement { int offset, format, usage, usageIndex; } TesseraVertexElement;
// clang-format on

typedef struct TesseraDevice TesseraDevice;
typedef struct TesseraTexture TesseraTexture;
typedef struct TesseraVertexBuffer TesseraVertexBuffer;
typedef struct TesseraIndexBuffer TesseraIndexBuffer;
typedef struct TesseraEffect TesseraEffect;
typedef struct TesseraFont TesseraFont;
typedef struct TesseraSpriteBatch TesseraSpriteBatch;

/* ---- The device */

typedef struct TesseraDeviceOptions {
    int width, height;
    /** Null picks one. */
    const char* renderer;
    /** Null draws off screen. */
    const char* windowTitle;
    int samples, threads;
} TesseraDeviceOptions;

TESSERA_API TesseraResult tessera_device_create(const TesseraDeviceOptions* options, TesseraDevice** device);
TESSERA_API void tessera_device_destroy(TesseraDevice* device);
/** The name lasts as long as the device. */
TESSERA_API TesseraResult tessera_device_renderer_name(TesseraDevice* device, const char** name);
TESSERA_API TesseraResult tessera_device_supports(TesseraDevice* device, int capability, bool* supported);

TESSERA_API TesseraResult tessera_device_set_viewport(TesseraDevice* device, TesseraRect area, float minDepth,
                                                      float maxDepth);
TESSERA_API TesseraResult tessera_device_set_scissor(TesseraDevice* device, TesseraRect area);
TESSERA_API TesseraResult tessera_device_set_blend(TesseraDevice* device, int preset);
TESSERA_API TesseraResult tessera_device_set_depth(TesseraDevice* device, int preset);
TESSERA_API TesseraResult tessera_device_set_rasterizer(TesseraDevice* device, int cullMode, bool scissorTest);
TESSERA_API TesseraResult tessera_device_set_sampler(TesseraDevice* device, int slot, int preset);
/** Null empties the slot. */
TESSERA_API TesseraResult tessera_device_set_texture(TesseraDevice* device, int slot, TesseraTexture* texture);
/** Null binds the back buffer. */
TESSERA_API TesseraResult tessera_device_set_render_target(TesseraDevice* device, TesseraTexture* target);
TESSERA_API TesseraResult tessera_device_set_vertex_buffer(TesseraDevice* device, TesseraVertexBuffer* buffer);
TESSERA_API TesseraResult tessera_device_set_index_buffer(TesseraDevice* device, TesseraIndexBuffer* buffer);

TESSERA_API TesseraResult tessera_device_clear(TesseraDevice* device, TesseraColor color);
TESSERA_API TesseraResult tessera_device_draw(TesseraDevice* device, int primitiveType, int startVertex,
                                              int primitiveCount);
TESSERA_API TesseraResult tessera_device_draw_indexed(TesseraDevice* device, int primitiveType, int baseVertex,
                                                      int startIndex, int primitiveCount);
TESSERA_API TesseraResult tessera_device_present(TesseraDevice* device);
/** Handles the window's events. Call it every frame. Off screen, nobody asks to close. */
TESSERA_API TesseraResult tessera_device_poll(TesseraDevice* device, bool* closeRequested);
/** `bytes` is four for each pixel. */
TESSERA_API TesseraResult tessera_device_read_back_buffer(TesseraDevice* device, void* pixels, size_t bytes);
TESSERA_API TesseraResult tessera_device_save_back_buffer(TesseraDevice* device, const char* path);

/* ---- Resources. A surface format of 0 is 8-bit RGBA, and a depth format of 0 is none. */

TESSERA_API TesseraResult tessera_texture_create(TesseraDevice* device, int width, int height, bool mipmaps,
                                                 int surfaceFormat, TesseraTexture** texture);
TESSERA_API TesseraResult tessera_texture_load(TesseraDevice* device, const char* path, TesseraTexture** texture);
TESSERA_API TesseraResult tessera_render_target_create(TesseraDevice* device, int width, int height, int depthFormat,
                                                       int samples, TesseraTexture** target);
TESSERA_API void tessera_texture_destroy(TesseraTexture* texture);
TESSERA_API TesseraResult tessera_texture_bounds(TesseraTexture* texture, TesseraRect* bounds);
/** A null `area` is the whole level. */
TESSERA_API TesseraResult tessera_texture_set_data(TesseraTexture* texture, int level, const TesseraRect* area,
                                                   const void* data, size_t bytes);
TESSERA_API TesseraResult tessera_texture_get_data(TesseraTexture* texture, int level, const TesseraRect* area,
                                                   void* data, size_t bytes);

TESSERA_API TesseraResult tessera_vertex_buffer_create(TesseraDevice* device, const TesseraVertexElement* elements,
                                                       size_t elementCount, int stride, const void* data, size_t bytes,
                                                       TesseraVertexBuffer** buffer);
TESSERA_API TesseraResult tessera_vertex_buffer_set_data(TesseraVertexBuffer* buffer, int startVertex, const void* data,
                                                         size_t bytes);
TESSERA_API void tessera_vertex_buffer_destroy(TesseraVertexBuffer* buffer);
/** `indexBytes` is 2 or 4. */
TESSERA_API TesseraResult tessera_index_buffer_create(TesseraDevice* device, size_t indexBytes, const void* data,
                                                      size_t bytes, TesseraIndexBuffer** buffer);
TESSERA_API void tessera_index_buffer_destroy(TesseraIndexBuffer* buffer);

/* ---- Effects */

/** `texture` may be null. `lit` turns on XNA's default lights. */
TESSERA_API TesseraResult tessera_basic_effect_create(TesseraDevice* device, TesseraTexture* texture, bool vertexColors,
                                                      bool lit, TesseraEffect** effect);
/** From GLSL 450. With a null `vertex` the effect is one for sprites. */
TESSERA_API TesseraResult tessera_shader_effect_create(TesseraDevice* device, const char* vertex, const char* fragment,
                                                       TesseraEffect** effect);
TESSERA_API void tessera_effect_destroy(TesseraEffect* effect);
/** Of a basic effect. */
TESSERA_API TesseraResult tessera_effect_set_matrices(TesseraEffect* effect, const float* world, const float* view,
                                                      const float* projection);
/** Of a shader effect. `count` is 1 to 4, or 16. */
TESSERA_API TesseraResult tessera_effect_set_floats(TesseraEffect* effect, const char* uniform, const float* values,
                                                    size_t count);
TESSERA_API TesseraResult tessera_effect_apply(TesseraEffect* effect);

/* ---- Sprites and text */

/** All zeros is the default. */
typedef struct TesseraBatchOptions {
    int sortMode, blend, sampler, depth;
    /** Either may be null. The effect must last until the batch ends. */
    TesseraEffect* effect;
    const float* transform;
    bool scissorTest;
} TesseraBatchOptions;

typedef struct TesseraSprite {
    TesseraVector2 position, origin, scale;
    /** With no width and no height, the whole texture. */
    TesseraRect source;
    TesseraColor color;
    float rotation, depth;
    /** 1 is horizontal and 2 vertical. */
    int flip;
} TesseraSprite;

/** A null `path` gives the built-in font. */
TESSERA_API TesseraResult tessera_font_load(TesseraDevice* device, const char* path, float size, TesseraFont** font);
TESSERA_API void tessera_font_destroy(TesseraFont* font);
TESSERA_API TesseraResult tessera_font_measure(TesseraFont* font, const char* text, TesseraVector2* size);

TESSERA_API TesseraResult tessera_sprite_batch_create(TesseraDevice* device, TesseraSpriteBatch** batch);
TESSERA_API void tessera_sprite_batch_destroy(TesseraSpriteBatch* batch);
/** `options` may be null. */
TESSERA_API TesseraResult tessera_sprite_batch_begin(TesseraSpriteBatch* batch, const TesseraBatchOptions* options);
/** Takes many at once, since a call from another language can cost more than a sprite. */
TESSERA_API TesseraResult tessera_sprite_batch_draw(TesseraSpriteBatch* batch, TesseraTexture* texture,
                                                    const TesseraSprite* sprites, size_t count);
TESSERA_API TesseraResult tessera_sprite_batch_draw_string(TesseraSpriteBatch* batch, TesseraFont* font,
                                                           const char* text, TesseraVector2 position,
                                                           TesseraColor color);
TESSERA_API TesseraResult tessera_sprite_batch_end(TesseraSpriteBatch* batch);

#ifdef __cplusplus
}
#endif
