// Monitors, and the ids that adapters know them by.
#pragma once

#include "platform/win32/win32.hpp"
#include "tessera/adapter.hpp"

namespace tessera::platform {

struct Monitor {
    /// From its device's name, so that it outlasts a change of mode.
    std::uint32_t id = 0;
    /// In the calling thread's coordinates.
    MONITORINFOEXW info{};

    DisplayMode CurrentMode() const;
};

/// The one that shows most of the window.
Monitor MonitorOf(HWND window);
/// The primary one for 0, or for one that has gone.
Monitor FindMonitor(std::uint32_t id);

}  // namespace tessera::platform
