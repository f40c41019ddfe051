// What start-up works with. Tests and capability probes replace parts of it.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "frame/renderer.hpp"
#include "platform/probe_process.hpp"
#include "platform/window.hpp"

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
    /// What it can draw depends on the data, so each call is submitted as it is made, and fails alone.
    bool immediate = false;
};

/// This build's renderers; the automatic ones are in order of preference.
std::vector<RendererEntry> BuiltInRenderers();

struct Environment {
    std::vector<RendererEntry> renderers = BuiltInRenderers();
    /// Wraps the renderer that started, below the render thread and the capture.
    std::function<std::unique_ptr<frame::Renderer>(std::unique_ptr<frame::Renderer>)> wrap{};
    std::function<std::unique_ptr<platform::Window>(const platform::WindowDesc&)> openWindow = platform::OpenWindow;
    /// Off, the window stays hidden: for asking a renderer about itself.
    bool showsWindow = true;

    /// For all the drivers together, so that a fallback's first frame comes within five seconds.
    std::chrono::milliseconds probeTimeLimit = std::chrono::seconds(4);
    std::function<std::unique_ptr<platform::ProbeProcess>(const std::string&)> startProbe =
        platform::ProbeProcess::Start;
    std::function<std::chrono::steady_clock::time_point()> now = [] { return std::chrono::steady_clock::now(); };

    /// Null if there is none of that name.
    const RendererEntry* Find(std::string_view name) const;
};

}  // namespace tessera::startup
