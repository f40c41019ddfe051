/* Tessera from C, and from any language that can call C. Each function stands for the C++ call of the same name.
 *
 * A function that can fail returns a TesseraResult, and then has changed nothing. Results come back through the last
 * parameter. Objects can be destroyed in any order, and destroying null does nothing. A pointer may be null only where
 * that is said. Text is UTF-8; what a device gives lasts until it gives more, or is destroyed. A matrix is 16
 * floats in XNA's order. */
#pragma once

#include "tessera/export.hpp"
#include "tessera/tessera_types.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TesseraDevice TesseraDevice;
/** Flat, cube or volume, and perhaps a render target. */
typedef struct TesseraTexture TesseraTexture;
/** Of vertices, indices or storage. */
typedef struct TesseraBuffer TesseraBuffer;
typedef struct TesseraOcclusionQuery TesseraOcclusionQuery;
typedef struct TesseraEffect TesseraEffect;
typedef struct TesseraFont TesseraFont;
typedef struct TesseraSpriteBatch TesseraSpriteBatch;

/** Why this thread's last failed call failed. It lasts until the next one. */
TESSERA_API const char* tessera_last_error(void);

/* ---- The device */

/** But for the size, zeros are the defaults. */
typedef struct TesseraDeviceOptions {
    int width, height;
    /** Null picks one. */
    const char* renderer;
    /** Null draws off screen. */
    const char* windowTitle;
    int samples, threads;
    /** Samples pixels on the integer, as XNA does. */
    bool integerPixelCenters;
    /** Null, or a TOML file with any other settings. */
    const char* settingsFile;
} TesseraDeviceOptions;

TESSERA_API TesseraResult tessera_device_create(const TesseraDeviceOptions* options, TesseraDevice** device);
TESSERA_API void tessera_device_destroy(TesseraDevice* device);
TESSERA_API TesseraResult tessera_device_renderer_name(TesseraDevice* device, const char** name);
/** A line for each renderer that was tried. */
TESSERA_API TesseraResult tessera_device_startup_report(TesseraDevice* device, const char** report);

/* ---- Capabilities. Features, limits and usages go by their C++ names, such as "MaxTextureDimension". */

TESSERA_API TesseraResult tessera_device_supports(TesseraDevice* device, int capability, bool* supported);
TESSERA_API TesseraResult tessera_device_has_feature(TesseraDevice* device, const char* feature, bool* has);
/** 0 where the limit is not known. */
TESSERA_API TesseraResult tessera_device_get_limit(TesseraDevice* device, const char* limit, int64_t* value);
TESSERA_API TesseraResult tessera_device_supports_format(TesseraDevice* device, int format, const char* usage,
                                                         bool* supported);
TESSERA_API TesseraResult tessera_device_best_sample_count(TesseraDevice* device, int format, int wanted, int* samples);
TESSERA_API TesseraResult tessera_device_capabilities_json(TesseraDevice* device, const char** json);

/* ---- State. A preset goes by its C++ name, such as "AlphaBlend", "DepthRead", "CullNone" or "PointClamp". */

TESSERA_API TesseraResult tessera_blend_preset(const char* name, TesseraBlendState* state);
TESSERA_API TesseraResult tessera_depth_stencil_preset(const char* name, TesseraDepthStencilState* state);
TESSERA_API TesseraResult tessera_rasterizer_preset(const char* name, TesseraRasterizerState* state);
TESSERA_API TesseraResult tessera_sampler_preset(const char* name, TesseraSamplerState* state);

TESSERA_API TesseraResult tessera_device_get_viewport(TesseraDevice* device, TesseraViewport* viewport);
TESSERA_API TesseraResult tessera_device_set_viewport(TesseraDevice* device, const TesseraViewport* viewport);
TESSERA_API TesseraResult tessera_device_get_scissor(TesseraDevice* device, TesseraRect* area);
TESSERA_API TesseraResult tessera_device_set_scissor(TesseraDevice* device, const TesseraRect* area);
TESSERA_API TesseraResult tessera_device_get_blend(TesseraDevice* device, TesseraBlendState* state);
TESSERA_API TesseraResult tessera_device_set_blend(TesseraDevice* device, const TesseraBlendState* state);
TESSERA_API TesseraResult tessera_device_get_depth_stencil(TesseraDevice* device, TesseraDepthStencilState* state);
TESSERA_API TesseraResult tessera_device_set_depth_stencil(TesseraDevice* device,
                                                           const TesseraDepthStencilState* state);
