#include "c_api/errors.hpp"

#include <algorithm>
#include <new>
#include <string_view>

namespace tessera::c_api {
namespace {

/// Of fixed size, since running out of memory must be reported too.
thread_local char lastError[2048];

TesseraResult Failure(TesseraResult result, const std::exception& error) {
    const std::string_view message = error.what();
    std::size_t length = std::min(message.size(), sizeof lastError - 1);
    // A message that is cut short must still be UTF-8.
    while (length > 0 && length < message.size() && (message[length] & 0xC0) == 0x80) --length;
    lastError[message.copy(lastError, length)] = '\0';
    return result;
}

}  // namespace

TesseraResult CurrentFailure() noexcept {
    try {
        throw;
    } catch (const ArgumentError& error) {
        return Failure(TESSERA_ERROR_ARGUMENT, error);
    } catch (const InvalidOperationError& error) {
        return Failure(TESSERA_ERROR_INVALID_OPERATION, error);
    } catch (const NotSupportedError& error) {
        return Failure(TESSERA_ERROR_NOT_SUPPORTED, error);
    } catch (const LoadError& error) {
        return Failure(TESSERA_ERROR_LOAD, error);
    } catch (const StartupError& error) {
        return Failure(TESSERA_ERROR_STARTUP, error);
    } catch (const DeviceLostError& error) {
        return Failure(TESSERA_ERROR_DEVICE_LOST, error);
    } catch (const std::bad_alloc& error) {
        return Failure(TESSERA_ERROR_OUT_OF_MEMORY, error);
    } catch (const std::exception& error) {
        return Failure(TESSERA_ERROR_OTHER, error);
    }
}

}  // namespace tessera::c_api

const char* tessera_last_error() { return tessera::c_api::lastError; }
