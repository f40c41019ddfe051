// What it takes to try a driver without risking this process.
#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace tessera::platform {

/// A fresh run of this program, which Tessera diverts before `main`. It is killed when this object goes.
class ProbeProcess {
public:
    /// Null if there can be none: Tessera was loaded as a plug-in, say, or the system forbids it.
    static std::unique_ptr<ProbeProcess> Start(const std::string& request);

    ProbeProcess() = default;
    ProbeProcess(const ProbeProcess&) = delete;
    ProbeProcess& operator=(const ProbeProcess&) = delete;
    virtual ~ProbeProcess() = default;

    /// Collects its reply. True once the process has ended.
    virtual bool WaitUntil(std::chrono::steady_clock::time_point deadline) = 0;
    virtual const std::string& Reply() const = 0;

    struct Ending {
        /// "Segmentation fault", or "exit status 3".
        std::string how;
        /// The user ended it, or the system did for want of memory.
        bool fromOutside = false;
    };
    /// After it has ended.
    virtual Ending HowItEnded() = 0;
};

// ---- In the probe process.

/// Empty in any other process.
std::string ProbeRequest();
/// Makes sure that the process leaves no core file, and does not outlive its parent.
void BeginProbe();
void ReplyToProbe(std::string_view text);
/// Runs no more of the program's code, or of the driver's.
[[noreturn]] void EndProbe();

// ---- Remembering what happened.

/// Changes when a graphics driver, its settings or the hardware may have. No driver is loaded to find it.
std::string DriverFingerprint();

/// A file that says "in progress". If the process dies first, the mark stays. Any number of processes may share it.
class ProgressMark {
public:
    /// Does nothing if the file cannot be written.
    explicit ProgressMark(const std::filesystem::path& file);
    ProgressMark(const ProgressMark&) = delete;
    ProgressMark& operator=(const ProgressMark&) = delete;
    ~ProgressMark();

    /// True if a process died while it held the mark, which is then removed.
    static bool TakeAbandoned(const std::filesystem::path& file);

private:
    std::filesystem::path file_;
    std::intptr_t handle_ = -1;
};

}  // namespace tessera::platform
