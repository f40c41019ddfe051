// Starts a driver, draws with it, and checks the pixels.
#pragma once

#include <exception>
#include <optional>
#include <string>

#include "startup/environment.hpp"

namespace tessera::startup {

struct Trial {
    std::string renderer{};
    bool hasWindow = false;
    /// It will not be used if it is a CPU emulator, so its pixels need not be checked then.
    bool skipsEmulators = false;
    std::optional<int> gpuIndex{};

    std::string ToText() const;
};

struct Verdict {
    enum class Kind : char {
        Works = 'W',
        Emulator = 'E',
        /// It failed with an error, and did no harm.
        Declines = 'D',
        /// It crashed, or drew the wrong picture.
        Broken = 'B',
        /// It did not finish, which a busy machine or an impatient user can cause too.
        Unfinished = 'U',
    };

    Kind kind = Kind::Declines;
    /// Its name and version, if it started.
    std::string driver{};
    std::string reason{};

    std::string ToText() const;
    /// None if the text is damaged or cut short.
    static std::optional<Verdict> FromText(std::string_view text);
};

/// The first thing that a probe process replies, before its verdict.
inline constexpr std::string_view kProbeGreeting = "tessera probe\n";

std::string DriverName(const DriverInfo& driver);
std::string EmulatorReason(const DriverInfo& driver);
std::string ReasonOf(const std::exception& error);

/// In this process.
Verdict RunTrial(const Trial& trial, const Environment& environment);

/// In a probe process for one of these renderers, runs its trial, replies and exits. Otherwise it returns at once.
/// Tessera calls it before `main` for its own renderers.
void ServeProbe(const Environment& environment);

}  // namespace tessera::startup
