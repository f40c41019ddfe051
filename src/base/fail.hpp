// Throws an error with a formatted message.
#pragma once

#include <fmt/format.h>

#include "tessera/errors.hpp"

namespace tessera {

/// Write text from users with `{:?}`, which quotes and escapes it.
template <class ErrorType, class... Arguments>
[[noreturn]] void Fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    throw ErrorType(fmt::vformat(format, fmt::make_format_args(arguments...)));
}

}  // namespace tessera
