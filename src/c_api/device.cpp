// The device: its capabilities, state, bindings, draws and back buffer.
#include <fmt/ranges.h>

#include <string>
#include <utility>

#include "base/files.hpp"
#include "c_api/values.hpp"

using namespace tessera;
using namespace tessera::c_api;

// The last constant of each list.
static_assert(TESSERA_CAPABILITY_INDIRECT_DRAW == int(Capability::IndirectDraw) && kCapabilityCount == 19);
static_assert(TESSERA_LINE_STRIP == int(PrimitiveType::LineStrip));
static_assert(TESSERA_CLEAR_STENCIL == int(ClearOptions::Stencil));
static_assert(TESSERA_BLEND_SOURCE_ALPHA_SATURATION == int(Blend::SourceAlphaSaturation));
static_assert(TESSERA_FUNCTION_MAX == int(BlendFunction::Max));
static_assert(TESSERA_WRITE_ALPHA == int(ColorWriteChannels::Alpha));
static_assert(TESSERA_COMPARE_NOT_EQUAL == int(CompareFunction::NotEqual));
static_assert(TESSERA_STENCIL_INVERT == int(StencilOperation::Invert));
static_assert(TESSERA_CULL_COUNTER_CLOCKWISE == int(CullMode::CullCounterClockwiseFace));
static_assert(TESSERA_FILL_WIRE_FRAME == int(FillMode::WireFrame));
static_assert(TESSERA_FILTER_MIN_POINT_MAG_LINEAR_MIP_POINT == int(TextureFilter::MinPointMagLinearMipPoint));
static_assert(TESSERA_ADDRESS_BORDER == int(TextureAddressMode::Border));
static_assert(TESSERA_BORDER_WHITE == int(BorderColor::White));
static_assert(TESSERA_MODE_MATCH_WINDOW == int(PresentationMode::MatchWindow));

namespace {

const char* Keep(TesseraDevice* device, std::string text) { return (device->text = std::move(text)).c_str(); }

template <class Value>
using Named = std::vector<std::pair<std::string_view, Value>>;

template <class Value>
Value Find(const char* name, const Named<Value>& choices) {
    const std::string_view wanted = NotNull(name);
    std::vector<std::string_view> names;
    for (const auto& [known, value] : choices) {
        if (known == wanted) return value;
        names.push_back(known);
    }
    Fail<ArgumentError>("{:?} is not one of {}", wanted, fmt::join(names, ", "));
}

template <class Enum>
Enum Enumerator(const char* name, int count) {
    Named<Enum> choices(count);
    for (int i = 0; i < count; ++i) choices[i] = {Name(Enum(i)), Enum(i)};
    return Find(name, choices);
}

TesseraSamplerState ToC(const SamplerState& s) {
    return {int(s.filter),   int(s.addressU),    int(s.addressV),
            int(s.addressW), s.maxAnisotropy,    s.maxMipLevel,
            s.mipBias,       int(s.borderColor), s.comparison ? int(*s.comparison) : -1};
}

}  // namespace

TesseraResult tessera_device_create(const TesseraDeviceOptions* options, TesseraDevice** device) {
    return Give(device, [&] {
        DeviceOptions wanted{.width = NotNull(options)->width,
                             .height = options->height,
                             .samples = options->samples ? options->samples : 1,
                             .pixelCenter = options->integerPixelCenters ? PixelCenter::Integer : PixelCenter::Half,
                             .threads = options->threads};
        if (options->renderer) wanted.renderers = {options->renderer};
        if (options->windowTitle) wanted.window = {.title = options->windowTitle};
        if (options->settingsFile) wanted.settingsFile = PathFromText(options->settingsFile);
        return new TesseraDevice{GraphicsDevice(wanted)};
    });
}

void tessera_device_destroy(TesseraDevice* device) { delete device; }

TesseraResult tessera_device_renderer_name(TesseraDevice* device, const char** name) {
    return Give(name, [&] { return Keep(device, std::string(Get(device).RendererName())); });
}

TesseraResult tessera_device_startup_report(TesseraDevice* device, const char** report) {
    return Give(report, [&] { return Keep(device, Get(device).GetStartupReport().ToString()); });
}

// ---- Capabilities

TesseraResult tessera_device_supports(TesseraDevice* device, int capability, bool* supported) {
    return Give(supported, [&] { return Get(device).Supports(Capability(capability)); });
}

TesseraResult tessera_device_has_feature(TesseraDevice* device, const char* feature, bool* has) {
    return Give(has, [&] { return Get(device).GetCapabilities().Has(Enumerator<Feature>(feature, kFeatureCount)); });
}

