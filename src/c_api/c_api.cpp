#include <glm/gtc/type_ptr.hpp>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "tessera/tessera.h"
#include "tessera/tessera.hpp"

using namespace tessera;

struct TesseraDevice {
    GraphicsDevice object;
    std::string rendererName{object.RendererName()};
};
struct TesseraTexture {
    Texture2D object;
    std::optional<RenderTarget2D> target{};
};
struct TesseraVertexBuffer {
    VertexBuffer object;
};
struct TesseraIndexBuffer {
    IndexBuffer object;
};
struct TesseraEffect {
    std::unique_ptr<Effect> object;
};
struct TesseraFont {
    SpriteFont object;
};
struct TesseraSpriteBatch {
    SpriteBatch object;
};

static_assert(TESSERA_CAPABILITY_INDIRECT_DRAW == int(Capability::IndirectDraw) && kCapabilityCount == 19);
static_assert(TESSERA_CULL_COUNTER_CLOCKWISE == int(CullMode::CullCounterClockwiseFace));
static_assert(TESSERA_LINE_STRIP == int(PrimitiveType::LineStrip));
static_assert(TESSERA_ELEMENT_COLOR == int(VertexElementFormat::Color));
static_assert(TESSERA_USAGE_NORMAL == int(VertexElementUsage::Normal));

namespace {

constexpr std::array kBlends{BlendState::AlphaBlend, BlendState::Opaque, BlendState::Additive,
                             BlendState::NonPremultiplied};
constexpr std::array kDepths{DepthStencilState::None, DepthStencilState::Default, DepthStencilState::DepthRead};
constexpr std::array kSamplers{SamplerState::LinearClamp,      SamplerState::LinearWrap,
                               SamplerState::PointClamp,       SamplerState::PointWrap,
                               SamplerState::AnisotropicClamp, SamplerState::AnisotropicWrap};

/// Of fixed size, since running out of memory must be reported too.
thread_local char lastError[2048];

TesseraResult Failure(TesseraResult result, const std::exception& error) {
    std::snprintf(lastError, sizeof lastError, "%s", error.what());
    return result;
}

TesseraResult CurrentFailure() noexcept {
    try {
        throw;
    } catch (const ArgumentError& error) {
        return Failure(TESSERA_ERROR_ARGUMENT, error);
    } catch (const InvalidOperationError& error) {
        return Failure(TESSERA_ERROR_INVALID_OPERATION, error);
    } catch (const NotSupportedError& error) {
        return Failure(TESSERA_ERROR_NOT_SUPPORTED, error);
    } catch (const LoadError& error) {
        return Failure(TESSERA_ERROR_LOAD, error);
    } catch (const StartupError& error) {
        return Failure(TESSERA_ERROR_STARTUP, error);
    } catch (const DeviceLostError& error) {
        return Failure(TESSERA_ERROR_DEVICE_LOST, error);
    } catch (const std::bad_alloc& error) {
        return Failure(TESSERA_ERROR_OUT_OF_MEMORY, error);
    } catch (const std::exception& error) {
        return Failure(TESSERA_ERROR_OTHER, error);
    }
}

template <class Call>
TesseraResult Guarded(Call call) noexcept {
    try {
        call();
        return TESSERA_OK;
    } catch (const std::exception&) {
        return CurrentFailure();
    }
}

template <class T>
T* NotNull(T* pointer) {
    if (!pointer) throw ArgumentError("a pointer that is needed is null");
    return pointer;
}

/// Stores what `make` returns, and does not call it if there is nowhere to.
template <class Result, class Make>
TesseraResult Give(Result* result, Make make) noexcept {
    return Guarded([&] {
        Result& place = *NotNull(result);
        place = make();
    });
}

auto& Get(auto* handle) { return NotNull(handle)->object; }

template <class T>
std::span<T> Items(T* first, std::size_t count) {
    return {count ? NotNull(first) : first, count};
}
std::span<const std::byte> BytesAt(const void* data, std::size_t size) {
    return Items(static_cast<const std::byte*>(data), size);
}
std::span<std::byte> BytesAt(void* data, std::size_t size) { return Items(static_cast<std::byte*>(data), size); }

const auto& Preset(const auto& presets, int index) {
    if (index < 0 || index >= std::ssize(presets)) Fail<ArgumentError>("{} is not a preset of this state", index);
    return presets[index];
}

Color From(TesseraColor color) { return std::bit_cast<Color>(color); }
Rect From(TesseraRect rect) { return std::bit_cast<Rect>(rect); }
Vector2 From(TesseraVector2 vector) { return {vector.x, vector.y}; }
std::optional<Rect> From(const TesseraRect* rect) { return rect ? std::optional(From(*rect)) : std::nullopt; }
Matrix From(const float* matrix) { return glm::make_mat4(NotNull(matrix)); }

template <class Kind>
Kind& EffectAs(TesseraEffect* effect, std::string_view kind) {
    auto* found = dynamic_cast<Kind*>(Get(effect).get());
    if (!found) Fail<ArgumentError>("the effect is not a {} effect", kind);
    return *found;
}

}  // namespace

