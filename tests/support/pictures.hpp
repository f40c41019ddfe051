// Assertions about pictures. Use each as EXPECT_TRUE(...), which then prints what is wrong.
#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <ostream>
#include <string>
#include <string_view>

#include "tessera/image.hpp"

namespace tessera {

void PrintTo(Color color, std::ostream* out);
void PrintTo(const Rect& rect, std::ostream* out);
void PrintTo(const Viewport& viewport, std::ostream* out);

namespace test {

/// One letter a pixel: `.` Black, ` ` Transparent, `W` White, `R` Red, `G` Lime, `B` Blue, `Y` Yellow, `C` Cyan,
/// `M` Magenta, and `?` for anything else.
std::string AsLetters(const Image& image);
int Count(const Image& image, Color color);

/// No channel is off by more than `tolerance`.
testing::AssertionResult IsNear(Color actual, Color expected, int tolerance = 1);
testing::AssertionResult IsSame(const Image& actual, const Image& expected, int tolerance = 0);
testing::AssertionResult IsAll(const Image& image, Color color, int tolerance = 0);
/// The pixels that have this colour are exactly those of the rectangle.
testing::AssertionResult Covers(const Image& image, const Rect& rect, Color color);
/// The whole picture, in the letters of AsLetters.
testing::AssertionResult LooksLike(const Image& image, std::initializer_list<std::string_view> rows);

}  // namespace test
}  // namespace tessera
