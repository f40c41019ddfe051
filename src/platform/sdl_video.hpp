// SDL's video subsystem and its displays, shared with a program that uses SDL itself.
#pragma once

#include <cstdint>
#include <vector>

#include "platform/sdl.hpp"
#include "tessera/adapter.hpp"

namespace tessera::platform {

/// Sets a hint for a while, unless the user or the program has set it.
class ScopedSdlHint {
public:
    ScopedSdlHint(const char* name, const char* value);
    ScopedSdlHint(const ScopedSdlHint&) = delete;
    ScopedSdlHint& operator=(const ScopedSdlHint&) = delete;
    ~ScopedSdlHint();

private:
    const char* name_ = nullptr;
};

/// Keeps the subsystem running. It is made and destroyed under LockDrivers.
class SdlVideo {
public:
    /// Throws if there is no display. `forPixels` prefers a system that shows pixels without a GPU driver.
    explicit SdlVideo(bool forPixels = false);
    SdlVideo(const SdlVideo&) = delete;
    SdlVideo& operator=(const SdlVideo&) = delete;
    ~SdlVideo();

    /// The program started it first, so the event queue is the program's to empty.
    bool IsShared() const;

    struct Display {
        SDL_DisplayID sdlId = 0;
        /// Its id comes from its name, since SDL's own changes each time that the subsystem starts.
        Adapter adapter{};
    };
    /// The default first.
    std::vector<Display> Displays() const;
    /// 0 is the default. Throws ArgumentError if the display has gone.
    SDL_DisplayID FindDisplay(std::uint32_t adapterId) const;
};

}  // namespace tessera::platform
