#include "platform/win32/displays.hpp"

#include <algorithm>

#include "platform/window.hpp"

namespace tessera::platform {
namespace {

Monitor Describe(HMONITOR handle) {
    Monitor monitor;
    monitor.info.cbSize = sizeof monitor.info;
    GetMonitorInfoW(handle, &monitor.info);
    monitor.id = std::uint32_t(std::hash<std::wstring_view>()(monitor.info.szDevice) << 1 | 1);
    return monitor;
}

/// The primary first.
std::vector<Monitor> AllMonitors() {
    std::vector<Monitor> monitors;
    const auto add = [](HMONITOR handle, HDC, RECT*, LPARAM list) {
        reinterpret_cast<std::vector<Monitor>*>(list)->push_back(Describe(handle));
        return TRUE;
    };
    EnumDisplayMonitors(nullptr, nullptr, add, reinterpret_cast<LPARAM>(&monitors));
    std::ranges::stable_partition(monitors,
                                  [](const Monitor& each) { return each.info.dwFlags & MONITORINFOF_PRIMARY; });
    return monitors;
}

std::optional<DisplayMode> ModeOf(const Monitor& monitor, DWORD index) {
    DEVMODEW mode{.dmSize = sizeof mode};
    if (!EnumDisplaySettingsW(monitor.info.szDevice, index, &mode)) return std::nullopt;
    // A rate of 1 stands for the hardware's default.
    return DisplayMode{int(mode.dmPelsWidth), int(mode.dmPelsHeight),
                       mode.dmDisplayFrequency > 1 ? float(mode.dmDisplayFrequency) : 0};
}

}  // namespace

DisplayMode Monitor::CurrentMode() const { return ModeOf(*this, ENUM_CURRENT_SETTINGS).value_or(DisplayMode{}); }

Monitor MonitorOf(HWND window) { return Describe(MonitorFromWindow(window, MONITOR_DEFAULTTOPRIMARY)); }

Monitor FindMonitor(std::uint32_t id) {
    const std::vector<Monitor> monitors = AllMonitors();
    const auto found = std::ranges::find(monitors, id, &Monitor::id);
    return found == monitors.end() ? MonitorOf(nullptr) : *found;
}

std::vector<Adapter> ListDisplays() {
    const DpiScope points(false);
    std::vector<Adapter> adapters;
    for (const Monitor& monitor : AllMonitors()) {
        const RECT& bounds = monitor.info.rcMonitor;
        Adapter adapter{.id = monitor.id,
                        .name = ToUtf8(monitor.info.szDevice),
                        .isDefault = adapters.empty(),
                        .bounds = {bounds.left, bounds.top, bounds.right - bounds.left, bounds.bottom - bounds.top},
                        .currentMode = monitor.CurrentMode()};
        // Each is listed once for every depth.
        for (DWORD index = 0; const auto mode = ModeOf(monitor, index); ++index)
            if (std::ranges::count(adapter.modes, *mode) == 0) adapter.modes.push_back(*mode);
        adapters.push_back(std::move(adapter));
    }
    return adapters;
}

}  // namespace tessera::platform
