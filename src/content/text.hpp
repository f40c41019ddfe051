// Cuts lines and fields from a text file.
#pragma once

#include <algorithm>
#include <string_view>

namespace tessera::content {

inline constexpr std::string_view kBlanks = " \t\r\n";

inline std::string_view Trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
    return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

/// Removes from `text`, and returns, what comes before the first of `ends`.
inline std::string_view TakeUntil(std::string_view& text, std::string_view ends) {
    const std::string_view taken = text.substr(0, text.find_first_of(ends));
    text.remove_prefix(std::min(taken.size() + 1, text.size()));
    return taken;
}

}  // namespace tessera::content
