// The window that a device presents to.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "tessera/export.hpp"
#include "tessera/input.hpp"

struct SDL_Window;

namespace tessera {

struct Size {
    int width = 0, height = 0;

    bool IsEmpty() const { return width <= 0 || height <= 0; }
    bool operator==(const Size&) const = default;
};

struct WindowOptions {
    std::string title{};
    /// In points; 0 takes the back buffer's.
    int width = 0, height = 0;
    bool resizable = true;
    /// Uses all of a dense display's pixels, so that the window can have more pixels than points.
    bool highDpi = true;
    /// The program's own SDL3 window, to borrow. It must outlive the device, which never destroys it.
    SDL_Window* sdlWindow = nullptr;
    /// The program's own X11 window or HWND, to borrow in the same way.
    std::uintptr_t nativeHandle = 0;
};

/// Belongs to a device: see GraphicsDevice::GetWindow. Use it on the thread that made the device.
class TESSERA_API Window {
public:
    Window() = default;
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;
    virtual ~Window() = default;

    /// Takes in what has happened since the last poll; call it once a frame. If nothing has, it sleeps until
    /// something does, for at most `wait`. The result is valid until the next poll.
    virtual const InputState& PollInput(std::chrono::milliseconds wait = {}) = 0;

    /// In points, the unit of the desktop's layout.
    virtual Size GetSize() const = 0;
    /// Zero while minimised.
    virtual Size GetPixelSize() const = 0;
    /// In points. The back buffer then fits in as its PresentationMode says.
    virtual void SetSize(Size size) = 0;
    /// How much larger than usual the user wants things drawn, in pixels: 2 on a typical dense display.
    virtual float GetDisplayScale() const = 0;
    virtual bool HasFocus() const = 0;
    virtual bool IsMinimized() const = 0;
    virtual void SetMinimized(bool minimized) = 0;
    virtual std::string GetTitle() const = 0;
    virtual void SetTitle(const std::string& title) = 0;
    virtual void SetMouseVisible(bool visible) = 0;
    /// Text arrives only while this is on, which it is not at first: it can bring up an on-screen keyboard.
    virtual void SetTextInput(bool on) = 0;
    virtual std::string GetClipboardText() const = 0;
    virtual void SetClipboardText(const std::string& text) = 0;
};

}  // namespace tessera
