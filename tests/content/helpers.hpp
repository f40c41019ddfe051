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

/// As a camera saves it, with EXIF that has the orientation as its second entry.
inline ByteVector Photo(const Image& stored, int orientation, bool bigEndian = true) {
    using namespace std::string_view_literals;
    const auto half = [&](int value) { return bigEndian ? Pack(char(value >> 8), char(value)) : Pack(short(value)); };
    const auto word = [&](int value) { return bigEndian ? Pack(half(0), half(value)) : Pack(value); };
    const auto entry = [&](int tag, int value) { return Pack(half(tag), half(3), word(1), half(value), half(0)); };
    const ByteVector exif = Pack("Exif\0\0"sv, bigEndian ? "MM"sv : "II"sv, half(42), word(8), half(2), entry(0x100, 3),
                                 entry(0x112, orientation), 0);
    const ByteVector jpeg = stored.Encode(ImageFileFormat::Jpeg, {.jpegQuality = 100});
    return Pack("\xFF\xD8\xFF\xE1\0"sv, char(2 + exif.size()), exif, std::span(jpeg).subspan(2));
}

inline GraphicsDevice SmallDevice(int width = 16, int height = 16) {
    return GraphicsDevice({.width = width, .height = height, .useEnvironment = false});
}

inline std::ptrdiff_t CountOtherThan(const Image& image, Color color) {
    return std::ssize(image.Pixels()) - std::ranges::count(image.Pixels(), color);
}

}  // namespace tessera::test
