#include <mutex>
#include <utility>

#include "base/fail.hpp"
#include "platform/win32/win32.hpp"
#include "renderers/directx/draw.hpp"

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

/// Starting DirectDraw and Direct3D costs far more than the rest of a device, so a program that makes one off-screen
/// device after another is given the same ones again.
class Reuse {
public:
    std::shared_ptr<Draw> Open(Draw::Generation generation) {
        const std::lock_guard lock(mutex_);
        if (!std::exchange(hasOpened_, true) || draw_.use_count() > 1)
            return std::make_shared<Draw>(nullptr, generation);
        if (!draw_ || generation != generation_ || GetThreadId(thread_.get()) != GetCurrentThreadId()) {
            draw_.reset();
            thread_.reset(OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, GetCurrentThreadId()));
            generation_ = generation;
            draw_ = std::make_shared<Draw>(nullptr, generation);
        }
        return draw_;
    }

private:
    std::mutex mutex_;
    bool hasOpened_ = false;
    std::shared_ptr<Draw> draw_;
    Draw::Generation generation_{};
    /// DirectDraw's hidden windows go with the thread that made it. The handle keeps its id from being used again.
    platform::KernelHandle thread_;
};

}  // namespace

std::unique_ptr<System> OpenSystem(platform::Window* window) { return std::make_unique<WindowsSystem>(window); }

std::shared_ptr<Draw> OpenDraw(platform::Window* window, Draw::Generation generation) {
    // A DLL's static objects go under the loader's lock, where no driver can stop.
    if (window || platform::IsInDll()) return std::make_shared<Draw>(window, generation);
    static Reuse reuse;
    return reuse.Open(generation);
}

}  // namespace tessera::directx
