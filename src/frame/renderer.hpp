// The seam between the device and whatever draws.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "frame/frame.hpp"
#include "tessera/capabilities.hpp"
#include "tessera/pixel_buffer.hpp"

namespace tessera::platform {
class Window;
}
namespace tessera::shader {
struct Program;
}

namespace tessera::frame {

struct RendererOptions {
    /// Null off screen. It outlives the renderer.
    platform::Window* window = nullptr;
    /// Of the software renderer; 0 picks automatically.
    int threads = 0;
    /// Among the devices that the API lists; none picks the best.
    std::optional<int> gpuIndex{};
    /// Turns on the API's validation. Any message makes the next call that can fail throw it.
    bool debug = false;
};

struct RendererInfo {
    DriverInfo driver{};
    CapabilityProfile profile{};
    /// A submission costs only its work and waits for no earlier one, so uploads need not be saved up.
    bool submitsFreely = false;
};

/// The window's drawable area.
struct SurfaceDesc {
    /// In pixels; either may be 0, and then presenting does nothing.
    int width = 0, height = 0;
    /// Refreshes to wait for at each present.
    int swapInterval = 1;

    bool operator==(const SurfaceDesc&) const = default;
};

struct Presentation {
    /// Level 0 of a flat texture, already resolved.
    TextureId source{};
    /// Where all of the source goes, in the surface's pixels. It may overhang; the rest of the surface is black.
    Rect destination{};
    bool smooth = true;
};

/// One of a program's variants: the value of its specialisation constant 0.
struct ProgramDesc {
    std::shared_ptr<const shader::Program> program{};
    std::uint32_t variant = 0;
};

/// Is given only work that its profile allows, so it validates nothing and throws only native failures. One thread
/// uses it at a time. Its destructor waits for the driver and frees whatever is left.
class Renderer {
public:
    Renderer() = default;
    Renderer(const Renderer&) = delete;
    Renderer& operator=(const Renderer&) = delete;
    virtual ~Renderer() = default;

    virtual const RendererInfo& Info() const = 0;
    /// Takes the graphics context on the calling thread, or lets it go so that another thread can take it.
    virtual void HoldContext(bool hold) = 0;
    /// Only with a window. Returns what was really applied.
    virtual SurfaceDesc ConfigureSurface(const SurfaceDesc& surface) = 0;

    virtual void CreateTexture(TextureId id, const TextureDesc& desc) = 0;
    virtual void CreateBuffer(BufferId id, const BufferDesc& desc) = 0;
    /// Throws NotSupportedError, naming the construct, if the program cannot run here.
    virtual void CreateProgram(ProgramId id, const ProgramDesc& desc) = 0;
    /// Called after the last frame that uses it was submitted, which the GPU may still be drawing. Does not throw.
    virtual void Destroy(ResourceId id) = 0;

    /// Starts the frame's work. The frame is not used after the call.
    virtual void Submit(const Frame& frame) = 0;
    /// True once every frame up to `serial` is complete. A timeout of zero polls; the largest waits for ever.
    virtual bool Wait(std::uint64_t serial, std::chrono::nanoseconds timeout) = 0;
    /// Only with a window. Shows the source as the submitted frames leave it.
    virtual void Present(const Presentation& presentation) = 0;

    // These wait for the submitted frames that they depend on.

    /// A colour texture's bytes, tightly packed, top row first.
    virtual void ReadTexture(const TextureRegion& region, std::span<std::byte> bytes) = 0;
    virtual void ReadBuffer(BufferId id, std::uint32_t offset, std::span<std::byte> bytes) = 0;
    /// A count of samples (0 if no draw named the query), or a timestamp.
    virtual std::uint64_t ReadQuery(QueryId id) = 0;
    /// Only with Feature::MappedBackBuffer. Returns the memory of a flat target's level 0. If `replacement` has
    /// pixels, the texture lives there from now on, with whatever they hold.
    virtual PixelBuffer MapTexture(TextureId id, const PixelBuffer& replacement) = 0;
};

}  // namespace tessera::frame
