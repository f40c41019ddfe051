#include "platform/presentation_transform.hpp"

#include <algorithm>

namespace tessera::platform {
namespace {

/// `value * numerator / denominator`, to the nearest whole number, and at least 1.
int Scale(int value, int numerator, int denominator) {
    const std::int64_t scaled = (std::int64_t{value} * numerator + denominator / 2) / denominator;
    return int(std::clamp<std::int64_t>(scaled, 1, 1 << 30));
}

Size ShownSize(Size picture, PresentationMode mode, Size window) {
    const Size fullWidth{window.width, Scale(picture.height, window.width, picture.width)};
    const Size fullHeight{Scale(picture.width, window.height, picture.height), window.height};
    const bool windowIsWider =
        std::int64_t{window.width} * picture.height > std::int64_t{picture.width} * window.height;
    const int wholeScale = std::min(window.width / picture.width, window.height / picture.height);

    if (mode == PresentationMode::Stretch) return window;
    if (mode == PresentationMode::Native) return picture;
    if (mode == PresentationMode::Overscan) return windowIsWider ? fullWidth : fullHeight;
    if (mode == PresentationMode::Integer && wholeScale > 0)
        return {picture.width * wholeScale, picture.height * wholeScale};
    return windowIsWider ? fullHeight : fullWidth;
}

glm::dvec2 Extent(Size size) { return {size.width, size.height}; }

}  // namespace

PresentationTransform::PresentationTransform(Size backBuffer, PresentationMode mode, Size pixels, Size points)
    : backBuffer_(backBuffer), pixels_(pixels), points_(points) {
    if (pixels.IsEmpty() || points.IsEmpty()) return;
    const Size shown = ShownSize(backBuffer, mode, pixels);
    destination_ = {(pixels.width - shown.width) / 2, (pixels.height - shown.height) / 2, shown.width, shown.height};
}

bool PresentationTransform::IsWholeScale() const {
    return destination_.width % backBuffer_.width == 0 && destination_.height % backBuffer_.height == 0;
}

PointerPosition PresentationTransform::ToBackBuffer(Vector2 points) const {
    if (destination_.IsEmpty()) return {};
    const glm::dvec2 pixel = glm::dvec2(points) * Extent(pixels_) / Extent(points_);
    const glm::dvec2 shown = pixel - glm::dvec2(destination_.x, destination_.y);
    const Vector2 position = shown * Extent(backBuffer_) / Extent({destination_.width, destination_.height});
    const auto within = [](glm::dvec2 point, Size size) {
        return point.x >= 0 && point.y >= 0 && point.x < size.width && point.y < size.height;
    };
    return {position, within(pixel, pixels_) && within(position, backBuffer_)};
}

Vector2 PresentationTransform::ToWindow(Vector2 backBufferPixels) const {
    if (destination_.IsEmpty()) return Vector2(0);
    const glm::dvec2 shown =
        glm::dvec2(backBufferPixels) * Extent({destination_.width, destination_.height}) / Extent(backBuffer_);
    return (shown + glm::dvec2(destination_.x, destination_.y)) * Extent(points_) / Extent(pixels_);
}

Size FitBackBuffer(Size backBuffer, PresentationMode mode, Size pixels, int largest) {
    if (pixels.IsEmpty()) return backBuffer;
    if (mode == PresentationMode::MatchWindow)
        return {std::min(pixels.width, largest), std::min(pixels.height, largest)};
    if (mode == PresentationMode::FixedHeight)
        backBuffer.width = std::min(Scale(pixels.width, backBuffer.height, pixels.height), largest);
    return backBuffer;
}

}  // namespace tessera::platform
