// Keeps exceptions from crossing into C.
#pragma once

#include <exception>

#include "tessera/errors.hpp"
#include "tessera/tessera.h"

namespace tessera::c_api {

/// Inside a handler: remembers the message, and gives the code.
TesseraResult CurrentFailure() noexcept;

template <class Call>
TesseraResult Guarded(Call call) noexcept {
    try {
        call();
        return TESSERA_OK;
    } catch (const std::exception&) {
        return CurrentFailure();
    }
}

template <class T>
T* NotNull(T* pointer) {
    if (!pointer) throw ArgumentError("a pointer that is needed is null");
    return pointer;
}

/// Stores what `make` returns, and does not call it if there is nowhere to.
template <class Result, class Make>
TesseraResult Give(Result* result, Make make) noexcept {
    return Guarded([&] {
        Result& place = *NotNull(result);
        place = make();
    });
}

}  // namespace tessera::c_api
