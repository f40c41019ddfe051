// The device: it owns the pipeline's state, checks every call, and records work for a renderer.
//
// Calls take effect in the order in which they are made, and whatever they read from the caller is copied during the
// call. A call that throws has changed nothing. What the renderer or the profile cannot do throws NotSupportedError.
// One thread uses a device at a time; devices share nothing.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tessera/adapter.hpp"
#include "tessera/buffers.hpp"
#include "tessera/capabilities.hpp"
#include "tessera/device_options.hpp"
#include "tessera/input.hpp"
#include "tessera/pixel_buffer.hpp"
#include "tessera/render_target.hpp"
#include "tessera/states.hpp"

namespace tessera {

namespace device {
class Core;
}
namespace startup {
struct Environment;
}

enum class ClearOptions { None = 0, Target = 1, DepthBuffer = 2, Stencil = 4, All = 7 };

constexpr ClearOptions operator|(ClearOptions a, ClearOptions b) { return ClearOptions(int(a) | int(b)); }

/// What 3D calls do on a renderer without Capability::ThreeD.
enum class Unsupported3DPolicy {
    Throw,
    /// Warns once for each call's name. Draws do nothing, and new resources are inert but keep their sizes and counts.
    /// Bad arguments, disposed resources and driver failures still throw.
    WarnAndStub,
};

/// The surface that draws go to: the first bound target, or the back buffer.
struct TargetDescription {
    int width = 0, height = 0;
    SurfaceFormat format = SurfaceFormat::Color;
    DepthFormat depth = DepthFormat::None;
    int samples = 1;

    bool operator==(const TargetDescription&) const = default;
};

/// Counts since the device was made.
struct DeviceStatistics {
    std::uint64_t draws = 0, sprites = 0, passes = 0, dispatches = 0;
    /// How often recorded work was handed to the renderer.
    std::uint64_t submissions = 0;
    std::uint64_t uploadedBytes = 0;
};

class TESSERA_API GraphicsDevice {
public:
    /// Throws StartupError if no renderer starts.
    explicit GraphicsDevice(const DeviceOptions& options = {});
    /// For Tessera's own probes and tests, which replace the renderers.
    GraphicsDevice(const DeviceOptions& options, const startup::Environment& environment);
    /// Resources follow their device.
    GraphicsDevice(GraphicsDevice&& other) noexcept;
    GraphicsDevice& operator=(GraphicsDevice&& other) noexcept;
    ~GraphicsDevice();

    /// Disposes every resource and shuts the renderer down, dropping work that was not submitted.
    void Dispose();
    bool IsDisposed() const { return !core_; }
    /// Those that the program made and that are not disposed, in no particular order.
    std::vector<GraphicsResource> GetLiveResources() const;

    // ---- What it is, and what it can do.

    /// The renderer that really started.
    std::string_view RendererName() const;
    const DriverInfo& GetDriver() const;
    const StartupReport& GetStartupReport() const;
    GraphicsProfile GetProfile() const;
    PixelCenter GetPixelCenter() const;
    /// The renderer's, the driver's and the profile's answers combined.
    bool Supports(Capability capability) const;
    const CapabilityProfile& GetCapabilities() const;
    /// The largest sample count, up to `wanted`, that a target of this format can have; 0 if there can be none.
    int BestSampleCount(SurfaceFormat format, int wanted) const;

    Unsupported3DPolicy GetUnsupported3DPolicy() const;
    /// Also forgets which warnings have been given.
    void SetUnsupported3DPolicy(Unsupported3DPolicy policy);
    /// With no listener, warnings go to standard error.
    Event<std::string_view>& Warning();

    DeviceStatistics GetStatistics() const;
    /// The calls that the `headless` renderer has received, one a line.
    std::string GetTrace() const;
    /// Text that lets someone else repeat the last draw: renderer, driver, host, vertex layout, effect, state and the
    /// capabilities that it relied on.
    std::string DescribeLastDraw() const;

    // ---- State. A new device has Opaque, DepthStencilState::Default, CullCounterClockwise and LinearWrap.

    Viewport GetViewport() const;
    /// What overhangs the target is clipped, and an empty or inverted viewport shows nothing. Its sides are at most
    /// Limit::MaxTextureDimension, and 0 <= minDepth <= maxDepth <= 1.
    void SetViewport(const Viewport& viewport);
    Rect GetScissorRect() const;
    /// Acts only while the rasterizer state enables it. Any rectangle will do: it is clipped to the target.
    void SetScissorRect(const Rect& rect);

