// Every failure is one of these exceptions. A call that throws has changed nothing.
#pragma once

#include <stdexcept>

#include "tessera/export.hpp"

namespace tessera {

/// The base of all of Tessera's exceptions. `what()` names the cause.
struct TESSERA_API Error : std::runtime_error {
    using runtime_error::runtime_error;
};

/// A value is out of range, or does not fit the other arguments.
struct TESSERA_API ArgumentError : Error {
    using Error::Error;
};

/// The call is not allowed in the object's present state.
struct TESSERA_API InvalidOperationError : Error {
    using Error::Error;
};

/// The resource, or its device, has been disposed.
struct TESSERA_API ObjectDisposedError : InvalidOperationError {
    using InvalidOperationError::InvalidOperationError;
};

/// The renderer, its driver or the profile cannot do what was asked.
struct TESSERA_API NotSupportedError : Error {
    using Error::Error;
};

/// A file or a shader is missing, damaged or past a limit.
struct TESSERA_API LoadError : Error {
    using Error::Error;
};

/// No renderer could be started, or the settings are impossible.
struct TESSERA_API StartupError : Error {
    using Error::Error;
};

/// The driver stopped working. The device can only be destroyed.
struct TESSERA_API DeviceLostError : Error {
    using Error::Error;
};

}  // namespace tessera