TesseraResult tessera_device_get_limit(TesseraDevice* device, const char* limit, int64_t* value) {
    return Give(value, [&] { return Get(device).GetCapabilities().Get(Enumerator<Limit>(limit, kLimitCount)); });
}

TesseraResult tessera_device_supports_format(TesseraDevice* device, int format, const char* usage, bool* supported) {
    return Give(supported, [&] {
        Describe(SurfaceFormat(format));  // refuses a wrong number
        return Get(device)
            .GetCapabilities()
            .Get(SurfaceFormat(format))
            .Has(Enumerator<FormatUsage>(usage, kFormatUsageCount));
    });
}

TesseraResult tessera_device_best_sample_count(TesseraDevice* device, int format, int wanted, int* samples) {
    return Give(samples, [&] { return Get(device).BestSampleCount(SurfaceFormat(format), wanted); });
}

TesseraResult tessera_device_capabilities_json(TesseraDevice* device, const char** json) {
    return Give(json, [&] { return Keep(device, Get(device).GetCapabilities().ToJson()); });
}

// ---- State

#define PRESET(name) {#name, State::name}

TesseraResult tessera_blend_preset(const char* name, TesseraBlendState* state) {
    using State = BlendState;
    return Give(state, [&] {
        return std::bit_cast<TesseraBlendState>(
            Find<State>(name, {PRESET(Opaque), PRESET(AlphaBlend), PRESET(Additive), PRESET(NonPremultiplied)}));
    });
}

TesseraResult tessera_depth_stencil_preset(const char* name, TesseraDepthStencilState* state) {
    using State = DepthStencilState;
    return Give(state, [&] {
        return std::bit_cast<TesseraDepthStencilState>(
            Find<State>(name, {PRESET(Default), PRESET(DepthRead), PRESET(None)}));
    });
}

TesseraResult tessera_rasterizer_preset(const char* name, TesseraRasterizerState* state) {
    using State = RasterizerState;
    return Give(state, [&] {
        return std::bit_cast<TesseraRasterizerState>(
            Find<State>(name, {PRESET(CullNone), PRESET(CullClockwise), PRESET(CullCounterClockwise)}));
    });
}

TesseraResult tessera_sampler_preset(const char* name, TesseraSamplerState* state) {
    using State = SamplerState;
    return Give(state, [&] {
        return ToC(Find<State>(name, {PRESET(PointClamp), PRESET(PointWrap), PRESET(LinearClamp), PRESET(LinearWrap),
                                      PRESET(AnisotropicClamp), PRESET(AnisotropicWrap)}));
    });
}

TesseraResult tessera_device_get_viewport(TesseraDevice* device, TesseraViewport* viewport) {
    return Give(viewport, [&] { return std::bit_cast<TesseraViewport>(Get(device).GetViewport()); });
}

TesseraResult tessera_device_set_viewport(TesseraDevice* device, const TesseraViewport* viewport) {
    return Guarded([&] { Get(device).SetViewport(std::bit_cast<Viewport>(*NotNull(viewport))); });
}

TesseraResult tessera_device_get_scissor(TesseraDevice* device, TesseraRect* area) {
    return Give(area, [&] { return std::bit_cast<TesseraRect>(Get(device).GetScissorRect()); });
}

TesseraResult tessera_device_set_scissor(TesseraDevice* device, const TesseraRect* area) {
    return Guarded([&] { Get(device).SetScissorRect(From(*NotNull(area))); });
}

TesseraResult tessera_device_get_blend(TesseraDevice* device, TesseraBlendState* state) {
    return Give(state, [&] { return std::bit_cast<TesseraBlendState>(Get(device).GetBlendState()); });
}

TesseraResult tessera_device_set_blend(TesseraDevice* device, const TesseraBlendState* state) {
    return Guarded([&] { Get(device).SetBlendState(From(state)); });
}

TesseraResult tessera_device_get_depth_stencil(TesseraDevice* device, TesseraDepthStencilState* state) {
    return Give(state, [&] { return std::bit_cast<TesseraDepthStencilState>(Get(device).GetDepthStencilState()); });
}

TesseraResult tessera_device_set_depth_stencil(TesseraDevice* device, const TesseraDepthStencilState* state) {
    return Guarded([&] { Get(device).SetDepthStencilState(From(state)); });
}

