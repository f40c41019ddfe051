// The window and the renderer that a device draws with, from start-up to shutdown.
#pragma once

#include <memory>
#include <string>

#include "startup/environment.hpp"
#include "tessera/device_options.hpp"

namespace tessera::capture {
class CapturingRenderer;
}
namespace tessera::headless {
class HeadlessRenderer;
}

namespace tessera::startup {

class DriverGuard;

class Output {
public:
    /// Throws StartupError with every attempt's reason, or ArgumentError for an option that is out of range.
    explicit Output(const DeviceOptions& options, const Environment& environment = {});
    Output(const Output&) = delete;
    Output& operator=(const Output&) = delete;
    /// Waits for queued work, then for the driver; then the renderer goes, and then the window.
    ~Output();

    frame::Renderer& Renderer() const { return *renderer_; }
    /// Null off screen.
    platform::Window* Window() const { return window_.get(); }
    const std::string& RendererName() const { return report_.attempts.back().renderer; }
    /// The options after all overrides, with the profile that was really given.
    const DeviceOptions& Options() const { return options_; }
    const StartupReport& Report() const { return report_; }
    /// What was really applied: the device makes its back buffer exactly so.
    const PresentationParameters& Parameters() const { return parameters_; }
    /// Throws NotSupportedError unless the renderer is `headless`.
    std::string Trace() const;

    /// Ends a frame, and shows it if there is a window.
    void Present(frame::TextureId backBuffer);
    /// Parameters(), with the size that the presentation mode wants for the window as it is now.
    PresentationParameters FittedParameters() const;

    /// All that Apply changes.
    struct Snapshot {
        PresentationParameters parameters;
        /// When it is not full screen.
        Size windowSize;
        std::uint32_t display = 0;
        bool fullScreen = false;
    };
    Snapshot Save() const;
    /// Does as much as it can, and does not throw.
    void Restore(const Snapshot& snapshot) noexcept;
    /// `wanted` as this renderer can give it. Throws, having changed nothing, if it cannot.
    PresentationParameters Plan(const PresentationParameters& wanted) const;
    /// Changes the window and the surface to suit planned parameters, and sets Parameters() to what came of it.
    /// After an exception, Restore.
    void Apply(const PresentationParameters& planned, std::optional<std::uint32_t> display);

private:
    void Start(const Environment& environment, const RendererEntry& entry, DriverGuard& guard, std::size_t index);
    void OpenWindow(const Environment& environment, platform::WindowApi api);
    std::string SettleProfile(const CapabilityProfile& renderer, GraphicsProfile& profile) const;
    void SetFullScreen(bool on);
    void Settle();
    void UpdateSurface();

    DeviceOptions options_;
    StartupReport report_;
    PresentationParameters parameters_;
    /// The renderer's, narrowed to the graphics profile.
    CapabilityProfile profile_;
    /// What the renderer was last asked for.
    std::optional<frame::SurfaceDesc> surface_;
    /// The window's size when it last went full screen.
    Size windowedSize_;
    std::unique_ptr<platform::Window> window_;
    std::unique_ptr<frame::Renderer> renderer_;
    /// Parts of `renderer_`, or null.
    const headless::HeadlessRenderer* headless_ = nullptr;
    capture::CapturingRenderer* capture_ = nullptr;
};

}  // namespace tessera::startup
