// The functions of <ddraw.h> and <ddraw_window.h>. They are in the DirectDraw library alone, not in Tessera's.
#include <ddraw_window.h>

#include <cmath>
#include <deque>
#include <map>
#include <mutex>

#include "base/fail.hpp"
#include "directdraw/clipper.hpp"
#include "directdraw/display.hpp"

namespace tessera::directdraw {
namespace {

struct Host {
    /// Null off screen.
    std::unique_ptr<platform::Window> window;
    std::shared_ptr<Screen> screen;
    std::deque<DDRAWEVENT> events;
};

std::mutex hostsMutex;

/// Never destroyed, since the window system may be gone by then.
std::map<HWND, Host>& Hosts() {
    static auto* const hosts = new std::map<HWND, Host>;
    return *hosts;
}

Host* FindHost(HWND handle) {
    const std::lock_guard lock(hostsMutex);
    const auto found = Hosts().find(handle);
    return found == Hosts().end() ? nullptr : &found->second;
}

HWND Open(const WindowOptions& options, DWORD flags) {
    HWND handle = nullptr;
    Guarded([&] {
        if (std::min(options.width, options.height) < 1 || std::max(options.width, options.height) > kLargestSide)
            Fail<ArgumentError>("a window's sides can be 1 to {}, not {}x{}", kLargestSide, options.width,
                                options.height);
        Host host;
        if (flags & DDRAWWINDOW_OFFSCREEN) {
            host.screen = std::make_shared<Screen>(Size{options.width, options.height});
        } else {
            host.window = platform::OpenWindow({.options = options});
            host.window->Show();
            const bool mayFill = !(flags & DDRAWWINDOW_NEVERFULLSCREEN);
            host.screen = std::make_shared<Screen>(
                *host.window, Screen::Options{.mapsPointer = true, .showsChanges = true, .mayFillDisplay = mayFill});
        }
        HWND__* const made = host.screen->Handle();
        const std::lock_guard lock(hostsMutex);
        handle = Hosts().emplace(made, std::move(host)).first->first;
        return DD_OK;
    });
    return handle;
}

void Collect(Host& host) {
    host.screen->Flush();
    bool exposed = false;
    for (const InputEvent& event : host.window->PollInput().events) {
        const auto add = [&](DDRAWEVENTTYPE type, DWORD code) {
            const Vector2 at = event.pointer.position;
            host.events.push_back(
                {type, event.down, code, {LONG(std::floor(at.x)), LONG(std::floor(at.y))}, event.pointer.inside});
        };
        switch (event.kind) {
            case InputEvent::Kind::Close: add(DDRAWEVENT_CLOSE, 0); break;
            case InputEvent::Kind::Focus: add(DDRAWEVENT_FOCUS, 0); break;
            case InputEvent::Kind::Key: add(DDRAWEVENT_KEY, DWORD(event.key)); break;
            case InputEvent::Kind::MouseMove: add(DDRAWEVENT_MOUSEMOVE, 0); break;
            case InputEvent::Kind::MouseButton: add(DDRAWEVENT_MOUSEBUTTON, DWORD(event.button)); break;
            case InputEvent::Kind::Resize: exposed = true; break;
            default: break;
        }
    }
    if (exposed) host.screen->Repaint();
}

}  // namespace
}  // namespace tessera::directdraw

using namespace tessera::directdraw;

HRESULT DirectDrawCreate(GUID* driver, LPDIRECTDRAW* directDraw, IUnknown* outer) {
    if (outer) return CLASS_E_NOAGGREGATION;
    if (!directDraw) return DDERR_INVALIDPARAMS;
    if (reinterpret_cast<std::uintptr_t>(driver) > DDCREATE_EMULATIONONLY) return DDERR_INVALIDDIRECTDRAWGUID;
    return Guarded([&] { return Answer(directDraw, MakeDirectDraw()); });
}

HRESULT DirectDrawCreateClipper(DWORD /*flags*/, LPDIRECTDRAWCLIPPER* clipper, IUnknown* outer) {
    return Clipper::Create(clipper, outer);
}

HRESULT DirectDrawEnumerateA(LPDDENUMCALLBACKA callback, LPVOID context) {
    if (!callback) return DDERR_INVALIDPARAMS;
    char description[] = "Primary Display Driver", name[] = "display";
    callback(nullptr, description, name, context);
    return DD_OK;
}

HWND DDrawOpenWindow(const char* title, int width, int height, DWORD flags) {
    // Old programs think in pixels, so a pixel is a point.
    return Open({.title = title ? title : "", .width = width, .height = height, .highDpi = false}, flags);
}

HWND DDrawBorrowWindow(SDL_Window* window, DWORD flags) {
    if (window) return Open({.width = 1, .height = 1, .sdlWindow = window}, flags & ~DDRAWWINDOW_OFFSCREEN);
    lastError = "the window to borrow is null";
    return nullptr;
}

void DDrawCloseWindow(HWND window) {
    const std::lock_guard lock(hostsMutex);
    if (const auto host = Hosts().extract(window)) host.mapped().screen->Detach();
}

BOOL DDrawPollEvent(HWND window, DDRAWEVENT* event) {
    Host* host = FindHost(window);
    if (!host || !host->window || !event) return FALSE;
    Guarded([&] {
        if (host->events.empty()) Collect(*host);
        return DD_OK;
    });
    if (host->events.empty()) return FALSE;
    *event = host->events.front();
    host->events.pop_front();
    return TRUE;
}

BOOL DDrawGetClientRect(HWND window, LPRECT rect) {
    const Host* host = FindHost(window);
    if (!host) return FALSE;
    const tessera::Size size = host->screen->CurrentMode().size;
    return SUCCEEDED(Answer(rect, RECT{0, 0, size.width, size.height}));
}

const char* DDrawGetError() { return lastError.c_str(); }
