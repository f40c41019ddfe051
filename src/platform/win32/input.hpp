// Turns a window's messages, and XInput's pads, into events.
#pragma once

#include <array>
#include <bitset>
#include <chrono>

#include "platform/input_collector.hpp"
#include "platform/win32/win32.hpp"

namespace tessera::platform {

class Win32Input {
public:
    Win32Input(HWND window, InputCollector& collector) : window_(window), collector_(collector) {}

    void Handle(UINT message, WPARAM word, LPARAM number);
    void UpdateGamePads();
    bool HasGamePads() const;
    void SetTextInput(bool on) { takesText_ = on; }

private:
    void OnKey(WPARAM virtualKey, LPARAM details, bool down);
    void OnCharacter(wchar_t unit);
    void OnButton(MouseButton button, bool down, WPARAM held, LPARAM place);
    void OnMove(LPARAM place);
    void OnPointer(WPARAM id, LPARAM screenPlace, bool down);
    /// Windows does not say when a key or a button is let go in another window.
    void ReleaseAll();
    PointerPosition ToPoints(POINT pixel) const;

    HWND window_;
    InputCollector& collector_;
    bool takesText_ = false, tracksMouse_ = false;
    wchar_t highSurrogate_ = 0;
    std::bitset<256> keysDown_;
    std::bitset<std::size_t(MouseButton::X2) + 1> buttonsDown_;
    PointerPosition mouse_{};

    struct Pad {
        bool connected = false;
        DWORD packet = 0;
    };
    std::array<Pad, kMaxGamePads> pads_{};
    std::chrono::steady_clock::time_point nextPadSearch_{};
};

}  // namespace tessera::platform
