// OpenGL with no window system.
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <array>
#include <map>
#include <vector>

#include "base/fail.hpp"
#include "platform/driver_lock.hpp"
#include "platform/system.hpp"
#include "renderers/opengl/driver.hpp"

namespace tessera::opengl {
namespace {

void* EglSymbol(const char* name) {
    static void* const library = platform::OpenLibrary("libEGL.so.1");
    if (!library) Fail<StartupError>("OpenGL needs libEGL.so.1 off screen, which cannot be loaded");
    void* symbol = platform::FindSymbol(library, name);
    if (!symbol) Fail<StartupError>("libEGL.so.1 lacks {}", name);
    return symbol;
}

/// Space-separated.
bool Lists(const char* list, std::string_view word) {
    return list && fmt::format(" {} ", list).find(fmt::format(" {} ", word)) != std::string::npos;
}

struct Egl {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member
#define TESSERA_EGL(name) decltype(&egl##name) name = reinterpret_cast<decltype(&egl##name)>(EglSymbol("egl" #name))
    TESSERA_EGL(BindAPI);
    TESSERA_EGL(CreateContext);
    TESSERA_EGL(DestroyContext);
    TESSERA_EGL(GetCurrentContext);
    TESSERA_EGL(GetError);
    TESSERA_EGL(GetPlatformDisplay);
    TESSERA_EGL(GetProcAddress);
    TESSERA_EGL(Initialize);
    TESSERA_EGL(MakeCurrent);
    TESSERA_EGL(QueryString);
    TESSERA_EGL(Terminate);
#undef TESSERA_EGL
};

/// Terminating a display destroys every context on it, and the program or SDL may ask for the same one. Attributes make
/// it another display: one that counts its references where there is that, and on Mesa even an empty list.
EGLDisplay PrivateDisplay(const Egl& egl, EGLenum platform, void* native) {
    constexpr std::array<EGLAttrib, 3> kCounted{EGL_TRACK_REFERENCES_KHR, EGL_TRUE, EGL_NONE};
    EGLDisplay counted = egl.GetPlatformDisplay(platform, native, kCounted.data());
    return counted != EGL_NO_DISPLAY ? counted : egl.GetPlatformDisplay(platform, native, &kCounted.back());
}

/// Keeps a display initialised for as long as any device uses it.
class Display {
public:
    Display(const Egl& egl, EGLDisplay handle) : egl_(egl), handle_(handle) {
        const auto lock = platform::LockDrivers();
        int& users = Users()[handle];
        if (users == 0 && !egl.Initialize(handle, nullptr, nullptr))
            Fail<StartupError>("EGL cannot start its driver (error {:#x})", egl.GetError());
        ++users;
    }
    Display(const Display&) = delete;
    Display& operator=(const Display&) = delete;
    ~Display() {
        const auto lock = platform::LockDrivers();
        if (--Users()[handle_] == 0) egl_.Terminate(handle_);
    }

    operator EGLDisplay() const { return handle_; }

private:
    /// Never destroyed, since a static device may outlive it.
    static std::map<EGLDisplay, int>& Users() {
        static auto* const users = new std::map<EGLDisplay, int>;
        return *users;
    }

    const Egl& egl_;
    EGLDisplay handle_;
};

class EglContext final : public platform::GlContext {
public:
    EglContext(const Egl& egl, EGLDisplay display, std::span<const platform::GlVersion> versions)
        : egl_(egl), display_(egl_, display), api_(versions.front().es ? EGL_OPENGL_ES_API : EGL_OPENGL_API) {
        if (!egl_.BindAPI(api_)) Fail<StartupError>("the EGL driver lacks this kind of OpenGL");
        for (const platform::GlVersion& version : versions)
            for (const bool robust : {true, false})
                if (!context_) context_ = Create(version, robust);
        if (!context_) {
            Fail<StartupError>("the EGL driver has no context of version {}.{} or later (error {:#x})",
                               versions.back().major, versions.back().minor, egl_.GetError());
        }
    }
    ~EglContext() override {
        Release();
        egl_.DestroyContext(display_, context_);
    }

