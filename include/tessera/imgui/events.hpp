// Hands Tessera's input to Dear ImGui.
#pragma once

#include <imgui.h>

#include <array>

#include "tessera/input.hpp"

namespace tessera::imgui {

inline ImGuiKey KeyOf(Keys key) {
    /// Keys that come in the same order in both lists.
    struct Run {
        Keys first, last;
        ImGuiKey to;
    };
    using enum Keys;
    static constexpr Run kRuns[] = {{A, Z, ImGuiKey_A},
                                    {D1, D9, ImGuiKey_1},
                                    {F1, F12, ImGuiKey_F1},
                                    {NumPad1, NumPad9, ImGuiKey_Keypad1},
                                    {Divide, NumPadEnter, ImGuiKey_KeypadDivide},
                                    {LeftControl, RightWindows, ImGuiKey_LeftCtrl}};
    // clang-format off
    static constexpr std::pair<Keys, ImGuiKey> kOthers[] = {
        {D0, ImGuiKey_0}, {Enter, ImGuiKey_Enter}, {Escape, ImGuiKey_Escape}, {Back, ImGuiKey_Backspace},
        {Tab, ImGuiKey_Tab}, {Space, ImGuiKey_Space}, {OemMinus, ImGuiKey_Minus}, {OemPlus, ImGuiKey_Equal},
        {OemOpenBrackets, ImGuiKey_LeftBracket}, {OemCloseBrackets, ImGuiKey_RightBracket},
        {OemPipe, ImGuiKey_Backslash}, {OemSemicolon, ImGuiKey_Semicolon}, {OemQuotes, ImGuiKey_Apostrophe},
        {OemTilde, ImGuiKey_GraveAccent}, {OemComma, ImGuiKey_Comma}, {OemPeriod, ImGuiKey_Period},
        {OemQuestion, ImGuiKey_Slash}, {CapsLock, ImGuiKey_CapsLock}, {PrintScreen, ImGuiKey_PrintScreen},
        {Scroll, ImGuiKey_ScrollLock}, {Pause, ImGuiKey_Pause}, {Insert, ImGuiKey_Insert}, {Home, ImGuiKey_Home},
        {PageUp, ImGuiKey_PageUp}, {Delete, ImGuiKey_Delete}, {End, ImGuiKey_End}, {PageDown, ImGuiKey_PageDown},
        {Right, ImGuiKey_RightArrow}, {Left, ImGuiKey_LeftArrow}, {Down, ImGuiKey_DownArrow}, {Up, ImGuiKey_UpArrow},
        {NumLock, ImGuiKey_NumLock}, {NumPad0, ImGuiKey_Keypad0}, {Decimal, ImGuiKey_KeypadDecimal},
        {OemBackslash, ImGuiKey_Oem102}, {Apps, ImGuiKey_Menu}};
    // clang-format on
    for (const Run& run : kRuns)
        if (key >= run.first && key <= run.last) return ImGuiKey(int(run.to) + int(key) - int(run.first));
    for (const auto& [from, to] : kOthers)
        if (key == from) return to;
    return ImGuiKey_None;
}

class EventFeeder {
public:
    /// `scale` is back-buffer pixels to one of ImGui's units.
    void Feed(const InputEvent& event, float scale) {
        ImGuiIO& io = ImGui::GetIO();
        const auto move = [&](ImGuiMouseSource source) {
            io.AddMouseSourceEvent(source);
            io.AddMousePosEvent(event.pointer.position.x / scale, event.pointer.position.y / scale);
        };
        switch (event.kind) {
            case InputEvent::Kind::Key: FeedKey(event); break;
            case InputEvent::Kind::Text: io.AddInputCharactersUTF8(event.text.c_str()); break;
            case InputEvent::Kind::MouseMove: move(ImGuiMouseSource_Mouse); break;
            case InputEvent::Kind::MouseButton:
                move(ImGuiMouseSource_Mouse);
                io.AddMouseButtonEvent(kButtons[std::size_t(event.button)], event.down);
                break;
            case InputEvent::Kind::MouseWheel: io.AddMouseWheelEvent(-event.wheel.x, event.wheel.y); break;
            case InputEvent::Kind::MouseLeave:
                if (!ImGui::IsAnyMouseDown()) io.AddMousePosEvent(-FLT_MAX, -FLT_MAX);
                break;
            case InputEvent::Kind::Touch:
                // The first finger down is the pointer until it lifts.
                if (touching_ && event.touchId != finger_) break;
                touching_ = event.down;
                finger_ = event.touchId;
                move(ImGuiMouseSource_TouchScreen);
                io.AddMouseButtonEvent(ImGuiMouseButton_Left, event.down);
                break;
            case InputEvent::Kind::Focus:
                io.AddFocusEvent(event.down);
                if (!event.down) held_ = {};
                break;
            default: break;
        }
    }

private:
    static constexpr std::array kButtons{0, 2, 1, 3, 4};

    void FeedKey(const InputEvent& event) {
        constexpr std::array kModifiers{ImGuiMod_Ctrl, ImGuiMod_Shift, ImGuiMod_Alt, ImGuiMod_Super};
        ImGuiIO& io = ImGui::GetIO();
        held_.Set(event.key, event.down);
        for (int i = 0; i < 4; ++i)
            io.AddKeyEvent(kModifiers[i], held_.IsDown(Keys(int(Keys::LeftControl) + i)) ||
                                              held_.IsDown(Keys(int(Keys::RightControl) + i)));
        io.AddKeyEvent(KeyOf(event.layoutKey == Keys::None ? event.key : event.layoutKey), event.down);
    }

    KeyboardState held_;
    bool touching_ = false;
    std::uint64_t finger_ = 0;
};

}  // namespace tessera::imgui
