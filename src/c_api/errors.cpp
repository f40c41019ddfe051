#include "c_api/errors.hpp"

#include <cstdio>
#include <new>

namespace tessera::c_api {
namespace {

/// Of fixed size, since running out of memory must be reported too.
thread_local char lastError[2048];

TesseraResult Failure(TesseraResult result, const std::exception& error) {
    std::snprintf(lastError, sizeof lastError, "%s", error.what());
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
