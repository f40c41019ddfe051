#include "tessera/graphics_device.hpp"

#include <bit>

#include "device/core.hpp"
#include "device/draw_claim.hpp"
#include "device/texture_access.hpp"

namespace tessera {
namespace {

int CheckedSlot(int slot, int count, std::string_view kind) {
    if (slot < 0 || slot >= count) Fail<ArgumentError>("{} slots go from 0 to {}, not to {}", kind, count - 1, slot);
    return slot;
}

int PixelSlot(int slot) { return CheckedSlot(slot, shader::kTextureSlots, "texture"); }
int VertexSlot(int slot) {
    return shader::kTextureSlots + CheckedSlot(slot, shader::kVertexTextureSlots, "vertex texture");
}
int StorageSlot(int slot) { return CheckedSlot(slot, device::kStorageSlots, "storage"); }

void DisposeQuietly(GraphicsDevice& device) noexcept {
    try {
        device.Dispose();
    } catch (...) {  // NOLINT(bugprone-empty-catch): only a listener throws, and a destructor has nobody to tell
    }
}

}  // namespace

// ---- Lifetime

GraphicsDevice::GraphicsDevice(const DeviceOptions& options) : GraphicsDevice(options, {}) {}

GraphicsDevice::GraphicsDevice(const DeviceOptions& options, const startup::Environment& environment)
    : core_(std::make_shared<device::Core>(*this, options, environment)) {}

GraphicsDevice::GraphicsDevice(GraphicsDevice&& other) noexcept { *this = std::move(other); }

GraphicsDevice& GraphicsDevice::operator=(GraphicsDevice&& other) noexcept {
    if (this == &other) return *this;
    DisposeQuietly(*this);
    core_ = std::move(other.core_);
    if (core_) core_->owner = this;
    return *this;
}

GraphicsDevice::~GraphicsDevice() { DisposeQuietly(*this); }

void GraphicsDevice::Dispose() {
    const std::shared_ptr<device::Core> core = core_;
    if (!core || std::exchange(core->disposingRaised, true)) return;

    std::exception_ptr firstError;
    const auto despiteListeners = [&](auto step) {
        try {
            step();
        } catch (...) {
            if (!firstError) firstError = std::current_exception();
        }
    };
    const auto dispose = [&](const auto& resource) { despiteListeners([&] { device::Registry::Dispose(*resource); }); };
    despiteListeners([&] { core->disposing.Raise(); });
    // The program's resources go first, while its listeners can still use the device and even make more.
    for (bool any = true; std::exchange(any, false);)
        core->registry->ForEachAlive([&](const auto& resource) {
            if (resource->internal) return;
            any = true;
            dispose(resource);
        });
    core->owner->core_.reset();
    core->registry->ForEachAlive(dispose);
    if (firstError) std::rethrow_exception(firstError);
}

device::Core& GraphicsDevice::Core() const { return core_ ? *core_ : device::Access::CoreOf(*this); }

std::vector<GraphicsResource> GraphicsDevice::GetLiveResources() const {
    std::vector<GraphicsResource> handles;
    Core().registry->ForEachAlive([&](auto resource) {
        if (!resource->internal) handles.push_back(device::Access::Handle(std::move(resource)));
    });
    return handles;
}

Event<>& GraphicsDevice::Resetting() { return Core().resetting; }
Event<>& GraphicsDevice::WasReset() { return Core().wasReset; }
Event<>& GraphicsDevice::Lost() { return Core().recorder.lost; }
Event<>& GraphicsDevice::Disposing() { return Core().disposing; }

// ---- What it is, and what it can do

std::string_view GraphicsDevice::RendererName() const { return Core().output.RendererName(); }
const DriverInfo& GraphicsDevice::GetDriver() const { return Core().output.Renderer().Info().driver; }
const StartupReport& GraphicsDevice::GetStartupReport() const { return Core().output.Report(); }
GraphicsProfile GraphicsDevice::GetProfile() const { return Core().rules.XnaProfile(); }
PixelCenter GraphicsDevice::GetPixelCenter() const { return Core().output.Options().pixelCenter; }
bool GraphicsDevice::Supports(Capability capability) const { return GetCapabilities().Supports(capability); }
const CapabilityProfile& GraphicsDevice::GetCapabilities() const { return Core().rules.Profile(); }

int GraphicsDevice::BestSampleCount(SurfaceFormat format, int wanted) const {
    Describe(format);
    const CapabilityProfile& profile = GetCapabilities();
    const FormatSupport& support = profile.Get(format);
    if (!support.Has(FormatUsage::RenderTarget)) return 0;
    if (!profile.Has(Feature::MultiSampleAntiAliasing) || !support.Has(FormatUsage::Multisample)) return 1;
    auto samples =
        int(std::bit_floor(unsigned(std::clamp<std::int64_t>(profile.Get(Limit::MaxSamples), 1, std::max(1, wanted)))));
    while (samples > 1 && (support.sampleCounts & samples) == 0) samples /= 2;
    return samples;
}

Unsupported3DPolicy GraphicsDevice::GetUnsupported3DPolicy() const { return Core().rules.Policy(); }
void GraphicsDevice::SetUnsupported3DPolicy(Unsupported3DPolicy policy) { Core().rules.SetPolicy(policy); }
Event<std::string_view>& GraphicsDevice::Warning() { return Core().rules.warning; }
DeviceStatistics GraphicsDevice::GetStatistics() const { return Core().recorder.statistics; }
std::string GraphicsDevice::DescribeLastDraw() const { return device::DescribeLastDraw(Core()); }

// ---- State

Viewport GraphicsDevice::GetViewport() const { return Core().pipeline.State().viewport; }
void GraphicsDevice::SetViewport(const Viewport& viewport) { Core().pipeline.SetViewport(viewport); }
Rect GraphicsDevice::GetScissorRect() const { return Core().pipeline.State().clip; }
void GraphicsDevice::SetScissorRect(const Rect& rect) { Core().pipeline.SetScissor(rect); }
BlendState GraphicsDevice::GetBlendState() const { return Core().pipeline.State().blend; }
void GraphicsDevice::SetBlendState(const BlendState& state) { Core().pipeline.SetBlend(state); }
DepthStencilState GraphicsDevice::GetDepthStencilState() const { return Core().pipeline.State().depthStencil; }
void GraphicsDevice::SetDepthStencilState(const DepthStencilState& state) { Core().pipeline.SetDepthStencil(state); }
RasterizerState GraphicsDevice::GetRasterizerState() const { return Core().pipeline.State().rasterizer; }
void GraphicsDevice::SetRasterizerState(const RasterizerState& state) { Core().pipeline.SetRasterizer(state); }

void GraphicsDevice::SetBlendFactor(Color factor) {
    BlendState state = GetBlendState();
    state.blendFactor = factor;
    SetBlendState(state);
}

void GraphicsDevice::SetMultiSampleMask(std::uint32_t mask) {
    BlendState state = GetBlendState();
    state.multiSampleMask = mask;
    SetBlendState(state);
}

void GraphicsDevice::SetReferenceStencil(int reference) {
    DepthStencilState state = GetDepthStencilState();
    state.referenceStencil = reference;
    SetDepthStencilState(state);
}

SamplerState GraphicsDevice::GetSamplerState(int slot) const { return Core().pipeline.Sampler(PixelSlot(slot)); }
void GraphicsDevice::SetSamplerState(int slot, const SamplerState& state) {
    Core().pipeline.SetSampler(PixelSlot(slot), state);
}
std::optional<Texture> GraphicsDevice::GetTexture(int slot) const { return Core().pipeline.TextureIn(PixelSlot(slot)); }
void GraphicsDevice::SetTexture(int slot, const Texture& texture) {
    Core().pipeline.SetTexture(PixelSlot(slot), &texture);
}
void GraphicsDevice::SetTexture(int slot, std::nullptr_t) { Core().pipeline.SetTexture(PixelSlot(slot), nullptr); }

SamplerState GraphicsDevice::GetVertexSamplerState(int slot) const { return Core().pipeline.Sampler(VertexSlot(slot)); }
void GraphicsDevice::SetVertexSamplerState(int slot, const SamplerState& state) {
    Core().pipeline.SetSampler(VertexSlot(slot), state);
}
std::optional<Texture> GraphicsDevice::GetVertexTexture(int slot) const {
    return Core().pipeline.TextureIn(VertexSlot(slot));
}
void GraphicsDevice::SetVertexTexture(int slot, const Texture& texture) {
    Core().pipeline.SetTexture(VertexSlot(slot), &texture);
}
void GraphicsDevice::SetVertexTexture(int slot, std::nullptr_t) {
    Core().pipeline.SetTexture(VertexSlot(slot), nullptr);
}

void GraphicsDevice::SetStorageBuffer(int slot, const StorageBuffer& buffer) {
    Core().pipeline.SetStorageBuffer(StorageSlot(slot), &buffer);
}
void GraphicsDevice::SetStorageBuffer(int slot, std::nullptr_t) {
    Core().pipeline.SetStorageBuffer(StorageSlot(slot), nullptr);
}
void GraphicsDevice::SetStorageImage(int slot, const Texture2D& texture, int level) {
    Core().pipeline.SetStorageImage(StorageSlot(slot), &texture, level);
}
void GraphicsDevice::SetStorageImage(int slot, std::nullptr_t) {
    Core().pipeline.SetStorageImage(StorageSlot(slot), nullptr, 0);
}

// ---- Targets

void GraphicsDevice::SetRenderTargets(std::span<const RenderTargetBinding> targets) { Core().targets.Bind(targets); }
std::vector<RenderTargetBinding> GraphicsDevice::GetRenderTargets() const { return Core().targets.Bound(); }
TargetDescription GraphicsDevice::DescribeTarget() const { return Core().recorder.Attached().Describe(); }
void GraphicsDevice::Clear(Color color) { Clear(ClearOptions::All, color, GetViewport().maxDepth, 0); }

void GraphicsDevice::Clear(ClearOptions options, Vector4 color, float depth, int stencil) {
    Core().targets.Clear(options, color, depth, stencil);
}

void GraphicsDevice::CopyToTexture(const Texture2D& destination, const std::optional<Rect>& source, int x, int y) {
    Core().targets.CopyTo(destination, source, x, y);
}

// ---- Geometry

void GraphicsDevice::SetVertexBuffer(const VertexBuffer& buffer, int vertexOffset) {
    Core().pipeline.SetStream(buffer, vertexOffset);
}
void GraphicsDevice::SetVertexBuffers(std::span<const VertexBufferBinding> streams) {
    Core().pipeline.SetStreams(streams);
}
std::vector<VertexBufferBinding> GraphicsDevice::GetVertexBuffers() const { return Core().pipeline.Streams(); }
void GraphicsDevice::SetIndexBuffer(const IndexBuffer& buffer) { Core().pipeline.SetIndices(&buffer); }
void GraphicsDevice::SetIndexBuffer(std::nullptr_t) { Core().pipeline.SetIndices(nullptr); }
std::optional<IndexBuffer> GraphicsDevice::GetIndexBuffer() const { return Core().pipeline.Indices(); }

void GraphicsDevice::DrawPrimitives(PrimitiveType type, int startVertex, int primitiveCount, int instanceCount,
                                    int firstInstance) {
    Core().pipeline.Draw(device::BufferDraw{"DrawPrimitives", type, false, 0, startVertex, primitiveCount,
                                            instanceCount, firstInstance});
}

void GraphicsDevice::DrawIndexedPrimitives(PrimitiveType type, int baseVertex, int startIndex, int primitiveCount) {
    Core().pipeline.Draw(
        device::BufferDraw{"DrawIndexedPrimitives", type, true, baseVertex, startIndex, primitiveCount});
}

void GraphicsDevice::DrawInstancedPrimitives(PrimitiveType type, int baseVertex, int startIndex, int primitiveCount,
                                             int instanceCount, int firstInstance) {
    Core().pipeline.Draw(device::BufferDraw{"DrawInstancedPrimitives", type, true, baseVertex, startIndex,
                                            primitiveCount, instanceCount, firstInstance});
}

void GraphicsDevice::DrawPrimitivesIndirect(PrimitiveType type, const StorageBuffer& arguments, int byteOffset) {
    Core().pipeline.Draw(device::BufferDraw{
        .call = "DrawPrimitivesIndirect", .type = type, .arguments = &arguments, .argumentOffset = byteOffset});
}

void GraphicsDevice::DrawIndexedPrimitivesIndirect(PrimitiveType type, const StorageBuffer& arguments, int byteOffset) {
    Core().pipeline.Draw(device::BufferDraw{.call = "DrawIndexedPrimitivesIndirect",
                                            .type = type,
                                            .indexed = true,
                                            .arguments = &arguments,
                                            .argumentOffset = byteOffset});
}

void GraphicsDevice::DrawUserPrimitives(PrimitiveType type, const VertexDeclaration& declaration, DataSource vertices,
                                        int vertexOffset, std::optional<int> primitiveCount) {
    Core().pipeline.Draw(
        device::UserDraw{"DrawUserPrimitives", type, declaration, vertices.bytes, {}, vertexOffset, 0, primitiveCount});
}

void GraphicsDevice::DrawUserIndexedPrimitives(PrimitiveType type, const VertexDeclaration& declaration,
                                               DataSource vertices, DataSource indices, int vertexOffset,
                                               int indexOffset, std::optional<int> primitiveCount) {
    Core().pipeline.Draw(device::UserDraw{"DrawUserIndexedPrimitives", type, declaration, vertices.bytes, indices,
                                          vertexOffset, indexOffset, primitiveCount});
}

void GraphicsDevice::Dispatch(int groupsX, int groupsY, int groupsZ) {
    Core().pipeline.Dispatch({groupsX, groupsY, groupsZ});
}

// ---- Results

void GraphicsDevice::Flush() { Core().recorder.Flush(); }

void GraphicsDevice::Finish() {
    device::Recorder& recorder = Core().recorder;
    for (const auto& color : recorder.Attached().Colors())
        if (color.texture->core) recorder.Settle(*color.texture);
    recorder.Settle(Core().targets.BackBuffer());
    recorder.Wait(recorder.Flush(), std::chrono::nanoseconds::max());
}

Image GraphicsDevice::ReadBackBuffer(const std::optional<Rect>& rect) {
    device::TextureState& backBuffer = Core().targets.BackBuffer();
    return device::ReadImage(backBuffer, device::RegionOf(backBuffer, 0, device::BoxOf(rect)));
}

void GraphicsDevice::GetBackBufferData(DataDestination data, const std::optional<Rect>& rect) {
    Core().rules.RefuseInReach("GetBackBufferData");
    device::TextureState& backBuffer = Core().targets.BackBuffer();
    device::ReadRegion(backBuffer, device::RegionOf(backBuffer, 0, device::BoxOf(rect)), data);
}

}  // namespace tessera
