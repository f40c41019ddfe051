// Makes other people's text safe to show.
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace tessera {

/// Writes control characters, invisible ones and bytes that are not UTF-8 as escapes, as `{:?}` does. Line feeds,
/// quotes and backslashes stay, so it suits a driver's or a library's whole message, and a second use changes nothing.
inline std::string Printable(std::string_view text) {
    const std::string quoted = fmt::format("{:?}", text);
    std::string plain;
    for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
        const char next = quoted[i + 1];
        const bool stays = quoted[i] == '\\' && (next == 'n' || next == '"' || next == '\\');
        plain += !stays ? quoted[i] : next == 'n' ? '\n' : next;
        i += stays;
    }
    return plain;
}

}  // namespace tessera
