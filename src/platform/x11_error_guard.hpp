// Keeps a lost race with the window manager, or with another program, from ending the process.
//
// Their windows can vanish between any two requests. SDL asks about them regardless, for instance about the frame that
// the manager is taking off a closing window, and Xlib answers an error that nobody handles by calling exit.
#pragma once

#include "platform/sdl.hpp"

namespace tessera::platform {

/// While one lives, such errors on SDL's connection are ignored. Every other error goes to the handler from before.
/// It is made and destroyed under LockDrivers, and does nothing for a window that is not X11's.
class X11ErrorGuard {
public:
    X11ErrorGuard() = default;
    X11ErrorGuard(const X11ErrorGuard&) = delete;
    X11ErrorGuard& operator=(const X11ErrorGuard&) = delete;
    ~X11ErrorGuard();

    /// Apart from construction, so that the guard can outlive the window.
    void Cover(SDL_Window* window);

private:
    bool active_ = false;
};

}  // namespace tessera::platform
