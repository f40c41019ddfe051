#include "platform/probe_process.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <vector>

#include "platform/win32/win32.hpp"

namespace tessera::platform {
namespace {

using namespace std::chrono_literals;

constexpr const char* kRequestVariable = "TESSERA_PROBE_REQUEST";
constexpr const char* kPipeVariable = "TESSERA_PROBE_PIPE";
/// More than any reply, so that the probe never waits for its reader.
constexpr DWORD kPipeBytes = 1 << 20;

HANDLE replyPipe = nullptr;

class Win32ProbeProcess final : public ProbeProcess {
public:
    Win32ProbeProcess(KernelHandle job, KernelHandle process, KernelHandle pipe)
        : job_(std::move(job)), process_(std::move(process)), pipe_(std::move(pipe)) {}
    ~Win32ProbeProcess() override { TerminateProcess(process_.get(), 1); }

    bool WaitUntil(std::chrono::steady_clock::time_point deadline) override {
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
        const bool ended = WaitForSingleObject(process_.get(), DWORD(std::max(left, 0ms).count())) == WAIT_OBJECT_0;
        DWORD count = 0;
        if (PeekNamedPipe(pipe_.get(), nullptr, 0, nullptr, &count, nullptr) && count > 0) {
            std::string text(count, 0);
            if (::ReadFile(pipe_.get(), text.data(), count, &count, nullptr)) reply_.append(text, 0, count);
        }
        return ended;
    }
    const std::string& Reply() const override { return reply_; }
    Ending HowItEnded() override {
        DWORD code = 0;
        GetExitCodeProcess(process_.get(), &code);
        if (code == EXCEPTION_ACCESS_VIOLATION) return {"Access violation"};
        return {code >= 0x80000000 ? fmt::format("exception {:#x}", code) : fmt::format("exit status {}", code)};
    }

private:
    KernelHandle job_, process_, pipe_;
    std::string reply_;
};

std::vector<std::wstring> Variables() {
    const std::unique_ptr<wchar_t, decltype(&FreeEnvironmentStringsW)> block(GetEnvironmentStringsW(),
                                                                             FreeEnvironmentStringsW);
    std::vector<std::wstring> variables;
    for (const wchar_t* next = block.get(); next && *next; next += variables.back().size() + 1)
        variables.emplace_back(next);
    return variables;
}

/// Its processes die with its last handle, and so with this process.
KernelHandle MakeJob() {
    KernelHandle job(CreateJobObjectW(nullptr, nullptr));
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);
    return job;
}

HANDLE OpenMark(const std::filesystem::path& file, DWORD access, DWORD sharing, DWORD creation, DWORD flags) {
    return CreateFileW(file.c_str(), access, sharing, nullptr, creation, flags, nullptr);
}

}  // namespace

std::unique_ptr<ProbeProcess> ProbeProcess::Start(const std::string& request) {
    // A DLL's constructors run under the loader's lock, where no driver can start.
    const std::filesystem::path program = OwnBinary();
    HANDLE readEnd = nullptr, writeEnd = nullptr;
    if (IsInDll() || !CreatePipe(&readEnd, &writeEnd, nullptr, kPipeBytes)) return nullptr;
    KernelHandle reader(readEnd);
    const KernelHandle writer(writeEnd);
    SetHandleInformation(writeEnd, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);

    std::wstring environment = ToWide(fmt::format("{}={}{}{}={}{}", kRequestVariable, request, '\0', kPipeVariable,
                                                  reinterpret_cast<std::uintptr_t>(writeEnd), '\0'));
    for (const std::wstring& variable : Variables()) environment += variable + L'\0';

    // Of all this program's inheritable handles, it gets only the pipe.
    SIZE_T bytes = 0;
    InitializeProcThreadAttributeList(nullptr, 1, 0, &bytes);
    std::vector<std::byte> attributes(bytes);
    STARTUPINFOEXW startup{{.cb = sizeof startup}, reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data())};
    if (!InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &bytes)) return nullptr;
    std::wstring name = L"tessera-probe";
    PROCESS_INFORMATION made{};
    const bool started = UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                                   &writeEnd, sizeof writeEnd, nullptr, nullptr) &&
                         CreateProcessW(program.c_str(), name.data(), nullptr, nullptr, TRUE,
                                        EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT | DETACHED_PROCESS,
                                        environment.data(), nullptr, &startup.StartupInfo, &made);
    DeleteProcThreadAttributeList(startup.lpAttributeList);
    if (!started) return nullptr;
    CloseHandle(made.hThread);
    KernelHandle process(made.hProcess), job = MakeJob();
    AssignProcessToJobObject(job.get(), process.get());
    return std::make_unique<Win32ProbeProcess>(std::move(job), std::move(process), std::move(reader));
}

