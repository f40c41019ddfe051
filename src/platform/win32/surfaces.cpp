#include "platform/win32/surfaces.hpp"

#include <vector>

#include "base/fail.hpp"

namespace tessera::platform {
namespace {

class WindowDc {
public:
    explicit WindowDc(HWND window) : window_(window), context_(GetDC(window)) {}
    WindowDc(const WindowDc&) = delete;
    WindowDc& operator=(const WindowDc&) = delete;
    ~WindowDc() { ReleaseDC(window_, context_); }

    HDC Get() const { return context_; }

private:
    HWND window_;
    HDC context_;
};

void* OpenGlLibrary() {
    static void* const library = OpenLibrary("opengl32.dll");
    if (!library) Fail<StartupError>("opengl32.dll cannot be loaded");
    return library;
}

#define TESSERA_WGL(name) reinterpret_cast<decltype(&::wgl##name)>(FindSymbol(OpenGlLibrary(), "wgl" #name))

// From WGL_ARB_create_context and its companions.
constexpr int kMajorVersion = 0x2091, kMinorVersion = 0x2092, kFlags = 0x2094, kProfile = 0x9126;
constexpr int kCoreProfile = 1, kEsProfile = 4, kDebugFlag = 1, kRobustFlag = 4;
constexpr int kResetStrategy = 0x8256, kLoseContextOnReset = 0x8252;

class WglContext final : public GlContext {
public:
    WglContext(HWND window, const GlVersion& version) : device_(window) {
        OpenGlLibrary();
        // A window's format can be set only once.
        if (!GetPixelFormat(device_.Get())) {
            const PIXELFORMATDESCRIPTOR format{.nSize = sizeof format,
                                               .nVersion = 1,
                                               .dwFlags = PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL | PFD_DOUBLEBUFFER,
                                               .iPixelType = PFD_TYPE_RGBA,
                                               .cColorBits = 24};
            CheckWin32(SetPixelFormat(device_.Get(), ChoosePixelFormat(device_.Get(), &format), &format),
                       "choosing OpenGL's pixel format");
        }
        // Only a context of the old kind can find the function that makes one of the new.
        context_.reset(TESSERA_WGL(CreateContext)(device_.Get()));
        CheckWin32(context_ != nullptr, "making an OpenGL context");
        MakeCurrent(true);
        auto* const create = Find<HGLRC WINAPI(HDC, HGLRC, const int*)>("wglCreateContextAttribsARB");
        if (!create) Fail<StartupError>("the driver has only OpenGL 1 or 2, as Windows' own does");

        HGLRC modern = nullptr;
        for (const bool robust : {true, false}) {
            std::vector attributes{kMajorVersion, version.major,
                                   kMinorVersion, version.minor,
                                   kProfile,      version.es ? kEsProfile : kCoreProfile,
                                   kFlags,        (version.debug ? kDebugFlag : 0) | (robust ? kRobustFlag : 0)};
            if (robust) attributes.insert(attributes.end(), {kResetStrategy, kLoseContextOnReset});
            attributes.push_back(0);
            modern = create(device_.Get(), nullptr, attributes.data());
            if (modern) break;
        }
        if (!modern)
            Fail<StartupError>("the driver has no OpenGL {}{}.{}", version.es ? "ES " : "", version.major,
                               version.minor);
        context_.reset(modern);
        MakeCurrent(true);
    }

