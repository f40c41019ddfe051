// Lets devices take turns with OpenGL on one thread.
#pragma once

#include <functional>

namespace tessera::gpu {

/// EGL, GLX and SDL each keep their own idea of a thread's current context, and one fails or draws into the wrong
/// context if another has bound one behind its back. So a device that takes the thread has the last one unbind first.
/// So does a thread that ends. A claim is destroyed under platform::LockDrivers.
class ContextClaim {
public:
    /// Takes the calling thread. `unbind` is only ever called on a thread that this holds.
    explicit ContextClaim(std::function<void()> unbind);
    ContextClaim(const ContextClaim&) = delete;
    ContextClaim& operator=(const ContextClaim&) = delete;
    /// Does not unbind: destroying the context has done that.
    ~ContextClaim();

    void Hold(bool hold);

private:
    std::function<void()> unbind_;
};

}  // namespace tessera::gpu
