#include "tessera/color.hpp"

#include <algorithm>
#include <cmath>

namespace tessera {
namespace {

/// NaN becomes 0.
float ClampToByte(float value) { return value > 0 ? std::min(value, 255.0f) : 0; }

}  // namespace

Color Color::FromVector(Vector4 color) {
    const auto byte = [](float channel) { return std::uint8_t(std::lrint(ClampToByte(channel * 255))); };
    return {byte(color.x), byte(color.y), byte(color.z), byte(color.w)};
}

Color operator*(Color color, float scale) {
    const auto scaled = [&](float channel) { return std::uint8_t(ClampToByte(channel * scale)); };
    return {scaled(color.r), scaled(color.g), scaled(color.b), scaled(color.a)};
}

}  // namespace tessera