    void MakeCurrent(bool current) override {
        if (current == (getCurrent_() == context_.get())) return;
        CheckWin32(makeCurrent_(device_.Get(), current ? context_.get() : nullptr), "binding the OpenGL context");
    }
    void* GetProcAddress(const char* name) override {
        // OpenGL 1.1's functions come from the library, and the later ones from the driver.
        void* function = FindSymbol(OpenGlLibrary(), name);
        return function ? function : reinterpret_cast<void*>(TESSERA_WGL(GetProcAddress)(name));
    }
    int SetSwapInterval(int interval) override {
        auto* const set = Find<BOOL WINAPI(int)>("wglSwapIntervalEXT");
        auto* const get = Find<int WINAPI()>("wglGetSwapIntervalEXT");
        if (!set || !get) return 0;
        set(interval);
        return std::abs(get());
    }
    void Swap() override { CheckWin32(SwapBuffers(device_.Get()), "swapping buffers"); }

private:
    template <class Function>
    Function* Find(const char* name) {
        return reinterpret_cast<Function*>(GetProcAddress(name));
    }

    WindowDc device_;
    decltype(&::wglGetCurrentContext) getCurrent_ = TESSERA_WGL(GetCurrentContext);
    decltype(&::wglMakeCurrent) makeCurrent_ = TESSERA_WGL(MakeCurrent);
    std::unique_ptr<HGLRC__, decltype(&::wglDeleteContext)> context_{nullptr, TESSERA_WGL(DeleteContext)};
};

}  // namespace

GdiSurface::~GdiSurface() {
    DeleteDC(memory_);
    DeleteObject(bitmap_);
}

Window::Pixels GdiSurface::Map(Size size) {
    const std::lock_guard lock(mutex_);
    if (size.IsEmpty()) return {};
    if (size == Size{pixels_.width, pixels_.height}) return {pixels_};

    if (!memory_) memory_ = CreateCompatibleDC(nullptr);
    const BITMAPINFO info{{sizeof info.bmiHeader, size.width, -size.height, 1, 32, BI_RGB}};
    void* bits = nullptr;
    HBITMAP bitmap = CreateDIBSection(memory_, &info, DIB_RGB_COLORS, &bits, nullptr, 0);
    CheckWin32(bitmap != nullptr, "getting the window's pixels");
    SelectObject(memory_, bitmap);
    DeleteObject(std::exchange(bitmap_, bitmap));
    pixels_ = {static_cast<std::byte*>(bits), size.width, size.height, 4 * size.width, SurfaceFormat::ColorBgra};
    return {pixels_, true};
}

void GdiSurface::Show(std::span<const Rect> changed) {
    const std::lock_guard lock(mutex_);
    if (!bitmap_) return;
    const DpiScope dpi(window_);
    const WindowDc device(window_);
    // These fail while the desktop is locked, and Windows asks for the picture again afterwards.
    for (const Rect& rect : changed)
        BitBlt(device.Get(), rect.x, rect.y, rect.width, rect.height, memory_, rect.x, rect.y, SRCCOPY);
    GdiFlush();
}

std::unique_ptr<GlContext> CreateWglContext(HWND window, const GlVersion& version) {
    return std::make_unique<WglContext>(window, version);
}

std::uint64_t CreateWin32VulkanSurface(HWND window, void* instance) {
    // VkWin32SurfaceCreateInfoKHR, so that a build without Vulkan's headers has the same platform.
    const struct {
        int type = 1000009000;
        const void* next = nullptr;
        std::uint32_t flags = 0;
        HINSTANCE program;
        HWND window;
    } info{.program = GetModuleHandleW(nullptr), .window = window};
    using Create = int WINAPI(void* instance, const void* info, const void* allocator, std::uint64_t* surface);
    auto* const find = reinterpret_cast<Create*(WINAPI*)(void*, const char*)>(
        FindSymbol(OpenLibrary("vulkan-1.dll"), "vkGetInstanceProcAddr"));
    Create* const create = find ? find(instance, "vkCreateWin32SurfaceKHR") : nullptr;
    if (!create) Fail<StartupError>("the Vulkan driver cannot draw in a window");
    std::uint64_t surface = 0;
    if (const int result = create(instance, &info, nullptr, &surface))
        Fail<Error>("making a Vulkan surface failed with VkResult {}", result);
    return surface;
}

}  // namespace tessera::platform
