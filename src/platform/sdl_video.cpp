#include "platform/sdl_video.hpp"

#include <algorithm>
#include <atomic>
#include <memory>

#include "base/fail.hpp"
#include "platform/driver_lock.hpp"
#include "platform/system.hpp"
#include "platform/window.hpp"
#include "platform/x11_click_echoes.hpp"

namespace tessera::platform {
namespace {

std::atomic<int> users = 0;
std::atomic<bool> shared = false;

DisplayMode ToMode(const SDL_DisplayMode& mode) {
    return {int(float(mode.w) * mode.pixel_density), int(float(mode.h) * mode.pixel_density), mode.refresh_rate};
}

Adapter DescribeDisplay(SDL_DisplayID display) {
    const char* name = TESSERA_SDL(GetDisplayName)(display);
    Adapter adapter{.name = name ? name : "", .isDefault = display == TESSERA_SDL(GetPrimaryDisplay)()};
    adapter.id = std::max(1U, std::uint32_t(std::hash<std::string>()(adapter.name)) / 2);
    if (SDL_Rect bounds; TESSERA_SDL(GetDisplayBounds)(display, &bounds))
        adapter.bounds = {bounds.x, bounds.y, bounds.w, bounds.h};
    if (const auto* mode = TESSERA_SDL(GetCurrentDisplayMode)(display)) adapter.currentMode = ToMode(*mode);

    int count = 0;
    const SdlMemory<SDL_DisplayMode*> modes(TESSERA_SDL(GetFullscreenDisplayModes)(display, &count));
    const auto add = [&](const DisplayMode& mode) {
        if (std::ranges::find(adapter.modes, mode) == adapter.modes.end()) adapter.modes.push_back(mode);
    };
    for (int i = 0; i < count; ++i) add(ToMode(*modes.get()[i]));
    add(adapter.currentMode);
    return adapter;
}

}  // namespace

ScopedSdlHint::ScopedSdlHint(const char* name, const char* value) {
    if (!TESSERA_SDL(GetHint)(name) && TESSERA_SDL(SetHint)(name, value)) name_ = name;
}

ScopedSdlHint::~ScopedSdlHint() {
    if (name_) TESSERA_SDL(ResetHint)(name_);
}

SdlVideo::SdlVideo(bool forPixels) {
    const bool wasRunning = TESSERA_SDL(WasInit)(SDL_INIT_VIDEO) != 0;
    // Left to itself, SDL falls back on drivers that show nothing. Its Wayland driver needs a GPU to show pixels.
    const char* withWayland = forPixels ? "x11,wayland" : "wayland,x11";
    const ScopedSdlHint drivers(SDL_HINT_VIDEO_DRIVER,
                                EnvironmentVariable("WAYLAND_DISPLAY").empty() ? "x11" : withWayland);
    const ScopedSdlHint signals(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    if (!TESSERA_SDL(InitSubSystem)(SDL_INIT_VIDEO))
        Fail<StartupError>("there is no display to open a window on ({})", TESSERA_SDL(GetError)());
    if (users++ != 0) return;
    shared = wasRunning;
    // Otherwise SDL drops a click that it reads in the same poll as the gain of focus.
    if (!shared) {
        TESSERA_SDL(SetHintWithPriority)(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1", SDL_HINT_DEFAULT);
        WatchForClickEchoes();
    }
}

SdlVideo::~SdlVideo() {
    --users;
    TESSERA_SDL(QuitSubSystem)(SDL_INIT_VIDEO);
}

bool SdlVideo::IsShared() const { return shared; }

std::vector<SdlVideo::Display> SdlVideo::Displays() const {
    int count = 0;
    const SdlMemory<SDL_DisplayID> ids(TESSERA_SDL(GetDisplays)(&count));
    std::vector<Display> displays;
    for (const SDL_DisplayID id : std::span(ids.get(), count)) {
        Adapter adapter = DescribeDisplay(id);
        const auto isTwin = [&](const Display& other) { return other.adapter.id == adapter.id; };
        while (std::ranges::any_of(displays, isTwin)) ++adapter.id;
        displays.insert(adapter.isDefault ? displays.begin() : displays.end(), {id, adapter});
    }
    return displays;
}

SDL_DisplayID SdlVideo::FindDisplay(std::uint32_t adapterId) const {
    if (adapterId == 0) return TESSERA_SDL(GetPrimaryDisplay)();
    for (const Display& display : Displays())
        if (display.adapter.id == adapterId) return display.sdlId;
    Fail<ArgumentError>("adapter {} is not connected", adapterId);
}

std::vector<Adapter> ListDisplays() {
    const auto lock = LockDrivers();
    std::vector<Adapter> adapters;
    try {
        for (auto& display : SdlVideo().Displays()) adapters.push_back(std::move(display.adapter));
    } catch (const StartupError&) {
        return {};
    }
    return adapters;
}

}  // namespace tessera::platform