    void MakeCurrent(bool current) override {
        if (!current) return Release();
        if (egl_.GetCurrentContext() == context_) return;
        egl_.BindAPI(api_);
        if (egl_.MakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_)) return;
        const EGLint error = egl_.GetError();
        if (error == EGL_CONTEXT_LOST) Fail<DeviceLostError>("the OpenGL context was lost");
        if (error == EGL_BAD_ACCESS) Fail<InvalidOperationError>("another thread holds this device's OpenGL context");
        Fail<Error>("EGL cannot make the OpenGL context current (error {:#x})", error);
    }
    void* GetProcAddress(const char* name) override { return reinterpret_cast<void*>(egl_.GetProcAddress(name)); }
    // With no surface there is nothing to wait for or to show.
    int SetSwapInterval(int /*interval*/) override { return 0; }
    void Swap() override {}

private:
    EGLContext Create(const platform::GlVersion& version, bool robust) const {
        std::vector<EGLint> attributes{EGL_CONTEXT_MAJOR_VERSION, version.major, EGL_CONTEXT_MINOR_VERSION,
                                       version.minor};
        const auto add = [&](EGLint name, EGLint value) { attributes.insert(attributes.end(), {name, value}); };
        if (!version.es) add(EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT);
        if (version.debug) add(EGL_CONTEXT_OPENGL_DEBUG, EGL_TRUE);
        if (robust && version.es) {
            add(EGL_CONTEXT_OPENGL_ROBUST_ACCESS_EXT, EGL_TRUE);
            add(EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT, EGL_LOSE_CONTEXT_ON_RESET);
        } else if (robust) {
            add(EGL_CONTEXT_OPENGL_ROBUST_ACCESS, EGL_TRUE);
            add(EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, EGL_LOSE_CONTEXT_ON_RESET);
        }
        attributes.push_back(EGL_NONE);
        return egl_.CreateContext(display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes.data());
    }

    void Release() {
        if (egl_.GetCurrentContext() == context_)
            egl_.MakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    }

    Egl egl_;
    Display display_;
    EGLenum api_;
    EGLContext context_ = EGL_NO_CONTEXT;
};

std::vector<EGLDeviceEXT> ListDevices(const Egl& egl, const char* extensions) {
    if (!Lists(extensions, "EGL_EXT_platform_device")) return {};
    const auto query = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(egl.GetProcAddress("eglQueryDevicesEXT"));
    EGLint count = 0;
    if (!query || !query(0, nullptr, &count) || count == 0) return {};
    std::vector<EGLDeviceEXT> devices(count);
    devices.resize(query(count, devices.data(), &count) ? count : 0);
    return devices;
}

}  // namespace

std::unique_ptr<platform::GlContext> CreateOffScreenContext(std::span<const platform::GlVersion> versions,
                                                            std::optional<int> deviceIndex) {
    const Egl egl;
    const auto create = [&](EGLenum platform, void* native) {
        auto context = std::make_unique<EglContext>(egl, PrivateDisplay(egl, platform, native), versions);
        context->MakeCurrent(true);
        return context;
    };
    const char* extensions = egl.QueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS);
    if (deviceIndex) {
        const std::vector<EGLDeviceEXT> devices = ListDevices(egl, extensions);
        if (std::size_t(*deviceIndex) >= devices.size())
            Fail<StartupError>("there is no GPU with index {}: EGL lists {}", *deviceIndex, devices.size());
        return create(EGL_PLATFORM_DEVICE_EXT, devices[*deviceIndex]);
    }

    std::string reason = "EGL has neither a surfaceless platform nor a device";
    const auto attempt = [&](EGLenum platform, void* native) -> std::unique_ptr<platform::GlContext> {
        try {
            return create(platform, native);
        } catch (const Error& error) {
            reason = error.what();
            return nullptr;
        }
    };
    if (Lists(extensions, "EGL_MESA_platform_surfaceless"))
        if (auto context = attempt(EGL_PLATFORM_SURFACELESS_MESA, nullptr)) return context;
    for (EGLDeviceEXT device : ListDevices(egl, extensions))
        if (auto context = attempt(EGL_PLATFORM_DEVICE_EXT, device)) return context;
    throw StartupError(reason);
}

}  // namespace tessera::opengl