const char* tessera_last_error() { return lastError; }

TesseraResult tessera_device_create(const TesseraDeviceOptions* options, TesseraDevice** device) {
    return Give(device, [&] {
        DeviceOptions wanted{.width = NotNull(options)->width,
                             .height = options->height,
                             .samples = options->samples ? options->samples : 1,
                             .threads = options->threads};
        if (options->renderer) wanted.renderers = {options->renderer};
        if (options->windowTitle) wanted.window = {.title = options->windowTitle};
        return new TesseraDevice{GraphicsDevice(wanted)};
    });
}

void tessera_device_destroy(TesseraDevice* device) { delete device; }

TesseraResult tessera_device_renderer_name(TesseraDevice* device, const char** name) {
    return Give(name, [&] { return NotNull(device)->rendererName.c_str(); });
}

TesseraResult tessera_device_supports(TesseraDevice* device, int capability, bool* supported) {
    return Give(supported, [&] { return Get(device).Supports(Capability(capability)); });
}

TesseraResult tessera_device_set_viewport(TesseraDevice* device, TesseraRect area, float minDepth, float maxDepth) {
    return Guarded([&] { Get(device).SetViewport({area.x, area.y, area.width, area.height, minDepth, maxDepth}); });
}

TesseraResult tessera_device_set_scissor(TesseraDevice* device, TesseraRect area) {
    return Guarded([&] { Get(device).SetScissorRect(From(area)); });
}

TesseraResult tessera_device_set_blend(TesseraDevice* device, int preset) {
    return Guarded([&] { Get(device).SetBlendState(Preset(kBlends, preset)); });
}

TesseraResult tessera_device_set_depth(TesseraDevice* device, int preset) {
    return Guarded([&] { Get(device).SetDepthStencilState(Preset(kDepths, preset)); });
}

TesseraResult tessera_device_set_rasterizer(TesseraDevice* device, int cullMode, bool scissorTest) {
    return Guarded([&] { Get(device).SetRasterizerState({CullMode(cullMode), scissorTest}); });
}

TesseraResult tessera_device_set_sampler(TesseraDevice* device, int slot, int preset) {
    return Guarded([&] { Get(device).SetSamplerState(slot, Preset(kSamplers, preset)); });
}

TesseraResult tessera_device_set_texture(TesseraDevice* device, int slot, TesseraTexture* texture) {
    return Guarded(
        [&] { texture ? Get(device).SetTexture(slot, texture->object) : Get(device).SetTexture(slot, nullptr); });
}

TesseraResult tessera_device_set_render_target(TesseraDevice* device, TesseraTexture* target) {
    return Guarded([&] {
        if (target && !target->target) throw ArgumentError("the texture is not a render target");
        target ? Get(device).SetRenderTarget(*target->target) : Get(device).SetRenderTarget(nullptr);
    });
}

TesseraResult tessera_device_set_vertex_buffer(TesseraDevice* device, TesseraVertexBuffer* buffer) {
    return Guarded([&] { Get(device).SetVertexBuffer(Get(buffer)); });
}

TesseraResult tessera_device_set_index_buffer(TesseraDevice* device, TesseraIndexBuffer* buffer) {
    return Guarded([&] { Get(device).SetIndexBuffer(Get(buffer)); });
}

TesseraResult tessera_device_clear(TesseraDevice* device, TesseraColor color) {
    return Guarded([&] { Get(device).Clear(From(color)); });
}

TesseraResult tessera_device_draw(TesseraDevice* device, int primitiveType, int startVertex, int primitiveCount) {
    return Guarded([&] { Get(device).DrawPrimitives(PrimitiveType(primitiveType), startVertex, primitiveCount); });
}

TesseraResult tessera_device_draw_indexed(TesseraDevice* device, int primitiveType, int baseVertex, int startIndex,
                                          int primitiveCount) {
    return Guarded([&] {
        Get(device).DrawIndexedPrimitives(PrimitiveType(primitiveType), baseVertex, startIndex, primitiveCount);
    });
}

