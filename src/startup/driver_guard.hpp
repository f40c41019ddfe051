// Keeps a driver that crashes, hangs or draws wrongly out of this process.
#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <vector>

#include "platform/probe_process.hpp"
#include "startup/driver_trial.hpp"

namespace tessera::startup {

/// Lasts for one start-up. It touches nothing until it is asked about a renderer that has a driver.
class DriverGuard {
public:
    /// `trials` has one for each candidate, in order.
    DriverGuard(const std::vector<Trial>& trials, const Environment& environment);

    /// Throws StartupError, with the reason, unless the candidate may start in this process. If the process dies while
    /// the result lives, the next start avoids the driver.
    [[nodiscard]] std::unique_ptr<platform::ProgressMark> Admit(std::size_t index);
    /// After it has started: tries it afresh if it is not the driver that was remembered. Throws as Admit does.
    void Confirm(std::size_t index, const DriverInfo& driver);

private:
    using Clock = std::chrono::steady_clock;

    struct Candidate {
        Trial trial;
        bool hasDriver = false, recalled = false, launched = false, judged = false;
        /// Where its verdict is kept; empty if nowhere.
        std::filesystem::path file{};
        std::optional<Verdict> verdict{};
        std::unique_ptr<platform::ProbeProcess> process{};
        Clock::time_point launchTime{};
    };

    void Prepare();
    void Recall(std::size_t index);
    void Launch(Candidate& candidate) const;
    /// Finds a fresh verdict, and throws unless it is Works.
    void Judge(std::size_t index);
    /// None if no probe process could run.
    std::optional<Verdict> AwaitProbe(std::size_t index);

    const Environment& environment_;
    std::vector<Candidate> candidates_;
    bool prepared_ = false, usesProcesses_ = true, usesMemory_ = true;
    Clock::time_point start_ = environment_.now();
};

}  // namespace tessera::startup
