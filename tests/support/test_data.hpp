// Finds the public test files, which are not part of the project.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

namespace tessera::test {

/// Empty if TESSERA_TEST_DATA is not set.
inline std::filesystem::path TestDataFolder() {
    const char* folder = std::getenv("TESSERA_TEST_DATA");
    return folder ? folder : "";
}

}  // namespace tessera::test

#define TESSERA_NEEDS_TEST_DATA() \
    if (::tessera::test::TestDataFolder().empty()) GTEST_SKIP() << "TESSERA_TEST_DATA is not set"
