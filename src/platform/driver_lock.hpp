// One lock for all that drivers and SDL cannot do on two threads at once.
#pragma once

#include <mutex>

namespace tessera::platform {

using DriverLock = std::unique_lock<std::recursive_mutex>;

/// Held while a driver starts or stops: the specifications allow that on several threads at once, but Vulkan's loader
/// and NVIDIA's drivers corrupt their heaps. Also held around SDL's video calls, which are meant for one thread.
///
/// To cover the destruction of an object's members, its destructor puts the lock in a member that comes before them.
[[nodiscard]] inline DriverLock LockDrivers() {
    // Never destroyed, since a static device may outlive it.
    static auto* const mutex = new std::recursive_mutex;
    return DriverLock(*mutex);
}

}  // namespace tessera::platform