std::string ProbeRequest() { return EnvironmentVariable(kRequestVariable); }

void BeginProbe() {
    replyPipe = reinterpret_cast<HANDLE>(std::strtoull(EnvironmentVariable(kPipeVariable).c_str(), nullptr, 10));
    for (const char* variable : {kRequestVariable, kPipeVariable}) SetEnvironmentVariableA(variable, nullptr);
    // By default a crash opens a dialog, and waits for the user.
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    SetUnhandledExceptionFilter([](EXCEPTION_POINTERS* crash) -> LONG {
        return TerminateProcess(GetCurrentProcess(), crash->ExceptionRecord->ExceptionCode);
    });
    std::signal(SIGABRT, [](int) { TerminateProcess(GetCurrentProcess(), 3); });
}

void ReplyToProbe(std::string_view text) {
    DWORD written = 0;
    if (!::WriteFile(replyPipe, text.data(), DWORD(text.size()), &written, nullptr)) EndProbe();
}

void EndProbe() {
    // Even _Exit tells each DLL, after killing the threads that may hold its locks.
    TerminateProcess(GetCurrentProcess(), 0);
    std::_Exit(0);
}

std::string DriverFingerprint() {
    std::wstring print = GetSystemMetrics(SM_REMOTESESSION) ? L"remote\n" : L"local\n";
    DISPLAY_DEVICEW device{.cb = sizeof device};
    for (DWORD index = 0; EnumDisplayDevicesW(nullptr, index, &device, 0); ++index) {
        // The key is named as the kernel sees it.
        constexpr std::wstring_view kMachine = L"\\Registry\\Machine\\";
        const std::wstring key = std::wstring(device.DeviceKey).erase(0, kMachine.size());
        wchar_t version[128] = L"";
        DWORD bytes = sizeof version;
        RegGetValueW(HKEY_LOCAL_MACHINE, key.c_str(), L"DriverVersion", RRF_RT_REG_SZ, nullptr, version, &bytes);
        print += std::wstring(device.DeviceString) + device.DeviceID + version + L'\n';
    }
    // A program may bring its own drivers.
    for (const wchar_t* library : {L"vulkan-1.dll", L"opengl32.dll", L"ddraw.dll"}) {
        std::error_code error;
        const std::filesystem::path file = OwnBinary().replace_filename(library);
        const auto written = std::filesystem::last_write_time(file, error);
        if (!error) print += file.native() + std::to_wstring(written.time_since_epoch().count());
    }
    for (const std::wstring& variable : Variables())
        for (const wchar_t* prefix : {L"VK_", L"MESA_", L"GALLIUM_", L"LIBGL_"})
            if (variable.starts_with(prefix)) print += variable;
    return ToUtf8(print);
}

// The mark is a file that exists. While a holder lives, nobody can open it without sharing it.

ProgressMark::ProgressMark(const std::filesystem::path& file)
    : file_(file),
      handle_(reinterpret_cast<std::intptr_t>(OpenMark(file, GENERIC_READ,
                                                       FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                                                       OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL))) {}

ProgressMark::~ProgressMark() {
    if (handle_ == -1) return;
    DeleteFileW(file_.c_str());
    CloseHandle(reinterpret_cast<HANDLE>(handle_));
}

bool ProgressMark::TakeAbandoned(const std::filesystem::path& file) {
    HANDLE handle = OpenMark(file, GENERIC_READ | DELETE, 0, OPEN_EXISTING, FILE_FLAG_DELETE_ON_CLOSE);
    return handle != INVALID_HANDLE_VALUE && CloseHandle(handle);
}

}  // namespace tessera::platform
