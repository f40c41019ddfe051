#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <link.h>
#include <poll.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <optional>
#include <set>
#include <sstream>
#include <thread>
#include <tuple>
#include <vector>

#include "platform/probe_process.hpp"
#include "platform/system.hpp"

namespace tessera::platform {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr const char* kRequestVariable = "TESSERA_PROBE_REQUEST";
constexpr int kReplyDescriptor = 3;

/// Whether running this program again would load Tessera before `main`. Libraries that were opened later come after
/// the loader itself in the loader's list.
bool IsLoadedAtStart() {
    Dl_info info{};
    link_map* map = nullptr;
    dladdr1(reinterpret_cast<void*>(&IsLoadedAtStart), &info, reinterpret_cast<void**>(&map), RTLD_DL_LINKMAP);
    const auto loader = getauxval(AT_BASE);
    for (; map && loader; map = map->l_next)
        if (map->l_addr == loader) return true;
    return false;
}

class LinuxProbeProcess final : public ProbeProcess {
public:
    /// Takes over a process, and the pipe on which it replies.
    void Adopt(pid_t process, int pipe) noexcept { process_ = process, pipe_ = pipe; }

    ~LinuxProbeProcess() override {
        if (process_ == 0) return;
        if (!ended_) kill(process_, SIGKILL);
        close(pipe_);
        // A process that is stuck inside the kernel's driver cannot die, and start-up must not wait for it.
        if (Reap(200ms)) return;
        try {
            std::thread([process = process_] {
                while (waitpid(process, nullptr, 0) < 0 && errno == EINTR) continue;
            }).detach();
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it stays a zombie until the program ends
        }
    }

    bool WaitUntil(std::chrono::steady_clock::time_point deadline) override {
        while (!ended_) {
            const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
            pollfd wanted{.fd = pipe_, .events = POLLIN};
            const int ready = poll(&wanted, 1, int(std::max(left, 0ms).count()));
            if (ready < 0 && errno == EINTR) continue;
            if (ready <= 0) return false;
            std::array<char, 512> text{};
            const ssize_t count = read(pipe_, text.data(), text.size());
            if (count > 0) reply_.append(text.data(), count);
            ended_ = count == 0;
        }
        return true;
    }
    const std::string& Reply() const override { return reply_; }
    Ending HowItEnded() override {
        // It has closed its pipe, so it is all but gone.
        Reap(30s);
        if (!status_) return {"it ended early"};
        if (!WIFSIGNALED(*status_)) return {fmt::format("exit status {}", WEXITSTATUS(*status_))};
        constexpr std::array kSentByOthers{SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM};
        return {strsignal(WTERMSIG(*status_)), std::ranges::count(kSentByOthers, WTERMSIG(*status_)) != 0};
    }

private:
    bool Reap(std::chrono::milliseconds patience) {
        for (auto waited = 0ms; !reaped_ && waited < patience; ++waited) {
            int status = 0;
            const pid_t found = waitpid(process_, &status, WNOHANG);
            if (found > 0) status_ = status;
            reaped_ = found != 0;
            if (!reaped_) std::this_thread::sleep_for(1ms);
        }
        return reaped_;
    }

    pid_t process_ = 0;
    int pipe_ = -1;
    std::string reply_;
    bool ended_ = false, reaped_ = false;
    std::optional<int> status_;
};

std::string ReadText(const fs::path& file) {
    std::ostringstream text;
    text << std::ifstream(file).rdbuf();
    return text.str();
}

std::string Stamp(const fs::path& file) {
    struct stat status{};
    if (stat(file.c_str(), &status) != 0) return {};
    return fmt::format("{} {} {}.{}\n", file.native(), status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

/// The folder's entries in order, or the path itself if it is no folder.
std::set<fs::path> Entries(const fs::path& path) {
    // GCC's directory_iterator ends the program if memory runs out.
    const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
    if (!folder) return {path};
    std::set<fs::path> entries;
    while (const dirent* entry = readdir(folder.get()))
        if (const std::string_view name = entry->d_name; name != "." && name != "..") entries.insert(path / name);
    return entries;
}

std::vector<fs::path> PathsIn(const char* variable) {
    std::vector<fs::path> paths;
    std::istringstream list(EnvironmentVariable(variable));
    for (std::string path; std::getline(list, path, ':');) paths.emplace_back(path);
    return paths;
}

/// Of a loader's manifest, and of the library that it names.
std::string ManifestStamp(const fs::path& manifest) {
    std::istringstream text(manifest.extension() == ".json" ? ReadText(manifest) : "");
    std::string word;
    while (std::getline(text, word, '"') && word != "library_path") {
    }
    const bool named = std::getline(text, word, '"') && std::getline(text, word, '"');
    return Stamp(manifest) + (named ? Stamp(manifest.parent_path() / word) : "");
}

}  // namespace

std::unique_ptr<ProbeProcess> ProbeProcess::Start(const std::string& request) {
    if (getauxval(AT_SECURE) || !IsLoadedAtStart()) return nullptr;

    std::string name = "tessera-probe", variable = fmt::format("{}={}", kRequestVariable, request);
    std::vector<char*> arguments{name.data(), nullptr}, environment{variable.data()};
    for (char** entry = environ; entry && *entry; ++entry) environment.push_back(*entry);
    environment.push_back(nullptr);
    auto probe = std::make_unique<LinuxProbeProcess>();

    // Nothing throws from here on.
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return nullptr;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], kReplyDescriptor);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
        posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    pid_t process = 0;
    const int error = posix_spawn(&process, "/proc/self/exe", &actions, nullptr, arguments.data(), environment.data());
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error != 0) {
        close(ends[0]);
        return nullptr;
    }
    probe->Adopt(process, ends[0]);
    return probe;
}

