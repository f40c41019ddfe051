// The window that stands in for the monitor.
#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "directdraw/blitter.hpp"
#include "platform/pixel_presenter.hpp"
#include "platform/window.hpp"

namespace tessera::directdraw {

struct Mode {
    Size size;
    Format format = Format::Xrgb8888;

    bool operator==(const Mode&) const = default;
};

/// With no display mode set, the desktop is the window's pixels. A mode is letterboxed into them.
class Screen : public std::enable_shared_from_this<Screen> {
public:
    /// All off for a user that has the window to itself, and calls Repaint for each frame.
    struct Options {
        bool mapsPointer = false, showsChanges = false, mayFillDisplay = false;
    };

    /// On no window.
    explicit Screen(Size desktop) : desktop_(desktop) {}
    Screen(platform::Window& window, const Options& options);

    /// Only screens in a shared_ptr have a handle. Null for a handle that is not a screen's.
    static std::shared_ptr<Screen> Find(HWND handle);
    HWND Handle();
    /// Lets go of the window, and goes on without.
    void Detach();

    Mode CurrentMode();
    /// None returns to the desktop. The picture and the pointer's mapping change together.
    void SetMode(const std::optional<Mode>& mode);
    /// Fails if another DirectDraw object has it.
    bool TakeExclusive(const void* owner);
    void LeaveExclusive(const void* owner);
    bool IsExclusive(const void* owner) const { return exclusiveOwner_ == owner; }

    /// Names the primary surface's pixels and palette, which must stay until they are replaced. Either may be null.
    void SetSource(const Bitmap* pixels, const ColorTable* colors);
    /// Part of the source has changed. Small changes that come in a burst wait for a later one, or for Flush.
    void Invalidate(const Rect& area);
    void InvalidateColors(const ColorTable* colors);
    void Flush();
    /// Shows the picture again, in a window that may have changed.
    void Repaint();

    /// No beam can be seen from here, so the clock stands in for one.
    int RefreshRate() const;
    /// From 0 at the start of the vertical blank, to 1.
    double BeamPosition() const;
    void WaitForBlank();
    bool IsVisible() const { return window_ != nullptr; }

private:
    void MapPointer();

    platform::Window* window_ = nullptr;
    Options options_;
    std::optional<platform::PixelPresenter> presenter_;
    Size desktop_;
    std::optional<Mode> mode_;
    const void* exclusiveOwner_ = nullptr;

    const Bitmap* source_ = nullptr;
    const ColorTable* colors_ = nullptr;
    Blitter blitter_{simd::ChooseLevel()};
    /// The source in 32 bits, if it has fewer.
    std::optional<Bitmap> converted_;
    Rect changed_;
    std::chrono::steady_clock::time_point shownAt_;
};

}  // namespace tessera::directdraw
