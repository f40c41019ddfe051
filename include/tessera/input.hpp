// Keyboard, mouse, touch, gamepad and text input.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <string>
#include <vector>

#include "tessera/math.hpp"

namespace tessera {

/// A key's place, named as on a US keyboard. The values are USB's usage codes.
enum class Keys : std::uint8_t {
    // clang-format off
    None = 0,
    A = 4, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V, W, X, Y, Z,
    D1, D2, D3, D4, D5, D6, D7, D8, D9, D0,
    Enter, Escape, Back, Tab, Space,
    OemMinus, OemPlus, OemOpenBrackets, OemCloseBrackets, OemPipe,
    OemSemicolon = 51, OemQuotes, OemTilde, OemComma, OemPeriod, OemQuestion, CapsLock,
    F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12,
    PrintScreen, Scroll, Pause, Insert, Home, PageUp, Delete, End, PageDown, Right, Left, Down, Up,
    NumLock, Divide, Multiply, Subtract, Add, NumPadEnter,
    NumPad1, NumPad2, NumPad3, NumPad4, NumPad5, NumPad6, NumPad7, NumPad8, NumPad9, NumPad0, Decimal,
    OemBackslash, Apps,
    LeftControl = 224, LeftShift, LeftAlt, LeftWindows, RightControl, RightShift, RightAlt, RightWindows,
    // clang-format on
};

enum class MouseButton : std::uint8_t { Left, Middle, Right, X1, X2 };

/// A is the lowest of the four face buttons, whatever it is labelled.
enum class Buttons : std::uint8_t {
    A,
    B,
    X,
    Y,
    Back,
    BigButton,
    Start,
    LeftStick,
    RightStick,
    LeftShoulder,
    RightShoulder,
    DPadUp,
    DPadDown,
    DPadLeft,
    DPadRight,
};

/// Which of a set of keys or buttons are held, and which changed. One that was tapped quickly is both pressed and
/// released, and not down.
template <class Button>
class ButtonStates {
public:
    bool IsDown(Button button) const { return down_[std::size_t(button)]; }
    bool WasPressed(Button button) const { return pressed_[std::size_t(button)]; }
    bool WasReleased(Button button) const { return released_[std::size_t(button)]; }

    void Set(Button button, bool down) {
        if (down == IsDown(button)) return;
        down_[std::size_t(button)] = down;
        (down ? pressed_ : released_).set(std::size_t(button));
    }
    void ForgetChanges() { pressed_ = released_ = {}; }

private:
    std::bitset<256> down_, pressed_, released_;
};

/// A place in the back buffer.
struct PointerPosition {
    /// In back-buffer pixels from its top left corner. It is not clamped.
    Vector2 position{0};
    /// False in the bars, and outside the window.
    bool inside = false;
};

using KeyboardState = ButtonStates<Keys>;

struct MouseState : PointerPosition, ButtonStates<MouseButton> {
    /// Notches turned: x to the right, y away from the user.
    Vector2 wheel{0};
};

struct Touch : PointerPosition {
    /// The same for as long as the finger is down.
    std::uint64_t id = 0;
    /// A touch that has ended is listed one last time.
    bool began = false, ended = false;
};

struct GamePadState : ButtonStates<Buttons> {
    bool connected = false;
    /// From -1 to 1, with y up and no dead zone.
    Vector2 leftStick{0}, rightStick{0};
    /// From 0 to 1.
    float leftTrigger = 0, rightTrigger = 0;
};

inline constexpr int kMaxGamePads = 4;

/// One thing that happened, for code that needs them in order, such as a user interface.
struct InputEvent {
    /// Resize also comes when the window needs its picture again.
    enum class Kind { Key, Text, MouseMove, MouseButton, MouseWheel, MouseLeave, Touch, Focus, Resize, Close };

    Kind kind = Kind::Key;
    /// Of a key, button or finger; for Focus, whether it was gained.
    bool down = false;
    Keys key = Keys::None;
    /// The key that has this one's letter on a US keyboard, for shortcuts; otherwise the same as `key`.
    Keys layoutKey = Keys::None;
    /// The key is being held.
    bool repeat = false;
    MouseButton button = MouseButton::Left;
    PointerPosition pointer{};
    Vector2 wheel{0};
    std::uint64_t touchId = 0;
    /// UTF-8.
    std::string text{};
};

/// What is held now, and what happened between the last two polls.
struct TESSERA_API InputState {
    KeyboardState keyboard{};
    MouseState mouse{};
    std::vector<Touch> touches{};
    std::array<GamePadState, kMaxGamePads> gamePads{};
    /// What was typed, as UTF-8. See Window::SetTextInput.
    std::string text{};
    /// The user asked to close the window.
    bool closeRequested = false;
    std::vector<InputEvent> events{};

    /// Keeps only what is held, as a poll that finds nothing new would.
    void ForgetChanges();
};

}  // namespace tessera
