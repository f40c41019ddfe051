// Reads and writes whole files.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tessera {

inline constexpr std::size_t kMaxFileBytes = std::size_t{1} << 30;

/// Throws LoadError, naming the file, if it cannot be read or is longer than `maxBytes`.
std::vector<std::byte> ReadFile(const std::filesystem::path& path, std::size_t maxBytes = kMaxFileBytes);

/// The bytes as text, without a UTF-8 byte-order mark.
std::string_view AsText(std::span<const std::byte> bytes);

/// Replaces the file whole or not at all, keeping its permissions and any link to it. Throws Error, naming the file.
void WriteFile(const std::filesystem::path& path, std::span<const std::byte> bytes);
inline void WriteFile(const std::filesystem::path& path, std::string_view text) {
    WriteFile(path, std::as_bytes(std::span(text)));
}

/// Paths are UTF-8 in messages and in files, on every system.
std::string PathToText(const std::filesystem::path& path);
std::filesystem::path PathFromText(std::string_view text);

}  // namespace tessera
