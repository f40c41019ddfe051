// What the tests of files share.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>

#include "support/pack.hpp"
#include "support/scratch_folder.hpp"
#include "support/test_data.hpp"
#include "tessera/tessera.hpp"

namespace tessera::test {

namespace fs = std::filesystem;
using ByteVector = std::vector<std::byte>;

/// Matches a function that throws a LoadError with `text` in its message.
inline auto FailsWith(const std::string& text) { return testing::ThrowsMessage<LoadError>(testing::HasSubstr(text)); }

/// Under a folder of the test data, sorted. It fails the test if there are none.
inline std::vector<fs::path> DataFiles(const fs::path& folder, const std::vector<fs::path>& extensions) {
    std::vector<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator(TestDataFolder() / folder)) {
        if (std::ranges::count(extensions, entry.path().extension()) > 0) files.push_back(entry.path());
    }
    EXPECT_FALSE(files.empty()) << folder;
    std::ranges::sort(files);
    return files;
}

inline GraphicsDevice SmallDevice(int width = 16, int height = 16) {
    return GraphicsDevice({.width = width, .height = height, .useEnvironment = false});
}

inline std::ptrdiff_t CountOtherThan(const Image& image, Color color) {
    return std::ssize(image.Pixels()) - std::ranges::count(image.Pixels(), color);
}

}  // namespace tessera::test
