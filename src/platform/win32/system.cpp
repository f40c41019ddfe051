#include <system_error>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "platform/win32/win32.hpp"

namespace tessera::platform {
namespace {

/// The longest path, and the longest value of a variable.
constexpr DWORD kLongestText = 32768;

// Windows 10 brought these. Before it, the program's manifest decides.
HANDLE SetDpiContext(HANDLE context) {
    static auto* const set = SystemFunction<HANDLE WINAPI(HANDLE)>(L"user32.dll", "SetThreadDpiAwarenessContext");
    return set && context ? set(context) : nullptr;
}

HANDLE DpiContextOf(HWND window) {
    static auto* const get = SystemFunction<HANDLE WINAPI(HWND)>(L"user32.dll", "GetWindowDpiAwarenessContext");
    return get ? get(window) : nullptr;
}

HMODULE OwnModule() {
    HMODULE module = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                       reinterpret_cast<const wchar_t*>(&OwnModule), &module);
    return module;
}

}  // namespace

std::wstring ToWide(std::string_view utf8) {
    std::wstring wide(utf8.size(), 0);
    wide.resize(MultiByteToWideChar(CP_UTF8, 0, utf8.data(), int(utf8.size()), wide.data(), int(wide.size())));
    return wide;
}

std::string ToUtf8(std::wstring_view wide) {
    std::string utf8(3 * wide.size(), 0);
    utf8.resize(WideCharToMultiByte(CP_UTF8, 0, wide.data(), int(wide.size()), utf8.data(), int(utf8.size()), nullptr,
                                    nullptr));
    return utf8;
}

void CheckWin32(bool succeeded, std::string_view what) {
    if (!succeeded) Fail<Error>("{} failed: {}", what, std::system_category().message(int(GetLastError())));
}

DpiScope::DpiScope(HWND window) : before_(SetDpiContext(DpiContextOf(window))) {}

DpiScope::DpiScope(bool realPixels) {
    if (realPixels) before_ = SetDpiContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2);
    if (!before_)
        before_ = SetDpiContext(realPixels ? DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE : DPI_AWARENESS_CONTEXT_UNAWARE);
}

DpiScope::~DpiScope() { SetDpiContext(before_); }

float ScaleOf(HWND window) {
    static auto* const get = SystemFunction<UINT WINAPI(HWND)>(L"user32.dll", "GetDpiForWindow");
    const UINT dpi = get ? get(window) : 0;
    return dpi ? float(dpi) / USER_DEFAULT_SCREEN_DPI : 1;
}

std::string EnvironmentVariable(const char* name) {
    std::wstring value(kLongestText, 0);
    value.resize(GetEnvironmentVariableW(ToWide(name).c_str(), value.data(), kLongestText));
    return ToUtf8(value);
}

std::filesystem::path CacheFolder() {
    std::filesystem::path folder = PathFromText(EnvironmentVariable("TESSERA_CACHE_DIR"));
    if (folder.empty()) {
        folder = PathFromText(EnvironmentVariable("LOCALAPPDATA")) / "Tessera";
        if (!folder.is_absolute()) return {};
    }
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    return error ? std::filesystem::path() : folder;
}

void* OpenLibrary(const std::filesystem::path& name) {
    // Beside the program or in the system's folder, but never in the current one.
    return LoadLibraryExW(name.c_str(), nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

void* FindSymbol(void* library, const char* name) {
    return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

std::filesystem::path OwnBinary() {
    std::wstring path(kLongestText, 0);
    path.resize(GetModuleFileNameW(OwnModule(), path.data(), kLongestText));
    return path;
}

bool IsInDll() { return OwnModule() != GetModuleHandleW(nullptr); }

}  // namespace tessera::platform
