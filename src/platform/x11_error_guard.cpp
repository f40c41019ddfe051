#include "platform/x11_error_guard.hpp"

#include <atomic>

#include "platform/system.hpp"

// After the rest, since Xlib defines macros with such names as None.
#include <X11/Xlib.h>
#include <X11/Xproto.h>

namespace tessera::platform {
namespace {

int guards = 0;
/// Ours is in Xlib's chain of handlers, where it must not be twice.
bool chained = false;
// Errors are handled on whichever thread reads them.
constinit std::atomic<const void*> connection = nullptr;
constinit std::atomic<XErrorHandler> earlier = nullptr;

int Handle(Display* display, XErrorEvent* error) {
    const bool vanished = error->error_code == BadWindow;
    const bool unmapped = error->error_code == BadMatch && error->request_code == X_SetInputFocus;
    if (display == connection && (vanished || unmapped)) return 0;
    const XErrorHandler next = earlier;
    return next ? next(display, error) : 0;
}

XErrorHandler SetHandler(XErrorHandler handler) {
    // SDL has loaded it already.
    static const auto set =
        reinterpret_cast<decltype(&XSetErrorHandler)>(FindSymbol(OpenLibrary("libX11.so.6"), "XSetErrorHandler"));
    return set ? set(handler) : nullptr;
}

}  // namespace

void X11ErrorGuard::Cover(SDL_Window* window) {
    const void* display = TESSERA_SDL(GetPointerProperty)(TESSERA_SDL(GetWindowProperties)(window),
                                                          SDL_PROP_WINDOW_X11_DISPLAY_POINTER, nullptr);
    if (!display) return;
    active_ = true;
    ++guards;
    connection = display;
    if (!chained) earlier = SetHandler(Handle);
    chained = true;
}

X11ErrorGuard::~X11ErrorGuard() {
    if (!active_ || --guards > 0) return;
    connection = nullptr;
    // A handler that the program has set since stays, and may go on calling ours.
    const XErrorHandler current = SetHandler(earlier);
    chained = current != Handle;
    if (chained) SetHandler(current);
}

}  // namespace tessera::platform
