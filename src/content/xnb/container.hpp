// The wrapping of an XNB file.
#pragma once

#include <vector>

#include "base/byte_reader.hpp"

namespace tessera::content::xnb {

inline bool IsXnb(Bytes file) { return AsChars(file).starts_with("XNB"); }

/// Checks the header, and gives what follows it, decompressed.
std::vector<std::byte> Unpack(Bytes file);

// Each gives exactly `size` bytes, or throws LoadError.
std::vector<std::byte> DecompressLzx(Bytes packed, std::size_t size);
std::vector<std::byte> DecompressLz4(Bytes packed, std::size_t size);

}  // namespace tessera::content::xnb
