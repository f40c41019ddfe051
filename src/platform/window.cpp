#include "platform/window.hpp"

namespace tessera::platform {

const InputState& Window::PollInput(std::chrono::milliseconds wait) {
    Pump(wait);
    return input_.Take(Transform());
}

void Window::SetContent(Size backBuffer, PresentationMode mode) {
    // A program that draws only when something happens must fill its new back buffer.
    if (backBuffer != content_ || mode != mode_) input_.Add({.kind = InputEvent::Kind::Resize});
    content_ = backBuffer;
    mode_ = mode;
}

PresentationTransform Window::Transform() const { return {content_, mode_, GetPixelSize(), GetSize()}; }

}  // namespace tessera::platform
