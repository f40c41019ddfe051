#include "startup/driver_guard.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "platform/system.hpp"

namespace tessera::startup {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Kind = Verdict::Kind;

/// With nothing to fall back on, a slow driver is better than none.
constexpr std::chrono::milliseconds kLastTimeLimit = 30s;
/// A probe that takes longer may be hanging, so those that follow it start alongside.
constexpr auto kHeadStart = 500ms;
constexpr auto kUnfinishedIsRemembered = 24h;
constexpr std::size_t kMaxVerdictBytes = 1 << 16;

fs::path MarkFile(fs::path verdictFile) { return verdictFile.empty() ? verdictFile : verdictFile += ".starting"; }

void Remember(const fs::path& file, const Verdict& verdict) {
    try {
        if (!file.empty()) WriteFile(file, verdict.ToText());
    } catch (const Error&) {
        return;  // The next start only has to probe again.
    }
}

std::optional<Verdict> ReadVerdict(const fs::path& file) {
    try {
        auto verdict = Verdict::FromText(AsText(ReadFile(file, kMaxVerdictBytes)));
        const bool old = fs::file_time_type::clock::now() - fs::last_write_time(file) > kUnfinishedIsRemembered;
        return verdict && verdict->kind == Kind::Unfinished && old ? std::nullopt : verdict;
    } catch (const std::runtime_error&) {
        return std::nullopt;
    }
}

}  // namespace

DriverGuard::DriverGuard(const std::vector<Trial>& trials, const Environment& environment) : environment_(environment) {
    for (const Trial& trial : trials) candidates_.push_back({trial, environment.Find(trial.renderer)->hasDriver});
}

void DriverGuard::Prepare() {
    if (prepared_) return;
    const std::string mode = platform::EnvironmentVariable("TESSERA_PROBE");
    if (!mode.empty() && mode != "on" && mode != "off" && mode != "again")
        Fail<StartupError>("TESSERA_PROBE cannot be {:?}; choose from on, off, again", mode);
    usesProcesses_ = mode != "off";
    usesMemory_ = mode != "again";
    prepared_ = true;

    const fs::path folder = platform::CacheFolder();
    if (folder.empty()) return;
    const std::string fingerprint = TESSERA_VERSION + platform::DriverFingerprint();
    for (Candidate& candidate : candidates_)
        candidate.file = folder / fmt::format("{}-{:016x}.verdict", candidate.trial.renderer,
                                              std::hash<std::string>()(fingerprint + candidate.trial.ToText()));
}

void DriverGuard::Recall(std::size_t index) {
    Candidate& candidate = candidates_[index];
    if (std::exchange(candidate.recalled, true) || candidate.file.empty()) return;
    if (platform::ProgressMark::TakeAbandoned(MarkFile(candidate.file)))
        Remember(candidate.file, {.kind = Kind::Unfinished, .reason = "a program died while this driver was starting"});
    if (usesMemory_) candidate.verdict = ReadVerdict(candidate.file);
    const bool isLast = index + 1 == candidates_.size();
    if (isLast && candidate.verdict && candidate.verdict->kind == Kind::Unfinished) candidate.verdict.reset();
}

void DriverGuard::Launch(Candidate& candidate) const {
    if (!usesProcesses_ || std::exchange(candidate.launched, true)) return;
    candidate.launchTime = environment_.now();
    candidate.process = environment_.startProbe(candidate.trial.ToText());
}

std::optional<Verdict> DriverGuard::AwaitProbe(std::size_t index) {
    Candidate& candidate = candidates_[index];
    Launch(candidate);
    const auto process = std::move(candidate.process);
    if (!process) return std::nullopt;

    if (!process->WaitUntil(candidate.launchTime + kHeadStart)) {
        for (std::size_t later = index + 1; later < candidates_.size() && candidates_[later].hasDriver; ++later) {
            Recall(later);
            if (!candidates_[later].verdict) Launch(candidates_[later]);
        }
    }
    const bool isLast = index + 1 == candidates_.size();
    const auto limit = isLast ? std::max(kLastTimeLimit, environment_.probeTimeLimit) : environment_.probeTimeLimit;
    const bool ended = process->WaitUntil(std::max(start_ + limit, candidate.launchTime + kHeadStart));
    const std::string_view reply = process->Reply();
    const bool greeted = reply.starts_with(kProbeGreeting);
    // A whole answer stands even if the process is slow to go, or a child that the program forked holds its pipe.
    if (auto verdict = greeted ? Verdict::FromText(reply.substr(kProbeGreeting.size())) : std::nullopt) return verdict;

    if (!ended) {
        const std::chrono::duration<double> waited = environment_.now() - candidate.launchTime;
        // One that had only what time the others left is not held against the next start.
        if (waited < environment_.probeTimeLimit / 2) candidate.file.clear();
        return Verdict{.kind = Kind::Unfinished,
                       .reason = fmt::format("the driver hung while starting: no answer in {:.1f} s", waited.count())};
    }
    if (!greeted) return std::nullopt;
    const auto [how, fromOutside] = process->HowItEnded();
    if (!fromOutside)
        return Verdict{.kind = Kind::Broken, .reason = fmt::format("the driver crashed while starting ({})", how)};
    candidate.file.clear();
    return Verdict{.kind = Kind::Unfinished, .reason = fmt::format("the driver's trial was stopped ({})", how)};
}

void DriverGuard::Judge(std::size_t index) {
    Candidate& candidate = candidates_[index];
    candidate.judged = true;
    candidate.verdict = AwaitProbe(index);
    if (!candidate.verdict) {
        const platform::ProgressMark mark(MarkFile(candidate.file));
        candidate.verdict = RunTrial(candidate.trial, environment_);
    }
    Remember(candidate.file, *candidate.verdict);
    if (candidate.verdict->kind != Kind::Works) throw StartupError(candidate.verdict->reason);
}

std::unique_ptr<platform::ProgressMark> DriverGuard::Admit(std::size_t index) {
    Candidate& candidate = candidates_[index];
    if (!candidate.hasDriver) return nullptr;
    Prepare();
    Recall(index);
    // One that declined before is safe to ask again here, and gives today's reason or today's driver.
    if (!candidate.verdict) Judge(index);
    else if (candidate.verdict->kind == Kind::Emulator) throw StartupError(candidate.verdict->reason);
    else if (candidate.verdict->kind == Kind::Broken || candidate.verdict->kind == Kind::Unfinished)
        Fail<StartupError>("{} (remembered; TESSERA_PROBE=again tries it again)", candidate.verdict->reason);
    return std::make_unique<platform::ProgressMark>(MarkFile(candidate.file));
}

void DriverGuard::Confirm(std::size_t index, const DriverInfo& driver) {
    Candidate& candidate = candidates_[index];
    if (candidate.hasDriver && !candidate.judged && candidate.verdict->driver != DriverName(driver)) Judge(index);
    if (candidate.trial.skipsEmulators && driver.kind == DriverKind::CpuEmulator)
        throw StartupError(EmulatorReason(driver));
}

}  // namespace tessera::startup
