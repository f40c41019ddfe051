// An 8-bit colour.
#pragma once

#include <cstdint>

#include "tessera/color_names.hpp"
#include "tessera/math.hpp"

namespace tessera {

/// The bytes R, G, B, A in memory. The default blend state expects premultiplied alpha.
struct Color {
    std::uint8_t r = 0, g = 0, b = 0, a = 255;

    /// Clamps to 0..1 and rounds to the nearest byte, ties to even.
    TESSERA_API static Color FromVector(Vector4 color);
    /// Multiplies the colour by its alpha, rounding down as XNA does.
    static constexpr Color FromNonPremultiplied(Color straight) {
        const auto scaled = [&](int channel) { return std::uint8_t(channel * straight.a / 255); };
        return {scaled(straight.r), scaled(straight.g), scaled(straight.b), straight.a};
    }
    Vector4 ToVector() const { return Vector4(r, g, b, a) / 255.0f; }
    bool operator==(const Color&) const = default;
    /// From `from` at 0 to `to` at 1, rounding down as XNA does. `amount` is clamped.
    TESSERA_API static Color Lerp(Color from, Color to, float amount);

    static const Color Transparent;
#define TESSERA_COLOR(name, rgb) static const Color name;
    TESSERA_NAMED_COLORS(TESSERA_COLOR)
#undef TESSERA_COLOR
};

/// Scales all four channels, which fades a premultiplied colour.
TESSERA_API Color operator*(Color color, float scale);

inline constexpr Color Color::Transparent{0, 0, 0, 0};
#define TESSERA_COLOR(name, rgb) \
    inline constexpr Color Color::name{(rgb) / 0x10000, (rgb) / 0x100 % 0x100, (rgb) % 0x100};
TESSERA_NAMED_COLORS(TESSERA_COLOR)
#undef TESSERA_COLOR

}  // namespace tessera
