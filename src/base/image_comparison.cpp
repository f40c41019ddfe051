#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "tessera/testing.hpp"

namespace tessera {
namespace {

int Difference(Color a, Color b) {
    return std::max({std::abs(a.r - b.r), std::abs(a.g - b.g), std::abs(a.b - b.b), std::abs(a.a - b.a)});
}

bool SameSize(const Image& a, const Image& b) { return a.Width() == b.Width() && a.Height() == b.Height(); }

}  // namespace

ImageComparison CompareImages(const Image& expected, const Image& actual, const ImageTolerance& tolerance) {
    if (!SameSize(expected, actual)) {
        return {.differingPixels = std::max(expected.Pixels().size(), actual.Pixels().size()),
                .maxDifference = 255,
                .message = fmt::format("the size is {}x{}, not {}x{}", actual.Width(), actual.Height(),
                                       expected.Width(), expected.Height())};
    }
    ImageComparison result;
    std::size_t first = 0;
    for (std::size_t i = 0; i < actual.Pixels().size(); ++i) {
        const int difference = Difference(expected.Pixels()[i], actual.Pixels()[i]);
        result.maxDifference = std::max(result.maxDifference, difference);
        if (difference > tolerance.channel && result.differingPixels++ == 0) first = i;
    }
    result.passed = result.differingPixels <= tolerance.pixels;
    if (result.maxDifference == 0) {
        result.message = "identical";
    } else if (result.differingPixels == 0) {
        result.message = fmt::format("within {}", result.maxDifference);
    } else {
        result.message =
            fmt::format("{} of {} pixels differ, by up to {}; the first is ({}, {})", result.differingPixels,
                        actual.Pixels().size(), result.maxDifference, first % actual.Width(), first / actual.Width());
    }
    return result;
}

Image DifferenceImage(const Image& expected, const Image& actual, const ImageTolerance& tolerance) {
    Image picture(std::max(expected.Width(), actual.Width()), std::max(expected.Height(), actual.Height()), Color::Red);
    for (int y = 0; y < std::min(expected.Height(), actual.Height()); ++y) {
        for (int x = 0; x < std::min(expected.Width(), actual.Width()); ++x) {
            const Color color = expected.At(x, y);
            const int difference = Difference(color, actual.At(x, y));
            if (difference > tolerance.channel) continue;
            const auto grey = std::uint8_t((color.r + color.g + color.b) / 8);
            picture.Pixels()[std::size_t(y) * picture.Width() + x] =
                difference > 0 ? Color::Yellow : Color{grey, grey, grey};
        }
    }
    return picture;
}

}  // namespace tessera
