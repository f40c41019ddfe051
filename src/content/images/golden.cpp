#include <cstdlib>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "tessera/testing.hpp"

namespace tessera {
namespace {

namespace fs = std::filesystem;

void SaveBytes(Image image, const fs::path& path) {
    // If this fails, so does Save, with a better message.
    std::error_code ignored;
    fs::create_directories(path.parent_path(), ignored);
    image.MarkAlpha(AlphaMode::Straight);
    WriteFile(path, image.Encode(ImageFileFormat::Png));
}

}  // namespace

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
