// Golden-image tests, for any test framework: `EXPECT_TRUE(result) << result.message`.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include "tessera/image.hpp"

namespace tessera {

/// By default, none.
struct ImageTolerance {
    /// A pixel differs if any of its four bytes is off by more than this.
    int channel = 0;
    /// So many pixels may differ.
    std::size_t pixels = 0;
};

struct ImageComparison {
    bool passed = false;
    std::size_t differingPixels = 0;
    /// The largest difference in any byte.
    int maxDifference = 0;
    /// One line for people.
    std::string message{};

    explicit operator bool() const { return passed; }
};

/// Compares the bytes as they are, whatever the alpha modes. Pictures of different sizes never pass.
TESSERA_API ImageComparison CompareImages(const Image& expected, const Image& actual,
                                          const ImageTolerance& tolerance = {});
/// `expected` in dim grey, with the pixels that differ in red, and those within the tolerance in yellow.
TESSERA_API Image DifferenceImage(const Image& expected, const Image& actual, const ImageTolerance& tolerance = {});

struct GoldenOptions {
    ImageTolerance tolerance{};
    /// Where a failure leaves NAME.actual.png and NAME.diff.png; by default, beside the golden file.
    std::filesystem::path outputFolder{};
};

/// Compares with the PNG at `golden`, which holds the bytes with no conversion of alpha. A missing file fails. With
/// TESSERA_APPROVE=1 in the environment, a picture that would fail becomes the golden one, and passes.
TESSERA_API ImageComparison MatchGolden(const Image& actual, const std::filesystem::path& golden,
                                        const GoldenOptions& options = {});

}  // namespace tessera
