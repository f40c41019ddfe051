// The device's side of presenting: Present, Reset, the pointer transform and mapped back buffers.
#include <algorithm>

#include "base/scoped_flag.hpp"
#include "device/core.hpp"

namespace tessera {
namespace device {

struct Presenter {
    bool resetting = false;
    /// The back buffer lies in the program's memory.
    bool borrowsMemory = false;
};

}  // namespace device

namespace {

using device::Core;

device::Presenter& PresenterOf(Core& core) {
    if (!core.presenter) core.presenter = std::make_shared<device::Presenter>();
    return *core.presenter;
}

/// A listener may dispose of the device, so whoever raises events holds it.
std::shared_ptr<Core> Hold(const std::shared_ptr<Core>& core) {
    if (!core) Fail<ObjectDisposedError>("the GraphicsDevice has been disposed or moved from");
    return core;
}

void FinishDrawing(Core& core) {
    core.targets.SubmitBackBuffer();
    core.recorder.Wait(core.recorder.Flush(), std::chrono::nanoseconds::max());
}

PixelBuffer Map(Core& core, frame::TextureId texture, const PixelBuffer& replacement) {
    return core.recorder.Call([&](frame::Renderer& renderer) { return renderer.MapTexture(texture, replacement); });
}

/// All of a Reset happens, or none of it. The new back buffer lies in `memory` if that has pixels.
void Transact(Core& core, const PresentationParameters& wanted, std::optional<std::uint32_t> display,
              const PixelBuffer& memory = {}) {
    device::Presenter& presenter = PresenterOf(core);
    if (presenter.resetting) Fail<InvalidOperationError>("the device cannot be reset from one of its own reset events");
    const PresentationParameters planned = core.output.Plan(wanted);
    const ScopedFlag resetting(presenter.resetting);
    const bool wasDisposing = core.disposingRaised;
    const auto isGone = [&] { return core.disposingRaised != wasDisposing; };

    core.resetting.Raise();
    if (isGone()) Fail<ObjectDisposedError>("the GraphicsDevice was disposed while it was being reset");
    FinishDrawing(core);

    const startup::Output::Snapshot snapshot = core.output.Save();
    const Viewport viewport = core.owner->GetViewport();
    const Rect scissor = core.owner->GetScissorRect();
    const bool wasBound = core.targets.IsBackBufferBound(), borrowedMemory = presenter.borrowsMemory;
    auto old = std::static_pointer_cast<device::TextureState>(core.targets.BackBuffer().shared_from_this());
    try {
        core.recorder.Call([&](frame::Renderer& /*renderer*/) { core.output.Apply(planned, display); });
        auto backBuffer = core.MakeBackBuffer(core.output.Parameters());
        if (memory.pixels) Map(core, backBuffer->id, memory);
        core.targets.InstallBackBuffer(std::move(backBuffer));
        presenter.borrowsMemory = memory.pixels != nullptr;
        core.wasReset.Raise();
    } catch (...) {
        if (isGone()) throw;
        core.output.Restore(snapshot);
        core.targets.InstallBackBuffer(old);
        presenter.borrowsMemory = borrowedMemory;
        if (wasBound && core.targets.IsBackBufferBound()) {
            core.pipeline.SetViewport(viewport);
            core.pipeline.SetScissor(scissor);
        }
        throw;
    }
    // The program may free its memory as soon as this returns.
    old.reset();
    if (borrowedMemory && !isGone()) FinishDrawing(core);
}

void FitBackBuffer(Core& core) {
    const PresentationParameters fitted = core.output.FittedParameters();
    if (fitted != core.output.Parameters() && !PresenterOf(core).resetting) Transact(core, fitted, {});
}

platform::PresentationTransform TransformOf(const Core& core) {
    if (const platform::Window* window = core.output.Window()) return window->Transform();
    const Size size{core.output.Parameters().width, core.output.Parameters().height};
    return {size, PresentationMode::Native, size, size};
}

void CheckMemory(const PixelBuffer& memory) {
    if (!memory.pixels) Fail<ArgumentError>("the back buffer's memory cannot be null");
    if (memory.format != SurfaceFormat::Color && memory.format != SurfaceFormat::ColorBgra &&
        memory.format != SurfaceFormat::ColorSrgb)
        Fail<ArgumentError>("the back buffer's memory must be Color, ColorBgra or ColorSrgb, not {}",
                            Describe(memory.format).name);
    const std::int64_t rowBytes = std::int64_t{memory.width} * 4;
    if (memory.stride < rowBytes && memory.stride > -rowBytes)
        Fail<ArgumentError>("rows of {} bytes do not fit in a stride of {}", rowBytes, memory.stride);
}

}  // namespace

void GraphicsDevice::Present() {
    const auto core = Hold(core_);
    if (!core->targets.IsBackBufferBound())
        Fail<InvalidOperationError>(
            "Present cannot be called while a render target is bound; call SetRenderTarget(nullptr)");
    const frame::TextureId backBuffer = core->targets.SubmitBackBuffer();
    core->recorder.Call([&](frame::Renderer& /*renderer*/) { core->output.Present(backBuffer); });
    if (PresenterOf(*core).borrowsMemory) FinishDrawing(*core);
    FitBackBuffer(*core);
}

void GraphicsDevice::FitToWindow() { FitBackBuffer(*Hold(core_)); }

void GraphicsDevice::Reset(const PresentationParameters& parameters) { Transact(*Hold(core_), parameters, {}); }

void GraphicsDevice::Reset(const PresentationParameters& parameters, const Adapter& adapter) {
    Transact(*Hold(core_), parameters, adapter.id);
}

const PresentationParameters& GraphicsDevice::GetPresentationParameters() const { return Core().output.Parameters(); }

Window* GraphicsDevice::GetWindow() const { return Core().output.Window(); }

std::string GraphicsDevice::GetTrace() const {
    device::Core& core = Core();
    if (RendererName() == "headless") FinishDrawing(core);
    return core.output.Trace();
}

Adapter GraphicsDevice::GetAdapter() const {
    const platform::Window* window = Core().output.Window();
    const std::uint32_t id = window ? window->GetDisplay() : 0;
    if (id == 0) return {};
    const std::vector<Adapter> adapters = Adapter::All();
    const auto found = std::ranges::find(adapters, id, &Adapter::id);
    return found == adapters.end() ? Adapter{.id = id} : *found;
}

PointerPosition GraphicsDevice::WindowToBackBuffer(Vector2 points) const {
    return TransformOf(Core()).ToBackBuffer(points);
}

Vector2 GraphicsDevice::BackBufferToWindow(Vector2 pixels) const { return TransformOf(Core()).ToWindow(pixels); }

void GraphicsDevice::SetBackBufferMemory(const PixelBuffer& memory) {
    const auto core = Hold(core_);
    CheckMemory(memory);
    core->rules.Require(Feature::MappedBackBuffer, "SetBackBufferMemory");
    PresentationParameters parameters = core->output.Parameters();
    if (core->output.Window() &&
        (parameters.mode == PresentationMode::FixedHeight || parameters.mode == PresentationMode::MatchWindow))
        Fail<InvalidOperationError>("the back buffer cannot be the program's memory while its size follows the window");
    if (parameters.width == memory.width && parameters.height == memory.height && parameters.format == memory.format) {
        FinishDrawing(*core);
        Map(*core, core->targets.BackBuffer().id, memory);
        PresenterOf(*core).borrowsMemory = true;
        return;
    }
    parameters.width = memory.width;
    parameters.height = memory.height;
    parameters.format = memory.format;
    if (core->output.Plan(parameters).format != memory.format)
        Fail<NotSupportedError>("this device's back buffer cannot be {}", Describe(memory.format).name);
    Transact(*core, parameters, {}, memory);
}

PixelBuffer GraphicsDevice::MapBackBuffer() {
    const auto core = Hold(core_);
    core->rules.Require(Feature::MappedBackBuffer, "MapBackBuffer");
    FinishDrawing(*core);
    return Map(*core, core->targets.BackBuffer().id, {});
}

}  // namespace tessera