TESSERA_API TesseraResult tessera_device_get_rasterizer(TesseraDevice* device, TesseraRasterizerState* state);
TESSERA_API TesseraResult tessera_device_set_rasterizer(TesseraDevice* device, const TesseraRasterizerState* state);
TESSERA_API TesseraResult tessera_device_get_sampler(TesseraDevice* device, int slot, TesseraSamplerState* state);
TESSERA_API TesseraResult tessera_device_set_sampler(TesseraDevice* device, int slot, const TesseraSamplerState* state);
TESSERA_API TesseraResult tessera_device_set_vertex_sampler(TesseraDevice* device, int slot,
                                                            const TesseraSamplerState* state);

/* ---- Bindings. A null texture or buffer empties its slot. */

typedef struct TesseraRenderTargetBinding {
    TesseraTexture* target;
    /** Of a cube. */
    int face;
} TesseraRenderTargetBinding;

typedef struct TesseraVertexBufferBinding {
    TesseraBuffer* buffer;
    int vertexOffset, instanceFrequency;
} TesseraVertexBufferBinding;

TESSERA_API TesseraResult tessera_device_set_texture(TesseraDevice* device, int slot, TesseraTexture* texture);
TESSERA_API TesseraResult tessera_device_set_vertex_texture(TesseraDevice* device, int slot, TesseraTexture* texture);
TESSERA_API TesseraResult tessera_device_set_storage_image(TesseraDevice* device, int slot, TesseraTexture* texture,
                                                           int level);
TESSERA_API TesseraResult tessera_device_set_storage_buffer(TesseraDevice* device, int slot, TesseraBuffer* buffer);
/** Null binds the back buffer. */
TESSERA_API TesseraResult tessera_device_set_render_target(TesseraDevice* device, TesseraTexture* target);
TESSERA_API TesseraResult tessera_device_set_render_targets(TesseraDevice* device,
                                                            const TesseraRenderTargetBinding* targets, size_t count);
TESSERA_API TesseraResult tessera_device_set_vertex_buffer(TesseraDevice* device, TesseraBuffer* buffer);
TESSERA_API TesseraResult tessera_device_set_vertex_buffers(TesseraDevice* device,
                                                            const TesseraVertexBufferBinding* streams, size_t count);
TESSERA_API TesseraResult tessera_device_set_index_buffer(TesseraDevice* device, TesseraBuffer* buffer);

/* ---- Drawing */

/** Vertices in the caller's memory. */
typedef struct TesseraVertices {
    const TesseraVertexElement* elements;
    size_t elementCount;
    /** 0 ends where the last element does. */
    int stride;
    const void* data;
    size_t bytes;
} TesseraVertices;

/** Indices in the caller's memory. */
typedef struct TesseraIndices {
    /** 2 or 4. */
    size_t indexBytes;
    const void* data;
    size_t bytes;
} TesseraIndices;

/** Colour, depth and stencil. */
TESSERA_API TesseraResult tessera_device_clear(TesseraDevice* device, TesseraColor color);
TESSERA_API TesseraResult tessera_device_clear_with(TesseraDevice* device, int options, TesseraVector4 color,
                                                    float depth, int stencil);
TESSERA_API TesseraResult tessera_device_draw(TesseraDevice* device, int primitiveType, int startVertex,
                                              int primitiveCount);
TESSERA_API TesseraResult tessera_device_draw_indexed(TesseraDevice* device, int primitiveType, int baseVertex,
                                                      int startIndex, int primitiveCount);
TESSERA_API TesseraResult tessera_device_draw_instanced(TesseraDevice* device, int primitiveType, int baseVertex,
                                                        int startIndex, int primitiveCount, int instanceCount,
                                                        int firstInstance);
TESSERA_API TesseraResult tessera_device_draw_indirect(TesseraDevice* device, int primitiveType, bool indexed,
                                                       TesseraBuffer* arguments, int byteOffset);
