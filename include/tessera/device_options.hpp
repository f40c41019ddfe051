// What a program asks of a device, and what it got.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tessera/capabilities.hpp"
#include "tessera/export.hpp"
#include "tessera/formats.hpp"
#include "tessera/window.hpp"

namespace tessera {

/// Where a pixel is sampled: at +0.5 as in every current API, or on the integer as in XNA on Direct3D 9.
enum class PixelCenter { Half, Integer };

/// The limits that a device enforces: one of XNA's two sets, or only the renderer's own.
enum class GraphicsProfile { Reach, HiDef, Native };

/// How the back buffer fits into the window.
enum class PresentationMode {
    Letterbox,    ///< the largest uniform scale that shows all of it, between black bars
    Overscan,     ///< the smallest uniform scale that fills the window, losing edges
    Stretch,      ///< fills the window, whatever its shape
    Native,       ///< unscaled, in the middle
    FixedHeight,  ///< the back buffer's width follows the window's shape, by a Reset
    Integer,      ///< the largest whole scale that fits; as Letterbox if none does
    MatchWindow,  ///< the back buffer's size follows the window's pixels, by a Reset
};

/// The back buffer, and how it is shown. A device reports the values that it really applied.
struct PresentationParameters {
    int width = 800, height = 480;
    SurfaceFormat format = SurfaceFormat::Color;
    DepthFormat depth = DepthFormat::Depth24Stencil8;
    int samples = 1;
    /// XNA's RenderTargetUsage::DiscardContents: binding the back buffer clears it.
    bool discardContents = false;
    /// Covers the display, at the desktop's resolution.
    bool fullScreen = false;
    /// Refreshes to wait for at each Present, from 0 to 4.
    int swapInterval = 1;
    PresentationMode mode = PresentationMode::Letterbox;
    /// Scales with a bilinear filter. A whole-numbered scale is always sharp.
    bool smooth = true;

    bool operator==(const PresentationParameters&) const = default;
};

/// The settings file, `TESSERA_*` variables and `arguments` override these, in that order.
struct DeviceOptions {
    int width = 800, height = 480;
    std::vector<std::string> renderers{};   ///< tried in order; empty picks automatically
    std::optional<WindowOptions> window{};  ///< none draws off screen
    DepthFormat depth = DepthFormat::Depth24Stencil8;
    int samples = 1;
    PixelCenter pixelCenter = PixelCenter::Half;
    int threads = 0;  ///< of the software renderer; 0 picks automatically

    // As in PresentationParameters.
    SurfaceFormat format = SurfaceFormat::Color;
    bool discardContents = false;
    bool fullScreen = false;
    int swapInterval = 1;
    PresentationMode mode = PresentationMode::Letterbox;
    bool smooth = true;

    GraphicsProfile profile = GraphicsProfile::Native;
    /// A renderer that cannot give the profile starts with Reach or, failing that, Native. The report says so.
    bool allowLowerProfile = false;
    /// A renderer that lacks any of these is passed over.
    std::vector<Capability> required{};
    /// The display that the window opens on: an Adapter's id, or 0 for the default.
    std::uint32_t adapter = 0;
    /// Among the devices that the graphics API lists; none picks the best.
    std::optional<int> gpuIndex{};
    /// Gives the renderer a thread of its own, so that the next frame is recorded while this one is drawn.
    bool renderThread = false;
    /// Turns on the driver's validation; any message from it becomes an error.
    bool debug = false;
    /// Submits after every command. Slow, and the pixels are the same.
    bool flushEveryCommand = false;
    /// Records all that is drawn in this file, for `tessera replay`.
    std::filesystem::path capture{};
    /// A TOML file of settings. It need not exist.
    std::filesystem::path settingsFile{};
    /// The command line, `{argv + 1, argv + argc}`. Tessera reads its own flags and ignores the rest.
    std::vector<std::string> arguments{};
    /// Off, the `TESSERA_*` variables that stand for these options are ignored.
    bool useEnvironment = true;
};

struct StartupAttempt {
    std::string renderer{};
    bool started = false;
    /// Why it was not used; or, if it started, the driver and anything that was stepped down.
    std::string reason{};
};

/// Each renderer that was tried, in order. The last one is in use.
struct TESSERA_API StartupReport {
    std::vector<StartupAttempt> attempts{};

    /// One line for each attempt.
    std::string ToString() const;
};

/// The renderers in this build, whether or not this machine can start them.
TESSERA_API std::vector<std::string> RendererNames();

}  // namespace tessera