    BlendState GetBlendState() const;
    void SetBlendState(const BlendState& state);
    DepthStencilState GetDepthStencilState() const;
    void SetDepthStencilState(const DepthStencilState& state);
    RasterizerState GetRasterizerState() const;
    void SetRasterizerState(const RasterizerState& state);

    // Each of these is one field of the states above.
    Color GetBlendFactor() const { return GetBlendState().blendFactor; }
    void SetBlendFactor(Color factor);
    std::uint32_t GetMultiSampleMask() const { return GetBlendState().multiSampleMask; }
    void SetMultiSampleMask(std::uint32_t mask);
    int GetReferenceStencil() const { return GetDepthStencilState().referenceStencil; }
    void SetReferenceStencil(int reference);

    // Slots 0 to 15. An empty slot samples as opaque black. Binding a render target takes it out of every slot.
    SamplerState GetSamplerState(int slot) const;
    void SetSamplerState(int slot, const SamplerState& state);
    std::optional<Texture> GetTexture(int slot) const;
    /// Throws InvalidOperationError for a render target that is bound.
    void SetTexture(int slot, const Texture& texture);
    void SetTexture(int slot, std::nullptr_t);

    // Slots 0 to 3 of the vertex stage, which GLSL knows as bindings 16 to 19.
    SamplerState GetVertexSamplerState(int slot) const;
    void SetVertexSamplerState(int slot, const SamplerState& state);
    std::optional<Texture> GetVertexTexture(int slot) const;
    void SetVertexTexture(int slot, const Texture& texture);
    void SetVertexTexture(int slot, std::nullptr_t);

    // Slots 0 to 15, by the shader's `binding`. Buffers and images have slots of their own.
    void SetStorageBuffer(int slot, const StorageBuffer& buffer);
    void SetStorageBuffer(int slot, std::nullptr_t);
    void SetStorageImage(int slot, const Texture2D& texture, int level = 0);
    void SetStorageImage(int slot, std::nullptr_t);

    // ---- Targets. Every binding, even of what is already bound, resets the viewport and the scissor rectangle.

    void SetRenderTarget(const RenderTarget2D& target) { SetRenderTargets({target}); }
    void SetRenderTarget(const RenderTargetCube& target, CubeMapFace face) { SetRenderTargets({{target, face}}); }
    /// Binds the back buffer.
    void SetRenderTarget(std::nullptr_t) { SetRenderTargets(std::span<const RenderTargetBinding>()); }
    /// Up to four, of one size and sample count; the first supplies the depth buffer. None binds the back buffer.
    void SetRenderTargets(std::span<const RenderTargetBinding> targets);
    void SetRenderTargets(std::initializer_list<RenderTargetBinding> targets) {
        SetRenderTargets(std::span(targets.begin(), targets.size()));
    }
    /// Empty while the back buffer is bound.
    std::vector<RenderTargetBinding> GetRenderTargets() const;
    TargetDescription DescribeTarget() const;

    /// Clears colour, depth (to the viewport's maxDepth) and stencil (to 0).
    void Clear(Color color);
    /// Clears whole targets, whatever the viewport, scissor and write masks. An aspect that they lack is passed over.
    void Clear(ClearOptions options, Color color, float depth = 1, int stencil = 0) {
        Clear(options, color.ToVector(), depth, stencil);
    }
    void Clear(ClearOptions options, Vector4 color, float depth = 1, int stencil = 0);

    /// Copies `source` (by default all) of the first bound target or the back buffer to (x, y) of a texture of the same
    /// format, at this point in the order of drawing and with no read-back.
    void CopyToTexture(const Texture2D& destination, const std::optional<Rect>& source = {}, int x = 0, int y = 0);

    // ---- Geometry. Ranges are checked, and an index past the vertex buffer reads zeros.

    void SetVertexBuffer(const VertexBuffer& buffer, int vertexOffset = 0);
    void SetVertexBuffer(std::nullptr_t) { SetVertexBuffers(std::span<const VertexBufferBinding>()); }
    /// Up to 16 streams. A usage and index that an earlier stream has taken moves on to the next free index.
    void SetVertexBuffers(std::span<const VertexBufferBinding> streams);
    void SetVertexBuffers(std::initializer_list<VertexBufferBinding> streams) {
        SetVertexBuffers(std::span(streams.begin(), streams.size()));
    }
    std::vector<VertexBufferBinding> GetVertexBuffers() const;
    void SetIndexBuffer(const IndexBuffer& buffer);
    void SetIndexBuffer(std::nullptr_t);
    std::optional<IndexBuffer> GetIndexBuffer() const;

    // `baseVertex` and `startVertex` move only per-vertex streams, and `firstInstance` only per-instance ones, by that
    // many records. A stream of frequency f then needs 1 + (instanceCount - 1) / f records.

