// Win32's windows, our own and borrowed ones alike.
#include "platform/win32/displays.hpp"
#include "platform/win32/input.hpp"
#include "platform/win32/surfaces.hpp"
// These need <windows.h> first.
#include <commctrl.h>

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"

namespace tessera::platform {
namespace {

using namespace std::chrono_literals;

constexpr UINT kQuietly = SWP_NOZORDER | SWP_NOACTIVATE;

struct Destroy {
    void operator()(HWND window) const { DestroyWindow(window); }
};
using OwnedWindow = std::unique_ptr<HWND__, Destroy>;

OwnedWindow MakeWindow(const WindowDesc& desc) {
    const WindowOptions& options = desc.options;
    if (options.sdlWindow) Fail<NotSupportedError>("on Windows, lend an SDL window's HWND as nativeHandle");
    if (options.nativeHandle) {
        if (GetWindowThreadProcessId(reinterpret_cast<HWND>(options.nativeHandle), nullptr) != GetCurrentThreadId())
            Fail<ArgumentError>("nativeHandle {:#x} is not a window of this thread", options.nativeHandle);
        return nullptr;
    }
    const WNDCLASSW type{.style = CS_OWNDC,
                         .lpfnWndProc = DefWindowProcW,
                         .hInstance = GetModuleHandleW(nullptr),
                         .hCursor = LoadCursor(nullptr, IDC_ARROW),
                         .lpszClassName = L"Tessera"};
    CheckWin32(RegisterClassW(&type) || GetLastError() == ERROR_CLASS_ALREADY_EXISTS, "registering the window class");

    const DpiScope dpi(options.highDpi);
    const RECT area = FindMonitor(desc.display).info.rcWork;
    const DWORD style = WS_OVERLAPPEDWINDOW & ~(options.resizable ? 0 : WS_THICKFRAME | WS_MAXIMIZEBOX);
    OwnedWindow window(CreateWindowW(type.lpszClassName, ToWide(options.title).c_str(), style, area.left, area.top, 256,
                                     256, nullptr, nullptr, type.hInstance, nullptr));
    CheckWin32(window != nullptr, "opening the window");
    return window;
}

/// Open for as long as it lives.
class Clipboard {
public:
    explicit Clipboard(HWND window) {
        // Remote desktops and clipboard histories hold it for a moment after each change.
        for (int tries = 50; !OpenClipboard(window); Sleep(10)) CheckWin32(--tries > 0, "opening the clipboard");
    }
    Clipboard(const Clipboard&) = delete;
    Clipboard& operator=(const Clipboard&) = delete;
    ~Clipboard() { CloseClipboard(); }

    std::wstring Read() const {
        HANDLE memory = GetClipboardData(CF_UNICODETEXT);
        const auto* units = static_cast<const wchar_t*>(GlobalLock(memory));
        if (!units) return {};
        std::wstring text(units, wcsnlen(units, GlobalSize(memory) / sizeof *units));
        GlobalUnlock(memory);
        return text;
    }
    void Write(const std::wstring& text) const {
        HANDLE memory = GlobalAlloc(GHND, (text.size() + 1) * sizeof(wchar_t));
        CheckWin32(memory != nullptr, "setting the clipboard");
        std::ranges::copy(text, static_cast<wchar_t*>(GlobalLock(memory)));
        GlobalUnlock(memory);
        const bool taken = EmptyClipboard() && SetClipboardData(CF_UNICODETEXT, memory);
        if (!taken) GlobalFree(memory);
        CheckWin32(taken, "setting the clipboard");
    }
};

class Win32Window final : public Window {
public:
    explicit Win32Window(const WindowDesc& desc)
        : owned_(MakeWindow(desc)),
          window_(owned_ ? owned_.get() : reinterpret_cast<HWND>(desc.options.nativeHandle)),
          events_(window_, input_),
          surface_(window_) {
        CheckWin32(SetWindowSubclass(window_, Procedure, reinterpret_cast<UINT_PTR>(this), 0),
                   "listening to the window");
        sizeBeforeMinimizing_ = GetPixelSize();
    }
    ~Win32Window() override {
        if (!owned_) SetFullScreen(false);
        RemoveWindowSubclass(window_, Procedure, reinterpret_cast<UINT_PTR>(this));
    }

    HWND Handle() const { return window_; }

    void Arrange(const WindowDesc& desc) {
        SetSize({desc.options.width, desc.options.height});
        CentreOn(desc.display);
    }

