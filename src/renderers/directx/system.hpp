// All that differs between Windows' DirectDraw and ours.
#pragma once

#include <ddraw.h>

#include <memory>

#include "frame/renderer.hpp"

namespace tessera::directx {

struct Releaser {
    void operator()(IUnknown* object) const { object->Release(); }
};
template <class T>
using Com = std::unique_ptr<T, Releaser>;

class System {
public:
    System() = default;
    System(const System&) = delete;
    System& operator=(const System&) = delete;
    virtual ~System() = default;

    virtual Com<IDirectDraw> CreateDirectDraw() = 0;
    virtual DriverInfo Describe() const = 0;
    /// Null off screen.
    virtual HWND Window() = 0;
    /// Where the window's first pixel lies on the primary surface.
    virtual POINT WindowOrigin() const = 0;
    /// Follows the last blit of a frame to the primary surface.
    virtual void EndFrame() = 0;
};

/// `window` may be null.
std::unique_ptr<System> OpenSystem(platform::Window* window);

}  // namespace tessera::directx