TesseraResult tessera_device_get_rasterizer(TesseraDevice* device, TesseraRasterizerState* state) {
    return Give(state, [&] { return std::bit_cast<TesseraRasterizerState>(Get(device).GetRasterizerState()); });
}

TesseraResult tessera_device_set_rasterizer(TesseraDevice* device, const TesseraRasterizerState* state) {
    return Guarded([&] { Get(device).SetRasterizerState(From(state)); });
}

TesseraResult tessera_device_get_sampler(TesseraDevice* device, int slot, TesseraSamplerState* state) {
    return Give(state, [&] { return ToC(Get(device).GetSamplerState(slot)); });
}

TesseraResult tessera_device_set_sampler(TesseraDevice* device, int slot, const TesseraSamplerState* state) {
    return Guarded([&] { Get(device).SetSamplerState(slot, From(state)); });
}

TesseraResult tessera_device_set_vertex_sampler(TesseraDevice* device, int slot, const TesseraSamplerState* state) {
    return Guarded([&] { Get(device).SetVertexSamplerState(slot, From(state)); });
}

// ---- Bindings

TesseraResult tessera_device_set_texture(TesseraDevice* device, int slot, TesseraTexture* texture) {
    return Guarded(
        [&] { texture ? Get(device).SetTexture(slot, As<Texture>(texture)) : Get(device).SetTexture(slot, nullptr); });
}

TesseraResult tessera_device_set_vertex_texture(TesseraDevice* device, int slot, TesseraTexture* texture) {
    return Guarded([&] {
        texture ? Get(device).SetVertexTexture(slot, As<Texture>(texture))
                : Get(device).SetVertexTexture(slot, nullptr);
    });
}

TesseraResult tessera_device_set_storage_image(TesseraDevice* device, int slot, TesseraTexture* texture, int level) {
    return Guarded([&] {
        texture ? Get(device).SetStorageImage(slot, As<Texture2D>(texture), level)
                : Get(device).SetStorageImage(slot, nullptr);
    });
}

TesseraResult tessera_device_set_storage_buffer(TesseraDevice* device, int slot, TesseraBuffer* buffer) {
    return Guarded([&] {
        buffer ? Get(device).SetStorageBuffer(slot, As<StorageBuffer>(buffer))
               : Get(device).SetStorageBuffer(slot, nullptr);
    });
}

TesseraResult tessera_device_set_render_target(TesseraDevice* device, TesseraTexture* target) {
    return Guarded([&] {
        target ? Get(device).SetRenderTarget(As<RenderTarget2D>(target)) : Get(device).SetRenderTarget(nullptr);
    });
}

TesseraResult tessera_device_set_render_targets(TesseraDevice* device, const TesseraRenderTargetBinding* targets,
                                                size_t count) {
    return Guarded([&] {
        std::vector<RenderTargetBinding> bindings;
        for (const auto& [target, face] : Items(targets, count)) {
            if (const auto* cube = GetIf<RenderTargetCube>(target)) bindings.emplace_back(*cube, CubeMapFace(face));
            else bindings.emplace_back(As<RenderTarget2D>(target));
        }
        Get(device).SetRenderTargets(bindings);
    });
}

TesseraResult tessera_device_set_vertex_buffer(TesseraDevice* device, TesseraBuffer* buffer) {
    return Guarded(
        [&] { buffer ? Get(device).SetVertexBuffer(As<VertexBuffer>(buffer)) : Get(device).SetVertexBuffer(nullptr); });
}

TesseraResult tessera_device_set_vertex_buffers(TesseraDevice* device, const TesseraVertexBufferBinding* streams,
                                                size_t count) {
    return Guarded([&] {
        std::vector<VertexBufferBinding> bindings;
        for (const auto& [buffer, offset, frequency] : Items(streams, count))
            bindings.push_back({As<VertexBuffer>(buffer), offset, frequency});
        Get(device).SetVertexBuffers(bindings);
    });
}

TesseraResult tessera_device_set_index_buffer(TesseraDevice* device, TesseraBuffer* buffer) {
    return Guarded(
        [&] { buffer ? Get(device).SetIndexBuffer(As<IndexBuffer>(buffer)) : Get(device).SetIndexBuffer(nullptr); });
}

// ---- Drawing

TesseraResult tessera_device_clear(TesseraDevice* device, TesseraColor color) {
    return Guarded([&] { Get(device).Clear(From(color)); });
}

