#include <algorithm>
#include <cstdlib>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "tessera/testing.hpp"

namespace tessera {
namespace {

namespace fs = std::filesystem;

int Difference(Color a, Color b) {
    return std::max({std::abs(a.r - b.r), std::abs(a.g - b.g), std::abs(a.b - b.b), std::abs(a.a - b.a)});
}

bool SameSize(const Image& a, const Image& b) { return a.Width() == b.Width() && a.Height() == b.Height(); }

void SaveBytes(Image image, const fs::path& path) {
    // If this fails, so does Save, with a better message.
    std::error_code ignored;
    fs::create_directories(path.parent_path(), ignored);
    image.MarkAlpha(AlphaMode::Straight);
    WriteFile(path, image.Encode(ImageFileFormat::Png));
}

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

ImageComparison MatchGolden(const Image& actual, const fs::path& golden, const GoldenOptions& options) {
    Image expected;
    ImageComparison result;
    try {
        expected = Image::FromFile(golden);
        result = CompareImages(expected, actual, options.tolerance);
        result.message = fmt::format("{:?}: {}", PathToText(golden), result.message);
    } catch (const LoadError& error) {
        result.message = error.what();
    }

    const char* approve = std::getenv("TESSERA_APPROVE");
    if (!result && approve && std::string_view(approve) == "1") {
        SaveBytes(actual, golden);
        result = {.passed = true, .message = fmt::format("{:?}: approved", PathToText(golden))};
    }

    const fs::path stem = (options.outputFolder.empty() ? golden.parent_path() : options.outputFolder) / golden.stem();
    const fs::path actualPath = fs::path(stem) += ".actual.png", diffPath = fs::path(stem) += ".diff.png";
    std::error_code ignored;
    for (const fs::path& stale : {actualPath, diffPath}) fs::remove(stale, ignored);
    if (!result) {
        SaveBytes(actual, actualPath);
        if (!expected.Pixels().empty()) SaveBytes(DifferenceImage(expected, actual, options.tolerance), diffPath);
        result.message +=
            fmt::format(". See {:?}, and run with TESSERA_APPROVE=1 to accept it", PathToText(actualPath));
    }
    return result;
}

}  // namespace tessera
