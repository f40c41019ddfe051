// Draws a capture again, on any renderer.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "tessera/device_options.hpp"
#include "tessera/export.hpp"
#include "tessera/image.hpp"

namespace tessera {

struct ReplayOptions {
    /// Chooses the renderer as for a device. It draws off screen, and is not captured again.
    DeviceOptions device{};
    /// A capture whose textures and buffers take more than this at one time is refused.
    std::uint64_t maxResourceBytes = std::uint64_t{4} << 30;
};

struct ReplayedPicture {
    /// Off, it is a target that the program read back.
    bool presented = true;
    /// Counts from 1, for each of the two kinds.
    int number = 1;
    Image image{};
};

struct ReplayResult {
    std::string capturedRenderer{}, capturedDriver{}, renderer{};
    int frames = 0, readBacks = 0;
    /// The file ends in the middle of a record, as after a crash. All that came before was replayed.
    bool cutShort = false;
};

/// Calls `onPicture` for each Present, and each read-back of a target, in a file that DeviceOptions::capture or
/// TESSERA_CAPTURE wrote. The file is not trusted. Throws LoadError where it is damaged or asks for what a device would
/// not allow, and NotSupportedError for what the renderer cannot do.
TESSERA_API ReplayResult Replay(const std::filesystem::path& capture,
                                const std::function<void(const ReplayedPicture&)>& onPicture,
                                const ReplayOptions& options = {});

}  // namespace tessera