/** Draws them all. `indices` may be null. */
TESSERA_API TesseraResult tessera_device_draw_user(TesseraDevice* device, int primitiveType,
                                                   const TesseraVertices* vertices, const TesseraIndices* indices);
/** Runs the compute effect that was last applied. */
TESSERA_API TesseraResult tessera_device_dispatch(TesseraDevice* device, int groupsX, int groupsY, int groupsZ);
/** A null `source` is the whole target. */
TESSERA_API TesseraResult tessera_device_copy_to_texture(TesseraDevice* device, TesseraTexture* destination,
                                                         const TesseraRect* source, int x, int y);

/* ---- The back buffer and the window */

/** What is held now. Off screen, nothing is. */
typedef struct TesseraInput {
    bool closeRequested;
    /** By USB usage code, which is also SDL's scan code. */
    bool keys[256];
    /** Left, middle, right and the two extra ones. */
    bool mouseButtons[5];
    /** In back-buffer pixels, and in notches since the last poll. */
    TesseraVector2 mouse, wheel;
} TesseraInput;

TESSERA_API TesseraResult tessera_device_flush(TesseraDevice* device);
TESSERA_API TesseraResult tessera_device_finish(TesseraDevice* device);
TESSERA_API TesseraResult tessera_device_present(TesseraDevice* device);
/** Handles the window's events. Call it every frame. */
TESSERA_API TesseraResult tessera_device_poll(TesseraDevice* device, TesseraInput* input);
TESSERA_API TesseraResult tessera_device_get_presentation(TesseraDevice* device,
                                                          TesseraPresentationParameters* parameters);
TESSERA_API TesseraResult tessera_device_reset(TesseraDevice* device, const TesseraPresentationParameters* parameters);
/** All of it, in its own format: by default, four bytes a pixel. */
TESSERA_API TesseraResult tessera_device_read_back_buffer(TesseraDevice* device, void* pixels, size_t bytes);
/** As a .png or .jpg. */
TESSERA_API TesseraResult tessera_device_save_back_buffer(TesseraDevice* device, const char* path);

/* ---- Textures */

typedef struct TesseraTextureOptions {
    int width, height;
    bool mipmaps;
    int format, maxLevels;
    bool storage;
} TesseraTextureOptions;

/** But for the size, zeros are the defaults. */
typedef struct TesseraRenderTargetOptions {
    int width, height, depthFormat, samples, format;
    bool mipmaps, discardContents, sampledDepth, storage;
} TesseraRenderTargetOptions;

/** Zeros are the defaults. */
typedef struct TesseraTextureLoadOptions {
    bool straightAlpha, mipmaps, srgb;
} TesseraTextureLoadOptions;

/** Zeros are all of the first level. */
typedef struct TesseraRegion {
    int level;
    /** Of a cube. */
    int face;
    /** With no width and no height, the whole level. */
    TesseraRect area;
    /** The slices of a volume's `area`. */
    int z, depth;
} TesseraRegion;

typedef struct TesseraTextureInfo {
    /** Only a volume's depth is above 1. */
    int width, height, depth, format, levels;
} TesseraTextureInfo;

TESSERA_API TesseraResult tessera_texture_create(TesseraDevice* device, const TesseraTextureOptions* options,
                                                 TesseraTexture** texture);
TESSERA_API TesseraResult tessera_texture_create_cube(TesseraDevice* device, int size, bool mipmaps, int format,
                                                      TesseraTexture** texture);
TESSERA_API TesseraResult tessera_texture_create_volume(TesseraDevice* device, int width, int height, int depth,
                                                        bool mipmaps, int format, TesseraTexture** texture);
TESSERA_API TesseraResult tessera_texture_create_target(TesseraDevice* device,
                                                        const TesseraRenderTargetOptions* options,
                                                        TesseraTexture** target);
TESSERA_API TesseraResult tessera_texture_create_cube_target(TesseraDevice* device, int size, int depthFormat,
                                                             int samples, int format, bool mipmaps,
                                                             TesseraTexture** target);
