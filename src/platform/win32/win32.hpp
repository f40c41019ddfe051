// <windows.h>, and what every user of it needs.
#pragma once

#include <windows.h>

#include <memory>
#include <string>
#include <string_view>

#include "platform/system.hpp"

namespace tessera::platform {

class Window;

std::wstring ToWide(std::string_view utf8);
std::string ToUtf8(std::wstring_view wide);

/// Unless `succeeded`, throws an Error with GetLastError's reason. `what` is such as "opening the window".
void CheckWin32(bool succeeded, std::string_view what);

/// A function of one of Windows' own libraries; null if this version lacks it.
template <class Function>
Function* SystemFunction(const wchar_t* library, const char* name) {
    void* module = LoadLibraryExW(library, nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
    return module ? reinterpret_cast<Function*>(FindSymbol(module, name)) : nullptr;
}

struct CloseKernelHandle {
    void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using KernelHandle = std::unique_ptr<void, CloseKernelHandle>;

/// While it lives, this thread sees coordinates as a window does, whatever the program's manifest says.
class DpiScope {
public:
    explicit DpiScope(HWND window);
    /// As a window that is about to be made will.
    explicit DpiScope(bool realPixels);
    DpiScope(const DpiScope&) = delete;
    DpiScope& operator=(const DpiScope&) = delete;
    ~DpiScope();

private:
    HANDLE before_ = nullptr;
};

/// Whether Tessera is part of a DLL, rather than of the program itself.
bool IsInDll();

/// Pixels to a point.
float ScaleOf(HWND window);

/// Throws NotSupportedError for a window that is on no screen.
HWND HandleOf(Window& window);

}  // namespace tessera::platform
