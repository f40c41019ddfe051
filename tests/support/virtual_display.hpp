// An X server of the test's own, with a window manager, and the tools that act as its user.
#pragma once

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "support/scoped_variable.hpp"
#include "support/scratch_folder.hpp"
#include "tessera/image.hpp"

namespace tessera::test {

/// Polls for up to ten seconds, since an X server works in its own time.
template <class Condition>
bool Eventually(Condition condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    return true;
}

/// What a shell command prints, without the last line break.
inline std::string RunCommand(const std::string& command) {
    // NOLINTNEXTLINE(bugprone-command-processor): the commands are the tests' own
    const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(command.c_str(), "r"), pclose);
    std::string text;
    for (int letter = 0; (letter = std::fgetc(pipe.get())) != EOF;) text += char(letter);
    if (text.ends_with('\n')) text.pop_back();
    return text;
}

class VirtualDisplay {
public:
    static constexpr int kWidth = 640, kHeight = 480;

    static bool IsAvailable() {
        return RunCommand(
                   "command -v Xvfb >/dev/null && command -v openbox >/dev/null && command -v xdotool >/dev/null && "
                   "command -v import >/dev/null && echo yes") == "yes";
    }

    explicit VirtualDisplay(int depth = 24) {
        const ScopedVariable folder("SCRATCH", folder_.Path());
        Spawn(fmt::format(R"(Xvfb -displayfd 3 -nolisten tcp -noreset -screen 0 {}x{}x{} 3>"$SCRATCH/display")", kWidth,
                          kHeight, depth));
        if (!Eventually([&] { return Text("display").ends_with('\n'); }))
            throw std::runtime_error("Xvfb did not start");
        display_.Set(":" + std::to_string(std::stoi(Text("display"))));
        const ScopedVariable cache("XDG_CACHE_HOME", folder_.Path()), config("XDG_CONFIG_HOME", folder_.Path());
        Spawn(R"(openbox --sm-disable --startup "sh -c 'echo up >\"\$SCRATCH/manager\"'")");
        if (!Eventually([&] { return !Text("manager").empty(); })) throw std::runtime_error("openbox did not start");
    }
    VirtualDisplay(const VirtualDisplay&) = delete;
    ~VirtualDisplay() {
        for (; !processes_.empty(); processes_.pop_back()) {
            kill(processes_.back(), SIGTERM);
            waitpid(processes_.back(), nullptr, 0);
        }
    }

    /// The ids of the visible windows of that title, one a line.
    static std::string FindWindows(const std::string& title) {
        return RunCommand(fmt::format("xdotool search --onlyvisible --name '^{}$'", title));
    }

    Image Screenshot(const std::string& window) const {
        const ScopedVariable file("SHOT", folder_ / "shot.png");
        RunCommand(fmt::format(R"(import -silent -window {} -depth 8 "png24:$SHOT")", window));
        return Image::FromFile(folder_ / "shot.png");
    }

private:
    void Spawn(const std::string& command) {
        const std::string line = "exec " + command + " >/dev/null 2>&1";
        const pid_t process = fork();
        if (process == 0) {
            prctl(PR_SET_PDEATHSIG, SIGTERM);
            execl("/bin/sh", "sh", "-c", line.c_str(), nullptr);
            _exit(127);
        }
        if (process > 0) processes_.push_back(process);
    }
    std::string Text(std::string_view name) const {
        return std::filesystem::exists(folder_ / name) ? std::string(AsText(ReadFile(folder_ / name))) : "";
    }

    ScratchFolder folder_;
    ScopedVariable display_{"DISPLAY", {}}, wayland_{"WAYLAND_DISPLAY", {}}, driver_{"SDL_VIDEO_DRIVER", {}};
    ScopedVariable cache_{"TESSERA_CACHE_DIR", folder_ / "cache"};
    std::vector<pid_t> processes_;
};

}  // namespace tessera::test
