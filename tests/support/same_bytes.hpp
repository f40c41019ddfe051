// For tests that hold a picture to one fixed value, on every instruction set and machine.
#pragma once

#include <gtest/gtest.h>

#include "simd/level.hpp"
#include "support/scoped_variable.hpp"
#include "tessera/image.hpp"

namespace tessera::test {

/// FNV-1a.
inline std::uint64_t HashOf(const Image& image) {
    std::uint64_t hash = 0xCBF29CE484222325;
    for (const std::byte byte : std::as_bytes(image.Pixels())) hash = (hash ^ std::uint8_t(byte)) * 0x100000001B3;
    return hash;
}

/// Checks the sum of `hash(seed)` over the seeds. A change of it changes users' pictures, and belongs in the changelog.
template <class Hash>
void ExpectSameBytes(std::uint32_t seeds, std::uint64_t expected, const Hash& hash) {
    for (const simd::Level level : simd::AvailableLevels()) {
        const ScopedVariable cap("TESSERA_SIMD", std::string(simd::NameOf(level)));
        std::uint64_t sum = 0;
        for (std::uint32_t seed = 0; seed < seeds; ++seed) sum += hash(seed);
        EXPECT_EQ(sum, expected) << simd::NameOf(level);
    }
}

}  // namespace tessera::test
