#include "platform/sdl_input.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "platform/x11_click_echoes.hpp"

namespace tessera::platform {
namespace {

using Kind = InputEvent::Kind;

static_assert(int(Keys::Apps) == SDL_SCANCODE_APPLICATION && int(Keys::RightWindows) == SDL_SCANCODE_RGUI);
static_assert(int(Buttons::DPadRight) == SDL_GAMEPAD_BUTTON_DPAD_RIGHT);

InputEvent ToKeyEvent(const SDL_KeyboardEvent& event) {
    const Keys key = event.scancode <= SDL_SCANCODE_RGUI ? Keys(event.scancode) : Keys::None;
    const bool isLetter = event.key >= SDLK_A && event.key <= SDLK_Z;
    const Keys layoutKey = isLetter ? Keys(int(Keys::A) + event.key - SDLK_A) : key;
    return {.kind = Kind::Key, .down = event.down, .key = key, .layoutKey = layoutKey, .repeat = event.repeat};
}

void SetAxis(GamePadState& pad, int axis, Sint16 raw) {
    const float value = std::max(float(raw) / SDL_JOYSTICK_AXIS_MAX, -1.0F);
    switch (axis) {
        case SDL_GAMEPAD_AXIS_LEFTX: pad.leftStick.x = value; break;
        case SDL_GAMEPAD_AXIS_LEFTY: pad.leftStick.y = -value; break;
        case SDL_GAMEPAD_AXIS_RIGHTX: pad.rightStick.x = value; break;
        case SDL_GAMEPAD_AXIS_RIGHTY: pad.rightStick.y = -value; break;
        case SDL_GAMEPAD_AXIS_LEFT_TRIGGER: pad.leftTrigger = value; break;
        case SDL_GAMEPAD_AXIS_RIGHT_TRIGGER: pad.rightTrigger = value; break;
        default: break;
    }
}

/// What an unplugged pad leaves: its buttons are released, so that none sticks.
void Disconnect(GamePadState& pad) {
    for (int button = 0; button <= int(Buttons::DPadRight); ++button) pad.Set(Buttons(button), false);
    pad = {ButtonStates<Buttons>(pad)};
}

}  // namespace

SdlInput::SdlInput(SDL_Window* window, InputCollector& collector) : window_(window), collector_(collector) {
    CheckSdl(TESSERA_SDL(AddEventWatch)(Watch, this), "watching events");
}

SdlInput::~SdlInput() {
    TESSERA_SDL(RemoveEventWatch)(Watch, this);
    for (SDL_Gamepad* pad : gamePads_)
        if (pad) TESSERA_SDL(CloseGamepad)(pad);
    if (hasGamePads_) TESSERA_SDL(QuitSubSystem)(SDL_INIT_GAMEPAD);
}

void SdlInput::UpdateGamePads() {
    if (!gamePadsChanged_.exchange(false)) return;
    // Not sooner, since it can be slow. A machine that cannot list gamepads has none.
    hasGamePads_ = hasGamePads_ || TESSERA_SDL(InitSubSystem)(SDL_INIT_GAMEPAD);
    if (!hasGamePads_) return;
    for (int slot = 0; slot < kMaxGamePads; ++slot) {
        if (!gamePads_[slot] || TESSERA_SDL(GamepadConnected)(gamePads_[slot])) continue;
        TESSERA_SDL(CloseGamepad)(std::exchange(gamePads_[slot], nullptr));
        gamePadIds_[slot] = 0;
        collector_.EditGamePad(slot, Disconnect);
    }
    int count = 0;
    const SdlMemory<SDL_JoystickID> ids(TESSERA_SDL(GetGamepads)(&count));
    for (const SDL_JoystickID id : std::span(ids.get(), count)) {
        const auto slot = int(std::ranges::find(gamePads_, nullptr) - gamePads_.begin());
        if (slot == kMaxGamePads || std::count(gamePadIds_.begin(), gamePadIds_.end(), id)) continue;
        gamePadIds_[slot] = id;
        gamePads_[slot] = TESSERA_SDL(OpenGamepad)(id);
        if (gamePads_[slot]) collector_.EditGamePad(slot, [](GamePadState& pad) { pad.connected = true; });
        else gamePadIds_[slot] = 0;
    }
}

bool SdlInput::Watch(void* self, SDL_Event* event) {
    auto& input = *static_cast<SdlInput*>(self);
    if (event->type == SDL_EVENT_QUIT) input.collector_.Add({.kind = Kind::Close});
    else if (event->type >= SDL_EVENT_GAMEPAD_AXIS_MOTION && event->type <= SDL_EVENT_GAMEPAD_REMOVED)
        input.OnGamePadEvent(*event);
    else if (TESSERA_SDL(GetWindowFromEvent)(event) == input.window_) input.OnWindowEvent(*event);
    return true;
}

void SdlInput::OnGamePadEvent(const SDL_Event& event) {
    if (event.type == SDL_EVENT_GAMEPAD_ADDED || event.type == SDL_EVENT_GAMEPAD_REMOVED) {
        gamePadsChanged_ = true;
        return;
    }
    const auto slot = int(std::find(gamePadIds_.begin(), gamePadIds_.end(), event.gdevice.which) - gamePadIds_.begin());
    if (slot == kMaxGamePads) return;
    collector_.EditGamePad(slot, [&](GamePadState& pad) {
        if (event.type == SDL_EVENT_GAMEPAD_AXIS_MOTION) SetAxis(pad, event.gaxis.axis, event.gaxis.value);
        else if (event.gbutton.button <= int(Buttons::DPadRight))
            pad.Set(Buttons(event.gbutton.button), event.gbutton.down);
    });
}

void SdlInput::OnWindowEvent(const SDL_Event& event) {
    switch (event.type) {
        case SDL_EVENT_KEY_DOWN:
        case SDL_EVENT_KEY_UP: return collector_.Add(ToKeyEvent(event.key));
        case SDL_EVENT_TEXT_INPUT: return collector_.Add({.kind = Kind::Text, .text = event.text.text});
        case SDL_EVENT_MOUSE_MOTION:
            return collector_.Add({.kind = Kind::MouseMove, .pointer = {{event.motion.x, event.motion.y}}});
        case SDL_EVENT_MOUSE_BUTTON_DOWN:
        case SDL_EVENT_MOUSE_BUTTON_UP:
            if (event.button.button > SDL_BUTTON_X2 || TakeClickEcho(event.button.button)) return;
            return collector_.Add({.kind = Kind::MouseButton,
                                   .down = event.button.down,
                                   .button = MouseButton(event.button.button - SDL_BUTTON_LEFT),
                                   .pointer = {{event.button.x, event.button.y}}});
        case SDL_EVENT_MOUSE_WHEEL:
            return collector_.Add({.kind = Kind::MouseWheel, .wheel = {event.wheel.x, event.wheel.y}});
        case SDL_EVENT_WINDOW_MOUSE_LEAVE: return collector_.Add({.kind = Kind::MouseLeave});
        case SDL_EVENT_FINGER_DOWN:
        case SDL_EVENT_FINGER_MOTION:
        case SDL_EVENT_FINGER_UP:
        case SDL_EVENT_FINGER_CANCELED: {
            glm::ivec2 size{0};
            TESSERA_SDL(GetWindowSize)(window_, &size.x, &size.y);
            return collector_.Add({.kind = Kind::Touch,
                                   .down = event.type == SDL_EVENT_FINGER_DOWN || event.type == SDL_EVENT_FINGER_MOTION,
                                   .pointer = {Vector2(event.tfinger.x, event.tfinger.y) * Vector2(size)},
                                   .touchId = event.tfinger.fingerID});
        }
        case SDL_EVENT_WINDOW_FOCUS_GAINED:
        case SDL_EVENT_WINDOW_FOCUS_LOST:
            return collector_.Add({.kind = Kind::Focus, .down = event.type == SDL_EVENT_WINDOW_FOCUS_GAINED});
        case SDL_EVENT_WINDOW_EXPOSED:
        case SDL_EVENT_WINDOW_RESTORED:
        case SDL_EVENT_WINDOW_MINIMIZED:
        case SDL_EVENT_WINDOW_PIXEL_SIZE_CHANGED:
        case SDL_EVENT_WINDOW_DISPLAY_SCALE_CHANGED: exposed_ = true; return collector_.Add({.kind = Kind::Resize});
        case SDL_EVENT_WINDOW_CLOSE_REQUESTED: return collector_.Add({.kind = Kind::Close});
        default: return;
    }
}

}  // namespace tessera::platform