/** Another texture, for the depth buffer of a target that was made with `sampledDepth`. */
TESSERA_API TesseraResult tessera_texture_create_from_depth(TesseraTexture* target, TesseraTexture** texture);
/* For each of the next three, `options` may be null. */
TESSERA_API TesseraResult tessera_texture_load(TesseraDevice* device, const char* path,
                                               const TesseraTextureLoadOptions* options, TesseraTexture** texture);
TESSERA_API TesseraResult tessera_texture_load_memory(TesseraDevice* device, const void* file, size_t bytes,
                                                      const TesseraTextureLoadOptions* options,
                                                      TesseraTexture** texture);
TESSERA_API TesseraResult tessera_texture_load_cube(TesseraDevice* device, const char* path,
                                                    const TesseraTextureLoadOptions* options, TesseraTexture** texture);
TESSERA_API void tessera_texture_destroy(TesseraTexture* texture);
TESSERA_API TesseraResult tessera_texture_info(TesseraTexture* texture, TesseraTextureInfo* info);
/* For each of the next two, `region` may be null. */
TESSERA_API TesseraResult tessera_texture_set_data(TesseraTexture* texture, const TesseraRegion* region,
                                                   const void* data, size_t bytes);
TESSERA_API TesseraResult tessera_texture_get_data(TesseraTexture* texture, const TesseraRegion* region, void* data,
                                                   size_t bytes);
TESSERA_API TesseraResult tessera_texture_generate_mips(TesseraTexture* texture);

/* ---- Buffers and queries. A buffer that is made with null `data` holds zeros. */

TESSERA_API TesseraResult tessera_buffer_create_vertex(TesseraDevice* device, const TesseraVertices* vertices,
                                                       TesseraBuffer** buffer);
TESSERA_API TesseraResult tessera_buffer_create_index(TesseraDevice* device, const TesseraIndices* indices,
                                                      TesseraBuffer** buffer);
TESSERA_API TesseraResult tessera_buffer_create_storage(TesseraDevice* device, const void* data, size_t bytes,
                                                        TesseraBuffer** buffer);
/* Each of the next two gives another handle of a storage buffer, which reads it as vertices or indices. */
TESSERA_API TesseraResult tessera_buffer_create_vertex_view(TesseraBuffer* storage,
                                                            const TesseraVertexElement* elements, size_t elementCount,
                                                            int stride, TesseraBuffer** buffer);
TESSERA_API TesseraResult tessera_buffer_create_index_view(TesseraBuffer* storage, size_t indexBytes,
                                                           TesseraBuffer** buffer);
TESSERA_API void tessera_buffer_destroy(TesseraBuffer* buffer);
/* For each of the next two, `start` counts vertices, indices or, in a storage buffer, bytes. */
TESSERA_API TesseraResult tessera_buffer_set_data(TesseraBuffer* buffer, int start, const void* data, size_t bytes,
                                                  int options);
TESSERA_API TesseraResult tessera_buffer_get_data(TesseraBuffer* buffer, int start, void* data, size_t bytes);

TESSERA_API TesseraResult tessera_occlusion_query_create(TesseraDevice* device, TesseraOcclusionQuery** query);
TESSERA_API void tessera_occlusion_query_destroy(TesseraOcclusionQuery* query);
TESSERA_API TesseraResult tessera_occlusion_query_begin(TesseraOcclusionQuery* query);
TESSERA_API TesseraResult tessera_occlusion_query_end(TesseraOcclusionQuery* query);
TESSERA_API TesseraResult tessera_occlusion_query_is_complete(TesseraOcclusionQuery* query, bool* complete);
/** Waits for the result. */
TESSERA_API TesseraResult tessera_occlusion_query_pixel_count(TesseraOcclusionQuery* query, uint64_t* count);

/* ---- Effects */

/** `kind` is a TesseraStockEffect. */
TESSERA_API TesseraResult tessera_effect_create_stock(TesseraDevice* device, int kind, TesseraEffect** effect);
/** From GLSL 450. With a null `vertex` the effect is one for sprites. */
TESSERA_API TesseraResult tessera_effect_create_shader(TesseraDevice* device, const char* vertex, const char* fragment,
                                                       TesseraEffect** effect);
