// Numbers in options.
#pragma once

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <concepts>

#include "command.hpp"

namespace tessera::cli {

/// True if all of `text` is a finite number.
template <class Number>
bool Parse(std::string_view text, Number& number, auto... base) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
    return error == std::errc() && end == text.data() + text.size() && std::isfinite(number);
}

/// For `transform`. CLI11's own Range lets NaN through, and CLI11 takes a leading zero for octal.
template <class Number>
CLI::Validator Between(Number least, Number most) {
    const auto check = [=](std::string& text) {
        Number number{};
        if (!Parse(text, number) || number < least || number > most) {
            return fmt::format("{:?} is not a {}number from {} to {}", text, std::integral<Number> ? "whole " : "",
                               least, most);
        }
        text = fmt::to_string(number);
        return std::string();
    };
    return {check, ""};
}

/// Two numbers with one of `separators` between them.
template <class Number>
std::pair<Number, Number> ParsePair(const std::string& option, std::string_view text, std::string_view separators) {
    std::pair<Number, Number> pair;
    const std::size_t split = text.find_first_of(separators);
    if (split == text.npos || !Parse(text.substr(0, split), pair.first) ||
        !Parse(text.substr(split + 1), pair.second)) {
        throw CLI::ValidationError(option, fmt::format("{:?} is not two numbers, such as 12{}34", text, separators[0]));
    }
    return pair;
}

}  // namespace tessera::cli