std::string ProbeRequest() {
    const char* request = secure_getenv(kRequestVariable);
    return request ? request : "";
}

void BeginProbe() {
    unsetenv(kRequestVariable);
    fcntl(kReplyDescriptor, F_SETFD, FD_CLOEXEC);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // The default action of these writes a core file, which can take seconds and may open a crash reporter.
    for (const int fault : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP})
        std::signal(fault, [](int number) {
            prctl(PR_SET_DUMPABLE, 0);
            std::signal(number, SIG_DFL);
            std::raise(number);
        });
}

void ReplyToProbe(std::string_view text) {
    if (write(kReplyDescriptor, text.data(), text.size()) < 0) std::_Exit(1);
}

void EndProbe() { std::_Exit(0); }

std::string DriverFingerprint() {
    // The loader's cache is rewritten whenever a package installs a library.
    std::string print =
        Stamp("/etc/ld.so.cache") + ReadText("/proc/sys/kernel/osrelease") + ReadText("/proc/driver/nvidia/version");
    for (const fs::path& card : Entries("/sys/class/drm"))
        print += ReadText(card / "device/vendor") + ReadText(card / "device/device");

    std::vector<fs::path> manifests;
    const fs::path home = EnvironmentVariable("HOME");
    for (const fs::path& root :
         {fs::path("/etc"), fs::path("/usr/share"), fs::path("/usr/local/share"), home / ".local/share"})
        for (const char* folder : {"vulkan/icd.d", "vulkan/implicit_layer.d", "glvnd/egl_vendor.d"})
            manifests.push_back(root / folder);
    for (const char* variable : {"VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_ADD_DRIVER_FILES",
                                 "__EGL_VENDOR_LIBRARY_FILENAMES", "__EGL_VENDOR_LIBRARY_DIRS", "LIBGL_DRIVERS_PATH"})
        std::ranges::copy(PathsIn(variable), std::back_inserter(manifests));
    for (const fs::path& place : manifests)
        for (const fs::path& manifest : Entries(place)) print += ManifestStamp(manifest);
    for (const fs::path& folder : PathsIn("LD_LIBRARY_PATH"))
        for (const char* library : {"libvulkan.so.1", "libGL.so.1", "libEGL.so.1"}) print += Stamp(folder / library);

    constexpr std::array kPrefixes{"VK_",    "MESA_",     "LIBGL_",     "EGL_",     "__GL",
                                   "__EGL_", "__NV_",     "__VK_",      "GALLIUM_", "DRI_",
                                   "LD_",    "SDL_VIDEO", "SDL_RENDER", "DISPLAY=", "WAYLAND_DISPLAY="};
    std::set<std::string_view> variables;
    for (char** entry = environ; entry && *entry; ++entry) variables.insert(*entry);
    for (const std::string_view variable : variables)
        if (std::ranges::any_of(kPrefixes, [&](const char* prefix) { return variable.starts_with(prefix); }))
            print += variable;
    return print;
}

// The mark is a file that is not empty. Its lock tells a living holder from a dead one.

ProgressMark::ProgressMark(const fs::path& file)
    : file_(file), handle_(open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666)) {
    if (handle_ >= 0 && flock(int(handle_), LOCK_SH | LOCK_NB) == 0) std::ignore = ftruncate(int(handle_), 1);
}

ProgressMark::~ProgressMark() {
    if (handle_ < 0) return;
    std::ignore = ftruncate(int(handle_), 0);
    unlink(file_.c_str());
    close(int(handle_));
}

bool ProgressMark::TakeAbandoned(const fs::path& file) {
    const int handle = open(file.c_str(), O_RDONLY | O_CLOEXEC);
    if (handle < 0) return false;
    const bool abandoned = flock(handle, LOCK_EX | LOCK_NB) == 0 && lseek(handle, 0, SEEK_END) > 0;
    if (abandoned) unlink(file.c_str());
    close(handle);
    return abandoned;
}

}  // namespace tessera::platform
