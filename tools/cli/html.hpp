// Pieces of a report that is one HTML file.
#pragma once

#include <fmt/format.h>

#include <span>
#include <string>
#include <string_view>

#include "base/printable.hpp"
#include "tessera/image.hpp"

namespace tessera::cli {

inline std::string EscapeHtml(std::string_view text) {
    std::string html;
    for (const char letter : Printable(text)) {
        html += std::string_view("&<>\"'").find(letter) == text.npos ? std::string(1, letter)
                                                                     : fmt::format("&#{};", int(letter));
    }
    return html;
}

inline std::string EncodeBase64(std::span<const std::byte> bytes) {
    constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const auto at = [&](std::size_t i) { return i < bytes.size() ? unsigned(bytes[i]) : 0; };
    std::string text;
    for (std::size_t bit = 0; bit < bytes.size() * 8; bit += 6)
        text += kDigits[(at(bit / 8) << 8 | at(bit / 8 + 1)) >> (10 - bit % 8) & 63];
    return text.append(-text.size() % 4, '=');
}

inline std::string Figure(std::string_view caption, const Image& image) {
    return fmt::format("<figure><figcaption>{0}</figcaption><img alt='{0}' src='data:image/png;base64,{1}'></figure>",
                       caption, EncodeBase64(image.Encode(ImageFileFormat::Png)));
}

}  // namespace tessera::cli
