#include "platform/win32/input.hpp"

#include <windowsx.h>
#include <xinput.h>

#include <algorithm>

namespace tessera::platform {
namespace {

using enum Keys;
using Kind = InputEvent::Kind;

/// By scan code, which names a key's place whatever the layout.
constexpr Keys kPlainKeys[] = {
    // clang-format off
    None, Escape, D1, D2, D3, D4, D5, D6, D7, D8, D9, D0, OemMinus, OemPlus, Back,
    Tab, Q, W, E, R, T, Y, U, I, O, P, OemOpenBrackets, OemCloseBrackets, Enter,
    LeftControl, A, S, D, F, G, H, J, K, L, OemSemicolon, OemQuotes, OemTilde,
    LeftShift, OemPipe, Z, X, C, V, B, N, M, OemComma, OemPeriod, OemQuestion, RightShift,
    Multiply, LeftAlt, Space, CapsLock, F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, Pause, Scroll,
    NumPad7, NumPad8, NumPad9, Subtract, NumPad4, NumPad5, NumPad6, Add, NumPad1, NumPad2, NumPad3, NumPad0, Decimal,
    PrintScreen, None, OemBackslash, F11, F12,
    // clang-format on
};

constexpr std::pair<UINT, Keys> kExtendedKeys[] = {
    {0x1C, NumPadEnter}, {0x1D, RightControl}, {0x35, Divide},       {0x37, PrintScreen}, {0x38, RightAlt},
    {0x45, NumLock},     {0x47, Home},         {0x48, Up},           {0x49, PageUp},      {0x4B, Left},
    {0x4D, Right},       {0x4F, End},          {0x50, Down},         {0x51, PageDown},    {0x52, Insert},
    {0x53, Delete},      {0x5B, LeftWindows},  {0x5C, RightWindows}, {0x5D, Apps}};

constexpr std::pair<WORD, Buttons> kPadButtons[] = {{XINPUT_GAMEPAD_A, Buttons::A},
                                                    {XINPUT_GAMEPAD_B, Buttons::B},
                                                    {XINPUT_GAMEPAD_X, Buttons::X},
                                                    {XINPUT_GAMEPAD_Y, Buttons::Y},
                                                    {XINPUT_GAMEPAD_BACK, Buttons::Back},
                                                    {XINPUT_GAMEPAD_START, Buttons::Start},
                                                    {XINPUT_GAMEPAD_LEFT_THUMB, Buttons::LeftStick},
                                                    {XINPUT_GAMEPAD_RIGHT_THUMB, Buttons::RightStick},
                                                    {XINPUT_GAMEPAD_LEFT_SHOULDER, Buttons::LeftShoulder},
                                                    {XINPUT_GAMEPAD_RIGHT_SHOULDER, Buttons::RightShoulder},
                                                    {XINPUT_GAMEPAD_DPAD_UP, Buttons::DPadUp},
                                                    {XINPUT_GAMEPAD_DPAD_DOWN, Buttons::DPadDown},
                                                    {XINPUT_GAMEPAD_DPAD_LEFT, Buttons::DPadLeft},
                                                    {XINPUT_GAMEPAD_DPAD_RIGHT, Buttons::DPadRight}};

/// Asking after a pad that is not there can take milliseconds.
constexpr std::chrono::seconds kPadSearchPeriod{2};

Keys KeyAt(UINT scanCode, bool extended) {
    if (!extended) return scanCode < std::size(kPlainKeys) ? kPlainKeys[scanCode] : None;
    const auto* found = std::ranges::find(kExtendedKeys, scanCode, &std::pair<UINT, Keys>::first);
    return found == std::end(kExtendedKeys) ? None : found->second;
}

POINT PointOf(LPARAM place) { return {GET_X_LPARAM(place), GET_Y_LPARAM(place)}; }

Vector2 Stick(SHORT x, SHORT y) { return glm::max(Vector2(x, y) / 32767.0F, -1.0F); }

}  // namespace

void Win32Input::Handle(UINT message, WPARAM word, LPARAM number) {
    const MouseButton extra = GET_XBUTTON_WPARAM(word) == XBUTTON1 ? MouseButton::X1 : MouseButton::X2;
    const float notches = float(GET_WHEEL_DELTA_WPARAM(word)) / WHEEL_DELTA;
    switch (message) {
        case WM_KEYDOWN:
        case WM_SYSKEYDOWN: return OnKey(word, number, true);
        case WM_KEYUP:
        case WM_SYSKEYUP: return OnKey(word, number, false);
        case WM_CHAR: return OnCharacter(wchar_t(word));
        case WM_MOUSEMOVE: return OnMove(number);
        case WM_LBUTTONDOWN:
        case WM_LBUTTONDBLCLK:
        case WM_LBUTTONUP: return OnButton(MouseButton::Left, message != WM_LBUTTONUP, word, number);
        case WM_MBUTTONDOWN:
        case WM_MBUTTONDBLCLK:
        case WM_MBUTTONUP: return OnButton(MouseButton::Middle, message != WM_MBUTTONUP, word, number);
        case WM_RBUTTONDOWN:
        case WM_RBUTTONDBLCLK:
        case WM_RBUTTONUP: return OnButton(MouseButton::Right, message != WM_RBUTTONUP, word, number);
        case WM_XBUTTONDOWN:
        case WM_XBUTTONDBLCLK:
        case WM_XBUTTONUP: return OnButton(extra, message != WM_XBUTTONUP, word, number);
        case WM_MOUSEWHEEL: return collector_.Add({.kind = Kind::MouseWheel, .wheel = {0, notches}});
        case WM_MOUSEHWHEEL: return collector_.Add({.kind = Kind::MouseWheel, .wheel = {notches, 0}});
        case WM_MOUSELEAVE: tracksMouse_ = false; return collector_.Add({.kind = Kind::MouseLeave});
        case WM_POINTERDOWN:
        case WM_POINTERUPDATE:
        case WM_POINTERUP: return OnPointer(word, number, IS_POINTER_INCONTACT_WPARAM(word));
        case WM_KILLFOCUS: ReleaseAll(); [[fallthrough]];
        case WM_SETFOCUS: return collector_.Add({.kind = Kind::Focus, .down = message == WM_SETFOCUS});
        case WM_SIZE:
        case WM_PAINT: return collector_.Add({.kind = Kind::Resize});
        case WM_CLOSE: return collector_.Add({.kind = Kind::Close});
        default: break;
    }
}

void Win32Input::OnKey(WPARAM virtualKey, LPARAM details, bool down) {
    const WORD flags = HIWORD(details);
    // Remote desktops and on-screen keyboards may send no scan code.
    const UINT scanCode = LOBYTE(flags) ? LOBYTE(flags) : MapVirtualKeyW(UINT(virtualKey), MAPVK_VK_TO_VSC);
    const Keys key = KeyAt(scanCode, flags & KF_EXTENDED);
    const Keys layoutKey = virtualKey >= 'A' && virtualKey <= 'Z' ? Keys(int(A) + virtualKey - 'A') : key;
    const bool repeat = down && keysDown_[std::size_t(key)];
    keysDown_[std::size_t(key)] = down;
    collector_.Add({.kind = Kind::Key, .down = down, .key = key, .layoutKey = layoutKey, .repeat = repeat});
}

void Win32Input::ReleaseAll() {
    for (std::size_t key = 0; key < keysDown_.size(); ++key)
        if (keysDown_[key]) collector_.Add({.kind = Kind::Key, .key = Keys(key), .layoutKey = Keys(key)});
    keysDown_.reset();
    for (std::size_t button = 0; button < buttonsDown_.size(); ++button)
        if (buttonsDown_[button])
            collector_.Add({.kind = Kind::MouseButton, .button = MouseButton(button), .pointer = mouse_});
    buttonsDown_.reset();
}

void Win32Input::OnCharacter(wchar_t unit) {
    constexpr wchar_t kDelete = 0x7F;
    const wchar_t high = std::exchange(highSurrogate_, IS_HIGH_SURROGATE(unit) ? unit : 0);
    if (!takesText_ || highSurrogate_ || unit < L' ' || unit == kDelete) return;
    collector_.Add({.kind = Kind::Text, .text = ToUtf8(high ? std::wstring{high, unit} : std::wstring{unit})});
}

PointerPosition Win32Input::ToPoints(POINT pixel) const { return {Vector2(pixel.x, pixel.y) / ScaleOf(window_)}; }

void Win32Input::OnButton(MouseButton button, bool down, WPARAM held, LPARAM place) {
    // A drag goes on outside the window.
    if (down) SetCapture(window_);
    else if (!(held & (MK_LBUTTON | MK_MBUTTON | MK_RBUTTON | MK_XBUTTON1 | MK_XBUTTON2))) ReleaseCapture();
    buttonsDown_[std::size_t(button)] = down;
    mouse_ = ToPoints(PointOf(place));
    collector_.Add({.kind = Kind::MouseButton, .down = down, .button = button, .pointer = mouse_});
}

void Win32Input::OnMove(LPARAM place) {
    TRACKMOUSEEVENT leaving{sizeof leaving, TME_LEAVE, window_};
    if (!std::exchange(tracksMouse_, true)) TrackMouseEvent(&leaving);
    mouse_ = ToPoints(PointOf(place));
    collector_.Add({.kind = Kind::MouseMove, .pointer = mouse_});
}

void Win32Input::OnPointer(WPARAM id, LPARAM screenPlace, bool down) {
    POINT place = PointOf(screenPlace);
    ScreenToClient(window_, &place);
    collector_.Add(
        {.kind = Kind::Touch, .down = down, .pointer = ToPoints(place), .touchId = GET_POINTERID_WPARAM(id)});
}

bool Win32Input::HasGamePads() const { return std::ranges::any_of(pads_, &Pad::connected); }

void Win32Input::UpdateGamePads() {
    static auto* const getState =
        SystemFunction<DWORD WINAPI(DWORD, XINPUT_STATE*)>(L"xinput9_1_0.dll", "XInputGetState");
    const auto now = std::chrono::steady_clock::now();
    const bool searches = now >= nextPadSearch_;
    if (searches) nextPadSearch_ = now + kPadSearchPeriod;
    for (int index = 0; getState && index < kMaxGamePads; ++index) {
        Pad& pad = pads_[index];
        if (!pad.connected && !searches) continue;
        XINPUT_STATE state{};
        const bool connected = getState(index, &state) == ERROR_SUCCESS;
        if (!connected) state = {};
        if (connected == pad.connected && state.dwPacketNumber == pad.packet) continue;
        pad = {connected, state.dwPacketNumber};
        collector_.EditGamePad(index, [&, &held = state.Gamepad](GamePadState& to) {
            to.connected = connected;
            for (const auto& [bit, button] : kPadButtons) to.Set(button, held.wButtons & bit);
            to.leftStick = Stick(held.sThumbLX, held.sThumbLY);
            to.rightStick = Stick(held.sThumbRX, held.sThumbRY);
            to.leftTrigger = held.bLeftTrigger / 255.0F;
            to.rightTrigger = held.bRightTrigger / 255.0F;
        });
    }
}

}  // namespace tessera::platform
