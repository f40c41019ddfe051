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

Color Color::Lerp(Color from, Color to, float amount) {
    const int share = amount > 0 ? int(std::min(amount, 1.0f) * 65536) : 0;
    const auto mixed = [&](int a, int b) { return std::uint8_t(a + ((b - a) * share >> 16)); };
    return {mixed(from.r, to.r), mixed(from.g, to.g), mixed(from.b, to.b), mixed(from.a, to.a)};
}

Color operator*(Color color, float scale) {
    const auto scaled = [&](float channel) { return std::uint8_t(ClampToByte(channel * scale)); };
    return {scaled(color.r), scaled(color.g), scaled(color.b), scaled(color.a)};
}

}  // namespace tessera