    Size GetSize() const override {
        const Size pixels = IsMinimized() ? sizeBeforeMinimizing_ : GetPixelSize();
        return Scaled(pixels, 1 / ScaleOf(window_));
    }
    Size GetPixelSize() const override {
        const DpiScope dpi(window_);
        RECT client{};
        if (!IsMinimized()) GetClientRect(window_, &client);
        return {client.right, client.bottom};
    }
    void SetSize(Size size) override {
        if (size.IsEmpty()) Fail<ArgumentError>("a window must be at least 1x1, not {}x{}", size.width, size.height);
        if (windowed_) return;
        const DpiScope dpi(window_);
        if (IsZoomed(window_) || IsIconic(window_)) ShowWindow(window_, SW_RESTORE);
        // The frame is measured, since its size depends on the style, the menu and the monitor.
        RECT outer{};
        GetWindowRect(window_, &outer);
        const Size now = GetPixelSize(), wanted = Scaled(size, ScaleOf(window_));
        CheckWin32(SetWindowPos(window_, nullptr, 0, 0, outer.right - outer.left - now.width + wanted.width,
                                outer.bottom - outer.top - now.height + wanted.height, kQuietly | SWP_NOMOVE),
                   "resizing the window");
    }
    float GetDisplayScale() const override { return ScaleOf(window_); }
    bool HasFocus() const override { return GetFocus() == window_; }
    bool IsMinimized() const override { return IsIconic(GetAncestor(window_, GA_ROOT)); }
    void SetMinimized(bool minimized) override {
        if (minimized != IsMinimized()) ShowWindow(GetAncestor(window_, GA_ROOT), minimized ? SW_MINIMIZE : SW_RESTORE);
    }
    std::string GetTitle() const override {
        std::wstring title(GetWindowTextLengthW(window_) + 1, 0);
        title.resize(GetWindowTextW(window_, title.data(), int(title.size())));
        return ToUtf8(title);
    }
    void SetTitle(const std::string& title) override {
        CheckWin32(SetWindowTextW(window_, ToWide(title).c_str()), "setting the title");
    }
    void SetMouseVisible(bool visible) override {
        mouseVisible_ = visible;
        // Moving it nowhere makes Windows ask for its shape again.
        if (POINT place; GetCursorPos(&place)) SetCursorPos(place.x, place.y);
    }
    void SetTextInput(bool on) override { events_.SetTextInput(on); }
    std::string GetClipboardText() const override { return ToUtf8(Clipboard(window_).Read()); }
    void SetClipboardText(const std::string& text) override { Clipboard(window_).Write(ToWide(text)); }

    void Pump(std::chrono::milliseconds wait) override {
        const auto deadline = std::chrono::steady_clock::now() + std::min<std::chrono::milliseconds>(wait, 24h);
        for (;;) {
            // A borrowed window's program has a loop of its own for its other messages.
            for (MSG message; PeekMessageW(&message, owned_ ? nullptr : window_, 0, 0, PM_REMOVE);) {
                if (message.message == WM_QUIT) {
                    input_.Add({.kind = InputEvent::Kind::Close});
                    if (owned_) continue;
                    return PostQuitMessage(int(message.wParam));
                }
                TranslateMessage(&message);
                DispatchMessageW(&message);
            }
            events_.UpdateGamePads();
            const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
            if (left <= 0ms || input_.HasNews()) return;
            const auto nap = std::min(left, events_.HasGamePads() ? 8ms : 1000ms);
            MsgWaitForMultipleObjects(0, nullptr, FALSE, DWORD(nap.count()), QS_ALLINPUT);
        }
    }
    void Show() override {
        if (owned_) ShowWindow(window_, SW_SHOW);
    }
    bool IsBorrowed() const override { return !owned_; }
    bool IsFullScreen() const override { return windowed_.has_value(); }
    void SetFullScreen(bool on) override {
        const LONG_PTR style = GetWindowLongPtrW(window_, GWL_STYLE);
        if (on == IsFullScreen() || (style & WS_CHILD)) return;
        const DpiScope dpi(window_);
        if (on) {
            windowed_ = {.frameStyle = style & WS_OVERLAPPEDWINDOW};
            GetWindowRect(window_, &windowed_->bounds);
            SetWindowLongPtrW(window_, GWL_STYLE, style & ~WS_OVERLAPPEDWINDOW);
            Place(MonitorOf(window_).info.rcMonitor);
        } else {
            SetWindowLongPtrW(window_, GWL_STYLE, style | windowed_->frameStyle);
            Place(std::exchange(windowed_, std::nullopt)->bounds);
        }
    }
    std::uint32_t GetDisplay() const override { return MonitorOf(window_).id; }
    void MoveToDisplay(std::uint32_t display) override {
        if (FindMonitor(display).id == GetDisplay()) return;
        const bool fullScreen = IsFullScreen();
        SetFullScreen(false);
        CentreOn(display);
        SetFullScreen(fullScreen);
    }