TesseraResult tessera_device_present(TesseraDevice* device) {
    return Guarded([&] { Get(device).Present(); });
}

TesseraResult tessera_device_poll(TesseraDevice* device, bool* closeRequested) {
    return Give(closeRequested, [&] {
        Window* window = Get(device).GetWindow();
        return window && window->PollInput().closeRequested;
    });
}

TesseraResult tessera_device_read_back_buffer(TesseraDevice* device, void* pixels, size_t bytes) {
    return Guarded([&] { Get(device).GetBackBufferData(BytesAt(pixels, bytes)); });
}

TesseraResult tessera_device_save_back_buffer(TesseraDevice* device, const char* path) {
    return Guarded([&] { Get(device).ReadBackBuffer().Save(PathFromText(NotNull(path))); });
}

TesseraResult tessera_texture_create(TesseraDevice* device, int width, int height, bool mipmaps, int surfaceFormat,
                                     TesseraTexture** texture) {
    return Give(texture, [&] {
        return new TesseraTexture{Texture2D(Get(device), {width, height, mipmaps, SurfaceFormat(surfaceFormat)})};
    });
}

TesseraResult tessera_texture_load(TesseraDevice* device, const char* path, TesseraTexture** texture) {
    return Give(texture,
                [&] { return new TesseraTexture{Texture2D::FromFile(Get(device), PathFromText(NotNull(path)))}; });
}

TesseraResult tessera_render_target_create(TesseraDevice* device, int width, int height, int depthFormat, int samples,
                                           TesseraTexture** target) {
    return Give(target, [&] {
        const RenderTarget2D made(Get(device), {width, height, DepthFormat(depthFormat), samples});
        return new TesseraTexture{made, made};
    });
}

void tessera_texture_destroy(TesseraTexture* texture) { delete texture; }

TesseraResult tessera_texture_bounds(TesseraTexture* texture, TesseraRect* bounds) {
    return Give(bounds, [&] { return std::bit_cast<TesseraRect>(Get(texture).Bounds()); });
}

TesseraResult tessera_texture_set_data(TesseraTexture* texture, int level, const TesseraRect* area, const void* data,
                                       size_t bytes) {
    return Guarded([&] { Get(texture).SetData(BytesAt(data, bytes), level, From(area)); });
}

TesseraResult tessera_texture_get_data(TesseraTexture* texture, int level, const TesseraRect* area, void* data,
                                       size_t bytes) {
    return Guarded([&] { Get(texture).GetData(BytesAt(data, bytes), level, From(area)); });
}

TesseraResult tessera_vertex_buffer_create(TesseraDevice* device, const TesseraVertexElement* elements,
                                           size_t elementCount, int stride, const void* data, size_t bytes,
                                           TesseraVertexBuffer** buffer) {
    return Give(buffer, [&] {
        std::vector<VertexElement> layout;
        for (const TesseraVertexElement& element : Items(elements, elementCount))
            layout.push_back(std::bit_cast<VertexElement>(element));
        return new TesseraVertexBuffer{
            VertexBuffer(Get(device), VertexDeclaration(layout, stride), BytesAt(data, bytes))};
    });
}

TesseraResult tessera_vertex_buffer_set_data(TesseraVertexBuffer* buffer, int startVertex, const void* data,
                                             size_t bytes) {
    return Guarded([&] { Get(buffer).SetData(BytesAt(data, bytes), startVertex); });
}

void tessera_vertex_buffer_destroy(TesseraVertexBuffer* buffer) { delete buffer; }

TesseraResult tessera_index_buffer_create(TesseraDevice* device, size_t indexBytes, const void* data, size_t bytes,
                                          TesseraIndexBuffer** buffer) {
    return Give(buffer, [&] {
        return new TesseraIndexBuffer{IndexBuffer(Get(device), DataSource(BytesAt(data, bytes), indexBytes))};
    });
}

void tessera_index_buffer_destroy(TesseraIndexBuffer* buffer) { delete buffer; }

TesseraResult tessera_basic_effect_create(TesseraDevice* device, TesseraTexture* texture, bool vertexColors, bool lit,
                                          TesseraEffect** effect) {
    return Give(effect, [&] {
        auto basic = std::make_unique<BasicEffect>(Get(device));
        if (texture) basic->texture = texture->object;
        basic->vertexColorEnabled = vertexColors;
        if (lit) basic->EnableDefaultLighting();
        return new TesseraEffect{std::move(basic)};
    });
}