TesseraResult tessera_device_clear_with(TesseraDevice* device, int options, TesseraVector4 color, float depth,
                                        int stencil) {
    return Guarded(
        [&] { Get(device).Clear(ClearOptions(options), Vector4(color.x, color.y, color.z, color.w), depth, stencil); });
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

TesseraResult tessera_device_draw_instanced(TesseraDevice* device, int primitiveType, int baseVertex, int startIndex,
                                            int primitiveCount, int instanceCount, int firstInstance) {
    return Guarded([&] {
        Get(device).DrawInstancedPrimitives(PrimitiveType(primitiveType), baseVertex, startIndex, primitiveCount,
                                            instanceCount, firstInstance);
    });
}

TesseraResult tessera_device_draw_indirect(TesseraDevice* device, int primitiveType, bool indexed,
                                           TesseraBuffer* arguments, int byteOffset) {
    return Guarded([&] {
        const auto draw =
            indexed ? &GraphicsDevice::DrawIndexedPrimitivesIndirect : &GraphicsDevice::DrawPrimitivesIndirect;
        (Get(device).*draw)(PrimitiveType(primitiveType), As<StorageBuffer>(arguments), byteOffset);
    });
}

TesseraResult tessera_device_draw_user(TesseraDevice* device, int primitiveType, const TesseraVertices* vertices,
                                       const TesseraIndices* indices) {
    return Guarded([&] {
        const auto& [elements, elementCount, stride, data, bytes] = *NotNull(vertices);
        const VertexDeclaration layout = Layout(elements, elementCount, stride);
        if (!indices) return Get(device).DrawUserPrimitives(PrimitiveType(primitiveType), layout, BytesAt(data, bytes));
        IndexSize(indices->indexBytes);  // refuses a wrong one
        Get(device).DrawUserIndexedPrimitives(PrimitiveType(primitiveType), layout, BytesAt(data, bytes),
                                              DataSource(BytesAt(indices->data, indices->bytes), indices->indexBytes));
    });
}

TesseraResult tessera_device_dispatch(TesseraDevice* device, int groupsX, int groupsY, int groupsZ) {
    return Guarded([&] { Get(device).Dispatch(groupsX, groupsY, groupsZ); });
}

TesseraResult tessera_device_copy_to_texture(TesseraDevice* device, TesseraTexture* destination,
                                             const TesseraRect* source, int x, int y) {
    return Guarded([&] {
        Get(device).CopyToTexture(As<Texture2D>(destination), source ? std::optional(From(*source)) : std::nullopt, x,
                                  y);
    });
}

// ---- The back buffer and the window

TesseraResult tessera_device_flush(TesseraDevice* device) {
    return Guarded([&] { Get(device).Flush(); });
}

TesseraResult tessera_device_finish(TesseraDevice* device) {
    return Guarded([&] { Get(device).Finish(); });
}

TesseraResult tessera_device_present(TesseraDevice* device) {
    return Guarded([&] { Get(device).Present(); });
}

TesseraResult tessera_device_poll(TesseraDevice* device, TesseraInput* input) {
    return Give(input, [&] {
        Window* window = Get(device).GetWindow();
        if (!window) return TesseraInput{};
        const InputState& state = window->PollInput();
        const MouseState& mouse = state.mouse;
        TesseraInput held{.closeRequested = state.closeRequested,
                          .mouse = {mouse.position.x, mouse.position.y},
                          .wheel = {mouse.wheel.x, mouse.wheel.y}};
        for (std::size_t i = 0; i < std::size(held.keys); ++i) held.keys[i] = state.keyboard.IsDown(Keys(i));
        for (std::size_t i = 0; i < std::size(held.mouseButtons); ++i)
            held.mouseButtons[i] = mouse.IsDown(MouseButton(i));
        return held;
    });
}

TesseraResult tessera_device_get_presentation(TesseraDevice* device, TesseraPresentationParameters* parameters) {
    return Give(parameters,
                [&] { return std::bit_cast<TesseraPresentationParameters>(Get(device).GetPresentationParameters()); });
}

TesseraResult tessera_device_reset(TesseraDevice* device, const TesseraPresentationParameters* parameters) {
    return Guarded([&] { Get(device).Reset(std::bit_cast<PresentationParameters>(*NotNull(parameters))); });
}

TesseraResult tessera_device_read_back_buffer(TesseraDevice* device, void* pixels, size_t bytes) {
    return Guarded([&] { Get(device).GetBackBufferData(BytesAt(pixels, bytes)); });
}

TesseraResult tessera_device_save_back_buffer(TesseraDevice* device, const char* path) {
    return Guarded([&] { Get(device).ReadBackBuffer().Save(PathFromText(NotNull(path))); });
}
