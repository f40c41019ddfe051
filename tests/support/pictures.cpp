#include "support/pictures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

namespace tessera {

void PrintTo(Color color, std::ostream* out) {
    *out << fmt::format("({}, {}, {}, {})", color.r, color.g, color.b, color.a);
}

void PrintTo(const Rect& rect, std::ostream* out) {
    *out << fmt::format("({}, {}, {}, {})", rect.x, rect.y, rect.width, rect.height);
}

void PrintTo(const Viewport& viewport, std::ostream* out) {
    PrintTo(viewport.Bounds(), out);
    *out << fmt::format(" from {} to {}", viewport.minDepth, viewport.maxDepth);
}

namespace test {
namespace {

using testing::AssertionFailure;
using testing::AssertionResult;
using testing::AssertionSuccess;
using testing::PrintToString;

int Distance(Color a, Color b) {
    return std::max({std::abs(a.r - b.r), std::abs(a.g - b.g), std::abs(a.b - b.b), std::abs(a.a - b.a)});
}

char LetterOf(Color color) {
    constexpr std::pair<Color, char> kLetters[] = {
        {Color::Black, '.'}, {Color::Transparent, ' '}, {Color::White, 'W'}, {Color::Red, 'R'},    {Color::Lime, 'G'},
        {Color::Blue, 'B'},  {Color::Yellow, 'Y'},      {Color::Cyan, 'C'},  {Color::Magenta, 'M'}};
    for (const auto& [known, letter] : kLetters)
        if (known == color) return letter;
    return '?';
}

/// `isRight` takes x, y and the pixel.
template <class IsRight>
AssertionResult EveryPixel(const Image& image, IsRight isRight) {
    int wrong = 0;
    std::string first;
    for (int y = 0; y < image.Height(); ++y)
        for (int x = 0; x < image.Width(); ++x)
            if (!isRight(x, y, image.At(x, y)) && wrong++ == 0)
                first = fmt::format("({}, {}), which is {}", x, y, PrintToString(image.At(x, y)));
    if (wrong == 0) return AssertionSuccess();
    return AssertionFailure() << wrong << " pixels are wrong, first " << first << "\n"
                              << (image.Width() <= 64 && image.Height() <= 64 ? AsLetters(image) : "");
}

}  // namespace

std::string AsLetters(const Image& image) {
    std::string letters;
    for (int y = 0; y < image.Height(); ++y) {
        for (int x = 0; x < image.Width(); ++x) letters += LetterOf(image.At(x, y));
        letters += '\n';
    }
    return letters;
}

int Count(const Image& image, Color color) { return int(std::ranges::count(image.Pixels(), color)); }

AssertionResult IsNear(Color actual, Color expected, int tolerance) {
    if (Distance(actual, expected) <= tolerance) return AssertionSuccess();
    return AssertionFailure() << PrintToString(actual) << " is not within " << tolerance << " of "
                              << PrintToString(expected);
}

AssertionResult IsSame(const Image& actual, const Image& expected, int tolerance) {
    if (actual.Width() != expected.Width() || actual.Height() != expected.Height())
        return AssertionFailure() << fmt::format("the picture is {} x {}, not {} x {}", actual.Width(), actual.Height(),
                                                 expected.Width(), expected.Height());
    return EveryPixel(actual,
                      [&](int x, int y, Color pixel) { return Distance(pixel, expected.At(x, y)) <= tolerance; });
}

AssertionResult IsAll(const Image& image, Color color, int tolerance) {
    return EveryPixel(image, [&](int, int, Color pixel) { return Distance(pixel, color) <= tolerance; });
}

AssertionResult Covers(const Image& image, const Rect& rect, Color color) {
    if (!rect.IsEmpty() && Intersect(rect, {0, 0, image.Width(), image.Height()}) != rect)
        return AssertionFailure() << PrintToString(rect) << " leaves the picture";
    return EveryPixel(
        image, [&](int x, int y, Color pixel) { return (pixel == color) != Intersect(rect, {x, y, 1, 1}).IsEmpty(); });
}

AssertionResult LooksLike(const Image& image, std::initializer_list<std::string_view> rows) {
    std::string expected;
    for (const std::string_view row : rows) (expected += row) += '\n';
    if (AsLetters(image) == expected) return AssertionSuccess();
    return AssertionFailure() << "the picture is\n" << AsLetters(image) << "and not\n" << expected;
}

}  // namespace test
}  // namespace tessera
