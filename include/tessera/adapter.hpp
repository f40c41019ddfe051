// Displays.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tessera/device_options.hpp"
#include "tessera/export.hpp"

namespace tessera {

struct DisplayMode {
    int width = 0, height = 0;
    /// In hertz; 0 if not known.
    float refreshRate = 0;

    bool operator==(const DisplayMode&) const = default;
};

struct BackBufferFormat {
    SurfaceFormat format = SurfaceFormat::Color;
    DepthFormat depth = DepthFormat::None;
    int samples = 1;

    bool operator==(const BackBufferFormat&) const = default;
};

/// A display as it was when it was listed. It is a plain value, so it is safe to keep after the display has gone.
struct TESSERA_API Adapter {
    /// 0 for the stand-in that an off-screen device has, and that is listed when there is no display.
    std::uint32_t id = 0;
    std::string name = "No display";
    bool isDefault = true;
    /// On the desktop, in points.
    Rect bounds{};
    DisplayMode currentMode{};
    std::vector<DisplayMode> modes{};

    /// One for each display, the default first. Never empty.
    static std::vector<Adapter> All();
    static Adapter Default();

    // These two start, for a moment, the renderer that `options` would get on this adapter, and ask it.

    bool IsProfileSupported(GraphicsProfile profile, const DeviceOptions& options = {}) const;
    /// What a device would apply if it were asked for `wanted`.
    BackBufferFormat QueryBackBufferFormat(const BackBufferFormat& wanted, const DeviceOptions& options = {}) const;
};

}  // namespace tessera
