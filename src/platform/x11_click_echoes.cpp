#include "platform/x11_click_echoes.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include "platform/sdl.hpp"

// After the rest, since Xlib defines macros with such names as None.
#include <X11/extensions/XInput2.h>

namespace tessera::platform {
namespace {

struct ButtonEvent {
    bool fromMaster, down;
    /// The server's milliseconds, which are the same in both copies.
    std::uint32_t time;
};

// SDL handles one event at a time, and sends its own before it takes the next.
constinit std::optional<ButtonEvent> beingHandled;
/// For each of SDL's buttons, when a mouse's own release and press were last passed on.
constinit std::array<std::array<std::optional<std::uint32_t>, 2>, SDL_BUTTON_X2 + 1> passedOn;

bool SDLCALL Note(void* /*user*/, XEvent* event) {
    beingHandled.reset();
    const XGenericEventCookie& cookie = event->xcookie;
    // No other extension's events of these numbers reach SDL.
    if (event->type == GenericEvent && (cookie.evtype == XI_ButtonPress || cookie.evtype == XI_ButtonRelease)) {
        const auto& button = *static_cast<const XIDeviceEvent*>(cookie.data);
        beingHandled = {button.deviceid != button.sourceid, cookie.evtype == XI_ButtonPress,
                        std::uint32_t(button.time)};
    }
    return true;
}

}  // namespace

void WatchForClickEchoes() {
    beingHandled.reset();
    passedOn = {};
    TESSERA_SDL(SetX11EventHook)(Note, nullptr);
}

bool TakeClickEcho(int button) {
    const std::optional<ButtonEvent> event = std::exchange(beingHandled, std::nullopt);
    if (!event) return false;
    std::optional<std::uint32_t>& last = passedOn.at(button)[event->down];
    // The clock wraps round after 49 days.
    constexpr std::uint32_t kLongestDelay = 3'600'000;
    if (event->fromMaster) return last && *last - event->time < kLongestDelay;
    last = event->time;
    return false;
}

}  // namespace tessera::platform