TESSERA_API TesseraResult tessera_effect_create_compute(TesseraDevice* device, const char* glsl,
                                                        TesseraEffect** effect);
/** From an effect that was compiled for XNA. */
TESSERA_API TesseraResult tessera_effect_create_compiled(TesseraDevice* device, const void* binary, size_t bytes,
                                                         TesseraEffect** effect);
TESSERA_API void tessera_effect_destroy(TesseraEffect* effect);
/** Sets a parameter to `count` values of a TesseraValueType. A stock effect's parameters are its C++ fields, such as
 * "diffuseColor" or "lights[1].direction". The error for a wrong name lists the right ones. */
TESSERA_API TesseraResult tessera_effect_set(TesseraEffect* effect, const char* name, int type, const void* values,
                                             size_t count);
/** `texture` may be null. */
TESSERA_API TesseraResult tessera_effect_set_texture(TesseraEffect* effect, const char* name, TesseraTexture* texture);
/** Of a stock or shader effect. A null matrix stays as it is. */
TESSERA_API TesseraResult tessera_effect_set_matrices(TesseraEffect* effect, const float* world, const float* view,
                                                      const float* projection);
TESSERA_API TesseraResult tessera_effect_enable_default_lighting(TesseraEffect* effect);
/** Of a compiled effect. */
TESSERA_API TesseraResult tessera_effect_set_technique(TesseraEffect* effect, const char* name);
TESSERA_API TesseraResult tessera_effect_pass_count(TesseraEffect* effect, int* count);
TESSERA_API TesseraResult tessera_effect_apply(TesseraEffect* effect, int pass);

/* ---- Sprites and text */

/** Zeros are the defaults, and so any pointer may be null. */
typedef struct TesseraBatchOptions {
    int sortMode;
    const TesseraBlendState* blend;
    const TesseraSamplerState* sampler;
    const TesseraDepthStencilState* depthStencil;
    const TesseraRasterizerState* rasterizer;
    TesseraEffect* effect;
    const float* transform;
    bool clampToSource;
    TesseraTexture* palette;
} TesseraBatchOptions;

/** A plain one has a scale of 1, 1 and is white. */
typedef struct TesseraSprite {
    TesseraVector2 position, origin, scale;
    /** With no width and no height, the whole texture. Text has none. */
    TesseraRect source;
    TesseraColor color;
    float rotation, depth;
    int flip;
} TesseraSprite;

/** A null `path` gives the built-in font. */
TESSERA_API TesseraResult tessera_font_load(TesseraDevice* device, const char* path, float size, TesseraFont** font);
TESSERA_API TesseraResult tessera_font_load_memory(TesseraDevice* device, const void* file, size_t bytes, float size,
                                                   TesseraFont** font);
TESSERA_API void tessera_font_destroy(TesseraFont* font);
TESSERA_API TesseraResult tessera_font_measure(TesseraFont* font, const char* text, TesseraVector2* size);

TESSERA_API TesseraResult tessera_sprite_batch_create(TesseraDevice* device, TesseraSpriteBatch** batch);
TESSERA_API void tessera_sprite_batch_destroy(TesseraSpriteBatch* batch);
/** `options` may be null. */
TESSERA_API TesseraResult tessera_sprite_batch_begin(TesseraSpriteBatch* batch, const TesseraBatchOptions* options);
/** Takes many at once, since a call from another language can cost more than a sprite. If one is refused, those before
 * it stay in the batch. */
TESSERA_API TesseraResult tessera_sprite_batch_draw(TesseraSpriteBatch* batch, TesseraTexture* texture,
                                                    const TesseraSprite* sprites, size_t count);
TESSERA_API TesseraResult tessera_sprite_batch_draw_string(TesseraSpriteBatch* batch, TesseraFont* font,
                                                           const char* text, TesseraVector2 position,
                                                           TesseraColor color);
TESSERA_API TesseraResult tessera_sprite_batch_draw_string_placed(TesseraSpriteBatch* batch, TesseraFont* font,
                                                                  const char* text, const TesseraSprite* placement);
TESSERA_API TesseraResult tessera_sprite_batch_end(TesseraSpriteBatch* batch);

#ifdef __cplusplus
}
#endif
