// The window and the renderer that a device draws with, from start-up to shutdown.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "frame/renderer.hpp"
#include "platform/window.hpp"
#include "tessera/device_options.hpp"

namespace tessera::startup {

using RendererFactory = std::function<std::unique_ptr<frame::Renderer>(const frame::RendererOptions&)>;

struct RendererEntry {
    std::string name;
    RendererFactory create;
    platform::WindowApi api = platform::WindowApi::Pixels;
    /// It runs a driver's code, so it is first tried in another process.
    bool hasDriver = false;
    /// It is among those that a window gets when none is named.
    bool automatic = false;
};

/// This build's renderers; the automatic ones are in order of preference.
std::vector<RendererEntry> BuiltInRenderers();

/// What start-up works with. Tests and probes replace parts of it.
struct Environment {
    std::vector<RendererEntry> renderers = BuiltInRenderers();
    /// Wraps the renderer that started, below the render thread and the capture.
    std::function<std::unique_ptr<frame::Renderer>(std::unique_ptr<frame::Renderer>)> wrap{};
};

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

private:
    DeviceOptions options_;
    StartupReport report_;
    PresentationParameters parameters_;
    std::unique_ptr<platform::Window> window_;
    std::unique_ptr<frame::Renderer> renderer_;
};

}  // namespace tessera::startup
