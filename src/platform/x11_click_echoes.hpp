// Recognises clicks that SDL 3.4 reports twice on X11.
//
// It listens both to each mouse and to the master pointer, and drops whichever event changes no button's state. But a
// window manager that focuses on click, as Openbox does, holds the master's press back. If the button is up again by
// the time that it lets go, as after a tap on a touchpad, the whole click is repeated.
#pragma once

namespace tessera::platform {

/// Takes SDL's one hook for X11 events, so only for a video subsystem that is not the program's.
void WatchForClickEchoes();

/// Called once for each event of a button up to SDL_BUTTON_X2, as it is sent. True if it repeats an earlier one.
bool TakeClickEcho(int button);

}  // namespace tessera::platform