    void DrawPrimitives(PrimitiveType type, int startVertex, int primitiveCount, int instanceCount = 1,
                        int firstInstance = 0);
    void DrawIndexedPrimitives(PrimitiveType type, int baseVertex, int startIndex, int primitiveCount);
    void DrawInstancedPrimitives(PrimitiveType type, int baseVertex, int startIndex, int primitiveCount,
                                 int instanceCount, int firstInstance = 0);
    /// Takes its counts from the DrawArguments at `byteOffset`, as they are when the draw's turn comes.
    void DrawPrimitivesIndirect(PrimitiveType type, const StorageBuffer& arguments, int byteOffset = 0);
    /// The same with DrawIndexedArguments.
    void DrawIndexedPrimitivesIndirect(PrimitiveType type, const StorageBuffer& arguments, int byteOffset = 0);

    // These take vertices from the caller's memory, and leave the bound buffers alone. With no `primitiveCount` they
    // draw all the rest, which must make whole primitives.

    template <DataRange Range>
    void DrawUserPrimitives(PrimitiveType type, const Range& vertices, int vertexOffset = 0,
                            std::optional<int> primitiveCount = {}) {
        DrawUserPrimitives(type, DeclarationOf<ElementOf<Range>>(), vertices, vertexOffset, primitiveCount);
    }
    void DrawUserPrimitives(PrimitiveType type, const VertexDeclaration& declaration, DataSource vertices,
                            int vertexOffset = 0, std::optional<int> primitiveCount = {});
    /// `indices` is a range of 16-bit or 32-bit integers, and `vertexOffset` is added to each.
    template <DataRange Range>
    void DrawUserIndexedPrimitives(PrimitiveType type, const Range& vertices, DataSource indices, int vertexOffset = 0,
                                   int indexOffset = 0, std::optional<int> primitiveCount = {}) {
        DrawUserIndexedPrimitives(type, DeclarationOf<ElementOf<Range>>(), vertices, indices, vertexOffset, indexOffset,
                                  primitiveCount);
    }
    void DrawUserIndexedPrimitives(PrimitiveType type, const VertexDeclaration& declaration, DataSource vertices,
                                   DataSource indices, int vertexOffset = 0, int indexOffset = 0,
                                   std::optional<int> primitiveCount = {});

    /// Runs the compute effect that was last applied, over this many work groups.
    void Dispatch(int groupsX, int groupsY = 1, int groupsZ = 1);

    // ---- Results.

    /// Hands what has been recorded to the renderer, and does not wait for it.
    void Flush();
    /// Returns when every pixel of everything recorded so far is in its target's memory.
    void Finish();

    /// The bytes as stored, marked premultiplied, whichever target is bound. Other formats are converted to Color.
    Image ReadBackBuffer(const std::optional<Rect>& rect = {});
    /// In the back buffer's own format. As in XNA, the Reach profile refuses it.
    void GetBackBufferData(DataDestination data, const std::optional<Rect>& rect = {});

    // ---- The back buffer and the window.

    /// Shows the back buffer. Keeps all state. Throws InvalidOperationError while a render target is bound.
    void Present();
    /// All or nothing. Formats and the sample count step down to what the renderer has. Resources survive; a real
    /// change of size resets the viewport and the scissor rectangle.
    void Reset(const PresentationParameters& parameters);
    /// Also moves the window to another display.
    void Reset(const PresentationParameters& parameters, const Adapter& adapter);
    /// What was really applied.
    const PresentationParameters& GetPresentationParameters() const;
    /// In the modes where the back buffer follows the window, resets it to the size that the window now calls for.
    void FitToWindow();
    /// Null off screen.
    Window* GetWindow() const;
    Adapter GetAdapter() const;
    /// From the window's points to the back buffer's pixels.
    PointerPosition WindowToBackBuffer(Vector2 points) const;
    Vector2 BackBufferToWindow(Vector2 pixels) const;
    /// Makes the caller's memory the back buffer, with whatever it holds. It must outlive the device or the next Reset.
    void SetBackBufferMemory(const PixelBuffer& memory);
    /// Finishes drawing, and gives the back buffer's memory to read or write until the next call on the device.
    PixelBuffer MapBackBuffer();

    /// Before a Reset; listeners see the old values.
    Event<>& Resetting();
    /// After a Reset.
    Event<>& WasReset();
    /// Once, when the driver stops working. The call that found out then throws DeviceLostError.
    Event<>& Lost();
    /// Once, while the device and its resources still work.
    Event<>& Disposing();

private:
    friend struct device::Access;

    device::Core& Core() const;

    std::shared_ptr<device::Core> core_;
};

}  // namespace tessera
