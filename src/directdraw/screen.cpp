#include "directdraw/screen.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <thread>

namespace tessera::directdraw {
namespace {

using Clock = std::chrono::steady_clock;

/// Some games draw every sprite straight onto the primary surface.
constexpr std::chrono::milliseconds kBurst{4};

std::mutex handlesMutex;
std::map<HWND, std::weak_ptr<Screen>> handles;

Rect Union(const Rect& a, const Rect& b) {
    if (a.IsEmpty()) return b;
    const int x = std::min(a.x, b.x), y = std::min(a.y, b.y);
    return {x, y, std::max(a.x + a.width, b.x + b.width) - x, std::max(a.y + a.height, b.y + b.height) - y};
}

}  // namespace

Screen::Screen(platform::Window& window, const Options& options) : window_(&window), options_(options), desktop_{1, 1} {
    presenter_.emplace(window).Configure({.swapInterval = 0});
    MapPointer();
}

std::shared_ptr<Screen> Screen::Find(HWND handle) {
    const std::lock_guard lock(handlesMutex);
    const auto found = handles.find(handle);
    return found == handles.end() ? nullptr : found->second.lock();
}

HWND Screen::Handle() {
    const std::lock_guard lock(handlesMutex);
    std::erase_if(handles, [](const auto& entry) { return entry.second.expired(); });
    return handles.insert_or_assign(reinterpret_cast<HWND>(this), weak_from_this()).first->first;
}

void Screen::Detach() {
    presenter_.reset();
    window_ = nullptr;
}

Mode Screen::CurrentMode() {
    if (mode_) return *mode_;
    if (const Size pixels = window_ ? window_->GetPixelSize() : Size{}; !pixels.IsEmpty())
        desktop_ = {std::min(pixels.width, kLargestSide), std::min(pixels.height, kLargestSide)};
    return {desktop_};
}

void Screen::MapPointer() {
    if (window_ && options_.mapsPointer) window_->SetContent(CurrentMode().size, PresentationMode::Letterbox);
}

void Screen::SetMode(const std::optional<Mode>& mode) {
    mode_ = mode;
    Repaint();
}

bool Screen::TakeExclusive(const void* owner) {
    if (exclusiveOwner_) return exclusiveOwner_ == owner;
    if (window_ && options_.mayFillDisplay) window_->SetFullScreen(true);
    exclusiveOwner_ = owner;
    return true;
}

void Screen::LeaveExclusive(const void* owner) {
    if (exclusiveOwner_ != owner) return;
    exclusiveOwner_ = nullptr;
    if (window_ && options_.mayFillDisplay) window_->SetFullScreen(false);
}

void Screen::SetSource(const Bitmap* pixels, const ColorTable* colors) {
    source_ = pixels;
    colors_ = colors;
    changed_ = pixels ? pixels->Bounds() : Rect{};
}

void Screen::Invalidate(const Rect& area) {
    if (!window_ || !source_) return;
    changed_ = Union(changed_, area);
    if (area == source_->Bounds() || Clock::now() - shownAt_ >= kBurst) Flush();
}

void Screen::InvalidateColors(const ColorTable* colors) {
    if (!source_ || colors != colors_) return;
    // A palette is often set an entry at a time.
    changed_ = source_->Bounds();
    if (Clock::now() - shownAt_ >= kBurst) Flush();
}

void Screen::Flush() {
    if (options_.showsChanges && !changed_.IsEmpty()) Repaint();
}

void Screen::Repaint() {
    MapPointer();
    if (!window_) return;
    const Mode mode = CurrentMode();
    const Rect bounds{0, 0, mode.size.width, mode.size.height};
    const bool hasPicture = source_ && source_->Bounds() == bounds && source_->GetFormat() == mode.format;
    const Bitmap* picture = source_;
    if (!hasPicture || mode.format != Format::Xrgb8888) {
        if (!converted_ || converted_->Bounds() != bounds) {
            converted_.emplace(bounds.width, bounds.height, Format::Xrgb8888);
            changed_ = bounds;
        }
        picture = &*converted_;
        if (!hasPicture || (mode.format == Format::Indexed8 && !colors_)) blitter_.Fill(*picture, bounds, 0);
        else if (!changed_.IsEmpty())
            blitter_.Draw(*picture, {.source = source_, .from = bounds, .to = bounds, .colors = colors_},
                          {&changed_, 1});
    }
    const platform::PresentationTransform transform(mode.size, PresentationMode::Letterbox, window_->GetPixelSize(),
                                                    window_->GetSize());
    presenter_->Present({reinterpret_cast<std::byte*>(picture->At(0, 0)), bounds.width, bounds.height, picture->Pitch(),
                         SurfaceFormat::ColorBgra},
                        {.destination = transform.Destination(), .smooth = false});
    changed_ = hasPicture || !source_ ? Rect{} : source_->Bounds();
    shownAt_ = Clock::now();
}

int Screen::RefreshRate() const {
    const float rate = window_ ? window_->RefreshRate() : 0;
    return rate >= 1 ? int(std::lround(rate)) : 60;
}

double Screen::BeamPosition() const {
    return std::fmod(std::chrono::duration<double>(Clock::now().time_since_epoch()).count() * RefreshRate(), 1.0);
}

void Screen::WaitForBlank() {
    Flush();
    std::this_thread::sleep_for(std::chrono::duration<double>((1 - BeamPosition()) / RefreshRate()));
}

}  // namespace tessera::directdraw
