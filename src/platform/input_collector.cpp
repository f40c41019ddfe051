#include "platform/input_collector.hpp"

#include <algorithm>

void tessera::InputState::ForgetChanges() {
    keyboard.ForgetChanges();
    mouse.ForgetChanges();
    mouse.wheel = Vector2(0);
    std::erase_if(touches, [](const Touch& touch) { return touch.ended; });
    for (Touch& touch : touches) touch.began = false;
    for (GamePadState& pad : gamePads) pad.ForgetChanges();
    text.clear();
    closeRequested = false;
    events.clear();
}

namespace tessera::platform {

void InputCollector::Add(InputEvent event) {
    const std::lock_guard lock(mutex_);
    Apply(event);
    auto& events = next_.events;
    if (events.size() == kMaxEvents) events.erase(events.begin(), events.begin() + kMaxEvents / 2);
    events.push_back(std::move(event));
    hasNews_ = true;
}

void InputCollector::Apply(const InputEvent& event) {
    using enum InputEvent::Kind;
    switch (event.kind) {
        case Key:
            if (event.key != Keys::None) next_.keyboard.Set(event.key, event.down);
            break;
        case Text: next_.text += event.text; break;
        case MouseButton: next_.mouse.Set(event.button, event.down); [[fallthrough]];
        case MouseMove:
            next_.mouse.position = event.pointer.position;
            next_.mouse.inside = true;
            break;
        case MouseWheel: next_.mouse.wheel += event.wheel; break;
        case MouseLeave: next_.mouse.inside = false; break;
        case Touch: {
            auto touch = std::ranges::find_if(
                next_.touches, [&](const auto& known) { return known.id == event.touchId && !known.ended; });
            if (touch == next_.touches.end()) {
                if (!event.down || next_.touches.size() == kMaxEvents) break;
                touch = next_.touches.insert(touch, {.id = event.touchId, .began = true});
            }
            touch->position = event.pointer.position;
            touch->ended = !event.down;
            break;
        }
        case Close: next_.closeRequested = true; break;
        case Focus:
        case Resize: break;
    }
}

bool InputCollector::HasNews() const {
    const std::lock_guard lock(mutex_);
    return hasNews_;
}

const InputState& InputCollector::Take(const PresentationTransform& transform) {
    const std::lock_guard lock(mutex_);
    taken_ = next_;
    const auto map = [&](PointerPosition& pointer) { pointer = transform.ToBackBuffer(pointer.position); };
    map(taken_.mouse);
    taken_.mouse.inside &= next_.mouse.inside;
    std::ranges::for_each(taken_.touches, map);
    for (InputEvent& event : taken_.events) {
        using enum InputEvent::Kind;
        if (event.kind == MouseMove || event.kind == MouseButton || event.kind == Touch) map(event.pointer);
    }

    next_.ForgetChanges();
    hasNews_ = false;
    return taken_;
}

}  // namespace tessera::platform
