// What the fuzzers feed: each parser that Tessera has, and the API itself.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "base/byte_reader.hpp"

namespace tessera::fuzz {

using ByteVector = std::vector<std::byte>;

/// What a mutation must keep if the input is to get past the first check.
enum class Shape { Plain, Text, Spirv, Xnb };

struct Target {
    std::string_view name;
    /// Loads the input and uses what it holds. Bad input throws one of Tessera's errors, and anything else is a fault.
    void (*run)(Bytes input);
    /// Inputs that load. There are more with TESSERA_TEST_DATA.
    std::vector<ByteVector> (*seeds)();
    Shape shape = Shape::Plain;
};

std::span<const Target> Targets();

// The seeds of each kind of file.
std::vector<ByteVector> PictureSeeds();
std::vector<ByteVector> DdsSeeds();
std::vector<ByteVector> XnbSeeds();
std::vector<ByteVector> BmFontSeeds();
std::vector<ByteVector> GltfSeeds();
std::vector<ByteVector> EffectSeeds();

}  // namespace tessera::fuzz
