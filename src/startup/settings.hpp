// Lays the settings file, the environment and the command line over a program's options.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "startup/environment.hpp"
#include "tessera/device_options.hpp"

namespace tessera::startup {

/// Throws StartupError for an unknown name or an impossible combination, and ArgumentError for one of the program's
/// own options that is out of range. It starts nothing.
DeviceOptions ResolveSettings(const DeviceOptions& options, const Environment& environment);

/// The same for a renderer that Tessera starts for its own ends: nothing overrides the result again, and it captures
/// nothing.
DeviceOptions ResolveForSideTask(const DeviceOptions& options);

struct Assignment {
    std::string key, value;
    /// Where it was written, for messages.
    std::string origin;
};

/// One source's settings.
struct SettingsLayer {
    std::vector<Assignment> assignments;
    /// A section for another platform is checked, and then ignored.
    bool applies = true;
};

/// The top-level settings, then each platform's section. Throws StartupError.
std::vector<SettingsLayer> ReadSettingsFile(const std::filesystem::path& path);

}  // namespace tessera::startup
