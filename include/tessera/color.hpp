// An 8-bit colour.
#pragma once

#include <cstdint>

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

    static const Color Transparent, Black, White, Gray, Red, Green, Lime, Blue, Yellow, Cyan, Magenta, Orange,
        CornflowerBlue;
};

/// Scales all four channels, which fades a premultiplied colour.
TESSERA_API Color operator*(Color color, float scale);

inline constexpr Color Color::Transparent{0, 0, 0, 0};
inline constexpr Color Color::Black{0, 0, 0};
inline constexpr Color Color::White{255, 255, 255};
inline constexpr Color Color::Gray{128, 128, 128};
inline constexpr Color Color::Red{255, 0, 0};
inline constexpr Color Color::Green{0, 128, 0};
inline constexpr Color Color::Lime{0, 255, 0};
inline constexpr Color Color::Blue{0, 0, 255};
inline constexpr Color Color::Yellow{255, 255, 0};
inline constexpr Color Color::Cyan{0, 255, 255};
inline constexpr Color Color::Magenta{255, 0, 255};
inline constexpr Color Color::Orange{255, 165, 0};
inline constexpr Color Color::CornflowerBlue{100, 149, 237};

}  // namespace tessera
