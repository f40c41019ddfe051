// Builds a binary file from values.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "tessera/resource.hpp"

namespace tessera::test {

/// The values' bytes, one after another. A range gives its elements.
template <class... Values>
std::vector<std::byte> Pack(const Values&... values) {
    std::vector<std::byte> bytes;
    const auto add = [&]<class Value>(const Value& value) {
        std::span<const std::byte> own = std::as_bytes(std::span(&value, 1));
        if constexpr (DataRange<Value>) own = DataSource(value).bytes;
        bytes.insert(bytes.end(), own.begin(), own.end());
    };
    (add(values), ...);
    return bytes;
}

}  // namespace tessera::test
