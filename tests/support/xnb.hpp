// Builds small XNB files.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "support/pack.hpp"

namespace tessera::test {

/// Text of up to 16,383 bytes, after its length.
inline std::vector<std::byte> Counted(std::string_view text) {
    const auto low = std::uint8_t(text.size() & 0x7F), high = std::uint8_t(text.size() >> 7);
    return high == 0 ? Pack(low, text) : Pack(std::uint8_t(low | 0x80), high, text);
}

/// An object starts with its reader's place in `readers`, counted from 1.
inline std::vector<std::byte> Xnb(std::initializer_list<std::string_view> readers, int sharedResources,
                                  const std::vector<std::byte>& objects) {
    std::vector<std::byte> payload = Pack(std::uint8_t(readers.size()));
    for (const std::string_view reader : readers) payload = Pack(payload, Counted(reader), /*version*/ 0);
    payload = Pack(payload, std::uint8_t(sharedResources), objects);
    return Pack(std::string_view("XNBw\5\0", 6), int(10 + payload.size()), payload);
}

}  // namespace tessera::test