TesseraResult tessera_shader_effect_create(TesseraDevice* device, const char* vertex, const char* fragment,
                                           TesseraEffect** effect) {
    return Give(effect, [&] {
        return new TesseraEffect{
            std::make_unique<ShaderEffect>(Get(device), ShaderSource{vertex ? vertex : "", NotNull(fragment)})};
    });
}

void tessera_effect_destroy(TesseraEffect* effect) { delete effect; }

TesseraResult tessera_effect_set_matrices(TesseraEffect* effect, const float* world, const float* view,
                                          const float* projection) {
    return Guarded([&] { EffectAs<EffectMatrices>(effect, "basic") = {From(world), From(view), From(projection)}; });
}

TesseraResult tessera_effect_set_floats(TesseraEffect* effect, const char* uniform, const float* values, size_t count) {
    return Guarded([&] {
        const auto set = [&](const auto& value) {
            EffectAs<ShaderEffect>(effect, "shader").Set(NotNull(uniform), value);
        };
        switch (Items(values, count).size()) {
            case 1: return set(*values);
            case 2: return set(glm::make_vec2(values));
            case 3: return set(glm::make_vec3(values));
            case 4: return set(glm::make_vec4(values));
            case 16: return set(From(values));
            default: Fail<ArgumentError>("a uniform takes 1 to 4 floats, or 16, not {}", count);
        }
    });
}

TesseraResult tessera_effect_apply(TesseraEffect* effect) {
    return Guarded([&] { Get(effect)->Apply(); });
}

TesseraResult tessera_font_load(TesseraDevice* device, const char* path, float size, TesseraFont** font) {
    return Give(font, [&] {
        return new TesseraFont{path ? SpriteFont::FromFile(Get(device), PathFromText(path), {size})
                                    : SpriteFont::Default(Get(device), size)};
    });
}

void tessera_font_destroy(TesseraFont* font) { delete font; }

TesseraResult tessera_font_measure(TesseraFont* font, const char* text, TesseraVector2* size) {
    return Give(size, [&] { return std::bit_cast<TesseraVector2>(Get(font).MeasureString(NotNull(text))); });
}

TesseraResult tessera_sprite_batch_create(TesseraDevice* device, TesseraSpriteBatch** batch) {
    return Give(batch, [&] { return new TesseraSpriteBatch{SpriteBatch(Get(device))}; });
}

void tessera_sprite_batch_destroy(TesseraSpriteBatch* batch) { delete batch; }

TesseraResult tessera_sprite_batch_begin(TesseraSpriteBatch* batch, const TesseraBatchOptions* options) {
    return Guarded([&] {
        const TesseraBatchOptions given = options ? *options : TesseraBatchOptions{};
        Get(batch).Begin({.sort = SpriteSortMode(given.sortMode),
                          .blend = Preset(kBlends, given.blend),
                          .sampler = Preset(kSamplers, given.sampler),
                          .depthStencil = Preset(kDepths, given.depth),
                          .rasterizer = {.scissorTestEnable = given.scissorTest},
                          .effect = given.effect ? given.effect->object.get() : nullptr,
                          .transform = given.transform ? From(given.transform) : Matrix(1)});
    });
}

TesseraResult tessera_sprite_batch_draw(TesseraSpriteBatch* batch, TesseraTexture* texture,
                                        const TesseraSprite* sprites, size_t count) {
    return Guarded([&] {
        for (const TesseraSprite& sprite : Items(sprites, count)) {
            Get(batch).Draw(Get(texture),
                            {.position = From(sprite.position),
                             .source = From(sprite.source.width || sprite.source.height ? &sprite.source : nullptr),
                             .color = From(sprite.color),
                             .rotation = sprite.rotation,
                             .origin = From(sprite.origin),
                             .scale = From(sprite.scale),
                             .flip = SpriteEffects(sprite.flip),
                             .depth = sprite.depth});
        }
    });
}

TesseraResult tessera_sprite_batch_draw_string(TesseraSpriteBatch* batch, TesseraFont* font, const char* text,
                                               TesseraVector2 position, TesseraColor color) {
    return Guarded([&] { Get(batch).DrawString(Get(font), NotNull(text), From(position), From(color)); });
}

TesseraResult tessera_sprite_batch_end(TesseraSpriteBatch* batch) {
    return Guarded([&] { Get(batch).End(); });
}
