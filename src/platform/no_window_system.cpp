// The window system of a build that has none.
#include "base/fail.hpp"
#include "platform/window.hpp"

namespace tessera::platform {

std::unique_ptr<Window> OpenWindow(const WindowDesc& /*desc*/) {
    Fail<NotSupportedError>("this build of Tessera has no windows: SDL3 was not found when it was built");
}

std::vector<Adapter> ListDisplays() { return {}; }

}  // namespace tessera::platform
