// An X server of the test's own, with a window manager, and the tools that act as its user.
#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>

#include "support/eventually.hpp"
#include "support/scoped_variable.hpp"
#include "support/scratch_folder.hpp"
#include "tessera/image.hpp"

namespace tessera::test {

/// What a shell command prints, without the last line break.
inline std::string RunCommand(const std::string& command) {
    // NOLINTNEXTLINE(bugprone-command-processor): the commands are the tests' own
    const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(command.c_str(), "r"), pclose);
    if (!pipe) throw std::runtime_error("cannot run " + command);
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
        server_ =
            Spawn(fmt::format(R"(Xvfb -displayfd 3 -nolisten tcp -noreset -screen 0 {}x{}x{} 3>"$SCRATCH/display")",
                              kWidth, kHeight, depth));
        if (!Eventually([&] { return Text("display").ends_with('\n'); }))
            throw std::runtime_error("Xvfb did not start");
        display_.Set(":" + std::to_string(std::stoi(Text("display"))));
        const ScopedVariable cache("XDG_CACHE_HOME", folder_.Path()), config("XDG_CONFIG_HOME", folder_.Path());
        manager_ = Spawn(R"(openbox --sm-disable --startup "sh -c 'echo up >\"\$SCRATCH/manager\"'")");
        if (!Eventually([&] { return !Text("manager").empty(); })) throw std::runtime_error("openbox did not start");
        Settle();
    }
    VirtualDisplay(const VirtualDisplay&) = delete;
    ~VirtualDisplay() {
        Kill(manager_);
        // So that it removes its socket. It can miss a signal that comes just before it sleeps.
        const auto quits = [&] { return kill(server_, SIGTERM) != 0 || waitpid(server_, nullptr, WNOHANG) != 0; };
        if (!Eventually(quits)) Kill(server_);
    }

    /// Returns once the window manager has dealt with all that reached the server before. It answers in order, so this
    /// asks it for something harmless.
    static void Settle() {
        const auto desktops = [] { return RunCommand("xdotool get_num_desktops"); };
        const std::string wanted = desktops() == "2" ? "3" : "2";
        RunCommand("xdotool set_num_desktops " + wanted);
        if (!Eventually([&] { return desktops() == wanted; })) throw std::runtime_error("openbox does not answer");
    }

    /// Keeps the window manager from running meanwhile, as a busy machine would.
    void WithManagerStalled(const auto& action) const {
        kill(manager_, SIGSTOP);
        waitpid(manager_, nullptr, WUNTRACED);
        action();
        kill(manager_, SIGCONT);
    }

    /// The ids of the visible windows of that title, one a line.
    static std::string FindWindows(const std::string& title) {
        std::string found;
        // The search gives up if any window vanishes while it looks.
        Eventually([&] {
            found = RunCommand(fmt::format("xdotool search --onlyvisible --name '^{}$' 2>&1", title));
            return found.find_first_not_of("0123456789\n") == std::string::npos;
        });
        return found;
    }

    /// A window that is being mapped or moved may have no picture for a moment.
    Image Screenshot(const std::string& window) const {
        std::string file;
        Eventually([&] {
            // If the window has gone, `import` waits for a click.
            file = RunCommand(
                fmt::format("timeout {}m import -silent -window {} -depth 8 png24:-", kPatience.count(), window));
            return !file.empty();
        });
        return Image::FromMemory(std::as_bytes(std::span(file)));
    }

private:
    static void Kill(pid_t process) {
        kill(process, SIGKILL);
        waitpid(process, nullptr, 0);
    }
    static pid_t Spawn(const std::string& command) {
        const std::string line = "exec " + command + " >/dev/null 2>&1";
        const pid_t process = fork();
        if (process == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            execl("/bin/sh", "sh", "-c", line.c_str(), nullptr);
            _exit(127);
        }
        if (process < 0) throw std::runtime_error("cannot run " + command);
        return process;
    }
    std::string Text(std::string_view name) const {
        return std::filesystem::exists(folder_ / name) ? std::string(AsText(ReadFile(folder_ / name))) : "";
    }

    ScratchFolder folder_;
    ScopedVariable display_{"DISPLAY", {}}, wayland_{"WAYLAND_DISPLAY", {}}, driver_{"SDL_VIDEO_DRIVER", {}};
    ScopedVariable cache_{"TESSERA_CACHE_DIR", folder_ / "cache"};
    pid_t server_ = 0, manager_ = 0;
};

/// Its tests share one display, and are skipped if there can be none.
class OnSharedDisplay : public testing::Test {
protected:
    static void SetUpTestSuite() {
        if (VirtualDisplay::IsAvailable()) display.emplace();
    }
    static void TearDownTestSuite() { display.reset(); }
    void SetUp() override {
        if (!display) GTEST_SKIP() << "needs Xvfb, openbox, xdotool and ImageMagick";
    }

    static inline std::optional<VirtualDisplay> display;
};

}  // namespace tessera::test
