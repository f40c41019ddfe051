// A folder for one test's files.
#pragma once

#include <filesystem>
#include <random>
#include <string>

#include "base/files.hpp"

namespace tessera::test {

/// Its name has a space and an accent, as users' folders do. It is removed with all that it holds.
class ScratchFolder {
public:
    ScratchFolder() { std::filesystem::create_directories(path_); }
    ScratchFolder(const ScratchFolder&) = delete;
    ~ScratchFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    const std::filesystem::path& Path() const { return path_; }
    std::filesystem::path operator/(std::string_view name) const { return path_ / PathFromText(name); }

    /// `contents` is text or bytes.
    std::filesystem::path Write(std::string_view name, const auto& contents) const {
        std::filesystem::path file = *this / name;
        std::filesystem::create_directories(file.parent_path());
        WriteFile(file, contents);
        return file;
    }

private:
    std::filesystem::path path_ =
        std::filesystem::temp_directory_path() / PathFromText("tessera é " + std::to_string(std::random_device()()));
};

}  // namespace tessera::test