    std::vector<const char*> VulkanExtensions() override { return {"VK_KHR_surface", "VK_KHR_win32_surface"}; }
    std::uint64_t CreateVulkanSurface(void* instance) override { return CreateWin32VulkanSurface(window_, instance); }
    std::unique_ptr<GlContext> CreateGlContext(const GlVersion& version) override {
        return CreateWglContext(window_, version);
    }
    SDL_Window* SdlWindow() override { return nullptr; }
    Pixels MapPixels() override { return surface_.Map(GetPixelSize()); }
    void ShowPixels(std::span<const Rect> changed) override { surface_.Show(changed); }
    float RefreshRate() const override { return MonitorOf(window_).CurrentMode().refreshRate; }

private:
    static Size Scaled(Size size, float scale) {
        return {int(std::lround(float(size.width) * scale)), int(std::lround(float(size.height) * scale))};
    }

    void Place(const RECT& bounds) {
        SetWindowPos(window_, nullptr, bounds.left, bounds.top, bounds.right - bounds.left, bounds.bottom - bounds.top,
                     kQuietly | SWP_FRAMECHANGED);
    }

    /// The title bar stays within reach.
    void CentreOn(std::uint32_t display) {
        const DpiScope dpi(window_);
        const RECT area = FindMonitor(display).info.rcWork;
        RECT outer{};
        GetWindowRect(window_, &outer);
        OffsetRect(&outer, (area.left + area.right - outer.left - outer.right) / 2,
                   std::max((area.top + area.bottom - outer.top - outer.bottom) / 2, area.top - outer.top));
        Place(outer);
    }

    static LRESULT CALLBACK Procedure(HWND window, UINT message, WPARAM word, LPARAM number, UINT_PTR self, DWORD_PTR) {
        if (reinterpret_cast<Win32Window*>(self)->OnMessage(message, word, number)) return message == WM_SETCURSOR;
        return DefSubclassProc(window, message, word, number);
    }

    /// True if the window's own procedure is not to see it.
    bool OnMessage(UINT message, WPARAM word, LPARAM number) {
        events_.Handle(message, word, number);
        if (message == WM_SIZE && !IsMinimized()) sizeBeforeMinimizing_ = GetPixelSize();
        if (RECT damage; message == WM_PAINT && GetUpdateRect(window_, &damage, FALSE)) {
            const Rect area{damage.left, damage.top, damage.right - damage.left, damage.bottom - damage.top};
            surface_.Show({&area, 1});
        }
        if (message == WM_SETCURSOR && LOWORD(number) == HTCLIENT && !mouseVisible_) {
            SetCursor(nullptr);
            return true;
        }
        if (!owned_) return false;
        switch (message) {
            case WM_DPICHANGED:
                Place(windowed_ ? MonitorOf(window_).info.rcMonitor : *reinterpret_cast<RECT*>(number));
                return true;
            case WM_GETMINMAXINFO:
                reinterpret_cast<MINMAXINFO*>(number)->ptMinTrackSize = {1, 1};
                reinterpret_cast<MINMAXINFO*>(number)->ptMaxTrackSize = {SHRT_MAX, SHRT_MAX};
                return true;
            // Alt alone would stop the program in a menu that it does not have.
            case WM_SYSCOMMAND: return (word & 0xFFF0) == SC_KEYMENU && number != L' ';
            default: return message == WM_CLOSE;
        }
    }

    struct Windowed {
        LONG_PTR frameStyle = 0;
        RECT bounds{};
    };

    OwnedWindow owned_;
    HWND window_;
    Win32Input events_;
    GdiSurface surface_;
    /// What to go back to, while it is full screen.
    std::optional<Windowed> windowed_;
    Size sizeBeforeMinimizing_;
    bool mouseVisible_ = true;
};

}  // namespace

std::unique_ptr<Window> OpenWindow(const WindowDesc& desc) {
    auto window = std::make_unique<Win32Window>(desc);
    if (!window->IsBorrowed()) window->Arrange(desc);
    return window;
}

HWND HandleOf(Window& window) {
    const auto* ours = dynamic_cast<const Win32Window*>(&window);
    if (!ours) Fail<NotSupportedError>("the window is on no screen");
    return ours->Handle();
}

}  // namespace tessera::platform
