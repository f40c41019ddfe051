#include "base/fail.hpp"
#include "platform/win32/win32.hpp"
#include "renderers/directx/system.hpp"

namespace tessera::directx {
namespace {

class WindowsSystem final : public System {
public:
    explicit WindowsSystem(platform::Window* window) : window_(window ? platform::HandleOf(*window) : nullptr) {}

    Com<IDirectDraw> CreateDirectDraw() override {
        void* library = platform::OpenLibrary("ddraw.dll");
        auto* const create = reinterpret_cast<decltype(&DirectDrawCreate)>(
            library ? platform::FindSymbol(library, "DirectDrawCreate") : nullptr);
        if (!create) Fail<StartupError>("DirectDraw needs ddraw.dll, which cannot be loaded");
        IDirectDraw* draw = nullptr;
        if (const HRESULT result = create(nullptr, &draw, nullptr); FAILED(result))
            Fail<StartupError>("DirectDraw did not start: error {:#x}", DWORD(result));
        return Com<IDirectDraw>(draw);
    }
    DriverInfo Describe() const override {
        if (auto* const wine = platform::SystemFunction<const char*()>(L"ntdll.dll", "wine_get_version"))
            return {"Wine's DirectDraw", wine(), DriverKind::TranslationLayer};
        DISPLAY_DEVICEW device{.cb = sizeof device};
        EnumDisplayDevicesW(nullptr, 0, &device, 0);
        // Since Vista it is built on later interfaces.
        return {"DirectDraw on " + platform::ToUtf8(device.DeviceString), "", DriverKind::TranslationLayer};
    }
    HWND Window() override { return window_; }
    POINT WindowOrigin() const override {
        const platform::DpiScope dpi(window_);
        POINT origin{};
        ClientToScreen(window_, &origin);
        return origin;
    }
    void EndFrame() override {}

private:
    HWND window_;
};

}  // namespace

std::unique_ptr<System> OpenSystem(platform::Window* window) { return std::make_unique<WindowsSystem>(window); }

}  // namespace tessera::directx
